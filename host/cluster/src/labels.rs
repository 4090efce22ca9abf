//! Label selectors in one normal form, to compare, negate and hand to the API server.

use std::collections::BTreeSet;
use std::fmt;
use std::sync::LazyLock;

use regex::Regex;
use serde_json::{Value, json};
use wasmit_api::{LabelSelector, SelectorOperator};

const NAME: &str = "[A-Za-z0-9]([-A-Za-z0-9_.]{0,61}[A-Za-z0-9])?";
const DNS_LABEL: &str = "[a-z0-9]([-a-z0-9]*[a-z0-9])?";
const MAX_PREFIX_BYTES: usize = 253;

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Requirement {
    pub key: String,
    /// Empty where any value will do.
    pub values: BTreeSet<String>,
    pub is_negated: bool,
}

impl Requirement {
    /// Leaves out what the API server would refuse, so that one policy's mistake cannot spoil a
    /// request made for all. That only widens the selector, and the chain applies all of it.
    pub fn all_of(selector: &LabelSelector) -> BTreeSet<Self> {
        let labels = selector.match_labels.iter().map(|(key, value)| Self {
            key: key.clone(),
            values: [value.clone()].into(),
            is_negated: false,
        });
        let expressions = selector.match_expressions.iter().map(|expression| Self {
            key: expression.key.clone(),
            values: expression.values.iter().cloned().collect(),
            is_negated: matches!(
                expression.operator,
                SelectorOperator::NotIn | SelectorOperator::DoesNotExist
            ),
        });
        labels.chain(expressions).filter(Self::is_valid).collect()
    }

    pub fn negated(&self) -> Self {
        Self {
            is_negated: !self.is_negated,
            ..self.clone()
        }
    }

    /// As an item of `matchExpressions`.
    pub fn to_json(&self) -> Value {
        let operator = match (self.values.is_empty(), self.is_negated) {
            (true, false) => SelectorOperator::Exists,
            (true, true) => SelectorOperator::DoesNotExist,
            (false, false) => SelectorOperator::In,
            (false, true) => SelectorOperator::NotIn,
        };
        json!({"key": self.key, "operator": operator, "values": self.values})
    }

    fn is_valid(&self) -> bool {
        static KEY: LazyLock<Regex> =
            LazyLock::new(|| whole(&format!(r"({DNS_LABEL}(\.{DNS_LABEL})*/)?{NAME}")));
        static VALUE: LazyLock<Regex> = LazyLock::new(|| whole(&format!("({NAME})?")));
        KEY.is_match(&self.key)
            && self.key.find('/').unwrap_or_default() <= MAX_PREFIX_BYTES
            && self.values.iter().all(|value| VALUE.is_match(value))
    }
}

/// As a part of a `labelSelector` parameter.
impl fmt::Display for Requirement {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (key, values) = (&self.key, Vec::from_iter(self.values.clone()).join(","));
        match (self.values.is_empty(), self.is_negated) {
            (true, false) => write!(formatter, "{key}"),
            (true, true) => write!(formatter, "!{key}"),
            (false, false) => write!(formatter, "{key} in ({values})"),
            (false, true) => write!(formatter, "{key} notin ({values})"),
        }
    }
}

fn whole(pattern: &str) -> Regex {
    Regex::new(&format!("^{pattern}$")).expect("the patterns are fixed and valid")
}
