//! Lists the templates and the SDKs, for `template.rs` to embed.
//!
//! `sdk/` holds symbolic links, which `cargo package` follows. It leaves out any folder with a
//! `Cargo.toml`, so such a file ends in `.in` here, as does any other that tools would act on.

use std::error::Error;
use std::fmt::Write;
use std::path::Path;
use std::{env, fs};

use walkdir::{DirEntry, WalkDir};

fn main() -> Result<(), Box<dyn Error>> {
    let mut code = String::new();
    for (constant, folder) in [("TEMPLATES", "templates"), ("SDKS", "sdk")] {
        println!("cargo::rerun-if-changed={folder}");
        let folder = env::current_dir()?.join(folder);
        writeln!(code, "const {constant}: &[(&str, &str)] = &[")?;
        let walk = WalkDir::new(&folder).follow_links(true).sort_by_file_name();
        for entry in walk.into_iter().filter_entry(|entry| !is_litter(entry)) {
            let entry = entry?;
            if entry.file_type().is_file() {
                let name = entry.path().strip_prefix(&folder)?.to_string_lossy();
                let name = name.trim_suffix(".in");
                writeln!(code, "({name:?}, include_str!({:?})),", entry.path())?;
            }
        }
        writeln!(code, "];")?;
    }
    Ok(fs::write(
        Path::new(&env::var("OUT_DIR")?).join("files.rs"),
        code,
    )?)
}

/// What editors and linters may leave among the sources.
fn is_litter(entry: &DirEntry) -> bool {
    let name = entry.file_name().to_string_lossy();
    let is_hidden = name.starts_with('.') && !name.ends_with(".in");
    is_hidden || name == "node_modules" || name == "__pycache__"
}
