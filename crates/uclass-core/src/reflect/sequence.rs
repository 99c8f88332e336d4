//! Containers of values in order: boxes, options, arrays and lists.

use std::collections::VecDeque;
use std::marker::PhantomData;
use std::slice;

use super::erased::{Run, RunMut};
use super::keyed::Storable;
use super::type_info::LazyType;
use super::view_mut::{Fill, Filled, make};
use super::{OwnedValue, Property, Shape, Type, TypeInfo, ValueMut, View};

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

/// `Way` keeps the impl for all [contiguous](Contiguous) lists apart from those for single types.
pub(super) trait Sequence<Way = ()>: Clone + Send + Sync + 'static {
    type Item: 'static;
    const KIND: SequenceKind;

    /// Two slices, since a `VecDeque` wraps around.
    fn slices(&self) -> [&[Self::Item]; 2];
    fn slices_mut(&mut self) -> [&mut [Self::Item]; 2];
    /// `items` has a length that `KIND` allows.
    fn from_items(items: Vec<Self::Item>) -> Self;
    /// Empties a list or an option, and has `fill` add to it.
    fn refill(&mut self, fill: &mut dyn FnMut(&mut dyn Growing));
}

/// A `Vec` or an `Option` that takes elements of a type which the caller cannot name.
pub(crate) trait Growing {
    fn reserve(&mut self, _count: usize) {}
    /// Adds that many elements to be written over, if their type has a value to start from.
    fn grow(&mut self, _item: &'static TypeInfo, _count: usize) -> Option<RunMut<'_>> {
        None
    }
    fn push(&mut self, item: &'static TypeInfo, fill: Fill<'_>) -> Filled;
}

impl<T: Clone + 'static> Growing for Vec<T> {
    fn grow(&mut self, item: &'static TypeInfo, count: usize) -> Option<RunMut<'_>> {
        let start = self.len();
        self.reserve_exact(if start == 0 { count } else { 0 });
        match item.blank() {
            Some(blank) => self.resize(start + count, blank),
            None => {
                self.resize(start + count, item.plain_size().and(item.new_default())?.into_inner())
            }
        }
        Some(RunMut::new(&mut self[start..], item))
    }

    fn reserve(&mut self, count: usize) {
        self.reserve(count);
    }

    fn push(&mut self, item: &'static TypeInfo, fill: Fill<'_>) -> Filled {
        make(item, fill).map(|item| self.push(item))
    }
}

impl<T: 'static> Growing for Option<T> {
    fn push(&mut self, item: &'static TypeInfo, fill: Fill<'_>) -> Filled {
        make(item, fill).map(|item| *self = Some(item))
    }
}

/// Goes through a `Vec`, which keeps the list's memory and grows in constant time.
fn refill_list<L, T: Clone + 'static>(list: &mut L, fill: &mut dyn FnMut(&mut dyn Growing))
where
    L: Default + From<Vec<T>> + Into<Vec<T>>,
{
    let mut items: Vec<T> = std::mem::take(list).into();
    items.clear();
    fill(&mut items);
    *list = items.into();
}

pub(super) const fn sequence_type<S: Sequence>(item: LazyType) -> Type<S> {
    sequence_type_by::<S, ()>(item)
}

const fn sequence_type_by<S: Sequence<Way>, Way: 'static>(item: LazyType) -> Type<S> {
    let can_be_empty = matches!(S::KIND, SequenceKind::Option | SequenceKind::List);
    Type::new(Shape::Sequence { kind: S::KIND, item, ops: &Typed::<S, Way>(PhantomData) })
        .with_default(if can_be_empty { Some(|| S::from_items(Vec::new())) } else { None })
}

macro_rules! sequences {
    ($([$($generics:tt)*] $container:ty, $kind:expr, |$this:ident, $items:ident, $fill:pat_param|
        $slices:expr, $slices_mut:expr, $from_items:expr, $refill:expr $(, default $default:expr)?;)*) => {$(
        impl<T: Clone + Send + Sync + 'static, $($generics)*> Sequence for $container {
            type Item = T;
            const KIND: SequenceKind = $kind;

            fn slices(&self) -> [&[T]; 2] {
                let $this = self;
                $slices
            }

            fn slices_mut(&mut self) -> [&mut [T]; 2] {
                let $this = self;
                $slices_mut
            }

            fn from_items($items: Vec<T>) -> Self {
                $from_items
            }

            #[allow(unused_variables)]
            fn refill(&mut self, $fill: &mut dyn FnMut(&mut dyn Growing)) {
                let $this = self;
                $refill
            }
        }

        impl<T: Property, $($generics)*> Property for $container {
            const TYPE: Type<Self> = sequence_type(TypeInfo::of::<T>) $(.with_default(Some($default)))?;
        }
    )*};
}

