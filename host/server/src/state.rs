//! What the server answers from. Each part is replaced whole, so a review sees one version of it.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use arc_swap::{ArcSwap, ArcSwapOption};
use tracing::warn;
use wasmit_admission::{Context, NoContext, PolicySet};

use crate::Tls;
use crate::metrics::{Metrics, SetMetrics};

/// It starts with no policies and no certificate, and is not ready until it has both.
pub struct State {
    pub(crate) policies: ArcSwapOption<Policies>,
    pub(crate) context: ArcSwap<Arc<dyn Context>>,
    pub(crate) tls: ArcSwapOption<Tls>,
    pub(crate) metrics: Metrics,
    is_source_ready: AtomicBool,
    is_draining: AtomicBool,
}

pub(crate) struct Policies {
    pub set: Arc<PolicySet>,
    pub metrics: SetMetrics,
}

impl Default for State {
    fn default() -> Self {
        Self {
            policies: ArcSwapOption::empty(),
            context: ArcSwap::from_pointee(Arc::new(NoContext)),
            tls: ArcSwapOption::empty(),
            metrics: Metrics::new(),
            is_source_ready: AtomicBool::new(true),
            is_draining: AtomicBool::new(false),
        }
    }
}

impl State {
    /// Policies that keep their name keep their metrics; the series of the others go.
    pub fn set_policies(&self, set: PolicySet) {
        for clash in set.version_clashes() {
            warn!("{clash}");
        }
        let previous = self.policies.load();
        let metrics = SetMetrics::new(&set, previous.as_ref().map(|previous| &previous.metrics));
        let set = Arc::new(set);
        self.policies
            .store(Some(Arc::new(Policies { set, metrics })));
    }

    pub fn set_context(&self, context: Arc<dyn Context>) {
        self.context.store(Arc::new(context));
    }

    /// What a review would be judged by now. None before the first policies are set.
    pub fn in_force(&self) -> Option<(Arc<PolicySet>, Arc<dyn Context>)> {
        let set = self.policies.load_full()?.set.clone();
        Some((set, Arc::clone(&**self.context.load())))
    }

    /// Applies to new connections. Open ones carry on.
    pub fn set_tls(&self, tls: Tls) {
        self.metrics.certificate_expiry.set(tls.expires.as_second());
        self.tls.store(Some(Arc::new(tls)));
    }

    /// Lets the caller hold `/readyz` back for reasons of its own. Reviews are answered regardless.
    pub fn set_ready(&self, is_ready: bool) {
        self.is_source_ready.store(is_ready, Ordering::Relaxed);
    }

    /// Counts an attempt to bring one part of the state up to date.
    pub fn record_load(&self, source: &str, is_success: bool) {
        let metrics = &self.metrics;
        let result = if is_success { "success" } else { "failure" };
        metrics.loads.with_label_values(&[source, result]).inc();
        self.mark_source(source, is_success);
    }

    /// Says whether one part of the state is up to date, and counts no attempt.
    pub fn mark_source(&self, source: &str, is_current: bool) {
        (self.metrics.last_load_succeeded)
            .with_label_values(&[source])
            .set(is_current.into());
    }

    pub(crate) fn is_ready(&self) -> bool {
        self.is_source_ready.load(Ordering::Relaxed)
            && !self.is_draining()
            && self.policies.load().is_some()
            && self.tls.load().is_some()
    }

    pub(crate) fn start_draining(&self) {
        self.is_draining.store(true, Ordering::Relaxed);
    }

    pub(crate) fn is_draining(&self) -> bool {
        self.is_draining.load(Ordering::Relaxed)
    }
}
