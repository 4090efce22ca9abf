//! What the restricted standard asks on top of the baseline.

use wasmit_sdk::prelude::*;

use crate::baseline;
use crate::control::Control;
use crate::inspection::Inspection;

/// `hostPath` is here because it has a control of its own, which reports it.
const VOLUME_KEYS: &[&str] = &[
    "name",
    "configMap",
    "csi",
    "downwardAPI",
    "emptyDir",
    "ephemeral",
    "hostPath",
    "image",
    "persistentVolumeClaim",
    "projected",
    "secret",
];

pub fn inspect(inspection: &mut Inspection) {
    let version = inspection.version;
    let os = inspection.pod.spec.at(["os", "name"]);
    let is_linux = || !version.is_at_least(25) || os.text().as_deref() != Some("windows");
    match inspection.control {
        Control::Capabilities if version.is_at_least(22) && is_linux() => capabilities(inspection),
        Control::PrivilegeEscalation if version.is_at_least(8) && is_linux() => {
            privilege_escalation(inspection)
        }
        Control::RunAsNonRoot => {
            inspection.forbid(&["runAsNonRoot"], &Node::Boolean(false), "false");
            require(inspection, &["runAsNonRoot"], "true");
        }
        Control::RunAsUser if version.is_at_least(23) => {
            inspection.forbid(&["runAsUser"], &Node::Number("0".into()), "0")
        }
        Control::Seccomp if version.is_at_least(19) && is_linux() => {
            require(
                inspection,
                &["seccompProfile", "type"],
                "RuntimeDefault or Localhost",
            );
        }
        Control::VolumeTypes => volume_types(inspection),
        _ => {}
    }
}

/// Reports each container that neither sets a security field nor inherits it from the pod.
fn require(inspection: &mut Inspection, keys: &[&str], wanted: &str) {
    let pod = inspection.pod;
    let field = |owner| pod.context(owner).at(keys.iter().copied());
    if field(None).is_set() {
        return;
    }
    for container in pod
        .containers
        .iter()
        .filter(|container| !field(Some(container)).is_set())
    {
        let fault = format!(
            "or its pod must set securityContext.{} to {wanted}",
            keys.join(".")
        );
        inspection.report(Some(container), field(Some(container)), &fault);
    }
}

fn capabilities(inspection: &mut Inspection) {
    // The baseline has reported the others.
    inspection.forbid_capabilities(|name| {
        name != "NET_BIND_SERVICE" && baseline::CAPABILITIES.contains(&name)
    });
    for container in &inspection.pod.containers {
        let dropped = container.at(["securityContext", "capabilities", "drop"]);
        if !dropped
            .items()
            .any(|item| item.text().as_deref() == Some("ALL"))
        {
            inspection.report(
                Some(container),
                dropped,
                "must set securityContext.capabilities.drop to [ALL]",
            );
        }
    }
}

fn privilege_escalation(inspection: &mut Inspection) {
    for container in &inspection.pod.containers {
        let field = container.at(["securityContext", "allowPrivilegeEscalation"]);
        if field.boolean() != Some(false) {
            inspection.report(
                Some(container),
                field,
                "must set securityContext.allowPrivilegeEscalation to false",
            );
        }
    }
}

fn volume_types(inspection: &mut Inspection) {
    for volume in inspection.pod.volumes() {
        for key in volume.keys() {
            if !VOLUME_KEYS.contains(&key.as_str()) && volume.key(&key).is_set() {
                let name = volume.key("name").text().unwrap_or_default();
                inspection.report(
                    None,
                    volume.key(&key),
                    &format!("must not have the {key} volume \"{name}\""),
                );
            }
        }
    }
}
