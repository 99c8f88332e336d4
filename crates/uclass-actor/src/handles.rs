//! The handles that the extension traits apply to, and the lists that queries return.

use std::fmt;
use std::iter::FusedIterator;

use uclass_core::extend::retype;
use uclass_core::{IsA, Obj, Objects, UClass};

/// A handle of class `B` or of a subclass. It cannot be named outside, so it seals the traits.
pub trait HandleOf<B>: Copy {
    fn base_handle(self) -> Obj<B>;
}

impl<B: UClass, T: IsA<B>> HandleOf<B> for Obj<T> {
    #[inline]
    fn base_handle(self) -> Obj<B> {
        self.upcast()
    }
}

/// The result of a query. It borrows nothing, so the loop over it can change the world.
///
/// A handle goes stale if its object is destroyed before the loop reaches it.
pub struct Handles<T>(std::vec::IntoIter<Obj<T>>);

impl<T> Handles<T> {
    pub(crate) fn new(handles: impl IntoIterator<Item = Obj<T>>) -> Self {
        Handles(Vec::from_iter(handles).into_iter())
    }
}

impl<T> Iterator for Handles<T> {
    type Item = Obj<T>;

    #[inline]
    fn next(&mut self) -> Option<Obj<T>> {
        self.0.next()
    }

    fn size_hint(&self) -> (usize, Option<usize>) {
        self.0.size_hint()
    }
}

impl<T> DoubleEndedIterator for Handles<T> {
    fn next_back(&mut self) -> Option<Obj<T>> {
        self.0.next_back()
    }
}

impl<T> ExactSizeIterator for Handles<T> {}

impl<T> FusedIterator for Handles<T> {}

impl<T> Clone for Handles<T> {
    fn clone(&self) -> Self {
        Handles(self.0.clone())
    }
}

impl<T: UClass> fmt::Debug for Handles<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_list().entries(self.0.as_slice()).finish()
    }
}

/// The object's path, for an error or the trace.
pub(crate) fn path_of(objects: &Objects, object: Obj<impl UClass>) -> String {
    objects.path(object).unwrap_or_else(|| "(destroyed)".into())
}

/// The innermost `T` among `object` and its outers.
pub(crate) fn enclosing<T: UClass>(objects: &Objects, object: Obj) -> Option<Obj<T>> {
    std::iter::successors(Some(object), |&inner| objects.outer(inner))
        .find_map(|outer| outer.cast(objects))
}

/// Any handle as a handle of the root class, where no bound proves the upcast.
#[inline]
pub(crate) fn erase(object: Obj<impl UClass>) -> Obj {
    retype(object)
}
