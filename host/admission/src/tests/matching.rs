use std::sync::Arc;

use futures::FutureExt;
use futures::future::BoxFuture;
use serde_json::json;
use wasmit_document::Value;

use super::support::*;
use crate::{
    Context, Description, Event, FailureKind, NamespaceLookup, Options, Phase, Policy, Request,
    admit,
};

fn is_matched(matching: Json, request: &Arc<Request>) -> bool {
    let outcome = review(
        &[validator("a", |guest| guest.deny("matched")).matching(matching)],
        request,
    );
    assert!(
        outcome
            .denials
            .iter()
            .all(|denial| denial.failure.is_none()),
        "{:?}",
        outcome.denials
    );
    assert_eq!(
        outcome.trace.len(),
        1,
        "a policy either runs or says why not"
    );
    !outcome.is_allowed()
}

fn rule(resource: &str, scope: &str) -> Json {
    json!({"rules": [{"apiGroups": ["*"], "apiVersions": ["*"], "resources": [resource], "operations": ["*"], "scope": scope}]})
}

fn condition(expression: &str) -> Json {
    json!({"matchConditions": [{"name": "c", "expression": expression}]})
}

#[test]
fn resource_wildcards_mean_what_they_mean_in_a_webhook() {
    let requests = [
        "pod-small-create",
        "pod-exec-connect",
        "deployment-scale-update",
        "namespace-create",
    ]
    .map(recorded);
    for (resource, scope, expected) in [
        ("pods", "*", [true, false, false, false]),
        ("pods/*", "*", [true, true, false, false]),
        ("*", "*", [true, false, false, true]),
        ("*/scale", "*", [false, false, true, false]),
        ("*/*", "Namespaced", [true, true, true, false]),
        ("*/*", "Cluster", [false, false, false, true]),
    ] {
        assert_eq!(
            requests
                .each_ref()
                .map(|request| is_matched(rule(resource, scope), request)),
            expected,
            "{resource}"
        );
    }
}

#[test]
fn namespace_lists_take_globs_and_exclusion_wins() {
    let (in_shop, outside) = (
        recorded("pod-small-create"),
        request(&pod(), json!({"namespace": null})),
    );
    assert!(is_matched(
        json!({"namespaces": ["other", "sh*"]}),
        &in_shop
    ));
    assert!(!is_matched(
        json!({"namespaces": ["*"], "excludeNamespaces": ["shop"]}),
        &in_shop
    ));
    assert!(!is_matched(json!({"namespaces": ["*"]}), &outside));
    assert!(is_matched(json!({"excludeNamespaces": ["*"]}), &outside));
}

#[test]
fn an_object_selector_sees_the_old_object_too_and_never_matches_connect() {
    let lacks = |key: &str| json!({"objectSelector": {"matchExpressions": [{"key": key, "operator": "DoesNotExist"}]}});
    assert!(is_matched(lacks("tier"), &recorded("pod-update")));
    assert!(!is_matched(lacks("team"), &recorded("pod-update")));
    assert!(!is_matched(lacks("team"), &recorded("pod-delete")));
    assert!(!is_matched(lacks("team"), &recorded("pod-exec-connect")));
}

#[test]
fn a_namespace_that_nobody_supplied_is_a_failure_unless_its_name_decides() {
    let selector = |labels: Json| json!({"namespaceSelector": {"matchLabels": labels}});
    let pod = recorded("pod-small-create");
    assert!(is_matched(
        selector(json!({"team": "payments"})),
        &recorded("namespace-create")
    ));
    assert!(is_matched(
        selector(json!({"kubernetes.io/metadata.name": "shop"})),
        &pod
    ));
    assert!(!is_matched(
        selector(json!({"kubernetes.io/metadata.name": "other", "team": "a"})),
        &pod
    ));
    let outcome = review(
        &[validator("a", |_| ALLOW).matching(selector(json!({"team": "a"})))],
        &pod,
    );
    assert_eq!(
        outcome.denials[0].failure,
        Some(FailureKind::MissingContext)
    );
}

