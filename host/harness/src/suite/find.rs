//! Finding suites.

use std::path::PathBuf;

use anyhow::{Result, anyhow, ensure};
use walkdir::{DirEntry, WalkDir};

const SUFFIXES: [&str; 2] = [".test.yaml", ".test.yml"];

/// The suites among files and under folders, leaving out hidden folders and build output.
pub fn find(paths: &[PathBuf]) -> Result<Vec<PathBuf>> {
    let is_searched = |entry: &DirEntry| {
        let name = entry.file_name().to_string_lossy();
        entry.depth() == 0 || !(name.starts_with('.') || name == "target" || name == "node_modules")
    };
    let mut suites = Vec::new();
    for path in paths {
        let found_before = suites.len();
        for entry in WalkDir::new(path)
            .sort_by_file_name()
            .into_iter()
            .filter_entry(is_searched)
        {
            let entry = entry.map_err(|error| anyhow!("{error}"))?;
            let name = entry.file_name().to_string_lossy();
            let is_suite = entry.depth() == 0 || SUFFIXES.iter().any(|end| name.ends_with(end));
            if is_suite && !entry.path().is_dir() {
                suites.push(entry.path().trim_prefix(".").to_owned());
            }
        }
        ensure!(
            suites.len() > found_before,
            "there is no *.test.yaml in {}",
            path.display()
        );
    }
    Ok(suites)
}
