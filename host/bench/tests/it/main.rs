//! A short soak of the `wasmit` that `cargo test --workspace` builds beside the benchmark.

#![cfg(target_os = "linux")]

use std::process::Command;

#[test]
fn no_reply_is_wrong_or_lost_through_reloads_swaps_and_sigterm() {
    let output = Command::new(env!("CARGO_BIN_EXE_wasmit-bench"))
        .args("soak --reviews=1000 --reloads=4 --swaps=2 --minutes=5".split(' '))
        .output()
        .unwrap();
    let complaint = String::from_utf8_lossy(&output.stderr);
    assert!(output.status.success(), "{complaint}");
    assert!(String::from_utf8_lossy(&output.stdout).contains("replies were right"));
}
