//! Types of other crates as properties.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet, VecDeque};
use std::fmt::Display;
use std::hash::{BuildHasher, Hash};
use std::marker::PhantomData;
use std::str::FromStr;

use super::keyed::{Storable, keyed_type};
use super::sequence::sequence_type;
use super::{
    Freeform, OwnedValue, Property, SequenceKind, Shape, Type, TypeInfo, UnknownPart, View,
    identical,
};

/// Lets a type of another crate be a property, by naming a property type that can stand for it.
///
/// Put `#[uproperty(with = TheAdapter)]` on the field. The foreign type may sit inside options,
/// boxes, arrays, lists, sets and maps. It is copied with its own `Clone`, and compared, shown and
/// saved as its proxy.
///
/// References in the proxy are traced and instanced, so any container of handles can be adapted. The
/// collector then calls `to_proxy` at each scan, and a copy calls `from_proxy` with other handles in
/// place of the old, null among them. If that refuses them, the copy keeps the old ones.
///
/// ```
/// # use uclass_core::prelude::*;
/// # use uclass_core::{Adapter, Value};
/// use std::num::Wrapping;
///
/// struct Counter;
///
/// impl Adapter for Counter {
///     type Foreign = Wrapping<u8>;
///     type Proxy = u8;
///
///     fn to_proxy(counter: &Wrapping<u8>) -> u8 {
///         counter.0
///     }
///
///     fn from_proxy(count: u8) -> Result<Wrapping<u8>, String> {
///         Ok(Wrapping(count))
///     }
/// }
///
/// #[derive(UClass, Default)]
/// struct Race { #[uproperty(with = Counter)] laps: Vec<Wrapping<u8>> }
///
/// let mut objects = Objects::new();
/// let race = objects.create::<Race>();
/// objects.set_value(race, "laps", &Value::List(vec![Value::Int(3)]))?;
/// assert_eq!(objects[race].laps, [Wrapping(3)]);
/// # Ok::<(), uclass_core::Error>(())
/// ```
pub trait Adapter: 'static {
    /// The type to adapt.
    type Foreign: Clone + Send + Sync + 'static;
    /// The type that stands for it.
    type Proxy: Property;

    /// The proxy of `value`.
    fn to_proxy(value: &Self::Foreign) -> Self::Proxy;
    /// The value that `proxy` stands for.
    ///
    /// # Errors
    /// With the reason why there is none.
    fn from_proxy(proxy: Self::Proxy) -> Result<Self::Foreign, String>;

    /// For a [`Freeform`] proxy that `from_proxy` refuses: the parts that the foreign type does not know,
    /// and without which it would take the rest. A file keeps those as unknown data. With none, which
    /// is the default, the value is an error.
    fn unknown_parts(proxy: &Self::Proxy) -> Vec<UnknownPart> {
        let _ = proxy;
        Vec::new()
    }
}

/// The [`Adapter`] for a type that implements `Display` and `FromStr`:
/// `#[uproperty(with = AsText<Ipv4Addr>)]`.
#[derive(Debug)]
pub struct AsText<T>(PhantomData<T>);

impl<T> Adapter for AsText<T>
where
    T: Display + FromStr<Err: Display> + Clone + Send + Sync + 'static,
{
    type Foreign = T;
    type Proxy = String;

    fn to_proxy(value: &T) -> String {
        value.to_string()
    }

    fn from_proxy(text: String) -> Result<T, String> {
        text.parse().map_err(|error| format!("{text:?} does not parse: {error}"))
    }
}

impl<T: Clone + Send + Sync + 'static> Type<T> {
    /// Describes `T` through an adapter, for a hand-written [`Property`] impl.
    pub const fn adapted<A: Adapter<Foreign = T>>() -> Self {
        Type::new(Shape::Proxy {
            proxy: TypeInfo::of::<A::Proxy>,
            ops: const { &Typed::<A> { same: None } },
        })
    }

    /// As `adapted`, for a type whose `==` agrees with its proxies, which a comparison then need not make.
    pub(super) const fn adapted_exactly<A: Adapter<Foreign = T>>() -> Self
    where
        T: Eq,
    {
        let ops = const { &Typed::<A> { same: Some(T::eq) } };
        Type::new(Shape::Proxy { proxy: TypeInfo::of::<A::Proxy>, ops })
    }
}

impl TypeInfo {
    /// What the adapter of this type, or of the one in its box, [does not know](Adapter::unknown_parts) of `value`.
    pub fn unknown_parts(&self, value: &Freeform) -> Vec<UnknownPart> {
        match self.shape {
            Shape::Proxy { ops, .. } => ops.unknown_parts(View::of(value)),
            Shape::Sequence { kind: SequenceKind::Boxed, item, .. } => item().unknown_parts(value),
            _ => Vec::new(),
        }
    }
}

