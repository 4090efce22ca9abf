//! What real `cosign` signs, and what must not pass for it.

use std::fs;
use std::process::Command;

use wasmit_testkit::{Answer, Front, Registry};

use super::{OTHER, RECREATE, User, assert_refused, digest_of};

const UNSIGNED: &str = "is not signed";
const UNTRUSTED: &str = "is valid for a key that is trusted";

type Sign = fn(&Registry, &str, &str);
/// Each way to sign, and how the tag that it writes ends.
const FORMATS: [(Sign, &str); 2] = [
    (Registry::sign, ""),
    (Registry::sign_in_older_format, ".sig"),
];

impl User {
    /// The flag that trusts a key for the registry, or for a path in it.
    fn trusting(&self, key: &str, path: &str) -> String {
        let file = self.registry.path(&format!("{key}.pub"));
        format!("--trusted-key {}{path}={}", self.host(), file.display())
    }

    /// Has OpenSSL make a key, and cosign take it over.
    fn import_key(&self, name: &str, algorithm: &str) {
        let mut openssl = Command::new("openssl");
        openssl
            .args(["genpkey", "-algorithm"])
            .args(algorithm.split(' '));
        fs::write(
            self.registry.path("key.pem"),
            openssl.output().unwrap().stdout,
        )
        .unwrap();
        self.registry.cosign(&[
            "import-key-pair",
            "--key=key.pem",
            "--output-key-prefix",
            name,
        ]);
    }

    fn signature_tag(&self, pinned: &str, ending: &str) -> String {
        let tag = digest_of(pinned).replace(':', "-");
        format!("{}/policy:{tag}{ending}", self.host())
    }
}

#[tokio::test]
async fn only_a_module_that_a_trusted_key_signed_is_compiled() {
    for (sign, ending) in FORMATS {
        let user = User::new().await;
        user.registry.generate_key("team");
        user.registry.generate_key("stranger");
        let (tag, trust) = (
            format!("{}/policy:1", user.host()),
            user.trusting("team", ""),
        );
        let pinned = user.push(RECREATE, "policy:1");
        assert_refused(user.admit(&tag, &trust), UNSIGNED);
        sign(&user.registry, "stranger", &pinned);
        assert_refused(user.admit(&tag, &trust), UNTRUSTED);
        sign(&user.registry, "team", &pinned);

        // The tag moves to another module, and the good signature is copied along.
        let swapped = user.push(OTHER, "policy:1");
        assert_refused(user.admit(&tag, &trust), UNSIGNED);
        let [from, to] = [&pinned, &swapped].map(|it| user.signature_tag(it, ending));
        user.registry.crane(&["copy", &from, &to]);
        assert_refused(user.admit(&tag, &trust), UNTRUSTED);

        assert!(!user.project.path("cache/compiled").exists());
        assert!(
            user.admit(&pinned, &trust)
                .exits(0)
                .stdout
                .contains("Recreate")
        );
        assert!(user.project.path("cache/compiled").exists());
    }
}

#[tokio::test]
async fn an_attestation_is_no_signature() {
    let user = User::new().await;
    user.registry.generate_key("team");
    let pinned = user.push(RECREATE, "policy:1");
    user.registry.attest("team", &pinned);
    user.cannot_pull(
        &format!("{pinned} {}", user.trusting("team", "")),
        UNTRUSTED,
    );
}

#[tokio::test]
async fn what_is_cached_from_one_repository_does_not_count_for_another() {
    let user = User::new().await;
    user.registry.generate_key("team");
    let trust = user.trusting("team", "");
    let signed = user.push(RECREATE, "signed:1");
    user.registry.sign("team", &signed);
    user.pulls(RECREATE, &format!("{signed} {trust}"));
    user.cannot_pull(
        &format!("{} {trust}", user.push(RECREATE, "copy:1")),
        UNSIGNED,
    );
    user.cannot_pull(
        &signed.replace("/signed", "/missing"),
        "/missing has no sha256:",
    );
}

