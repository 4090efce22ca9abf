//! Backstops on a child's memory and time, so that a leak or an endless loop fails one test and
//! leaves the machine alone. They are far above normal use, and say nothing of speed.
//!
//! Resident memory is sampled, because wasmtime reserves more address space than any `RLIMIT_AS`
//! could allow. Without Linux's `/proc` only the time is capped.

use std::process::{Child, Command, Output, Stdio};
use std::sync::mpsc::{self, RecvTimeoutError, Sender};
use std::sync::{Arc, OnceLock};
use std::time::{Duration, Instant};
use std::{fs, io, thread};

use rustix::process::{Pid, Signal, kill_process};

/// Seldom enough that the benchmark does not feel it.
const SAMPLING_PERIOD: Duration = Duration::from_millis(250);

#[derive(Clone, Copy)]
pub struct Cap {
    /// For the child and for each process below it, such as a shell's commands.
    pub resident_mib: u64,
    pub time: Duration,
}

impl Cap {
    /// The slowest command is a first `wasmit build`, on two cores that other tests share.
    pub const DEFAULT: Self = Self {
        resident_mib: 6 << 10,
        time: Duration::from_secs(20 * 60),
    };

    /// As [`Command::output`].
    pub fn output(self, command: &mut Command, input: impl Into<Stdio>) -> io::Result<Output> {
        command.stdin(input).stdout(Stdio::piped());
        let child = command.stderr(Stdio::piped()).spawn()?;
        let _watch = self.watch(&child, format!("{command:?}"));
        child.wait_with_output()
    }

    /// Drop the watch as soon as the child has been waited for, since its id is then free for reuse.
    pub fn watch(self, child: &Child, name: String) -> Watch {
        let (child, start) = (Pid::from_child(child), Instant::now());
        let (stop, stopped) = mpsc::channel();
        let killing = Arc::new(OnceLock::new());
        let record = killing.clone();
        thread::spawn(move || {
            while stopped.recv_timeout(SAMPLING_PERIOD) == Err(RecvTimeoutError::Timeout) {
                let family = family(child);
                let Some(cause) = self.excess(&family, start.elapsed()) else {
                    continue;
                };
                record.get_or_init(|| format!("{name} was killed: {cause}"));
                for process in family {
                    let _ = kill_process(process, Signal::KILL);
                }
                return;
            }
        });
        Watch {
            _stop: stop,
            killing,
        }
    }

    fn excess(self, family: &[Pid], elapsed: Duration) -> Option<String> {
        let (cap, sizes) = (self.resident_mib, family.iter().filter_map(resident_mib));
        if let Some(size) = sizes.max().filter(|size| *size > cap) {
            return Some(format!(
                "it passed the memory cap of {cap} MiB, with {size} MiB resident"
            ));
        }
        (elapsed > self.time).then(|| format!("it passed the time cap of {:?}", self.time))
    }
}

/// Kills a child that passes its cap, and then panics with the cause when it is dropped.
#[must_use]
pub struct Watch {
    /// Dropping it ends the sampling thread, which is not waited for: that would count as the
    /// time of a command in the benchmark.
    _stop: Sender<()>,
    killing: Arc<OnceLock<String>>,
}

impl Drop for Watch {
    fn drop(&mut self) {
        match self.killing.get() {
            Some(cause) if thread::panicking() => eprintln!("{cause}"),
            Some(cause) => panic!("{cause}"),
            None => {}
        }
    }
}

/// A process and all below it. One that was left alive would hold the output's pipes open.
fn family(process: Pid) -> Vec<Pid> {
    let threads = fs::read_dir(format!("/proc/{}/task", process.as_raw_nonzero()));
    let children: String = (threads.into_iter().flatten().flatten())
        .filter_map(|thread| fs::read_to_string(thread.path().join("children")).ok())
        .collect();
    let children = (children.split_whitespace()).filter_map(|id| Pid::from_raw(id.parse().ok()?));
    [process]
        .into_iter()
        .chain(children.flat_map(family))
        .collect()
}

fn resident_mib(process: &Pid) -> Option<u64> {
    let sizes = fs::read_to_string(format!("/proc/{}/statm", process.as_raw_nonzero())).ok()?;
    let pages: u64 = sizes.split(' ').nth(1)?.parse().ok()?;
    Some((pages * rustix::param::page_size() as u64) >> 20)
}
