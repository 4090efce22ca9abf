//! Names the cause of a run that did not end well, by the type of wasmtime's error.

use std::time::Duration;

use wasmit_admission::{Failure, FailureKind};
use wasmit_document::shortened;
use wasmtime::{FrameInfo, Trap, WasmBacktrace};
use wasmtime_wasi::{I32Exit, ResourceTableError};

use crate::engine::GUEST_STACK;
use crate::guest::Guest;
use crate::quantity;
use crate::wasi::MAX_RESOURCES;

const MAX_QUOTED_CHARS: usize = 2000;
/// Marks the source files of Rust's standard library, Zig's libc and a project's copy of the SDK,
/// where no crash is the author's to mend.
const STANDARD_LIBRARY: [&str; 9] = [
    "/rustc/",
    "/rust/deps/",
    "library/",
    "wasisdk:",
    "/lib/libc/",
    "/lib/c/",
    "/lib/std/",
    "/lib/compiler_rt",
    "./sdk/",
];

/// `allowed` is the time that the run had when it asked to start.
pub(crate) fn explain(error: &wasmtime::Error, guest: &Guest, allowed: Duration) -> Failure {
    if let Some(failure) = error.downcast_ref::<Failure>() {
        return failure.clone();
    }
    if let Some(ResourceTableError::Full) = error.downcast_ref() {
        return Failure::new(
            FailureKind::Limit,
            format!("held more than {MAX_RESOURCES} WASI resources"),
        );
    }
    let (kind, cause) = match (
        error.downcast_ref::<Trap>(),
        error.downcast_ref::<I32Exit>(),
    ) {
        (Some(Trap::Interrupt), _) => (
            FailureKind::Timeout,
            format!("did not finish within {}", rounded(allowed)),
        ),
        (Some(Trap::StackOverflow), _) => (
            FailureKind::Stack,
            format!("overflowed its stack of {}", quantity(GUEST_STACK)),
        ),
        (Some(Trap::UnreachableCodeReached), _) => (FailureKind::Trap, "crashed".to_owned()),
        // A compiler keeps a second stack at the bottom of the guest's memory.
        (Some(Trap::MemoryOutOfBounds), _) => (
            FailureKind::Trap,
            "reached outside its memory, through a bad pointer or too deep a recursion".to_owned(),
        ),
        (Some(trap), _) => (FailureKind::Trap, format!("crashed ({trap})")),
        (_, Some(I32Exit(status))) => (FailureKind::Trap, format!("exited with status {status}")),
        _ => (
            FailureKind::Trap,
            format!(
                "misused the interface ({})",
                abridged(error.root_cause().to_string())
            ),
        ),
    };
    let frames = error
        .downcast_ref::<WasmBacktrace>()
        .map_or(&[][..], WasmBacktrace::frames);
    let place = frames
        .iter()
        .find_map(source_line)
        .map(|line| format!(" at {line}"))
        .unwrap_or_default();
    let output = guest
        .output
        .as_ref()
        .filter(|_| kind == FailureKind::Trap && !guest.is_secret());
    let last_words = output
        .map(|output| output.last_words())
        .filter(|words| !words.is_empty());
    Failure::new(
        kind,
        format!(
            "{cause}{place}{}",
            last_words
                .map(|words| format!(": {words}"))
                .unwrap_or_default()
        ),
    )
}

/// The failure for an error that the guest itself returned.
pub(crate) fn returned(message: String, guest: &Guest) -> Failure {
    match guest.is_secret() {
        true => Failure::new(
            FailureKind::Error,
            "returned an error, which is hidden because the object is a Secret",
        ),
        false => Failure::new(FailureKind::Error, abridged(message)),
    }
}

pub(crate) fn overloaded(allowed: Duration) -> Failure {
    Failure::new(
        FailureKind::Overloaded,
        format!("found no room to start within {}", rounded(allowed)),
    )
}

pub(crate) fn over_budget(bytes: usize) -> Failure {
    let needed = quantity(bytes.next_multiple_of(1 << 20));
    Failure::new(
        FailureKind::Overloaded,
        format!("needed {needed} of memory, which the host's budget cannot spare"),
    )
}

pub(crate) fn abridged(text: String) -> String {
    shortened(&text, MAX_QUOTED_CHARS)
}

fn rounded(time: Duration) -> String {
    format!(
        "{:?}",
        Duration::from_millis(time.as_micros().div_ceil(1000) as u64)
    )
}

fn source_line(frame: &FrameInfo) -> Option<String> {
    frame.symbols().iter().find_map(|symbol| {
        let file = symbol
            .file()
            .filter(|file| !STANDARD_LIBRARY.iter().any(|mark| file.contains(mark)))?;
        Some(abridged(format!("{file}:{}", symbol.line()?)))
    })
}
