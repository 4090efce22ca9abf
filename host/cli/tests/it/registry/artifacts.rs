//! What `push` writes, and what `pull` and `oci://` make of it.

use std::fs;

use serde_json::{Value, json};
use wasmit_testkit::{Answer, Front};

use super::{OTHER, RECREATE, User, assert_refused, builtin, digest_of};

#[tokio::test]
async fn crane_reads_a_cncf_wasm_artifact_from_what_push_wrote() {
    let user = User::new().await;
    user.project.write("policy.wasm", builtin(RECREATE));
    let tag = format!("{}/team/recreate:1", user.host());
    let push = format!("push policy.wasm oci://{tag} -a org.opencontainers.image.version=1");
    let pushed = user.run(&push).exits(0).stdout;

    let digest = String::from_utf8(user.registry.crane(&["digest", &tag])).unwrap();
    assert_eq!(pushed, format!("{tag}@{digest}"));
    let manifest = user.manifest(&tag);
    let layer = &manifest["layers"][0];
    assert_eq!(
        manifest["config"]["mediaType"],
        "application/vnd.wasm.config.v0+json"
    );
    assert_eq!(layer["mediaType"], "application/wasm");
    assert_eq!(
        manifest["annotations"]["org.opencontainers.image.title"],
        RECREATE
    );
    assert_eq!(
        manifest["annotations"]["org.opencontainers.image.version"],
        "1"
    );
    let blob = format!(
        "{}/team/recreate@{}",
        user.host(),
        layer["digest"].as_str().unwrap()
    );
    assert!(user.registry.crane(&["blob", &blob]) == builtin(RECREATE));

    let config: Value = serde_json::from_slice(&user.registry.crane(&["config", &tag])).unwrap();
    assert_eq!([&config["architecture"], &config["os"]], ["wasm", "wasip2"]);
    assert_eq!(config["layerDigests"], json!([layer["digest"]]));
    assert_eq!(
        config["component"]["exports"],
        json!(["describe", "mutate", "validate"])
    );
    assert!(
        config["component"]["imports"]
            .to_string()
            .contains("wasmit:policy/read@")
    );
    assert_eq!(
        user.run(&push).exits(0).stdout,
        pushed,
        "a second push has the same digest"
    );
}

#[tokio::test]
async fn every_command_that_loads_modules_takes_them_from_a_registry() {
    let user = User::new().await;
    let pinned = user.push(RECREATE, "team/recreate:1");
    assert!(
        user.admit(&pinned, "")
            .exits(0)
            .stdout
            .contains("type: Recreate")
    );
    assert!(
        user.run(&format!("inspect oci://{pinned}"))
            .exits(0)
            .stdout
            .contains("hostPort")
    );
    let suite = "apiVersion: wasmit.dev/v1alpha1\nkind: TestSuite\npolicies: [policy.yaml]\ncases:
      - {name: unchanged, object: {apiVersion: v1, kind: ConfigMap, metadata: {name: a}}}";
    user.project.write("pulled.test.yaml", suite);
    user.run("test pulled.test.yaml").exits(0);
    assert_eq!(
        user.run(&format!("pull {pinned}")).exits(0).stdout.trim(),
        pinned
    );
    assert!(fs::read(user.project.path("recreate.wasm")).unwrap() == builtin(RECREATE));

    // The module is cached by now, which is no way around a restriction.
    let deployment = wasmit_testkit::repository().join(super::DEPLOYMENT);
    let on_file = |command| format!("{command} -p policy.yaml {}", deployment.display());
    for command in [
        on_file("run"),
        on_file("explain"),
        on_file("check"),
        "test pulled.test.yaml".to_owned(),
        format!("inspect oci://{pinned}"),
        format!("pull {pinned}"),
    ] {
        let output = user.run(&format!("{command} --allowed-registry {}/tea", user.host()));
        assert_refused(output, "outside the allowed registries");
    }
    user.pulls(
        RECREATE,
        &format!("{pinned} --allowed-registry {}/team", user.host()),
    );
}

#[tokio::test]
async fn a_tag_follows_the_registry_and_a_digest_does_not() {
    let user = User::new().await;
    let tag = format!("{}/policy:1", user.host());
    let first = user.push(RECREATE, "policy:1");
    user.pulls(RECREATE, &tag);
    let second = user.push(OTHER, "policy:1");
    assert_eq!(user.pulls(OTHER, &tag).stdout.trim(), second);
    user.empty_cache();
    user.pulls(RECREATE, &first);
}

#[tokio::test(flavor = "multi_thread")]
async fn altered_or_oversized_content_is_refused() {
    let user = User::new().await;
    let pinned = user.push(RECREATE, "policy:1");
    let mut manifest = user.manifest(&pinned);
    let layer = user
        .registry
        .stored(manifest["layers"][0]["digest"].as_str().unwrap());

    let mut altered = builtin(RECREATE);
    altered[1000] ^= 1;
    fs::write(&layer, &altered).unwrap();
    user.cannot_pull(&pinned, "content that does not match sha256:");
    altered.push(0);
    fs::write(&layer, &altered).unwrap();
    user.cannot_pull(&pinned, "bytes expected");

    user.empty_cache();
    manifest["layers"][0]["size"] = json!((128 << 20) + 1);
    fs::write(
        user.registry.stored(digest_of(&pinned)),
        manifest.to_string(),
    )
    .unwrap();
    user.cannot_pull(&pinned, &format!("does not match {}", digest_of(&pinned)));
    user.cannot_pull(&format!("{}/policy:1", user.host()), "does not match");

    let front = Front::start(&user.registry).await;
    front.always(Answer::Reply(200, vec![], manifest.to_string().into()));
    user.cannot_pull(&format!("{}/policy:1", front.address), "is over 128 MiB");
}

#[tokio::test]
async fn mistakes_are_named() {
    let user = User::new().await;
    let host = user.host();
    user.project.write("notes.wasm", "text");
    assert_refused(
        user.run(&format!("push notes.wasm {host}/notes:1")),
        "a text file",
    );
    user.cannot_pull(&format!("{host}/notes:1"), "/notes has no 1");

    let (layer, image) = (user.registry.path("empty.tar"), format!("{host}/image:1"));
    fs::write(&layer, [0; 1024]).unwrap();
    user.registry
        .crane(&["append", "--new_layer=empty.tar", "--new_tag", &image]);
    user.cannot_pull(&image, "not a Wasm artifact");

    let output = user.admit("team-label:1", "");
    assert_refused(
        output,
        "policy.yaml:5:3: pulled: spec.module: expected oci://HOST/",
    );
    for (flag, cause) in [
        (format!("--trusted-key {host}"), "expected PREFIX=FILE"),
        (
            format!("--trusted-key {host}=notes.wasm"),
            "expected a PEM PUBLIC KEY",
        ),
        (
            "--allowed-registry *.example.com".into(),
            "is not HOST or HOST/PATH",
        ),
        (
            "--registry-ca notes.wasm".into(),
            "expected PEM certificates",
        ),
        (
            "--registry-config missing.json".into(),
            "cannot read missing.json",
        ),
        ("--plain-http *".into(), "expected HOST or HOST:PORT"),
    ] {
        user.cannot_pull(&format!("{image} {flag}"), cause);
    }
}
