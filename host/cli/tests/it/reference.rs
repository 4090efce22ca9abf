//! `docs/reference` is made from the code. `WASMIT_UPDATE_DOCS=1` writes it.

use std::{env, fs};

use serde_json::Value;
use wasmit_testkit::repository;

use crate::support::{Output, wasmit};

fn assert_page(name: &str, title: &str, body: &str) {
    let page = format!(
        "# {title}\n\nThis page is generated from the code.\n\n{}\n",
        body.trim_end()
    );
    let file = repository().join(format!("docs/reference/{name}.md"));
    if env::var_os("WASMIT_UPDATE_DOCS").is_some() {
        fs::write(&file, &page).unwrap();
    }
    let is_current = fs::read_to_string(&file).unwrap() == page;
    assert!(
        is_current,
        "{} is stale: run this test with WASMIT_UPDATE_DOCS=1",
        file.display()
    );
}

fn help(command: &[&str]) -> String {
    // Help shows the values of the variables that flags read, and wraps to the terminal.
    let output = Output::of(
        wasmit()
            .env_clear()
            .env("COLUMNS", "100")
            .args(command)
            .arg("--help"),
    );
    output
        .exits(0)
        .stdout
        .lines()
        .map(|line| line.trim_end().to_owned() + "\n")
        .collect()
}

#[test]
fn the_page_of_commands_is_current() {
    let overview = help(&[]);
    let listed = overview
        .lines()
        .skip_while(|line| *line != "Commands:")
        .skip(1)
        .take_while(|line| !line.is_empty());
    let names = listed.filter_map(|line| line.strip_prefix("  ")?.split(' ').next());
    let mut body = format!("```text\n{overview}```\n\n");
    for name in names.filter(|name| !matches!(*name, "" | "help")) {
        body += &format!("## wasmit {name}\n\n```text\n{}```\n\n", help(&[name]));
    }
    assert_page("commands", "Commands", &body);
}

#[test]
fn the_page_of_metrics_is_current() {
    let mut body = "| Metric | Type | Labels | Meaning |\n|---|---|---|---|\n".to_owned();
    for metric in wasmit_server::describe_metrics() {
        let labels: Vec<_> = metric
            .labels
            .iter()
            .map(|label| format!("`{label}`"))
            .collect();
        body += &format!(
            "| `{}` | {} | {} | {} |\n",
            metric.name,
            metric.kind,
            labels.join(", "),
            metric.help
        );
    }
    assert_page("metrics", "Metrics", &body);
}

#[test]
fn the_page_of_resources_is_current() {
    let mut body = String::new();
    for definition in wasmit_api::crds() {
        let version = serde_json::to_value(&definition.spec.versions[0]).unwrap();
        let schema = &version["schema"]["openAPIV3Schema"];
        body += &format!(
            "## {}\n\n{}\n\n",
            definition.spec.names.kind,
            meaning(schema)
        );
        body += &format!(
            "| Field | Type | Meaning |\n|---|---|---|\n{}\n",
            rows("", schema)
        );
    }
    assert_page("resources", "Resources", &body);
}

fn rows(parent: &str, schema: &Value) -> String {
    if schema["type"] == "array" {
        return rows(&format!("{parent}[]"), &schema["items"]);
    }
    let row = |(name, field): (&String, &Value)| {
        let path = format!("{parent}.{name}");
        let is_required = schema["required"]
            .as_array()
            .is_some_and(|names| names.contains(&name.as_str().into()));
        let required = if is_required { ", required" } else { "" };
        // These repeat the spec, or are the same as in every other resource.
        let is_known = path.ends_with(".conditions") || path.starts_with(".status.active.");
        let inner = if is_known {
            String::new()
        } else {
            rows(&path, field)
        };
        format!(
            "| `{}` | {}{required} | {} |\n{inner}",
            &path[1..],
            kind(field),
            meaning(field)
        )
    };
    schema["properties"]
        .as_object()
        .into_iter()
        .flatten()
        .map(row)
        .collect()
}

fn kind(schema: &Value) -> String {
    match (schema["enum"].as_array(), schema["type"].as_str()) {
        (Some(values), _) => {
            let names: Vec<_> = values
                .iter()
                .filter_map(Value::as_str)
                .map(|name| format!("`{name}`"))
                .collect();
            names.join(" or ")
        }
        (_, Some("array")) => format!("list of {}", kind(&schema["items"])),
        (_, name) => name.unwrap_or("integer or string").to_owned(),
    }
}

fn meaning(schema: &Value) -> String {
    schema["description"]
        .as_str()
        .unwrap_or_default()
        .replace('\n', " ")
}
