//! Acting as a ServiceAccount, with no more than its roles allow.

use std::fs;
use std::path::PathBuf;

use hyper::Method;
use serde_json::{Value, json};

use crate::{Cluster, eventually};

impl Cluster {
    /// A kubeconfig for an existing ServiceAccount.
    pub async fn kubeconfig_of(&self, namespace: &str, account: &str) -> PathBuf {
        let path = format!("/api/v1/namespaces/{namespace}/serviceaccounts/{account}/token");
        let token = self.send(Method::POST, &path, r#"{"spec": {}}"#).await;
        let admin = fs::read(self.kubeconfig()).expect("read the kubeconfig");
        let mut kubeconfig: Value = serde_json::from_slice(&admin).expect("it is JSON");
        kubeconfig["users"][0]["user"]["token"] = token.object()["status"]["token"].take();
        // A new file each time, since a process may be reading the last one.
        let folder = self.kubeconfig().with_file_name("");
        let file = tempfile::NamedTempFile::new_in(folder).expect("make a file");
        let (_, file) = file.keep().expect("keep the file");
        fs::write(&file, kubeconfig.to_string()).expect("write a kubeconfig");
        file
    }

    /// Waits for a new binding to take effect. `action` is a review's `resourceAttributes`.
    pub async fn wait_until_allowed(&self, namespace: &str, account: &str, action: Value) {
        let user = format!("system:serviceaccount:{namespace}:{account}");
        let review = json!({
            "apiVersion": "authorization.k8s.io/v1",
            "kind": "SubjectAccessReview",
            "spec": {"user": user, "resourceAttributes": action},
        });
        let is_allowed =
            async || self.create("", &review).await.object()["status"]["allowed"] == true;
        eventually(&format!("{user} may {action}"), is_allowed).await;
    }
}
