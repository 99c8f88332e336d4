//! Where things lie inside an object.
//!
//! `instance` dereferences these offsets, so they can be made only here, and only from the tables
//! that the derive vouches for.

use std::any::TypeId;
use std::ops::Range;

use super::{Linked, NativeClass};
use crate::reflect::{RefMode, SequenceKind, Shape, holds_references};
use crate::{PropertyInfo, TypeInfo};

/// The layout of a native class, inherited parts included.
pub(crate) struct ClassLayout {
    /// By depth, from `Object` to the class itself.
    ancestors: Box<[Ancestor]>,
    /// Bases first, so that a property has the same index in every subclass.
    properties: Box<[PropertyInfo]>,
    /// The places that hold one handle, which is one machine word.
    words: Box<[RefSite]>,
    /// The offsets of those words that keep their targets alive.
    pub(super) strong_words: Box<[usize]>,
    nested: Box<[RefSite]>,
    reference_span: [usize; 2],
}

#[derive(Clone, Copy)]
pub(crate) struct Ancestor {
    pub(crate) class: &'static NativeClass,
    pub(crate) offset: usize,
}

/// A place at a fixed offset that holds references.
#[derive(Clone, Copy)]
pub(crate) struct RefSite {
    pub(super) offset: usize,
    pub(super) ty: &'static TypeInfo,
    pub(crate) mode: RefMode,
    pub(crate) property: usize,
}

/// An array up to this length gets a site for each element. A longer one is a single site, to keep
/// the tables small.
const MOST_UNROLLED: usize = 32;

impl ClassLayout {
    pub(super) fn new(class: &'static NativeClass) -> ClassLayout {
        let mut ancestors = Vec::new();
        let mut properties = Vec::new();
        if let Some(base) = class.base {
            let base = &base().linked().layout;
            ancestors.extend_from_slice(&base.ancestors);
            properties.extend_from_slice(&base.properties);
            ancestors.iter_mut().for_each(|ancestor| ancestor.offset += class.base_offset);
            properties.iter_mut().for_each(|property| property.decl.offset += class.base_offset);
        }
        ancestors.push(Ancestor { class, offset: 0 });
        properties.extend_from_slice(class.decl.properties);

        let mut sites = Vec::new();
        for (index, property) in properties.iter().enumerate() {
            let mode = RefMode::empty().within(property.flags());
            let (offset, ty) = (property.decl.offset, property.ty());
            RefSite { offset, ty, mode, property: index }.flatten(&mut sites);
        }
        let offsets = || sites.iter().map(|site| site.offset);
        let reference_span = [offsets().min(), offsets().max()].map(Option::unwrap_or_default);
        let (words, nested): (Vec<_>, Vec<_>) =
            sites.into_iter().partition(|site| site.ty.as_handle_word().is_some());
        let strong = words.iter().filter(|word| !word.mode.contains(RefMode::WEAK));
        ClassLayout {
            strong_words: strong.map(|word| word.offset).collect(),
            ancestors: ancestors.into(),
            properties: properties.into(),
            words: words.into(),
            nested: nested.into(),
            reference_span,
        }
    }

    #[inline]
    pub(crate) fn ancestors(&self) -> &[Ancestor] {
        &self.ancestors
    }

    /// Where the part that is a `base` starts, given the depth of `base`.
    #[inline]
    pub(crate) fn offset_of(&self, base: &NativeClass, depth: usize) -> Option<usize> {
        let ancestor = self.ancestors.get(depth)?;
        std::ptr::eq(ancestor.class, base).then_some(ancestor.offset)
    }

    #[inline]
    pub(crate) fn properties(&self) -> &[PropertyInfo] {
        &self.properties
    }

    /// The handles and optional handles. Only structs and arrays lie on the way to them, so they
    /// are there whatever the object's value.
    #[inline]
    pub(crate) fn words(&self) -> &[RefSite] {
        &self.words
    }

    /// The enums and containers with references inside, which have to be walked.
    #[inline]
    pub(crate) fn nested(&self) -> &[RefSite] {
        &self.nested
    }

    /// The offsets of the first and the last place that holds references.
    #[inline]
    pub(crate) fn reference_span(&self) -> [usize; 2] {
        self.reference_span
    }
}

impl RefSite {
    pub(crate) fn offset(&self) -> usize {
        self.offset
    }

