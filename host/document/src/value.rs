//! The JSON value.

use std::sync::Arc;

use crate::scan::{ParseError, scan};
use crate::{List, Map, expand};

/// A string that is cheap to clone. Nearly every key is short enough to be held inline.
pub type Text = smol_str::SmolStr;

/// Cloning costs a reference count. An edit copies only the collections on the way to it.
#[derive(Clone, Default)]
pub enum Value {
    #[default]
    Null,
    Bool(bool),
    /// The digits as they were written, so that none is lost.
    Number(Text),
    String(Text),
    List(List),
    Map(Map),
}

impl Value {
    /// Checks the whole text, and builds each collection only when it is first read.
    ///
    /// Like the API server, it keeps the last of duplicate keys and reads an unpaired surrogate
    /// escape as U+FFFD.
    pub fn parse(text: &str) -> Result<Self, ParseError> {
        Ok(expand::root(&Arc::new(scan(text)?)))
    }

    pub fn get(&self, key: &str) -> Option<&Self> {
        self.as_map()?.get(key)
    }

    /// The value under a row of keys.
    pub fn at(&self, keys: &[&str]) -> Option<&Self> {
        keys.iter().try_fold(self, |value, key| value.get(key))
    }

    pub fn as_text(&self) -> Option<&Text> {
        match self {
            Self::String(text) => Some(text),
            _ => None,
        }
    }

    pub fn as_str(&self) -> Option<&str> {
        self.as_text().map(Text::as_str)
    }

    pub fn as_map(&self) -> Option<&Map> {
        match self {
            Self::Map(map) => Some(map),
            _ => None,
        }
    }

    pub fn as_map_mut(&mut self) -> Option<&mut Map> {
        match self {
            Self::Map(map) => Some(map),
            _ => None,
        }
    }

    pub fn as_list(&self) -> Option<&List> {
        match self {
            Self::List(list) => Some(list),
            _ => None,
        }
    }

    pub fn as_list_mut(&mut self) -> Option<&mut List> {
        match self {
            Self::List(list) => Some(list),
            _ => None,
        }
    }

    pub fn is_null(&self) -> bool {
        matches!(self, Self::Null)
    }

    /// What sort of value it is, for a message: "a map".
    pub fn kind(&self) -> &'static str {
        match self {
            Self::Null => "null",
            Self::Bool(_) => "a boolean",
            Self::Number(_) => "a number",
            Self::String(_) => "a string",
            Self::List(_) => "a list",
            Self::Map(_) => "a map",
        }
    }

    pub(crate) fn is_empty_collection(&self) -> bool {
        self.as_map().is_some_and(Map::is_empty) || self.as_list().is_some_and(List::is_empty)
    }

    /// An empty collection of the same kind, or the scalar itself.
    pub(crate) fn emptied(&self) -> Self {
        match self {
            Self::List(_) => Self::List(List::default()),
            Self::Map(_) => Self::Map(Map::default()),
            scalar => scalar.clone(),
        }
    }
}

impl From<&str> for Value {
    fn from(text: &str) -> Self {
        Self::String(text.into())
    }
}

impl From<bool> for Value {
    fn from(flag: bool) -> Self {
        Self::Bool(flag)
    }
}

/// Kubernetes gives `null` and a missing field the same meaning.
pub(crate) fn present(value: Option<&Value>) -> Option<&Value> {
    value.filter(|value| !value.is_null())
}