sequences! {
    [] Box<T>, SequenceKind::Boxed, |this, items, fill|
        [slice::from_ref(&**this), &[]],
        [slice::from_mut(&mut **this), &mut []],
        Box::new(items.into_iter().next().expect("a box holds one item")),
        unreachable!("a box cannot be emptied");
    [] Option<T>, SequenceKind::Option, |this, items, fill|
        [this.as_slice(), &[]], [this.as_mut_slice(), &mut []], items.into_iter().next(),
        { *this = None; fill(this) };
    [const N: usize] [T; N], SequenceKind::Array(N), |this, items, fill|
        [this, &[]],
        [this, &mut []],
        items.try_into().unwrap_or_else(|_| panic!("an array holds {N} items")),
        unreachable!("an array cannot be emptied"),
        default || std::array::from_fn(|_| TypeInfo::of::<T>().blank().expect("see `has_blank`"));
    [] Vec<T>, SequenceKind::List, |this, items, fill|
        [this, &[]], [this, &mut []], items, refill_list::<_, T>(this, fill);
    [] Box<[T]>, SequenceKind::List, |this, items, fill|
        [this, &[]], [this, &mut []], items.into(), refill_list::<_, T>(this, fill);
    [] VecDeque<T>, SequenceKind::List, |this, items, fill|
        this.as_slices().into(), this.as_mut_slices().into(), items.into(), refill_list::<_, T>(this, fill);
}

/// A list of `T`s that lends them as one slice.
struct Contiguous<T>(PhantomData<T>);

impl<L, T> Sequence<Contiguous<T>> for L
where
    L: Storable + AsRef<[T]> + AsMut<[T]> + FromIterator<T>,
    T: Clone + 'static,
{
    type Item = T;
    const KIND: SequenceKind = SequenceKind::List;

    fn slices(&self) -> [&[T]; 2] {
        [self.as_ref(), &[]]
    }

    fn slices_mut(&mut self) -> [&mut [T]; 2] {
        [self.as_mut(), &mut []]
    }

    fn from_items(items: Vec<T>) -> Self {
        L::from_iter(items)
    }

    fn refill(&mut self, fill: &mut dyn FnMut(&mut dyn Growing)) {
        let mut items = Vec::<T>::new();
        fill(&mut items);
        *self = L::from_iter(items);
    }
}

impl<L: Clone + Send + Sync + 'static> Type<L> {
    /// Describes a list of `T`s, for a hand-written [`Property`] impl. Its elements are traced, instanced
    /// and edited in place, as those of a `Vec` are.
    ///
    /// It must take any number of elements. For a container that can be full, or that is no slice, use
    /// [`Type::adapted`].
    ///
    /// ```
    /// # use uclass_core::{Type, prelude::*};
    /// #[derive(Clone, Default)]
    /// struct Stack<T>(Vec<T>);
    ///
    /// impl<T: Property> Property for Stack<T> {
    ///     const TYPE: Type<Self> = Type::list::<T>();
    /// }
    /// # impl<T> AsRef<[T]> for Stack<T> { fn as_ref(&self) -> &[T] { &self.0 } }
    /// # impl<T> AsMut<[T]> for Stack<T> { fn as_mut(&mut self) -> &mut [T] { &mut self.0 } }
    /// # impl<T> FromIterator<T> for Stack<T> {
    /// #     fn from_iter<I: IntoIterator<Item = T>>(items: I) -> Self { Stack(Vec::from_iter(items)) }
    /// # }
    ///
    /// #[derive(UClass, Default)]
    /// struct Menu { open: Stack<Obj<Menu>> }
    ///
    /// let mut objects = Objects::new();
    /// let menu = objects.create::<Menu>();
    /// objects[menu].open.0.push(menu);
    /// let copy = objects.duplicate(menu)?;
    /// assert_eq!(objects[copy].open.0, [copy]);
    /// # Ok::<(), uclass_core::Error>(())
    /// ```
    pub const fn list<T: Property>() -> Self
    where
        L: AsRef<[T]> + AsMut<[T]> + FromIterator<T>,
    {
        Type::list_of::<T>(TypeInfo::of::<T>)
    }

    pub(super) const fn list_of<T: Clone + 'static>(item: LazyType) -> Self
    where
        L: AsRef<[T]> + AsMut<[T]> + FromIterator<T>,
    {
        sequence_type_by::<L, Contiguous<T>>(item)
    }
}

#[cfg(feature = "smallvec-1")]
impl<A: smallvec::Array<Item: Property> + Send + Sync + 'static> Property
    for smallvec::SmallVec<A>
{
    const TYPE: Type<Self> = Type::list::<A::Item>();
}

