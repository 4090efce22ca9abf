//! `serve --cluster --url`, with no chart.

use std::process::Command;

use tempfile::TempDir;
use wasmit_testkit::{Client, Identity, Process, free_address};

use super::*;
use crate::support::{Output, Project, wasmit};

#[test]
fn options_that_cannot_work_are_refused() {
    for (arguments, message) in [
        ("--cluster", "needs --url"),
        ("--cluster -p policies", "cannot be used with"),
        ("--cluster --url http://127.0.0.1", "expected a URL"),
        ("--cluster --webhook-timeout 31s", "from 1s to 30s"),
        ("-p missing --kube-context test", "cannot be used with"),
        ("-p missing --url https://127.0.0.1", "cannot be used with"),
    ] {
        let mut command = wasmit();
        command
            .env("KUBECONFIG", "missing")
            .args([
                "serve",
                "--listen=127.0.0.1:0",
                "--metrics-listen=127.0.0.1:0",
            ])
            .args(arguments.split(' '));
        assert_has(&Output::of(&mut command).exits(2).stderr, message);
    }
}

#[tokio::test(flavor = "multi_thread")]
async fn it_runs_from_a_kubeconfig_and_unregisters_when_it_stops() {
    let cluster = Cluster::start().await;
    let (address, metrics) = (free_address(), free_address());
    let serve = || -> Command {
        let mut command = wasmit();
        command.env("KUBECONFIG", "missing");
        command.args([
            "serve",
            "--cluster",
            "--shutdown-delay=0s",
            "--webhook-timeout=30s",
        ]);
        command.arg("--kubeconfig").arg(cluster.kubeconfig());
        command.arg(format!("--url=https://{address}"));
        command.args([
            format!("--listen={address}"),
            format!("--metrics-listen={metrics}"),
        ]);
        command
    };
    assert_has(
        &Output::of(&mut serve()).exits(2).stderr,
        "wasmit crds | kubectl apply",
    );
    let crds = Output::of(wasmit().arg("crds")).stdout;
    Output::with_input(cluster.kubectl().args(["apply", "-f", "-"]), &crds).exits(0);
    // Nothing has asked for a policy yet, so the API server has still to set up their storage.
    for (path, name) in [
        ("/apis", "wasmit.dev"),
        ("/apis/wasmit.dev/v1alpha1", "wasmpolicies"),
    ] {
        eventually("the CRDs are served", async || {
            String::from_utf8_lossy(&cluster.get(path).await.body).contains(name)
        })
        .await;
    }
    let kubectl = |line: &str| Output::of(cluster.kubectl().args(line.split(' '))).exits(0);
    kubectl("create clusterrole wasmit --verb=get --resource=pods");
    assert_has(
        &Output::of(&mut serve()).exits(2).stderr,
        "already installed",
    );
    kubectl("delete clusterrole wasmit");

    let mut first = Process::spawn(&mut serve(), TempDir::new().unwrap());
    first.wait_until_ok(metrics, "/readyz").await;
    eventually("it has registered", async || {
        cluster.get(WEBHOOKS[1]).await.is_success()
    })
    .await;
    // It leaves in good order even if some of what it made is gone.
    delete(&cluster, WEBHOOKS[1]).await;
    first.terminate();
    assert!(first.wait_for_exit().await.success());
    let leases =
        "/apis/coordination.k8s.io/v1/namespaces/wasmit/leases?labelSelector=wasmit.dev/replica";
    assert_eq!(cluster.get(leases).await.object()["items"], json!([]));
    cluster
        .create("", &labeller("team", "shop", json!({})))
        .await
        .object();

    let files = Project::new(&[]);
    let identity = Identity::generate();
    let (certificate, key) = identity.write(&files.path(""));
    // Saved on Windows, and with the key in the same file.
    let bundle = format!("\u{feff}{}{}", identity.certificate, identity.key);
    files.write("bundle.pem", bundle.replace('\n', "\r\n"));
    let mut with_files = serve();
    with_files.arg("--ca-bundle").arg(files.path("bundle.pem"));
    with_files
        .arg("--tls-cert")
        .arg(&certificate)
        .arg("--tls-key")
        .arg(key);
    for (mut command, serves_the_files) in [(serve(), false), (with_files, true)] {
        let mut process = Process::spawn(&mut command, TempDir::new().unwrap());
        process.wait_until_ok(metrics, "/readyz").await;
        gets_label(&cluster, "default", &pod(), "team", "shop".into()).await;
        assert_eq!(
            Client::connect(address, &identity).await.is_ok(),
            serves_the_files
        );
        assert!(!ca_bundle(&cluster).await.contains("PRIVATE KEY"));

        process.terminate();
        assert!(process.wait_for_exit().await.success());
        assert_eq!(cluster.get(WEBHOOKS[0]).await.status, 404);
        gets_label(&cluster, "default", &pod(), "team", Value::Null).await;
    }

    // This API server has no client certificate to show.
    let mut demanding = serve();
    demanding.arg("--tls-client-ca").arg(certificate);
    let _process = Process::spawn(&mut demanding, TempDir::new().unwrap());
    gets_refused(&cluster, "default", &pod(), "certificate required").await;
}
