//! Getting and setting through a path.

use std::borrow::Cow;

use super::PropertyPath;
use crate::handle::{RawHandle, Slot};
use crate::reflect::{
    RefMode, Resolver, Shape, ValueMut, View, apply, holds_references, redirect_references,
};
use crate::store::Store;
use crate::{Class, Error, Obj, Objects, UClass, Value};

/// A property path: text, which is resolved at each use, or a [`PropertyPath`].
pub trait AsPath: sealed::Sealed {}

mod sealed {
    pub trait Sealed {
        fn resolved_or_text(&self) -> Result<&super::PropertyPath, &str>;
    }
}

impl AsPath for PropertyPath {}

impl sealed::Sealed for PropertyPath {
    #[inline]
    fn resolved_or_text(&self) -> Result<&PropertyPath, &str> {
        Ok(self)
    }
}

impl AsPath for str {}

impl sealed::Sealed for str {
    fn resolved_or_text(&self) -> Result<&PropertyPath, &str> {
        Err(self)
    }
}

impl AsPath for String {}

impl sealed::Sealed for String {
    fn resolved_or_text(&self) -> Result<&PropertyPath, &str> {
        Err(self)
    }
}

/// These fail for a null or stale handle, and for a path that leads nowhere in the object.
impl Objects {
    /// A clone of the value at `path`, which must have exactly the type `V`.
    #[inline]
    pub fn get_property<V: Clone + 'static>(
        &self,
        object: Obj<impl UClass>,
        path: &(impl AsPath + ?Sized),
    ) -> Result<V, Error> {
        let slot = self.store.slot(object)?;
        let path = self.store.path_for(slot, path)?;
        let value = self.store.value_at(slot, &path)?;
        value.downcast().cloned().ok_or_else(|| wrong_type::<V>(&path))
    }

    /// Sets the value at `path`, which must have exactly the type `V`, and pins it as an
    /// [override](Objects::overrides). Fails for a template, and if `value` is a stale handle.
    #[inline]
    pub fn set_property<V: 'static>(
        &mut self,
        object: Obj<impl UClass>,
        path: &(impl AsPath + ?Sized),
        value: V,
    ) -> Result<(), Error> {
        let store = &mut self.store;
        if let Ok(resolved) = path.resolved_or_text()
            && let Some(slot) = store.live_slot(object)
            && let Some(target) = store.unwatched_place(slot, resolved)
        {
            *target = value;
            store.pin_written(slot, resolved);
            return Ok(());
        }
        store.set_property(store.instance_slot(object)?, path, value)
    }

    /// The value at `path` in neutral form. Stale references read as null.
    pub fn get_value(
        &self,
        object: Obj<impl UClass>,
        path: &(impl AsPath + ?Sized),
    ) -> Result<Value, Error> {
        let slot = self.store.slot(object)?;
        let path = self.store.path_for(slot, path)?;
        Ok(self.store.neutral(self.store.value_at(slot, &path)?))
    }

    /// Sets the value at `path` from its neutral form, as [`Value`] describes, and pins the members
    /// that it names.
    ///
    /// Fails, changing nothing, for a template and for a value of which any part does not fit.
    pub fn set_value(
        &mut self,
        object: Obj<impl UClass>,
        path: &(impl AsPath + ?Sized),
        value: &Value,
    ) -> Result<(), Error> {
        self.store.set_value(self.store.instance_slot(object)?, path, value)
    }
}

#[cold]
fn wrong_type<V>(path: &PropertyPath) -> Error {
    let given = crate::reflect::without_module_paths(std::any::type_name::<V>());
    Error::WrongType { path: path.text().into(), actual: path.ty().name(), given }
}

