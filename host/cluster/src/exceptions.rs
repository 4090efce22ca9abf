//! The cluster's exceptions. They need no rollout and no leader, since one may end an incident.

use std::cmp::Reverse;
use std::collections::HashMap;
use std::sync::Arc;

use jiff::Timestamp;
use wasmit_admission::Exception;
use wasmit_api::Match;
use wasmit_modules::{LAST_APPLIED, read_exception};

use crate::object::Object;
use crate::problem::Problem;
use crate::watches::Cache;

/// Parses each version once.
#[derive(Default)]
pub(crate) struct Exceptions {
    /// By UID, generation and [`LAST_APPLIED`], which may change where the spec does not.
    by_version: HashMap<(String, i64, Option<String>), StoredException>,
}

pub(crate) struct StoredException {
    pub object: Arc<Object>,
    /// One that is invalid exempts nothing.
    pub parsed: Result<ParsedException, Problem>,
}

pub(crate) struct ParsedException {
    pub exception: Arc<Exception>,
    pub policies: Vec<String>,
    matches_everything: bool,
}

impl Exceptions {
    /// Whether anything has changed since the last call.
    pub fn refresh(&mut self, cache: &Cache) -> bool {
        let mut known = std::mem::take(&mut self.by_version);
        let mut has_new = false;
        for object in cache.list(None) {
            let applied = object.annotation(LAST_APPLIED).map(str::to_owned);
            let version = (object.uid().to_owned(), object.generation(), applied);
            let parsed = known.remove(&version).map(|known| known.parsed);
            has_new |= parsed.is_none();
            let parsed = parsed.unwrap_or_else(|| parse(&object));
            self.by_version
                .insert(version, StoredException { object, parsed });
        }
        has_new || !known.is_empty()
    }

    pub fn iter(&self) -> impl Iterator<Item = &StoredException> {
        self.by_version.values()
    }

    pub fn valid(&self) -> Vec<Arc<Exception>> {
        (self.iter().flat_map(|stored| &stored.parsed))
            .map(|parsed| parsed.exception.clone())
            .collect()
    }

    /// Those that let every request past their policies, the longest lasting first.
    pub fn suspensions(&self) -> Vec<&Exception> {
        let now = Timestamp::now();
        let mut suspensions: Vec<_> = (self.iter().flat_map(|stored| &stored.parsed))
            .filter(|parsed| parsed.matches_everything && !parsed.exception.has_expired(now))
            .map(|parsed| &*parsed.exception)
            .collect();
        suspensions.sort_by_key(|it| (Reverse(it.expires.unwrap_or(Timestamp::MAX)), &it.name));
        suspensions
    }
}

fn parse(object: &Object) -> Result<ParsedException, Problem> {
    let (exception, spec) = read_exception(&object.value)?;
    Ok(ParsedException {
        exception: Arc::new(exception),
        matches_everything: spec.matching == Match::default(),
        policies: spec.policies,
    })
}
