//! Starting a session: finding out how a registry is reached and how it wants to be signed in to.

use std::sync::OnceLock;

use http_auth::ChallengeParser;
use reqwest::header::{CONTENT_LENGTH, HeaderValue, WWW_AUTHENTICATE};
use reqwest::{Response, StatusCode, Url};
use serde_json::Value;

use super::{Access, MAX_DOCUMENT_BYTES, Session};
use crate::network::is_permitted;
use crate::{Error, Reference, Settings, blocking, credentials};

impl<'a> Session<'a> {
    pub(crate) async fn open(
        settings: &'a Settings,
        http: reqwest::Client,
        reference: &Reference,
        access: Access,
    ) -> Result<Self, Error> {
        let (base, greeting) = greet(settings, &http, reference).await?;
        let session = Self {
            settings,
            http,
            reference: reference.clone(),
            base,
            access,
            credentials: OnceLock::new(),
            token: OnceLock::new(),
        };
        if let Some(challenge) = greeting.headers().get(WWW_AUTHENTICATE) {
            session.sign_in(challenge).await?;
        } else if matches!(access, Access::Push) {
            // oci-client does not hand back a refusal's challenge, so ask as an upload would.
            let start = session.http.post(session.url("blobs/uploads/"));
            let response = session.send(start.header(CONTENT_LENGTH, 0)).await?;
            session.sign_in_after(&response).await?;
        }
        Ok(session)
    }

    /// For a registry that greets anyone and challenges only later. True if it did now. A host that
    /// a redirect led to has no say in where the credentials go.
    pub(super) async fn sign_in_after(&self, response: &Response) -> Result<bool, Error> {
        let is_first_refusal = response.status() == StatusCode::UNAUTHORIZED
            && response.url().origin() == self.base.origin()
            && self.credentials.get().is_none();
        match response.headers().get(WWW_AUTHENTICATE) {
            Some(challenge) if is_first_refusal => self.sign_in(challenge).await.map(|()| true),
            _ => Ok(false),
        }
    }

    async fn sign_in(&self, challenge: &HeaderValue) -> Result<(), Error> {
        let (files, name) = (
            self.settings.credential_files.clone(),
            self.reference.clone(),
        );
        let credentials = blocking(move || credentials::find(&files, &name)).await?;
        self.credentials.get_or_init(|| credentials);
        if let Some(service) = TokenService::named_by(challenge) {
            let token = self.trade(service).await?;
            self.token.get_or_init(|| token);
        }
        Ok(())
    }

    /// Trades the credentials, or none, for a token that is good for this repository.
    async fn trade(&self, service: TokenService) -> Result<String, Error> {
        let url = Url::parse(&service.realm).ok();
        let Some(mut url) = url.filter(|url| is_permitted(url, &self.settings.plain_http)) else {
            return Err(Error::Refused(format!(
                "{} wants a sign-in over plain HTTP on a host that is not allowed",
                self.reference.host
            )));
        };
        let actions = match self.access {
            Access::Pull => "pull",
            Access::Push => "pull,push",
        };
        let scope = format!("repository:{}:{actions}", self.reference.repository);
        url.query_pairs_mut()
            .append_pair("scope", &scope)
            .extend_pairs(service.name.map(|name| ("service", name)));
        let response = self.send(self.http.get(url)).await?;
        let reply = self.body(response, MAX_DOCUMENT_BYTES).await?;
        let reply: Value = serde_json::from_slice(&reply).unwrap_or_default();
        let token = reply["token"].as_str().or(reply["access_token"].as_str());
        (token.filter(|token| HeaderValue::from_str(token).is_ok()))
            .map(str::to_owned)
            .ok_or_else(|| self.garbled("a token that is not one"))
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

/// Where a bearer challenge sends credentials.
struct TokenService {
    realm: String,
    name: Option<String>,
}

impl TokenService {
    fn named_by(header: &HeaderValue) -> Option<Self> {
        let mut challenges = ChallengeParser::new(header.to_str().ok()?).flatten();
        let bearer = challenges.find(|it| it.scheme.eq_ignore_ascii_case("bearer"))?;
        let parameter = |wanted| {
            let mut all = bearer.params.iter();
            let (_, value) = all.find(|(name, _)| name.eq_ignore_ascii_case(wanted))?;
            Some(value.to_unescaped())
        };
        Some(Self {
            realm: parameter("realm")?,
            name: parameter("service"),
        })
    }
}