impl Store {
    /// The value at the path, if it is a `V` that can be written with no check and with nobody told.
    #[inline(always)]
    fn unwatched_place<V: 'static>(&mut self, slot: Slot, path: &PropertyPath) -> Option<&mut V> {
        let is_handle = matches!(path.ty().shape, Shape::Handle { .. });
        if self.watching || is_handle || self.is_template(slot) {
            return None;
        }
        self.slots.object_mut(slot)?.at(path.lasting_place()?)?.downcast()
    }

    #[inline(never)]
    pub(crate) fn set_property<V: 'static>(
        &mut self,
        slot: Slot,
        path: &(impl AsPath + ?Sized),
        value: V,
    ) -> Result<(), Error> {
        let path = self.path_for(slot, path)?;
        if !path.ty().is::<V>() {
            return Err(wrong_type::<V>(&path));
        }
        if let Shape::Handle { class, .. } = path.ty().shape {
            let checked = self.check_reference(View::new(&value, path.ty()).handle(), class());
            checked.map_err(|reason| Error::InvalidValue { path: path.text().into(), reason })?;
        }
        *self.value_at_mut(slot, &path)?.downcast().expect("the type was just checked") = value;
        self.pin_written(slot, &path);
        Ok(())
    }

    #[inline(always)]
    pub(crate) fn pin_written(&mut self, slot: Slot, path: &PropertyPath) {
        if !path.is_transient && !self.pins(slot).is_some_and(|it| it.covers(path.leaves.clone())) {
            self.pin(slot, path.leaves.clone(), true);
        }
    }

    pub(crate) fn set_value(
        &mut self,
        slot: Slot,
        path: &(impl AsPath + ?Sized),
        value: &Value,
    ) -> Result<(), Error> {
        let path = self.path_for(slot, path)?;
        let mut new = self.value_at(slot, &path)?.to_owned_value();
        apply(new.as_mut(), value, self).map_err(|misfit| misfit.at(path.text()))?;
        self.value_at_mut(slot, &path)?.swap(&mut new);
        for leaf in path.leaves.clone().filter(|_| !path.is_transient) {
            if self.class_info(slot).leaves[leaf].is_set_by(value, path.ty(), path.steps.len()) {
                self.pin(slot, leaf..leaf + 1, true);
            }
        }
        Ok(())
    }

    #[inline]
    pub(crate) fn path_for<'a>(
        &self,
        slot: Slot,
        path: &'a (impl AsPath + ?Sized),
    ) -> Result<Cow<'a, PropertyPath>, Error> {
        match path.resolved_or_text() {
            Ok(resolved) if resolved.holds_for(|| self.class_info(slot)) => {
                Ok(Cow::Borrowed(resolved))
            }
            Ok(outdated) => {
                self.check_path_class(slot, outdated)?;
                self.resolve_path(self.class_info(slot), outdated.text()).map(Cow::Owned)
            }
            Err(text) => self.resolve_path(self.class_info(slot), text).map(Cow::Owned),
        }
    }

    #[inline]
    pub(crate) fn value_at(&self, slot: Slot, path: &PropertyPath) -> Result<View<'_>, Error> {
        let direct = path.place.as_ref().and_then(|place| self.slots.object(slot)?.at(place));
        direct.map_or_else(|| self.walk_to(slot, path), Ok)
    }

    fn walk_to(&self, slot: Slot, path: &PropertyPath) -> Result<View<'_>, Error> {
        self.check_path_class(slot, path)?;
        path.walk(self.property(slot, path.property))
    }

    pub(crate) fn check_path_class(&self, slot: Slot, path: &PropertyPath) -> Result<(), Error> {
        let class = self.class_info(slot);
        if class.is_a(path.class) {
            return Ok(());
        }
        Err(Error::WrongClass {
            expected: path.class.short_name().into(),
            found: class.name().into(),
        })
    }

    #[inline]
    pub(crate) fn value_at_mut(
        &mut self,
        slot: Slot,
        path: &PropertyPath,
    ) -> Result<ValueMut<'_>, Error> {
        self.value_at(slot, path)?;
        let value = match &path.place {
            Some(place) => {
                self.before_change(slot);
                self.slots.object_mut(slot).and_then(|object| object.at(place))
            }
            None => path.walk_mut(self.property_mut(slot, path.property)),
        };
        Ok(value.expect("the path was just followed"))
    }

    /// The neutral form of `value`, which can be set again: stale references become null.
    pub(crate) fn neutral(&self, value: View<'_>) -> Value {
        if !holds_references(value.ty()) {
            return Value::of(value);
        }
        let mut copy = value.to_owned_value();
        let unless_stale =
            |handle, _| self.slots.resolve(handle).map_or(RawHandle::NULL, |_| handle);
        redirect_references(copy.as_mut(), RefMode::empty(), &unless_stale);
        Value::of(copy.view())
    }
}

impl Resolver for Store {
    fn class_named(&self, name: &str, base: Class) -> Result<Class, String> {
        let class = self.classes.find(name).map_err(|error| error.to_string())?;
        if class.is_a(base) {
            Ok(class.class())
        } else {
            Err(format!("class `{}` does not derive from `{}`", class.name(), base.short_name()))
        }
    }

    fn check_reference(&self, handle: RawHandle, class: Class) -> Result<(), String> {
        if handle.is_null() {
            return Ok(());
        }
        let stale = || Error::StaleHandle { class: class.short_name() }.to_string();
        self.slots.resolve(handle).ok_or_else(stale)?;
        let found = self.class_info(handle.slot());
        if found.is_a(class) {
            Ok(())
        } else {
            let expected = class.short_name().into();
            Err(Error::WrongClass { expected, found: found.name().into() }.to_string())
        }
    }
}
