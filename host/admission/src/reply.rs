//! An outcome as the AdmissionReview that the API server expects.

use std::borrow::Cow;
use std::collections::BTreeMap;

use base64::prelude::{BASE64_STANDARD, Engine};
use serde::Serialize;
use serde_json::json;
use wasmit_document::shortened;

use crate::{Conflict, Denial, Event, Outcome, Request, Shadow, Warning, annotation};

/// Past 4,096 characters in all, the API server cuts every warning short and drops the late ones.
const MAX_WARNINGS_CHARS: usize = 4000;
const MAX_WARNING_CHARS: usize = 600;
/// How many of a denial's fields its message lists. All of them are in the status's causes.
const LISTED_FIELDS: usize = 3;
/// How many conflicts an audit annotation lists.
const LISTED_CONFLICTS: usize = 32;

/// The whole reply, as JSON.
pub fn reply(request: &Request, outcome: &Outcome) -> String {
    let mut review = to_review(&Response {
        uid: &request.uid,
        allowed: outcome.is_allowed(),
        status: (!outcome.is_allowed()).then(|| denied(&outcome.denials)),
        warnings: warnings(&outcome.warnings),
        audit_annotations: audit_annotations(outcome),
    });
    if outcome.is_allowed() && !outcome.patch.is_empty() {
        // Encoded in place, since serde would search all of the Base64 for what to escape.
        review.truncate(review.len() - "}}".len());
        review.push_str(r#","patchType":"JSONPatch","patch":""#);
        BASE64_STANDARD.encode_string(outcome.patch.to_json(), &mut review);
        review.push_str(r#""}}"#);
    }
    review
}

/// A denial for a review that was not evaluated. An HTTP error instead would let the request
/// through a webhook with `failurePolicy: Ignore`.
pub fn refusal(uid: &str, code: u16, message: &str) -> String {
    let status = json!({"status": "Failure", "code": code, "message": printable(message)});
    to_review(&Response {
        uid,
        status: Some(status),
        ..Response::default()
    })
}

/// Whether a character could end a line, drive a terminal or reorder what is shown.
pub fn is_unprintable(c: char) -> bool {
    c.is_control() || matches!(c, '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
}

/// The text with an escape for each character that [`is_unprintable`].
pub fn printable(text: &str) -> Cow<'_, str> {
    if !text.contains(is_unprintable) {
        return Cow::Borrowed(text);
    }
    let mut escaped = String::with_capacity(text.len() + 8);
    for character in text.chars() {
        if is_unprintable(character) {
            escaped.extend(character.escape_default());
        } else {
            escaped.push(character);
        }
    }
    Cow::Owned(escaped)
}

#[derive(Default, Serialize)]
#[serde(rename_all = "camelCase")]
struct Response<'a> {
    uid: &'a str,
    allowed: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    status: Option<serde_json::Value>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    warnings: Vec<String>,
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    audit_annotations: BTreeMap<&'static str, String>,
}

fn to_review(response: &Response<'_>) -> String {
    #[derive(Serialize)]
    #[serde(rename_all = "camelCase")]
    struct Review<'a> {
        api_version: &'static str,
        kind: &'static str,
        response: &'a Response<'a>,
    }
    let review = Review {
        api_version: "admission.k8s.io/v1",
        kind: "AdmissionReview",
        response,
    };
    serde_json::to_string(&review).expect("strings and booleans always serialize")
}

fn denied(denials: &[Denial]) -> serde_json::Value {
    let line = |denial: &Denial| {
        let unmentioned: Vec<_> = denial
            .fields
            .iter()
            .map(String::as_str)
            .filter(|field| !denial.message.contains(field))
            .collect();
        let line = match unmentioned.len() {
            0 => denial.to_string(),
            count @ ..=LISTED_FIELDS => {
                format!("{denial} (at {})", unmentioned[..count].join(", "))
            }
            count => format!(
                "{denial} (at {} and {} more)",
                unmentioned[..LISTED_FIELDS].join(", "),
                count - LISTED_FIELDS
            ),
        };
        printable(&line).into_owned()
    };
    let causes = denials.iter().flat_map(|denial| {
        denial.fields.iter().map(|field| json!({"reason": "FieldValueForbidden", "field": field, "message": *denial.policy}))
    });
    let message = denials.iter().map(line).collect::<Vec<_>>().join("\n");
    let details = json!({"causes": causes.collect::<Vec<_>>()});
    json!({"status": "Failure", "reason": "Forbidden", "code": 403, "message": message, "details": details})
}

fn warnings(all: &[Warning]) -> Vec<String> {
    let mut sent = Vec::new();
    let mut chars = 0;
    for warning in all {
        let text = shortened(&printable(&warning.to_string()), MAX_WARNING_CHARS);
        chars += text.chars().count();
        if chars > MAX_WARNINGS_CHARS {
            sent.push(format!("and {} more warnings", all.len() - sent.len()));
            break;
        }
        sent.push(text);
    }
    sent
}

fn audit_annotations(outcome: &Outcome) -> BTreeMap<&'static str, String> {
    let mut annotations = BTreeMap::new();
    if !outcome.changes.is_empty() {
        annotations.insert("changes", annotation::summarize(&outcome.changes));
    }
    if !outcome.conflicts.is_empty() {
        annotations.insert("conflicts", json!(listed(&outcome.conflicts)).to_string());
    }
    let exemptions: BTreeMap<&str, &str> = (outcome.trace.iter())
        .filter_map(|event| match event {
            Event::Exempted {
                policy, exception, ..
            } => Some((&**policy, &**exception)),
            _ => None,
        })
        .collect();
    if !exemptions.is_empty() {
        annotations.insert("exceptions", json!(exemptions).to_string());
    }
    for Shadow {
        mode,
        changes,
        denials,
        conflicts,
    } in &outcome.shadows
    {
        let denials: Vec<_> = denials.iter().map(Denial::to_string).collect();
        let report = json!({"changes": annotation::by_policy(changes), "denials": denials, "conflicts": listed(conflicts)});
        annotations.insert(mode.as_str(), report.to_string());
    }
    annotations
}

fn listed(conflicts: &[Conflict]) -> Vec<String> {
    conflicts
        .iter()
        .take(LISTED_CONFLICTS)
        .map(Conflict::to_string)
        .collect()
}
