//! The chart, installed by Helm. No kubelet runs, so processes stand in for its pods: they get the
//! Deployment's arguments and a token of its ServiceAccount, and are reached through its Service.

use std::collections::BTreeMap;
use std::net::SocketAddr;
use std::path::{Path, PathBuf};
use std::process::Command;

use futures::future::join_all;
use serde_json::{Value, json};
use tempfile::TempDir;
use tokio::task::block_in_place;
use wasmit_testkit::{Cluster, Identity, Server, free_address, repository, tool};

use super::service::Service;
use super::volumes;
use crate::support::{Output, wasmit};

pub const DEPLOYMENT: &str = "/apis/apps/v1/namespaces/wasmit/deployments/wasmit";
const LEADER_LEASE: &str = "/apis/coordination.k8s.io/v1/namespaces/wasmit/leases/wasmit";

/// It needs a multi-threaded runtime.
pub struct Installation {
    /// By pod name.
    pub replicas: BTreeMap<String, Server>,
    pub cluster: Cluster,
    /// Where the next replicas keep modules. By default all share the user's cache, to compile less.
    pub cache: Option<PathBuf>,
    service: Service,
    pods_started: usize,
}

impl Installation {
    /// Installs the chart with more `helm install` arguments, and starts its two replicas.
    pub async fn start(arguments: &[&str]) -> Self {
        let cluster = Cluster::start().await;
        let restricted = json!({"pod-security.kubernetes.io/enforce": "restricted"});
        cluster.create_namespace("wasmit", restricted).await;
        let port = free_address().port();
        let values = format!("webhook.port={port},webhook.timeoutSeconds=30,leaseSeconds=6");
        let install = ["install", "wasmit", "deploy/chart", "--set", &values];
        helm(&cluster, &[&install, arguments].concat());

        let service = cluster
            .get("/api/v1/namespaces/wasmit/services/wasmit")
            .await
            .object();
        let address = service["spec"]["clusterIP"]
            .as_str()
            .unwrap()
            .parse()
            .unwrap();
        let mut installation = Self {
            service: Service::listen(SocketAddr::new(address, port)).await,
            cluster,
            replicas: BTreeMap::new(),
            cache: None,
            pods_started: 0,
        };
        installation.scale_up().await;
        installation
    }

    /// Starts the replicas that the Deployment lacks, and waits until they are ready.
    pub async fn scale_up(&mut self) {
        let deployment = self.cluster.get(DEPLOYMENT).await.object();
        let missing =
            deployment["spec"]["replicas"].as_u64().unwrap() as usize - self.replicas.len();
        let names: Vec<_> = (1..=missing)
            .map(|number| format!("wasmit-{}", self.pods_started + number))
            .collect();
        self.pods_started += missing;
        let pod = &deployment["spec"]["template"]["spec"];
        let (cluster, cache) = (&self.cluster, self.cache.as_deref());
        let servers = join_all(names.iter().map(|name| run_pod(cluster, name, pod, cache))).await;
        servers
            .iter()
            .for_each(|server| self.service.add(server.address));
        self.replicas.extend(names.into_iter().zip(servers));
    }

    /// Replaces the replicas one at a time, and ends each as deleting its pod does.
    pub async fn roll(&mut self) {
        for name in Vec::from_iter(self.replicas.keys().cloned()) {
            let mut replica = self.replicas.remove(&name).unwrap();
            replica.process.terminate();
            self.service.remove(replica.address);
            assert!(replica.process.wait_for_exit().await.success());
            self.scale_up().await;
        }
    }

    pub fn kill(&mut self, name: &str) {
        self.service
            .remove(self.replicas.remove(name).unwrap().address);
    }

    pub fn kill_all(&mut self) {
        for name in Vec::from_iter(self.replicas.keys().cloned()) {
            self.kill(&name);
        }
    }

    /// The replica that holds the Lease, if it is running.
    pub async fn leader(&self) -> Option<String> {
        let lease = self.cluster.get(LEADER_LEASE).await.object();
        let holder = lease["spec"]["holderIdentity"].as_str()?;
        self.replicas
            .contains_key(holder)
            .then(|| holder.to_owned())
    }

    /// The sum over all replicas.
    pub async fn metric(&self, name: &str, labels: &[&str]) -> f64 {
        let each = self
            .replicas
            .values()
            .map(|replica| replica.metric(name, labels));
        join_all(each).await.iter().sum()
    }
}

/// Runs Helm in wasmit's namespace, from the root of the checkout.
pub fn helm(cluster: &Cluster, arguments: &[&str]) -> Output {
    let kubeconfig = cluster.kubeconfig();
    let mut command = Command::new(tool("helm"));
    command
        .current_dir(repository())
        .args(arguments)
        .arg("--namespace=wasmit");
    command.env("KUBECACHEDIR", kubeconfig.with_file_name("helm"));
    block_in_place(|| Output::of(command.env("KUBECONFIG", kubeconfig))).exits(0)
}

async fn run_pod(cluster: &Cluster, name: &str, pod: &Value, cache: Option<&Path>) -> Server {
    let account = pod["serviceAccountName"].as_str().unwrap();
    let path = cluster.kubeconfig_of("wasmit", account).await;
    let folder = TempDir::new().unwrap();

    let mounts = volumes::project(cluster, pod, folder.path()).await;
    let arguments = pod["containers"][0]["args"]
        .as_array()
        .unwrap()
        .iter()
        .map(|argument| {
            let argument = argument.as_str().unwrap();
            let relocate = |argument: String, mount: &String| {
                argument.replace(mount, &format!("{}{mount}", folder.path().display()))
            };
            (mounts.iter().fold(argument.to_owned(), relocate))
                .replace("$(POD_NAME)", name)
                .replace("$(POD_NAMESPACE)", "wasmit")
        });
    let mut command = wasmit();
    command.args(arguments).env("KUBECONFIG", path);
    command.envs(cache.map(|cache| ("WASMIT_CACHE_DIR", cache)));
    Server::spawn(&mut command, folder, Identity::generate()).await
}
