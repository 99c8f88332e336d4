//! An R-tree of one world's actors.
//!
//! Any mutable borrow can move an actor, so the index follows the store's changes. Those report an
//! object once until they are read, and a query cannot read them, having the store only for reading. So a
//! query peeks at them and makes each actor that they concern *loose*: a candidate for every query,
//! wherever it goes next. [`Index::settle`] reads the changes, and puts the loose actors back in the tree.

use std::hash::BuildHasherDefault;

use indexmap::IndexSet;
use rstar::{Envelope, RTree, RTreeObject};
use smallvec::SmallVec;
use uclass_core::extend::{Bookmark, ChangeReader, retype};
use uclass_core::{Obj, ObjectChange, Objects};

use super::{Bounds, location};
use crate::level::actors_in;
use crate::privileged::unchecked::{inner_first, newest_subobjects};
use crate::{Actor, Level, SceneComponent, World, collision, scene};

// The keys are handles, and no result depends on their order.
type Hasher = BuildHasherDefault<ahash::AHasher>;
type HashMap<K, V> = std::collections::HashMap<K, V, Hasher>;

/// What each step costs, in the time that a scan takes for one actor.
pub(super) mod cost {
    pub const CHANGE: usize = 1;
    pub const CANDIDATE: usize = 3;
    pub const SETTLING: usize = 8;
    pub const BULK_LOAD: usize = 12;
    pub const MOVE: usize = 60;
}

pub(super) struct Index {
    world: Obj<World>,
    reader: ChangeReader,
    bookmark: Bookmark,
    tree: RTree<Leaf>,
    /// Each actor in a level inside the world, whether it is a member of that yet or not.
    entries: HashMap<Obj<Actor>, Entry>,
    /// The actor that has each scene component.
    owners: HashMap<Obj, Obj<Actor>>,
    /// The actors that have each object among their `supports`.
    dependants: HashMap<Obj, IndexSet<Obj<Actor>, Hasher>>,
    loose: Vec<Obj<Actor>>,
    next_rank: u64,
    /// What it has cost since this was last taken.
    pub(super) work: usize,
}

#[derive(Default)]
struct Entry {
    /// Orders it among its siblings. `None` only while changes are being taken in.
    rank: Option<u64>,
    /// As the tree has them, around its location and its shapes.
    bounds: Option<Bounds>,
    is_loose: bool,
    components: SmallVec<[Obj; 2]>,
    /// What it moves with: the actors that it is attached to, and any ancestors that are stale or in none.
    supports: Vec<Obj>,
}

#[derive(PartialEq)]
struct Leaf {
    actor: Obj<Actor>,
    bounds: Bounds,
}

impl RTreeObject for Leaf {
    type Envelope = Bounds;

    fn envelope(&self) -> Bounds {
        self.bounds
    }
}

impl Index {
    pub(super) fn new(objects: &mut Objects, world: Obj<World>) -> Index {
        let mut index = Index {
            world,
            reader: ChangeReader::new(objects),
            bookmark: Bookmark::default(),
            tree: RTree::new(),
            entries: HashMap::default(),
            owners: HashMap::default(),
            dependants: HashMap::default(),
            loose: Vec::new(),
            next_rank: 0,
            work: 0,
        };
        for level in objects.subobjects(world).filter_map(|level| level.cast(objects)) {
            index.rank_all(objects, level);
        }
        index.settle(objects);
        index.work = 0;
        index
    }

    pub(super) fn len(&self) -> usize {
        self.entries.len()
    }

    pub(super) fn is_behind(&self, objects: &Objects) -> bool {
        self.reader.peek(objects, &mut { self.bookmark }).next().is_some()
    }

