//! Limits on the host's work for one run, which the guest's own time and memory limits do not see.

use wasmit_document::{Step, count_values};

use crate::{Failure, FailureKind};

const MAX_CALLS: usize = 500_000;
const MAX_EDITS: usize = 50_000;
/// Room to walk or merge a map with 200,000 keys.
const MAX_TRACKED: usize = 500_000;
const TRACKED_BYTES: usize = 150;
/// Room to send such a map twice. Each value is parsed, taken into the object and journalled.
const MAX_VALUES: usize = 500_000;
const VALUE_BYTES: usize = 300;
const MAX_STEPS: usize = 1_000_000;
/// The API server accepts objects of 3 MiB, and a typed edit sends one twice.
const MAX_INPUT_BYTES: usize = 8 << 20;
/// Keys in paths are counted apart from values, since a walk repeats them on every call.
const MAX_KEY_BYTES: usize = 32 << 20;
/// Eight copies of the largest review.
const MAX_OUTPUT_BYTES: usize = 256 << 20;

#[derive(Default)]
pub(super) struct Budget {
    calls: usize,
    edits: usize,
    steps: usize,
    key_bytes: usize,
    input_bytes: usize,
    values: usize,
    output_bytes: usize,
}

impl Budget {
    pub fn count_call(&mut self, mut tracked: usize) -> Result<(), Failure> {
        spend(
            &mut self.calls,
            1,
            MAX_CALLS,
            "made more than 500,000 host calls",
        )?;
        spend(
            &mut tracked,
            0,
            MAX_TRACKED,
            "touched more than 500,000 fields",
        )
    }

    pub fn count_edit(&mut self) -> Result<(), Failure> {
        spend(&mut self.edits, 1, MAX_EDITS, "made more than 50,000 edits")
    }

    pub fn count_steps(&mut self, steps: &[Step]) -> Result<(), Failure> {
        let bytes = steps
            .iter()
            .map(|step| {
                if let Step::Key(key) = step {
                    key.len()
                } else {
                    0
                }
            })
            .sum();
        spend(
            &mut self.steps,
            steps.len(),
            MAX_STEPS,
            "took more than 1,000,000 path steps",
        )?;
        spend(
            &mut self.key_bytes,
            bytes,
            MAX_KEY_BYTES,
            "sent the host more than 32 MiB of keys",
        )
    }

    pub fn count_input(&mut self, json: &str) -> Result<(), Failure> {
        spend(
            &mut self.input_bytes,
            json.len(),
            MAX_INPUT_BYTES,
            "sent the host more than 8 MiB of values",
        )?;
        spend(
            &mut self.values,
            values_in(json),
            MAX_VALUES,
            "sent the host more than 500,000 values",
        )
    }

    pub fn memory(&self, tracked: usize) -> usize {
        tracked * TRACKED_BYTES + self.values * VALUE_BYTES + self.input_bytes
    }

    pub fn count_output(&mut self, bytes: usize) -> Result<(), Failure> {
        spend(
            &mut self.output_bytes,
            bytes,
            MAX_OUTPUT_BYTES,
            "read more than 256 MiB from the host",
        )
    }
}

/// What [`Budget::memory`] grows by when this is sent.
pub(super) fn memory_for(json: &str) -> usize {
    values_in(json).min(MAX_VALUES) * VALUE_BYTES + json.len()
}

/// CEL's variables are gone when the call ends, so only those of one call count.
pub(super) fn check_variables(json: &str) -> Result<(), Failure> {
    if json.len() <= MAX_VALUES {
        return Ok(());
    }
    let excess = "gave an expression more than 500,000 values";
    spend(&mut values_in(json), 0, MAX_VALUES, excess)
}

fn values_in(json: &str) -> usize {
    count_values(json.as_bytes())
}

fn spend(used: &mut usize, amount: usize, limit: usize, excess: &str) -> Result<(), Failure> {
    *used += amount;
    if *used > limit {
        Err(Failure::new(
            FailureKind::Limit,
            format_args!("it {excess} in one run"),
        ))
    } else {
        Ok(())
    }
}
