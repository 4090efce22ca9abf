//! `wasmit run` on folders, and on what Helm and kustomize really print.

use std::process::Command;

use serde_json::{Value, json};
use wasmit_testkit::{recorded_review, repository, tool};

use crate::fixtures::{DEPLOYMENT, POD, cel, patch, patch_on, rules};
use crate::support::{Output, Project};

const OVERLAY: &str = "\
resources: [../base]
namePrefix: live-
images: [{name: nginx, newTag: latest}]
";

/// Labels every object, and denies a pod whose first image is `latest`.
fn project() -> Project {
    let label = "merge: {metadata: {labels: {seen: once}}}";
    let pinned = "!object.spec.containers[0].image.endsWith(':latest')";
    let policies = patch_on(&rules("'*'", "CREATE"), "label", label, "")
        + &cel(&rules("pods", "CREATE"), "pinned", pinned, "pin the image");
    Project::new(&[
        ("p.yaml", &policies),
        ("base/deployment.yaml", DEPLOYMENT),
        ("base/kustomization.yaml", "resources: [deployment.yaml]"),
        ("live/kustomization.yaml", OVERLAY),
    ])
}

fn printed_by(program: &str, arguments: &str, project: &Project) -> String {
    let mut command = Command::new(tool(program));
    command.current_dir(project.path(""));
    let output = Output::of(command.args(arguments.split(' ')));
    output.exits(0).stdout
}

fn piped(project: &Project, input: &str) -> Output {
    Output::with_input(&mut project.command("run -p p.yaml -o json -"), input)
}

fn objects(output: Output) -> Vec<Value> {
    let printed = output.exits(0).stdout;
    let objects = serde_json::Deserializer::from_str(&printed).into_iter();
    objects.map(Result::unwrap).collect()
}

#[test]
fn a_folder_gives_its_manifests_at_any_depth_in_the_order_of_their_names() {
    let project = project();
    let named = |name: &str| POD.replace("web", name);
    project.write("app/b.yml", named("b1") + "---\n" + &named("b2"));
    project.write("app/a/deep/pod.yaml", named("a"));
    let config = json!({"apiVersion": "v1", "kind": "ConfigMap", "metadata": {"name": "c"}});
    project.write("app/c.json", config.to_string());
    project.write("app/.hidden/pod.yaml", named("hidden"));
    project.write("app/README.md", "Not a manifest.");
    let admitted = objects(project.run("run -p p.yaml -o json app app/c.json"));
    let metadata = ["a", "b1", "b2", "c"].map(|it| json!({"name": it, "labels": {"seen": "once"}}));
    let admitted: Vec<_> = admitted.iter().map(|it| it["metadata"].clone()).collect();
    assert_eq!(admitted, metadata);

    project.write("app/a/latest.yaml", POD.replace("1.27", "latest"));
    let denied = project.run("run -p p.yaml app").exits(1);
    assert!(denied.stderr.contains("(app/a/latest.yaml:1)"), "{denied}");
}

#[test]
fn a_chart_passes_through_with_only_the_policies_changes() {
    let project = project();
    std::os::unix::fs::symlink(repository().join("deploy/chart"), project.path("chart")).unwrap();
    let rendered = printed_by("helm", "template wasmit chart --include-crds", &project);
    let mut expected: Vec<Value> = serde_saphyr::from_multiple(&rendered).unwrap();
    assert!(expected.iter().any(|it| it["kind"] == "Deployment"));
    for object in &mut expected {
        object["metadata"]["labels"]["seen"] = "once".into();
    }
    assert_eq!(objects(piped(&project, &rendered)), expected);
    let refused = project.run("run -p p.yaml chart").exits(2);
    assert!(
        refused.stderr.contains("Pipe `helm template chart` into"),
        "{refused}"
    );
}

#[test]
fn an_overlay_is_judged_as_kustomize_builds_it() {
    let project = project();
    let built = |folder| printed_by("kubectl", &format!("kustomize {folder}"), &project);
    let base = objects(piped(&project, &built("base")));
    assert_eq!(base[0]["metadata"]["labels"]["seen"], "once");
    let live = piped(&project, &built("live")).exits(1);
    let denial = "Pod of Deployment default/live-web (<stdin>:1)\n  pinned: pin the image";
    assert!(live.stderr.contains(denial), "{live}");
}

#[test]
fn a_kustomize_folder_is_refused_with_the_command_that_builds_it() {
    let project = project();
    // It is no object, and its name comes first.
    project.write("live/edit.yaml", "- {op: remove, path: /spec/replicas}");
    let header = "apiVersion: kustomize.config.k8s.io/v1beta1\nkind: Kustomization\n";
    for header in ["", header] {
        project.write("live/kustomization.yaml", [header, OVERLAY].concat());
        let refused = project.run("run -p p.yaml live").exits(2);
        let cure = "Pipe `kubectl kustomize live` into";
        assert!(refused.stderr.contains(cure), "{refused}");
    }

    let flux =
        "{apiVersion: kustomize.toolkit.fluxcd.io/v1, kind: Kustomization, metadata: {name: shop}}";
    project.write("flux/kustomization.yaml", flux);
    let admitted = objects(project.run("run -p p.yaml -o json flux"));
    assert_eq!(admitted[0]["metadata"]["labels"]["seen"], "once");
}

#[test]
fn an_exception_that_has_expired_is_named() {
    let project = project();
    project.write("latest.yaml", POD.replace("1.27", "latest"));
    project.write(
        "grace.yaml",
        "{apiVersion: wasmit.dev/v1alpha1, kind: WasmPolicyException, metadata: {name: grace},
  spec: {policies: [pinned], reason: migrating, expires: '2020-01-01T00:00:00Z'}}",
    );
    let denied = project.run("run -p p.yaml -p grace.yaml latest.yaml");
    let warning = "warning: the exception grace has expired";
    assert!(denied.exits(1).stderr.contains(warning));
}

#[test]
fn what_a_mutator_adds_to_a_captured_review_gets_its_defaults_before_validation() {
    let proxy = "merge: {spec: {containers: [{name: proxy, image: 'envoy:1'}]}}";
    let has_default = "object.spec.containers.all(c, has(c.imagePullPolicy))";
    let policies = patch("inject", proxy, "")
        + &cel(
            &rules("pods", "CREATE"),
            "defaulted",
            has_default,
            "no default",
        );
    let review = recorded_review("pod-small-create").to_string();
    let project = Project::new(&[("p.yaml", &policies), ("review.json", &review)]);
    let admitted = project.run("run -p p.yaml review.json").exits(0);
    assert!(admitted.stdout.contains("envoy:1"));
}