#[test]
fn the_index_of_a_large_set_rules_out_only_what_would_not_have_matched() {
    let matchings: [fn(&str) -> Json; 4] = [
        |name| json!({"namespaces": [name]}),
        |name| json!({"namespaceSelector": {"matchLabels": {"team": name}}}),
        |name| json!({"objectSelector": {"matchLabels": {"team": name}}}),
        |name| json!({"objectSelector": {"matchExpressions": [{"key": "team", "operator": "In", "values": ["x", name]}]}}),
    ];
    let names: Vec<_> = (0..20)
        .map(|number| format!("team-{number}"))
        .chain(["shop", "payments", "late"].map(String::from))
        .collect();
    let mut plans = vec![forcing("z", "metadata.labels.team", json!("late"))];
    for (kind, matching) in matchings.iter().enumerate() {
        plans.extend(names.iter().map(|name| {
            let mark = format!("metadata.annotations.{name}-{kind}");
            mutator(&format!("{name}-{kind}"), move |guest| {
                guest.set(&at(&mark), json!("1"))
            })
            .matching(matching(name))
        }));
    }
    let set = set_of(&plans, &[]);
    for (name, changes) in [
        ("pod-typical-create", 7),
        ("pod-update", 7),
        ("namespace-create", 8),
        ("pod-delete", 0),
    ] {
        let outcome = |explain| {
            let options = Options {
                explain,
                context: Arc::new(Namespaces),
                ..options()
            };
            admit_now(&set, Phase::Mutate, &recorded(name), &options)
        };
        let (indexed, exhaustive) = (outcome(false), outcome(true));
        assert_eq!(
            (&indexed.patch, &indexed.denials),
            (&exhaustive.patch, &exhaustive.denials),
            "{name}"
        );
        assert_eq!(indexed.changes.len(), changes, "{name}");
    }
}

/// Every Namespace belongs to the team `payments`.
struct Namespaces;

impl Context for Namespaces {
    fn namespace<'a>(&'a self, _: &'a str) -> BoxFuture<'a, NamespaceLookup> {
        Box::pin(async {
            Ok(Value::from(
                &json!({"metadata": {"labels": {"team": "payments"}}}),
            ))
        })
    }

    fn objects(
        &self,
        _: &str,
        _: &str,
        _: Option<&str>,
        _: Option<&str>,
    ) -> Result<Vec<Value>, String> {
        Ok(Vec::new())
    }
}

/// An API server that does not answer.
struct Silence;

impl Context for Silence {
    fn namespace<'a>(&'a self, _: &'a str) -> BoxFuture<'a, NamespaceLookup> {
        Box::pin(std::future::pending())
    }

    fn objects(
        &self,
        _: &str,
        _: &str,
        _: Option<&str>,
        _: Option<&str>,
    ) -> Result<Vec<Value>, String> {
        Ok(Vec::new())
    }
}

#[test]
fn with_no_room_nothing_is_waited_for_and_only_a_policy_that_fails_closed_denies() {
    let options = Options {
        context: Arc::new(Silence),
        room: crate::Room::for_no_runs(),
        ..options()
    };
    for (spec, is_allowed) in [
        (json!({}), false),
        (json!({"failurePolicy": "Ignore"}), true),
        (json!({"mode": "warn"}), true),
    ] {
        let set = set_of(&[mutator("a", |_| panic!("it ran")).with(spec)], &[]);
        let outcome = admit_now(&set, Phase::Mutate, &recorded("pod-small-create"), &options);
        assert_eq!(outcome.is_allowed(), is_allowed);
    }
}

#[test]
fn a_review_that_is_told_to_stop_waiting_goes_on_without_what_it_waited_for() {
    let options = Options {
        context: Arc::new(Silence),
        ..options()
    };
    let by_label = json!({"namespaceSelector": {"matchLabels": {"tier": "gold"}}});
    let plans = [
        mutator("a", |_| panic!("it ran"))
            .matching(by_label)
            .with(json!({"failurePolicy": "Ignore"})),
        forcing("b", "spec.hostname", json!("b")),
    ];
    let (set, request) = (set_of(&plans, &[]), recorded("pod-small-create"));
    let mut admitting = Box::pin(admit(&set, Phase::Mutate, &request, &options));
    assert!((&mut admitting).now_or_never().is_none());

    options.room.stop_waiting();
    let outcome = admitting.now_or_never().unwrap();
    assert!(outcome.is_allowed());
    assert_eq!(object(&outcome)["spec"]["hostname"], "b");
}

