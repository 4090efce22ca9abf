//! What only the Go SDK has.

use serde_json::json;

use super::build;
use crate::support::Project;

const POLICY: &str = r#"package main

import wasmit "wasmit.dev/sdk"

type Owner struct {
	Name string
	Team string `json:",omitempty"`
}

type Limits struct{ Given, Absent map[string]int }

type Settings struct {
	Owners []Owner
	Limits *Limits
}

func init() {
	wasmit.Export(wasmit.Policy[Settings]{
		Rules: []wasmit.Rule{wasmit.NewPods},
		Defaults: Settings{
			Owners: []Owner{{Name: "default", Team: "shop"}},
			Limits: &Limits{Given: map[string]int{"cpu": 1}, Absent: map[string]int{"cpu": 1}},
		},
		Mutate: func(settings Settings) error { return wasmit.Object().At("found").Set(settings) },
	})
}

func main() {}
"#;

#[test]
fn a_map_or_list_in_the_settings_replaces_its_default_whole() {
    let project = Project::new(&[]);
    project.run("new --lang go starter").exits(0);
    project.write("starter/policy.go", POLICY);
    build(&project).exits(0);

    let settings = "{Owners: [{Name: given}], Limits: {Given: {memory: 2}}}";
    let manifest = project.read("starter/policy.yaml");
    project.write(
        "starter/policy.yaml",
        manifest.replace("user: 1000", settings),
    );
    let run = project.run("run -p starter/policy.yaml -o json starter/pod.yaml");
    let limits = json!({"Given": {"memory": 2}, "Absent": {"cpu": 1}});
    assert_eq!(
        run.exits(0).json()["found"],
        json!({"Owners": [{"Name": "given"}], "Limits": limits})
    );
}
