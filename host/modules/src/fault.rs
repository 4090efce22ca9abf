//! Why policies did not load.

use std::fmt;
use std::path::PathBuf;

use wasmit_admission::{SpecError, printable};
use wasmit_document::pointer::tokens;

use crate::manifest::{Document, Location, ManifestError};

/// Everything that is wrong, shown one fault to a line.
#[derive(Clone, Debug)]
pub struct LoadError {
    pub faults: Vec<Fault>,
    /// The manifests and modules that were read or missed. A change to one may mend a fault.
    pub files: Vec<PathBuf>,
}

impl std::error::Error for LoadError {}

impl From<Vec<SpecError>> for LoadError {
    fn from(errors: Vec<SpecError>) -> Self {
        Self {
            faults: errors.into_iter().map(Fault::from).collect(),
            files: Vec::new(),
        }
    }
}

impl fmt::Display for LoadError {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let lines: Vec<_> = self.faults.iter().map(Fault::to_string).collect();
        formatter.write_str(&lines.join("\n"))
    }
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Fault {
    /// None for a policy that came from no file.
    pub location: Option<Location>,
    /// The name of the policy or exception, if it is known.
    pub name: Option<String>,
    /// The field at fault as a JSON pointer, or empty.
    pub pointer: String,
    pub message: String,
}

impl Fault {
    pub(crate) fn in_document(document: &Document, error: SpecError) -> Self {
        let name = document
            .value
            .at(&["metadata", "name"])
            .and_then(|name| name.as_str());
        Self {
            location: Some(document.location(&error.pointer)),
            name: name.map(str::to_owned),
            ..error.into()
        }
    }

    /// The pointer as people write a field: `spec.reads[0].resource`.
    fn field(&self) -> String {
        let steps = tokens(&self.pointer).map(|token| match token.parse::<usize>() {
            Ok(index) => format!("[{index}]"),
            Err(_) => format!(".{token}"),
        });
        steps.collect::<String>().trim_start_matches('.').to_owned()
    }
}

impl From<SpecError> for Fault {
    fn from(error: SpecError) -> Self {
        Self {
            pointer: error.pointer,
            message: error.message,
            ..Self::default()
        }
    }
}

impl From<ManifestError> for Fault {
    fn from(error: ManifestError) -> Self {
        Self {
            location: Some(error.location),
            message: error.message,
            ..Self::default()
        }
    }
}

impl fmt::Display for Fault {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        if let Some(location) = &self.location {
            write!(formatter, "{location}: ")?;
        }
        for part in [self.name.as_deref().unwrap_or_default(), &self.field()] {
            if !part.is_empty() {
                write!(formatter, "{}: ", printable(part))?;
            }
        }
        // A message may be a module's, so its further lines must not pass for other faults.
        let lines: Vec<_> = self.message.lines().map(printable).collect();
        formatter.write_str(&lines.join("\n    "))
    }
}
