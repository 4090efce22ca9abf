//! Where credentials come from, and where they go.

use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::sync::mpsc;

use serde_json::{Value, json};
use wasmit_testkit::{Answer, Front, Registry};

use super::{RECREATE, User, assert_refused};
use crate::support::Output;

#[tokio::test]
async fn missing_wrong_and_unreadable_credentials_are_told_apart() {
    let user = User::new().await;
    let pinned = user.push(RECREATE, "policy:1");
    let host = user.host().to_string();
    let wrong = json!({"auths": {&host: {"username": "nobody", "password": Registry::PASSWORD}}});
    for (config, cause) in [
        (
            "{}".to_owned(),
            "401 Unauthorized, and there are no credentials",
        ),
        (wrong.to_string(), "401 Unauthorized to the credentials"),
        (
            format!("{{\"{}", Registry::PASSWORD),
            "from secret.json: not JSON",
        ),
    ] {
        user.project.write("secret.json", config);
        user.cannot_pull(&format!("{pinned} --registry-config secret.json"), cause);
        let push = format!("push builtin:{RECREATE} {host}/policy:2 --registry-config secret.json");
        assert_refused(user.run(&push), cause);
    }
}

#[tokio::test]
async fn credential_helpers_are_asked() {
    let user = User::new().await;
    let pinned = user.push(RECREATE, "policy:1");
    let host = user.host().to_string();
    let answer = json!({"Username": Registry::USER, "Secret": Registry::PASSWORD});
    for (name, script) in [
        (
            "good",
            format!("[ \"$1 $server\" = 'get {host}' ] && echo '{answer}'"),
        ),
        (
            "empty",
            "echo credentials not found in native keychain; exit 1".to_owned(),
        ),
        ("broken", format!("echo '{answer}'; exit 1")),
    ] {
        let name = format!("docker-credential-{name}");
        user.project
            .write(&name, format!("#!/bin/sh\nread -r server\n{script}\n"));
        fs::set_permissions(user.project.path(&name), fs::Permissions::from_mode(0o755)).unwrap();
    }
    let pull = |config: Value| {
        fs::write(user.registry.path("config.json"), config.to_string()).unwrap();
        let mut command = user.command(&format!("pull {pinned}"));
        Output::of(command.env("PATH", user.project.path("")))
    };
    assert_refused(
        pull(json!({"credsStore": "empty"})),
        "there are no credentials",
    );
    assert_refused(
        pull(json!({"credsStore": "broken"})),
        "docker-credential-broken failed",
    );
    pull(json!({"credsStore": "broken", "credHelpers": {&host: "good"}})).exits(0);
}

#[tokio::test(flavor = "multi_thread")]
async fn a_token_service_is_signed_in_to() {
    let user = User::new().await;
    let front = Front::start(&user.registry).await;
    user.registry.log_in_as(&[front.address.to_string()]);
    let play = |realm: &str, status: u16, reply: Value| {
        let basic = format!("Basic {}", Registry::encoded_credentials());
        let challenge = format!("Bearer realm=\"{realm}\",service=\"shop\"");
        let challenge = vec![("www-authenticate", challenge)];
        front.follow(move |request| {
            let given = request
                .headers
                .insert("authorization", basic.parse().unwrap());
            let query = request.uri.query().unwrap_or_default();
            let is_in_scope = query.starts_with("scope=repository%3Apolicy%3Apull")
                && query.ends_with("&service=shop");
            match (request.uri.path(), given) {
                ("/token", Some(given)) if given == basic && is_in_scope => {
                    Answer::Reply(status, vec![], reply.to_string().into())
                }
                (_, Some(given)) if given == "Bearer granted" => Answer::Forward,
                _ => Answer::Reply(401, challenge.clone(), vec![]),
            }
        });
    };
    let tag = format!("{}/policy:1", front.address);
    let realm = format!("https://{}/token", front.address);
    play(&realm, 200, json!({"token": "line\nbreak"}));
    user.cannot_pull(&tag, "sent a token that is not one");
    play(&realm, 200, json!({"token": "granted"}));
    user.run(&format!("push builtin:{RECREATE} {tag}")).exits(0);
    play(&realm, 200, json!({"access_token": "granted"}));
    assert_eq!(user.pulls(RECREATE, &tag).stderr, "");

    play(&realm, 503, Value::Null);
    let warning = user.pulls(RECREATE, &tag).stderr;
    assert!(warning.contains("503 Service Unavailable; using the cached"));
    play(&realm, 401, Value::Null);
    user.cannot_pull(&tag, "401 Unauthorized to the credentials");

    play("http://tokens.test/token", 200, json!({"token": "granted"}));
    let output = Output::of(&mut user.proxied(&format!("pull {tag}")));
    assert_refused(output, "wants a sign-in over plain HTTP");
}

