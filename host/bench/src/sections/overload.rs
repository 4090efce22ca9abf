//! A server in trouble: a policy that hangs, and more reviews than it can serve.

use std::time::{Duration, Instant};

use anyhow::{Result, ensure};
use futures::future::try_join_all;
use serde_json::{Value, json};
use wasmit_testkit::test_guest;

use crate::contender::Contender;
use crate::flood::{Call, Flood, Tally};
use crate::inputs::{Policies, creating, pod_review};
use crate::load::{Figures, compare};
use crate::table::{Table, figure, percentile};
use crate::{Settings, usage};

const STUCK_REQUESTS: usize = 16;
const BUDGET_MIB: f64 = 256.0;

/// The standard set's mutators on the typical pod, while another namespace's policy spins.
pub async fn beside_a_stuck_policy(settings: &Settings) -> Result<Table> {
    let spinning = |namespace: &str, module: Value, settings: Value| {
        let matching = json!({"rules": creating("", "pods"), "namespaces": [namespace]});
        json!({"module": module, "match": matching, "settings": settings})
    };
    let endless = "lists.range(900).all(_, lists.range(900).all(_, lists.range(900) != []))";
    let in_cel = json!({"path": "/metadata/labels/stuck", "value": format!("string({endless})")});
    let policies = Policies::standard_mutators()?
        .with(
            "guest",
            spinning("guest", json!(test_guest()), json!({"behavior": "spin"})),
        )?
        .with("cel", spinning("cel", json!("builtin:set"), in_cel))?;
    let server = Contender::wasmit(settings, "wasmit", &policies.arguments()).await?;
    let stay_stuck = async |namespace: &str| -> Result<()> {
        let mut stuck = pod_review("typical");
        stuck["request"]["namespace"] = namespace.into();
        let mut client = server.connect().await?;
        loop {
            let reply = client.review(server.path, &stuck).await;
            ensure!(!reply.is_allowed(), "the spinning policy was bypassed");
        }
    };

    let mut table = Table::new(["Requests stuck"].into_iter().chain(Figures::HEADINGS));
    let review = pod_review("typical");
    let entries = [(&server, &review)];
    for (count, namespace, label) in [
        (0, "", "None".to_owned()),
        (
            STUCK_REQUESTS,
            "guest",
            format!("{STUCK_REQUESTS} in a guest's loop"),
        ),
        (
            STUCK_REQUESTS,
            "cel",
            format!("{STUCK_REQUESTS} in a CEL loop"),
        ),
    ] {
        let figures = tokio::select! {
            Err(error) = try_join_all((0..count).map(|_| stay_stuck(namespace))) => return Err(error),
            figures = compare(settings, &entries) => figures?,
        };
        table.row([label].into_iter().chain(figures[0].cells()));
    }
    Ok(table)
}

/// It fails on a reply that is late, lost, or neither right nor a refusal, on memory past the
/// budget, and on a refusal once the load is back to normal.
pub async fn at_twice_capacity(settings: &Settings) -> Result<Table> {
    let mut padded = pod_review("typical");
    padded["request"]["object"]["status"]["message"] = "x".repeat(2 << 20).into();
    let mut table = Table::new([
        "Reviews",
        "Load",
        "Offered/s",
        "Evaluated/s",
        "Refused/s",
        "p99, ms",
        "Slowest, ms",
        "Peak resident, MiB",
    ]);
    // Each run costs the server far more than its review costs the one thread that sends them.
    for (name, review, guest_mib) in [
        ("Large pod, 8 MiB guest", pod_review("large"), 8),
        ("2 MiB pod, 32 MiB guest", padded, 32),
    ] {
        let policies = costly_policies(guest_mib)?;
        let budget = format!("--memory-budget={BUDGET_MIB}Mi");
        let arguments = [&policies.arguments()[..], &[budget.into()]].concat();
        let server = Contender::wasmit(settings, "wasmit", &arguments).await?;
        let flood = Flood::new(&server, calls(&server, review).await?);
        let turn = Duration::from_millis(settings.turn.get());

        let mut add_row = |load: &str, tally: &mut Tally| -> Result<()> {
            let peak = usage::peak_resident_mib(server.process_id())?;
            let rates = [tally.offered(), tally.evaluated(), tally.refused()];
            let slowest = tally.milliseconds.iter().copied().fold(0.0, f64::max);
            let rest = [percentile(&mut tally.milliseconds, 99), slowest, peak];
            let figures = rates.into_iter().chain(rest).map(figure);
            table.row([name, load].map(str::to_owned).into_iter().chain(figures));
            ensure!(peak <= BUDGET_MIB, "memory is past the budget:\n{table}");
            Ok(())
        };
        let mut full = flood.in_step(2, Instant::now() + turn * 3).await?;
        add_row("all that it can serve", &mut full)?;
        let mut double = flood.at_rate(2.0 * full.evaluated(), turn * 15).await?;
        add_row("twice that", &mut double)?;
        let mut after = flood.in_step(2, Instant::now() + turn).await?;
        add_row("the next second", &mut after)?;
        ensure!(after.refused() == 0.0, "it did not recover:\n{table}");
    }
    Ok(table)
}

/// The standard mutators, one that fills memory, and one that denies the namespace `closed`.
fn costly_policies(guest_mib: usize) -> Result<Policies> {
    let guest = |settings: Value, namespaces: &[&str]| {
        let matching = json!({"rules": creating("", "pods"), "namespaces": namespaces});
        json!({"module": test_guest(), "match": matching, "settings": settings})
    };
    let growing = guest(json!({"behavior": "grow", "amount": guest_mib}), &[]);
    let denying = guest(json!({"behavior": "deny"}), &["closed"]);
    Policies::standard_mutators()?
        .with("grower", growing)?
        .with("warden", denying)
}

/// One review that has to be changed, and one that has to be denied.
async fn calls(server: &Contender, mut review: Value) -> Result<[Call; 2]> {
    let changed = Call::record(server, &review, true).await?;
    review["request"]["namespace"] = "closed".into();
    Ok([changed, Call::record(server, &review, false).await?])
}
