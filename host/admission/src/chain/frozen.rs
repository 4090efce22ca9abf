//! Rule 7: the parts of an object that a policy may not change in this request.

use wasmit_api::Operation;
use wasmit_document::{Change, Counterparts, Field, Value};

use crate::Request;

pub(super) struct Frozen {
    managed_fields: Field,
    /// A Deployment whose ReplicaSet has another template than its own makes new ones for ever.
    owned_template: Option<Field>,
    update: Option<Update>,
}

/// The API server rejects an update that changes these, which would trap the object's finalizers.
/// The few changes that it allows, such as a pod's image, would restart a container.
struct Update {
    immutable: Vec<Field>,
    requested: Value,
    stored: Counterparts,
}

impl Frozen {
    pub fn in_request(request: &Request) -> Self {
        let is_owned = request.is_for("apps", "replicasets")
            && request.object.iter().any(is_controlled_by_deployment);
        let update = match (request.operation, &request.object, &request.old_object) {
            (Operation::Update, Some(requested), Some(stored)) => Some(Update {
                immutable: immutable_keys(request)
                    .iter()
                    .map(|keys| Field::from_keys(keys))
                    .collect(),
                requested: requested.clone(),
                stored: Counterparts::new(requested.clone(), stored.clone()),
            }),
            _ => None,
        };
        Self {
            managed_fields: Field::from_keys(&["metadata", "managedFields"]),
            owned_template: is_owned.then(|| Field::from_keys(&["spec", "template"])),
            update,
        }
    }

    pub fn forbids(&self, change: &Change) -> bool {
        let touches = |part: &Field| change.field.is_within(part) || part.is_within(&change.field);
        touches(&self.managed_fields)
            || self.owned_template.iter().any(touches)
            || self
                .update
                .iter()
                .any(|update| update.immutable.iter().any(touches) && !update.makes_way_for(change))
    }
}

impl Update {
    /// Whether a change lies inside something that the request itself adds or changes.
    fn makes_way_for(&self, change: &Change) -> bool {
        let mut in_request = change
            .field
            .ancestors()
            .filter_map(|field| Some((field, field.get(&self.requested)?)));
        let Some((field, requested)) = in_request.next() else {
            return false;
        };
        match self.stored.of(field) {
            None => !requested.is_null() && self.immutable.iter().any(|part| field.is_within(part)),
            Some(stored) => {
                *field == change.field
                    && !field.is_item()
                    && !change.is_reordering
                    && stored != requested
            }
        }
    }
}

fn immutable_keys(request: &Request) -> &'static [&'static [&'static str]] {
    const SELECTOR: &[&str] = &["spec", "selector"];
    match (&*request.group, &*request.kind) {
        ("", "Pod") => &[&["spec"]],
        ("batch", "Job") => &[&["spec", "template"], SELECTOR],
        ("apps", "Deployment" | "ReplicaSet" | "DaemonSet") => &[SELECTOR],
        ("apps", "StatefulSet") => &[
            SELECTOR,
            &["spec", "serviceName"],
            &["spec", "podManagementPolicy"],
            &["spec", "volumeClaimTemplates"],
        ],
        _ => &[],
    }
}

fn is_controlled_by_deployment(object: &Value) -> bool {
    let owners = object
        .at(&["metadata", "ownerReferences"])
        .and_then(Value::as_list);
    owners
        .into_iter()
        .flat_map(|owners| owners.iter())
        .any(|owner| {
            owner.get("controller") == Some(&Value::Bool(true))
                && owner.get("kind").and_then(Value::as_str) == Some("Deployment")
        })
}