#[test]
fn a_time_is_told_in_a_named_zone() {
    let request = recorded("pod-small-create");
    for (instant, zone, hour, minute) in [
        ("2027-01-15T12:00:00Z", "", 12, 0),
        ("2027-01-15T12:00:00Z", "Asia/Kathmandu", 17, 45),
        ("2027-03-14T06:59:59Z", "America/New_York", 1, 59),
        ("2027-03-14T07:00:00Z", "US/Eastern", 3, 0),
        ("2150-07-01T12:00:00Z", "Europe/Berlin", 14, 0),
        ("9999-12-31T23:59:59Z", "America/Lima", 18, 59),
    ] {
        let time = format!("timestamp('{instant}')");
        let expression = format!(
            "[{time}.getHours('{zone}'), {time}.getMinutes('{zone}')] == [{hour}, {minute}]"
        );
        assert!(is_matched(condition(&expression), &request), "{expression}");
    }
    for zone in ["Mars/Olympus", "europe/berlin"] {
        let expression = format!("timestamp(0).getHours('{zone}') == 1");
        let plan = mutator("a", |_| ALLOW).matching(condition(&expression));
        let denials = texts(&review(&[plan], &request).denials);
        assert!(denials[0].contains("unknown time zone"), "{denials:?}");
    }
}

#[test]
fn conditions_see_the_request_and_both_objects() {
    let update = recorded("pod-update");
    for (expression, expected) in [
        (
            "request.userInfo.username == 'admin' && 'system:masters' in request.userInfo.groups",
            true,
        ),
        (
            "object.metadata.labels.tier == 'gold' && !has(oldObject.metadata.labels.tier)",
            true,
        ),
        (
            "object.spec.containers.exists(c, c.image.startsWith('registry.') && c.ports[0].containerPort > 8080)",
            true,
        ),
        (
            "object.metadata.?annotations[?'missing'].orValue('none').upperAscii() == 'NONE'",
            true,
        ),
        (
            "object.metadata.labels['app.kubernetes.io/name'].matches('^check') && size(object.spec.containers) == 2",
            true,
        ),
        (
            "sets.contains(request.userInfo.groups, ['nobody']) || has(object.spec.affinity)",
            false,
        ),
        (
            "type(object.spec.priority) == int && cel.bind(s, object.spec, has(s.volumes))",
            true,
        ),
    ] {
        assert_eq!(
            is_matched(condition(expression), &update),
            expected,
            "{expression}"
        );
    }
    assert!(is_matched(
        condition("object == null && oldObject.kind == 'Pod'"),
        &recorded("pod-delete")
    ));
}

#[test]
fn the_documented_subset_of_cel_works_and_the_rest_is_refused_at_load() {
    for expression in [
        "[1, 2].exists_one(x, x == 1) && timestamp('2020-01-01T00:00:00Z') + duration('1h') > timestamp('2020-01-01T00:00:00Z')",
        "' A,b '.trim().lowerAscii().split(',').join('-').replace('-', '+').substring(1).indexOf('b') == 1",
        "[[2, 1], [2]].flatten().distinct().sort() == [1, 2] && math.greatest(1, 2) == 2",
        "{'a': 1}.transformMap(key, value, value + 1).all(key, value, value == 2) && !object.?missing.hasValue()",
        "cidr('10.0.0.0/8').containsIP(ip('10.1.2.3')) && base64.encode(b'a') == 'YQ=='",
    ] {
        assert!(
            is_matched(condition(expression), &recorded("pod-small-create")),
            "{expression}"
        );
    }
    for expression in [
        "quantity('1')",
        "url('a')",
        "semver('1')",
        "format.dns1123Label()",
        "'a'.find('a')",
        "'a'.findAll('a')",
        "[1].isSorted()",
        "[1].sum()",
        "[1].min()",
    ] {
        assert!(
            mutator("a", |_| ALLOW)
                .matching(condition(expression))
                .build()
                .is_err(),
            "{expression}"
        );
    }
}

