//! Descriptions of property types.

use std::any::{Any, TypeId};
use std::fmt;
use std::marker::PhantomData;

use super::adapter::ProxyOps;
use super::aggregate::{AssembleFn, EnumOps};
use super::duration::DurationText;
use super::erased::{DefaultFn, OwnedValue, ValueOps, value_ops};
use super::keyed::{KeyedOps, Order};
use super::number::Number;
use super::scalar::ScalarOps;
use super::sequence::{SequenceKind, SequenceOps};
use super::{Parts, PropertyInfo, Value, VariantInfo};
use crate::Class;
use crate::attribute::Attribute;

/// A type that a reflected field can have.
///
/// Derive it for your own structs and enums. For a type of another crate, use an
/// [`Adapter`](crate::Adapter) on the field.
#[diagnostic::on_unimplemented(
    message = "`{Self}` cannot be a property",
    label = "not a property type",
    note = "for a type of your own, add `#[derive(Property, Clone)]`",
    note = "for a class, hold an `Obj<TheClass>`, or mark the field `#[base]` to inherit from it",
    note = "for another crate's type, add `#[uproperty(with = AsText<TheType>)]` or another adapter to the field",
    note = "to clone the field from the template and never save it, add `#[uproperty(opaque)]`",
    note = "to leave the field out of copying, saving and tracing, add `#[uproperty(skip)]`"
)]
pub trait Property: Clone + Send + Sync + 'static {
    /// The type's description.
    const TYPE: Type<Self>;
}

/// The description of exactly `T`, so that no [`Property`] can pass off another type's as its own.
///
/// The derive makes one; a hand-written impl uses [`Type::list`] or [`Type::adapted`].
pub struct Type<T> {
    pub(super) info: TypeInfo,
    invariant: PhantomData<fn(T) -> T>,
}

impl<T: Clone + Send + Sync + 'static> Type<T> {
    /// For the shapes that reach a value through checked downcasts alone.
    pub(super) const fn new(shape: Shape) -> Self {
        Type {
            info: TypeInfo {
                id: TypeId::of::<T>(),
                size: size_of::<T>(),
                shape,
                number: None,
                ops: value_ops::<T>(),
                default: None,
                is_implemented_by: None,
                attribute: None,
                is_positional: false,
                has_field_adapter: false,
            },
            invariant: PhantomData,
        }
    }

    /// Gives the type an option of another crate's, in place of any that it has.
    #[must_use]
    pub const fn with_attribute(mut self, attribute: &'static dyn Attribute) -> Self {
        self.info.attribute = Some(attribute);
        self
    }

    pub(super) const fn with_default(mut self, default: Option<fn() -> T>) -> Self {
        self.info.default = DefaultFn::new(default);
        self
    }

    pub(super) const fn positional(mut self) -> Self {
        self.info.is_positional = true;
        self
    }
}

impl<T> fmt::Debug for Type<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.info.fmt(f)
    }
}

/// What reflection knows about a property type.
pub struct TypeInfo {
    pub(crate) id: TypeId,
    pub(crate) size: usize,
    pub(crate) shape: Shape,
    /// For an integer or a float. Only `Type::number_type` sets it.
    pub(super) number: Option<Number>,
    pub(super) ops: &'static dyn ValueOps,
    pub(super) default: Option<DefaultFn>,
    /// Only an `Interface` has it.
    pub(crate) is_implemented_by: Option<fn(&crate::ClassInfo) -> bool>,
    attribute: Option<&'static dyn Attribute>,
    is_positional: bool,
    /// A field's `with` has made this description, so it is not the one that the type's name stands for.
    pub(crate) has_field_adapter: bool,
}

/// Types refer to each other through functions, so that they can be recursive.
pub(crate) type LazyType = fn() -> &'static TypeInfo;

