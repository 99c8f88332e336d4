//! Handles to objects of unrelated classes.

use std::any::TypeId;
use std::fmt;
use std::marker::PhantomData;

use crate::handle::RawHandle;
use crate::hooks::{Family, HookTables};
use crate::{ClassInfo, Context, FunctionInfo, Obj, Object, UClass};

/// The `dyn Trait` of a trait under `#[uinterface]`.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not an interface",
    note = "add `#[uinterface]` to the trait, and name it as `dyn TheTrait`"
)]
pub trait UInterface: Family<Root = Object> {
    #[doc(hidden)]
    const __NAME: &'static str;
}

/// The description of an interface, for code that does not know its Rust type.
pub struct InterfaceInfo {
    name: &'static str,
    functions: &'static [FunctionInfo],
    pub(crate) family: TypeId,
    pub(crate) implement: fn(&mut HookTables),
}

impl InterfaceInfo {
    /// That of `I`, which is a `dyn Trait`.
    pub const fn of<I: ?Sized + UInterface>() -> &'static InterfaceInfo {
        const {
            &InterfaceInfo {
                name: I::__NAME,
                functions: I::FUNCTIONS,
                family: TypeId::of::<I>(),
                implement: |tables| tables.edit::<I>(|_| {}),
            }
        }
    }

    /// The interfaces that are linked into the program, by name. Discovery finds them as it does classes,
    /// so there are none without it.
    pub fn all() -> Vec<&'static InterfaceInfo> {
        let mut all = Vec::from_iter(crate::class::backend::interfaces());
        all.sort_by_key(|interface| (interface.name(), interface.name));
        all
    }

    /// The trait's name.
    pub fn name(&self) -> &'static str {
        self.name.rsplit("::").next().unwrap_or(self.name)
    }

    /// The trait's name with its module's path.
    pub fn full_name(&self) -> &'static str {
        self.name
    }

    /// Its reflected functions.
    pub fn functions(&self) -> &'static [FunctionInfo] {
        self.functions
    }

    /// Whether the class or a base implements it.
    pub fn is_implemented_by(&self, class: &ClassInfo) -> bool {
        class.hooks.has(self.family)
    }
}

impl PartialEq for InterfaceInfo {
    fn eq(&self, other: &InterfaceInfo) -> bool {
        self.family == other.family
    }
}

impl fmt::Debug for InterfaceInfo {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.name())
    }
}

/// A handle to an object whose class implements the interface `I`. The interface's verbs are its
/// methods. As a property it behaves like an [`Obj`].
///
/// ```
/// # use uclass_core::prelude::*;
/// #[uinterface]
/// trait Flammable {
///     fn ignite(this: &mut This<Self>);
/// }
///
/// #[derive(UClass, Default)]
/// #[uclass(implements(Flammable))]
/// struct Barrel { burning: bool }
///
/// #[uoverride]
/// impl Flammable for Barrel {
///     fn ignite(this: &mut This<Self>) {
///         this.burning = true;
///     }
/// }
///
/// let mut objects = Objects::new();
/// let (barrel, stone) = (objects.create::<Barrel>(), objects.create::<Object>());
/// assert!(Interface::<dyn Flammable>::cast(&objects, stone).is_none());
/// Interface::<dyn Flammable>::cast(&objects, barrel).unwrap().ignite(&mut objects)?;
/// assert!(objects[barrel].burning);
/// # Ok::<(), CallError>(())
/// ```
#[doc(alias = "TScriptInterface")]
#[repr(transparent)]
pub struct Interface<I: ?Sized> {
    raw: RawHandle,
    interface: PhantomData<fn(&I)>,
}

crate::handle::by_value!(Interface: ?Sized, raw, Copy);

// As on `Obj`, a method here would shadow a verb of that name, so these are ones that no verb has.
impl<I: ?Sized> Interface<I> {
    /// The handle that refers to nothing.
    pub const fn null() -> Self {
        Interface { raw: RawHandle::NULL, interface: PhantomData }
    }

    /// Whether this is the null handle. A stale handle is not null.
    pub const fn is_null(self) -> bool {
        self.raw.is_null()
    }

    /// Whether the object exists.
    pub fn is_valid(self, cx: &(impl Context + ?Sized)) -> bool {
        self.handle().is_valid(cx)
    }

    /// The object's plain handle.
    pub const fn handle(self) -> Obj {
        Obj::from_raw(self.raw)
    }
}

impl<I: ?Sized + UInterface> Interface<I> {
    /// The object as an `I`, if it exists and its class or a base implements that.
    pub fn cast(cx: &(impl Context + ?Sized), object: Obj<impl UClass>) -> Option<Self> {
        let store = &cx.objects().store;
        let implements = store.heap.hooks(store.heap.live_slot(object)?).overrides::<I>();
        implements.then_some(Interface { raw: object.raw, interface: PhantomData })
    }
}

impl ClassInfo {
    /// Whether the class or a base implements the interface `I`.
    pub fn implements<I: ?Sized + UInterface>(&self) -> bool {
        self.hooks.overrides::<I>()
    }
}

impl<I: ?Sized> fmt::Debug for Interface<I> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Interface({:?})", self.raw)
    }
}
