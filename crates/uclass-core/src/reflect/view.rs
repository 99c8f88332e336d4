//! Reading a value of any property type in place.

use std::fmt;

use super::erased::Run;
use super::keyed::Order;
use super::{
    OwnedValue, Property, PropertyInfo, Scalar, SequenceKind, Shape, TypeInfo, Value, VariantInfo,
    View, identical,
};
use crate::Obj;

/// What a [`View`] holds, one level deep. A `Box` shows its content.
#[derive(Debug)]
#[non_exhaustive]
pub enum Content<'a> {
    /// A value without parts.
    Scalar(Scalar<'a>),
    /// An `Option`.
    Option(Option<View<'a>>),
    /// An array or a list.
    List(Items<'a>),
    /// A set, whose entries have `()` for values.
    Set(Entries<'a>),
    /// A map.
    Map(Entries<'a>),
    /// A struct or a tuple.
    Struct(Fields<'a>),
    /// An enum, with the position of its variant in [`Kind::Enum`](crate::Kind::Enum).
    Variant(usize, &'static VariantInfo, Fields<'a>),
    /// The proxy that an [`Adapter`](crate::Adapter) has made of the value. Read that in its place.
    Adapted(OwnedValue),
}

impl<'a> View<'a> {
    /// Borrows a value that is in no object.
    #[inline]
    pub fn of<T: Property>(value: &'a T) -> Self {
        View::new(value, TypeInfo::of::<T>())
    }

    /// Looks inside. It allocates only for an adapted type.
    #[cfg_attr(not(debug_assertions), inline(always))]
    #[expect(clippy::missing_panics_doc, reason = "a box always holds one item")]
    pub fn read(self) -> Content<'a> {
        let mut view = self;
        loop {
            return match view.ty().shape {
                Shape::Scalar(ops) => Content::Scalar(ops.get(view)),
                Shape::Handle { .. } => Content::Scalar(Scalar::Ref(Obj::from_raw(view.handle()))),
                Shape::Struct { fields, .. } => Content::Struct(Fields { of: view, fields }),
                Shape::Enum { variants, ops } => {
                    let at = ops.variant(view);
                    Content::Variant(
                        at,
                        &variants[at],
                        Fields { of: view, fields: variants[at].fields() },
                    )
                }
                Shape::Sequence { kind: SequenceKind::Boxed, item, ops } => {
                    view = ops.first(view, item()).expect("a box holds one item");
                    continue;
                }
                Shape::Sequence { kind: SequenceKind::Option, item, ops } => {
                    Content::Option(ops.first(view, item()))
                }
                Shape::Sequence { .. } => Content::List(Items::of(view)),
                Shape::Keyed { value: None, .. } => Content::Set(Entries(view)),
                Shape::Keyed { .. } => Content::Map(Entries(view)),
                Shape::Proxy { ops, .. } => Content::Adapted(ops.proxy(view)),
            };
        }
    }

    /// The value, if it is an integer or a float that is in no box or adapter. It makes no call, so a
    /// loop over many values is faster if it asks this before [`View::read`].
    #[inline(always)]
    pub fn as_number(self) -> Option<Scalar<'static>> {
        Some(self.ty().number?.get(self))
    }

    /// A copy in neutral form. Stale references stay as they are.
    pub fn to_value(self) -> Value {
        Value::of(self)
    }

    /// Whether both have one type and the same bits in every reflected part.
    pub fn is_identical(self, other: View<'_>) -> bool {
        self.ty().id == other.ty().id && identical(self, other)
    }
}

/// The elements of an array or a list. A `VecDeque` may have them in two runs.
#[derive(Clone, Copy, Debug)]
pub struct Items<'a>([Run<'a>; 2]);

impl<'a> Items<'a> {
    #[inline]
    pub(super) fn of(sequence: View<'a>) -> Self {
        match (sequence.as_array(), sequence.ty().shape) {
            (Some(run), _) => Items([run, run.slice(0, 0)]),
            (None, Shape::Sequence { item, ops, .. }) => Items(ops.runs(sequence, item())),
            _ => unreachable!("callers check"),
        }
    }

    /// How many there are.
    #[inline]
    pub fn len(self) -> usize {
        self.0[0].len() + self.0[1].len()
    }

    /// Whether there are none.
    #[inline]
    pub fn is_empty(self) -> bool {
        self.len() == 0
    }

    /// Each in turn.
    #[inline]
    pub fn iter(self) -> impl Iterator<Item = View<'a>> + Clone {
        self.0[0].iter().chain(self.0[1].iter())
    }

    /// Their memory, as [`View::as_bytes`] gives that of each, if they are in one piece.
    #[inline]
    pub fn as_bytes(self) -> Option<&'a [u8]> {
        self.0[0].as_bytes().filter(|_| self.0[1].len() == 0)
    }
}

/// The entries of a map or a set.
#[derive(Clone, Copy, Debug)]
pub struct Entries<'a>(View<'a>);

impl<'a> Entries<'a> {
    /// How many there are.
    #[inline]
    pub fn len(self) -> usize {
        self.0.ty().keyed_ops().len(self.0)
    }

    /// Whether there are none.
    pub fn is_empty(self) -> bool {
        self.len() == 0
    }

    /// Whether the container's own order is that of its keys' `Ord`.
    #[inline]
    pub fn is_ordered(self) -> bool {
        self.0.ty().keyed_ops().order() == Order::Sorted
    }

    /// Whether the container's own order is [part of its value](TypeInfo::keeps_order).
    #[inline]
    pub fn keeps_order(self) -> bool {
        self.0.ty().keyed_ops().order() == Order::Inserted
    }

    /// Visits each key and value in the container's own order, which for a hashed one differs from
    /// run to run.
    #[inline]
    pub fn for_each(self, mut visit: impl FnMut(View<'a>, View<'a>)) {
        self.0.ty().keyed_ops().for_each(self.0, &mut visit);
    }

    /// The keys and values in the order that a [`Value`] lists them in: their own if they
    /// [keep one](Self::keeps_order), and otherwise by key. That is the same on every run, unless keys are
    /// sorted that hold references.
    pub fn sorted(self) -> impl ExactSizeIterator<Item = (View<'a>, View<'a>)> {
        let mut entries = Vec::with_capacity(self.len());
        self.for_each(|key, value| entries.push((key.to_value(), key, value)));
        if !self.keeps_order() {
            entries.sort_by(|a, b| a.0.total_cmp(&b.0));
        }
        entries.into_iter().map(|(_, key, value)| (key, value))
    }
}

/// The members of a struct, or of an enum's present variant.
#[derive(Clone, Copy, Debug)]
pub struct Fields<'a> {
    of: View<'a>,
    fields: &'static [PropertyInfo],
}

impl<'a> Fields<'a> {
    /// The member at that position of the declaration, skipped fields apart.
    #[inline]
    pub fn get(self, index: usize) -> Option<View<'a>> {
        self.fields.get(index).map(|field| self.of.field_as(index, field))
    }

    /// Each with its description. A file leaves out those that are [never saved](TypeInfo::is_saved).
    #[inline]
    pub fn iter(self) -> impl ExactSizeIterator<Item = (&'static PropertyInfo, View<'a>)> + Clone {
        self.fields.iter().enumerate().map(move |(at, field)| (field, self.of.field_as(at, field)))
    }
}

impl fmt::Debug for View<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}", self.to_value())
    }
}

impl fmt::Debug for Run<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_list().entries(self.iter()).finish()
    }
}

impl fmt::Debug for OwnedValue {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.view().fmt(f)
    }
}
