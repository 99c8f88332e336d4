//! Moving lists of floats, and of vectors, colours and the like, as bytes.
//!
//! A plain type that holds only `f32`s is spelt with the same bytes every time, but for the floats
//! themselves. A stencil is those bytes with the places of the floats. It is learnt by putting
//! numbered floats through the codec once, so it cannot disagree with that.

use std::cell::RefMut;

use uclass_core::extend::{Items, ItemsMut, OwnedValue};
use uclass_core::{Kind, Obj, TypeInfo};

use super::encode::{Sink, encode};
use super::{Decoder, Layout, Mentions};
use crate::Reference;
use crate::binary::{Cursor, FileId, Writer, tag};

/// The most bytes that a stencil has. A larger element gets none.
const BLOCK: usize = 1024;

pub(super) struct Stencil {
    /// The spelling of as many elements as fit into a block, with zeros for the floats.
    blank: Vec<u8>,
    /// For each of their floats in the order of memory, where it is in `blank`.
    holes: Vec<u16>,
    /// How many bytes and how many floats one element has.
    element: (usize, usize),
    /// How many levels of lists and tables an element may take.
    levels: usize,
    /// Where the floats are put in and taken out. Its fixed size spares each a check of bounds.
    block: [u8; BLOCK + 4],
    /// The floats of the list that is being read, kept for its capacity.
    floats: Vec<[u8; 4]>,
}

#[inline(always)]
fn hole(block: &mut [u8; BLOCK + 4], at: u16) -> &mut [u8; 4] {
    block[usize::from(at) % BLOCK..].first_chunk_mut().expect("a float fits after any hole")
}

/// How deep a type nests that holds `f32`s alone.
pub(super) fn float_levels(ty: &TypeInfo) -> Option<usize> {
    match ty.kind() {
        Kind::F32 => Some(0),
        Kind::Array(item, 1..) => Some(float_levels(item)? + 1),
        Kind::Struct(fields @ [_, ..]) => {
            fields.iter().try_fold(1, |most, field| Some(most.max(float_levels(field.ty())? + 1)))
        }
        _ => None,
    }
}

/// The places of the floats in the value that `cursor` is at, counted from the end of its file.
fn find_floats(cursor: &mut Cursor<'_>, places: &mut Vec<usize>) -> Option<()> {
    let tag = cursor.byte();
    let count = if tag == tag::F32 {
        1
    } else if tag == tag::TABLE {
        0
    } else {
        cursor.count()
    };
    match tag {
        tag::LIST => (0..count).try_for_each(|_| find_floats(cursor, places))?,
        tag::F32 | tag::F32_LIST => (0..count).for_each(|_| {
            places.push(cursor.position().len());
            cursor.f32();
        }),
        tag::TABLE => {
            while cursor.key().is_some() {
                find_floats(cursor, places)?;
            }
        }
        _ => return None,
    }
    Some(())
}

/// The spelling of the value at the cursor, and where its floats are, in the order of the file.
fn cut(mut cursor: Cursor<'_>) -> Option<(Vec<u8>, Vec<usize>)> {
    let (start, mut holes) = (cursor.position(), Vec::new());
    find_floats(&mut cursor, &mut holes)?;
    holes.iter_mut().for_each(|hole| *hole = start.len() - *hole);
    Some((start[..start.len() - cursor.position().len()].into(), holes))
}

impl Stencil {
    /// From the spelling of one element, and its holes in the order of memory.
    fn new(mut spelling: Vec<u8>, holes: &[usize], levels: usize) -> Option<Box<Stencil>> {
        let (len, count) = (spelling.len(), BLOCK / spelling.len());
        holes.iter().for_each(|&hole| spelling[hole..][..4].fill(0));
        let (blank, mut block) = (spelling.repeat(count), [0; BLOCK + 4]);
        block[..blank.len()].copy_from_slice(&blank);
        let of_element = |at: usize| holes.iter().map(move |hole| (at * len + hole) as u16);
        let (element, holes) = ((len, holes.len()), (0..count).flat_map(of_element).collect());
        (count > 0)
            .then(|| Box::new(Stencil { blank, holes, element, levels, block, floats: Vec::new() }))
    }

    #[cold]
    fn for_writing(writer: &mut Writer, layout: &Layout) -> Option<Box<Stencil>> {
        let (size, levels) = (layout.ty.plain_size()?, float_levels(layout.ty)?);
        let numbered: Vec<_> = (0..size / 4).map(|at| at as f32).collect();
        let probe =
            OwnedValue::build(layout.ty, |it| it.set_bytes(bytemuck::cast_slice(&numbered)));
        let start = writer.mark();
        let written = encode(writer, probe.ok()?.view(), layout, levels);
        let (spelling, mut holes) =
            writer.take_back(start, |cursor| written.ok().and_then(|()| cut(cursor)))?;
        holes.sort_by_key(|&hole| {
            bytemuck::pod_read_unaligned::<f32>(&spelling[hole..][..4]) as usize
        });
        Stencil::new(spelling, &holes, levels)
    }

