//! The store: its state, and the operations on objects that are already there.

mod access;
mod classes;
mod destroy;
mod dump;
mod hierarchy;
mod names;
mod objects;
mod options;
mod properties;
mod services;
mod tree;

pub(crate) use names::{CDO_PREFIX, Counter, Naming, check_spelling};
pub use objects::Objects;
pub use options::StoreOptions;
pub(crate) use tree::inner_first;

use crate::Role;
use crate::class::Registry;
use crate::config::ConfigSource;
use crate::construct::Underway;
use crate::extend::{Changes, Resources};
use crate::gc::Collector;
use crate::handle::{RawHandle, Slot};
use crate::history::History;
use crate::instancing::{Observer, Plans};
use crate::slots::Slots;
use crate::templates::Templates;

/// The state behind [`Objects`]. Its methods run no hooks, so nothing can re-enter them.
pub(crate) struct Store {
    pub(crate) slots: Slots,
    /// The collector, the journal or a reader of changes wants to hear of changes. While none does, this
    /// is all that mutable access tests.
    pub(crate) watching: bool,
    pub(crate) role: Role,
    pub(crate) classes: Registry,
    pub(crate) names: names::Names,
    /// The first object without an outer. CDOs are not in that list.
    top_level: Slot,
    pub(crate) plans: Plans,
    pub(crate) gc: Collector,
    pub(crate) templates: Templates,
    pub(crate) history: History,
    pub(crate) changes: Changes,
    pub(crate) underway: Vec<Underway>,
    pub(crate) config: Option<Box<dyn ConfigSource>>,
    pub(crate) observers: Vec<Observer>,
    /// How often an object has entered an outer, by creation or by a move.
    pub(crate) arrivals: u64,
    pub(crate) destruction: destroy::Destruction,
    services: services::Services,
    pub(crate) resources: Resources,
    /// Empty lists with capacity, so that a warm spawn or destroy allocates nothing.
    spare_lists: Vec<Vec<RawHandle>>,
}

impl Store {
    fn new(options: &StoreOptions) -> Store {
        let mut store = Store {
            slots: Slots::new(options.first_generation()),
            watching: false,
            role: options.role,
            classes: Registry::default(),
            names: names::Names::default(),
            top_level: Slot::NONE,
            plans: Plans::default(),
            gc: Collector::default(),
            templates: Templates::default(),
            history: History::default(),
            changes: Changes::default(),
            underway: Vec::new(),
            config: None,
            observers: Vec::new(),
            arrivals: 0,
            destruction: destroy::Destruction::default(),
            services: services::Services::default(),
            resources: Resources::default(),
            spare_lists: Vec::new(),
        };
        store.class_id(crate::Class::of::<crate::Object>()).expect("the first class cannot clash");
        if options.discovery {
            store.discover_classes();
        }
        store
    }

    /// For the end of the store, when every object is dead but hooks may still create new ones.
    pub(crate) fn forget_all_objects(&mut self) {
        self.top_level = Slot::NONE;
        self.names.forget_outer(Slot::NONE);
        self.plans = Plans::default();
        self.templates = Templates::default();
        self.classes.forget_default_objects();
    }

    #[inline]
    pub(crate) fn borrow_list(&mut self) -> Vec<RawHandle> {
        self.spare_lists.pop().unwrap_or_default()
    }

    #[inline]
    pub(crate) fn return_list(&mut self, mut list: Vec<RawHandle>) {
        // A list that grew for a whole level is not worth keeping.
        if list.capacity() <= 4096 {
            list.clear();
            self.spare_lists.push(list);
        }
    }
}
