use wasmit_sdk::prelude::*;

#[derive(Deserialize, JsonSchema)]
struct RunAsUser;

impl Policy for RunAsUser {
    const RULES: &[Rule] = &[Rule::NEW_PODS];

    fn mutate(&self) -> Result<Verdict> {
        const USER: [&str; 2] = ["securityContext", "runAsUser"];
        for container in object().containers() {
            container.at(USER).set_if_unset(&1000)?;
        }
        object().key("spec").at(USER).set_if_unset(&1000)?;
        Ok(Verdict::Allow)
    }
}

export!(RunAsUser: mutate);
