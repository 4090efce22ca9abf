//! The conformance policy in Rust.

use std::hash::{BuildHasher, RandomState};
use std::hint::black_box;
use std::sync::atomic::{AtomicU32, Ordering};

use serde::Serialize;
use wasmit_sdk::cluster;
use wasmit_sdk::prelude::*;

static RUNS: AtomicU32 = AtomicU32::new(1);

#[derive(Deserialize, JsonSchema)]
struct Conformance {
    /// What to say.
    greeting: String,
    retries: Option<u32>,
    owners: Vec<Owner>,
    expression: Option<Cel>,
}

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct Owner {
    team_name: String,
    id: i64,
}

#[derive(Default, Deserialize, Serialize)]
struct Partial {
    number: i64,
}

impl Policy for Conformance {
    const RULES: &[Rule] = Rule::PODS_AND_WORKLOADS;

    fn check(&self) -> Result<()> {
        match self.greeting.is_empty() {
            true => Err("the greeting is empty".into()),
            false => Ok(()),
        }
    }

    fn mutate(&self) -> Result<Verdict> {
        let (data, found) = (object().key("data"), object().key("found"));
        match user().as_str() {
            "read" => found.set(&read(&data)?)?,
            "request" => found.set(&json!({
                "operation": request().key("operation").text(),
                "old": old_object().at(["data", "text"]).text(),
                "oldContainer": old_object().containers()[0].name,
                "team": namespace().at(["metadata", "labels", "team"]).text(),
            }))?,
            "workload" => workload()?,
            "edit" => edit(&data)?,
            "sign" => {
                for container in object().containers() {
                    container
                        .key("env")
                        .merge(&json!([{"name": self.greeting, "value": "signed"}]))?;
                }
            }
            "difference" => data.update(|partial: &mut Partial| partial.number += 1)?,
            "refused" => warn_of_error(request().key("name").set("other")),
            "keys" => {
                for key in data.keys() {
                    found.key(&key).set(&data.key(&key).text())?;
                }
            }
            "text" => found.set(&(data.key("text").text().unwrap_or_default() + " ✓🦀"))?,
            "integers" => found.set(&json!({
                "copy": data.get::<Value>()?,
                "sum": data.key("number").integer().map(|number| number + 2),
                "setting": self.owners[0].id,
            }))?,
            "settings" => found.set(&json!({
                "greeting": self.greeting,
                "retries": self.retries.unwrap_or(3),
                "team": self.owners[0].team_name,
            }))?,
            "library" => found.set(&library(self.expression.as_ref().ok_or("no expression")?)?)?,
            "cluster" => found.set(&look_up()?)?,
            "fresh" => warn(&format!("mutate is run {}", next_run())),
            "deny" => return Ok(Verdict::deny("not today ✋")),
            "error" => return Err("out of luck".into()),
            "crash" => panic!("boom"),
            "spin" => loop {
                black_box(next_run());
            },
            "garbage" => found.set(&garbage()?)?,
            "print" => println!("printed ✓"),
            "random" => found.set(&RandomState::new().hash_one(0).to_string())?,
            _ => {}
        }
        Ok(Verdict::Allow)
    }

    fn validate(&self) -> Result<Verdict> {
        if user() == "fresh" {
            warn(&format!("validate is run {}", next_run()));
        }
        if user() != "judge" {
            return Ok(Verdict::Allow);
        }
        warn("look out ⚠");
        Ok(Verdict::Deny {
            message: "no such image".into(),
            fields: vec![
                object().containers()[0].key("image"),
                object().at(["data", "text"]),
            ],
        })
    }
}

fn user() -> String {
    request()
        .at(["userInfo", "username"])
        .text()
        .unwrap_or_default()
}

fn next_run() -> u32 {
    RUNS.fetch_add(1, Ordering::Relaxed)
}

