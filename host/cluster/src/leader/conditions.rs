//! Writing a status with its conditions, and an Event when its readiness has changed.

use std::sync::Arc;

use anyhow::Result;
use k8s_openapi::apimachinery::pkg::apis::meta::v1::{Condition, Time};
use k8s_openapi::jiff::Timestamp;
use kube::api::PostParams;
use kube::core::ApiResource;
use kube::runtime::events::{Event, EventType, Recorder, Reporter};
use kube::{Resource, ResourceExt};
use serde::Serialize;
use serde_json::{Value, json};
use tracing::{info, warn};
use wasmit_admission::printable;

use crate::config::NAME;
use crate::failure::describe;
use crate::installation::Installation;
use crate::object::Object;
use crate::problem::{Problem, Reason, cut};

/// An Event's note may have 1,024.
const MAX_NOTE_BYTES: usize = 1000;

pub(super) struct StatusUpdate {
    object: Arc<Object>,
    /// None if the object already has it.
    status: Option<Value>,
    ready: Assessment,
}

/// A condition before it is stamped.
pub(super) struct Assessment {
    kind: &'static str,
    reason: String,
    message: String,
    /// None if the condition is true.
    problem: Option<Reason>,
}

impl Assessment {
    pub fn new(kind: &'static str, reason_if_true: &str, result: Result<String, Problem>) -> Self {
        let (reason, message, problem) = match result {
            Ok(message) => (reason_if_true.to_owned(), message, None),
            Err(Problem { reason, message }) => (format!("{reason:?}"), message, Some(reason)),
        };
        Self {
            kind,
            reason,
            message,
            problem,
        }
    }

    pub fn stamp(&self, generation: i64, before: &[Condition]) -> Condition {
        let status = if self.problem.is_none() {
            "True"
        } else {
            "False"
        };
        let unchanged = (before.iter()).find(|it| it.type_ == self.kind && it.status == status);
        Condition {
            type_: self.kind.to_owned(),
            status: status.to_owned(),
            reason: self.reason.clone(),
            message: self.message.clone(),
            observed_generation: Some(generation),
            last_transition_time: unchanged.map_or_else(
                || Time(Timestamp::now()),
                |it| it.last_transition_time.clone(),
            ),
        }
    }
}

impl StatusUpdate {
    pub fn new<S: Serialize + PartialEq>(
        object: &Arc<Object>,
        before: &S,
        after: &S,
        ready: Assessment,
    ) -> Self {
        Self {
            object: object.clone(),
            status: (before != after).then(|| json!(after)),
            ready,
        }
    }

    pub fn is_at_fault(&self) -> bool {
        (self.ready.problem).is_some_and(|reason| reason != Reason::Progressing)
    }

    pub async fn write<K: Resource<DynamicType = ()>>(
        self,
        installation: &Installation,
    ) -> Result<()> {
        let Self {
            object,
            status: Some(status),
            ready,
        } = self
        else {
            return Ok(());
        };
        let replacement = json!({
            "apiVersion": K::api_version(&()),
            "kind": K::kind(&()),
            "metadata": {"name": object.name(), "resourceVersion": object.resource_version()},
            "status": status,
        });
        (installation.api::<K>(None))
            .replace_subresource(
                "status",
                object.name(),
                &PostParams::default(),
                &replacement,
            )
            .await?;

        let before: Vec<Condition> = object.part(&["status", "conditions"]).unwrap_or_default();
        let is_known = before.first().is_some_and(|it| {
            it.reason == ready.reason && it.observed_generation == Some(object.generation())
        });
        if !is_known && ready.problem != Some(Reason::Progressing) {
            announce(installation, &object, &ApiResource::erase::<K>(&()), &ready);
        }
        Ok(())
    }
}

fn announce(
    installation: &Installation,
    object: &Object,
    resource: &ApiResource,
    ready: &Assessment,
) {
    let Assessment {
        reason, message, ..
    } = ready;
    let (kind, name, generation) = (&resource.kind, object.name(), object.generation());
    info!(kind, name, generation, reason, detail = %printable(message), "status changed");

    let note = format!("generation {generation}: {message}");
    let event = Event {
        type_: match ready.problem {
            None | Some(Reason::Expired) => EventType::Normal,
            Some(_) => EventType::Warning,
        },
        reason: reason.clone(),
        note: Some(cut(note, MAX_NOTE_BYTES)),
        action: "Load".to_owned(),
        secondary: None,
    };
    let reporter = Reporter {
        controller: NAME.to_owned(),
        instance: Some(installation.config.identity.clone()),
    };
    // A recorder that was kept would fold this into an earlier Event, and show that one's note.
    let recorder = Recorder::new(installation.client.clone(), reporter);
    let reference = object.object_ref(resource);
    // An Event goes through admission, which the leader must never wait for.
    tokio::spawn(async move {
        if let Err(error) = recorder.publish(&event, &reference).await {
            warn!(cause = describe(&error.into()), "cannot record an Event");
        }
    });
}
