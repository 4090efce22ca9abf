//! Every `console` block in the docs is run from the repository's root and its output compared.

use std::path::PathBuf;
use std::process::Command;
use std::{env, fs};

use walkdir::{DirEntry, WalkDir};
use wasmit_testkit::repository;

use crate::support::{Output, binary, mask_timings};

#[test]
fn the_commands_in_the_docs_print_what_they_show() {
    let mut failures = String::new();
    let mut count = 0;
    for page in pages() {
        for example in examples(&fs::read_to_string(&page).unwrap()) {
            count += 1;
            let output = run(&example.command);
            // `...` alone would also match an error message.
            let is_broken = output.code > 1 && !example.output.contains("error");
            if is_broken || !matches(&lines(&example.output), &lines(&output.stdout)) {
                let Example {
                    line,
                    command,
                    output: shown,
                } = example;
                failures += &format!(
                    "\n{}:{line}: $ {command}\n--- shown\n{shown}{output}",
                    page.display()
                );
            }
        }
    }
    assert!(failures.is_empty(), "{failures}");
    assert!(count > 0, "the docs hold no console block");
}

#[test]
fn dots_match_any_lines_and_nothing_else_is_loose() {
    let is_match = |shown, actual| matches(&lines(shown), &lines(actual));
    assert!(is_match("a\n...\nd", "a\nb\nc\nd") && is_match("a\n  ...", "a"));
    assert!(!is_match("a\n...\nd", "a\nb") && !is_match("a", "a\nb") && !is_match("a", " a"));
}

fn pages() -> Vec<PathBuf> {
    let folders =
        ["docs", "policies", "examples"].map(|folder| WalkDir::new(repository().join(folder)));
    let walks = [WalkDir::new(repository()).max_depth(1)]
        .into_iter()
        .chain(folders);
    let is_source =
        |entry: &DirEntry| entry.file_name() != "node_modules" && entry.file_name() != "target";
    let entries = walks.flat_map(|walk| walk.into_iter().filter_entry(is_source));
    let paths = entries.map(|entry| entry.unwrap().into_path());
    paths
        .filter(|path| path.extension() == Some("md".as_ref()))
        .collect()
}

struct Example {
    line: usize,
    command: String,
    output: String,
}

fn examples(page: &str) -> Vec<Example> {
    let mut examples = Vec::<Example>::new();
    let mut block_margin = None;
    for (index, line) in page.lines().enumerate() {
        let Some(margin) = block_margin else {
            block_margin = line.strip_suffix("```console").map(str::len);
            continue;
        };
        let line = line.get(margin..).unwrap_or_default();
        if line == "```" {
            block_margin = None;
        } else if let Some(command) = line.strip_prefix("$ ") {
            examples.push(Example {
                line: index + 1,
                command: command.to_owned(),
                output: String::new(),
            });
        } else {
            let example = examples
                .last_mut()
                .expect("a console block starts with a command");
            if example.command.ends_with('\\') {
                example.command += &format!("\n{line}");
            } else {
                example.output += &format!("{line}\n");
            }
        }
    }
    examples
}

/// Standard error joins standard output, as on a terminal.
fn run(command: &str) -> Output {
    let path = format!(
        "{}:{}",
        binary().parent().unwrap().display(),
        env::var("PATH").unwrap()
    );
    let mut shell = Command::new("sh");
    shell.arg("-c").arg(format!("exec 2>&1\n{command}"));
    Output::of(
        shell
            .current_dir(repository())
            .env("PATH", path)
            .env("NO_COLOR", "1"),
    )
}

fn lines(text: &str) -> Vec<String> {
    mask_timings(text)
        .trim_end()
        .lines()
        .map(|line| line.trim_end().to_owned())
        .collect()
}

fn matches(shown: &[String], actual: &[String]) -> bool {
    match shown.split_first() {
        None => actual.is_empty(),
        Some((dots, rest)) if dots.trim() == "..." => {
            (0..=actual.len()).any(|skip| matches(rest, &actual[skip..]))
        }
        Some((first, rest)) => actual.first() == Some(first) && matches(rest, &actual[1..]),
    }
}
