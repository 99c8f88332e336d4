//! How the values of each type are spelt.

use std::ops::RangeInclusive;

use serde_json::{Map, Value as Json, json};
use uclass_core::{Kind, PropertyInfo, TypeInfo, VariantInfo};

use super::{Schema, closed, described, refer, requiring, table_of, variations};
use crate::text::escape;

type Range = Option<RangeInclusive<f64>>;

impl Schema<'_> {
    /// The schema of a property or member under its name, and then under each former name.
    pub(super) fn member<'p>(&mut self, member: &'p PropertyInfo) -> Vec<(&'p str, Json)> {
        let schema = self.value(member.ty(), member.range());
        let former = format!("A former name of `{}`.", member.name());
        let aliases = member.aliases().iter().map(|&it| (it, described(schema.clone(), &former)));
        [(member.name(), described(schema.clone(), member.doc()))]
            .into_iter()
            .chain(aliases)
            .collect()
    }

    /// `range` bounds a number, or the numbers in a container.
    fn value(&mut self, ty: &'static TypeInfo, range: Range) -> Json {
        match ty.kind() {
            Kind::Bool => json!({ "type": "boolean" }),
            Kind::Int { min, max } => integer(min, max, range),
            Kind::F32 | Kind::F64 => float(range),
            Kind::Char => json!({ "type": "string", "minLength": 1, "maxLength": 1 }),
            Kind::String if ty.is_duration() => {
                json!({ "type": ["string", "number"], "minimum": 0 })
            }
            Kind::String | Kind::Name | Kind::Soft(_) => json!({ "type": "string" }),
            Kind::Class(base) => self.class_name(base),
            Kind::Obj(_) | Kind::Weak(_) => json!({ "anyOf": [refer("reference"), refer("none")] }),
            Kind::Option(inner) => {
                let some = self.value(inner, range);
                let some = if can_be_none(inner) { whole_tuple([some]) } else { some };
                json!({ "anyOf": [some, refer("none")] })
            }
            Kind::Array(item, len) => {
                json!({ "type": "array", "items": self.value(item, range), "maxItems": len })
            }
            Kind::List(item) | Kind::Set(item) => {
                json!({ "type": "array", "items": self.value(item, range) })
            }
            Kind::Map(key, value) => {
                let value = self.value(value, range);
                let pair = whole_tuple([self.value(key, None), value.clone()]);
                json!({ "anyOf": [table_of(value), { "type": "array", "items": pair }] })
            }
            Kind::Struct(fields) if ty.is_positional() => {
                let items = fields.iter().map(|field| self.value(field.ty(), range.clone()));
                let mut list = tuple(items.collect());
                list["minItems"] = fields.len().into();
                json!({ "anyOf": [list, self.fields(fields)] })
            }
            Kind::Struct(fields) => self.named(ty, fields.as_ptr().addr(), |it| it.fields(fields)),
            Kind::Enum(variants) => {
                self.named(ty, variants.as_ptr().addr(), |it| it.variants(variants))
            }
            // Only the type's own code can tell what a `Freeform` may hold.
            _ => json!({}),
        }
    }

    /// Refers to the definition of a type, which may contain itself.
    fn named(
        &mut self,
        ty: &TypeInfo,
        members: usize,
        make: impl FnOnce(&mut Self) -> Json,
    ) -> Json {
        let (key, wish) = ((ty.name(), members), format!("type.{}", ty.name()));
        if !self.types.contains_key(&key) {
            let name = self.reserve(&wish);
            self.types.insert(key.clone(), name.clone());
            let schema = make(self);
            // The compiler may leave several copies of one description.
            let mut earlier = variations(&wish).take_while(|it| *it != name);
            match earlier.find(|it| self.definitions.get(it) == Some(&schema)) {
                Some(same) => {
                    self.definitions.remove(&name);
                    self.types.insert(key.clone(), same);
                }
                None => self.definitions[&name] = schema,
            }
        }
        refer(&self.types[&key])
    }

    fn fields(&mut self, fields: &[PropertyInfo]) -> Json {
        let mut members: Vec<_> = fields.iter().map(|field| self.member(field)).collect();
        let names = || fields.iter().map(PropertyInfo::name);
        if is_newtype(names()) {
            return members.remove(0).remove(0).1;
        }
        let items: Vec<_> = members.iter().map(|member| member[0].1.clone()).collect();
        // Own names come last, so that they win over former ones.
        let formers = members.iter().flat_map(|member| &member[1..]);
        let all = formers.chain(members.iter().map(|member| &member[0]));
        let table =
            closed(all.map(|(name, it)| (escape(name).into(), it.clone())).collect::<Map<_, _>>());
        if is_tuple(names()) { json!({ "anyOf": [tuple(items), table] }) } else { table }
    }

    fn variants(&mut self, variants: &[VariantInfo]) -> Json {
        let mut spellings = Vec::new();
        for variant in variants {
            let fields = (!variant.fields().is_empty()).then(|| self.fields(variant.fields()));
            let former = format!("A former name of `{}`.", variant.name());
            let aliases = variant.aliases().iter().map(|&alias| (alias, former.as_str()));
            for (name, doc) in [(variant.name(), variant.doc())].into_iter().chain(aliases) {
                spellings.push(described(json!({ "const": name }), doc));
                if let Some(fields) = &fields {
                    let key = &*escape(name);
                    let table = closed(json!({ key: described(fields.clone(), doc) }));
                    spellings.push(requiring(table, key));
                }
            }
        }
        if spellings.is_empty() { json!({ "not": {} }) } else { json!({ "anyOf": spellings }) }
    }
}

