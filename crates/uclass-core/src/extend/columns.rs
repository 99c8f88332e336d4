//! Values that another crate keeps beside objects.

use crate::slots::Flags;
use crate::{Error, Obj, Objects, ReferenceCollector, This, UClass};

/// A type of which any object can have one value beside its struct, found without hashing.
///
/// The value is no property. No copy, file or undo carries it, assigning to the object's struct leaves
/// it alone, and writing it is no [change](crate::ObjectChange). It is dropped with that struct, by the
/// collection that follows the object's destruction, and
/// moves to the object that replaces its own when an edit changes the native class.
///
/// With `#[uclass(column = TheType)]` every object of a class starts with the type's `Default`, as
/// does one that replaces another. Those values are made ahead of their objects, in batches.
///
/// ```
/// # use uclass_core::{Object, Objects, extend::Column};
/// struct BodyId(u32);
///
/// impl Column for BodyId {}
///
/// let mut objects = Objects::new();
/// let barrel = objects.create::<Object>();
/// objects.insert_column(barrel, BodyId(7))?;
/// assert_eq!(objects.column::<BodyId>(barrel).map(|id| id.0), Some(7));
///
/// let copy = objects.duplicate(barrel)?;
/// assert!(objects.column::<BodyId>(copy).is_none());
/// # Ok::<(), uclass_core::Error>(())
/// ```
pub trait Column: Send + Sync + Sized + 'static {
    /// Reports the objects that a value keeps alive. The collector asks again only after the value
    /// has been borrowed mutably, so they may not lie behind a shared pointer or a cell.
    const REFERENCES: Option<fn(&Self, &mut ReferenceCollector)> = None;
}

impl Objects {
    /// The object's `C`, unless it has none or the handle is null or stale.
    #[inline]
    pub fn column<C: Column>(&self, object: Obj<impl UClass>) -> Option<&C> {
        self.store.heap.slots.resolve(object.raw)?;
        self.store.heap.slots.column(object.raw.slot())
    }

    /// The object's `C`, unless it has none or the handle is null or stale.
    #[inline]
    pub fn column_mut<C: Column>(&mut self, object: Obj<impl UClass>) -> Option<&mut C> {
        let flags = self.store.heap.slots.resolve(object.raw)?.flags;
        if C::REFERENCES.is_some() && flags.intersects(Flags::WATCHED) {
            self.store.gc.note_write(&mut self.store.heap.slots, object.raw.slot());
        }
        self.store.heap.slots.column_cell(object.raw.slot())?.as_mut()
    }

    /// Gives an object or a template a `C`, and returns the one that it had.
    ///
    /// # Errors
    /// If the handle is null or stale.
    pub fn insert_column<C: Column>(
        &mut self,
        object: Obj<impl UClass>,
        value: C,
    ) -> Result<Option<C>, Error> {
        let slot = self.store.heap.slot(object)?;
        if C::REFERENCES.is_some() {
            self.store.gc.note_new_edges(&mut self.store.heap.slots, slot);
        }
        Ok(self.store.heap.slots.insert_column(slot, value))
    }

    /// Takes the object's `C`, if it has one.
    pub fn remove_column<C: Column>(&mut self, object: Obj<impl UClass>) -> Option<C> {
        self.store.heap.slots.resolve(object.raw)?;
        self.store.heap.slots.column_cell(object.raw.slot())?.take()
    }
}

impl<T: UClass> This<T> {
    /// As [`Objects::column`], but it also works once the hook's object has been destroyed. It is no
    /// method, so that it cannot shadow a hook: write `This::column(this)`.
    #[inline]
    pub fn column<C: Column>(this: &Self) -> Option<&C> {
        this.objects().store.heap.slots.column(this.handle().raw.slot())
    }
}
