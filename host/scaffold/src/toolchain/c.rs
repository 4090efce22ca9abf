//! C: Zig is Clang, a linker and a WASI libc in one download.

use std::path::Path;

use anyhow::Result;
use walkdir::WalkDir;

use super::{STACK_BYTES, componentize};
use crate::Project;
use crate::tool::{Tool, run};

const ZIG: Tool = Tool {
    programs: &["zig", "python-zig"],
    install: "python3 -m venv .venv && .venv/bin/pip install ziglang==0.17.1",
};

pub(super) fn build(project: &Project, output: &Path) -> Result<Vec<u8>> {
    let mut zig = ZIG.command(project)?;
    // With the line tables, the host can say where a crash was.
    zig.args([
        "cc",
        "--target=wasm32-wasi",
        "-mexec-model=reactor",
        "-O2",
        "-g",
        "-UNDEBUG",
    ]);
    zig.arg(format!("-Wl,-z,stack-size={STACK_BYTES}"));
    zig.arg(format!(
        "-ffile-prefix-map={}=.",
        project.folder.canonicalize()?.display()
    ));
    // Editors read this file too.
    zig.arg("@compile_flags.txt");
    for folder in [project.folder.join("src"), project.sdk()] {
        for entry in WalkDir::new(folder).sort_by_file_name() {
            let file = entry?.into_path();
            if file.extension().is_some_and(|extension| extension == "c") {
                zig.arg(file.strip_prefix(&project.folder)?);
            }
        }
    }
    run(zig.arg("-o").arg(output))?;
    componentize(project, output)
}
