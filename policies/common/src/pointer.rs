//! JSON pointers (RFC 6901) in settings.

use std::fmt;

use wasmit_sdk::prelude::*;

/// A JSON pointer such as /metadata/labels/app. In a key, write / as ~1 and ~ as ~0.
#[derive(Clone, PartialEq, Deserialize, JsonSchema)]
#[serde(try_from = "String")]
pub struct Pointer(Vec<String>);

impl TryFrom<String> for Pointer {
    type Error = String;

    fn try_from(text: String) -> Result<Self, String> {
        if !text.is_empty() && !text.starts_with('/') {
            return Err(format!(
                "{text:?} is not a JSON pointer, which looks like /metadata/labels/app"
            ));
        }
        if text
            .split('~')
            .skip(1)
            .any(|after| !after.starts_with(['0', '1']))
        {
            return Err(format!("{text:?} has a stray ~: write ~ as ~0 and / as ~1"));
        }
        let unescape = |token: &str| match token.contains('~') {
            true => token.replace("~1", "/").replace("~0", "~"),
            false => token.into(),
        };
        Ok(Self(text.split('/').skip(1).map(unescape).collect()))
    }
}

impl Pointer {
    pub fn tokens(&self) -> &[String] {
        &self.0
    }

    /// The pointer to the parent and the last token. None for the root.
    pub fn split_last(&self) -> Option<(Self, &str)> {
        let (last, parent) = self.0.split_last()?;
        Some((Self(parent.to_vec()), last))
    }

    /// Whether one of the two points into the other.
    pub fn overlaps(&self, other: &Self) -> bool {
        self.0.starts_with(&other.0) || other.0.starts_with(&self.0)
    }

    /// The path that this leads to from `root`. Only a number needs a look at the object, since
    /// it can be a position or a key.
    pub fn resolve(&self, root: &Path) -> Path {
        let mut path = root.clone();
        let mut done = 0;
        for (depth, token) in self.0.iter().enumerate() {
            let Some(index) = Self::position(token) else {
                continue;
            };
            path = path.at(&self.0[done..depth]);
            path = match holds_list(&path, &self.0[..depth]) {
                true => path.index(index),
                false => path.key(token),
            };
            done = depth + 1;
        }
        path.at(&self.0[done..])
    }

    /// The path that this leads to, if a list is there or would be created there.
    pub fn resolve_list(&self, root: &Path) -> Option<Path> {
        Some(self.resolve(root)).filter(|path| holds_list(path, &self.0))
    }

    /// The list position that a token can stand for: digits, with no sign or leading zero.
    pub fn position(token: &str) -> Option<u32> {
        let is_plain = token == "0" || token.starts_with(|first| matches!(first, '1'..='9'));
        token.parse().ok().filter(|_| is_plain)
    }
}

/// Where nothing is yet, a number means a list, except in the maps whose keys users choose.
fn holds_list(path: &Path, tokens: &[String]) -> bool {
    match path.peek() {
        Node::Items(_) => true,
        Node::Missing | Node::Null => !matches!(
            tokens.last().map(String::as_str),
            Some("annotations" | "binaryData" | "data" | "labels" | "stringData")
        ),
        _ => false,
    }
}

impl fmt::Display for Pointer {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut tokens = self.0.iter();
        tokens.try_for_each(|token| write!(out, "/{}", token.replace('~', "~0").replace('/', "~1")))
    }
}
