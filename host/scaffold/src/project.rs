//! A folder with one policy's source.

use std::path::{self, Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};
use clap::ValueEnum;
use walkdir::WalkDir;

use crate::{Language, bindings, template, toolchain, write};

/// As for a label, since the name goes into audit annotations and metrics.
const MAX_NAME: usize = 63;
/// The names of the SDKs' own packages.
const TAKEN_NAMES: [&str; 2] = ["wasmit", "wasmit-sdk"];

pub struct Project {
    pub language: Language,
    /// Absolute, since toolchains run inside it.
    pub(crate) folder: PathBuf,
}

pub enum Staleness {
    NotBuilt,
    /// A source file. It is only a hint: a checkout or a restored cache gives files any times.
    OlderThan(PathBuf),
}

impl Project {
    /// The file that a build makes, in the project's folder.
    pub const MODULE: &str = "policy.wasm";

    /// Writes a working policy, its manifest, a test suite and the SDK into a new or empty folder,
    /// whose name becomes the policy's.
    pub fn create(language: Language, folder: &Path) -> Result<()> {
        let project = Self {
            language,
            folder: path::absolute(folder)?,
        };
        let name = project
            .folder
            .file_name()
            .unwrap_or_default()
            .to_string_lossy();
        check_name(&name)?;
        let is_free = !folder.exists()
            || folder
                .read_dir()
                .is_ok_and(|mut entries| entries.next().is_none());
        ensure!(
            is_free,
            "{} exists already, and is not an empty folder",
            folder.display()
        );
        for (path, text) in template::files(language, &name) {
            write(&folder.join(path), text)?;
        }
        // Every build does this too. Here it is for the editor.
        bindings::write_for(&project)
    }

    /// Finds the language of the project in a folder.
    pub fn open(folder: &Path) -> Result<Self> {
        ensure!(folder.is_dir(), "{} is not a folder", folder.display());
        let all = Language::value_variants();
        let sources = |languages: &[Language]| {
            languages
                .iter()
                .map(|it| it.source())
                .collect::<Vec<_>>()
                .join(", ")
        };
        let found: Vec<_> = all
            .iter()
            .copied()
            .filter(|it| folder.join(it.source()).is_file())
            .collect();
        match found[..] {
            [language] => Ok(Self {
                language,
                folder: path::absolute(folder)?,
            }),
            [] => bail!(
                "{} holds no policy's source, which is one of {}\nTo start one, run: wasmit new --lang LANGUAGE NAME",
                folder.display(),
                sources(all)
            ),
            _ => bail!(
                "{} holds policies in several languages: {}",
                folder.display(),
                sources(&found)
            ),
        }
    }

    /// Makes [`Self::MODULE`]. The toolchain writes to this process's standard error.
    pub async fn build(&self) -> Result<()> {
        bindings::write_for(self)?;
        let scratch = tempfile::tempdir().context("cannot make a temporary folder")?;
        let component = toolchain::build(self, &scratch.path().join(Self::MODULE)).await?;
        write(&self.folder.join(Self::MODULE), component)
    }

    /// Why this module may need building, if it is a project's.
    pub fn staleness(module: &Path) -> Option<Staleness> {
        let folder = module.parent().filter(|_| module.ends_with(Self::MODULE))?;
        let project = Self::open(&Path::new(".").join(folder)).ok()?;
        let start = project.folder.join(project.language.source());
        let modified = |file: &Path| file.metadata().and_then(|it| it.modified()).ok();
        let built @ Some(_) = modified(module) else {
            return Some(Staleness::NotBuilt);
        };
        let entries = WalkDir::new(start.parent()?).sort_by_file_name();
        let newer = entries.into_iter().flatten().find(|entry| {
            let extension = entry.path().extension();
            (extension == start.extension() || extension == Some("h".as_ref()))
                && modified(entry.path()) > built
        })?;
        let source = newer.path().strip_prefix(&project.folder).ok()?;
        Some(Staleness::OlderThan(folder.join(source)))
    }

    pub(crate) fn sdk(&self) -> PathBuf {
        self.folder.join("sdk")
    }
}

fn check_name(name: &str) -> Result<()> {
    let is_valid = name.len() <= MAX_NAME
        && name.starts_with(|first: char| first.is_ascii_lowercase())
        && !name.ends_with('-')
        && name
            .chars()
            .all(|it| matches!(it, 'a'..='z' | '0'..='9' | '-'));
    ensure!(
        is_valid,
        "{name:?} cannot name a policy: use up to {MAX_NAME} lowercase letters, digits and inner dashes, starting with a letter"
    );
    ensure!(
        !TAKEN_NAMES.contains(&name),
        "{name:?} is the name of the SDK: choose another"
    );
    Ok(())
}
