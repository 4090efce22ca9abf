use std::sync::Arc;
use std::time::Duration;

use futures::FutureExt;
use futures::future::BoxFuture;
use serde_json::json;
use wasmit_api::WasmPolicySpec;
use wasmit_document::{Step, Value};

use crate::{
    Description, Edit, Event, Exception, Failure, FailureKind, NoContext, Options, Origin, Outcome,
    Path, Phase, Policy, PolicySet, Program, Request, Session, SpecError, Verdict, admit,
};

pub type Json = serde_json::Value;
pub type Answer = Result<Verdict, Failure>;
pub const ALLOW: Answer = Ok(Verdict::Allow);

/// What an SDK would offer, over paths such as `spec.containers.{"name":"app"}.image`.
pub struct Guest<'a>(pub &'a mut Session);

pub fn path(origin: Origin, dotted: &str) -> Path {
    let step = |part: &str| match part.parse() {
        Ok(index) => Step::Index(index),
        Err(_) if part.starts_with('{') => Step::Item(Value::parse(part).unwrap()),
        Err(_) => Step::Key(part.into()),
    };
    Path {
        origin,
        steps: dotted
            .split('.')
            .filter(|part| !part.is_empty())
            .map(step)
            .collect(),
    }
}

pub fn at(dotted: &str) -> Path {
    path(Origin::Object, dotted)
}

impl Guest<'_> {
    pub fn get(&mut self, path: &Path) -> Json {
        self.0
            .get(path)
            .unwrap()
            .map_or(Json::Null, |text| serde_json::from_str(&text).unwrap())
    }

    pub fn edit(&mut self, path: &Path, edit: Edit<'_>) -> Answer {
        self.0
            .edit(path, edit)?
            .map_err(|error| Failure::new(FailureKind::Error, error))?;
        ALLOW
    }

    pub fn set(&mut self, path: &Path, value: Json) -> Answer {
        self.edit(path, Edit::Set(&value.to_string()))
    }

    pub fn default(&mut self, path: &Path, value: Json) -> Answer {
        self.edit(path, Edit::SetIfUnset(&value.to_string()))
    }

    pub fn merge(&mut self, path: &Path, value: Json) -> Answer {
        self.edit(path, Edit::Merge(&value.to_string()))
    }

    /// The same field of every container.
    pub fn in_containers(&mut self, dotted: &str) -> Vec<Path> {
        let containers = self.0.containers(Origin::Object).unwrap();
        containers
            .iter()
            .map(|container| path(Origin::Place(container.place), dotted))
            .collect()
    }

    pub fn deny(&mut self, message: &str) -> Answer {
        self.0.deny(message, &[])
    }
}

