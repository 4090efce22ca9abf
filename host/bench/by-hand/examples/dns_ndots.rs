use wasmit_sdk::prelude::*;

#[derive(Deserialize, JsonSchema)]
struct DnsNdots;

impl Policy for DnsNdots {
    const RULES: &[Rule] = &[Rule::NEW_PODS];

    fn mutate(&self) -> Result<Verdict> {
        object()
            .at(["spec", "dnsConfig", "options"])
            .named("ndots")
            .key("value")
            .set_if_unset("2")?;
        Ok(Verdict::Allow)
    }
}

export!(DnsNdots: mutate);
