//! Reaching an object's values without their Rust types, and which of them it overrides.

use std::ops::Range;

use super::{LeafSet, Misfit, View, ViewMut};
use crate::reflect::Shape;
use crate::{AsPath, ClassInfo, Error, Obj, Objects, PropertyInfo, PropertyPath, UClass, Value};

/// A property of a class, or a member of one that is a struct, at any depth.
///
/// One that is no struct is a *leaf*: the unit in which an object overrides its archetype. A class
/// numbers its leaves from zero, and its subclasses keep those numbers.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Member {
    /// Its name, which is `Base.name` for a property that a subclass hides.
    pub name: String,
    /// Its type, flags and attributes.
    pub info: PropertyInfo,
    /// The way to it, for [`Objects::view`] and [`Objects::view_mut`].
    pub path: PropertyPath,
    /// The numbers of the leaves that it is made of.
    pub leaves: Range<usize>,
    /// The members of a struct, but for those that are [never saved](crate::TypeInfo::is_saved).
    /// `None` for a leaf.
    pub members: Option<Vec<Member>>,
}

impl Member {
    /// The class's properties, its bases' first. They hold until the class is redefined.
    pub fn all(class: &ClassInfo) -> Vec<Member> {
        let properties = class.properties.iter().enumerate();
        let member = |(at, info)| Member::new(class, at, &[], class.property_name(at), info);
        properties.map(member).collect()
    }

    /// The position in [`Member::all`] of the property with that name or alias.
    pub fn position(class: &ClassInfo, name: &str) -> Option<usize> {
        class.find_property(name)
    }

    fn new(
        class: &ClassInfo,
        property: usize,
        way: &[usize],
        name: String,
        info: &PropertyInfo,
    ) -> Member {
        let member = |(at, field): (usize, &PropertyInfo)| {
            let way = [way, &[at]].concat();
            field
                .ty()
                .is_saved()
                .then(|| Member::new(class, property, &way, field.name().into(), field))
        };
        let members = match info.ty().shape {
            Shape::Struct { fields, .. } => {
                Some(fields.iter().enumerate().filter_map(member).collect())
            }
            _ => None,
        };
        let path = PropertyPath::of_member(class, property, way);
        Member { name, info: info.clone(), leaves: path.leaves.clone(), path, members }
    }
}

impl ViewMut<'_> {
    /// Writes a neutral value, by the rules of [`Value`]. `objects` checks its references and classes.
    ///
    /// # Errors
    /// If any part does not fit.
    pub fn set_value(self, value: &Value, objects: &Objects) -> Result<(), Misfit> {
        crate::reflect::write(self, value, &objects.store.heap)
    }
}

/// Whether a write through [`Objects::view_mut`] makes an [override](Objects::overrides).
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Pinning {
    /// It stays an override even while it equals the archetype's value, as after `set_value`. The pin
    /// comes with the borrow, whatever is then written.
    Pin,
    /// It is one only while it differs, as after a write to the field. A pin that is there stays.
    Keep,
}

impl Objects {
    /// Borrows the value at `path` of an object or a template.
    ///
    /// # Errors
    /// If the handle is null or stale, or the path leads nowhere in the object.
    #[inline(always)]
    pub fn view(
        &self,
        object: Obj<impl UClass>,
        path: &(impl AsPath + ?Sized),
    ) -> Result<View<'_>, Error> {
        let (heap, resolved) = (&self.store.heap, path.resolved_or_text().ok());
        let direct = resolved.and_then(|path| path.read_directly(heap, heap.live_slot(object)?));
        direct.map_or_else(|| self.view_by_steps(object, path), Ok)
    }

    #[inline(never)]
    fn view_by_steps(
        &self,
        object: Obj<impl UClass>,
        path: &(impl AsPath + ?Sized),
    ) -> Result<View<'_>, Error> {
        let (heap, slot) = (&self.store.heap, self.store.heap.slot(object)?);
        PropertyPath::for_object(heap, slot, path)?.read(heap, slot)
    }

    /// Borrows the value at `path` for writing. Transactions, the collector and readers of changes
    /// take it as changed, as they do after [`Objects::get_mut`].
    ///
    /// To write all or nothing, fill an [`OwnedValue`](super::OwnedValue) and
    /// [swap](ViewMut::swap) it in.
    ///
    /// # Errors
    /// As for [`Objects::view`], and for a template.
    #[inline]
    pub fn view_mut(
        &mut self,
        object: Obj<impl UClass>,
        path: &(impl AsPath + ?Sized),
        pinning: Pinning,
    ) -> Result<ViewMut<'_>, Error> {
        let slot = self.store.heap.instance_slot(object)?;
        let path = PropertyPath::for_object(&self.store.heap, slot, path)?;
        if pinning == Pinning::Pin {
            path.read(&self.store.heap, slot)?;
            self.store.pin_written(slot, &path);
        }
        self.store.value_at_mut(slot, &path).map(ViewMut::existing)
    }

    /// Borrows a whole property by its [position](Member::position) in the object's class. For one that a
    /// data-defined class adds, this is faster than a path. `None` if there is no such object or property.
    #[inline]
    pub fn view_at(&self, object: Obj<impl UClass>, position: usize) -> Option<View<'_>> {
        let (heap, slot) = (&self.store.heap, self.store.heap.live_slot(object)?);
        (position < heap.class_info(slot).properties.len()).then(|| heap.property(slot, position))
    }

    /// As [`view_at`](Self::view_at) for writing, as by [`view_mut`](Self::view_mut) with
    /// [`Pinning::Keep`]. It is `None` for a template too.
    #[inline]
    pub fn view_mut_at(
        &mut self,
        object: Obj<impl UClass>,
        position: usize,
    ) -> Option<ViewMut<'_>> {
        let (heap, slot) = (&self.store.heap, self.store.heap.live_slot(object)?);
        if heap.is_template(slot) || position >= heap.class_info(slot).properties.len() {
            return None;
        }
        self.store.before_write(slot);
        Some(ViewMut::existing(self.store.heap.property_mut(slot, position)))
    }

    /// The leaves in which the object does not follow its archetype: those that differ or are pinned,
    /// `transient` ones included. A CDO does not override what its own class adds.
    ///
    /// # Errors
    /// If the handle is null or stale.
    #[inline]
    pub fn overridden_leaves(&self, object: Obj<impl UClass>) -> Result<LeafSet, Error> {
        Ok(self.store.overridden_leaves(self.store.heap.slot(object)?))
    }

    /// The leaves that were set through reflection or from a file, unless there are none or the handle
    /// is null or stale.
    pub fn pinned_leaves(&self, object: Obj<impl UClass>) -> Option<&LeafSet> {
        self.store.templates.pins(self.store.heap.live_slot(object)?)
    }
}
