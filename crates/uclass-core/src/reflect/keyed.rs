//! Maps and sets. A set is treated as a map to `()`.

use std::any::Any;
use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};
use std::hash::{BuildHasher, Hash};
use std::marker::PhantomData;

use super::type_info::LazyType;
use super::view_mut::{Filled, make};
use super::{Property, Shape, Type, TypeInfo, Value, ValueMut, View, ViewMut, identical};

/// The order in which a map or a set gives its entries.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Order {
    Hashed,
    Sorted,
    /// It is part of the value.
    Inserted,
}

pub(super) trait Keyed: Default + Clone + Send + Sync + 'static {
    type Key: Clone + 'static;
    type Value: Clone + 'static;
    const ORDER: Order;

    fn len(&self) -> usize;
    fn entries(&self) -> impl Iterator<Item = (&Self::Key, &Self::Value)>;
    fn into_entries(self) -> impl Iterator<Item = (Self::Key, Self::Value)>;
    fn values_mut(&mut self) -> impl Iterator<Item = &mut Self::Value>;
    fn get(&self, key: &Self::Key) -> Option<&Self::Value>;
    fn get_mut(&mut self, key: &Self::Key) -> Option<&mut Self::Value>;
    fn insert(&mut self, key: Self::Key, value: Self::Value);
}

pub(super) const fn keyed_type<M: Keyed>(key: LazyType, value: Option<LazyType>) -> Type<M> {
    Type::new(Shape::Keyed { key, value, ops: &Typed::<M>(PhantomData) })
        .with_default(Some(M::default))
}

/// What every key and value has to be.
#[doc(hidden)]
pub trait Storable: Clone + Send + Sync + 'static {}
impl<T: Clone + Send + Sync + 'static> Storable for T {}

macro_rules! map {
    ($map:ty, $order:ident, [$($hasher:ident)?], $($key:tt)*) => {
        impl<K: Storable + $($key)*, V: Storable $(, $hasher: Storable + BuildHasher + Default)?>
            Keyed for $map
        {
            type Key = K;
            type Value = V;
            const ORDER: Order = Order::$order;

            fn len(&self) -> usize { self.len() }
            fn entries(&self) -> impl Iterator<Item = (&K, &V)> { self.iter() }
            fn into_entries(self) -> impl Iterator<Item = (K, V)> { self.into_iter() }
            fn values_mut(&mut self) -> impl Iterator<Item = &mut V> { self.values_mut() }
            fn get(&self, key: &K) -> Option<&V> { self.get(key) }
            fn get_mut(&mut self, key: &K) -> Option<&mut V> { self.get_mut(key) }
            fn insert(&mut self, key: K, value: V) { self.insert(key, value); }
        }

        impl<K: Property + $($key)*, V: Property $(, $hasher: Storable + BuildHasher + Default)?>
            Property for $map
        {
            const TYPE: Type<Self> = keyed_type(TypeInfo::of::<K>, Some(TypeInfo::of::<V>));
        }
    };
}

macro_rules! set {
    ($set:ty, $order:ident, [$($hasher:ident)?], $($key:tt)*) => {
        impl<K: Storable + $($key)* $(, $hasher: Storable + BuildHasher + Default)?> Keyed for $set {
            type Key = K;
            type Value = ();
            const ORDER: Order = Order::$order;

            fn len(&self) -> usize { self.len() }
            fn entries(&self) -> impl Iterator<Item = (&K, &())> { self.iter().map(|key| (key, &())) }
            fn into_entries(self) -> impl Iterator<Item = (K, ())> { self.into_iter().map(|key| (key, ())) }
            fn values_mut(&mut self) -> impl Iterator<Item = &mut ()> { std::iter::empty() }
            fn get(&self, key: &K) -> Option<&()> { self.contains(key).then_some(&()) }
            fn get_mut(&mut self, _: &K) -> Option<&mut ()> { None }
            fn insert(&mut self, key: K, (): ()) { self.insert(key); }
        }

        impl<K: Property + $($key)* $(, $hasher: Storable + BuildHasher + Default)?> Property for $set {
            const TYPE: Type<Self> = keyed_type(TypeInfo::of::<K>, None);
        }
    };
}

map!(HashMap<K, V, S>, Hashed, [S], Eq + Hash);
map!(BTreeMap<K, V>, Sorted, [], Ord);
set!(HashSet<K, S>, Hashed, [S], Eq + Hash);
set!(BTreeSet<K>, Sorted, [], Ord);
#[cfg(feature = "indexmap-2")]
map!(indexmap::IndexMap<K, V, S>, Inserted, [S], Eq + Hash);
#[cfg(feature = "indexmap-2")]
set!(indexmap::IndexSet<K, S>, Inserted, [S], Eq + Hash);

type FillEntry<'f> = &'f mut dyn FnMut(ViewMut<'_>, ViewMut<'_>) -> Filled;

