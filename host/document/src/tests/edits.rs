use super::{draft, json, steps, top};
use crate::{Draft, EditError, Intent, Patch, apply_difference};

/// The object after an edit, as text so that order counts, or the error.
fn after(object: &str, edit: impl FnOnce(&mut Draft) -> Result<(), EditError>) -> String {
    let mut draft = draft(&json(object));
    edit(&mut draft).map_or_else(|error| error.to_string(), |()| draft.finish().0.to_json())
}

fn set(object: &str, path: &str, value: &str) -> String {
    after(object, |draft| {
        draft.set(&top(), &steps(path), &json(value))
    })
}

fn merge(object: &str, addition: &str) -> String {
    after(object, |draft| {
        draft.merge(&top(), &[], &json(addition), Intent::Explicit)
    })
}

fn defaults(object: &str, addition: &str) -> String {
    after(object, |draft| {
        draft.merge(&top(), &[], &json(addition), Intent::Default)
    })
}

#[test]
fn missing_parents_are_created() {
    assert_eq!(
        set(r#"{"a":null}"#, "a.b.0.c", "1"),
        r#"{"a":{"b":[{"c":1}]}}"#
    );
    assert_eq!(
        set("{}", r#"env.{"name":"A"}.value"#, r#""1""#),
        r#"{"env":[{"name":"A","value":"1"}]}"#
    );
}

#[test]
fn an_impossible_edit_names_the_field() {
    assert_eq!(
        set(r#"{"a":{"b":"x"}}"#, "a.b.c", "1"),
        "a.b is a string, not a map"
    );
    assert_eq!(
        set(r#"{"a":[]}"#, "a.2", "1"),
        "index 2 is past the end of a, which has 0 items"
    );
    assert_eq!(set("{}", "", "1"), "the object is a number, not a map");
    assert_eq!(
        merge(r#"{"a":{}}"#, r#"{"a":1}"#),
        "a is a map, not a number"
    );
    assert_eq!(
        merge("{}", r#"{"a/b":null}"#),
        r#"cannot merge null into ["a/b"]; remove the field instead"#
    );
}

#[test]
fn an_equal_quantity_is_no_change_in_a_quantity_field_only() {
    let object = r#"{"limits":{"cpu":"1"},"labels":{"cpu":"1"}}"#;
    assert_eq!(set(object, "limits.cpu", r#""1000m""#), object);
    assert_eq!(set(object, "limits", r#"{"cpu":1}"#), object);
    assert_ne!(set(object, "labels.cpu", r#""1000m""#), object);
}

#[test]
fn merge_finds_items_by_kubernetes_keys_and_keeps_their_order() {
    assert_eq!(
        merge(
            r#"{"containers":[{"name":"b"},{"name":"a"}]}"#,
            r#"{"containers":[{"name":"c"},{"name":"a","x":1}]}"#
        ),
        r#"{"containers":[{"name":"b"},{"name":"a","x":1},{"name":"c"}]}"#
    );
    assert_eq!(
        merge(
            r#"{"volumeMounts":[{"name":"v","mountPath":"/a"}]}"#,
            r#"{"volumeMounts":[{"name":"v","mountPath":"/b"}]}"#
        ),
        r#"{"volumeMounts":[{"name":"v","mountPath":"/a"},{"name":"v","mountPath":"/b"}]}"#
    );
    assert_eq!(
        merge(
            r#"{"ports":[{"containerPort":53,"protocol":"TCP"}]}"#,
            r#"{"ports":[{"containerPort":53,"name":"t"},{"containerPort":53,"protocol":"UDP"},{"name":"t","hostIP":"::"}]}"#
        ),
        r#"{"ports":[{"containerPort":53,"protocol":"TCP","name":"t","hostIP":"::"},{"containerPort":53,"protocol":"UDP"}]}"#
    );
}

#[test]
fn a_list_without_keys_gains_what_it_lacks_but_args_is_one_value() {
    assert_eq!(
        merge(r#"{"drop":["A","B"]}"#, r#"{"drop":["C","A"]}"#),
        r#"{"drop":["A","B","C"]}"#
    );
    assert_eq!(
        merge(r#"{"args":["a","b"]}"#, r#"{"args":["c"]}"#),
        r#"{"args":["c"]}"#
    );
    assert_eq!(
        defaults(r#"{"drop":["A"]}"#, r#"{"drop":["ALL"],"add":["B"]}"#),
        r#"{"drop":["A"],"add":["B"]}"#
    );
}

#[test]
fn an_env_item_never_gets_two_sources() {
    let (object, addition) = (
        r#"{"env":[{"name":"A","valueFrom":{}}]}"#,
        r#"{"env":[{"name":"A","value":"1"}]}"#,
    );
    assert_eq!(merge(object, addition), addition);
    assert_eq!(defaults(object, addition), object);
}

#[test]
fn a_probe_never_gets_two_handlers_nor_a_profile_half_of_another() {
    let object = r#"{"livenessProbe":{"exec":{},"periodSeconds":5},"seccompProfile":{"type":"Localhost","localhostProfile":"a"}}"#;
    let addition =
        r#"{"livenessProbe":{"grpc":{"port":1}},"seccompProfile":{"type":"RuntimeDefault"}}"#;
    assert_eq!(defaults(object, addition), object);
    assert_eq!(
        merge(object, addition),
        r#"{"livenessProbe":{"periodSeconds":5,"grpc":{"port":1}},"seccompProfile":{"type":"RuntimeDefault"}}"#
    );
}

#[test]
fn a_difference_keeps_fields_that_the_type_does_not_know() {
    let target = json(
        r#"{"new":1,"containers":[{"name":"a","new":2},{"name":"b"}],"tolerations":[{"key":"k","new":3}]}"#,
    );
    let before = json(r#"{"containers":[{"name":"a"},{"name":"b"}],"tolerations":[{"key":"k"}]}"#);
    let after = json(
        r#"{"containers":[{"name":"s"},{"name":"a","x":1}],"tolerations":[{"key":"k","x":1}]}"#,
    );
    assert_eq!(
        apply_difference(&target, &before, &after)
            .unwrap()
            .to_json(),
        r#"{"new":1,"containers":[{"name":"s"},{"name":"a","new":2,"x":1}],"tolerations":[{"key":"k","new":3,"x":1}]}"#
    );
}

#[test]
fn the_patch_is_as_small_as_the_real_change() {
    let object = json(r#"{"labels":{},"containers":[{"name":"a","image":"x"},{"name":"b"}]}"#);
    let mut draft = draft(&object);
    let containers = json(r#"[{"name":"s"},{"image":"y","name":"a"},{"name":"b"}]"#);
    draft
        .set(&top(), &steps("containers"), &containers)
        .unwrap();
    draft.remove(&top(), &steps("containers.2")).unwrap();
    draft
        .insert(&top(), &steps("containers"), None, &json(r#"{"name":"b"}"#))
        .unwrap();
    draft
        .set(&top(), &steps("labels.a/b~"), &json("1"))
        .unwrap();
    assert_eq!(
        Patch::between(&object, draft.unrecorded()).to_json(),
        r#"[{"op":"add","path":"/labels/a~1b~0","value":1},{"op":"add","path":"/containers/0","value":{"name":"s"}},{"op":"replace","path":"/containers/1/image","value":"y"}]"#
    );
}

#[test]
fn an_item_whose_key_is_a_collection_is_merged_only_once() {
    let addition = json(r#"{"a":[{"name":[1,1]}],"ports":[{"port":1,"protocol":[1,1]}]}"#);
    let mut draft = draft(&json("{}"));
    for _ in 0..2 {
        draft
            .merge(&top(), &[], &addition, Intent::Explicit)
            .unwrap();
        assert_eq!(draft.unrecorded(), &addition);
    }
}

#[test]
fn null_is_refused_even_inside_what_is_merged_as_one_value() {
    for addition in [
        r#"{"env":[{"name":"A","valueFrom":{"fieldRef":null}}]}"#,
        r#"{"tolerations":[{"key":"a","value":null}]}"#,
        r#"{"args":["a",null]}"#,
        r#"{"seccompProfile":{"type":"RuntimeDefault","localhostProfile":null}}"#,
    ] {
        for intent in [Intent::Explicit, Intent::Default] {
            let mut draft = draft(&json(r#"{"env":[{"name":"A","value":"1"}]}"#));
            let result = draft.merge(&top(), &[], &json(addition), intent);
            std::assert_matches!(result, Err(crate::EditError::NullInMerge(_)), "{addition}");
        }
    }
}

#[test]
fn of_variables_given_twice_in_one_merge_the_last_counts_whole() {
    let addition =
        r#"{"env":[{"name":"A","a":1,"b":{}},{"name":"A","c":1},{"name":"A","b":2,"c":2}]}"#;
    let once = merge("{}", addition);
    assert_eq!(once, r#"{"env":[{"name":"A","b":2,"c":2}]}"#);
    assert_eq!(json(&merge(&once, addition)), json(&once));
}

#[test]
fn of_any_items_given_twice_in_one_merge_the_last_counts() {
    let addition = r#"{"a":[{"name":"x","args":{"b":1}},1,{"name":"x","args":["c"]},1]}"#;
    let once = merge("{}", addition);
    assert_eq!(once, r#"{"a":[1,{"name":"x","args":["c"]}]}"#);
    assert_eq!(merge(&once, addition), once);
}

#[test]
fn an_item_goes_by_the_name_that_the_merge_leaves_it_with() {
    let before = r#"{"volumeMounts":[{"mountPath":"/a","name":"old"}]}"#;
    let addition =
        r#"{"volumeMounts":[{"name":"old","readOnly":true},{"mountPath":"/a","name":"new"}]}"#;
    let once = merge(before, addition);
    let expected =
        r#"{"volumeMounts":[{"mountPath":"/a","name":"new"},{"name":"old","readOnly":true}]}"#;
    assert_eq!(once, expected);
    assert_eq!(merge(&once, addition), once);
}

#[test]
fn equal_items_that_are_removed_and_added_again_need_no_patch() {
    let before = json(r#"{"a":[1,2,1]}"#);
    let mut draft = draft(&before);
    draft.remove(&top(), &steps("a.2")).unwrap();
    draft.set(&top(), &steps("a"), &json("[1,2,1]")).unwrap();
    assert_eq!(Patch::between(&before, draft.unrecorded()).to_json(), "[]");
}
