//! The policies and exceptions that some manifests declare, checked as far as needs no module.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use wasmit_admission::{Exception, SpecError};
use wasmit_api::{WasmPolicyExceptionSpec, WasmPolicySpec};

use crate::Fault;
use crate::manifest::{self, Document, Location};
use crate::resource::{Resource, Spec};
use crate::spelling::did_you_mean;

#[derive(Default)]
pub(crate) struct Roster {
    pub policies: Declarations<WasmPolicySpec>,
    exceptions: Declarations<WasmPolicyExceptionSpec>,
    pub faults: Vec<Fault>,
    pub files: Vec<PathBuf>,
}

impl Roster {
    pub(crate) fn read(paths: &[PathBuf]) -> Self {
        let mut roster = Self::default();
        match manifest::files(paths) {
            Ok(files) => files
                .iter()
                .for_each(|file| roster.add_file(file, paths.contains(file))),
            Err(error) => roster.faults.push(error.into()),
        }
        roster
    }

    fn add_file(&mut self, file: &Path, is_named: bool) {
        let is_suite = file
            .file_stem()
            .is_some_and(|stem| stem.as_encoded_bytes().ends_with(b".test"));
        if is_suite && !is_named {
            return;
        }
        self.files.push(file.to_owned());
        let fault = |message: &str| Fault {
            location: Some(Location::of_file(file)),
            message: message.to_owned(),
            ..Fault::default()
        };
        if file
            .extension()
            .is_some_and(|extension| extension == "wasm")
        {
            return self.faults.push(fault(
                "expected a WasmPolicy manifest; name this file in its spec.module",
            ));
        }
        let count = |roster: &Self| {
            roster.policies.list.len() + roster.exceptions.list.len() + roster.faults.len()
        };
        let before = count(self);
        match manifest::read(file) {
            Ok(documents) => documents.for_each(|document| match document {
                Ok(document) => self.add(document),
                Err(error) => self.faults.push(error.into()),
            }),
            Err(error) => self.faults.push(error.into()),
        }
        if is_named && count(self) == before {
            self.faults
                .push(fault("the file holds no WasmPolicy or WasmPolicyException"));
        }
    }

    pub(crate) fn add(&mut self, document: Document) {
        for document in document.items() {
            let errors = match Resource::read(&document.value) {
                Ok(None) => continue,
                Ok(Some(Resource {
                    name,
                    spec,
                    mut faults,
                })) => {
                    faults.extend(match spec {
                        Spec::Policy(spec) => self.policies.declare(name, spec, &document),
                        Spec::Exception(spec) => self.exceptions.declare(name, spec, &document),
                    });
                    faults
                }
                Err(error) => vec![error],
            };
            self.faults.extend(
                errors
                    .into_iter()
                    .map(|error| Fault::in_document(&document, error)),
            );
        }
    }

    /// Call it once every document is in, since an exception may come before its policies.
    pub(crate) fn exceptions(&mut self) -> Vec<Arc<Exception>> {
        let mut exceptions = Vec::new();
        for Declared {
            name,
            spec,
            document,
        } in &self.exceptions.list
        {
            let mut errors: Vec<_> = self.unknown_policies(spec).collect();
            match Exception::new(name, spec) {
                Ok(exception) => exceptions.push(Arc::new(exception)),
                Err(error) => errors.push(error),
            }
            self.faults.extend(
                errors
                    .into_iter()
                    .map(|error| Fault::in_document(document, error)),
            );
        }
        exceptions
    }

    fn unknown_policies(&self, spec: &WasmPolicyExceptionSpec) -> impl Iterator<Item = SpecError> {
        let known = &self.policies.first_by_name;
        let named = spec.policies.iter().enumerate();
        named
            .filter(|(_, name)| !wasmit_api::is_glob(name) && !known.contains_key(*name))
            .map(|(index, name)| {
                let hint = did_you_mean(name, known.keys().map(String::as_str));
                SpecError::new(
                    format!("/spec/policies/{index}"),
                    format!("no policy is named {name:?}{hint}"),
                )
            })
    }
}

/// The resources of one kind.
#[derive(Default)]
pub(crate) struct Declarations<S> {
    pub list: Vec<Declared<S>>,
    /// Also those whose spec is at fault, so that one mistake does not cause further faults.
    first_by_name: HashMap<String, Document>,
}

pub(crate) struct Declared<S> {
    pub name: String,
    pub spec: S,
    pub document: Document,
}

impl<S> Declarations<S> {
    fn declare(&mut self, name: String, spec: Option<S>, document: &Document) -> Option<SpecError> {
        const NAME: &str = "/metadata/name";
        self.list.extend(spec.map(|spec| Declared {
            name: name.clone(),
            spec,
            document: document.clone(),
        }));
        if let Some(first) = self.first_by_name.get(&name).filter(|_| !name.is_empty()) {
            return Some(SpecError::new(
                NAME,
                format!("the name is already used at {}", first.location(NAME)),
            ));
        }
        self.first_by_name.insert(name, document.clone());
        None
    }
}
