//! Random pods that are a few changes away from the restricted standard, so that one control
//! decides most verdicts.

use fastrand::Rng;
use serde_json::{Value, json};

pub fn pod(random: &mut Rng) -> Value {
    let mut pod = restricted_pod(random);
    for _ in 0..random.choice([0, 1, 1, 1, 1, 2, 2, 3]).unwrap() {
        let container = pick(
            random,
            &[
                "/spec/containers/0",
                "/spec/containers/1",
                "/spec/initContainers/0",
            ],
        );
        let (place, change) = match random.u8(..10) {
            0..2 => ("/spec", json!({"securityContext": shared_security(random)})),
            2..4 => (
                container,
                json!({"securityContext": shared_security(random)}),
            ),
            4..7 => (container, container_change(random)),
            7..9 => ("/spec", spec_change(random)),
            _ => ("/metadata", json!({"annotations": annotation(random)})),
        };
        json_patch::merge(pod.pointer_mut(place).unwrap(), &change);
    }
    pod
}

fn restricted_pod(random: &mut Rng) -> Value {
    let is_windows = random.u8(..12) == 0;
    let (mut inherited, mut own) = (json!({"runAsNonRoot": true}), json!({}));
    if !is_windows {
        inherited["seccompProfile"] = json!({"type": "RuntimeDefault"});
        own = json!({"allowPrivilegeEscalation": false, "capabilities": {"drop": ["ALL"]}});
    }
    if random.bool() {
        json_patch::merge(&mut own, &std::mem::replace(&mut inherited, json!({})));
    }
    let container = |name| json!({"name": name, "image": "nginx", "securityContext": own});
    let mut init = container("init");
    init["restartPolicy"] = "Always".into();
    json!({
        "apiVersion": "v1",
        "kind": "Pod",
        "metadata": {"name": "generated"},
        "spec": {
            "os": {"name": if is_windows { "windows" } else { "linux" }},
            "hostUsers": (!is_windows && random.u8(..4) == 0).then_some(false),
            "securityContext": inherited,
            "initContainers": [init],
            "containers": [container("app"), container("proxy")],
        },
    })
}

/// A field that pods and containers both have. `null` removes it.
fn shared_security(random: &mut Rng) -> Value {
    let profile = pick(
        random,
        &[
            json!(null),
            json!({"type": "Unconfined"}),
            json!({"type": "RuntimeDefault"}),
            json!({"type": "Localhost", "localhostProfile": "custom"}),
        ],
    );
    let types = [
        "",
        "container_t",
        "container_init_t",
        "container_kvm_t",
        "container_engine_t",
        "spc_t",
    ];
    match random.u8(..7) {
        0 => json!({"runAsNonRoot": pick(random, &[None, Some(false), Some(true)])}),
        1 => json!({"runAsUser": pick(random, &[0, 1000])}),
        2 => json!({"seccompProfile": profile}),
        3 => json!({"appArmorProfile": profile}),
        4 => json!({"seLinuxOptions": {"type": pick(random, &types)}}),
        5 => {
            json!({"seLinuxOptions": {pick(random, &["user", "role", "level"]): pick(random, &["", "s0"])}})
        }
        _ => json!({"windowsOptions": {"hostProcess": random.bool()}}),
    }
}

fn container_change(random: &mut Rng) -> Value {
    let capabilities = [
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
        "NET_RAW",
        "NET_ADMIN",
        "SYS_PTRACE",
        "ALL",
        "chown",
        "CAP_CHOWN",
    ];
    let host = pick(random, &["", "127.0.0.1", "::1", "example.com"]);
    let handler = json!({pick(random, &["httpGet", "tcpSocket"]): {"port": 80, "host": host}});
    let security = match random.u8(..9) {
        0 => return json!({"ports": [{"containerPort": 80, "hostPort": pick(random, &[0, 80])}]}),
        1 => {
            return json!({pick(random, &["livenessProbe", "readinessProbe", "startupProbe"]): handler});
        }
        2 => return json!({"lifecycle": {pick(random, &["postStart", "preStop"]): handler}}),
        3 => json!({"privileged": random.bool(), "allowPrivilegeEscalation": null}),
        4 => json!({"allowPrivilegeEscalation": pick(random, &[None, Some(true)])}),
        5 => json!({"procMount": pick(random, &["Default", "Unmasked"])}),
        6 => {
            json!({"capabilities": {"drop": pick(random, &[json!(null), json!(["all"]), json!(["KILL", "ALL"])])}})
        }
        _ => json!({"capabilities": {"add": [pick(random, &capabilities)]}}),
    };
    json!({"securityContext": security})
}

fn spec_change(random: &mut Rng) -> Value {
    let sysctls = [
        "kernel.msgmax",
        "kernel.shm_rmid_forced",
        "net.core.somaxconn",
        "net.ipv4.ip_local_port_range",
        "net.ipv4.ip_local_reserved_ports",
        "net.ipv4.ip_unprivileged_port_start",
        "net.ipv4.ping_group_range",
        "net.ipv4.tcp_fin_timeout",
        "net.ipv4.tcp_keepalive_intvl",
        "net.ipv4.tcp_keepalive_probes",
        "net.ipv4.tcp_keepalive_time",
        "net.ipv4.tcp_rmem",
        "net.ipv4.tcp_syncookies",
        "net.ipv4.tcp_wmem",
        "net/ipv4/tcp_syncookies",
    ];
    let mut volume = pick(
        random,
        &[
            json!({}),
            json!({"emptyDir": {}}),
            json!({"configMap": {"name": "a"}}),
            json!({"secret": {"secretName": "a"}}),
            json!({"csi": {"driver": "csi.example.com"}}),
            json!({"downwardAPI": {}}),
            json!({"projected": {}}),
            json!({"persistentVolumeClaim": {"claimName": "a"}}),
            json!({"hostPath": {"path": "/var"}}),
            json!({"nfs": {"server": "nfs.example.com", "path": "/"}}),
            json!({"gitRepo": {"repository": "example.com/a"}}),
        ],
    );
    volume["name"] = "data".into();
    match random.u8(..5) {
        0 => json!({pick(random, &["hostNetwork", "hostPID", "hostIPC"]): random.bool()}),
        1 | 2 => {
            json!({"securityContext": {"sysctls": [{"name": pick(random, &sysctls), "value": "1"}]}})
        }
        _ => json!({"volumes": [volume]}),
    }
}

fn annotation(random: &mut Rng) -> Value {
    let key = pick(
        random,
        &[
            "container.apparmor.security.beta.kubernetes.io/app",
            "container.seccomp.security.alpha.kubernetes.io/init",
            "seccomp.security.alpha.kubernetes.io/pod",
        ],
    );
    json!({key: pick(random, &["runtime/default", "docker/default", "localhost/custom", "unconfined"])})
}

fn pick<T: Clone>(random: &mut Rng, choices: &[T]) -> T {
    random.choice(choices).unwrap().clone()
}
