//! The metrics of a periodic audit, which the server's caller runs.

use prometheus::{IntCounterVec, IntGaugeVec, Opts};

use super::Collectors;
use crate::State;

#[derive(Clone, Copy)]
pub enum AuditResult {
    Complete,
    /// Some resource could not be listed.
    Incomplete,
    Failed,
}

const RESULTS: [&str; 3] = ["complete", "incomplete", "failed"];

pub(super) struct AuditMetrics {
    audits: IntCounterVec,
    findings: IntGaugeVec,
}

impl AuditMetrics {
    pub fn new(all: &mut Collectors) -> Self {
        let audits = Opts::new(
            "wasmit_audits_total",
            "Periodic audits, by result: complete, incomplete or failed.",
        );
        let audits = all.add(IntCounterVec::new(audits, &["result"]));
        // Prometheus sees no increase in a series that first appears at 1.
        for result in RESULTS {
            audits.with_label_values(&[result]);
        }
        let findings = Opts::new(
            "wasmit_audit_findings",
            "Objects in the last audit, by effect: denied, changed or failed. Only the leader has it.",
        );
        Self {
            audits,
            findings: all.add(IntGaugeVec::new(findings, &["policy", "effect"])),
        }
    }
}

impl State {
    pub fn count_audit(&self, result: AuditResult) {
        let audits = &self.metrics.audit.audits;
        audits.with_label_values(&[RESULTS[result as usize]]).inc();
    }

    /// Each is a policy, an effect and a number of objects. They replace those of the last audit.
    pub fn set_audit_findings(&self, counts: &[(&str, &str, usize)]) {
        let findings = &self.metrics.audit.findings;
        findings.reset();
        for &(policy, effect, count) in counts {
            (findings.with_label_values(&[policy, effect])).set(count as i64);
        }
    }
}
