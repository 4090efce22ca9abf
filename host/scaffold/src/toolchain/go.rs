//! Go: the standard toolchain makes a core module, whose start-up then runs once and for all.

use std::path::Path;

use anyhow::{Context, Result};

use super::componentize;
use crate::Project;
use crate::tool::{Tool, run};

const GO: Tool = Tool {
    programs: &["go"],
    install: if cfg!(target_os = "macos") {
        "brew install go"
    } else {
        "sudo snap install go --classic"
    },
};

pub(super) async fn build(project: &Project, output: &Path) -> Result<Vec<u8>> {
    let mut go = GO.command(project)?;
    go.envs([("GOOS", "wasip1"), ("GOARCH", "wasm"), ("CGO_ENABLED", "0")]);
    // The SDK reaches into the runtime, to allocate for the host and to seed each run afresh.
    go.args([
        "build",
        "-buildmode=c-shared",
        "-buildvcs=false",
        "-trimpath",
        "-ldflags=-s -w -checklinkname=0",
        "-o",
    ]);
    run(go.arg(output))?;
    let component = componentize(project, output)?;
    wasmit_sandbox::snapshot(&component)
        .await
        .context("the policy failed to start")
}
