//! Finds the few policies that could match a request, so that the many others cost it nothing.
//!
//! It only rules policies out. Whatever it returns is still matched in full.

use foldhash::HashMap;
use wasmit_api::{LabelSelector, Match, SelectorOperator, is_glob};
use wasmit_document::{Change, Field, Value};

use crate::Request;

/// A mutator can add a label that brings in a policy which was ruled out, and then the review has
/// to begin again. Up to this many policies, matching each one is cheaper than that risk.
const MIN_POLICIES_BY_LABEL: usize = 32;

/// The policies of one phase, by their positions in the set.
#[derive(Default)]
pub(crate) struct Index {
    /// Each includes the policies for any resource.
    by_resource: HashMap<String, Shelf>,
    any_resource: Shelf,
}

/// The policies for one resource, each filed under the one thing that it needs first.
#[derive(Default)]
pub(crate) struct Shelf {
    unfiled: Vec<usize>,
    by_namespace: HashMap<String, Vec<usize>>,
    by_namespace_label: ByLabel,
    by_object_label: ByLabel,
}

#[derive(Default)]
struct ByLabel(HashMap<String, HashMap<String, Vec<usize>>>);

impl Index {
    pub fn new<'a>(policies: impl Iterator<Item = (usize, &'a Match)>) -> Self {
        let mut naming: HashMap<&str, Vec<(usize, &Match)>> = HashMap::default();
        for (position, matching) in policies {
            for resource in matching.rules.iter().flat_map(|rule| &rule.resources) {
                let name = resource.split('/').next().unwrap_or_default();
                naming.entry(name).or_default().push((position, matching));
            }
        }
        let wildcards = naming.remove("*").unwrap_or_default();
        let shelve = |(name, own): (&str, Vec<_>)| {
            (
                name.to_owned(),
                Shelf::new(&[&own[..], &wildcards].concat()),
            )
        };
        Self {
            by_resource: naming.into_iter().map(shelve).collect(),
            any_resource: Shelf::new(&wildcards),
        }
    }

    pub fn shelf(&self, resource: &str) -> &Shelf {
        self.by_resource.get(resource).unwrap_or(&self.any_resource)
    }
}

impl Shelf {
    fn new(policies: &[(usize, &Match)]) -> Self {
        let mut shelf = Self::default();
        for &(position, matching) in policies {
            if !matching.namespaces.is_empty()
                && !matching.namespaces.iter().any(|name| is_glob(name))
            {
                for name in &matching.namespaces {
                    shelf
                        .by_namespace
                        .entry(name.clone())
                        .or_default()
                        .push(position);
                }
            } else if !shelf
                .by_namespace_label
                .file(&matching.namespace_selector, position)
                && !shelf
                    .by_object_label
                    .file(&matching.object_selector, position)
            {
                shelf.unfiled.push(position);
            }
        }
        if shelf.by_object_label.all().count() < MIN_POLICIES_BY_LABEL {
            shelf
                .unfiled
                .extend(std::mem::take(&mut shelf.by_object_label).all());
        }
        shelf
    }

    /// Those that the request alone brings in, in any order and perhaps more than once.
    pub fn for_request<'a>(&'a self, request: &'a Request) -> impl Iterator<Item = usize> + 'a {
        let in_namespace = self
            .by_namespace
            .get(request.namespace.as_str())
            .into_iter()
            .flatten();
        let objects = request.object.iter().chain(&request.old_object);
        self.unfiled
            .iter()
            .chain(in_namespace)
            .copied()
            .chain(objects.flat_map(|object| self.by_object_label.of(object)))
    }

    pub fn goes_by_namespace_labels(&self) -> bool {
        !self.by_namespace_label.0.is_empty()
    }

    /// Those that the labels of a Namespace bring in. With no labels to go by, that is all of them.
    pub fn for_namespace(&self, namespace: Option<&Value>) -> Vec<usize> {
        match namespace {
            Some(namespace) => self.by_namespace_label.of(namespace).collect(),
            None => self.by_namespace_label.all().collect(),
        }
    }

    /// Those that a change brings in, by giving the object a label.
    pub fn for_change(&self, change: &Change) -> &[usize] {
        let is_label = || change.field.parent() == Some(&Field::from_keys(&["metadata", "labels"]));
        let filed = (change.field.key().zip(change.after.as_ref()))
            .and_then(|(key, value)| self.by_object_label.0.get(key)?.get(value.as_str()?));
        filed.filter(|_| is_label()).map_or(&[], Vec::as_slice)
    }
}

impl ByLabel {
    /// Files a policy under the values of one label that its selector needs. False if it needs none.
    fn file(&mut self, selector: &LabelSelector, position: usize) -> bool {
        let exact = selector
            .match_labels
            .iter()
            .map(|(key, value)| (key, std::slice::from_ref(value)));
        let listed = (selector.match_expressions.iter())
            .filter(|requirement| requirement.operator == SelectorOperator::In)
            .map(|requirement| (&requirement.key, &requirement.values[..]));
        let Some((key, values)) = exact.chain(listed).next() else {
            return false;
        };
        let by_value = self.0.entry(key.clone()).or_default();
        for value in values {
            by_value.entry(value.clone()).or_default().push(position);
        }
        true
    }

    fn of<'a>(&'a self, object: &'a Value) -> impl Iterator<Item = usize> + 'a {
        // Looking at the labels costs a parse of them, which most sets do not need.
        let labels = (!self.0.is_empty())
            .then(|| object.at(&["metadata", "labels"])?.as_map())
            .flatten();
        let filed = labels.into_iter().flat_map(|labels| labels.iter());
        filed
            .filter_map(|(key, value)| self.0.get(key.as_str())?.get(value.as_str()?))
            .flatten()
            .copied()
    }

    fn all(&self) -> impl Iterator<Item = usize> {
        self.0.values().flat_map(HashMap::values).flatten().copied()
    }
}
