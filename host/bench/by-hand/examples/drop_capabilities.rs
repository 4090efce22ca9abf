use wasmit_sdk::prelude::*;

#[derive(Deserialize, JsonSchema)]
struct DropCapabilities;

impl Policy for DropCapabilities {
    const RULES: &[Rule] = &[Rule::NEW_PODS];

    fn mutate(&self) -> Result<Verdict> {
        for container in object().containers() {
            container
                .at(["securityContext", "capabilities", "drop"])
                .set_if_unset(&["ALL"])?;
        }
        Ok(Verdict::Allow)
    }
}

export!(DropCapabilities: mutate);
