//! Serving HTTPS on loopback from inside a test.

use std::error::Error;
use std::net::{Ipv4Addr, SocketAddr};

use hyper::body::{Body, Incoming};
use hyper::server::conn::http1;
use hyper::service::service_fn;
use hyper::{Request, Response};
use hyper_util::rt::TokioIo;
use tokio::net::TcpListener;
use tokio::task::JoinSet;

use crate::Identity;

pub(crate) type Failure = Box<dyn Error + Send + Sync>;

/// A free address, and the task that serves it on the caller's runtime until it is dropped.
pub(crate) async fn serve<F, B>(
    identity: &Identity,
    respond: impl Fn(Request<Incoming>) -> F + Clone + Send + 'static,
) -> (SocketAddr, JoinSet<()>)
where
    F: Future<Output = Result<Response<B>, Failure>> + Send,
    B: Body<Data: Send, Error: Into<Failure>> + Send + 'static,
{
    let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, 0))
        .await
        .expect("bind on loopback");
    let address = listener
        .local_addr()
        .expect("a bound socket has an address");
    let tls = identity.acceptor();
    let mut serving = JoinSet::new();
    serving.spawn(async move {
        let mut connections = JoinSet::<Result<(), Failure>>::new();
        while let Ok((stream, _)) = listener.accept().await {
            let (tls, service) = (tls.clone(), service_fn(respond.clone()));
            connections.spawn(async move {
                stream.set_nodelay(true)?;
                let stream = TokioIo::new(tls.accept(stream).await?);
                Ok(http1::Builder::new()
                    .serve_connection(stream, service)
                    .await?)
            });
        }
    });
    (address, serving)
}
