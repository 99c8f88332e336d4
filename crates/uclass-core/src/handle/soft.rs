//! The reference by path.

use std::fmt;
use std::marker::PhantomData;
use std::sync::Arc;

use super::Obj;
use crate::{Class, Context, Object, UClass};

/// A reference by path, to an object or a class that need not exist yet.
///
/// It keeps nothing alive, and instancing copies it unchanged.
#[doc(alias = "TSoftObjectPtr")]
pub struct Soft<T = Object> {
    path: Option<Arc<str>>,
    /// The root of the loaded tree that it was in when that came into a world, or null. It is no part
    /// of the value.
    origin: Obj,
    class: PhantomData<fn() -> T>,
}

super::by_value!(Soft, path);

impl<T> Soft<T> {
    /// Refers to the object at `path`, as [`Objects::path`](crate::Objects::path) spells it, or to
    /// one in a file, as in `items.toml#Sword`. A class is at `monsters.toml#Ogre` if that file defines
    /// it, and otherwise at `/classes/Ogre`. An empty path gives the null reference.
    pub fn new(path: &str) -> Self {
        Soft {
            path: (!path.is_empty()).then(|| path.into()),
            origin: Obj::null(),
            class: PhantomData,
        }
    }

    /// The reference to nothing.
    pub const fn null() -> Self {
        Soft { path: None, origin: Obj::null(), class: PhantomData }
    }

    /// Whether this is the null reference.
    pub const fn is_null(&self) -> bool {
        self.path.is_none()
    }

    /// The path, which is empty for the null reference.
    pub fn path(&self) -> &str {
        self.path.as_deref().unwrap_or_default()
    }

    pub(crate) fn set_origin(&mut self, origin: Obj) {
        self.origin = origin;
    }
}

impl<T: UClass> Soft<T> {
    /// The object now at that path, if there is one and it is a `T`. It loads no file. The path of a
    /// class leads to its default object, which serves wherever a template does.
    ///
    /// In a level that is loaded twice, a path into its own file leads into the same instance.
    pub fn resolve(&self, cx: &(impl Context + ?Sized)) -> Option<Obj<T>> {
        let (objects, path) = (cx.objects(), self.path.as_deref()?);
        let elsewhere =
            || objects.store.resources.resolve_soft(objects, path, self.origin)?.cast(objects);
        objects.find(path).or_else(elsewhere)
    }

    /// The class at that path, if it is loaded and is `T` or a subclass.
    #[doc(alias = "TSoftClassPtr")]
    pub fn resolve_class(&self, cx: &(impl Context + ?Sized)) -> Option<Class<T>> {
        let (objects, target) = (cx.objects(), self.resolve(cx)?);
        objects.class_of(target).filter(|_| objects.store.heap.is_cdo(target.raw.slot()))
    }
}

impl<T> Clone for Soft<T> {
    fn clone(&self) -> Self {
        Soft { path: self.path.clone(), origin: self.origin, class: PhantomData }
    }
}

impl<T: UClass> fmt::Debug for Soft<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Soft<{}>({:?})", T::__native().name(), self.path())
    }
}
