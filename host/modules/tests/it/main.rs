//! Real files and real guests, through the loader, the sandbox and the chain.

mod bad_guests;
mod bad_modules;
mod cache;
mod handmade;
mod interface;
mod kubectl;
mod loading;
mod manifests;
mod overload;
mod policy_faults;
mod support;