pub(crate) trait ProxyOps: Sync {
    fn unknown_parts(&self, proxy: View<'_>) -> Vec<UnknownPart>;
    fn proxy(&self, value: View<'_>) -> OwnedValue;
    fn identical(&self, a: View<'_>, b: View<'_>) -> bool;
    fn restore(&self, ty: &'static TypeInfo, proxy: OwnedValue) -> Result<OwnedValue, String>;
}

type Same<T> = fn(&T, &T) -> bool;

struct Typed<A: Adapter> {
    same: Option<Same<A::Foreign>>,
}

impl<A: Adapter> ProxyOps for Typed<A> {
    fn unknown_parts(&self, proxy: View<'_>) -> Vec<UnknownPart> {
        proxy.downcast().map(A::unknown_parts).unwrap_or_default()
    }

    fn proxy(&self, value: View<'_>) -> OwnedValue {
        OwnedValue::new(A::to_proxy(value.expect()), TypeInfo::of::<A::Proxy>())
    }

    fn identical(&self, a: View<'_>, b: View<'_>) -> bool {
        match self.same {
            Some(same) => same(a.expect(), b.expect()),
            None => {
                identical(View::of(&A::to_proxy(a.expect())), View::of(&A::to_proxy(b.expect())))
            }
        }
    }

    fn restore(&self, ty: &'static TypeInfo, proxy: OwnedValue) -> Result<OwnedValue, String> {
        Ok(OwnedValue::new(A::from_proxy(proxy.into_inner())?, ty))
    }
}

/// The description of a field with `with = A`. The compiler infers `Route`, the way from the field's
/// type down to the foreign one.
#[doc(hidden)]
pub fn adapted<F: Holds<A, Route>, A, Route>() -> &'static TypeInfo {
    const { &F::TYPE.info }
}

#[diagnostic::on_unimplemented(
    message = "the adapter `{A}` does not fit a field of type `{Self}`",
    note = "the field must be the adapter's `Foreign` type, or an option, box, array, list, set or map of it"
)]
#[doc(hidden)]
pub trait Holds<A, Route>: Storable {
    const TYPE: Type<Self>;
}

mod route {
    #![allow(missing_debug_implementations, reason = "never instantiated")]

    pub struct Here;
    pub struct Item<R>(R);
    pub struct Key<R>(R);
    pub struct Value<R>(R);
    pub struct Both<K, V>(K, V);
}

impl<A: Adapter<Foreign = T>, T: Storable> Holds<A, route::Here> for T {
    const TYPE: Type<Self> = {
        let mut ty = Type::adapted::<A>();
        ty.info.has_field_adapter = true;
        ty
    };
}

macro_rules! holds {
    ($([$($generics:tt)*] $container:ty, $route:ty => $description:expr;)*) => {$(
        impl<A, R, $($generics)*> Holds<A, $route> for $container {
            const TYPE: Type<Self> = $description;
        }
    )*};
}

holds! {
    [T: Holds<A, R>] Box<T>, route::Item<R> => sequence_type(adapted::<T, A, R>);
    [T: Holds<A, R>] Option<T>, route::Item<R> => sequence_type(adapted::<T, A, R>);
    [T: Holds<A, R>] Vec<T>, route::Item<R> => sequence_type(adapted::<T, A, R>);
    [T: Holds<A, R>] Box<[T]>, route::Item<R> => sequence_type(adapted::<T, A, R>);
    [T: Holds<A, R>] VecDeque<T>, route::Item<R> => sequence_type(adapted::<T, A, R>);
    [T: Holds<A, R>, const N: usize] [T; N], route::Item<R> => sequence_type(adapted::<T, A, R>);
    [K: Holds<A, R> + Ord] BTreeSet<K>, route::Key<R> => keyed_type(adapted::<K, A, R>, None);
    [K: Holds<A, R> + Eq + Hash, S: Storable + BuildHasher + Default] HashSet<K, S>, route::Key<R>
        => keyed_type(adapted::<K, A, R>, None);
}

macro_rules! map_holds {
    ($map:ty, [$($key:tt)*], [$($hasher:tt)*]) => {
        holds! {
            [K: Holds<A, R> + $($key)*, V: Property, $($hasher)*] $map, route::Key<R>
                => keyed_type(adapted::<K, A, R>, Some(TypeInfo::of::<V>));
            [K: Property + $($key)*, V: Holds<A, R>, $($hasher)*] $map, route::Value<R>
                => keyed_type(TypeInfo::of::<K>, Some(adapted::<V, A, R>));
            [Q, K: Holds<A, R> + $($key)*, V: Holds<A, Q>, $($hasher)*] $map, route::Both<R, Q>
                => keyed_type(adapted::<K, A, R>, Some(adapted::<V, A, Q>));
        }
    };
}

map_holds!(BTreeMap<K, V>, [Ord], []);
map_holds!(HashMap<K, V, S>, [Eq + Hash], [S: Storable + BuildHasher + Default]);

#[cfg(feature = "indexmap-2")]
map_holds!(indexmap::IndexMap<K, V, S>, [Eq + Hash], [S: Storable + BuildHasher + Default]);

#[cfg(feature = "indexmap-2")]
holds! {
    [K: Holds<A, R> + Eq + Hash, S: Storable + BuildHasher + Default] indexmap::IndexSet<K, S>, route::Key<R>
        => keyed_type(adapted::<K, A, R>, None);
}

#[cfg(feature = "smallvec-1")]
holds! {
    [L: smallvec::Array<Item: Holds<A, R>> + Send + Sync + 'static] smallvec::SmallVec<L>, route::Item<R>
        => Type::list_of::<L::Item>(adapted::<L::Item, A, R>);
}
