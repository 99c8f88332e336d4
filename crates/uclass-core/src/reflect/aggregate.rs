//! Building structs and enums from their parts, and looking inside enums.

use std::any::Any;
use std::fmt;
use std::marker::PhantomData;

use super::{OwnedValue, PropertyInfo, Shape, Type, TypeInfo, ValueMut, VariantInfo, View};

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
pub struct Parts {
    given: std::vec::IntoIter<OwnedValue>,
    /// The fields that take their defaults, after those.
    blank: std::slice::Iter<'static, PropertyInfo>,
}

impl Parts {
    pub(crate) fn new(values: Vec<OwnedValue>) -> Parts {
        Parts { given: values.into_iter(), blank: [].iter() }
    }

    #[inline]
    pub(super) fn blank(fields: &'static [PropertyInfo]) -> Parts {
        Parts { given: Default::default(), blank: fields.iter() }
    }

    #[expect(clippy::missing_panics_doc, reason = "only the macros call it")]
    pub fn argument<T: 'static>(&mut self) -> T {
        self.take().expect("a function is given a value for each parameter")
    }

    pub fn take<T: 'static>(&mut self) -> Option<T> {
        self.given.next().map(OwnedValue::into_inner).or_else(|| self.blank.next()?.ty().blank())
    }
}

impl fmt::Debug for Parts {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Parts").finish_non_exhaustive()
    }
}

pub(crate) type AssembleFn = fn(&'static TypeInfo, usize, Parts) -> Option<OwnedValue>;

pub(super) fn assemble<T: Assemble + Send + Sync + 'static>(
    ty: &'static TypeInfo,
    variant: usize,
    mut parts: Parts,
) -> Option<OwnedValue> {
    Some(OwnedValue::new(T::assemble(variant, &mut parts)?, ty))
}

impl TypeInfo {
    /// A struct, or that variant of an enum. `None` if a skipped field has no `Default`.
    pub(super) fn assemble(&'static self, variant: usize, parts: Parts) -> Option<OwnedValue> {
        match self.shape {
            Shape::Struct { assemble, .. } => assemble(self, variant, parts),
            Shape::Enum { ops, .. } => ops.assemble()(self, variant, parts),
            _ => None,
        }
    }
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
    fn variant(&self, value: View<'_>) -> usize;
    fn field<'a>(&self, value: View<'a>, index: usize) -> Option<&'a dyn Any>;
    fn field_mut<'a>(&self, value: ValueMut<'a>, index: usize) -> Option<&'a mut dyn Any>;
    fn assemble(&self) -> AssembleFn;
    /// Makes it that variant with blank `fields`, unless it is that already. Tells whether it could.
    fn start(&self, value: ValueMut<'_>, variant: usize, fields: &'static [PropertyInfo]) -> bool;
}

struct Typed<T>(PhantomData<fn() -> T>);

impl<T: EnumAccess + Assemble + Send + Sync + 'static> EnumOps for Typed<T> {
    fn variant(&self, value: View<'_>) -> usize {
        value.expect::<T>().variant()
    }

    fn field<'a>(&self, value: View<'a>, index: usize) -> Option<&'a dyn Any> {
        value.expect::<T>().field(index)
    }

    fn field_mut<'a>(&self, value: ValueMut<'a>, index: usize) -> Option<&'a mut dyn Any> {
        value.expect::<T>().field_mut(index)
    }

    fn assemble(&self) -> AssembleFn {
        assemble::<T>
    }

    fn start(&self, value: ValueMut<'_>, variant: usize, fields: &'static [PropertyInfo]) -> bool {
        let value = value.expect::<T>();
        value.variant() == variant
            || T::assemble(variant, &mut Parts::blank(fields)).map(|new| *value = new).is_some()
    }
}

const VARIANT_HAS_FIELD: &str = "an enum has the fields that its variant lists";

// These treat a struct and the current variant of an enum alike.
impl<'a> View<'a> {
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

    #[inline]
    pub(crate) fn field(self, index: usize) -> View<'a> {
        self.field_as(index, &self.fields()[index])
    }

    /// As `field`, for a caller that has its description.
    #[inline]
    pub(super) fn field_as(self, index: usize, field: &PropertyInfo) -> View<'a> {
        let Shape::Enum { ops, .. } = self.ty().shape else { return self.member(index) };
        View::new(ops.field(self, index).expect(VARIANT_HAS_FIELD), field.ty())
    }
}

impl<'a> ValueMut<'a> {
    #[inline]
    pub(crate) fn field(self, index: usize) -> ValueMut<'a> {
        let field = &self.as_ref().fields()[index];
        self.field_as(index, field)
    }

    #[inline]
    pub(super) fn field_as(self, index: usize, field: &PropertyInfo) -> ValueMut<'a> {
        let Shape::Enum { ops, .. } = self.ty().shape else { return self.member(index) };
        ValueMut::new(ops.field_mut(self, index).expect(VARIANT_HAS_FIELD), field.ty())
    }
}
