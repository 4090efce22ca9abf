//! The server's log, on standard error.

use std::io::{IsTerminal, stderr};

use tracing::level_filters::LevelFilter;
use tracing_subscriber::filter::Targets;
use tracing_subscriber::prelude::*;

use crate::commands::Format;

#[derive(clap::Args)]
#[group(id = "logging")]
pub struct Args {
    /// How log lines are written
    #[arg(long, value_name = "FORMAT", default_value = "text")]
    log_format: Format,

    /// off, error, warn, info or debug, which has a line for every review
    #[arg(long, value_name = "LEVEL", default_value = "info")]
    log_level: LevelFilter,
}

impl Args {
    pub fn start(&self) {
        // A log that nobody reads any more must not take the webhook down with it.
        let lines = tracing_subscriber::fmt::layer()
            .with_writer(stderr)
            .with_target(false)
            .log_internal_errors(false);
        let lines = match self.log_format {
            Format::Text if stderr().is_terminal() => lines.boxed(),
            Format::Text => lines.with_ansi(false).boxed(),
            Format::Json => lines.json().flatten_event(true).boxed(),
        };
        let levels = Targets::new()
            .with_target("wasmit", self.log_level)
            .with_default(self.log_level.min(LevelFilter::WARN));
        tracing_subscriber::registry()
            .with(lines)
            .with(levels)
            .init();
        std::panic::set_hook(Box::new(|panic| {
            tracing::error!(cause = panic.to_string(), "panicked")
        }));
    }
}
