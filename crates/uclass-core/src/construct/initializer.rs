//! What `construct` works with.

use std::fmt;
use std::marker::PhantomData;
use std::ops::{Index, IndexMut};

use super::SubobjectOverrides;
use super::subobjects::Construction;
use crate::class::{Linked, ObjectMut};
use crate::handle::Slot;
use crate::slots::Flags;
use crate::store::Store;
use crate::{Class, Name, Obj, Role, UClass};

/// Sets a class's defaults and creates its default subobjects.
///
/// A class default object starts from `Default`, then gets each `construct` from base to derived,
/// then config. Instances are copies of it, so `construct` does not run for them: per-instance work
/// belongs in [`post_init_properties`](crate::ObjectHooks::post_init_properties).
///
/// ```
/// # use uclass_core::prelude::*;
/// #[derive(UClass, Default)]
/// struct Wheel { radius: f32 }
///
/// #[derive(UClass, Default)]
/// struct Cart { wheel: Obj<Wheel> }
///
/// impl Construct for Cart {
///     fn construct(&mut self, init: &mut ObjectInitializer<Self>) {
///         self.wheel = init.create_default_subobject("Wheel");
///         init[self.wheel].radius = 0.4;
///     }
/// }
///
/// let mut objects = Objects::new();
/// let carts = [objects.create::<Cart>(), objects.create::<Cart>()];
/// let [a, b] = carts.map(|cart| objects[cart].wheel);
/// assert!(a != b && objects[a].radius == 0.4 && objects[b].radius == 0.4);
/// ```
pub trait Construct: UClass {
    /// Runs once for the CDO of this class, and once for that of each subclass.
    ///
    /// It runs once more for a default subobject whose own subobjects its outer replaces or
    /// suppresses, so that what it sets on them is not lost.
    fn construct(&mut self, init: &mut ObjectInitializer<'_, Self>) {
        let _ = init;
    }

    /// Replaces or suppresses inherited default subobjects, before any `construct` runs.
    fn override_subobjects(overrides: &mut SubobjectOverrides) {
        let _ = overrides;
    }
}

/// A class's `Construct`, erased.
#[derive(Clone, Copy, Debug)]
#[doc(hidden)]
pub struct Constructor {
    pub(super) construct: fn(ObjectMut<'_>, &mut Store, &mut Construction),
    pub(super) override_subobjects: fn(&mut SubobjectOverrides),
}

impl Constructor {
    pub(crate) const fn of<T: Construct>() -> Constructor {
        Constructor {
            construct: |object, store, state| {
                let this = object.downcast::<T>().expect("a constructor gets its own class");
                this.construct(&mut ObjectInitializer { store, state, class: PhantomData });
            },
            override_subobjects: T::override_subobjects,
        }
    }
}

/// Creates and reaches the default subobjects of the object under construction. Index it with their
/// handles.
///
/// A mistake such as a repeated name does not stop `construct`, which gets a stand-in. It is
/// reported, with the chain that led to it, by the call that needed the class.
#[doc(alias = "FObjectInitializer")]
pub struct ObjectInitializer<'a, T> {
    store: &'a mut Store,
    state: &'a mut Construction,
    class: PhantomData<fn() -> T>,
}

