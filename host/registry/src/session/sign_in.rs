//! Starting a session: finding out how a registry is reached and how it wants to be signed in to.

use http_auth::ChallengeParser;
use oci_client::RegistryOperation;
use oci_client::errors::OciDistributionError;
use oci_client::secrets::RegistryAuth;
use reqwest::header::{HeaderValue, WWW_AUTHENTICATE};
use reqwest::{Response, StatusCode, Url};

use super::Session;
use crate::network::{is_permitted, oci_client};
use crate::{Error, Reference, Settings, blocking, credentials};

impl<'a> Session<'a> {
    pub(crate) async fn open(
        settings: &'a Settings,
        http: reqwest::Client,
        reference: &Reference,
        operation: RegistryOperation,
    ) -> Result<Self, Error> {
        let (base, greeting) = greet(settings, &http, reference).await?;
        let (files, name) = (settings.credential_files.clone(), reference.clone());
        let mut session = Self {
            settings,
            http,
            reference: reference.clone(),
            base,
            credentials: RegistryAuth::Anonymous,
            token: None,
        };
        let Some(challenge) = greeting.headers().get(WWW_AUTHENTICATE) else {
            return Ok(session);
        };
        session.credentials = blocking(move || credentials::find(&files, &name)).await?;
        if let Some(service) = token_service(challenge) {
            session.token = session.trade(&service, operation).await?;
        }
        Ok(session)
    }

    async fn trade(
        &self,
        service: &str,
        operation: RegistryOperation,
    ) -> Result<Option<String>, Error> {
        if !Url::parse(service).is_ok_and(|url| is_permitted(&url, &self.settings.plain_http)) {
            return Err(Error::Refused(format!(
                "{} wants a sign-in over plain HTTP on a host that is not allowed",
                self.reference.host
            )));
        }
        let client = oci_client(self.settings, &self.base)?;
        let reference = self.oci_reference();
        match client.auth(&reference, &self.credentials, operation).await {
            Ok(token) if token.iter().all(|it| HeaderValue::from_str(it).is_ok()) => Ok(token),
            Err(OciDistributionError::RequestError(error)) => Err(self.transport(error)),
            Err(OciDistributionError::AuthenticationFailure(_)) => {
                Err(self.status(StatusCode::UNAUTHORIZED))
            }
            _ => Err(self.garbled("a token that is not one")),
        }
    }

    pub(super) fn oci_reference(&self) -> oci_client::Reference {
        oci_client::Reference::with_tag(
            self.base.authority().to_owned(),
            self.reference.repository.clone(),
            self.reference.tag.clone().unwrap_or_default(),
        )
    }
}

/// Asks for `/v2/` over TLS, and failing that without, where that is permitted.
async fn greet(
    settings: &Settings,
    http: &reqwest::Client,
    reference: &Reference,
) -> Result<(Url, Response), Error> {
    let host = match reference.host.as_str() {
        "docker.io" => "registry-1.docker.io",
        host => host,
    };
    let [secure, plain] = ["https", "http"].map(|scheme| {
        Url::parse(&format!("{scheme}://{host}/v2/")).expect("a reference has a valid host")
    });
    let error = match http.get(secure.clone()).send().await {
        Ok(greeting) => return Ok((secure, greeting)),
        Err(error) => error,
    };
    if is_permitted(&plain, &settings.plain_http)
        && let Ok(greeting) = http.get(plain.clone()).send().await
        // That is how a server that does speak TLS answers, and then the first error is the cause.
        && greeting.status() != StatusCode::BAD_REQUEST
    {
        return Ok((plain, greeting));
    }
    Err(Error::transport(&reference.host, error))
}

/// The URL that a bearer challenge sends credentials to.
fn token_service(challenge: &HeaderValue) -> Option<String> {
    ChallengeParser::new(challenge.to_str().ok()?)
        .flatten()
        .filter(|challenge| challenge.scheme.eq_ignore_ascii_case("bearer"))
        .flat_map(|challenge| challenge.params)
        .find(|(name, _)| name.eq_ignore_ascii_case("realm"))
        .map(|(_, realm)| realm.to_unescaped())
}
