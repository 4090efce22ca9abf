//! Writes YAML in kubectl's layout, such that kubectl reads back the same value.

use wasmit_document::Value;

use super::scalar::Scalar;

/// Past this indentation the rest goes on one line as JSON, which bounds the recursion.
const MAX_INDENT: usize = 200;
/// YAML needs `? ` before a key of over 1,024 characters.
const MAX_SIMPLE_KEY: usize = 1000;

/// One document that ends with a line break, with no `---`. Keys keep their order.
pub fn to_yaml(value: &Value) -> String {
    let mut yaml = String::new();
    write_value(&mut yaml, value, 0);
    yaml
}

/// Writes from the current column. A collection's further lines start at `indent`.
fn write_value(yaml: &mut String, value: &Value, indent: usize) {
    match value {
        Value::Map(map) if is_block(value, indent) => {
            for (key, value) in map.iter() {
                start_line(yaml, indent);
                write_entry(yaml, key, value, indent);
            }
        }
        Value::List(list) if is_block(value, indent) => {
            for item in list.iter() {
                start_line(yaml, indent);
                yaml.push_str("- ");
                write_value(yaml, item, indent + 2);
            }
        }
        Value::String(text) if indent > 0 && fits_literal_block(text) => {
            write_literal_block(yaml, text, indent)
        }
        Value::String(text) => {
            write_string(yaml, text);
            yaml.push('\n');
        }
        _ => {
            write_json(yaml, value);
            yaml.push('\n');
        }
    }
}

fn write_entry(yaml: &mut String, key: &str, value: &Value, indent: usize) {
    let start = yaml.len();
    write_string(yaml, key);
    if yaml.len() - start > MAX_SIMPLE_KEY {
        yaml.insert_str(start, "? ");
        yaml.push('\n');
        start_line(yaml, indent);
    }
    let inner = if value.as_list().is_some() {
        indent
    } else {
        indent + 2
    };
    yaml.push_str(if is_block(value, inner) { ":\n" } else { ": " });
    write_value(yaml, value, inner);
}

fn is_block(value: &Value, indent: usize) -> bool {
    let has_content = match value {
        Value::Map(map) => map.iter().next().is_some(),
        Value::List(list) => list.iter().next().is_some(),
        _ => false,
    };
    has_content && indent < MAX_INDENT
}

/// Indents, unless the line has already begun with a `- `.
fn start_line(yaml: &mut String, indent: usize) {
    if yaml.ends_with('\n') {
        yaml.extend(std::iter::repeat_n(' ', indent));
    }
}

fn write_string(yaml: &mut String, text: &str) {
    match fits_plain(text) {
        true => yaml.push_str(text),
        false => write_json(yaml, &Value::from(text)),
    }
}

/// JSON is YAML, once the characters that only JSON leaves bare are escaped too.
fn write_json(yaml: &mut String, value: &Value) {
    for character in value.to_json().chars() {
        match is_printable(character) {
            true => yaml.push(character),
            false => yaml.push_str(&format!("\\u{:04x}", u32::from(character))),
        }
    }
}

fn is_printable(character: char) -> bool {
    !wasmit_admission::is_unprintable(character)
        && !matches!(character, '\u{feff}' | '\u{fffe}' | '\u{ffff}')
}

fn fits_plain(text: &str) -> bool {
    let unflagged = text
        .strip_prefix("--")
        .or(text.strip_prefix('-'))
        .unwrap_or(text);
    // Dates and the likes of 1:30 are strings to kubectl, but not to other readers of YAML 1.1.
    let is_time = text.contains([':', '-'])
        && text
            .chars()
            .all(|c| c.is_ascii_digit() || "+-:._ TtZ".contains(c));
    unflagged.starts_with(|first: char| first.is_alphanumeric() || "/_$".contains(first))
        && text.chars().all(is_printable)
        && !text.ends_with([' ', ':'])
        && !text.contains(": ")
        && !text.contains(" #")
        && !is_time
        && Scalar::resolve(text).is_none()
}

fn fits_literal_block(text: &str) -> bool {
    text.contains('\n')
        && !text.starts_with(char::is_whitespace)
        && !text.ends_with("\n\n")
        && text.split('\n').all(|line| {
            !line.ends_with([' ', '\t']) && line.chars().all(|c| c == '\t' || is_printable(c))
        })
}

fn write_literal_block(yaml: &mut String, text: &str, indent: usize) {
    yaml.push_str(if text.ends_with('\n') { "|\n" } else { "|-\n" });
    for line in text.lines() {
        if !line.is_empty() {
            start_line(yaml, indent);
        }
        yaml.push_str(line);
        yaml.push('\n');
    }
}
