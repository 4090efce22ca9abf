//! What a policy says to people: denials, warnings and its log, each within bounds.

use wasmit_document::shortened;

use super::{Path, Place, Session};
use crate::{Failure, Verdict};

const MAX_MESSAGE_CHARS: usize = 4096;
const MAX_FIELDS: usize = 64;
const MAX_FIELD_CHARS: usize = 512;
const MAX_WARNINGS: usize = 32;
const MAX_WARNING_CHARS: usize = 1024;
const MAX_LOG_BYTES: usize = 16 << 10;

impl Session {
    pub fn deny(&mut self, message: &str, fields: &[Path]) -> Result<Verdict, Failure> {
        let mut names = Vec::new();
        for path in fields.iter().take(MAX_FIELDS) {
            if let Place::Object(field) = self.begin(path.origin, &path.steps)? {
                names.push(shortened(
                    &self.draft.describe(&field, &path.steps),
                    MAX_FIELD_CHARS,
                ));
            }
        }
        let message = if message.trim().is_empty() {
            "denied, with no reason given"
        } else {
            message
        };
        Ok(Verdict::Deny {
            message: shortened(message, MAX_MESSAGE_CHARS),
            fields: names,
        })
    }

    pub fn warn(&mut self, message: &str) {
        if self.warnings.len() < MAX_WARNINGS {
            self.warnings.push(shortened(message, MAX_WARNING_CHARS));
        }
    }

    /// Adds to the log. Once it is full the oldest half goes, since the end says why a run failed.
    pub fn print(&mut self, text: &str) {
        let last_bytes =
            |text: &str, count: usize| text.ceil_char_boundary(text.len().saturating_sub(count));
        self.log
            .push_str(&text[last_bytes(text, MAX_LOG_BYTES + 1)..]);
        if self.log.len() > MAX_LOG_BYTES {
            self.log
                .replace_range(..last_bytes(&self.log, MAX_LOG_BYTES / 2), "…");
        }
    }
}
