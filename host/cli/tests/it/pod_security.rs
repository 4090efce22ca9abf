//! `builtin:pod-security` against Kubernetes' own fixtures and its own admission plugin.

mod generate;

use std::fs;
use std::io::{self, Write};

use serde_json::{Value, json};
use wasmit_testkit::{Client, Cluster, Method, Reply, Server, recorded_review, repository};

use crate::support::{Project, binary};

const LEVELS: [&str; 2] = ["baseline", "restricted"];

/// Each release that changed a control, and the one before it.
const VERSIONS: &[&str] = &[
    "v1.7", "v1.8", "v1.18", "v1.19", "v1.21", "v1.22", "v1.23", "v1.24", "v1.25", "v1.26",
    "v1.27", "v1.28", "v1.29", "v1.30", "v1.31", "v1.32", "v1.33", "v1.34", "latest",
];

#[tokio::test]
async fn gives_the_verdict_of_every_upstream_fixture() {
    let fixtures = repository().join("../shared/public/pod-security");
    if !fixtures.exists() {
        writeln!(
            io::stderr(),
            "left out: the Pod Security fixtures, which are not in ../shared/public"
        )
        .unwrap();
        return;
    }
    let mut judge = Judge::start(&["v1.34"]).await;
    let mut count = 0;
    for level in LEVELS {
        for verdict in ["pass", "fail"] {
            for file in fs::read_dir(fixtures.join(level).join(verdict)).unwrap() {
                let file = file.unwrap().path();
                let pod = serde_saphyr::from_str(&fs::read_to_string(&file).unwrap()).unwrap();
                let reply = judge.review(&namespace(level, "v1.34"), &pod).await;
                assert_eq!(
                    reply.is_allowed(),
                    verdict == "pass",
                    "{}: {}",
                    file.display(),
                    reply.response
                );
                count += 1;
            }
        }
    }
    assert_eq!(count, 144);
}

#[tokio::test]
async fn agrees_with_the_api_servers_own_admission_on_generated_pods() {
    const PODS: usize = 3000;
    let cluster = Cluster::start().await;
    let mut judge = Judge::start(VERSIONS).await;
    for level in LEVELS {
        for version in VERSIONS {
            let labels = json!({
                "pod-security.kubernetes.io/enforce": level,
                "pod-security.kubernetes.io/enforce-version": version,
            });
            cluster
                .create_namespace(&namespace(level, version), labels)
                .await;
        }
    }

    let mut random = fastrand::Rng::with_seed(1);
    let (mut compared, mut admitted) = ([0; 2], [0; 2]);
    for _ in 0..PODS {
        let pod = generate::pod(&mut random);
        let version = if random.bool() {
            "latest"
        } else {
            random.choice(VERSIONS).unwrap()
        };
        for (index, level) in LEVELS.into_iter().enumerate() {
            let namespace = namespace(level, version);
            let path = format!("/api/v1/namespaces/{namespace}/pods?dryRun=All");
            let theirs = cluster.send(Method::POST, &path, pod.to_string()).await;
            if theirs.status == 422 {
                // The pod is invalid, which is settled before any admission plugin validates it.
                break;
            }
            assert!(
                theirs.is_success() || theirs.refusal().contains("violates PodSecurity"),
                "{}",
                theirs.text()
            );
            let ours = judge.review(&namespace, &pod).await;
            assert_eq!(
                ours.is_allowed(),
                theirs.is_success(),
                "{namespace}\npod: {pod}\nwasmit: {}\nKubernetes: {}",
                ours.response,
                theirs.text()
            );
            compared[index] += 1;
            admitted[index] += usize::from(ours.is_allowed());
        }
    }
    for (compared, admitted) in compared.into_iter().zip(admitted) {
        assert!(compared > 2000, "only {compared} pods were valid");
        assert!(
            (500..compared - 500).contains(&admitted),
            "{admitted} of {compared} pods passed: too one-sided"
        );
    }
}

/// wasmit, with one policy for each level and version, in a namespace of its own.
struct Judge {
    client: Client,
    review: Value,
    _server: Server,
    _policies: Project,
}

impl Judge {
    async fn start(versions: &[&str]) -> Self {
        let policies = Project::new(&[]);
        for level in LEVELS {
            for version in versions {
                let name = namespace(level, version);
                let policy = json!({
                    "apiVersion": "wasmit.dev/v1alpha1",
                    "kind": "WasmPolicy",
                    "metadata": {"name": name},
                    "spec": {
                        "module": "builtin:pod-security",
                        "match": {"namespaces": [name]},
                        "settings": {"level": level, "version": version},
                    },
                });
                policies.write(&format!("policies/{name}.yaml"), policy.to_string());
            }
        }
        let server = Server::start(binary(), ["-p".into(), policies.path("policies")]).await;
        Self {
            client: server.connect().await,
            review: recorded_review("pod-small-create"),
            _server: server,
            _policies: policies,
        }
    }

    async fn review(&mut self, namespace: &str, pod: &Value) -> Reply {
        self.review["request"]["namespace"] = namespace.into();
        self.review["request"]["object"] = pod.clone();
        let reply = self.client.review("/validate", &self.review).await;
        // A failure of the policy denies too, and must not pass for a violation.
        assert!(
            reply.is_allowed() || reply.denial().contains(" must "),
            "{}",
            reply.response
        );
        reply
    }
}

fn namespace(level: &str, version: &str) -> String {
    format!("{level}-{}", version.replace('.', "-"))
}
