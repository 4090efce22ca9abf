//! What `wasmit audit -p` finds, in a cluster where wasmit is not installed.

use insta::assert_snapshot;
use wasmit_testkit::{repository, test_guest};

use super::*;

#[tokio::test]
async fn policies_from_files_are_tried_on_existing_objects() {
    let cluster = Cluster::start().await;
    (cluster.create_namespace("shop", json!({"tier": "gold"}))).await;
    cluster.create_namespace("lab", json!({})).await;
    for (namespace, pod) in [
        ("shop", pod("good", "web:1", json!({"team": "a"}))),
        ("shop", pod("unlabelled", "web:1", json!({}))),
        ("shop", pod("latest", "web:latest", json!({"team": "a"}))),
        ("lab", pod("excused", "web:latest", json!({"team": "b"}))),
    ] {
        cluster.create(namespace, &pod).await.object();
    }
    let project = Project::new(&[("pods.yaml", &pod_policies())]);

    each_kind_of_finding_is_shown(&cluster, &project);
    only_enforced_denials_and_failures_exit_1(&cluster, &project);
    a_message_cannot_steer_the_terminal(&cluster, &project);
    every_page_is_audited_once(&cluster, &project).await;
    a_secret_shows_no_value(&cluster, &project).await;
    custom_resources_are_discovered(&cluster, &project).await;
    a_policy_reads_the_cluster(&cluster, &project).await;
    what_may_not_be_listed_comes_with_its_rule(&cluster, &project).await;
}

fn pod_policies() -> String {
    let mut trial = labelling("owner");
    trial["mode"] = "warn".into();
    trial["match"] = json!({"namespaceSelector": {"matchLabels": {"tier": "gold"}}});
    let broken = json!({
        "module": test_guest(), "settings": {"behavior": "error", "text": "out of order"},
        "failurePolicy": "Ignore", "match": {"namespaces": ["lab"]},
    });
    let mut on_delete = policy("on-delete", "pods", requiring("false", "never"));
    on_delete["spec"]["match"]["rules"][0]["operations"] = json!(["DELETE"]);
    documents(&[
        policy("team", "pods", labelling("team")),
        policy("no-latest", "pods", no_latest()),
        policy("trial", "pods", trial),
        policy("broken", "pods", broken),
        on_delete,
        json!({
            "apiVersion": "wasmit.dev/v1alpha1", "kind": "WasmPolicyException", "metadata": {"name": "lab"},
            "spec": {"policies": ["no-latest"], "match": {"namespaces": ["lab"]}, "reason": "experiments"},
        }),
    ])
}

