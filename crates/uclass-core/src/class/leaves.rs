//! The units in which objects override their archetypes.

use std::ops::Range;

use super::{Linked, Place, Places};
use crate::reflect::{RefMode, Shape, ValueMut, View, holds_references};
use crate::{PropertyInfo, TypeInfo, Value};

/// A property, or a member of one that is a struct. Lists, maps, options and enums count whole.
pub(crate) struct Leaf {
    pub(crate) property: usize,
    pub(crate) members: Box<[usize]>,
    /// The members' names, each after a dot.
    pub(crate) suffix: Box<str>,
    /// How the property and the members on the way hold references.
    pub(crate) mode: RefMode,
    pub(crate) holds_references: bool,
}

/// The leaves of a class in the order of its properties, so that subclasses keep their numbers.
pub(crate) struct Leaves {
    leaves: Vec<Leaf>,
    by_property: Vec<Range<usize>>,
    /// Those of the leaves in the struct, which come before any that a data-defined class adds.
    pub(crate) places: Places,
}

impl Leaves {
    pub(super) fn new(native: &'static Linked, properties: &[PropertyInfo]) -> Leaves {
        let mut all =
            Leaves { leaves: Vec::new(), by_property: Vec::new(), places: Places::new(native) };
        for (index, property) in properties.iter().enumerate() {
            let start = all.leaves.len();
            let (members, suffix) = Default::default();
            let mode = RefMode::empty();
            let place =
                (index < native.layout.properties().len()).then(|| Place::property(native, index));
            all.split(
                property,
                Leaf { property: index, members, suffix, mode, holds_references: false },
                place,
            );
            all.by_property.push(start..all.leaves.len());
        }
        all
    }

    /// Adds the leaves of `part`, which `way` leads to.
    fn split(&mut self, part: &PropertyInfo, way: Leaf, place: Option<Place>) {
        if !part.ty().is_saved() {
            return;
        }
        let mode = way.mode.within(part.flags());
        let Shape::Struct { fields, .. } = part.ty().shape else {
            let holds_references = holds_references(part.ty());
            place.into_iter().for_each(|place| self.places.push(place));
            return self.leaves.push(Leaf { mode, holds_references, ..way });
        };
        for (at, field) in fields.iter().enumerate() {
            let members = way.members.iter().copied().chain([at]).collect();
            let suffix = format!("{}.{}", way.suffix, field.name()).into();
            let place = place.and_then(|place| place.part(at));
            self.split(field, Leaf { members, suffix, mode, ..way }, place);
        }
    }

    #[inline]
    pub(crate) fn of_property(&self, property: usize) -> Range<usize> {
        self.by_property[property].clone()
    }

    /// The leaves of the first `count` properties.
    #[inline]
    pub(crate) fn of_first(&self, count: usize) -> &[Leaf] {
        &self.leaves[..self.by_property[..count].last().map_or(0, |leaves| leaves.end)]
    }

    /// The leaves at or below those members of the property.
    pub(crate) fn under(&self, property: usize, members: &[usize]) -> Range<usize> {
        let mut below =
            self.of_property(property).filter(|&at| self[at].members.starts_with(members));
        below.next().map_or(0..0, |first| first..below.next_back().unwrap_or(first) + 1)
    }
}

impl std::ops::Index<usize> for Leaves {
    type Output = Leaf;

    #[inline]
    fn index(&self, index: usize) -> &Leaf {
        &self.leaves[index]
    }
}

impl Leaf {
    /// The leaf's part of its property's value.
    #[inline]
    pub(crate) fn of<'a>(&self, property: View<'a>) -> View<'a> {
        self.members.iter().fold(property, |value, &member| value.member(member))
    }

    /// Whether writing `value` to the part of type `ty`, which is `depth` members down, sets this leaf.
    pub(crate) fn is_set_by(&self, value: &Value, ty: &TypeInfo, depth: usize) -> bool {
        let mut members = self.members.iter().skip(depth);
        let given = members.try_fold((value, ty), |(value, ty), &member| {
            let (Value::Struct(given), Shape::Struct { fields, .. }) = (value, ty.shape) else {
                return None;
            };
            let field = &fields[member];
            let names_it = |name: &str| name == field.name() || field.aliases().contains(&name);
            given.iter().find(|(name, _)| names_it(name)).map(|(_, value)| (value, field.ty()))
        });
        given.is_some()
    }

    #[inline]
    pub(crate) fn of_mut<'a>(&self, property: ValueMut<'a>) -> ValueMut<'a> {
        self.members.iter().fold(property, |value, &member| value.member(member))
    }
}

/// A set of [leaf](crate::extend::Member) numbers. It allocates only for a class with more than 64.
#[derive(Clone, Default)]
pub struct LeafSet {
    first: u64,
    rest: Box<[u64]>,
}

impl LeafSet {
    /// Whether that leaf is in it.
    #[inline]
    pub fn contains(&self, leaf: usize) -> bool {
        let word = if leaf < 64 { Some(&self.first) } else { self.rest.get(leaf / 64 - 1) };
        word.is_some_and(|word| word >> (leaf % 64) & 1 == 1)
    }

    #[inline]
    pub(crate) fn covers(&self, mut leaves: Range<usize>) -> bool {
        if leaves.end < 64 {
            let wanted = (1 << leaves.end) - (1 << leaves.start);
            return self.first & wanted == wanted;
        }
        leaves.all(|leaf| self.contains(leaf))
    }

    /// Adds or removes a leaf.
    #[inline]
    pub fn set(&mut self, leaf: usize, member: bool) {
        let word = if leaf < 64 { &mut self.first } else { self.later_word(leaf / 64 - 1) };
        *word = *word & !(1 << (leaf % 64)) | u64::from(member) << (leaf % 64);
    }

    #[cold]
    fn later_word(&mut self, at: usize) -> &mut u64 {
        if at >= self.rest.len() {
            let words = self.rest.iter().copied().chain(std::iter::repeat(0));
            self.rest = words.take((at + 1).next_power_of_two()).collect();
        }
        &mut self.rest[at]
    }

    /// A bit for each of its leaves below 64.
    #[inline]
    pub(crate) fn first_bits(&self) -> u64 {
        self.first
    }

    /// Whether no leaf is in it.
    #[inline]
    pub fn is_empty(&self) -> bool {
        self.first == 0 && self.rest.iter().all(|&word| word == 0)
    }

    /// Its leaves in order.
    #[inline]
    pub fn iter(&self) -> impl Iterator<Item = usize> {
        let (mut word, mut first_leaf, mut later) = (self.first, 0, self.rest.iter());
        std::iter::from_fn(move || {
            while word == 0 {
                (word, first_leaf) = (*later.next()?, first_leaf + 64);
            }
            let leaf = first_leaf + word.trailing_zeros() as usize;
            word &= word - 1;
            Some(leaf)
        })
    }
}

impl std::fmt::Debug for LeafSet {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_set().entries(self.iter()).finish()
    }
}

impl FromIterator<usize> for LeafSet {
    fn from_iter<I: IntoIterator<Item = usize>>(leaves: I) -> LeafSet {
        let mut set = LeafSet::default();
        leaves.into_iter().for_each(|leaf| set.set(leaf, true));
        set
    }
}
