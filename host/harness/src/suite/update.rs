//! Writing what happened into a suite as what is expected.

use std::fs;
use std::path::Path;

use anyhow::{Context, Result};
use wasmit_document::Value;
use wasmit_modules::manifest::to_yaml;

use super::expectation::{
    compare_patch, compare_verdict, compare_warnings, denial_text, warning_texts,
};
use super::format::{Expectation, Source};
use super::{Suite, yaml_edit};
use crate::Prediction;
use crate::object::value;

impl Suite {
    /// Changes only the expectations of a case that do not hold, and keeps their form.
    pub(super) fn update(&self, index: usize, prediction: &Prediction) -> Result<()> {
        let nothing = Expectation::default();
        let expect = self.file.cases[index].expect.as_ref();
        let is_new = expect.is_none();
        let expect = expect.unwrap_or(&nothing);
        let mut edits = Vec::new();
        if compare_verdict(expect.denied.as_deref(), prediction).is_some() {
            let first = denial_text(prediction).lines().next().map(Value::from);
            edits.push(("denied", first));
        }
        if prediction.is_allowed() {
            edits.extend(self.object_edits(expect, is_new, prediction)?);
        } else {
            edits.extend([("object", None), ("patch", None)]);
        }
        let warnings = warning_texts(prediction);
        let are_stale = |expected: &Vec<_>| compare_warnings(expected, prediction).is_some();
        if expect
            .warnings
            .as_ref()
            .map_or(is_new && !warnings.is_empty(), are_stale)
        {
            edits.push(("warnings", Some(value!(warnings))));
        }
        let text = fs::read_to_string(&self.path).context("--update needs a suite in UTF-8")?;
        write(
            &self.path,
            &yaml_edit::edit_expectation(&text, index, &edits)?,
        )
    }

    fn object_edits(
        &self,
        expect: &Expectation,
        is_new: bool,
        prediction: &Prediction,
    ) -> Result<Vec<(&'static str, Option<Value>)>> {
        let admission = &prediction.object;
        let admitted = admission.admitted.clone();
        let patch = Some(Value::parse(&admission.patch().to_json())?);
        let mut edits = Vec::new();
        if expect
            .patch
            .as_ref()
            .is_some_and(|it| compare_patch(it, admission).is_some())
        {
            edits.push(("patch", patch.clone()));
        }
        match (&expect.object, &admitted) {
            (Some(source), _) if self.compare_object(source, admission).is_none() => {}
            (Some(Source::Path(path)), Some(object)) if self.uses_of(path) == 1 => {
                write(&self.resolve(path), &to_yaml(object))?;
            }
            // A file that is also an input, or another case's expectation, has to stay as it is.
            (Some(_), _) => edits.push(("object", admitted)),
            (None, _) if expect.patch.is_some() || !(is_new || expect.denied.is_some()) => {}
            (None, _) if admission.is_changed() => edits.push(("object", admitted)),
            (None, _) => edits.push(("patch", patch)),
        }
        Ok(edits)
    }

    fn uses_of(&self, path: &Path) -> usize {
        let of_cases = self.file.cases.iter().flat_map(|case| {
            let expected = case.expect.iter().flat_map(|expect| &expect.object);
            case.object
                .iter()
                .chain(&case.old)
                .chain(&case.context)
                .chain(expected)
        });
        let sources = self.file.context.iter().chain(of_cases);
        sources.filter(|source| matches!(source, Source::Path(other) if self.resolve(other) == self.resolve(path))).count()
    }
}

fn write(path: &Path, text: &str) -> Result<()> {
    fs::write(path, text).with_context(|| format!("cannot write {}", path.display()))
}
