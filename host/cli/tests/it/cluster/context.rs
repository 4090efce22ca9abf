//! What replicas read from the cluster: Namespaces, granted objects, exceptions and bad objects.

use jiff::{SignedDuration, Timestamp};

use super::installation::Installation;
use super::*;
use crate::support::Output;

const CLUSTER_ROLE: &str = "/apis/rbac.authorization.k8s.io/v1/clusterroles/wasmit";
const READER_BINDING: &str =
    "/apis/rbac.authorization.k8s.io/v1/namespaces/shop/rolebindings/reader";
const CHECKSUM: &str = "/spec/template/metadata/annotations/wasmit.dev~1config-checksum";

#[tokio::test(flavor = "multi_thread")]
async fn replicas_follow_the_cluster() {
    let mut installation = Installation::start(&[]).await;
    let cluster = &installation.cluster;
    cluster
        .create_namespace("shop", json!({"env": "prod"}))
        .await;
    bad_objects_get_a_status_and_break_no_watch(cluster).await;
    let in_prod = json!({"match": {"namespaceSelector": {"matchLabels": {"env": "prod"}}}});
    activate(cluster, &[labeller("prod", "yes", in_prod)]).await;
    gets_label(cluster, "shop", &pod(), "prod", "yes".into()).await;

    a_new_namespace_is_matched_on_its_labels(cluster, "new").await;
    a_null_widens_no_exception(cluster).await;
    a_null_that_kubectl_drops_widens_no_exception(cluster).await;
    an_exception_applies_and_expires(cluster).await;
    a_missing_permission_shows_the_rule_to_add(cluster).await;
    a_checksum_follows_its_config_map(cluster, "debug").await;
    gets_refused(
        cluster,
        "default",
        &deployment(),
        "the policy may not read that",
    )
    .await;

    // From the restart on, only a direct request can show a replica a new Namespace.
    let role = cluster.get(CLUSTER_ROLE).await.object();
    let mut rules = role["rules"].clone();
    let is_for_namespaces = |rule: &&mut Value| rule["resources"] == json!(["namespaces"]);
    rules
        .as_array_mut()
        .unwrap()
        .iter_mut()
        .find(is_for_namespaces)
        .unwrap()["verbs"] = json!(["get"]);
    patch(cluster, CLUSTER_ROLE, json!({"rules": rules})).await;
    installation.cluster.restart_api_server().await;
    let cluster = &installation.cluster;
    a_new_namespace_is_matched_on_its_labels(cluster, "unwatched").await;
    patch(cluster, CLUSTER_ROLE, json!({"rules": role["rules"]})).await;

    a_checksum_follows_its_config_map(cluster, "trace").await;
    edit(
        cluster,
        "prod",
        json!({"settings": labelling("prod", "still")}),
    )
    .await;
    gets_label(cluster, "shop", &pod(), "prod", "still".into()).await;
    a_policy_that_cannot_load_applies_its_failure_policy(&mut installation).await;
}

/// They stay for the rest of the test, so every later list holds them.
async fn bad_objects_get_a_status_and_break_no_watch(cluster: &Cluster) {
    let mut misplaced = labeller("misplaced", "yes", json!({}));
    misplaced["mode"] = "audit".into();
    for (policy, reason, message) in [
        (misplaced, "InvalidSpec", "mode: unknown field"),
        (
            policy("setting", "patch", json!({"marge": {}}), json!({})),
            "InvalidSpec",
            "\"merge\"",
        ),
        (
            policy("module", "pacth", json!({}), json!({})),
            "ModuleNotLoaded",
            "\"patch\"",
        ),
        (
            labeller("file", "yes", json!({"module": "policy.wasm"})),
            "ModuleNotLoaded",
            "no files",
        ),
    ] {
        cluster.create("", &policy).await.object();
        let name = policy["metadata"]["name"].as_str().unwrap();
        assert_has(&reaches(cluster, name, reason).await, message);
    }
    let nested = "{\"a\":".repeat(200) + "1" + &"}".repeat(200);
    let deep = policy("deep", "patch", json!({"merge": "NESTED"}), json!({})).to_string();
    assert!(
        cluster
            .send(Method::POST, POLICIES, deep.replace("\"NESTED\"", &nested))
            .await
            .is_success()
    );
    let is_refused = async || {
        cluster
            .get(&format!("{POLICIES}/deep"))
            .await
            .text()
            .contains("InvalidSpec")
    };
    eventually("the deep policy is refused", is_refused).await;

    let spec =
        json!({"policies": ["*"], "reason": "one namespace", "match": {"namespace": ["shop"]}});
    cluster
        .create("", &resource("WasmPolicyException", "typo", spec))
        .await
        .object();
    assert_has(
        &condition(cluster, &format!("{EXCEPTIONS}/typo"), "InvalidSpec").await,
        "\"namespaces\"",
    );
}