#[tokio::test]
async fn the_keys_of_the_longest_prefix_count() {
    let user = User::new().await;
    let [company, team] = ["company", "team"].map(|name| user.registry.generate_key(name));
    let pinned = user.push(RECREATE, "team/policy:1");
    user.registry.sign("company", &pinned);
    let (wide, narrow) = (user.trusting("company", ""), user.trusting("team", "/team"));
    user.pulls(RECREATE, &format!("{pinned} {wide}"));
    user.cannot_pull(&format!("{pinned} {wide} {narrow}"), UNTRUSTED);
    user.pulls(
        RECREATE,
        &format!("{pinned} {}", user.trusting("team", "/other")),
    );

    let both = [team, company]
        .map(|file| fs::read_to_string(file).unwrap())
        .concat();
    user.project.write(
        "both.pub",
        format!("\u{feff}{}", both.replace('\n', "\r\n")),
    );
    user.pulls(RECREATE, &format!("{pinned} --trusted-key *=both.pub"));
}

#[tokio::test]
async fn other_kinds_of_key_work_or_are_refused_at_once() {
    let user = User::new().await;
    for (name, algorithm) in [
        ("p384", "ec -pkeyopt ec_paramgen_curve:P-384"),
        ("rsa", "rsa -pkeyopt rsa_keygen_bits:2048"),
    ] {
        user.import_key(name, algorithm);
        for (sign, ending) in FORMATS {
            let pinned = user.push(RECREATE, &format!("{name}{ending}:1"));
            sign(&user.registry, name, &pinned);
            user.pulls(RECREATE, &format!("{pinned} {}", user.trusting(name, "")));
            user.empty_cache();
        }
    }
    user.import_key("edwards", "ed25519");
    let arguments = format!("{}/policy:1 {}", user.host(), user.trusting("edwards", ""));
    user.cannot_pull(&arguments, "expected an ECDSA P-256");
}

#[tokio::test(flavor = "multi_thread")]
async fn the_referrers_api_is_used_and_the_cache_is_held_to_the_keys_offline() {
    let user = User::new().await;
    let [team, stranger] = ["team", "stranger"].map(|name| user.registry.generate_key(name));
    let pinned = user.push(RECREATE, "policy:1");
    user.registry.sign("team", &pinned);
    user.push(OTHER, "policy:unsigned");
    let front = Front::start(&user.registry).await;
    user.registry.log_in_as(&[front.address.to_string()]);
    let index = user
        .registry
        .crane(&["manifest", &user.signature_tag(&pinned, "")]);
    let api = format!("/v2/policy/referrers/{}", digest_of(&pinned));
    front.follow(move |request| match request.uri.path() {
        path if path == api => Answer::Reply(200, vec![], index.clone()),
        path if path.contains("/manifests/sha256-") => Answer::Reply(404, vec![], vec![]),
        _ => Answer::Forward,
    });
    let [signed, unsigned] = ["1", "unsigned"].map(|tag| format!("{}/policy:{tag}", front.address));
    let [team, stranger] = [team, stranger].map(|key| format!("--trusted-key *={}", key.display()));
    user.pulls(RECREATE, &format!("{signed} {team}"));
    let unsigned_pinned = user.pulls(OTHER, &unsigned).stdout;

    front.always(Answer::HangUp);
    const UNCHECKED: &str = "its signature cannot be checked: cannot reach";
    user.pulls(RECREATE, &format!("{signed} {team}"));
    user.cannot_pull(&format!("{signed} {stranger}"), UNCHECKED);
    user.cannot_pull(&format!("{unsigned} {team}"), UNCHECKED);

    let entries = fs::read_dir(user.project.path("cache/pulled")).unwrap();
    let mut paths = entries.map(|entry| entry.unwrap().path().display().to_string());
    let record = paths.find(|path| path.ends_with(".signature")).unwrap();
    let [from, to] = [&pinned, unsigned_pinned.trim()].map(|it| &digest_of(it)["sha256:".len()..]);
    fs::rename(&record, record.replace(from, to)).unwrap();
    user.cannot_pull(&format!("{unsigned} {team}"), UNCHECKED);
}
