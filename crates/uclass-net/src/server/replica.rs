//! What the server keeps of each replicated actor, for all clients together.

use std::ops::{Index, IndexMut, Range};

use uclass_actor::Actor;
use uclass_core::Obj;

use super::grid::Spot;
use crate::directory::NetId;
use crate::schema::Origin;
use crate::state::patch::{self, Base};
use crate::state::{Image, Node, Tick};
use crate::{ClientId, ReplicatedClass};

/// A replica's position. Unlike its id, that passes to another.
pub(super) type Slot = u32;

/// An actor stays relevant up to its distance times this, so that one on the edge does not flicker.
pub(super) const LINGERING: f32 = 1.1;

pub(super) struct Replica {
    pub(super) id: NetId,
    pub(super) actor: Obj<Actor>,
    pub(super) level: NetId,
    pub(super) options: ReplicatedClass,
    /// The number of its layout.
    pub(super) class: usize,
    pub(super) archetype: usize,
    pub(super) image: Image,
    /// While it is in the level whose file has it: the paths of the subobjects that it has there.
    pub(super) filed_parts: Option<Vec<String>>,
    /// It is as its file has it, so no client needs to hear of it.
    pub(super) is_pristine: bool,
    pub(super) owner: Option<ClientId>,
    /// Only kept if its class has a distance.
    pub(super) spot: Option<Spot>,
    /// The same as its file has it, which is where a client sees it that has been sent nothing.
    pub(super) home: Option<Spot>,
    /// The replica that its root is attached to.
    pub(super) carrier: Option<Slot>,
    pub(super) work: Work,
    /// Its newest patch, and the update that this was made in.
    pub(super) last_patch: (Tick, usize),
}

/// What this update has to do for a replica.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Work {
    Nothing,
    Compare,
    /// Its subobjects or its level may have changed too.
    Restructure,
    /// It is gone, and is kept until the calls that it made on its way out have been sent.
    Remove,
}

impl Replica {
    pub(super) fn is_placed(&self) -> bool {
        self.filed_parts.is_some()
    }
}

/// A template, which each client is sent once so that a spawn need only have its differences.
pub(super) struct Archetype {
    pub(super) origin: Origin,
    pub(super) tree: Node,
}

#[derive(Default)]
pub(super) struct Replicas {
    all: Vec<Option<Replica>>,
    free: Vec<Slot>,
}

impl Replicas {
    pub(super) fn insert(&mut self, replica: Replica) -> Slot {
        let slot = self.free.pop().unwrap_or_else(|| {
            self.all.push(None);
            self.all.len() as Slot - 1
        });
        self.all[slot as usize] = Some(replica);
        slot
    }

    pub(super) fn remove(&mut self, slot: Slot) -> Option<Replica> {
        self.free.push(slot);
        self.all[slot as usize].take()
    }

    #[inline]
    pub(super) fn get(&self, slot: Slot) -> Option<&Replica> {
        self.all.get(slot as usize)?.as_ref()
    }

    /// One more than the greatest slot.
    pub(super) fn end(&self) -> Slot {
        self.all.len() as Slot
    }

    pub(super) fn iter(&self) -> impl Iterator<Item = (Slot, &Replica)> {
        (0..).zip(&self.all).filter_map(|(slot, replica)| Some((slot, replica.as_ref()?)))
    }
}

impl Index<Slot> for Replicas {
    type Output = Replica;

    #[inline]
    fn index(&self, slot: Slot) -> &Replica {
        self.get(slot).expect("a slot is forgotten with its replica")
    }
}

impl IndexMut<Slot> for Replicas {
    #[inline]
    fn index_mut(&mut self, slot: Slot) -> &mut Replica {
        self.all[slot as usize].as_mut().expect("a slot is forgotten with its replica")
    }
}

/// The patches of one update. Clients that are equally far behind share one.
#[derive(Default)]
pub(super) struct Patches {
    bytes: Vec<u8>,
    made: Vec<Patch>,
}

struct Patch {
    /// The tick that it starts from, or `None` for the archetype, and whether it is for the owner.
    key: (Option<Tick>, bool),
    bytes: Range<usize>,
    /// The same replica's patch before this one.
    earlier: Option<usize>,
}

impl Patches {
    pub(super) fn clear(&mut self) {
        self.bytes.shrink_to(self.bytes.len() * 2 + 4096);
        self.bytes.clear();
        self.made.clear();
    }

    #[inline]
    pub(super) fn get(
        &mut self,
        replica: &mut Replica,
        now: Tick,
        base: Base<'_>,
        is_owner: bool,
    ) -> &[u8] {
        let key = (if let Base::Tick(tick) = base { Some(tick) } else { None }, is_owner);
        let newest = (replica.last_patch.0 == now).then_some(replica.last_patch.1);
        let mut known = std::iter::successors(newest, |&at| self.made[at].earlier);
        let at = known.find(|&at| self.made[at].key == key).unwrap_or_else(|| {
            let start = self.bytes.len();
            patch::write(&replica.image.root, base, is_owner, &mut self.bytes);
            replica.last_patch = (now, self.made.len());
            self.made.push(Patch { key, bytes: start..self.bytes.len(), earlier: newest });
            self.made.len() - 1
        });
        &self.bytes[self.made[at].bytes.clone()]
    }
}
