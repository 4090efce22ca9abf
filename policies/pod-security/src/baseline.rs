//! The baseline standard: no known way to escalate privileges.

use wasmit_sdk::prelude::*;

use crate::control::Control;
use crate::inspection::{Inspection, Owner};

/// What container runtimes grant by default, less NET_RAW.
pub const CAPABILITIES: &[&str] = &[
    "AUDIT_WRITE",
    "CHOWN",
    "DAC_OVERRIDE",
    "FOWNER",
    "FSETID",
    "KILL",
    "MKNOD",
    "NET_BIND_SERVICE",
    "SETFCAP",
    "SETGID",
    "SETPCAP",
    "SETUID",
    "SYS_CHROOT",
];

/// Each safe sysctl, with the release that first allowed it.
const SYSCTLS: &[(&str, u32)] = &[
    ("kernel.shm_rmid_forced", 0),
    ("net.ipv4.ip_local_port_range", 0),
    ("net.ipv4.ip_unprivileged_port_start", 0),
    ("net.ipv4.ping_group_range", 0),
    ("net.ipv4.tcp_syncookies", 0),
    ("net.ipv4.ip_local_reserved_ports", 27),
    ("net.ipv4.tcp_fin_timeout", 29),
    ("net.ipv4.tcp_keepalive_intvl", 29),
    ("net.ipv4.tcp_keepalive_probes", 29),
    ("net.ipv4.tcp_keepalive_time", 29),
    ("net.ipv4.tcp_rmem", 32),
    ("net.ipv4.tcp_wmem", 32),
];

const CONFINING_PROFILES: &[&str] = &["RuntimeDefault", "Localhost"];

pub fn inspect(inspection: &mut Inspection) {
    let version = inspection.version;
    match inspection.control {
        Control::AppArmor => app_armor(inspection),
        Control::Capabilities => {
            inspection.forbid_capabilities(|name| !CAPABILITIES.contains(&name))
        }
        Control::HostNamespaces => host_namespaces(inspection),
        Control::HostPathVolumes => host_path_volumes(inspection),
        Control::HostPorts => host_ports(inspection),
        Control::HostProbes if version.is_at_least(34) => host_probes(inspection),
        Control::HostProcess => inspection.forbid(
            &["windowsOptions", "hostProcess"],
            &Node::Boolean(true),
            "true",
        ),
        Control::Privileged => inspection.forbid(&["privileged"], &Node::Boolean(true), "true"),
        Control::ProcMount => inspection.allow_only(&["procMount"], &["Default"]),
        Control::SeLinux => se_linux(inspection),
        Control::Seccomp if version.is_at_least(19) => {
            inspection.allow_only(&["seccompProfile", "type"], CONFINING_PROFILES)
        }
        Control::Seccomp => seccomp_annotations(inspection),
        Control::Sysctls => sysctls(inspection),
        _ => {}
    }
}

fn app_armor(inspection: &mut Inspection) {
    inspection.allow_only(&["appArmorProfile", "type"], CONFINING_PROFILES);
    let pod = inspection.pod;
    for key in pod.annotations.keys() {
        if let Some(name) = key.strip_prefix("container.apparmor.security.beta.kubernetes.io/") {
            let owner = pod
                .containers
                .iter()
                .find(|container| container.name == name);
            profile_annotation(inspection, owner, &key, &["", "runtime/default"]);
        }
    }
}

fn seccomp_annotations(inspection: &mut Inspection) {
    const ALLOWED: &[&str] = &["runtime/default", "docker/default"];
    profile_annotation(
        inspection,
        None,
        "seccomp.security.alpha.kubernetes.io/pod",
        ALLOWED,
    );
    for container in &inspection.pod.containers {
        let key = format!(
            "container.seccomp.security.alpha.kubernetes.io/{}",
            container.name
        );
        profile_annotation(inspection, Some(container), &key, ALLOWED);
    }
}

fn profile_annotation(inspection: &mut Inspection, owner: Owner, key: &str, allowed: &[&str]) {
    let annotation = inspection.pod.annotations.key(key);
    let Some(profile) = annotation.text() else {
        return;
    };
    if !allowed.contains(&profile.as_str()) && !profile.starts_with("localhost/") {
        inspection.report(
            owner,
            annotation,
            &format!("must not have the annotation {key}: \"{profile}\""),
        );
    }
}

fn host_namespaces(inspection: &mut Inspection) {
    for name in ["hostNetwork", "hostPID", "hostIPC"] {
        let field = inspection.pod.spec.key(name);
        if field.boolean() == Some(true) {
            inspection.report(None, field, &format!("must not set {name} to true"));
        }
    }
}

fn host_path_volumes(inspection: &mut Inspection) {
    for volume in inspection.pod.volumes() {
        let source = volume.key("hostPath");
        if source.is_set() {
            let name = volume.key("name").text().unwrap_or_default();
            let path = source.key("path").text().unwrap_or_default();
            inspection.report(
                None,
                source,
                &format!("must not have the hostPath volume \"{name}\" at {path}"),
            );
        }
    }
}

fn host_ports(inspection: &mut Inspection) {
    for container in &inspection.pod.containers {
        for port in container.key("ports").items() {
            let field = port.key("hostPort");
            if let Some(number) = field.integer().filter(|number| *number != 0) {
                inspection.report(
                    Some(container),
                    field,
                    &format!("must not use hostPort {number}"),
                );
            }
        }
    }
}

fn host_probes(inspection: &mut Inspection) {
    const HANDLERS: &[&[&str]] = &[
        &["livenessProbe"],
        &["readinessProbe"],
        &["startupProbe"],
        &["lifecycle", "postStart"],
        &["lifecycle", "preStop"],
    ];
    for container in &inspection.pod.containers {
        let keys = container.keys();
        for handler in HANDLERS
            .iter()
            .filter(|handler| keys.iter().any(|key| key == handler[0]))
        {
            for action in ["httpGet", "tcpSocket"] {
                let field = container.at(handler.iter().copied().chain([action, "host"]));
                if let Some(host) = field.text().filter(|host| !host.is_empty()) {
                    let fault = format!(
                        "must not set {}.{action}.host to \"{host}\"",
                        handler.join(".")
                    );
                    inspection.report(Some(container), field, &fault);
                }
            }
        }
    }
}

fn se_linux(inspection: &mut Inspection) {
    let mut types = vec!["", "container_t", "container_init_t", "container_kvm_t"];
    if inspection.version.is_at_least(31) {
        types.push("container_engine_t");
    }
    inspection.allow_only(&["seLinuxOptions", "type"], &types);
    inspection.allow_only(&["seLinuxOptions", "user"], &[""]);
    inspection.allow_only(&["seLinuxOptions", "role"], &[""]);
}

fn sysctls(inspection: &mut Inspection) {
    let version = inspection.version;
    for sysctl in inspection.pod.context(None).key("sysctls").items() {
        let name = sysctl.key("name").text().unwrap_or_default();
        if !SYSCTLS
            .iter()
            .any(|(safe, since)| *safe == name && version.is_at_least(*since))
        {
            let value = sysctl.key("value").text().unwrap_or_default();
            inspection.report(
                None,
                sysctl,
                &format!("must not set the sysctl {name}={value}"),
            );
        }
    }
}
