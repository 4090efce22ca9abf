//! A registry that is down, slow or garbled, with and without the cache.

use std::fs;

use wasmit_testkit::{Answer, Front, Registry};

use super::{RECREATE, User, digest_of};

#[tokio::test(flavor = "multi_thread")]
async fn an_outage_is_named_and_the_cache_stands_in() {
    let user = User::new().await;
    let front = Front::start(&user.registry).await;
    user.registry.log_in_as(&[front.address.to_string()]);
    let digest = digest_of(&user.push(RECREATE, "policy:1")).to_owned();
    let tag = format!("{}/policy:1", front.address);
    user.pulls(RECREATE, &tag);

    let echo = Registry::encoded_credentials().into_bytes();
    for (answer, flags, cause) in [
        (Answer::HangUp, "", "cannot reach"),
        (
            Answer::Silence,
            "--registry-timeout 300ms",
            "took over 300ms",
        ),
        (Answer::Reply(503, vec![], echo.clone()), "", "answered 503"),
        (Answer::Reply(429, vec![], vec![]), "", "answered 429"),
        (Answer::Reply(200, vec![], echo), "", "not a manifest"),
        (
            Answer::Flood(200),
            "",
            "more than the 4194304 bytes expected",
        ),
        (Answer::Flood(500), "", "answered 500"),
    ] {
        front.always(answer);
        user.cannot_pull(&format!("{}/policy:2 {flags}", front.address), cause);
        let warning = user.pulls(RECREATE, &format!("{tag} {flags}")).stderr;
        assert!(
            warning.contains(cause) && warning.contains("using the cached"),
            "{warning}"
        );
        assert_eq!(user.pulls(RECREATE, &format!("{tag}@{digest}")).stderr, "");
    }

    // These are answers, and no outage.
    for (status, cause) in [(404, "has no 1"), (403, "403 Forbidden")] {
        front.always(Answer::Reply(status, vec![], vec![]));
        user.cannot_pull(&tag, cause);
    }
}

#[tokio::test]
async fn a_damaged_cache_is_not_believed() {
    let user = User::new().await;
    let pinned = user.push(RECREATE, "policy:1");
    user.pulls(RECREATE, &pinned);
    for entry in fs::read_dir(user.project.path("cache/pulled")).unwrap() {
        fs::write(entry.unwrap().path(), "damaged").unwrap();
    }
    user.pulls(RECREATE, &pinned);

    user.empty_cache();
    user.project.write("cache", "a file in the way");
    user.pulls(RECREATE, &pinned);
}
