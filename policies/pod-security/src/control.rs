//! The standards' levels, versions and controls.

use serde::Serialize;
use wasmit_sdk::prelude::*;

#[derive(Clone, Copy, Default, PartialEq, PartialOrd, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub enum Level {
    #[default]
    Baseline,
    Restricted,
}

/// The minor number of a Kubernetes release.
#[derive(Clone, Copy, Deserialize, JsonSchema)]
#[serde(try_from = "String")]
pub struct Version(u32);

impl Version {
    pub fn is_at_least(self, minor: u32) -> bool {
        self.0 >= minor
    }
}

impl Default for Version {
    fn default() -> Self {
        Self(u32::MAX)
    }
}

impl TryFrom<String> for Version {
    type Error = String;

    fn try_from(text: String) -> Result<Self, String> {
        if text == "latest" {
            return Ok(Self::default());
        }
        let minor = text.trim_prefix('v').strip_prefix("1.");
        let minor = minor.and_then(|minor| minor.parse().ok());
        minor.map(Self).ok_or_else(|| {
            format!("version {text:?} is neither `latest` nor a release such as v1.34")
        })
    }
}

#[derive(Clone, Copy, PartialEq, Deserialize, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub enum Control {
    AppArmor,
    Capabilities,
    HostNamespaces,
    HostPathVolumes,
    HostPorts,
    HostProbes,
    HostProcess,
    Privileged,
    ProcMount,
    SeLinux,
    Seccomp,
    Sysctls,
    PrivilegeEscalation,
    RunAsNonRoot,
    RunAsUser,
    VolumeTypes,
}

impl Control {
    pub const ALL: [Self; 16] = [
        Self::AppArmor,
        Self::Capabilities,
        Self::HostNamespaces,
        Self::HostPathVolumes,
        Self::HostPorts,
        Self::HostProbes,
        Self::HostProcess,
        Self::Privileged,
        Self::ProcMount,
        Self::SeLinux,
        Self::Seccomp,
        Self::Sysctls,
        Self::PrivilegeEscalation,
        Self::RunAsNonRoot,
        Self::RunAsUser,
        Self::VolumeTypes,
    ];

    /// The first level that has this control.
    pub fn level(self) -> Level {
        match self {
            Self::PrivilegeEscalation
            | Self::RunAsNonRoot
            | Self::RunAsUser
            | Self::VolumeTypes => Level::Restricted,
            _ => Level::Baseline,
        }
    }

    /// As it is written in settings.
    pub fn name(self) -> String {
        json!(self).as_str().unwrap_or_default().into()
    }
}