impl<T: UClass> ObjectInitializer<'_, T> {
    /// The handle of the object under construction, to store in its subobjects. In each instance
    /// it leads to that instance. Use `self` for its fields.
    pub fn handle(&self) -> Obj<T> {
        Obj::from_raw(self.state.object)
    }

    /// The class under construction: `T` or a subclass.
    pub fn class(&self) -> Class<T> {
        self.store.heap.class_info(self.state.object.slot()).class().retype()
    }

    /// Creates a subobject that every instance gets its own copy of.
    #[expect(clippy::missing_panics_doc, reason = "only an optional subobject is left out")]
    pub fn create_default_subobject<U: UClass>(&mut self, name: impl Into<Name>) -> Obj<U> {
        let created = self.state.create(self.store, class_of::<U>(), name.into(), false);
        Obj::from_raw(created.expect("only an optional subobject is left out"))
    }

    /// As `create_default_subobject`, but a subclass or an outer may suppress it.
    pub fn create_optional_default_subobject<U: UClass>(
        &mut self,
        name: impl Into<Name>,
    ) -> Option<Obj<U>> {
        self.state.create(self.store, class_of::<U>(), name.into(), true).map(Obj::from_raw)
    }

    /// The subobject at a path such as `Gun/Scope`, if there is one and it is a `U`.
    pub fn find_subobject<U: UClass>(&self, path: &str) -> Option<Obj<U>> {
        let slot = self.store.heap.descend(self.state.object.slot(), path)?;
        let handle = Obj::from_raw(self.store.heap.handle(slot));
        self.store.heap.live_slot(handle).map(|_| handle)
    }

    /// As `find_subobject`, where its absence is a mistake.
    pub fn subobject<U: UClass>(&mut self, path: &str) -> Obj<U> {
        self.find_subobject(path).unwrap_or_else(|| {
            let reason =
                format!("there is no subobject `{path}` of class `{}`", U::__native().name());
            Obj::from_raw(self.state.fail(self.store.invalid_class(reason), class_of::<U>()))
        })
    }

    /// Leaves the subobject out of instances in stores whose role does not need it. References to it
    /// are null there.
    ///
    /// # Panics
    /// If it is not inside the object under construction.
    #[track_caller]
    pub fn set_only_for<U: UClass>(&mut self, subobject: Obj<U>, role: Role) {
        if !self.store.heap.role.needs(role) {
            self.flag(subobject, Flags::EXCLUDED);
        }
    }

    /// Leaves each instance's copy of the subobject out of files and duplicates.
    ///
    /// # Panics
    /// If it is not inside the object under construction.
    #[track_caller]
    pub fn set_transient<U: UClass>(&mut self, subobject: Obj<U>) {
        self.flag(subobject, Flags::TRANSIENT);
    }

    /// Declares a former name of the subobject, under which files still find it.
    ///
    /// # Panics
    /// If it is not inside the object under construction.
    #[track_caller]
    pub fn add_alias<U: UClass>(&mut self, subobject: Obj<U>, alias: impl Into<Name>) {
        if let Some(slot) = self.real_slot(subobject) {
            self.store.templates.former_names_mut(slot).push(alias.into());
        }
    }

    #[track_caller]
    fn flag<U: UClass>(&mut self, subobject: Obj<U>, flag: Flags) {
        if let Some(slot) = self.real_slot(subobject) {
            self.store.heap.slots.flags_mut(slot).insert(flag);
        }
    }

    /// `None` for a stand-in.
    #[track_caller]
    fn real_slot<U: UClass>(&mut self, subobject: Obj<U>) -> Option<Slot> {
        let subobject = self.or_stand_in(subobject);
        match self.state.stand_in(subobject.raw) {
            Some(_) => None,
            None => Some(self.own_slot(subobject)),
        }
    }

    /// A stand-in has no subobjects, so the handles read from one are null.
    fn or_stand_in<U: UClass>(&mut self, subobject: Obj<U>) -> Obj<U> {
        match self.state.error.clone().filter(|_| subobject.is_null()) {
            Some(error) => Obj::from_raw(self.state.fail(error, class_of::<U>())),
            None => subobject,
        }
    }

    #[track_caller]
    fn own_slot<U: UClass>(&self, subobject: Obj<U>) -> Slot {
        let (heap, own) = (&self.store.heap, self.state.object);
        assert!(subobject.raw != own, "the object under construction is `self`, not `init[..]`");
        match heap.slot(subobject) {
            Ok(slot) if heap.is_within(slot, own.slot()) => slot,
            Ok(slot) => panic!("`{}` is not inside the object under construction", heap.path(slot)),
            // An earlier mistake is the likely cause of a bad handle.
            Err(error) => panic!("{}", self.state.error.as_ref().unwrap_or(&error)),
        }
    }
}

fn class_of<U: UClass>() -> &'static Linked {
    U::__native().linked()
}

const OF_ITS_CLASS: &str = "a subobject is of its handle's class";

impl<T: UClass, U: UClass> Index<Obj<U>> for ObjectInitializer<'_, T> {
    type Output = U;

    #[track_caller]
    fn index(&self, subobject: Obj<U>) -> &U {
        let object = match self.state.stand_in(subobject.raw) {
            Some(index) => Some(self.state.stand_ins[index].as_ref()),
            None => self.store.heap.slots.object(self.own_slot(subobject)),
        };
        object.and_then(|object| object.downcast()).expect(OF_ITS_CLASS)
    }
}

impl<T: UClass, U: UClass> IndexMut<Obj<U>> for ObjectInitializer<'_, T> {
    #[track_caller]
    fn index_mut(&mut self, subobject: Obj<U>) -> &mut U {
        let subobject = self.or_stand_in(subobject);
        let object = match self.state.stand_in(subobject.raw) {
            Some(index) => Some(self.state.stand_ins[index].as_mut()),
            None => {
                let slot = self.own_slot(subobject);
                self.store.before_write(slot);
                if self.state.borrowed.iter().all(|(known, _)| *known != subobject.raw) {
                    let before =
                        self.store.heap.slots.object(slot).map(|object| object.fingerprints());
                    let before = before.filter(|before| !before.is_empty());
                    self.state.borrowed.extend(before.map(|before| (subobject.raw, before)));
                }
                self.store.heap.slots.object_mut(slot)
            }
        };
        object.and_then(ObjectMut::downcast).expect(OF_ITS_CLASS)
    }
}

impl<T: UClass> fmt::Debug for ObjectInitializer<'_, T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("ObjectInitializer").field(&self.class()).finish()
    }
}
