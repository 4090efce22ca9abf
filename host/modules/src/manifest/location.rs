//! Places in files. They are looked up when an error needs one, so that reading records none.

use std::fmt;
use std::path::Path;
use std::sync::Arc;

use granit_parser::{Event, Marker};
use wasmit_admission::printable;

use super::yaml;

/// Shown as `file:line:column`.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Location {
    pub file: Arc<Path>,
    /// From 1, or 0 for the file as a whole.
    pub line: usize,
    /// In characters, from 1.
    pub column: usize,
}

impl Location {
    pub(crate) fn of_file(path: &Path) -> Self {
        Self {
            file: path.into(),
            line: 0,
            column: 0,
        }
    }

    /// The place of a line (from 1) and column (from 0) of the text that starts here.
    pub(super) fn advanced(&self, line: usize, column: usize) -> Self {
        let lines = line.saturating_sub(1);
        let first_column = if lines == 0 { self.column } else { 1 };
        Self {
            file: self.file.clone(),
            line: self.line + lines,
            column: first_column + column,
        }
    }

    pub(super) fn at(&self, marker: &Marker) -> Self {
        self.advanced(marker.line(), marker.col())
    }
}

impl fmt::Display for Location {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(&printable(&self.file.to_string_lossy()))?;
        match self.line {
            0 => Ok(()),
            line => write!(formatter, ":{line}:{}", self.column),
        }
    }
}

/// A collection that the search is inside of.
struct Level {
    is_map: bool,
    /// How many keys and values, or items, have begun.
    nodes: usize,
    /// Whether the current entry or item is on the path.
    on_path: bool,
}

/// The key or list item furthest along a path. Of duplicate keys it is the last, which counts.
pub(super) fn find(text: &str, start: &Location, path: &[String]) -> Location {
    let mut found = start.clone();
    let mut levels = Vec::<Level>::new();
    for (event, span) in yaml::events(text).map_while(Result::ok) {
        if event.is_node() {
            let depth = levels.len();
            let parent_on_path = depth < 2 || levels[depth - 2].on_path;
            match levels.last_mut() {
                None if path.is_empty() => return start.at(&span.start),
                None => found = start.at(&span.start),
                Some(level) if level.is_map && level.nodes % 2 == 1 => level.nodes += 1,
                Some(level) => {
                    let is_named = |token: &String| match level.is_map {
                        true => event.scalar().is_some_and(|(key, _)| key == token),
                        false => token.parse() == Ok(level.nodes),
                    };
                    level.on_path = parent_on_path && path.get(depth - 1).is_some_and(is_named);
                    level.nodes += 1;
                    if level.on_path {
                        found = start.at(&span.start);
                    }
                }
            }
        }
        match event {
            Event::MappingStart { .. } => levels.push(Level {
                is_map: true,
                nodes: 0,
                on_path: false,
            }),
            Event::SequenceStart { .. } => levels.push(Level {
                is_map: false,
                nodes: 0,
                on_path: false,
            }),
            Event::MappingEnd { .. } | Event::SequenceEnd { .. } => drop(levels.pop()),
            _ => {}
        }
    }
    found
}
