//! Compiles in a child process. A small module can cost gigabytes and minutes to compile, and a
//! thread cannot be stopped.

use std::io::{self, Read, Write};
use std::process::{Command, Output, Stdio, exit};
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};
use std::{env, fs, thread};

use wasmtime::Engine;

use crate::{ModuleError, engine, failure};

/// The first argument of a child. The limits follow, in bytes and milliseconds.
const CHILD_ARGUMENT: &str = "--compile-module-from-stdin";
const INVALID: i32 = 65;
const OUT_OF_MEMORY: i32 = 66;
const OUT_OF_TIME: i32 = 67;
const WATCH_INTERVAL: Duration = Duration::from_millis(5);

static CAN_BE_CHILD: AtomicBool = AtomicBool::new(false);

/// What compiling one module may use.
#[derive(Clone, Copy, Debug)]
pub struct CompileLimits {
    /// Resident bytes. It is enforced on Linux.
    pub memory: usize,
    pub time: Duration,
    /// The memory limit that this process shares with its children. A compiler gets no more than
    /// is left of it, since the kernel would otherwise kill the server too.
    pub container: Option<usize>,
}

impl CompileLimits {
    /// How many compilers fit, up to `most`.
    pub(crate) fn at_once(self, most: usize) -> usize {
        (self.container).map_or(most, |bytes| {
            (bytes / 2 / self.memory.max(1)).clamp(1, most)
        })
    }

    fn now(mut self) -> Self {
        if let Some((container, used)) = self.container.zip(resident_bytes()) {
            let left = (container - container / 8).saturating_sub(used);
            self.memory = self.memory.min(left >> 20 << 20);
        }
        self
    }
}

impl Default for CompileLimits {
    /// Ample for a module that bundles Python, unless `WASMIT_COMPILE_MEMORY_MIB` or
    /// `WASMIT_COMPILE_SECONDS` says otherwise.
    fn default() -> Self {
        let setting = |name| env::var(name).ok()?.parse::<u32>().ok();
        Self {
            memory: (setting("WASMIT_COMPILE_MEMORY_MIB").unwrap_or(1024) as usize) << 20,
            time: Duration::from_secs(setting("WASMIT_COMPILE_SECONDS").unwrap_or(120).into()),
            container: None,
        }
    }
}

/// Call it first in `main`. If this process was started to compile a module, it does that and
/// exits. A program that never calls it compiles in its own process, with no limits.
pub fn run_compiler_if_asked() {
    let arguments: Vec<_> = env::args_os().skip(1).take(4).collect();
    let number = |argument: &std::ffi::OsString| argument.to_str()?.parse::<u64>().ok();
    if let [first, memory, time] = &arguments[..]
        && first == CHILD_ARGUMENT
        && let (Some(memory), Some(time)) = (number(memory), number(time))
    {
        thread::spawn(move || {
            watch(CompileLimits {
                memory: memory as usize,
                time: Duration::from_millis(time),
                container: None,
            })
        });
        if let Err(error) = compile_stdin() {
            eprint!("{error:#}");
            exit(INVALID);
        }
        exit(0);
    }
    CAN_BE_CHILD.store(true, Ordering::Relaxed);
}

pub(crate) fn compile(
    engine: &Engine,
    wasm: &[u8],
    limits: CompileLimits,
) -> Result<Vec<u8>, ModuleError> {
    if !CAN_BE_CHILD.load(Ordering::Relaxed) {
        return engine
            .precompile_component(wasm)
            .map_err(ModuleError::invalid);
    }
    let limits = limits.now();
    let output =
        run_child(wasm, limits).map_err(|error| ModuleError::Compiler(error.to_string()))?;
    let complaint = failure::abridged(String::from_utf8_lossy(&output.stderr).trim().to_owned());
    match output.status.code() {
        Some(0) => Ok(output.stdout),
        Some(INVALID) => Err(ModuleError::Invalid(complaint)),
        Some(OUT_OF_MEMORY) => Err(ModuleError::CompileMemory(limits.memory)),
        Some(OUT_OF_TIME) => Err(ModuleError::CompileTime(limits.time)),
        _ => Err(ModuleError::Compiler(format!(
            "{} {complaint}",
            output.status
        ))),
    }
}

fn run_child(wasm: &[u8], limits: CompileLimits) -> io::Result<Output> {
    // The link leads to this very program even after an upgrade has replaced its file.
    let program = if cfg!(target_os = "linux") {
        "/proc/self/exe".into()
    } else {
        env::current_exe()?
    };
    let mut child = Command::new(program)
        .args([
            CHILD_ARGUMENT,
            &limits.memory.to_string(),
            &limits.time.as_millis().to_string(),
        ])
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .stderr(Stdio::piped())
        .spawn()?;
    // The write fails only if the child has ended, and then its status says why.
    let _ = child.stdin.take().expect("stdin is piped").write_all(wasm);
    child.wait_with_output()
}

fn compile_stdin() -> wasmtime::Result<()> {
    // Reviews come first when both want the processor.
    let _ = rustix::process::nice(5);
    let mut wasm = Vec::new();
    io::stdin().read_to_end(&mut wasm)?;
    let mut stdout = io::stdout().lock();
    stdout.write_all(&engine::new(None)?.precompile_component(&wasm)?)?;
    Ok(stdout.flush()?)
}

/// The child ends itself, so its limits hold even if the parent dies. An `rlimit` would count
/// address space that the allocator only reserves.
fn watch(limits: CompileLimits) {
    let started = Instant::now();
    loop {
        if resident_bytes().is_some_and(|bytes| bytes > limits.memory) {
            exit(OUT_OF_MEMORY);
        }
        if started.elapsed() > limits.time {
            exit(OUT_OF_TIME);
        }
        thread::sleep(WATCH_INTERVAL);
    }
}

fn resident_bytes() -> Option<usize> {
    let pages: usize = fs::read_to_string("/proc/self/statm")
        .ok()?
        .split(' ')
        .nth(1)?
        .parse()
        .ok()?;
    Some(pages * rustix::param::page_size())
}

#[cfg(all(test, target_os = "linux"))]
mod tests {
    use super::*;

    #[test]
    fn compilers_keep_to_what_is_left_of_the_container() {
        let within = |container| CompileLimits {
            memory: 1 << 30,
            time: Duration::ZERO,
            container,
        };
        let small = within(Some(512 << 20));
        assert!(small.now().memory < 448 << 20);
        assert_eq!(small.at_once(3), 1);
        for roomy in [within(None), within(Some(8 << 30))] {
            assert_eq!((roomy.now().memory, roomy.at_once(3)), (1 << 30, 3));
        }
    }
}
