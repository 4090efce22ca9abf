//! Tests that run the real `wasmit` binary, one module for each subject.

mod caps;
mod check;
mod cluster;
mod compiling;
mod docs;
mod explain;
mod fixtures;
mod help;
mod languages;
mod monitoring;
mod pod_security;
mod prediction;
mod reference;
mod registry;
mod run;
mod run_context;
mod run_inputs;
mod rust_sdk;
mod serve;
mod sizes;
mod suites;
mod support;
