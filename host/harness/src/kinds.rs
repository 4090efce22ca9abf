//! Refuses an `apiVersion` and `kind` that no cluster serves. No policy would match such a
//! manifest, and it would seem to have passed.

use strsim::osa_distance;
use wasmit_admission::{BuiltInKind, SpecError, built_in_kinds, is_built_in_group};
use wasmit_document::Value;
use wasmit_modules::nearest;

use crate::object::{group_and_version, text_at};
use crate::submission::is_request;

/// Whatever could be a custom resource passes, and so does an AdmissionReview or bare request.
pub(crate) fn check(document: &Value) -> Result<(), SpecError> {
    if is_request(document) {
        return Ok(());
    }
    let absence = match document.as_map() {
        None => "it is not a map",
        _ if text_at(document, &["apiVersion"]).is_empty() => "it has no apiVersion",
        _ if text_at(document, &["kind"]).is_empty() => "it has no kind",
        _ => return check_names(document),
    };
    Err(fault(
        "",
        format!("this is not a Kubernetes object: {absence}"),
    ))
}

fn check_names(manifest: &Value) -> Result<(), SpecError> {
    let (api_version, kind) = (
        text_at(manifest, &["apiVersion"]),
        text_at(manifest, &["kind"]),
    );
    let (group, version) = group_and_version(manifest);
    let is_sub_resource = matches!(kind, "Eviction" | "Scale") || kind.ends_with("Options");
    let meant = match built_in_meant(group, kind) {
        _ if is_sub_resource => return Ok(()),
        Some(meant) => meant,
        None if may_be_custom(group) => return Ok(()),
        None => {
            let cure = "a custom resource has a group of its own, as in example.com/v1";
            let message = format!("Kubernetes has no kind {kind:?} in {api_version:?}; {cure}");
            return Err(fault("/kind", message));
        }
    };
    let is_served = meant.group == group && meant.versions.contains(&version);
    let right = format!("{}/{}", meant.group, meant.versions[0]);
    let right = right.trim_start_matches('/');
    let (pointer, hint) = match (meant.kind == kind, is_served) {
        (true, true) => return Ok(()),
        (true, false) => ("/apiVersion", format!("{right:?}")),
        (false, true) => ("/kind", format!("{:?}", meant.kind)),
        (false, false) => ("/kind", format!("{:?} in {right:?}", meant.kind)),
    };
    let message =
        format!("Kubernetes has no kind {kind:?} in {api_version:?}; did you mean {hint}?");
    Err(fault(pointer, message))
}

/// The built-in kind that these names are, or are a slip for.
fn built_in_meant(group: &str, kind: &str) -> Option<&'static BuiltInKind> {
    let all = || built_in_kinds().iter();
    let named = |kind: &str| {
        let namesakes = all().filter(|known| known.kind == kind);
        namesakes.min_by_key(|known| known.group != group)
    };
    if !may_be_custom(group) {
        return named(kind).or_else(|| named(nearest(kind, all().map(|known| known.kind))?));
    }
    if let Some(known) = named(kind).filter(|_| is_built_in_group(group)) {
        return Some(known);
    }
    let is_lengthened = |known: &&BuiltInKind| group.strip_suffix(".k8s.io") == Some(known.group);
    if let Some(known) = named(kind).filter(is_lengthened) {
        return Some(known);
    }
    // Knative has a Service, and Kubernetes adds kinds to its own groups, so only a near miss counts.
    let lower = kind.to_lowercase();
    let distance = |known: &BuiltInKind| osa_distance(&lower, &known.kind.to_lowercase());
    all()
        .filter(|known| may_be_custom(known.group) && osa_distance(group, known.group) <= 1)
        .filter(|known| distance(known) <= 2 || lower == known.plural)
        .min_by_key(|known| distance(known))
}

/// The API server wants a dot in the group of a CustomResourceDefinition.
fn may_be_custom(group: &str) -> bool {
    group.contains('.')
}

fn fault(pointer: &str, message: String) -> SpecError {
    SpecError {
        pointer: pointer.to_owned(),
        message,
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::object::value;

    fn check_pair(pair: &str) -> Result<(), SpecError> {
        let (api_version, kind) = pair.split_once(' ').unwrap();
        check(&value!({"apiVersion": api_version, "kind": kind}))
    }

    #[test]
    fn a_slip_is_refused_with_its_field_and_the_right_name() {
        for (pair, pointer, hint) in [
            ("v1 pod", "/kind", r#"mean "Pod"?"#),
            ("v1 Pods", "/kind", r#"mean "Pod"?"#),
            ("v1 deploy", "/kind", r#""Deployment" in "apps/v1"?"#),
            ("v1 Widget", "/kind", "a group of its own"),
            ("networking.k8s.io/v1 Ingres", "/kind", r#"mean "Ingress"?"#),
            ("v1 Deployment", "/apiVersion", r#""apps/v1"?"#),
            ("apps.k8s.io/v1 Deployment", "/apiVersion", r#""apps/v1"?"#),
            ("apps/v1 Pod", "/apiVersion", r#""v1"?"#),
            ("core/v1 Pod", "/apiVersion", r#""v1"?"#),
            ("batch/v1beta1 CronJob", "/apiVersion", r#""batch/v1"?"#),
            (
                "extensions/v1beta1 Ingress",
                "/apiVersion",
                r#"k8s.io/v1"?"#,
            ),
            (
                "networking.k8.io/v1 Ingress",
                "/apiVersion",
                r#"k8s.io/v1"?"#,
            ),
            ("networking.k8s.io/v1 Service", "/apiVersion", r#""v1"?"#),
        ] {
            let error = check_pair(pair).expect_err(pair);
            assert_eq!(error.pointer, pointer, "{pair}");
            assert!(error.message.contains(hint), "{pair}: {error}");
        }
    }

    #[test]
    fn custom_resources_newer_kinds_and_sub_resources_pass() {
        for pair in [
            "serving.knative.dev/v1 Service",
            "projectcalico.org/v3 NetworkPolicy",
            "networking.x-k8s.io/v1 Ingress",
            "example.com/v1 pod",
            "coordination.k8s.io/v1beta1 LeaseCandidate",
            "autoscaling/v1 HorizontalPodAutoscaler",
            "events.k8s.io/v1 Event",
            "policy/v1 Eviction",
            "v1 PodExecOptions",
        ] {
            assert_eq!(check_pair(pair), Ok(()), "{pair}");
        }
    }
}
