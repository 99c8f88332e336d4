//! Reading a value of any property type in place.

use std::fmt;

use super::erased::Run;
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
    #[inline]
    pub fn read(mut self) -> Content<'a> {
        loop {
            return match self.ty().shape {
                Shape::Scalar(ops) => Content::Scalar(ops.get(self)),
                Shape::Handle { .. } => Content::Scalar(Scalar::Ref(Obj::from_raw(self.handle()))),
                Shape::Struct { fields, .. } => Content::Struct(Fields { of: self, fields }),
                Shape::Enum { variants, ops } => {
                    let at = ops.variant(self);
                    let fields = Fields { of: self, fields: variants[at].fields() };
                    Content::Variant(at, &variants[at], fields)
                }
                Shape::Sequence { kind, item, ops } => {
                    let runs = ops.runs(self, item());
                    match kind {
                        SequenceKind::Array(_) | SequenceKind::List => Content::List(Items(runs)),
                        SequenceKind::Option => Content::Option(runs[0].iter().next()),
                        SequenceKind::Boxed => {
                            self = runs[0].iter().next().expect("a box holds one item");
                            continue;
                        }
                    }
                }
                Shape::Keyed { value: None, .. } => Content::Set(Entries(self)),
                Shape::Keyed { .. } => Content::Map(Entries(self)),
                Shape::Proxy { ops, .. } => Content::Adapted(ops.proxy(self)),
            };
        }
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
pub struct Items<'a>(pub(super) [Run<'a>; 2]);

impl<'a> Items<'a> {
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
    pub fn len(self) -> usize {
        self.0.ty().keyed_ops().len(self.0)
    }

    /// Whether there are none.
    pub fn is_empty(self) -> bool {
        self.len() == 0
    }

    /// Visits each key and value in the container's own order, which for a hashed one differs from
    /// run to run.
    pub fn for_each(self, mut visit: impl FnMut(View<'a>, View<'a>)) {
        self.0.ty().keyed_ops().for_each(self.0, &mut visit);
    }

    /// The keys and values in the order that a [`Value`] lists them in. That is the same on every
    /// run, unless the keys hold references.
    pub fn sorted(self) -> impl ExactSizeIterator<Item = (View<'a>, View<'a>)> {
        let mut entries = Vec::with_capacity(self.len());
        self.for_each(|key, value| entries.push((key.to_value(), key, value)));
        entries.sort_by(|a, b| a.0.total_cmp(&b.0));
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
        (index < self.fields.len()).then(|| self.of.field(index))
    }

    /// Each with its description. A file leaves out those that are [never saved](TypeInfo::is_saved).
    #[inline]
    pub fn iter(self) -> impl ExactSizeIterator<Item = (&'static PropertyInfo, View<'a>)> + Clone {
        self.fields.iter().enumerate().map(move |(at, field)| (field, self.of.field(at)))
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
