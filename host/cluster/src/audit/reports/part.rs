//! The content of one Report or ClusterReport.

use kube::api::ApiResource;
use serde::Serialize;
use serde_json::{Value, json};
use wasmit_api::Mode;

use crate::audit::examine::Examined;
use crate::audit::{Effect, Finding};
use crate::gap::Gap;
use crate::problem::cut;

pub(super) const MANAGED_BY: &str = "app.kubernetes.io/managed-by";
/// The annotation that names the resource that a report is about.
pub(super) const AUDITED: &str = "wasmit.dev/resource";
const OMITTED: &str = "wasmit.dev/omitted-results";
const SOURCE: &str = "wasmit";

/// A report takes no further object past this size. etcd's own limit is 1.5 MiB.
const FULL_BYTES: usize = 256 << 10;
/// Nor any further result past this one, which takes an object that meets hundreds of policies.
const MAX_BYTES: usize = 2 * FULL_BYTES;
const MAX_TEXT_BYTES: usize = 1000;

pub(super) struct Part {
    pub resource: String,
    /// Empty for a ClusterReport.
    pub namespace: String,
    /// From 1, among the parts of one resource and namespace.
    pub number: usize,
    summary: Counts,
    results: Vec<Value>,
    bytes: usize,
    omitted: usize,
}

#[derive(Default, PartialEq, Serialize)]
struct Counts {
    pass: usize,
    fail: usize,
    warn: usize,
    error: usize,
    skip: usize,
}

impl Part {
    pub fn new(resource: &str, namespace: &str) -> Self {
        Self {
            resource: resource.to_owned(),
            namespace: namespace.to_owned(),
            number: 1,
            summary: Counts::default(),
            results: Vec::new(),
            bytes: 0,
            omitted: 0,
        }
    }

    /// The ClusterReport that says what the others lack.
    pub fn of_gaps(gaps: &[Gap]) -> Self {
        let mut part = Self::new("audit-gaps", "");
        for gap in gaps {
            part.summary.error += 1;
            let message = cut(gap.to_string(), MAX_TEXT_BYTES);
            let result = json!({"policy": "*", "result": "error", "message": message});
            part.push(result, MAX_BYTES);
        }
        part
    }

    /// Its namespace and name.
    pub fn key(&self) -> (String, String) {
        let name = format!("wasmit-{}-{}", self.resource, self.number);
        (self.namespace.clone(), name)
    }

    pub fn is_empty(&self) -> bool {
        self.summary == Counts::default()
    }

    pub fn is_full(&self) -> bool {
        self.bytes >= FULL_BYTES
    }

    /// Passes and exemptions are only counted, and so is everything once it is full.
    pub fn add(&mut self, object: &Examined) {
        self.summary.pass += object.passed.len();
        self.summary.skip += object.exempted.len();
        let limit = if self.is_full() { 0 } else { MAX_BYTES };
        for finding in &object.findings {
            let (result, count) = match (finding.effect, finding.mode) {
                (Effect::Failed, _) => ("error", &mut self.summary.error),
                (Effect::Denied, Mode::Enforce) => ("fail", &mut self.summary.fail),
                (Effect::Denied | Effect::Changed, _) => ("warn", &mut self.summary.warn),
            };
            *count += 1;
            self.push(entry(finding, result), limit);
        }
    }

    fn push(&mut self, mut result: Value, limit: usize) {
        if self.bytes >= limit {
            self.omitted += 1;
            return;
        }
        result["source"] = SOURCE.into();
        result["timestamp"] = json!({"seconds": jiff::Timestamp::now().as_second(), "nanos": 0});
        self.bytes += result.to_string().len();
        self.results.push(result);
    }

    pub fn into_report(self, kind: &ApiResource) -> Value {
        let mut annotations = json!({AUDITED: self.resource});
        if self.omitted > 0 {
            annotations[OMITTED] = self.omitted.to_string().into();
        }
        json!({
            "apiVersion": kind.api_version,
            "kind": kind.kind,
            "metadata": {
                "name": self.key().1,
                "labels": {MANAGED_BY: SOURCE},
                "annotations": annotations,
            },
            "source": SOURCE,
            "configuration": {"limits": {"statusFilter": ["fail", "warn", "error"]}},
            "summary": self.summary,
            "results": self.results,
        })
    }
}

fn entry(finding: &Finding, result: &str) -> Value {
    let mut properties = json!({"mode": finding.mode, "effect": finding.effect});
    if finding.effect == Effect::Denied && !finding.fields.is_empty() {
        properties["fields"] = cut(finding.fields.join(", "), MAX_TEXT_BYTES).into();
    }
    json!({
        "policy": finding.policy,
        "result": result,
        "scored": result != "warn",
        "message": cut(finding.describe(), MAX_TEXT_BYTES),
        "resources": [finding.object],
        "properties": properties,
    })
}
