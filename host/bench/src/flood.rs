//! Load that does not wait for replies. Like the API server, it opens another connection whenever
//! all are busy, keeps 25 idle ones until the server closes them, and never retries.

use std::cell::{Cell, RefCell};
use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};
use bytes::Bytes;
use futures::future::try_join_all;
use futures::{StreamExt, TryStreamExt, stream};
use serde_json::{Value, json};
use tokio::time::{sleep_until, timeout};
use wasmit_testkit::{Client, Reply};

use crate::contender::Contender;

const IDLE_CONNECTIONS: usize = 25;
/// As in a contender's path.
const TIMEOUT: Duration = Duration::from_secs(10);

pub struct Flood<'a> {
    server: &'a Contender,
    calls: [Call; 2],
    sent: Cell<usize>,
    idle: RefCell<Vec<Client>>,
}

/// A review, and the reply that an idle server gives.
pub struct Call {
    review: Bytes,
    reply: Bytes,
    /// The review's uid alone, which is all that a denial is checked against.
    outline: Value,
}

pub struct Tally {
    pub milliseconds: Vec<f64>,
    refusals: usize,
    seconds: f64,
}

/// How long a reply took, and whether it was a refusal.
type Answer = (Duration, bool);

impl<'a> Flood<'a> {
    pub fn new(server: &'a Contender, calls: [Call; 2]) -> Self {
        Self {
            server,
            calls,
            sent: Cell::new(0),
            idle: RefCell::default(),
        }
    }

    /// Each of `callers` sends its next review when it has a reply. They connect anew, since
    /// the idle connections that are left could all belong to one of the server's threads.
    pub async fn in_step(&self, callers: usize, end: Instant) -> Result<Tally> {
        self.idle.borrow_mut().clear();
        let start = Instant::now();
        let caller = async || {
            let mut answers = Vec::new();
            while Instant::now() < end {
                answers.push(self.call(Instant::now()).await?);
            }
            anyhow::Ok(answers)
        };
        let answers = try_join_all((0..callers).map(|_| caller())).await?;
        Ok(Tally::new(&answers.concat(), start.elapsed()))
    }

    pub async fn at_rate(&self, per_second: f64, length: Duration) -> Result<Tally> {
        let start = Instant::now();
        let count = (per_second * length.as_secs_f64()) as usize;
        let arrivals = stream::iter(0..count).then(async |number| {
            let due = start + Duration::from_secs_f64(number as f64 / per_second);
            if due > Instant::now() {
                sleep_until(due.into()).await;
            }
            due
        });
        let calls = arrivals.map(|due| self.call(due)).buffer_unordered(count);
        Ok(Tally::new(&calls.try_collect::<Vec<_>>().await?, length))
    }

    /// Its time counts from when it was due, so that a slow sender cannot flatter the server.
    async fn call(&self, due: Instant) -> Result<Answer> {
        let call = &self.calls[self.sent.replace(self.sent.get() + 1) % self.calls.len()];
        let exchange = async {
            self.idle.borrow_mut().retain(Client::is_open);
            let idle = self.idle.borrow_mut().pop();
            let mut client = match idle {
                Some(client) => client,
                None => self.server.connect().await?,
            };
            let response = client.post(self.server.path, call.review.clone()).await;
            let mut idle = self.idle.borrow_mut();
            if idle.len() < IDLE_CONNECTIONS {
                idle.push(client);
            }
            response.map_err(anyhow::Error::from_boxed)
        };
        let response = (timeout(TIMEOUT, exchange).await)
            .context("a reply is late")?
            .context("a reply is lost")?;
        let is_refusal = response.body != call.reply;
        if is_refusal {
            let reply = Reply::new(&call.outline, &response);
            let causes = ["try again", "(overloaded)", "(timeout)"];
            ensure!(
                causes.iter().any(|cause| reply.denial().contains(cause)),
                "a reply is wrong: {}",
                reply.response
            );
        }
        Ok((due.elapsed(), is_refusal))
    }
}

impl Call {
    pub async fn record(server: &Contender, review: &Value, is_allowed: bool) -> Result<Self> {
        let text = Bytes::from(review.to_string());
        let mut client = server.connect().await?;
        let response = client.post(server.path, text.clone()).await;
        let response = response.map_err(anyhow::Error::from_boxed)?;
        ensure!(
            Reply::new(review, &response).is_allowed() == is_allowed,
            "an idle server's reply is wrong: {}",
            response.text()
        );
        Ok(Self {
            review: text,
            reply: response.body,
            outline: json!({"request": {"uid": review["request"]["uid"]}}),
        })
    }
}

/// Its rates are for each second.
impl Tally {
    fn new(answers: &[Answer], length: Duration) -> Self {
        let times = answers.iter().map(|(time, _)| time.as_secs_f64() * 1e3);
        Self {
            milliseconds: times.collect(),
            refusals: answers.iter().filter(|(_, is_refusal)| *is_refusal).count(),
            seconds: length.as_secs_f64(),
        }
    }

    pub fn offered(&self) -> f64 {
        self.milliseconds.len() as f64 / self.seconds
    }

    pub fn refused(&self) -> f64 {
        self.refusals as f64 / self.seconds
    }

    pub fn evaluated(&self) -> f64 {
        self.offered() - self.refused()
    }
}