    /// The actors that may touch `region`, each with its rank, or `None` if a scan is faster.
    pub(super) fn candidates(&self, region: Bounds) -> Option<Vec<(u64, Obj<Actor>)>> {
        let most = self.len() / (2 * cost::CANDIDATE);
        let room = most.checked_sub(self.loose.len())?;
        let placed = self.tree.locate_in_envelope_intersecting(region).map(|leaf| leaf.actor);
        let placed: Vec<_> = placed.take(room + 1).collect();
        let ranked = |actor: &Obj<Actor>, is_loose| {
            let entry = self.entries.get(actor).filter(|entry| entry.is_loose == is_loose)?;
            Some((entry.rank?, *actor))
        };
        let loose = self.loose.iter().filter_map(|actor| ranked(actor, true));
        (placed.len() <= room)
            .then(|| placed.iter().filter_map(|actor| ranked(actor, false)).chain(loose).collect())
    }

    /// Loosens the actors that the changes since the last call concern.
    pub(super) fn take_in_changes(&mut self, objects: &Objects) {
        let mut arrivals = Vec::new();
        for change in self.reader.peek(objects, &mut self.bookmark) {
            match change {
                ObjectChange::Changed(object) | ObjectChange::Destroyed(object) => {
                    self.note_change(object);
                }
                ObjectChange::Created(object) => self.note_arrival(objects, object, &mut arrivals),
                // What is inside it has moved along, and is not reported.
                ObjectChange::Relocated(top) if top.is_valid(objects) => inner_first(objects, top)
                    .for_each(|object| self.note_arrival(objects, object, &mut arrivals)),
                _ => {}
            }
        }
        self.rank(objects, &arrivals);
    }

    fn note_change(&mut self, object: Obj) {
        self.work += cost::CHANGE;
        let owner = self.owners.get(&object).copied();
        self.loosen(owner.map_or(object, Obj::upcast));
        if owner.is_some() && !self.dependants.is_empty() {
            self.loosen(object);
        }
    }

    fn note_arrival(&mut self, objects: &Objects, object: Obj, arrivals: &mut Vec<Obj<Actor>>) {
        if let Some(actor) = self.actor_around(objects, object) {
            if actor.upcast() == object {
                self.entries.entry(actor).or_default().rank = None;
                arrivals.push(actor);
            }
            self.loosen(actor.upcast());
        }
        self.note_change(object);
    }

    /// Loosens the object if it is an actor, and all that move with it.
    fn loosen(&mut self, object: Obj) {
        let mut due = SmallVec::<[Obj; 4]>::from_elem(object, 1);
        while let Some(object) = due.pop() {
            let actor = retype(object);
            if let Some(entry) = self.entries.get_mut(&actor) {
                if std::mem::replace(&mut entry.is_loose, true) {
                    continue;
                }
                self.loose.push(actor);
            }
            due.extend(self.dependants.get(&object).into_iter().flatten().map(|own| own.upcast()));
        }
    }

    /// The actor in one of the world's levels that is the object or has it inside.
    fn actor_around(&self, objects: &Objects, object: Obj) -> Option<Obj<Actor>> {
        let (mut actor, mut level) = (object, objects.outer(object)?);
        loop {
            let outer = objects.outer(level)?;
            if outer == self.world.upcast() {
                return level.cast::<Level>(objects).and(actor.cast(objects));
            }
            (actor, level) = (level, outer);
        }
    }

    /// Nearly all arrivals are the last of their levels, and get the next ranks.
    fn rank(&mut self, objects: &Objects, arrivals: &[Obj<Actor>]) {
        for &arrival in arrivals {
            let is_unranked = |index: &Index, actor| {
                index.entries.get(&actor).is_some_and(|entry: &Entry| entry.rank.is_none())
            };
            let level = objects.outer(arrival).filter(|_| is_unranked(self, arrival));
            let Some(level) = level.and_then(|level| level.cast::<Level>(objects)) else {
                continue;
            };
            let newest = newest_subobjects(objects, level.upcast());
            let newest = newest.filter_map(|object| object.cast::<Actor>(objects));
            let newest: Vec<_> = newest.take_while(|&actor| is_unranked(self, actor)).collect();
            newest.into_iter().rev().for_each(|actor| self.rank_next(actor));
            if is_unranked(self, arrival) {
                self.rank_all(objects, level);
            }
        }
    }

