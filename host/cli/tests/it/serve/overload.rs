//! More reviews than the server has room or time for.

use futures::StreamExt;
use futures::future::join_all;
use futures::stream::FuturesUnordered;
use wasmit_testkit::eventually;

use super::*;

/// 128 connections, of which 64 may wait.
const SMALL_SERVER: [&str; 2] = ["--memory-budget=64Mi", "--threads=1"];

/// The replies to 100 reviews that come while as many as may wait are stuck in a policy.
async fn past_those_stuck(stuck_policy: Value) -> Vec<Reply> {
    let project = project(&[
        guest("stuck", json!({"behavior": "sleep"}), stuck_policy),
        labeller("team", "a", json!({})),
    ]);
    let server = serve(&project, &SMALL_SERVER).await;
    let stuck = pod_in("stuck");
    let mut waiting: FuturesUnordered<_> = (0..64).map(|_| mutate(&server, &stuck)).collect();
    let mut replies = Vec::new();
    for _ in 0..100 {
        waiting.push(mutate(&server, &stuck));
        replies.push(waiting.next().await.unwrap());
    }
    // On a busy machine even a quick run may be made to pause, and then fails.
    let is_served = async || mutate(&server, &pod_in("shop")).await.is_allowed();
    eventually("another review is served", is_served).await;
    assert_eq!(
        server.metric("wasmit_connections_shed_total", &[]).await,
        0.0
    );
    replies
}

#[tokio::test]
async fn a_review_with_no_room_to_wait_for_a_policy_that_fails_closed_is_denied() {
    for reply in past_those_stuck(json!({})).await {
        assert_has(reply.denial(), "stuck failed (overloaded)");
    }
}

#[tokio::test]
async fn a_stuck_policy_that_is_ignored_or_only_audited_denies_nothing() {
    for harmless in [json!({"failurePolicy": "Ignore"}), json!({"mode": "audit"})] {
        let replies = past_those_stuck(harmless).await;
        let (admitted, denied): (Vec<_>, _) = replies.into_iter().partition(Reply::is_allowed);
        assert!(!admitted.is_empty() && admitted.iter().all(|reply| team(reply) == "a"));
        assert!(denied.iter().all(|reply| !reply.denial().contains("stuck")));
    }
}

/// Ten thousand steps: far more than is quick, and far less than the limit.
const SLOW_AND_TRUE: &str = "lists.range(100).all(a, lists.range(100).all(b, a + b >= 0))";

#[tokio::test]
async fn a_slow_expression_still_gives_its_answer() {
    let conditions = json!([{"name": "slow", "expression": SLOW_AND_TRUE}]);
    let more = json!({"match": {"matchConditions": conditions}});
    let server = serve(&project(&[labeller("team", "a", more)]), &SMALL_SERVER).await;
    assert_eq!(team(&mutate(&server, &pod_in("shop")).await), "a");
    assert_eq!(server.metric("wasmit_reviews_total", &[]).await, 1.0);
}

#[tokio::test]
async fn a_slow_expression_holds_up_no_review_that_its_policy_does_not_match() {
    let endless = "lists.range(900).all(_, lists.range(900).all(_, lists.range(9000) != []))";
    let conditions = json!([{"name": "slow", "expression": endless}]);
    let more = json!({"match": {"namespaces": ["slow"], "matchConditions": conditions}});
    let policies = [
        labeller("slow", "b", more),
        labeller("team", "a", json!({})),
    ];
    let server = serve(&project(&policies), &SMALL_SERVER).await;
    let (slow, other) = (pod_in("slow"), pod_in("shop"));
    let others = async {
        for _ in 0..20 {
            assert_eq!(team(&mutate(&server, &other).await), "a");
        }
    };
    tokio::select! {
        biased;
        reply = mutate(&server, &slow) => panic!("the slow one ended first: {reply:?}"),
        () = others => {}
    }
}

/// The replies to reviews that come all at once, each of which keeps the worker for a long time.
async fn in_a_queue(failure_policy: &str) -> Vec<Reply> {
    let endless = "lists.range(900).all(_, lists.range(900).all(_, lists.range(900) != []))";
    let condition = |number| json!({"name": format!("slow-{number}"), "expression": endless});
    let conditions: Vec<_> = (0..64).map(condition).collect();
    let more = json!({"failurePolicy": failure_policy, "match": {"matchConditions": conditions}});
    let server = serve(&project(&[labeller("team", "a", more)]), &SMALL_SERVER).await;
    let mut clients = join_all((0..8).map(|_| server.connect())).await;
    let pod = pod_in("shop");
    let calls = clients.iter_mut();
    join_all(calls.map(|client| client.review("/mutate?timeout=1s", &pod))).await
}

#[tokio::test]
async fn reviews_that_queue_too_long_are_shed_as_their_policies_fail() {
    let closed = in_a_queue("Fail").await;
    assert!(!closed.iter().any(Reply::is_allowed));
    let is_shed = |reply: &Reply| reply.denial().contains("faster than it can evaluate");
    assert!(closed.iter().any(is_shed), "{closed:?}");
    assert!(in_a_queue("Ignore").await.iter().all(Reply::is_allowed));
}
