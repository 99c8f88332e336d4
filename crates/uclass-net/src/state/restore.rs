//! Making a value from a tree, which a peer has sent and so may have any shape.

use std::collections::BTreeMap;

use uclass_core::extend::{FieldsMut, Freeform, OwnedValue, Scalar, ViewMut, WeakValue};
use uclass_core::{Class, Kind, Name, Obj, Objects, PropertyInfo, TypeInfo};

use super::shapes::{Sequence, read_integer};
use super::{Body, Node, patch};
use crate::MAX_VALUE_DEPTH;
use crate::bytes::{Decoded, Reader, malformed, text};
use crate::directory::Reference;
use crate::schema::find_class;

pub(crate) struct Restore<'a> {
    objects: &'a mut Objects,
    find: &'a mut dyn FnMut(&mut Objects, &Reference) -> Option<Obj>,
    /// The tree comes from a client, so it loads no file, adds no name and holds only finite floats.
    is_from_client: bool,
    step: Option<f64>,
    depth: usize,
    /// The first part that was well formed but could not be taken, and so was left as it was.
    pub(crate) refusal: Option<String>,
}

impl<'a> Restore<'a> {
    pub(crate) fn from_server(
        objects: &'a mut Objects,
        step: Option<f64>,
        find: &'a mut dyn FnMut(&mut Objects, &Reference) -> Option<Obj>,
    ) -> Self {
        Restore { objects, find, is_from_client: false, step, depth: 0, refusal: None }
    }

    pub(crate) fn from_client(
        objects: &'a mut Objects,
        find: &'a mut dyn FnMut(&mut Objects, &Reference) -> Option<Obj>,
    ) -> Self {
        Restore { is_from_client: true, ..Restore::from_server(objects, None, find) }
    }

    pub(crate) fn build(&mut self, node: &Node, ty: &'static TypeInfo) -> Decoded<OwnedValue> {
        OwnedValue::build(ty, |target| self.value(node, target))
    }

    pub(crate) fn value(&mut self, node: &Node, target: ViewMut<'_>) -> Decoded {
        // A key of a table is a tree of its own, so the depth of a patch does not bound this one.
        if self.depth > MAX_VALUE_DEPTH {
            return malformed("a value nests too deep");
        }
        self.depth += 1;
        let outcome = self.content(node, target);
        self.depth -= 1;
        outcome
    }

    fn content(&mut self, node: &Node, target: ViewMut<'_>) -> Decoded {
        let ty = target.ty();
        match ty.kind() {
            Kind::Option(_) => match node.items()? {
                [] => Ok(target.set_none()?),
                [content] => target.set_some(|target| self.value(content, target)),
                _ => malformed("an option has several values"),
            },
            Kind::Struct(fields) => {
                target.set_fields(|target| self.fields(node.items()?, fields, target))
            }
            Kind::Enum(variants) => {
                let (number, items) = match &node.body {
                    Body::List { items, .. } if let Some((number, items)) = items.split_first() => {
                        (number, items)
                    }
                    _ => (node, &[][..]),
                };
                let number = usize::try_from(integer(number.leaf()?, false)?).unwrap_or(usize::MAX);
                let Some(variant) = variants.get(number) else {
                    return malformed("an enum has no such variant");
                };
                target.set_variant(number, |target| self.fields(items, variant.fields(), target))
            }
            kind @ (Kind::Array(..) | Kind::List(_)) => self.sequence(node, kind, target),
            Kind::Set(_) | Kind::Map(..) if ty.keeps_order() => {
                let (pairs, []) = node.items()?.as_chunks() else {
                    return malformed("a key has no value");
                };
                target.set_items(|target| {
                    pairs.iter().try_for_each(|[key, value]| {
                        target.insert(|to_key, to_value| {
                            self.value(key, to_key)?;
                            self.value(value, to_value)
                        })
                    })
                })
            }
            Kind::Set(_) | Kind::Map(..) => self.table(node.entries()?, target),
            Kind::Freeform => {
                let value: WeakValue = self.build(node, TypeInfo::of::<WeakValue>())?.into_inner();
                Ok(target.set(Scalar::Freeform(&Freeform::new(value.to_value(self.objects))))?)
            }
            kind => match self.scalar(node.leaf()?, kind)? {
                Some(scalar) => Ok(target.set(scalar)?),
                None => Ok(()),
            },
        }
    }

    fn fields(
        &mut self,
        items: &[Node],
        fields: &[PropertyInfo],
        target: &mut FieldsMut<'_>,
    ) -> Decoded {
        let saved = (0..fields.len()).filter(|&at| fields[at].ty().is_saved());
        if saved.clone().count() != items.len() {
            return malformed("a struct has another number of members");
        }
        saved.zip(items).try_for_each(|(at, item)| self.value(item, target.field(at)))
    }

