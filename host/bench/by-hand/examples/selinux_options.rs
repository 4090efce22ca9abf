use wasmit_sdk::prelude::*;

#[derive(Deserialize, JsonSchema)]
struct SelinuxOptions;

impl Policy for SelinuxOptions {
    const RULES: &[Rule] = &[Rule::NEW_PODS];

    fn mutate(&self) -> Result<Verdict> {
        const OPTIONS: [&str; 2] = ["securityContext", "seLinuxOptions"];
        let options = json!({"user": "system_u", "role": "system_r", "type": "container_t", "level": "s0:c1,c6"});
        for container in object().containers() {
            container.at(OPTIONS).set_if_unset(&options)?;
        }
        object().key("spec").at(OPTIONS).set_if_unset(&options)?;
        Ok(Verdict::Allow)
    }
}

export!(SelinuxOptions: mutate);