fn warn_of_error<T>(result: Result<T>) {
    if let Err(error) = result {
        warn(&error.to_string());
    }
}

fn read(data: &Path) -> Result<Value> {
    let kind = |key| match data.key(key).peek() {
        Node::Missing => "missing",
        Node::Null => "null",
        Node::Boolean(_) => "boolean",
        Node::Number(_) => "number",
        Node::Text(_) => "text",
        Node::Items(_) => "items",
        Node::Map => "map",
    };
    let kinds = [
        "text", "boolean", "number", "nothing", "list", "map", "absent",
    ]
    .map(kind);
    Ok(json!({
        "kinds": kinds,
        "text": data.key("text").text(),
        "boolean": data.key("boolean").boolean(),
        "number": data.key("number").integer(),
        "keys": data.key("map").keys(),
        "length": data.key("list").items().count(),
        "copy": data.key("map").get::<Value>()?,
        "byIndex": data.key("list").index(2).text(),
        "byFields": data.key("named").named("second").key("value").integer(),
    }))
}

fn workload() -> Result<()> {
    let template = object().pod_template().ok_or("no template")?;
    template.at(["metadata", "labels", "seen"]).set("yes")?;
    object()
        .pod_spec()
        .ok_or("no spec")?
        .key("hostname")
        .set("host")?;
    for container in object().containers() {
        let kind = match container.container_type {
            ContainerType::Init => "init",
            _ => "regular",
        };
        container
            .key("workingDir")
            .set_if_unset(&format!("/{kind}/{}", container.name))?;
    }
    Ok(())
}

fn edit(data: &Path) -> Result<()> {
    data.key("text").set("b")?;
    data.key("boolean").remove()?;
    data.key("number").set_if_unset(&0)?;
    data.key("nothing").set_if_unset("default")?;
    data.key("list").insert(0, "zero")?;
    data.key("list").append("four")?;
    data.key("map").merge(&json!({"a": {"merged": true}}))?;
    data.key("map")
        .merge_if_unset(&json!({"b": 2, "default": 2}))?;
    data.key("named").index(0).key("value").set(&10)?;
    data.key("named").named("third").key("value").set(&3)?;
    data.at(["new", "deep"]).set(&json!({}))?;
    data.key("new")
        .json_patch(&json!([{"op": "add", "path": "/deep/patched", "value": true}]))
}

fn library(expression: &Cel) -> Result<Value> {
    let image = Image::parse("nginx:1.27").ok_or("no image")?;
    let compare = |text| {
        Quantity::new(text)
            .partial_cmp(&Quantity::new("1"))
            .map(|order| order as i8)
    };
    Ok(json!({
        "image": [image.registry, image.repository, image.tag],
        "value": Quantity::new("250m").value(),
        "order": [compare("999m"), compare("1000m"), compare("1Ki")],
        "recognised": [Image::parse("?").is_some(), Quantity::new("?").value().is_some(), compare("?").is_some()],
        "evaluated": expression.evaluate::<i64>(&json!({"factor": 2}))?,
    }))
}

fn look_up() -> Result<Value> {
    let find = |name| cluster::find("", "configmaps", Some("default"), name);
    let all = cluster::find_all("", "configmaps", None)?;
    warn_of_error(cluster::find_all("", "secrets", None));
    Ok(json!({
        "colour": find("first")?.and_then(|first| first.at(["data", "colour"]).text()),
        "absent": find("third")?.is_none(),
        "all": Vec::from_iter(all.iter().map(|found| found.at(["metadata", "name"]).text())),
    }))
}

fn garbage() -> Result<Value> {
    let copy = || object().get::<Value>().map(Option::unwrap_or_default);
    let (first, mut copies) = (copy()?, 0);
    for _ in 0..100 {
        copies += u32::from(copy()?["kind"] == "Pod");
    }
    Ok(json!({"copies": copies, "first": first["kind"]}))
}

export!(Conformance: mutate, validate);
