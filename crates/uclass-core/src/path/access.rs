//! Getting and setting through a path.

use super::{AsPath, PropertyPath};
use crate::handle::{RawHandle, Slot};
use crate::privileged::Builder;
use crate::reflect::{Content, Resolver, Scalar, Shape, ValueMut, View, apply};
use crate::store::Store;
use crate::supervisor::Release;
use crate::{Error, Obj, Objects, UClass, Value};

impl Objects {
    /// A clone of the value at `path`.
    ///
    /// # Errors
    /// If the handle is null or stale, the path leads nowhere in the object, or the value's type is not
    /// exactly `V`.
    #[inline]
    pub fn get_property<V: Clone + 'static>(
        &self,
        object: Obj<impl UClass>,
        path: &(impl AsPath + ?Sized),
    ) -> Result<V, Error> {
        let (heap, slot) = (&self.store.heap, self.store.heap.slot(object)?);
        let path = PropertyPath::for_object(heap, slot, path)?;
        path.read(heap, slot)?.downcast().cloned().ok_or_else(|| wrong_type::<V>(&path))
    }

    /// Sets the value at `path`, and pins it as an [override](Objects::overrides).
    ///
    /// # Errors
    /// As for [`Objects::get_property`], for a template, and if `value` is a handle that is stale or
    /// that [`Objects::check_references`] refuses.
    #[inline]
    pub fn set_property<V: 'static>(
        &mut self,
        object: Obj<impl UClass>,
        path: &(impl AsPath + ?Sized),
        value: V,
    ) -> Result<(), Error> {
        let store = &mut self.store;
        if let Ok(resolved) = path.resolved_or_text()
            && let Some(slot) = store.heap.live_slot(object)
            && let Some(target) = resolved.unwatched_place(&mut store.heap, slot)
        {
            *target = value;
            store.pin_written(slot, resolved);
            return Ok(());
        }
        let cleared = store.set_property(store.heap.instance_slot(object)?, path, value)?;
        cleared.inspect(|release| release.announce(&mut Builder::new(self)));
        Ok(())
    }

    /// The value at `path` in neutral form. Stale references read as null.
    ///
    /// # Errors
    /// If the handle is null or stale, if the path leads nowhere in the object, or if an adapter
    /// [cannot convert](crate::extend::Freeform::failed) a part of the value.
    pub fn get_value(
        &self,
        object: Obj<impl UClass>,
        path: &(impl AsPath + ?Sized),
    ) -> Result<Value, Error> {
        let (heap, slot) = (&self.store.heap, self.store.heap.slot(object)?);
        let path = PropertyPath::for_object(heap, slot, path)?;
        let value = path.read(heap, slot)?;
        match conversion_fault(value) {
            Some(reason) => Err(Error::InvalidValue { path: path.text().into(), reason }),
            None => Ok(heap.neutral(value)),
        }
    }

    /// Sets the value at `path` from its neutral form, as [`Value`] describes, and pins the members
    /// that it names.
    ///
    /// # Errors
    /// If the handle is null, stale or a template's, if the path leads nowhere in the object, or if any
    /// part of the value does not fit or [is refused](Objects::check_references). Nothing changes then.
    pub fn set_value(
        &mut self,
        object: Obj<impl UClass>,
        path: &(impl AsPath + ?Sized),
        value: &Value,
    ) -> Result<(), Error> {
        let cleared = self.store.set_value(self.store.heap.instance_slot(object)?, path, value)?;
        cleared.inspect(|release| release.announce(&mut Builder::new(self)));
        Ok(())
    }
}

/// The reason of the first freeform part of the value that has failed.
fn conversion_fault(value: View<'_>) -> Option<String> {
    fn search(value: View<'_>) -> Option<String> {
        match value.read() {
            Content::Scalar(Scalar::Freeform(freeform)) => freeform.value().err().map(Into::into),
            Content::Scalar(_) => None,
            Content::Option(content) => content.and_then(search),
            Content::List(items) => items.iter().find_map(search),
            Content::Set(entries) | Content::Map(entries) => {
                entries.sorted().flat_map(<[_; 2]>::from).find_map(search)
            }
            Content::Struct(fields) | Content::Variant(_, _, fields) => {
                fields.iter().find_map(|(_, member)| search(member))
            }
            Content::Adapted(proxy) => search(proxy.view()),
        }
    }
    let can_fail = value
        .ty()
        .contains(&|part| part.is::<crate::extend::Freeform>() || part.is::<std::path::PathBuf>());
    can_fail.then(|| search(value))?
}

