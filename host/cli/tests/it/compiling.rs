//! Modules compile in a child process, within limits.

use crate::support::{Output, Project};

/// A few hundred kilobytes whose one function has thousands of variables alive across thousands of
/// loops, which costs the compiler the product of the two.
fn costly_module() -> Vec<u8> {
    const SIZE: usize = 10_000;
    let locals = "i32 ".repeat(SIZE);
    let loops = "(loop (br_if 0 (local.get 0)))".repeat(SIZE);
    let uses: String = (0..SIZE)
        .map(|local| format!("(global.set 0 (local.get {local}))"))
        .collect();
    wat::parse_str(format!(
        r#"(component
            (core module $m (global (mut i32) (i32.const 0)) (func (export "f") (param i32) (local {locals}) {loops} {uses}))
            (core instance $i (instantiate $m))
            (func $f (param "x" u32) (canon lift (core func $i "f")))
            (export "describe" (func $f)) (export "mutate" (func $f)) (export "validate" (func $f)))"#
    ))
    .unwrap()
}

fn inspect(module: &str, limits: &[(&str, &str)]) -> Output {
    let project = Project::new(&[]);
    project.write("costly.wasm", costly_module());
    let mut command = project.command(&format!("inspect {module}"));
    Output::of(
        command
            .env("WASMIT_CACHE_DIR", project.path("cache"))
            .envs(limits.iter().copied()),
    )
}

#[test]
fn a_module_that_needs_too_much_memory_to_compile_is_refused() {
    let limits = [("WASMIT_COMPILE_MEMORY_MIB", "200")];
    inspect("builtin:host-port-recreate", &limits).exits(0);
    let refused = inspect("costly.wasm", &limits).exits(2);
    assert!(
        refused.stderr.contains("needs over 200Mi of memory"),
        "{refused}"
    );
}

#[test]
fn a_module_that_takes_too_long_to_compile_is_refused() {
    let limits = [
        ("WASMIT_COMPILE_MEMORY_MIB", "4096"),
        ("WASMIT_COMPILE_SECONDS", "1"),
    ];
    let refused = inspect("costly.wasm", &limits).exits(2);
    assert!(refused.stderr.contains("takes over 1s"), "{refused}");
}
