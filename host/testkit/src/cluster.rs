//! A real control plane: etcd, kube-apiserver and, if asked for, kube-controller-manager. There is
//! no kubelet, so pods are stored and never run.

use std::fs;
use std::net::SocketAddr;
use std::path::PathBuf;
use std::process::Command;

use hyper::Method;
use hyper::header::CONTENT_TYPE;
use kube::config::{KubeConfigOptions, Kubeconfig};
use kube::core::{DynamicObject, GroupVersionKind, Resource, TypeMeta};
use kube::discovery::{self, Scope};
use serde_json::{Value, json};
use tempfile::TempDir;

use crate::{Identity, Process, Response, eventually, free_address, tool};

const TOKEN: &str = "admin-token";
const KUBECONFIG: &str = "kubeconfig";

/// Its client belongs to the runtime that started it. The user is `admin`, in `system:masters`.
pub struct Cluster {
    client: kube::Client,
    controllers: Option<Process>,
    api_server: Process,
    api_server_command: Command,
    _etcd: Process,
}

impl Cluster {
    pub async fn start() -> Self {
        let (etcd, etcd_address) = start_etcd();
        let (api_server, api_server_command) = start_api_server(etcd_address);
        let kubeconfig = Kubeconfig::read_from(api_server.folder().join(KUBECONFIG));
        let options = KubeConfigOptions::default();
        let config =
            kube::Config::from_custom_kubeconfig(kubeconfig.expect("a kubeconfig"), &options);
        let client = kube::Client::try_from(config.await.expect("a context")).expect("a client");
        let mut cluster = Self {
            client,
            controllers: None,
            api_server,
            api_server_command,
            _etcd: etcd,
        };
        cluster.wait_until_ready().await;
        cluster.create_service_account("default").await;
        cluster
    }

    /// Kills the API server, and starts it again on the same address and data.
    pub async fn restart_api_server(&mut self) {
        self.api_server.restart(&mut self.api_server_command);
        self.wait_until_ready().await;
    }

    /// Adds kube-controller-manager, so that Deployments make ReplicaSets and those make Pods.
    pub fn start_controllers(&mut self) {
        let mut command = Command::new(tool("kube-controller-manager"));
        command.args(["--leader-elect=false", "--secure-port=0", "--kubeconfig"]);
        self.controllers = Some(Process::spawn(command.arg(self.kubeconfig()), folder()));
    }

    pub fn client(&self) -> kube::Client {
        self.client.clone()
    }

    pub fn kubeconfig(&self) -> PathBuf {
        self.api_server.folder().join(KUBECONFIG)
    }

    /// `kubectl`, pointed at this cluster.
    pub fn kubectl(&self) -> Command {
        let mut command = Command::new(tool("kubectl"));
        command.arg("--kubeconfig").arg(self.kubeconfig());
        command
            .arg("--cache-dir")
            .arg(self.api_server.folder().join("kubectl"));
        command
    }

    /// Creates a Namespace, and the `default` ServiceAccount without which it takes no pods.
    pub async fn create_namespace(&self, name: &str, labels: Value) {
        let metadata = json!({"name": name, "labels": labels});
        let namespace = json!({"apiVersion": "v1", "kind": "Namespace", "metadata": metadata});
        self.create("", &namespace).await.object();
        self.create_service_account(name).await;
    }

    /// Creates an object of any kind. The namespace is ignored for one that is cluster-scoped.
    pub async fn create(&self, namespace: &str, object: &Value) -> Response {
        let path = self.collection(namespace, object).await;
        self.send(Method::POST, &path, object.to_string()).await
    }

    /// As [`Self::create`], through all of admission, but nothing is stored.
    pub async fn dry_run(&self, namespace: &str, object: &Value) -> Response {
        let path = self.collection(namespace, object).await + "?dryRun=All";
        self.send(Method::POST, &path, object.to_string()).await
    }

    /// Replaces the object of the same name.
    pub async fn update(&self, namespace: &str, object: &Value) -> Response {
        let name = object["metadata"]["name"]
            .as_str()
            .expect("the object has a name");
        let path = format!("{}/{name}", self.collection(namespace, object).await);
        self.send(Method::PUT, &path, object.to_string()).await
    }

    /// Reads a path such as `/api/v1/namespaces/shop/pods/web`.
    pub async fn get(&self, path: &str) -> Response {
        self.send(Method::GET, path, Vec::new()).await
    }

