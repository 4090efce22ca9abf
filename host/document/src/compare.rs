//! Equality: the order of keys and the spelling of numbers make no difference.

use crate::Value;

/// Comparing text saves building both sides. Past this size it is not tried, since failing at
/// every level of a deep document would take quadratic time.
const MAX_TEXT_COMPARISON: usize = 4096;

impl PartialEq for Value {
    fn eq(&self, other: &Self) -> bool {
        let mut pending = Vec::new();
        let mut pair = (self, other);
        loop {
            if !equal_at_top(pair, &mut pending) {
                return false;
            }
            match pending.pop() {
                Some(next) => pair = next,
                None => return true,
            }
        }
    }
}

impl Eq for Value {}

fn equal_at_top<'a>(
    (left, right): (&'a Value, &'a Value),
    pending: &mut Vec<(&'a Value, &'a Value)>,
) -> bool {
    let has_same_text =
        |text: &str| text.len() <= MAX_TEXT_COMPARISON && right.source_text() == Some(text);
    match (left, right) {
        (Value::Null, Value::Null) => true,
        (Value::Bool(left), Value::Bool(right)) => left == right,
        (Value::String(left), Value::String(right)) => left == right,
        (Value::Number(left), Value::Number(right)) => {
            left == right || Magnitude::of(left) == Magnitude::of(right)
        }
        _ if left.is_same_collection(right) || left.source_text().is_some_and(has_same_text) => {
            true
        }
        (Value::List(left), Value::List(right)) if left.len() == right.len() => {
            pending.extend(left.iter().zip(right.iter()));
            true
        }
        (Value::Map(left), Value::Map(right)) if left.len() == right.len() => {
            left.iter().all(|(key, value)| {
                right
                    .get(key)
                    .map(|other| pending.push((value, other)))
                    .is_some()
            })
        }
        _ => false,
    }
}

/// What a number means: `1`, `1.0` and `10e-1` are the same, and integers keep every digit.
#[derive(PartialEq, Eq, Hash)]
pub(crate) enum Magnitude<'a> {
    Integer(i128),
    FloatBits(u64),
    /// Too large for either, so only the same digits are equal.
    Digits(&'a str),
}

impl<'a> Magnitude<'a> {
    pub fn of(digits: &'a str) -> Self {
        if !digits.contains(['.', 'e', 'E']) {
            return digits.parse().map_or(Self::Digits(digits), Self::Integer);
        }
        match digits.parse::<f64>() {
            Ok(float) if float.fract() == 0.0 && float.abs() < 1e38 => Self::Integer(float as i128),
            Ok(float) if float.is_finite() => Self::FloatBits(float.to_bits()),
            _ => Self::Digits(digits),
        }
    }
}
