//! Running the programs of a toolchain, and saying how to install one that is missing.

use std::ffi::OsStr;
use std::io;
use std::path::PathBuf;
use std::process::{Command, Stdio};

use anyhow::{Context, Result, ensure};

use crate::Project;

pub(crate) struct Tool {
    /// The names that it goes by, the usual one first.
    pub programs: &'static [&'static str],
    /// The command that installs it, when run in the project's folder.
    pub install: &'static str,
}

impl Tool {
    /// A command to run in the project's folder, with the tool from its `.venv` or else from `PATH`.
    pub(crate) fn command(&self, project: &Project) -> Result<Command> {
        let program = self.find(project).with_context(|| {
            let (program, folder) = (self.programs[0], project.folder.display());
            format!(
                "{program} is not installed. To install it, run this in {folder}:\n  {}",
                self.install
            )
        })?;
        let mut command = Command::new(program);
        // Standard output is for results.
        command
            .current_dir(&project.folder)
            .stdin(Stdio::null())
            .stdout(io::stderr());
        Ok(command)
    }

    fn find(&self, project: &Project) -> Option<PathBuf> {
        let path = std::env::var_os("PATH").unwrap_or_default();
        let folders = [project.folder.join(".venv/bin")]
            .into_iter()
            .chain(std::env::split_paths(&path));
        let mut candidates = folders.flat_map(|folder| {
            self.programs
                .iter()
                .map(move |program| folder.join(program))
        });
        candidates.find(|candidate| candidate.is_file())
    }
}

/// Runs a command to its end, and gives its standard output if that was piped.
pub(crate) fn run(command: &mut Command) -> Result<String> {
    let program = PathBuf::from(command.get_program());
    let output = command
        .stderr(Stdio::inherit())
        .output()
        .with_context(|| format!("cannot run {}", program.display()))?;
    let name = program.file_name().unwrap_or(OsStr::new("")).display();
    ensure!(
        output.status.success(),
        "the build failed: {name} ended with {}",
        output.status
    );
    Ok(String::from_utf8_lossy_owned(output.stdout))
}
