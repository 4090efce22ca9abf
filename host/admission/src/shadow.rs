//! Rule 8: what `warn` and `audit` policies would do is the difference that enforcing them makes.

use std::hash::Hash;

use foldhash::HashSet;
use wasmit_api::Mode;

use crate::{Conflict, FieldChange, Outcome, Request, Shadow, Warning};

/// How many of a policy's changes one warning lists.
const LISTED_CHANGES: usize = 3;

/// The modes that are only simulated, each on top of the one before.
pub const SHADOW_MODES: [Mode; 2] = [Mode::Warn, Mode::Audit];

#[derive(Default)]
pub(crate) struct Simulations {
    last: Option<Outcome>,
}

impl Simulations {
    pub fn last_or<'a>(&'a self, enforced: &'a Outcome) -> &'a Outcome {
        self.last.as_ref().unwrap_or(enforced)
    }

    /// Records in the `enforced` outcome how this simulation differs from the one before.
    pub fn add(
        &mut self,
        mode: Mode,
        simulated: Outcome,
        request: &Request,
        enforced: &mut Outcome,
    ) {
        let (shadow, warnings) = compare(mode, request, self.last_or(enforced), &simulated);
        enforced.shadows.extend(shadow);
        enforced.warnings.extend(warnings);
        self.last = Some(simulated);
    }
}

/// The difference, if there is any, and what the client is to be told of it.
fn compare(
    mode: Mode,
    request: &Request,
    actual: &Outcome,
    simulated: &Outcome,
) -> (Option<Shadow>, Vec<Warning>) {
    let is_new = |change: &&FieldChange| {
        let actual_value = actual
            .object
            .as_ref()
            .and_then(|object| change.field.get(object));
        // An item that both have differs only in its own fields, which are changes of their own.
        let is_shared_item =
            change.field.is_item() && actual_value.is_some() && change.value.is_some();
        !is_shared_item && actual_value != change.value.as_ref()
    };
    let shadow = Shadow {
        mode,
        changes: simulated.changes.iter().filter(is_new).cloned().collect(),
        denials: added(&actual.denials, &simulated.denials),
        conflicts: added(&actual.conflicts, &simulated.conflicts),
    };
    let mut warnings = Vec::new();
    if mode == Mode::Warn {
        warnings.extend(describe(&shadow, request));
        let losses: HashSet<_> = shadow.conflicts.iter().map(Conflict::loss).collect();
        let is_own = |warning: &Warning| !losses.contains(&warning.message);
        warnings.extend(
            added(&actual.warnings, &simulated.warnings)
                .into_iter()
                .filter(is_own),
        );
    }
    let is_empty =
        shadow.changes.is_empty() && shadow.denials.is_empty() && shadow.conflicts.is_empty();
    ((!is_empty).then_some(shadow), warnings)
}

fn added<T: Clone + Eq + Hash>(before: &[T], after: &[T]) -> Vec<T> {
    let before: HashSet<_> = before.iter().collect();
    after
        .iter()
        .filter(|item| !before.contains(item))
        .cloned()
        .collect()
}

fn describe<'a>(shadow: &'a Shadow, request: &'a Request) -> impl Iterator<Item = Warning> + 'a {
    let denials = shadow.denials.iter().map(|denial| {
        let verb = if denial.failure.is_some() {
            "would fail"
        } else {
            "would deny"
        };
        Warning {
            policy: denial.policy.clone(),
            message: format!("{verb}: {}", denial.message),
        }
    });
    let changes = shadow
        .changes
        .chunk_by(|left, right| left.policy == right.policy)
        .map(|changes| {
            let describe_change = |change: &FieldChange| match &change.value {
                Some(value) => format!("set {} to {}", change.field, request.show(Some(value))),
                None => format!("remove {}", change.field),
            };
            let mut listed: Vec<_> = changes
                .iter()
                .take(LISTED_CHANGES)
                .map(describe_change)
                .collect();
            if changes.len() > LISTED_CHANGES {
                listed.push(format!(
                    "and change {} more",
                    changes.len() - LISTED_CHANGES
                ));
            }
            Warning {
                policy: changes[0].policy.clone(),
                message: format!("would {}", listed.join(", ")),
            }
        });
    let conflicts = shadow.conflicts.iter().map(|conflict| Warning {
        policy: conflict.loser.clone(),
        message: format!("would have {}", conflict.loss()),
    });
    denials.chain(changes).chain(conflicts)
}
