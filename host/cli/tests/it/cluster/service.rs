//! A stand-in for kube-proxy: it spreads a Service's connections over the replicas.

use std::collections::VecDeque;
use std::net::SocketAddr;
use std::sync::{Arc, Mutex};

use tokio::io::copy_bidirectional;
use tokio::net::{TcpListener, TcpStream};
use tokio::task::JoinSet;

pub struct Service {
    endpoints: Arc<Mutex<VecDeque<SocketAddr>>>,
    _accepting: JoinSet<()>,
}

impl Service {
    pub async fn listen(address: SocketAddr) -> Self {
        let listener = TcpListener::bind(address).await.unwrap();
        let endpoints = Arc::new(Mutex::new(VecDeque::new()));
        let in_turn = endpoints.clone();
        let mut accepting = JoinSet::new();
        accepting.spawn(async move {
            while let Ok((client, _)) = listener.accept().await {
                let mut in_turn = in_turn.lock().unwrap();
                if let Some(endpoint) = in_turn.pop_front() {
                    in_turn.push_back(endpoint);
                    tokio::spawn(forward(client, endpoint));
                }
            }
        });
        Self {
            endpoints,
            _accepting: accepting,
        }
    }

    pub fn add(&self, endpoint: SocketAddr) {
        self.endpoints.lock().unwrap().push_back(endpoint);
    }

    /// Connections that are open stay so, as they do in a cluster.
    pub fn remove(&self, endpoint: SocketAddr) {
        self.endpoints.lock().unwrap().retain(|it| *it != endpoint);
    }
}

async fn forward(mut client: TcpStream, endpoint: SocketAddr) -> std::io::Result<(u64, u64)> {
    let mut replica = TcpStream::connect(endpoint).await?;
    client.set_nodelay(true)?;
    replica.set_nodelay(true)?;
    copy_bidirectional(&mut client, &mut replica).await
}
