//! A class as a value.

use std::any::Any;
use std::cmp::Ordering;
use std::collections::BTreeMap;
use std::fmt;
use std::hash::{Hash, Hasher};
use std::marker::PhantomData;
use std::sync::atomic::{self, AtomicU32};

use parking_lot::Mutex;

use super::{ClassInfo, IsA, NativeClass, Object, UClass};
use crate::Context;

pub(super) const BUILT_IN_PACKAGE: &str = "uclass";

/// Names the class `T` or one of its subclasses. It is `Copy`, null by default, and a property.
///
/// A `Class` is only a name: making one registers nothing and builds no default object, and each
/// store decides what it stands for. So `construct` can name any class, even its own subclass.
///
/// ```
/// # use uclass_core::prelude::*;
/// #[derive(UClass, Default)]
/// struct Tower { upgrade: Class<Tower> }
///
/// #[derive(UClass, Default)]
/// struct Sniper { #[base] tower: Tower }
///
/// impl Construct for Tower {
///     fn construct(&mut self, _: &mut ObjectInitializer<Self>) {
///         self.upgrade = Class::of::<Sniper>();
///     }
/// }
///
/// let mut objects = Objects::new();
/// let tower = objects.create::<Tower>();
/// let upgraded = objects.create_with(NewObject::new().class(objects[tower].upgrade))?;
/// assert!(upgraded.cast::<Sniper>(&objects).is_some());
/// # Ok::<(), uclass_core::Error>(())
/// ```
#[doc(alias = "TSubclassOf")]
pub struct Class<T = Object> {
    identity: IdentityRef,
    base: PhantomData<fn() -> T>,
}

crate::handle::by_value!(Class, identity, Copy);

impl<T> Class<T> {
    /// Names no class.
    pub const fn null() -> Self {
        Class { identity: IdentityRef(None), base: PhantomData }
    }

    /// Whether this names no class.
    pub const fn is_null(self) -> bool {
        self.identity.0.is_none()
    }

    #[inline]
    pub(crate) fn identity(self) -> Option<&'static Identity> {
        self.identity.0
    }

    /// Changes the static bound unchecked; every use checks the class again.
    #[inline]
    pub(crate) fn retype<U>(self) -> Class<U> {
        Class { identity: self.identity, base: PhantomData }
    }

    /// Empty for the null class.
    pub(crate) fn qualified_name(self) -> &'static str {
        self.identity.name()
    }

    pub(crate) fn package(self) -> &'static str {
        self.qualified_name().rsplit_once('.').unwrap_or_default().0
    }

    pub(crate) fn short_name(self) -> &'static str {
        self.qualified_name().rsplit_once('.').unwrap_or_default().1
    }
}

impl Class {
    /// As `of`, for generic code that cannot say `U: IsA<Object>`.
    #[inline]
    pub(crate) fn native<U: UClass>() -> Class {
        U::__native().linked().identity.class()
    }
}

impl<T: UClass> Class<T> {
    /// The class `U`.
    #[inline]
    pub fn of<U: IsA<T>>() -> Self {
        Class::native::<U>().retype()
    }

    /// The same class, bounded by a base of `T`.
    #[inline]
    pub fn upcast<B: UClass>(self) -> Class<B>
    where
        T: IsA<B>,
    {
        self.retype()
    }

    /// The class's description, if the store has registered it.
    pub fn info(self, cx: &(impl Context + ?Sized)) -> Option<&ClassInfo> {
        cx.objects().class_info(self.retype())
    }

    /// The same class bounded by `U`, if it is `U` or derives from it.
    pub fn cast<U: UClass>(self, cx: &(impl Context + ?Sized)) -> Option<Class<U>> {
        let classes = &cx.objects().store.heap.classes;
        classes.derives_from(self.retype(), Class::native::<U>()).then(|| self.retype())
    }
}

/// The qualified name, `package.Class`, or `None`.
impl<T> fmt::Display for Class<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(if self.is_null() { "None" } else { self.qualified_name() })
    }
}

impl<T> fmt::Debug for Class<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Class({self})")
    }
}

/// The process-wide part of a class's identity.
pub(crate) struct Identity {
    /// Small and dense, so that a store finds its record of the class without hashing.
    pub(super) key: u32,
    pub(super) qualified_name: Box<str>,
    /// Erased, since Clippy would otherwise see its lock and warn users of every map keyed by `Class`.
    native: Option<&'static (dyn Any + Send + Sync)>,
}

impl Identity {
    pub(super) fn new(qualified_name: String, native: Option<&'static NativeClass>) -> Identity {
        static NEXT_KEY: AtomicU32 = AtomicU32::new(0);
        let key = NEXT_KEY.fetch_add(1, atomic::Ordering::Relaxed);
        Identity {
            key,
            qualified_name: qualified_name.into(),
            native: native.map(|class| class as _),
        }
    }

    pub(crate) fn native(&self) -> Option<&'static NativeClass> {
        self.native?.downcast_ref()
    }

    #[inline]
    pub(crate) fn class(&'static self) -> Class {
        Class { identity: IdentityRef(Some(self)), base: PhantomData }
    }
}

/// The data-defined class of that name. Stores share the name, and each has its own definition.
/// A new name stays for the process, so it counts as text from outside.
pub(super) fn defined_class(qualified_name: &str) -> Result<Class, String> {
    static DEFINED: Mutex<BTreeMap<&str, &Identity>> = Mutex::new(BTreeMap::new());
    let mut defined = DEFINED.lock();
    if let Some(identity) = defined.get(qualified_name) {
        return Ok(identity.class());
    }
    // Its short name stays too, as the stem of its objects' names.
    crate::name::charge(&qualified_name.repeat(2))?;
    let identity = &*Box::leak(Box::new(Identity::new(qualified_name.into(), None)));
    defined.insert(&identity.qualified_name, identity);
    Ok(identity.class())
}

/// Orders and hashes by name, since keys depend on the order of first use.
#[derive(Clone, Copy)]
struct IdentityRef(Option<&'static Identity>);

impl IdentityRef {
    fn key(self) -> Option<u32> {
        self.0.map(|identity| identity.key)
    }

    fn name(self) -> &'static str {
        self.0.map_or("", |identity| &identity.qualified_name)
    }
}

impl PartialEq for IdentityRef {
    fn eq(&self, other: &Self) -> bool {
        self.key() == other.key()
    }
}

impl Eq for IdentityRef {}

impl Ord for IdentityRef {
    fn cmp(&self, other: &Self) -> Ordering {
        (self.name(), self.key()).cmp(&(other.name(), other.key()))
    }
}

impl PartialOrd for IdentityRef {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl Hash for IdentityRef {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.name().hash(state);
    }
}
