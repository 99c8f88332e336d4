//! The store: the parts that it is made of, and the operations on objects that are already there.
//!
//! From the bottom up, each layer names only those before it:
//!
//! | Layer | Job |
//! |---|---|
//! | [`Heap`] | What objects there are: slots, classes, names and the tree |
//! | [`Collector`], [`Changes`], [`Templates`], [`Plans`] | State that depends on the heap, each with its own methods |
//! | [`Mutator`] | Borrows all of those, to change the heap and tell the four |
//! | [`History`], [`Journal`] | Record what a mutator does, and take it back |
//! | [`Store`] | Owns them all. `construct`, edits and supervisors get it, and can read any object but run no hook |
//! | [`Objects`] | The store as users and hooks get it. Its methods run hooks, and trust nothing that they read before one |

mod access;
mod classes;
mod destroy;
mod disjoint;
mod dump;
mod hierarchy;
mod objects;
mod options;
mod services;
mod tidying;

use std::sync::Arc;

pub use disjoint::HandleGroup;
pub use objects::Objects;
pub use options::StoreOptions;

use crate::Name;
use crate::construct::Stage;
use crate::extend::Resources;
use crate::gc::Collector;
use crate::handle::{RawHandle, Slot};
use crate::hash::HashMap;
use crate::heap::Heap;
use crate::history::{History, Journal};
use crate::instancing::{Observer, Plans};
use crate::mutator::{Changes, Mutator};
use crate::slots::{Flags, SlotSet, Slots, Watchers};
use crate::templates::Templates;

/// The state behind [`Objects`].
pub(crate) struct Store {
    pub(crate) heap: Heap,
    pub(crate) gc: Collector,
    pub(crate) changes: Changes,
    pub(crate) templates: Templates,
    pub(crate) plans: Plans,
    pub(crate) history: History,
    /// What is being constructed, outermost first.
    pub(crate) underway: Vec<Stage>,
    pub(crate) observers: Vec<Observer>,
    /// The copied subobjects whose outers are getting `post_init_properties`, each with its name if
    /// it has had to give that up to a new one.
    pub(crate) displaceable: HashMap<RawHandle, Option<Name>>,
    pub(crate) overseer: Option<crate::instancing::Overseer>,
    pub(crate) destruction: destroy::Destruction,
    services: services::Services,
    pub(crate) resources: Resources,
    pub(crate) spare_lists: SpareLists,
}

impl Store {
    fn new(options: &StoreOptions) -> Store {
        Store {
            heap: Heap::new(
                Slots::new(options.first_generation()),
                options.role,
                options.discovery,
            ),
            gc: Collector::default(),
            changes: Changes::default(),
            templates: Templates::default(),
            plans: Plans::default(),
            history: History::default(),
            underway: Vec::new(),
            observers: Vec::new(),
            displaceable: HashMap::default(),
            overseer: None,
            destruction: destroy::Destruction::default(),
            services: services::Services::default(),
            resources: Resources::default(),
            spare_lists: SpareLists::default(),
        }
    }

    /// For changes that no undo takes back.
    #[inline(always)]
    pub(crate) fn mutator(&mut self) -> Mutator<'_> {
        self.journal().mutator
    }

    /// For changes that an undo can take back.
    #[inline(always)]
    pub(crate) fn journal(&mut self) -> Journal<'_> {
        let Store { heap, gc, changes, templates, plans, history, .. } = self;
        Journal { history, mutator: Mutator { heap, gc, changes, templates, plans } }
    }

    /// For user code that may read the store in the middle of a change.
    #[allow(unsafe_code)]
    pub(crate) fn as_objects(&self) -> &Objects {
        let objects = std::ptr::slice_from_raw_parts(std::ptr::from_ref(self).cast::<()>(), 0);
        // SAFETY: `Objects` is `repr(C)`, a `Store` and an empty tail, and the borrow is `self`'s.
        unsafe { &*(objects as *const Objects) }
    }

    /// Must precede every direct change to a live object's properties.
    #[inline]
    pub(crate) fn before_write(&mut self, slot: Slot) {
        if self.heap.slots.is_watched() {
            self.before_watched_write(slot);
        }
    }

    /// Most watched writes concern the readers of changes alone, and this does no more for those.
    #[inline(never)]
    fn before_watched_write(&mut self, slot: Slot) {
        let slots = &mut self.heap.slots;
        if slots.is_watched_by(Watchers::COPYING) || slots.flags(slot).intersects(Flags::WATCHED) {
            return self.before_any_write(slot);
        }
        self.changes.report_write(slots, slot);
    }

    #[cold]
    #[inline(never)]
    fn before_any_write(&mut self, slot: Slot) {
        self.journal().before_write(slot);
    }

    /// As `before_write` for objects that are borrowed together. All must have been written to before the
    /// store hears of another write, or the collector could scan them too early.
    pub(crate) fn before_joint_write(&mut self, groups: impl Iterator<Item = SlotSet> + Clone) {
        let slots = &mut self.heap.slots;
        if !slots.is_watched() {
            return;
        }
        if slots.is_watched_by(Watchers::COLLECTOR) {
            self.gc.note_joint_write(slots, groups.clone().flatten());
        }
        for group in groups {
            let slots = &mut self.heap.slots;
            if slots.is_watched_by(Watchers::COPYING) {
                group.for_each(|slot| self.before_any_write(slot));
            } else {
                self.changes.report_writes(slots, group);
            }
        }
    }

    /// Keeps the object alive as long as the token.
    pub(crate) fn add_root(&mut self, object: RawHandle) -> Arc<()> {
        self.gc.add_root(&mut self.heap.slots, object)
    }

    /// For the end of the store, when every object is dead but hooks may still create new ones.
    pub(crate) fn forget_all_objects(&mut self) {
        self.heap.slots.clear_top_level();
        self.heap.names.indices.forget_outer(Slot::NONE);
        self.heap.classes.forget_default_objects();
        self.plans = Plans::default();
        let config = std::mem::take(&mut self.templates).config;
        self.templates.config = config;
    }
}

/// Empty lists with capacity, so that creation and destruction allocate nothing once warm.
#[derive(Default)]
pub(crate) struct SpareLists(Vec<Vec<RawHandle>>);

impl SpareLists {
    #[inline]
    pub(crate) fn take(&mut self) -> Vec<RawHandle> {
        self.0.pop().unwrap_or_default()
    }

    #[inline]
    pub(crate) fn give_back(&mut self, mut list: Vec<RawHandle>) {
        // A list that grew for a huge tree is not worth keeping.
        if list.capacity() <= 4096 {
            list.clear();
            self.0.push(list);
        }
    }
}
