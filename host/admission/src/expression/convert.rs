//! JSON values to CEL's, and back.

use std::collections::HashMap;

use cel::common::types::{
    CelBool, CelDouble, CelInt, CelList, CelMap, CelMapKey, CelNull, CelString, CelUInt,
};
use cel::common::value::Val;
use wasmit_document::{MAX_FIELD_DEPTH, Text, Value};

use super::needs::Needs;

type Converted<'a> = Result<Box<dyn Val + 'a>, String>;

/// Converts only the needed parts of a value, and borrows its strings.
pub(super) fn to_cel<'a>(value: &'a Value, needs: &'a Needs) -> Converted<'a> {
    match value {
        Value::Map(map) if !needs.is_whole => cel_map(
            needs
                .parts()
                .filter_map(|(key, needs)| Some((key, to_cel(map.get(key)?, needs)))),
        ),
        Value::List(_) if !needs.is_whole => Ok(Box::new(CelList::from(Vec::new()))),
        _ => whole(value, 0),
    }
}

fn whole(value: &Value, depth: usize) -> Converted<'_> {
    if depth > MAX_FIELD_DEPTH {
        return Err(format!(
            "the expression names a value that nests more than {MAX_FIELD_DEPTH} deep"
        ));
    }
    Ok(match value {
        Value::Null => Box::new(CelNull),
        Value::Bool(flag) => Box::new(CelBool::from(*flag)),
        Value::String(text) => Box::new(CelString::from(text.as_str())),
        Value::Number(digits) => match (digits.parse::<i64>(), digits.parse::<u64>()) {
            (Ok(integer), _) => Box::new(CelInt::from(integer)),
            (_, Ok(large)) => Box::new(CelUInt::from(large)),
            _ => Box::new(CelDouble::from(
                digits.parse::<f64>().map_err(|error| error.to_string())?,
            )),
        },
        Value::List(list) => Box::new(CelList::from(
            list.iter()
                .map(|item| whole(item, depth + 1))
                .collect::<Result<Vec<_>, _>>()?,
        )),
        Value::Map(map) => cel_map(
            map.iter()
                .map(|(key, value)| (key, whole(value, depth + 1))),
        )?,
    })
}

fn cel_map<'a>(entries: impl Iterator<Item = (&'a Text, Converted<'a>)>) -> Converted<'a> {
    let entries = entries.map(|(key, value)| Ok((CelMapKey::from(key.as_str()), value?)));
    Ok(Box::new(CelMap::from(
        entries.collect::<Result<HashMap<_, _>, String>>()?,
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
