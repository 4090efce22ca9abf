//! Rust: cargo makes components directly.

use std::path::Path;
use std::process::Stdio;

use anyhow::{Context, Result, ensure};
use serde_json::Value;

use super::{STACK_BYTES, read};
use crate::Project;
use crate::tool::{Tool, run};

const TARGET: &str = "wasm32-wasip2";
const RUSTUP: &str =
    "curl --proto '=https' --tlsv1.2 -sSf https://sh.rustup.rs | sh -s -- --target wasm32-wasip2";
const CARGO: Tool = Tool {
    programs: &["cargo"],
    install: RUSTUP,
};
const RUSTC: Tool = Tool {
    programs: &["rustc"],
    install: RUSTUP,
};

pub(super) fn build(project: &Project) -> Result<Vec<u8>> {
    let mut cargo = CARGO.command(project)?;
    let library = run(RUSTC
        .command(project)?
        .args(["--print=target-libdir", "--target", TARGET])
        .stdout(Stdio::piped()))?;
    ensure!(
        Path::new(library.trim()).is_dir(),
        "Rust's {TARGET} target is not installed. To install it, run:\n  rustup target add {TARGET}"
    );
    cargo.args([
        "rustc",
        "--lib",
        "--release",
        "--message-format=json-render-diagnostics",
        "--target",
        TARGET,
        "--",
    ]);
    // A first page of heap spares most runs from growing their memory.
    cargo.args([
        &format!("-Clink-arg=-zstack-size={STACK_BYTES}"),
        "-Clink-arg=--initial-heap=65536",
    ]);
    let messages = run(cargo.stdout(Stdio::piped()))?;
    let module = messages.lines().rev().find_map(module_in);
    read(
        module
            .context(
                r#"cargo made no module: Cargo.toml needs crate-type = ["cdylib"] under [lib]"#,
            )?
            .as_ref(),
    )
}

fn module_in(message: &str) -> Option<String> {
    let message: Value = serde_json::from_str(message).ok()?;
    let mut files = message["filenames"]
        .as_array()?
        .iter()
        .filter_map(Value::as_str);
    files
        .find(|file| file.ends_with(".wasm"))
        .map(str::to_owned)
}
