//! Starting with little, and failing to start.

use std::net::TcpListener;
use std::os::unix::fs::PermissionsExt;

use serde_json::json;
use tempfile::TempDir;
use wasmit_testkit::Identity;

use super::*;
use crate::support::wasmit;

#[tokio::test]
async fn with_no_certificate_it_makes_a_private_one_and_keeps_it() {
    let project = Project::new(&[("policies/.keep", "")]);
    let start = async || {
        let mut command = wasmit();
        command
            .env("XDG_DATA_HOME", project.path("data"))
            .args(["serve", "-p"])
            .arg(project.path("policies"));
        Server::spawn(&mut command, TempDir::new().unwrap(), Identity::generate()).await
    };
    let first = start().await;
    assert_has(
        &first.process.log(),
        project.path("data/wasmit/tls/tls.crt").to_str().unwrap(),
    );
    let key = project.path("data/wasmit/tls/tls.key");
    assert_eq!(key.metadata().unwrap().permissions().mode() & 0o777, 0o600);
    let certificate = project.read("data/wasmit/tls/tls.crt");

    let mut second = start().await;
    second.identity.certificate = certificate;
    assert!(mutate(&second, &pod_in("shop")).await.is_allowed());
}

#[test]
fn it_does_not_start_on_bad_input_and_says_why() {
    let project = Project::new(&[
        ("empty/.keep", ""),
        ("broken.yaml", "kind: [WasmPolicy\n"),
        (
            "module.yaml",
            &policy("own", "own.wasm", json!({}), json!({})).to_string(),
        ),
        ("own.wasm", "not a module"),
    ]);
    Identity::generate().write(&project.path(""));
    let taken = TcpListener::bind("127.0.0.1:0").unwrap();
    let taken = taken.local_addr().unwrap().to_string();
    for (policies, key, listen, cause) in [
        ("broken.yaml", "tls.key", "127.0.0.1:0", "broken.yaml:"),
        ("module.yaml", "tls.key", "127.0.0.1:0", "not WebAssembly"),
        ("absent", "tls.key", "127.0.0.1:0", "absent"),
        ("empty", "absent.key", "127.0.0.1:0", "absent.key"),
        (
            "empty",
            "tls.key",
            &taken,
            &format!("cannot listen on {taken}"),
        ),
        ("empty", "tls.key", "nowhere", "IP:PORT"),
    ] {
        let fixed = "serve --tls-cert tls.crt --metrics-listen 127.0.0.1:0";
        let output = project.run(&format!(
            "{fixed} -p {policies} --tls-key {key} --listen {listen}"
        ));
        assert_has(&output.exits(2).stderr, cause);
    }
}
