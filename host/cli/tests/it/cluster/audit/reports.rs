//! `wasmit audit --write-reports`.

use super::*;

const GROUP: &str = "/apis/openreports.io/v1alpha1";

#[tokio::test]
async fn findings_are_kept_as_reports() {
    let cluster = Cluster::start().await;
    for namespace in ["shop", "lab"] {
        cluster.create_namespace(namespace, json!({})).await;
        for pod in [
            pod("good", "web:1", json!({"team": "a"})),
            pod("unlabelled", "web:1", json!({})),
        ] {
            cluster.create(namespace, &pod).await.object();
        }
    }
    let not_lab = requiring("object.metadata.name != 'lab'", "no labs");
    let policies = [
        policy("team", "pods", labelling("team")),
        policy("not-lab", "namespaces", not_lab),
    ];
    let project = Project::new(&[("policies.yaml", &documents(&policies))]);

    let refused = audit(&cluster.kubeconfig(), &project, "").exits(2);
    assert_has(&refused.stderr, "install their CRDs");
    cluster.define_reports().await;

    each_namespace_has_its_report(&cluster, &project).await;
    a_missing_permission_is_reported(&cluster, &project).await;
    only_our_stale_reports_go(&cluster, &project).await;
    many_findings_are_split_and_then_only_counted(&cluster, &project).await;
}

fn audit(kubeconfig: &Path, project: &Project, more: &str) -> Output {
    let arguments = format!("audit -p policies.yaml --write-reports -o summary {more}");
    run_as(kubeconfig, project, &arguments)
}

async fn each_namespace_has_its_report(cluster: &Cluster, project: &Project) {
    audit(&cluster.kubeconfig(), project, "").exits(1);
    assert_eq!(
        names(cluster).await,
        [
            "/wasmit-namespaces-1",
            "lab/wasmit-pods-1",
            "shop/wasmit-pods-1"
        ]
    );
    let mut report = report(cluster, "shop", "wasmit-pods-1").await;
    let summary = json!({"pass": 1, "fail": 0, "warn": 1, "error": 0, "skip": 0});
    assert_eq!(report["summary"], summary);
    let pod = cluster.get("/api/v1/namespaces/shop/pods/unlabelled").await;
    let uid = &pod.object()["metadata"]["uid"];
    assert!(report["results"][0]["timestamp"].take()["seconds"].is_i64());
    let result = json!({
        "source": "wasmit", "policy": "team", "result": "warn", "scored": false, "timestamp": null,
        "message": "would change metadata.labels.team",
        "properties": {"mode": "enforce", "effect": "changed"},
        "resources": [{"apiVersion": "v1", "kind": "Pod", "namespace": "shop", "name": "unlabelled", "uid": uid}],
    });
    assert_eq!(report["results"], json!([result]));
    let path = format!("{GROUP}/clusterreports/wasmit-namespaces-1");
    let denial = &cluster.get(&path).await.object()["results"][0];
    assert_eq!([&denial["result"], &denial["message"]], ["fail", "no labs"]);
}

async fn a_missing_permission_is_reported(cluster: &Cluster, project: &Project) {
    grant(cluster, "lab", "namespaces", &[listing(&["namespaces"])]).await;
    let kubeconfig = cluster.kubeconfig_of("lab", "default").await;
    let refused = audit(&kubeconfig, project, "").exits(2);
    assert_has(
        &refused.stderr,
        r#""verbs":["create","patch","list","delete"]"#,
    );

    let rule = json!({
        "apiGroups": ["openreports.io"], "resources": ["reports", "clusterreports"],
        "verbs": ["create", "patch", "list", "delete"],
    });
    grant(cluster, "lab", "reports", &[rule]).await;
    audit(&kubeconfig, project, "").exits(2);
    let gaps = format!("{GROUP}/clusterreports/wasmit-audit-gaps-1");
    assert_has(&cluster.get(&gaps).await.text(), "cannot list pods");
    // Nothing newer is known of the pods, so their reports stay.
    report(cluster, "shop", "wasmit-pods-1").await;
}

async fn only_our_stale_reports_go(cluster: &Cluster, project: &Project) {
    let theirs = json!({"apiVersion": "openreports.io/v1alpha1", "kind": "Report", "metadata": {"name": "theirs"}});
    cluster.create("shop", &theirs).await.object();
    delete(cluster, "/api/v1/namespaces/shop/pods").await;
    // With no controllers, it stays in Terminating and takes no new report.
    delete(cluster, &format!("{GROUP}/namespaces/lab/reports")).await;
    delete(cluster, "/api/v1/namespaces/lab").await;

    audit(&cluster.kubeconfig(), project, "-n lab").exits(0);
    report(cluster, "shop", "wasmit-pods-1").await;
    audit(&cluster.kubeconfig(), project, "").exits(1);
    assert_eq!(
        names(cluster).await,
        ["/wasmit-namespaces-1", "shop/theirs"]
    );
}

async fn many_findings_are_split_and_then_only_counted(cluster: &Cluster, project: &Project) {
    const POLICIES: u64 = 40;
    const PODS: u64 = 80;
    let wordy = |number| {
        let spec = requiring("false", &"é".repeat(1000));
        policy(&format!("wordy-{number}"), "pods", spec)
    };
    let policies: Vec<_> = (0..POLICIES).map(wordy).collect();
    project.write("policies.yaml", documents(&policies));
    for number in 0..PODS {
        let pod = pod(&format!("pod-{number}"), "web:1", json!({})).to_string();
        let created = cluster.send(Method::POST, "/api/v1/namespaces/shop/pods", pod);
        created.await.object();
    }
    audit(&cluster.kubeconfig(), project, "-n shop").exits(1);

    let (mut counted, mut listed, mut omitted) = (0, 0, 0);
    for number in 1..=10 {
        let report = report(cluster, "shop", &format!("wasmit-pods-{number}")).await;
        assert!(report.to_string().len() < 512 << 10);
        counted += report["summary"]["fail"].as_u64().unwrap();
        listed += report["results"].as_array().unwrap().len() as u64;
        let note = report["metadata"]["annotations"]["wasmit.dev/omitted-results"].as_str();
        omitted += note.map_or(0, |count| count.parse().unwrap());
    }
    assert!(omitted > 0);
    assert_eq!([counted, listed + omitted], [POLICIES * PODS; 2]);
}

pub async fn report(cluster: &Cluster, namespace: &str, name: &str) -> Value {
    let path = format!("{GROUP}/namespaces/{namespace}/reports/{name}");
    cluster.get(&path).await.object()
}

/// Every report, as `namespace/name`.
pub async fn names(cluster: &Cluster) -> Vec<String> {
    let mut names = Vec::new();
    for resource in ["clusterreports", "reports"] {
        let list = cluster.get(&format!("{GROUP}/{resource}")).await.object();
        names.extend(list["items"].as_array().unwrap().iter().map(|report| {
            let text = |key| report["metadata"][key].as_str().unwrap_or_default();
            format!("{}/{}", text("namespace"), text("name"))
        }));
    }
    names
}
