//! A mutating webhook that does what a test tells it to.

use std::net::{Ipv4Addr, SocketAddr};
use std::sync::Arc;

use base64::prelude::{BASE64_STANDARD, Engine};
use bytes::Bytes;
use http_body_util::{BodyExt, Full};
use hyper::body::Incoming;
use hyper::header::{CONTENT_TYPE, HeaderValue};
use hyper::server::conn::http1;
use hyper::service::service_fn;
use hyper_util::rt::TokioIo;
use serde_json::{Value, json};
use tokio::net::TcpListener;
use tokio::task::JoinSet;
use tokio_rustls::TlsAcceptor;

use crate::{Identity, Webhook};

/// From the text of a review to the text of its reply.
type Responder = Arc<dyn Fn(&[u8]) -> String + Send + Sync>;

/// Served by the caller's runtime, which therefore must not be blocked, until it is dropped.
pub struct ScriptedWebhook {
    pub address: SocketAddr,
    pub identity: Identity,
    _serving: JoinSet<()>,
}

impl ScriptedWebhook {
    /// `script` gets each AdmissionRequest and gives an RFC 6902 patch, `[]` for no change.
    pub async fn start(script: impl Fn(&Value) -> Value + Send + Sync + 'static) -> Self {
        Self::serve(Arc::new(move |body| {
            let review: Value = serde_json::from_slice(body).expect("a review is JSON");
            let uid = review["request"]["uid"]
                .as_str()
                .expect("a review has a uid");
            reply(uid, &script(&review["request"]))
        }))
        .await
    }

    /// Always gives `patch`, and does not even parse the review: the floor for any webhook.
    pub async fn canned(patch: &Value) -> Self {
        let template = reply("UID", patch);
        Self::serve(Arc::new(move |body| {
            let start = String::from_utf8_lossy(&body[..body.len().min(200)]);
            let uid = start.split('"').skip_while(|part| *part != "uid").nth(2);
            template.replacen("UID", uid.expect("the uid comes first"), 1)
        }))
        .await
    }

    /// For [`crate::Cluster::register`]. The API server calls webhooks in order of name.
    pub fn mutating(&self, name: &str) -> Webhook {
        Webhook::mutating(name, self.address, "/", &self.identity)
    }

    async fn serve(responder: Responder) -> Self {
        let identity = Identity::generate();
        let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, 0))
            .await
            .expect("bind on loopback");
        let address = listener
            .local_addr()
            .expect("a bound socket has an address");
        let mut serving = JoinSet::new();
        serving.spawn(accept(listener, identity.acceptor(), responder));
        Self {
            address,
            identity,
            _serving: serving,
        }
    }
}

async fn accept(listener: TcpListener, tls: TlsAcceptor, responder: Responder) {
    let mut connections = JoinSet::new();
    while let Ok((stream, _)) = listener.accept().await {
        let (tls, responder) = (tls.clone(), responder.clone());
        connections.spawn(async move {
            stream.set_nodelay(true)?;
            let stream = TokioIo::new(tls.accept(stream).await?);
            let service = service_fn(move |request| respond(request, responder.clone()));
            let served = http1::Builder::new()
                .serve_connection(stream, service)
                .await;
            served.map_err(std::io::Error::other)
        });
    }
}

async fn respond(
    request: hyper::Request<Incoming>,
    responder: Responder,
) -> hyper::Result<hyper::Response<Full<Bytes>>> {
    let body = request.into_body().collect().await?.to_bytes();
    let mut response = hyper::Response::new(Full::from(responder(&body)));
    response
        .headers_mut()
        .insert(CONTENT_TYPE, HeaderValue::from_static("application/json"));
    Ok(response)
}

fn reply(uid: &str, patch: &Value) -> String {
    let mut response = json!({"uid": uid, "allowed": true});
    if *patch != json!([]) {
        response["patchType"] = "JSONPatch".into();
        response["patch"] = BASE64_STANDARD.encode(patch.to_string()).into();
    }
    json!({"apiVersion": "admission.k8s.io/v1", "kind": "AdmissionReview", "response": response})
        .to_string()
}
