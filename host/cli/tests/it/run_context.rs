//! The requests that `wasmit run` builds: Namespaces, definitions, old objects and users.

use insta::assert_snapshot;
use wasmit_testkit::repository;

use crate::fixtures::{POD, cel, patch_on, rules};
use crate::support::{Output, Project, wasmit};

const LABEL: &str = "merge: {metadata: {labels: {tier: gold}}}";
const GOLD: &str =
    "{apiVersion: v1, kind: Namespace, metadata: {name: default, labels: {tier: gold}}}";

fn for_gold_namespaces(more: &str) -> String {
    let matching = rules("pods", "CREATE") + ", namespaceSelector: {matchLabels: {tier: gold}}";
    patch_on(&matching, "gold", LABEL, more)
}

#[test]
fn a_namespace_that_nobody_supplied_is_an_error_whatever_the_policy_does_on_failure() {
    for more in ["", "failurePolicy: Ignore", "mode: audit"] {
        let project = Project::new(&[("p.yaml", &for_gold_namespaces(more)), ("pod.yaml", POD)]);
        assert_snapshot!("missing_namespace", project.run("run -p p.yaml pod.yaml"));
    }
}

#[test]
fn a_namespace_supplies_its_labels_from_the_context_or_from_anywhere_in_the_input() {
    let project = Project::new(&[
        ("p.yaml", &for_gold_namespaces("")),
        ("pod.yaml", POD),
        ("gold.yaml", GOLD),
    ]);
    for arguments in [
        "--context gold.yaml pod.yaml",
        "gold.yaml pod.yaml",
        "pod.yaml gold.yaml",
    ] {
        let output = project.run(&format!("run -p p.yaml {arguments}")).exits(0);
        assert!(output.stdout.contains("+    tier: gold"), "{output}");
    }
}

#[test]
fn a_namespace_in_the_input_has_the_labels_that_policies_give_it() {
    let policies =
        for_gold_namespaces("") + &patch_on(&rules("namespaces", "CREATE"), "gild", LABEL, "");
    let input =
        format!("{POD}---\n{{apiVersion: v1, kind: Namespace, metadata: {{name: default}}}}");
    let project = Project::new(&[("p.yaml", &policies), ("all.yaml", &input)]);
    assert_eq!(
        project.run("run -p p.yaml all.yaml").stderr,
        "2 objects: 2 changed\n"
    );
}

#[test]
fn a_policy_reads_objects_that_come_with_the_input() {
    let run = |arguments: &str| {
        let mut command = wasmit();
        command.current_dir(repository().join("policies/config-checksum"));
        Output::of(
            command
                .args(["run", "-p", "policy.yaml"])
                .args(arguments.split(' ')),
        )
        .exits(0)
        .stdout
    };
    let with_context = run("deployment.yaml --context configmap.yaml");
    assert_eq!(run("deployment.yaml configmap.yaml"), with_context);
    assert_ne!(run("deployment.yaml"), with_context);
}

#[test]
fn a_definition_gives_the_plural_and_the_scope() {
    let policy = cel(
        &rules("mice", "CREATE"),
        "mice",
        "has(object.metadata.namespace)",
        "outside any namespace",
    );
    let definition = "{apiVersion: apiextensions.k8s.io/v1, kind: CustomResourceDefinition, metadata: {name: mice.zoo.example},
        spec: {group: zoo.example, scope: Cluster, names: {kind: Mouse, plural: mice}}}";
    let mouse = "{apiVersion: zoo.example/v1, kind: Mouse, metadata: {name: jerry}}";
    let project = Project::new(&[
        ("p.yaml", &policy),
        ("crd.yaml", definition),
        ("mouse.yaml", mouse),
    ]);
    assert!(
        project
            .run("run -p p.yaml mouse.yaml")
            .exits(0)
            .stderr
            .contains("no policy matched")
    );
    for arguments in ["--context crd.yaml", "crd.yaml"] {
        let output = project
            .run(&format!("run -p p.yaml mouse.yaml {arguments}"))
            .exits(1);
        assert!(output.stderr.contains("denied: Mouse jerry"), "{output}");
    }
}

#[test]
fn old_objects_pair_by_identity() {
    let same_image = "object.spec.containers[0].image == oldObject.spec.containers[0].image";
    let named =
        |name: &str, tag: &str| format!("---\n{}", POD.replace("web", name).replace("1.27", tag));
    let project = Project::new(&[
        (
            "p.yaml",
            &cel(
                &rules("pods", "UPDATE"),
                "frozen",
                same_image,
                "the image is frozen",
            ),
        ),
        ("old.yaml", &(named("b", "2") + &named("a", "1"))),
        (
            "new.yaml",
            &(named("a", "1") + &named("b", "3") + &named("c", "4")),
        ),
        ("other.yaml", &named("z", "1")),
    ]);
    assert_snapshot!(project.run("run -p p.yaml --old old.yaml new.yaml"));
    assert!(
        project
            .run("run -p p.yaml --old other.yaml new.yaml")
            .exits(2)
            .stderr
            .contains("no old object")
    );
}

#[test]
fn policies_see_the_user_the_groups_and_the_defaults() {
    let expression = "request.userInfo.username == 'dana' && 'ops' in request.userInfo.groups \
        && object.spec.containers[0].imagePullPolicy == 'IfNotPresent'";
    let project = Project::new(&[
        (
            "p.yaml",
            &cel(&rules("pods", "CREATE"), "who", expression, "no"),
        ),
        ("pod.yaml", POD),
    ]);
    project
        .run("run -p p.yaml pod.yaml --user dana --group ops")
        .exits(0);
    project.run("run -p p.yaml pod.yaml --user dana").exits(1);
}
