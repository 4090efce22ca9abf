//! Changing a case's `expect` in the text of a suite, leaving every other byte as it is.

use std::ops::Range;

use anyhow::{Context, Result, ensure};
use granit_parser::{Event, Parser, StructureStyle};
use wasmit_admission::object::{items, items_mut, remove, set, value};
use wasmit_document::Value;
use wasmit_modules::manifest::{self, to_yaml};

const BYTE_ORDER_MARK: char = '\u{feff}';
const TANGLED: &str =
    "its expectation shares YAML with another part of the suite; update it by hand";

/// Sets each key of the case's `expect`, or removes it for `None`.
pub(super) fn edit_expectation(
    text: &str,
    case: usize,
    edits: &[(&str, Option<Value>)],
) -> Result<String> {
    let mut wanted = parse(text)?;
    let wanted_case = items_mut(&mut wanted, &["cases"])
        .nth(case)
        .context(TANGLED)?;
    for (key, new) in edits {
        match new {
            Some(new) => set(wanted_case, &["expect", key], new.clone()),
            None => drop(remove(wanted_case, &["expect", key])),
        }
    }
    let whole = items(&wanted, &["cases"])
        .nth(case)
        .and_then(|case| case.get("expect"))
        .context(TANGLED)?;

    let body = text.trim_start_matches(BYTE_ORDER_MARK);
    let mut edited = body.to_owned();
    // Additions go first, so that the map is never empty on the way.
    let (additions, removals): (Vec<_>, Vec<_>) = edits.iter().partition(|(_, new)| new.is_some());
    for (key, new) in additions.into_iter().chain(removals) {
        let root = Node::parse(&edited)?;
        let case = root
            .entry("cases")
            .and_then(|(_, cases)| cases.children.get(case))
            .context(TANGLED)?;
        let (range, replacement) = match (case.entry("expect"), new) {
            (Some((_, expect)), Some(new)) if expect.is_block_map() => {
                expect.set(&edited, key, new)
            }
            (Some((_, expect)), None) if expect.is_block_map() => expect.remove(&edited, key),
            _ => case.set(&edited, "expect", whole),
        };
        let newline = if body.contains("\r\n") { "\r\n" } else { "\n" };
        edited.replace_range(range, &replacement.replace('\n', newline));
    }
    edited.insert_str(0, &text[..text.len() - body.len()]);
    // Anchors and merge keys can make an edit mean more than it says.
    ensure!(parse(&edited).is_ok_and(|actual| actual == wanted), TANGLED);
    Ok(edited)
}

fn parse(text: &str) -> Result<Value> {
    Ok(manifest::from_reader("the suite", text.as_bytes())
        .next()
        .context("the suite is empty")??
        .value)
}

/// A YAML node and where its text lies. A map's children are its keys and values in turn.
#[derive(Default)]
struct Node {
    range: Range<usize>,
    column: usize,
    scalar: String,
    is_map: bool,
    is_flow: bool,
    children: Vec<Node>,
}

impl Node {
    fn parse(text: &str) -> Result<Self> {
        let mut open = vec![Self::default()];
        for event in Parser::new_from_str(text) {
            let (event, span) = event?;
            let range = span
                .byte_range()
                .context("the YAML parser gave no position")?;
            let mut node = Self {
                range,
                column: span.start.col(),
                ..Self::default()
            };
            match event {
                Event::MappingStart { style, .. } | Event::SequenceStart { style, .. } => {
                    node.is_map = matches!(event, Event::MappingStart { .. });
                    node.is_flow = style == StructureStyle::Flow;
                    open.push(node);
                    continue;
                }
                Event::MappingEnd { .. } | Event::SequenceEnd { .. } => {
                    let closing = node.range.start;
                    node = open
                        .pop()
                        .context("the YAML parser closed what it had not opened")?;
                    // A block ends with its last value, so that the comments after it stay.
                    let last = node.children.last().filter(|_| !node.is_flow);
                    node.range.end = last.map_or(closing + 1, |last| last.range.end);
                }
                Event::Scalar { value, .. } => {
                    node.scalar = value.into_owned();
                    let key = open
                        .last()
                        .filter(|it| it.is_map)
                        .and_then(|it| it.children.last());
                    node.range.end = match key {
                        // A value that is left out ends with its key's colon.
                        Some(key) if node.range.is_empty() => key.range.end + 1,
                        _ => text[..node.range.end].trim_end().len(),
                    };
                }
                Event::Alias { .. } => {}
                _ => continue,
            }
            open.last_mut()
                .context("the YAML parser closed what it had not opened")?
                .children
                .push(node);
        }
        open.pop()
            .and_then(|stream| stream.children.into_iter().next())
            .context("the suite is empty")
    }

