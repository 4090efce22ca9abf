//! From a policy's spec to the revision that the replicas are asked to load.

use std::collections::{HashMap, HashSet};

use serde_json::json;
use sha2::{Digest, Sha256};
use wasmit_api::{Revision, WasmPolicySpec};
use wasmit_modules::read_policy;

use crate::installation::Installation;
use crate::load::{Load, Loaded, Progress};
use crate::problem::{Problem, Reason};
use crate::watches::StoredPolicy;

/// By the policy's uid and generation.
#[derive(Default)]
pub(super) struct Proposals(HashMap<(String, i64), Result<(WasmPolicySpec, Load), Problem>>);

impl Proposals {
    /// The revision of the policy's current spec. The first call starts loading it.
    pub fn propose(
        &mut self,
        installation: &Installation,
        policy: &StoredPolicy,
    ) -> Progress<Revision> {
        let started = self.0.entry(key(policy)).or_insert_with(|| {
            let spec = read_spec(policy)?;
            let digest = pinned_digest(policy, &spec);
            let load = Load::start(installation, policy.object.name(), &spec, digest);
            Ok((spec, load))
        });
        match started {
            Err(problem) => Progress::Failed(problem.clone()),
            Ok((spec, load)) => match load.progress() {
                Progress::Done(loaded) => Progress::Done(revision(policy, spec, loaded)),
                Progress::Loading => Progress::Loading,
                Progress::Failed(problem) => Progress::Failed(problem),
            },
        }
    }

    pub fn keep_only(&mut self, policies: &[StoredPolicy]) {
        let keys: HashSet<_> = policies.iter().map(key).collect();
        self.0.retain(|key, _| keys.contains(key));
    }
}

fn key(policy: &StoredPolicy) -> (String, i64) {
    (policy.object.uid().to_owned(), policy.object.generation())
}

fn read_spec(policy: &StoredPolicy) -> Result<WasmPolicySpec, Problem> {
    let spec = read_policy(&policy.object.value)?;
    // JSON parsers stop at some depth, and a status that could not be read would lose its revision.
    let stored = json!({"status": {"active": {"spec": spec}}}).to_string();
    match serde_json::from_str::<serde_json::Value>(&stored) {
        Ok(_) => Ok(spec),
        Err(_) => Err(Problem::new(
            Reason::InvalidSpec,
            "spec.settings: nested too deeply",
        )),
    }
}

/// A reference is resolved once. So a tag that moves changes nothing until `spec.module` does, and
/// neither does a new leader or a new setting.
fn pinned_digest<'a>(policy: &'a StoredPolicy, spec: &WasmPolicySpec) -> Option<&'a str> {
    let pending = (policy.status.pending.iter())
        .filter(|pending| pending.generation == policy.object.generation());
    (pending.chain(&policy.status.active))
        .find(|revision| revision.spec.module == spec.module)
        .map(|revision| revision.digest.as_str())
}

fn revision(stored: &StoredPolicy, spec: &WasmPolicySpec, loaded: Loaded) -> Revision {
    let Loaded { policy, digest } = loaded;
    let (uid, generation) = key(stored);
    let hash = Sha256::digest(format!("{uid} {generation} {digest}"));
    Revision {
        id: hex::encode(&hash[..8]),
        generation,
        digest,
        phases: policy.phases.clone(),
        matching: policy.resolved_match().clone(),
        spec: spec.clone(),
    }
}
