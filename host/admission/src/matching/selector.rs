//! Label selectors.

use wasmit_api::{LabelSelector, SelectorOperator};
use wasmit_document::Value;

use crate::SpecError;

/// The API server gives every Namespace this label, with its name as the value.
const NAME_LABEL: &str = "kubernetes.io/metadata.name";

/// Whether an object's labels fit a selector.
pub fn selects(selector: &LabelSelector, object: &Value) -> bool {
    let labels = object.at(&["metadata", "labels"]);
    results(selector, |key| {
        Some(labels.and_then(|labels| labels.get(key)?.as_str()))
    })
    .all(|holds| holds == Some(true))
}

/// The answer for a Namespace of which only the name is known, if the name is enough.
pub(super) fn selects_by_name_alone(selector: &LabelSelector, name: &str) -> Option<bool> {
    let results: Vec<_> =
        results(selector, |key| (key == NAME_LABEL).then_some(Some(name))).collect();
    if results.contains(&Some(false)) {
        return Some(false);
    }
    (!results.contains(&None)).then_some(true)
}

/// Whether each requirement holds, or none where `label` does not know if the label is there.
fn results<'a>(
    selector: &'a LabelSelector,
    label: impl Fn(&str) -> Option<Option<&'a str>> + Copy + 'a,
) -> impl Iterator<Item = Option<bool>> + 'a {
    let labels = selector
        .match_labels
        .iter()
        .map(move |(key, value)| Some(label(key)? == Some(value)));
    labels.chain(selector.match_expressions.iter().map(move |requirement| {
        let value = label(&requirement.key)?;
        let is_listed = requirement
            .values
            .iter()
            .any(|listed| value == Some(listed));
        Some(match requirement.operator {
            SelectorOperator::In => is_listed,
            SelectorOperator::NotIn => !is_listed,
            SelectorOperator::Exists => value.is_some(),
            SelectorOperator::DoesNotExist => value.is_none(),
        })
    }))
}

pub(super) fn is_empty(selector: &LabelSelector) -> bool {
    selector.match_labels.is_empty() && selector.match_expressions.is_empty()
}

pub(crate) fn check(selector: &LabelSelector, pointer: &str) -> Result<(), SpecError> {
    for (index, requirement) in selector.match_expressions.iter().enumerate() {
        let takes_values = matches!(
            requirement.operator,
            SelectorOperator::In | SelectorOperator::NotIn
        );
        if takes_values == requirement.values.is_empty() {
            let need = if takes_values {
                "needs at least one value"
            } else {
                "takes no values"
            };
            let message = format!("the operator {:?} {need}", requirement.operator);
            return Err(SpecError::new(
                format!("{pointer}/matchExpressions/{index}"),
                message,
            ));
        }
    }
    Ok(())
}