#[tokio::test(flavor = "multi_thread")]
async fn a_registry_that_challenges_only_past_its_greeting_is_signed_in_to() {
    let user = User::new().await;
    let front = Front::start(&user.registry).await;
    user.registry.log_in_as(&[front.address.to_string()]);
    let tag = format!("{}/policy:1", front.address);
    let basic = format!("Basic {}", Registry::encoded_credentials());
    let bearer = format!("Bearer realm=\"https://{}/token\"", front.address);
    for (challenge, wanted, guarded) in [
        ("Basic realm=\"shop\"", &*basic, "/v2/policy/"),
        ("Basic realm=\"shop\"", &*basic, "/v2/policy/blobs/"),
        (&*bearer, "Bearer granted", "/v2/policy/"),
    ] {
        let challenge = vec![("www-authenticate", challenge.to_owned())];
        let (basic, wanted) = (basic.clone(), wanted.to_owned());
        front.follow(move |request| {
            let given = (request.headers).insert("authorization", basic.parse().unwrap());
            let has = |credentials: &str| given.as_ref().is_some_and(|it| it == credentials);
            match request.uri.path() {
                "/token" if has(&basic) => {
                    Answer::Reply(200, vec![], br#"{"token": "granted"}"#.into())
                }
                path if has(&wanted) || !path.starts_with(guarded) => Answer::Forward,
                _ => Answer::Reply(401, challenge.clone(), vec![]),
            }
        });
        user.run(&format!("push builtin:{RECREATE} {tag}")).exits(0);
        user.empty_cache();
        user.pulls(RECREATE, &tag);
    }
}

#[tokio::test(flavor = "multi_thread")]
async fn a_challenge_from_where_a_redirect_led_is_not_answered() {
    let user = User::new().await;
    user.push(RECREATE, "policy:1");
    let front = Front::start(&user.registry).await;
    let elsewhere = Front::start(&user.registry).await;
    user.registry.log_in_as(&[front.address.to_string()]);
    let storage = format!("https://{}/storage", elsewhere.address);
    let challenge = vec![("www-authenticate", format!("Bearer realm=\"{storage}\""))];
    front.follow(move |request| match request.uri.path() {
        "/v2/" => Answer::Reply(200, vec![], vec![]),
        _ => Answer::Reply(307, vec![("location", storage.clone())], vec![]),
    });
    let (sender, carried_credentials) = mpsc::channel();
    elsewhere.follow(move |request| {
        let has_credentials = request.headers.contains_key("authorization");
        sender.send(has_credentials).unwrap();
        Answer::Reply(401, challenge.clone(), vec![])
    });
    user.cannot_pull(&format!("{}/policy:1", front.address), "401 Unauthorized");
    assert_eq!(Vec::from_iter(carried_credentials.try_iter()), [false]);
}

#[tokio::test(flavor = "multi_thread")]
async fn credentials_do_not_follow_a_redirect_or_go_to_a_mirror() {
    let user = User::new().await;
    let pinned = user.push(RECREATE, "policy:1");
    let front = Front::start(&user.registry).await;
    let elsewhere = Front::start(&user.registry).await;
    user.registry.log_in_as(&[front.address.to_string()]);
    let (sender, carried_credentials) = mpsc::channel();
    elsewhere.follow(move |request| {
        sender
            .send(request.headers.contains_key("authorization"))
            .unwrap();
        match request.uri.path() {
            "/storage" => Answer::Reply(200, vec![], super::builtin(RECREATE)),
            _ => Answer::Forward,
        }
    });

    let mirror = format!("--registry-mirror {}={}", user.host(), elsewhere.address);
    user.cannot_pull(&format!("{pinned} {mirror}"), "there are no credentials");

    let redirect_blobs_to = |url: String| {
        front.follow(
            move |request| match request.uri.path().contains("/blobs/") {
                true => Answer::Reply(307, vec![("location", url.clone())], vec![]),
                false => Answer::Forward,
            },
        );
    };
    let tag = format!("{}/policy:1", front.address);
    redirect_blobs_to("http://storage.test/storage".to_owned());
    let output = Output::of(&mut user.proxied(&format!("pull {tag}")));
    assert_refused(output, "redirects to plain HTTP");
    redirect_blobs_to(format!("https://{}/storage", elsewhere.address));
    user.pulls(RECREATE, &tag);
    assert_eq!(Vec::from_iter(carried_credentials.try_iter()), [false; 3]);
}
