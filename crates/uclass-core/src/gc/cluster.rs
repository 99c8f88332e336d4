//! Trees that are marked as one.
//!
//! Marking a `#[uclass(cluster)]` object notes its owned subobjects and what they all refer to. Later
//! cycles use the note instead of the objects, until one of them changes.
//!
//! A subobject that opts in itself stays out, with all inside it. So clusters never overlap, and
//! forming them all looks at each object once.

use super::ReferenceCollector;
use crate::Objects;
use crate::handle::{RawHandle, Slot};
use crate::slots::Flags;
use crate::slots::SlotMap;
use crate::store::Store;

// A cluster is formed and marked in one go, so it has to be small.
const MOST_IN_CLUSTER: usize = 4096;
const MOST_REFERENCES: usize = 4 * MOST_IN_CLUSTER;

#[derive(Default)]
pub(super) struct Clusters {
    by_root: SlotMap<Cluster>,
    disabled: bool,
}

struct Cluster {
    /// The members, the root included, and then what they refer to outside.
    handles: Box<[RawHandle]>,
    members: usize,
}

impl Cluster {
    fn members(&self) -> &[RawHandle] {
        &self.handles[..self.members]
    }

    fn outside(&self) -> &[RawHandle] {
        &self.handles[self.members..]
    }
}

/// A cluster in the making.
struct Survey {
    members: Vec<RawHandle>,
    collector: ReferenceCollector,
    children_seen: usize,
}

impl Survey {
    fn into_cluster(self) -> Cluster {
        let (mut members, mut outside) = (self.members, self.collector.edges);
        members.sort_unstable();
        outside.sort_unstable();
        outside.dedup();
        outside.retain(|target| !target.is_null() && members.binary_search(target).is_err());
        Cluster { members: members.len(), handles: [members, outside].concat().into() }
    }
}

impl Clusters {
    pub(super) fn is_empty(&self) -> bool {
        self.len() == 0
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
            for cluster in std::mem::take(&mut store.gc.clusters.by_root).into_values() {
                store.disband(&cluster);
            }
        }
    }
}

impl Store {
    /// Marks the root's cluster, or tells that it has none and must be scanned like any object.
    /// Adds to `work` what it did apart from gathering edges.
    pub(super) fn mark_cluster(
        &mut self,
        root: Slot,
        collector: &mut ReferenceCollector,
        work: &mut usize,
    ) -> bool {
        if !self.slots.flags(root).contains(Flags::CLUSTERED) {
            *work += self.form_cluster(root);
        }
        let Some(cluster) = self.gc.clusters.by_root.get(root) else { return false };
        for &member in cluster.members() {
            if let Some((flags, _)) = self.slots.reach(member) {
                flags.insert(Flags::BARRIER);
            }
        }
        collector.edges.extend_from_slice(cluster.outside());
        *work += cluster.members;
        true
    }

    /// Returns the work done, whether or not a cluster came of it.
    fn form_cluster(&mut self, root: Slot) -> usize {
        let flags = self.slots.flags_mut(root);
        let was_restless = flags.contains(Flags::RESTLESS);
        flags.remove(Flags::RESTLESS);
        if was_restless || self.gc.clusters.disabled || !self.can_be_clustered(root) {
            return 0;
        }
        let mut survey = Survey {
            members: vec![self.slots.handle(root)],
            collector: ReferenceCollector::new(),
            children_seen: 0,
        };
        let fits = self.survey(&mut survey);
        let work = survey.children_seen + survey.collector.edges.len();
        if fits && survey.members.len() > 1 {
            let cluster = survey.into_cluster();
            for member in cluster.members() {
                self.slots.flags_mut(member.slot()).insert(Flags::CLUSTERED);
            }
            self.gc.clusters.by_root.insert(root, cluster);
            self.update_watching();
        }
        work
    }

    /// Reported references can change unnoticed, and long lists have to be scanned in pieces.
    fn can_be_clustered(&self, slot: Slot) -> bool {
        let Some(object) = self.slots.object(slot) else { return false };
        let mut lists = (0..object.class().layout.nested().len()).map(|at| object.nested(at));
        !(object.class().reports_references
            || self.is_template(slot)
            || lists.any(|list| list.item_count() > MOST_IN_CLUSTER))
    }

    /// Follows the owned subobjects. Tells whether they stay within the limits.
    fn survey(&self, survey: &mut Survey) -> bool {
        let Survey { members, collector, children_seen } = survey;
        let mut next = 0;
        while let Some(slot) = members.get(next).map(|member| member.slot()) {
            next += 1;
            for child in self.children(slot).take(MOST_IN_CLUSTER) {
                *children_seen += 1;
                if self.slots.flags(child).intersects(Flags::KEPT_BY_OUTER) {
                    let joins = !self.slots.class(child).cluster && self.can_be_clustered(child);
                    let list = if joins { &mut *members } else { &mut collector.edges };
                    list.push(self.slots.handle(child));
                }
            }
            collector.edges.push(self.slots.handle(self.slots.links(slot).archetype));
            self.add_contents(slot, collector);
            if *children_seen >= MOST_IN_CLUSTER || collector.edges.len() > MOST_REFERENCES {
                return false;
            }
        }
        true
    }

    /// The number of objects in the cluster of which this is the root, or zero.
    pub(super) fn cluster_size(&self, root: Slot) -> usize {
        self.gc.clusters.by_root.get(root).map_or(0, |cluster| cluster.members)
    }

    pub(super) fn dissolve_cluster_of(&mut self, member: Slot) {
        if !self.slots.flags(member).contains(Flags::CLUSTERED) {
            return;
        }
        let root = self.outers_from(member).find(|&outer| self.slots.class(outer).cluster);
        if let Some(root) = root {
            self.forget_cluster(root);
            self.slots.flags_mut(root).insert(Flags::RESTLESS);
        }
    }

    /// Dissolves the cluster of which this is the root, if there is one.
    pub(crate) fn forget_cluster(&mut self, root: Slot) {
        if let Some(cluster) = self.gc.clusters.by_root.remove(root) {
            self.disband(&cluster);
        }
    }

    fn disband(&mut self, cluster: &Cluster) {
        for member in cluster.members() {
            self.slots.flags_mut(member.slot()).remove(Flags::CLUSTERED);
        }
        self.update_watching();
    }
}
