//! One HTTP/1.1 connection that stays open, as the API server keeps to a webhook.

use std::error::Error;
use std::net::SocketAddr;
use std::sync::Arc;

use bytes::Bytes;
use http_body_util::{BodyExt, Full};
use hyper::body::Body;
use hyper::client::conn::http1::{self, SendRequest};
use hyper::header::{CONTENT_TYPE, HOST, WARNING};
use hyper::{HeaderMap, Method, Request};
use hyper_util::rt::TokioIo;
use rustls::ClientConfig;
use serde_json::Value;
use tokio::io::{AsyncRead, AsyncWrite};
use tokio::net::TcpStream;
use tokio_rustls::TlsConnector;
use tokio_rustls::client::TlsStream;

use crate::identity::provider;
use crate::{Identity, Reply};

type Result<T> = std::result::Result<T, Box<dyn Error + Send + Sync>>;

pub struct Client {
    sender: SendRequest<Full<Bytes>>,
}

impl Client {
    /// Connects over TLS, trusting only `server`.
    pub async fn connect(address: SocketAddr, server: &Identity) -> Result<Self> {
        Self::over(Self::tls_stream(address, server, None).await?).await
    }

    /// The stream under a client, to show a certificate or to write a request by hand.
    pub async fn tls_stream(
        address: SocketAddr,
        server: &Identity,
        client: Option<&Identity>,
    ) -> Result<TlsStream<TcpStream>> {
        let builder = ClientConfig::builder_with_provider(provider())
            .with_safe_default_protocol_versions()?
            .with_root_certificates(server.roots());
        let config = match client {
            Some(client) => builder.with_client_auth_cert(client.chain(), client.private_key())?,
            None => builder.with_no_client_auth(),
        };
        let stream = TcpStream::connect(address).await?;
        stream.set_nodelay(true)?;
        Ok(TlsConnector::from(Arc::new(config))
            .connect(address.ip().into(), stream)
            .await?)
    }

    pub async fn over(
        stream: impl AsyncRead + AsyncWrite + Send + Unpin + 'static,
    ) -> Result<Self> {
        let (sender, connection) = http1::handshake(TokioIo::new(stream)).await?;
        tokio::spawn(connection);
        Ok(Self { sender })
    }

    pub fn is_open(&self) -> bool {
        !self.sender.is_closed()
    }

    /// One GET without TLS, for health and metrics.
    pub async fn get(address: SocketAddr, path: &str) -> Result<Response> {
        let mut client = Self::over(TcpStream::connect(address).await?).await?;
        client.send(Method::GET, path, Bytes::new()).await
    }

    pub async fn post(&mut self, path: &str, body: impl Into<Bytes>) -> Result<Response> {
        self.send(Method::POST, path, body.into()).await
    }

    /// Posts an AdmissionReview, and panics unless the API server would accept the reply.
    pub async fn review(&mut self, path: &str, review: &Value) -> Reply {
        let response = self
            .post(path, review.to_string())
            .await
            .expect("post a review");
        Reply::new(review, &response)
    }

    pub async fn send(&mut self, method: Method, path: &str, body: Bytes) -> Result<Response> {
        let request = Request::builder()
            .method(method)
            .uri(path)
            .header(HOST, "localhost")
            .header(CONTENT_TYPE, "application/json")
            .body(Full::new(body))?;
        self.sender.ready().await?;
        Response::read(self.sender.send_request(request).await?).await
    }
}

#[derive(Debug)]
pub struct Response {
    pub status: u16,
    pub headers: HeaderMap,
    pub body: Bytes,
}

impl Response {
    pub(crate) async fn read<B>(response: hyper::Response<B>) -> Result<Self>
    where
        B: Body<Error: Error + Send + Sync + 'static>,
    {
        let (head, body) = response.into_parts();
        let body = body.collect().await?.to_bytes();
        Ok(Self {
            status: head.status.as_u16(),
            headers: head.headers,
            body,
        })
    }

    pub fn is_success(&self) -> bool {
        (200..300).contains(&self.status)
    }

    pub fn text(&self) -> String {
        String::from_utf8_lossy(&self.body).into_owned()
    }

    /// The body of a success.
    #[track_caller]
    pub fn object(&self) -> Value {
        assert!(self.is_success(), "HTTP {}: {}", self.status, self.text());
        serde_json::from_slice(&self.body).expect("a JSON body")
    }

    /// The message with which the API server refused a request.
    #[track_caller]
    pub fn refusal(&self) -> String {
        assert!(!self.is_success(), "the request was admitted");
        let status: Value = serde_json::from_slice(&self.body).expect("a Status");
        status["message"].as_str().unwrap_or_default().to_owned()
    }

    /// The API server's warnings, as they are in its headers: `299 - "text"`.
    pub fn warnings(&self) -> Vec<String> {
        let values = self.headers.get_all(WARNING).iter();
        values
            .map(|value| String::from_utf8_lossy(value.as_bytes()).into_owned())
            .collect()
    }
}
