//! The policies that cover a request, whatever its object turns out to be.

use std::ops::RangeBounds;
use std::sync::Arc;

use wasmit_api::Mode;
use wasmit_document::Value;

use crate::index::Shelf;
use crate::room::NO_ROOM;
use crate::{
    Event, Exception, Mismatch, NamespaceLookup, Options, Phase, Policy, PolicySet, Request,
};

/// Whether it applies also depends on the object at its turn.
pub(crate) struct Candidate<'a> {
    pub policy: &'a Arc<Policy>,
    pub exceptions: Vec<&'a Exception>,
}

pub(crate) struct Search<'a> {
    pub set: &'a PolicySet,
    shelf: &'a Shelf,
    phase: Phase,
    request: &'a Request,
    options: &'a Options,
    is_off_limits: bool,
    /// The positions in the set of those found so far, in order.
    found: Vec<usize>,
}

impl<'a> Search<'a> {
    /// Also looks up the request's Namespace, if any policy could care.
    pub async fn begin(
        set: &'a PolicySet,
        phase: Phase,
        request: &'a Request,
        options: &'a Options,
    ) -> (Self, Option<NamespaceLookup>) {
        let shelf = set.shelf(phase, &request.resource);
        let is_off_limits = phase == Phase::Mutate && is_mirror_pod(request);
        let mut search = Self {
            set,
            shelf,
            phase,
            request,
            options,
            is_off_limits,
            found: Vec::new(),
        };
        if options.explain {
            search.add(search.in_phase());
        } else {
            search.add(shelf.for_request(request));
        }

        if request.is_for("", "namespaces") {
            // Its labels are the object's, which a mutator may yet change.
            search.add(shelf.for_namespace(None));
            let namespace = request.object.as_ref().or(request.old_object.as_ref());
            return (search, namespace.cloned().map(Ok));
        }
        let is_wanted = !search.found.is_empty()
            || shelf.goes_by_namespace_labels()
            || (phase == Phase::Validate && set.rehearses_mutators());
        let namespace = match is_wanted && !request.namespace.is_empty() {
            true => Some(look_up_namespace(&request.namespace, options).await),
            false => None,
        };
        search.add(shelf.for_namespace(namespace.as_ref().and_then(|lookup| lookup.as_ref().ok())));
        (search, namespace)
    }

    pub fn has_found(&self, mode: Mode) -> bool {
        (self.found.iter()).any(|&position| self.set.policies()[position].mode == mode)
    }

    /// In the order in which they run.
    pub fn candidates(&self, modes: impl RangeBounds<Mode>) -> Vec<Candidate<'a>> {
        let is_in_force = |exception: &&Exception| {
            !exception.has_expired(self.options.now)
                && exception.matcher.check_request(self.request).is_none()
        };
        let candidate = |&position: &usize| Candidate {
            policy: &self.set.policies()[position],
            exceptions: self
                .set
                .exceptions_for(position)
                .filter(is_in_force)
                .collect(),
        };
        (self.found.iter())
            .filter(|&&position| modes.contains(&self.set.policies()[position].mode))
            .map(candidate)
            .collect()
    }

    /// Adds the policies that select on a label which some run gave the object. True if any is new.
    pub fn add_brought_in_by(&mut self, trace: &[Event]) -> bool {
        let (shelf, count) = (self.shelf, self.found.len());
        let changes = trace.iter().flat_map(|event| match event {
            Event::Ran(run) => &run.changes[..],
            _ => &[],
        });
        self.add(changes.flat_map(|change| shelf.for_change(change)).copied());
        self.found.len() > count
    }

    /// Why each of the others does not cover the request.
    pub fn unmatched(&self) -> impl Iterator<Item = Event> {
        self.in_phase().filter_map(|position| {
            let policy = self.set.policies()[position].name.clone();
            Some(Event::Unmatched {
                policy,
                reason: self.mismatch(position)?,
            })
        })
    }

    fn add(&mut self, positions: impl IntoIterator<Item = usize>) {
        for position in positions {
            if self.mismatch(position).is_none() {
                self.found.push(position);
            }
        }
        self.found.sort_unstable();
        self.found.dedup();
    }

    fn in_phase(&self) -> impl Iterator<Item = usize> + use<'a> {
        let (policies, phase) = (self.set.policies(), self.phase);
        (0..policies.len()).filter(move |&position| policies[position].phases.contains(&phase))
    }

    fn mismatch(&self, position: usize) -> Option<Mismatch> {
        let own = self.set.policies()[position]
            .matcher
            .check_request(self.request);
        own.or(self.is_off_limits.then_some(Mismatch::MirrorPod))
    }
}

async fn look_up_namespace(name: &str, options: &Options) -> NamespaceLookup {
    let lookup = options.room.wait_for(options.context.namespace(name));
    lookup.await.unwrap_or_else(|| Err(NO_ROOM.to_owned()))
}

/// Anyone can write the annotation, so it counts only when a node sends it.
fn is_mirror_pod(request: &Request) -> bool {
    let mut groups = request
        .fields
        .at(&["userInfo", "groups"])
        .and_then(Value::as_list)
        .into_iter()
        .flat_map(|groups| groups.iter());
    request.is_for("", "pods")
        && groups.any(|group| group.as_str() == Some("system:nodes"))
        && (request.object.iter()).any(|pod| {
            pod.at(&["metadata", "annotations", "kubernetes.io/config.mirror"])
                .is_some()
        })
}
