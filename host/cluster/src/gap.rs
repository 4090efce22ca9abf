//! What a command or an audit could not do, with the permission that it lacked.

use std::fmt;

use kube::api::ApiResource;
use serde::Serialize;
use serde_json::json;

use crate::failure::describe;
use crate::inventory::qualified_name;

/// Something that could not be done to a resource, so that a result is incomplete.
#[derive(Clone, Debug, PartialEq, Serialize, thiserror::Error)]
pub struct Gap {
    pub resource: String,
    pub message: String,
    /// The RBAC rule that would allow it, if permission is what it lacks.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub rule: Option<serde_json::Value>,
}

impl Gap {
    /// `verbs` are all that the job needs; the first names it.
    pub(crate) fn new(resource: &ApiResource, verbs: &[&str], error: kube::Error) -> Self {
        let rule =
            json!({"apiGroups": [resource.group], "resources": [resource.plural], "verbs": verbs});
        let (cause, rule) = match error {
            kube::Error::Api(status) if status.code == 404 && status.details.is_none() => (
                "the cluster does not serve them; is their CRD installed?".to_owned(),
                None,
            ),
            kube::Error::Api(status) => {
                // A webhook's denial is a 403 too, and names no resource.
                let names_it = (status.details.as_ref()).is_some_and(|it| !it.kind.is_empty());
                let rule = (status.is_forbidden() && names_it).then_some(rule);
                (status.message, rule)
            }
            other => (describe(&other.into()), None),
        };
        let resource = qualified_name(resource);
        Self {
            message: format!("cannot {} {resource}: {cause}", verbs[0]),
            resource,
            rule,
        }
    }
}

impl fmt::Display for Gap {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.message)?;
        let mut rule = self.rule.iter();
        rule.try_for_each(|rule| write!(f, ". Add this RBAC rule: {rule}"))
    }
}
