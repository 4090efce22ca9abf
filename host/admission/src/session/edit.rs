//! The `edit` interface.

use std::time::Instant;

use wasmit_document::{Draft, Field, Intent, Step, Value};

use super::budget::memory_for;
use super::{Path, Place, Session};
use crate::{Failure, FailureKind, Phase};

/// Less text than this takes at most a few MiB.
const LARGE_BYTES: usize = 16 << 10;

/// Each text is JSON.
#[derive(Clone, Copy, Debug)]
pub enum Edit<'a> {
    Set(&'a str),
    SetIfUnset(&'a str),
    Remove,
    Insert(u32, &'a str),
    Append(&'a str),
    Merge(&'a str),
    MergeIfUnset(&'a str),
    JsonPatch(&'a str),
    Difference { before: &'a str, after: &'a str },
}

impl Session {
    pub fn edit(&mut self, path: &Path, edit: Edit<'_>) -> Result<Result<(), String>, Failure> {
        let start = self.begin(path.origin, &path.steps)?;
        self.budget.count_edit()?;
        for json in edit.texts() {
            self.budget.count_input(json)?;
        }
        let result = match start {
            _ if self.phase() == Phase::Validate => {
                Err("only mutate may edit the object".to_owned())
            }
            Place::Object(field) => {
                edit.apply(&mut self.draft, &field, &path.steps, &mut self.last_value)
            }
            Place::Fixed(_) if self.surroundings.request.object.is_none() => {
                Err("a DELETE has no object to edit".to_owned())
            }
            Place::Fixed(_) => Err("only the object under review can be edited".to_owned()),
        };
        if result.is_err() && Instant::now() >= self.deadline {
            return Err(Failure::new(
                FailureKind::Timeout,
                "an edit ran out of time",
            ));
        }
        Ok(result)
    }
}

impl<'a> Edit<'a> {
    fn apply(
        self,
        draft: &mut Draft,
        base: &Field,
        steps: &[Step],
        last_value: &mut Value,
    ) -> Result<(), String> {
        let mut parse = |json| {
            if last_value.source_text() != Some(json) {
                *last_value = Value::parse(json)
                    .map_err(|error| format!("the value is not JSON: {error}"))?;
            }
            Ok::<_, String>(last_value.clone())
        };
        let result = match self {
            Self::Set(json) => draft.set(base, steps, &parse(json)?),
            Self::SetIfUnset(json) => draft.set_if_unset(base, steps, &parse(json)?),
            Self::Remove => draft.remove(base, steps),
            Self::Insert(index, json) => {
                draft.insert(base, steps, Some(index as usize), &parse(json)?)
            }
            Self::Append(json) => draft.insert(base, steps, None, &parse(json)?),
            Self::Merge(json) => draft.merge(base, steps, &parse(json)?, Intent::Explicit),
            Self::MergeIfUnset(json) => draft.merge(base, steps, &parse(json)?, Intent::Default),
            Self::JsonPatch(json) => draft.json_patch(base, steps, &parse(json)?),
            Self::Difference { before, after } => {
                draft.apply_difference(base, steps, &parse(before)?, &parse(after)?)
            }
        };
        result.map_err(|error| error.to_string())
    }

    /// About how much of the host's memory it will take, if that is enough to ask for beforehand.
    pub fn large_memory(self) -> Option<usize> {
        let is_large = self.texts().any(|json| json.len() > LARGE_BYTES);
        is_large.then(|| self.texts().map(memory_for).sum())
    }

    fn texts(self) -> impl Iterator<Item = &'a str> {
        let texts = match self {
            Self::Remove => [None, None],
            Self::Difference { before, after } => [Some(before), Some(after)],
            Self::Set(json)
            | Self::SetIfUnset(json)
            | Self::Insert(_, json)
            | Self::Append(json)
            | Self::Merge(json)
            | Self::MergeIfUnset(json)
            | Self::JsonPatch(json) => [Some(json), None],
        };
        texts.into_iter().flatten()
    }
}