#[test]
fn sets_go_by_cels_equality() {
    for expression in [
        "[2, 1, 2u, 1.0, 1.5, 1.5, '1'].distinct() == [2, 1, 1.5, '1']",
        "[{'a': [1], 'b': null}, {'b': null, 'a': [1.0]}, {'a': [2]}].distinct().size() == 2",
        "[timestamp('2020-01-01T01:00:00+01:00'), timestamp('2020-01-01T00:00:00Z')].distinct().size() == 1",
        "[b'a', b'a', ip('::1'), ip('0::1'), true, true].distinct().size() == 3",
        "[0, 0, 0, 0, 0].map(_, optional.of({'a': 1, 'b': 2, 'c': 3})).distinct().size() == 1",
        "[optional.of(1), optional.of(1.0), optional.none(), 1].distinct().size() == 3",
        "lists.range(200000).map(_, double('NaN')).distinct().size() == 200000",
        "sets.contains([1, 2], [2u, 2]) && sets.contains([], []) && !sets.contains([1], [1, 2])",
        "sets.equivalent([1, 1, 2], [2.0, 1]) && !sets.equivalent([1, 2], [1])",
        "sets.intersects([[1], 2], [[1u]]) && !sets.intersects([1], []) && !sets.intersects([1], ['1'])",
    ] {
        assert!(
            is_matched(condition(expression), &recorded("pod-small-create")),
            "{expression}"
        );
    }
}

#[test]
fn sets_take_a_requesters_longest_list() {
    let items: Vec<_> = (0..200_000).map(|number| json!({"n": number})).collect();
    let pod = request(&json!({"kind": "Pod", "items": items}), json!({}));
    let expression = "sets.equivalent(object.items.distinct(), object.items.reverse())";
    assert!(is_matched(condition(expression), &pod));
}

#[test]
fn a_false_condition_outweighs_a_broken_one_and_otherwise_the_failure_policy_decides() {
    let broken = json!({"name": "broken", "expression": "object.spec.missing == 1"});
    assert!(!is_matched(
        json!({"matchConditions": [broken, {"name": "no", "expression": "false"}]}),
        &recorded("pod-update")
    ));
    let outcome = mutate(
        &[mutator("a", |_| ALLOW).matching(json!({"matchConditions": [broken]}))],
        &pod(),
    );
    assert_eq!(
        texts(&outcome.denials),
        ["a failed (condition): match condition broken: No such key: missing"]
    );
}

#[test]
fn a_manifest_that_could_never_work_is_refused_with_the_place() {
    let pods = |fields: Json| json!({"match": {"rules": [merged(json!({"apiGroups": [""], "apiVersions": ["v1"], "resources": ["pods"], "operations": ["CREATE"]}), fields)]}});
    for (fields, pointer, cause) in [
        (
            pods(json!({"resources": ["Pod"]})),
            "/spec/match/rules/0/resources/0",
            "lower-case plural",
        ),
        (
            pods(json!({"resources": ["pod"]})),
            "/spec/match/rules/0/resources/0",
            "the resource is pods",
        ),
        (
            pods(json!({"resources": ["pods", "deployments/scale"]})),
            "/spec/match/rules/0/resources/1",
            r#"in the group "apps""#,
        ),
        (
            pods(json!({"apiGroups": ["apps/v1"]})),
            "/spec/match/rules/0/apiGroups/0",
            "with no version",
        ),
        (
            pods(json!({"operations": []})),
            "/spec/match/rules/0/operations",
            "matches nothing",
        ),
        (
            json!({"match": {"rules": []}}),
            "/spec/match/rules",
            "no default match",
        ),
        (
            json!({"match": condition("object.spec.")}),
            "/spec/match/matchConditions/0/expression",
            "line 1, column 13",
        ),
        (
            json!({"match": condition("authorizer.path")}),
            "/spec/match/matchConditions/0/expression",
            "variable authorizer",
        ),
        (
            json!({"match": condition("isURL('a')")}),
            "/spec/match/matchConditions/0/expression",
            "function isURL",
        ),
        (
            json!({"limits": {"timeout": "5"}}),
            "/spec/limits/timeout",
            "such as 500ms",
        ),
        (
            json!({"limits": {"memory": "64m"}}),
            "/spec/limits/memory",
            "such as 128Mi",
        ),
        (
            json!({"reads": [{"resource": "*"}]}),
            "/spec/reads/0",
            "such as configmaps",
        ),
    ] {
        let error = mutator("a", |_| ALLOW).with(fields).build().err().unwrap();
        assert!(
            error.pointer == pointer && error.message.contains(cause),
            "{error:?}"
        );
    }
}

