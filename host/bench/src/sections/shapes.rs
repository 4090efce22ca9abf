//! Inputs unlike the three pods, some at two sizes to show how the cost grows.

use anyhow::{Result, ensure};
use serde_json::{Value, json};
use wasmit_testkit::recorded_review;

use crate::Settings;
use crate::contender::Contender;
use crate::inputs::{Policies, deployment_review, pod_review};
use crate::load::{Figures, compare};
use crate::table::{Table, figure};

pub async fn each(settings: &Settings) -> Result<Table> {
    let small = json!({"securityContext": {"runAsUser": 1000}});
    let label = json!({"metadata": {"labels": {"owner": "shop"}}});
    let mut rows = vec![
        (
            "The typical pod".to_owned(),
            "containers",
            small.clone(),
            pod_review("typical"),
        ),
        (
            "A Deployment of it".to_owned(),
            "containers",
            small.clone(),
            deployment_review(),
        ),
        (
            "An UPDATE of it".to_owned(),
            "containers",
            small.clone(),
            recorded_review("pod-update"),
        ),
        (
            "A CronJob".to_owned(),
            "containers",
            small.clone(),
            recorded_review("cronjob-create"),
        ),
        (
            "A custom resource".to_owned(),
            "patch",
            label,
            recorded_review("guestbook-create"),
        ),
    ];
    for count in [100, 1000] {
        let containers = pod_with("/containers", named(count, "c", "image"));
        let variables = pod_with("/containers/0/env", named(count, "OWN", "value"));
        let (one_more, many) = (named(1, "NEW", "value"), named(count, "NEW", "value"));
        rows.extend([
            (
                format!("{count} containers"),
                "containers",
                small.clone(),
                containers,
            ),
            (
                format!("{count} variables in the pod"),
                "containers",
                json!({"env": one_more}),
                variables,
            ),
            (
                format!("{count} variables in the settings"),
                "containers",
                json!({"env": many}),
                pod_review("typical"),
            ),
        ]);
    }

    let mut table = Table::new(["Review", "KiB"].into_iter().chain(Figures::HEADINGS));
    let everything = json!([{"apiGroups": ["*"], "apiVersions": ["*"], "resources": ["*"], "operations": ["*"]}]);
    for (name, module, defaults, review) in rows {
        let spec = json!({"module": format!("builtin:{module}"), "match": {"rules": everything}, "settings": {"defaults": defaults}});
        let policies = Policies::none()?.with("one", spec)?;
        let wasmit = Contender::wasmit(settings, "wasmit", &policies.arguments()).await?;
        ensure!(
            wasmit.review(&review).await?.1 == 1.0,
            "the policy did not run once on: {name}"
        );
        let figures = compare(settings, &[(&wasmit, &review)]).await?.remove(0);
        let size = figure(review.to_string().len() as f64 / 1024.0);
        table.row([name, size].into_iter().chain(figures.cells()));
    }
    Ok(table)
}

fn named(count: usize, prefix: &str, key: &str) -> Value {
    (0..count)
        .map(|number| json!({"name": format!("{prefix}{number}"), key: "example"}))
        .collect()
}

/// The typical pod with another value somewhere in its spec.
fn pod_with(pointer: &str, value: Value) -> Value {
    let mut review = pod_review("typical");
    let place = review["request"]["object"]["spec"].pointer_mut(pointer);
    *place.expect("the typical pod has this field") = value;
    review
}
