use std::num::NonZeroU32;

use wasmit_sdk::prelude::*;

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct NonRoot {
    /// The user ID for containers that name none.
    user: NonZeroU32,
}

impl Policy for NonRoot {
    const RULES: &[Rule] = &[Rule::NEW_PODS, Rule::DEBUG_CONTAINERS];

    fn mutate(&self) -> Result<Verdict> {
        for container in object().containers() {
            user_of(&container).set_if_unset(&self.user)?;
        }
        Ok(Verdict::Allow)
    }

    fn validate(&self) -> Result<Verdict> {
        for container in object().containers() {
            if user_of(&container).integer() == Some(0) {
                let message = format!("container {} must not run as root", container.name);
                return Ok(Verdict::deny_at(user_of(&container), message));
            }
        }
        Ok(Verdict::Allow)
    }
}

fn user_of(container: &Container) -> Path {
    container.at(["securityContext", "runAsUser"])
}

export!(NonRoot: mutate, validate);
