//! The guest languages' compilers, for commands that run `wasmit build`.

use std::env;
use std::process::Command;

use crate::tools::existing;
use crate::{repository, tool};

/// The languages with an SDK of their own, as `wasmit new` names them.
pub const LANGUAGES: [&str; 5] = ["rust", "c", "typescript", "go", "python"];

/// Puts the toolchains on a command's `PATH`, and has Rust projects share their dependencies.
pub fn with_toolchains(command: &mut Command) -> &mut Command {
    let mut tools = existing(
        tool("go").with_file_name("componentize-py"),
        "scripts/install-toolchains",
    );
    tools.pop();
    let inherited = env::var_os("PATH").unwrap_or_default();
    let path = env::join_paths([tools].into_iter().chain(env::split_paths(&inherited)));
    command
        .env("PATH", path.expect("the tools' folder can be on PATH"))
        .env(
            "CARGO_TARGET_DIR",
            repository().join("target/guest/projects"),
        )
}