async fn a_new_namespace_is_matched_on_its_labels(cluster: &Cluster, name: &str) {
    cluster.create_namespace(name, json!({"env": "prod"})).await;
    assert_eq!(
        cluster.create(name, &pod()).await.object()["metadata"]["labels"]["prod"],
        "yes"
    );
}

async fn a_null_widens_no_exception(cluster: &Cluster) {
    let present = json!([{"key": "env", "operator": "Exists"}]);
    let mut rule = creating("", "v1", "pods");
    let selector = json!({"matchLabels": {"env": "prod"}, "matchExpressions": present});
    rule["scope"] = "Namespaced".into();
    let spec = json!({"policies": ["prod"], "reason": "from a template", "match": {
        "rules": [rule], "namespaces": ["shop"], "excludeNamespaces": ["new"],
        "namespaceSelector": selector, "objectSelector": {},
        "matchConditions": [{"name": "always", "expression": "true"}],
    }});
    let fields = [
        "",
        "/rules",
        "/namespaces",
        "/excludeNamespaces",
        "/namespaceSelector",
        "/namespaceSelector/matchLabels",
        "/namespaceSelector/matchLabels/env",
        "/namespaceSelector/matchExpressions",
        "/objectSelector",
        "/matchConditions",
    ];
    let with_null = |name: &str, field| {
        let mut spec = spec.clone();
        *spec["match"].pointer_mut(field).unwrap() = Value::Null;
        resource("WasmPolicyException", name, spec)
    };
    for (index, field) in fields.into_iter().enumerate() {
        let name = format!("null-{index}");
        cluster.create("", &with_null(&name, field)).await.object();
        assert_has(
            &condition(cluster, &format!("{EXCEPTIONS}/{name}"), "InvalidSpec").await,
            &format!("spec.match{}: it ", field.replace('/', ".")),
        );
    }
    // No null is among an enum's values, so here the API server itself refuses.
    let unscoped = with_null("null-scope", "/rules/0/scope");
    assert_has(&cluster.create("", &unscoped).await.refusal(), "scope");
    gets_label(cluster, "shop", &pod(), "prod", "yes".into()).await;
}

async fn a_null_that_kubectl_drops_widens_no_exception(cluster: &Cluster) {
    let path = format!("{EXCEPTIONS}/applied");
    let apply = |matching| {
        let spec = json!({"policies": ["other"], "reason": "from a template", "match": matching});
        let exception = resource("WasmPolicyException", "applied", spec).to_string();
        Output::with_input(cluster.kubectl().args(["apply", "-f", "-"]), &exception).exits(0);
    };
    let blank = json!({"namespaces": null, "excludeNamespaces": ["new"]});
    apply(blank.clone());
    assert_has(
        &condition(cluster, &path, "InvalidSpec").await,
        "spec.match.namespaces: it had no value in the last `kubectl apply`",
    );
    apply(json!({"excludeNamespaces": ["new"]}));
    condition(cluster, &path, "Active").await;
    apply(blank);
    condition(cluster, &path, "InvalidSpec").await;
    patch(
        cluster,
        &path,
        json!({"spec": {"match": {"namespaces": ["shop"]}}}),
    )
    .await;
    condition(cluster, &path, "Active").await;
}