    fn flatten(self, sites: &mut Vec<RefSite>) {
        if !holds_references(self.ty) {
            return;
        }
        match self.ty.shape {
            Shape::Struct { fields, .. } => {
                for field in fields {
                    let (offset, ty) = (self.offset + field.decl.offset, field.ty());
                    let mode = self.mode.within(field.flags());
                    RefSite { offset, ty, mode, ..self }.flatten(sites);
                }
            }
            Shape::Sequence { kind: SequenceKind::Array(len @ ..=MOST_UNROLLED), item, .. } => {
                for at in 0..len {
                    let offset = self.offset + at * item().size;
                    RefSite { offset, ty: item(), ..self }.flatten(sites);
                }
            }
            _ => {
                let mode = self.mode.weak_if(self.ty.as_handle_word() == Some(true));
                sites.push(RefSite { mode, ..self });
            }
        }
    }
}

/// A value at a fixed offset in every object of a class and of its subclasses.
#[derive(Clone, Copy)]
pub(crate) struct Place {
    pub(super) class: &'static NativeClass,
    pub(super) depth: usize,
    pub(super) offset: usize,
    pub(super) ty: &'static TypeInfo,
}

impl Place {
    pub(crate) fn property(class: &'static Linked, index: usize) -> Place {
        let property = &class.layout.properties[index];
        let (offset, ty) = (property.decl.offset, property.ty());
        Place { class: class.native, depth: class.depth(), offset, ty }
    }

    /// The member of a struct or the element of an array.
    pub(crate) fn part(self, index: usize) -> Option<Place> {
        let (offset, ty) = match self.ty.shape {
            Shape::Struct { fields, .. } => (fields.get(index)?.decl.offset, fields[index].ty()),
            Shape::Sequence { kind: SequenceKind::Array(len), item, .. } if index < len => {
                (index * item().size, item())
            }
            _ => return None,
        };
        Some(Place { offset: self.offset + offset, ty, ..self })
    }
}

/// Many places of one class, so that an object is checked once for all of them.
pub(crate) struct Places {
    pub(super) class: &'static Linked,
    /// Offsets and types, as in a [`Place`].
    pub(super) all: Vec<(usize, &'static TypeInfo)>,
    /// The bytes of those of the first 64 that are plain or a `bool`, with neighbours merged. Each run
    /// has a bit for each of its places.
    pub(super) runs: Vec<(Range<usize>, u64)>,
}

impl Places {
    pub(super) fn new(class: &'static Linked) -> Places {
        Places { class, all: Vec::new(), runs: Vec::new() }
    }

    pub(super) fn push(&mut self, place: Place) {
        assert!(std::ptr::eq(place.class, self.class.native), "the place is of another class");
        let is_bytes = place.ty.plain_size().is_some() || place.ty.id == TypeId::of::<bool>();
        if is_bytes && self.all.len() < u64::BITS as usize {
            let (mut bytes, mut bits) =
                (place.offset..place.offset + place.ty.size, 1 << self.all.len());
            // The compiler orders the fields, so a neighbour can be on either side.
            self.runs.retain(|(run, its_bits)| {
                let touches = run.end == bytes.start || run.start == bytes.end;
                if touches {
                    (bytes, bits) =
                        (bytes.start.min(run.start)..bytes.end.max(run.end), bits | its_bits);
                }
                !touches
            });
            self.runs.push((bytes, bits));
        }
        self.all.push((place.offset, place.ty));
    }
}

/// Some properties of a class, ready to be copied from one object to another.
pub(crate) struct CopyList {
    pub(super) class: &'static NativeClass,
    /// The bytes of the `Copy` properties, with neighbours merged.
    pub(super) runs: Vec<Range<usize>>,
    pub(super) cloned: Vec<usize>,
}

impl CopyList {
    pub(crate) fn new(class: &'static Linked, indices: impl Iterator<Item = usize>) -> CopyList {
        let properties = class.layout.properties();
        let (mut plain, cloned): (Vec<_>, _) = indices.partition(|&at| properties[at].decl.plain);
        plain.sort_by_key(|&at| properties[at].decl.offset);
        let mut runs: Vec<Range<usize>> = Vec::new();
        for property in plain.into_iter().map(|at| &properties[at]) {
            let bytes = property.decl.offset..property.decl.offset + property.ty().size;
            match runs.last_mut() {
                // A gap may hold a skipped field, so only touching runs merge.
                Some(run) if run.end == bytes.start => run.end = bytes.end,
                _ => runs.push(bytes),
            }
        }
        CopyList { class: class.native, runs, cloned }
    }
}
