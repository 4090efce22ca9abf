//! Editing the object under review.

use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::to_string;

use crate::bindings::wasmit::policy::edit;
use crate::{Path, Result};

/// Only [`Policy::mutate`](crate::Policy::mutate) may edit, and it sees its edits at once.
/// Missing parents are created. Writing the value that is there is no change, and an edit that
/// returns an error has changed nothing.
impl Path {
    /// Replaces whatever is here.
    pub fn set(&self, value: &(impl Serialize + ?Sized)) -> Result<()> {
        Ok(edit::set(&self.0, &to_string(value)?)?)
    }

    /// Sets a default, which yields to the request, to any policy's [`set`](Self::set) and to
    /// defaults of a higher priority. Prefer it to reading the field and then setting it.
    pub fn set_if_unset(&self, value: &(impl Serialize + ?Sized)) -> Result<()> {
        Ok(edit::set_if_unset(&self.0, &to_string(value)?)?)
    }

    /// Removes this key or list item, if it is there.
    pub fn remove(&self) -> Result<()> {
        Ok(edit::remove(&self.0)?)
    }

    /// Inserts into the list here. It always adds, so check first to stay idempotent.
    pub fn insert(&self, index: u32, value: &(impl Serialize + ?Sized)) -> Result<()> {
        Ok(edit::insert(&self.0, index, &to_string(value)?)?)
    }

    /// Adds to the end of the list here. It always adds, so check first to stay idempotent.
    pub fn append(&self, value: &(impl Serialize + ?Sized)) -> Result<()> {
        Ok(edit::append(&self.0, &to_string(value)?)?)
    }

    /// Merges maps by key and lists by Kubernetes' keys, never dropping or reordering what is
    /// here. `null` is refused.
    pub fn merge(&self, value: &(impl Serialize + ?Sized)) -> Result<()> {
        Ok(edit::merge(&self.0, &to_string(value)?)?)
    }

    /// As [`merge`](Self::merge), with each value a default.
    pub fn merge_if_unset(&self, value: &(impl Serialize + ?Sized)) -> Result<()> {
        Ok(edit::merge_if_unset(&self.0, &to_string(value)?)?)
    }

    /// Applies a strict RFC 6902 patch whose pointers start here, all of it or none.
    pub fn json_patch(&self, operations: &(impl Serialize + ?Sized)) -> Result<()> {
        Ok(edit::json_patch(&self.0, &to_string(operations)?)?)
    }

    /// Makes the edits that turn `before` into `after`. A field that is in neither stays.
    pub fn apply_difference<T: Serialize + ?Sized>(&self, before: &T, after: &T) -> Result<()> {
        Ok(edit::apply_difference(
            &self.0,
            &to_string(before)?,
            &to_string(after)?,
        )?)
    }

    /// Reads the value as a `T`, or `T`'s default if it is unset, and writes back only what
    /// `change` changed. Fields that `T` does not know are safe.
    pub fn update<T, R>(&self, change: impl FnOnce(&mut T) -> R) -> Result<R>
    where
        T: Serialize + DeserializeOwned + Default,
    {
        let mut value: T = self.get()?.unwrap_or_default();
        let before = to_string(&value)?;
        let result = change(&mut value);
        edit::apply_difference(&self.0, &before, &to_string(&value)?)?;
        Ok(result)
    }
}
