//! One of the API server's connections: reviews, one after the other, with each reply checked.

use anyhow::{Context, Result, ensure};
use serde_json::Value;
use wasmit_testkit::{Client, Reply};

use super::{Soak, versions};
use crate::inputs::pod_review;

const REVIEWS_PER_CONNECTION: u64 = 2000;
/// One review in this many goes to `/validate`.
const VALIDATING_PERIOD: u64 = 16;
const UID: &str = "UID";

pub struct Caller<'a> {
    soak: &'a Soak<'a>,
    number: usize,
    sent: u64,
    review: Value,
    text: String,
    endpoints: [Endpoint; 2],
}

struct Endpoint {
    path: &'static str,
    version_of: fn(&Reply) -> Result<u64>,
    /// The last reply without its uid, and its version. One that repeats it needs no decoding.
    checked: (String, u64),
}

impl<'a> Caller<'a> {
    pub fn new(soak: &'a Soak<'a>, number: usize) -> Self {
        let mut review = pod_review("small");
        review["request"]["uid"] = UID.into();
        let endpoint = |path, version_of| Endpoint {
            path,
            version_of,
            checked: Default::default(),
        };
        Self {
            soak,
            number,
            sent: 0,
            text: review.to_string(),
            review,
            endpoints: [
                endpoint("/mutate?timeout=30s", versions::of_mutation),
                endpoint("/validate?timeout=30s", versions::of_validation),
            ],
        }
    }

    /// Ends once the server has asked it to close, and has still served one new connection.
    pub async fn run(mut self) -> Result<()> {
        let mut client = self.soak.connect().await?;
        while self.call(&mut client).await? {
            if self.sent.is_multiple_of(REVIEWS_PER_CONNECTION) {
                client = self.soak.connect().await?;
            }
        }
        ensure!(
            self.soak.reviews_at_sigterm.get().is_some(),
            "the server closed a connection"
        );
        self.call(&mut self.soak.connect().await?).await.map(drop)
    }

    /// Whether the connection stays open.
    async fn call(&mut self, client: &mut Client) -> Result<bool> {
        self.sent += 1;
        let uid = format!("review-{}-{}", self.number, self.sent);
        let is_validating = self.sent.is_multiple_of(VALIDATING_PERIOD);
        let endpoint = &mut self.endpoints[usize::from(is_validating)];
        let oldest = self.soak.version.get();
        let sending = client.post(endpoint.path, self.text.replacen(UID, &uid, 1));
        let response = (sending.await.map_err(anyhow::Error::from_boxed))
            .with_context(|| format!("{uid} got no reply"))?;

        let wrong = || format!("{uid} got a wrong reply: {}", response.text());
        let text = str::from_utf8(&response.body)?;
        let (start, end) = text.split_once(&uid).with_context(wrong)?;
        let without_uid = [start, end].concat();
        if !response.is_success() || without_uid != endpoint.checked.0 {
            self.review["request"]["uid"] = uid.as_str().into();
            let version = (endpoint.version_of)(&Reply::new(&self.review, &response));
            endpoint.checked = (without_uid, version.with_context(wrong)?);
        }
        let version = endpoint.checked.1;
        ensure!(version >= oldest, "version {version} followed {oldest}");
        self.soak.version.update(|newest| newest.max(version));
        self.soak.reviews.update(|count| count + 1);
        Ok(!response.headers.contains_key("connection"))
    }
}
