//! Loading one policy in the background, so that a slow module holds up no other.

use std::sync::Arc;
use std::time::Duration;

use tokio::sync::watch;
use tokio::task::JoinSet;
use wasmit_admission::Policy;
use wasmit_api::WasmPolicySpec;

use crate::installation::Installation;
use crate::problem::{Problem, Reason};

const FIRST_RETRY: Duration = Duration::from_secs(1);
const LONGEST_RETRY: Duration = Duration::from_secs(60);

/// It goes on trying a module that does not load, until it is dropped.
pub(crate) struct Load {
    progress: watch::Receiver<Progress<Loaded>>,
    _task: JoinSet<()>,
}

#[derive(Clone)]
pub(crate) enum Progress<T> {
    Loading,
    Done(T),
    Failed(Problem),
}

#[derive(Clone)]
pub(crate) struct Loaded {
    pub policy: Arc<Policy>,
    pub digest: String,
}

impl Load {
    pub fn start(
        installation: &Installation,
        name: &str,
        spec: &WasmPolicySpec,
        digest: Option<&str>,
    ) -> Self {
        let (loader, changes) = (installation.loader.clone(), installation.changes.clone());
        let (name, spec, digest) = (name.to_owned(), spec.clone(), digest.map(str::to_owned));
        let (sender, progress) = watch::channel(Progress::Loading);
        let mut task = JoinSet::new();
        task.spawn(async move {
            let mut wait = FIRST_RETRY;
            loop {
                let progress = match loader.load_pinned(&name, &spec, digest.as_deref()).await {
                    Ok(pinned) => Progress::Done(Loaded {
                        policy: Arc::new(pinned.policy),
                        digest: pinned.digest,
                    }),
                    Err(error) => Progress::Failed(error.into()),
                };
                let is_worth_retrying =
                    matches!(&progress, Progress::Failed(it) if it.reason == Reason::ModuleNotLoaded);
                sender.send_replace(progress);
                changes.send_replace(());
                if !is_worth_retrying {
                    return;
                }
                tokio::time::sleep(wait).await;
                wait = (wait * 2).min(LONGEST_RETRY);
            }
        });
        Self {
            progress,
            _task: task,
        }
    }

    pub fn progress(&self) -> Progress<Loaded> {
        self.progress.borrow().clone()
    }
}
