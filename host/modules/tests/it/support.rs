//! A folder of policies, and reviews against them.

use std::path::{Path, PathBuf};
use std::sync::{Arc, LazyLock};
use std::time::Duration;

use serde_json::{Value, json};
use tempfile::TempDir;
use wasmit_admission::{
    Event, Failure, NoContext, Options, Outcome, Phase, PolicySet, Request, RunResult, admit,
};
use wasmit_modules::{Loader, LoaderOptions, manifest};

/// Shared, so that the test guest is compiled once and its slots are used again and again.
pub static LOADER: LazyLock<Loader> = LazyLock::new(|| {
    loader(LoaderOptions {
        large_pool: true,
        ..options()
    })
});

pub fn options() -> LoaderOptions {
    LoaderOptions {
        cache_dir: Some(Path::new(env!("CARGO_TARGET_TMPDIR")).join("cache")),
        ..LoaderOptions::default()
    }
}

pub fn loader(options: LoaderOptions) -> Loader {
    Loader::new(options).unwrap()
}

pub struct Folder(TempDir);

impl Folder {
    pub fn new() -> Self {
        Self(TempDir::new().unwrap())
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn write(&self, name: &str, content: impl AsRef<[u8]>) -> PathBuf {
        let path = self.path(name);
        std::fs::create_dir_all(path.parent().unwrap()).unwrap();
        std::fs::write(&path, content).unwrap();
        path
    }

    /// The policies, or the error with this folder left out of its paths.
    pub async fn load(&self, loader: &Loader) -> Result<PolicySet, String> {
        let loaded = loader.load_paths(&[self.path("")]).await;
        loaded.map(|loaded| loaded.set).map_err(|error| {
            error
                .to_string()
                .replace(self.path("").to_str().unwrap(), "")
        })
    }
}

pub fn policy(name: &str, spec: Value) -> String {
    let policy = json!({"apiVersion": "wasmit.dev/v1alpha1", "kind": "WasmPolicy", "metadata": {"name": name}, "spec": spec});
    format!("{policy}\n")
}

/// A policy of the test guest. Unless `spec` says otherwise, it has time to spare on a busy machine.
pub fn guest(name: &str, settings: Value, mut spec: Value) -> String {
    spec["module"] = json!(wasmit_testkit::test_guest());
    spec["settings"] = settings;
    if spec["limits"]["timeout"].is_null() {
        spec["limits"]["timeout"] = json!("20s");
    }
    policy(name, spec)
}

pub async fn load(loader: &Loader, manifests: &str) -> PolicySet {
    let documents: Vec<_> = manifest::from_reader("inline", manifests.as_bytes())
        .map(Result::unwrap)
        .collect();
    loader
        .load_documents(&documents)
        .await
        .unwrap_or_else(|error| panic!("{error}"))
        .set
}

pub fn request(resource: &str, object: Value) -> Arc<Request> {
    let request = json!({
        "uid": "1", "operation": "CREATE", "namespace": "default", "kind": {"kind": object["kind"]},
        "resource": {"group": "", "version": "v1", "resource": resource}, "object": object,
    });
    Arc::new(Request::from_value(&(&request).into()).unwrap())
}

pub fn pod() -> Arc<Request> {
    let containers = json!([{"name": "app", "image": "nginx"}]);
    request(
        "pods",
        json!({"apiVersion": "v1", "kind": "Pod", "metadata": {"name": "web"}, "spec": {"containers": containers}}),
    )
}

pub fn review_options() -> Options {
    Options::new(Arc::new(NoContext), Duration::from_secs(29))
}

pub async fn mutate(set: &PolicySet, request: &Arc<Request>) -> Outcome {
    admit(set, Phase::Mutate, request, &review_options()).await
}

/// One policy of the test guest, on a pod.
pub async fn run_guest(settings: Value, spec: Value) -> Outcome {
    mutate(
        &load(&LOADER, &guest("guest", settings, spec)).await,
        &pod(),
    )
    .await
}

pub fn failure(outcome: &Outcome) -> Option<Failure> {
    outcome.trace.iter().find_map(|event| match event {
        Event::Ran(run) => match &run.result {
            RunResult::Failed(failure) => Some(failure.clone()),
            _ => None,
        },
        _ => None,
    })
}

pub fn warnings(outcome: &Outcome) -> Vec<&str> {
    outcome
        .warnings
        .iter()
        .map(|warning| warning.message.as_str())
        .collect()
}

#[track_caller]
pub fn assert_has(text: &str, part: &str) {
    assert!(text.contains(part), "expected {part:?} in {text:?}");
}
