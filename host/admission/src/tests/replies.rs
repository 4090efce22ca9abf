use base64::prelude::{BASE64_STANDARD, Engine};
use serde_json::json;

use super::support::*;
use crate::{Options, Phase, Request, reply};

fn response(plans: &[Plan], request: &std::sync::Arc<Request>) -> Json {
    serde_json::from_str::<Json>(&reply(request, &review(plans, request))).unwrap()["response"]
        .take()
}

#[test]
fn an_untouched_object_gets_a_bare_yes() {
    assert_eq!(
        response(&[mutator("a", |_| ALLOW)], &request(&pod(), json!({}))),
        json!({"uid": "1", "allowed": true})
    );
}

#[test]
fn a_change_gets_a_patch_and_an_audit_annotation() {
    let response = response(
        &[forcing("a", "spec.big", json!(u64::MAX))],
        &request(&pod(), json!({})),
    );
    let patch = BASE64_STANDARD
        .decode(response["patch"].as_str().unwrap())
        .unwrap();
    assert_eq!(
        patch,
        br#"[{"op":"add","path":"/spec/big","value":18446744073709551615}]"#
    );
    assert_eq!(response["patchType"], "JSONPatch");
    assert_eq!(
        response["auditAnnotations"],
        json!({"changes": r#"{"a":["spec.big"]}"#})
    );
}

#[test]
fn a_denial_names_the_policy_and_the_field_and_has_no_patch() {
    let denying = mutator("b", |guest| {
        let images = guest.in_containers("image");
        guest.0.deny("bad\x1b[2J image", &images)
    });
    let response = response(
        &[forcing("a", "spec.x", json!(1)), denying],
        &request(&pod(), json!({})),
    );
    assert_eq!(
        response["status"]["message"],
        r"b: bad\u{1b}[2J image (at spec.containers[name=app].image)"
    );
    assert_eq!(response["status"]["code"], 403);
    assert!(response.get("patch").is_none() && response.get("patchType").is_none());
}

#[test]
fn warnings_fit_what_the_api_server_passes_on() {
    let chatty = mutator("a", |guest| {
        (0..100).for_each(|number| guest.0.warn(&format!("{number}\r\n{}", "é".repeat(5000))));
        ALLOW
    });
    let warnings: Vec<String> =
        serde_json::from_value(response(&[chatty], &request(&pod(), json!({})))["warnings"].take())
            .unwrap();
    assert!(
        warnings.concat().chars().count() <= 4096 && !warnings.concat().contains(char::is_control)
    );
    assert_eq!(warnings.last().unwrap(), "and 26 more warnings");
}

#[test]
fn no_text_of_the_host_holds_a_value_of_a_secret() {
    let plans = [
        forcing("a", "data.word", json!("first-value")),
        forcing("b", "data.word", json!("second-value")),
        forcing("c", "data.other", json!("third-value")).with(json!({"mode": "warn"})),
        mutator("d", |_| ALLOW)
            .matching(json!({"matchConditions": [{"name": "c", "expression": "object.data.word + 1 == 2"}]}))
            .with(json!({"failurePolicy": "Ignore"})),
    ];
    let mut response = response(&plans, &recorded("secret-create"));
    response["patch"].take();
    assert_eq!(response["warnings"].as_array().unwrap().len(), 3);
    assert!(!response.to_string().contains("-value"), "{response}");
}

#[test]
fn the_annotation_on_the_object_is_opt_in_and_adds_up_over_calls() {
    let annotating = |plan: Plan, pod: &Json| {
        admit_now(
            &set_of(&[plan], &[]),
            Phase::Mutate,
            &request(pod, json!({})),
            &Options {
                annotate: true,
                ..options()
            },
        )
    };
    let first = object(&annotating(forcing("a", "spec.x", json!(1)), &pod()));
    assert!(
        annotating(forcing("a", "spec.x", json!(1)), &first)
            .patch
            .is_empty()
    );
    let second = object(&annotating(forcing("b", "spec.y", json!(1)), &first));
    assert_eq!(
        second["metadata"]["annotations"]["wasmit.dev/changed-by"],
        r#"{"a":["spec.x"],"b":["spec.y"]}"#
    );
}

#[test]
fn a_malformed_review_is_refused_with_the_cause() {
    let error = |text: &str| Request::parse_review(text).unwrap_err().to_string();
    assert_eq!(
        error("{"),
        "the review is not JSON: the text ends too early at line 1, column 2"
    );
    assert_eq!(
        error(r#"{"apiVersion":"admission.k8s.io/v1"}"#),
        "the review's request must be a map"
    );
    assert!(
        error(r#"{"apiVersion":"admission.k8s.io/v1beta1"}"#).contains("only admission.k8s.io/v1")
    );
    assert_eq!(recorded("secret-delete-collection").name, "example");
}
