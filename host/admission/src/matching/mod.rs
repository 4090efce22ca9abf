//! Whether a policy or an exception applies to a request, with a webhook's meaning of each field.

mod rule;
mod selector;
pub(crate) mod well_known;

use std::fmt;

use wasmit_api::{LabelSelector, Match, Operation, is_glob};
use wasmit_document::Value;
use wildmatch::WildMatch;

pub use self::rule::covers;
pub(crate) use self::selector::check as check_selector;
pub use self::selector::selects;
use crate::expression::{Expression, Scope};
use crate::review::Surroundings;
use crate::{Failure, FailureKind, Request, SpecError};

/// As many as a webhook may have.
const MAX_CONDITIONS: usize = 64;

#[derive(Clone)]
pub(crate) struct Matcher {
    spec: Match,
    namespaces: Globs,
    excluded_namespaces: Globs,
    conditions: Vec<Expression>,
}

/// The first part of a `match` that a request did not pass.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Mismatch {
    Rules,
    Namespaces,
    ExcludeNamespaces,
    NamespaceSelector,
    ObjectSelector,
    Condition(String),
    /// A kubelet's copy of a static pod, which has to stay as the kubelet made it.
    MirrorPod,
}

impl Matcher {
    pub fn new(spec: Match) -> Result<Self, SpecError> {
        for (index, rule) in spec.rules.iter().enumerate() {
            rule::check(rule, &format!("/spec/match/rules/{index}"))?;
        }
        selector::check(&spec.namespace_selector, "/spec/match/namespaceSelector")?;
        selector::check(&spec.object_selector, "/spec/match/objectSelector")?;
        if spec.match_conditions.len() > MAX_CONDITIONS {
            return Err(SpecError::new(
                "/spec/match/matchConditions",
                format!("at most {MAX_CONDITIONS} conditions are allowed"),
            ));
        }
        let conditions = spec
            .match_conditions
            .iter()
            .enumerate()
            .map(|(index, condition)| {
                Expression::parse_closed(&condition.expression).map_err(|problem| {
                    SpecError::new(
                        format!("/spec/match/matchConditions/{index}/expression"),
                        problem,
                    )
                })
            });
        Ok(Self {
            namespaces: Globs::new(&spec.namespaces),
            excluded_namespaces: Globs::new(&spec.exclude_namespaces),
            conditions: conditions.collect::<Result<_, _>>()?,
            spec,
        })
    }

    pub fn spec(&self) -> &Match {
        &self.spec
    }

    /// The part of the match that no edit to the object can change.
    pub fn check_request(&self, request: &Request) -> Option<Mismatch> {
        let (rules, namespace) = (&self.spec.rules, request.namespace.as_str());
        if !self.namespaces.is_empty()
            && (namespace.is_empty() || !self.namespaces.matches(namespace))
        {
            Some(Mismatch::Namespaces)
        } else if !namespace.is_empty() && self.excluded_namespaces.matches(namespace) {
            Some(Mismatch::ExcludeNamespaces)
        } else if !rules.is_empty() && !rules.iter().any(|rule| rule::covers(rule, request)) {
            Some(Mismatch::Rules)
        } else {
            None
        }
    }

    /// The rest of the match, on the object as it is now. A part that says no outweighs one that
    /// cannot be evaluated.
    pub fn check_object(
        &self,
        surroundings: &Surroundings,
        object: &Value,
    ) -> Result<Option<Mismatch>, Failure> {
        if !self.selects_object(&surroundings.request, object) {
            return Ok(Some(Mismatch::ObjectSelector));
        }
        let mut failure = None;
        match selects_namespace(&self.spec.namespace_selector, surroundings, object) {
            Ok(true) => {}
            Ok(false) => return Ok(Some(Mismatch::NamespaceSelector)),
            Err(unknown) => failure = Some(unknown),
        }
        for (expression, condition) in self.conditions.iter().zip(&self.spec.match_conditions) {
            let scope = Scope {
                surroundings,
                object,
                variables: None,
                deadline: surroundings.deadline,
            };
            let problem = match expression.evaluate(&scope) {
                Ok(Ok(Value::Bool(true))) => continue,
                Ok(Ok(Value::Bool(false))) => {
                    return Ok(Some(Mismatch::Condition(condition.name.clone())));
                }
                Ok(Ok(other)) => format!("it gives {}, not a boolean", other.kind()),
                Ok(Err(problem)) => problem,
                Err(other) => {
                    failure.get_or_insert(other);
                    continue;
                }
            };
            failure.get_or_insert(Failure::new(
                FailureKind::Condition,
                format!("match condition {}: {problem}", condition.name),
            ));
        }
        failure.map_or(Ok(None), Err)
    }

    fn selects_object(&self, request: &Request, object: &Value) -> bool {
        let selector = &self.spec.object_selector;
        if selector::is_empty(selector) {
            return true;
        }
        // The options of a CONNECT have no labels, so not even `DoesNotExist` holds for them.
        let mut objects = [object]
            .into_iter()
            .filter(|object| !object.is_null())
            .chain(&request.old_object);
        request.operation != Operation::Connect && objects.any(|object| selects(selector, object))
    }
}

fn selects_namespace(
    selector: &LabelSelector,
    surroundings: &Surroundings,
    object: &Value,
) -> Result<bool, Failure> {
    let request = &surroundings.request;
    if selector::is_empty(selector) {
        return Ok(true);
    }
    if request.is_for("", "namespaces") && !object.is_null() {
        // A write to `status` or `finalize` cannot relabel its way past a policy.
        let stored = request.old_object.as_ref();
        let labelled = stored.filter(|_| !request.sub_resource.is_empty());
        return Ok(selects(selector, labelled.unwrap_or(object)));
    }
    match surroundings.namespace() {
        Ok(None) => Ok(true),
        Ok(Some(namespace)) => Ok(selects(selector, namespace)),
        Err(unknown) => {
            selector::selects_by_name_alone(selector, &request.namespace).ok_or(unknown)
        }
    }
}

impl fmt::Display for Mismatch {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Rules => "no rule covers this resource and operation",
            Self::Namespaces => "the namespace is not in match.namespaces",
            Self::ExcludeNamespaces => "the namespace is in match.excludeNamespaces",
            Self::NamespaceSelector => "the Namespace's labels do not fit match.namespaceSelector",
            Self::ObjectSelector => "the object's labels do not fit match.objectSelector",
            Self::Condition(name) => return write!(f, "match condition {name} is false"),
            Self::MirrorPod => "mirror pods are never changed",
        })
    }
}

/// Names in which `*` stands for any text and `?` for one character.
#[derive(Clone)]
pub(crate) struct Globs {
    exact: Vec<String>,
    patterns: Vec<WildMatch>,
}

impl Globs {
    pub fn new(names: &[String]) -> Self {
        let (patterns, exact): (Vec<_>, _) = names.iter().cloned().partition(|name| is_glob(name));
        Self {
            exact,
            patterns: patterns
                .iter()
                .map(|pattern| WildMatch::new(pattern))
                .collect(),
        }
    }

    pub fn is_empty(&self) -> bool {
        self.exact.is_empty() && self.patterns.is_empty()
    }

    pub fn matches(&self, name: &str) -> bool {
        self.exact.iter().any(|exact| exact == name)
            || self.patterns.iter().any(|pattern| pattern.matches(name))
    }
}
