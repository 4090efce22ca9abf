//! RFC 6902, made safe to repeat.

use builtin_common::Pointer;
use wasmit_sdk::prelude::*;

use crate::additions::{self, Row};
use crate::operation::{Op, Operation, put};

/// Applies the whole patch, or none of it if a `test` fails.
pub fn apply(patch: &[Operation], root: &Path) -> Result<()> {
    // Tests run first where they can, so that a skipped patch has neither read nor written more.
    let mut late_tests = Vec::new();
    for (number, test) in patch
        .iter()
        .enumerate()
        .filter(|(_, operation)| operation.op == Op::Test)
    {
        if patch[..number]
            .iter()
            .any(|earlier| may_change(earlier, &test.path))
        {
            late_tests.push(number);
        } else if !test.holds(root)? {
            return Ok(());
        }
    }
    let before: Option<Json> = if late_tests.is_empty() {
        None
    } else {
        root.get()?
    };

    let mut run = Run {
        patch,
        root,
        is_held: vec![None; patch.len()],
    };
    for (number, operation) in patch.iter().enumerate() {
        if late_tests.contains(&number) && !operation.holds(root)? {
            return root.apply_difference(&root.get()?, &before);
        }
        run.edit(number)
            .map_err(|error| format!("jsonPatch[{number}] at {}: {error}", operation.path))?;
    }
    Ok(())
}

fn may_change(operation: &Operation, field: &Pointer) -> bool {
    let reaches = |pointer: &Pointer| match pointer.split_last() {
        // It can shift the list's other items.
        Some((list, last)) if last == "-" || Pointer::position(last).is_some() => {
            list.overlaps(field)
        }
        _ => pointer.overlaps(field),
    };
    operation.op != Op::Test
        && (reaches(&operation.path) || operation.from.as_ref().is_some_and(reaches))
}

struct Run<'a> {
    patch: &'a [Operation],
    root: &'a Path,
    /// For each addition to a list whose row has been looked for, whether it was there.
    is_held: Vec<Option<bool>>,
}

impl Run<'_> {
    fn edit(&mut self, number: usize) -> Result<()> {
        let operation = &self.patch[number];
        if operation.op != Op::Test && operation.value.is_some() {
            operation.require_container(self.root)?;
        }
        match (operation.op, &operation.value, &operation.from) {
            (Op::Add, Some(value), _) if !self.list_holds(number, value)? => {
                operation.add(self.root, value)
            }
            (Op::Remove | Op::Replace, value, _) => {
                put(&operation.path.resolve(self.root), value.as_ref())
            }
            (Op::Move | Op::Copy, _, Some(from)) => {
                let source = from.resolve(self.root);
                let Some(value) = source.get::<Json>()? else {
                    return Ok(());
                };
                if operation.op == Op::Move {
                    source.remove()?;
                }
                match self.list_holds(number, &value)? {
                    true => Ok(()),
                    false => operation.add(self.root, &value),
                }
            }
            _ => Ok(()),
        }
    }

    /// Whether the operation adds to a list that already has its value.
    fn list_holds(&mut self, number: usize, value: &Json) -> Result<bool> {
        let operation = &self.patch[number];
        let (Some((list, _)), [.., name, _]) = (operation.list(self.root), operation.path.tokens())
        else {
            return Ok(false);
        };
        if let Some(is_held) = additions::has_namesake(value, &list, name)?.or(self.is_held[number])
        {
            return Ok(is_held);
        }
        if operation.op != Op::Add {
            return additions::are_in(&[value.parse()?], &list, name);
        }
        let row = Row::starting_at(self.patch, number)?;
        let is_held = row.is_in(&list, name)?;
        for member in row.operations {
            self.is_held[member] = Some(is_held);
        }
        Ok(is_held)
    }
}
