//! Finding where in a value the parts are that a load did not understand.
//!
//! What the file says and what was made of that are given the same shape, for `merge` to go through.

use std::collections::BTreeMap;

use uclass_core::Kind;
use uclass_core::extend::{Freeform, OwnedValue, Scalar, UnknownPart, ViewMut};

use super::decode::Decoded;
use super::merge::{origins, without_gaps};
use super::untyped::freeform_value;
use super::{Decoder, Form, Layout, Table};
use crate::document::Key;
use crate::{Data, Reference, Severity, Values};

/// One value as a file has it, and as it was loaded. Each list in the two is equally long.
pub(crate) struct Aligned {
    pub(crate) written: Data,
    /// Its references are [marks](crate::unknown::mark), and `gap` stands for each
    /// element, entry or member that was left out.
    pub(crate) loaded: Data,
}

/// No value is spelt so.
pub(super) fn gap() -> Data {
    Data::Ref(Reference::in_file("", ""))
}

/// A loaded table that is a map has a `gap` under this key, which no member of a struct can have.
pub(super) const MAP_MARK: &str = "\0map";

/// A loaded table that a save would write as a list has a `gap` under a key that starts with this, and
/// goes on with the names of its members in order.
pub(super) const LIST_MARK: &str = "\0list ";

impl Aligned {
    /// For a value without a type to go by. `known` is `written` with a `gap` for each unknown part.
    fn freeform(written: Data, known: Data, loaded: Data) -> Aligned {
        match (written, known, loaded) {
            (Data::List(written), Data::List(known), Data::List(loaded)) => {
                // A set comes back sorted.
                let read = Vec::from_iter((0..known.len()).filter(|&at| known[at] != gap()));
                let given = Vec::from_iter(read.iter().map(|&at| without_gaps(&known[at])));
                let pairs = origins(&given, given.len(), &loaded).into_iter().zip(loaded);
                let mut results: BTreeMap<_, _> =
                    pairs.filter_map(|(origin, item)| Some((read[origin?], item))).collect();
                Aligned::list(written.into_iter().zip(known).enumerate().filter_map(
                    |(at, (item, known))| {
                        let result = results.remove(&at).or_else(|| (known == gap()).then(gap))?;
                        Some(Aligned::freeform(item, known, result))
                    },
                ))
            }
            (Data::Table(written), Data::Table(known), Data::Table(mut loaded)) => {
                let mut added = Vec::from_iter(
                    loaded.keys().filter(|name| !written.contains_key(*name)).cloned(),
                );
                let mut parts = Vec::new();
                for ((name, member), known) in written.into_iter().zip(known.into_values()) {
                    // What holds an unknown part and does not come back was given under an alias.
                    let is_like = |other: &String| loaded[other].sort().1 == member.sort().1;
                    let name = match loaded.contains_key(&name) || known == gap() || known == member
                    {
                        true => name,
                        false => added.iter().position(is_like).map_or(name, |at| added.remove(at)),
                    };
                    let result = loaded.remove(&name).or_else(|| (known == gap()).then(gap));
                    parts.extend(
                        result.map(|result| (name, Aligned::freeform(member, known, result))),
                    );
                }
                Aligned::table(parts, loaded)
            }
            (written, _, loaded) => Aligned { written, loaded },
        }
    }

    fn list(parts: impl Iterator<Item = Aligned>) -> Aligned {
        let (written, loaded) = parts.map(|part| (part.written, part.loaded)).unzip();
        Aligned { written: Data::List(written), loaded: Data::List(loaded) }
    }

    /// `loaded` has the members that the file leaves out, too.
    fn table(parts: impl IntoIterator<Item = (String, Aligned)>, mut loaded: Values) -> Aligned {
        let mut written = Values::new();
        for (name, part) in parts {
            written.insert(name.clone(), part.written);
            loaded.insert(name, part.loaded);
        }
        Aligned { written: Data::Table(written), loaded: Data::Table(loaded) }
    }
}

