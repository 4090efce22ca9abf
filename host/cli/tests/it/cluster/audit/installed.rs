//! With the chart installed: the leader's audit, the cluster's own policies, and suspending them.

use std::process::Stdio;

use wasmit_testkit::{Server, eventually};

use super::reports::report;
use super::*;
use crate::cluster::installation::Installation;
use crate::cluster::{EXCEPTIONS, activate, edit, gets_label, gets_refused, reaches};
use crate::monitoring::assert_fit_for_alerts_and_dashboard;
use crate::support::binary;

const AUDITS: &str = "wasmit_audits_total";

#[tokio::test(flavor = "multi_thread")]
async fn an_installation_audits_and_its_policies_can_be_tried_and_suspended() {
    let values = "--set=replicas=1,audit.interval=1s,webhook.excludeNamespaces={lab}";
    let mut installation = Installation::start(&[values]).await;
    let cluster = &installation.cluster;
    for (namespace, labels) in [("shop", json!({"tier": "gold"})), ("lab", json!({}))] {
        cluster.create_namespace(namespace, labels).await;
        cluster
            .create(namespace, &pod("old", "web:latest", json!({})))
            .await
            .object();
    }
    let mut team = labelling("team");
    team["match"] = json!({"namespaceSelector": {"matchLabels": {"tier": "gold"}}});
    let policies = [
        policy("team", "pods", team),
        policy("no-latest", "pods", no_latest()),
    ];
    activate(cluster, &policies).await;
    gets_refused(cluster, "shop", &new_pod("web:latest"), "pin it").await;
    let project = Project::new(&[("pod.json", &new_pod("web:latest").to_string())]);

    the_leader_audits(&installation).await;
    commands_take_the_policies_in_force(cluster, &project).await;
    a_suspension_applies_until_it_is_ended(cluster, &project).await;
    suspending_needs_no_right_to_read_exceptions(cluster, &project).await;
    a_suspension_expires(cluster, &project).await;
    the_leader_says_what_it_may_not_list(&installation).await;
    the_metrics_fit_the_alerts_and_the_dashboard(&installation).await;

    installation.kill_all();
    let kubeconfig = installation.cluster.kubeconfig();
    let unheard = run_as(&kubeconfig, &project, "suspend --all --for 1h").exits(0);
    assert_has(&unheard.stderr, "no running wasmit has confirmed");
    waiting_for_confirmation_undoes_no_resume(&installation.cluster, &project).await;
}

fn new_pod(image: &str) -> Value {
    pod("new", image, json!({}))
}

