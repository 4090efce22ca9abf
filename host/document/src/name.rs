//! A field's name for people, such as `spec.containers[name=app].image`.

use std::fmt::{self, Write};

use crate::Field;
use crate::field::{Label, Segment};

/// The bytes that need no quotes: in a key, and in the value by which an item goes.
static IN_KEY: [bool; 256] = alphanumerics_and(b"_-");
static IN_LABEL: [bool; 256] = alphanumerics_and(b"_-./:");

impl Field {
    /// Replaces the text with this field's name. Every reply names many fields, with one buffer.
    pub fn name_into(&self, name: &mut String) {
        name.clear();
        self.push_name(name);
        if name.is_empty() {
            name.push_str("the object");
        }
    }

    fn push_name(&self, name: &mut String) {
        let Some((parent, segment)) = self.split_last() else {
            return;
        };
        parent.push_name(name);
        match segment {
            Segment::Key(key) if is_word(key, &IN_KEY) => {
                if !name.is_empty() {
                    name.push('.');
                }
                name.push_str(key);
            }
            Segment::Key(key) => _ = write!(name, "[{key:?}]"),
            Segment::Item { label, index, .. } => match label {
                Some(Label(key, value)) if is_word(value, &IN_LABEL) => {
                    name.push('[');
                    name.push_str(key);
                    name.push('=');
                    name.push_str(value);
                    name.push(']');
                }
                Some(Label(key, value)) => _ = write!(name, "[{key}={value:?}]"),
                None => _ = write!(name, "[{index}]"),
            },
        }
    }
}

fn is_word(text: &str, is_allowed: &[bool; 256]) -> bool {
    !text.is_empty() && text.bytes().all(|byte| is_allowed[usize::from(byte)])
}

const fn alphanumerics_and(mut others: &[u8]) -> [bool; 256] {
    let mut table = [false; 256];
    let mut byte = 0;
    while byte < table.len() {
        table[byte] = (byte as u8).is_ascii_alphanumeric();
        byte += 1;
    }
    while let [other, rest @ ..] = others {
        table[*other as usize] = true;
        others = rest;
    }
    table
}

impl fmt::Display for Field {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut name = String::new();
        self.name_into(&mut name);
        f.pad(&name)
    }
}

impl fmt::Debug for Field {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}
