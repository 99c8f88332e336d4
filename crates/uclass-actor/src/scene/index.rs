//! An index of the attachments inside an actor that has many components.
//!
//! Most actors have few, and finding the root or a component's children means looking through them.
//! For a large actor that would make building or dismantling it quadratic. Its index only proposes
//! components, and each is checked against its `attach_parent`. The index hears of
//!
//! - attachments that the world makes, edits and undo, through [`note_parent`];
//! - new components, which it finds at the end of the actor's subobjects;
//! - `setup_attachment`, which cannot reach the store, through a count of its calls.

use std::collections::BTreeSet;
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Mutex, PoisonError};

use indexmap::{IndexMap, IndexSet};
use uclass_core::{Obj, Objects};

use super::transforms::belongs_to;
use crate::lifecycle::{actor_state, actor_state_mut, components_in};
use crate::privileged::unchecked::newest_subobjects;
use crate::{Actor, Component, SceneComponent};

type Scene = Obj<SceneComponent>;

/// Up to this many components are searched faster than they are indexed.
pub(super) const FEW: usize = 32;

/// It is shared by all stores, and decides only when an index is built again.
static DIRECT_WRITES: AtomicUsize = AtomicUsize::new(0);

pub(super) fn count_direct_write() {
    DIRECT_WRITES.fetch_add(1, Relaxed);
}

/// An actor's index. Queries fill it, and they have the store only for reading.
#[derive(Default)]
pub(crate) struct SceneIndex(Mutex<Option<Entries>>);

#[derive(Default)]
struct Entries {
    direct_writes: usize,
    /// The actor's subobjects that have been entered, with all inside them.
    subobjects: IndexSet<Obj>,
    /// With more subobjects than this, many may be gone, so it is built again.
    capacity: usize,
    /// The scene components in their order, each with the parent under which it is entered.
    components: IndexMap<Scene, Scene>,
    /// The positions in `components` of each parent's children.
    children: IndexMap<Scene, BTreeSet<usize>>,
    /// The components before this position are gone.
    first_live: usize,
}

impl Entries {
    fn enter(&mut self, objects: &Objects, child: Scene) {
        let parent = objects[child].attach_parent;
        let (position, former) = self.components.insert_full(child, parent);
        if let Some(siblings) = former.and_then(|former| self.children.get_mut(&former)) {
            siblings.remove(&position);
        }
        self.children.entry(parent).or_default().insert(position);
        self.first_live = self.first_live.min(position);
    }

    /// Enters the subobjects that have arrived since the last time.
    fn catch_up(&mut self, objects: &Objects, actor: Obj<Actor>) {
        let arrived = newest_subobjects(objects, actor.upcast());
        let arrived: Vec<_> = arrived.take_while(|new| !self.subobjects.contains(new)).collect();
        for new in arrived.into_iter().rev() {
            self.subobjects.insert(new);
            if objects.is_owned(new) && new.cast::<Actor>(objects).is_none() {
                let tree = [new].into_iter().chain(components_in(objects, new).map(Obj::upcast));
                for component in tree.filter_map(|object| object.cast(objects)) {
                    self.enter(objects, component);
                }
            }
        }
    }

    fn is_current(&self) -> bool {
        self.direct_writes == DIRECT_WRITES.load(Relaxed) && self.subobjects.len() <= self.capacity
    }
}

/// Gives the actor an index if it has many components.
pub(crate) fn index_if_large(objects: &mut Objects, actor: Obj<Actor>) {
    if index_of(objects, actor).is_none()
        && components_in(objects, actor.upcast()).nth(FEW).is_some()
        && let Some(state) = actor_state_mut(objects, actor)
    {
        state.record.extras_mut().index = Some(Box::default());
    }
}

fn index_of(objects: &Objects, actor: Obj<Actor>) -> Option<&SceneIndex> {
    actor_state(objects, actor)?.record.extras.as_ref()?.index.as_deref()
}

/// `None` if the actor has no index.
fn query<R>(
    objects: &Objects,
    actor: Obj<Actor>,
    ask: impl FnOnce(&mut Entries) -> R,
) -> Option<R> {
    let mut entries = index_of(objects, actor)?.0.lock().unwrap_or_else(PoisonError::into_inner);
    entries.take_if(|entries| !entries.is_current());
    let entries = entries.get_or_insert_with(|| Entries {
        direct_writes: DIRECT_WRITES.load(Relaxed),
        capacity: 2 * objects.subobjects(actor).count() + FEW,
        ..Entries::default()
    });
    entries.catch_up(objects, actor);
    Some(ask(entries))
}

/// To be called when the `attach_parent` of one of the actor's components may have changed.
pub(super) fn note_parent(objects: &Objects, actor: Obj<Actor>, child: Scene) {
    let Some(index) = index_of(objects, actor) else { return };
    let mut entries = index.0.lock().unwrap_or_else(PoisonError::into_inner);
    entries.take_if(|entries| {
        entries.catch_up(objects, actor);
        // Otherwise it has arrived among the older components, where no position is free.
        let is_known = entries.components.contains_key(&child);
        is_known.then(|| entries.enter(objects, child)).is_none()
    });
}

/// The actor's components that are attached to `parent`, in their order.
pub(super) fn own_children(objects: &Objects, actor: Obj<Actor>, parent: Scene) -> Vec<Scene> {
    let is_child =
        |child: &Scene| objects.get(*child).is_some_and(|child| child.attach_parent == parent);
    let indexed = query(objects, actor, |entries| {
        let positions = entries.children.get(&parent).into_iter().flatten();
        let proposed = positions.filter_map(|&position| entries.components.get_index(position));
        let proposed = proposed.map(|(&child, _)| child);
        proposed.filter(|child| is_child(child) && belongs_to(objects, *child, actor)).collect()
    });
    indexed.unwrap_or_else(|| {
        let components = components_in(objects, actor.upcast());
        components.filter_map(|component| component.cast(objects)).filter(is_child).collect()
    })
}

/// The first scene component of a large actor that passes `test`.
#[cold]
pub(super) fn find(
    objects: &Objects,
    actor: Obj<Actor>,
    test: &dyn Fn(Scene) -> bool,
) -> Option<Scene> {
    let indexed = query(objects, actor, |entries| {
        let is_own = |component: &Scene| belongs_to(objects, *component, actor);
        let rest = entries.components[entries.first_live..].keys();
        entries.first_live += rest.take_while(|component| !is_own(component)).count();
        let mut rest = entries.components[entries.first_live..].keys().copied();
        rest.find(|component| is_own(component) && test(*component))
    });
    indexed.unwrap_or_else(|| {
        let scene = |component: Obj<Component>| component.cast(objects);
        components_in(objects, actor.upcast()).filter_map(scene).find(|&component| test(component))
    })
}
