//! Values for the properties of known classes.

use std::collections::HashSet;

use uclass_asset::{Data, Reference};
use uclass_core::{Class, Kind, Objects, PropertyInfo, TypeInfo, Value};

use super::classes::Classes;
use super::kept;
use super::line::Assignment;
use super::outline::{Id, Outline};
use crate::excerpt::excerpt;
use crate::value_text::{Collection, Form, Node, Unknown, convert, is_none, is_tuple, read};

/// How many elements a list may skip beyond one for each that it has. It keeps the memory for a file
/// in proportion to its size.
const MAX_SKIPPED: usize = 64;

/// Reads values of the block `from`.
pub(super) struct Reader<'r, 'a> {
    pub(super) objects: &'r Objects,
    pub(super) classes: &'r mut Classes,
    pub(super) outline: &'r Outline<'a>,
    pub(super) from: Id,
}

impl Reader<'_, '_> {
    /// The lines of one property, for a place that holds `current`.
    pub(super) fn data(
        &mut self,
        lines: &[Assignment<'_>],
        ty: &'static TypeInfo,
        current: Option<&Value>,
    ) -> Result<Data, String> {
        let value = match (lines, Collection::of(ty)) {
            ([only], _) if only.index.is_none() => match ty.kind() {
                Kind::String | Kind::Name => read(only.text, ty, current)?,
                _ => convert(&self.node(only, ty)?, ty, current)?,
            },
            (_, None) => return Err(format!("a `{}` is no list, so it takes no index", ty.name())),
            (_, Some(collection)) => {
                let mut builder = collection.builder(current);
                for line in lines {
                    let index = line.index.unwrap_or(0);
                    if matches!(collection, Collection::List(_))
                        && index > 2 * lines.len() + MAX_SKIPPED
                    {
                        return Err(format!("too many elements before {index} are left out"));
                    }
                    let added = builder.add_node(index, &self.node(line, ty)?);
                    added.map_err(|reason| format!("in element {index}: {reason}"))?;
                }
                builder.fill()?;
                builder.finish()
            }
        };
        self.spell(value, ty)
    }

    fn node<'t>(&self, line: &Assignment<'t>, ty: &TypeInfo) -> Result<Node<'t>, String> {
        let mut node = line.value();
        self.resolve(&mut node);
        let is_reference = matches!(ty.kind(), Kind::Obj(_) | Kind::Weak(_));
        if is_reference && node.target.is_none() && !is_none(node.word()) {
            return Err(format!("{} is no object of the file", excerpt(node.word())));
        }
        Ok(node)
    }

    fn resolve(&self, node: &mut Node<'_>) {
        match &mut node.form {
            Form::Group(items) | Form::Call(_, items) => {
                items.iter_mut().for_each(|item| self.resolve(&mut item.value));
            }
            _ => node.target = self.outline.resolve(self.from, node.word()),
        }
    }

    /// As `Data::from_value`, for a value whose references are numbers of blocks and whose tuples may have gaps.
    fn spell(&mut self, value: Value, ty: &'static TypeInfo) -> Result<Data, String> {
        if let Some(unknown) = Unknown::of(&value) {
            return Ok(kept::variant(self.outline, self.from, unknown.source));
        }
        Ok(match (value, ty.kind()) {
            (Value::Int(target), Kind::Obj(class) | Kind::Weak(class)) => {
                self.reference(target as Id, class)?
            }
            (Value::Ref(object), _) if !object.is_null() => {
                return Err("it leaves out a reference of the class's own".into());
            }
            (Value::Text(name), Kind::Class(base)) if !name.is_empty() => {
                self.class(&name, base)?
            }
            (Value::Option(Some(inner)), Kind::Option(ty))
                if matches!(*inner, Value::Option(_)) =>
            {
                Data::List(vec![self.spell(*inner, ty)?])
            }
            (Value::Option(Some(inner)), Kind::Option(ty)) => self.spell(*inner, ty)?,
            (Value::List(items), Kind::Array(ty, _) | Kind::List(ty) | Kind::Set(ty)) => {
                Data::List(
                    items.into_iter().map(|item| self.spell(item, ty)).collect::<Result<_, _>>()?,
                )
            }
            (Value::Map(entries), Kind::Map(key_type, value_type)) => {
                let pair = |(key, value)| {
                    Ok(Data::List(vec![self.spell(key, key_type)?, self.spell(value, value_type)?]))
                };
                Data::List(entries.into_iter().map(pair).collect::<Result<_, String>>()?)
            }
            (Value::Struct(members), Kind::Struct(fields)) => self.members(members, fields)?,
            (Value::Variant(name, members), Kind::Enum(variants)) => {
                match variants
                    .iter()
                    .find(|variant| variant.name() == name)
                    .map(|variant| variant.fields())
                {
                    None | Some([]) => Data::Text(name),
                    Some(fields) => Data::Table([(name, self.members(members, fields)?)].into()),
                }
            }
            (scalar, _) => Data::from_value(&scalar, |_| Reference::default()),
        })
    }

    fn members(
        &mut self,
        mut members: Vec<(String, Value)>,
        fields: &[PropertyInfo],
    ) -> Result<Data, String> {
        let mut spelt = Vec::new();
        for field in fields {
            if let Some(at) = members.iter().position(|(name, _)| name == field.name()) {
                let (name, value) = members.swap_remove(at);
                spelt.push((name, self.spell(value, field.ty())?));
            }
        }
        let mut names = HashSet::new();
        for (name, value) in &members {
            if !names.insert(name) {
                return Err(format!("{} is given twice", excerpt(name)));
            }
            let keep = |part: Unknown| kept::member(self.outline, self.from, name, part.source);
            spelt.extend(Unknown::of(value).map(|part| (name.clone(), keep(part))));
        }
        Ok(match spelt.len() {
            given if given < fields.len() || !is_tuple(fields) => {
                Data::Table(spelt.into_iter().collect())
            }
            1 => spelt.remove(0).1,
            _ => Data::List(spelt.into_iter().map(|(_, data)| data).collect()),
        })
    }

    fn reference(&self, target: Id, class: Class) -> Result<Data, String> {
        let block = &self.outline.blocks[target];
        match block.derives_from(self.objects, class) {
            true => Ok(self.outline.reference_to(target)),
            false => Err(format!("{} is no `{class}`", excerpt(&block.entry.name))),
        }
    }

    fn class(&mut self, name: &str, base: Class) -> Result<Data, String> {
        let class =
            self.classes.find(self.objects, name).and_then(|class| self.objects.class_info(class));
        let class = class.filter(|class| class.is_a(base));
        let class = class.ok_or_else(|| format!("{} is no known `{base}` class", excerpt(name)))?;
        Ok(Data::Text(class.qualified_name().into()))
    }
}
