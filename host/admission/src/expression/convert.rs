//! JSON values to CEL's, and back.

use std::collections::HashMap;

use cel::common::types::{
    CelBool, CelDouble, CelInt, CelList, CelMap, CelMapKey, CelNull, CelString, CelUInt,
};
use cel::common::value::Val;
use wasmit_document::{Text, Value};

use super::needs::Needs;

pub(super) struct TooDeep;

type Converted<'a> = Result<Box<dyn Val + 'a>, TooDeep>;

/// Converts only the needed parts of a value, and borrows its strings.
pub(super) fn to_cel<'a>(value: &'a Value, needs: &'a Needs, levels: usize) -> Converted<'a> {
    match value {
        Value::Map(map) if !needs.is_whole => cel_map(
            needs
                .parts()
                .filter_map(|(key, needs)| Some((key, to_cel(map.get(key)?, needs, levels)))),
        ),
        Value::List(_) if !needs.is_whole => Ok(Box::new(CelList::from(Vec::new()))),
        _ => whole(value, levels),
    }
}

fn whole(value: &Value, levels: usize) -> Converted<'_> {
    let levels = levels.checked_sub(1).ok_or(TooDeep)?;
    Ok(match value {
        Value::Null => Box::new(CelNull),
        Value::Bool(flag) => Box::new(CelBool::from(*flag)),
        Value::String(text) => Box::new(CelString::from(text.as_str())),
        Value::Number(digits) => match (digits.parse::<i64>(), digits.parse::<u64>()) {
            (Ok(integer), _) => Box::new(CelInt::from(integer)),
            (_, Ok(large)) => Box::new(CelUInt::from(large)),
            _ => Box::new(CelDouble::from(
                digits.parse::<f64>().expect("JSON's numbers are floats"),
            )),
        },
        Value::List(list) => Box::new(CelList::from(
            list.iter()
                .map(|item| whole(item, levels))
                .collect::<Result<Vec<_>, _>>()?,
        )),
        Value::Map(map) => cel_map(map.iter().map(|(key, value)| (key, whole(value, levels))))?,
    })
}

fn cel_map<'a>(entries: impl Iterator<Item = (&'a Text, Converted<'a>)>) -> Converted<'a> {
    let entries = entries.map(|(key, value)| Ok((CelMapKey::from(key.as_str()), value?)));
    Ok(Box::new(CelMap::from(
        entries.collect::<Result<HashMap<_, _>, _>>()?,
    )))
}

pub(super) fn from_cel(result: &cel::Value) -> Result<Value, String> {
    if let Ok(optional) = <&cel::objects::OptionalValue>::try_from(result) {
        return optional.value().map_or(Ok(Value::Null), from_cel);
    }
    let mut json = result.json().map_err(|_| {
        format!(
            "the expression gives a {}, which JSON cannot hold",
            result.type_of()
        )
    })?;
    // CEL's maps have no order, and the outcome must not depend on chance.
    json.sort_all_objects();
    Ok(Value::from(&json))
}
