//! The headline: the same six mutations in wasmit and in OPA.

use std::time::Instant;

use anyhow::Result;

use crate::Settings;
use crate::contender::{Contender, ensure_same_object};
use crate::inputs::{Policies, pod_review};
use crate::load::{Figures, compare};
use crate::table::{Table, figure, median, share};

const SIZES: [&str; 3] = ["small", "typical", "large"];

pub async fn beside_opa(settings: &Settings) -> Result<Table> {
    let (six, none) = (Policies::standard_mutators()?, Policies::none()?);
    let wasmit = Contender::wasmit(settings, "wasmit", &six.arguments()).await?;
    let empty = Contender::wasmit(settings, "wasmit, no policies", &none.arguments()).await?;
    on_pods(settings, &SIZES, &[&wasmit], &[&empty]).await
}

pub async fn without_pagemap_scan(settings: &Settings) -> Result<Table> {
    let (six, environment) = (
        Policies::standard_mutators()?,
        [("WASMIT_PAGEMAP_SCAN", "off")],
    );
    let wasmit = Contender::wasmit_with(settings, "wasmit", &six.arguments(), &environment).await?;
    on_pods(settings, &SIZES, &[&wasmit], &[]).await
}

pub async fn written_in_other_ways(settings: &Settings) -> Result<Table> {
    let (by_hand, in_cel) = (
        Policies::standard_mutators_by_hand()?,
        Policies::standard_mutators_in_cel()?,
    );
    let by_hand = Contender::wasmit(settings, "wasmit, the Rust SDK", &by_hand.arguments()).await?;
    let in_cel = Contender::wasmit(settings, "wasmit, builtin:set", &in_cel.arguments()).await?;
    on_pods(settings, &["typical"], &[&by_hand, &in_cel], &[]).await
}

/// Adds OPA, whose result has to be that of each of the `mutating` contenders.
async fn on_pods(
    settings: &Settings,
    sizes: &[&str],
    mutating: &[&Contender],
    others: &[&Contender],
) -> Result<Table> {
    let contenders = [mutating, others].concat();
    let opa = Contender::opa().await?;
    let mut table = Table::new(
        ["Pod", "Server"]
            .into_iter()
            .chain(Figures::HEADINGS)
            .chain(["CPU of OPA's"]),
    );
    for &size in sizes {
        let review = pod_review(size);
        ensure_same_object(&[mutating, &[&opa]].concat(), &review).await?;
        let entries: Vec<_> = contenders
            .iter()
            .chain([&&opa])
            .map(|one| (*one, &review))
            .collect();
        let all = compare(settings, &entries).await?;
        for ((contender, _), figures) in entries.iter().zip(&all) {
            let of_opa = share(
                figures.cpu_microseconds,
                all[contenders.len()].cpu_microseconds,
            );
            table.row(
                [size.to_owned(), contender.name.clone()]
                    .into_iter()
                    .chain(figures.cells())
                    .chain([of_opa]),
            );
        }
    }
    Ok(table)
}

pub async fn start_to_ready(settings: &Settings) -> Result<Table> {
    let six = Policies::standard_mutators()?;
    let start_wasmit = async || Contender::wasmit(settings, "wasmit", &six.arguments()).await;
    // Fills the compile cache and the page cache.
    drop((start_wasmit().await?, Contender::opa().await?));
    let (mut wasmit, mut opa) = (Vec::new(), Vec::new());
    for _ in 0..3 * settings.rounds.get() {
        wasmit.push(milliseconds(start_wasmit()).await?);
        opa.push(milliseconds(Contender::opa()).await?);
    }
    let mut table = Table::new(["Server", "Time, ms"]);
    table.row(["wasmit".to_owned(), figure(median(wasmit))]);
    table.row(["OPA".to_owned(), figure(median(opa))]);
    Ok(table)
}

async fn milliseconds(starting: impl Future<Output = Result<Contender>>) -> Result<f64> {
    let start = Instant::now();
    let _running = starting.await?;
    Ok(start.elapsed().as_secs_f64() * 1e3)
}
