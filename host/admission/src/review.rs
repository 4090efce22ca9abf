//! One phase of one request in progress: which policies apply, running one, and the trace.

use std::hash::{DefaultHasher, Hash, Hasher};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

use wasmit_document::{Footprint, Value};

use crate::candidate::{Candidate, Search};
use crate::room::NO_ROOM;
use crate::session::{Remains, Reservation};
use crate::{
    Context, Event, Failure, FailureKind, Mismatch, Name, NamespaceLookup, Options, Outcome, Phase,
    Policy, PolicySet, Request, Run, RunResult, Session, Verdict, Warning,
};

pub(crate) struct Review<'a> {
    pub options: &'a Options,
    pub search: Search<'a>,
    surroundings: Arc<Surroundings>,
    pub trace: Vec<Event>,
    /// About exceptions that could not be evaluated.
    warnings: Vec<Warning>,
    /// With `explain`, why each policy last did not match.
    mismatches: Vec<(Name, Mismatch)>,
    reservations: Vec<Reservation>,
}

/// What is the same for every run of a review.
pub(crate) struct Surroundings {
    pub phase: Phase,
    pub request: Arc<Request>,
    pub context: Arc<dyn Context>,
    pub deadline: Instant,
    pub now: jiff::Timestamp,
    pub shares_thread: bool,
    pub needs_own_thread: AtomicBool,
    namespace: Option<NamespaceLookup>,
}

/// What one run left behind.
pub(crate) struct Finished {
    pub verdict: Result<Verdict, Failure>,
    /// With the run's edits if it allowed, and as it was otherwise.
    pub object: Value,
    pub footprint: Footprint,
    pub warnings: Vec<String>,
    /// Where the run is in the trace.
    pub event: usize,
}

impl<'a> Review<'a> {
    pub async fn begin(
        set: &'a PolicySet,
        phase: Phase,
        request: &'a Arc<Request>,
        options: &'a Options,
    ) -> Self {
        let (search, namespace) = Search::begin(set, phase, request, options).await;
        let mut trace = Vec::new();
        if options.explain {
            trace.extend(search.unmatched());
        }
        let surroundings = Arc::new(Surroundings {
            phase,
            request: Arc::clone(request),
            context: Arc::clone(&options.context),
            deadline: options.deadline,
            now: options.now,
            shares_thread: options.room.shares_thread,
            needs_own_thread: AtomicBool::new(false),
            namespace,
        });
        Self {
            options,
            search,
            surroundings,
            trace,
            warnings: Vec::new(),
            mismatches: Vec::new(),
            reservations: Vec::new(),
        }
    }

    pub fn request(&self) -> &Arc<Request> {
        &self.surroundings.request
    }

    /// The request's object, or null if it has none.
    pub fn object(&self) -> &Value {
        self.surroundings.object()
    }

    /// Whether a policy matches this version of the object, with no exception for it.
    pub fn applies(&mut self, candidate: &Candidate<'_>, object: &Value) -> Result<bool, Failure> {
        let policy = &candidate.policy.name;
        if let Some(mismatch) = candidate
            .policy
            .matcher
            .check_object(&self.surroundings, object)
            .transpose()
        {
            match mismatch {
                Ok(mismatch) if self.options.explain => {
                    self.mismatches.push((policy.clone(), mismatch))
                }
                Ok(_) => {}
                // An exception is also the way out for a policy whose own match is broken.
                Err(failure) if !self.is_exempt(candidate, object)? => return Err(failure),
                Err(_) => {}
            }
            return Ok(false);
        }
        Ok(!self.is_exempt(candidate, object)?)
    }

    fn is_exempt(&mut self, candidate: &Candidate<'_>, object: &Value) -> Result<bool, Failure> {
        let policy = &candidate.policy.name;
        for exception in &candidate.exceptions {
            match exception.matcher.check_object(&self.surroundings, object) {
                Ok(Some(_)) => {}
                Ok(None) => {
                    if !self.trace.iter().any(|event| matches!(event, Event::Exempted { policy: known, .. } if known == policy)) {
                        let (exception, reason) = (exception.name.clone(), exception.reason.clone());
                        self.trace.push(Event::Exempted { policy: policy.clone(), exception, reason });
                    }
                    return Ok(true);
                }
                Err(failure) if failure.kind == FailureKind::MissingContext => return Err(failure),
                // A broken exception exempts nothing.
                Err(failure) => {
                    let message = format!(
                        "the exception {} was not applied: {failure}",
                        exception.name
                    );
                    let warning = Warning {
                        policy: policy.clone(),
                        message,
                    };
                    if !self.warnings.contains(&warning) {
                        self.warnings.push(warning);
                    }
                }
            }
        }
        Ok(false)
    }

