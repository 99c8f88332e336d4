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
use crate::slots::{Flags, SlotMap, Slots, Watchers};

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
    /// Follows the owned subobjects of `root`. Gives their cluster, unless there are none or too
    /// many, and the work done.
    fn survey(slots: &Slots, root: Slot) -> (Option<Cluster>, usize) {
        let (mut members, mut collector) = (vec![slots.handle(root)], ReferenceCollector::new());
        let (mut next, mut children_seen) = (0, 0);
        while let Some(slot) = members.get(next).map(|member| member.slot()) {
            next += 1;
            for child in slots.children(slot).take(MOST_IN_CLUSTER) {
                children_seen += 1;
                if slots.flags(child).intersects(Flags::KEPT_BY_OUTER) {
                    let joins = !slots.class(child).cluster && can_be_clustered(slots, child);
                    let list = if joins { &mut members } else { &mut collector.edges };
                    list.push(slots.handle(child));
                }
            }
            collector.edges.push(slots.handle(slots.links(slot).archetype));
            collector.add_contents(slots, slot);
            if children_seen >= MOST_IN_CLUSTER || collector.edges.len() > MOST_REFERENCES {
                return (None, children_seen + collector.edges.len());
            }
        }
        let work = children_seen + collector.edges.len();
        ((members.len() > 1).then(|| Cluster::new(members, collector.edges)), work)
    }

    fn new(mut members: Vec<RawHandle>, mut outside: Vec<RawHandle>) -> Cluster {
        members.sort_unstable();
        outside.sort_unstable();
        outside.dedup();
        outside.retain(|target| !target.is_null() && members.binary_search(target).is_err());
        Cluster { members: members.len(), handles: [members, outside].concat().into() }
    }

    fn members(&self) -> &[RawHandle] {
        &self.handles[..self.members]
    }

    fn outside(&self) -> &[RawHandle] {
        &self.handles[self.members..]
    }
}

impl Objects {
    /// Whether `#[uclass(cluster)]` has an effect, which is the default. It changes how long marking
    /// takes, and never what survives.
    pub fn set_gc_clusters(&mut self, enabled: bool) {
        let clusters = &mut self.store.gc.clusters;
        clusters.disabled = !enabled;
        if !enabled {
            for cluster in std::mem::take(&mut clusters.by_root).into_values() {
                clusters.flag_members(&mut self.store.heap.slots, &cluster, false);
            }
        }
    }
}

impl Clusters {
    pub(super) fn len(&self) -> usize {
        self.by_root.len()
    }

    /// The number of objects in the cluster of which this is the root, or zero.
    pub(super) fn size_of(&self, root: Slot) -> usize {
        self.by_root.get(root).map_or(0, |cluster| cluster.members)
    }

    /// Marks the root's cluster, or tells that it has none and must be scanned like any object.
    /// Adds to `work` what it did apart from gathering edges.
    pub(super) fn mark(
        &mut self,
        slots: &mut Slots,
        root: Slot,
        collector: &mut ReferenceCollector,
        work: &mut usize,
    ) -> bool {
        if !slots.flags(root).contains(Flags::CLUSTERED) {
            *work += self.form(slots, root);
        }
        let Some(cluster) = self.by_root.get(root) else { return false };
        for &member in cluster.members() {
            if let Some((flags, _)) = slots.reach(member) {
                flags.insert(Flags::BARRIER);
            }
        }
        collector.edges.extend_from_slice(cluster.outside());
        *work += cluster.members;
        true
    }

    /// Returns the work done, whether or not a cluster came of it.
    fn form(&mut self, slots: &mut Slots, root: Slot) -> usize {
        let was_dissolved = slots.flags(root).contains(Flags::DISSOLVED);
        slots.flags_mut(root).remove(Flags::DISSOLVED);
        if was_dissolved || self.disabled || !can_be_clustered(slots, root) {
            return 0;
        }
        let (cluster, work) = Cluster::survey(slots, root);
        if let Some(cluster) = cluster {
            self.flag_members(slots, &cluster, true);
            self.by_root.insert(root, cluster);
        }
        work
    }

    /// Dissolves the cluster to which the object belongs, if there is one.
    pub(super) fn dissolve_around(&mut self, slots: &mut Slots, member: Slot) {
        if !slots.flags(member).contains(Flags::CLUSTERED) {
            return;
        }
        let root = slots.outers_from(member).find(|&outer| slots.class(outer).cluster);
        if let Some(root) = root {
            self.dissolve(slots, root);
            slots.flags_mut(root).insert(Flags::DISSOLVED);
        }
    }

    pub(super) fn dissolve(&mut self, slots: &mut Slots, root: Slot) {
        if let Some(cluster) = self.by_root.remove(root) {
            self.flag_members(slots, &cluster, false);
        }
    }

    /// For a cluster that is about to be added, or has been removed.
    fn flag_members(&self, slots: &mut Slots, cluster: &Cluster, is_clustered: bool) {
        for member in cluster.members() {
            slots.flags_mut(member.slot()).set(Flags::CLUSTERED, is_clustered);
        }
        slots.set_watching(Watchers::CLUSTERS, is_clustered || self.len() > 0);
    }
}

/// Reported references can change unnoticed, and long lists have to be scanned in pieces.
fn can_be_clustered(slots: &Slots, slot: Slot) -> bool {
    let Some(object) = slots.object(slot) else { return false };
    let mut lists = (0..object.class().layout.nested().len()).map(|at| object.nested(at));
    !(object.class().reports_references
        || slots.flags(slot).contains(Flags::TEMPLATE)
        || lists.any(|list| list.item_count() > MOST_IN_CLUSTER))
}
