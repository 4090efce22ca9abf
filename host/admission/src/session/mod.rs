//! The host's side of one run: everything in `wit/policy.wit`, on plain values.
//!
//! The sandbox only converts arguments and calls these methods. An `Err(Failure)` ends the run; an
//! inner `Err(String)` goes back to the policy, which may carry on.

mod budget;
mod cluster;
mod edit;
mod read;
mod report;

use std::sync::Arc;
use std::time::Instant;

use wasmit_document::{Draft, Field, Footprint, MAX_FIELD_DEPTH, Step, Value};

use self::budget::Budget;
pub(crate) use self::cluster::Grant;
pub use self::edit::Edit;
pub use self::read::{Container, ContainerType, Node};
use crate::review::Surroundings;
use crate::{Failure, FailureKind, Phase, Policy};

pub struct Session {
    surroundings: Arc<Surroundings>,
    policy: Arc<Policy>,
    deadline: Instant,
    /// The version of the object that the run began on.
    unedited: Value,
    draft: Draft,
    places: Vec<Place>,
    /// Policies often give each container the same value, which is then parsed once.
    last_value: Value,
    budget: Budget,
    warnings: Vec<String>,
    log: String,
    reservation: Option<Reservation>,
}

/// Some of the host's memory, which dropping it gives back.
pub(crate) type Reservation = Box<dyn Send + Sync>;

/// What outlives a run.
pub(crate) struct Remains {
    pub object: Value,
    pub footprint: Footprint,
    pub warnings: Vec<String>,
    pub log: String,
    pub reservation: Option<Reservation>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Path {
    pub origin: Origin,
    pub steps: Vec<Step>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Origin {
    Object,
    OldObject,
    Request,
    Namespace,
    Settings,
    Place(u32),
}

#[derive(Clone)]
enum Place {
    /// Part of the object, where reads are tracked and edits are allowed.
    Object(Field),
    /// Something that cannot change during the review, or nothing.
    Fixed(Option<Value>),
}

impl Session {
    pub(crate) fn new(
        surroundings: Arc<Surroundings>,
        policy: Arc<Policy>,
        object: Value,
        started: Instant,
    ) -> Self {
        let deadline = surroundings.deadline.min(started + policy.limits.timeout);
        Self {
            deadline,
            unedited: object.clone(),
            draft: Draft::new(surroundings.object().clone(), object).until(deadline),
            surroundings,
            policy,
            places: Vec::new(),
            last_value: Value::Null,
            budget: Budget::default(),
            warnings: Vec::new(),
            log: String::new(),
            reservation: None,
        }
    }

    pub(crate) fn finish(self) -> Remains {
        let (object, footprint) = self.draft.finish();
        Remains {
            object,
            footprint,
            warnings: self.warnings,
            log: self.log,
            reservation: self.reservation,
        }
    }

    pub fn has_edited(&self) -> bool {
        self.unedited.as_map().is_some()
            && !self.unedited.is_same_collection(self.draft.unrecorded())
    }

    /// Keeps the memory for this run's changes reserved for as long as the review holds them.
    pub fn reserve(&mut self, reservation: impl Send + Sync + 'static) {
        self.reservation = Some(Box::new(reservation));
    }

    pub fn phase(&self) -> Phase {
        self.surroundings.phase
    }

    /// The policy's own timeout, or the review's if that comes first.
    pub fn deadline(&self) -> Instant {
        self.deadline
    }

    pub fn memory_limit(&self) -> usize {
        self.policy.limits.memory
    }

    /// About how many bytes the host holds for this run.
    pub fn host_memory(&self) -> usize {
        self.budget.memory(self.tracked())
    }

    pub fn now(&self) -> jiff::Timestamp {
        self.surroundings.now
    }

    pub fn seed(&self) -> u64 {
        self.surroundings.seed()
    }

    /// If so, the host must not quote the policy's output in a message.
    pub fn is_secret(&self) -> bool {
        self.surroundings.request.is_secret()
    }

    /// The step to the first list item that has the fields of a JSON map.
    pub fn item_step(&mut self, json: &str) -> Result<Step, Failure> {
        self.budget.count_input(json)?;
        match Value::parse(json) {
            Ok(fields @ Value::Map(_)) => Ok(Step::Item(fields)),
            Ok(other) => Err(misuse(format_args!(
                "an item step has to be a JSON map, not {}",
                other.kind()
            ))),
            Err(error) => Err(misuse(format_args!("an item step is not JSON: {error}"))),
        }
    }

    /// Counts a host call, and finds where its path starts.
    fn begin(&mut self, origin: Origin, steps: &[Step]) -> Result<Place, Failure> {
        self.count_call()?;
        self.budget.count_steps(steps)?;
        if steps.len() > MAX_FIELD_DEPTH {
            return Err(Failure::new(
                FailureKind::Limit,
                format_args!("a path has more than {MAX_FIELD_DEPTH} steps"),
            ));
        }
        let request = &self.surroundings.request;
        Ok(match origin {
            Origin::Object if request.object.is_some() => Place::Object(Field::default()),
            Origin::Object => Place::Fixed(None),
            Origin::OldObject => Place::Fixed(request.old_object.clone()),
            Origin::Request => Place::Fixed(Some(request.fields.clone())),
            Origin::Namespace => Place::Fixed(self.surroundings.namespace()?.cloned()),
            Origin::Settings => Place::Fixed(Some(self.policy.settings.clone())),
            Origin::Place(number) => (self.places.get(number as usize).cloned())
                .ok_or_else(|| misuse(format_args!("the host never handed out place {number}")))?,
        })
    }

    fn count_call(&mut self) -> Result<(), Failure> {
        self.budget.count_call(self.tracked())
    }

    fn tracked(&self) -> usize {
        self.draft.footprint().size() + self.places.len()
    }

    fn hand_out(&mut self, place: Place) -> u32 {
        self.places.push(place);
        (self.places.len() - 1) as u32
    }
}

fn misuse(problem: std::fmt::Arguments<'_>) -> Failure {
    Failure::new(FailureKind::Trap, problem)
}
