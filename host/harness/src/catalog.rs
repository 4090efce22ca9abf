//! Which resource serves a kind, and whether it lives in a namespace: what a cluster's discovery
//! would say.

use wasmit_admission::object::{group_and_version, text_at};
use wasmit_admission::{built_in_kinds, plural};
use wasmit_document::Value;

/// The built-in kinds, and those of the CustomResourceDefinitions that it has been shown.
#[derive(Clone, Debug, Default)]
pub struct Catalog {
    custom: Vec<Resource>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Resource {
    pub group: String,
    pub kind: String,
    pub plural: String,
    pub is_namespaced: bool,
}

impl Catalog {
    /// Takes note of an object if it is a CustomResourceDefinition.
    pub(crate) fn learn(&mut self, object: &Value) {
        if text_at(object, &["kind"]) == "CustomResourceDefinition" {
            self.add(Resource {
                group: text_at(object, &["spec", "group"]).to_owned(),
                kind: text_at(object, &["spec", "names", "kind"]).to_owned(),
                plural: text_at(object, &["spec", "names", "plural"]).to_owned(),
                is_namespaced: text_at(object, &["spec", "scope"]) != "Cluster",
            });
        }
    }

    pub(crate) fn add(&mut self, resource: Resource) {
        self.custom.push(resource);
    }

    pub(crate) fn defines(&self, object: &Value) -> bool {
        let (group, kind) = (group_and_version(object).0, text_at(object, &["kind"]));
        (self.custom.iter()).any(|it| it.group == group && it.kind == kind)
    }

    pub(crate) fn resource_of(&self, object: &Value) -> Resource {
        self.by_kind(group_and_version(object).0, text_at(object, &["kind"]))
    }

    /// An unknown kind gets an English plural, and a namespace unless it is named `Cluster…`.
    pub fn by_kind(&self, group: &str, kind: &str) -> Resource {
        if let Some(custom) = (self.custom.iter()).rfind(|it| it.group == group && it.kind == kind)
        {
            return custom.clone();
        }
        let built_in = (built_in_kinds().iter()).find(|it| it.group == group && it.kind == kind);
        let is_namespaced = match built_in {
            Some(built_in) => built_in.is_namespaced,
            None => kind == "Cluster" || !kind.starts_with("Cluster"),
        };
        Resource {
            group: group.to_owned(),
            kind: kind.to_owned(),
            plural: plural(kind),
            is_namespaced,
        }
    }

    /// None if the resource is neither built in nor defined.
    pub(crate) fn by_plural(&self, group: &str, name: &str) -> Option<Resource> {
        let custom = (self.custom.iter()).rfind(|it| it.group == group && it.plural == name);
        let built_in = (built_in_kinds().iter()).find(|it| it.group == group && it.plural == name);
        (custom.cloned()).or_else(|| Some(self.by_kind(group, built_in?.kind)))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_definition_overrides_the_guess() {
        let definition = r#"{"kind": "CustomResourceDefinition", "spec": {"group": "zoo.example",
            "scope": "Cluster", "names": {"kind": "Mouse", "plural": "mice"}}}"#;
        let mut catalog = Catalog::default();
        catalog.learn(&Value::parse(definition).unwrap());
        let mice = catalog.by_kind("zoo.example", "Mouse");
        assert_eq!((mice.plural.as_str(), mice.is_namespaced), ("mice", false));
        assert_eq!(catalog.by_plural("zoo.example", "mice"), Some(mice));
    }
}