fn integer(min: i128, max: i128, range: Range) -> Json {
    let (least, greatest) = range.map_or((min, max), |range| {
        (min.max(range.start().ceil() as i128), max.min(range.end().floor() as i128))
    });
    let mut number = json!({ "type": "integer" });
    let mut is_wide = false;
    for (key, bound) in [("minimum", least), ("maximum", greatest)] {
        match i64::try_from(bound) {
            Ok(bound) => number[key] = bound.into(),
            Err(_) => is_wide = true,
        }
    }
    let pattern = if least < 0 { "^-?[0-9]{19,}$" } else { "^[0-9]{19,}$" };
    if is_wide {
        json!({ "anyOf": [number, { "type": "string", "pattern": pattern }] })
    } else {
        number
    }
}

fn float(range: Range) -> Json {
    let mut number = json!({ "type": "number" });
    if let Some(range) = range {
        let bounds = [("minimum", *range.start()), ("maximum", *range.end())];
        for (key, bound) in bounds.into_iter().filter(|(_, bound)| bound.is_finite()) {
            number[key] = bound.into();
        }
    }
    json!({ "anyOf": [number, { "type": "string", "pattern": "^nan:0x[0-9a-fA-F]+$" }] })
}

fn tuple(items: Vec<Json>) -> Json {
    json!({ "type": "array", "maxItems": items.len(), "items": items })
}

fn whole_tuple<const N: usize>(items: [Json; N]) -> Json {
    let mut tuple = tuple(items.into());
    tuple["minItems"] = N.into();
    tuple
}

fn is_newtype<'a>(names: impl Iterator<Item = &'a str>) -> bool {
    names.eq(["0"])
}

fn is_tuple<'a>(names: impl Iterator<Item = &'a str>) -> bool {
    let mut names = names.enumerate().peekable();
    names.peek().is_some() && names.all(|(at, name)| name.parse() == Ok(at))
}

fn can_be_none(ty: &TypeInfo) -> bool {
    match ty.kind() {
        Kind::Option(_) | Kind::Freeform => true,
        Kind::Struct([only]) if only.name() == "0" => can_be_none(only.ty()),
        _ => false,
    }
}
