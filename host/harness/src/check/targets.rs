//! Which kinds of object to make, in which namespace and with which labels, so that they match.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use wasmit_admission::object::value;
use wasmit_admission::{built_in_kinds, is_built_in_group};
use wasmit_api::{LabelSelector, Match, Rule, SelectorOperator};
use wasmit_document::Value;

use super::examine::Examiner;
use super::objects;
use crate::{Catalog, Client, FileContext, Resource, Simulator};

const ANY_NAMESPACE: &str = "example";

/// What stands for a wildcard.
const SAMPLES: [&str; 5] = ["Pod", "Deployment", "CronJob", "Service", "ConfigMap"];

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
    let mut found = Vec::new();
    for plural in rule
        .resources
        .iter()
        .filter_map(|resource| resource.split('/').next())
    {
        for group in &rule.api_groups {
            if group != "*" && !is_built_in_group(group) {
                let plural = if plural == "*" { "examples" } else { plural };
                found.push((group.as_str(), version, plural));
                continue;
            }
            // A rule that lists groups and resources covers pairs that do not exist.
            let covered = built_in_kinds().iter().filter(|known| {
                let is_sample = plural == "*" && SAMPLES.contains(&known.kind);
                (group == "*" || group == known.group) && (is_sample || plural == known.plural)
            });
            found.extend(covered.map(|known| (known.group, version, known.plural.as_str())));
        }
    }
    found
}

fn known_or_guessed(catalog: &mut Catalog, group: &str, plural: &str) -> Resource {
    catalog.by_plural(group, plural).unwrap_or_else(|| {
        let mut singular = plural.trim_suffix('s').chars();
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
