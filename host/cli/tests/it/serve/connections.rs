//! Slow, idle and greedy clients, client certificates, and shutting down.

use std::time::{Duration, Instant};

use futures::future::join_all;
use serde_json::json;
use tokio::io::{AsyncReadExt, AsyncWrite, AsyncWriteExt};
use tokio::net::TcpStream;
use tokio::time::timeout;
use wasmit_testkit::{Client, Identity, eventually};

use super::*;

/// Sends all of a review but its last byte, a closing brace.
async fn begin_review(stream: &mut (impl AsyncWrite + Unpin), path: &str, text: &str) {
    let header = format!(
        "POST {path} HTTP/1.1\r\nHost: a\r\nConnection: close\r\nContent-Length: {}\r\n\r\n",
        text.len()
    );
    stream
        .write_all((header + &text[..text.len() - 1]).as_bytes())
        .await
        .unwrap();
    stream.flush().await.unwrap();
}

#[tokio::test]
async fn a_review_that_stalls_is_denied_at_its_deadline() {
    let server = serve(&Project::new(&[]), &[]).await;
    let mut stream = Client::tls_stream(server.address, &server.identity, None)
        .await
        .unwrap();
    begin_review(
        &mut stream,
        "/mutate?timeout=1s",
        &pod_in("shop").to_string(),
    )
    .await;
    let mut response = String::new();
    stream.read_to_string(&mut response).await.unwrap();
    for part in ["200 OK", r#""allowed":false"#, "did not arrive in time"] {
        assert_has(&response, part);
    }
}

#[tokio::test]
async fn connections_that_are_held_open_keep_nobody_out() {
    // This budget allows 128 connections.
    let server = serve(&Project::new(&[]), &["--memory-budget=64Mi", "--threads=1"]).await;
    let (mut silent, mut stalled) = (Vec::new(), Vec::new());
    for _ in 0..100 {
        silent.push(TcpStream::connect(server.address).await.unwrap());
        let mut stream = Client::tls_stream(server.address, &server.identity, None)
            .await
            .unwrap();
        begin_review(&mut stream, "/mutate?timeout=30s", "{}").await;
        stalled.push(stream);
    }
    assert!(mutate(&server, &pod_in("shop")).await.is_allowed());
    assert!(server.metric("wasmit_connections", &[]).await <= 128.0);
    assert!(server.metric("wasmit_connections_shed_total", &[]).await > 0.0);
}

#[tokio::test]
async fn connections_that_are_in_use_now_and_then_make_way_for_a_new_one() {
    let server = serve(&Project::new(&[]), &["--memory-budget=64Mi", "--threads=1"]).await;
    let mut regulars = join_all((0..128).map(|_| server.connect())).await;
    let review = pod_in("shop");
    let keep_using = async {
        loop {
            regulars.retain(Client::is_open);
            let calls = (regulars.iter_mut()).map(|it| it.post("/mutate", review.to_string()));
            join_all(calls).await;
            tokio::time::sleep(Duration::from_millis(100)).await;
        }
    };
    tokio::select! {
        reply = timeout(Duration::from_secs(60), mutate(&server, &review)) => {
            assert!(reply.expect("it never got a place").is_allowed());
        }
        () = keep_using => {}
    }
}

#[tokio::test]
async fn a_burst_of_connections_closes_none_that_has_only_just_come() {
    let server = serve(&Project::new(&[]), &["--memory-budget=64Mi", "--threads=1"]).await;
    let started = Instant::now();
    let _burst = join_all((0..140).map(|_| TcpStream::connect(server.address))).await;
    eventually("one makes way", async || {
        server.metric("wasmit_connections_shed_total", &[]).await > 0.0
    })
    .await;
    assert!(started.elapsed() >= Duration::from_secs(1));
}

#[tokio::test]
async fn large_reviews_past_the_memory_budget_are_denied_while_small_ones_are_served() {
    // This budget leaves large reviews a little over 8 MiB.
    let server = serve(&Project::new(&[]), &["--memory-budget=64Mi"]).await;
    let post = async |bytes| {
        let (review, text) = pod_of_size(bytes);
        Reply::new(
            &review,
            &server
                .connect()
                .await
                .post("/mutate?timeout=30s", text)
                .await
                .unwrap(),
        )
    };
    let mut held = Vec::new();
    eventually("a review holds the budget", async || {
        // One that overlaps the probe below may be the one that is refused.
        let mut stream = Client::tls_stream(server.address, &server.identity, None)
            .await
            .unwrap();
        begin_review(&mut stream, "/mutate?timeout=30s", &pod_of_size(6 << 20).1).await;
        held.push(stream);
        post(3 << 20).await.response["status"]["code"] == 429
    })
    .await;
    assert!(post(100 << 10).await.is_allowed());
    // Trying again would not help this one.
    assert_has(post(12 << 20).await.denial(), "--memory-budget");

    drop(held);
    eventually("the budget is free again", async || {
        post(6 << 20).await.is_allowed()
    })
    .await;
}

