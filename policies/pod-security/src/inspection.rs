//! Walking one pod for one control, and reporting what is not exempt.

use std::cell::OnceCell;

use builtin_common::{Violations, subject};
use wasmit_sdk::prelude::*;

use crate::control::{Control, Version};

pub struct Inspection<'a> {
    pub pod: &'a Pod,
    pub control: Control,
    pub version: Version,
    pub is_exempt: &'a dyn Fn(&Container) -> bool,
    pub violations: &'a mut Violations,
}

pub struct Pod {
    pub annotations: Path,
    pub spec: Path,
    pub containers: Vec<Container>,
    contexts: OnceCell<Vec<Vec<String>>>,
}

/// Whose field something is: a container's, or with none the pod's.
pub type Owner<'a> = Option<&'a Container>;

impl Pod {
    pub fn find(object: &Object) -> Option<Self> {
        Some(Self {
            annotations: object.pod_template()?.at(["metadata", "annotations"]),
            spec: object.pod_spec()?,
            containers: object.containers(),
            contexts: OnceCell::new(),
        })
    }

    /// One field of each security context that has it, the pod's first. Most have few, so their
    /// keys are read once and spare every control a call for each container.
    pub fn security<'a>(&'a self, field: &'a str) -> impl Iterator<Item = (Owner<'a>, Path)> {
        let owners = || std::iter::once(None).chain(self.containers.iter().map(Some));
        let keys = self
            .contexts
            .get_or_init(|| owners().map(|owner| self.context(owner).keys()).collect());
        let with_field = owners()
            .zip(keys)
            .filter(move |(_, keys)| keys.iter().any(|key| key == field));
        with_field.map(move |(owner, _)| (owner, self.context(owner).key(field)))
    }

    pub fn context(&self, owner: Owner) -> Path {
        owner
            .map_or(&self.spec, |container| container)
            .key("securityContext")
    }

    pub fn volumes(&self) -> impl Iterator<Item = Path> + use<> {
        self.spec.key("volumes").items()
    }
}

impl Inspection<'_> {
    pub fn report(&mut self, owner: Owner, field: Path, fault: &str) {
        let containers = &self.pod.containers;
        let is_exempt = match owner {
            Some(container) => (self.is_exempt)(container),
            None => !containers.is_empty() && containers.iter().all(self.is_exempt),
        };
        if !is_exempt {
            let owner = owner.map_or("the pod".into(), subject);
            self.violations
                .add(field, format!("{owner} {fault} ({})", self.control.name()));
        }
    }

    /// Reports each security context in which a string is set to something not allowed.
    pub fn allow_only(&mut self, keys: &[&str], allowed: &[&str]) {
        for (owner, field) in self.pod.security(keys[0]) {
            let field = field.at(keys[1..].iter().copied());
            if let Some(value) = field
                .text()
                .filter(|value| !allowed.contains(&value.as_str()))
            {
                let name = keys.join(".");
                self.report(
                    owner,
                    field,
                    &format!("must not set securityContext.{name} to \"{value}\""),
                );
            }
        }
    }

    /// Reports each security context in which a field has a forbidden value.
    pub fn forbid(&mut self, keys: &[&str], forbidden: &Node, shown: &str) {
        for (owner, field) in self.pod.security(keys[0]) {
            let field = field.at(keys[1..].iter().copied());
            if field.peek() == *forbidden {
                let name = keys.join(".");
                self.report(
                    owner,
                    field,
                    &format!("must not set securityContext.{name} to {shown}"),
                );
            }
        }
    }

    /// Reports each capability that a container adds, for which `is_forbidden` holds.
    pub fn forbid_capabilities(&mut self, is_forbidden: impl Fn(&str) -> bool) {
        for (owner, capabilities) in self.pod.security("capabilities") {
            for item in capabilities.key("add").items() {
                if let Some(name) = item.text().filter(|name| is_forbidden(name)) {
                    self.report(owner, item, &format!("must not add the capability {name}"));
                }
            }
        }
    }
}