pub(crate) trait SequenceOps: Sync {
    fn len(&self, value: View<'_>) -> usize;
    fn runs<'a>(&self, value: View<'a>, item: &'static TypeInfo) -> [Run<'a>; 2];
    /// The content of a box or an option.
    fn first<'a>(&self, value: View<'a>, item: &'static TypeInfo) -> Option<View<'a>>;
    fn refill(&self, value: ValueMut<'_>, fill: &mut dyn FnMut(&mut dyn Growing));
    fn runs_mut<'a>(&self, value: ValueMut<'a>, item: &'static TypeInfo) -> [RunMut<'a>; 2];
    /// The content of an option, and whether that is a blank which has just been put there. `None` if it
    /// is empty and its item has no blank.
    fn content_or_blank<'a>(
        &self,
        option: ValueMut<'a>,
        item: &'static TypeInfo,
    ) -> Option<(ValueMut<'a>, bool)>;
    fn collect(&self, ty: &'static TypeInfo, items: Vec<OwnedValue>) -> OwnedValue;
}

struct Typed<S, Way>(PhantomData<fn(S, Way)>);

impl<S: Sequence<Way>, Way> SequenceOps for Typed<S, Way> {
    fn len(&self, value: View<'_>) -> usize {
        let [front, back] = value.expect::<S>().slices();
        front.len() + back.len()
    }

    fn runs<'a>(&self, value: View<'a>, item: &'static TypeInfo) -> [Run<'a>; 2] {
        value.expect::<S>().slices().map(|slice| Run::new(slice, item))
    }

    fn first<'a>(&self, value: View<'a>, item: &'static TypeInfo) -> Option<View<'a>> {
        Some(View::new(value.expect::<S>().slices()[0].first()?, item))
    }

    fn refill(&self, value: ValueMut<'_>, fill: &mut dyn FnMut(&mut dyn Growing)) {
        value.expect::<S>().refill(fill);
    }

    fn runs_mut<'a>(&self, value: ValueMut<'a>, item: &'static TypeInfo) -> [RunMut<'a>; 2] {
        let [front, back] = value.expect::<S>().slices_mut();
        [RunMut::new(front, item), RunMut::new(back, item)]
    }

    fn content_or_blank<'a>(
        &self,
        option: ValueMut<'a>,
        item: &'static TypeInfo,
    ) -> Option<(ValueMut<'a>, bool)> {
        let option =
            option.downcast::<Option<S::Item>>().filter(|_| S::KIND == SequenceKind::Option)?;
        let is_new = option.is_none();
        if is_new {
            *option = item.blank();
        }
        Some((ValueMut::new(option.as_mut()?, item), is_new))
    }

    fn collect(&self, ty: &'static TypeInfo, items: Vec<OwnedValue>) -> OwnedValue {
        OwnedValue::new(S::from_items(items.into_iter().map(OwnedValue::into_inner).collect()), ty)
    }
}

// For anything but a sequence, these find no items.
impl<'a> View<'a> {
    /// The items from position `start` on, at most `limit` of them.
    #[inline]
    pub(crate) fn item_runs(self, start: usize, limit: usize) -> impl Iterator<Item = Run<'a>> {
        let runs = match self.ty().shape {
            Shape::Sequence { item, ops, .. } => {
                let [front, back] = ops.runs(self, item());
                let first = front.slice(start, limit);
                Some([first, back.slice(start.saturating_sub(front.len()), limit - first.len())])
            }
            _ => None,
        };
        runs.into_iter().flatten()
    }

    /// All the items of an array, or of a list that is in one piece.
    #[inline]
    pub(crate) fn as_run(self) -> Option<Run<'a>> {
        let Shape::Sequence { kind: SequenceKind::List, item, ops } = self.ty().shape else {
            return self.as_array();
        };
        let [run, rest] = ops.runs(self, item());
        (rest.len() == 0).then_some(run)
    }

    pub(crate) fn item_count(self) -> usize {
        if let Shape::Sequence { ops, .. } = self.ty().shape { ops.len(self) } else { 0 }
    }

    pub(crate) fn item(self, index: usize) -> Option<View<'a>> {
        self.item_runs(index, 1).flat_map(Run::iter).next()
    }
}

impl<'a> ValueMut<'a> {
    /// All the items, if this is a sequence.
    #[inline]
    pub(crate) fn item_runs(self) -> Option<[RunMut<'a>; 2]> {
        let Shape::Sequence { item, ops, .. } = self.ty().shape else { return None };
        Some(ops.runs_mut(self, item()))
    }

    #[inline]
    pub(crate) fn item(self, index: usize) -> Option<ValueMut<'a>> {
        let [front, back] = self.item_runs()?;
        let (mut run, at) =
            if index < front.len() { (front, index) } else { (back, index - front.len()) };
        run.split_off(at)?;
        run.next()
    }
}
