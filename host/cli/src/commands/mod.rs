//! One module for each command: its `Args`, and a `run` that gives the exit code. An error means
//! that the command could not run.

pub mod audit;
pub mod build;
pub mod check;
pub mod completions;
pub mod crds;
pub mod explain;
pub mod inspect;
pub mod list;
pub mod new;
pub mod pull;
pub mod push;
pub mod resume;
pub mod run;
pub mod serve;
pub mod suspend;
pub mod test;

/// The output of a command that reports to people or to programs.
#[derive(Clone, Copy, clap::ValueEnum)]
enum Format {
    Text,
    Json,
}
