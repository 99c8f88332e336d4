//! Writing one value, straight from its field.

use std::borrow::Cow;

use serde::ser::{Serialize, SerializeMap, SerializeSeq, Serializer};
use uclass_core::extend::{Content, Entries, Fields, Scalar, View};
use uclass_core::{Kind, PropertyInfo};

use super::{Writer, order};
use crate::plain::{self, Plain};
use crate::spelling::{self, Layout, MAX_DEPTH, OPTION_MARKS, SOME};

#[derive(Clone, Copy)]
pub(super) struct Written<'a> {
    writer: &'a Writer<'a>,
    view: View<'a>,
}

impl<'a> Writer<'a> {
    pub(super) fn value(&'a self, view: View<'a>) -> Written<'a> {
        Written { writer: self, view }
    }

    /// The text of a scalar that has one, which is also how it is spelt as the key of a table.
    fn text<'s>(&self, scalar: Scalar<'s>) -> Result<Cow<'s, str>, String> {
        Ok(match scalar {
            Scalar::Text(text) => text.into(),
            Scalar::Bool(flag) => flag.to_string().into(),
            Scalar::Int(int) => int.to_string().into(),
            Scalar::F32(float) => spelling::spell_f32(float).into(),
            Scalar::F64(float) => spelling::spell_f64(float).into(),
            Scalar::Char(char) => char.to_string().into(),
            Scalar::Name(name) => name.to_string().into(),
            Scalar::Class(class) if class.is_null() => "".into(),
            Scalar::Class(class) => class.to_string().into(),
            Scalar::Ref(target) => self.survey.reference(target)?.into(),
            other => return Err(format!("{other:?} has no spelling")),
        })
    }

    fn key(&self, key: View<'_>) -> Result<String, String> {
        match key.read() {
            Content::Scalar(scalar) => Ok(OPTION_MARKS.escape(&self.text(scalar)?).into_owned()),
            Content::Adapted(proxy) => self.key(proxy.view()),
            _ => unreachable!("the key of a table is a scalar"),
        }
    }
}

impl Serialize for Written<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let depth = &self.writer.depth;
        if depth.get() == MAX_DEPTH {
            return Err(self.writer.fail(spelling::too_deep()));
        }
        depth.update(|depth| depth + 1);
        let written = self.content(serializer);
        depth.update(|depth| depth - 1);
        written
    }
}

impl<'a> Written<'a> {
    fn content<S: Serializer>(self, serializer: S) -> Result<S::Ok, S::Error> {
        let writer = self.writer;
        match self.view.read() {
            Content::Scalar(scalar) => self.scalar(scalar, serializer),
            Content::Option(content) if !writer.is_readable => {
                content.map(|content| writer.value(content)).serialize(serializer)
            }
            Content::Option(None) => plain::none(writer.has_null, serializer),
            Content::Option(Some(content)) if spelling::can_look_empty(content.ty()) => {
                serializer.collect_map([(SOME, writer.value(content))])
            }
            Content::Option(Some(content)) => writer.value(content).serialize(serializer),
            Content::List(items) => {
                self.list(items.len(), items.iter().map(|item| writer.value(item)), serializer)
            }
            Content::Set(entries) => {
                let keys = self.sorted(entries)?.into_iter().map(|(key, _)| writer.value(key));
                self.list(keys.len(), keys, serializer)
            }
            Content::Map(entries) => self.map(entries, serializer),
            Content::Struct(fields) => {
                let Kind::Struct(infos) = self.view.ty().kind() else {
                    unreachable!("it has fields")
                };
                Members { writer, infos, fields }.serialize(serializer)
            }
            Content::Variant(_, variant, _)
                if writer.is_readable && variant.fields().is_empty() =>
            {
                serializer.serialize_str(variant.name())
            }
            Content::Variant(_, variant, fields) => serializer.collect_map([(
                variant.name(),
                Members { writer, infos: variant.fields(), fields },
            )]),
            Content::Adapted(proxy) => writer.value(proxy.view()).content(serializer),
            _ => Err(writer.fail(format_args!("a `{:?}` has no spelling", self.view.ty()))),
        }
    }

