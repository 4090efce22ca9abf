//! What is measured. A section is a function that gives a table.

mod api_server;
mod audit;
mod builtins;
mod chain;
mod command_line;
mod languages;
mod overload;
mod rollout;
mod shapes;
mod sizes;
mod standard_set;

use anyhow::Result;
use futures::FutureExt;
use futures::future::LocalBoxFuture;

use crate::Settings;
use crate::table::Table;

pub struct Section {
    pub name: &'static str,
    pub title: &'static str,
    pub run: for<'a> fn(&'a Settings) -> LocalBoxFuture<'a, Result<Table>>,
}

pub const SECTIONS: [Section; 17] = [
    Section {
        name: "opa",
        title: "The standard set's six mutators, beside OPA",
        run: |settings| standard_set::beside_opa(settings).boxed_local(),
    },
    Section {
        name: "pagemap",
        title: "The same without pagemap_scan, as on Linux before 6.7",
        run: |settings| standard_set::without_pagemap_scan(settings).boxed_local(),
    },
    Section {
        name: "ways",
        title: "The same six, written in other ways",
        run: |settings| standard_set::written_in_other_ways(settings).boxed_local(),
    },
    Section {
        name: "shapes",
        title: "Other kinds, operations and sizes, with one mutator",
        run: |settings| shapes::each(settings).boxed_local(),
    },
    Section {
        name: "chain",
        title: "Longer chains, on the typical pod",
        run: |settings| chain::lengths(settings).boxed_local(),
    },
    Section {
        name: "unmatched",
        title: "Policies that do not match, on the typical pod",
        run: |settings| chain::unmatched(settings).boxed_local(),
    },
    Section {
        name: "builtins",
        title: "Each built-in policy's example, on the typical pod",
        run: |settings| builtins::each(settings).boxed_local(),
    },
    Section {
        name: "stuck",
        title: "The typical pod, while another namespace's policy spins",
        run: |settings| overload::beside_a_stuck_policy(settings).boxed_local(),
    },
    Section {
        name: "languages",
        title: "A container default in each language, on the typical pod",
        run: |settings| languages::each(settings).boxed_local(),
    },
    Section {
        name: "start",
        title: "From start to ready, with a warm cache",
        run: |settings| standard_set::start_to_ready(settings).boxed_local(),
    },
    Section {
        name: "run",
        title: "One pod from the command line, with a warm cache",
        run: |settings| async { command_line::one_pod(settings) }.boxed_local(),
    },
    Section {
        name: "stream",
        title: "Many manifests through wasmit run",
        run: |settings| async { command_line::many_manifests(settings) }.boxed_local(),
    },
    Section {
        name: "sizes",
        title: "The largest objects and a tenth of each, from the command line",
        run: |settings| async { sizes::tenth_and_full(settings) }.boxed_local(),
    },
    Section {
        name: "apiserver",
        title: "Creating the typical pod through a real API server, as a dry run",
        run: |settings| api_server::added_time(settings).boxed_local(),
    },
    Section {
        name: "audit",
        title: "Auditing typical pods with the standard set, in a real API server",
        run: |settings| audit::as_pods_grow(settings).boxed_local(),
    },
    Section {
        name: "rollout",
        title: "A changed setting, in a cluster with two replicas",
        run: |settings| rollout::changed_setting(settings).boxed_local(),
    },
    Section {
        name: "overload",
        title: "Twice the load that it can serve, with a budget of 256 MiB",
        run: |settings| overload::at_twice_capacity(settings).boxed_local(),
    },
];
