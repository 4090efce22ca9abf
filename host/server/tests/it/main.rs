//! The server as a library: what only a caller's own state or program can bring about.

use std::num::NonZero;
use std::sync::Arc;

use futures::future::{self, BoxFuture};
use serde_json::json;
use wasmit_admission::{Failure, Policy, PolicySet, Program, Session, Verdict};
use wasmit_server::{Config, MemoryBudget, Server, State, Tls};
use wasmit_testkit::{Client, Identity, free_address, recorded_review};

struct Running {
    state: Arc<State>,
    client: Client,
    metrics: std::net::SocketAddr,
}

impl Running {
    async fn start() -> Self {
        let (identity, state) = (Identity::generate(), Arc::new(State::default()));
        state.set_tls(
            Tls::from_pem(
                identity.certificate.as_bytes(),
                identity.key.as_bytes(),
                None,
            )
            .unwrap(),
        );
        let (listen, metrics) = (free_address(), free_address());
        let config = Config {
            listen,
            metrics_listen: metrics,
            threads: NonZero::<usize>::MIN,
            memory: MemoryBudget { bytes: 256 << 20 },
            annotate: false,
        };
        tokio::spawn(
            Server::bind(config, state.clone())
                .await
                .unwrap()
                .serve(future::pending()),
        );
        Self {
            state,
            client: Client::connect(listen, &identity).await.unwrap(),
            metrics,
        }
    }

    async fn is_ready(&self) -> bool {
        Client::get(self.metrics, "/readyz")
            .await
            .unwrap()
            .is_success()
    }
}

#[tokio::test]
async fn until_it_has_policies_it_is_unready_and_denies() {
    let mut server = Running::start().await;
    let review = recorded_review("pod-small-create");
    assert!(!server.is_ready().await);
    assert!(
        server
            .client
            .review("/mutate", &review)
            .await
            .denial()
            .contains("not loaded")
    );

    server
        .state
        .set_policies(PolicySet::new(Vec::new(), Vec::new()));
    assert!(server.is_ready().await);
    server.state.set_ready(false);
    assert!(!server.is_ready().await);
    assert!(server.client.review("/mutate", &review).await.is_allowed());
}

struct Buggy;

impl Program for Buggy {
    fn run(&self, _: Box<Session>) -> BoxFuture<'_, (Box<Session>, Result<Verdict, Failure>)> {
        panic!("a bug in the host")
    }
}

#[tokio::test]
async fn a_panic_is_a_denial_and_the_connection_lives_on() {
    let rule = json!({"apiGroups": [""], "apiVersions": ["v1"], "resources": ["pods"], "operations": ["CREATE"]});
    let description =
        serde_json::from_value(json!({"name": "buggy", "phases": ["mutate"], "rules": [rule]}))
            .unwrap();
    let policy = Policy::new("buggy", &Default::default(), &description, Arc::new(Buggy)).unwrap();
    let mut server = Running::start().await;
    server
        .state
        .set_policies(PolicySet::new(vec![Arc::new(policy)], Vec::new()));

    let mut review = recorded_review("pod-small-create");
    for padding in [0, 1 << 20] {
        review["request"]["object"]["status"]["message"] = "x".repeat(padding).into();
        assert!(
            server
                .client
                .review("/mutate", &review)
                .await
                .denial()
                .contains("bug")
        );
    }
    assert!(
        server
            .client
            .review("/mutate", &recorded_review("namespace-create"))
            .await
            .is_allowed()
    );
}
