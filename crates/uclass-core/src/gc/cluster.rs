//! Trees that are marked as one.
//!
//! Marking a `#[uclass(cluster)]` object notes its owned subobjects and what they all refer to. Later
//! cycles use the note instead of the objects, until one of them changes.

use super::ReferenceCollector;
use crate::Objects;
use crate::handle::{RawHandle, Slot};
use crate::hash::HashMap;
use crate::slots::Flags;
use crate::store::Store;

/// A cluster is marked in one go, so its objects and its references are each limited to this.
const MOST_IN_CLUSTER: usize = 4096;

#[derive(Default)]
pub(super) struct Clusters {
    by_root: HashMap<Slot, Cluster>,
    disabled: bool,
}

struct Cluster {
    /// Sorted, the root included.
    members: Box<[RawHandle]>,
    outside: Box<[RawHandle]>,
}

impl Clusters {
    pub(super) fn is_empty(&self) -> bool {
        self.by_root.is_empty()
    }

    pub(super) fn len(&self) -> usize {
        self.by_root.len()
    }
}

impl Objects {
    /// Whether `#[uclass(cluster)]` has an effect, which is the default. It changes how long marking
    /// takes, and never what survives.
    pub fn set_gc_clusters(&mut self, enabled: bool) {
        let store = &mut self.store;
        store.gc.clusters.disabled = !enabled;
        if !enabled {
            for root in store.gc.clusters.by_root.keys().copied().collect::<Vec<_>>() {
                store.forget_cluster(root);
            }
        }
    }
}

impl Store {
    /// Marks the root's cluster, or tells that it has none and must be scanned like any object.
    pub(super) fn mark_cluster(&mut self, root: Slot, collector: &mut ReferenceCollector) -> bool {
        if !self.slots.flags(root).contains(Flags::CLUSTERED) {
            self.form_cluster(root);
        }
        let Some(cluster) = self.gc.clusters.by_root.get(&root) else { return false };
        for &member in &cluster.members {
            if let Some((flags, _)) = self.slots.reach(member) {
                flags.insert(Flags::BARRIER);
            }
        }
        collector.edges.extend_from_slice(&cluster.outside);
        // Nulls stand for the members, so that they count against the budget.
        collector.edges.extend(std::iter::repeat_n(RawHandle::NULL, cluster.members.len() / 8));
        true
    }

    fn form_cluster(&mut self, root: Slot) {
        let flags = self.slots.flags_mut(root);
        let was_restless = flags.contains(Flags::RESTLESS);
        flags.remove(Flags::RESTLESS);
        if was_restless || self.gc.clusters.disabled {
            return;
        }
        let Some(cluster) = self.survey_cluster(root) else { return };
        for member in &cluster.members {
            self.forget_cluster(member.slot());
        }
        for member in &cluster.members {
            self.slots.flags_mut(member.slot()).insert(Flags::CLUSTERED);
        }
        self.gc.clusters.by_root.insert(root, cluster);
        self.update_watching();
    }

    /// `None` if the tree is too large, or holds references that can change unnoticed.
    fn survey_cluster(&self, root: Slot) -> Option<Cluster> {
        let (mut members, mut collector) =
            (vec![self.slots.handle(root)], ReferenceCollector::new());
        let (mut next, mut seen) = (0, 0);
        while let Some(slot) = members.get(next).map(|member| member.slot()) {
            next += 1;
            let object = self.slots.object(slot)?;
            let mut lists = (0..object.class().layout.nested().len()).map(|at| object.nested(at));
            if object.class().reports_references
                || self.is_template(slot)
                || lists.any(|list| list.item_count() > MOST_IN_CLUSTER)
            {
                return None;
            }
            for child in self.children(slot).take(MOST_IN_CLUSTER) {
                seen += 1;
                if self.slots.flags(child).contains(Flags::OWNED) {
                    members.push(self.slots.handle(child));
                }
            }
            collector.edges.push(self.slots.handle(self.slots.links(slot).archetype));
            self.add_contents(slot, &mut collector);
            if seen >= MOST_IN_CLUSTER || collector.edges.len() > 4 * MOST_IN_CLUSTER {
                return None;
            }
        }
        members.sort_unstable();
        let mut outside = collector.edges;
        outside.sort_unstable();
        outside.dedup();
        outside.retain(|&it| members.binary_search(&it).is_err() && !self.needs_no_marking(it));
        let is_worthwhile = members.len() > 1 && outside.len() <= MOST_IN_CLUSTER;
        is_worthwhile.then(|| Cluster { members: members.into(), outside: outside.into() })
    }

    /// Null and stale handles, and CDOs, which are roots anyway.
    fn needs_no_marking(&self, handle: RawHandle) -> bool {
        self.slots.resolve(handle).is_none() || self.is_cdo(handle.slot())
    }

    pub(super) fn dissolve_cluster_of(&mut self, member: Slot) {
        if !self.slots.flags(member).contains(Flags::CLUSTERED) {
            return;
        }
        let clusters = &self.gc.clusters.by_root;
        let root = self.outers_from(member).find(|outer| clusters.contains_key(outer));
        if let Some(root) = root {
            self.forget_cluster(root);
            self.slots.flags_mut(root).insert(Flags::RESTLESS);
        }
    }

    /// Dissolves the cluster of which this is the root, if there is one.
    pub(crate) fn forget_cluster(&mut self, root: Slot) {
        let Some(cluster) = self.gc.clusters.by_root.remove(&root) else { return };
        for member in cluster.members {
            self.slots.flags_mut(member.slot()).remove(Flags::CLUSTERED);
        }
        self.update_watching();
    }
}
