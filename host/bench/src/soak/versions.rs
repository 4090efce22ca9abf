//! Numbered versions of a set of policies, published as the kubelet updates a mounted ConfigMap.

use std::fs;
use std::os::unix::fs::symlink;
use std::path::Path;

use anyhow::{Context, Result, ensure};
use serde_json::json;
use tempfile::TempDir;
use wasmit_testkit::{Reply, test_guest};

use crate::inputs::{creating, manifest};

/// Each mutator writes its version in a label of its own name.
const MUTATORS: [&str; 2] = ["first", "second"];
const VALIDATOR: &str = "guard";

pub struct Versions(TempDir);

impl Versions {
    /// Begins with version 0.
    pub fn start() -> Result<Self> {
        let versions = Self(TempDir::new()?);
        versions.publish(0)?;
        for name in MUTATORS.into_iter().chain([VALIDATOR]) {
            let file = format!("{name}.json");
            symlink(format!("..data/{file}"), versions.folder().join(file))?;
        }
        Ok(versions)
    }

    pub fn folder(&self) -> &Path {
        self.0.path()
    }

    pub fn publish(&self, version: u64) -> Result<()> {
        let folder = self.folder().join(format!("..{version}"));
        fs::create_dir(&folder)?;
        let matching = json!({"rules": creating("", "pods")});
        let write = |file: &str, name: &str, module, settings| {
            // The soak tests replies, not how busy the machine is.
            let limits = json!({"timeout": "20s"});
            let spec = json!({"module": module, "match": matching, "settings": settings, "limits": limits});
            fs::write(folder.join(format!("{file}.json")), manifest(name, spec))
        };
        for name in MUTATORS {
            let merge = json!({"metadata": {"labels": {name: version.to_string()}}});
            write(name, name, json!("builtin:patch"), json!({"merge": merge}))?;
        }
        // Its name and its module change each time, so that metrics and compiled code come and go.
        let (module, settings) = match version % 2 {
            0 => (
                json!(test_guest()),
                json!({"behavior": "deny", "phase": "validate"}),
            ),
            _ => (
                json!("builtin:allowed-images"),
                json!({"allow": ["elsewhere.example.net"]}),
            ),
        };
        let name = format!("{VALIDATOR}-{version}");
        write(VALIDATOR, &name, module, settings)?;

        let link = self.folder().join("..next");
        symlink(folder, &link)?;
        Ok(fs::rename(link, self.folder().join("..data"))?)
    }
}

/// The one version that made a reply of `/mutate`.
pub fn of_mutation(reply: &Reply) -> Result<u64> {
    let [first, second] = MUTATORS.map(|name| &reply.object["metadata"]["labels"][name]);
    ensure!(first == second, "it mixes versions {first} and {second}");
    ensure!(reply.warnings().is_empty(), "it has warnings");
    Ok(first.as_str().context("it has no patch")?.parse()?)
}

/// The one version that made a reply of `/validate`.
pub fn of_validation(reply: &Reply) -> Result<u64> {
    ensure!(!reply.is_allowed(), "it admits the pod");
    ensure!(reply.denial().lines().count() == 1, "it mixes versions");
    let (policy, _) = reply.denial().split_once(':').context("it has no policy")?;
    let version = policy.strip_prefix(VALIDATOR).context("it is a refusal")?;
    Ok(version.trim_start_matches('-').parse()?)
}