#[test]
fn a_module_cannot_give_itself_secrets_rbac_or_wildcards() {
    for (group, resource) in [
        ("", "secrets"),
        ("rbac.authorization.k8s.io", "roles"),
        ("apps", "*"),
        ("", "pods/*"),
    ] {
        let rule = json!({"apiGroups": [group], "apiVersions": ["v1"], "resources": [resource], "operations": ["CREATE"]});
        let description: Description =
            serde_json::from_value(json!({"phases": ["validate"], "rules": [rule]})).unwrap();
        let error = Policy::new(
            "a",
            &Default::default(),
            &description,
            Arc::new(validator("a", |_| ALLOW)),
        )
        .err()
        .unwrap();
        assert!(
            error.message.contains("only a manifest can grant"),
            "{resource}"
        );
    }
}

#[test]
fn an_exception_exempts_what_it_names_and_matches_until_it_expires() {
    let is_exempt = |fields: Json| {
        let exception = merged(json!({"policies": ["no-*"], "reason": "migration"}), fields);
        let set = set_of(
            &[validator("no-pods", |guest| guest.deny("no"))],
            &[exception],
        );
        let outcome = admit_now(
            &set,
            Phase::Validate,
            &recorded("pod-small-create"),
            &options(),
        );
        assert_eq!(
            matches!(outcome.trace[..], [Event::Exempted { .. }]),
            outcome.is_allowed()
        );
        outcome.is_allowed()
    };
    assert!(is_exempt(
        json!({"match": {"namespaces": ["shop"]}, "expires": "2999-01-01T00:00:00Z"})
    ));
    assert!(!is_exempt(json!({"expires": "2001-01-01T00:00:00Z"})));
    assert!(!is_exempt(json!({"policies": ["other"]})));
    assert!(!is_exempt(json!({"match": {"namespaces": ["other"]}})));
    assert!(!is_exempt(json!({"match": condition("object.missing")})));
}

#[test]
fn policies_that_want_different_versions_of_a_resource_are_found() {
    let clashes = |versions: [&[&str]; 2]| {
        let wanting = |name, versions| {
            let rule = json!({"apiGroups": ["autoscaling"], "apiVersions": versions, "resources": ["scalers"], "operations": ["*"]});
            validator(name, |_| ALLOW).matching(json!({"rules": [rule]}))
        };
        let set = set_of(&[wanting("a", versions[0]), wanting("b", versions[1])], &[]);
        let clashes = set.version_clashes().into_iter();
        Vec::from_iter(clashes.map(|clash| format!("{} {}", clash.policy, clash.version)))
    };
    assert_eq!(clashes([&["v1"], &["v2"]]), ["a v2", "b v1"]);
    assert_eq!(clashes([&["v1"], &["*"]]), ["a *"]);
    assert_eq!(clashes([&["v1", "v2"], &["v2"]]), ["b v1"]);
    assert!(clashes([&["v1", "v2"], &["v2", "v1"]]).is_empty());
}

#[test]
fn a_namespace_is_selected_by_its_new_labels_but_its_subresources_by_the_stored_ones() {
    let guard = validator("a", |guest| guest.deny("no"))
        .matching(json!({"namespaceSelector": {"matchLabels": {"guarded": "yes"}}}));
    let namespace =
        |guarded| json!({"kind": "Namespace", "metadata": {"labels": {"guarded": guarded}}});
    for (sub_resource, is_allowed) in [("", true), ("status", false)] {
        let update = json!({
            "operation": "UPDATE", "resource": {"resource": "namespaces"},
            "subResource": sub_resource, "oldObject": namespace("yes"),
        });
        let outcome = review(
            std::slice::from_ref(&guard),
            &request(&namespace("no"), update),
        );
        assert_eq!(outcome.is_allowed(), is_allowed);
    }
}
