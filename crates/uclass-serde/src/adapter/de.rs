//! From a proxy to its serde type.
//!
//! It takes what `ser` makes, and also what a person or `set_value` would give: a plain list of pairs
//! for a map, a table whose keys are numbers, and any sort of [`Value`].

use std::cell::{Cell, RefCell};

use serde::de::value::{MapDeserializer, SeqDeserializer};
use serde::de::{
    Deserialize, DeserializeSeed, Deserializer, EnumAccess, Error as _, IntoDeserializer,
    VariantAccess, Visitor,
};
use serde::forward_to_deserialize_any;
use uclass_core::Value;
use uclass_core::extend::did_you_mean;

use super::{Address, BYTES, Error, INT, MAP, MARKS};
use crate::spelling::{self, SOME};

/// A key that a struct has no field for.
pub(crate) struct Unknown {
    pub(super) key: String,
    /// That of its value.
    pub(super) at: Address,
    pub(super) message: String,
}

/// More than any real type has around one value.
const MAX_WRAPPERS: usize = 32;

type Members = [(String, Value)];

/// A deserializer of a [`Value`].
#[derive(Clone, Copy)]
pub(crate) struct Source<'a> {
    given: Given<'a>,
    /// The way here from the parent, for errors.
    step: Step<'a>,
    /// How many options and newtypes this same value has been taken for.
    wrappers: usize,
    unknown: Option<&'a RefCell<Vec<Unknown>>>,
}

