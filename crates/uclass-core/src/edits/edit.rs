//! Changing a template from a closure.

use std::fmt;
use std::marker::PhantomData;
use std::ops::{Deref, DerefMut, Index, IndexMut};

use super::{EditReport, Editor};
use crate::class::{ObjectMut, ObjectRef};
use crate::error::or_panic;
use crate::handle::{RawHandle, Slot};
use crate::privileged::Builder;
use crate::{AsPath, Class, Context, Error, Name, NewObject, Obj, Objects, UClass, Value};

impl<T: UClass> Obj<T> {
    /// Changes this template, and with it every template and live object made from it that does not
    /// override what changed. Those live objects then get `post_edit_change`.
    ///
    /// The edit applies whole or not at all, and takes time in proportion to the objects that it
    /// reaches.
    ///
    /// # Errors
    /// If the handle is stale or no template, if `edit` fails, or if a change does not fit one of the
    /// objects that it reaches. Nothing changes then, nor if `edit` panics.
    ///
    /// # Examples
    /// ```
    /// # use uclass_core::prelude::*;
    /// #[derive(UClass, Default)]
    /// struct Car { speed: f32 }
    ///
    /// let mut objects = Objects::new();
    /// let (stock, tuned) = (objects.create::<Car>(), objects.create::<Car>());
    /// objects[tuned].speed = 9.0;
    ///
    /// objects.cdo::<Car>().edit_template(&mut objects, |edit| {
    ///     edit.speed = 4.0;
    ///     Ok(())
    /// })?;
    /// assert_eq!((objects[stock].speed, objects[tuned].speed), (4.0, 9.0));
    /// # Ok::<(), uclass_core::Error>(())
    /// ```
    pub fn edit_template(
        self,
        cx: &mut (impl Context + ?Sized),
        edit: impl FnOnce(&mut Edit<'_, T>) -> Result<(), Error>,
    ) -> Result<EditReport, Error> {
        let objects = cx.objects_mut();
        let slot = objects.store.heap.slot(self)?;
        if !objects.store.heap.is_template(slot) {
            let reason = "it is no template, so change it directly";
            return Err(objects.store.heap.refusal("edit", slot, reason));
        }
        objects.store.templates.edits += 1;
        Ok(objects.edit_templates("Edit template", |editor| editor.edit(slot, edit))?.1)
    }
}

impl Editor<'_> {
    /// Lets `body` change the template, and passes its values on.
    pub(crate) fn edit<T>(
        &mut self,
        template: Slot,
        body: impl FnOnce(&mut Edit<'_, T>) -> Result<(), Error>,
    ) -> Result<(), Error> {
        let (template, whole) =
            (self.store.heap.handle(template), self.store.heap.outermost(template));
        self.keep_unedited_before_editing(whole);
        let unpropagated = self.store.journal().flush();
        let mut edit =
            Edit { editor: self.reborrow(), template, whole, unpropagated, class: PhantomData };
        body(&mut edit)?;
        edit.editor.propagate_since(edit.unpropagated);
        Ok(())
    }
}

/// A template while [`Obj::edit_template`] changes it.
///
/// It dereferences to the template, and is indexed with the handles of the template's subobjects.
/// Each method fails for an object that is not part of the template. One that fails changes nothing,
/// so the edit may go on.
pub struct Edit<'a, T> {
    pub(crate) editor: Editor<'a>,
    template: RawHandle,
    /// The outermost template, of which `template` may be a subobject.
    whole: Slot,
    /// The first entry of the journal whose values have not been passed on.
    unpropagated: usize,
    class: PhantomData<fn() -> T>,
}

