//! Python: componentize-py makes a snapshot of CPython with the policy imported.

use std::fs;
use std::path::Path;

use anyhow::Result;

use super::read;
use crate::tool::{Tool, run};
use crate::{Project, lazy_table};

const COMPONENTIZE: Tool = Tool {
    programs: &["componentize-py"],
    install: "python3 -m venv .venv && .venv/bin/pip install componentize-py==0.25.1",
};

pub(super) fn build(project: &Project, output: &Path) -> Result<Vec<u8>> {
    let componentize = || {
        let mut command = COMPONENTIZE.command(project)?;
        command.args(["--quiet", "--wit-path=sdk/wit", "--world=policy"]);
        // Its own backtrace would bury the policy's.
        command.env("RUST_BACKTRACE", "0");
        // It is where componentize-py looks for the packages that a policy imports.
        let environment = project.folder.join(".venv");
        if environment.is_dir() {
            command.env("VIRTUAL_ENV", environment);
        }
        anyhow::Ok(command)
    };
    // These are for editors and type checkers, and componentize-py will not write over them.
    let stubs = project.sdk().join("bindings");
    if stubs.exists() {
        fs::remove_dir_all(&stubs)?;
    }
    run(componentize()?.arg("bindings").arg(stubs))?;
    run(componentize()?
        .args([
            "componentize",
            "--python-path=src",
            "--python-path=sdk",
            "wasmit_app",
            "--output",
        ])
        .arg(output))?;
    lazy_table::rewrite(&read(output)?)
}
