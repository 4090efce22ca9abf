//! Reading one repository of a registry, within limits of size and time.
//!
//! oci-client buffers a manifest or an error of any size, and takes a token service's outage for
//! a refusal, so only uploads go through it.

mod sign_in;
mod upload;

use std::sync::OnceLock;

use oci_client::manifest::{
    IMAGE_MANIFEST_LIST_MEDIA_TYPE, IMAGE_MANIFEST_MEDIA_TYPE, OCI_IMAGE_INDEX_MEDIA_TYPE,
    OCI_IMAGE_MEDIA_TYPE, OciDescriptor,
};
use oci_client::secrets::RegistryAuth;
use reqwest::header::ACCEPT;
use reqwest::{RequestBuilder, Response, StatusCode, Url};

use crate::digest::Digest;
use crate::{Error, Reference, Settings};

/// For all but modules. It is the size of manifest that registries have to accept.
pub(crate) const MAX_DOCUMENT_BYTES: u64 = 4 << 20;

/// Also those that hold no module, so that the error can say what they are.
const MANIFEST_TYPES: [&str; 4] = [
    OCI_IMAGE_MEDIA_TYPE,
    OCI_IMAGE_INDEX_MEDIA_TYPE,
    IMAGE_MANIFEST_MEDIA_TYPE,
    IMAGE_MANIFEST_LIST_MEDIA_TYPE,
];

pub(crate) struct Session<'a> {
    settings: &'a Settings,
    http: reqwest::Client,
    reference: Reference,
    /// The registry's `/v2/`.
    base: Url,
    access: Access,
    /// Empty until the registry asks for them.
    credentials: OnceLock<RegistryAuth>,
    /// What the credentials were traded for, where the registry wants that.
    token: OnceLock<String>,
}

/// What a session signs in for.
#[derive(Clone, Copy)]
pub(crate) enum Access {
    Pull,
    Push,
}

impl Session<'_> {
    /// None if the repository has no such tag or digest.
    pub(crate) async fn manifest(&self, name: &str) -> Result<Option<Vec<u8>>, Error> {
        let response = self.get(&format!("manifests/{name}")).await?;
        if response.status() == StatusCode::NOT_FOUND {
            return Ok(None);
        }
        let claimed = response.headers().get("Docker-Content-Digest");
        let claimed = claimed.and_then(|header| Digest::parse(header.to_str().ok()?));
        let manifest = self.body(response, MAX_DOCUMENT_BYTES).await?;
        match Digest::parse(name).or(claimed) {
            Some(digest) => self.checked(manifest, digest).await.map(Some),
            None => Ok(Some(manifest)),
        }
    }

    /// None if the registry has no referrers API, which registries say in several ways.
    pub(crate) async fn referrers(&self, manifest: Digest) -> Result<Option<Vec<u8>>, Error> {
        let response = self.get(&format!("referrers/{manifest}")).await?;
        match self.body(response, MAX_DOCUMENT_BYTES).await {
            Err(Error::Refused(_)) => Ok(None),
            body => body.map(Some),
        }
    }

    pub(crate) async fn blob(&self, layer: &OciDescriptor, limit: u64) -> Result<Vec<u8>, Error> {
        let digest = Digest::parse(&layer.digest)
            .ok_or_else(|| self.garbled("a layer with no SHA-256 digest"))?;
        let size = u64::try_from(layer.size).ok().filter(|size| *size <= limit);
        let size =
            size.ok_or_else(|| Error::Refused(format!("{digest} is over {} MiB", limit >> 20)))?;
        let response = self.get(&format!("blobs/{digest}")).await?;
        self.checked(self.body(response, size).await?, digest).await
    }

    pub(crate) fn garbled(&self, what: &str) -> Error {
        Error::garbled(&self.reference.host, what)
    }

    async fn get(&self, path: &str) -> Result<Response, Error> {
        let get = || {
            let request = self.http.get(self.url(path));
            self.send(request.header(ACCEPT, MANIFEST_TYPES.join(", ")))
        };
        let response = get().await?;
        match self.sign_in_after(&response).await? {
            true => get().await,
            false => Ok(response),
        }
    }

    fn url(&self, path: &str) -> String {
        format!("{}{}/{path}", self.base, self.reference.repository)
    }

    async fn send(&self, request: RequestBuilder) -> Result<Response, Error> {
        let request = match (self.token.get(), self.credentials.get()) {
            (Some(token), _) => request.bearer_auth(token),
            (None, Some(RegistryAuth::Basic(user, password))) => {
                request.basic_auth(user, Some(password))
            }
            (None, _) => request,
        };
        request.send().await.map_err(|error| self.transport(error))
    }

    async fn body(&self, mut response: Response, limit: u64) -> Result<Vec<u8>, Error> {
        if response.status() != StatusCode::OK {
            return Err(self.status(response.status()));
        }
        let mut body = Vec::new();
        while let Some(chunk) = response.chunk().await.map_err(|it| self.transport(it))? {
            if (body.len() + chunk.len()) as u64 > limit {
                return Err(self.garbled(&format!("more than the {limit} bytes expected")));
            }
            body.extend_from_slice(&chunk);
        }
        Ok(body)
    }

    async fn checked(&self, content: Vec<u8>, digest: Digest) -> Result<Vec<u8>, Error> {
        let content = digest.check(content).await;
        content.ok_or_else(|| self.garbled(&format!("content that does not match {digest}")))
    }

    fn status(&self, status: StatusCode) -> Error {
        let error = Error::status(&self.reference.host, status);
        if !matches!(status, StatusCode::UNAUTHORIZED | StatusCode::FORBIDDEN) {
            return error;
        }
        Error::Refused(match self.credentials.get() {
            None | Some(RegistryAuth::Anonymous) => format!(
                "{error}, and there are no credentials for it: \
                 use `docker login`, --registry-config or a pull secret"
            ),
            _ => format!("{error} to the credentials for it"),
        })
    }

    fn transport(&self, error: reqwest::Error) -> Error {
        Error::transport(&self.reference.host, error)
    }
}
