//! Which requests the API server sends to wasmit, and which it refuses while wasmit is down.

use rcgen::{CertificateParams, KeyPair};

use super::installation::Installation;
use super::*;

const KUBELET_SIGNER: &str = "kubernetes.io/kube-apiserver-client-kubelet";

/// A dry-run create.
struct Case {
    namespace: &'static str,
    object: Value,
    /// How often `/mutate` and `/validate` are called.
    calls: [u8; 2],
    /// Whether it goes through while wasmit is down.
    survives: bool,
}

fn case(namespace: &'static str, object: Value, calls: [u8; 2], survives: bool) -> Case {
    Case {
        namespace,
        object,
        calls,
        survives,
    }
}

fn object(api_version: &str, kind: &str, name: &str, mut fields: Value) -> Value {
    let head = json!({"apiVersion": api_version, "kind": kind, "metadata": {"name": name}});
    json_patch::merge(&mut fields, &head);
    fields
}

fn validator(name: &str, more: Value) -> Value {
    policy(
        name,
        "cel",
        json!({"validations": [{"expression": "true"}]}),
        more,
    )
}

#[tokio::test(flavor = "multi_thread")]
async fn each_request_gets_one_call_and_only_fail_policies_block_while_wasmit_is_down() {
    let mut installation = Installation::start(&[]).await;
    for (name, labels) in [
        ("prod", json!({"env": "prod"})),
        ("paid", json!({"plan": "paid"})),
        ("both", json!({"env": "prod", "plan": "paid"})),
        ("team-a", json!({})),
        ("team-lab", json!({})),
    ] {
        installation.cluster.create_namespace(name, labels).await;
    }
    let cases = mixed_policies(&installation.cluster).await;
    check(&mut installation, &cases).await;
    an_object_selector_blocks_no_connect(&installation.cluster).await;

    installation.scale_up().await;
    unreachable_matches_show_in_status(&installation.cluster).await;
    a_deleted_configuration_comes_back(&installation.cluster).await;
    deleted_policies_leave_no_webhook(&installation.cluster).await;
    let cases = a_policy_for_everything(&installation.cluster).await;
    check(&mut installation, &cases).await;
    a_kubelets_request_can_be_approved(&installation.cluster).await;
    super::installation::helm(&installation.cluster, &["uninstall", "wasmit"]);
}

/// Leaves wasmit down.
async fn check(installation: &mut Installation, cases: &[Case]) {
    let calls = async || {
        let count = async |phase| installation.metric("wasmit_reviews_total", &[phase]).await;
        [count("\"mutate\"").await, count("\"validate\"").await]
    };
    // Until wasmit has recorded its Events, their reviews may be counted too.
    for Case {
        namespace,
        object,
        calls: expected,
        ..
    } in cases
    {
        eventually(
            &format!("{object} in {namespace:?} gets {expected:?} calls"),
            async || {
                let before = calls().await;
                installation
                    .cluster
                    .dry_run(namespace, object)
                    .await
                    .object();
                let after = calls().await;
                [after[0] - before[0], after[1] - before[1]] == expected.map(f64::from)
            },
        )
        .await;
    }
    installation.kill_all();
    for Case {
        namespace,
        object,
        survives,
        ..
    } in cases
    {
        let response = installation.cluster.dry_run(namespace, object).await;
        assert_eq!(
            response.is_success(),
            *survives,
            "{object} in {namespace:?}: {}",
            response.text()
        );
        if !survives {
            assert_has(&response.refusal(), "failed calling webhook");
        }
    }
}

async fn mixed_policies(cluster: &Cluster) -> Vec<Case> {
    let maps = creating("", "v1", "configmaps");
    let classes = creating("scheduling.k8s.io", "v1", "priorityclasses");
    let scalers = creating("autoscaling", "v1", "horizontalpodautoscalers");
    let selecting = |labels| json!({"match": {"rules": [maps, classes], "namespaceSelector": {"matchLabels": labels}}});
    let rules = [creating("", "v1", "pods"), maps.clone(), scalers.clone()];
    let after_open = json!({"rules": [maps], "namespaces": ["team-*"], "excludeNamespaces": ["*-lab"],
        "objectSelector": {"matchLabels": {"open": "yes"}}});
    let mut exec = creating("", "v1", "pods/exec");
    exec["operations"] = json!(["CONNECT"]);
    let unmarked = json!({"matchExpressions": [{"key": "marked", "operator": "DoesNotExist"}]});
    let policies = [
        validator(
            "unmarked",
            json!({"match": {"rules": [exec], "objectSelector": unmarked}}),
        ),
        labeller(
            "open",
            "yes",
            json!({"failurePolicy": "Ignore", "match": {"rules": rules}}),
        ),
        labeller("prod", "yes", selecting(json!({"env": "prod"}))),
        labeller("paid", "yes", selecting(json!({"plan": "paid"}))),
        labeller("after-open", "yes", json!({"match": after_open})),
        labeller(
            "scaler",
            "yes",
            json!({"match": {"rules": [scalers], "namespaces": ["prod"]}}),
        ),
        validator(
            "shadow",
            json!({"mode": "audit", "match": {"rules": [maps]}}),
        ),
        validator(
            "marked",
            json!({"match": {"rules": [maps], "objectSelector": {"matchLabels": {"marked": "yes"}}}}),
        ),
        validator(
            "never",
            json!({"match": {"objectSelector": {"matchLabels": {"not a key": "\""}}, "namespaces": ["(\""]}}),
        ),
    ];
    activate(cluster, &policies).await;
    let map = || config_map("settings", json!({}));
    gets_label(cluster, "team-a", &map(), "after-open", "yes".into()).await;

    let target = json!({"spec": {"maxReplicas": 2, "scaleTargetRef": {"apiVersion": "apps/v1", "kind": "Deployment", "name": "web"}}});
    let scaler = object("autoscaling/v2", "HorizontalPodAutoscaler", "web", target);
    let class = object(
        "scheduling.k8s.io/v1",
        "PriorityClass",
        "high",
        json!({"value": 1}),
    );
    vec![
        case("default", map(), [1, 1], true),
        case(
            "default",
            config_map("settings", json!({"marked": "yes"})),
            [1, 1],
            false,
        ),
        case("prod", map(), [1, 1], false),
        case("paid", map(), [1, 1], false),
        case("both", map(), [1, 1], false),
        case("team-a", map(), [1, 1], false),
        case("team-lab", map(), [1, 1], true),
        case("prod", pod(), [1, 0], true),
        case(
            "prod",
            object("v1", "Secret", "key", json!({})),
            [0, 0],
            true,
        ),
        case("prod", scaler.clone(), [1, 0], false),
        case("default", scaler, [1, 0], true),
        case("", class, [1, 0], false),
    ]
}

