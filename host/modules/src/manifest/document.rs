//! One document of a file, before and after it is parsed.

use std::path::Path;
use std::sync::Arc;

use serde::de::IgnoredAny;
use wasmit_document::Value;
use wasmit_document::pointer::tokens;

use super::{Location, ManifestError, location, yaml};

/// A value that knows where in its file each of its parts was written. Cheap to clone.
#[derive(Clone, Debug)]
pub struct Document {
    pub value: Value,
    source: Arc<RawDocument>,
    /// Where `value` is in `source`, as a JSON pointer.
    prefix: String,
}

impl Document {
    /// Where the field at a JSON pointer is written, or else its nearest parent. `""` is the whole
    /// document. Anything else parses the text again, so it is for error messages.
    pub fn location(&self, pointer: &str) -> Location {
        let pointer = format!("{}{pointer}", self.prefix);
        location::find(
            &self.source.text,
            &self.source.start,
            &tokens(&pointer).collect::<Vec<_>>(),
        )
    }

    pub fn file(&self) -> &Path {
        &self.source.start.file
    }

    /// The part at a JSON pointer as a document of its own, such as a manifest inside a suite.
    pub fn part(&self, pointer: &str) -> Option<Self> {
        let value =
            tokens(pointer).try_fold(&self.value, |value, token| match value.as_list() {
                Some(list) => list.get(token.parse().ok()?),
                None => value.get(&token),
            })?;
        Some(Self {
            value: value.clone(),
            source: self.source.clone(),
            prefix: format!("{}{pointer}", self.prefix),
        })
    }

    /// The items of a `List`, a `PodList` or the like, at any depth. Otherwise the document itself.
    pub fn items(self) -> Vec<Self> {
        let mut items = Vec::new();
        let mut pending = vec![self];
        while let Some(document) = pending.pop() {
            match document.as_list() {
                Some((kind, length)) => {
                    let indices = (0..length).rev();
                    pending.extend(indices.filter_map(|index| document.item(index, kind)));
                }
                None => items.push(document),
            }
        }
        items
    }

    /// As for kubectl, an item of a `PodList` that names no type of its own is a Pod.
    fn item(&self, index: usize, kind: &str) -> Option<Self> {
        let mut item = self.part(&format!("/items/{index}"))?;
        if let Some(fields) = item.value.as_map_mut()
            && let Some(api_version) = self.value.get("apiVersion")
            && !kind.is_empty()
            && fields.get("apiVersion").or(fields.get("kind")).is_none()
        {
            fields.insert("apiVersion", api_version.clone());
            fields.insert("kind", kind.into());
        }
        Some(item)
    }

    /// For a list, the kind that it is a list of, if it says, and its length.
    fn as_list(&self) -> Option<(&str, usize)> {
        let kind = self.value.get("kind")?.as_str()?.strip_suffix("List")?;
        match self.value.get("items")? {
            Value::Null => Some((kind, 0)),
            items => Some((kind, items.as_list()?.len())),
        }
    }
}

/// The text of one document.
#[derive(Debug)]
pub struct RawDocument {
    pub(super) text: String,
    pub(super) start: Location,
    pub(super) syntax: Syntax,
}

#[derive(Debug)]
pub(super) enum Syntax {
    Json,
    Yaml,
}

impl RawDocument {
    /// None for a document that is `null` or holds only comments.
    pub fn parse(self) -> Result<Option<Document>, ManifestError> {
        let value = match self.syntax {
            Syntax::Json => Value::parse(&self.text).map_err(|error| ManifestError {
                location: self.start.clone(),
                message: error.to_string(),
            })?,
            Syntax::Yaml => self.parse_yaml()?,
        };
        let is_empty = matches!(value, Value::Null);
        Ok((!is_empty).then(|| Document {
            value,
            source: Arc::new(self),
            prefix: String::new(),
        }))
    }

    fn parse_yaml(&self) -> Result<Value, ManifestError> {
        let Err(error) = serde_json::from_str::<IgnoredAny>(&self.text) else {
            return yaml::parse(&self.text, &self.start);
        };
        let (line, offset) = (error.line(), error.column().saturating_sub(1));
        let json_error = |message| ManifestError {
            location: self.start.advanced(line, offset),
            message,
        };
        // YAML would take a comment for part of the key or value next to it.
        if self.starts_comment(line, offset) {
            let message = "JSON has no comments: remove this one, or write YAML with #";
            return Err(json_error(message.to_owned()));
        }
        match yaml::parse(&self.text, &self.start) {
            // Text that was meant as JSON is best explained as JSON.
            Err(_) if self.begins_as_json() => {
                let place = format!(" at line {line} column {}", error.column());
                let cause = error.to_string();
                let cause = cause.trim_end_matches(&place);
                Err(json_error(format!("invalid JSON: {cause}")))
            }
            parsed => parsed,
        }
    }

    fn starts_comment(&self, line: usize, offset: usize) -> bool {
        let line = self.text.split('\n').nth(line.saturating_sub(1));
        let rest = line.and_then(|line| line.as_bytes().get(offset..));
        matches!(rest, Some([b'/', b'/' | b'*', ..]))
    }

    fn begins_as_json(&self) -> bool {
        let inside = self.text.trim_start().strip_prefix('{');
        inside.is_some_and(|inside| inside.trim_start().starts_with('"'))
    }
}
