//! Which kinds of object to make, in which namespace and with which labels, so that they match.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use wasmit_api::{LabelSelector, Match, Rule, SelectorOperator};
use wasmit_document::Value;

use super::examine::Examiner;
use super::objects;
use crate::catalog::built_in_groups;
use crate::object::value;
use crate::{Catalog, Client, FileContext, Resource, Simulator};

const ANY_NAMESPACE: &str = "example";

/// What stands for a wildcard.
const SAMPLES: [(&str, &str); 5] = [
    ("", "pods"),
    ("apps", "deployments"),
    ("batch", "cronjobs"),
    ("", "services"),
    ("", "configmaps"),
];

#[derive(Default, PartialEq, Eq, PartialOrd, Ord)]
struct Target {
    /// Empty where any will do.
    namespace: String,
    namespace_labels: BTreeMap<String, String>,
    labels: BTreeMap<String, String>,
}

/// Objects for each policy's match, and for all of the matches at once, where policies meet.
pub(super) fn generate(simulator: &Simulator, client: &Client) -> Vec<(Examiner, Vec<Value>)> {
    let mut targets = BTreeMap::<Target, BTreeSet<_>>::new();
    let (mut combined, mut every_resource) = (Target::default(), BTreeSet::new());
    for matching in simulator
        .policies
        .policies()
        .iter()
        .map(|policy| policy.resolved_match())
    {
        let mut own = Target::default();
        own.satisfy(matching);
        combined.satisfy(matching);
        let resources: Vec<_> = matching.rules.iter().flat_map(resources).collect();
        every_resource.extend(resources.clone());
        targets.entry(own).or_default().extend(resources);
    }
    targets.entry(combined).or_default().extend(every_resource);

    let prepared = targets
        .into_iter()
        .map(|(target, resources)| target.prepare(resources, simulator, client));
    prepared.collect()
}

impl Target {
    fn prepare(
        self,
        resources: BTreeSet<(&str, &str, &str)>,
        simulator: &Simulator,
        client: &Client,
    ) -> (Examiner, Vec<Value>) {
        let mut context = FileContext::clone(&simulator.context);
        let name = if self.namespace.is_empty() {
            ANY_NAMESPACE
        } else {
            &self.namespace
        };
        let metadata = value!({"name": name, "labels": self.namespace_labels});
        context.insert(
            &value!({"apiVersion": "v1", "kind": "Namespace", "metadata": metadata}),
            "",
        );
        let mut all = Vec::new();
        for (group, version, plural) in resources {
            let resource = known_or_guessed(&mut context.catalog, group, plural);
            let namespace = if resource.is_namespaced {
                &*self.namespace
            } else {
                ""
            };
            all.extend(objects::variants(
                &resource,
                version,
                namespace,
                &self.labels,
            ));
        }
        let examiner = Examiner {
            simulator: Simulator {
                context: Arc::new(context),
                ..simulator.clone()
            },
            client: Client {
                namespace: ANY_NAMESPACE.to_owned(),
                ..client.clone()
            },
            namespace_labels: self.namespace_labels,
        };
        (examiner, all)
    }

    fn satisfy(&mut self, matching: &Match) {
        add_labels(&mut self.labels, &matching.object_selector);
        add_labels(&mut self.namespace_labels, &matching.namespace_selector);
        let by_label = self.namespace_labels.remove("kubernetes.io/metadata.name");
        let by_glob = matching
            .namespaces
            .first()
            .map(|glob| glob.replace(['*', '?'], "x"));
        if let Some(namespace) = by_label.or(by_glob) {
            self.namespace = namespace;
        }
    }
}

fn add_labels(labels: &mut BTreeMap<String, String>, selector: &LabelSelector) {
    labels.extend(selector.match_labels.clone());
    for requirement in &selector.match_expressions {
        if matches!(
            requirement.operator,
            SelectorOperator::In | SelectorOperator::Exists
        ) {
            let value = requirement.values.first().map_or("true", String::as_str);
            labels
                .entry(requirement.key.clone())
                .or_insert_with(|| value.to_owned());
        }
    }
}

/// The group, version and plural of each resource to try for a rule.
fn resources(rule: &Rule) -> Vec<(&str, &str, &str)> {
    let version = rule
        .api_versions
        .iter()
        .find(|version| *version != "*")
        .map_or("v1", String::as_str);
    let built_in = Catalog::default();
    let mut found = Vec::new();
    for plural in rule
        .resources
        .iter()
        .filter_map(|resource| resource.split('/').next())
    {
        let groups = rule
            .api_groups
            .iter()
            .flat_map(|group| match group.as_str() {
                "*" => built_in_groups().collect(),
                named => vec![named],
            });
        for group in groups {
            let is_built_in = built_in_groups().any(|known| known == group);
            match plural {
                "*" if is_built_in => {
                    found.extend(
                        SAMPLES
                            .iter()
                            .filter(|it| it.0 == group)
                            .map(|it| (it.0, version, it.1)),
                    );
                }
                "*" => found.push((group, version, "examples")),
                // A rule that lists groups and resources covers pairs that do not exist.
                _ if is_built_in && built_in.by_plural(group, plural).is_none() => {}
                _ => found.push((group, version, plural)),
            }
        }
    }
    found
}

fn known_or_guessed(catalog: &mut Catalog, group: &str, plural: &str) -> Resource {
    catalog.by_plural(group, plural).unwrap_or_else(|| {
        let mut singular = plural.strip_suffix('s').unwrap_or(plural).chars();
        let kind = singular
            .next()
            .map(|first| first.to_ascii_uppercase())
            .into_iter()
            .chain(singular)
            .collect();
        let guess = Resource {
            group: group.to_owned(),
            kind,
            plural: plural.to_owned(),
            is_namespaced: true,
        };
        catalog.add(guess.clone());
        guess
    })
}
