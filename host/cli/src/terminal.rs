//! Writing for people: colours, exit codes, and text that others wrote made safe to show.
//!
//! Write styled text through `anstream`, which drops the colours for a pipe or `NO_COLOR`.

use std::fmt::{self, Display};
use std::io::{self, Write};
use std::process::ExitCode;

use anstyle::{AnsiColor, Style};
use serde::Serialize;
use wasmit_admission::{is_unprintable, printable};

pub const GOOD: Style = AnsiColor::Green.on_default().bold();
pub const BAD: Style = AnsiColor::Red.on_default().bold();
pub const CAUTION: Style = AnsiColor::Yellow.on_default().bold();
pub const STRONG: Style = Style::new().bold();
pub const FAINT: Style = Style::new().dimmed();
pub const PLAIN: Style = Style::new();

pub const COULD_NOT_RUN: u8 = 2;
/// What a shell reports for a program that a closed pipe ended. Not 0: the work was cut short.
const PIPE_CLOSED: u8 = 141;

/// Text on one line, in a style, with its control characters escaped.
pub fn paint(style: Style, text: impl Display) -> impl Display {
    fmt::from_fn(move |f| {
        write!(f, "{style}")?;
        f.pad(&printable(&text.to_string()))?;
        write!(f, "{style:#}")
    })
}

/// Text on one line, with its control characters escaped.
pub fn plain(text: impl Display) -> impl Display {
    paint(PLAIN, text)
}

/// The same JSON, with escapes for the characters that its strings may hold but a terminal obeys.
pub fn plain_json(json: &str) -> String {
    let mut escaped = String::with_capacity(json.len());
    for character in json.chars() {
        if character > '~' && is_unprintable(character) {
            escaped += &format!("\\u{:04x}", u32::from(character));
        } else {
            escaped.push(character);
        }
    }
    escaped
}

/// Prints one indented document, as [`plain_json`].
pub fn print_json(value: &impl Serialize) -> io::Result<()> {
    let json = serde_json::to_string_pretty(value)?;
    writeln!(io::stdout(), "{}", plain_json(&json))
}

/// Each line of a text after a prefix, escaped and ended by a newline.
pub fn indented(prefix: &str, text: &str) -> impl Display {
    fmt::from_fn(move |f| {
        text.lines()
            .try_for_each(|line| writeln!(f, "{prefix}{}", plain(line)))
    })
}

/// As [`indented`], in the colours of a unified diff.
pub fn coloured_diff(prefix: &str, diff: &str) -> impl Display {
    fmt::from_fn(move |f| {
        diff.lines().try_for_each(|line| {
            let style = match line.chars().next() {
                Some('+') => AnsiColor::Green.on_default(),
                Some('-') => AnsiColor::Red.on_default(),
                Some('@') => AnsiColor::Cyan.on_default(),
                _ => PLAIN,
            };
            writeln!(f, "{prefix}{}", paint(style, line))
        })
    })
}

/// `1 object`, `2 objects`, `3 policies`.
pub fn count(number: usize, noun: &str) -> String {
    match noun.strip_suffix('y') {
        _ if number == 1 => format!("1 {noun}"),
        Some(stem) => format!("{number} {stem}ies"),
        None => format!("{number} {noun}s"),
    }
}

pub fn warn(message: impl Display) -> io::Result<()> {
    writeln!(
        anstream::stderr(),
        "{} {}",
        paint(CAUTION, "warning:"),
        plain(message)
    )
}

pub fn write_error(error: &anyhow::Error) -> io::Result<()> {
    write!(
        anstream::stderr(),
        "{} {}",
        paint(BAD, "error:"),
        indented("", &format!("{error:#}"))
    )
}

/// 0 for admitted or passed, 1 for denied or failed.
pub fn verdict(is_good: bool) -> ExitCode {
    if is_good {
        ExitCode::SUCCESS
    } else {
        ExitCode::FAILURE
    }
}

/// Says why a command could not run.
pub fn fail(error: &anyhow::Error) -> ExitCode {
    if error
        .downcast_ref::<io::Error>()
        .is_some_and(|it| it.kind() == io::ErrorKind::BrokenPipe)
    {
        return ExitCode::from(PIPE_CLOSED);
    }
    // If standard error is closed too, the exit code is all that is left to say it.
    let _ = write_error(error);
    ExitCode::from(COULD_NOT_RUN)
}
