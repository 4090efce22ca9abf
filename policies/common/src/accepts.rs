//! Which fields the API server accepts in which container. Adding any other one would get the
//! whole request rejected.

use wasmit_sdk::prelude::*;

/// Whether a container may have one of a container's top-level fields.
pub fn field(container: &Container, field: &str) -> bool {
    let needs_long_life = matches!(
        field,
        "lifecycle" | "livenessProbe" | "readinessProbe" | "startupProbe"
    );
    match container.container_type {
        ContainerType::Regular => true,
        ContainerType::Init => {
            !needs_long_life || container.key("restartPolicy").text().as_deref() == Some("Always")
        }
        ContainerType::Ephemeral => {
            !needs_long_life
                && !matches!(
                    field,
                    "ports" | "resizePolicy" | "resources" | "restartPolicy" | "restartPolicyRules"
                )
        }
    }
}
