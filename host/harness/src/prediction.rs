//! What a cluster would do with one submission.

use std::sync::Arc;

use anyhow::{Result, bail};
use wasmit_admission::object::metadata;
use wasmit_admission::{
    Denial, Event, FailureKind, Outcome, Request, Run, RunResult, Warning, reply,
};
use wasmit_document::{Patch, Value};

#[derive(Clone, Debug)]
pub struct Prediction {
    pub object: Admission,
    /// The Pod that an admitted workload would create. Its verdict counts.
    pub pod: Option<Admission>,
}

/// Both phases of one request.
#[derive(Clone, Debug)]
pub struct Admission {
    /// As the mutators got it, with the API server's defaults.
    pub request: Arc<Request>,
    /// The object as it was written. None on DELETE.
    pub submitted: Option<Value>,
    /// `submitted` with what policies changed, and nothing else.
    pub admitted: Option<Value>,
    pub mutation: Outcome,
    /// None if a mutator denied the request.
    pub validation: Option<Outcome>,
}

impl Prediction {
    pub fn admissions(&self) -> impl Iterator<Item = &Admission> {
        [&self.object].into_iter().chain(&self.pod)
    }

    /// Each admission with its name for people: `Deployment shop/web`, `Pod of Deployment shop/web`.
    pub fn labelled(&self) -> impl Iterator<Item = (String, &Admission)> {
        let label = self.object.label();
        let pod = self
            .pod
            .as_ref()
            .map(|pod| (format!("Pod of {label}"), pod));
        [(label, &self.object)].into_iter().chain(pod)
    }

    pub fn is_allowed(&self) -> bool {
        self.admissions().all(Admission::is_allowed)
    }

    /// Fails if a policy needed a Namespace that nobody supplied, whatever its `failurePolicy`:
    /// a cluster would have it, so the verdict here would be a guess.
    pub fn ensure_context(&self) -> Result<()> {
        for admission in self.admissions() {
            let is_missing = |run: &&Run| matches!(&run.result, RunResult::Failed(failure) if failure.kind == FailureKind::MissingContext);
            if let Some(Run { policy, .. }) = admission.runs().find(is_missing) {
                let namespace = &admission.request.namespace;
                bail!(
                    "the policy {policy} needs the Namespace {namespace}, which nobody supplied. \
                     Give its manifest with --context, or under `context` in a suite"
                );
            }
        }
        Ok(())
    }

    /// One AdmissionReview reply for both phases and the Pod's verdict.
    pub fn review(&self) -> String {
        let mut outcome = self.object.mutation.clone();
        outcome.patch = self.object.patch();
        outcome.denials = self
            .admissions()
            .flat_map(Admission::denials)
            .cloned()
            .collect();
        outcome.warnings = self
            .admissions()
            .flat_map(Admission::warnings)
            .cloned()
            .collect();
        outcome.shadows.extend(
            self.object
                .validation
                .iter()
                .flat_map(|it| it.shadows.clone()),
        );
        reply(&self.object.request, &outcome)
    }
}

impl Admission {
    pub fn outcomes(&self) -> impl Iterator<Item = &Outcome> {
        [&self.mutation].into_iter().chain(&self.validation)
    }

    pub fn is_allowed(&self) -> bool {
        self.outcomes().all(Outcome::is_allowed)
    }

    pub fn is_changed(&self) -> bool {
        !self.mutation.patch.is_empty()
    }

    pub fn denials(&self) -> impl Iterator<Item = &Denial> {
        self.outcomes().flat_map(|outcome| &outcome.denials)
    }

    pub fn warnings(&self) -> impl Iterator<Item = &Warning> {
        self.outcomes().flat_map(|outcome| &outcome.warnings)
    }

    pub fn events(&self) -> impl Iterator<Item = &Event> {
        self.outcomes().flat_map(|outcome| &outcome.trace)
    }

    pub fn runs(&self) -> impl Iterator<Item = &Run> {
        self.events().filter_map(|event| match event {
            Event::Ran(run) => Some(run),
            _ => None,
        })
    }

    /// What a policy printed, unless that might hold a Secret's values.
    pub fn printed<'a>(&self, run: &'a Run) -> &'a str {
        if self.request.is_secret() && !run.log.is_empty() {
            "(hidden for a Secret)"
        } else {
            &run.log
        }
    }

    /// From `submitted` to `admitted`.
    pub fn patch(&self) -> Patch {
        match (&self.submitted, &self.admitted) {
            (Some(before), Some(after)) => Patch::between(before, after),
            _ => Patch::default(),
        }
    }

    fn label(&self) -> String {
        let Request {
            kind,
            namespace,
            name,
            object,
            ..
        } = &*self.request;
        let name = match object {
            Some(object) if name.is_empty() => metadata(object, "generateName"),
            _ => name,
        };
        if namespace.is_empty() || kind == "Namespace" {
            format!("{kind} {name}")
        } else {
            format!("{kind} {namespace}/{name}")
        }
    }
}
