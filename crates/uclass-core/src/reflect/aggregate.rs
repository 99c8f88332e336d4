//! Building structs and enums from their parts, and looking inside enums.

use std::any::Any;
use std::fmt;
use std::marker::PhantomData;

use super::{BoxedValue, PropertyInfo, Shape, Type, TypeInfo, ValueMut, ValueRef, VariantInfo};

/// Builds a value from its reflected fields. Implemented by the derive.
#[doc(hidden)]
pub trait Assemble: Sized {
    /// `None` if a skipped field has no `Default`.
    fn assemble(variant: usize, parts: &mut Parts) -> Option<Self>;

    /// Never called. It is where the derive has the compiler check a struct's table.
    fn __check_layout(_value: &mut Self) {}
}

/// The values of the reflected fields, or of a function's parameters, in order.
#[doc(hidden)]
pub struct Parts(std::vec::IntoIter<BoxedValue>);

impl Parts {
    pub(crate) fn new(values: Vec<BoxedValue>) -> Parts {
        Parts(values.into_iter())
    }

    pub fn argument<T: 'static>(&mut self) -> T {
        self.take().expect("a function is given a value for each parameter")
    }

    pub fn take<T: 'static>(&mut self) -> Option<T> {
        self.0.next().map(BoxedValue::into_inner)
    }
}

impl fmt::Debug for Parts {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Parts").finish_non_exhaustive()
    }
}

pub(crate) type AssembleFn = fn(&'static TypeInfo, usize, Vec<BoxedValue>) -> Option<BoxedValue>;

pub(super) fn assemble<T: Assemble + Send + Sync + 'static>(
    ty: &'static TypeInfo,
    variant: usize,
    parts: Vec<BoxedValue>,
) -> Option<BoxedValue> {
    Some(BoxedValue::new(T::assemble(variant, &mut Parts::new(parts))?, ty))
}

/// Reaches the fields of an enum, whose offsets stable Rust does not tell. Implemented by the derive.
#[doc(hidden)]
pub trait EnumAccess {
    fn variant(&self) -> usize;
    fn field(&self, index: usize) -> Option<&dyn Any>;
    fn field_mut(&mut self, index: usize) -> Option<&mut dyn Any>;
}

/// Describes an enum.
#[doc(hidden)]
pub const fn enum_type<T: EnumAccess + Assemble + Clone + Send + Sync + 'static>(
    variants: &'static [VariantInfo],
    default: Option<fn() -> T>,
) -> Type<T> {
    Type::new(Shape::Enum { variants, ops: &Typed::<T>(PhantomData) }).with_default(default)
}

pub(crate) trait EnumOps: Sync {
    fn variant(&self, value: ValueRef<'_>) -> usize;
    fn field<'a>(&self, value: ValueRef<'a>, index: usize) -> Option<&'a dyn Any>;
    fn field_mut<'a>(&self, value: ValueMut<'a>, index: usize) -> Option<&'a mut dyn Any>;
    fn assemble(&self) -> AssembleFn;
}

struct Typed<T>(PhantomData<fn() -> T>);

impl<T: EnumAccess + Assemble + Send + Sync + 'static> EnumOps for Typed<T> {
    fn variant(&self, value: ValueRef<'_>) -> usize {
        value.expect::<T>().variant()
    }

    fn field<'a>(&self, value: ValueRef<'a>, index: usize) -> Option<&'a dyn Any> {
        value.expect::<T>().field(index)
    }

    fn field_mut<'a>(&self, value: ValueMut<'a>, index: usize) -> Option<&'a mut dyn Any> {
        value.expect::<T>().field_mut(index)
    }

    fn assemble(&self) -> AssembleFn {
        assemble::<T>
    }
}

const VARIANT_HAS_FIELD: &str = "an enum has the fields that its variant lists";

// These treat a struct and the current variant of an enum alike.
impl<'a> ValueRef<'a> {
    pub(crate) fn variant(self) -> Option<&'static VariantInfo> {
        match self.ty().shape {
            Shape::Enum { variants, ops } => Some(&variants[ops.variant(self)]),
            _ => None,
        }
    }

    /// Empty for anything but a struct or an enum.
    pub(crate) fn fields(self) -> &'static [PropertyInfo] {
        match self.ty().shape {
            Shape::Struct { fields, .. } => fields,
            _ => self.variant().map_or(&[], VariantInfo::fields),
        }
    }

    pub(crate) fn field(self, index: usize) -> ValueRef<'a> {
        let Shape::Enum { ops, .. } = self.ty().shape else { return self.member(index) };
        ValueRef::new(ops.field(self, index).expect(VARIANT_HAS_FIELD), self.fields()[index].ty())
    }
}

impl<'a> ValueMut<'a> {
    pub(crate) fn field(self, index: usize) -> ValueMut<'a> {
        let Shape::Enum { ops, .. } = self.ty().shape else { return self.member(index) };
        let ty = self.as_ref().fields()[index].ty();
        ValueMut::new(ops.field_mut(self, index).expect(VARIANT_HAS_FIELD), ty)
    }
}