    fn sequence(&mut self, node: &Node, kind: Kind, target: ViewMut<'_>) -> Decoded {
        let check_len = |found| match kind {
            Kind::Array(_, len) if len != found => malformed("an array has another length"),
            _ => Ok(()),
        };
        target.set_items(|target| match Sequence::of(kind, self.step) {
            Sequence::Items => {
                check_len(node.items()?.len())?;
                node.items()?
                    .iter()
                    .try_for_each(|item| target.push(|target| self.value(item, target)))
            }
            Sequence::Vector => {
                let floats = node.leaf()?.chunks(4);
                check_len(floats.len())?;
                floats.into_iter().try_for_each(|float| {
                    let float = self.float(float, Kind::F32)?;
                    Ok(target.push(|target| target.set(float))?)
                })
            }
            Sequence::Bytes => {
                let leaves = node.items()?.iter().map(Node::leaf);
                let bytes = leaves.collect::<Decoded<Vec<_>>>()?.concat();
                check_len(bytes.len())?;
                if !target.push_bytes(&bytes) {
                    target.push_many(bytes.len(), |at, target| {
                        target.set(Scalar::Int(bytes[at].into()))
                    })?;
                }
                Ok(())
            }
        })
    }

    fn table(&mut self, entries: &BTreeMap<Vec<u8>, Node>, target: ViewMut<'_>) -> Decoded {
        target.set_items(|target| {
            entries.iter().try_for_each(|(key, value)| {
                target.insert(|to_key, to_value| {
                    let step = self.step.take();
                    self.value(&patch::from_key(key)?, to_key)?;
                    self.step = step;
                    self.value(value, to_value)
                })
            })
        })
    }

    /// `None` if it is refused.
    fn scalar<'b>(&mut self, bytes: &'b [u8], kind: Kind) -> Decoded<Option<Scalar<'b>>> {
        Ok(Some(match (kind, bytes) {
            (Kind::Bool, [0 | 1]) => Scalar::Bool(bytes == [1]),
            (Kind::Char, _) => {
                match u32::try_from(integer(bytes, false)?).ok().and_then(char::from_u32) {
                    Some(character) => Scalar::Char(character),
                    None => return malformed("a number is no character"),
                }
            }
            (Kind::Int { min, .. }, _) => Scalar::Int(integer(bytes, min < 0)?),
            (Kind::F32 | Kind::F64, _) => self.float(bytes, kind)?,
            (Kind::Name, _) if self.is_from_client && !Name::is_known(text(bytes)?) => {
                self.refuse("an argument is a name that the server does not have");
                return Ok(None);
            }
            (Kind::Name | Kind::String | Kind::Soft(_), _) => Scalar::Text(text(bytes)?),
            (Kind::Obj(bound) | Kind::Weak(bound), _) => {
                let found = (self.find)(self.objects, &Reference::read(bytes)?);
                let class = found.and_then(|found| self.objects.class_of(found));
                Scalar::Ref(found.filter(|_| self.is_within(class, bound)).unwrap_or_default())
            }
            (Kind::Class(_), []) => Scalar::Class(Class::null()),
            // Each search takes time, and the call is lost anyway.
            (Kind::Class(_), _) if self.is_from_client && self.refusal.is_some() => {
                return Ok(None);
            }
            (Kind::Class(bound), _) => {
                let mut reader = Reader(bytes);
                let (name, file) = (reader.text()?, reader.text()?);
                let class = if self.is_from_client {
                    // A search for a name that is not there would look for similar ones.
                    let mut classes = self.objects.classes();
                    classes.find(|class| class.qualified_name() == name).map(|class| class.class())
                } else {
                    find_class(self.objects, name, file).ok()
                };
                if class.is_none() {
                    self.refuse("a class is not known here");
                }
                Scalar::Class(class.filter(|_| self.is_within(class, bound)).unwrap_or_default())
            }
            _ => return malformed("a value does not fit its type"),
        }))
    }

    fn float(&mut self, bytes: &[u8], kind: Kind) -> Decoded<Scalar<'static>> {
        let is_single = matches!(kind, Kind::F32);
        let sized =
            |value: f64| if is_single { Scalar::F32(value as f32) } else { Scalar::F64(value) };
        let float = match (self.step, bytes.try_into(), bytes.try_into()) {
            (None, Ok(single), _) if is_single => Scalar::F32(f32::from_le_bytes(single)),
            (_, _, Ok(double)) => sized(f64::from_le_bytes(double)),
            (Some(step), ..) => sized(integer(bytes, true)? as f64 * step),
            _ => return malformed("a float has the wrong size"),
        };
        let is_finite = matches!(float, Scalar::F32(value) if value.is_finite())
            || matches!(float, Scalar::F64(value) if value.is_finite());
        if self.is_from_client && !is_finite {
            self.refuse("an argument is not a finite number");
        }
        Ok(float)
    }

    fn is_within(&mut self, class: Option<Class>, bound: Class) -> bool {
        let fits =
            class.and_then(|class| class.info(self.objects)).is_none_or(|class| class.is_a(bound));
        if !fits {
            self.refuse(&format!("an object or a class is no `{bound}`"));
        }
        fits
    }

    fn refuse(&mut self, reason: &str) {
        self.refusal.get_or_insert_with(|| reason.into());
    }
}

fn integer(bytes: &[u8], is_signed: bool) -> Decoded<i128> {
    read_integer(bytes, is_signed).map_or_else(|| malformed("an integer has the wrong size"), Ok)
}
