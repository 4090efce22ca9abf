//! Prometheus metrics. Every label is a fixed word or the name of something loaded, so no request
//! can add a series. What an ordinary review touches is resolved in advance.

mod audit;
mod policy;
mod reference;

use std::time::Duration;

use prometheus::core::{Collector, Desc};
use prometheus::proto::MetricFamily;
use prometheus::{
    Histogram, HistogramOpts, HistogramVec, IntCounter, IntCounterVec, IntGauge, IntGaugeVec, Opts,
    Registry, TextEncoder,
};
use wasmit_admission::{Outcome, Phase};

use self::audit::AuditMetrics;
pub use self::audit::AuditResult;
pub(crate) use self::policy::SetMetrics;
pub use self::reference::{MetricDescription, describe_metrics};

const VALID: &str = "metric names are fixed, valid and distinct";

/// From one policy's run to the API server's default timeout.
const SECONDS: [f64; 12] = [
    0.00005, 0.0001, 0.00025, 0.0005, 0.001, 0.0025, 0.01, 0.05, 0.25, 1.0, 2.5, 10.0,
];

pub(crate) struct Metrics {
    collectors: Vec<Box<dyn Collector>>,
    /// By phase, then outcome.
    reviews: [[IntCounter; 3]; 2],
    durations: [Histogram; 2],
    connections: IntGauge,
    audit: AuditMetrics,
    pub refusals: IntCounterVec,
    pub connections_shed: IntCounter,
    pub handshake_failures: IntCounter,
    pub certificate_expiry: IntGauge,
    pub loads: IntCounterVec,
    pub last_load_succeeded: IntGaugeVec,
}

impl Metrics {
    pub fn new() -> Self {
        let mut all = Collectors::default();
        #[cfg(target_os = "linux")]
        all.0.push(Box::new(
            prometheus::process_collector::ProcessCollector::for_self(),
        ));
        let build = Opts::new("wasmit_build_info", "1, with the running version.")
            .const_label("version", env!("CARGO_PKG_VERSION"));
        all.add(IntGauge::with_opts(build)).set(1);
        let reviews = all.add(IntCounterVec::new(
            Opts::new(
                "wasmit_reviews_total",
                "Reviews evaluated, by outcome: allowed, mutated or denied.",
            ),
            &["phase", "outcome"],
        ));
        let durations = all.add(HistogramVec::new(
            HistogramOpts::new(
                "wasmit_review_duration_seconds",
                "From a review's header to its reply.",
            )
            .buckets(SECONDS.into()),
            &["phase"],
        ));
        Self {
            reviews: Phase::ALL.map(|phase| {
                ReviewOutcome::ALL
                    .map(|outcome| reviews.with_label_values(&[phase.as_str(), outcome.as_str()]))
            }),
            durations: Phase::ALL.map(|phase| durations.with_label_values(&[phase.as_str()])),
            refusals: all.add(IntCounterVec::new(
                Opts::new(
                    "wasmit_refusals_total",
                    "Reviews refused without being evaluated.",
                ),
                &["reason"],
            )),
            connections: all.add(IntGauge::new(
                "wasmit_connections",
                "Open webhook connections.",
            )),
            connections_shed: all.add(IntCounter::new(
                "wasmit_connections_shed_total",
                "Connections closed because too many were open.",
            )),
            handshake_failures: all.add(IntCounter::new(
                "wasmit_tls_handshake_failures_total",
                "Failed TLS handshakes, as when the caBundle is wrong.",
            )),
            certificate_expiry: all.add(IntGauge::new(
                "wasmit_certificate_expiry_timestamp_seconds",
                "When the served certificate expires.",
            )),
            loads: all.add(IntCounterVec::new(
                Opts::new(
                    "wasmit_loads_total",
                    "Loads of policies, context, certificate or registration, by result: success or failure.",
                ),
                &["source", "result"],
            )),
            last_load_succeeded: all.add(IntGaugeVec::new(
                Opts::new(
                    "wasmit_last_load_successful",
                    "0 while a bad change keeps an older version in force.",
                ),
                &["source"],
            )),
            audit: AuditMetrics::new(&mut all),
            collectors: all.0,
        }
    }

    pub fn record_review(&self, phase: Phase, outcome: &Outcome, duration: Duration) {
        self.reviews[phase as usize][ReviewOutcome::of(outcome) as usize].inc();
        self.durations[phase as usize].observe(duration.as_secs_f64());
    }

    /// Counts a connection as open until the result is dropped.
    pub fn open_connection(&self) -> OpenConnection<'_> {
        self.connections.inc();
        OpenConnection(&self.connections)
    }

    /// Prometheus's text format.
    pub fn render(&self, policies: Option<&SetMetrics>) -> String {
        let mut families: Vec<_> = self
            .collectors
            .iter()
            .flat_map(|one| one.collect())
            .collect();
        families.extend(policies.into_iter().flat_map(SetMetrics::collect));
        // A registry joins the families that share a name, sorts them and drops empty ones.
        let registry = Registry::new();
        registry
            .register(Box::new(Collected(families)))
            .expect(VALID);
        TextEncoder::new()
            .encode_to_string(&registry.gather())
            .expect(VALID)
    }
}

pub(crate) struct OpenConnection<'a>(&'a IntGauge);

impl Drop for OpenConnection<'_> {
    fn drop(&mut self) {
        self.0.dec();
    }
}

#[derive(Clone, Copy)]
pub(crate) enum ReviewOutcome {
    Allowed,
    Mutated,
    Denied,
}

impl ReviewOutcome {
    const ALL: [Self; 3] = [Self::Allowed, Self::Mutated, Self::Denied];

    pub fn of(outcome: &Outcome) -> Self {
        match outcome.is_allowed() {
            true if outcome.patch.is_empty() => Self::Allowed,
            true => Self::Mutated,
            false => Self::Denied,
        }
    }

    pub fn as_str(self) -> &'static str {
        match self {
            Self::Allowed => "allowed",
            Self::Mutated => "mutated",
            Self::Denied => "denied",
        }
    }
}

#[derive(Default)]
struct Collectors(Vec<Box<dyn Collector>>);

impl Collectors {
    fn add<C: Collector + Clone + 'static>(&mut self, collector: prometheus::Result<C>) -> C {
        let collector = collector.expect(VALID);
        self.0.push(Box::new(collector.clone()));
        collector
    }
}

struct Collected(Vec<MetricFamily>);

impl Collector for Collected {
    fn desc(&self) -> Vec<&Desc> {
        Vec::new()
    }

    fn collect(&self) -> Vec<MetricFamily> {
        self.0.clone()
    }
}