/// The data with a `gap` in place of each of the parts, and the way to each.
fn with_gaps(mut data: Data, parts: &[UnknownPart]) -> (Data, Vec<Vec<Key>>) {
    fn cut(data: &mut Data, parts: &[UnknownPart], way: &mut Vec<Key>, ways: &mut Vec<Vec<Key>>) {
        let is_whole = parts.iter().any(|part| part.route.len() == way.len());
        let mut inner: Vec<(Key, &mut Data)> = match data {
            Data::List(items) if !is_whole => (0..).map(Key::Index).zip(items).collect(),
            Data::Table(members) if !is_whole => {
                members.iter_mut().map(|(name, member)| (Key::Name(name.clone()), member)).collect()
            }
            _ => {
                *data = gap();
                return ways.extend(parts.iter().map(|_| way.clone()));
            }
        };
        let depth = way.len();
        for group in parts.chunk_by(|a, b| a.route[depth] == b.route[depth]) {
            let Some((key, part)) = inner.get_mut(group[0].route[depth]) else {
                ways.extend(group.iter().map(|_| way.clone()));
                continue;
            };
            way.push(key.clone());
            cut(part, group, way, ways);
            way.pop();
        }
    }
    let mut ways = Vec::new();
    if !parts.is_empty() {
        cut(&mut data, parts, &mut Vec::new(), &mut ways);
    }
    (data, ways)
}

impl Decoder<'_> {
    /// Reads a value that no type describes, without the parts that its adapter does not know.
    #[cold]
    pub(super) fn freeform(
        &mut self,
        data: &Data,
        target: ViewMut<'_>,
        layout: &Layout,
    ) -> Decoded {
        let (ty, whole) = (layout.ty, Freeform::new(freeform_value(data)));
        let misfit = match OwnedValue::build(ty, |new| new.set(Scalar::Freeform(&whole))) {
            Ok(mut value) => {
                target.swap(&mut value);
                return Ok(());
            }
            Err(misfit) => misfit,
        };
        let parts = ty.unknown_parts(&whole);
        let (known, ways) = with_gaps(data.clone(), &parts);
        if parts.is_empty() {
            return Err(misfit.into());
        } else if known == gap() {
            return self.refuse(Severity::Warning, parts[0].reason.clone());
        }
        for (part, way) in parts.into_iter().zip(ways) {
            self.note(Severity::Warning, part.reason);
            self.notes.last_mut().expect("it was just noted").keys = way;
        }
        let rest = Freeform::new(freeform_value(&without_gaps(&known)));
        Ok(target.set(Scalar::Freeform(&rest))?)
    }
}