#[tokio::test]
async fn stalled_reviews_give_up_their_memory_when_others_need_it() {
    // Together they would take all that this budget has for reviews.
    let server = serve(&Project::new(&[]), &["--memory-budget=64Mi"]).await;
    let (review, text) = pod_of_size(250 << 10);
    let mut stalled = Vec::new();
    for _ in 0..40 {
        let mut stream = Client::tls_stream(server.address, &server.identity, None)
            .await
            .unwrap();
        begin_review(&mut stream, "/mutate?timeout=30s", &text).await;
        stalled.push(stream);
    }
    let mut client = server.connect().await;
    eventually("a review as large is served", async || {
        let response = client.post("/mutate", text.clone()).await.unwrap();
        Reply::new(&review, &response).is_allowed()
    })
    .await;

    // It had not simply reached its deadline, and it still gets its reply.
    stalled[0].write_all(b"}").await.unwrap();
    let mut response = String::new();
    stalled[0].read_to_string(&mut response).await.unwrap();
    assert_has(&response, "no room for the review");
}

#[tokio::test]
async fn with_a_client_ca_only_its_clients_are_served() {
    let trusted = Identity::generate();
    let project = Project::new(&[("ca.crt", &trusted.certificate)]);
    let server = serve(
        &project,
        &["--tls-client-ca", project.path("ca.crt").to_str().unwrap()],
    )
    .await;
    let is_served = async |identity| {
        let stream = Client::tls_stream(server.address, &server.identity, identity).await?;
        Client::over(stream)
            .await?
            .post("/mutate", pod_in("shop").to_string())
            .await
    };
    let stranger = Identity::generate();
    assert!(is_served(Some(&trusted)).await.unwrap().is_success());
    assert!(is_served(Some(&stranger)).await.is_err());
    assert!(is_served(None).await.is_err());
}

#[tokio::test]
async fn sigterm_under_load_drops_no_request() {
    let project = project(&[labeller("team", "a", json!({}))]);
    let mut server = serve(&project, &["--shutdown-delay=3s"]).await;
    let review = pod_in("shop");
    let _idle = server.connect().await;
    let mut unfinished = Client::tls_stream(server.address, &server.identity, None)
        .await
        .unwrap();
    begin_review(&mut unfinished, "/mutate?timeout=30s", &review.to_string()).await;

    let send_until_told_to_close = async || {
        let mut client = server.connect().await;
        loop {
            let response = client.post("/mutate", review.to_string()).await.unwrap();
            assert_eq!(team(&Reply::new(&review, &response)), "a");
            if response.headers.contains_key("connection") {
                break;
            }
        }
        assert_eq!(
            team(&mutate(&server, &review).await),
            "a",
            "a new connection is still served"
        );
    };
    let terminate = async {
        eventually("there is load", async || {
            server.metric("wasmit_reviews_total", &[]).await > 20.0
        })
        .await;
        server.process.terminate();
    };
    tokio::join!(
        join_all((0..4).map(|_| send_until_told_to_close())),
        terminate
    );
    assert_eq!(
        Client::get(server.metrics_address, "/readyz")
            .await
            .unwrap()
            .status,
        503
    );
    assert_eq!(
        Client::get(server.metrics_address, "/healthz")
            .await
            .unwrap()
            .status,
        200
    );

    eventually("the listener closes", async || {
        TcpStream::connect(server.address).await.is_err()
    })
    .await;
    // Longer than an idle connection is given.
    tokio::time::sleep(Duration::from_millis(1500)).await;
    unfinished.write_all(b"}").await.unwrap();
    let mut response = String::new();
    unfinished.read_to_string(&mut response).await.unwrap();
    assert_has(&response, r#""allowed":true"#);
    assert!(server.process.wait_for_exit().await.success());
}
