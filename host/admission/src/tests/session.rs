use std::sync::Arc;

use futures::future::BoxFuture;
use serde_json::json;
use wasmit_document::Value;

use super::support::*;
use crate::{
    Context, Edit, FailureKind, NamespaceLookup, NoContext, Options, Origin, Phase, PolicySet,
};

struct ConfigMaps;

impl Context for ConfigMaps {
    fn namespace<'a>(&'a self, name: &'a str) -> BoxFuture<'a, NamespaceLookup> {
        NoContext.namespace(name)
    }

    fn objects(
        &self,
        _: &str,
        _: &str,
        namespace: Option<&str>,
        name: Option<&str>,
    ) -> Result<Vec<Value>, String> {
        let all = [
            ("shop", "open", "yes"),
            ("shop", "closed", "no"),
            ("bank", "open", "yes"),
        ];
        let asked = all.iter().filter(|(space, own, _)| {
            namespace.is_none_or(|it| it == *space) && name.is_none_or(|it| it == *own)
        });
        Ok(asked.map(|(space, own, shared)| Value::from(&json!({"metadata": {"namespace": space, "name": own, "labels": {"shared": shared}}}))).collect())
    }
}

#[test]
fn a_policy_sees_only_the_objects_that_it_was_granted() {
    let reader = validator("a", |guest| {
        assert!(
            guest
                .0
                .find("", "configmaps", Some("shop"), "open")?
                .unwrap()
                .is_some()
        );
        assert_eq!(
            guest.0.find("", "configmaps", Some("shop"), "closed")?,
            Ok(None)
        );
        assert_eq!(guest.0.find("", "configmaps", None, "open")?, Ok(None));
        assert_eq!(guest.0.find_all("", "configmaps", None)?.unwrap().len(), 1);
        assert!(
            guest
                .0
                .find("", "configmaps", Some("bank"), "open")?
                .is_err()
        );
        let refusal = guest.0.find_all("", "secrets", None)?.unwrap_err();
        guest.deny(&refusal)
    });
    let grant = json!({"resource": "configmaps", "namespaces": ["sh*"], "selector": {"matchLabels": {"shared": "yes"}}});
    let set = set_of(&[reader.with(json!({"reads": [grant]}))], &[]);
    let outcome = admit_now(
        &set,
        Phase::Validate,
        &recorded("pod-small-create"),
        &Options {
            context: Arc::new(ConfigMaps),
            ..options()
        },
    );
    assert_eq!(
        outcome.denials[0].message,
        r#"the policy may not read that: add {apiGroup: "", resource: "secrets"} to its spec.reads"#
    );
}

#[test]
fn containers_are_found_in_any_workload() {
    let count = |request| {
        let counter = validator("a", |guest| {
            let count = guest.in_containers("").len();
            guest.deny(&count.to_string())
        });
        review(&[counter], &request).denials.remove(0).message
    };
    let rollout = json!({"apiVersion": "argoproj.io/v1alpha1", "kind": "Rollout", "spec": {"template": pod()}});
    assert_eq!(count(request(&rollout, json!({}))), "1");
    for (name, expected) in [
        ("pod-typical-create", "3"),
        ("cronjob-create", "1"),
        ("deployment-create", "1"),
        ("guestbook-create", "0"),
        ("pod-delete", "0"),
    ] {
        assert_eq!(count(recorded(name)), expected, "{name}");
    }
}

#[test]
fn an_expression_reads_only_the_fields_that_it_names() {
    const COPY: &str = "prefix + object.metadata.?labels.?team.orValue('none')";
    let outcome = |other: Plan| {
        let copier = mutator("a", |guest| {
            assert!(
                guest.0.evaluate("1 + 1", "{}")?.is_err(),
                "only the settings' expressions may run"
            );
            let value = guest.0.evaluate(COPY, r#"{"prefix":"team-"}"#)?.unwrap();
            guest.edit(&at("spec.copy"), Edit::Set(&value))
        });
        let mut copier = copier.build().unwrap();
        copier.prepare_expression(COPY).unwrap();
        let set = PolicySet::new(
            vec![Arc::new(copier), Arc::new(other.build().unwrap())],
            Vec::new(),
        );
        admit_now(&set, Phase::Mutate, &request(&pod(), json!({})), &options())
    };
    assert_eq!(
        runs(&outcome(forcing("b", "metadata.annotations.x", json!("1")))),
        ["a", "b"]
    );
    assert_eq!(
        object(&outcome(forcing("b", "metadata.labels.team", json!("red"))))["spec"]["copy"],
        "team-red"
    );
}

#[test]
fn a_bare_word_gets_a_hint_about_quotes() {
    let greeter = validator("a", |guest| {
        let problem = guest.0.evaluate("hello", "{}")?.unwrap_err();
        guest.deny(&problem)
    });
    let mut greeter = greeter.build().unwrap();
    greeter.prepare_expression("hello").unwrap();
    let set = PolicySet::new(vec![Arc::new(greeter)], Vec::new());
    let outcome = admit_now(
        &set,
        Phase::Validate,
        &request(&pod(), json!({})),
        &options(),
    );
    assert_eq!(
        outcome.denials[0].message,
        "there is no variable hello; a string needs quotes: 'hello'"
    );
}

#[test]
fn the_work_of_the_host_is_bounded() {
    let failure = |plan| mutate(&[plan], &pod()).denials.remove(0);
    let doubling = mutator("a", |guest| {
        for round in 0.. {
            let whole = guest.0.get(&at(""))?.unwrap();
            guest.edit(&at(&format!("copy{round}")), Edit::Set(&whole))?;
        }
        ALLOW
    });
    assert_eq!(
        failure(doubling).message,
        "it sent the host more than 500,000 values in one run"
    );
    let long_value = mutator("a", |guest| {
        guest.set(&at("text"), "x".repeat(8 << 20).into())
    });
    assert_eq!(
        failure(long_value).message,
        "it sent the host more than 8 MiB of values in one run"
    );
    let stray = mutator("a", |guest| {
        guest.0.get(&path(Origin::Place(7), "")).and(ALLOW)
    });
    assert_eq!(failure(stray).failure, Some(FailureKind::Trap));
}

#[test]
fn a_review_that_is_out_of_time_fails_the_policies_that_have_yet_to_run() {
    let late = Options {
        deadline: std::time::Instant::now(),
        ..options()
    };
    let outcome = admit_now(
        &set_of(&[validator("a", |_| ALLOW)], &[]),
        Phase::Validate,
        &recorded("pod-small-create"),
        &late,
    );
    assert_eq!(outcome.denials[0].failure, Some(FailureKind::Timeout));
}
