//! Results that would change if policies of equal priority were renamed.

use std::sync::Arc;

use serde_json::Value as Json;
use wasmit_admission::{Phase, Policy, PolicySet, Request};
use wasmit_document::Value;

use super::{Fault, Kind, Severity};
use crate::{Admission, Simulator};

/// The lists whose order changes what runs. In any other, items may come in any order.
const SEQUENCES: [&str; 3] = ["initContainers", "command", "args"];

pub(super) async fn dependence(simulator: &Simulator, admission: &Admission) -> Option<Fault> {
    let request = &admission.request;
    let mut involved = simulator.policies.policies().to_vec();
    let (mut severity, mut message) = difference(simulator, &involved, request).await?;
    // Only the policies that the difference needs are named.
    for index in (0..involved.len()).rev() {
        let mut fewer = involved.clone();
        fewer.remove(index);
        if let Some(found) = difference(simulator, &fewer, request)
            .await
            .filter(|found| found.0 <= severity)
        {
            (involved, (severity, message)) = (fewer, found);
        }
    }
    Some(Fault {
        kind: Kind::DependsOnOrder,
        severity,
        policies: involved.iter().map(|policy| policy.name.clone()).collect(),
        message,
        cure: "give them different priorities; the higher one runs later and has the last word",
    })
}

async fn difference(
    simulator: &Simulator,
    policies: &[Arc<Policy>],
    request: &Arc<Request>,
) -> Option<(Severity, String)> {
    let set = PolicySet::new(policies.to_vec(), simulator.policies.exceptions().to_vec());
    let mutate = async |set: PolicySet| {
        Simulator {
            policies: Arc::new(set),
            ..simulator.clone()
        }
        .phase(Phase::Mutate, request)
        .await
    };
    let reversed = mutate(set.with_names_reversed()).await;
    let usual = mutate(set).await;
    if usual.is_allowed() != reversed.is_allowed() {
        return Some((
            Severity::Error,
            "the order of their names decides whether the request is denied".to_owned(),
        ));
    }
    if usual.object == reversed.object {
        return None;
    }
    let both = |ordered: &[&str]| {
        Some([
            canonical(usual.object.as_ref()?, ordered)?,
            canonical(reversed.object.as_ref()?, ordered)?,
        ])
    };
    let [one, other] = both(&[])?;
    if let Some(operation) = json_patch::diff(&one, &other).first() {
        let pointer = operation.path().as_str();
        let show = |json: &Json| {
            json.pointer(pointer)
                .map_or("unset".to_owned(), |it| request.show(Some(&it.into())))
        };
        let message = format!(
            "{pointer} is {} with their names in this order, and {} in the other",
            show(&one),
            show(&other)
        );
        return Some((Severity::Error, message));
    }
    let [one, other] = both(&SEQUENCES)?;
    let difference = json_patch::diff(&one, &other);
    let list = SEQUENCES.iter().find(|list| {
        difference
            .iter()
            .any(|it| it.path().as_str().contains(*list))
    })?;
    Some((
        Severity::Warning,
        format!("the order of their names decides the order of {list}"),
    ))
}

/// With keys sorted, and the items of every list but those under the `ordered` keys.
fn canonical(object: &Value, ordered: &[&str]) -> Option<Json> {
    fn sort(json: &mut Json, is_ordered: bool, ordered: &[&str]) {
        match json {
            Json::Object(map) => map
                .iter_mut()
                .for_each(|(key, it)| sort(it, ordered.contains(&key.as_str()), ordered)),
            Json::Array(items) => {
                items.iter_mut().for_each(|item| sort(item, false, ordered));
                if !is_ordered {
                    items.sort_by_cached_key(|item| (item["name"].to_string(), item.to_string()));
                }
            }
            _ => {}
        }
    }
    let mut json = serde_json::to_value(object).ok()?;
    json.sort_all_objects();
    sort(&mut json, false, ordered);
    Some(json)
}
