//! One component that misbehaves on demand, for the host's tests. `scripts/build-policies
//! --test-guests` builds it to `target/guest/test-guest.wasm`.
//!
//! It matches pods on CREATE and UPDATE. It mutates, or with `phase: validate` validates (`both`
//! does both). `behavior` chooses what a run does; "reports" means a warning.
//!
//! | `behavior` | What it does | Other settings |
//! |---|---|---|
//! | `allow` | Nothing. | |
//! | `deny` | Denies with `text`, at the field `path`. | `text`, `path` |
//! | `spin` | Loops for ever, with no host call. | |
//! | `sleep` | Sleeps through WASI. | `amount` ms, or an hour |
//! | `grow` | Allocates and fills memory. | `amount` MiB, or without end |
//! | `recurse` | Recurses without end. | |
//! | `trap` | Executes `unreachable`. | |
//! | `panic` | Panics with `text`. | `text` |
//! | `error` | Returns `text` as an error. | `text` |
//! | `counter` | Adds one to a static and reports `count=N`: 1 in a fresh instance. | |
//! | `flood-log` | Writes lines of 1 KiB to stdout, stderr and `log`. | `amount` lines each, or without end |
//! | `flood-warnings` | Warns, each time differently. | `amount` times, or without end |
//! | `host-calls` | Reads `metadata.name`. | `amount` times, or without end |
//! | `edits` | Sets new annotations. | `amount` times, or without end |
//! | `self-copy` | Copies the object into a new key of itself, doubling it. | `amount` times, or without end |
//! | `huge-denial` | Denies with a long message. | `amount` bytes, or 8 MiB |
//! | `escape` | Tries to list `/`, listen on loopback, and read its environment and arguments. Reports `files=denied sockets=denied environment=0 arguments=0`, or `granted`. | |
//! | `clock` | Reports `clock=<nanoseconds since 1970> random=<16 hex digits>`, from WASI. | |
//! | `set` | Sets `path` to `value`. | `path`, `value` |
//! | `json-patch` | Applies `value` as a strict patch at `path`. A refusal is the run's error. | `path`, `value` |
//! | `append` | Always appends `value` to the string at `path`, or else to the list. | `path`, `value` |
//! | `double-limit` | Sets each container's memory and CPU limit to twice its request. | |
//! | `drop-fields` | Writes each container back with only its name and image. | |
//! | `typed-edit` | Sets each container's `workingDir` to `text`, through a type with no other field. | `text` |
//! | `assume-labels` | Panics unless the object has labels. | |
//!
//! `path` is a list of keys and indexes, such as `[spec, containers, 0, args]`. With `editFirst:
//! true`, a run sets the annotation `test-guest/edited` before anything else, which shows whether
//! a failed run's edits are discarded. With `inDescribe: true`, the second `describe` call
//! behaves that way too.

mod hostile;

use wasmit_sdk::bindings::{self, Guest};
use wasmit_sdk::export::{Module, run};
use wasmit_sdk::prelude::*;
use wasmit_sdk::serde_json;

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct TestGuest {
    behavior: Behavior,
    #[serde(default)]
    phase: Phase,
    amount: Option<u64>,
    #[serde(default)]
    text: String,
    #[serde(default)]
    path: Vec<Step>,
    value: Option<Json>,
    #[serde(default)]
    edit_first: bool,
    #[serde(default)]
    in_describe: bool,
}

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
enum Behavior {
    Allow,
    Deny,
    Spin,
    Sleep,
    Grow,
    Recurse,
    Trap,
    Panic,
    Error,
    Counter,
    FloodLog,
    FloodWarnings,
    HostCalls,
    Edits,
    SelfCopy,
    HugeDenial,
    Escape,
    Clock,
    Set,
    JsonPatch,
    Append,
    DoubleLimit,
    DropFields,
    TypedEdit,
    AssumeLabels,
}

#[derive(Default, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
enum Phase {
    #[default]
    Mutate,
    Validate,
    Both,
}

#[derive(Deserialize, JsonSchema)]
#[serde(untagged)]
enum Step {
    Index(u32),
    Key(String),
}

impl Policy for TestGuest {
    const RULES: &[Rule] = &[Rule::new("", "v1", &["pods"])];

    fn check(&self) -> Result<()> {
        if self.in_describe {
            self.behave()?;
        }
        Ok(())
    }
}

