//! Running the binary, and scratch folders for its files.

use std::io::{Seek, Write};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::sync::LazyLock;
use std::{fmt, fs};

use regex::Regex;
use tempfile::TempDir;
use wasmit_testkit::{Cap, repository};

pub fn binary() -> &'static Path {
    Path::new(env!("CARGO_BIN_EXE_wasmit"))
}

/// The binary, to be run in the repository's root with no colour settings inherited.
pub fn wasmit() -> Command {
    let mut command = Command::new(binary());
    command
        .current_dir(repository())
        .env_remove("NO_COLOR")
        .env_remove("CLICOLOR_FORCE");
    command
}

/// A finished command. It displays as a snapshot, with timings masked.
pub struct Output {
    pub code: i32,
    pub stdout: String,
    pub stderr: String,
}

impl Output {
    pub fn of(command: &mut Command) -> Self {
        Self::reading(command, Stdio::null())
    }

    fn reading(command: &mut Command, input: Stdio) -> Self {
        let output = Cap::DEFAULT.output(command, input);
        let output = output.expect("the command starts");
        Self {
            code: output.status.code().expect("the command exits by itself"),
            stdout: String::from_utf8(output.stdout).expect("standard output is UTF-8"),
            stderr: String::from_utf8(output.stderr).expect("standard error is UTF-8"),
        }
    }

    pub fn with_input(command: &mut Command, input: &str) -> Self {
        let mut file = tempfile::tempfile().unwrap();
        file.write_all(input.as_bytes()).unwrap();
        file.rewind().unwrap();
        Self::reading(command, file.into())
    }

    #[track_caller]
    pub fn exits(self, code: i32) -> Self {
        assert_eq!(self.code, code, "{self}");
        self
    }

    #[track_caller]
    pub fn json(&self) -> serde_json::Value {
        serde_json::from_str(&self.stdout).unwrap_or_else(|error| panic!("{error}\n{self}"))
    }
}

impl fmt::Display for Output {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self {
            code,
            stdout,
            stderr,
        } = self;
        f.write_str(&mask_timings(&format!(
            "exit code: {code}\n--- stdout\n{stdout}--- stderr\n{stderr}"
        )))
    }
}

pub fn mask_timings(text: &str) -> String {
    static TIME: LazyLock<Regex> = LazyLock::new(|| Regex::new(r" +\d+\.\d+ ms").unwrap());
    TIME.replace_all(text, "  [TIME]").into_owned()
}

/// A temporary folder to write files into and run commands in.
pub struct Project(TempDir);

impl Project {
    pub fn new(files: &[(&str, &str)]) -> Self {
        let project = Self(tempfile::tempdir().unwrap());
        files
            .iter()
            .for_each(|(name, content)| project.write(name, content));
        project
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn write(&self, name: &str, content: impl AsRef<[u8]>) {
        let path = self.path(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, content).unwrap();
    }

    pub fn read(&self, name: &str) -> String {
        fs::read_to_string(self.path(name)).unwrap()
    }

    /// The binary in this folder, with arguments split at spaces.
    pub fn command(&self, arguments: &str) -> Command {
        let mut command = wasmit();
        command
            .current_dir(&self.0)
            .args(arguments.split_whitespace());
        command
    }

    pub fn run(&self, arguments: &str) -> Output {
        Output::of(&mut self.command(arguments))
    }
}

/// The folder of each built-in policy's example, and the standard set.
pub fn library_examples() -> Vec<PathBuf> {
    let built_in = wasmit_modules::builtin_names().map(|name| format!("policies/{name}"));
    built_in
        .chain(["examples/standard-set".to_owned()])
        .map(|folder| repository().join(folder))
        .collect()
}
