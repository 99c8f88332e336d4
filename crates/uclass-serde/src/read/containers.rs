//! Reading the values that have parts: structs, variants, lists, sets and maps.

use std::fmt;

use serde::de::{self, DeserializeSeed, Deserializer, MapAccess, SeqAccess, Visitor};
use uclass_core::extend::{FieldsMut, ItemsMut, Member, Scalar, ViewMut};
use uclass_core::{Kind, PropertyInfo, TypeInfo, VariantInfo};

use super::value::Target;
use super::{Fault, Reader};
use crate::spelling::{self, Layout, OPTION_MARKS};

impl<'o> Target<'_, 'o> {
    /// Has `read` fill a struct, or the variant at that position.
    pub(super) fn members<E: de::Error>(
        self,
        infos: &'static [PropertyInfo],
        variant: Option<usize>,
        read: impl FnOnce(Members<'_, '_, 'o>) -> Result<(), E>,
    ) -> Result<(), E> {
        let Target { reader, view, member } = self;
        let (ty, members) = (view.ty(), member.and_then(|member| member.members.as_deref()));
        let write = |fields: &mut FieldsMut<'_>| {
            read(Members { reader, fields, ty, infos, members: members.unwrap_or_default() })
                .map_err(Fault::Format)
        };
        let outcome = match variant {
            Some(variant) => view.set_variant(variant, write),
            None => view.set_fields(write),
        };
        reader.settle(outcome)
    }

    pub(super) fn variant<E: de::Error>(
        self,
        variants: &'static [VariantInfo],
        name: &str,
        read: impl FnOnce(Members<'_, '_, 'o>) -> Result<(), E>,
    ) -> Result<(), E> {
        let names = variants.iter().map(|variant| (variant.name(), variant.aliases()));
        let at = position(self.view.ty(), "variant", name, names)
            .map_err(|reason| self.reader.fail(reason))?;
        self.members(variants[at].fields(), Some(at), read)
    }

    pub(super) fn list<'de, A: SeqAccess<'de>>(self, mut list: A) -> Result<(), A::Error> {
        let is_map = match self.view.ty().kind() {
            Kind::Struct(infos) => {
                return self.members(infos, None, |members| members.visit_seq(list));
            }
            Kind::Array(..) | Kind::List(_) | Kind::Set(_) => false,
            Kind::Map(..) => true,
            _ => return Err(self.mismatch("a list")),
        };
        let Target { reader, view, .. } = self;
        // The input's own length is not believed, so no room is made ahead of the elements.
        let outcome = view.set_items(|items| {
            for at in 0_usize.. {
                let read = list.next_element_seed(Element { reader, items, is_map });
                let read = read.inspect_err(|_| reader.trail.leave(format_args!("[{at}]")));
                let Some(()) = read.map_err(Fault::Format)? else { break };
            }
            Ok::<_, Fault<_>>(())
        });
        reader.settle(outcome)
    }

    /// Reads a table whose `first` key has been taken already.
    pub(super) fn table<'de, A: MapAccess<'de>>(
        self,
        first: Option<String>,
        mut table: A,
    ) -> Result<(), A::Error> {
        match (self.view.ty().kind(), first) {
            (Kind::Struct(infos), first) => {
                self.members(infos, None, |members| members.table(first, table))
            }
            (Kind::Enum(variants), Some(name)) => {
                let Target { reader, view, member } = self;
                Target { reader, view, member }
                    .variant(variants, &name, |fields| table.next_value_seed(fields))?;
                reader.end_of(&name, table)
            }
            (Kind::Map(key, _), first) if first.is_none() || spelling::is_table_key(key) => {
                self.entries(first, table)
            }
            (Kind::Map(..), _) => {
                Err(self.mismatch("a table; write a list of `[key, value]` pairs"))
            }
            _ => Err(self.mismatch("a table")),
        }
    }

    fn entries<'de, A: MapAccess<'de>>(
        self,
        mut next: Option<String>,
        mut table: A,
    ) -> Result<(), A::Error> {
        let Target { reader, view, .. } = self;
        let outcome = view.set_items(|items| {
            while let Some(text) = next {
                let inserted = items.insert(|key, value| {
                    let read = set_key(reader, key, OPTION_MARKS.unescape(&text));
                    read.and_then(|()| table.next_value_seed(Target::new(reader, value, None)))
                        .map_err(Fault::Format)
                });
                let inserted = reader
                    .settle(inserted)
                    .inspect_err(|_| reader.trail.leave(format_args!("[{text:?}]")));
                next = inserted
                    .and_then(|()| table.next_key_seed(reader.key()))
                    .map_err(Fault::Format)?;
            }
            Ok::<_, Fault<_>>(())
        });
        reader.settle(outcome)
    }
}

fn set_key<E: de::Error>(reader: &mut Reader<'_>, key: ViewMut<'_>, text: &str) -> Result<(), E> {
    let scalar = match (key.ty().kind(), text.parse()) {
        (Kind::Bool, Ok(flag)) => Scalar::Bool(flag),
        _ => Scalar::Text(text),
    };
    Target::new(reader, key, None).set(scalar)
}

