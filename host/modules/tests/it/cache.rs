//! The cache of compiled modules.

use std::fs::{self, Permissions};
use std::os::unix::fs::{MetadataExt, PermissionsExt};
use std::path::PathBuf;

use wasmit_modules::LoaderOptions;

use crate::handmade::{component, description, folder_with};
use crate::support::*;

/// Runs the folder's policy as a new process would, and gives the cache's only entry.
async fn run_cached(folder: &Folder, large_pool: bool) -> PathBuf {
    let loader = loader(LoaderOptions {
        large_pool,
        cache_dir: Some(folder.path("cache")),
        ..options()
    });
    assert_eq!(
        failure(&mutate(&folder.load(&loader).await.unwrap(), &pod()).await),
        None
    );
    let mut entries: Vec<_> = fs::read_dir(folder.path("cache/compiled"))
        .unwrap()
        .map(|entry| entry.unwrap().path())
        .collect();
    assert_eq!(entries.len(), 1);
    entries.remove(0)
}

fn sound_policy() -> Folder {
    folder_with(component(&description(), "", ""))
}

#[tokio::test]
async fn an_entry_is_private_and_serves_a_large_or_a_small_pool() {
    let folder = sound_policy();
    let written = run_cached(&folder, false).await.metadata().unwrap();
    assert_eq!(written.mode() & 0o777, 0o600);
    assert_eq!(
        folder.path("cache/compiled").metadata().unwrap().mode() & 0o777,
        0o700
    );
    assert_eq!(
        run_cached(&folder, true).await.metadata().unwrap().ino(),
        written.ino()
    );
}

#[tokio::test]
async fn a_damaged_entry_is_rebuilt() {
    let folder = sound_policy();
    let entry = run_cached(&folder, false).await;
    let sound = fs::read(&entry).unwrap();
    let flipped = (0..8).map(|eighth| {
        let mut bytes = sound.clone();
        bytes[sound.len() * eighth / 8] ^= 1;
        bytes
    });
    let other = folder_with(component(&description(), "", "nop"));
    let of_another_module = fs::read(run_cached(&other, false).await);
    for damaged in flipped.chain([
        Vec::new(),
        sound[..sound.len() / 2].to_vec(),
        of_another_module.unwrap(),
    ]) {
        fs::write(&entry, damaged).unwrap();
        assert!(fs::read(run_cached(&folder, false).await).unwrap() == sound);
    }
}

#[tokio::test]
async fn an_entry_that_others_could_write_is_rebuilt() {
    let folder = sound_policy();
    fs::set_permissions(
        run_cached(&folder, false).await,
        Permissions::from_mode(0o666),
    )
    .unwrap();
    assert_eq!(
        run_cached(&folder, false).await.metadata().unwrap().mode() & 0o777,
        0o600
    );
}

#[tokio::test]
async fn modules_load_where_no_cache_can_be_written() {
    let folder = sound_policy();
    for cache_dir in [None, Some(folder.path("module.wasm/below-a-file"))] {
        assert_eq!(
            folder
                .load(&loader(LoaderOptions {
                    cache_dir,
                    ..options()
                }))
                .await
                .unwrap()
                .policies()
                .len(),
            1
        );
    }
}

#[tokio::test]
async fn compiled_code_is_refused_as_a_module() {
    let folder = sound_policy();
    let entry = fs::read(run_cached(&folder, false).await).unwrap();
    assert_has(
        &folder_with(&entry).load(&LOADER).await.err().unwrap(),
        "precompiled native code",
    );
}