/// How to get at the parts of a value.
#[derive(Clone, Copy)]
pub(crate) enum Shape {
    Scalar(&'static dyn ScalarOps),
    /// Laid out as a `RawHandle`.
    Handle {
        weak: bool,
        class: fn() -> Class,
    },
    Struct {
        fields: &'static [PropertyInfo],
        assemble: AssembleFn,
    },
    Enum {
        variants: &'static [VariantInfo],
        ops: &'static dyn EnumOps,
    },
    Sequence {
        kind: SequenceKind,
        item: LazyType,
        ops: &'static dyn SequenceOps,
    },
    /// A map, or a set if it has no `value`.
    Keyed {
        key: LazyType,
        value: Option<LazyType>,
        ops: &'static dyn KeyedOps,
    },
    Proxy {
        proxy: LazyType,
        ops: &'static dyn ProxyOps,
    },
}

impl TypeInfo {
    /// The description of `T`.
    #[inline]
    pub fn of<T: Property>() -> &'static TypeInfo {
        const { &T::TYPE.info }
    }

    /// The Rust type's name without module paths, such as `Vec<Obj<Weapon>>`.
    pub fn name(&self) -> String {
        without_module_paths(self.ops.type_name())
    }

    /// The Rust type's name with module paths, as `std::any::type_name` gives it.
    pub fn full_name(&self) -> &'static str {
        self.ops.type_name()
    }

    /// Whether this describes `T`.
    #[inline]
    pub fn is<T: 'static>(&self) -> bool {
        self.id == TypeId::of::<T>()
    }

    /// The type's [attribute](Type::with_attribute) if it is an `A`, or else that of its proxy or of
    /// what is in its `Box`.
    pub fn attribute<A: Attribute>(&self) -> Option<&'static A> {
        let own = self.attribute.and_then(|attribute| (attribute as &dyn Any).downcast_ref());
        own.or_else(|| match self.shape {
            Shape::Proxy { proxy: inner, .. }
            | Shape::Sequence { kind: SequenceKind::Boxed, item: inner, .. } => inner().attribute(),
            _ => None,
        })
    }

    /// What sort of type this is. A `Box` reports its content, and an adapted type its proxy.
    pub fn kind(&self) -> Kind {
        match self.shape {
            Shape::Scalar(ops) => ops.kind(),
            Shape::Handle { weak: false, class } => Kind::Obj(class()),
            Shape::Handle { weak: true, class } => Kind::Weak(class()),
            Shape::Struct { fields, .. } => Kind::Struct(fields),
            Shape::Enum { variants, .. } => Kind::Enum(variants),
            Shape::Sequence { kind, item, .. } => match kind {
                SequenceKind::Boxed => item().kind(),
                SequenceKind::Option => Kind::Option(item()),
                SequenceKind::Array(len) => Kind::Array(item(), len),
                SequenceKind::List => Kind::List(item()),
            },
            Shape::Keyed { key, value: None, .. } => Kind::Set(key()),
            Shape::Keyed { key, value: Some(value), .. } => Kind::Map(key(), value()),
            Shape::Proxy { proxy, .. } => proxy().kind(),
        }
    }

    /// Whether it is a struct whose members have names, but which people write as a list of them all,
    /// as they do a vector or a range.
    pub fn is_positional(&self) -> bool {
        self.unwrapped().is_positional
    }

    /// Whether it is a map or a set whose order is part of its value, as that of an `IndexMap` is.
    pub fn keeps_order(&self) -> bool {
        matches!(self.unwrapped().shape, Shape::Keyed { ops, .. } if ops.order() == Order::Inserted)
    }

    /// Whether it is a `Duration`, or a box or an adapter of one. Its kind is [`Kind::String`], and it
    /// takes a number of seconds too.
    pub fn is_duration(&self) -> bool {
        self.unwrapped().is::<DurationText>()
    }

    /// What lies inside any boxes and adapters.
    fn unwrapped(&self) -> &TypeInfo {
        match self.shape {
            Shape::Proxy { proxy: inner, .. }
            | Shape::Sequence { kind: SequenceKind::Boxed, item: inner, .. } => inner().unwrapped(),
            _ => self,
        }
    }

    /// The value of a new list element of this type: its `Default`, or for a struct without one,
    /// its members' defaults. `None` if there is no such value.
    pub fn default_value(&'static self) -> Option<Value> {
        Some(Value::of(self.new_default()?.view()))
    }

    pub(crate) fn new_default(&'static self) -> Option<OwnedValue> {
        if let Some(default) = self.default.filter(|_| self.has_blank() || self.is_enum()) {
            return Some(default.call(self));
        }
        match self.shape {
            Shape::Struct { fields, .. } => {
                let parts = fields.iter().map(|field| field.ty().new_default());
                self.assemble(0, Parts::new(parts.collect::<Option<_>>()?))
            }
            Shape::Sequence { kind, item, ops } => {
                let items = (0..kind.least_len()).map(|_| item().new_default());
                Some(ops.collect(self, items.collect::<Option<_>>()?))
            }
            Shape::Proxy { proxy, ops } => ops.restore(self, proxy().new_default()?).ok(),
            _ => None,
        }
    }

    /// Whether a new value can start as the type's `Default` and be written over. An enum cannot: the
    /// fields of its default variant would show through.
    #[inline]
    pub(super) fn has_blank(&self) -> bool {
        self.default.is_some()
            && match self.shape {
                Shape::Sequence { kind: SequenceKind::Array(_), item, .. } => item().has_blank(),
                _ => !self.is_enum(),
            }
    }

    fn is_enum(&self) -> bool {
        matches!(self.shape, Shape::Enum { .. })
    }
}

