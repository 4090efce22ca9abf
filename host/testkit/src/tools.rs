//! Where the programs and files that tests need are.

use std::env;
use std::path::{Path, PathBuf};

/// The root of the checkout.
pub fn repository() -> &'static Path {
    let mut folders = Path::new(env!("CARGO_MANIFEST_DIR")).ancestors();
    folders.nth(2).expect("this crate is in host/testkit")
}

/// A program that `scripts/install-tools` installs, such as `kubectl` or `opa`.
pub fn tool(name: &str) -> PathBuf {
    let cache = env::var_os("XDG_CACHE_HOME")
        .filter(|folder| !folder.is_empty())
        .map(PathBuf::from)
        .unwrap_or_else(|| env::home_dir().expect("HOME is set").join(".cache"));
    existing(
        cache.join("wasmit/tools/bin").join(name),
        "scripts/install-tools",
    )
}

/// The component built from `testdata/guests`.
pub fn test_guest() -> PathBuf {
    let path = repository().join("target/guest/test-guest.wasm");
    existing(path, "scripts/build-policies --test-guests")
}

pub(crate) fn existing(path: PathBuf, cure: &str) -> PathBuf {
    assert!(path.exists(), "{} is missing: run {cure}", path.display());
    path
}
