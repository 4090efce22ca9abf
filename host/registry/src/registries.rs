//! The way in: pushing, pulling and pinning.

use std::collections::BTreeMap;
use std::path::Path;

use tokio::sync::OnceCell;
use tokio::time::{Instant, timeout};

use crate::artifact::Artifact;
use crate::cache::Cache;
use crate::digest::Digest;
use crate::network::http_client;
use crate::pull::Pull;
use crate::session::{Access, Session};
use crate::{Error, Reference, Settings, blocking};

/// Every registry, under one set of settings. It costs nothing until a registry is needed.
pub struct Registries {
    pub(crate) settings: Settings,
    pub(crate) cache: Cache,
    http: OnceCell<reqwest::Client>,
}

pub struct Pulled {
    /// With the digest of the manifest.
    pub reference: Reference,
    pub module: Vec<u8>,
}

impl Registries {
    pub fn new(settings: Settings, cache_dir: Option<&Path>) -> Self {
        Self {
            settings,
            cache: Cache::new(cache_dir),
            http: OnceCell::new(),
        }
    }

    /// A cached digest needs no registry. A tag is looked up every time, and while its registry
    /// is unavailable stands for what it last did, with a warning.
    pub async fn pull(&self, reference: &Reference) -> Result<Pulled, Error> {
        Pull::new(self, reference)?.run().await
    }

    /// Adds to a tag the digest of an earlier pin, or else the one that the registry gives now.
    /// It does not check signatures: a pull does.
    pub async fn pin(
        &self,
        reference: &Reference,
        earlier: Option<&str>,
    ) -> Result<Reference, Error> {
        let digest = match (reference.digest, earlier) {
            (Some(digest), _) => digest,
            (None, Some(earlier)) => Digest::parse(earlier)
                .ok_or_else(|| Error::Refused(format!("{earlier:?} is not a digest")))?,
            (None, None) => Pull::new(self, reference)?.manifest(None).await?.0,
        };
        Ok(reference.pinned_to(digest))
    }

    /// Pushes to a tag, never through a mirror, and returns it pinned.
    pub async fn push(
        &self,
        reference: &Reference,
        component: Vec<u8>,
        annotations: &BTreeMap<String, String>,
    ) -> Result<Reference, Error> {
        if reference.digest.is_some() {
            return Err(Error::Refused("name a tag, and no digest".to_owned()));
        }
        let artifact = Artifact::new(component, annotations)?;
        let digest = Digest::of(&artifact.manifest);
        let upload = async {
            let session = self.open(reference, Access::Push).await?;
            session.upload(artifact).await
        };
        self.in_time(Instant::now(), reference, upload).await?;
        Ok(reference.pinned_to(digest))
    }

    pub(crate) async fn open(
        &self,
        reference: &Reference,
        access: Access,
    ) -> Result<Session<'_>, Error> {
        let http = self.http.get_or_try_init(|| {
            // Reading the system's certificates takes a while.
            let settings = self.settings.clone();
            blocking(move || http_client(&settings))
        });
        Session::open(&self.settings, http.await?.clone(), reference, access).await
    }

    pub(crate) async fn in_time<T>(
        &self,
        started: Instant,
        reference: &Reference,
        work: impl Future<Output = Result<T, Error>>,
    ) -> Result<T, Error> {
        let limit = self.settings.timeout;
        let late = || Error::Unavailable(format!("{} took over {limit:?}", reference.host));
        let finished = timeout(limit.saturating_sub(started.elapsed()), work).await;
        finished.unwrap_or_else(|_| Err(late()))
    }
}
