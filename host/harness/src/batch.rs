//! Manifests that are applied together, and so are part of each other's context.

use std::sync::Arc;

use anyhow::{Result, ensure};
use wasmit_admission::PolicySet;
use wasmit_admission::object::text_at;
use wasmit_document::Value;

use crate::submission::is_request;
use crate::{Client, FileContext, Manifests, Simulator, Submission};

pub struct Batch {
    pub simulator: Simulator,
    pub(crate) client: Client,
    manifests: Manifests,
    stored: FileContext,
}

pub struct Entry {
    /// The file and line of the object.
    pub location: String,
    pub submission: Submission,
}

impl Batch {
    /// The input's definitions, Namespaces and objects that some policy may read join `context`
    /// after `objects`, and each replaces what it has under the same name.
    pub async fn new(
        policies: Arc<PolicySet>,
        mut manifests: Manifests,
        mut context: FileContext,
        mut objects: Vec<Value>,
        client: Client,
    ) -> Result<Self> {
        let mut namespaces = Vec::new();
        for item in manifests.replay()? {
            let (_, object) = item?;
            match text_at(&object, &["kind"]) {
                "CustomResourceDefinition" => objects.push(object),
                "Namespace" => namespaces.push(object),
                _ => {}
            }
        }
        context.extend(&objects, &client.namespace);
        let granted: Vec<_> = policies
            .policies()
            .iter()
            .flat_map(|policy| policy.reads())
            .collect();
        if !granted.is_empty() {
            for item in manifests.replay()? {
                let (_, object) = item?;
                let resource = context.catalog.resource_of(&object);
                if granted
                    .iter()
                    .any(|it| it.api_group == resource.group && it.resource == resource.plural)
                {
                    context.insert(&object, &client.namespace);
                }
            }
        }
        // Selectors see a Namespace as it is stored, with the labels that policies gave it.
        let simulator = Simulator::new(policies.clone(), context.clone());
        for namespace in namespaces {
            let admission = simulator
                .admit(&Submission::create(namespace, client.clone()))
                .await?;
            admission
                .admitted
                .iter()
                .for_each(|stored| context.insert(stored, ""));
        }
        Ok(Self {
            simulator: Simulator::new(policies, context),
            client,
            manifests,
            stored: FileContext::default(),
        })
    }

    /// Makes an UPDATE of each manifest that has a counterpart among these objects. It fails if
    /// none has, since nothing would be tested as an update.
    pub fn update_from(&mut self, stored: &[Value]) -> Result<()> {
        self.stored.catalog = self.simulator.context.catalog.clone();
        stored
            .iter()
            .for_each(|object| self.stored.insert(object, &self.client.namespace));
        let is_paired = self
            .entries()?
            .any(|entry| entry.is_ok_and(|it| it.submission.old.is_some()));
        ensure!(
            is_paired,
            "no old object has the kind, namespace and name of a manifest in the input"
        );
        Ok(())
    }

    pub fn is_empty(&self) -> bool {
        self.manifests.is_empty()
    }

    /// In the order of the input.
    pub fn entries(&mut self) -> Result<impl Iterator<Item = Result<Entry>>> {
        Ok(self.manifests.replay()?.map(|item| {
            let (location, object) = item?;
            let old = self.stored.counterpart(&object, &self.client.namespace);
            let old = old.filter(|_| !is_request(&object)).cloned();
            Ok(Entry {
                location,
                submission: Submission {
                    old,
                    ..Submission::create(object, self.client.clone())
                },
            })
        }))
    }
}
