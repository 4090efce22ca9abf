//! The policies and reviews that are measured.

use std::fs;
use std::path::PathBuf;

use anyhow::Result;
use serde_json::{Value, json};
use tempfile::TempDir;
use wasmit_testkit::{recorded_review, repository};

const STANDARD_MUTATORS: [&str; 6] = [
    "dns-ndots",
    "drop-capabilities",
    "fs-group",
    "no-privilege-escalation",
    "run-as-user",
    "selinux-options",
];

/// A folder to give to `-p`.
pub struct Policies(TempDir);

impl Policies {
    pub fn none() -> Result<Self> {
        Ok(Self(TempDir::new()?))
    }

    pub fn standard_mutators() -> Result<Self> {
        let policies = Self::none()?;
        for file in STANDARD_MUTATORS.map(|name| format!("{name}.yaml")) {
            fs::copy(
                repository().join("examples/standard-set").join(&file),
                policies.0.path().join(file),
            )?;
        }
        Ok(policies)
    }

    /// The same six, each a module of its own, from `scripts/build-policies --bench-guests`.
    pub fn standard_mutators_by_hand() -> Result<Self> {
        let built = repository().join("target/guest/wasm32-wasip2/guest/examples");
        STANDARD_MUTATORS
            .iter()
            .try_fold(Self::none()?, |policies, name| {
                let module = built.join(format!("{}.wasm", name.replace('-', "_")));
                policies.with(name, json!({"module": module}))
            })
    }

    pub fn standard_mutators_in_cel() -> Result<Self> {
        let policies = Self::none()?;
        fs::copy(
            peer("standard-set-builtin-set.yaml"),
            policies.0.path().join("all.yaml"),
        )?;
        Ok(policies)
    }

    pub fn with(self, name: &str, spec: Value) -> Result<Self> {
        fs::write(
            self.0.path().join(format!("{name}.json")),
            manifest(name, spec),
        )?;
        Ok(self)
    }

    /// Adds a policy that gives a label of its own to whatever `matching` matches.
    pub fn with_labeller(self, number: usize, matching: Value) -> Result<Self> {
        let name = format!("label-{number}");
        let settings = json!({"defaults": {"metadata": {"labels": {&name: "set"}}}});
        self.with(
            &name,
            json!({"module": "builtin:patch", "match": matching, "settings": settings}),
        )
    }

    pub fn arguments(&self) -> [PathBuf; 2] {
        ["-p".into(), self.0.path().into()]
    }
}

pub fn manifest(name: &str, spec: Value) -> String {
    let manifest = json!({
        "apiVersion": "wasmit.dev/v1alpha1",
        "kind": "WasmPolicy",
        "metadata": {"name": name},
        "spec": spec,
    });
    manifest.to_string()
}

/// The `rules` of a match on creating one resource.
pub fn creating(group: &str, resource: &str) -> Value {
    json!([{"apiGroups": [group], "apiVersions": ["v1"], "resources": [resource], "operations": ["CREATE"]}])
}

/// The same mutations, written for another engine.
pub fn peer(file: &str) -> PathBuf {
    repository().join("host/bench/peers").join(file)
}

/// The review of the `small`, `typical` or `large` pod.
pub fn pod_review(size: &str) -> Value {
    recorded_review(&format!("pod-{size}-create"))
}

/// The typical pod as a client would send it.
pub fn pod_manifest() -> Value {
    let pod = &pod_review("typical")["request"]["object"];
    let metadata = &pod["metadata"];
    let metadata = json!({"name": "typical", "labels": metadata["labels"], "annotations": metadata["annotations"]});
    json!({"apiVersion": "v1", "kind": "Pod", "metadata": metadata, "spec": pod["spec"]})
}

/// The review of a Deployment of the typical pod.
pub fn deployment_review() -> Value {
    let mut review = recorded_review("deployment-create");
    review["request"]["object"]["spec"]["template"]["spec"] = pod_manifest()["spec"].take();
    review
}
