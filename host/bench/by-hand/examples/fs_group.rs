use wasmit_sdk::prelude::*;

#[derive(Deserialize, JsonSchema)]
struct FsGroup;

impl Policy for FsGroup {
    const RULES: &[Rule] = &[Rule::NEW_PODS];

    fn mutate(&self) -> Result<Verdict> {
        object()
            .at(["spec", "securityContext", "fsGroup"])
            .set_if_unset(&2000)?;
        Ok(Verdict::Allow)
    }
}

export!(FsGroup: mutate);
