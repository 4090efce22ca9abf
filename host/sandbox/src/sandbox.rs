//! The sandbox as a whole, and the way from a component's bytes to a module that can run.

use std::os::fd::AsRawFd;
use std::path::PathBuf;
use std::sync::{Arc, OnceLock};

use tokio::sync::Semaphore;
use wasmtime::Engine;
use wasmtime::component::{Component, HasSelf, Linker};

use crate::cache::Cache;
use crate::guest::Guest;
use crate::imports::Policy;
use crate::pool::Pool;
use crate::ticker::Ticker;
use crate::{Binary, CompileLimits, Digest, Module, compiler, engine};

/// Each compiler uses every core for part of its work, so more would add memory and no speed.
const PARALLEL_COMPILERS: usize = 3;

#[derive(Clone, Debug)]
pub struct Options {
    /// Whether to make room for many runs at once, as a server needs. It takes longer to start.
    pub large_pool: bool,
    /// Where compiled modules are kept between processes, or None to keep none. The default is
    /// `WASMIT_CACHE_DIR`, or else `wasmit` in the user's cache folder.
    pub cache_dir: Option<PathBuf>,
    /// The bytes that all guests together may use, the pool's resident memory included.
    pub memory_budget: Option<usize>,
    pub compile_limits: CompileLimits,
}

impl Default for Options {
    fn default() -> Self {
        let chosen = std::env::var_os("WASMIT_CACHE_DIR").filter(|folder| !folder.is_empty());
        Self {
            large_pool: false,
            cache_dir: chosen
                .map(PathBuf::from)
                .or_else(|| Some(dirs::cache_dir()?.join("wasmit"))),
            memory_budget: None,
            compile_limits: CompileLimits::default(),
        }
    }
}

/// Cheap to clone.
#[derive(Clone)]
pub struct Sandbox(pub(crate) Arc<Shared>);

pub(crate) struct Shared {
    pub engine: Engine,
    /// Most modules import no WASI, which takes a short command a fiftieth of its time to link.
    plain_linker: Linker<Guest>,
    wasi_linker: OnceLock<Linker<Guest>>,
    pub pool: Arc<Pool>,
    pub ticker: Ticker,
    cache: Option<Cache>,
    is_long_lived: bool,
    compilers: Semaphore,
    compile_limits: CompileLimits,
}

#[derive(Debug, thiserror::Error)]
#[error("cannot start the sandbox: {0:#}")]
pub struct StartError(wasmtime::Error);

/// Why some bytes did not become a module.
#[derive(Debug, thiserror::Error)]
pub enum ModuleError {
    /// They are something else, which the message names.
    #[error("{0}")]
    NotAPolicy(String),
    #[error("the module is not valid: {0}")]
    Invalid(String),
    #[error("compiling the module needs over {} of memory", crate::quantity(*.0))]
    CompileMemory(usize),
    #[error("compiling the module takes over {0:?}")]
    CompileTime(std::time::Duration),
    #[error("the compiler failed: {0}")]
    Compiler(String),
}

impl ModuleError {
    pub(crate) fn invalid(error: wasmtime::Error) -> Self {
        Self::Invalid(format!("{error:#}"))
    }
}

impl Sandbox {
    pub fn new(options: Options) -> Result<Self, StartError> {
        Shared::new(options)
            .map(|shared| Self(Arc::new(shared)))
            .map_err(StartError)
    }

    /// Compiles a component, or takes it from the cache, and links it.
    pub async fn load(&self, binary: Binary) -> Result<Module, ModuleError> {
        let digest = binary.digest();
        let cached = self.blocking(move |shared| shared.cached(digest));
        let component = match cached.await {
            Some(component) => component,
            None => {
                let _turn = self.0.compilers.acquire().await;
                self.blocking(move |shared| shared.compile(&binary)).await?
            }
        };
        Module::new(self.clone(), &component)
    }

    async fn blocking<T: Send + 'static>(
        &self,
        work: impl FnOnce(&Shared) -> T + Send + 'static,
    ) -> T {
        let shared = self.0.clone();
        blocking(move || work(&shared)).await
    }
}

pub(crate) async fn blocking<T: Send + 'static>(work: impl FnOnce() -> T + Send + 'static) -> T {
    match tokio::task::spawn_blocking(work)
        .await
        .map_err(|error| error.try_into_panic())
    {
        Ok(result) => result,
        Err(Ok(panic)) => std::panic::resume_unwind(panic),
        // The runtime is shutting down, and will drop this task too.
        Err(Err(_)) => std::future::pending().await,
    }
}

impl Shared {
    fn new(options: Options) -> wasmtime::Result<Self> {
        let pool = Arc::new(Pool::new(options.large_pool, options.memory_budget));
        let engine = engine::new(Some(&pool))?;
        let mut plain_linker = Linker::new(&engine);
        Policy::add_to_linker::<_, HasSelf<_>>(&mut plain_linker, |guest| guest)?;
        Ok(Self {
            ticker: Ticker::start(engine.clone(), pool.clone())?,
            cache: options.cache_dir.map(|folder| Cache::new(&folder, &engine)),
            is_long_lived: options.large_pool,
            compilers: Semaphore::new(options.compile_limits.at_once(PARALLEL_COMPILERS)),
            compile_limits: options.compile_limits,
            engine,
            plain_linker,
            wasi_linker: OnceLock::new(),
            pool,
        })
    }

    pub(crate) fn linker_for(&self, component: &Component) -> &Linker<Guest> {
        let imports = component.component_type();
        if !(imports.imports(&self.engine)).any(|(name, _)| name.starts_with("wasi:")) {
            return &self.plain_linker;
        }
        self.wasi_linker.get_or_init(|| {
            let mut linker = self.plain_linker.clone();
            wasmtime_wasi::p2::add_to_linker_async(&mut linker)
                .expect("WASI's names are not the policy interface's");
            linker
        })
    }

    /// A command maps the cache's file. A server copies it, so that nothing which happens to the
    /// file over the weeks can reach code that is running.
    #[expect(
        unsafe_code,
        reason = "loading native code is the point of compiling ahead"
    )]
    fn cached(&self, digest: Digest) -> Option<Component> {
        let cache = self.cache.as_ref()?;
        if self.is_long_lived {
            return self.deserialize(&cache.read(digest)?).ok();
        }
        // By its descriptor, since the name could lead to another file than the one that was checked.
        let file = cache.open(digest)?;
        let path = format!("/dev/fd/{}", file.as_raw_fd());
        // SAFETY: as in `deserialize`. An entry is only ever replaced, never written in place.
        unsafe { Component::deserialize_file(&self.engine, path) }.ok()
    }

    fn compile(&self, binary: &Binary) -> Result<Component, ModuleError> {
        binary.check()?;
        let code = compiler::compile(&self.engine, binary.bytes(), self.compile_limits)?;
        let component = self.deserialize(&code).map_err(ModuleError::invalid)?;
        if let Some(Err(error)) = self
            .cache
            .as_ref()
            .map(|cache| cache.write(binary.digest(), &code))
        {
            tracing::debug!(%error, "the compiled module was not cached");
        }
        Ok(component)
    }

    #[expect(
        unsafe_code,
        reason = "loading native code is the point of compiling ahead"
    )]
    fn deserialize(&self, code: &[u8]) -> wasmtime::Result<Component> {
        // SAFETY: the code is from this program's own compiler, either directly or through a cache
        // entry that only this user could write and whose checksum holds.
        unsafe { Component::deserialize(&self.engine, code) }
    }
}
