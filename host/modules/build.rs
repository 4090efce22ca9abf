//! Lists the components in `builtin/` with their digests, for `src/source.rs` to embed.

use std::path::Path;
use std::{env, fs, io};

use sha2::{Digest, Sha256};

fn main() -> io::Result<()> {
    println!("cargo::rerun-if-changed=builtin");
    let mut entries = Vec::new();
    for entry in fs::read_dir("builtin")? {
        if let Some(name) = entry?.file_name().to_string_lossy().strip_suffix(".wasm") {
            let path = format!(r#"concat!(env!("CARGO_MANIFEST_DIR"), "/builtin/{name}.wasm")"#);
            let digest = Sha256::digest(fs::read(format!("builtin/{name}.wasm"))?).to_vec();
            entries.push(format!("({name:?}, include_bytes!({path}), {digest:?})"));
        }
    }
    entries.sort();
    let folder = env::var_os("OUT_DIR").expect("cargo sets OUT_DIR for a build script");
    fs::write(
        Path::new(&folder).join("builtin.rs"),
        format!("&[{}]", entries.join(",\n")),
    )
}