    /// From the element that `cursor` is at, if that gives each float once and raises no question.
    #[cold]
    fn for_reading(
        decoder: &Decoder<'_>,
        cursor: &Cursor<'_>,
        layout: &Layout,
    ) -> Option<Box<Stencil>> {
        let (size, levels) = (layout.ty.plain_size()?, float_levels(layout.ty)?);
        let (mut spelling, in_file) = cut(cursor.clone())?;
        for &hole in &in_file {
            spelling[hole..][..4].copy_from_slice(&(hole as f32 + 0.5).to_le_bytes());
        }
        let (mut decoder, mut cursor) = (decoder.fresh(), cursor.over(&spelling));
        let probe = OwnedValue::build(layout.ty, |it| {
            decoder.value(cursor.byte(), &mut cursor, it, layout)
        });
        let probe = probe.ok().filter(|_| !decoder.is_partial)?;
        let floats: &[f32] = bytemuck::try_cast_slice(probe.view().as_bytes()?).ok()?;
        let holes: Vec<_> = floats.iter().map(|&float| float as usize).collect();
        let mut sorted = holes.clone();
        sorted.sort_unstable();
        (sorted == in_file && holes.len() * 4 == size)
            .then(|| Stencil::new(spelling, &holes, levels))?
    }

    /// Writes the elements that these are the floats of.
    #[inline]
    fn write(&mut self, writer: &mut Writer, floats: &[f32]) {
        let (len, floats_each) = self.element;
        for floats in floats.chunks(self.holes.len()) {
            for (&at, float) in self.holes.iter().zip(floats) {
                *hole(&mut self.block, at) = float.to_le_bytes();
            }
            writer.append(&self.block[..floats.len() / floats_each * len]);
        }
    }

    /// Gathers the floats of up to `count` elements at the start of `bytes`, and returns of how many.
    /// It stops before a block that is spelt in another way.
    #[inline]
    fn read(&mut self, bytes: &[u8], count: usize) -> usize {
        let Stencil { blank, holes, element: (len, floats_each), block, floats, .. } = self;
        floats.clear();
        for elements in
            bytes.get(..count.saturating_mul(*len)).unwrap_or_default().chunks(blank.len())
        {
            let (known, holes) = (floats.len(), &holes[..elements.len() / *len * *floats_each]);
            block[..elements.len()].copy_from_slice(elements);
            floats.extend(holes.iter().map(|&at| std::mem::take(hole(block, at))));
            if block[..elements.len()] != blank[..elements.len()] {
                floats.truncate(known);
                break;
            }
        }
        floats.len() / *floats_each
    }
}

impl Layout {
    #[inline]
    fn stencil(
        &self,
        file: FileId,
        learn: impl FnOnce() -> Option<Box<Stencil>>,
    ) -> Option<RefMut<'_, Stencil>> {
        let mut known = self.stencil.borrow_mut();
        if known.as_ref().is_none_or(|(known, _)| *known != file) {
            *known = Some((file, learn()));
        }
        RefMut::filter_map(known, |known| known.as_mut()?.1.as_deref_mut()).ok()
    }
}

/// For the probes, which name nothing.
impl Mentions for Writer {
    fn spell(&mut self, _: Obj, _: bool) -> Reference {
        Reference::default()
    }
}

impl Sink for Writer {
    fn writer(&mut self) -> &mut Writer {
        self
    }
}

/// Writes the whole list if its elements are floats or have a stencil, and otherwise nothing.
#[inline]
pub(super) fn write_floats(
    writer: &mut Writer,
    items: Items<'_>,
    item: &Layout,
    levels: usize,
) -> Option<()> {
    let may_fit = item.is_floats && !items.is_empty();
    let mut stencil =
        may_fit.then(|| item.stencil(writer.file(), || Stencil::for_writing(writer, item)))??;
    let floats: &[f32] = bytemuck::try_cast_slice(items.as_bytes()?).ok()?;
    // Not `any`, whose early exit keeps the loop from being vectorised. A NaN may need text.
    if floats.iter().fold(false, |so_far, float| so_far | float.is_nan()) || stencil.levels > levels
    {
        return None;
    }
    if stencil.blank[0] == tag::F32 {
        writer.list(tag::F32_LIST, floats.len());
        writer.append(bytemuck::cast_slice(floats));
    } else {
        writer.list(tag::LIST, items.len());
        stencil.write(writer, floats);
    }
    Some(())
}

impl Decoder<'_> {
    /// Appends as many as it can of the `count` elements that follow in a list with that `tag`, and
    /// returns how many.
    #[inline]
    pub(super) fn read_floats(
        &mut self,
        (tag, count): (u8, usize),
        cursor: &mut Cursor<'_>,
        items: &mut ItemsMut<'_>,
        item: &Layout,
    ) -> usize {
        let (start, mut taken) = (cursor.position(), (0, 0));
        if tag == tag::F32_LIST {
            if item.is_floats
                && matches!(item.kind, Kind::F32)
                && items.push_bytes(&start[..4 * count])
            {
                taken = (count, 4 * count);
            }
        } else if count > 0
            && item.is_floats
            && !matches!(item.kind, Kind::F32)
            && let Some(mut stencil) =
                item.stencil(cursor.file(), || Stencil::for_reading(self, cursor, item))
        {
            let count = stencil.read(start, count);
            if count > 0 && items.push_bytes(stencil.floats.as_flattened()) {
                taken = (count, count * stencil.element.0);
            }
        }
        cursor.go_to(&start[taken.1..]);
        taken.0
    }
}
