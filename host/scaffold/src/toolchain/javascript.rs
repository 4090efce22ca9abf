//! TypeScript and JavaScript: the SDK's `build.js` bundles the source into a snapshot of QuickJS.

use std::path::Path;

use anyhow::Result;

use super::read;
use crate::tool::{Tool, run};
use crate::{Language, Project, lazy_table};

const INSTALL: &str = if cfg!(target_os = "macos") {
    "brew install node"
} else {
    "sudo snap install node --classic"
};
const NODE: Tool = Tool {
    programs: &["node"],
    install: INSTALL,
};
const NPM: Tool = Tool {
    programs: &["npm"],
    install: INSTALL,
};

pub(super) fn build(project: &Project, output: &Path) -> Result<Vec<u8>> {
    let mut node = NODE.command(project)?;
    // As cargo and go fetch a project's dependencies when they first need them.
    if !project.folder.join("node_modules/wasmit").exists() {
        run(NPM.command(project)?.args([
            "install",
            "--include=dev",
            "--no-audit",
            "--no-fund",
            "--ignore-scripts",
        ]))?;
    }
    if project.language == Language::TypeScript {
        run(NPM.command(project)?.args(["exec", "--no", "--", "tsc"]))?;
    }
    run(node
        .args(["sdk/build.js", project.language.source()])
        .arg(output))?;
    lazy_table::rewrite(&read(output)?)
}
