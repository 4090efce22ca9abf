//! The leader's audit, of the policies that this replica serves.

use std::num::NonZero;
use std::time::{Duration, Instant};

use anyhow::{Context, Result};
use tokio::time::{sleep, timeout};
use tracing::{info, warn};
use wasmit_admission::printable;
use wasmit_server::{AuditResult, State};

use super::{Audit, Effect, Pace, Reach, Reports, Summary};
use crate::failure::describe;
use crate::installation::Installation;

/// A new leader has more urgent work, but one that never lasts an interval should still audit.
const FIRST_DELAY: Duration = Duration::from_secs(60);
/// A request on a dead connection must not end audits for good.
const TIMEOUT: Duration = Duration::from_hours(2);
/// Small, because the page comes out of the memory that is set aside for the program.
const PAGE_SIZE: NonZero<u32> = NonZero::new(100).unwrap();

/// Runs until it is dropped.
pub(crate) async fn keep_auditing(installation: &Installation) {
    let Some(interval) = installation.config.audit_interval else {
        return std::future::pending().await;
    };
    let recorder = Recorder(&installation.state);
    sleep(interval.min(FIRST_DELAY)).await;
    loop {
        let started = Instant::now();
        match async { timeout(TIMEOUT, audit(installation)).await? }.await {
            Ok(summary) => recorder.record(&summary, started.elapsed()),
            Err(error) => {
                warn!(cause = %printable(&describe(&error)), "cannot audit");
                installation.state.count_audit(AuditResult::Failed);
            }
        }
        sleep(interval).await;
    }
}

async fn audit(installation: &Installation) -> Result<Summary> {
    let (policies, context) = (installation.state.in_force()).context("no policies are loaded")?;
    let excluded = &installation.config.excluded_namespaces;
    let audit = Audit {
        client: installation.client.clone(),
        policies,
        context,
        reach: Reach::AllBut(excluded.iter().cloned().collect()),
        page_size: PAGE_SIZE,
        pace: Pace::Background,
    };
    let reports = Reports::begin(&audit.client).await?;
    if reports.is_none() {
        info!("{}", Reports::NOT_INSTALLED);
    }
    audit.run(reports, |_| Ok(())).await
}

/// Withdraws the findings when it is dropped, since the next leader has its own.
struct Recorder<'a>(&'a State);

impl Recorder<'_> {
    fn record(&self, summary: &Summary, duration: Duration) {
        for gap in &summary.gaps {
            warn!(cause = %printable(&gap.to_string()), "the audit is incomplete");
        }
        let mut counts = Vec::new();
        for (policy, tally) in &summary.policies {
            counts.extend([
                (&**policy, Effect::Denied.as_str(), tally.denied),
                (policy, Effect::Changed.as_str(), tally.changed),
                (policy, Effect::Failed.as_str(), tally.failed),
            ]);
        }
        self.0.set_audit_findings(&counts);
        self.0.count_audit(match summary.gaps.is_empty() {
            true => AuditResult::Complete,
            false => AuditResult::Incomplete,
        });
        let findings: usize = counts.iter().map(|(_, _, count)| count).sum();
        info!(objects = summary.objects, findings, ?duration, "audited");
    }
}

impl Drop for Recorder<'_> {
    fn drop(&mut self) {
        self.0.set_audit_findings(&[]);
    }
}
