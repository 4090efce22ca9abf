//! Standing for leader. Every write of a leader names the version that it replaces, so two that
//! overlap for a moment do no harm.

use std::sync::Arc;

use anyhow::Result;
use kube_lease_manager::{LeaseManager, LeaseManagerBuilder};
use tokio::time::{sleep, timeout};
use tracing::info;

use super::Leader;
use crate::audit::periodic::keep_auditing;
use crate::config::NAME;
use crate::failure::FailureLog;
use crate::installation::Installation;

/// Leads whenever this replica holds the Lease.
pub(crate) async fn keep_standing(installation: Arc<Installation>) {
    let period = installation.config.renewal_period();
    let mut log = FailureLog::default();
    loop {
        // Left to itself, a manager would sleep until the Lease ran out, even if it were given up.
        let Ok(result) = timeout(period, win(&installation)).await else {
            continue;
        };
        log.record("stand for leader", &result);
        let Ok(lease) = result else {
            sleep(period).await;
            continue;
        };
        info!("leading");
        tokio::select! {
            () = Leader::new(installation.clone()).run() => {}
            () = keep_auditing(&installation) => {}
            renewals = lease.changed() => {
                log.record("stand for leader", &renewals.map_err(Into::into));
            }
        }
        info!("no longer leading");
    }
}

/// Gives the Lease up if this replica holds it.
pub(crate) async fn step_down(installation: &Installation) -> Result<()> {
    Ok(manager(installation).await?.release().await?)
}

async fn win(installation: &Installation) -> Result<LeaseManager> {
    let lease = manager(installation).await?;
    while !lease.changed().await? {}
    Ok(lease)
}

async fn manager(installation: &Installation) -> Result<LeaseManager> {
    let config = &installation.config;
    let builder = LeaseManagerBuilder::new(installation.client.clone(), NAME)
        .with_namespace(&config.namespace)
        .with_identity(&config.identity)
        .with_field_manager(&config.identity)
        .with_duration(config.lease_duration.as_secs())
        .with_grace((config.lease_duration - config.renewal_period()).as_secs());
    Ok(builder.build().await?)
}
