//! The backstops on the processes that tests start.

#![cfg(target_os = "linux")]

use std::io;
use std::process::Command;
use std::time::Duration;

use wasmit_testkit::{Cap, Server, repository};

use crate::support::binary;

/// A shell waits for `wasmit run`, which waits for input that never comes.
fn hang_under(cap: Cap) {
    let (input, _kept_open) = io::pipe().unwrap();
    let mut shell = Command::new("sh");
    shell.args(["-c", r#""$0" run -p examples/team-label -; true"#]);
    let _ = cap.output(shell.arg(binary()).current_dir(repository()), input);
}

#[test]
#[should_panic(expected = "was killed: it passed the time cap of 1s")]
fn a_command_that_hangs_fails_its_test() {
    hang_under(Cap {
        time: Duration::from_secs(1),
        ..Cap::DEFAULT
    });
}

#[test]
#[should_panic(expected = "was killed: it passed the memory cap of 5 MiB")]
fn a_command_that_holds_too_much_fails_its_test_from_below_a_shell() {
    hang_under(Cap {
        resident_mib: 5,
        time: Duration::from_secs(60),
    });
}

#[tokio::test]
#[should_panic(expected = "was killed: it passed the memory cap of 5 MiB")]
async fn a_server_that_holds_too_much_fails_its_test() {
    let mut server = Server::start(binary(), ["-p", "examples/team-label"]).await;
    server.process.set_cap(Cap {
        resident_mib: 5,
        ..Cap::DEFAULT
    });
    server.process.wait_for_exit().await;
}
