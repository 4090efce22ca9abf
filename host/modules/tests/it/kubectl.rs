//! The manifest reader and writer against the real kubectl.

use std::process::Command;

use serde_json::{Value, json};
use wasmit_modules::manifest::{from_reader, to_yaml};

use crate::support::Folder;

const HEAD: &str = "apiVersion: example.com/v1\nkind: Sample\nmetadata: {name: sample}\n";

/// The `data` of each document, or None if the file is refused.
fn read_by_kubectl(file: &[u8]) -> Option<Vec<Value>> {
    let folder = Folder::new();
    let output = Command::new(wasmit_testkit::tool("kubectl"))
        .args([
            "label",
            "--local",
            "--output=json",
            "seen=true",
            "--filename",
        ])
        .arg(folder.write("file.yaml", file))
        .env("KUBECONFIG", folder.write("config", ""))
        .output()
        .unwrap();
    let documents = serde_json::Deserializer::from_slice(&output.stdout).into_iter::<Value>();
    output.status.success().then(|| {
        documents
            .map(|document| document.unwrap()["data"].take())
            .collect()
    })
}

fn read_by_wasmit(file: &[u8]) -> Option<Vec<Value>> {
    let data = |value: wasmit_document::Value| {
        serde_json::from_str::<Value>(&value.to_json()).unwrap()["data"].take()
    };
    from_reader("file.yaml", file)
        .map(|document| Some(data(document.ok()?.value)))
        .collect()
}

#[track_caller]
fn assert_read_alike(file: impl AsRef<[u8]>) {
    let (ours, theirs) = (
        read_by_wasmit(file.as_ref()),
        read_by_kubectl(file.as_ref()),
    );
    assert_eq!(ours, theirs, "{}", String::from_utf8_lossy(file.as_ref()));
    assert!(ours.is_some_and(|documents| !documents.is_empty()));
}

const SCALARS: &str = "0400 0o17 0O7 0x1F 0X1f +0x10 0x-1 0x 0b11 -0b11 0b-1 0b2 1_000 1_ _1 +5 +-5 08 0_8 09.5 1e3 1E+3 1e3_0 1.0 1.50 1.2.3 \
    .5 5. -.5 ._5 .5_0 .e3 1e21 1e-7 0.000001 1e999 -0 0 +inf -Infinity 1:30 9223372036854775807 -9223372036854775808 18446744073709551616 \
    123456789.123456789 2001-01-01 2001-01-01T00:00:00Z y Y n N yes Yes YES yEs no on oN ON off true TRUE tRue ~ null Null nULL = << 100m 1Gi";

#[test]
fn scalars_mean_the_same() {
    let items: String = SCALARS
        .split_whitespace()
        .map(|scalar| format!("- {scalar}\n- '{scalar}'\n"))
        .collect();
    assert_read_alike(format!("{HEAD}data:\n{items}-\n"));
}

#[test]
fn structures_mean_the_same() {
    let cases = [
        "{1: a, yes: b, 1.5: c, 0x10: d, 1e3: e, 2001-01-01: f, 3.14159265358979: g, .inf: h, 1234567.0: i, 0.00001: j}",
        "{a: 1, a: 2, m: {x: 1}, m: {z: 2}}",
        "[&b {p: 1, q: 1}, &c {p: 2, r: 2}, {p: 0, <<: *b}, {<<: [*b, *c], q: 3}, {<<: *b, <<: *c}, {'<<': *b}, &k key, {*k : *k}]",
        "[!!str 1, !!int '1', !!float 1, !!binary aGk=, !own 1, ! 1, !!bool 'yes', !!null '', !!timestamp 2001-01-01, !own {a: 1}]",
        "[\na,\nb\n]",
        "\"a\nb \\e \\u00e9 \\x41\"",
        ">-\n  folded\n  text\n\n  more",
        "|+\n  kept\n\n",
        "|\n  no final break",
        "\ta # comment",
    ];
    assert_read_alike(
        cases
            .map(|data| format!("{HEAD}data: {data}"))
            .join("\n---\n"),
    );
}

#[test]
fn files_mean_the_same_however_they_were_saved() {
    let text = format!(
        "# comment\n---\n{HEAD}data: |\n  é\n  two\n--- # note\n\n---\n# only this\n---\nnull\n---\n{HEAD}data: 2\n...\n---"
    );
    let windows = format!("\u{feff}{}", text.replace('\n', "\r\n"));
    assert_read_alike(&text);
    assert_read_alike(&windows);
    assert_read_alike(format!("{text}\n{windows}"));
    assert_read_alike(
        windows
            .encode_utf16()
            .flat_map(u16::to_le_bytes)
            .collect::<Vec<_>>(),
    );
    assert_read_alike(
        windows
            .encode_utf16()
            .flat_map(u16::to_be_bytes)
            .collect::<Vec<_>>(),
    );
    assert_read_alike([b"# caf\xe9\n", text.as_bytes()].concat());
    let json = r#"{"apiVersion":"example.com/v1","kind":"Sample","metadata":{"name":"sample"},"data":{"a":1},"data":{"b":"\/"}}"#;
    assert_read_alike(format!("{json}{json}\n{json}"));
}

#[test]
fn what_kubectl_refuses_is_refused() {
    for data in [
        ".inf", "{~: a}", "{[a]: b}", "{<<: 1}", "!!int x", "&a [*a]", "*a", "a: b", "1\n--- x",
    ] {
        let file = format!("{HEAD}data: {data}\n");
        assert_eq!(
            (
                read_by_wasmit(file.as_bytes()),
                read_by_kubectl(file.as_bytes())
            ),
            (None, None),
            "{data}"
        );
    }
}

#[test]
fn written_strings_are_read_back_unchanged() {
    let symbols = [
        " ", "\n", "\n", "\t", "\r", ":", "#", "-", "--", "---", "...", "?", "'", "\"", "\\", "|",
        ">", "&", "*", "!", "%", "@", "`", "[", "{", ",", "a", "b", "é", "🦀", "\0", "\x1b",
        "\x7f", "\u{85}", "\u{a0}", "\u{2028}", "\u{feff}", "\u{ffff}", ".inf", "$",
    ];
    let scalars: Vec<_> = SCALARS.split_whitespace().collect();
    let mut random = fastrand::Rng::with_seed(1);
    let mut strings: Vec<_> = scalars
        .iter()
        .map(|scalar| scalar.to_string())
        .chain([String::new(), "k".repeat(2000)])
        .collect();
    strings.extend((0..4000).map(|_| {
        let parts = (0..random.usize(1..6)).map(|_| if random.u8(..4) == 0 { &scalars[..] } else { &symbols[..] }[random.usize(..symbols.len())]);
        parts.collect::<String>()
    }));
    let data: Value = strings
        .iter()
        .map(|text| json!([text, {text: text}, {text: [text]}]))
        .collect();
    let yaml = format!("{HEAD}{}", to_yaml(&(&json!({"data": data})).into()));
    for read in [read_by_kubectl, read_by_wasmit] {
        let documents = read(yaml.as_bytes()).unwrap();
        for (index, expected) in data.as_array().unwrap().iter().enumerate() {
            assert_eq!(&documents[0][index], expected);
        }
    }
}
