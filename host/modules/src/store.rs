//! The modules in use, by digest: each is compiled once, and freed with its last policy.

use std::collections::HashMap;
use std::sync::{Arc, Mutex, PoisonError, Weak};

use wasmit_registry::Registries;
use wasmit_sandbox::{Binary, Digest, Sandbox};

use crate::module::DescribedModule;
use crate::source::Source;

/// Locked while its module compiles, so that others who want that module wait for it.
type Slot = Arc<tokio::sync::Mutex<Weak<DescribedModule>>>;

pub(crate) struct Store {
    sandbox: Sandbox,
    pub registries: Registries,
    slots: Mutex<HashMap<Digest, Slot>>,
}

impl Store {
    pub(crate) fn new(sandbox: Sandbox, registries: Registries) -> Self {
        Self {
            sandbox,
            registries,
            slots: Mutex::default(),
        }
    }

    pub(crate) async fn load(&self, source: &Source) -> Result<Arc<DescribedModule>, String> {
        self.compile(source.fetch(&self.registries).await?).await
    }

    pub(crate) async fn compile(&self, binary: Binary) -> Result<Arc<DescribedModule>, String> {
        let digest = binary.digest();
        let slot = self.slot(digest);
        let mut slot = slot.lock().await;
        if let Some(module) = slot.upgrade() {
            return Ok(module);
        }
        let module = self
            .sandbox
            .load(binary)
            .await
            .map_err(|error| error.to_string())?;
        let module = Arc::new(DescribedModule::new(module, digest).await?);
        *slot = Arc::downgrade(&module);
        Ok(module)
    }

    pub(crate) fn len(&self) -> usize {
        self.slots_in_use().len()
    }

    fn slot(&self, digest: Digest) -> Slot {
        self.slots_in_use().entry(digest).or_default().clone()
    }

    fn slots_in_use(&self) -> std::sync::MutexGuard<'_, HashMap<Digest, Slot>> {
        let mut slots = self.slots.lock().unwrap_or_else(PoisonError::into_inner);
        slots.retain(|_, slot| {
            Arc::strong_count(slot) > 1
                || slot
                    .try_lock()
                    .is_ok_and(|module| module.strong_count() > 0)
        });
        slots
    }
}
