//! One pull: the manifest, then its signature, and only then the module. Each comes from the cache
//! if it is there, so the registry is not contacted until something is missing.

use oci_client::manifest::OciDescriptor;
use tokio::sync::OnceCell;
use tokio::time::Instant;

use crate::artifact::module_layer;
use crate::cache::Entry;
use crate::digest::Digest;
use crate::session::{Access, Session};
use crate::signature::{Search, Signature};
use crate::{Error, MAX_MODULE_BYTES, Prefix, Pulled, Reference, Registries};

pub(crate) struct Pull<'a> {
    registries: &'a Registries,
    reference: &'a Reference,
    /// The reference itself, or its place in a mirror.
    source: Reference,
    started: Instant,
    session: OnceCell<Session<'a>>,
}

impl<'a> Pull<'a> {
    pub(crate) fn new(registries: &'a Registries, reference: &'a Reference) -> Result<Self, Error> {
        Ok(Self {
            registries,
            reference,
            source: registries.settings.source_of(reference)?,
            started: Instant::now(),
            session: OnceCell::new(),
        })
    }

    pub(crate) async fn run(&self) -> Result<Pulled, Error> {
        let (digest, layer) = match self.manifest(self.reference.digest).await {
            Err(error @ Error::Unavailable(_)) => self.last_manifest(error).await?,
            found => found?,
        };
        self.require_signature(digest).await?;
        let module = self.module(&layer).await?;
        if self.reference.digest.is_none() {
            let (cache, tag) = (&self.registries.cache, Entry::Tag(self.reference));
            cache.write(tag, digest.to_string().into_bytes()).await;
        }
        Ok(Pulled {
            reference: self.reference.pinned_to(digest),
            module,
        })
    }

    /// The manifest with this digest, or else the one that the tag names now, and its module.
    pub(crate) async fn manifest(
        &self,
        digest: Option<Digest>,
    ) -> Result<(Digest, OciDescriptor), Error> {
        let cache = &self.registries.cache;
        if let Some(digest) = digest
            && let Some(manifest) = cache.read(Entry::Manifest(self.reference, digest)).await
        {
            return Ok((digest, module_layer(&manifest)?));
        }
        let name = digest.map(|it| it.to_string()).or(self.source.tag.clone());
        let name = name.expect("a reference has a tag or a digest");
        let manifest = self.in_time(async { self.session().await?.manifest(&name).await });
        let manifest = manifest
            .await?
            .ok_or_else(|| Error::Refused(format!("{} has no {name}", self.source.name())))?;
        let (digest, layer) = (Digest::of(&manifest), module_layer(&manifest)?);
        cache
            .write(Entry::Manifest(self.reference, digest), manifest)
            .await;
        Ok((digest, layer))
    }

    async fn last_manifest(&self, outage: Error) -> Result<(Digest, OciDescriptor), Error> {
        let recorded = self.registries.cache.read(Entry::Tag(self.reference)).await;
        let Some(digest) = recorded.and_then(|it| Digest::parse(str::from_utf8(&it).ok()?)) else {
            return Err(outage);
        };
        let manifest = self.manifest(Some(digest)).await?;
        let pinned = self.reference.pinned_to(digest);
        (self.registries.settings.warn)(&format!("{outage}; using the cached {pinned}"));
        Ok(manifest)
    }

    async fn require_signature(&self, manifest: Digest) -> Result<(), Error> {
        let Registries {
            settings, cache, ..
        } = self.registries;
        let trusted = Prefix::closest(&settings.trusted_keys, &self.reference.name());
        let Some((prefix, _)) = trusted.first() else {
            return Ok(());
        };
        let keys: Vec<_> = trusted.iter().map(|(_, key)| key).collect();
        let entry = Entry::Signature(self.reference, manifest);
        let cached = cache.read(entry).await;
        let cached = cached.and_then(|it| serde_json::from_slice::<Signature>(&it).ok());
        if cached.is_some_and(|signature| signature.vouches_for(manifest, &keys)) {
            return Ok(());
        }
        let search = async { Signature::find(self.session().await?, manifest, &keys).await };
        let search = self.in_time(search).await.map_err(|error| {
            Error::Unavailable(format!("its signature cannot be checked: {error}"))
        })?;
        match search {
            Search::Trusted(signature) => {
                let record = serde_json::to_vec(&signature).expect("a signature is plain data");
                cache.write(entry, record).await;
                Ok(())
            }
            Search::Untrusted => Err(Error::Refused(format!(
                "no signature of {manifest} is valid for a key that is trusted for {prefix}"
            ))),
            Search::Unsigned => Err(Error::Refused(format!(
                "{manifest} is not signed, and modules under {prefix} have to be"
            ))),
        }
    }

    async fn module(&self, layer: &OciDescriptor) -> Result<Vec<u8>, Error> {
        let cache = &self.registries.cache;
        let digest = Digest::parse(&layer.digest)
            .ok_or_else(|| Error::Refused("its layer has no SHA-256 digest".to_owned()))?;
        if let Some(module) = cache.read(Entry::Module(digest)).await {
            return Ok(module);
        }
        let download = async { self.session().await?.blob(layer, MAX_MODULE_BYTES).await };
        let module = self.in_time(download).await?;
        Ok(cache.write(Entry::Module(digest), module).await)
    }

    async fn session(&self) -> Result<&Session<'a>, Error> {
        let open = || self.registries.open(&self.source, Access::Pull);
        self.session.get_or_try_init(open).await
    }

    async fn in_time<T>(&self, work: impl Future<Output = Result<T, Error>>) -> Result<T, Error> {
        self.registries
            .in_time(self.started, &self.source, work)
            .await
    }
}
