//! The metrics of each policy. They belong to the policy set, not to a registry, so they go when
//! the policy does and a review that is still running cannot bring them back.

use std::sync::Arc;

use foldhash::{HashMap, HashSet};
use prometheus::core::Collector;
use prometheus::proto::MetricFamily;
use prometheus::{Histogram, HistogramOpts, IntCounter, IntCounterVec, IntGaugeVec, Opts};
use wasmit_admission::{Event, Name, Outcome, PolicySet, Run, RunResult, Shadow};
use wasmit_api::{FailurePolicy, Mode};

use super::{Collectors, SECONDS, VALID};

pub(crate) struct SetMetrics {
    policies: HashMap<Name, (Mode, Arc<PolicyMetrics>)>,
    exceptions: HashSet<Name>,
    info: IntGaugeVec,
}

impl SetMetrics {
    pub fn new(set: &PolicySet, previous: Option<&Self>) -> Self {
        let info = Opts::new("wasmit_policy_info", "1 for each policy in force.");
        let info = IntGaugeVec::new(info, &["policy", "mode", "failure_policy"]).expect(VALID);
        let mut policies = HashMap::default();
        for policy in set.policies() {
            let failure_policy = match policy.failure_policy {
                FailurePolicy::Fail => "Fail",
                FailurePolicy::Ignore => "Ignore",
            };
            info.with_label_values(&[&*policy.name, policy.mode.as_str(), failure_policy])
                .set(1);
            let kept = previous.and_then(|previous| previous.policies.get(&policy.name));
            let metrics = kept.map_or_else(
                || Arc::new(PolicyMetrics::new(&policy.name)),
                |(_, kept)| kept.clone(),
            );
            policies.insert(policy.name.clone(), (policy.mode, metrics));
        }
        let exceptions = set
            .exceptions()
            .iter()
            .map(|exception| exception.name.clone())
            .collect();
        let metrics = Self {
            policies,
            exceptions,
            info,
        };
        if let Some(previous) = previous {
            metrics.forget_names_that_went(previous);
        }
        metrics
    }

    /// One collector of each metric, whichever policies there are.
    pub fn samples() -> Vec<Box<dyn Collector>> {
        let mut collectors = PolicyMetrics::new("").collectors;
        collectors.push(Box::new(Self::new(&PolicySet::default(), None).info));
        collectors
    }

    /// A policy that stays may have series that name a winner or an exception that did not.
    fn forget_names_that_went(&self, previous: &Self) {
        let winners: Vec<_> = previous
            .policies
            .keys()
            .filter(|name| !self.policies.contains_key(*name))
            .collect();
        let exceptions: Vec<_> = previous.exceptions.difference(&self.exceptions).collect();
        for (_, policy) in self.policies.values() {
            for (series, names) in [
                (&policy.conflicts, &winners),
                (&policy.exemptions, &exceptions),
            ] {
                for name in names {
                    // An error only says that there was no such series.
                    let _ = series.remove_label_values(&[name]);
                }
            }
        }
    }

    /// `outcome` has to come from the set that these metrics were made for.
    pub fn record(&self, outcome: &Outcome) {
        let at_turn = |name, turn| self.policies.get(name).filter(|(mode, _)| *mode == turn);
        for (turn, event) in outcome.turns() {
            match event {
                Event::Ran(run) => {
                    if let Some((_, metrics)) = at_turn(&run.policy, turn) {
                        metrics.record_run(run);
                    }
                }
                Event::Exempted {
                    policy, exception, ..
                } => {
                    if let Some((_, metrics)) = at_turn(policy, turn) {
                        metrics.exemptions.with_label_values(&[exception]).inc();
                    }
                }
                _ => {}
            }
        }
        for denial in &outcome.denials {
            self.of(&denial.policy).denials.inc();
        }
        for conflict in &outcome.conflicts {
            self.of(&conflict.loser)
                .conflicts
                .with_label_values(&[&conflict.winner])
                .inc();
        }
        for policy in &outcome.not_idempotent {
            self.of(policy).not_idempotent.inc();
        }
        for shadow in &outcome.shadows {
            self.record_shadow(shadow);
        }
    }

