//! Tests that run the real `wasmit` binary, one module for each subject.

mod check;
mod compiling;
mod docs;
mod explain;
mod fixtures;
mod help;
mod pod_security;
mod prediction;
mod registry;
mod run;
mod run_context;
mod rust_sdk;
mod serve;
mod suites;
mod support;
