//! What `wasmit new` and `wasmit build` say when they cannot go on, or were forgotten.

use std::fs::File;
use std::time::SystemTime;

use super::{build, new_project};
use crate::support::{Output, Project};

#[track_caller]
fn assert_refused(output: Output, reason: &str) {
    let output = output.exits(2);
    assert!(output.stderr.contains(reason), "{output}");
}

#[test]
fn a_missing_tool_gets_the_command_that_installs_it() {
    let project = Project::new(&[]);
    for (language, command) in [
        ("rust", "https://sh.rustup.rs"),
        ("typescript", "install node"),
        ("python", ".venv/bin/pip install componentize-py=="),
        ("go", "install go"),
        ("c", ".venv/bin/pip install ziglang=="),
    ] {
        project
            .run(&format!("new --lang {language} in-{language}"))
            .exits(0);
        let mut build = project.command(&format!("build in-{language}"));
        assert_refused(Output::of(build.env("PATH", "")), command);
    }
}

#[test]
fn new_leaves_a_folder_with_files_alone() {
    let project = Project::new(&[("taken/policy.yaml", "mine")]);
    assert_refused(project.run("new --lang go taken"), "taken exists already");
    assert_eq!(project.read("taken/policy.yaml"), "mine");
}

#[test]
fn new_refuses_a_name_that_no_policy_can_have() {
    let project = Project::new(&[]);
    for name in [
        "Team_Label",
        "9lives",
        "trailing-",
        "a\"b",
        &"long".repeat(16),
    ] {
        assert_refused(
            project.run(&format!("new --lang c {name}")),
            "cannot name a policy",
        );
        assert!(!project.path(name).exists());
    }
}

#[test]
fn a_name_that_yaml_reads_as_a_boolean_stays_a_name() {
    let project = Project::new(&[]);
    project.run("new --lang c no").exits(0);
    assert!(project.read("no/policy.yaml").contains("name: \"no\""));
}

#[test]
fn build_says_what_it_looks_for_in_a_folder_with_no_policy_or_several() {
    let project = Project::new(&[("two/policy.go", ""), ("two/src/lib.rs", "")]);
    assert_refused(project.run("build"), "src/policy.ts");
    assert_refused(
        project.run("build two"),
        "several languages: src/lib.rs, policy.go",
    );
    assert_refused(project.run("build absent"), "absent is not a folder");
}

#[test]
fn a_compiler_error_is_shown_and_leaves_no_module() {
    let project = Project::new(&[]);
    project.run("new --lang c starter").exits(0);
    project.write("starter/src/policy.c", "\nint broken = ;\n");
    assert_refused(build(&project), "src/policy.c:2");
    assert!(!project.path("starter/policy.wasm").exists());
}

#[test]
fn a_suite_warns_of_a_module_that_is_older_than_its_source_and_still_passes() {
    let project = new_project("c");
    let warnings = || project.run("test starter").exits(0).stderr;
    project.write("starter/src/notes.txt", "not source");
    assert_eq!(warnings(), "");

    project.write("starter/src/rules/users.h", "");
    assert_eq!(
        warnings(),
        "warning: starter/policy.wasm is older than starter/src/rules/users.h, \
         so it may lack your changes: run `wasmit build`\n"
    );
    let checked = project.run("check -p starter/policy.yaml");
    assert!(checked.stderr.contains("run `wasmit build`"));
    std::fs::remove_file(project.path("starter/policy.wasm")).unwrap();
    for command in ["test starter", "check -p starter/policy.yaml"] {
        let failed = project.run(command).exits(2);
        assert!(
            failed
                .stderr
                .contains("has not been built: run `wasmit build`"),
            "{failed}"
        );
    }
    build(&project).exits(0);
    assert_eq!(warnings(), "");

    let module = File::open(project.path("starter/policy.wasm")).unwrap();
    module.set_modified(SystemTime::UNIX_EPOCH).unwrap();
    let inside = Output::of(project.command("test").current_dir(project.path("starter")));
    assert!(inside.exits(0).stderr.contains("src/policy.c"));
}

#[test]
fn a_module_that_compiles_but_does_not_load_fails_the_build() {
    let project = Project::new(&[]);
    project.run("new --lang c starter").exits(0);
    let source = project.read("starter/src/policy.c");
    project.write(
        "starter/src/policy.c",
        source.replace("\"integer\"", "\"whole\""),
    );
    assert_refused(build(&project), "settingsSchema");
}

#[test]
fn a_go_policy_that_panics_while_it_starts_fails_the_build() {
    let project = Project::new(&[]);
    project.run("new --lang go starter").exits(0);
    project.write(
        "starter/early.go",
        "package main\n\nfunc init() { panic(\"too soon\") }\n",
    );
    assert_refused(build(&project), "too soon");
}

#[test]
fn an_exception_in_top_level_javascript_fails_the_build_with_its_line() {
    let project = Project::new(&[]);
    project.run("new --lang javascript starter").exits(0);
    let source = "export default {};\nthrow new Error(\"too soon\");\n";
    project.write("starter/src/policy.js", source);
    assert_refused(build(&project), "src/policy.js:2");
}

#[test]
fn top_level_python_that_reads_the_object_is_told_why_it_cannot() {
    let project = Project::new(&[]);
    project.run("new --lang python starter").exits(0);
    project.write(
        "starter/src/policy.py",
        "from wasmit import obj\nobj[\"kind\"]\n",
    );
    assert_refused(build(&project), "top-level code runs during the build");
}
