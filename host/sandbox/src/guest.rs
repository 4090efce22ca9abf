//! The host's side of one instance. Most runs never touch WASI or print, and pay for neither.

use std::time::{Duration, Instant};

use jiff::Timestamp;
use wasmit_admission::{Failure, FailureKind, Session};
use wasmtime::{Engine, Store, UpdateDeadline};
use wasmtime_wasi::{WasiCtxView, WasiView};

use crate::limiter::Limiter;
use crate::output::Output;
use crate::wasi::{MAX_RESOURCES, Wasi};
use crate::{failure, ticker};

/// What a guest may hand over in one call: above the session's limit, which has the better error.
const MAX_CALL_BYTES: usize = 16 << 20;
/// Loading is rare and may compete with compilers, so `describe` has room to spare.
const DESCRIBE_TIME: Duration = Duration::from_secs(5);
const DESCRIBE_MEMORY: usize = 256 << 20;
/// Some hundreds of fields, so that ordinary policies run even while the budget is used up.
const UNRESERVED_CHANGES: usize = 256 << 10;

pub(crate) struct Guest {
    /// None during `describe`.
    pub session: Option<Box<Session>>,
    pub deadline: Instant,
    pub limiter: Limiter,
    pub output: Option<Output>,
    wasi: Option<Box<Wasi>>,
}

impl Guest {
    pub(crate) fn store(engine: &Engine, session: Option<Box<Session>>) -> Store<Self> {
        let (deadline, memory) = match &session {
            Some(session) => (session.deadline(), session.memory_limit()),
            None => (Instant::now() + DESCRIBE_TIME, DESCRIBE_MEMORY),
        };
        let guest = Self {
            session,
            deadline,
            limiter: Limiter::new(memory),
            output: None,
            wasi: None,
        };
        let mut store = Store::new(engine, guest);
        store.limiter(|guest| &mut guest.limiter);
        store.set_hostcall_fuel(MAX_CALL_BYTES);
        // Above WASI's own limit, which has an error that can be told from others.
        store.set_max_component_handles(2 * MAX_RESOURCES);
        store.epoch_deadline_callback(|mut store| {
            if Instant::now() >= store.data().deadline {
                return Ok(UpdateDeadline::Interrupt);
            }
            store.data_mut().cover_host_memory(0)?;
            ticker::hurry();
            // Wasmtime's own yield wakes the task at once, and tokio then neglects its sockets.
            Ok(UpdateDeadline::YieldCustom(
                1,
                Box::pin(tokio::task::yield_now()),
            ))
        });
        store
    }

    pub(crate) fn session(&mut self) -> Result<&mut Session, Failure> {
        let absent = || {
            Failure::new(
                FailureKind::Trap,
                "there is no review to read or edit while describing",
            )
        };
        self.session.as_deref_mut().ok_or_else(absent)
    }

    /// Takes from the budget what the host holds for this run, and `more` that it is about to.
    pub(crate) fn cover_host_memory(&mut self, more: usize) -> wasmtime::Result<()> {
        let held = self.session.as_deref().map_or(0, Session::host_memory);
        self.limiter.cover(held + more)
    }

    /// A mutator's changes stay in the host while the review goes on, or waits for other policies.
    pub(crate) fn reserve_for_changes(&mut self) -> Result<(), Failure> {
        let (Some(session), Some(share)) = (&mut self.session, &mut self.limiter.share) else {
            return Ok(());
        };
        let bytes = session.host_memory();
        if bytes > UNRESERVED_CHANGES && session.has_edited() {
            session.reserve(
                share
                    .split_off(bytes)
                    .ok_or_else(|| failure::over_budget(bytes))?,
            );
        }
        Ok(())
    }

    pub(crate) fn output(&mut self) -> &Output {
        self.output.get_or_insert_default()
    }

    /// Whether the guest may have seen a Secret, and so must not be quoted.
    pub(crate) fn is_secret(&self) -> bool {
        self.session
            .as_ref()
            .is_some_and(|session| session.is_secret())
    }
}

impl WasiView for Guest {
    fn ctx(&mut self) -> WasiCtxView<'_> {
        let wasi = self.wasi.get_or_insert_with(|| {
            let (now, seed) = match &self.session {
                Some(session) => (session.now(), session.seed()),
                None => (Timestamp::now(), 0),
            };
            let now = now.as_duration().try_into().unwrap_or_default();
            Box::new(Wasi::new(now, seed, self.output.get_or_insert_default()))
        });
        wasi.view()
    }
}
