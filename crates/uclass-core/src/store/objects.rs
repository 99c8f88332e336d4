//! The store as users hold it.

use std::fmt;

use super::{Store, StoreOptions};
use crate::Role;
use crate::slots::Flags;

/// A store of objects and of their classes. Stores are independent of each other.
///
/// It is unsized and lives in a `Box`, so that no code can replace it under a running hook. Pass it
/// around as `&mut Objects`. Dropping it tears down every object once.
///
/// ```
/// # use uclass_core::prelude::*;
/// #[derive(UClass, Default)]
/// struct Lamp { brightness: f32 }
///
/// let mut objects = Objects::new();
/// let lamp = objects.create::<Lamp>();
/// objects[lamp].brightness = 2.0;
/// assert_eq!(objects.get_property::<f32>(lamp, "brightness")?, 2.0);
/// # Ok::<(), uclass_core::Error>(())
/// ```
#[repr(C)]
pub struct Objects {
    pub(crate) store: Store,
    unsized_tail: [()],
}

impl Objects {
    /// An empty store with the default options.
    pub fn new() -> Box<Objects> {
        Objects::with_options(StoreOptions::default())
    }

    /// An empty store.
    #[allow(unsafe_code)]
    pub fn with_options(options: StoreOptions) -> Box<Objects> {
        let store = Box::into_raw(Box::new(Store::new(&options)));
        let objects = std::ptr::slice_from_raw_parts_mut(store.cast::<()>(), 0) as *mut Objects;
        // SAFETY: `Objects` is `repr(C)`, a `Store` and an empty tail, so the layouts are the same.
        unsafe { Box::from_raw(objects) }
    }

    /// What the store is used for.
    pub fn role(&self) -> Role {
        self.store.heap.role
    }

    /// The number of live objects, templates apart. It takes time in proportion to that.
    pub fn len(&self) -> usize {
        self.instances().count()
    }

    /// Whether there is no live object, templates apart.
    pub fn is_empty(&self) -> bool {
        self.instances().next().is_none()
    }

    fn instances(&self) -> impl Iterator<Item = crate::handle::Slot> {
        let slots = &self.store.heap.slots;
        let is_instance =
            |&slot: &_| slots.is_live(slot) && !slots.flags(slot).contains(Flags::TEMPLATE);
        slots.occupied().filter(is_instance)
    }
}

impl Default for Box<Objects> {
    fn default() -> Self {
        Objects::new()
    }
}

impl Drop for Objects {
    fn drop(&mut self) {
        self.shut_down();
    }
}

impl fmt::Debug for Objects {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut objects = f.debug_struct("Objects");
        objects.field("role", &self.role()).field("len", &self.len()).finish_non_exhaustive()
    }
}