async fn the_leader_audits(installation: &Installation) {
    let cluster = &installation.cluster;
    eventually("an audit has found the old pod", async || {
        let labels = [r#"policy="no-latest""#, r#"effect="denied""#];
        installation.metric("wasmit_audit_findings", &labels).await == 1.0
    })
    .await;
    assert_has(&log(installation), "install their CRDs");

    cluster.define_reports().await;
    eventually("the leader writes a report", async || {
        reports::names(cluster).await == ["shop/wasmit-pods-1"]
    })
    .await;
    assert_eq!(
        report(cluster, "shop", "wasmit-pods-1").await["summary"],
        json!({"pass": 0, "fail": 1, "warn": 1, "error": 0, "skip": 0})
    );
}

async fn commands_take_the_policies_in_force(cluster: &Cluster, project: &Project) {
    let run = |arguments| run_as(&cluster.kubeconfig(), project, arguments);
    let audit = run("audit -o json").exits(1).json();
    assert_eq!(audit["summary"]["policies"]["team"]["changed"], 1);
    assert_has(
        &run("run --cluster -n shop pod.json").exits(1).stderr,
        "pin it",
    );
    let explained = run("explain --cluster --kube-context test pod.json").exits(1);
    assert_has(&explained.stdout, "do not fit match.namespaceSelector");
    let unknown = run("run --cluster --kube-context other pod.json").exits(2);
    assert_has(&unknown.stderr, "other");

    let lenient = policy("no-latest", "pods", requiring("true", "unused"));
    project.write("lenient.json", lenient.to_string());
    let admitted = run("run --cluster -p lenient.json -n shop -o json pod.json").exits(0);
    assert_eq!(admitted.json()["metadata"]["labels"]["team"], "unowned");
    assert_has(
        &run("audit --cluster -p lenient.json").exits(0).stdout,
        "team",
    );
    assert_has(
        &run("run -p lenient.json pod.json").exits(2).stderr,
        "--cluster",
    );

    edit(
        cluster,
        "no-latest",
        json!({"mode": "audit", "settings": {"misspelt": 1}}),
    )
    .await;
    reaches(cluster, "no-latest", "InvalidSpec").await;
    let listed = cluster
        .kubectl()
        .args(["get", "wasmpolicy", "no-latest"])
        .output();
    assert_has(
        &String::from_utf8(listed.unwrap().stdout).unwrap(),
        "enforce",
    );
    let denied = run("run --cluster pod.json").exits(1);
    assert_has(&denied.stderr, "no-latest is in force at an older spec");
}

async fn a_suspension_applies_until_it_is_ended(cluster: &Cluster, project: &Project) {
    let run = |arguments| run_as(&cluster.kubeconfig(), project, arguments);
    let misspelt = run("suspend no-lates --for 1h").exits(2);
    assert_has(&misspelt.stderr, r#"did you mean "no-latest"?"#);
    for incomplete in ["suspend --for 1h", "suspend team", "suspend team --for 0s"] {
        run(incomplete).exits(2);
    }

    run("suspend no-latest --for 2d --reason outage").exits(0);
    gets_label(
        cluster,
        "shop",
        &new_pod("web:latest"),
        "team",
        "unowned".into(),
    )
    .await;
    assert_has(&run("explain --cluster pod.json").exits(0).stdout, "outage");
    eventually("a broken policy names its suspension", async || {
        let status = reaches(cluster, "no-latest", "InvalidSpec").await;
        status.starts_with("the exception suspend.no-latest lets")
    })
    .await;
    run("resume no-latest").exits(0);
    gets_refused(cluster, "shop", &new_pod("web:latest"), "pin it").await;

    let spec =
        json!({"policies": ["team"], "match": {"namespaces": ["default"]}, "reason": "stays"});
    let lasting = resource("WasmPolicyException", "lasting", spec);
    cluster.create("", &lasting).await.object();
    run("suspend --all --for 1h").exits(0);
    run("suspend team no-latest --for 1h").exits(0);
    gets_label(cluster, "shop", &new_pod("web:latest"), "team", Value::Null).await;
    assert_has(&run("resume team").exits(0).stderr, "suspend-all covers");
    run("resume --all").exits(0);
    gets_refused(cluster, "shop", &new_pod("web:latest"), "pin it").await;
    reaches(cluster, "team", "Active").await;
    let left = cluster.get(EXCEPTIONS).await.object()["items"].take();
    let left = left.as_array().unwrap().iter();
    assert!(left.map(|it| &it["metadata"]["name"]).eq(["lasting"]));
}

async fn a_suspension_expires(cluster: &Cluster, project: &Project) {
    let run = |arguments| run_as(&cluster.kubeconfig(), project, arguments);
    run("suspend team --for 1h").exits(0);
    gets_label(cluster, "shop", &new_pod("web:1"), "team", Value::Null).await;
    let status = reaches(cluster, "team", "Suspended").await;
    assert_has(&status, "suspend.team lets every request past until 20");
    run("suspend team --for 1s").exits(0);
    reaches(cluster, "team", "Active").await;
    gets_label(cluster, "shop", &new_pod("web:1"), "team", "unowned".into()).await;
}

async fn suspending_needs_no_right_to_read_exceptions(cluster: &Cluster, project: &Project) {
    let rule = |resource, verbs: &[&str]| json!({"apiGroups": ["wasmit.dev"], "resources": [resource], "verbs": verbs});
    let rules = [
        rule("wasmpolicyexceptions", &["create", "patch"]),
        rule("wasmpolicies", &["list"]),
    ];
    grant(cluster, "lab", "on-call", &rules).await;
    let kubeconfig = cluster.kubeconfig_of("lab", "default").await;
    let unsure = run_as(&kubeconfig, project, "suspend team --for 1h").exits(0);
    assert_has(&unsure.stderr, "cannot tell whether");
    delete(cluster, &format!("{EXCEPTIONS}/suspend.team")).await;
}

/// With wasmit down, so that no confirmation comes.
async fn waiting_for_confirmation_undoes_no_resume(cluster: &Cluster, project: &Project) {
    let mut command = project.command("suspend team no-latest --for 1h --kubeconfig");
    let command = command.arg(cluster.kubeconfig()).stdout(Stdio::null());
    let mut suspend = command.spawn().unwrap();
    let [first, second] = ["team", "no-latest"].map(|it| format!("{EXCEPTIONS}/suspend.{it}"));
    let exists = async |path| cluster.get(path).await.is_success();
    eventually("both are suspended", async || exists(&second).await).await;
    delete(cluster, &second).await;
    assert!(suspend.wait().unwrap().success());
    assert_eq!([exists(&first).await, exists(&second).await], [true, false]);
}

async fn the_leader_says_what_it_may_not_list(installation: &Installation) {
    let cluster = &installation.cluster;
    activate(cluster, &[policy("tag", "configmaps", labelling("tag"))]).await;
    eventually("an audit is incomplete", async || {
        installation
            .metric(AUDITS, &[r#"result="incomplete""#])
            .await
            > 0.0
    })
    .await;
    assert_has(&log(installation), "Add this RBAC rule");
    assert!(
        reports::names(cluster)
            .await
            .contains(&"/wasmit-audit-gaps-1".into())
    );
}

async fn the_metrics_fit_the_alerts_and_the_dashboard(installation: &Installation) {
    let cluster = &installation.cluster;
    let forcing = |value| json!({"module": "builtin:patch", "settings": {"merge": {"metadata": {"labels": {"rival": value}}}}});
    let (mut trial, mut failing) = (labelling("trial"), labelling("failing"));
    trial["mode"] = "audit".into();
    failing["failurePolicy"] = "Ignore".into();
    failing["settings"] = json!({"jsonPatch": [{"op": "replace", "path": "/kind/x", "value": 1}]});
    let specs = [
        ("one", forcing("a")),
        ("two", forcing("b")),
        ("trial", trial),
        ("failing", failing),
    ];
    activate(cluster, &specs.map(|(name, it)| policy(name, "pods", it))).await;
    gets_label(cluster, "shop", &new_pod("web:1"), "rival", "b".into()).await;

    let replica = installation.replicas.values().next().unwrap();
    // No API server sends a review that is refused, so a server from files is sent one.
    let from_files = Server::start(binary(), ["-p", "examples/team-label"]).await;
    from_files
        .connect()
        .await
        .post("/mutate", "{")
        .await
        .unwrap();
    assert_fit_for_alerts_and_dashboard(&[replica.metrics().await, from_files.metrics().await]);
}

fn log(installation: &Installation) -> String {
    let replicas = installation.replicas.values();
    replicas.map(|replica| replica.process.log()).collect()
}
