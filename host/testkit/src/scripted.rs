//! A mutating webhook that does what a test tells it to.

use std::net::SocketAddr;
use std::sync::Arc;

use base64::prelude::{BASE64_STANDARD, Engine};
use bytes::Bytes;
use http_body_util::{BodyExt, Full};
use hyper::body::Incoming;
use hyper::header::{CONTENT_TYPE, HeaderValue};
use serde_json::{Value, json};
use tokio::task::JoinSet;

use crate::https::{self, Failure};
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
        let respond = move |request| respond(request, responder.clone());
        let (address, serving) = https::serve(&identity, respond).await;
        Self {
            address,
            identity,
            _serving: serving,
        }
    }
}

async fn respond(
    request: hyper::Request<Incoming>,
    responder: Responder,
) -> Result<hyper::Response<Full<Bytes>>, Failure> {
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
