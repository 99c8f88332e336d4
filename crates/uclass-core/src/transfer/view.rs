//! Borrowed property values, for the formats that cannot afford a [`Value`] for each.

use std::fmt;

use crate::reflect::{Shape, ValueMut, View as ValueRef};
use crate::{Obj, TypeInfo, Value};

#[derive(Clone, Copy)]
pub struct View<'a>(pub(super) ValueRef<'a>);

impl<'a> View<'a> {
    #[inline]
    pub fn ty(self) -> &'static TypeInfo {
        self.0.ty()
    }

    #[inline]
    pub fn downcast<T: 'static>(self) -> Option<&'a T> {
        self.0.downcast()
    }

    /// The target, if this is a strong or weak handle.
    #[inline]
    pub fn target(self) -> Option<Obj> {
        matches!(self.ty().shape, Shape::Handle { .. }).then(|| Obj::from_raw(self.0.handle()))
    }

    /// The elements, if this is an array or a list that is in one piece and not in a box.
    #[inline]
    pub fn elements(self) -> Option<impl ExactSizeIterator<Item = View<'a>> + Clone> {
        Some(self.0.as_run()?.iter().map(View))
    }

    /// As `elements`, if those are of type `T`.
    #[inline]
    pub fn as_slice<T: 'static>(self) -> Option<&'a [T]> {
        self.0.as_run()?.as_slice()
    }

    /// Stale references stay as they are.
    pub fn to_value(self) -> Value {
        Value::of(self.0)
    }
}

pub struct ViewMut<'a>(pub(super) ValueMut<'a>);

impl<'a> ViewMut<'a> {
    #[inline]
    pub fn downcast<T: 'static>(self) -> Option<&'a mut T> {
        self.0.downcast()
    }

    /// The elements, if this is an array of `T` that is not in a box.
    #[inline]
    pub fn into_array<T: 'static>(self) -> Option<&'a mut [T]> {
        self.0.into_array()
    }

    /// Points a handle, or each of an array of them, at its target, whose class the caller has
    /// checked. Tells whether this is one of those, with that many elements.
    #[inline]
    pub fn set_targets(mut self, targets: &[Obj]) -> bool {
        let is_handle = |ty: &TypeInfo| matches!(ty.shape, Shape::Handle { .. });
        if let ([target], true) = (targets, is_handle(self.0.ty())) {
            *self.0.handle() = target.raw;
            return true;
        }
        let fits = |run: crate::reflect::Run<'_>| {
            run.len() == targets.len() && run.iter().next().is_some_and(|it| is_handle(it.ty()))
        };
        if !self.0.as_ref().as_run().is_some_and(fits) {
            return false;
        }
        for (at, target) in targets.iter().enumerate() {
            *self.0.reborrow().item(at).expect("the length was checked").handle() = target.raw;
        }
        true
    }
}

impl fmt::Debug for View<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.to_value().fmt(f)
    }
}

impl fmt::Debug for ViewMut<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        View(self.0.as_ref()).fmt(f)
    }
}
