//! A webhook's rule: groups, versions, resources, operations and scope.

use wasmit_api::{Operation, Rule, Scope};

use super::well_known;
use crate::{Request, SpecError};

/// Whether a rule names the resource and operation of a request.
pub fn covers(rule: &Rule, request: &Request) -> bool {
    let fits = |listed: &str, actual: &str| listed == "*" || listed == actual;
    let covers_resource = |listed: &String| {
        let (resource, sub_resource) = listed.split_once('/').unwrap_or((listed, ""));
        fits(resource, &request.resource) && fits(sub_resource, &request.sub_resource)
    };
    let is_cluster_scoped = || request.namespace.is_empty() || request.is_for("", "namespaces");
    rule.operations
        .iter()
        .any(|&listed| listed == Operation::All || listed == request.operation)
        && rule.resources.iter().any(covers_resource)
        && rule
            .api_groups
            .iter()
            .any(|listed| fits(listed, &request.group))
        && rule
            .api_versions
            .iter()
            .any(|listed| fits(listed, &request.version))
        && (rule.scope == Scope::All || (rule.scope == Scope::Cluster) == is_cluster_scoped())
}

/// Refuses a rule that could never match, since its policy would do nothing in silence.
pub(super) fn check(rule: &Rule, pointer: &str) -> Result<(), SpecError> {
    type Check<'a> = &'a dyn Fn(&str) -> Option<String>;
    let resource_problem =
        |name: &str| resource_problem(name).or_else(|| well_known::slip(&rule.api_groups, name));
    let lists: [(_, _, Check); 3] = [
        ("apiGroups", &rule.api_groups, &group_problem),
        ("apiVersions", &rule.api_versions, &version_problem),
        ("resources", &rule.resources, &resource_problem),
    ];
    for (field, names, problem_with) in lists {
        if names.is_empty() {
            return Err(SpecError::new(
                format!("{pointer}/{field}"),
                format!("{field} is empty, so the rule matches nothing"),
            ));
        }
        for (index, name) in names.iter().enumerate() {
            if let Some(problem) = problem_with(name) {
                return Err(SpecError::new(
                    format!("{pointer}/{field}/{index}"),
                    format!("{name:?} can never match: {problem}"),
                ));
            }
        }
    }
    if rule.operations.is_empty() {
        return Err(SpecError::new(
            format!("{pointer}/operations"),
            "operations is empty, so the rule matches nothing",
        ));
    }
    Ok(())
}

fn is_name_or_wildcard(text: &str) -> bool {
    let is_allowed = |byte: u8| matches!(byte, b'a'..=b'z' | b'0'..=b'9' | b'-' | b'.');
    text == "*" || (!text.is_empty() && text.bytes().all(is_allowed))
}

fn group_problem(group: &str) -> Option<String> {
    if matches!(group, "core" | "v1") {
        return Some("the core group is written \"\"".to_owned());
    }
    (!group.is_empty() && !is_name_or_wildcard(group))
        .then(|| "a group is \"\", \"*\" or a name such as apps, with no version".to_owned())
}

fn version_problem(version: &str) -> Option<String> {
    (!is_name_or_wildcard(version))
        .then(|| "a version is \"*\" or a name such as v1, with no group".to_owned())
}

fn resource_problem(resource: &str) -> Option<String> {
    (!resource.splitn(2, '/').all(is_name_or_wildcard))
        .then(|| "a resource is \"*\" or a lower-case plural such as pods or pods/exec".to_owned())
}
