//! Signed policies from a registry, set up through the chart's values.

use std::fs;

use futures::future::join_all;
use serde_json::{Value, json};
use wasmit_testkit::{Answer, Front, Registry, eventually};

use super::installation::{Installation, helm};
use super::{
    POLICIES, activate, assert_has, config_map, creating, edit, gets_label, gets_refused, labeller,
    labelling, pod, reaches,
};
use crate::registry::{OTHER, User, assert_no_credentials, digest_of};

const POLICY: &str = "pulled";

struct Scene {
    installation: Installation,
    user: User,
    /// The registry as the cluster knows it.
    front: Front,
}

#[tokio::test(flavor = "multi_thread")]
async fn a_signed_policy_stays_pinned_and_outlasts_its_registry() {
    let mut scene = Scene::new().await;
    let digest = scene.a_signed_policy_runs().await;
    scene.a_moved_tag_changes_nothing(&digest).await;
    scene.an_untrusted_update_is_refused().await;
    scene.an_outage_is_named_and_loaded_policies_serve().await;
    scene.a_restarted_container_needs_no_registry().await;
    scene
        .a_new_pod_applies_the_failure_policy_until_the_registry_is_back(&digest)
        .await;
    scene.assert_clean_logs();
}

impl Scene {
    async fn new() -> Self {
        let (installation, user) = tokio::join!(Installation::start(&[]), User::new());
        let front = Front::start(&user.registry).await;
        user.registry.log_in_as(&[front.address.to_string()]);
        let read = |path| fs::read_to_string(path).unwrap();
        let secret = json!({
            "apiVersion": "v1",
            "kind": "Secret",
            "metadata": {"name": "policy-registry"},
            "type": "kubernetes.io/dockerconfigjson",
            "stringData": {".dockerconfigjson": read(user.registry.path("config.json"))},
        });
        installation
            .cluster
            .create("wasmit", &secret)
            .await
            .object();
        let team = format!("{}/team", front.address);
        let values = json!({"log": {"level": "debug"}, "registries": {
            "allowed": [team],
            "trustedKeys": {&team: read(user.registry.generate_key("team"))},
            "pullSecrets": ["policy-registry"],
            "certificateAuthorities": user.registry.identity.certificate,
            "timeout": "3s",
        }});
        user.project.write("values.json", values.to_string());
        let values = format!("--values={}", user.project.path("values.json").display());
        let upgrade = [
            "upgrade",
            "wasmit",
            "deploy/chart",
            "--reuse-values",
            &values,
        ];
        helm(&installation.cluster, &upgrade);
        installation
            .cluster
            .create_namespace("shop", json!({}))
            .await;

        let mut scene = Self {
            installation,
            user,
            front,
        };
        scene.replace_replicas(2, "first").await;
        scene
    }

    async fn a_signed_policy_runs(&self) -> String {
        let pinned = self.user.push("patch", "team/label:1");
        self.user.registry.sign("team", &pinned);
        let config_maps = json!({"match": {"rules": [creating("", "v1", "configmaps")]}});
        let policies = [
            labeller(POLICY, "one", self.module("team/label:1")),
            labeller("built-in", "yes", config_maps),
        ];
        activate(&self.installation.cluster, &policies).await;
        assert_eq!(self.active_digest().await, digest_of(&pinned));
        self.label_becomes("one").await;
        digest_of(&pinned).to_owned()
    }

    async fn a_moved_tag_changes_nothing(&mut self, digest: &str) {
        let moved = self.user.push(OTHER, "team/label:1");
        self.user.registry.sign("team", &moved);
        self.replace_replicas(1, "second").await;
        self.relabel("two").await;
        self.label_is_always("two").await;
        assert_eq!(self.active_digest().await, digest);
    }

    async fn an_untrusted_update_is_refused(&self) {
        self.user.push("patch", "team/unsigned:1");
        self.update_fails("team/unsigned:1", "is not signed").await;
        self.update_fails("elsewhere/label:1", "outside the allowed registries")
            .await;
        self.label_is_always("two").await;
    }

