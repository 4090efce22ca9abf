use wasmit_sdk::prelude::*;

#[derive(Deserialize, JsonSchema)]
struct DefaultUser {
    /// The user ID for containers that name none.
    user: u32,
}

impl Policy for DefaultUser {
    const RULES: &[Rule] = &[Rule::NEW_PODS, Rule::DEBUG_CONTAINERS];

    fn mutate(&self) -> Result<Verdict> {
        for container in object().containers() {
            let user = container.at(["securityContext", "runAsUser"]);
            user.set_if_unset(&self.user)?;
        }
        Ok(Verdict::Allow)
    }
}

export!(DefaultUser: mutate);