fn each_kind_of_finding_is_shown(cluster: &Cluster, project: &Project) {
    let run = |arguments| run_as(&cluster.kubeconfig(), project, arguments);
    assert_snapshot!("table", run("audit -p pods.yaml"));

    let audit = run("audit -p pods.yaml -n shop -o json").exits(1).json();
    assert_eq!(audit["summary"]["objects"], 3);
    let findings = audit["findings"].as_array().unwrap();
    let changed = findings.iter().find(|it| it["policy"] == "team").unwrap();
    assert_eq!(changed["object"]["name"], "unlabelled");
    assert_eq!(changed["fields"], json!(["metadata.labels.team"]));

    let misspelt = run("audit -p pods.yaml -n shpo").exits(2);
    assert_has(&misspelt.stderr, r#"no namespace named "shpo""#);
    assert_has(&run("audit").exits(2).stderr, "wasmit is not installed");
}

fn only_enforced_denials_and_failures_exit_1(cluster: &Cluster, project: &Project) {
    let mut trial = requiring("false", "never");
    trial["mode"] = "audit".into();
    let mild = [
        policy("team", "pods", labelling("team")),
        policy("trial", "pods", trial),
    ];
    project.write("mild.yaml", documents(&mild));
    let run = |arguments| run_as(&cluster.kubeconfig(), project, arguments);
    assert_has(&run("audit -p mild.yaml").exits(0).stdout, "denied (audit)");
    run("audit -p mild.yaml --strict").exits(1);
    run("audit -p pods.yaml -n lab").exits(1);
}

fn a_message_cannot_steer_the_terminal(cluster: &Cluster, project: &Project) {
    let quoting = json!([{"expression": "false", "messageExpression": r"'a\u009b2Jb'"}]);
    let spec = json!({"module": "builtin:cel", "settings": {"validations": quoting}});
    project.write("loud.yaml", policy("loud", "pods", spec).to_string());
    let output = run_as(&cluster.kubeconfig(), project, "audit -p loud.yaml -o json").exits(1);
    assert_has(&output.stdout, r#""message":"a\u009b2Jb""#);
}

async fn every_page_is_audited_once(cluster: &Cluster, project: &Project) {
    cluster.create_namespace("crowd", json!({})).await;
    let names: Vec<_> = (10..55).map(|number| format!("pod-{number}")).collect();
    for name in &names {
        let pod = pod(name, "web:1", json!({})).to_string();
        let created = cluster.send(Method::POST, "/api/v1/namespaces/crowd/pods", pod);
        created.await.object();
    }
    let arguments = "audit -p pods.yaml --exclude-namespace shop,lab --page-size 10 -o json";
    let output = run_as(&cluster.kubeconfig(), project, arguments).exits(0);
    let audit = output.json();
    let found = audit["findings"].as_array().unwrap().iter();
    let found: Vec<_> = found.map(|it| it["object"]["name"].clone()).collect();
    assert_eq!(found, names);
    assert_has(&output.stderr, "pods: 10 of 49\n");
    delete(cluster, "/api/v1/namespaces/crowd/pods").await;
}

async fn a_secret_shows_no_value(cluster: &Cluster, project: &Project) {
    let secret = json!({"apiVersion": "v1", "kind": "Secret", "metadata": {"name": "db"}, "data": {"password": "aHVudGVy"}});
    cluster.create("shop", &secret).await.object();
    let quoting = json!([{"expression": "false", "messageExpression": "object.data.password"}]);
    let setting = json!({"merge": {"data": {"token": "c2VzYW1l"}}});
    let policies = [
        ("quoting", "builtin:cel", json!({"validations": quoting})),
        ("setting", "builtin:patch", setting),
    ]
    .map(|(name, module, it)| policy(name, "secrets", json!({"module": module, "settings": it})));
    project.write("secrets.yaml", documents(&policies));
    for arguments in ["audit -p secrets.yaml", "audit -p secrets.yaml -o json"] {
        let shown = run_as(&cluster.kubeconfig(), project, arguments);
        let shown = shown.exits(1).to_string();
        assert_has(&shown, "data.token");
        assert!(!shown.contains("aHVudGVy") && !shown.contains("c2VzYW1l"));
    }
}

async fn custom_resources_are_discovered(cluster: &Cluster, project: &Project) {
    let version = |name| json!({"name": name, "served": true, "storage": name == "v1", "schema": {"openAPIV3Schema": {"type": "object"}}});
    let definition = json!({
        "apiVersion": "apiextensions.k8s.io/v1", "kind": "CustomResourceDefinition",
        "metadata": {"name": "mice.zoo.example"},
        "spec": {
            "group": "zoo.example", "scope": "Cluster", "names": {"kind": "Mouse", "plural": "mice"},
            "versions": [version("v1"), version("v1beta1")],
        },
    });
    cluster.define(&definition).await;
    let mouse =
        json!({"apiVersion": "zoo.example/v1", "kind": "Mouse", "metadata": {"name": "grey"}});
    cluster.create("", &mouse).await.object();
    let policies = [("any", "*"), ("old", "v1beta1")].map(|(name, version)| {
        let mut policy = policy(name, "*", labelling(name));
        policy["spec"]["match"]["rules"][0]["apiGroups"] = json!(["zoo.example"]);
        policy["spec"]["match"]["rules"][0]["apiVersions"] = json!([version]);
        policy
    });
    project.write("zoo.yaml", documents(&policies));
    let audit = run_as(&cluster.kubeconfig(), project, "audit -p zoo.yaml -o json").json();
    let found = audit["findings"].as_array().unwrap().iter();
    let found = found.map(|it| json!([it["policy"], it["object"]["apiVersion"]]));
    assert_eq!(
        Value::from_iter(found),
        json!([["any", "zoo.example/v1"], ["old", "zoo.example/v1beta1"]])
    );
}

async fn a_policy_reads_the_cluster(cluster: &Cluster, project: &Project) {
    let example = repository().join("policies/config-checksum");
    let read = |file| std::fs::read_to_string(example.join(file)).unwrap();
    project.write("checksum.yaml", read("policy.yaml"));
    let create = |manifest: &str| {
        Output::with_input(cluster.kubectl().args(["create", "-f", "-"]), manifest).exits(0)
    };
    create(&read("configmap.yaml"));
    project.write("deployment.yaml", read("deployment.yaml"));
    project.write("configmap.yaml", read("configmap.yaml"));
    let stamped = "run -p checksum.yaml --context configmap.yaml -o yaml deployment.yaml";
    create(&project.run(stamped).exits(0).stdout);

    let audit = || {
        run_as(
            &cluster.kubeconfig(),
            project,
            "audit -p checksum.yaml --strict",
        )
    };
    audit().exits(0);
    let (path, change) = (
        "/api/v1/namespaces/shop/configmaps/settings",
        r#"{"data": {"LEVEL": "debug"}}"#,
    );
    cluster.send(Method::PATCH, path, change).await.object();
    assert_has(&audit().exits(1).stdout, "Deployment shop/web");
}

async fn what_may_not_be_listed_comes_with_its_rule(cluster: &Cluster, project: &Project) {
    let rules = [listing(&["pods", "namespaces"])];
    grant(cluster, "lab", "pods", &rules).await;
    let kubeconfig = cluster.kubeconfig_of("lab", "default").await;
    let arguments = "audit -p pods.yaml -p secrets.yaml -p checksum.yaml -o json";
    let output = run_as(&kubeconfig, project, arguments).exits(2);
    let rule = r#"Add this RBAC rule: {"apiGroups":[""],"resources":["secrets"],"verbs":["list"]}"#;
    assert_has(&output.stderr, rule);
    let summary = &output.json()["summary"];
    assert_eq!(summary["objects"], 4);

    let gaps = summary["gaps"].as_array().unwrap().iter();
    let rules: Vec<_> = gaps.map(|gap| gap["rule"].clone()).collect();
    assert!(rules.contains(&listing(&["configmaps"])), "{rules:?}");
    grant(cluster, "lab", "as-told", &rules).await;
    let audit = run_as(&kubeconfig, project, arguments).exits(1).json();
    assert_eq!(audit["summary"]["gaps"], json!([]));
}
