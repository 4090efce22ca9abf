//! `builtin:host-port-recreate`: a rolling update waits for a new pod, which waits for the port
//! that the old pod holds. Recreating breaks that circle.

// Linked only to keep WASI out.
use builtin_common as _;
use wasmit_sdk::prelude::*;

#[derive(Deserialize, JsonSchema)]
struct HostPortRecreate;

impl Policy for HostPortRecreate {
    const RULES: &[Rule] = &[Rule::new("apps", "v1", &["deployments"])];

    fn mutate(&self) -> Result<Verdict> {
        if object().key("kind").text().as_deref() == Some("Deployment") && uses_host_port() {
            let strategy = object().at(["spec", "strategy"]);
            strategy.key("type").set("Recreate")?;
            strategy.key("rollingUpdate").remove()?;
        }
        Ok(Verdict::Allow)
    }
}

fn uses_host_port() -> bool {
    // On the host's network every port is a host port.
    let on_host_network = object()
        .pod_spec()
        .and_then(|spec| spec.key("hostNetwork").boolean())
        == Some(true);
    let containers = object().containers();
    let mut ports = containers
        .iter()
        .flat_map(|container| container.key("ports").items());
    ports.any(|port| {
        on_host_network
            || port
                .key("hostPort")
                .integer()
                .is_some_and(|number| number != 0)
    })
}

export!(HostPortRecreate: mutate);
