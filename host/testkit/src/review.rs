//! AdmissionReviews, and replies held to what the API server demands of them.

use base64::prelude::{BASE64_STANDARD, Engine};
use serde_json::Value;

use crate::{Response, repository};

/// A review from `testdata/reviews`, by its name without `.json`.
pub fn recorded_review(name: &str) -> Value {
    let path = repository().join(format!("testdata/reviews/{name}.json"));
    let text = std::fs::read(&path).unwrap_or_else(|error| panic!("{}: {error}", path.display()));
    serde_json::from_slice(&text).expect("a recorded review is JSON")
}

#[derive(Debug)]
pub struct Reply {
    /// The review's `response`.
    pub response: Value,
    /// Decoded, and `[]` if there is none.
    pub patch: Value,
    /// The request's object, with the patch applied strictly.
    pub object: Value,
}

impl Reply {
    /// Panics on anything that the API server would count as a failed call.
    #[track_caller]
    pub fn new(review: &Value, http: &Response) -> Self {
        let mut body = http.object();
        assert_eq!(body["apiVersion"], "admission.k8s.io/v1");
        assert_eq!(body["kind"], "AdmissionReview");
        let response = body["response"].take();
        assert_eq!(response["uid"], review["request"]["uid"]);
        let mut object = review["request"]["object"].clone();
        let mut patch = Value::Array(Vec::new());
        if let Some(encoded) = response["patch"].as_str() {
            assert_eq!(response["patchType"], "JSONPatch");
            assert_eq!(response["allowed"], true, "a denial has a patch");
            let text = BASE64_STANDARD.decode(encoded).expect("a patch is base64");
            patch = serde_json::from_slice(&text).expect("a patch is JSON");
            let operations: json_patch::Patch = serde_json::from_slice(&text).expect("RFC 6902");
            json_patch::patch(&mut object, &operations).expect("the patch applies");
        } else {
            assert_eq!(response.get("patchType"), None);
        }
        Self {
            response,
            patch,
            object,
        }
    }

    pub fn is_allowed(&self) -> bool {
        self.response["allowed"] == true
    }

    /// The message of a denial.
    #[track_caller]
    pub fn denial(&self) -> &str {
        assert!(
            !self.is_allowed(),
            "the request was admitted: {}",
            self.response
        );
        self.response["status"]["message"]
            .as_str()
            .expect("a denial has a message")
    }

    pub fn warnings(&self) -> Vec<&str> {
        let warnings = self.response["warnings"].as_array().into_iter().flatten();
        warnings.filter_map(Value::as_str).collect()
    }
}
