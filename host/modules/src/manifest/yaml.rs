//! Builds a value from YAML's events: collections, anchors and merge keys.

use std::collections::HashMap;

use granit_parser::{Event, Options, Parser, StrInput};
use wasmit_document::{Map, Text, Value};

use super::scalar::Scalar;
use super::{Location, ManifestError};

/// As deep as the API server lets an object be.
const MAX_DEPTH: usize = 10_000;
/// What a document's aliases may add to it: ten times the largest object that a cluster takes.
const MAX_ALIASED_BYTES: usize = 32 << 20;
/// What a node counts for beside its text.
const NODE_BYTES: usize = 16;

pub(super) fn events(text: &str) -> Parser<'_, StrInput<'_>> {
    let mut options = Options::default();
    options.emit_comments = false;
    options.flow_nesting_limit = MAX_DEPTH;
    options.block_nesting_limit = MAX_DEPTH;
    Parser::new_from_str_with_options(text, options)
}

pub(super) fn parse(text: &str, start: &Location) -> Result<Value, ManifestError> {
    let mut builder = Builder::default();
    for event in events(text) {
        let (event, span) = event.map_err(|error| ManifestError {
            location: start.at(error.marker()),
            message: format!("invalid YAML: {}", error.info()),
        })?;
        builder.take(event).map_err(|message| ManifestError {
            location: start.at(&span.start),
            message,
        })?;
    }
    Ok(builder.root.unwrap_or(Value::Null))
}

#[derive(Default)]
struct Builder {
    root: Option<Value>,
    open: Vec<Open>,
    anchors: HashMap<usize, Node>,
    aliased_bytes: usize,
}

#[derive(Clone)]
struct Node {
    content: Content,
    /// Roughly its size with every alias written out.
    bytes: usize,
}

#[derive(Clone)]
enum Content {
    Scalar(Scalar),
    Collection(Value),
}

/// A collection whose end is yet to come.
struct Open {
    entries: Entries,
    anchor: usize,
    bytes: usize,
}

enum Entries {
    List(Vec<Value>),
    /// With the key that waits for its value.
    Map(Map, Option<Key>),
}

enum Key {
    Name(Text),
    Merge,
}

impl Builder {
    fn take(&mut self, event: Event<'_>) -> Result<(), String> {
        let anchor = event.anchor_id().unwrap_or(0);
        let mut open = |entries| {
            self.open.push(Open {
                entries,
                anchor,
                bytes: NODE_BYTES,
            })
        };
        match event {
            Event::DocumentStart { .. } if self.root.is_some() => {
                return Err(
                    "kubectl ignores what follows `...`: start a document with `---`".to_owned(),
                );
            }
            Event::SequenceStart { .. } => open(Entries::List(Vec::new())),
            Event::MappingStart { .. } => open(Entries::Map(Map::default(), None)),
            Event::SequenceEnd { .. } | Event::MappingEnd { .. } => {
                let Open {
                    entries,
                    anchor,
                    bytes,
                } = self.open.pop().expect("the parser pairs starts and ends");
                let value = match entries {
                    Entries::List(items) => Value::List(items.into_iter().collect()),
                    Entries::Map(map, _) => Value::Map(map),
                };
                self.add(
                    Node {
                        content: Content::Collection(value),
                        bytes,
                    },
                    anchor,
                )?;
            }
            Event::Scalar {
                value, style, tag, ..
            } => {
                let text = if style.is_omitted() { "" } else { &value };
                let scalar = Scalar::new(text, style.is_plain(), tag.as_deref())?;
                self.add(
                    Node {
                        content: Content::Scalar(scalar),
                        bytes: NODE_BYTES + text.len(),
                    },
                    anchor,
                )?;
            }
            Event::Alias { anchor_id, .. } => {
                let node = self
                    .anchors
                    .get(&anchor_id)
                    .ok_or("an alias is inside its own anchor")?
                    .clone();
                self.aliased_bytes += node.bytes;
                if self.aliased_bytes > MAX_ALIASED_BYTES {
                    return Err(format!(
                        "the document's aliases expand to over {} MiB",
                        MAX_ALIASED_BYTES >> 20
                    ));
                }
                self.add(node, 0)?;
            }
            _ => {}
        }
        Ok(())
    }

    fn add(&mut self, node: Node, anchor: usize) -> Result<(), String> {
        if anchor != 0 {
            self.anchors.insert(anchor, node.clone());
        }
        let Some(parent) = self.open.last_mut() else {
            self.root = Some(node.content.into_value()?);
            return Ok(());
        };
        parent.bytes += node.bytes;
        match &mut parent.entries {
            Entries::List(items) => items.push(node.content.into_value()?),
            Entries::Map(map, key) => match key.take() {
                None => *key = Some(node.content.into_key()?),
                Some(Key::Name(name)) => drop(map.insert(name, node.content.into_value()?)),
                Some(Key::Merge) => merge(map, &node.content.into_value()?)?,
            },
        }
        Ok(())
    }
}

impl Content {
    fn into_value(self) -> Result<Value, String> {
        match self {
            Self::Scalar(scalar) => scalar.into_value(),
            Self::Collection(value) => Ok(value),
        }
    }

    fn into_key(self) -> Result<Key, String> {
        match self {
            Self::Scalar(Scalar::Merge) => Ok(Key::Merge),
            Self::Scalar(scalar) => scalar.into_key().map(Key::Name),
            Self::Collection(_) => {
                Err("a key cannot be a map or a list; is `{{ ... }}` here a template that was not rendered?".to_owned())
            }
        }
    }
}

/// Unlike in the YAML specification, kubectl lets `<<` overwrite the keys that come before it.
fn merge(map: &mut Map, merged: &Value) -> Result<(), String> {
    let sources = merged
        .as_list()
        .map_or_else(|| vec![merged], |list| list.iter().collect());
    for source in sources.into_iter().rev() {
        for (key, value) in source
            .as_map()
            .ok_or("`<<` takes a map or a list of maps")?
            .iter()
        {
            map.insert(key.clone(), value.clone());
        }
    }
    Ok(())
}
