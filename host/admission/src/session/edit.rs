//! The `edit` interface.

use wasmit_document::{Draft, Field, Intent, Step, Value};

use super::{Path, Place, Session};
use crate::{Failure, Phase};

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
        self.budget.count_input(edit.bytes())?;
        Ok(match start {
            _ if self.phase() == Phase::Validate => {
                Err("only mutate may edit the object".to_owned())
            }
            Place::Object(field) => edit.apply(&mut self.draft, &field, &path.steps),
            Place::Fixed(_) if self.surroundings.request.object.is_none() => {
                Err("a DELETE has no object to edit".to_owned())
            }
            Place::Fixed(_) => Err("only the object under review can be edited".to_owned()),
        })
    }
}

impl Edit<'_> {
    fn apply(self, draft: &mut Draft, base: &Field, steps: &[Step]) -> Result<(), String> {
        let parse =
            |json| Value::parse(json).map_err(|error| format!("the value is not JSON: {error}"));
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

    fn bytes(self) -> usize {
        match self {
            Self::Remove => 0,
            Self::Difference { before, after } => before.len() + after.len(),
            Self::Set(json)
            | Self::SetIfUnset(json)
            | Self::Insert(_, json)
            | Self::Append(json)
            | Self::Merge(json)
            | Self::MergeIfUnset(json)
            | Self::JsonPatch(json) => json.len(),
        }
    }
}
