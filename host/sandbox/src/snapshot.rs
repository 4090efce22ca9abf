//! Runs a component's start-up once, at build time, so that every run begins where it ended.

use wasmit_admission::Failure;
use wasmtime::Store;
use wasmtime::component::{Component, Instance, Lift};
use wasmtime_wizer::{ComponentInstanceState, Wizer};

use crate::guest::Guest;
use crate::{ModuleError, Options, Sandbox, failure};

/// The component with its memory and globals as instantiating it leaves them. Start-up has the
/// limits of `describe`, and no review to read. The guest has to drop, in each run, the WASI handles
/// and random state that it took then.
///
/// This compiles in the calling process, so it is for the user's own code.
pub async fn snapshot(component: &[u8]) -> Result<Vec<u8>, SnapshotError> {
    let Sandbox(shared) = Sandbox::new(Options::default())?;
    let wizer = Wizer::new();
    let (context, instrumented) = wizer
        .instrument_component(component)
        .map_err(ModuleError::invalid)?;
    let instrumented =
        Component::new(&shared.engine, instrumented).map_err(ModuleError::invalid)?;

    let mut store = Guest::store(&shared.engine, None);
    let allowed = store.data().deadline - std::time::Instant::now();
    let ticking = shared.ticker.tick();
    let instance = shared
        .linker_for(&instrumented)
        .instantiate_async(&mut store, &instrumented)
        .await;
    let instance = instance.map_err(|error| failure::explain(&error, store.data(), allowed))?;
    drop(ticking);
    store.epoch_deadline_callback(|_| Ok(wasmtime::UpdateDeadline::Continue(1)));
    store.set_hostcall_fuel(usize::MAX);

    let mut started = Started { store, instance };
    Ok(wizer
        .snapshot_component(&context, &mut started)
        .await
        .map_err(ModuleError::invalid)?)
}

#[derive(Debug, thiserror::Error)]
pub enum SnapshotError {
    #[error(transparent)]
    Sandbox(#[from] crate::StartError),
    #[error(transparent)]
    Module(#[from] ModuleError),
    #[error(transparent)]
    StartUp(#[from] Failure),
}

/// Wizer has such a type too, behind a feature that would bring in most of wasmtime's others.
struct Started {
    store: Store<Guest>,
    instance: Instance,
}

impl Started {
    async fn call<T: Lift + 'static>(&mut self, interface: &str, name: &str) -> T {
        let Self { store, instance } = self;
        let interface = instance.get_export_index(&mut *store, None, interface);
        let index = instance.get_export_index(&mut *store, interface.as_ref(), name);
        let getter = instance
            .get_typed_func::<(), (T,)>(&mut *store, index.expect("Wizer added the export"));
        let answer = getter
            .expect("Wizer knows its type")
            .call_async(store, ())
            .await;
        answer.expect("Wizer's getters only load").0
    }
}

impl ComponentInstanceState for Started {
    async fn call_func_ret_list_u8(
        &mut self,
        interface: &str,
        name: &str,
        contents: impl FnOnce(&[u8]) + Send,
    ) {
        contents(&self.call::<Vec<u8>>(interface, name).await);
    }

    async fn call_func_ret_s32(&mut self, interface: &str, name: &str) -> i32 {
        self.call(interface, name).await
    }

    async fn call_func_ret_s64(&mut self, interface: &str, name: &str) -> i64 {
        self.call(interface, name).await
    }

    async fn call_func_ret_f32(&mut self, interface: &str, name: &str) -> u32 {
        self.call::<f32>(interface, name).await.to_bits()
    }

    async fn call_func_ret_f64(&mut self, interface: &str, name: &str) -> u64 {
        self.call::<f64>(interface, name).await.to_bits()
    }
}
