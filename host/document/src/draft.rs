//! One run's view of the object: its reads, its edits, and the record of both.

use std::time::Instant;

use crate::adopt::{Newcomers, adopt, is_unchanged};
use crate::collections::Item;
use crate::field::Segment;
use crate::footprint::Aspect;
use crate::identity::Identity;
use crate::value::present;
use crate::{EditError, Field, Footprint, Intent, List, MAX_FIELD_DEPTH, Map, Step, Value};

/// Every method takes a field to start from and the steps down from it. An edit creates missing
/// parents, and one that fails changes nothing.
pub struct Draft {
    pub(crate) original: Value,
    pub(crate) root: Value,
    pub(crate) footprint: Footprint,
    /// By the `copy` and `move` operations of JSON patches.
    pub(crate) copied_bytes: usize,
    pub(crate) deadline: Deadline,
}

/// Ends an edit of many parts, each of which may have to go over a whole collection.
#[derive(Clone, Copy)]
pub(crate) struct Deadline(Option<Instant>);

impl Deadline {
    /// Most edits have too few parts ever to look at the clock.
    pub fn check(self, parts_done: usize) -> Edited {
        match self.0 {
            Some(deadline) if parts_done % 32 == 31 && Instant::now() >= deadline => {
                Err(EditError::OutOfTime)
            }
            _ => Ok(()),
        }
    }
}

type Edited<T = ()> = Result<T, EditError>;

impl Draft {
    /// `original` is the request's object, and `current` the version of it that the run starts on.
    pub fn new(original: Value, current: Value) -> Self {
        Self {
            original,
            root: current,
            footprint: Footprint::default(),
            copied_bytes: 0,
            deadline: Deadline(None),
        }
    }

    /// Makes a long merge or JSON patch fail once this time has passed.
    pub fn until(mut self, deadline: Instant) -> Self {
        self.deadline = Deadline(Some(deadline));
        self
    }

    pub fn finish(self) -> (Value, Footprint) {
        (self.root, self.footprint)
    }

    /// The object, without recording a read.
    pub fn unrecorded(&self) -> &Value {
        &self.root
    }

    pub fn footprint(&self) -> &Footprint {
        &self.footprint
    }

    /// Reads a value and everything in it.
    pub fn read(&mut self, base: &Field, steps: &[Step]) -> Option<&Value> {
        self.read_aspect(base, steps, |_| Aspect::Whole)
    }

    /// Reads a scalar, the length of a list, or the fact that a map is there.
    pub fn peek(&mut self, base: &Field, steps: &[Step]) -> Option<&Value> {
        self.read_aspect(base, steps, |value| match value {
            Some(Value::List(_)) => Aspect::Members,
            _ => Aspect::Kind,
        })
    }

    /// Reads which keys or items a collection has.
    pub fn members(&mut self, base: &Field, steps: &[Step]) -> Option<&Value> {
        self.read_aspect(base, steps, |_| Aspect::Members)
    }

    /// Reads which items a list has, and gives their fields.
    pub fn items(&mut self, list: &Field) -> Vec<Field> {
        let items = self
            .members(list, &[])
            .and_then(Value::as_list)
            .map(List::items)
            .unwrap_or_default();
        items
            .iter()
            .enumerate()
            .map(|(index, item)| list.item(item, index))
            .collect()
    }

    /// The name of a location, for a message.
    pub fn describe(&mut self, base: &Field, steps: &[Step]) -> String {
        let (field, rest) = self.locate(base, steps);
        rest.iter()
            .fold(field.to_string(), |name, step| name + &step.to_string())
    }

    pub fn set(&mut self, base: &Field, steps: &[Step], value: &Value) -> Edited {
        self.edit_at(base, steps, Some(value), |draft, field| {
            draft.write(field, value, Intent::Explicit)
        })
    }

    pub fn set_if_unset(&mut self, base: &Field, steps: &[Step], value: &Value) -> Edited {
        let (field, rest) = self.locate(base, steps);
        if let ([], Some(found)) = (rest, present(field.get(&self.root))) {
            self.footprint.yield_default(&field, found, value);
            self.footprint.touched(field, Aspect::Whole);
            return Ok(());
        }
        self.edit_at(&field, rest, Some(value), |draft, field| {
            draft.write(field, value, Intent::Default)
        })
    }

    pub fn remove(&mut self, base: &Field, steps: &[Step]) -> Edited {
        let (field, []) = self.locate(base, steps) else {
            return Ok(());
        };
        if field.depth() == 0 {
            return Err(EditError::RemovesRoot);
        }
        field.remove(&mut self.root);
        self.footprint.wrote(field, Aspect::Whole, Intent::Explicit);
        Ok(())
    }

    /// Inserts before `index`, or with none at the end.
    pub fn insert(
        &mut self,
        base: &Field,
        steps: &[Step],
        index: Option<usize>,
        value: &Value,
    ) -> Edited {
        self.edit_at(base, steps, None, |draft, list| {
            let item = draft.insert_item(list, index, value)?;
            draft.footprint.wrote(item, Aspect::Whole, Intent::Explicit);
            Ok(())
        })
    }

    fn read_aspect(
        &mut self,
        base: &Field,
        steps: &[Step],
        aspect: fn(Option<&Value>) -> Aspect,
    ) -> Option<&Value> {
        let (field, []) = self.locate(base, steps) else {
            return None;
        };
        let value = field.get(&self.root);
        self.footprint.read(field, aspect(value));
        value
    }

