//! Why an edit could not be made. No message holds a value, since it could be a Secret's.

use crate::{Field, MAX_FIELD_DEPTH, Value};

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum EditError {
    #[error("{field} is {found}, not {expected}")]
    WrongKind {
        field: Field,
        found: &'static str,
        expected: &'static str,
    },
    #[error("index {index} is past the end of {list}, which has {length} items")]
    PastTheEnd {
        list: Field,
        index: usize,
        length: usize,
    },
    #[error("{0} does not exist")]
    Missing(Field),
    #[error("cannot merge null into {0}; remove the field instead")]
    NullInMerge(Field),
    #[error("the object itself cannot be removed")]
    RemovesRoot,
    #[error("the edit goes more than {MAX_FIELD_DEPTH} levels deep")]
    TooDeep,
    #[error("the edit ran out of time")]
    OutOfTime,
    #[error("{0}")]
    InvalidPatch(&'static str),
    #[error("operation {index} of the JSON patch ({operation}): {cause}")]
    InOperation {
        index: usize,
        operation: String,
        cause: Box<EditError>,
    },
}

impl EditError {
    pub(crate) fn wrong_kind(field: &Field, found: &Value, expected: &'static str) -> Self {
        Self::WrongKind {
            field: field.clone(),
            found: found.kind(),
            expected,
        }
    }
}
