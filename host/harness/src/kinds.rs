//! Refuses an `apiVersion` and `kind` that no cluster serves. No policy would match such a
//! manifest, and it would seem to have passed.

use strsim::osa_distance;
use wasmit_admission::object::{group_and_version, text_at};
use wasmit_admission::{BuiltInKind, SpecError, built_in_kinds, is_built_in_group};
use wasmit_document::Value;
use wasmit_modules::nearest;

use crate::Catalog;
use crate::submission::is_request;

/// Kinds that Kubernetes has up to 1.37 in groups that could also hold a custom resource, and that
/// [`built_in_kinds`] lacks.
const NEWER_KINDS: [(&str, &str); 6] = [
    ("authentication.k8s.io", "TokenRequest"),
    ("certificates.k8s.io", "PodCertificateRequest"),
    ("coordination.k8s.io", "LeaseCandidate"),
    ("resource.k8s.io", "DeviceTaintRule"),
    ("scheduling.k8s.io", "PodGroup"),
    ("scheduling.k8s.io", "Workload"),
];

/// Refuses only what no CustomResourceDefinition could put right, since one may yet be read. An
/// AdmissionReview or bare request passes.
pub(crate) fn check(document: &Value) -> Result<(), SpecError> {
    if is_request(document) {
        return Ok(());
    }
    let absence = match document.as_map() {
        None => "it is not a map",
        _ if text_at(document, &["apiVersion"]).is_empty() => "it has no apiVersion",
        _ if text_at(document, &["kind"]).is_empty() => "it has no kind",
        _ if may_be_defined(document) => return Ok(()),
        _ => return check_names(document),
    };
    Err(SpecError::new(
        "",
        format!("this is not a Kubernetes object: {absence}"),
    ))
}

/// Refuses what [`check`] left open, unless a catalog defines it or it looks like a custom resource.
pub(crate) fn check_defined(manifest: &Value, catalogs: &[&Catalog]) -> Result<(), SpecError> {
    if !may_be_defined(manifest) || catalogs.iter().any(|it| it.defines(manifest)) {
        return Ok(());
    }
    check_names(manifest).map_err(|mut error| {
        error.message +=
            " If it is a custom resource, supply its CustomResourceDefinition as context.";
        error
    })
}

fn may_be_defined(manifest: &Value) -> bool {
    let (group, kind) = (group_and_version(manifest).0, text_at(manifest, &["kind"]));
    may_be_custom(group)
        && !is_request(manifest)
        && !(built_in_kinds().iter()).any(|known| known.kind == kind && known.group == group)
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
        None if may_be_custom(group) => {
            // Kubernetes brings in each new kind in an alpha version.
            let is_new = version.contains("alpha") || NEWER_KINDS.contains(&(group, kind));
            if is_new || !is_built_in_group(group) {
                return Ok(());
            }
            let message = format!("Kubernetes has no kind {kind:?} in {api_version:?}.");
            return Err(SpecError::new("/kind", message));
        }
        None => {
            let cure = "a custom resource has a group of its own, as in example.com/v1";
            let message = format!("Kubernetes has no kind {kind:?} in {api_version:?}; {cure}");
            return Err(SpecError::new("/kind", message));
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
    Err(SpecError::new(pointer, message))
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
    // Knative has a Service, so only a near miss counts.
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

#[cfg(test)]
mod tests {
    use wasmit_admission::object::value;

    use super::*;

    fn check_pair(pair: &str) -> Result<(), SpecError> {
        check_with(pair, &Catalog::default())
    }

    fn check_with(pair: &str, catalog: &Catalog) -> Result<(), SpecError> {
        let (api_version, kind) = pair.split_once(' ').unwrap();
        let manifest = value!({"apiVersion": api_version, "kind": kind});
        check(&manifest).and_then(|()| check_defined(&manifest, &[catalog]))
    }

    fn defining(group: &str, kind: &str) -> Catalog {
        let spec = serde_json::json!({"group": group, "names": {"kind": kind}});
        let mut catalog = Catalog::default();
        catalog.learn(&value!({"kind": "CustomResourceDefinition", "spec": spec}));
        catalog
    }

    #[test]
    fn a_definition_wins_and_the_refusal_asks_for_one() {
        for (group, kind) in [("events.k0s.io", "Event"), ("networking.k8s.io", "Gateway")] {
            let pair = format!("{group}/v1 {kind}");
            let error = check_with(&pair, &defining(group, "Other")).expect_err(&pair);
            assert!(error.message.contains("supply its Custom"), "{error}");
            assert_eq!(check_with(&pair, &defining(group, kind)), Ok(()));
        }
    }

    #[test]
    fn a_removed_version_is_refused_though_a_cluster_serves_the_kind() {
        let served = defining("networking.k8s.io", "Ingress");
        let error = check_with("networking.k8s.io/v1beta1 Ingress", &served).unwrap_err();
        assert!(error.message.ends_with(r#"mean "networking.k8s.io/v1"?"#));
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
            "certificates.k8s.io/v1 PodCertificateRequest",
            "resource.k8s.io/v1alpha3 ResourcePoolStatusRequest",
            "gateway.networking.k8s.io/v1 Gateway",
            "snapshot.storage.k8s.io/v1 VolumeSnapshot",
            "autoscaling.k8s.io/v1 VerticalPodAutoscaler",
            "autoscaling/v1 HorizontalPodAutoscaler",
            "events.k8s.io/v1 Event",
            "policy/v1 Eviction",
            "v1 PodExecOptions",
        ] {
            assert_eq!(check_pair(pair), Ok(()), "{pair}");
        }
    }
}
