//! A child process that never outlives its test.

use std::collections::BTreeSet;
use std::fs::{self, File};
use std::net::{Ipv4Addr, SocketAddr, TcpListener};
use std::path::Path;
use std::process::{Child, Command, ExitStatus, Stdio};
use std::sync::Mutex;

use rustix::process::{Pid, Signal, kill_process};
use tempfile::TempDir;

use crate::{Cap, Client, Watch, eventually};

const LOG: &str = "output.log";
const SHOWN_LOG_LINES: usize = 30;

/// Killed on drop, or past its [`Cap`]. If the test is panicking by the drop, the end of its output
/// is printed.
pub struct Process {
    name: String,
    child: Child,
    /// Waits on a pipe that closes when this program dies, however it dies, and then cleans up.
    watchdog: Child,
    /// None once the child has ended.
    watch: Option<Watch>,
    folder: TempDir,
}

impl Process {
    /// Starts `command`, with both of its outputs in a file in `folder`, which goes when it does.
    pub fn spawn(command: &mut Command, folder: TempDir) -> Self {
        let name = command.get_program().display().to_string();
        let (child, watchdog) = launch(command, folder.path());
        Self {
            watch: Some(Cap::DEFAULT.watch(&child, name.clone())),
            name,
            child,
            watchdog,
            folder,
        }
    }

    /// Kills it and starts `command` in its place, with the same folder.
    pub fn restart(&mut self, command: &mut Command) {
        end(&mut self.watchdog);
        end(&mut self.child);
        (self.child, self.watchdog) = launch(command, self.folder.path());
        self.set_cap(Cap::DEFAULT);
    }

    /// Its time counts from now.
    pub fn set_cap(&mut self, cap: Cap) {
        self.watch = Some(cap.watch(&self.child, self.name.clone()));
    }

    pub fn id(&self) -> u32 {
        self.child.id()
    }

    pub fn folder(&self) -> &Path {
        self.folder.path()
    }

    /// Everything that it has printed so far.
    pub fn log(&self) -> String {
        let bytes = fs::read(self.folder().join(LOG)).unwrap_or_default();
        String::from_utf8_lossy_owned(bytes)
    }

    /// Waits for `is_ready`, and panics at once if the process ends first.
    pub async fn wait_until_ready(&mut self, mut is_ready: impl AsyncFnMut() -> bool) {
        eventually(&format!("{} is ready", self.name), async || {
            if let Some(status) = self.status() {
                panic!("{} ended before it was ready: {status}", self.name);
            }
            is_ready().await
        })
        .await;
    }

    /// Waits until a GET without TLS succeeds.
    pub async fn wait_until_ok(&mut self, address: SocketAddr, path: &str) {
        let is_ok = async || {
            Client::get(address, path)
                .await
                .is_ok_and(|reply| reply.is_success())
        };
        self.wait_until_ready(is_ok).await;
    }

    /// Sends SIGTERM.
    pub fn terminate(&self) {
        kill_process(Pid::from_child(&self.child), Signal::TERM).expect("signal a child");
    }

    pub async fn wait_for_exit(&mut self) -> ExitStatus {
        eventually(&format!("{} ends", self.name), async || {
            self.status().is_some()
        })
        .await;
        self.child.wait().expect("the child has ended")
    }

    fn status(&mut self) -> Option<ExitStatus> {
        let status = self.child.try_wait().expect("ask after a child")?;
        // The id is free for reuse now, so neither of these may act on it.
        end(&mut self.watchdog);
        self.watch = None;
        Some(status)
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        end(&mut self.watchdog);
        end(&mut self.child);
        if std::thread::panicking() {
            let log = self.log();
            let lines: Vec<_> = log.lines().collect();
            let tail = &lines[lines.len().saturating_sub(SHOWN_LOG_LINES)..];
            eprintln!("--- {} ---\n{}", self.name, tail.join("\n"));
        }
    }
}

/// The child and its watchdog.
fn launch(command: &mut Command, folder: &Path) -> (Child, Child) {
    let name = command.get_program().display().to_string();
    let log = File::create(folder.join(LOG)).expect("create a log");
    let child = command
        .stdin(Stdio::null())
        .stdout(log.try_clone().expect("share the log"))
        .stderr(log)
        .spawn()
        .unwrap_or_else(|error| panic!("cannot start {name}: {error}"));
    let watchdog = Command::new("sh")
        .args(["-c", r#"read -r _; kill -KILL "$0"; rm -rf "$1""#])
        .arg(child.id().to_string())
        .arg(folder)
        .stdin(Stdio::piped())
        .stdout(Stdio::null())
        .stderr(Stdio::null())
        .spawn()
        .expect("start sh");
    (child, watchdog)
}

fn end(child: &mut Child) {
    let _ = child.kill();
    let _ = child.wait();
}

/// A loopback address that is free now and that this program has not handed out before.
pub fn free_address() -> SocketAddr {
    static TAKEN: Mutex<BTreeSet<SocketAddr>> = Mutex::new(BTreeSet::new());
    loop {
        let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, 0)).expect("bind on loopback");
        let address = listener
            .local_addr()
            .expect("a bound socket has an address");
        if TAKEN
            .lock()
            .expect("nothing panics under this lock")
            .insert(address)
        {
            return address;
        }
    }
}