type Body = Arc<dyn Fn(&mut Guest<'_>) -> Answer + Send + Sync>;

/// A policy in the making: a function, and the fields of its manifest.
#[derive(Clone)]
pub struct Plan {
    pub name: String,
    pub spec: Json,
    pub phase: Phase,
    body: Body,
}

pub fn mutator(
    name: &str,
    body: impl Fn(&mut Guest<'_>) -> Answer + Send + Sync + 'static,
) -> Plan {
    let everything = json!({"apiGroups": ["*"], "apiVersions": ["*"], "resources": ["*/*"], "operations": ["*"]});
    let spec = json!({"module": "test", "match": {"rules": [everything]}});
    Plan {
        name: name.to_owned(),
        spec,
        phase: Phase::Mutate,
        body: Arc::new(body),
    }
}

pub fn validator(
    name: &str,
    body: impl Fn(&mut Guest<'_>) -> Answer + Send + Sync + 'static,
) -> Plan {
    Plan {
        phase: Phase::Validate,
        ..mutator(name, body)
    }
}

pub fn forcing(name: &str, field: &'static str, value: Json) -> Plan {
    mutator(name, move |guest| guest.set(&at(field), value.clone()))
}

pub fn defaulting(name: &str, field: &'static str, value: Json) -> Plan {
    mutator(name, move |guest| guest.default(&at(field), value.clone()))
}

pub fn trap() -> Answer {
    Err(Failure::new(FailureKind::Trap, "it crashed"))
}

impl Plan {
    pub fn with(mut self, fields: Json) -> Self {
        json_patch::merge(&mut self.spec, &fields);
        self
    }

    pub fn priority(self, priority: i32) -> Self {
        self.with(json!({"priority": priority}))
    }

    pub fn matching(self, fields: Json) -> Self {
        self.with(json!({"match": fields}))
    }

    /// The same policy, depending on the whole object so that no turn of its is ever skipped.
    pub fn never_skipped(&self) -> Self {
        let body = Arc::clone(&self.body);
        let depend_on_everything = move |guest: &mut Guest<'_>| {
            // An edit that changes nothing, which unlike a read has no say in who wins a contest.
            guest.edit(&at(""), Edit::SetIfUnset("{}"))?;
            body(guest)
        };
        Self {
            body: Arc::new(depend_on_everything),
            ..self.clone()
        }
    }

    pub fn build(&self) -> Result<Policy, SpecError> {
        let spec: WasmPolicySpec = serde_json::from_value(self.spec.clone()).unwrap();
        let description = Description {
            phases: vec![self.phase],
            ..Description::default()
        };
        Policy::new(&self.name, &spec, &description, Arc::new(self.clone()))
    }
}

impl Program for Plan {
    fn run(&self, mut session: Box<Session>) -> BoxFuture<'_, (Box<Session>, Answer)> {
        let answer = (self.body)(&mut Guest(&mut session));
        futures::future::ready((session, answer)).boxed()
    }
}

pub fn set_of(plans: &[Plan], exceptions: &[Json]) -> PolicySet {
    let exception = |spec: &Json| {
        Arc::new(Exception::new("excuse", &serde_json::from_value(spec.clone()).unwrap()).unwrap())
    };
    PolicySet::new(
        plans
            .iter()
            .map(|plan| Arc::new(plan.build().unwrap()))
            .collect(),
        exceptions.iter().map(exception).collect(),
    )
}

pub fn pod() -> Json {
    json!({
        "apiVersion": "v1", "kind": "Pod", "metadata": {"name": "web"},
        "spec": {"containers": [{"name": "app", "image": "nginx"}]},
    })
}

pub fn merged(mut value: Json, fields: Json) -> Json {
    json_patch::merge(&mut value, &fields);
    value
}

/// A CREATE of a pod in `shop`, but for `fields`.
pub fn request(object: &Json, fields: Json) -> Arc<Request> {
    let create = json!({
        "uid": "1", "operation": "CREATE", "namespace": "shop", "kind": {"kind": object["kind"]},
        "resource": {"group": "", "version": "v1", "resource": "pods"}, "object": object,
    });
    Arc::new(
        Request::from_value(&Value::parse(&merged(create, fields).to_string()).unwrap()).unwrap(),
    )
}

/// One of the reviews that a real API server sent.
pub fn recorded(name: &str) -> Arc<Request> {
    let file = format!(
        "{}/../../testdata/reviews/{name}.json",
        env!("CARGO_MANIFEST_DIR")
    );
    Arc::new(Request::parse_review(&std::fs::read_to_string(file).unwrap()).unwrap())
}

pub fn options() -> Options {
    Options {
        explain: true,
        ..Options::new(Arc::new(NoContext), Duration::from_secs(600))
    }
}

pub fn admit_now(
    set: &PolicySet,
    phase: Phase,
    request: &Arc<Request>,
    options: &Options,
) -> Outcome {
    admit(set, phase, request, options)
        .now_or_never()
        .expect("plain functions never wait")
}

pub fn review(plans: &[Plan], request: &Arc<Request>) -> Outcome {
    admit_now(
        &set_of(plans, &[]),
        plans.first().map_or(Phase::Mutate, |plan| plan.phase),
        request,
        &options(),
    )
}

pub fn mutate(plans: &[Plan], object: &Json) -> Outcome {
    review(plans, &request(object, json!({})))
}

pub fn object(outcome: &Outcome) -> Json {
    serde_json::to_value(&outcome.object).unwrap()
}

pub fn texts(items: &[impl ToString]) -> Vec<String> {
    items.iter().map(ToString::to_string).collect()
}

/// The name of the policy of each run, in order.
pub fn runs(outcome: &Outcome) -> Vec<&str> {
    outcome
        .trace
        .iter()
        .filter_map(|event| {
            if let Event::Ran(run) = event {
                Some(&*run.policy)
            } else {
                None
            }
        })
        .collect()
}
