//! Too many runs at once wait their turn, and harm no other policy.

use futures::future::{Either, join_all, select};
use serde_json::json;
use wasmit_admission::FailureKind::{Overloaded, Timeout};
use wasmit_modules::LoaderOptions;

use crate::support::*;

fn budgeted(mebibytes: usize) -> wasmit_modules::Loader {
    loader(LoaderOptions {
        large_pool: true,
        memory_budget: Some(mebibytes << 20),
        ..options()
    })
}

#[tokio::test]
async fn more_runs_than_slots_all_get_their_turn() {
    let loader = budgeted(64);
    let mut sets = Vec::new();
    for _ in 0..20 {
        sets.push(
            load(
                &loader,
                &guest(
                    "napper",
                    json!({"behavior": "sleep", "amount": 5}),
                    json!({}),
                ),
            )
            .await,
        );
    }
    let pod = pod();
    let outcomes = join_all(sets.iter().cycle().take(200).map(|set| mutate(set, &pod))).await;
    assert_eq!(outcomes.iter().find_map(failure), None);
}

#[tokio::test]
async fn a_stuck_policy_leaves_the_thread_and_the_pool_to_others() {
    let (loader, pod) = (budgeted(64), pod());
    let stuck = load(
        &loader,
        &guest("stuck", json!({"behavior": "spin"}), json!({})),
    )
    .await;
    let sound = load(
        &loader,
        &guest(
            "sound",
            json!({"behavior": "sleep", "amount": 1}),
            json!({}),
        ),
    )
    .await;
    let crowd = futures::future::select_all((0..40).map(|_| Box::pin(mutate(&stuck, &pod))));
    let Either::Right((outcome, _)) = select(crowd, Box::pin(mutate(&sound, &pod))).await else {
        panic!("the sound policy had to wait for a stuck one");
    };
    assert_eq!(failure(&outcome), None);
}

#[tokio::test]
async fn a_run_that_gets_no_turn_in_time_is_overloaded_and_cancelled_runs_free_their_slots() {
    let (loader, pod) = (budgeted(64), pod());
    let mut sleepers = Vec::new();
    for _ in 0..4 {
        sleepers.push(
            load(
                &loader,
                &guest("sleeper", json!({"behavior": "sleep"}), json!({})),
            )
            .await,
        );
    }
    let hasty = load(
        &loader,
        &guest(
            "hasty",
            json!({"behavior": "sleep"}),
            json!({"limits": {"timeout": "100ms"}}),
        ),
    )
    .await;
    let crowd = join_all(
        sleepers
            .iter()
            .cycle()
            .take(16)
            .map(|set| mutate(set, &pod)),
    );
    let Either::Right((outcome, crowd)) = select(crowd, Box::pin(mutate(&hasty, &pod))).await
    else {
        panic!("the sleepers woke");
    };
    assert_eq!(failure(&outcome).unwrap().kind, Overloaded);
    drop(crowd);
    assert_eq!(failure(&mutate(&hasty, &pod).await).unwrap().kind, Timeout);
}

#[tokio::test]
async fn the_budget_bounds_memory_below_a_policys_limit_and_is_given_back() {
    let loader = budgeted(32);
    let grow = async |amount: u32| {
        let set = load(
            &loader,
            &guest(
                "greedy",
                json!({"behavior": "grow", "amount": amount}),
                json!({}),
            ),
        )
        .await;
        failure(&mutate(&set, &pod()).await).map(|failure| failure.kind)
    };
    assert_eq!(
        [grow(12).await, grow(20).await, grow(12).await],
        [None, Some(Overloaded), None]
    );
}

#[tokio::test]
async fn a_finished_runs_changes_count_against_the_budget_until_the_review_ends() {
    let loader = budgeted(32);
    let filler = |name| {
        let zeros = json!({"behavior": "set", "path": [name], "value": vec![0; 25_000]});
        guest(name, zeros, json!({}))
    };
    let three = load(&loader, &["a", "b", "c"].map(filler).join("\n---\n")).await;
    assert_eq!(
        failure(&mutate(&three, &pod()).await).unwrap().kind,
        Overloaded
    );
    let two = load(&loader, &["a", "b"].map(filler).join("\n---\n")).await;
    assert_eq!(failure(&mutate(&two, &pod()).await), None);
}

#[tokio::test]
async fn what_the_host_holds_for_a_run_counts_against_the_budget() {
    let loader = budgeted(32);
    let zeros = json!({"behavior": "set", "path": ["zeros"], "value": vec![0; 100_000]});
    for settings in [zeros, json!({"behavior": "host-calls"})] {
        let set = load(&loader, &guest("greedy", settings, json!({}))).await;
        let failure = failure(&mutate(&set, &pod()).await).unwrap();
        assert_eq!(failure.kind, Overloaded, "{failure}");
    }
}
