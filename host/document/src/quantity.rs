//! Kubernetes quantities such as `250m` and `1Gi`, and the fields that hold them.

use crate::{Field, Value};

/// An exact amount. Like the API server, it rounds up to a whole billionth.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Quantity {
    billionths: i128,
}

impl Quantity {
    /// None if the text is not a quantity, or is beyond 10^29.
    pub fn parse(text: &str) -> Option<Self> {
        let unsigned = text.trim_prefix(['+', '-']);
        let number_end = unsigned
            .find(|c: char| !c.is_ascii_digit() && c != '.')
            .unwrap_or(unsigned.len());
        let (number, suffix) = unsigned.split_at(number_end);
        let (whole, fraction) = number.split_once('.').unwrap_or((number, ""));
        let (power_of_two, power_of_ten) = scale(suffix)?;

        let digits: u128 = [whole, fraction].concat().parse().ok()?;
        let scaled = digits.checked_mul(1 << power_of_two)?;
        let shift = i64::from(power_of_ten) + 9 - fraction.len() as i64;
        let factor = u32::try_from(shift.abs())
            .ok()
            .and_then(|power| 10u128.checked_pow(power));
        let magnitude = match factor {
            _ if scaled == 0 => 0,
            _ if shift >= 0 => scaled.checked_mul(factor?)?,
            Some(divisor) => scaled.div_ceil(divisor),
            None => 1,
        };
        let magnitude = i128::try_from(magnitude).ok()?;
        Some(Self {
            billionths: if text.starts_with('-') {
                -magnitude
            } else {
                magnitude
            },
        })
    }

    /// A quantity may be written as a string or as a bare number.
    pub fn from_value(value: &Value) -> Option<Self> {
        match value {
            Value::Number(text) | Value::String(text) => Self::parse(text),
            _ => None,
        }
    }

    pub fn to_f64(self) -> f64 {
        const BILLION: i128 = 1_000_000_000;
        match self.billionths % BILLION {
            0 => (self.billionths / BILLION) as f64,
            _ => self.billionths as f64 / 1e9,
        }
    }
}

/// The powers of two and of ten that a suffix stands for.
fn scale(suffix: &str) -> Option<(u32, i32)> {
    const BINARY: [&str; 6] = ["Ki", "Mi", "Gi", "Ti", "Pi", "Ei"];
    const DECIMAL: [&str; 10] = ["n", "u", "m", "", "k", "M", "G", "T", "P", "E"];
    if let Some(index) = BINARY.iter().position(|&known| known == suffix) {
        return Some((10 * (index as u32 + 1), 0));
    }
    if let Some(index) = DECIMAL.iter().position(|&known| known == suffix) {
        return Some((0, 3 * (index as i32 - 3)));
    }
    Some((0, suffix.strip_prefix(['e', 'E'])?.parse().ok()?))
}

/// Whether writing `new` over `old` is no change. The API server respells quantities, so a policy
/// that writes `1000m` reads `1` the next time.
pub(crate) fn is_equivalent(field: &Field, old: &Value, new: &Value) -> bool {
    let same_amount =
        || Quantity::from_value(old).is_some_and(|old| Some(old) == Quantity::from_value(new));
    old == new || (holds_quantity(field) && same_amount())
}

fn holds_quantity(field: &Field) -> bool {
    let Some(parent) = field.parent() else {
        return false;
    };
    match (parent.key(), field.key()) {
        (
            Some("requests" | "limits" | "overhead" | "hard" | "capacity" | "allocatable"),
            Some(_),
        ) => true,
        (Some("emptyDir"), Some("sizeLimit")) | (Some("resourceFieldRef"), Some("divisor")) => true,
        (Some("target"), Some("averageValue")) => true,
        // The items of a LimitRange's `limits`.
        (Some("max" | "min" | "default" | "defaultRequest" | "maxLimitRequestRatio"), Some(_)) => {
            parent.parent().and_then(Field::parent).and_then(Field::key) == Some("limits")
        }
        _ => false,
    }
}