/// The position of the member or variant with that name, or else with that alias.
fn position<'a>(
    ty: &TypeInfo,
    sort: &str,
    name: &str,
    candidates: impl Iterator<Item = (&'a str, &'a [&'a str])> + Clone,
) -> Result<usize, String> {
    let by_alias = || candidates.clone().position(|(_, aliases)| aliases.contains(&name));
    candidates.clone().position(|(own, _)| own == name).or_else(by_alias).ok_or_else(|| {
        format!(
            "`{ty:?}` has no {sort} `{name}`{}",
            super::hint(name, candidates.map(|(own, _)| own))
        )
    })
}

/// The next element of a list or a set, or the next pair of a map.
struct Element<'r, 'i, 'o> {
    reader: &'r mut Reader<'o>,
    items: &'r mut ItemsMut<'i>,
    is_map: bool,
}

impl<'de> DeserializeSeed<'de> for Element<'_, '_, '_> {
    type Value = ();

    fn deserialize<D: Deserializer<'de>>(self, input: D) -> Result<(), D::Error> {
        match (self.is_map, self.reader.is_readable) {
            (true, true) => input.deserialize_any(self),
            (true, false) => input.deserialize_seq(self),
            (false, _) => {
                let Element { reader, items, .. } = self;
                let pushed = items.push(|item| {
                    Target::new(reader, item, None).deserialize(input).map_err(Fault::Format)
                });
                reader.settle(pushed)
            }
        }
    }
}

impl<'de> Visitor<'de> for Element<'_, '_, '_> {
    type Value = ();

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a pair of a key and a value")
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut pair: A) -> Result<(), A::Error> {
        const NO_PAIR: &str = "expected a pair of a key and a value";
        let Element { reader, items, .. } = self;
        let inserted = items.insert(|key, value| {
            let mut read = |part: ViewMut<'_>| {
                let read = pair.next_element_seed(Target::new(reader, part, None))?;
                read.ok_or_else(|| reader.fail(NO_PAIR))
            };
            read(key).and_then(|()| read(value)).map_err(Fault::Format)
        });
        reader.settle(inserted)?;
        pair.next_element_seed(Surplus(reader, &NO_PAIR)).map(drop)
    }
}

/// Stands where a list must have ended, with what to say if it has not.
struct Surplus<'r, 'o>(&'r mut Reader<'o>, &'r dyn fmt::Display);

impl<'de> DeserializeSeed<'de> for Surplus<'_, '_> {
    type Value = ();

    fn deserialize<D: Deserializer<'de>>(self, _: D) -> Result<(), D::Error> {
        Err(self.0.fail(self.1))
    }
}

/// The members of a struct or a variant.
pub(super) struct Members<'r, 'f, 'o> {
    reader: &'r mut Reader<'o>,
    fields: &'r mut FieldsMut<'f>,
    ty: &'static TypeInfo,
    infos: &'static [PropertyInfo],
    /// Empty unless they can be pinned one by one.
    members: &'r [Member],
}

impl<'o> Members<'_, '_, 'o> {
    fn target(&mut self, at: usize) -> Target<'_, 'o> {
        let member = self.members.iter().find(|member| member.name == self.infos[at].name());
        Target::new(self.reader, self.fields.field(at), member)
    }

    pub(super) fn field<T, E>(
        &mut self,
        at: usize,
        read: impl FnOnce(Target<'_, 'o>) -> Result<T, E>,
    ) -> Result<T, E> {
        read(self.target(at))
            .inspect_err(|_| self.reader.trail.leave(format_args!(".{}", self.infos[at].name())))
    }

    fn table<'de, A: MapAccess<'de>>(
        mut self,
        mut next: Option<String>,
        mut table: A,
    ) -> Result<(), A::Error> {
        let mut is_given = vec![false; self.infos.len()];
        while let Some(name) = next {
            let names = self.infos.iter().map(|info| (info.name(), info.aliases()));
            let at = position(self.ty, "member", &name, names)
                .map_err(|reason| self.reader.fail(reason))?;
            if std::mem::replace(&mut is_given[at], true) {
                return Err(self
                    .reader
                    .fail(format_args!("`{}` is given twice", self.infos[at].name())));
            }
            self.field(at, |target| table.next_value_seed(target))?;
            next = table.next_key_seed(self.reader.key())?;
        }
        Ok(())
    }
}

impl<'de> DeserializeSeed<'de> for Members<'_, '_, '_> {
    type Value = ();

    fn deserialize<D: Deserializer<'de>>(mut self, input: D) -> Result<(), D::Error> {
        match Layout::of(self.infos) {
            Layout::Newtype => self.field(0, |only| only.deserialize(input)),
            _ if self.reader.is_readable => input.deserialize_any(self),
            Layout::Tuple => input.deserialize_seq(self),
            Layout::Named => input.deserialize_map(self),
        }
    }
}

impl<'de> Visitor<'de> for Members<'_, '_, '_> {
    type Value = ();

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "the members of `{:?}`", self.ty)
    }

    fn visit_map<A: MapAccess<'de>>(self, mut table: A) -> Result<(), A::Error> {
        let first = table.next_key_seed(self.reader.key())?;
        self.table(first, table)
    }

    fn visit_seq<A: SeqAccess<'de>>(mut self, mut list: A) -> Result<(), A::Error> {
        let (ty, count) = (self.ty, self.infos.len());
        if Layout::of(self.infos) == Layout::Named {
            return Err(self
                .reader
                .fail(format_args!("expected a table of the members of `{ty:?}`, found a list")));
        }
        let wrong_length =
            format_args!("`{ty:?}` has {count} members; give each, or name some in a table");
        for at in 0..count {
            let read = self.field(at, |target| list.next_element_seed(target))?;
            read.ok_or_else(|| self.reader.fail(wrong_length))?;
        }
        list.next_element_seed(Surplus(self.reader, &wrong_length)).map(drop)
    }
}
