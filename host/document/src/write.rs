//! Values as compact JSON text.

use std::fmt;

use crate::collections::Item;
use crate::scan::next_special;
use crate::{Text, Value};

impl Value {
    pub fn to_json(&self) -> String {
        let mut json = String::new();
        self.write_json(&mut json);
        json
    }

    /// The JSON, cut to a length that suits a message.
    pub fn abridged(&self, max_chars: usize) -> String {
        let json = self.to_json();
        match json.char_indices().nth(max_chars) {
            Some((cut, _)) => format!("{}…", &json[..cut]),
            None => json,
        }
    }

    pub(crate) fn write_json(&self, json: &mut String) {
        let mut open = Vec::new();
        open.extend(begin(self, json));
        while let Some(Open { rest, has_begun }) = open.last_mut() {
            let (next, closer) = match rest {
                Rest::Items(items) => (items.next().map(|item| (None, &item.value)), ']'),
                Rest::Entries(entries) => {
                    (entries.next().map(|(key, value)| (Some(key), value)), '}')
                }
            };
            let Some((key, value)) = next else {
                json.push(closer);
                open.pop();
                continue;
            };
            if std::mem::replace(has_begun, true) {
                json.push(',');
            }
            if let Some(key) = key {
                write_string(key, json);
                json.push(':');
            }
            open.extend(begin(value, json));
        }
    }
}

struct Open<'a> {
    rest: Rest<'a>,
    has_begun: bool,
}

enum Rest<'a> {
    Items(std::slice::Iter<'a, Item>),
    Entries(indexmap::map::Iter<'a, Text, Value>),
}

/// Writes a whole value if it can, or else opens it and returns what remains.
fn begin<'a>(value: &'a Value, json: &mut String) -> Option<Open<'a>> {
    let (text, rest) = match (value.source_text(), value) {
        (Some(text), _) => (text, None),
        (_, Value::Null) => ("null", None),
        (_, Value::Bool(flag)) => (if *flag { "true" } else { "false" }, None),
        (_, Value::Number(digits)) => (digits.as_str(), None),
        (_, Value::String(text)) => {
            write_string(text, json);
            return None;
        }
        (_, Value::List(list)) => ("[", Some(Rest::Items(list.items().iter()))),
        (_, Value::Map(map)) => ("{", Some(Rest::Entries(map.entries().iter()))),
    };
    json.push_str(text);
    rest.map(|rest| Open {
        rest,
        has_begun: false,
    })
}

pub(crate) fn write_string(text: &str, json: &mut String) {
    if next_special(text.as_bytes(), 0) == text.len() {
        json.extend(["\"", text, "\""]);
    } else {
        json.push_str(&serde_json::to_string(text).expect("a string always serializes"));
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
