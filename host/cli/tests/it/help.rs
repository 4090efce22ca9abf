//! The commands that describe: `list`, `inspect`, help and completions.

use insta::assert_snapshot;

use crate::support::{Output, wasmit};

fn run(arguments: &str) -> Output {
    Output::of(wasmit().args(arguments.split(' ')))
}

#[test]
fn every_listed_module_can_be_inspected() {
    let list = run("list").exits(0).stdout;
    let modules: Vec<_> = list
        .lines()
        .skip(1)
        .filter_map(|row| row.split(' ').next())
        .collect();
    assert_eq!(
        modules,
        Vec::from_iter(wasmit_modules::builtin_names().map(|name| format!("builtin:{name}")))
    );
    for module in modules {
        assert!(
            run(&format!("inspect {module}"))
                .exits(0)
                .stdout
                .contains("Settings")
        );
        assert!(run(&format!("inspect -o json {module}")).exits(0).json()["phases"].is_array());
    }
}

#[test]
fn inspect_shows_nested_settings() {
    assert_snapshot!(run("inspect builtin:image-registry"));
}

#[test]
fn an_unknown_module_is_an_error() {
    assert_snapshot!(run("inspect builtin:pacth"));
}

#[test]
fn help_has_examples_and_a_wrong_flag_exits_2() {
    for command in ["run", "explain", "test", "check", "inspect", "completions"] {
        assert!(
            run(&format!("{command} --help"))
                .exits(0)
                .stdout
                .contains("Examples:")
        );
        run(&format!("{command} --no-such-flag")).exits(2);
    }
}

#[test]
fn completions_know_the_flags() {
    for shell in ["bash", "zsh", "fish", "powershell"] {
        assert!(
            run(&format!("completions {shell}"))
                .exits(0)
                .stdout
                .contains("junit")
        );
    }
}
