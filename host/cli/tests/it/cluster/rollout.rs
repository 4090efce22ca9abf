//! Changes to policies, certificates and replicas, while pods are being created.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::Duration;

use kube::api::{Api, DynamicObject, PostParams};
use kube::core::{ApiResource, GroupVersionKind};
use tokio::sync::RwLock;
use tokio::task::JoinSet;

use super::installation::Installation;
use super::*;

/// Enough at once for the API server to hold connections to both replicas.
const CREATORS: usize = 3;

#[tokio::test(flavor = "multi_thread")]
async fn no_pod_fails_or_goes_unmutated_while_everything_changes() {
    let mut installation = Installation::start(&[]).await;
    activate(
        &installation.cluster,
        &[labeller("team", "first", json!({}))],
    )
    .await;
    gets_label(
        &installation.cluster,
        "default",
        &pod(),
        "team",
        "first".into(),
    )
    .await;
    let mut traffic = Traffic::start(&installation.cluster);

    an_update_is_in_force_once_it_is_ready(&installation.cluster, "second").await;
    traffic.goes_on().await;
    a_broken_update_leaves_the_last_good_revision_across_restarts(&mut installation).await;
    traffic.goes_on().await;
    deleting_the_secret_rotates_the_certificate_and_its_ca(&installation.cluster).await;
    traffic.goes_on().await;
    another_replica_takes_over_from_a_killed_leader(&mut installation, &traffic).await;
    traffic.goes_on().await;
}

async fn an_update_is_in_force_once_it_is_ready(cluster: &Cluster, value: &str) {
    edit(
        cluster,
        "team",
        json!({"settings": labelling("team", value)}),
    )
    .await;
    reaches(cluster, "team", "Active").await;
    let admitted = cluster.dry_run("default", &pod()).await.object();
    assert_eq!(admitted["metadata"]["labels"]["team"], value);
}

async fn a_broken_update_leaves_the_last_good_revision_across_restarts(
    installation: &mut Installation,
) {
    let typo = |value| json!({"match": {"namespaceSelecter": value}});
    let mut broken = typo(json!({"matchLabels": {"a": "b"}}));
    broken["settings"] = labelling("team", "third");
    edit(&installation.cluster, "team", broken).await;
    let message = reaches(&installation.cluster, "team", "InvalidSpec").await;
    assert_has(&message, "did you mean \"namespaceSelector\"");
    assert_has(&message, "generation 2 stays in force");

    installation.roll().await;
    let cluster = &installation.cluster;
    let admitted = cluster.dry_run("default", &pod()).await.object();
    assert_eq!(admitted["metadata"]["labels"]["team"], "second");
    eventually("a warning is recorded", async || {
        let warnings =
            "/api/v1/namespaces/default/events?fieldSelector=type=Warning,involvedObject.name=team";
        cluster
            .get(warnings)
            .await
            .text()
            .contains("namespaceSelecter")
    })
    .await;

    edit(cluster, "team", typo(Value::Null)).await;
    reaches(cluster, "team", "Active").await;
    gets_label(cluster, "default", &pod(), "team", "third".into()).await;
}

/// A new bundle makes the API server connect again, so the traffic tests each step.
async fn deleting_the_secret_rotates_the_certificate_and_its_ca(cluster: &Cluster) {
    let bundle = async || ca_bundle(cluster).await;
    let old = bundle().await;
    delete(cluster, "/api/v1/namespaces/wasmit/secrets/wasmit-tls").await;
    eventually("the bundle changes", async || bundle().await != old).await;
    let both = bundle().await;
    let new = both
        .strip_prefix(&old)
        .expect("the old CA is still trusted");
    eventually("only the new CA is trusted", async || bundle().await == new).await;
}

async fn another_replica_takes_over_from_a_killed_leader(
    installation: &mut Installation,
    traffic: &Traffic,
) {
    let mut leader = None;
    eventually("there is a leader", async || {
        leader = installation.leader().await;
        leader.is_some()
    })
    .await;
    {
        // The API server never retries a review that a killed process had in hand.
        let _between_creates = traffic.gate.write().await;
        installation.kill(&leader.unwrap());
        gets_label(
            &installation.cluster,
            "default",
            &pod(),
            "team",
            "third".into(),
        )
        .await;
    }
    an_update_is_in_force_once_it_is_ready(&installation.cluster, "fourth").await;
    installation.scale_up().await;
}

/// Creates pods until it is dropped. A creator panics at one that fails or lacks its label.
struct Traffic {
    creators: JoinSet<()>,
    created: Arc<AtomicUsize>,
    gate: Arc<RwLock<()>>,
}

impl Traffic {
    fn start(cluster: &Cluster) -> Self {
        let mut traffic = Self {
            creators: JoinSet::new(),
            created: Arc::default(),
            gate: Arc::default(),
        };
        let pods = ApiResource::from_gvk(&GroupVersionKind::gvk("", "v1", "Pod"));
        for _ in 0..CREATORS {
            let api = Api::<DynamicObject>::namespaced_with(cluster.client(), "default", &pods);
            let (created, gate) = (traffic.created.clone(), traffic.gate.clone());
            let pod = serde_json::from_value(pod()).unwrap();
            traffic.creators.spawn(async move {
                loop {
                    let open = gate.read().await;
                    let stored = api.create(&PostParams::default(), &pod).await.unwrap();
                    drop(open);
                    assert!(
                        stored
                            .metadata
                            .labels
                            .is_some_and(|it| it.contains_key("team"))
                    );
                    created.fetch_add(1, Ordering::Relaxed);
                    tokio::time::sleep(Duration::from_millis(50)).await;
                }
            });
        }
        traffic
    }

    async fn goes_on(&mut self) {
        let goal = self.created.load(Ordering::Relaxed) + 10 * CREATORS;
        eventually("more pods are created", async || {
            assert!(self.creators.try_join_next().is_none(), "a create failed");
            self.created.load(Ordering::Relaxed) >= goal
        })
        .await;
    }
}
