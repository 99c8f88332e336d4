//! Containers of values in order: boxes, options, arrays and lists.

use std::any::Any;
use std::collections::VecDeque;
use std::marker::PhantomData;
use std::slice;

use super::erased::Items;
use super::type_info::LazyType;
use super::{BoxedValue, Property, Shape, Type, TypeInfo, ValueMut, ValueRef};

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum SequenceKind {
    Boxed,
    Option,
    Array(usize),
    List,
}

impl SequenceKind {
    pub(super) fn least_len(self) -> usize {
        match self {
            SequenceKind::Boxed => 1,
            SequenceKind::Array(len) => len,
            SequenceKind::Option | SequenceKind::List => 0,
        }
    }
}

pub(super) trait Sequence: Clone + Send + Sync + 'static {
    type Item: 'static;
    const KIND: SequenceKind;

    /// Two slices, since a `VecDeque` wraps around.
    fn slices(&self) -> [&[Self::Item]; 2];
    fn item_mut(&mut self, index: usize) -> Option<&mut Self::Item>;
    /// `items` has a length that `KIND` allows.
    fn from_items(items: Vec<Self::Item>) -> Self;
}

pub(super) const fn sequence_type<S: Sequence>(item: LazyType) -> Type<S> {
    Type::new(Shape::Sequence { kind: S::KIND, item, ops: &Typed::<S>(PhantomData) })
}

macro_rules! sequences {
    ($([$($generics:tt)*] $container:ty, $kind:expr, |$this:ident, $index:ident, $items:ident|
        $slices:expr, $item_mut:expr, $from_items:expr;)*) => {$(
        impl<T: Clone + Send + Sync + 'static, $($generics)*> Sequence for $container {
            type Item = T;
            const KIND: SequenceKind = $kind;

            fn slices(&self) -> [&[T]; 2] {
                let $this = self;
                $slices
            }

            fn item_mut(&mut self, $index: usize) -> Option<&mut T> {
                let $this = self;
                $item_mut
            }

            fn from_items($items: Vec<T>) -> Self {
                $from_items
            }
        }

        impl<T: Property, $($generics)*> Property for $container {
            const TYPE: Type<Self> = sequence_type(TypeInfo::of::<T>);
        }
    )*};
}

sequences! {
    [] Box<T>, SequenceKind::Boxed, |this, index, items|
        [slice::from_ref(&**this), &[]],
        (index == 0).then_some(&mut **this),
        Box::new(items.into_iter().next().expect("a box holds one item"));
    [] Option<T>, SequenceKind::Option, |this, index, items|
        [this.as_slice(), &[]], this.as_mut_slice().get_mut(index), items.into_iter().next();
    [const N: usize] [T; N], SequenceKind::Array(N), |this, index, items|
        [this, &[]],
        this.get_mut(index),
        items.try_into().unwrap_or_else(|_| panic!("an array holds {N} items"));
    [] Vec<T>, SequenceKind::List, |this, index, items|
        [this, &[]], this.get_mut(index), items;
    [] Box<[T]>, SequenceKind::List, |this, index, items|
        [this, &[]], this.get_mut(index), items.into();
    [] VecDeque<T>, SequenceKind::List, |this, index, items|
        this.as_slices().into(), this.get_mut(index), items.into();
}

pub(crate) trait SequenceOps: Sync {
    /// The items from position `start` on, at most `limit` of them.
    fn items<'a>(
        &self,
        value: ValueRef<'a>,
        item: &'static TypeInfo,
        start: usize,
        limit: usize,
    ) -> [Items<'a>; 2];
    /// All the items, if they are in one piece.
    fn run<'a>(&self, value: ValueRef<'a>, item: &'static TypeInfo) -> Option<Items<'a>>;
    fn item_mut<'a>(&self, value: ValueMut<'a>, index: usize) -> Option<&'a mut dyn Any>;
    fn collect(&self, ty: &'static TypeInfo, items: Vec<BoxedValue>) -> BoxedValue;
}

struct Typed<S>(PhantomData<fn() -> S>);

impl<S: Sequence> SequenceOps for Typed<S> {
    fn items<'a>(
        &self,
        value: ValueRef<'a>,
        item: &'static TypeInfo,
        mut start: usize,
        mut limit: usize,
    ) -> [Items<'a>; 2] {
        value.expect::<S>().slices().map(|slice| {
            let rest = slice.get(start..).unwrap_or_default();
            let taken = &rest[..limit.min(rest.len())];
            start = start.saturating_sub(slice.len());
            limit -= taken.len();
            Items::new(taken, item)
        })
    }

    fn run<'a>(&self, value: ValueRef<'a>, item: &'static TypeInfo) -> Option<Items<'a>> {
        let [run, rest] = value.expect::<S>().slices();
        rest.is_empty().then(|| Items::new(run, item))
    }

    fn item_mut<'a>(&self, value: ValueMut<'a>, index: usize) -> Option<&'a mut dyn Any> {
        Some(value.expect::<S>().item_mut(index)?)
    }

    fn collect(&self, ty: &'static TypeInfo, items: Vec<BoxedValue>) -> BoxedValue {
        BoxedValue::new(S::from_items(items.into_iter().map(BoxedValue::into_inner).collect()), ty)
    }
}

// For anything but a sequence, these find no items.
impl<'a> ValueRef<'a> {
    pub(crate) fn item_runs(self, start: usize, limit: usize) -> impl Iterator<Item = Items<'a>> {
        let runs = match self.ty().shape {
            Shape::Sequence { item, ops, .. } => Some(ops.items(self, item(), start, limit)),
            _ => None,
        };
        runs.into_iter().flatten()
    }

    pub(crate) fn items(self) -> impl Iterator<Item = ValueRef<'a>> {
        self.item_runs(0, usize::MAX).flat_map(Items::iter)
    }

    /// All the items of an array, or of a list that is in one piece.
    #[inline]
    pub(crate) fn as_run(self) -> Option<Items<'a>> {
        let Shape::Sequence { kind: SequenceKind::Array(_) | SequenceKind::List, item, ops } =
            self.ty().shape
        else {
            return None;
        };
        ops.run(self, item())
    }

    pub(crate) fn item_count(self) -> usize {
        self.item_runs(0, usize::MAX).map(Items::len).sum()
    }

    pub(crate) fn item(self, index: usize) -> Option<ValueRef<'a>> {
        self.item_runs(index, 1).flat_map(Items::iter).next()
    }
}

impl<'a> ValueMut<'a> {
    pub(crate) fn item(self, index: usize) -> Option<ValueMut<'a>> {
        let Shape::Sequence { item, ops, .. } = self.ty().shape else { return None };
        Some(ValueMut::new(ops.item_mut(self, index)?, item()))
    }
}
