//! The parameters of a creation.

use std::fmt;
use std::marker::PhantomData;

use crate::class::NativeClass;
use crate::handle::RawHandle;
use crate::naming::Naming;
use crate::slots::Flags;
use crate::{Class, IsA, Obj, ObjectName, UClass};

/// What to create, where, and under which name: the parameters of
/// [`Objects::create_with`](crate::Objects::create_with).
///
/// By default it is an instance of `T`, copied from its CDO, at the top level, named `<Class>_<N>`.
///
/// ```
/// # use uclass_core::prelude::*;
/// #[derive(UClass, Default)]
/// struct Item;
///
/// let mut objects = Objects::new();
/// let bag = objects.create::<Item>();
/// let coin = objects.create_with(NewObject::<Item>::new().subobject_of(bag).name("Coin"))?;
/// assert_eq!(objects.path(coin).unwrap(), "Item_0/Coin");
/// # Ok::<(), uclass_core::Error>(())
/// ```
#[must_use]
pub struct NewObject<T> {
    pub(super) request: Request,
    /// Keeps the text of the name in `request`.
    name: Option<ObjectName>,
    class: PhantomData<fn() -> T>,
}

/// A `NewObject` without its type. Each handle comes with its class's name, for errors.
#[derive(Clone, Copy, Debug)]
pub(super) struct Request {
    pub(super) base: Base,
    pub(super) class: Option<Class>,
    pub(super) template: Option<(RawHandle, &'static str)>,
    pub(super) outer: Option<(RawHandle, &'static str)>,
    pub(super) naming: Naming,
    pub(super) flags: Flags,
    pub(super) transients_from_cdo: bool,
}

/// The `T` of a `NewObject`, as two constants.
#[derive(Clone, Copy, Debug)]
pub(super) struct Base {
    pub(super) native: &'static NativeClass,
    pub(super) depth: usize,
}

impl Base {
    #[inline]
    pub(super) fn class(self) -> Class {
        self.native.linked().identity.class()
    }
}

impl<T: UClass> NewObject<T> {
    /// The default parameters.
    #[inline]
    pub fn new() -> Self {
        let request = Request {
            base: Base { native: T::__native(), depth: T::__DEPTH },
            class: None,
            template: None,
            outer: None,
            naming: Naming::Generated,
            flags: Flags::empty(),
            transients_from_cdo: false,
        };
        NewObject { request, name: None, class: PhantomData }
    }

    /// The exact class: `T` or a subclass.
    #[inline]
    pub fn class(mut self, class: Class<T>) -> Self {
        self.request.class = Some(class.retype());
        self
    }

    /// Copies `template` instead of the CDO. It decides the class, and must have exactly the one
    /// that `class` names, if that is set.
    ///
    /// A live object works too. It is copied as by [`duplicate`](crate::Objects::duplicate), but
    /// gets neither `post_duplicate` nor `post_load`.
    #[inline]
    pub fn template<U: IsA<T>>(mut self, template: Obj<U>) -> Self {
        self.request.template = Some((template.raw, U::__native().name()));
        self
    }

    /// Puts the object inside `outer`, which does not own it: it is collected when nothing refers
    /// to it, and copied with `outer` only if a copied property does.
    #[inline]
    pub fn outer<U: UClass>(mut self, outer: Obj<U>) -> Self {
        self.request.outer = Some((outer.raw, U::__native().name()));
        self.request.flags.remove(Flags::OWNED);
        self
    }

    /// Puts the object inside `owner`, which keeps it alive and is always copied with it.
    #[inline]
    pub fn subobject_of<U: UClass>(mut self, owner: Obj<U>) -> Self {
        self = self.outer(owner);
        self.request.flags.insert(Flags::OWNED);
        self
    }

    /// Names the object. A name that is taken in the outer is an error.
    #[inline]
    pub fn name(mut self, name: impl Into<ObjectName>) -> Self {
        self.request.naming = Naming::Exact(self.name.insert(name.into()).lent());
        self
    }

    /// Names the object, with a new number if the name is taken in the outer.
    #[inline]
    pub fn unique_name(mut self, name: impl Into<ObjectName>) -> Self {
        self.request.naming = Naming::Unique(self.name.insert(name.into()).lent());
        self
    }

    /// Leaves the object out of files and duplicates.
    #[inline]
    pub fn transient(mut self) -> Self {
        self.request.flags.insert(Flags::TRANSIENT);
        self
    }

    /// Takes `transient` properties from each object's CDO instead of from the template.
    #[inline]
    pub fn transients_from_cdo(mut self) -> Self {
        self.request.transients_from_cdo = true;
        self
    }
}

impl<T> NewObject<T> {
    pub(crate) fn outer_or(&self, default: RawHandle) -> Obj {
        Obj::from_raw(self.request.outer.map_or(default, |(outer, _)| outer))
    }
}

impl<T: UClass> Default for NewObject<T> {
    fn default() -> Self {
        NewObject::new()
    }
}

impl<T> Clone for NewObject<T> {
    fn clone(&self) -> Self {
        NewObject { request: self.request, name: self.name.clone(), class: PhantomData }
    }
}

impl<T> fmt::Debug for NewObject<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("NewObject").field(&self.request).finish()
    }
}
