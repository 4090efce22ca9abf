//! Match conditions for the API server. None can fail to evaluate, and a policy's text enters them
//! only as a quoted string.

use std::collections::BTreeSet;

use serde_json::json;
use wasmit_api::{Operation, Rule, Scope, is_glob};

use super::atom::{ANY, Atoms, to_rules};
use crate::labels::Requirement;

// The API server leaves an empty field out.
const NAMESPACE: &str = "(has(request.namespace) ? request.namespace : '')";
const SUB_RESOURCE: &str = "(has(request.subResource) ? request.subResource : '')";
pub(super) const NAME: &str = "(has(request.name) ? request.name : '')";

/// Whether a condition has to tell the versions of a resource apart.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Versions {
    /// True only where a webhook with these rules is called.
    Exact,
    /// True wherever a webhook with these rules is called.
    All,
}

pub(super) fn any(terms: impl IntoIterator<Item = String>) -> String {
    join(terms, " || ", "false")
}

pub(super) fn all(terms: impl IntoIterator<Item = String>) -> String {
    join(terms, " && ", "true")
}

pub(super) fn not(term: &str) -> String {
    format!("!({term})")
}

pub(super) fn covered_by(atoms: &Atoms, versions: Versions) -> String {
    any(to_rules(atoms).iter().map(|rule| covers(rule, versions)))
}

/// False outside any namespace.
pub(super) fn namespace_in(globs: &[String]) -> String {
    if !globs.iter().any(|glob| is_glob(glob)) {
        return format!(
            "(has(request.namespace) && request.namespace in {})",
            json!(globs)
        );
    }
    let patterns: Vec<_> = (globs.iter())
        .map(|glob| regex::escape(glob).replace(r"\*", ".*").replace(r"\?", "."))
        .collect();
    let pattern = json!(format!("^({})$", patterns.join("|")));
    format!("(has(request.namespace) && request.namespace.matches({pattern}))")
}

/// As an `objectSelector`: the object or the old object fits, and a CONNECT has neither.
pub(super) fn labelled(requirements: &BTreeSet<Requirement>) -> String {
    let holds = |requirement: &Requirement| {
        let (key, values) = (json!(requirement.key), json!(requirement.values));
        let mut terms = vec![format!(
            "has(o.metadata) && has(o.metadata.labels) && {key} in o.metadata.labels"
        )];
        if !requirement.values.is_empty() {
            terms.push(format!("o.metadata.labels[{key}] in {values}"));
        }
        match requirement.is_negated {
            true => not(&all(terms)),
            false => all(terms),
        }
    };
    let fits = all(requirements.iter().map(holds));
    format!(
        "(request.operation != 'CONNECT' && [object, oldObject].exists(o, o != null && {fits}))"
    )
}

fn covers(rule: &Rule, versions: Versions) -> String {
    // `resource` is what the client asked for, and `kind` what this webhook would be sent.
    let is = |field: &str, name: &String| {
        let name = (name != ANY).then(|| json!(name))?;
        Some(format!(
            "(request.resource.{field} == {name} || !has(request.subResource) && request.kind.{field} == {name})"
        ))
    };
    let is_path = |path: &String| {
        let (resource, sub_resource) = path.split_once('/').unwrap_or((path, ""));
        let fields = [
            ("request.resource.resource", resource),
            (SUB_RESOURCE, sub_resource),
        ];
        let named = fields.into_iter().filter(|(_, name)| *name != ANY);
        all(named.map(|(field, name)| format!("{field} == {}", json!(name))))
    };
    let is_cluster_scoped = format!(
        "({NAMESPACE} == '' || request.resource.group == '' && request.resource.resource == 'namespaces')"
    );
    let terms = [
        Some(any(rule.resources.iter().map(is_path))),
        is("group", &rule.api_groups[0]),
        is("version", &rule.api_versions[0]).filter(|_| versions == Versions::Exact),
        (rule.operations != [Operation::All])
            .then(|| format!("request.operation in {}", json!(rule.operations))),
        match rule.scope {
            Scope::All => None,
            Scope::Cluster => Some(is_cluster_scoped),
            Scope::Namespaced => Some(not(&is_cluster_scoped)),
        },
    ];
    all(terms.into_iter().flatten())
}

fn join(terms: impl IntoIterator<Item = String>, operator: &str, if_none: &str) -> String {
    match Vec::from_iter(terms).as_slice() {
        [] => if_none.to_owned(),
        [only] => only.clone(),
        terms => format!("({})", terms.join(operator)),
    }
}
