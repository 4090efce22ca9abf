//! Builds one level of a collection from text that the scanner has already checked.

use std::sync::Arc;

use crate::scan::{Scanned, next_special};
use crate::{List, Map, Text, Value};

/// The text of one collection.
#[derive(Clone)]
pub(crate) struct Source {
    scanned: Arc<Scanned>,
    index: u32,
}

impl Source {
    /// The text, if it can be written out as it is.
    pub fn compact_text(&self) -> Option<&str> {
        let extent = self.scanned.extents[self.index as usize];
        self.scanned
            .is_compact
            .then(|| &self.scanned.text[extent.start as usize..extent.end as usize])
    }

    pub fn items(&self) -> impl Iterator<Item = Value> {
        let mut reader = self.reader();
        (0..self.members()).map(move |_| reader.value())
    }

    pub fn entries(&self) -> impl Iterator<Item = (Text, Value)> {
        let mut reader = self.reader();
        (0..self.members()).map(move |_| (reader.string(), reader.value()))
    }

    fn members(&self) -> u32 {
        self.scanned.extents[self.index as usize].members
    }

    fn reader(&self) -> Reader<'_> {
        let start = self.scanned.extents[self.index as usize].start as usize;
        Reader {
            scanned: &self.scanned,
            position: start + 1,
            next_collection: self.index + 1,
        }
    }
}

pub(crate) fn root(scanned: &Arc<Scanned>) -> Value {
    let mut reader = Reader {
        scanned,
        position: 0,
        next_collection: 0,
    };
    reader.value()
}

struct Reader<'a> {
    scanned: &'a Arc<Scanned>,
    position: usize,
    next_collection: u32,
}

impl Reader<'_> {
    #[inline]
    fn skip_separators(&mut self) {
        while let b',' | b':' | b' ' | b'\n' | b'\r' | b'\t' =
            self.scanned.text.as_bytes()[self.position]
        {
            self.position += 1;
        }
    }

    #[inline]
    fn value(&mut self) -> Value {
        self.skip_separators();
        let (start, text) = (self.position, &self.scanned.text);
        let (value, length) = match text.as_bytes()[start] {
            b'"' => return Value::String(self.string()),
            b'{' => return Value::Map(Map::from_source(self.collection())),
            b'[' => return Value::List(List::from_source(self.collection())),
            b't' => (Value::Bool(true), 4),
            b'f' => (Value::Bool(false), 5),
            b'n' => (Value::Null, 4),
            _ => {
                let is_numeric =
                    |byte: &u8| matches!(byte, b'0'..=b'9' | b'-' | b'+' | b'.' | b'e' | b'E');
                let length = text[start..].bytes().take_while(is_numeric).count();
                (Value::Number(text[start..start + length].into()), length)
            }
        };
        self.position += length;
        value
    }

    fn collection(&mut self) -> Source {
        let index = self.next_collection;
        let extent = self.scanned.extents[index as usize];
        (self.position, self.next_collection) = (extent.end as usize, extent.next);
        Source {
            scanned: Arc::clone(self.scanned),
            index,
        }
    }

    #[inline]
    fn string(&mut self) -> Text {
        self.skip_separators();
        let (start, text) = (self.position + 1, &self.scanned.text);
        let first_stop = next_special(text.as_bytes(), start);
        let mut end = first_stop;
        while text.as_bytes()[end] == b'\\' {
            end = next_special(text.as_bytes(), end + 2);
        }
        self.position = end + 1;
        if end == first_stop {
            text[start..end].into()
        } else {
            unescape(&text[start..end]).into()
        }
    }
}

fn unescape(mut rest: &str) -> String {
    let mut text = String::with_capacity(rest.len());
    while let Some(backslash) = rest.find('\\') {
        text.push_str(&rest[..backslash]);
        rest = &rest[backslash..];
        // A run of \u escapes is decoded together, since two of them may be one character.
        let units = std::iter::from_fn(|| {
            let unit = u16::from_str_radix(rest.strip_prefix("\\u")?.get(..4)?, 16).ok()?;
            rest = &rest[6..];
            Some(unit)
        });
        text.extend(
            char::decode_utf16(units).map(|decoded| decoded.unwrap_or(char::REPLACEMENT_CHARACTER)),
        );
        if let [b'\\', escaped, ..] = rest.as_bytes() {
            text.push(match escaped {
                b'b' => '\u{8}',
                b'f' => '\u{c}',
                b'n' => '\n',
                b'r' => '\r',
                b't' => '\t',
                other => char::from(*other),
            });
            rest = &rest[2..];
        }
    }
    text + rest
}
