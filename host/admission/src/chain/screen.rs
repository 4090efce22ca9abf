//! A run's changes on their way into the object, with some of them taken back.

use wasmit_document::{Change, Field, Value, changes};

use crate::{DropReason, DroppedEdit};

pub(super) struct Screen<'a> {
    before: &'a Value,
    after: Value,
    changes: Vec<Change>,
    dropped: Vec<DroppedEdit>,
}

impl<'a> Screen<'a> {
    pub fn new(before: &'a Value, after: Value) -> Self {
        let changes = if before.is_same_collection(&after) {
            Vec::new()
        } else {
            changes(before, &after)
        };
        Self {
            before,
            after,
            changes,
            dropped: Vec::new(),
        }
    }

    /// The object that the run started on.
    pub fn before(&self) -> &'a Value {
        self.before
    }

    pub fn changes(&self) -> &[Change] {
        &self.changes
    }

    /// Takes back the changes that `should_drop` picks, and whatever lies inside them. It is also
    /// told whether a change lies inside a list item that this run added.
    pub fn drop_where(
        &mut self,
        reason: DropReason,
        mut should_drop: impl FnMut(&Change, bool) -> bool,
    ) {
        let mut picked: Vec<&Change> = Vec::new();
        let mut new_item: Option<&Field> = None;
        for change in &self.changes {
            if picked
                .last()
                .is_some_and(|outer| !outer.is_reordering && change.field.is_within(&outer.field))
            {
                continue;
            }
            new_item = new_item.filter(|item| change.field.is_within(item));
            if should_drop(change, new_item.is_some()) {
                picked.push(change);
            } else if change.adds_item() {
                new_item.get_or_insert(&change.field);
            }
        }
        if picked.is_empty() {
            return;
        }
        // From the back, where removing from a map or a list is cheapest.
        for change in picked.iter().rev() {
            change.revert(&mut self.after, self.before);
        }
        self.dropped.extend(picked.iter().map(|change| DroppedEdit {
            field: change.field.clone(),
            reason,
        }));
        self.changes = changes(self.before, &self.after);
    }

    pub fn finish(self) -> (Value, Vec<Change>, Vec<DroppedEdit>) {
        // Keeping the very same version lets later checks see at once that nothing changed.
        let object = if self.changes.is_empty() {
            self.before.clone()
        } else {
            self.after
        };
        (object, self.changes, self.dropped)
    }
}
