//! The operations on objects that only a crate which builds on uclass needs.

use crate::slots::Flags;
use crate::{ClassInfo, Name, Obj, Objects, This, UClass};

/// The same handle typed as `U`, without a look at the object. Every access checks the class, so a
/// wrong `U` makes a handle that acts as a stale one.
#[inline]
pub fn retype<U: UClass>(object: Obj<impl UClass>) -> Obj<U> {
    Obj::from_raw(object.raw)
}

impl Objects {
    /// The description of the object's exact class, unless the handle is null or stale.
    #[inline]
    pub fn class_info_of(&self, object: Obj<impl UClass>) -> Option<&ClassInfo> {
        Some(self.store.heap.class_info(self.store.heap.live_slot(object)?))
    }

    /// The object of that name directly inside `outer`.
    #[inline]
    pub fn subobject_named(&self, outer: Obj<impl UClass>, name: Name) -> Option<Obj> {
        self.store
            .heap
            .object_in(self.store.heap.child_named(self.store.heap.live_slot(outer)?, name)?)
    }

    /// Whether the object's destruction has begun and is running hooks. Its handle is still valid.
    pub fn is_being_destroyed(&self, object: Obj<impl UClass>) -> bool {
        self.store.heap.has_flag(object, Flags::DESTROYING)
    }

    /// Whether changes go into a transaction or an edit now, and so can be taken back.
    pub fn is_recording(&self) -> bool {
        self.store.history.is_recording()
    }

    /// Runs `hook` as a hook of the object, unless the handle is null or stale or the object is a
    /// template. It counts towards [`MAX_CALL_DEPTH`](crate::MAX_CALL_DEPTH), but is never refused.
    #[inline]
    pub fn with_this<T: UClass, R>(
        &mut self,
        object: Obj<T>,
        hook: impl FnOnce(&mut This<T>) -> R,
    ) -> Option<R> {
        let header = self.store.heap.slots.resolve(object.raw);
        header.filter(|header| !header.flags.contains(Flags::TEMPLATE))?;
        This::enter(self, object.raw, hook)
    }

    /// Calls `post_load_subobjects` and `post_load` on those objects of a tree that have not had them,
    /// inner ones first. A loader calls this once all values and references are in place.
    ///
    /// # Panics
    /// If a hook does, once all have had their turn.
    pub fn finish_loading(&mut self, root: Obj<impl UClass>) {
        let Ok(root) = self.store.heap.instance_slot(root) else { return };
        let order = self.store.heap.inner_first(root);
        self.keeping_alive(&order, |objects| objects.post_load(&order));
    }
}

impl ClassInfo {
    /// A small number that no other class of this store has, to index tables with. A class that is
    /// redefined gets a new one, and its old one may pass to another: a table that outlasts that
    /// compares [`ClassInfo::stamp`].
    #[inline]
    pub fn index(&self) -> usize {
        self.id.index()
    }

    /// A number that no other class in the process has, nor this one with another definition or
    /// [behaviour](Objects::set_behaviour).
    #[inline]
    pub fn stamp(&self) -> u64 {
        self.stamp
    }

    /// The version that this very class declares with `#[uclass(version = ..)]`, or zero.
    pub fn version(&self) -> u32 {
        if self.is_native() { self.native.native.decl.version } else { 0 }
    }
}