    /// Runs a policy once on a version of the object, and records the run.
    pub async fn run(&mut self, policy: &Arc<Policy>, object: &Value, pass: usize) -> Finished {
        let started = Instant::now();
        let new_session = || {
            let (surroundings, policy) = (Arc::clone(&self.surroundings), Arc::clone(policy));
            Box::new(Session::new(surroundings, policy, object.clone(), started))
        };
        let not_run = |kind, cause| (new_session(), Err(Failure::new(kind, cause)));
        let no_room = || not_run(FailureKind::Overloaded, NO_ROOM);
        let room = &self.options.room;
        let (session, verdict) = if started >= self.surroundings.deadline {
            let cause = "the review ran out of time before this policy's turn";
            not_run(FailureKind::Timeout, cause)
        } else if room.forbids_runs {
            no_room()
        } else {
            let run = room.wait_for(policy.program.run(new_session()));
            run.await.unwrap_or_else(no_room)
        };
        let Remains {
            object: edited,
            footprint,
            warnings,
            log,
            reservation,
        } = session.finish();
        let result = match &verdict {
            Ok(Verdict::Allow) => RunResult::Allowed,
            Ok(Verdict::Deny { message, .. }) => RunResult::Denied(message.clone()),
            Err(failure) => RunResult::Failed(failure.clone()),
        };
        let edited = if result == RunResult::Allowed {
            edited
        } else {
            object.clone()
        };
        self.reservations.extend(reservation);
        self.trace.push(Event::Ran(Run {
            duration: started.elapsed(),
            log,
            ..bare_run(policy, pass, result)
        }));
        Finished {
            verdict,
            object: edited,
            footprint,
            warnings,
            event: self.trace.len() - 1,
        }
    }

    /// Records a failure that no run of the module caused.
    pub fn record_failure(&mut self, policy: &Policy, failure: &Failure, pass: usize) {
        self.trace.push(Event::Ran(bare_run(
            policy,
            pass,
            RunResult::Failed(failure.clone()),
        )));
    }

    /// The record of a run, for the chain to add what became of its edits.
    pub fn record_of(&mut self, run: &Finished) -> &mut Run {
        match &mut self.trace[run.event] {
            Event::Ran(record) => record,
            _ => unreachable!("the trace only grows, and this position was taken from a run"),
        }
    }

    /// Takes in the runs of another phase that was simulated for this one.
    pub fn adopt_runs(&mut self, simulated: &mut Outcome) {
        self.search.add_brought_in_by(&simulated.trace);
        for event in simulated.trace.drain(..) {
            if let Event::Ran(mut run) = event {
                run.is_rehearsal = true;
                self.trace.push(Event::Ran(run));
            }
        }
        (self.surroundings.needs_own_thread)
            .fetch_or(simulated.needs_own_thread, Ordering::Relaxed);
    }

    pub fn finish(mut self, outcome: &mut Outcome) {
        let candidates = self.options.explain.then(|| self.search.candidates(..));
        for Candidate { policy, .. } in candidates.into_iter().flatten() {
            let has_matched = self.trace.iter().any(|event| match event {
                Event::Ran(Run { policy: name, .. }) | Event::Exempted { policy: name, .. } => {
                    *name == policy.name
                }
                _ => false,
            });
            if let Some((_, reason)) = self
                .mismatches
                .iter()
                .rfind(|(name, _)| !has_matched && *name == policy.name)
            {
                self.trace.insert(
                    0,
                    Event::Unmatched {
                        policy: policy.name.clone(),
                        reason: reason.clone(),
                    },
                );
            }
        }
        outcome.warnings.append(&mut self.warnings);
        outcome.trace = self.trace;
        outcome.needs_own_thread = self.surroundings.needs_own_thread.load(Ordering::Relaxed);
    }
}

impl Surroundings {
    pub fn object(&self) -> &Value {
        self.request.object.as_ref().unwrap_or(&Value::Null)
    }

    /// None for a cluster-scoped object.
    pub fn namespace(&self) -> Result<Option<&Value>, Failure> {
        self.namespace
            .as_ref()
            .map(Result::as_ref)
            .transpose()
            .map_err(|reason| {
                let message = format!(
                    "it needs the Namespace {:?}: {reason}",
                    self.request.namespace.as_str()
                );
                Failure::new(FailureKind::MissingContext, message)
            })
    }

    /// From the request alone, so that every replica gives a policy the same random numbers.
    pub fn seed(&self) -> u64 {
        let mut hasher = DefaultHasher::new();
        self.request.uid.hash(&mut hasher);
        hasher.finish()
    }
}

fn bare_run(policy: &Policy, pass: usize, result: RunResult) -> Run {
    Run {
        policy: policy.name.clone(),
        pass,
        is_idempotence_check: false,
        is_rehearsal: false,
        duration: Duration::ZERO,
        result,
        changes: Vec::new(),
        dropped: Vec::new(),
        log: String::new(),
    }
}
