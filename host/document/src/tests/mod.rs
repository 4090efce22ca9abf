mod edits;
mod generate;
mod parsing;
mod properties;
mod size;
mod survey;
mod tracking;

use crate::{Draft, Field, Step, Value};

fn json(text: &str) -> Value {
    Value::parse(text).unwrap()
}

/// `spec.containers.{"name":"app"}.args.0`
fn steps(path: &str) -> Vec<Step> {
    let step = |part: &str| match part.parse() {
        Ok(index) => Step::Index(index),
        Err(_) if part.starts_with('{') => Step::Item(json(part)),
        Err(_) => Step::Key(part.into()),
    };
    path.split('.')
        .filter(|part| !part.is_empty())
        .map(step)
        .collect()
}

fn draft(object: &Value) -> Draft {
    Draft::new(object.clone(), object.clone())
}

fn top() -> Field {
    Field::default()
}

fn to_serde(value: &Value) -> serde_json::Value {
    serde_json::from_str(&value.to_json()).unwrap()
}
