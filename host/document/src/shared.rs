//! The content of a map or a list: built on first read, shared between versions, and copied on
//! first write.

use std::cell::Cell;
use std::sync::{Arc, OnceLock};

use crate::Value;
use crate::expand::Source;

/// Dropping recurses this far, which is cheapest, and keeps a work list below that.
const MAX_DROP_RECURSION: usize = 64;

thread_local! {
    static DROP_DEPTH: Cell<usize> = const { Cell::new(0) };
}

pub(crate) trait Content: Default {
    fn read(source: &Source) -> Self;
    fn copy_for_edit(shared: &Shared<Self>) -> Self;
    fn move_values_into(self, values: &mut Vec<Value>);
}

pub(crate) struct Shared<C: Content>(Arc<Node<C>>);

enum Node<C: Content> {
    Parsed(Source, OnceLock<C>),
    Built(C),
}

impl<C: Content> Shared<C> {
    pub fn parsed(source: Source) -> Self {
        Self(Arc::new(Node::Parsed(source, OnceLock::new())))
    }

    pub fn built(content: C) -> Self {
        Self(Arc::new(Node::Built(content)))
    }

    #[inline]
    pub fn content(&self) -> &C {
        match &*self.0 {
            Node::Parsed(source, content) => content.get_or_init(|| C::read(source)),
            Node::Built(content) => content,
        }
    }

    pub fn content_mut(&mut self) -> &mut C {
        if Arc::strong_count(&self.0) > 1 || self.source().is_some() {
            // Reading before copying lets both versions share their children.
            *self = Self::built(C::copy_for_edit(self));
        }
        match Arc::get_mut(&mut self.0) {
            Some(Node::Built(content)) => content,
            _ => unreachable!("it was unshared just above"),
        }
    }

    /// None once it has been edited.
    pub fn source(&self) -> Option<&Source> {
        match &*self.0 {
            Node::Parsed(source, _) => Some(source),
            Node::Built(_) => None,
        }
    }

    pub fn is(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.0, &other.0)
    }

    /// Drops this reference. If it was the last, the children move to `pending` undropped.
    pub fn release_into(self, pending: &mut Vec<Value>) {
        if let Some(content) = Arc::into_inner(self.0).and_then(|mut node| node.take()) {
            content.move_values_into(pending);
        }
    }
}

impl<C: Content> Clone for Shared<C> {
    fn clone(&self) -> Self {
        Self(Arc::clone(&self.0))
    }
}

impl<C: Content> Default for Shared<C> {
    fn default() -> Self {
        Self::built(C::default())
    }
}

impl<C: Content> Node<C> {
    fn take(&mut self) -> Option<C> {
        match self {
            Self::Parsed(_, content) => content.take(),
            Self::Built(content) => Some(std::mem::take(content)),
        }
    }
}

impl<C: Content> Drop for Node<C> {
    fn drop(&mut self) {
        let Some(content) = self.take() else { return };
        let depth = DROP_DEPTH.get();
        if depth < MAX_DROP_RECURSION {
            DROP_DEPTH.set(depth + 1);
            drop(content);
            DROP_DEPTH.set(depth);
            return;
        }
        let mut pending = Vec::new();
        content.move_values_into(&mut pending);
        while let Some(value) = pending.pop() {
            value.release_into(&mut pending);
        }
    }
}
