//! A proxy before a [`Registry`], to play an outage or a registry with other features.

use std::net::SocketAddr;
use std::sync::{Arc, Mutex};

use bytes::Bytes;
use futures::{StreamExt, stream};
use http_body_util::combinators::BoxBody;
use http_body_util::{BodyExt, Full, StreamBody};
use hyper::body::{Frame, Incoming};
use hyper::http::request::Parts;
use hyper::{Request, Response, client};
use hyper_util::rt::TokioIo;
use tokio::task::JoinSet;

use crate::https::{self, Failure};
use crate::{Client, Identity, Registry};

type Script = Box<dyn FnMut(&mut Parts) -> Answer + Send>;

/// It has the registry's certificate. Served by the caller's runtime until it is dropped.
pub struct Front {
    pub address: SocketAddr,
    upstream: Arc<Upstream>,
    _serving: JoinSet<()>,
}

#[derive(Clone)]
pub enum Answer {
    /// Passes the request on, as the script left it.
    Forward,
    /// A status, headers and a body.
    Reply(u16, Vec<(&'static str, String)>, Vec<u8>),
    /// A status, and a gigabyte with no declared length.
    Flood(u16),
    Silence,
    HangUp,
}

struct Upstream {
    address: SocketAddr,
    identity: Identity,
    script: Mutex<Script>,
}

impl Front {
    /// It forwards everything until it is told otherwise.
    pub async fn start(registry: &Registry) -> Self {
        let upstream = Arc::new(Upstream {
            address: registry.address,
            identity: registry.identity.clone(),
            script: Mutex::new(Box::new(|_| Answer::Forward)),
        });
        let shared = upstream.clone();
        let respond = move |request| respond(request, shared.clone());
        let (address, serving) = https::serve(&registry.identity, respond).await;
        Self {
            address,
            upstream,
            _serving: serving,
        }
    }

    pub fn follow(&self, script: impl FnMut(&mut Parts) -> Answer + Send + 'static) {
        *self
            .upstream
            .script
            .lock()
            .expect("the script does not panic") = Box::new(script);
    }

    pub fn always(&self, answer: Answer) {
        self.follow(move |_| answer.clone());
    }
}

async fn respond(
    request: Request<Incoming>,
    upstream: Arc<Upstream>,
) -> Result<Response<BoxBody<Bytes, !>>, Failure> {
    let (mut head, body) = request.into_parts();
    let answer = upstream.script.lock().expect("the script does not panic")(&mut head);
    match answer {
        Answer::Forward => {
            let stream = Client::tls_stream(upstream.address, &upstream.identity, None).await?;
            let (mut sender, connection) =
                client::conn::http1::handshake(TokioIo::new(stream)).await?;
            tokio::spawn(connection);
            let response = sender.send_request(Request::from_parts(head, body)).await?;
            let (head, body) = response.into_parts();
            Ok(Response::from_parts(
                head,
                Full::new(body.collect().await?.to_bytes()).boxed(),
            ))
        }
        Answer::Reply(status, headers, body) => {
            let mut response = Response::builder().status(status);
            for (name, value) in headers {
                response = response.header(name, value);
            }
            Ok(response.body(Full::from(body).boxed())?)
        }
        Answer::Flood(status) => {
            let chunks = stream::repeat(Bytes::from(vec![b' '; 1 << 20])).take(1 << 10);
            let body = StreamBody::new(chunks.map(|chunk| Ok(Frame::data(chunk))));
            Ok(Response::builder()
                .status(status)
                .body(BoxBody::new(body))?)
        }
        Answer::Silence => std::future::pending().await,
        Answer::HangUp => Err("hung up as told".into()),
    }
}