    fn record_shadow(&self, shadow: &Shadow) {
        let changes = shadow
            .changes
            .iter()
            .map(|change| (&change.policy, "mutate"));
        let denials = shadow.denials.iter().map(|denial| (&denial.policy, "deny"));
        let conflicts = shadow
            .conflicts
            .iter()
            .map(|conflict| (&conflict.loser, "lose_conflict"));
        for (policy, effect) in changes
            .chain(denials)
            .chain(conflicts)
            .collect::<HashSet<_>>()
        {
            self.of(policy)
                .shadows
                .with_label_values(&[shadow.mode.as_str(), effect])
                .inc();
        }
    }

    fn of(&self, policy: &Name) -> &PolicyMetrics {
        &self.policies[policy].1
    }

    pub fn collect(&self) -> impl Iterator<Item = MetricFamily> {
        let collectors = self
            .policies
            .values()
            .flat_map(|(_, policy)| &policy.collectors);
        collectors
            .flat_map(|collector| collector.collect())
            .chain(self.info.collect())
    }
}

struct PolicyMetrics {
    collectors: Vec<Box<dyn Collector>>,
    allowed: IntCounter,
    mutated: IntCounter,
    denied: IntCounter,
    failed: IntCounter,
    duration: Histogram,
    failures: IntCounterVec,
    denials: IntCounter,
    conflicts: IntCounterVec,
    not_idempotent: IntCounter,
    exemptions: IntCounterVec,
    shadows: IntCounterVec,
}

impl PolicyMetrics {
    fn new(policy: &str) -> Self {
        let mut all = Collectors::default();
        let opts = |name, help| Opts::new(name, help).const_label("policy", policy);
        let runs = all.add(IntCounterVec::new(
            opts("wasmit_policy_runs_total", "Runs, by outcome: allowed, mutated, denied or failed. A review may run a mutator more than once."),
            &["outcome"],
        ));
        let duration = opts(
            "wasmit_policy_run_duration_seconds",
            "The time that one run took.",
        );
        Self {
            allowed: runs.with_label_values(&["allowed"]),
            mutated: runs.with_label_values(&["mutated"]),
            denied: runs.with_label_values(&["denied"]),
            failed: runs.with_label_values(&["failed"]),
            duration: all.add(Histogram::with_opts(
                HistogramOpts::from(duration).buckets(SECONDS.into()),
            )),
            failures: all.add(IntCounterVec::new(
                opts("wasmit_policy_failures_total", "Failed runs, whatever the failurePolicy, by kind: error, trap, timeout, memory, stack, limit, \
                     overloaded, unavailable, condition, missing_context or unsettled."),
                &["kind"],
            )),
            denials: all.add(IntCounter::with_opts(opts(
                "wasmit_policy_denials_total",
                "Requests that a policy denied, by its verdict or by failing.",
            ))),
            conflicts: all.add(IntCounterVec::new(
                Opts::new(
                    "wasmit_policy_conflicts_total",
                    "Fields that one policy lost to another.",
                )
                .const_label("loser", policy),
                &["winner"],
            )),
            not_idempotent: all.add(IntCounter::with_opts(opts(
                "wasmit_policy_not_idempotent_total",
                "Reviews in which a policy changed its own output.",
            ))),
            exemptions: all.add(IntCounterVec::new(
                opts(
                    "wasmit_policy_exemptions_total",
                    "Reviews that an exception let past a policy.",
                ),
                &["exception"],
            )),
            shadows: all.add(IntCounterVec::new(
                opts(
                    "wasmit_policy_shadow_total",
                    "Reviews in which a policy would mutate, deny or lose_conflict if the policies in this mode were enforced.",
                ),
                &["mode", "effect"],
            )),
            collectors: all.0,
        }
    }

    fn record_run(&self, run: &Run) {
        self.duration.observe(run.duration.as_secs_f64());
        match &run.result {
            RunResult::Allowed if run.changes.is_empty() => self.allowed.inc(),
            RunResult::Allowed => self.mutated.inc(),
            RunResult::Denied(_) => self.denied.inc(),
            RunResult::Failed(failure) => {
                self.failed.inc();
                self.failures
                    .with_label_values(&[failure.kind.as_str()])
                    .inc();
            }
        }
    }
}