impl fmt::Debug for TypeInfo {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.name())
    }
}

pub(crate) fn without_module_paths(full: &str) -> String {
    let is_word = |c: char| c.is_alphanumeric() || matches!(c, '_' | '{' | '}');
    let mut short = String::new();
    for (position, piece) in full.split("::").enumerate() {
        if position > 0 {
            short.truncate(short.trim_end_matches(is_word).len());
        }
        short.push_str(piece);
    }
    short
}

/// The sorts of property type, each with the [`Value`] that stands for it.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub enum Kind {
    /// `bool`, as [`Value::Bool`].
    Bool,
    /// An integer, as [`Value::Int`].
    Int {
        /// The least value of the type.
        min: i128,
        /// The greatest value of the type.
        max: i128,
    },
    /// `f32`, as [`Value::F32`].
    F32,
    /// `f64`, as [`Value::F64`].
    F64,
    /// `char`, as [`Value::Text`].
    Char,
    /// A string, a path, a `Duration` or a `Uuid`, as [`Value::Text`].
    String,
    /// A [`Name`](crate::Name), as [`Value::Text`].
    Name,
    /// An `Option` of that type, as [`Value::Option`].
    Option(&'static TypeInfo),
    /// An array of that type and length, as [`Value::List`].
    Array(&'static TypeInfo, usize),
    /// A growable list of that type, as [`Value::List`].
    List(&'static TypeInfo),
    /// A set of that type, as [`Value::List`].
    Set(&'static TypeInfo),
    /// A map with those key and value types, as [`Value::Map`].
    Map(&'static TypeInfo, &'static TypeInfo),
    /// A struct or tuple, as [`Value::Struct`]. Unnamed members are called `0`, `1` and so on.
    Struct(&'static [PropertyInfo]),
    /// An enum, as [`Value::Variant`].
    Enum(&'static [VariantInfo]),
    /// An [`Obj`](crate::Obj) of that class, as [`Value::Ref`].
    Obj(Class),
    /// A [`Weak`](crate::Weak) of that class, as [`Value::Ref`].
    Weak(Class),
    /// A [`Soft`](crate::Soft) of that class, as its path in [`Value::Text`].
    Soft(Class),
    /// A [`Freeform`](crate::extend::Freeform), as any `Value` without references.
    Freeform,
    /// A [`Class`] at or below that class, as its name in [`Value::Text`]; empty for null.
    Class(Class),
}