/// These read parts of the value again, so the decoder's notes are of no use afterwards.
impl Decoder<'_> {
    pub(crate) fn align(&mut self, layout: &Layout, written: Data, loaded: Data) -> Aligned {
        let inner = layout.inner();
        match (layout.kind, written, loaded) {
            (_, written, loaded @ Data::None) => Aligned { written, loaded },
            (Kind::Option(_), Data::List(written), Data::List(loaded))
                if inner[0].can_be_none && written.len() == 1 =>
            {
                Aligned::list(
                    written.into_iter().zip(loaded).map(|(w, l)| self.align(&inner[0], w, l)),
                )
            }
            (Kind::Option(_), written, loaded) if !inner[0].can_be_none => {
                self.align(&inner[0], written, loaded)
            }
            (Kind::Array(..), Data::List(written), Data::List(loaded)) => {
                let mut written = written.into_iter();
                Aligned::list(
                    loaded
                        .into_iter()
                        .map_while(|l| Some(self.align(&inner[0], written.next()?, l))),
                )
            }
            (Kind::List(_) | Kind::Set(_), Data::List(items), _) => {
                Aligned::list(items.into_iter().map(|item| self.align_new(&inner[0], item)))
            }
            (Kind::Map(..), written, loaded) => {
                self.align_map(inner, written, matches!(loaded, Data::Table(_)))
            }
            (Kind::Freeform, written, loaded) => {
                let parts = layout.ty.unknown_parts(&Freeform::new(freeform_value(&written)));
                Aligned::freeform(written.clone(), with_gaps(written, &parts).0, loaded)
            }
            (Kind::Struct(_), written, loaded) => {
                self.align_members(layout, layout.table(0), written, loaded)
            }
            (Kind::Enum(variants), Data::Table(written), Data::Table(mut loaded))
                if let Some((name, _)) = written.first_key_value()
                    && let Ok(at) = self.variant_named(layout.ty, variants, name.as_bytes())
                    && loaded.contains_key(variants[at].name()) =>
            {
                let fields = written.into_values().zip(loaded.pop_first());
                let align =
                    |(w, (name, l))| (name, self.align_members(layout, layout.table(at), w, l));
                Aligned::table(fields.map(align), Values::new())
            }
            (_, written, loaded) => Aligned { written, loaded },
        }
    }

    /// For an element or an entry, which starts from nothing and is left out if it cannot be read.
    fn align_new(&mut self, layout: &Layout, written: Data) -> Aligned {
        let value = OwnedValue::build(layout.ty, |target| self.data(&written, target, layout)).ok();
        match value.and_then(|value| Data::from_view(value.view(), crate::unknown::mark).ok()) {
            Some(loaded) => self.align(layout, written, loaded),
            None => Aligned { written, loaded: gap() },
        }
    }

    fn align_map(&mut self, inner: &[Layout], written: Data, is_table: bool) -> Aligned {
        let pair = |pair| {
            if let Data::List(pair) = pair { <[Data; 2]>::try_from(pair).ok() } else { None }
        };
        let pairs: Vec<[Data; 2]> = match written {
            Data::Table(entries) => entries
                .into_iter()
                .map(|(name, value)| [key_data(&name, &inner[0]), value])
                .collect(),
            Data::List(pairs) => pairs.into_iter().filter_map(pair).collect(),
            _ => Vec::new(),
        };
        let entries = pairs
            .into_iter()
            .map(|[key, value]| [self.align_new(&inner[0], key), self.align_new(&inner[1], value)]);
        if is_table {
            // A key with a vocabulary can be renamed or left out.
            let named = entries.map(|[key, value]| match key.loaded {
                Data::Text(name) => (name, value),
                _ => {
                    let name = key.written.as_str().unwrap_or_default().into();
                    (name, Aligned { loaded: gap(), ..value })
                }
            });
            return Aligned::table(named, [(MAP_MARK.into(), gap())].into());
        }
        Aligned::list(entries.map(|entry| {
            let is_left_out = entry.iter().any(|half| half.loaded == gap());
            let pair = Aligned::list(entry.into_iter());
            if is_left_out { Aligned { loaded: gap(), ..pair } } else { pair }
        }))
    }

    fn align_members(
        &mut self,
        layout: &Layout,
        table: &Table,
        written: Data,
        loaded: Data,
    ) -> Aligned {
        let names = || table.fields.iter().map(|field| &*field.name);
        let mut loaded: Values = match (table.form, loaded) {
            (Form::Newtype, loaded) => return self.align(&table.fields[0].layout, written, loaded),
            (_, Data::List(members)) => names().map(String::from).zip(members).collect(),
            (_, Data::Table(members)) => members,
            (_, loaded) => return Aligned { written, loaded },
        };
        let mut parts = BTreeMap::new();
        _ = written.read_as_file(|cursor| {
            self.members(cursor.byte(), cursor, (layout.ty, table), |this, found, tag, cursor| {
                let written = cursor.tagged_data(tag);
                let (name, part) = match found.map(|at| &table.fields[at]) {
                    Ok(field) => (
                        &*field.name,
                        this.align(&field.layout, written, loaded[&field.name].clone()),
                    ),
                    Err(name) => (name, Aligned { written, loaded: gap() }),
                };
                parts.insert(name.to_owned(), part);
                Ok(())
            })
        });
        match written {
            Data::List(_) => Aligned::list(names().map_while(|name| parts.remove(name))),
            _ => {
                if table.form == Form::Tuple {
                    loaded
                        .insert(format!("{LIST_MARK}{}", Vec::from_iter(names()).join(" ")), gap());
                }
                Aligned::table(parts, loaded)
            }
        }
    }
}

/// What the name of an entry in a table stands for as a key of that layout.
pub(super) fn key_data(name: &str, key: &Layout) -> Data {
    match key.kind {
        Kind::Int { .. } if let Ok(int) = name.parse() => Data::Int(int),
        Kind::Bool if let Ok(flag) = name.parse() => Data::Bool(flag),
        _ => Data::Text(name.into()),
    }
}