impl<T: UClass> Edit<'_, T> {
    /// The template's handle.
    pub fn handle(&self) -> Obj<T> {
        Obj::from_raw(self.template)
    }

    /// The store, for reading. Derived objects may not have the edit's values yet.
    pub fn objects(&self) -> &Objects {
        self.editor.store.as_objects()
    }

    /// As [`Objects::set_property`], for the template or one of its subobjects.
    ///
    /// # Errors
    /// As there, except that the object is a template.
    pub fn set_property<V: 'static>(
        &mut self,
        object: Obj<impl UClass>,
        path: &(impl AsPath + ?Sized),
        value: V,
    ) -> Result<(), Error> {
        let cleared = self.editor.store.set_property(self.own_slot(object)?, path, value)?;
        cleared.inspect(|release| release.announce(&mut Builder::editing(self.editor.reborrow())));
        Ok(())
    }

    /// As [`Objects::set_value`], for the template or one of its subobjects.
    ///
    /// # Errors
    /// As there, except that the object is a template.
    pub fn set_value(
        &mut self,
        object: Obj<impl UClass>,
        path: &(impl AsPath + ?Sized),
        value: &Value,
    ) -> Result<(), Error> {
        let cleared = self.editor.store.set_value(self.own_slot(object)?, path, value)?;
        cleared.inspect(|release| release.announce(&mut Builder::editing(self.editor.reborrow())));
        Ok(())
    }

    /// As [`Objects::revert`], for the template or one of its subobjects.
    ///
    /// # Errors
    /// As there.
    pub fn revert(
        &mut self,
        object: Obj<impl UClass>,
        path: &(impl AsPath + ?Sized),
    ) -> Result<(), Error> {
        let slot = self.own_slot(object)?;
        let (_, release) = self.editor.store.revert_path(slot, path)?;
        release.announce(&mut Builder::editing(self.editor.reborrow()));
        Ok(())
    }

    /// Adds an owned subobject, made from a class or from another template, to the template or to the
    /// subobject that `new` names as its outer.
    ///
    /// A derived object that already has a subobject of that name and class keeps it as its copy.
    ///
    /// # Errors
    /// If a derived object has that name for another class, and if the template would contain itself.
    pub fn add_subobject<U: UClass>(&mut self, new: NewObject<U>) -> Result<Obj<U>, Error> {
        let outer = self.own_slot(new.outer_or(self.template))?;
        self.restructure(|editor| editor.add_subobject(&new, outer)).map(Obj::from_raw)
    }

    /// Removes a subobject, and makes the template's references to it null.
    ///
    /// A derived object keeps its copy if that has overrides or subobjects of its own; see
    /// [`EditReport::orphans`].
    ///
    /// # Errors
    /// If it is the outermost template itself.
    pub fn remove_subobject(&mut self, subobject: Obj<impl UClass>) -> Result<(), Error> {
        let slot = self.subobject(subobject, "remove")?;
        self.restructure(|editor| editor.remove_subobject(slot))
    }

    /// Renames a subobject, and each copy that has not been renamed itself. The old name stays known
    /// to [`Objects::former_names`].
    ///
    /// # Errors
    /// If the name is invalid or taken, in a derived object too.
    pub fn rename_subobject(
        &mut self,
        subobject: Obj<impl UClass>,
        name: impl Into<Name>,
    ) -> Result<(), Error> {
        let (slot, name) = (self.subobject(subobject, "rename")?, name.into());
        self.restructure(|editor| editor.rename_subobject(slot, name))
    }

    /// Makes a subobject and its copies objects of `class`, and returns its handle.
    ///
    /// Overrides carry over by name, and everything else takes the class's defaults. An inherited
    /// subobject becomes the template's own, and what the base templates set in it counts as overrides.
    ///
    /// If the native class changes, each object is replaced and references to it are redirected, which
    /// reads the whole store.
    ///
    /// # Errors
    /// If the template would contain itself or an abstract class; and where objects are replaced, if
    /// one's hook is running or a reference cannot hold the new class.
    pub fn reclass_subobject<U: UClass>(
        &mut self,
        subobject: Obj<impl UClass>,
        class: Class<U>,
    ) -> Result<Obj<U>, Error> {
        let slot = self.subobject(subobject, "reclass")?;
        if self.editor.store.heap.is_within(self.template.slot(), slot) {
            let reason = "it is being edited; edit its outer instead";
            return Err(self.editor.store.heap.refusal("reclass", slot, reason));
        }
        self.restructure(|editor| editor.reclass_subobject(slot, class.retype())).map(Obj::from_raw)
    }

    /// Passes on the values so far, and then makes a change of structure, all or nothing.
    fn restructure<R>(
        &mut self,
        work: impl FnOnce(&mut Editor<'_>) -> Result<R, Error>,
    ) -> Result<R, Error> {
        self.editor.propagate_since(self.unpropagated);
        let (store, mut report) = (&mut *self.editor.store, self.editor.report.clone());
        self.unpropagated = store.journal().flush();
        let result = Editor { store, report: &mut report }.all_or_nothing(work)?;
        (*self.editor.report, self.unpropagated) = (report, store.journal().flush());
        Ok(result)
    }

    /// The slot of the template or of one of its subobjects.
    fn own_slot<U: UClass>(&self, object: Obj<U>) -> Result<Slot, Error> {
        let heap = &self.editor.store.heap;
        let slot = heap.slot(object)?;
        if heap.is_within(slot, self.whole) {
            return Ok(slot);
        }
        Err(heap.refusal("edit", slot, &format!("it is not part of `{}`", heap.path(self.whole))))
    }

    fn subobject<U: UClass>(&self, object: Obj<U>, action: &'static str) -> Result<Slot, Error> {
        let slot = self.own_slot(object)?;
        if slot == self.whole {
            return Err(self.editor.store.heap.refusal(action, slot, "it is no subobject"));
        }
        Ok(slot)
    }
}

const OF_ITS_CLASS: &str = "a live object is of its handle's class";

/// Panics for a handle that is stale or not part of the template.
impl<T: UClass, U: UClass> Index<Obj<U>> for Edit<'_, T> {
    type Output = U;

    #[track_caller]
    fn index(&self, object: Obj<U>) -> &U {
        let object = self.editor.store.heap.slots.object(or_panic(self.own_slot(object)));
        object.and_then(ObjectRef::downcast).expect(OF_ITS_CLASS)
    }
}

impl<T: UClass, U: UClass> IndexMut<Obj<U>> for Edit<'_, T> {
    #[track_caller]
    fn index_mut(&mut self, object: Obj<U>) -> &mut U {
        let (slot, store) = (or_panic(self.own_slot(object)), &mut self.editor.store);
        store.before_write(slot);
        store.heap.slots.object_mut(slot).and_then(ObjectMut::downcast).expect(OF_ITS_CLASS)
    }
}

impl<T: UClass> Deref for Edit<'_, T> {
    type Target = T;

    #[track_caller]
    fn deref(&self) -> &T {
        &self[self.handle()]
    }
}

impl<T: UClass> DerefMut for Edit<'_, T> {
    #[track_caller]
    fn deref_mut(&mut self) -> &mut T {
        let template = self.handle();
        &mut self[template]
    }
}

impl<T: UClass> fmt::Debug for Edit<'_, T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Edit").field(&self.handle()).finish()
    }
}
