//! Keeping the state up to date with files.
//!
//! Files are polled, through their paths. That sees everything that change notifications miss:
//! the symlink swap of a mounted ConfigMap or Secret, an editor's rename, a network file system.

use std::collections::BTreeMap;
use std::fmt::Display;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant, SystemTime};

use tokio::time::sleep;
use tracing::{error, info};

use crate::State;
use crate::log::shown;

const POLL_PERIOD: Duration = Duration::from_millis(500);

/// A file takes some 10 µs to list and check, so this keeps polling under 1% of a core.
const POLL_PERIOD_PER_FILE: Duration = Duration::from_millis(2);

/// Files have to hold still for this long, so that one half written is not taken for the new one.
const SETTLING_TIME: Duration = Duration::from_millis(100);

/// A load may fail for a reason that no file shows, such as a registry that is down.
const FIRST_RETRY: Duration = Duration::from_secs(1);
const LONGEST_RETRY: Duration = Duration::from_secs(60);

/// One part of the state that comes from files.
pub trait Source {
    /// For the log and the metrics.
    const NAME: &'static str;
    type Loaded;
    type Error: Display;

    /// The files that a load would begin from now.
    fn files(&self) -> Vec<PathBuf>;

    /// Also gives the files that those led to, whether or not it succeeds.
    fn load(&self) -> impl Future<Output = (Result<Self::Loaded, Self::Error>, Vec<PathBuf>)>;

    fn publish(&self, loaded: Self::Loaded, state: &State);
}

pub struct Reloader<'a, S> {
    source: S,
    state: &'a State,
    further_files: Vec<PathBuf>,
    /// The files as they were when they were last read.
    seen: Stamps,
}

impl<'a, S: Source> Reloader<'a, S> {
    /// Loads and publishes the first version, which has to be good.
    pub async fn start(source: S, state: &'a State) -> Result<Self, S::Error> {
        let mut reloader = Self {
            source,
            state,
            further_files: Vec::new(),
            seen: Stamps::new(),
        };
        let loaded = reloader.load().await?;
        reloader.publish(loaded);
        Ok(reloader)
    }

    /// Publishes every good change, for ever. A bad one leaves the last good version in force.
    pub async fn follow(mut self) {
        let mut failure: Option<Failure> = None;
        loop {
            sleep(POLL_PERIOD.max(POLL_PERIOD_PER_FILE * self.seen.len() as u32)).await;
            let stamps = self.stamps();
            if stamps != self.seen {
                sleep(SETTLING_TIME).await;
                if self.stamps() != stamps {
                    continue;
                }
                failure = None;
            } else if !failure.as_ref().is_some_and(Failure::is_due) {
                continue;
            }
            let result = self.load().await;
            if self.stamps() != self.seen {
                // It may have read some files from before a change and some from after.
                continue;
            }
            failure = match result {
                Ok(loaded) => {
                    self.publish(loaded);
                    info!(source = S::NAME, "reloaded");
                    None
                }
                Err(error) => Some(self.report(&error, failure)),
            };
        }
    }

    async fn load(&mut self) -> Result<S::Loaded, S::Error> {
        let started = SystemTime::now();
        self.seen = self.stamps();
        let (loaded, further_files) = self.source.load().await;
        for gone in self
            .further_files
            .iter()
            .filter(|path| !further_files.contains(path))
        {
            self.seen.remove(gone);
        }
        for path in &further_files {
            // A file met for the first time counts as seen unless it was written during the load.
            let modified = path.metadata().and_then(|metadata| metadata.modified());
            if !modified.is_ok_and(|time| (started..=SystemTime::now()).contains(&time)) {
                self.seen
                    .entry(path.clone())
                    .or_insert_with(|| Stamp::of(path));
            }
        }
        self.further_files = further_files;
        loaded
    }

    fn publish(&self, loaded: S::Loaded) {
        self.source.publish(loaded, self.state);
        self.state.record_load(S::NAME, true);
    }

    fn report(&self, error: &S::Error, previous: Option<Failure>) -> Failure {
        let cause = shown(format_args!("{error:#}"));
        if previous
            .as_ref()
            .is_none_or(|previous| previous.cause != cause)
        {
            error!(
                source = S::NAME,
                cause, "cannot reload, so the last good version stays"
            );
        }
        self.state.record_load(S::NAME, false);
        let wait = previous.map_or(FIRST_RETRY, |previous| {
            (previous.wait * 2).min(LONGEST_RETRY)
        });
        Failure {
            cause,
            at: Instant::now(),
            wait,
        }
    }

    fn stamps(&self) -> Stamps {
        let mut stamps = Stamps::new();
        for path in self
            .source
            .files()
            .into_iter()
            .chain(self.further_files.iter().cloned())
        {
            stamps
                .entry(path)
                .or_insert_with_key(|path| Stamp::of(path));
        }
        stamps
    }
}

struct Failure {
    cause: String,
    at: Instant,
    wait: Duration,
}

impl Failure {
    fn is_due(&self) -> bool {
        self.at.elapsed() >= self.wait
    }
}

/// None for a file that is missing.
type Stamps = BTreeMap<PathBuf, Option<Stamp>>;

/// Differs whenever a path leads to other contents. Unlike the time of modification, the time of
/// change cannot be set back by a tool that copies files.
#[derive(PartialEq, Eq)]
struct Stamp {
    inode: u64,
    size: u64,
    changed: (i64, i64),
}

impl Stamp {
    fn of(path: &Path) -> Option<Self> {
        let file = path.metadata().ok()?;
        Some(Self {
            inode: file.ino(),
            size: file.size(),
            changed: (file.ctime(), file.ctime_nsec()),
        })
    }
}
