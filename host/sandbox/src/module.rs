//! A linked component, and one call of it in a fresh instance.

use std::sync::Arc;
use std::time::Instant;

use futures::future::BoxFuture;
use tokio::sync::Semaphore;
use tokio::time::timeout_at;
use wasmit_admission::{Failure, Phase, Program, Session, Verdict};
use wasmtime::component::{Component, ComponentExportIndex, Instance};
use wasmtime::{Store, Trap};

use crate::guest::Guest;
use crate::imports::{Policy, PolicyPre, types};
use crate::pool::{Footprint, MAX_TABLE_ELEMENTS, MAX_WEIGHT, TABLES_PER_SLOT};
use crate::{ModuleError, Sandbox, failure, quantity};

const WASM_PAGE: u64 = 64 << 10;

/// Compiled and linked. Cheap to clone, and its code is freed with the last clone and runner.
#[derive(Clone)]
pub struct Module(Arc<Linked>);

struct Linked {
    sandbox: Sandbox,
    linked: PolicyPre<Guest>,
    mutate: ComponentExportIndex,
    validate: ComponentExportIndex,
    footprint: Footprint,
    runs_per_policy: usize,
}

impl Module {
    pub(crate) fn new(sandbox: Sandbox, component: &Component) -> Result<Self, ModuleError> {
        let linked = sandbox
            .0
            .linker_for(component)
            .instantiate_pre(component)
            .and_then(PolicyPre::new)
            .map_err(|error| {
                ModuleError::NotAPolicy(format!(
                    "the component does not fit wasmit:policy@0.1 and WASI 0.2: {error:#}"
                ))
            })?;
        let export = |name| {
            component
                .get_export_index(None, name)
                .expect("linking found the exports")
        };
        let footprint = footprint(component).map_err(ModuleError::Invalid)?;
        if !sandbox.0.pool.fits(footprint) {
            let memory = quantity(footprint.memory);
            return Err(ModuleError::Invalid(format!(
                "it needs {memory} to start, more than the host's memory budget"
            )));
        }
        let runs_per_policy = sandbox.0.pool.runs_per_policy(footprint);
        let (mutate, validate) = (export("mutate"), export("validate"));
        Ok(Self(Arc::new(Linked {
            sandbox,
            linked,
            mutate,
            validate,
            footprint,
            runs_per_policy,
        })))
    }

    /// The size of its largest memory at the start. Under a lower limit no run can succeed.
    pub fn initial_memory(&self) -> usize {
        self.0.footprint.memory
    }

    /// Calls `describe`, and gives what it returned: a description in JSON, or a refusal.
    pub async fn describe(
        &self,
        settings: Option<String>,
    ) -> Result<Result<String, String>, Failure> {
        let describe = async |store: &mut Store<Guest>, instance: Instance| {
            // This also checks the types of the other exports, before any review depends on them.
            Policy::new(&mut *store, &instance)?
                .call_describe(store, settings.as_ref())
                .await
        };
        let (_, answer) = self.runner().call(None, describe).await;
        Ok(answer?.map_err(failure::abridged))
    }

    /// A program for one policy, with its own cap on concurrent runs.
    pub fn runner(&self) -> Runner {
        Runner {
            module: self.0.clone(),
            turns: Semaphore::new(self.0.runs_per_policy),
        }
    }
}

fn footprint(component: &Component) -> Result<Footprint, String> {
    let needs = component
        .resources_required()
        .ok_or("it imports a module")?;
    let weight = needs
        .num_memories
        .max(needs.num_tables.div_ceil(TABLES_PER_SLOT))
        .max(1);
    if weight > MAX_WEIGHT {
        let (memories, tables, max_tables) = (
            needs.num_memories,
            needs.num_tables,
            MAX_WEIGHT * TABLES_PER_SLOT,
        );
        return Err(format!(
            "it has {memories} memories and {tables} tables, and may have {MAX_WEIGHT} and {max_tables}"
        ));
    }
    if needs
        .max_initial_table_size
        .is_some_and(|elements| elements > MAX_TABLE_ELEMENTS as u64)
    {
        return Err(format!(
            "it has a table of over {MAX_TABLE_ELEMENTS} elements"
        ));
    }
    let memory = needs
        .max_initial_memory_size
        .unwrap_or(0)
        .saturating_mul(WASM_PAGE);
    Ok(Footprint {
        weight,
        memory: usize::try_from(memory).unwrap_or(usize::MAX),
    })
}

pub struct Runner {
    module: Arc<Linked>,
    turns: Semaphore,
}

impl Program for Runner {
    fn run(
        &self,
        session: Box<Session>,
    ) -> BoxFuture<'_, (Box<Session>, Result<Verdict, Failure>)> {
        Box::pin(async move {
            // Only this export is looked up, since each lookup checks types.
            let export = match session.phase() {
                Phase::Mutate => &self.module.mutate,
                Phase::Validate => &self.module.validate,
            };
            let judge = async |store: &mut Store<Guest>, instance: Instance| {
                let function = instance
                    .get_typed_func::<(), (Result<types::Verdict, String>,)>(&mut *store, export)?;
                let (answer,) = function.call_async(&mut *store, ()).await?;
                let verdict = answer.map_err(|message| failure::returned(message, store.data()))?;
                if matches!(verdict, types::Verdict::Allow) {
                    store.data_mut().reserve_for_changes()?;
                }
                Ok(store.data_mut().verdict(verdict)?)
            };
            let (guest, verdict) = self.call(Some(session), judge).await;
            let mut session = guest.session.expect("the guest keeps its session");
            if let Some(output) = guest.output {
                session.print(&output.text());
            }
            (session, verdict)
        })
    }
}

impl Runner {
    /// Waits for room, makes an instance and calls it, all before the guest's deadline.
    async fn call<T>(
        &self,
        session: Option<Box<Session>>,
        call: impl AsyncFnOnce(&mut Store<Guest>, Instance) -> wasmtime::Result<T>,
    ) -> (Guest, Result<T, Failure>) {
        let Linked {
            sandbox: Sandbox(shared),
            linked,
            footprint,
            ..
        } = &*self.module;
        // Declared before the store, so that a cancelled run frees its slot before the permit.
        let mut permits = None;
        let mut store = Guest::store(&shared.engine, session);
        let deadline = store.data().deadline;
        let allowed = deadline.saturating_duration_since(Instant::now());
        let run = async {
            let (room, share) = shared.pool.admit(&self.turns, *footprint).await;
            permits = Some((room, shared.ticker.tick()));
            store.data_mut().limiter.share = share;
            // The first tick may come at any moment, and a short run should never have to yield.
            store.set_epoch_deadline(2);
            let instance = linked.instance_pre().instantiate_async(&mut store).await?;
            call(&mut store, instance).await
        };
        // Ticks cannot reach a guest that waits or sleeps.
        let result = match timeout_at(deadline.into(), run).await {
            Err(_) if permits.is_none() => Err(failure::overloaded(allowed)),
            result => result
                .unwrap_or_else(|_| Err(Trap::Interrupt.into()))
                .map_err(|error| failure::explain(&error, store.data(), allowed)),
        };
        (store.into_data(), result)
    }
}