/// The API server looks for the pod only after admission.
async fn an_object_selector_blocks_no_connect(cluster: &Cluster) {
    let exec = "/api/v1/namespaces/default/pods/missing/exec?command=ls&stdout=true";
    let response = cluster.get(exec).await;
    assert_has(&response.refusal(), "pods \"missing\" not found");
}

async fn unreachable_matches_show_in_status(cluster: &Cluster) {
    let newer = creating("autoscaling", "v2", "horizontalpodautoscalers");
    let policies = [
        labeller("newer", "yes", json!({"match": {"rules": [newer]}})),
        labeller(
            "system",
            "yes",
            json!({"match": {"namespaces": ["kube-system"]}}),
        ),
    ];
    activate(cluster, &policies).await;
    assert_has(
        &reaches(cluster, "scaler", "VersionConflict").await,
        "sent in version v2",
    );
    assert_has(&reaches(cluster, "system", "Exempt").await, "kube-system");
}

async fn a_deleted_configuration_comes_back(cluster: &Cluster) {
    delete(cluster, WEBHOOKS[1]).await;
    eventually("it is back", async || {
        cluster.get(WEBHOOKS[1]).await.is_success()
    })
    .await;
}

async fn deleted_policies_leave_no_webhook(cluster: &Cluster) {
    delete(cluster, POLICIES).await;
    for path in WEBHOOKS {
        let is_empty = async || cluster.get(path).await.object()["webhooks"].is_null();
        eventually("no webhook is left", is_empty).await;
    }
}

async fn a_policy_for_everything(cluster: &Cluster) -> Vec<Case> {
    // The API server would refuse these lists as they are written.
    let everything = json!({"apiGroups": ["*", "apps"], "apiVersions": ["*"], "resources": ["*/*", "pods"], "operations": ["*", "CREATE"]});
    activate(
        cluster,
        &[validator(
            "everything",
            json!({"match": {"rules": [everything]}}),
        )],
    )
    .await;
    let map = || config_map("settings", json!({}));
    let role = |name| {
        object(
            "rbac.authorization.k8s.io/v1",
            "ClusterRole",
            name,
            json!({}),
        )
    };
    let review = json!({"apiVersion": "authorization.k8s.io/v1", "kind": "SubjectAccessReview",
        "spec": {"user": "jo", "nonResourceAttributes": {"path": "/", "verb": "get"}}});
    let exception = resource(
        "WasmPolicyException",
        "all",
        json!({"policies": ["*"], "reason": "outage"}),
    );
    vec![
        case("default", map(), [0, 1], false),
        case("", role("other"), [0, 1], false),
        case("wasmit", map(), [0, 0], true),
        case("kube-system", map(), [0, 0], true),
        case(
            "default",
            object("coordination.k8s.io/v1", "Lease", "lock", json!({})),
            [0, 0],
            true,
        ),
        case("", review, [0, 0], true),
        case("", exception, [0, 0], true),
        case("", object("v1", "Node", "worker", json!({})), [0, 1], true),
        case(
            "",
            object(
                "storage.k8s.io/v1",
                "CSINode",
                "worker",
                json!({"spec": {"drivers": []}}),
            ),
            [0, 1],
            true,
        ),
        case("", signing_request(KUBELET_SIGNER), [0, 1], true),
        case(
            "",
            signing_request("kubernetes.io/kube-apiserver-client"),
            [0, 1],
            false,
        ),
    ]
}

fn signing_request(signer: &str) -> Value {
    let key = KeyPair::generate().unwrap();
    let request = CertificateParams::default().serialize_request(&key);
    let request = BASE64_STANDARD.encode(request.unwrap().pem().unwrap());
    let spec =
        json!({"spec": {"request": request, "signerName": signer, "usages": ["client auth"]}});
    object(
        "certificates.k8s.io/v1",
        "CertificateSigningRequest",
        "worker",
        spec,
    )
}

async fn a_kubelets_request_can_be_approved(cluster: &Cluster) {
    let request = signing_request(KUBELET_SIGNER);
    cluster.create("", &request).await.object();
    let approval = "/apis/certificates.k8s.io/v1/certificatesigningrequests/worker/approval";
    let approved = json!({"conditions": [{"type": "Approved", "status": "True"}]});
    patch(cluster, approval, json!({"status": approved})).await;
}
