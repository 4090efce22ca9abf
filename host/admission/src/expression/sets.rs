//! `distinct` and the `sets` functions, by hashing. The interpreter's own compare every pair of
//! items and cannot be interrupted, so a requester's long list would hold a thread for minutes.

use std::collections::HashSet;
use std::hash::{BuildHasher, Hash, Hasher, RandomState};
use std::sync::LazyLock;

use cel::common::ast::{CallExpr, Expr};
use cel::common::types::{
    CelBool, CelDouble, CelInt, CelList, CelMap, CelOptional, CelString, CelTimestamp, CelUInt,
    LIST_TYPE,
};
use cel::common::value::{CowVal, Val};
use cel::parser::Macro;
use cel::{DeclarationError, Env, ExecutionError};

/// The name `distinct` is taken by the library for lists, so a macro leads calls here.
const DISTINCT: &str = "@distinct";

static HASHER: LazyLock<RandomState> = LazyLock::new(RandomState::new);

type Relation = for<'b, 'v> fn(&HashSet<Member<'b, 'v>>, &HashSet<Member<'b, 'v>>) -> bool;

pub(super) fn library(env: &mut Env) -> Result<(), DeclarationError> {
    let relations: [(_, Relation); 3] = [
        ("sets.contains", |left, right| left.is_superset(right)),
        ("sets.equivalent", |left, right| left == right),
        ("sets.intersects", |left, right| !left.is_disjoint(right)),
    ];
    for (name, holds) in relations {
        env.add_overload_with(name, name, vec![LIST_TYPE, LIST_TYPE], move |lists| {
            let [left, right] = [0, 1].map(|side| members(lists[side].as_ref()).collect());
            Ok(CowVal::owned(CelBool::from(holds(&left, &right))))
        })?;
    }
    env.add_member_overload(DISTINCT, DISTINCT, LIST_TYPE, vec![], distinct)?;
    env.add_macro(Macro::receiver("distinct", 0, |helper, list, _| {
        Ok(Some(helper.next_expr(Expr::Call(CallExpr {
            func_name: DISTINCT.to_owned(),
            target: list.take().map(Box::new),
            args: Vec::new(),
        }))))
    }))
}

fn distinct<'b, 'v>(arguments: Vec<CowVal<'b, 'v>>) -> Result<CowVal<'b, 'v>, ExecutionError> {
    let mut seen = HashSet::new();
    let firsts = members(arguments[0].as_ref()).filter(|member| seen.insert(*member));
    let firsts: Vec<_> = firsts.map(|member| member.value.clone_as_boxed()).collect();
    Ok(CowVal::owned(CelList::from(firsts)))
}

fn members<'b, 'v>(list: &'b (dyn Val + 'v)) -> impl Iterator<Item = Member<'b, 'v>> {
    let mut items = list.as_iterable().map(|list| list.iter());
    std::iter::from_fn(move || items.as_mut()?.next()).map(|value| Member {
        hash: hash(value),
        value,
    })
}

#[derive(Clone, Copy, PartialEq, Eq)]
struct Member<'b, 'v> {
    hash: u64,
    value: &'b (dyn Val + 'v),
}

impl Hash for Member<'_, '_> {
    fn hash<H: Hasher>(&self, hasher: &mut H) {
        hasher.write_u64(self.hash);
    }
}

/// Agrees with CEL's equality, by which `1`, `1u` and `1.0` are one value.
fn hash(value: &dyn Val) -> u64 {
    if let Some(text) = value.downcast_ref::<CelString>() {
        HASHER.hash_one(text.inner())
    } else if let Some(integer) = whole_number(value) {
        HASHER.hash_one(integer)
    } else if let Some(list) = value.downcast_ref::<CelList>() {
        let items = list.inner().iter();
        items.fold(0, |so_far, item| HASHER.hash_one((so_far, hash(&**item))))
    } else if let Some(map) = value.downcast_ref::<CelMap>() {
        // A sum, because a map has no order.
        (map.inner().iter())
            .map(|(key, value)| HASHER.hash_one((hash(key.inner()), hash(&**value))))
            .fold(0, u64::wrapping_add)
    } else if let Some(optional) = value.downcast_ref::<CelOptional>() {
        HASHER.hash_one(optional.inner().map(hash))
    } else if let Some(time) = value.downcast_ref::<CelTimestamp>() {
        HASHER.hash_one(time.inner())
    } else if value.equals(value) {
        HASHER.hash_one(format!("{value:?}"))
    } else {
        // NaN equals nothing, so any number of them would pile up under one hash.
        HASHER.hash_one(std::ptr::from_ref(value))
    }
}

fn whole_number(value: &dyn Val) -> Option<i128> {
    let signed = || Some(i128::from(*value.downcast_ref::<CelInt>()?.inner()));
    let unsigned = || Some(i128::from(*value.downcast_ref::<CelUInt>()?.inner()));
    let double = || {
        let double = *value.downcast_ref::<CelDouble>()?.inner();
        (double.fract() == 0.0 && double.abs() <= u64::MAX as f64).then_some(double as i128)
    };
    signed().or_else(unsigned).or_else(double)
}
