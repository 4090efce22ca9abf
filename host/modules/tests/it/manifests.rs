//! Streams, locations and errors of the manifest reader. What values mean is in `kubectl`.

use std::io::{self, Read};

use wasmit_document::Value;
use wasmit_modules::manifest::{Document, from_reader, to_yaml};

use crate::support::assert_has;

fn documents(text: &str) -> Vec<Document> {
    from_reader("f", text.as_bytes())
        .map(Result::unwrap)
        .collect()
}

fn error(text: &str) -> String {
    from_reader("f", text.as_bytes())
        .find_map(Result::err)
        .expect("the text was read")
        .to_string()
}

#[test]
fn json_keeps_its_digits_however_its_values_are_joined() {
    let values: Vec<_> = documents(
        "{\"a\":1.50}{\"b\":\"}\\\"\"} [1e3,\n123456789012345678901234567890]\n---\n{c: 1} # flow",
    )
    .iter()
    .map(|document| document.value.to_json())
    .collect();
    assert_eq!(
        values,
        [
            r#"{"a":1.50}"#,
            r#"{"b":"}\""}"#,
            "[1e3,123456789012345678901234567890]",
            r#"{"c":1}"#
        ]
    );
}

#[test]
fn errors_show_the_line_and_column_in_the_file() {
    let cases = [
        ("a: 1\n---\n# note\nb: c: d\n", "f:4:5: invalid YAML"),
        ("a: 1\r\n---\r\nb: *nobody\r\n", "f:3:4: invalid YAML"),
        (
            "{\"a\": 1}\n{\n  \"b\": 1\n  \"c\": 2\n}\n",
            "f:4:3: invalid JSON: expected `,` or `}`",
        ),
        ("// note\n{\"a\": 1}\n", "f:1:1: JSON has no comments"),
        ("{\n // note\n \"a\": 1}\n", "f:2:2: JSON has no comments"),
        ("{\"a\": true // note\n}\n", "f:1:12: JSON has no comments"),
        ("{\"a\": [/* b */ 1]}\n", "f:1:8: JSON has no comments"),
        ("a: &a [*a]\n", "f:1:8: an alias is inside its own anchor"),
        ("a: .inf\n", "f:1:4: JSON has no infinity"),
        ("a: {{ .Values.a }}\n", "template that was not rendered"),
        ("a: 1\n--- b\n", "f:2:1: only a comment"),
        ("a: 1\n...\nb: 2\n", "f:3:1: kubectl ignores"),
    ];
    for (text, expected) in cases {
        assert_has(&error(text), expected);
    }
}

#[test]
fn a_broken_document_does_not_hide_the_next() {
    let results: Vec<_> = from_reader("f", &b"a: [\n---\nb: 1\n"[..])
        .map(|document| document.is_ok())
        .collect();
    assert_eq!(results, [false, true]);
}

#[test]
fn a_location_is_that_of_the_field_or_its_nearest_parent() {
    let text = "a: 1\n---\nkind: List\nitems:\n- name: x\n- name: y\n  a/b: {name: z}\n";
    let items = documents(text).remove(1).items();
    let locations = ["", "/name", "/a~1b/name", "/a~1b/absent"]
        .map(|pointer| items[1].location(pointer).to_string());
    assert_eq!(locations, ["f:6:3", "f:6:3", "f:7:9", "f:7:3"]);
    assert_eq!(
        documents("{} {\"a\": {\"b\": 1}}")[1]
            .location("/a/b")
            .to_string(),
        "f:1:11"
    );
}

#[test]
fn an_alias_bomb_is_refused_and_plain_reuse_is_not() {
    let levels = |count| {
        (1..count)
            .map(|level| {
                format!(
                    "l{level}: &l{level} [{}]\n",
                    format!("*l{},", level - 1).repeat(9)
                )
            })
            .collect::<String>()
    };
    assert_eq!(documents(&format!("l0: &l0 x\n{}", levels(5))).len(), 1);
    assert_has(
        &error(&format!("l0: &l0 x\n{}", levels(40))),
        "aliases expand",
    );
}

#[test]
fn deep_nesting_is_read_and_written_without_recursion() {
    let text = format!("a: {}{}", "[".repeat(9000), "]".repeat(9000));
    let value = documents(&text).remove(0).value;
    assert_eq!(
        documents(&to_yaml(&value))[0].value.to_json(),
        value.to_json()
    );
    assert_has(
        &error(&format!("a: {}", "[".repeat(50_000))),
        "invalid YAML",
    );
}

#[test]
fn documents_come_before_the_input_ends() {
    let endless = |head: &'static str| head.as_bytes().chain(io::repeat(b'\n'));
    assert!(
        from_reader("f", endless("a: 1\n---\n"))
            .next()
            .unwrap()
            .is_ok()
    );
    assert!(
        from_reader("f", endless("{\"a\": 1}"))
            .next()
            .unwrap()
            .is_ok()
    );
}

#[test]
fn yaml_is_written_in_kubectls_layout() {
    let json = r#"{"b":{"list":[{"x":"100m","on":["--flag=1",[1,2]]},{}],"text":"one\n\ntwo\n"},"a":[],"at":"12:30"}"#;
    let yaml = "b:\n  list:\n  - x: 100m\n    \"on\":\n    - --flag=1\n    - - 1\n      - 2\n  - {}\n  text: |\n    one\n\n    two\na: []\nat: \"12:30\"\n";
    assert_eq!(to_yaml(&Value::parse(json).unwrap()), yaml);
}
