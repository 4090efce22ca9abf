//! The fields of a suite. Unknown ones are refused: a misspelt expectation would always pass.

use std::path::PathBuf;

use anyhow::{Result, anyhow, ensure};
use serde::de::{Error, IgnoredAny};
use serde::{Deserialize, Deserializer};
use wasmit_admission::object::text_at;
use wasmit_document::Value;
use wasmit_modules::manifest::Document;
use wasmit_modules::pointer_of;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct SuiteFile {
    #[serde(rename = "apiVersion")]
    _api_version: ApiVersion,
    #[serde(rename = "kind")]
    _kind: IgnoredAny,
    #[serde(default)]
    pub policies: Vec<Source>,
    #[serde(default)]
    pub context: Vec<Source>,
    #[serde(default)]
    pub cases: Vec<Case>,
}

impl SuiteFile {
    pub fn read(document: &Document) -> Result<Self> {
        let kind = text_at(&document.value, &["kind"]);
        ensure!(
            kind == "TestSuite",
            "{}: expected `kind: TestSuite`, as in a *.test.yaml file, and found {kind:?}",
            document.location("/kind")
        );
        serde_path_to_error::deserialize(serde_json::to_value(&document.value)?).map_err(|error| {
            let location = document.location(&pointer_of(error.path()));
            anyhow!("{location}: {}", error.inner())
        })
    }
}

#[derive(Deserialize)]
enum ApiVersion {
    #[serde(rename = "wasmit.dev/v1alpha1")]
    V1Alpha1,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub(super) struct Case {
    pub name: String,
    /// Replaces the suite's.
    pub policies: Option<Vec<Source>>,
    /// Adds to the suite's.
    #[serde(default)]
    pub context: Vec<Source>,
    pub object: Option<Source>,
    pub old: Option<Source>,
    #[serde(default)]
    pub sub_resource: String,
    pub namespace: Option<String>,
    pub user: Option<String>,
    #[serde(default)]
    pub groups: Vec<String>,
    pub expect: Option<Expectation>,
}

#[derive(Default, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Expectation {
    pub object: Option<Source>,
    pub patch: Option<json_patch::Patch>,
    #[serde(default, deserialize_with = "denial_text")]
    pub denied: Option<String>,
    pub warnings: Option<Vec<String>>,
}

/// `denied: true` is a natural guess, and would pass on a denial for any other reason.
fn denial_text<'de, D: Deserializer<'de>>(from: D) -> Result<Option<String>, D::Error> {
    let advice = "expected some of the denial's text; leave `denied` out to expect an admission";
    Option::deserialize(from).map_err(|_| D::Error::custom(advice))
}

#[derive(Deserialize)]
#[serde(try_from = "serde_json::Value")]
pub(super) enum Source {
    /// Relative to the suite.
    Path(PathBuf),
    Inline(Value),
}

impl TryFrom<serde_json::Value> for Source {
    type Error = &'static str;

    fn try_from(value: serde_json::Value) -> Result<Self, Self::Error> {
        match value {
            serde_json::Value::String(path) => Ok(Self::Path(path.into())),
            serde_json::Value::Object(_) => Ok(Self::Inline(Value::from(&value))),
            _ => Err("expected a path or an object"),
        }
    }
}
