//! The requests that an object meets in its life.

use serde::Serialize;
use wasmit_admission::object::{push, remove, set, set_if_unset, text_at, value};
use wasmit_document::Value;

use crate::{Client, Submission};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Scenario {
    Create,
    /// An update of the object as the policies admitted it.
    Update,
    /// An update of an object that was stored before the policies existed. So are those below.
    UpdateOlder,
    Debug,
    RemoveFinalizer,
    Delete,
}

impl Scenario {
    pub(super) const ALL: [Self; 6] = [
        Self::Create,
        Self::Update,
        Self::UpdateOlder,
        Self::Debug,
        Self::RemoveFinalizer,
        Self::Delete,
    ];

    pub fn description(self) -> &'static str {
        match self {
            Self::Create => "creating this object",
            Self::Update => "creating this object, then adding an annotation to it",
            Self::UpdateOlder => "adding an annotation to this object, stored before the policy",
            Self::Debug => "adding an ephemeral container to this pod",
            Self::RemoveFinalizer => {
                "removing the finalizer from this object, while it is being deleted"
            }
            Self::Delete => "deleting this object",
        }
    }

    /// None if the scenario does not apply to this kind of object.
    pub(super) fn submission(self, object: &Value, client: &Client) -> Option<Submission> {
        let mut submission = Submission::create(object.clone(), client.clone());
        if self == Self::Create {
            return Some(submission);
        }
        let mut old = object.clone();
        set_if_unset(&mut old, &["metadata", "name"], "example");
        if self == Self::RemoveFinalizer {
            set(
                &mut old,
                &["metadata", "deletionTimestamp"],
                "2000-01-01T00:00:00Z",
            );
            set(
                &mut old,
                &["metadata", "finalizers"],
                value!(["example.com/cleanup"]),
            );
        }
        let mut new = old.clone();
        match self {
            Self::Debug if text_at(object, &["kind"]) != "Pod" => return None,
            Self::Debug => {
                push(
                    &mut new,
                    &["spec", "ephemeralContainers"],
                    value!({"name": "debugger", "image": "busybox"}),
                );
                submission.sub_resource = "ephemeralcontainers".to_owned();
            }
            Self::RemoveFinalizer => drop(remove(&mut new, &["metadata", "finalizers"])),
            _ => set(
                &mut new,
                &["metadata", "annotations", "example.com/note"],
                "updated",
            ),
        }
        Some(Submission {
            object: (self != Self::Delete).then_some(new),
            old: Some(old),
            ..submission
        })
    }
}
