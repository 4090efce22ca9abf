//! The API server's part in admission: default the object, mutate it, then validate the result.

use std::sync::Arc;

use anyhow::{Context, Result};
use wasmit_admission::object::{metadata, set};
use wasmit_admission::{
    Limits, Options, Outcome, Phase, PolicySet, Request, admit, with_defaults, with_difference,
};
use wasmit_api::Operation;
use wasmit_document::Value;

use crate::workload::pod_of;
use crate::{Admission, FileContext, Prediction, Submission};

/// Predicts what a cluster with these policies and objects would do.
#[derive(Clone)]
pub struct Simulator {
    pub policies: Arc<PolicySet>,
    pub context: Arc<FileContext>,
    /// Record why policies did not match.
    pub explain: bool,
    /// Write the provenance annotation on objects.
    pub annotate: bool,
}

impl Simulator {
    pub fn new(policies: Arc<PolicySet>, context: FileContext) -> Self {
        Self {
            policies,
            context: Arc::new(context),
            explain: false,
            annotate: false,
        }
    }

    /// Admits an object and, if it is a workload's manifest, the Pod that it would create.
    pub async fn predict(&self, submission: &Submission) -> Result<Prediction> {
        let object = self.admit(submission).await?;
        let makes_pods = object.is_allowed() && submission.ready_made().is_none();
        let workload = object.admitted.as_ref().filter(|_| makes_pods);
        let pod = match workload.and_then(|workload| pod_of(&object.request, workload)) {
            Some(pod) => Some(self.admit(&pod).await?),
            None => None,
        };
        Ok(Prediction { object, pod })
    }

    pub(crate) async fn admit(&self, submission: &Submission) -> Result<Admission> {
        let request = Arc::new(submission.request(&self.context.catalog)?);
        let is_manifest = submission.ready_made().is_none();
        let mutation = self.phase(Phase::Mutate, &request).await;
        let validation = if mutation.is_allowed() {
            let mut next = match &mutation.object {
                Some(object) if is_manifest && !mutation.patch.is_empty() => {
                    request.with_object(Some(with_defaults(object)))
                }
                _ => request.after(&mutation),
            };
            generate_name(&mut next);
            Some(self.phase(Phase::Validate, &Arc::new(next)).await)
        } else {
            None
        };
        let submitted = match is_manifest {
            true => submission.object.clone(),
            false => request.object.clone(),
        };
        let admitted = match (&submitted, &request.object, &mutation.object) {
            _ if !is_manifest => mutation.object.clone(),
            (Some(manifest), Some(before), Some(after)) if !mutation.patch.is_empty() => Some(
                with_difference(manifest, before, after)
                    .context("the policies' changes do not fit the manifest")?,
            ),
            _ => submitted.clone(),
        };
        Ok(Admission {
            request,
            submitted,
            admitted,
            mutation,
            validation,
        })
    }

    pub(crate) async fn phase(&self, phase: Phase, request: &Arc<Request>) -> Outcome {
        let mut options = Options::new(self.context.clone(), Limits::MAX_TIMEOUT);
        options.explain = self.explain;
        options.annotate = self.annotate;
        admit(&self.policies, phase, request, &options).await
    }
}

/// The API server does so between the phases.
fn generate_name(request: &mut Request) {
    let Some(object) = &mut request.object else {
        return;
    };
    let prefix = metadata(object, "generateName");
    let has_name = !metadata(object, "name").is_empty();
    if request.operation == Operation::Create && !has_name && !prefix.is_empty() {
        request.name = format!("{prefix}xxxxx").into();
        set(
            object,
            &["metadata", "name"],
            Value::String(request.name.clone()),
        );
        set(
            &mut request.fields,
            &["name"],
            Value::String(request.name.clone()),
        );
    }
}