    fn is_block_map(&self) -> bool {
        self.is_map && !self.is_flow
    }

    fn entry(&self, key: &str) -> Option<(&Self, &Self)> {
        let pairs = self.children.as_chunks().0.iter().filter(|_| self.is_map);
        pairs
            .map(|[key, value]| (key, value))
            .find(|(found, _)| found.scalar == key)
    }

    /// The text to replace, and its replacement, to give this map an entry.
    fn set(&self, text: &str, key: &str, new: &Value) -> (Range<usize>, String) {
        let margin = format!(
            "\n{}",
            " ".repeat(self.children.first().map_or(0, |first| first.column))
        );
        let entry = match self.is_flow {
            true => format!("\"{key}\": {new}"),
            false => to_yaml(&value!({key: new}))
                .lines()
                .collect::<Vec<_>>()
                .join(&margin),
        };
        let last = self
            .children
            .last()
            .map_or(self.range.end, |last| last.range.end);
        match self.entry(key) {
            Some((key, value)) => (key.range.start..value.range.end, entry),
            None if self.is_flow => (last..last, format!(", {entry}")),
            None => (line_end(text, last)..line_end(text, last), margin + &entry),
        }
    }

    /// As [`Self::set`], to take the lines of an entry out of a block map.
    fn remove(&self, text: &str, key: &str) -> (Range<usize>, String) {
        let range = self.entry(key).map(|(key, value)| {
            let before = text[..key.range.start].trim_end_matches(' ');
            let before = before
                .strip_suffix("\r\n")
                .or(before.strip_suffix('\n'))
                .unwrap_or(before);
            before.len()..line_end(text, value.range.end)
        });
        (range.unwrap_or_default(), String::new())
    }
}

fn line_end(text: &str, from: usize) -> usize {
    text[from..]
        .find(['\r', '\n'])
        .map_or(text.len(), |offset| from + offset)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn deny(text: &str) -> Result<String> {
        edit_expectation(
            text,
            0,
            &[("denied", Some("refused".into())), ("patch", None)],
        )
    }

    #[test]
    fn comments_line_endings_and_other_entries_stay() {
        let before = "\u{feff}cases:\n- name: é # one\n  expect:\n    # two\n    warnings: [a] # three\n    patch:\n    - {op: remove}\n\n# four\n- name: b\n";
        let after = before.replace("patch:\n    - {op: remove}", "denied: refused");
        assert_eq!(deny(before).unwrap(), after);
        assert_eq!(
            deny(&before.replace('\n', "\r\n")).unwrap(),
            after.replace('\n', "\r\n")
        );
    }

    #[test]
    fn an_expectation_in_any_style_is_rewritten() {
        for expect in [
            "",
            "\n  expect:",
            "\n  expect: {patch: []}",
            "\n  expect:\n    denied: |\n      old",
        ] {
            let after = deny(&format!("cases:\n- name: a{expect}\n- name: b\n")).unwrap();
            assert_eq!(
                after, "cases:\n- name: a\n  expect:\n    denied: refused\n- name: b\n",
                "{expect}"
            );
        }
        let flow = deny("cases: [{name: a}]").unwrap();
        assert_eq!(
            flow,
            r#"cases: [{name: a, "expect": {"denied":"refused"}}]"#
        );
    }

    #[test]
    fn an_edit_that_would_change_another_case_is_refused() {
        let shared = "cases:\n- expect: &same\n    patch: []\n- expect: *same\n";
        assert_eq!(deny(shared).unwrap_err().to_string(), TANGLED);
    }
}
