//! Comparing what happened with what a case expects.

use anyhow::{Context, Result};
use wasmit_document::{Value, apply_difference};

use super::Suite;
use super::format::{Expectation, Source};
use crate::{Admission, Prediction, yaml_diff};

/// One way in which a case failed.
pub struct Problem {
    pub message: String,
    /// From the expected object to the actual one. May be empty.
    pub diff: String,
}

impl Problem {
    pub(super) fn new(message: impl Into<String>) -> Self {
        Self {
            message: message.into(),
            diff: String::new(),
        }
    }
}

impl Suite {
    pub(super) fn compare(&self, expect: &Expectation, prediction: &Prediction) -> Vec<Problem> {
        let mut problems = Vec::from_iter(compare_verdict(expect.denied.as_deref(), prediction));
        // With the wrong verdict, a diff of the object would only be noise.
        if problems.is_empty() {
            problems.extend(
                expect
                    .object
                    .as_ref()
                    .and_then(|it| self.compare_object(it, &prediction.object)),
            );
            problems.extend(
                expect
                    .patch
                    .as_ref()
                    .and_then(|it| compare_patch(it, &prediction.object)),
            );
        }
        problems.extend(
            expect
                .warnings
                .as_ref()
                .and_then(|it| compare_warnings(it, prediction)),
        );
        problems
    }

    pub(super) fn compare_object(
        &self,
        expected: &Source,
        admission: &Admission,
    ) -> Option<Problem> {
        difference("the object", self.object(expected), admission)
    }
}

/// Every denial, one to a line.
pub(super) fn denial_text(prediction: &Prediction) -> String {
    let denials = prediction.admissions().flat_map(Admission::denials);
    denials
        .map(ToString::to_string)
        .collect::<Vec<_>>()
        .join("\n")
}

/// A warning about both a workload and its Pod counts once.
pub(super) fn warning_texts(prediction: &Prediction) -> Vec<String> {
    let mut texts = Vec::new();
    for text in prediction
        .admissions()
        .flat_map(Admission::warnings)
        .map(ToString::to_string)
    {
        if !texts.contains(&text) {
            texts.push(text);
        }
    }
    texts
}

pub(super) fn compare_verdict(expected: Option<&str>, prediction: &Prediction) -> Option<Problem> {
    let actual = denial_text(prediction);
    let message = match (expected, prediction.is_allowed()) {
        (None, true) => return None,
        (Some(part), false) if actual.contains(part) => return None,
        (None, false) => format!("expected it to be admitted, and it was denied:\n{actual}"),
        (Some(part), true) => format!("expected a denial with {part:?}, and it was admitted"),
        (Some(part), false) => format!("expected a denial with {part:?}, and got:\n{actual}"),
    };
    Some(Problem::new(message.replace('\n', "\n  ")))
}

/// Any patch with the same effect passes, so that a suite does not depend on how edits are spelt.
pub(super) fn compare_patch(
    expected: &json_patch::Patch,
    admission: &Admission,
) -> Option<Problem> {
    let patched = || {
        let mut object = serde_json::to_value(&admission.submitted)?;
        json_patch::patch(&mut object, expected).with_context(|| {
            format!(
                "the actual patch is {}, and the expected one does not apply",
                admission.patch().to_json()
            )
        })?;
        Ok(Value::from(&object))
    };
    difference("the patch's effect", patched(), admission)
}

fn difference(subject: &str, expected: Result<Value>, admission: &Admission) -> Option<Problem> {
    let actual = admission.admitted.as_ref().unwrap_or(&Value::Null);
    let expected = match expected {
        Ok(expected) if expected == *actual => return None,
        Ok(expected) => expected,
        Err(error) => return Some(Problem::new(format!("{error:#}"))),
    };
    // Rebuilt from the actual object, so that the order of keys makes no difference in the diff.
    let expected = apply_difference(actual, actual, &expected).unwrap_or(expected);
    Some(Problem {
        message: format!("{subject} differs (- expected, + actual):"),
        diff: yaml_diff(&expected, actual),
    })
}

pub(super) fn compare_warnings(expected: &[String], prediction: &Prediction) -> Option<Problem> {
    let actual = warning_texts(prediction);
    let missing = expected
        .iter()
        .filter(|part| !actual.iter().any(|text| text.contains(*part)));
    let unexpected = actual
        .iter()
        .filter(|text| !expected.iter().any(|part| text.contains(part)));
    let lines = missing
        .map(|part| format!("-{part}\n"))
        .chain(unexpected.map(|text| format!("+{text}\n")));
    let diff = lines.collect::<String>();
    let message = "the warnings differ (- missing, + unexpected):".to_owned();
    (!diff.is_empty()).then_some(Problem { message, diff })
}