    /// Follows steps as far as a field can name them: keys always, items only if they exist.
    /// Returns that field and the steps that are left.
    pub(crate) fn locate<'s>(&mut self, base: &Field, steps: &'s [Step]) -> (Field, &'s [Step]) {
        let mut field = base.clone();
        let mut value = if steps.is_empty() {
            None
        } else {
            base.get(&self.root)
        };
        for (taken, step) in steps.iter().enumerate() {
            if let Step::Key(key) = step {
                (field, value) = (
                    field.child(key.clone()),
                    value.and_then(|value| value.get(key)),
                );
                continue;
            }
            self.footprint
                .touched(field.clone(), Aspect::Selection(Box::new(step.clone())));
            let list = value.and_then(Value::as_list);
            let Some((list, position)) =
                list.and_then(|list| Some((list, step.position_in(list)?)))
            else {
                return (field, &steps[taken..]);
            };
            (field, value) = (
                field.item(&list.items()[position], position),
                list.get(position),
            );
        }
        (field, &[])
    }

    /// Makes an edit at a location, first adding the list items that are missing on the way. `last`
    /// is the value that the final step is about to get, from which a new item takes its identity.
    /// `edit` has to fail before it changes anything, or not at all.
    pub(crate) fn edit_at(
        &mut self,
        base: &Field,
        steps: &[Step],
        last: Option<&Value>,
        edit: impl FnOnce(&mut Self, &Field) -> Edited,
    ) -> Edited {
        if base.depth() + steps.len() > MAX_FIELD_DEPTH {
            return Err(EditError::TooDeep);
        }
        let (mut field, mut rest) = self.locate(base, steps);
        // Keeping a version to go back to makes the edit copy every parent, so the usual case does not.
        if rest.is_empty() && field.depth() > 0 {
            return edit(self, &field).inspect_err(|error| self.depend_on_cause(error));
        }
        self.atomically(|draft| {
            while let [step, after @ ..] = rest {
                let (index, start) = match (step, last.filter(|_| after.is_empty())) {
                    (Step::Item(fields), _) => (None, fields),
                    (Step::Index(index), last) => (Some(*index), last.unwrap_or(&Value::Null)),
                    (Step::Key(_), _) => unreachable!("locate never stops at a key"),
                };
                let item = draft.insert_item(&field, index, start)?;
                (field, rest) = draft.locate(&item, after);
            }
            edit(draft, &field)
        })
    }

    /// Undoes everything that `edit` did if it fails.
    pub(crate) fn atomically(&mut self, edit: impl FnOnce(&mut Self) -> Edited) -> Edited {
        let before = self.root.clone();
        let result = edit(self).and_then(|()| match (&before, &self.root) {
            // An object stays an object, so that matching and the reply can rely on it.
            (Value::Map(_), after) if after.as_map().is_none() => {
                Err(EditError::wrong_kind(&Field::default(), after, "a map"))
            }
            _ => Ok(()),
        });
        if let Err(error) = &result {
            self.root = before;
            self.depend_on_cause(error);
        }
        result
    }

    /// Another policy may yet remove the cause of a failed edit.
    fn depend_on_cause(&mut self, error: &EditError) {
        match error {
            EditError::WrongKind { field, .. } | EditError::PastTheEnd { list: field, .. } => {
                self.footprint.touched(field.clone(), Aspect::Members);
            }
            EditError::InOperation { cause, .. } => self.depend_on_cause(cause),
            _ => {}
        }
    }

    pub(crate) fn write(&mut self, field: &Field, value: &Value, intent: Intent) -> Edited {
        self.footprint.wrote(field.clone(), Aspect::Whole, intent);
        let current = field.get(&self.root);
        let adopted = adopt(field, current.or_else(|| field.get(&self.original)), value);
        if !current.is_some_and(|current| is_unchanged(current, &adopted)) {
            *slot(field, &mut self.root)? = adopted;
        }
        Ok(())
    }

    pub(crate) fn insert_item(
        &mut self,
        list: &Field,
        index: Option<usize>,
        value: &Value,
    ) -> Edited<Field> {
        if list.depth() >= MAX_FIELD_DEPTH {
            return Err(EditError::TooDeep);
        }
        let items = match present(list.get(&self.root)) {
            None => &[],
            Some(Value::List(items)) => items.items(),
            Some(other) => return Err(EditError::wrong_kind(list, other, "a list")),
        };
        if let Some(index) = index {
            // A policy that asks for a position may want it back once the item has been pushed along.
            let position = Aspect::Selection(Box::new(Step::Index(index)));
            self.footprint.touched(list.clone(), position);
        }
        let (index, length) = (index.unwrap_or(items.len()), items.len());
        if index > length {
            return Err(EditError::PastTheEnd {
                list: list.clone(),
                index,
                length,
            });
        }
        let id = Newcomers::to(list, items, &self.original).id_for(Identity::of(list, value));
        let field = list.item(
            &Item {
                id,
                value: value.clone(),
            },
            index,
        );
        let item = Item {
            id,
            value: adopt(&field, field.get(&self.original), value),
        };
        match slot(list, &mut self.root)? {
            Value::List(items) => items.items_mut().insert(index, item),
            unset => *unset = Value::List(List::from_items(vec![item])),
        }
        Ok(field)
    }
}

/// The place of a field's value, with any missing maps on the way made and `null` in a new one.
pub(crate) fn slot<'a>(field: &Field, root: &'a mut Value) -> Edited<&'a mut Value> {
    let Some((parent, Segment::Key(key))) = field.split_last() else {
        return field
            .get_mut(root)
            .ok_or_else(|| EditError::Missing(field.clone()));
    };
    let holder = slot(parent, root)?;
    if holder.is_null() {
        *holder = Value::Map(Map::default());
    }
    match holder {
        Value::Map(map) => Ok(map.entries_mut().slot(key)),
        other => Err(EditError::wrong_kind(parent, other, "a map")),
    }
}