#[derive(Clone, Copy)]
enum Given<'a> {
    Value(&'a Value),
    /// The key of a table, which may stand for a number or a bool.
    Key(&'a str),
    /// The fields of a [`Value::Variant`].
    Fields(&'a Members),
}

#[derive(Clone, Copy)]
enum Step<'a> {
    None,
    Member(&'a str),
    Element(usize),
}

impl<'a> Source<'a> {
    pub(crate) fn new(value: &'a Value, unknown: Option<&'a RefCell<Vec<Unknown>>>) -> Self {
        Source { given: Given::Value(value), step: Step::None, wrappers: 0, unknown }
    }

    fn part(self, given: Given<'a>, step: Step<'a>) -> Self {
        Source { given, step, wrappers: 0, ..self }
    }

    /// The same value, as the content of an option or a newtype. A type that wraps itself would
    /// otherwise ask for that without end.
    fn wrapped(self) -> Result<Self, Error> {
        match self.wrappers {
            MAX_WRAPPERS => Err(Error::custom("the value never fits, however often it is wrapped")),
            wrappers => Ok(Source { wrappers: wrappers + 1, ..self }),
        }
    }

    fn content(self, value: &'a Value) -> Self {
        self.part(Given::Value(value), Step::None)
    }

    fn address(self) -> Option<Address> {
        if let Given::Value(value) = self.given { Some(Address::of(value)) } else { None }
    }

    /// Runs `read`, and adds this step to its error.
    fn located<T>(self, read: impl FnOnce(Self) -> Result<T, Error>) -> Result<T, Error> {
        read(Source { step: Step::None, ..self }).map_err(|mut error| {
            error.at = error.at.or(self.address());
            match self.step {
                Step::None => error,
                Step::Member(name) => error.inside(format_args!(".{name}")),
                Step::Element(at) => error.inside(format_args!("[{at}]")),
            }
        })
    }

    fn members(self) -> Option<&'a Members> {
        match self.given {
            Given::Value(Value::Struct(members)) => Some(members),
            Given::Fields(members) => Some(members),
            _ => None,
        }
    }

    /// What stands under `mark`, if this is a table of that key alone.
    fn marked(self, mark: &str) -> Option<&'a Value> {
        let [(key, value)] = self.members()? else { return None };
        (key == mark).then_some(value)
    }

    fn text(self) -> Option<&'a str> {
        match self.given {
            Given::Value(Value::Text(text)) => Some(text),
            Given::Key(key) => Some(key),
            _ => None,
        }
    }

    fn list<V: Visitor<'a>>(
        self,
        items: impl Iterator<Item = &'a Value>,
        visitor: V,
    ) -> Result<V::Value, Error> {
        let items =
            items.enumerate().map(|(at, item)| self.part(Given::Value(item), Step::Element(at)));
        blaming(items, |item| item, |items| SeqDeserializer::new(items).deserialize_any(visitor))
    }

    fn entry(self, (key, value): &'a (String, Value)) -> (Self, Self) {
        let key = MARKS.unescape(key);
        (self.part(Given::Key(key), Step::None), self.part(Given::Value(value), Step::Member(key)))
    }

    fn table<V: Visitor<'a>>(self, members: &'a Members, visitor: V) -> Result<V::Value, Error> {
        let entries = members.iter().map(|member| self.entry(member));
        blaming(
            entries,
            |entry| &entry.1,
            |entries| MapDeserializer::new(entries).deserialize_any(visitor),
        )
    }

    fn pairs<V: Visitor<'a>>(self, pairs: &'a [Value], visitor: V) -> Result<V::Value, Error> {
        let pair = |pair: &'a Value| match pair {
            Value::List(pair) if let [key, value] = &pair[..] => Ok((key, value)),
            other => Err(Error::custom(format_args!(
                "expected a pair of a key and a value, found {other}"
            ))),
        };
        self.map(pairs.iter().map(pair).collect::<Result<Vec<_>, _>>()?, visitor)
    }

    fn map<V: Visitor<'a>>(
        self,
        entries: Vec<(&'a Value, &'a Value)>,
        visitor: V,
    ) -> Result<V::Value, Error> {
        let entry = |(at, (key, value))| {
            let [key, value] =
                [key, value].map(|part| self.part(Given::Value(part), Step::Element(at)));
            (key, value)
        };
        MapDeserializer::new(entries.into_iter().enumerate().map(entry)).deserialize_any(visitor)
    }

    /// The name and the content of a [`Value::Variant`] with fields.
    fn variant(self, name: &'a str, fields: &'a Members) -> (Self, Self) {
        let content = match fields {
            [(first, only)] if first == "0" => Given::Value(only),
            _ => Given::Fields(fields),
        };
        (self.part(Given::Key(name), Step::None), self.part(content, Step::Member(name)))
    }

    /// Notes the keys that are not among `fields`.
    fn structure<V: Visitor<'a>>(
        self,
        name: &str,
        fields: &'static [&'static str],
        visitor: V,
    ) -> Result<V::Value, Error> {
        let members = self.members().unwrap_or_default().iter();
        let unknown = members.filter(|(key, _)| !fields.contains(&MARKS.unescape(key)));
        let mut unknown = unknown.map(|(key, value)| {
            let hint = did_you_mean(key, fields.iter().copied());
            let message = format!("`{name}` has no field `{key}`{hint}");
            Unknown { key: key.clone(), at: Address::of(value), message }
        });
        let first = unknown.clone().next();
        if let Some(list) = self.unknown {
            list.borrow_mut().extend(&mut unknown);
        }
        self.located(|source| match (source.any(visitor), first) {
            // The misspelt key says more than the field that is missing because of it.
            (Err(error), Some(first))
                if error.reason().starts_with("missing field") && error.inner.path().is_empty() =>
            {
                Err(Error::custom(format_args!("{error}, and {}", first.message)))
            }
            (outcome, _) => outcome,
        })
    }

    fn any<V: Visitor<'a>>(self, visitor: V) -> Result<V::Value, Error> {
        if let Some(content) = self.marked(SOME) {
            return visitor.visit_some(self.content(content));
        } else if let Some(Value::Text(digits)) = self.marked(INT) {
            return visit_digits(digits, visitor);
        } else if let Some(Value::List(pairs)) = self.marked(MAP) {
            return self.pairs(pairs, visitor);
        } else if let Some(Value::Text(digits)) = self.marked(BYTES) {
            return visitor.visit_byte_buf(
                bytes(digits)
                    .ok_or_else(|| Error::custom("expected pairs of hexadecimal digits"))?,
            );
        }
        let value = match self.given {
            Given::Key(key) => return visitor.visit_borrowed_str(key),
            Given::Fields(members) => return self.table(members, visitor),
            Given::Value(value) => value,
        };
        match value {
            Value::Bool(flag) => visitor.visit_bool(*flag),
            Value::Int(int) => visit_int(*int, visitor),
            Value::F32(float) => visitor.visit_f64(spelling::widen(*float)),
            Value::F64(float) => visitor.visit_f64(*float),
            Value::Text(text) => visitor.visit_borrowed_str(text),
            Value::Option(None) => visitor.visit_unit(),
            Value::Option(Some(content)) => visitor.visit_some(self.content(content)),
            Value::List(items) => self.list(items.iter(), visitor),
            Value::Map(entries) => {
                self.map(entries.iter().map(|(key, value)| (key, value)).collect(), visitor)
            }
            Value::Struct(members) => self.table(members, visitor),
            Value::Variant(name, fields) if fields.is_empty() => visitor.visit_borrowed_str(name),
            Value::Variant(name, fields) => {
                MapDeserializer::new([self.variant(name, fields)].into_iter())
                    .deserialize_any(visitor)
            }
            other => Err(Error::custom(format_args!("a serde type cannot hold {other}"))),
        }
    }
}