    async fn an_outage_is_named_and_loaded_policies_serve(&self) {
        let echo = Registry::encoded_credentials().into_bytes();
        for (answer, name, cause) in [
            (
                Answer::Reply(200, vec![], echo),
                "team/label:garbled",
                "not a manifest",
            ),
            (Answer::Silence, "team/label:slow", "took over 3s"),
            (Answer::HangUp, "team/label:down", "cannot reach"),
        ] {
            self.front.always(answer);
            self.update_fails(name, cause).await;
            self.label_is_always("two").await;
        }
        edit(
            &self.installation.cluster,
            POLICY,
            self.module("team/label:1"),
        )
        .await;
        self.relabel("three").await;
    }

    async fn a_restarted_container_needs_no_registry(&mut self) {
        self.replace_replicas(2, "first").await;
        self.label_becomes("three").await;
    }

    async fn a_new_pod_applies_the_failure_policy_until_the_registry_is_back(
        &mut self,
        digest: &str,
    ) {
        self.replace_replicas(2, "third").await;
        let cluster = &self.installation.cluster;
        self.status_says("Unavailable", "cannot reach").await;
        gets_refused(cluster, "shop", &pod(), "cannot reach").await;
        let other = config_map("other", json!({}));
        gets_label(cluster, "shop", &other, "built-in", json!("yes")).await;

        self.front.always(Answer::Forward);
        reaches(cluster, POLICY, "Active").await;
        self.label_becomes("three").await;
        assert_eq!(self.active_digest().await, digest);
    }

    fn module(&self, name: &str) -> Value {
        json!({"module": format!("oci://{}/{name}", self.front.address)})
    }

    /// Kills the oldest replicas, and starts as many with the cache of this name.
    async fn replace_replicas(&mut self, count: usize, cache: &str) {
        self.assert_clean_logs();
        let installation = &mut self.installation;
        for name in Vec::from_iter(installation.replicas.keys().take(count).cloned()) {
            installation.kill(&name);
        }
        installation.cache = Some(self.user.project.path(cache));
        installation.scale_up().await;
    }

    async fn relabel(&self, value: &str) {
        let cluster = &self.installation.cluster;
        edit(
            cluster,
            POLICY,
            json!({"settings": labelling(POLICY, value)}),
        )
        .await;
        reaches(cluster, POLICY, "Active").await;
        self.label_becomes(value).await;
    }

    async fn update_fails(&self, name: &str, cause: &str) {
        edit(&self.installation.cluster, POLICY, self.module(name)).await;
        assert_has(
            &self.status_says("ModuleNotLoaded", cause).await,
            "stays in force",
        );
    }

    /// On a busy machine the first attempt may run out of time instead.
    async fn status_says(&self, reason: &str, cause: &str) -> String {
        let mut message = String::new();
        eventually(&format!("the status says {cause}"), async || {
            message = reaches(&self.installation.cluster, POLICY, reason).await;
            assert_no_credentials(&message);
            message.contains(cause)
        })
        .await;
        message
    }

    async fn label_becomes(&self, value: &str) {
        gets_label(
            &self.installation.cluster,
            "shop",
            &pod(),
            POLICY,
            json!(value),
        )
        .await;
    }

    /// Enough pods at once for the API server to use both replicas.
    async fn label_is_always(&self, value: &str) {
        let pod = pod();
        let requests = (0..8).map(|_| self.installation.cluster.dry_run("shop", &pod));
        for response in join_all(requests).await {
            assert_eq!(response.object()["metadata"]["labels"][POLICY], value);
        }
    }

    async fn active_digest(&self) -> Value {
        let policy = self
            .installation
            .cluster
            .get(&format!("{POLICIES}/{POLICY}"))
            .await;
        policy.object()["status"]["active"]["digest"].take()
    }

    fn assert_clean_logs(&self) {
        for replica in self.installation.replicas.values() {
            assert_no_credentials(&replica.process.log());
        }
    }
}