    /// Any request, with a JSON body. That of a PATCH is a JSON merge patch.
    pub async fn send(&self, method: Method, path: &str, body: impl Into<Vec<u8>>) -> Response {
        let content_type = match method {
            Method::PATCH => "application/merge-patch+json",
            _ => "application/json",
        };
        let request = hyper::Request::builder()
            .method(method)
            .uri(path)
            .header(CONTENT_TYPE, content_type)
            .body(body.into().into())
            .expect("a valid path");
        let response = self
            .client
            .send(request)
            .await
            .expect("reach the API server");
        Response::read(response)
            .await
            .expect("read the API server's response")
    }

    /// The path under which objects of this one's kind live. It waits for a new CRD to be served.
    pub async fn collection(&self, namespace: &str, object: &Value) -> String {
        let types: TypeMeta = serde_json::from_value(object.clone()).expect("apiVersion and kind");
        let kind = GroupVersionKind::try_from(types).expect("a valid apiVersion");
        let mut found = None;
        eventually(
            &format!("the API server serves {}", kind.kind),
            async || {
                found = discovery::pinned_kind(&self.client, &kind).await.ok();
                found.is_some()
            },
        )
        .await;
        let (resource, capabilities) = found.expect("it was waited for");
        let namespace = (capabilities.scope == Scope::Namespaced).then_some(namespace);
        DynamicObject::url_path(&resource, namespace)
    }

    async fn wait_until_ready(&mut self) {
        for path in [
            "/readyz",
            "/api/v1/namespaces/kube-public",
            "/api/v1/namespaces/default",
        ] {
            let is_ready = async || {
                let request = hyper::Request::get(path)
                    .body(Vec::new())
                    .expect("a request");
                self.client.request_text(request).await.is_ok()
            };
            self.api_server.wait_until_ready(is_ready).await;
        }
    }

    async fn create_service_account(&self, namespace: &str) {
        let account =
            json!({"apiVersion": "v1", "kind": "ServiceAccount", "metadata": {"name": "default"}});
        let response = self.create(namespace, &account).await;
        // The controllers, if they run, may have been quicker.
        assert!(
            response.is_success() || response.status == 409,
            "{}",
            response.text()
        );
    }
}

fn start_etcd() -> (Process, SocketAddr) {
    let (folder, clients, peers) = (folder(), free_address(), free_address());
    let mut command = Command::new(tool("etcd"));
    command.current_dir(folder.path()).args([
        "--unsafe-no-fsync".to_owned(),
        format!("--listen-client-urls=http://{clients}"),
        format!("--advertise-client-urls=http://{clients}"),
        format!("--listen-peer-urls=http://{peers}"),
        format!("--initial-advertise-peer-urls=http://{peers}"),
        format!("--initial-cluster=default=http://{peers}"),
    ]);
    (Process::spawn(&mut command, folder), clients)
}

fn start_api_server(etcd: SocketAddr) -> (Process, Command) {
    let (folder, address) = (folder(), free_address());
    let (certificate, _) = Identity::generate().write(folder.path());
    let kubeconfig = json!({
        "apiVersion": "v1",
        "kind": "Config",
        "current-context": "test",
        "contexts": [{"name": "test", "context": {"cluster": "test", "user": "admin"}}],
        "users": [{"name": "admin", "user": {"token": TOKEN}}],
        "clusters": [{
            "name": "test",
            "cluster": {"server": format!("https://{address}"), "certificate-authority": certificate},
        }],
    });
    fs::write(folder.path().join(KUBECONFIG), kubeconfig.to_string()).expect("write a kubeconfig");
    fs::write(
        folder.path().join("tokens"),
        format!("{TOKEN},admin,1,system:masters\n"),
    )
    .expect("write the tokens");
    let mut command = Command::new(tool("kube-apiserver"));
    command.current_dir(folder.path()).args([
        &format!("--etcd-servers=http://{etcd}"),
        &format!("--secure-port={}", address.port()),
        "--bind-address=127.0.0.1",
        "--advertise-address=127.0.0.1",
        "--endpoint-reconciler-type=none",
        "--tls-cert-file=tls.crt",
        "--tls-private-key-file=tls.key",
        "--token-auth-file=tokens",
        "--authorization-mode=RBAC",
        "--service-account-key-file=tls.crt",
        "--service-account-signing-key-file=tls.key",
        "--service-account-issuer=https://127.0.0.1",
        // On loopback, so that a test can stand in for kube-proxy.
        "--service-cluster-ip-range=127.96.0.0/16",
        "--allow-privileged",
        "--feature-gates=MutatingAdmissionPolicy=true",
        "--runtime-config=admissionregistration.k8s.io/v1beta1=true",
    ]);
    (Process::spawn(&mut command, folder), command)
}

fn folder() -> TempDir {
    TempDir::new().expect("make a folder")
}