impl TestGuest {
    fn behave(&self) -> Result<Verdict> {
        if self.edit_first {
            object()
                .at(["metadata", "annotations", "test-guest/edited"])
                .set("true")?;
        }
        let times = self.amount.unwrap_or(u64::MAX);
        match self.behavior {
            Behavior::Allow => {}
            Behavior::Deny => return Ok(Verdict::deny_at(self.field(), &self.text)),
            Behavior::Spin => hostile::spin(),
            Behavior::Sleep => hostile::sleep(self.amount.unwrap_or(3_600_000)),
            Behavior::Grow => hostile::grow(times),
            Behavior::Recurse => hostile::recurse(),
            Behavior::Trap => hostile::trap(),
            Behavior::Panic => panic!("{}", self.text),
            Behavior::Error => return Err(self.text.as_str().into()),
            Behavior::Counter => hostile::count(),
            Behavior::FloodLog => hostile::flood_log(times),
            Behavior::FloodWarnings => {
                (0..times).for_each(|number| warn(&format!("warning {number}")))
            }
            Behavior::HostCalls => hostile::call_host(times),
            Behavior::Edits => hostile::edit(times)?,
            Behavior::SelfCopy => hostile::copy_object_into_itself(times)?,
            Behavior::HugeDenial => {
                return Ok(Verdict::deny(
                    "x".repeat(self.amount.unwrap_or(8 << 20) as usize),
                ));
            }
            Behavior::Escape => hostile::try_to_escape(),
            Behavior::Clock => hostile::report_clock()?,
            Behavior::Set => self.field().set(&self.value)?,
            Behavior::JsonPatch => self.field().json_patch(&self.value)?,
            Behavior::Append => self.append()?,
            Behavior::DoubleLimit => double_limits()?,
            Behavior::DropFields => drop_fields()?,
            Behavior::TypedEdit => edit_typed(&self.text)?,
            Behavior::AssumeLabels => {
                assert!(object().at(["metadata", "labels"]).is_set(), "no labels")
            }
        }
        Ok(Verdict::Allow)
    }

    fn field(&self) -> Path {
        self.path
            .iter()
            .fold(Path::clone(&object()), |path, step| match step {
                Step::Index(index) => path.index(*index),
                Step::Key(key) => path.key(key),
            })
    }

    fn append(&self) -> Result<()> {
        let field = self.field();
        match (field.text(), &self.value) {
            (Some(text), Some(value)) => field.set(&(text + value.parse::<String>()?.as_str())),
            _ => field.append(&self.value),
        }
    }
}

fn double_limits() -> Result<()> {
    for container in object().containers() {
        for (resource, scale, unit) in [("cpu", 1000.0, "m"), ("memory", 1.0, "")] {
            let request: Option<Quantity> =
                container.at(["resources", "requests", resource]).get()?;
            if let Some(amount) = request.and_then(|request| request.value()) {
                let limit = format!("{}{unit}", (2.0 * amount * scale).round());
                container
                    .at(["resources", "limits", resource])
                    .set(&limit)?;
            }
        }
    }
    Ok(())
}

fn drop_fields() -> Result<()> {
    for container in object().containers() {
        container
            .set(&json!({ "name": container.name, "image": container.key("image").text() }))?;
    }
    Ok(())
}

fn edit_typed(directory: &str) -> Result<()> {
    #[derive(Default, Deserialize, serde::Serialize)]
    #[serde(rename_all = "camelCase")]
    struct Partial {
        #[serde(skip_serializing_if = "Option::is_none")]
        working_dir: Option<String>,
    }
    for container in object().containers() {
        container.update(|typed: &mut Partial| typed.working_dir = Some(directory.into()))?;
    }
    Ok(())
}

/// Stands in for `export!`, whose phases cannot depend on the settings.
struct Exports;

impl Guest for Exports {
    fn describe(settings: Option<String>) -> Result<String, String> {
        let guest = settings
            .as_deref()
            .and_then(|text| serde_json::from_str::<TestGuest>(text).ok());
        let module = Module {
            name: "test-guest".into(),
            summary: env!("CARGO_PKG_DESCRIPTION"),
            phases: match guest.map(|guest| guest.phase).unwrap_or_default() {
                Phase::Mutate => &["mutate"],
                Phase::Validate => &["validate"],
                Phase::Both => &["mutate", "validate"],
            },
        };
        module
            .describe::<TestGuest>(settings)
            .map_err(|error| error.to_string())
    }

    fn mutate() -> Result<bindings::Verdict, String> {
        run(TestGuest::behave)
    }

    fn validate() -> Result<bindings::Verdict, String> {
        run(TestGuest::behave)
    }
}

#[allow(unsafe_code)]
const _: () = {
    bindings::export_bindings!(Exports with_types_in bindings);
};
