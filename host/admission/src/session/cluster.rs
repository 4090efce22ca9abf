//! The `cluster` interface: other objects, as far as a policy's `reads` grants them.

use wasmit_api::ReadGrant;
use wasmit_document::Value;

use super::{Place, Session};
use crate::matching::{Globs, check_selector};
use crate::object::metadata;
use crate::{Failure, SpecError, selects};

#[derive(Clone)]
pub(crate) struct Grant {
    pub spec: ReadGrant,
    namespaces: Globs,
}

impl Grant {
    pub fn new(spec: &ReadGrant, index: usize) -> Result<Self, SpecError> {
        let pointer = format!("/spec/reads/{index}");
        let is_plain =
            |name: &str| !name.contains(|c: char| c == '*' || c == '/' || c.is_uppercase());
        if spec.resource.is_empty() || !is_plain(&spec.resource) || !is_plain(&spec.api_group) {
            return Err(SpecError::new(
                pointer,
                "a read names one API group and one lower-case plural, such as configmaps",
            ));
        }
        check_selector(&spec.selector, &format!("{pointer}/selector"))?;
        Ok(Self {
            spec: spec.clone(),
            namespaces: Globs::new(&spec.namespaces),
        })
    }

    fn covers_namespace(&self, namespace: &str) -> bool {
        self.namespaces.is_empty() || self.namespaces.matches(namespace)
    }
}

impl Session {
    pub fn find(
        &mut self,
        api_group: &str,
        resource: &str,
        namespace: Option<&str>,
        name: &str,
    ) -> Result<Result<Option<u32>, String>, Failure> {
        self.count_call()?;
        let is_the_one =
            |object: &Value| metadata(object, "namespace") == namespace.unwrap_or_default();
        let found = self.granted_objects(api_group, resource, namespace, Some(name));
        Ok(found.map(|objects| {
            objects
                .into_iter()
                .find(is_the_one)
                .map(|object| self.hand_out(Place::Fixed(Some(object))))
        }))
    }

    pub fn find_all(
        &mut self,
        api_group: &str,
        resource: &str,
        namespace: Option<&str>,
    ) -> Result<Result<Vec<u32>, String>, Failure> {
        self.count_call()?;
        Ok(self
            .granted_objects(api_group, resource, namespace, None)
            .map(|mut objects| {
                objects.sort_by(|left, right| sort_key(left).cmp(&sort_key(right)));
                objects
                    .into_iter()
                    .map(|object| self.hand_out(Place::Fixed(Some(object))))
                    .collect()
            }))
    }

    fn granted_objects(
        &self,
        api_group: &str,
        resource: &str,
        namespace: Option<&str>,
        name: Option<&str>,
    ) -> Result<Vec<Value>, String> {
        let grants: Vec<_> = (self.policy.grants.iter())
            .filter(|grant| grant.spec.api_group == api_group && grant.spec.resource == resource)
            .filter(|grant| namespace.is_none_or(|namespace| grant.covers_namespace(namespace)))
            .collect();
        if grants.is_empty() {
            let namespaces = namespace
                .map(|namespace| format!(", namespaces: [{namespace:?}]"))
                .unwrap_or_default();
            return Err(format!(
                "the policy may not read that: add {{apiGroup: {api_group:?}, resource: {resource:?}{namespaces}}} to its spec.reads"
            ));
        }
        let mut objects = self
            .surroundings
            .context
            .objects(api_group, resource, namespace, name)?;
        objects.retain(|object| {
            grants.iter().any(|grant| {
                grant.covers_namespace(metadata(object, "namespace"))
                    && selects(&grant.spec.selector, object)
            })
        });
        Ok(objects)
    }
}

fn sort_key(object: &Value) -> (&str, &str) {
    (metadata(object, "namespace"), metadata(object, "name"))
}
