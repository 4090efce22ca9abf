//! How every validator reaches its verdict.

use std::collections::BTreeSet;

use wasmit_sdk::prelude::*;

/// What is wrong with an object. A message names its subject and the offending value, and so
/// tells a violation that was already stored from a new one.
#[derive(Default)]
pub struct Violations(Vec<(Path, String)>);

impl Violations {
    pub fn add(&mut self, field: Path, message: String) {
        self.0.push((field, message));
    }

    /// Denies with all of them, if there are any.
    pub fn verdict(self) -> Verdict {
        if self.0.is_empty() {
            return Verdict::Allow;
        }
        let (fields, messages): (_, Vec<_>) = self.0.into_iter().unzip();
        Verdict::Deny {
            message: messages.join("; "),
            fields,
        }
    }
}

/// Denies the violations that a request brings. Those that the stored object has too do not
/// count, or an object older than the policy could not be scaled or shed a finalizer.
pub fn judge(inspect: impl Fn(&Object, &mut Violations) -> Result<()>) -> Result<Verdict> {
    let mut found = Violations::default();
    if object().is_set() {
        inspect(&object(), &mut found)?;
    }
    if !found.0.is_empty() && old_object().is_set() {
        let mut stored = Violations::default();
        inspect(&old_object(), &mut stored)?;
        let stored: BTreeSet<_> = stored.0.into_iter().map(|(_, message)| message).collect();
        found.0.retain(|(_, message)| !stored.contains(message));
    }
    Ok(found.verdict())
}

/// How a message names a container.
pub fn subject(container: &Container) -> String {
    let kind = match container.container_type {
        ContainerType::Init => "init container",
        ContainerType::Regular => "container",
        ContainerType::Ephemeral => "ephemeral container",
    };
    format!("{kind} \"{}\"", container.name)
}
