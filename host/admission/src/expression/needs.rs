//! The parts of its variables that an expression names, found from its syntax.

use std::collections::BTreeMap;

use cel::IdedExpr;
use cel::common::ast::operators::{INDEX, OPT_INDEX, OPT_SELECT};
use cel::common::ast::{EntryExpr, Expr, LiteralValue};
use wasmit_document::{Draft, Field, Text};

/// A tree of keys. A leaf that is not whole is one that `has()` only tests for.
#[derive(Clone, Default)]
pub(super) struct Needs {
    pub is_whole: bool,
    parts: BTreeMap<Text, Needs>,
}

impl Needs {
    /// The top level is the variables.
    pub fn of(expression: &IdedExpr) -> Self {
        let mut needs = Self::default();
        needs.collect(&expression.expr);
        needs
    }

    pub fn part(&self, key: &str) -> Option<&Self> {
        self.parts.get(key)
    }

    pub fn parts(&self) -> impl Iterator<Item = (&Text, &Self)> {
        self.parts.iter()
    }

    pub fn record_reads(&self, field: &Field, draft: &mut Draft) {
        if self.is_whole {
            draft.read(field, &[]);
            return;
        }
        // Selecting from a missing parent is an error, so whether each parent is there matters too.
        draft.peek(field, &[]);
        for (key, needs) in &self.parts {
            needs.record_reads(&field.child(key.clone()), draft);
        }
    }

    fn collect(&mut self, expression: &Expr) {
        if let Some(keys) = selection(expression) {
            self.descend(keys).is_whole = true;
            return;
        }
        let children: Vec<&IdedExpr> = match expression {
            Expr::Select(test) => match selection(&test.operand.expr) {
                Some(keys) => {
                    self.descend(keys).descend(vec![&test.field]);
                    return;
                }
                None => vec![&test.operand],
            },
            Expr::Call(call) => call
                .target
                .as_deref()
                .into_iter()
                .chain(&call.args)
                .collect(),
            Expr::Comprehension(each) => {
                vec![
                    &each.iter_range,
                    &each.accu_init,
                    &each.loop_cond,
                    &each.loop_step,
                    &each.result,
                ]
            }
            Expr::List(list) => list.elements.iter().collect(),
            Expr::Map(map) => map
                .entries
                .iter()
                .flat_map(|entry| entry_parts(&entry.expr))
                .collect(),
            Expr::Struct(message) => message
                .entries
                .iter()
                .flat_map(|entry| entry_parts(&entry.expr))
                .collect(),
            Expr::Ident(_) | Expr::Literal(_) | Expr::Unspecified => Vec::new(),
        };
        children
            .into_iter()
            .for_each(|child| self.collect(&child.expr));
    }

    fn descend(&mut self, keys: Vec<&str>) -> &mut Self {
        keys.into_iter().fold(self, |needs, key| {
            needs.parts.entry(key.into()).or_default()
        })
    }
}

/// The variable and keys of `a.b`, `a.?b` or `a["b"]`, to any depth.
fn selection(expression: &Expr) -> Option<Vec<&str>> {
    let (operand, key) = match expression {
        Expr::Ident(name) => return Some(vec![name.trim_start_matches('.')]),
        Expr::Select(select) if !select.test => (&*select.operand, select.field.as_str()),
        Expr::Call(call) if [INDEX, OPT_INDEX, OPT_SELECT].contains(&call.func_name.as_str()) => {
            match &call.args[..] {
                [
                    operand,
                    IdedExpr {
                        expr: Expr::Literal(LiteralValue::String(key)),
                        ..
                    },
                ] => (operand, key.inner()),
                _ => return None,
            }
        }
        _ => return None,
    };
    let mut keys = selection(&operand.expr)?;
    keys.push(key);
    Some(keys)
}

fn entry_parts(entry: &EntryExpr) -> Vec<&IdedExpr> {
    match entry {
        EntryExpr::MapEntry(entry) => vec![&entry.key, &entry.value],
        EntryExpr::StructField(field) => vec![&field.value],
    }
}
