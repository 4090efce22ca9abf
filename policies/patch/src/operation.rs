//! One operation of `jsonPatch`.

use builtin_common::{Fields, Pointer};
use wasmit_sdk::prelude::*;

pub const CONTAINER_LISTS: &[&str] = &["containers", "initContainers", "ephemeralContainers"];

#[derive(Deserialize, JsonSchema)]
pub struct Operation {
    /// What to do.
    pub op: Op,
    /// A JSON pointer to the field. In a key, write / as ~1 and ~ as ~0.
    pub path: Pointer,
    /// For add, replace and test. `null` stands for an unset field.
    pub value: Option<Json>,
    /// For move and copy: a JSON pointer to the source.
    pub from: Option<Pointer>,
}

#[derive(Clone, Copy, PartialEq, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Op {
    Add,
    Remove,
    Replace,
    Move,
    Copy,
    Test,
}

/// Where in a list an operation adds.
#[derive(Clone, Copy, PartialEq)]
pub enum Position {
    Before(u32),
    End,
}

impl Operation {
    pub fn check(&self) -> Result<(), &'static str> {
        let needs_from = matches!(self.op, Op::Move | Op::Copy);
        let moves_into_itself = self.op == Op::Move
            && self
                .from
                .as_ref()
                .is_some_and(|from| self.path.tokens().starts_with(from.tokens()));
        if needs_from != self.from.is_some() {
            Err("move and copy need `from`, and no other operation takes it")
        } else if self.value.is_some() && (needs_from || self.op == Op::Remove) {
            Err("only add, replace and test take a `value`")
        } else if self.op == Op::Add && self.value.is_none() {
            Err("add needs a `value` other than null")
        } else if self.op != Op::Test && self.path.tokens().is_empty() {
            Err("`path` is empty, and the whole object cannot be replaced")
        } else if self.position() == Some(Position::End)
            && matches!(self.op, Op::Remove | Op::Replace | Op::Test)
        {
            Err("`-` is the place after a list's last item, where one can only add")
        } else if moves_into_itself {
            Err("a value cannot move into itself")
        } else {
            Ok(())
        }
    }

    /// What the last token of the path means, if its parent is a list.
    pub fn position(&self) -> Option<Position> {
        match self.path.tokens().last()?.as_str() {
            "-" => Some(Position::End),
            token => Pointer::position(token).map(Position::Before),
        }
    }

    /// The list that the path points into, if it does.
    pub fn list(&self, root: &Path) -> Option<(Path, Position)> {
        let position = self.position()?;
        Some((self.path.split_last()?.0.resolve_list(root)?, position))
    }

    /// Refuses to write into a container that is not there. Creating it as a missing parent would
    /// leave it without a name, and the API server's error would not point to the policy.
    pub fn require_container(&self, root: &Path) -> Result<()> {
        let mut inner = self.path.clone();
        while let Some((parent, _)) = inner.split_last() {
            if let [.., list, index] = parent.tokens()
                && CONTAINER_LISTS.contains(&list.as_str())
                && Pointer::position(index).is_some()
                && !parent.resolve(root).is_set()
            {
                return Err(format!(
                    "there is no container at {parent}: guard the patch with a `test`"
                )
                .into());
            }
            inner = parent;
        }
        Ok(())
    }

    /// Whether a `test` passes.
    pub fn holds(&self, root: &Path) -> Result<bool> {
        let expected: Option<Value> = self.value.as_ref().map(Json::parse).transpose()?;
        Ok(self.path.resolve(root).get()? == expected)
    }

    /// Puts a value at the path, as `add` does.
    pub fn add(&self, root: &Path, value: &Json) -> Result<()> {
        match self.list(root) {
            Some((list, Position::End)) => list.append(value),
            Some((list, Position::Before(index))) => list.insert(index, value),
            None => {
                let field = self.path.resolve(root);
                let name = self.path.tokens().last().map(String::as_str);
                if !matches!(name, Some("labels" | "annotations"))
                    || !value.as_str().starts_with('{')
                {
                    return field.set(value);
                }
                let entries: Fields = value.parse()?;
                entries
                    .iter()
                    .try_for_each(|(key, value)| put(&field.key(key), Some(value)))
            }
        }
    }
}

/// Sets a field, or for `null` removes it: the API server stores no `null`, so writing one would
/// be a change on every request.
pub fn put(field: &Path, value: Option<&Json>) -> Result<()> {
    match value.filter(|value| value.as_str() != "null") {
        Some(value) => field.set(value),
        None => field.remove(),
    }
}
