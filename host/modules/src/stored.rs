//! Resources as a cluster stores them: read as strictly as files, with no place in a file to name.

use wasmit_admission::{Exception, SpecError};
use wasmit_api::{WasmPolicyExceptionSpec, WasmPolicySpec};
use wasmit_document::Value;

use crate::LoadError;
use crate::resource::{Resource, Spec};

/// The spec of a `WasmPolicy` object.
pub fn read_policy(object: &Value) -> Result<WasmPolicySpec, LoadError> {
    match read(object)? {
        (_, Spec::Policy(Some(spec))) => Ok(spec),
        _ => Err(wrong_kind().into()),
    }
}

/// A `WasmPolicyException` object, ready to match, and its spec.
pub fn read_exception(object: &Value) -> Result<(Exception, WasmPolicyExceptionSpec), LoadError> {
    match read(object)? {
        (name, Spec::Exception(Some(spec))) => {
            let exception = Exception::new(&name, &spec).map_err(|error| vec![error])?;
            Ok((exception, spec))
        }
        _ => Err(wrong_kind().into()),
    }
}

fn read(object: &Value) -> Result<(String, Spec), Vec<SpecError>> {
    let resource = Resource::read(object).map_err(|error| vec![error])?;
    let Resource { name, spec, faults } = resource.ok_or_else(wrong_kind)?;
    if faults.is_empty() {
        Ok((name, spec))
    } else {
        Err(faults)
    }
}

fn wrong_kind() -> Vec<SpecError> {
    vec![SpecError::new("/kind", "the object is of another kind")]
}
