use fastrand::Rng;

use super::{draft, generate, json, to_serde, top};
use crate::{Intent, Patch, Step, Value, apply_difference, changes};

const SEEDS: u64 = 4000;

fn object(rng: &mut Rng) -> Value {
    json(&generate::object(rng, 4).to_string())
}

fn edited(rng: &mut Rng, original: &Value) -> Value {
    let mut draft = draft(original);
    for _ in 0..rng.usize(1..8) {
        let before = draft.unrecorded().to_json();
        if generate::edit(rng, &mut draft).is_err() {
            assert_eq!(
                draft.unrecorded().to_json(),
                before,
                "a failed edit changed the object"
            );
        }
    }
    draft.finish().0
}

fn assert_patch_leads_there(before: &Value, after: &Value, seed: u64) {
    let patch = Patch::between(before, after);
    let operations: json_patch::Patch = serde_json::from_str(&patch.to_json()).unwrap();
    let mut patched = to_serde(before);
    json_patch::patch(&mut patched, &operations)
        .unwrap_or_else(|error| panic!("seed {seed}: {error}"));
    assert_eq!(patched, to_serde(after), "seed {seed}");
    assert_eq!(patch.apply(before).as_ref(), Ok(after), "seed {seed}");
    assert_eq!(
        patch.is_empty(),
        before == after,
        "seed {seed}: {}",
        patch.to_json()
    );
}

#[test]
fn the_patch_applied_strictly_gives_the_edited_object() {
    let mut changed = 0;
    for seed in 0..SEEDS {
        let rng = &mut Rng::with_seed(seed);
        let original = object(rng);
        let text = original.to_json();
        let after = edited(rng, &original);
        assert_eq!(
            original.to_json(),
            text,
            "seed {seed}: an edit reached an earlier version"
        );
        assert_patch_leads_there(&original, &after, seed);
        changed += u64::from(original != after);
    }
    assert!(changed > SEEDS / 2);
}

#[test]
fn the_patch_is_right_between_unrelated_objects_too() {
    for seed in 0..SEEDS {
        let rng = &mut Rng::with_seed(seed);
        assert_patch_leads_there(&object(rng), &object(rng), seed);
    }
}

#[test]
fn reverting_every_change_gives_the_original() {
    for seed in 0..SEEDS {
        let rng = &mut Rng::with_seed(seed);
        let original = object(rng);
        let mut after = edited(rng, &original);
        for change in changes(&original, &after).iter().rev() {
            change.revert(&mut after, &original);
        }
        assert_eq!(after, original, "seed {seed}");
    }
}

#[test]
fn a_value_that_was_set_is_read_back() {
    for seed in 0..SEEDS {
        let rng = &mut Rng::with_seed(seed);
        let original = object(rng);
        let (steps, value) = (
            generate::path(rng, &original),
            Value::from(&generate::value(rng, 3)),
        );
        let mut draft = draft(&original);
        if !matches!(steps.last(), Some(Step::Item(_))) && draft.set(&top(), &steps, &value).is_ok()
        {
            // Setting an item's own `name` moves it out from under the step that found it.
            let renames = steps
                .windows(2)
                .any(|pair| matches!(pair, [Step::Item(_), Step::Key(key)] if key == "name"));
            assert!(
                renames || draft.read(&top(), &steps) == Some(&value),
                "seed {seed}"
            );
        }
    }
}

#[test]
fn a_default_never_changes_what_is_set_and_repeats_as_no_change() {
    for seed in 0..SEEDS {
        let rng = &mut Rng::with_seed(seed);
        let (original, addition) = (object(rng), object(rng));
        let mut draft = draft(&original);
        if draft.merge(&top(), &[], &addition, Intent::Default).is_ok() {
            let once = draft.unrecorded().clone();
            assert!(
                changes(&original, &once)
                    .iter()
                    .all(|change| change.before.as_ref().is_none_or(Value::is_null)),
                "seed {seed}"
            );
            draft
                .merge(&top(), &[], &addition, Intent::Default)
                .unwrap();
            assert_eq!(draft.unrecorded(), &once, "seed {seed}");
        }
    }
}

#[test]
fn a_difference_applied_to_its_own_start_gives_its_end() {
    for seed in 0..SEEDS {
        let rng = &mut Rng::with_seed(seed);
        let before = object(rng);
        let after = json(&edited(rng, &before).to_json());
        assert_eq!(
            apply_difference(&before, &before, &after),
            Ok(after),
            "seed {seed}"
        );
    }
}
