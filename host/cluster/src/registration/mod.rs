//! From the revisions in force to the two webhook configurations.
//!
//! `atom` takes rules apart, `region` is what one policy may match, `cells` divides namespaces by
//! their labels, and `entries` covers every region with webhooks that never overlap. `lockout`
//! lists what has to work while wasmit is down.

mod atom;
mod cel;
mod cells;
mod entries;
mod lockout;
mod reachability;
mod region;

use std::collections::{BTreeMap, BTreeSet, HashSet};

use k8s_openapi::ByteString;
use serde_json::{Value, json};
use wasmit_api::{Phase, Revision};

use self::entries::Entry;
pub(crate) use self::lockout::EXEMPT_GROUPS;
pub(crate) use self::reachability::Reachability;
use crate::config::NAME;
use crate::labels::Requirement;
use crate::watches::Watches;
use crate::{Config, Endpoint};

/// Lists the uids of the policies that a configuration covers.
const POLICIES_ANNOTATION: &str = "wasmit.dev/policies";

/// The configuration of one phase, without its type and owner. `revisions` is by policy uid.
pub(crate) fn configuration(
    config: &Config,
    phase: Phase,
    revisions: &BTreeMap<String, Revision>,
    ca_bundle: &str,
) -> Value {
    let (uids, revisions): (Vec<_>, Vec<_>) = (revisions.iter())
        .filter(|(_, revision)| revision.phases.contains(&phase))
        .map(|(uid, revision)| (uid.as_str(), revision))
        .unzip();
    let webhooks: Vec<_> = (entries::plan(phase, &revisions).into_iter().enumerate())
        .map(|(index, entry)| webhook(config, phase, index, entry, ca_bundle))
        .collect();
    json!({
        "metadata": {
            "name": NAME,
            "labels": {"app.kubernetes.io/managed-by": NAME},
            "annotations": {POLICIES_ANNOTATION: uids.join(",")},
        },
        "webhooks": webhooks,
    })
}

/// The uids of the policies for which the API server calls wasmit.
pub(crate) fn registered_policies(watches: &Watches) -> HashSet<String> {
    let stored = Phase::ALL.map(|phase| watches.webhook_configuration(phase));
    (stored.iter().flatten())
        .filter_map(|stored| stored.annotation(POLICIES_ANNOTATION))
        .flat_map(|uids| uids.split(',').map(str::to_owned))
        .collect()
}

fn webhook(
    config: &Config,
    phase: Phase,
    index: usize,
    mut entry: Entry,
    ca_bundle: &str,
) -> Value {
    let path = phase.as_str();
    let mut client = match &config.endpoint {
        Endpoint::Url { url, .. } => json!({"url": format!("{url}/{path}")}),
        Endpoint::Service { port } => json!({"service": {
            "namespace": config.namespace, "name": NAME, "port": port, "path": format!("/{path}"),
        }}),
    };
    client["caBundle"] = json!(ByteString(ca_bundle.into()));
    entry.namespace_labels.insert(Requirement {
        key: "kubernetes.io/metadata.name".to_owned(),
        values: config.excluded_namespaces.clone(),
        is_negated: true,
    });
    let conditions: Vec<_> = (entry.conditions.iter())
        .map(|(name, expression)| json!({"name": name, "expression": expression}))
        .collect();
    let mut webhook = json!({
        "name": match index {
            0 => format!("{path}.wasmit.dev"),
            _ => format!("{path}-{}.wasmit.dev", index + 1),
        },
        "clientConfig": client,
        "admissionReviewVersions": ["v1"],
        "sideEffects": "None",
        "timeoutSeconds": config.webhook_timeout.as_secs(),
        "failurePolicy": entry.failure_policy,
        "matchPolicy": "Equivalent",
        "rules": entry.rules,
        "namespaceSelector": selector(&entry.namespace_labels),
        "objectSelector": selector(&entry.object_labels),
        "matchConditions": conditions,
    });
    if phase == Phase::Mutate {
        webhook["reinvocationPolicy"] = "IfNeeded".into();
    }
    webhook
}

fn selector(requirements: &BTreeSet<Requirement>) -> Value {
    json!({"matchExpressions": Vec::from_iter(requirements.iter().map(Requirement::to_json))})
}
