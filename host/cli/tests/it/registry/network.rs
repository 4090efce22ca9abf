//! Certificates, plain HTTP and mirrors.

use std::process::Command;

use wasmit_testkit::Registry;

use super::{RECREATE, User, assert_refused};
use crate::support::Output;

impl User {
    /// A command that sends all but loopback to the registry, as its proxy. So a test can name
    /// another host and still reach nothing else.
    pub(super) fn proxied(&self, arguments: &str) -> Command {
        let mut command = self.command(arguments);
        command
            .env("ALL_PROXY", format!("http://{}", self.host()))
            .env("NO_PROXY", "127.0.0.1");
        command
    }
}

#[tokio::test]
async fn a_private_certificate_has_to_be_trusted() {
    let user = User::new().await;
    let pinned = user.push(RECREATE, "policy:1");
    let mut command = user.command(&format!("pull {pinned}"));
    let output = Output::of(command.env_remove("WASMIT_REGISTRY_CA"));
    assert_refused(output, "invalid peer certificate");

    let certificate = user.registry.identity.certificate.replace('\n', "\r\n");
    user.project
        .write("ca.pem", format!("\u{feff}{certificate}"));
    Output::of(command.args(["--registry-ca", "ca.pem"])).exits(0);
}

#[tokio::test]
async fn plain_http_is_for_loopback_and_hosts_allowed_by_name() {
    let user = User::of(Registry::start_without_tls().await);
    user.pulls(RECREATE, &user.push(RECREATE, "policy:1"));

    user.registry.log_in_as(&["registry.test".to_owned()]);
    let pull =
        |flags| Output::of(&mut user.proxied(&format!("pull registry.test/policy:1 {flags}")));
    assert_refused(pull(""), "cannot reach registry.test");
    assert_refused(
        pull("--plain-http registry.test:5000"),
        "cannot reach registry.test",
    );
    pull("--plain-http registry.test").exits(0);
}

#[tokio::test]
async fn a_mirror_stands_in_and_trust_goes_by_the_original_name() {
    let user = User::new().await;
    let pinned = user.push(RECREATE, "mirrored/policy:1");
    let key = user.registry.generate_key("team");
    let arguments = format!(
        "pull registry.test/team/policy:1 --registry-mirror registry.test/team={}/mirrored \
         --allowed-registry registry.test --trusted-key registry.test={}",
        user.host(),
        key.display()
    );
    assert_refused(Output::of(&mut user.proxied(&arguments)), "is not signed");
    user.registry.sign("team", &pinned);
    let output = Output::of(&mut user.proxied(&arguments)).exits(0);
    assert!(
        output
            .stdout
            .starts_with("registry.test/team/policy:1@sha256:")
    );
}
