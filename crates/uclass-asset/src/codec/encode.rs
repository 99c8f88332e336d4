//! Writing a value as bytes.

use std::borrow::Cow;

use uclass_core::extend::{Content, Entries, Fields, Items, Scalar, View};
use uclass_core::{Class, Kind, Obj};

use super::stencil::write_floats;
use super::{Form, Layout, Table, untyped};
use crate::binary::{Writer, tag};
use crate::limits::{MAX_VALUE_DEPTH, too_deep_value};
use crate::{Data, Reference};

/// What only the save can say about the objects and classes that a value names.
pub(crate) trait Mentions {
    fn spell(&mut self, target: Obj, is_weak: bool) -> Reference;
    fn need_class(&mut self, _class: Class) {}
    /// Hears of each reference, class and soft path, with the kind of the type that holds it.
    fn vet(&mut self, _scalar: Scalar<'_>, _kind: &Kind) {}
}

impl<F: FnMut(Obj) -> Reference> Mentions for F {
    fn spell(&mut self, target: Obj, _: bool) -> Reference {
        self(target)
    }
}

/// Where the bytes go.
pub(crate) trait Sink: Mentions + Sized {
    fn writer(&mut self) -> &mut Writer;

    /// Writes the reference if that can be done without spelling it out, and otherwise nothing.
    fn write_nearby_reference(&mut self, _target: Obj) -> Option<()> {
        None
    }
}

/// The error is why no file can hold the value, of which a part may have been written.
pub(crate) type Encoded = Result<(), Box<str>>;

/// Writes a value that may have that many `levels` of lists and tables.
#[inline(always)]
pub(crate) fn encode(
    sink: &mut impl Sink,
    view: View<'_>,
    layout: &Layout,
    levels: usize,
) -> Encoded {
    match view.as_number() {
        Some(Scalar::Int(int)) => sink.writer().int(int),
        Some(Scalar::F32(float)) => sink.writer().f32(float),
        Some(Scalar::F64(float)) => sink.writer().f64(float),
        _ => return encode_any(sink, view, layout, levels),
    }
    Ok(())
}

#[inline(never)]
fn encode_any(sink: &mut impl Sink, view: View<'_>, layout: &Layout, levels: usize) -> Encoded {
    match view.read() {
        Content::Scalar(Scalar::Bool(flag)) => sink.writer().bool(flag),
        Content::Scalar(Scalar::Name(name)) if name.number().is_none() => {
            sink.writer().text(name.base_text());
        }
        Content::Scalar(Scalar::Ref(target)) => reference(sink, target, layout),
        Content::Scalar(other) => return scalar(sink, other, layout, levels),
        Content::Option(None) => sink.writer().byte(tag::NONE),
        Content::Option(Some(content)) => return some(sink, content, &layout.inner()[0], levels),
        Content::List(items) => return elements(sink, items, &layout.inner()[0], levels),
        Content::Set(entries) | Content::Map(entries) => {
            return keyed(sink, entries, layout, levels);
        }
        Content::Struct(fields) => return members(sink, fields, layout.table(0), levels),
        Content::Variant(_, variant, _) if variant.fields().is_empty() => {
            sink.writer().text(variant.name());
        }
        Content::Variant(at, variant, fields) => {
            let (table, levels) = (layout.table(at), below(levels)?);
            sink.writer().byte(tag::TABLE);
            sink.writer().repeated_key(variant.name(), &table.key);
            members(sink, fields, table, levels)?;
            sink.writer().end();
        }
        Content::Adapted(proxy) => return encode_any(sink, proxy.view(), layout, levels),
        _ => unreachable!("this crate and core are released together"),
    }
    Ok(())
}

#[inline]
fn reference(sink: &mut impl Sink, target: Obj, layout: &Layout) {
    sink.vet(Scalar::Ref(target), &layout.kind);
    if sink.write_nearby_reference(target).is_none() {
        let reference = sink.spell(target, matches!(layout.kind, Kind::Weak(_)));
        sink.writer().reference(&reference);
    }
}

#[inline(never)]
fn scalar(sink: &mut impl Sink, scalar: Scalar<'_>, layout: &Layout, levels: usize) -> Encoded {
    match scalar {
        Scalar::Int(int) => sink.writer().int(int),
        Scalar::F32(float) => sink.writer().f32(float),
        Scalar::F64(float) => sink.writer().f64(float),
        Scalar::Freeform(freeform) => {
            let data = untyped::freeform_data(freeform.value()?);
            data.fits(levels).then(|| sink.writer().data(&data)).ok_or_else(too_deep_value)?;
        }
        _ => {
            if matches!(layout.kind, Kind::Class(_) | Kind::Soft(_)) {
                sink.vet(scalar, &layout.kind);
            }
            if let Scalar::Class(class) = scalar {
                sink.need_class(class);
            }
            sink.writer().text(&text_of(scalar).expect("every other scalar is text"));
        }
    }
    Ok(())
}

#[inline(always)]
fn some(sink: &mut impl Sink, content: View<'_>, layout: &Layout, levels: usize) -> Encoded {
    if layout.can_be_none {
        return bracketed(sink, content, layout, levels);
    }
    encode(sink, content, layout, levels)
}

#[inline(never)]
fn bracketed(sink: &mut impl Sink, content: View<'_>, layout: &Layout, levels: usize) -> Encoded {
    list(sink, 1, [(content, layout)], levels)
}

#[inline]
pub(crate) fn below(levels: usize) -> Result<usize, Box<str>> {
    levels.checked_sub(1).ok_or_else(|| too_deep_value().into())
}

#[inline]
fn text_of(scalar: Scalar<'_>) -> Option<Cow<'_, str>> {
    Some(match scalar {
        Scalar::Text(text) => text.into(),
        Scalar::Name(name) if name.number().is_none() => name.base_text().into(),
        Scalar::Name(name) => name.to_string().into(),
        Scalar::Char(char) => char.to_string().into(),
        Scalar::Class(class) if class.is_null() => "".into(),
        Scalar::Class(class) => class.to_string().into(),
        _ => return None,
    })
}

#[inline(always)]
fn list<'a>(
    sink: &mut impl Sink,
    len: usize,
    items: impl IntoIterator<Item = (View<'a>, &'a Layout)>,
    levels: usize,
) -> Encoded {
    let (levels, list) = (below(levels)?, sink.writer().start_list(len));
    for (item, layout) in items {
        encode(sink, item, layout, levels)?;
    }
    sink.writer().end_list(list);
    Ok(())
}

#[inline(never)]
fn elements(sink: &mut impl Sink, items: Items<'_>, item: &Layout, levels: usize) -> Encoded {
    if write_floats(sink.writer(), items, item, below(levels)?).is_some() {
        return Ok(());
    }
    list(sink, items.len(), items.iter().map(|view| (view, item)), levels)
}

#[inline(never)]
fn members(sink: &mut impl Sink, values: Fields<'_>, table: &Table, levels: usize) -> Encoded {
    let member = |at: usize| {
        let field = &table.fields[at];
        (values.get(field.position).expect("the layout is the value's"), &field.layout)
    };
    match table.form {
        Form::Newtype => encode(sink, member(0).0, member(0).1, levels),
        Form::Tuple => list(sink, table.fields.len(), (0..table.fields.len()).map(member), levels),
        Form::Table => {
            let levels = below(levels)?;
            sink.writer().byte(tag::TABLE);
            for (at, key) in &table.by_name {
                let (view, layout) = member(*at);
                sink.writer().repeated_key(&table.fields[*at].name, key);
                encode(sink, view, layout, levels)?;
            }
            sink.writer().end();
            Ok(())
        }
    }
}

/// A key's place in the order of [`Data`], for the usual keys, which need no `Data` to be sorted.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
enum Rank<'a> {
    Int(i64),
    Text(Cow<'a, str>),
}

impl Rank<'_> {
    #[inline]
    fn of(key: View<'_>) -> Option<Rank<'_>> {
        match key.read() {
            Content::Scalar(Scalar::Int(int)) => int.try_into().ok().map(Rank::Int),
            Content::Scalar(scalar) => text_of(scalar).map(Rank::Text),
            Content::Variant(_, variant, _) if variant.fields().is_empty() => {
                Some(Rank::Text(variant.name().into()))
            }
            Content::Adapted(proxy) => Some(match Rank::of(proxy.view())? {
                Rank::Int(int) => Rank::Int(int),
                Rank::Text(text) => Rank::Text(text.into_owned().into()),
            }),
            _ => None,
        }
    }
}

/// Writes a set or a map in the order that it keeps, or else in that of its spelling, which no hasher and
/// no handle's bits affect.
#[inline(never)]
fn keyed(sink: &mut impl Sink, entries: Entries<'_>, layout: &Layout, levels: usize) -> Encoded {
    let (inner, mut ranked) = (layout.inner(), Vec::new());
    let is_in_order = entries.keeps_order() || entries.is_ordered() && inner[0].is_spelt_in_order();
    if !is_in_order {
        ranked.reserve(entries.len());
        entries.for_each(|key, value| ranked.extend(Rank::of(key).map(|rank| (rank, key, value))));
        if ranked.len() < entries.len() {
            return keyed_by_data(sink, entries, layout, levels);
        }
        ranked.sort_unstable_by(|a, b| a.0.cmp(&b.0));
    }
    let (levels, mut outcome) = (below(levels)?, Ok(()));
    let in_order = |write: &mut dyn FnMut(View<'_>, View<'_>)| match is_in_order {
        true => entries.for_each(write),
        false => ranked.iter().for_each(|&(_, key, value)| write(key, value)),
    };
    let mut note = |written: Encoded| written.unwrap_or_else(|fault| outcome = Err(fault));
    match inner {
        [Layout { kind: Kind::String | Kind::Name, .. }, of_value] if !entries.keeps_order() => {
            sink.writer().byte(tag::TABLE);
            in_order(&mut |key, value| {
                let Some(Rank::Text(key)) = Rank::of(key) else {
                    unreachable!("the keys are text")
                };
                sink.writer().key(&key);
                note(encode(sink, value, of_value, levels));
            });
            sink.writer().end();
        }
        [of_key, of_value] => {
            sink.writer().list(tag::LIST, entries.len());
            in_order(&mut |key, value| {
                note(pair(sink, [(key, of_key), (value, of_value)], levels))
            });
        }
        _ => {
            sink.writer().list(tag::LIST, entries.len());
            in_order(&mut |key, _| note(encode(sink, key, &inner[0], levels)));
        }
    }
    outcome
}

#[inline(always)]
fn pair(sink: &mut impl Sink, [key, value]: [(View<'_>, &Layout); 2], levels: usize) -> Encoded {
    let (levels, list) = (below(levels)?, sink.writer().start_list(2));
    encode(sink, key.0, key.1, levels)?;
    encode(sink, value.0, value.1, levels)?;
    sink.writer().end_list(list);
    Ok(())
}

#[cold]
fn keyed_by_data(
    sink: &mut impl Sink,
    entries: Entries<'_>,
    layout: &Layout,
    levels: usize,
) -> Encoded {
    let mut scratch = Scratch { writer: Writer::default(), sink };
    let list_start = scratch.writer.start_list(entries.len());
    for (key, value) in entries.sorted() {
        match layout.inner() {
            [of_key, of_value] => {
                list(&mut scratch, 2, [(key, of_key), (value, of_value)], below(levels)?)?
            }
            inner => encode(&mut scratch, key, &inner[0], below(levels)?)?,
        }
    }
    scratch.writer.end_list(list_start);
    let Data::List(mut items) = scratch.writer.read_back(|cursor| cursor.data()) else {
        unreachable!("a list was written")
    };
    items.sort();
    sink.writer().data(&Data::List(items));
    Ok(())
}

/// A file of one value.
pub(super) struct Scratch<'a> {
    pub(super) writer: Writer,
    pub(super) sink: &'a mut dyn Mentions,
}

impl Mentions for Scratch<'_> {
    fn spell(&mut self, target: Obj, is_weak: bool) -> Reference {
        self.sink.spell(target, is_weak)
    }

    fn need_class(&mut self, class: Class) {
        self.sink.need_class(class);
    }

    fn vet(&mut self, scalar: Scalar<'_>, kind: &Kind) {
        self.sink.vet(scalar, kind);
    }
}

impl Sink for Scratch<'_> {
    fn writer(&mut self) -> &mut Writer {
        &mut self.writer
    }
}

/// What a file would say for the value.
pub(crate) fn to_data(view: View<'_>, sink: &mut dyn Mentions) -> Result<Data, Box<str>> {
    let mut scratch = Scratch { writer: Writer::default(), sink };
    encode(&mut scratch, view, &Layout::new(view.ty()), MAX_VALUE_DEPTH)?;
    Ok(scratch.writer.read_back(|cursor| cursor.data()))
}
