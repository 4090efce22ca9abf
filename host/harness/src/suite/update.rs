//! Writing what happened into a suite as what is expected.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use wasmit_admission::object::value;
use wasmit_document::Value;
use wasmit_modules::manifest::to_yaml;

use super::expectation::{
    compare_patch, compare_verdict, compare_warnings, denial_text, warning_texts,
};
use super::format::{Expectation, Source};
use super::{Suite, yaml_edit};
use crate::Prediction;

impl Suite {
    /// Changes only the expectations of a case that do not hold, and keeps their form. It gives
    /// the files that it wrote, and writes none unless the suite's text can take the change.
    pub(super) fn update(&self, index: usize, prediction: &Prediction) -> Result<Vec<PathBuf>> {
        let nothing = Expectation::default();
        let expect = self.file.cases[index].expect.as_ref();
        let is_new = expect.is_none();
        let expect = expect.unwrap_or(&nothing);
        let (mut edits, mut files) = (Vec::new(), Vec::new());
        if compare_verdict(expect.denied.as_deref(), prediction).is_some() {
            let first = denial_text(prediction).lines().next().map(Value::from);
            edits.push(("denied", first));
        }
        if prediction.is_allowed() {
            edits.extend(self.object_edits(expect, is_new, prediction, &mut files)?);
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
        if !edits.is_empty() {
            let text = fs::read_to_string(&self.path).context("--update needs a suite in UTF-8")?;
            files.push((
                self.path.clone(),
                yaml_edit::edit_expectation(&text, index, &edits)?,
            ));
        }
        write_all(files)
    }

    /// An expected object that has a file of its own goes into `files`.
    fn object_edits(
        &self,
        expect: &Expectation,
        is_new: bool,
        prediction: &Prediction,
        files: &mut Vec<(PathBuf, String)>,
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
                files.push((self.resolve(path), to_yaml(object)));
            }
            // A file that is also an input, or another case's expectation, has to stay as it is.
            (Some(_), _) => edits.push(("object", admitted)),
            (None, _) if expect.patch.is_some() || !(is_new || expect.denied.is_some()) => {}
            (None, _) if admission.is_changed() => edits.push(("object", admitted)),
            (None, _) => edits.push(("patch", patch)),
        }
        Ok(edits)
    }

    /// However its path is spelt, and also as part of a folder.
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
        let real = |path: &Path| {
            let path = self.resolve(path);
            path.canonicalize().unwrap_or(path)
        };
        let file = real(path);
        let is_use = |source: &&Source| matches!(source, Source::Path(other) if file.starts_with(real(other)));
        sources.filter(is_use).count()
    }
}

fn write_all(files: Vec<(PathBuf, String)>) -> Result<Vec<PathBuf>> {
    let mut written = Vec::<PathBuf>::new();
    for (path, text) in files {
        fs::write(&path, text).with_context(|| {
            let done = written
                .iter()
                .map(|it| format!("wrote {}, but ", it.display()));
            format!(
                "{}cannot write {}",
                done.collect::<String>(),
                path.display()
            )
        })?;
        written.push(path);
    }
    Ok(written)
}
