//! The compute resources that containers request and are limited to.

use wasmit_sdk::prelude::*;

#[derive(Default, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub struct Amounts {
    /// Cores, such as 250m or 2.
    cpu: Option<Quantity>,
    /// Bytes, such as 128Mi.
    memory: Option<Quantity>,
    /// Bytes of local disk, such as 1Gi.
    ephemeral_storage: Option<Quantity>,
}

impl Amounts {
    /// Those that are set, by their names in a container.
    pub fn iter(&self) -> impl Iterator<Item = (&'static str, &Quantity)> {
        [
            ("cpu", &self.cpu),
            ("memory", &self.memory),
            ("ephemeral-storage", &self.ephemeral_storage),
        ]
        .into_iter()
        .filter_map(|(resource, amount)| Some((resource, amount.as_ref()?)))
    }

    pub fn is_empty(&self) -> bool {
        self.iter().next().is_none()
    }

    pub fn check(&self, setting: &str) -> Result<()> {
        match self
            .iter()
            .find(|(_, amount)| amount.value().is_none_or(|value| value < 0.0))
        {
            Some((resource, amount)) => Err(format!(
                "{setting}.{resource} is {amount}, not a quantity such as 250m or 128Mi"
            )
            .into()),
            None => Ok(()),
        }
    }
}

/// A request of a container or of a pod's spec.
pub fn request_of(owner: &Path, resource: &str) -> Path {
    owner.at(["resources", "requests", resource])
}

/// A limit of a container or of a pod's spec.
pub fn limit_of(owner: &Path, resource: &str) -> Path {
    owner.at(["resources", "limits", resource])
}
