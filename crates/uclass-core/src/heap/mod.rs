//! What objects there are: their memory, their classes, their names and the tree that they form.
//!
//! This is the lowest layer of a store that knows whole objects. It answers questions about them,
//! runs no hook and tells nobody of a change. For that there is the [`Mutator`](crate::mutator).

mod handles;
mod tree;
mod values;

pub(crate) use tree::inner_first;

use crate::class::{ClassId, Registry};
use crate::handle::Slot;
use crate::naming::Names;
use crate::slots::{Flags, Slots};
use crate::supervisor::Supervisor;
use crate::{Class, ClassInfo, Error, Role};

pub(crate) struct Heap {
    pub(crate) slots: Slots,
    pub(crate) classes: Registry,
    pub(crate) names: Names,
    pub(crate) role: Role,
    /// How often an object has entered an outer, by creation or by a move.
    pub(crate) arrivals: u64,
    /// How often an object has been renamed or moved.
    pub(crate) relocations: u64,
}

impl Heap {
    /// With `discovery` it knows every class linked into the program, and otherwise only `Object`.
    pub(crate) fn new(slots: Slots, role: Role, discovery: bool) -> Heap {
        let (classes, names) = Default::default();
        let mut heap = Heap { slots, classes, names, role, arrivals: 0, relocations: 0 };
        heap.register(Class::of::<crate::Object>()).expect("the first class cannot clash");
        if discovery {
            heap.classes.discover(&mut heap.slots, &mut heap.names.counters);
        }
        heap
    }

    /// The store's record of `class`. A native class is registered on first use.
    #[inline]
    pub(crate) fn register(&mut self, class: Class) -> Result<ClassId, Error> {
        let known = self.classes.id_of(class);
        known.map_or_else(
            || self.classes.register(class, &mut self.slots, &mut self.names.counters),
            Ok,
        )
    }

    #[inline]
    pub(crate) fn class_id(&self, slot: Slot) -> ClassId {
        self.slots.links(slot).class
    }

    #[inline]
    pub(crate) fn class_info(&self, slot: Slot) -> &ClassInfo {
        &self.classes[self.class_id(slot)]
    }

    #[inline]
    pub(crate) fn supervisor(&self, slot: Slot) -> Option<&'static dyn Supervisor> {
        self.slots.class(slot).supervisor
    }

    #[inline]
    pub(crate) fn has(&self, slot: Slot, flag: Flags) -> bool {
        self.slots.flags(slot).contains(flag)
    }

    #[inline]
    pub(crate) fn is_template(&self, slot: Slot) -> bool {
        self.has(slot, Flags::TEMPLATE)
    }

    pub(crate) fn is_cdo(&self, slot: Slot) -> bool {
        slot != Slot::NONE && self.class_info(slot).cdo.is_some_and(|cdo| cdo.slot() == slot)
    }

    /// Whether the store's role has no use for instances of the class.
    pub(crate) fn excludes(&self, class: ClassId) -> bool {
        self.classes[class].native.only_for.is_some_and(|audience| !self.role.needs(audience))
    }

    /// Only an abstract class may have a subobject of an abstract class.
    pub(crate) fn check_instantiable_in(&self, source: Slot, template: Slot) -> Result<(), Error> {
        let class = self.class_info(source);
        if class.is_abstract() && !self.class_info(template).is_abstract() {
            return Err(Error::AbstractClass { class: class.name().into() });
        }
        Ok(())
    }
}
