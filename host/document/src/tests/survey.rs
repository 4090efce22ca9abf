use super::json;
use crate::count_values;

#[test]
fn values_are_counted_outside_strings_in_any_text() {
    for (text, count) in [
        ("1", 1),
        (r#"{"a":[1,2,{"b":null}],"c":"x"}"#, 7),
        (r#"["a,b{[\",\\",2]"#, 3),
        (r#"[1,"cut, short\"#, 3),
    ] {
        assert_eq!(count_values(text.as_bytes()), count, "{text}");
    }
}

#[test]
fn text_that_parsers_disagree_on_is_written_as_the_host_read_it() {
    for (source, written) in [
        (r#"[{"a":1,"b":{"a":2},"a":3}]"#, r#"[{"a":3,"b":{"a":2}}]"#),
        (r#"{"x":{"a":1,"\u0061":2}}"#, r#"{"x":{"a":2}}"#),
        (r#"{"/":1,"\/":2}"#, r#"{"/":2}"#),
        (r#"{"":1,"":2}"#, r#"{"":2}"#),
        (r#"["\uDE00"]"#, "[\"\u{fffd}\"]"),
        (r#"{"a":{"a":"\u003c"}}"#, r#"{"a":{"a":"\u003c"}}"#),
    ] {
        assert_eq!(json(source).to_json(), written);
    }
}
