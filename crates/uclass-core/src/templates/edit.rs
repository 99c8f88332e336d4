//! Changing a template.

use std::fmt;
use std::marker::PhantomData;
use std::ops::{Deref, DerefMut, Index, IndexMut};

use super::EditReport;
use crate::handle::{RawHandle, Slot};
use crate::store::Store;
use crate::{AsPath, Class, Context, Error, Name, NewObject, Obj, Objects, UClass, Value};

impl<T: UClass> Obj<T> {
    /// Changes this template, and with it every template and live object made from it that does not
    /// override what changed. Those live objects then get `post_edit_change`.
    ///
    /// The edit applies whole or not at all: nothing changes if `edit` fails or panics, or if a
    /// change does not fit one of the objects that it reaches. It takes time in proportion to those
    /// objects. Fails for a handle that is stale or no template.
    ///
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
        let slot = objects.store.slot(self)?;
        if !objects.store.is_template(slot) {
            return Err(objects.store.refusal(
                "edit",
                slot,
                "it is no template, so change it directly",
            ));
        }
        let revised =
            objects.revise("Edit template", |store, report| store.edit(slot, report, edit));
        Ok(revised?.1)
    }
}

impl Store {
    /// Must run while recording.
    pub(crate) fn edit<T>(
        &mut self,
        template: Slot,
        report: &mut EditReport,
        body: impl FnOnce(&mut Edit<'_, T>) -> Result<(), Error>,
    ) -> Result<(), Error> {
        let (template, top) = (self.slots.handle(template), self.top(template));
        self.keep_pristine_before_editing(top);
        let unpropagated = self.flush();
        let mut edit =
            Edit { store: self, report, template, top, unpropagated, class: PhantomData };
        body(&mut edit)?;
        edit.store.propagate_since(edit.unpropagated);
        Ok(())
    }
}

/// A template while [`Obj::edit_template`] changes it.
///
/// It dereferences to the template, and is indexed with the handles of the template's subobjects.
/// A method that fails changes nothing, so the edit may go on.
pub struct Edit<'a, T> {
    store: &'a mut Store,
    report: &'a mut EditReport,
    template: RawHandle,
    top: Slot,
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
        self.store.as_objects()
    }

    /// As [`Objects::set_property`], for the template or one of its subobjects.
    pub fn set_property<V: 'static>(
        &mut self,
        object: Obj<impl UClass>,
        path: &(impl AsPath + ?Sized),
        value: V,
    ) -> Result<(), Error> {
        self.store.set_property(self.part(object)?, path, value)
    }

    /// As [`Objects::set_value`], for the template or one of its subobjects.
    pub fn set_value(
        &mut self,
        object: Obj<impl UClass>,
        path: &(impl AsPath + ?Sized),
        value: &Value,
    ) -> Result<(), Error> {
        self.store.set_value(self.part(object)?, path, value)
    }

    /// As [`Objects::revert`], for the template or one of its subobjects.
    pub fn revert(
        &mut self,
        object: Obj<impl UClass>,
        path: &(impl AsPath + ?Sized),
    ) -> Result<(), Error> {
        self.store.revert(self.part(object)?, path).map(drop)
    }

    /// Adds an owned subobject, made from a class or from another template, to the template or to the
    /// subobject that `new` names as its outer.
    ///
    /// A derived object that already has a subobject of that name and class keeps it as its copy.
    /// Fails if one has that name for another class, and if the template would contain itself.
    pub fn add_subobject<U: UClass>(&mut self, new: NewObject<U>) -> Result<Obj<U>, Error> {
        let outer = self.part(new.outer_or(self.template))?;
        self.restructure(|store, report| store.add_subobject(&new, outer, report))
            .map(Obj::from_raw)
    }

    /// Removes a subobject, and makes the template's references to it null.
    ///
    /// A derived object keeps its copy if that has overrides or subobjects of its own; see
    /// [`EditReport::orphans`].
    pub fn remove_subobject(&mut self, subobject: Obj<impl UClass>) -> Result<(), Error> {
        let slot = self.subobject(subobject, "remove")?;
        self.restructure(|store, report| store.remove_subobject(slot, report))
    }

    /// Renames a subobject, and each copy that has not been renamed itself. The old name stays known
    /// to [`Objects::former_names`]. Fails if the name is taken, in a derived object too.
    pub fn rename_subobject(
        &mut self,
        subobject: Obj<impl UClass>,
        name: impl Into<Name>,
    ) -> Result<(), Error> {
        let (slot, name) = (self.subobject(subobject, "rename")?, name.into());
        self.restructure(|store, report| store.rename_subobject(slot, name, report))
    }

    /// Makes a subobject and its copies objects of `class`, and returns its handle.
    ///
    /// Overrides carry over by name, and everything else takes the class's defaults. An inherited
    /// subobject becomes the template's own, and what the base templates set in it counts as overrides.
    ///
    /// If the native class changes, each object is replaced and references to it are redirected, which
    /// reads the whole store. That fails while one's hook runs, and if a reference cannot hold the new
    /// class.
    pub fn reclass_subobject<U: UClass>(
        &mut self,
        subobject: Obj<impl UClass>,
        class: Class<U>,
    ) -> Result<Obj<U>, Error> {
        let slot = self.subobject(subobject, "reclass")?;
        if self.store.is_within(self.template.slot(), slot) {
            let reason = "it is being edited; edit its outer instead";
            return Err(self.store.refusal("reclass", slot, reason));
        }
        self.restructure(|store, report| store.reclass_subobject(slot, class.retype(), report))
            .map(Obj::from_raw)
    }

    pub(crate) fn parts(&mut self) -> (&mut Store, &mut EditReport) {
        (self.store, self.report)
    }

    /// Passes on the values so far, and then makes a change of structure, all or nothing.
    fn restructure<R>(
        &mut self,
        work: impl FnOnce(&mut Store, &mut EditReport) -> Result<R, Error>,
    ) -> Result<R, Error> {
        self.store.propagate_since(self.unpropagated);
        self.unpropagated = self.store.flush();
        let mut report = self.report.clone();
        let result = self.store.all_or_nothing(|store| work(store, &mut report))?;
        (*self.report, self.unpropagated) = (report, self.store.flush());
        Ok(result)
    }

    fn part<U: UClass>(&self, object: Obj<U>) -> Result<Slot, Error> {
        let slot = self.store.slot(object)?;
        if self.store.is_within(slot, self.top) {
            return Ok(slot);
        }
        let reason = format!("it is not part of `{}`", self.store.path(self.top));
        Err(self.store.refusal("edit", slot, &reason))
    }

    fn subobject<U: UClass>(&self, object: Obj<U>, action: &'static str) -> Result<Slot, Error> {
        let slot = self.part(object)?;
        if slot == self.top {
            Err(self.store.refusal(action, slot, "it is no subobject"))
        } else {
            Ok(slot)
        }
    }

    #[track_caller]
    fn expect_part<U: UClass>(&self, object: Obj<U>) -> Slot {
        match self.part(object) {
            Ok(slot) => slot,
            Err(error) => panic!("{error}"),
        }
    }
}

const OF_ITS_CLASS: &str = "a live object is of its handle's class";

/// Panics for a handle that is stale or not part of the template.
impl<T: UClass, U: UClass> Index<Obj<U>> for Edit<'_, T> {
    type Output = U;

    #[track_caller]
    fn index(&self, object: Obj<U>) -> &U {
        self.store
            .slots
            .object(self.expect_part(object))
            .and_then(|it| it.downcast())
            .expect(OF_ITS_CLASS)
    }
}

impl<T: UClass, U: UClass> IndexMut<Obj<U>> for Edit<'_, T> {
    #[track_caller]
    fn index_mut(&mut self, object: Obj<U>) -> &mut U {
        let slot = self.expect_part(object);
        self.store.before_change(slot);
        self.store.slots.object_mut(slot).and_then(|it| it.downcast()).expect(OF_ITS_CLASS)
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
