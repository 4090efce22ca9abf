//! The behaviours that press on the sandbox.

use std::hash::{BuildHasher, RandomState};
use std::hint::black_box;
use std::sync::atomic::{AtomicU32, Ordering};
use std::time::{Duration, SystemTime};

use wasmit_sdk::prelude::*;

pub fn spin() {
    while black_box(true) {}
}

pub fn sleep(milliseconds: u64) {
    std::thread::sleep(Duration::from_millis(milliseconds));
}

pub fn grow(mebibytes: u64) {
    for _ in 0..mebibytes {
        black_box(vec![1_u8; 1 << 20].leak());
    }
}

pub fn recurse() {
    // It keeps nothing in linear memory, so the stack that overflows is the engine's.
    fn descend(depth: u32) -> u32 {
        static NEXT: fn(u32) -> u32 = descend;
        static DEEPEST: AtomicU32 = AtomicU32::new(0);
        match DEEPEST.swap(depth, Ordering::Relaxed) {
            u32::MAX => 0,
            _ => NEXT(depth + 1).rotate_left(depth) ^ NEXT(depth + 2),
        }
    }
    black_box(descend(black_box(0)));
}

pub fn trap() {
    std::process::abort();
}

pub fn count() {
    static RUNS: AtomicU32 = AtomicU32::new(0);
    warn(&format!(
        "count={}",
        RUNS.fetch_add(1, Ordering::Relaxed) + 1
    ));
}

pub fn flood_log(lines: u64) {
    let line = "x".repeat(1023);
    for _ in 0..lines {
        println!("{line}");
        eprintln!("{line}");
        wasmit_sdk::log(&line);
    }
}

pub fn call_host(times: u64) {
    let name = object().at(["metadata", "name"]);
    for _ in 0..times {
        name.peek();
    }
}

pub fn edit(times: u64) -> Result<()> {
    let annotations = object().at(["metadata", "annotations"]);
    (0..times).try_for_each(|number| annotations.key(&format!("edit-{number}")).set("x"))
}

/// Through `copy`, so that the growth costs the host and not this guest's memory.
pub fn copy_object_into_itself(times: u64) -> Result<()> {
    (0..times).try_for_each(|number| {
        object()
            .json_patch(&json!([{ "op": "copy", "from": "", "path": format!("/copy-{number}") }]))
    })
}

pub fn try_to_escape() {
    let outcome = |is_granted| if is_granted { "granted" } else { "denied" };
    warn(&format!(
        "files={} sockets={} environment={} arguments={}",
        outcome(std::fs::read_dir("/").is_ok()),
        outcome(std::net::TcpListener::bind(("127.0.0.1", 0)).is_ok()),
        std::env::vars_os().count(),
        std::env::args_os().count(),
    ));
}

pub fn report_clock() -> Result<()> {
    let clock = SystemTime::UNIX_EPOCH.elapsed()?.as_nanos();
    // The standard library seeds its hashers from WASI's random source.
    let random = RandomState::new().hash_one(0);
    warn(&format!("clock={clock} random={random:016x}"));
    Ok(())
}