    fn scalar<S: Serializer>(self, scalar: Scalar<'_>, serializer: S) -> Result<S::Ok, S::Error> {
        let writer = self.writer;
        match (scalar, writer.is_readable) {
            (Scalar::Bool(flag), _) => serializer.serialize_bool(flag),
            // TOML holds no wider integer, so those are text.
            (Scalar::Int(int), true) if let Ok(int) = i64::try_from(int) => {
                serializer.serialize_i64(int)
            }
            (Scalar::Int(int), false) => match self.view.ty().kind() {
                Kind::Int { min: 0.., .. } => serializer.serialize_u64(int as u64),
                Kind::Int { max: i128::MAX, .. } => serializer.serialize_i128(int),
                _ => serializer.serialize_i64(int as i64),
            },
            (Scalar::F32(float), true) if float.is_finite() => {
                serializer.serialize_f64(spelling::widen(float))
            }
            (Scalar::F64(float), true) if float.is_finite() => serializer.serialize_f64(float),
            (Scalar::F32(float), false) => serializer.serialize_f32(float),
            (Scalar::F64(float), false) => serializer.serialize_f64(float),
            (Scalar::Freeform(freeform), is_readable) => {
                let value = freeform.value().map_err(|reason| writer.fail(reason))?;
                if plain::depth(value) > MAX_DEPTH - writer.depth.get() {
                    return Err(writer.fail(spelling::too_deep()));
                }
                match is_readable {
                    true => Plain { value, has_null: writer.has_null }.serialize(serializer),
                    false => value.serialize(serializer),
                }
            }
            _ => serializer
                .serialize_str(&writer.text(scalar).map_err(|reason| writer.fail(reason))?),
        }
    }

    fn sorted<E: serde::ser::Error>(
        self,
        entries: Entries<'a>,
    ) -> Result<Vec<(View<'a>, View<'a>)>, E> {
        order::sorted(entries, &self.writer.survey).map_err(|reason| self.writer.fail(reason))
    }

    fn list<S: Serializer>(
        self,
        len: usize,
        items: impl Iterator<Item: Serialize>,
        serializer: S,
    ) -> Result<S::Ok, S::Error> {
        let mut list = serializer.serialize_seq(Some(len))?;
        for (at, item) in items.enumerate() {
            list.serialize_element(&item)
                .inspect_err(|_| self.writer.leave(format_args!("[{at}]")))?;
        }
        list.end()
    }

    fn map<S: Serializer>(self, entries: Entries<'a>, serializer: S) -> Result<S::Ok, S::Error> {
        let (writer, entries) = (self.writer, self.sorted(entries)?);
        let is_table =
            matches!(self.view.ty().kind(), Kind::Map(key, _) if spelling::is_table_key(key));
        if !(writer.is_readable && is_table) {
            let pairs =
                entries.iter().map(|&(key, value)| vec![writer.value(key), writer.value(value)]);
            return self.list(entries.len(), pairs, serializer);
        }
        let mut table = serializer.serialize_map(Some(entries.len()))?;
        for (key, value) in entries {
            let key = writer.key(key).map_err(|reason| writer.fail(reason))?;
            let written = table.serialize_entry(&key, &writer.value(value));
            written.inspect_err(|_| writer.leave(format_args!("[{key:?}]")))?;
        }
        table.end()
    }
}

/// The members of a struct or a variant.
struct Members<'a> {
    writer: &'a Writer<'a>,
    infos: &'static [PropertyInfo],
    fields: Fields<'a>,
}

impl Serialize for Members<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let writer = self.writer;
        let saved = self.fields.iter().filter(|(info, _)| info.ty().is_saved());
        let leave = |info: &PropertyInfo| writer.leave(format_args!(".{}", info.name()));
        match (Layout::of(self.infos), self.fields.get(0)) {
            (Layout::Newtype, Some(only)) => {
                writer.value(only).serialize(serializer).inspect_err(|_| leave(&self.infos[0]))
            }
            (Layout::Tuple, _) => {
                let mut list = serializer.serialize_seq(Some(self.infos.len()))?;
                for (info, view) in self.fields.iter() {
                    list.serialize_element(&writer.value(view)).inspect_err(|_| leave(info))?;
                }
                list.end()
            }
            _ => {
                let mut table = serializer.serialize_map(Some(saved.clone().count()))?;
                for (info, view) in saved {
                    table
                        .serialize_entry(info.name(), &writer.value(view))
                        .inspect_err(|_| leave(info))?;
                }
                table.end()
            }
        }
    }
}
