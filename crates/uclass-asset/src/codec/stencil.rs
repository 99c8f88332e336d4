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

pub(super) struct Stencil {
    spelling: Vec<u8>,
    /// For each float in the order of memory, where it is in `spelling`.
    holes: Vec<usize>,
    /// How many levels of lists and tables it may take.
    levels: usize,
}

/// How deep a type nests that holds `f32`s alone.
fn float_levels(ty: &TypeInfo) -> Option<usize> {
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

impl Stencil {
    /// The spelling at the cursor, with the holes in the order of the file.
    fn cut(mut cursor: Cursor<'_>, levels: usize) -> Option<Stencil> {
        let (start, mut holes) = (cursor.position(), Vec::new());
        find_floats(&mut cursor, &mut holes)?;
        holes.iter_mut().for_each(|hole| *hole = start.len() - *hole);
        Some(Stencil {
            spelling: start[..start.len() - cursor.position().len()].into(),
            holes,
            levels,
        })
    }

    fn for_writing(writer: &mut Writer, layout: &Layout) -> Option<Stencil> {
        let (size, levels) = (layout.ty.plain_size()?, float_levels(layout.ty)?);
        let numbered: Vec<_> = (0..size / 4).map(|at| at as f32).collect();
        let probe =
            OwnedValue::build(layout.ty, |it| it.set_bytes(bytemuck::cast_slice(&numbered)));
        let start = writer.mark();
        let written = encode(writer, probe.ok()?.view(), layout, levels);
        let stencil = writer
            .take_back(start, |cursor| written.ok().and_then(|()| Stencil::cut(cursor, levels)));
        stencil.map(|mut stencil| {
            let number_at =
                |hole: usize| bytemuck::pod_read_unaligned(&stencil.spelling[hole..][..4]);
            stencil.holes.sort_by_key(|&hole| f32::from_bits(number_at(hole)) as usize);
            stencil
        })
    }

    /// From the element that `cursor` is at, if that gives each float once and raises no question.
    fn for_reading(decoder: &Decoder<'_>, cursor: &Cursor<'_>, layout: &Layout) -> Option<Stencil> {
        let size = layout.ty.plain_size()?;
        let mut stencil = Stencil::cut(cursor.clone(), float_levels(layout.ty)?)?;
        for &hole in &stencil.holes {
            stencil.spelling[hole..][..4].copy_from_slice(&(hole as f32 + 0.5).to_le_bytes());
        }
        let (mut decoder, mut cursor) = (decoder.fresh(), cursor.over(&stencil.spelling));
        let probe = OwnedValue::build(layout.ty, |it| {
            decoder.value(cursor.byte(), &mut cursor, it, layout)
        });
        let probe = probe.ok().filter(|_| !decoder.is_partial)?;
        let floats: &[f32] = bytemuck::try_cast_slice(probe.view().as_bytes()?).ok()?;
        let holes: Vec<_> = floats.iter().map(|&float| float as usize).collect();
        let mut sorted = holes.clone();
        sorted.sort_unstable();
        (sorted == stencil.holes && holes.len() * 4 == size).then_some(Stencil { holes, ..stencil })
    }
}

impl Layout {
    #[inline]
    fn stencil(
        &self,
        file: FileId,
        learn: impl FnOnce() -> Option<Stencil>,
    ) -> Option<RefMut<'_, Stencil>> {
        if self.stencil.borrow().as_ref().is_none_or(|(known, _)| *known != file) {
            // A file's floats are little-endian.
            let learnt = cfg!(target_endian = "little").then(learn).flatten();
            self.stencil.replace(Some((file, learnt)));
        }
        RefMut::filter_map(self.stencil.borrow_mut(), |known| known.as_mut()?.1.as_mut()).ok()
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
    let may_fit =
        matches!(item.kind, Kind::F32 | Kind::Struct(_) | Kind::Array(..)) && !items.is_empty();
    let mut stencil =
        may_fit.then(|| item.stencil(writer.file(), || Stencil::for_writing(writer, item)))??;
    let floats: &[f32] = bytemuck::try_cast_slice(items.as_bytes()?).ok()?;
    // Not `any`, whose early exit keeps the loop from being vectorised. A NaN may need text.
    if floats.iter().fold(false, |so_far, float| so_far | float.is_nan()) || stencil.levels > levels
    {
        return None;
    }
    let Stencil { spelling, holes, .. } = &mut *stencil;
    if spelling[0] == tag::F32 {
        writer.list(tag::F32_LIST, floats.len());
        writer.append(bytemuck::cast_slice(floats));
        return Some(());
    }
    writer.list(tag::LIST, items.len());
    for element in floats.chunks_exact(holes.len()) {
        let written = writer.append(spelling);
        for (&hole, float) in holes.iter().zip(element) {
            written[hole..hole + 4].copy_from_slice(&float.to_le_bytes());
        }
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
            let is_ready = matches!(item.kind, Kind::F32) && cfg!(target_endian = "little");
            if is_ready && items.push_bytes(&start[..4 * count]) {
                taken = (count, 4 * count);
            }
        } else if count > 0
            && matches!(item.kind, Kind::Struct(_) | Kind::Array(..))
            && let Some(mut stencil) =
                item.stencil(cursor.file(), || Stencil::for_reading(self, cursor, item))
        {
            let (Stencil { spelling, holes, .. }, mut floats) = (&mut *stencil, Vec::new());
            floats.reserve(holes.len() * count.min(start.len() / spelling.len()));
            for element in start.chunks_exact(spelling.len()).take(count) {
                let known = floats.len();
                floats.extend(holes.iter().map(|&hole| {
                    let float: [u8; 4] = bytemuck::pod_read_unaligned(&element[hole..hole + 4]);
                    spelling[hole..hole + 4].copy_from_slice(&float);
                    float
                }));
                if spelling != element {
                    floats.truncate(known);
                    break;
                }
            }
            if items.push_bytes(floats.as_flattened()) {
                let count = floats.len() / holes.len();
                taken = (count, count * spelling.len());
            }
        }
        cursor.go_to(&start[taken.1..]);
        taken.0
    }
}
