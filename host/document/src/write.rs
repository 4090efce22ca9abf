//! Values as compact JSON text.

use std::fmt;

use crate::Value;
use crate::scan::next_special;
use crate::survey::is_unambiguous;

impl Value {
    /// Every parser reads it as the host does, even where the source text had a key twice.
    pub fn to_json(&self) -> String {
        let mut json = String::new();
        self.write_json(&mut json);
        if matches!(self, Self::Map(_) | Self::List(_)) && !is_unambiguous(&json) {
            json.clear();
            self.write::<false>(&mut json);
        }
        json
    }

    /// The JSON, cut to a length that suits a message.
    pub fn abridged(&self, max_chars: usize) -> String {
        shortened(&self.to_json(), max_chars)
    }

    pub(crate) fn write_json(&self, json: &mut String) {
        self.write::<true>(json);
    }

    fn write<const COPIES_SOURCE: bool>(&self, json: &mut String) {
        // Each open collection, with how many of its members have been written.
        let mut open: Vec<(&Value, usize)> = Vec::new();
        open.extend(begin(self, COPIES_SOURCE, json));
        while let Some((collection, written)) = open.last_mut() {
            let (next, closer) = match *collection {
                Self::Map(map) => (
                    map.entries()
                        .at(*written)
                        .map(|(key, value)| (Some(key), value)),
                    '}',
                ),
                list => (
                    list.as_list()
                        .and_then(|list| Some((None, list.get(*written)?))),
                    ']',
                ),
            };
            let Some((key, value)) = next else {
                json.push(closer);
                open.pop();
                continue;
            };
            if *written > 0 {
                json.push(',');
            }
            *written += 1;
            if let Some(key) = key {
                write_string(key, json);
                json.push(':');
            }
            open.extend(begin(value, COPIES_SOURCE, json));
        }
    }
}

/// Writes a whole value if it can, or else opens it and returns it.
fn begin<'a>(
    value: &'a Value,
    copies_source: bool,
    json: &mut String,
) -> Option<(&'a Value, usize)> {
    let (text, is_open) = match (value.source_text().filter(|_| copies_source), value) {
        (Some(text), _) => (text, false),
        (_, Value::Null) => ("null", false),
        (_, Value::Bool(flag)) => (if *flag { "true" } else { "false" }, false),
        (_, Value::Number(digits)) => (digits.as_str(), false),
        (_, Value::String(text)) => {
            write_string(text, json);
            return None;
        }
        (_, Value::List(_)) => ("[", true),
        (_, Value::Map(_)) => ("{", true),
    };
    json.push_str(text);
    is_open.then_some((value, 0))
}

/// Appends a JSON string. Text that needs no escape, as most does, is only copied.
pub fn write_string(text: &str, json: &mut String) {
    if next_special(text.as_bytes(), 0) == text.len() {
        json.push('"');
        json.push_str(text);
        json.push('"');
    } else {
        json.push_str(&serde_json::to_string(text).expect("a string always serializes"));
    }
}

/// The text, with `…` for whatever comes after `max_chars`.
pub fn shortened(text: &str, max_chars: usize) -> String {
    match text.char_indices().nth(max_chars) {
        Some((cut, _)) => format!("{}…", &text[..cut]),
        None => text.to_owned(),
    }
}

impl fmt::Display for Value {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.to_json())
    }
}

impl fmt::Debug for Value {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}
