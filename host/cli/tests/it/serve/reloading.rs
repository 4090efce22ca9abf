//! Files that change under a running server.

use std::os::unix::fs::symlink;
use std::path::Path;

use serde_json::json;
use wasmit_testkit::{Client, Identity, eventually, repository};

use super::*;

async fn wait_for_team(server: &Server, expected: Value) {
    let has_it = async || *team(&mutate(server, &pod_in("shop")).await) == expected;
    eventually(&format!("the team is {expected}"), has_it).await;
}

async fn wait_for_load(server: &Server, source: &str, is_successful: bool) {
    let label = format!(r#"source="{source}""#);
    let is_so = async || {
        server
            .metric("wasmit_last_load_successful", &[&label])
            .await
            == f64::from(is_successful)
    };
    eventually("the load is tried", is_so).await;
}

/// Updates a volume as the kubelet does: the files are links through `..data`, which is swapped.
fn mount(folder: &Path, version: &str, name: &str, content: &str) {
    fs::create_dir_all(folder.join(version)).unwrap();
    fs::write(folder.join(version).join(name), content).unwrap();
    symlink(version, folder.join("..data_tmp")).unwrap();
    fs::rename(folder.join("..data_tmp"), folder.join("..data")).unwrap();
    if !folder.join(name).exists() {
        symlink(Path::new("..data").join(name), folder.join(name)).unwrap();
    }
}

#[tokio::test]
async fn a_bad_change_keeps_the_last_good_policies_until_it_is_mended() {
    let project = project(&[labeller("team", "a", json!({}))]);
    let server = serve(&project, &[]).await;
    project.write(
        "policies/all.yaml",
        labeller("team", "b", json!({})).to_string(),
    );
    wait_for_team(&server, json!("b")).await;

    project.write(
        "policies/all.yaml",
        labeller("team", "c", json!({"priorty": 1})).to_string(),
    );
    wait_for_load(&server, "policies", false).await;
    assert_eq!(team(&mutate(&server, &pod_in("shop")).await), "b");
    for part in ["cannot reload", "all.yaml:1", "priorty"] {
        assert_has(&server.process.log(), part);
    }

    project.write(
        "policies/all.yaml",
        labeller("team", "c", json!({})).to_string(),
    );
    wait_for_team(&server, json!("c")).await;
    wait_for_load(&server, "policies", true).await;
}

#[tokio::test]
async fn a_policy_and_its_series_come_and_go_with_its_file() {
    let project = project(&[labeller("stays", "a", json!({}))]);
    let server = serve(&project, &[]).await;
    wait_for_team(&server, json!("a")).await;
    project.write(
        "policies/more/goes.yaml",
        labeller("goes", "b", json!({"priority": 1})).to_string(),
    );
    wait_for_team(&server, json!("b")).await;
    assert_has(&server.metrics().await, r#"winner="goes""#);
    let runs = server
        .metric("wasmit_policy_runs_total", &[r#"policy="stays""#])
        .await;

    fs::remove_file(project.path("policies/more/goes.yaml")).unwrap();
    eventually("its series go", async || {
        !server.metrics().await.contains(r#""goes""#)
    })
    .await;
    assert_eq!(
        server
            .metric("wasmit_policy_runs_total", &[r#"policy="stays""#])
            .await,
        runs
    );
    assert_eq!(team(&mutate(&server, &pod_in("shop")).await), "a");
}

#[tokio::test]
async fn a_mounted_config_map_is_followed_through_its_symlink_swap() {
    let project = Project::new(&[]);
    let folder = project.path("policies");
    mount(
        &folder,
        "..2027_01",
        "team.yaml",
        &labeller("team", "a", json!({})).to_string(),
    );
    let server = serve(&project, &[]).await;
    mount(
        &folder,
        "..2027_02",
        "team.yaml",
        &labeller("team", "b", json!({})).to_string(),
    );
    wait_for_team(&server, json!("b")).await;
}

#[tokio::test]
async fn a_changed_module_is_reloaded() {
    let builtin = |name: &str| {
        fs::read(repository().join(format!("host/modules/builtin/{name}.wasm"))).unwrap()
    };
    // Both modules take these settings: one for the object, the other for each container.
    let settings = json!({"merge": {"workingDir": "/srv"}});
    let project = project(&[policy("own", "../own.wasm", settings, json!({}))]);
    project.write("own.wasm", builtin("patch"));
    let server = serve(&project, &[]).await;
    let has = async |pointer| {
        mutate(&server, &pod_in("shop"))
            .await
            .object
            .pointer(pointer)
            .is_some()
    };

    project.write("own.wasm", "not a module");
    wait_for_load(&server, "policies", false).await;
    assert!(has("/workingDir").await);

    project.write("own.wasm", builtin("containers"));
    eventually("the new module runs", async || {
        has("/spec/containers/0/workingDir").await
    })
    .await;
}

#[tokio::test]
async fn a_changed_context_is_reloaded() {
    let selector = json!({"match": {"namespaceSelector": {"matchLabels": {"managed": "yes"}}}});
    let project = project(&[labeller("team", "a", selector)]);
    let write_namespace = |managed| {
        let metadata = json!({"name": "shop", "labels": {"managed": managed}});
        project.write(
            "shop.yaml",
            json!({"apiVersion": "v1", "kind": "Namespace", "metadata": metadata}).to_string(),
        );
    };
    write_namespace("no");
    let server = serve(
        &project,
        &["--context", project.path("shop.yaml").to_str().unwrap()],
    )
    .await;
    let reply = mutate(&server, &pod_in("shop")).await;
    assert!(reply.is_allowed() && team(&reply).is_null());
    assert_has(
        mutate(&server, &pod_in("unknown")).await.denial(),
        "missing_context",
    );
    write_namespace("yes");
    wait_for_team(&server, json!("a")).await;
}

#[tokio::test]
async fn a_certificate_is_swapped_once_its_key_matches() {
    let server = serve(&Project::new(&[]), &[]).await;
    let mut open = server.connect().await;
    let next = Identity::generate();

    fs::write(server.process.folder().join("tls.crt"), &next.certificate).unwrap();
    wait_for_load(&server, "certificate", false).await;
    assert!(mutate(&server, &pod_in("shop")).await.is_allowed());

    fs::write(server.process.folder().join("tls.key"), &next.key).unwrap();
    eventually("it is served", async || {
        Client::connect(server.address, &next).await.is_ok()
    })
    .await;
    assert!(open.review("/mutate", &pod_in("shop")).await.is_allowed());
}
