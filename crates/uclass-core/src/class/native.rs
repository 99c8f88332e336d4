//! What `#[derive(UClass)]` declares.

#![allow(unsafe_code, reason = "declares the traits whose promises `instance` relies on")]

use std::fmt;
use std::sync::OnceLock;

use super::instance::ClassOps;
use super::{Linked, Object};
use crate::attribute::Attributes;
use crate::construct::Constructor;
use crate::hooks::FamilyOverride;
use crate::privileged::Migration;
use crate::slots::DeclaredColumn;
use crate::supervisor::Supervisor;
use crate::{FunctionInfo, PropertyInfo, Role};

/// A class. Implement it with `#[derive(UClass)]`, and in no other way.
///
/// # Safety
/// The hidden items must describe the struct's layout exactly, as the derive's do.
#[doc(alias = "UCLASS")]
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not a class",
    note = "add `#[derive(UClass, Default)]` to `{Self}`"
)]
pub unsafe trait UClass: Default + Send + Sync + 'static {
    /// The direct base class. [`Object`] is its own.
    type Base: UClass;

    #[doc(hidden)]
    const __BASE_OFFSET: usize;
    #[doc(hidden)]
    const __DEPTH: usize;
    #[doc(hidden)]
    const __DECL: ClassDecl;

    #[doc(hidden)]
    fn __native() -> &'static NativeClass;

    /// Never called for a class with skipped fields: those are copied through the table.
    #[doc(hidden)]
    fn __copy(_source: &Self) -> Self {
        Self::default()
    }

    /// Clones the class's own opaque fields, for a copy that does not go through `__copy`.
    #[doc(hidden)]
    fn __copy_opaque(_target: &mut Self, _source: &Self) {}

    /// Gives the name of each of the class's own skipped fields, and a number that may change with it.
    #[doc(hidden)]
    fn __fingerprints(_value: &Self, _visit: &mut dyn FnMut(&'static str, [u64; 2])) {}

    /// Never called. It is where the derive has the compiler check the table.
    #[doc(hidden)]
    fn __check_layout(_value: &mut Self) {}
}

/// Says that a class is `B` or derives from it. Implemented by `#[derive(UClass)]`.
///
/// # Safety
/// A `B` must lie inside `Self` at the hidden offset.
// The compiler follows the bases up to `Object` before it gives up, so `{Self}` would mislead.
#[diagnostic::on_unimplemented(
    message = "expected `{B}` or a subclass of it",
    label = "this class does not derive from `{B}`",
    note = "a class derives from the type of its `#[base]` field",
    note = "to go from a base to a subclass at run time, use `handle.cast::<{B}>(cx)`"
)]
pub unsafe trait IsA<B>: UClass {
    #[doc(hidden)]
    const __OFFSET: usize;
}

/// Where `B` lies in `T`. The derive calls this instead of spelling out the base's type in a generic
/// impl, where a base that is named like the type parameter would mean the parameter.
#[doc(hidden)]
pub const fn ancestor_offset<T: UClass<Base: IsA<B>>, B>() -> usize {
    T::__BASE_OFFSET + <T::Base as IsA<B>>::__OFFSET
}

// SAFETY: `Object` has no fields and no base.
unsafe impl UClass for Object {
    type Base = Object;
    const __BASE_OFFSET: usize = 0;
    const __DEPTH: usize = 0;
    const __DECL: ClassDecl = ClassDecl {
        name: "Object",
        package: Some(super::identity::BUILT_IN_PACKAGE),
        doc: "The root of every class hierarchy.",
        functions: [&[], <Object as crate::functions::OneFamilyWithFunctions>::FUNCTIONS],
        ..ClassDecl::BLANK
    };

    #[inline]
    fn __native() -> &'static NativeClass {
        static CLASS: NativeClass = NativeClass::new::<Object>();
        &CLASS
    }
}

// SAFETY: a type lies at its own start.
unsafe impl IsA<Object> for Object {
    const __OFFSET: usize = 0;
}

/// The options and own fields of a class.
#[doc(hidden)]
pub struct ClassDecl {
    pub name: &'static str,
    pub package: Option<&'static str>,
    pub module: &'static str,
    pub doc: &'static str,
    pub aliases: &'static [&'static str],
    pub attributes: Attributes,
    pub version: u32,
    pub migrate: Option<Migration>,
    pub is_abstract: bool,
    pub post_construct: bool,
    pub cluster: bool,
    pub only_for: Option<Role>,
    pub has_skipped_fields: bool,
    pub has_opaque_fields: bool,
    pub properties: &'static [PropertyInfo],
    pub construct: Option<Constructor>,
    pub overrides: &'static [FamilyOverride],
    pub columns: &'static [DeclaredColumn],
    pub supervisor: Option<&'static dyn Supervisor>,
    /// Those of its `#[umethods]`, and those of its own family.
    pub functions: [&'static [FunctionInfo]; 2],
}

impl ClassDecl {
    pub const BLANK: ClassDecl = ClassDecl {
        name: "",
        package: None,
        module: "",
        doc: "",
        aliases: &[],
        attributes: &[],
        version: 0,
        migrate: None,
        is_abstract: false,
        post_construct: false,
        cluster: false,
        only_for: None,
        has_skipped_fields: false,
        has_opaque_fields: false,
        properties: &[],
        construct: None,
        overrides: &[],
        columns: &[],
        supervisor: None,
        functions: [&[], &[]],
    };
}

/// A class written in Rust. There is one `static` of it for each class, and its address is the
/// class's identity.
#[doc(hidden)]
pub struct NativeClass {
    pub(crate) decl: ClassDecl,
    pub(super) ops: ClassOps,
    pub(super) base: Option<fn() -> &'static NativeClass>,
    pub(super) base_offset: usize,
    /// Finds the derive's own `static`. Safe code can register a second `NativeClass` for the same
    /// struct, and discovery uses this to count the two as one.
    pub(super) vouched: fn() -> &'static NativeClass,
    linked: OnceLock<Linked>,
}

impl NativeClass {
    pub const fn new<T: UClass>() -> NativeClass {
        NativeClass {
            decl: T::__DECL,
            ops: ClassOps::of::<T>(),
            base: if T::__DEPTH == 0 { None } else { Some(T::Base::__native) },
            base_offset: T::__BASE_OFFSET,
            vouched: T::__native,
            linked: OnceLock::new(),
        }
    }

    #[inline]
    pub(crate) fn name(&self) -> &'static str {
        self.decl.name
    }

    pub(crate) fn package(&self) -> &'static str {
        let module = self.decl.module;
        self.decl.package.unwrap_or_else(|| module.split("::").next().unwrap_or(module))
    }

    #[inline]
    pub(crate) fn linked(&'static self) -> &'static Linked {
        self.linked.get_or_init(|| Linked::new(self))
    }

    /// Whether that is what `linked` gives. It lies inside its class, so the answer takes no load.
    #[inline]
    pub(crate) fn is_linked_as(&self, linked: &Linked) -> bool {
        let distance =
            std::ptr::from_ref(linked).addr().wrapping_sub(std::ptr::from_ref(self).addr());
        distance < size_of::<Self>()
    }
}

impl fmt::Debug for NativeClass {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.decl.fmt(f)
    }
}

impl fmt::Debug for ClassDecl {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct(self.name).field("properties", &self.properties).finish_non_exhaustive()
    }
}
