use wasmit_sdk::prelude::*;

#[derive(Deserialize, JsonSchema)]
struct NoPrivilegeEscalation;

impl Policy for NoPrivilegeEscalation {
    const RULES: &[Rule] = &[Rule::NEW_PODS];

    fn mutate(&self) -> Result<Verdict> {
        for container in object().containers() {
            container
                .at(["securityContext", "allowPrivilegeEscalation"])
                .set_if_unset(&false)?;
        }
        Ok(Verdict::Allow)
    }
}

export!(NoPrivilegeEscalation: mutate);
