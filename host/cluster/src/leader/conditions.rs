//! Writing a status with its conditions, and an Event when its readiness has changed.

use std::sync::Arc;

use anyhow::Result;
use jiff::Timestamp;
use k8s_openapi::apimachinery::pkg::apis::meta::v1::{Condition, Time};
use kube::api::PostParams;
use kube::core::ApiResource;
use kube::runtime::events::{Event, EventType, Recorder, Reporter};
use kube::{Resource, ResourceExt};
use serde::Serialize;
use serde_json::{Value, json};
use tracing::{info, warn};
use wasmit_admission::printable;

use crate::config::NAME;
use crate::installation::Installation;
use crate::object::Object;
use crate::problem::{Problem, Reason, describe};

const MAX_NOTE_BYTES: usize = 1024;

pub(super) struct StatusUpdate {
    object: Arc<Object>,
    status: Value,
    /// The first is `Ready`.
    findings: Vec<Finding>,
}

/// A condition before it is stamped.
pub(super) struct Finding {
    kind: &'static str,
    reason: String,
    message: String,
    /// None if the condition is true.
    problem: Option<Reason>,
}

impl Finding {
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

    fn stamp(&self, generation: i64, before: &[Condition]) -> Condition {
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
    pub fn new(object: Arc<Object>, status: &impl Serialize, findings: Vec<Finding>) -> Self {
        Self {
            object,
            status: json!(status),
            findings,
        }
    }

    pub fn is_at_fault(&self) -> bool {
        (self.findings[0].problem).is_some_and(|reason| reason != Reason::Progressing)
    }

    /// Does nothing if the object already has this status.
    pub async fn write<K: Resource<DynamicType = ()>>(
        self,
        installation: &Installation,
    ) -> Result<()> {
        let Self {
            object,
            mut status,
            findings,
        } = self;
        let generation = object.generation();
        let before: Vec<Condition> = object.part(&["status", "conditions"]).unwrap_or_default();
        let conditions: Vec<_> = findings
            .iter()
            .map(|it| it.stamp(generation, &before))
            .collect();
        status["observedGeneration"] = generation.into();
        status["conditions"] = json!(conditions);
        if object.part::<Value>(&["status"]).as_ref() == Some(&status) {
            return Ok(());
        }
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

        let gist = |it: &Condition| (it.reason.clone(), it.observed_generation);
        let is_news = before.first().map(gist) != conditions.first().map(gist);
        if is_news && findings[0].problem != Some(Reason::Progressing) {
            announce(
                installation,
                &object,
                &ApiResource::erase::<K>(&()),
                &findings[0],
            );
        }
        Ok(())
    }
}

fn announce(installation: &Installation, object: &Object, resource: &ApiResource, ready: &Finding) {
    let Finding {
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
        note: Some(note[..note.floor_char_boundary(MAX_NOTE_BYTES)].to_owned()),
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
