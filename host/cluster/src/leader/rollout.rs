//! One step of a policy's way into force: pending, loaded everywhere, active, served everywhere,
//! registered.

use wasmit_admission::Exception;
use wasmit_api::{REACHABLE, READY, Revision, WasmPolicyStatus};

use super::conditions::{Assessment, StatusUpdate};
use super::registrar::Registrar;
use crate::load::Progress;
use crate::problem::{Problem, Reason};
use crate::report::Peers;
use crate::watches::StoredPolicy;

pub(super) fn advance(
    policy: &StoredPolicy,
    proposal: Progress<Revision>,
    suspension: Option<&Exception>,
    peers: &Peers,
    registrar: &Registrar,
) -> StatusUpdate {
    let StoredPolicy {
        object,
        status: before,
    } = policy;
    let generation = object.generation();
    let mut status = WasmPolicyStatus::clone(before);
    let ready = step(&mut status, generation, proposal, peers)
        .and_then(|active| registrar.check_registered(&active.id));
    let ready = assess(ready, suspension);
    let reachable = status.active.as_ref().map(|active| {
        let reachable = (registrar.check_reachable(object.name(), active))
            .map(|()| "it gets the requests that it matches".to_owned());
        Assessment::new(REACHABLE, "Registered", reachable)
    });
    status.observed_generation = Some(generation);
    status.conditions = ([&ready].into_iter().chain(&reachable))
        .map(|assessment| assessment.stamp(generation, &before.conditions))
        .collect();
    StatusUpdate::new(object, &**before, &status, ready)
}

/// A suspension leaves a policy ready, so that no pipeline fails during an incident.
fn assess(ready: Result<(), Problem>, suspension: Option<&Exception>) -> Assessment {
    let Some(Exception { name, expires, .. }) = suspension else {
        let ready = ready.map(|()| "in force on every ready replica".to_owned());
        return Assessment::new(READY, "Active", ready);
    };
    let end = expires.map_or_default(|time| format!(" until {time}"));
    let note = format!("the exception {name} lets every request past{end}");
    let ready = ready.map_err(|it| Problem::new(it.reason, format!("{note}; {}", it.message)));
    Assessment::new(READY, "Suspended", ready.map(|()| note))
}

/// Moves the revisions on. Gives the active one if that is the current spec's and is being served.
fn step<'a>(
    status: &'a mut WasmPolicyStatus,
    generation: i64,
    proposal: Progress<Revision>,
    peers: &Peers,
) -> Result<&'a Revision, Problem> {
    let progressing = |message| Problem::new(Reason::Progressing, message);
    let is = |stored: &Option<Revision>, id: &str| stored.as_ref().is_some_and(|it| it.id == id);
    status.pending.take_if(|it| it.generation != generation);
    let obstacle = match proposal {
        Progress::Loading => progressing("loading the module"),
        Progress::Failed(problem) => problem,
        Progress::Done(new) => {
            let is_loaded =
                is(&status.pending, &new.id) && peers.all(|report| report.loaded.contains(&new.id));
            let problem = peers.problem_with(&new.id);
            if is_loaded || is(&status.active, &new.id) {
                (status.active, status.pending) = (Some(new), None);
            } else {
                status.pending = Some(new);
            }
            problem.unwrap_or_else(|| progressing("waiting for every ready replica to load it"))
        }
    };
    let Some(active) = &status.active else {
        return Err(obstacle);
    };
    if active.generation != generation {
        let fate = match peers.problem_with(&active.id) {
            Some(_) => "stays active, and is unavailable",
            None => "stays in force",
        };
        let message = format!(
            "{}; generation {} {fate}",
            obstacle.message, active.generation
        );
        return Err(Problem::new(obstacle.reason, message));
    }
    if let Some(Problem { message, .. }) = peers.problem_with(&active.id) {
        let message = format!("its failurePolicy applies: {message}");
        return Err(Problem::new(Reason::Unavailable, message));
    }
    match peers.all(|report| report.serving.contains(&active.id)) {
        true => Ok(active),
        false => Err(progressing("waiting for every ready replica to serve it")),
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::report::Report;

    fn revision(generation: i64) -> Revision {
        Revision {
            id: generation.to_string(),
            generation,
            digest: String::new(),
            phases: Vec::new(),
            matching: Default::default(),
            spec: Default::default(),
        }
    }

    /// Two replicas that serve generation 1 and have loaded 2, but for what `second` changes.
    fn peers(second: impl FnOnce(&mut Report)) -> Peers {
        let report = Report {
            loaded: ["2".into()].into(),
            serving: ["1".into()].into(),
            ..Report::default()
        };
        let mut other = report.clone();
        second(&mut other);
        Peers([("a".into(), report), ("b".into(), other)].into())
    }

    fn updating() -> WasmPolicyStatus {
        WasmPolicyStatus {
            active: Some(revision(1)),
            pending: Some(revision(2)),
            ..Default::default()
        }
    }

    #[test]
    fn a_revision_turns_active_only_when_every_ready_replica_has_loaded_it() {
        for (peers, active) in [
            (Peers::default(), 1),
            (peers(|second| second.loaded.clear()), 1),
            (peers(|_| {}), 2),
        ] {
            let mut status = updating();
            let problem = step(&mut status, 2, Progress::Done(revision(2)), &peers).unwrap_err();
            assert_eq!(problem.reason, Reason::Progressing);
            assert_eq!(status.active, Some(revision(active)));
        }
    }

    #[test]
    fn one_replica_that_cannot_load_an_update_is_named_and_holds_it_back() {
        let peers = peers(|second| {
            second.loaded.clear();
            let problem = Problem::new(Reason::ModuleNotLoaded, "no route");
            second.problems.insert("2".into(), problem);
        });
        let problem = step(&mut updating(), 2, Progress::Done(revision(2)), &peers).unwrap_err();
        assert_eq!(
            problem.message,
            "no route (on b); generation 1 stays in force"
        );
    }

    #[test]
    fn a_broken_spec_drops_the_pending_revision_and_keeps_the_active_one() {
        let mut status = updating();
        let broken = Progress::Failed(Problem::new(Reason::InvalidSpec, "typo"));
        let problem = step(&mut status, 3, broken, &peers(|_| {})).unwrap_err();
        assert_eq!(problem.reason, Reason::InvalidSpec);
        assert_eq!((status.active, status.pending), (Some(revision(1)), None));
    }

    #[test]
    fn a_new_leader_that_is_still_loading_leaves_a_served_policy_ready() {
        assert!(step(&mut updating(), 1, Progress::Loading, &peers(|_| {})).is_ok());
    }
}
