//! The alerts and the dashboard, held to Prometheus's own tool and to what wasmit really exposes.

use std::collections::BTreeSet;
use std::fs;
use std::process::Command;

use regex::Regex;
use serde_json::{Value, json};
use wasmit_modules::manifest;
use wasmit_testkit::{repository, tool};

use crate::support::{Output, Project};

const ALERTS: &str = "deploy/chart/monitoring/alerts.yaml";
const DASHBOARD: &str = "deploy/chart/monitoring/dashboard.json";
const ALERT_TESTS: &str = "testdata/alerts.yaml";

#[test]
fn each_alert_fires_when_it_should() {
    Output::of(promtool().args(["check", "rules", ALERTS])).exits(0);
    Output::of(promtool().args(["test", "rules", ALERT_TESTS])).exits(0);
    let cases = read(ALERT_TESTS);
    for rule in each(&alerts()["groups"][0]["rules"]) {
        let name = &rule["alert"];
        assert!(
            cases.contains(&format!("alertname={name}")),
            "{name} is untested"
        );
    }
}

#[test]
fn the_dashboards_queries_are_valid() {
    let rules = dashboard_queries().into_iter().map(|(expression, _)| {
        json!({"record": "panel", "expr": expression.replace("$__rate_interval", "1m")})
    });
    let file = json!({"groups": [{"name": "dashboard", "rules": Value::from_iter(rules)}]});
    let project = Project::new(&[("rules.yaml", &file.to_string())]);
    let mut check = promtool();
    check.args(["check", "rules", "--lint=none"]);
    Output::of(check.arg(project.path("rules.yaml"))).exits(0);
}

#[test]
fn the_chart_installs_both_as_they_are() {
    let mut helm = Command::new(tool("helm"));
    helm.current_dir(repository())
        .args([
            "template",
            "deploy/chart",
            "-s",
            "templates/monitoring.yaml",
        ])
        .arg("--set=prometheusRule.enabled=true,dashboard.enabled=true");
    let project = Project::new(&[("all.yaml", &Output::of(&mut helm).exits(0).stdout)]);
    let rendered = manifest::read(project.path("all.yaml")).unwrap();
    let rendered: Vec<_> = rendered.map(|it| json!(it.unwrap().value)).collect();
    let of_kind = |kind: &str| rendered.iter().find(|it| it["kind"] == kind).unwrap();
    assert_eq!(of_kind("PrometheusRule")["spec"], alerts());
    assert_eq!(of_kind("ConfigMap")["data"]["wasmit.json"], read(DASHBOARD));
}

/// Takes the `/metrics` of servers that have, between them, seen one of everything.
pub fn assert_fit_for_alerts_and_dashboard(scrapes: &[String]) {
    for scrape in scrapes {
        Output::with_input(promtool().args(["check", "metrics"]), scrape).exits(0);
    }
    let metrics = scrapes.concat();

    let mut queries = dashboard_queries();
    queries.extend(each(&alerts()["groups"][0]["rules"]).map(|rule| {
        let expression = rule["expr"].as_str().unwrap().to_owned();
        (expression, rule["annotations"].to_string())
    }));
    let name = Regex::new(r"\b((?:wasmit|process)_\w+)(?:\{(.*?)\})?").unwrap();
    let equality = Regex::new(r#"\w+="\w+""#).unwrap();
    let label_use = Regex::new(r"(?:by|on) \((.*?)\)|\{\{(?: \$labels\.)?(\w+)").unwrap();
    let label = Regex::new(r#"(\w+)=""#).unwrap();
    for (expression, text) in queries {
        let mut labels = BTreeSet::from(["instance"]);
        for selector in name.captures_iter(&expression) {
            let wanted = selector.get(2).map_or("", |it| it.as_str());
            let is_selected = |line: &&str| {
                line.split(['{', ' ']).next() == Some(&selector[1])
                    && (equality.find_iter(wanted)).all(|it| line.contains(it.as_str()))
            };
            let series = metrics.lines().find(is_selected);
            let series = series.unwrap_or_else(|| panic!("no {} in:\n{metrics}", &selector[0]));
            labels.extend(label.captures_iter(series).map(|it| it.extract::<1>().1[0]));
        }
        for used in label_use.captures_iter(&format!("{expression} {text}")) {
            let used = used.get(1).or(used.get(2)).unwrap().as_str();
            let is_known = used.split(", ").all(|it| labels.contains(it));
            assert!(is_known, "{expression} has no label {used}");
        }
    }
}

/// Each with its legend.
fn dashboard_queries() -> Vec<(String, String)> {
    let dashboard: Value = serde_json::from_str(&read(DASHBOARD)).unwrap();
    let targets = each(&dashboard["panels"]).flat_map(|panel| each(&panel["targets"]));
    let query = |target: &Value| {
        let expression = target["expr"].as_str().unwrap().to_owned();
        (expression, target["legendFormat"].to_string())
    };
    targets.map(query).collect()
}

fn alerts() -> Value {
    serde_saphyr::from_str(&read(ALERTS)).unwrap()
}

fn each(list: &Value) -> impl Iterator<Item = &Value> {
    list.as_array().unwrap().iter()
}

fn read(file: &str) -> String {
    fs::read_to_string(repository().join(file)).unwrap()
}

fn promtool() -> Command {
    let mut command = Command::new(tool("promtool"));
    command.current_dir(repository());
    command
}
