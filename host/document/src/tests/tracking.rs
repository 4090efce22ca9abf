use super::{draft, json, steps, top};
use crate::{Draft, Intent, changes};

const POD: &str = r#"{"containers":[{"name":"a","image":"x"},{"name":"b"}]}"#;

/// Whether a run has to be repeated after another run's edit.
fn is_stale(run: impl FnOnce(&mut Draft), other: impl FnOnce(&mut Draft)) -> bool {
    let pod = json(POD);
    let mut first = draft(&pod);
    run(&mut first);
    let (left, footprint) = first.finish();
    let mut second = Draft::new(pod, left.clone());
    other(&mut second);
    footprint.differs(&left, second.unrecorded())
}

fn reading(path: &str) -> impl FnOnce(&mut Draft) {
    move |draft| _ = draft.read(&top(), &steps(path))
}

fn setting(path: &str) -> impl FnOnce(&mut Draft) {
    move |draft| draft.set(&top(), &steps(path), &json("7")).unwrap()
}

fn inserting_first(draft: &mut Draft) {
    draft
        .insert(
            &top(),
            &steps("containers"),
            Some(0),
            &json(r#"{"name":"s"}"#),
        )
        .unwrap();
}

#[test]
fn a_read_depends_on_its_field_and_no_other() {
    assert!(is_stale(
        reading("containers.0"),
        setting("containers.0.image")
    ));
    assert!(is_stale(
        reading("missing.deeper"),
        setting("missing.deeper")
    ));
    assert!(is_stale(
        reading(r#"containers.{"name":"s"}.name"#),
        inserting_first
    ));
    assert!(!is_stale(
        reading("containers.0.image"),
        setting("containers.1.image")
    ));
}

#[test]
fn tracking_follows_an_item_but_a_bare_index_means_the_position() {
    assert!(!is_stale(
        reading(r#"containers.{"name":"a"}.image"#),
        inserting_first
    ));
    assert!(is_stale(reading("containers.0.image"), inserting_first));
}

#[test]
fn listing_items_does_not_read_inside_them() {
    let listing = |draft: &mut Draft| _ = draft.items(&top().child("containers".into()));
    assert!(!is_stale(listing, setting("containers.0.image")));
    assert!(is_stale(listing, inserting_first));
}

#[test]
fn parents_that_a_merge_creates_belong_to_nobody() {
    let merging = |draft: &mut Draft| {
        draft
            .merge(&top(), &[], &json(r#"{"a":{"b":1}}"#), Intent::Default)
            .unwrap()
    };
    assert!(!is_stale(merging, setting("a.c")));
    assert!(is_stale(merging, setting("a.b")));
}

#[test]
fn changes_are_leaves_and_items_with_readable_names() {
    let pod = json(POD);
    let mut draft = draft(&pod);
    inserting_first(&mut draft);
    setting("containers.1.limits.example/gpu")(&mut draft);
    draft.remove(&top(), &steps("containers.2")).unwrap();
    let names: Vec<_> = changes(&pod, draft.unrecorded())
        .iter()
        .map(|change| change.field.to_string())
        .collect();
    let expected = [
        "containers[name=s]",
        "containers[name=s].name",
        r#"containers[name=a].limits["example/gpu"]"#,
        "containers[name=b]",
    ];
    assert_eq!(names, expected);
}
