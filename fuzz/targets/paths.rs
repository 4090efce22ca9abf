//! Reading, setting and removing at a path do what a plain walk over serde_json's value does.

#![no_main]

use serde_json::Value as Json;
use wasmit_document::{Field, Step};
use wasmit_fuzz::{Choices, draft, parsed, to_serde};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let mut choices = Choices::new(bytes);
    let mut model = choices.object(4);
    let (top, mut draft) = (Field::default(), draft(&parsed(&model)));
    for _ in 0..=choices.up_to(4) {
        let steps = choices.path(draft.unrecorded());
        let found = follow(&mut model, &steps).cloned();
        assert_eq!(draft.read(&top, &steps).map(to_serde), found, "{steps:?}");

        let (value, mut edited) = (choices.value(2), model.clone());
        let (result, expected) = match choices.up_to(2) {
            0 => (
                draft.set(&top, &steps, &parsed(&value)),
                make(&mut edited, &steps).map(|slot| *slot = value),
            ),
            1 => (
                draft.set_if_unset(&top, &steps, &parsed(&value)),
                match found.is_none_or(|found| found.is_null()) {
                    true => make(&mut edited, &steps).map(|slot| *slot = value),
                    false => Some(()),
                },
            ),
            _ => (draft.remove(&top, &steps), remove(&mut edited, &steps)),
        };
        let is_possible = expected.is_some() && edited.is_object();
        assert_eq!(result.is_ok(), is_possible, "{steps:?} in {model}");
        if is_possible {
            model = edited;
        }
        assert_eq!(to_serde(draft.unrecorded()), model, "{steps:?}");
    }
});

fn position(list: &Json, step: &Step) -> Option<usize> {
    let items = list.as_array()?;
    match step {
        Step::Key(_) => None,
        Step::Index(index) => Some(*index).filter(|&index| index < items.len()),
        Step::Item(fields) => items.iter().position(|item| {
            let mut fields = fields.as_map().expect("an item step is a map").iter();
            fields.all(|(key, value)| item.get(key.as_str()) == Some(&to_serde(value)))
        }),
    }
}

fn follow<'a>(root: &'a mut Json, steps: &[Step]) -> Option<&'a mut Json> {
    steps.iter().try_fold(root, |value, step| match step {
        Step::Key(key) => value.get_mut(key.as_str()),
        _ => position(value, step).map(|position| &mut value[position]),
    })
}

/// The place at a path, with whatever is missing on the way.
fn make<'a>(root: &'a mut Json, steps: &[Step]) -> Option<&'a mut Json> {
    steps.iter().try_fold(root, |value, step| {
        if let Step::Key(key) = step {
            return (value.is_null() || value.is_object()).then(|| &mut value[key.as_str()]);
        }
        if let Some(position) = position(value, step) {
            return Some(&mut value[position]);
        }
        if value.is_null() {
            *value = Json::Array(Vec::new());
        }
        let items = value.as_array_mut()?;
        items.push(match step {
            Step::Item(fields) => to_serde(fields),
            _ if *step == Step::Index(items.len()) => Json::Null,
            _ => return None,
        });
        items.last_mut()
    })
}

fn remove(root: &mut Json, steps: &[Step]) -> Option<()> {
    let (last, parents) = steps.split_last()?;
    match (follow(root, parents), last) {
        (Some(Json::Object(map)), Step::Key(key)) => drop(map.remove(key.as_str())),
        (Some(list), _) => {
            if let Some(position) = position(list, last) {
                list.as_array_mut()?.remove(position);
            }
        }
        (None, _) => {}
    }
    Some(())
}