pub(crate) trait KeyedOps: Sync {
    fn len(&self, map: View<'_>) -> usize;
    fn order(&self) -> Order;
    /// For two of one length.
    fn identical_in_order(&self, a: View<'_>, b: View<'_>) -> bool;
    fn for_each<'a>(&self, map: View<'a>, visit: &mut dyn FnMut(View<'a>, View<'a>));
    fn for_each_value_mut(&self, map: ValueMut<'_>, visit: &mut dyn FnMut(ValueMut<'_>));
    fn get<'a>(&self, map: View<'a>, key: View<'_>) -> Option<View<'a>>;
    fn get_mut<'a>(&self, map: ValueMut<'a>, key: View<'_>) -> Option<ValueMut<'a>>;
    fn clear(&self, map: ValueMut<'_>);
    /// Has `fill` write `count` new keys, each with its value.
    fn insert(&self, map: ValueMut<'_>, count: usize, fill: FillEntry<'_>) -> Filled;
    /// Lets `change` alter each key, and files the entries anew.
    fn rekey(&self, map: ValueMut<'_>, change: &mut dyn FnMut(ValueMut<'_>));
}

impl TypeInfo {
    #[inline]
    pub(super) fn keyed_ops(&self) -> &'static dyn KeyedOps {
        let Shape::Keyed { ops, .. } = self.shape else { panic!("`{self:?}` is no map or set") };
        ops
    }

    pub(super) fn is_set(&self) -> bool {
        matches!(self.shape, Shape::Keyed { value: None, .. })
    }

    /// The key and value types of a map or set.
    #[inline]
    pub(crate) fn entry_types(&self) -> (&'static TypeInfo, &'static TypeInfo) {
        let Shape::Keyed { key, value, .. } = self.shape else {
            panic!("`{self:?}` is no map or set")
        };
        (key(), value.unwrap_or(TypeInfo::of::<()>)())
    }
}

fn make_entry<K: 'static, V: 'static>(
    key_type: &'static TypeInfo,
    value_type: &'static TypeInfo,
    fill: FillEntry<'_>,
) -> Filled<(K, V)> {
    let mut value = None;
    let key = make(key_type, &mut |key| {
        let mut key = Some(key);
        let fill = &mut |value: ViewMut<'_>| key.take().map_or(Ok(()), |key| fill(key, value));
        make(value_type, fill).map(|made| value = Some(made))
    })?;
    Ok((key, value.expect("the value is made with its key")))
}

struct Typed<M>(PhantomData<fn() -> M>);

impl<M: Keyed> KeyedOps for Typed<M> {
    fn order(&self) -> Order {
        M::ORDER
    }

    fn identical_in_order(&self, a: View<'_>, b: View<'_>) -> bool {
        let (key_type, value_type) = a.ty().entry_types();
        let same = |a: &dyn Any, b: &dyn Any, ty| identical(View::new(a, ty), View::new(b, ty));
        let mut pairs = a.expect::<M>().entries().zip(b.expect::<M>().entries());
        pairs.all(|(a, b)| same(a.0, b.0, key_type) && same(a.1, b.1, value_type))
    }

    fn len(&self, map: View<'_>) -> usize {
        map.expect::<M>().len()
    }

    fn for_each<'a>(&self, map: View<'a>, visit: &mut dyn FnMut(View<'a>, View<'a>)) {
        let (key_type, value_type) = map.ty().entry_types();
        for (key, value) in map.expect::<M>().entries() {
            visit(View::new(key, key_type), View::new(value, value_type));
        }
    }

    fn for_each_value_mut(&self, map: ValueMut<'_>, visit: &mut dyn FnMut(ValueMut<'_>)) {
        let (_, value_type) = map.ty().entry_types();
        map.expect::<M>().values_mut().for_each(|value| visit(ValueMut::new(value, value_type)));
    }

    fn get<'a>(&self, map: View<'a>, key: View<'_>) -> Option<View<'a>> {
        Some(View::new(map.expect::<M>().get(key.expect())?, map.ty().entry_types().1))
    }

    fn get_mut<'a>(&self, map: ValueMut<'a>, key: View<'_>) -> Option<ValueMut<'a>> {
        let (_, value_type) = map.ty().entry_types();
        Some(ValueMut::new(map.expect::<M>().get_mut(key.expect())?, value_type))
    }

    fn clear(&self, map: ValueMut<'_>) {
        *map.expect::<M>() = M::default();
    }

    fn insert(&self, map: ValueMut<'_>, count: usize, fill: FillEntry<'_>) -> Filled {
        let ((key_type, value_type), map) = (map.ty().entry_types(), map.expect::<M>());
        let blanks = key_type.blank::<M::Key>().zip(value_type.blank::<M::Value>());
        for _ in 0..count {
            let (key, value) = if let Some((mut key, mut value)) = blanks.clone() {
                let key_room = ViewMut::existing(ValueMut::new(&mut key, key_type));
                fill(key_room, ViewMut::existing(ValueMut::new(&mut value, value_type)))?;
                (key, value)
            } else {
                make_entry(key_type, value_type, fill)?
            };
            map.insert(key, value);
        }
        Ok(())
    }

    fn rekey(&self, map: ValueMut<'_>, change: &mut dyn FnMut(ValueMut<'_>)) {
        let (key_type, value_type) = map.ty().entry_types();
        let map = map.expect::<M>();
        for (mut key, value) in std::mem::take(map).into_entries() {
            change(ValueMut::new(&mut key, key_type));
            // Keys collide when several become null. The least value stays, whatever the hash order.
            let neutral = |value: &dyn Any| Value::of(View::new(value, value_type));
            if map.get(&key).is_none_or(|kept| neutral(&value).total_cmp(&neutral(kept)).is_lt()) {
                map.insert(key, value);
            }
        }
    }
}
