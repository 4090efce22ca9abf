//! Writing an artifact to the session's repository and tag.

use oci_client::errors::{OciDistributionError, OciEnvelope};
use oci_client::manifest::OCI_IMAGE_MEDIA_TYPE;
use oci_client::secrets::RegistryAuth;
use oci_client::token_cache::{RegistryOperation, RegistryTokenType};
use reqwest::StatusCode;
use reqwest::header::HeaderValue;

use super::Session;
use crate::Error;
use crate::artifact::Artifact;
use crate::network::oci_client;

impl Session<'_> {
    pub(crate) async fn upload(&self, artifact: Artifact) -> Result<(), Error> {
        let client = oci_client(self.settings, &self.base)?;
        let reference = oci_client::Reference::with_tag(
            self.base.authority().to_owned(),
            self.reference.repository.clone(),
            self.reference.tag.clone().unwrap_or_default(),
        );
        let bearer = self.token.get().cloned().map(RegistryAuth::Bearer);
        if let Some(authorization) = bearer.as_ref().or(self.credentials.get()) {
            client
                .store_auth_if_needed(reference.resolve_registry(), authorization)
                .await;
            // Left to itself, oci-client sends a password only where `/v2/` asks for one.
            if let RegistryAuth::Basic(user, password) = authorization.clone() {
                let token = RegistryTokenType::Basic(user, password);
                client
                    .tokens
                    .insert(&reference, RegistryOperation::Push, token)
                    .await;
            }
        }
        let upload = async {
            for (digest, blob) in artifact.blobs {
                client
                    .push_blob(&reference, blob, &digest.to_string())
                    .await?;
            }
            let media_type = HeaderValue::from_static(OCI_IMAGE_MEDIA_TYPE);
            client
                .push_manifest_raw(&reference, artifact.manifest, media_type)
                .await
        };
        upload
            .await
            .map(drop)
            .map_err(|error| self.rejection(error))
    }

    fn rejection(&self, error: OciDistributionError) -> Error {
        match error {
            OciDistributionError::RequestError(error) => self.transport(error),
            OciDistributionError::ServerError { code, message, .. } => {
                let status = StatusCode::from_u16(code).unwrap_or(StatusCode::BAD_GATEWAY);
                let envelope = serde_json::from_str::<OciEnvelope>(&message).ok();
                match envelope.as_ref().and_then(|it| it.errors.first()) {
                    Some(reason) if status != StatusCode::UNAUTHORIZED => {
                        Error::Refused(format!("{}: {}", self.status(status), reason.message))
                    }
                    _ => self.status(status),
                }
            }
            error => Error::Refused(error.to_string()),
        }
    }
}