    fn rank_all(&mut self, objects: &Objects, level: Obj<Level>) {
        actors_in(objects, level).for_each(|actor| self.rank_next(actor));
    }

    fn rank_next(&mut self, actor: Obj<Actor>) {
        let entry = self.entries.entry(actor).or_insert_with(|| {
            self.loose.push(actor);
            Entry { is_loose: true, ..Entry::default() }
        });
        entry.rank = Some(self.next_rank);
        self.next_rank += 1;
        self.work += cost::CHANGE;
    }

    /// Puts every loose actor where it is now.
    pub(super) fn settle(&mut self, objects: &mut Objects) {
        self.take_in_changes(objects);
        self.reader.read(objects);
        let mut moves = Vec::new();
        for actor in std::mem::take(&mut self.loose) {
            self.work += cost::SETTLING;
            let (old, new) = self.renew(objects, actor);
            if old != new {
                moves.push((actor, old, new));
            }
        }
        let (one_by_one, at_once) = (moves.len() * cost::MOVE, self.len() * cost::BULK_LOAD);
        self.work += one_by_one.min(at_once);
        if at_once < one_by_one {
            let leaf = |(&actor, entry): (_, &Entry)| Some(Leaf { actor, bounds: entry.bounds? });
            self.tree = RTree::bulk_load(self.entries.iter().filter_map(leaf).collect());
            return;
        }
        for (actor, old, new) in moves {
            if let Some(bounds) = old {
                self.tree.remove(&Leaf { actor, bounds });
            }
            if let Some(bounds) = new {
                self.tree.insert(Leaf { actor, bounds });
            }
        }
    }

    /// Makes the actor's entry again, or removes it, and gives its old and new bounds.
    fn renew(&mut self, objects: &Objects, actor: Obj<Actor>) -> (Option<Bounds>, Option<Bounds>) {
        let is_here = self.actor_around(objects, actor.upcast()) == Some(actor);
        let mut new = if is_here { self.survey(objects, actor) } else { Entry::default() };
        let Some(old) = self.entries.get_mut(&actor) else { return (None, None) };
        if old.components != new.components {
            for component in &old.components {
                // It may have gone to an actor that was renewed first.
                if self.owners.get(component) == Some(&actor) {
                    self.owners.remove(component);
                }
            }
            self.owners.extend(new.components.iter().map(|&component| (component, actor)));
        }
        if old.supports != new.supports {
            for support in &old.supports {
                if let Some(dependants) = self.dependants.get_mut(support)
                    && dependants.swap_remove(&actor)
                    && dependants.is_empty()
                {
                    self.dependants.remove(support);
                }
            }
            for &support in &new.supports {
                self.dependants.entry(support).or_default().insert(actor);
            }
        }
        let bounds = (old.bounds, new.bounds);
        new.rank = old.rank;
        *old = new;
        if !is_here {
            self.entries.remove(&actor);
        }
        bounds
    }

    fn survey(&self, objects: &Objects, actor: Obj<Actor>) -> Entry {
        let mut entry = Entry::default();
        let inside = inner_first(objects, actor.upcast());
        for component in inside.filter_map(|object| object.cast::<SceneComponent>(objects)) {
            entry.components.push(component.upcast());
            for (_, link) in scene::self_and_ancestors(objects, component) {
                let parent = link.attach_parent().upcast();
                let owner = self.actor_around(objects, parent);
                let support = owner.map_or(parent, Obj::upcast);
                entry
                    .supports
                    .extend((!parent.is_null() && owner != Some(actor)).then_some(support));
                if owner.is_some() {
                    break;
                }
            }
        }
        let point = location(objects, actor).map(Bounds::from_point);
        let all = point.into_iter().chain(collision::bounds_of_shapes(objects, actor));
        entry.bounds = all.reduce(|all, next| all.merged(&next));
        entry
    }
}
