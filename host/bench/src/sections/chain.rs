//! How cost grows with the policy set.

use anyhow::{Result, ensure};
use serde_json::json;

use crate::Settings;
use crate::contender::Contender;
use crate::inputs::{Policies, creating, pod_review};
use crate::load::{Figures, compare};
use crate::table::{Table, share};

pub async fn lengths(settings: &Settings) -> Result<Table> {
    let container = json!({"name": "proxy", "image": "envoyproxy/envoy:v1.31.2"});
    let rewrites = json!([
        {"from": "docker.io", "to": "mirror.example.com/hub"},
        {"from": "registry.example.com", "to": "mirror.example.com/own"},
    ]);
    let with_sidecar = Policies::standard_mutators()?
        .with(
            "sidecar",
            json!({"module": "builtin:sidecar", "settings": {"container": container}}),
        )?
        .with(
            "mirror",
            json!({"module": "builtin:image-registry", "settings": {"rewrites": rewrites}}),
        )?;
    let mut sets = vec![
        ("Six defaults".to_owned(), Policies::standard_mutators()?),
        (
            "Six defaults, a sidecar and a rewrite".to_owned(),
            with_sidecar,
        ),
    ];
    for count in [1, 10, 50] {
        let add = |set: Policies, number| {
            set.with_labeller(number, json!({"rules": creating("", "pods")}))
        };
        sets.push((
            format!("Mutators that each set a label: {count}"),
            (0..count).try_fold(Policies::none()?, add)?,
        ));
    }
    each_set(settings, &sets).await
}

pub async fn unmatched(settings: &Settings) -> Result<Table> {
    let (pods, team) = (creating("", "pods"), |number| format!("team-{number}"));
    let thousand = |matching: &dyn Fn(usize) -> _| {
        (0..1000).try_fold(Policies::standard_mutators()?, |set, number| {
            set.with_labeller(number, matching(number))
        })
    };
    let sets = [
        ("Six defaults", Policies::standard_mutators()?),
        (
            "and 1,000 for other resources",
            thousand(
                &|number| json!({"rules": creating("example.com", &format!("kind{number}s"))}),
            )?,
        ),
        (
            "and 1,000 for pods in other namespaces",
            thousand(&|number| json!({"rules": pods, "namespaces": [team(number)]}))?,
        ),
        (
            "and 1,000 for pods with other labels",
            thousand(
                &|number| json!({"rules": pods, "objectSelector": {"matchLabels": {"team": team(number)}}}),
            )?,
        ),
    ];
    each_set(settings, &sets.map(|(name, set)| (name.to_owned(), set))).await
}

async fn each_set(settings: &Settings, sets: &[(String, Policies)]) -> Result<Table> {
    let review = pod_review("typical");
    let mut contenders = Vec::new();
    for (name, policies) in sets {
        contenders.push(Contender::wasmit(settings, name, &policies.arguments()).await?);
    }
    let entries: Vec<_> = contenders
        .iter()
        .map(|contender| (contender, &review))
        .collect();
    let all = compare(settings, &entries).await?;

    let headings = ["Policies", "Runs per review"]
        .into_iter()
        .chain(Figures::HEADINGS);
    let mut table = Table::new(headings.chain(["CPU of the first row's"]));
    for (contender, figures) in contenders.iter().zip(&all) {
        let (reply, runs) = contender.review(&review).await?;
        ensure!(
            reply.response["patch"].is_string(),
            "{} gave {}",
            contender.name,
            reply.response
        );
        let of_first = share(figures.cpu_microseconds, all[0].cpu_microseconds);
        table.row(
            [contender.name.clone(), runs.to_string()]
                .into_iter()
                .chain(figures.cells())
                .chain([of_first]),
        );
    }
    Ok(table)
}
