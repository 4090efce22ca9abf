//! What a scalar means to kubectl: YAML 1.1 as go-yaml reads it, turned into JSON as Go writes it.

use base64::prelude::{BASE64_STANDARD, Engine as _};
use granit_parser::Tag;
use wasmit_document::{Text, Value};

#[derive(Clone)]
pub(super) enum Scalar {
    Null,
    Bool(bool),
    Integer(i128),
    Float(f64),
    String(Text),
    /// `<<`, which is special only as a key.
    Merge,
}

impl Scalar {
    pub(super) fn new(text: &str, is_plain: bool, tag: Option<&Tag>) -> Result<Self, String> {
        let string = || Self::String(text.into());
        let Some(tag) = tag else {
            return Ok(is_plain
                .then(|| Self::resolve(text))
                .flatten()
                .unwrap_or_else(string));
        };
        let name = tag
            .suffix_in_namespace("tag:yaml.org,2002:")
            .unwrap_or_default();
        match (&*name, Self::resolve(text)) {
            ("null", Some(scalar @ Self::Null))
            | ("bool", Some(scalar @ Self::Bool(_)))
            | ("int", Some(scalar @ Self::Integer(_)))
            | ("float", Some(scalar @ Self::Float(_)))
            | ("merge", Some(scalar @ Self::Merge)) => Ok(scalar),
            ("float", Some(Self::Integer(integer))) => Ok(Self::Float(integer as f64)),
            ("null" | "bool" | "int" | "float", _) => {
                Err(format!("the value is not a valid !!{name}"))
            }
            ("binary", _) => match BASE64_STANDARD.decode(text.replace(['\r', '\n'], "")) {
                Ok(bytes) => Ok(Self::String(
                    String::from_utf8_lossy(&bytes).as_ref().into(),
                )),
                Err(_) => Err("the !!binary value is not base64".to_owned()),
            },
            _ => Ok(string()),
        }
    }

    /// What unquoted text is, unless it is a string.
    pub(super) fn resolve(text: &str) -> Option<Self> {
        Some(match text {
            "" | "~" | "null" | "Null" | "NULL" => Self::Null,
            "y" | "Y" | "yes" | "Yes" | "YES" | "on" | "On" | "ON" | "true" | "True" | "TRUE" => {
                Self::Bool(true)
            }
            "n" | "N" | "no" | "No" | "NO" | "off" | "Off" | "OFF" | "false" | "False"
            | "FALSE" => Self::Bool(false),
            ".inf" | ".Inf" | ".INF" | "+.inf" | "+.Inf" | "+.INF" => Self::Float(f64::INFINITY),
            "-.inf" | "-.Inf" | "-.INF" => Self::Float(f64::NEG_INFINITY),
            ".nan" | ".NaN" | ".NAN" => Self::Float(f64::NAN),
            "<<" => Self::Merge,
            _ => return number(text),
        })
    }

    pub(super) fn into_value(self) -> Result<Value, String> {
        Ok(match self {
            Self::Null => Value::Null,
            Self::Bool(boolean) => Value::Bool(boolean),
            Self::Integer(integer) => Value::Number(integer.to_string().into()),
            Self::Float(float) if float.is_finite() => Value::Number(json_float(float).into()),
            Self::Float(_) => {
                return Err(
                    "JSON has no infinity or NaN: quote the value to make it a string".to_owned(),
                );
            }
            Self::String(text) => Value::String(text),
            Self::Merge => Value::from("<<"),
        })
    }

    pub(super) fn into_key(self) -> Result<Text, String> {
        Ok(match self {
            Self::Null => {
                return Err("a key cannot be null: quote it to make it a string".to_owned());
            }
            Self::Bool(boolean) => boolean.to_string().into(),
            Self::Integer(integer) => integer.to_string().into(),
            Self::Float(float) => float_key(float as f32).into(),
            Self::String(text) => text,
            Self::Merge => "<<".into(),
        })
    }
}

fn number(text: &str) -> Option<Scalar> {
    let between_digits = |(offset, _)| {
        text[..offset].ends_with(|before: char| before.is_ascii_digit())
            && text[offset + 1..].starts_with(|after: char| after.is_ascii_digit())
    };
    match text.as_bytes().first()? {
        b'0'..=b'9' | b'+' | b'-' => {}
        b'.' if text.match_indices('_').all(between_digits) => {}
        _ => return None,
    }
    let text = text.replace('_', "");
    let float = || {
        text.parse()
            .ok()
            .filter(|float: &f64| float.is_finite())
            .map(Scalar::Float)
    };
    integer(&text).map(Scalar::Integer).or_else(float)
}

fn integer(text: &str) -> Option<i128> {
    let unsigned = text.trim_prefix(['+', '-']);
    let (radix, digits) = match unsigned.as_bytes() {
        [b'0', b'x' | b'X', ..] => (16, &unsigned[2..]),
        [b'0', b'o' | b'O', ..] => (8, &unsigned[2..]),
        [b'0', b'b' | b'B', ..] => (2, &unsigned[2..]),
        [b'0', ..] => (8, unsigned),
        _ => (10, unsigned),
    };
    // go-yaml takes a sign after `0b`, and after no other prefix.
    if digits.starts_with(['+', '-']) && !text.starts_with("0b") {
        return None;
    }
    let digits = i128::from_str_radix(digits, radix).ok()?;
    let integer = if text.starts_with('-') {
        -digits
    } else {
        digits
    };
    let largest = if text.starts_with('+') {
        i64::MAX.into()
    } else {
        u64::MAX.into()
    };
    (i64::MIN.into()..=largest)
        .contains(&integer)
        .then_some(integer)
}

/// A whole float has no fraction here, so `replicas: 2.0` is the integer that the cluster gets.
fn json_float(float: f64) -> String {
    match float.abs() {
        0.0 => "0".to_owned(),
        ..1e-6 => format!("{float:e}"),
        1e21.. => format!("{float:e}").replace('e', "e+"),
        _ => float.to_string(),
    }
}

/// Go's `%g`, at the single precision that kubectl uses for a key.
fn float_key(float: f32) -> String {
    let scientific = format!("{float:e}");
    let Some((digits, exponent)) = scientific.split_once('e') else {
        return scientific.replace("inf", ".inf").replace("NaN", ".nan");
    };
    match exponent.parse::<i32>() {
        Ok(exponent @ (..-4 | 6..)) => format!("{digits}e{exponent:+03}"),
        _ => float.to_string(),
    }
}