/// Has `read` go through the parts of a value, and lays its error to the part that it was at. Serde reads
/// a tagged or untagged enum from a copy, and so fails only once that part's own deserializer is done.
fn blaming<'a, P, T>(
    mut parts: impl Iterator<Item = P>,
    source_of: impl Fn(&P) -> &Source<'a>,
    read: impl FnOnce(&mut Parts<'_, P>) -> Result<T, Error>,
) -> Result<T, Error> {
    let (current, left) = (Cell::new(None), parts.size_hint().0);
    let mut next = || {
        let part = parts.next();
        current.set(part.as_ref().and_then(|part| source_of(part).address()));
        part
    };
    let outcome = read(&mut Parts { next: &mut next, left });
    outcome.map_err(|error| Error { at: error.at.or(current.get()), ..error })
}

/// An iterator that knows its length, by which serde takes the memory for a list at once.
struct Parts<'a, P> {
    next: &'a mut dyn FnMut() -> Option<P>,
    left: usize,
}

impl<P> Iterator for Parts<'_, P> {
    type Item = P;

    fn next(&mut self) -> Option<P> {
        self.left = self.left.saturating_sub(1);
        (self.next)()
    }

    fn size_hint(&self) -> (usize, Option<usize>) {
        (self.left, Some(self.left))
    }
}

/// By the narrowest method that holds it, since not every visitor takes 128 bits.
fn visit_int<'a, V: Visitor<'a>>(int: i128, visitor: V) -> Result<V::Value, Error> {
    match (u64::try_from(int), i64::try_from(int)) {
        (Ok(int), _) => visitor.visit_u64(int),
        (_, Ok(int)) => visitor.visit_i64(int),
        _ => visitor.visit_i128(int),
    }
}

fn visit_digits<'a, V: Visitor<'a>>(digits: &str, visitor: V) -> Result<V::Value, Error> {
    match (digits.parse(), digits.parse()) {
        (Ok(int), _) => visit_int(int, visitor),
        (_, Ok(int)) => visitor.visit_u128(int),
        _ => Err(Error::custom(format_args!("expected an integer, found {digits:?}"))),
    }
}

fn bytes(digits: &str) -> Option<Vec<u8>> {
    let digit = |&digit: &u8| char::from(digit).to_digit(16);
    let (pairs, []) = digits.as_bytes().as_chunks() else { return None };
    pairs.iter().map(|[high, low]| Some((digit(high)? * 16 + digit(low)?) as u8)).collect()
}

/// Text is taken too: it is how a key is spelt, and how a file spells an integer beyond `i64`.
macro_rules! integers {
    ($($method:ident)*) => {$(
        fn $method<V: Visitor<'a>>(self, visitor: V) -> Result<V::Value, Error> {
            self.located(|source| match source.text() {
                Some(digits) => visit_digits(digits, visitor),
                None => source.any(visitor),
            })
        }
    )*};
}

