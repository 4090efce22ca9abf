//! A pod's projected volumes, filled as a kubelet fills them.

use std::fs;
use std::path::Path;

use base64::prelude::{BASE64_STANDARD, Engine};
use serde_json::Value;
use wasmit_testkit::Cluster;

/// Writes them under `root`, and gives the paths that they are mounted at.
pub async fn project(cluster: &Cluster, pod: &Value, root: &Path) -> Vec<String> {
    let mut paths = Vec::new();
    for mount in items(&pod["containers"][0]["volumeMounts"]) {
        let volume = items(&pod["volumes"]).find(|volume| volume["name"] == mount["name"]);
        let Some(projected) = volume.unwrap().get("projected") else {
            continue;
        };
        let path = text(&mount["mountPath"]);
        let folder = root.join(path.trim_start_matches('/'));
        fs::create_dir_all(&folder).unwrap();
        for source in items(&projected["sources"]) {
            if let Some(map) = source.get("configMap") {
                let files = data(cluster, "configmaps", map).await;
                for (name, content) in files.as_object().unwrap() {
                    fs::write(folder.join(name), text(content)).unwrap();
                }
                continue;
            }
            let secret = data(cluster, "secrets", &source["secret"]).await;
            for item in items(&source["secret"]["items"]) {
                let content = BASE64_STANDARD.decode(text(&secret[text(&item["key"])]));
                fs::write(folder.join(text(&item["path"])), content.unwrap()).unwrap();
            }
        }
        paths.push(path.to_owned());
    }
    paths
}

async fn data(cluster: &Cluster, resource: &str, source: &Value) -> Value {
    let path = format!(
        "/api/v1/namespaces/wasmit/{resource}/{}",
        text(&source["name"])
    );
    cluster.get(&path).await.object()["data"].take()
}

fn items(list: &Value) -> impl Iterator<Item = &Value> {
    list.as_array().unwrap().iter()
}

fn text(value: &Value) -> &str {
    value.as_str().unwrap()
}