async fn an_exception_applies_and_expires(cluster: &Cluster) {
    let spec =
        json!({"policies": ["prod"], "reason": "a migration", "match": {"namespaces": ["shop"]}});
    cluster
        .create("", &resource("WasmPolicyException", "migration", spec))
        .await
        .object();
    let path = format!("{EXCEPTIONS}/migration");
    condition(cluster, &path, "Active").await;
    gets_label(cluster, "shop", &pod(), "prod", Value::Null).await;
    gets_label(cluster, "new", &pod(), "prod", "yes".into()).await;

    let soon = Timestamp::now() + SignedDuration::from_secs(2);
    patch(cluster, &path, json!({"spec": {"expires": soon}})).await;
    condition(cluster, &path, "Expired").await;
    gets_label(cluster, "shop", &pod(), "prod", "yes".into()).await;
}

async fn a_missing_permission_shows_the_rule_to_add(cluster: &Cluster) {
    let more =
        json!({"match": null, "reads": [{"resource": "configmaps", "namespaces": ["shop"]}]});
    cluster
        .create("", &policy("checksum", "config-checksum", json!({}), more))
        .await
        .object();
    let rule = r#"{apiGroups: [""], resources: ["configmaps"], verbs: [list, watch]}"#;
    assert_has(&reaches(cluster, "checksum", "ReadFailed").await, rule);

    let rbac = |kind, mut fields: Value| {
        let head = json!({"apiVersion": "rbac.authorization.k8s.io/v1", "kind": kind, "metadata": {"name": "reader"}});
        json_patch::merge(&mut fields, &head);
        fields
    };
    let rules = json!({"rules": [{"apiGroups": [""], "resources": ["configmaps"], "verbs": ["list", "watch"]}]});
    let binding = json!({
        "roleRef": {"kind": "Role", "name": "reader"},
        "subjects": [{"kind": "ServiceAccount", "name": "wasmit", "namespace": "wasmit"}],
    });
    for object in [
        rbac("Role", rules),
        rbac("RoleBinding", binding),
        config_map("settings", json!({})),
    ] {
        cluster.create("shop", &object).await.object();
    }
    reaches(cluster, "checksum", "Active").await;
}

async fn a_checksum_follows_its_config_map(cluster: &Cluster, level: &str) {
    let checksum = async || {
        cluster
            .dry_run("shop", &deployment())
            .await
            .object()
            .pointer(CHECKSUM)
            .cloned()
    };
    eventually("there is a checksum", async || checksum().await.is_some()).await;
    let before = checksum().await;
    patch(
        cluster,
        "/api/v1/namespaces/shop/configmaps/settings",
        json!({"data": {"LEVEL": level}}),
    )
    .await;
    eventually("the checksum changes", async || {
        checksum().await.is_some_and(|it| Some(it) != before)
    })
    .await;
}

async fn a_policy_that_cannot_load_applies_its_failure_policy(installation: &mut Installation) {
    installation.kill_all();
    delete(&installation.cluster, READER_BINDING).await;
    installation.scale_up().await;
    let cluster = &installation.cluster;
    assert_has(
        &cluster.dry_run("shop", &deployment()).await.refusal(),
        "checksum failed (unavailable)",
    );
    assert_eq!(
        cluster.dry_run("shop", &pod()).await.object()["metadata"]["labels"]["prod"],
        "still"
    );
    assert_has(
        &reaches(cluster, "checksum", "Unavailable").await,
        "may not watch configmaps",
    );
}

fn deployment() -> Value {
    let container = json!({"name": "web", "image": "nginx", "envFrom": [{"configMapRef": {"name": "settings"}}]});
    let template =
        json!({"metadata": {"labels": {"app": "web"}}, "spec": {"containers": [container]}});
    let spec = json!({"selector": {"matchLabels": {"app": "web"}}, "template": template});
    json!({"apiVersion": "apps/v1", "kind": "Deployment", "metadata": {"name": "web"}, "spec": spec})
}