impl<'a> Deserializer<'a> for Source<'a> {
    type Error = Error;

    fn deserialize_any<V: Visitor<'a>>(self, visitor: V) -> Result<V::Value, Error> {
        self.located(|source| source.any(visitor))
    }

    forward_to_deserialize_any! {
        <W: Visitor<'a>> char str string bytes byte_buf unit unit_struct identifier ignored_any
    }

    integers! {
        deserialize_i8 deserialize_i16 deserialize_i32 deserialize_i64 deserialize_i128
        deserialize_u8 deserialize_u16 deserialize_u32 deserialize_u64 deserialize_u128
    }

    fn deserialize_bool<V: Visitor<'a>>(self, visitor: V) -> Result<V::Value, Error> {
        match self.given {
            Given::Key(key) if let Ok(flag) = key.parse() => visitor.visit_bool(flag),
            _ => self.deserialize_any(visitor),
        }
    }

    fn deserialize_f32<V: Visitor<'a>>(self, visitor: V) -> Result<V::Value, Error> {
        self.located(|source| match source.given {
            // Serde would round it to infinity.
            Given::Value(Value::F64(float))
                if float.is_finite() && (*float as f32).is_infinite() =>
            {
                Err(Error::custom(format_args!("{float:e} is too large for an `f32`")))
            }
            _ => source.deserialize_f64(visitor),
        })
    }

    fn deserialize_f64<V: Visitor<'a>>(self, visitor: V) -> Result<V::Value, Error> {
        match self.text().and_then(spelling::parse_f64) {
            Some(float) => visitor.visit_f64(float),
            None => self.deserialize_any(visitor),
        }
    }

    fn deserialize_option<V: Visitor<'a>>(self, visitor: V) -> Result<V::Value, Error> {
        self.located(|source| match (source.given, source.marked(SOME)) {
            (Given::Value(Value::Option(None)), _) => visitor.visit_none(),
            (Given::Value(Value::Option(Some(_))), _) | (_, Some(_)) => source.any(visitor),
            _ => visitor.visit_some(source.wrapped()?),
        })
    }

    fn deserialize_newtype_struct<V: Visitor<'a>>(
        self,
        _: &str,
        visitor: V,
    ) -> Result<V::Value, Error> {
        self.located(|source| visitor.visit_newtype_struct(source.wrapped()?))
    }

    fn deserialize_seq<V: Visitor<'a>>(self, visitor: V) -> Result<V::Value, Error> {
        let is_numbered =
            |members: &&Members| (0..).zip(*members).all(|(at, (name, _))| name.parse() == Ok(at));
        self.located(|source| match source.members().filter(is_numbered) {
            // A tuple as a `Value` has it. This also takes an empty table for an empty list.
            Some(members) => source.list(members.iter().map(|(_, member)| member), visitor),
            None => source.any(visitor),
        })
    }

    fn deserialize_tuple<V: Visitor<'a>>(self, _: usize, visitor: V) -> Result<V::Value, Error> {
        self.deserialize_seq(visitor)
    }

    fn deserialize_tuple_struct<V: Visitor<'a>>(
        self,
        _: &str,
        _: usize,
        visitor: V,
    ) -> Result<V::Value, Error> {
        self.deserialize_seq(visitor)
    }

    fn deserialize_map<V: Visitor<'a>>(self, visitor: V) -> Result<V::Value, Error> {
        self.located(|source| match source.given {
            Given::Value(Value::List(pairs)) => source.pairs(pairs, visitor),
            _ => source.any(visitor),
        })
    }

    fn deserialize_struct<V: Visitor<'a>>(
        self,
        name: &str,
        fields: &'static [&'static str],
        visitor: V,
    ) -> Result<V::Value, Error> {
        self.structure(name, fields, visitor)
    }

    fn deserialize_enum<V: Visitor<'a>>(
        self,
        _: &str,
        _: &[&str],
        visitor: V,
    ) -> Result<V::Value, Error> {
        self.located(|source| match (source.given, source.text(), source.members()) {
            (_, Some(name), _) => visitor.visit_enum(name.into_deserializer()),
            (Given::Value(Value::Variant(name, fields)), ..) if fields.is_empty() => {
                visitor.visit_enum(name.as_str().into_deserializer())
            }
            (Given::Value(Value::Variant(name, fields)), ..) => {
                visitor.visit_enum(Variant(source.variant(name, fields)))
            }
            (.., Some([only])) => visitor.visit_enum(Variant(source.entry(only))),
            _ => source.any(visitor),
        })
    }
}

impl<'a> IntoDeserializer<'a, Error> for Source<'a> {
    type Deserializer = Self;

    fn into_deserializer(self) -> Self {
        self
    }
}

/// The name and the content of a variant.
struct Variant<'a>((Source<'a>, Source<'a>));

impl<'a> EnumAccess<'a> for Variant<'a> {
    type Error = Error;
    type Variant = Source<'a>;

    fn variant_seed<S: DeserializeSeed<'a>>(
        self,
        seed: S,
    ) -> Result<(S::Value, Source<'a>), Error> {
        let Variant((name, content)) = self;
        Ok((seed.deserialize(name)?, content))
    }
}

impl<'a> VariantAccess<'a> for Source<'a> {
    type Error = Error;

    fn unit_variant(self) -> Result<(), Error> {
        <()>::deserialize(self)
    }

    fn newtype_variant_seed<S: DeserializeSeed<'a>>(self, seed: S) -> Result<S::Value, Error> {
        seed.deserialize(self)
    }

    fn tuple_variant<V: Visitor<'a>>(self, _: usize, visitor: V) -> Result<V::Value, Error> {
        self.deserialize_seq(visitor)
    }

    fn struct_variant<V: Visitor<'a>>(
        self,
        fields: &'static [&'static str],
        visitor: V,
    ) -> Result<V::Value, Error> {
        let name = if let Step::Member(name) = self.step { name } else { "" };
        self.structure(name, fields, visitor)
    }
}