#[cold]
fn wrong_type<V>(path: &PropertyPath) -> Error {
    let given = crate::reflect::without_module_paths(std::any::type_name::<V>());
    Error::WrongType { path: path.text().into(), actual: path.ty().name(), given }
}

/// The writes that `Objects` and `Edit` share. They take templates too, and return what there is to
/// announce.
impl Store {
    #[inline(never)]
    pub(crate) fn set_property<V: 'static>(
        &mut self,
        slot: Slot,
        path: &(impl AsPath + ?Sized),
        value: V,
    ) -> Result<Option<Release>, Error> {
        let path = PropertyPath::for_object(&self.heap, slot, path)?;
        if !path.ty().is::<V>() {
            return Err(wrong_type::<V>(&path));
        }
        if let Shape::Handle { class, .. } = path.ty().shape {
            let target = View::new(&value, path.ty()).handle();
            let checked = self.heap.check_reference(target, class());
            checked.map_err(|reason| Error::InvalidValue { path: path.text().into(), reason })?;
            self.set_reference(slot, &path, target)?;
        } else {
            *self.value_at_mut(slot, &path)?.downcast().expect("the type was just checked") = value;
        }
        self.pin_written(slot, &path);
        Ok(self.cleared(slot, &path))
    }

    pub(crate) fn set_value(
        &mut self,
        slot: Slot,
        path: &(impl AsPath + ?Sized),
        value: &Value,
    ) -> Result<Option<Release>, Error> {
        let path = PropertyPath::for_object(&self.heap, slot, path)?;
        let mut new = path.read(&self.heap, slot)?.to_owned_value();
        apply(new.as_mut(), value, &self.heap).map_err(|misfit| misfit.at(path.text()))?;
        match path.ty().shape {
            Shape::Handle { .. } => self.set_reference(slot, &path, new.view().handle())?,
            _ => self.value_at_mut(slot, &path)?.swap(&mut new),
        }
        for leaf in path.leaves.clone().filter(|_| !path.is_transient) {
            if self.heap.class_info(slot).leaves[leaf].is_set_by(value, path.ty(), path.steps.len())
            {
                self.journal().set_pins(slot, [leaf], true);
            }
        }
        Ok(self.cleared(slot, &path))
    }

    /// Sets the handle at the path, unless the object's supervisor finds fault with that.
    fn set_reference(
        &mut self,
        slot: Slot,
        path: &PropertyPath,
        target: RawHandle,
    ) -> Result<(), Error> {
        let old = std::mem::replace(self.value_at_mut(slot, path)?.handle(), target);
        if self.heap.supervisor(slot).is_some()
            && let Err(fault) = self.as_objects().check_references(&[self.heap.obj(slot)])
        {
            *self.value_at_mut(slot, path)?.handle() = old;
            return Err(fault);
        }
        Ok(())
    }

    /// Borrows the value at the path, which counts as a change.
    #[inline]
    pub(crate) fn value_at_mut(
        &mut self,
        slot: Slot,
        path: &PropertyPath,
    ) -> Result<ValueMut<'_>, Error> {
        path.read(&self.heap, slot)?;
        self.before_write(slot);
        Ok(path.write(&mut self.heap, slot).expect("the path was just followed"))
    }

    #[inline(always)]
    pub(crate) fn pin_written(&mut self, slot: Slot, path: &PropertyPath) {
        let is_pinned =
            || self.templates.pins(slot).is_some_and(|pins| pins.covers(path.leaves.clone()));
        if !path.is_transient && !is_pinned() {
            self.journal().set_pins(slot, path.leaves.clone(), true);
        }
    }
}
