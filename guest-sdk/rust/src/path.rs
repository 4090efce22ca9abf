//! Pointing at values that the host holds, and reading them.

use serde::de::DeserializeOwned;
use serde_json::Value;

use crate::bindings::wasmit::policy::read;
use crate::bindings::wasmit::policy::types::{self, Origin, Step};
use crate::{Node, Result};

/// A location in one of the documents of a review. Nothing needs to be there.
///
/// Building a path asks nothing of the host. Each read is one call, and is recorded: a mutator
/// runs again when another one changes what it read, so read no more than you need.
#[derive(Clone, Debug, PartialEq)]
pub struct Path(pub(crate) types::Path);

impl Path {
    pub(crate) fn root(origin: Origin) -> Self {
        Self(types::Path {
            origin,
            steps: Vec::new(),
        })
    }

    pub(crate) fn place(place: u32) -> Self {
        Self::root(Origin::Place(place))
    }

    /// Steps down through map keys. They are never escaped.
    pub fn at(&self, keys: impl IntoIterator<Item = impl Into<String>>) -> Self {
        self.then(keys.into_iter().map(|key| Step::Key(key.into())))
    }

    /// Steps down through one map key.
    pub fn key(&self, key: &str) -> Self {
        self.at([key])
    }

    /// Steps to a position in a list.
    pub fn index(&self, index: u32) -> Self {
        self.then([Step::Index(index)])
    }

    /// Steps to the first list item that has all the fields of a map. An edit creates it.
    pub fn item(&self, fields: &Value) -> Self {
        self.then([Step::Item(fields.to_string())])
    }

    /// Steps to the list item with this `name`. An edit creates it.
    pub fn named(&self, name: &str) -> Self {
        self.item(&crate::json!({ "name": name }))
    }

    fn then(&self, steps: impl IntoIterator<Item = Step>) -> Self {
        Self(types::Path {
            origin: self.0.origin,
            steps: self.0.steps.iter().cloned().chain(steps).collect(),
        })
    }

    /// A copy of the value, or none if it is missing or `null`. Costs its size.
    pub fn get<T: DeserializeOwned>(&self) -> Result<Option<T>> {
        let Some(text) = read::get(&self.0) else {
            return Ok(None);
        };
        crate::json::parse(&text)
            .map_err(|error| format!("cannot read {}: {error}", self.label()).into())
    }

    /// The scalar here, or the kind of collection. Costs the same at any size.
    pub fn peek(&self) -> Node {
        read::peek(&self.0)
    }

    /// Whether there is a value other than `null`.
    pub fn is_set(&self) -> bool {
        !matches!(self.peek(), Node::Missing | Node::Null)
    }

    /// The string here, if there is one.
    pub fn text(&self) -> Option<String> {
        match self.peek() {
            Node::Text(text) => Some(text),
            _ => None,
        }
    }

    /// The boolean here, if there is one.
    pub fn boolean(&self) -> Option<bool> {
        match self.peek() {
            Node::Boolean(value) => Some(value),
            _ => None,
        }
    }

    /// The whole number here, if there is one.
    pub fn integer(&self) -> Option<i64> {
        match self.peek() {
            Node::Number(digits) => digits.parse().ok(),
            _ => None,
        }
    }

    /// The keys of the map here, in order. Empty if there is no map.
    pub fn keys(&self) -> Vec<String> {
        read::keys(&self.0)
    }

    /// A path to each item of the list here. Empty if there is no list.
    pub fn items(&self) -> impl Iterator<Item = Path> + use<> {
        let length = match self.peek() {
            Node::Items(length) => length,
            _ => 0,
        };
        let list = self.clone();
        (0..length).map(move |index| list.index(index))
    }

    /// The steps as `.ports[0].name`, for errors.
    fn label(&self) -> String {
        let step = |step: &Step| match step {
            Step::Key(key) => format!(".{key}"),
            Step::Index(index) => format!("[{index}]"),
            Step::Item(fields) => format!("[{fields}]"),
        };
        match self.0.steps.as_slice() {
            [] => "the value".into(),
            steps => steps.iter().map(step).collect(),
        }
    }
}
