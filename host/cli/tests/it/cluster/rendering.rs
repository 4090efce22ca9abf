//! What the chart renders, which needs no cluster.

use std::fs;
use std::process::Command;

use wasmit_testkit::{repository, tool};

use super::assert_has;
use crate::support::{Output, Project, wasmit};

fn template(chart: &str, arguments: &[&str]) -> Output {
    let mut helm = Command::new(tool("helm"));
    helm.current_dir(repository());
    Output::of(
        helm.args(["template", "wasmit", chart, "--namespace=wasmit"])
            .args(arguments),
    )
}

#[test]
fn the_generated_files_are_fresh() {
    let crds = Output::of(wasmit().arg("crds")).exits(0).stdout;
    let manifests = template("deploy/chart", &[]).exits(0).stdout;
    for (path, expected) in [
        ("deploy/chart/crds/wasmit.yaml", &crds),
        ("deploy/kustomize/crds.yaml", &crds),
        ("deploy/kustomize/wasmit.yaml", &manifests),
    ] {
        let is_fresh = fs::read_to_string(repository().join(path)).unwrap() == *expected;
        assert!(is_fresh, "{path} is stale: run scripts/render-deploy");
    }
}

#[test]
fn every_option_renders_the_same_bytes_each_time_and_no_hook() {
    let options =
        "--set=tls.certManager.enabled=true,tls.clientCAConfigMap=ca,serviceMonitor.enabled=true";
    let rendered = template("deploy/chart", &[options]).exits(0).stdout;
    assert_eq!(rendered, template("deploy/chart", &[options]).stdout);
    assert!(!rendered.contains("helm.sh/hook"));
    for part in [
        "dnsNames: [wasmit.wasmit.svc]",
        "--ca-bundle=",
        "--tls-client-ca=",
        "kind: ServiceMonitor",
    ] {
        assert_has(&rendered, part);
    }
}

#[test]
fn a_misspelt_or_impossible_value_is_refused() {
    for (value, named) in [
        ("replica=3", "replica"),
        ("webhook.timeoutSeconds=31", "timeoutSeconds"),
    ] {
        assert_has(
            &template("deploy/chart", &["--set", value]).exits(1).stderr,
            named,
        );
    }
}

#[test]
fn as_a_subchart_its_pods_roll_only_for_its_own_values() {
    let deployment = |parent_version: &str, values: &str| {
        let chart = format!("{{apiVersion: v2, name: platform, version: {parent_version}}}");
        let parent = Project::new(&[("Chart.yaml", &chart), ("values.yaml", values)]);
        fs::create_dir(parent.path("charts")).unwrap();
        std::os::unix::fs::symlink(
            repository().join("deploy/chart"),
            parent.path("charts/wasmit"),
        )
        .unwrap();
        let only = "--show-only=charts/wasmit/templates/deployment.yaml";
        template(parent.path("").to_str().unwrap(), &[only])
            .exits(0)
            .stdout
            .trim_end()
            .to_owned()
    };
    let first = deployment("1.0.0", "{}");
    let unrelated =
        "{global: {a: b}, other: 1, wasmit: {enabled: true, serviceMonitor: {enabled: true}}}";
    assert_eq!(first, deployment("2.0.0", unrelated));
    assert_ne!(
        first,
        deployment("1.0.0", "{wasmit: {log: {level: debug}}}")
    );
}
