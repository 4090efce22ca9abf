//! Putting webhooks under load, in turns, so that the machine's noise falls on all of them alike.

use std::time::{Duration, Instant};

use anyhow::{Result, ensure};
use bytes::Bytes;
use futures::future::try_join_all;
use serde_json::Value;
use wasmit_testkit::Client;

use crate::contender::Contender;
use crate::table::{figure, median, percentile};
use crate::{Settings, usage};

/// How a contender did on one review.
pub struct Figures {
    pub cpu_microseconds: f64,
    per_second: f64,
    p50_milliseconds: f64,
    p99_milliseconds: f64,
    resident_mib: f64,
}

impl Figures {
    pub const HEADINGS: [&str; 5] = [
        "CPU per review, µs",
        "Reviews/s",
        "p50, ms",
        "p99, ms",
        "Resident, MiB",
    ];

    pub fn cells(&self) -> [String; 5] {
        [
            self.cpu_microseconds,
            self.per_second,
            self.p50_milliseconds,
            self.p99_milliseconds,
            self.resident_mib,
        ]
        .map(figure)
    }

    fn median(rounds: &[Self]) -> Self {
        let of = |figure: fn(&Self) -> f64| median(rounds.iter().map(figure));
        Self {
            cpu_microseconds: of(|round| round.cpu_microseconds),
            per_second: of(|round| round.per_second),
            p50_milliseconds: of(|round| round.p50_milliseconds),
            p99_milliseconds: of(|round| round.p99_milliseconds),
            resident_mib: of(|round| round.resident_mib),
        }
    }
}

/// The figures of each entry, in order.
pub async fn compare(
    settings: &Settings,
    entries: &[(&Contender, &Value)],
) -> Result<Vec<Figures>> {
    let length = Duration::from_millis(settings.turn.get());
    let mut loads = Vec::new();
    for (contender, review) in entries {
        let load = Load::new(contender, review, settings.connections.get()).await?;
        // Warms its pools and its heap.
        load.turn(length / 2).await?;
        loads.push((load, Vec::new()));
    }
    for _ in 0..settings.rounds.get() {
        for (load, rounds) in &mut loads {
            rounds.push(load.turn(length).await?);
        }
    }
    Ok(loads
        .iter()
        .map(|(_, rounds)| Figures::median(rounds))
        .collect())
}

struct Load<'a> {
    contender: &'a Contender,
    connections: usize,
    review: Bytes,
    /// Every reply has to be this one, so that a quick refusal never passes for speed.
    reply: Bytes,
}

impl<'a> Load<'a> {
    async fn new(contender: &'a Contender, review: &Value, connections: usize) -> Result<Self> {
        let review = Bytes::from(review.to_string());
        let mut load = Self {
            contender,
            connections,
            review,
            reply: Bytes::new(),
        };
        load.reply = load.post(&mut contender.connect().await?).await?;
        Ok(load)
    }

    async fn turn(&self, length: Duration) -> Result<Figures> {
        let clients = try_join_all((0..self.connections).map(|_| self.contender.connect())).await?;
        let process = self.contender.process_id();
        let (cpu_before, start) = (usage::cpu_seconds(process)?, Instant::now());
        let sending = clients
            .into_iter()
            .map(|client| self.send_until(client, start + length));
        let mut latencies = try_join_all(sending).await?.concat();
        let (seconds, reviews) = (start.elapsed().as_secs_f64(), latencies.len() as f64);
        Ok(Figures {
            cpu_microseconds: (usage::cpu_seconds(process)? - cpu_before) * 1e6 / reviews,
            per_second: reviews / seconds,
            p50_milliseconds: percentile(&mut latencies, 50),
            p99_milliseconds: percentile(&mut latencies, 99),
            resident_mib: usage::resident_mib(process)?,
        })
    }

    /// Gives each review's time in milliseconds.
    async fn send_until(&self, mut client: Client, end: Instant) -> Result<Vec<f64>> {
        let mut latencies = Vec::new();
        while latencies.is_empty() || Instant::now() < end {
            let start = Instant::now();
            let reply = self.post(&mut client).await?;
            latencies.push(start.elapsed().as_secs_f64() * 1e3);
            ensure!(
                reply == self.reply,
                "{} changed its reply to {reply:?}",
                self.contender.name
            );
        }
        Ok(latencies)
    }

    async fn post(&self, client: &mut Client) -> Result<Bytes> {
        let response = client.post(self.contender.path, self.review.clone()).await;
        let response = response.map_err(anyhow::Error::from_boxed)?;
        ensure!(
            response.is_success(),
            "{}: {}",
            self.contender.name,
            response.text()
        );
        Ok(response.body)
    }
}
