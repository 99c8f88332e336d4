//! Bringing a tree up to date with a value, which stamps the parts that differ.

use std::collections::BTreeMap;

use uclass_core::extend::{Content, Entries, Fields, Items, Scalar, View, WeakValue};
use uclass_core::{Kind, Obj, Objects};

use super::shapes::{BYTES_IN_A_LEAF, Sequence, integer_len, steps};
use super::{Node, Tick, patch};
use crate::bytes::Put;
use crate::directory::Reference;
use crate::schema::file_of_class;

pub(crate) struct Capture<'a> {
    pub(crate) objects: &'a Objects,
    pub(crate) now: Tick,
    /// What floats are rounded to.
    pub(crate) step: Option<f64>,
    /// Names a reference that is not null.
    pub(crate) name: &'a mut dyn FnMut(Obj) -> Reference,
}

impl Capture<'_> {
    #[inline]
    pub(crate) fn value(&mut self, node: &mut Node, view: View<'_>) {
        match view.as_number() {
            Some(Scalar::F32(value)) if self.step.is_none() => {
                node.set_leaf(&value.to_le_bytes(), self.now)
            }
            _ => self.content(node, view),
        }
    }

    fn content(&mut self, node: &mut Node, view: View<'_>) {
        match view.read() {
            Content::Scalar(scalar) => self.scalar(node, scalar, view),
            Content::Option(content) => self.list(node, usize::from(content.is_some()), content),
            Content::List(items) => self.sequence(node, items, view.ty().kind()),
            Content::Struct(fields) => self.list(node, saved(fields).count(), saved(fields)),
            Content::Variant(number, _, fields) => self.variant(node, number, fields),
            Content::Set(entries) | Content::Map(entries) if entries.keeps_order() => {
                let pairs = entries.sorted().flat_map(|(key, value)| [key, value]);
                self.list(node, entries.len() * 2, pairs);
            }
            Content::Set(entries) | Content::Map(entries) => self.table(node, entries),
            Content::Adapted(proxy) => self.value(node, proxy.view()),
            _ => {}
        }
    }

    pub(crate) fn list<'v>(
        &mut self,
        node: &mut Node,
        len: usize,
        views: impl IntoIterator<Item = View<'v>>,
    ) {
        node.update_list(len, self.now, |items| {
            items.iter_mut().zip(views).for_each(|(item, view)| self.value(item, view));
        });
    }

    fn scalar(&mut self, node: &mut Node, scalar: Scalar<'_>, view: View<'_>) {
        let now = self.now;
        match (scalar, self.step) {
            (Scalar::Bool(value), _) => node.set_leaf(&[value.into()], now),
            (Scalar::Char(value), _) => self.integer(node, u32::from(value).into(), false),
            (Scalar::Int(value), _) => {
                self.integer(node, value, matches!(view.ty().kind(), Kind::Int { min: ..0, .. }));
            }
            (Scalar::F32(value), Some(step)) => self.quantized(node, value.into(), step),
            (Scalar::F64(value), Some(step)) => self.quantized(node, value, step),
            (Scalar::F32(value), None) => node.set_leaf(&value.to_le_bytes(), now),
            (Scalar::F64(value), None) => node.set_leaf(&value.to_le_bytes(), now),
            (Scalar::Text(text), _) => node.set_leaf(text.as_bytes(), now),
            (Scalar::Name(name), _) => node.set_leaf(name.to_string().as_bytes(), now),
            (Scalar::Ref(object), _) if object.is_null() => node.set_leaf(&[0], now),
            (Scalar::Ref(object), _) => node.set_leaf(&(self.name)(object).to_bytes(), now),
            (Scalar::Class(class), _) => {
                let mut bytes = Vec::new();
                if let Some(class) = class.info(self.objects) {
                    bytes.text(class.qualified_name());
                    bytes.text(file_of_class(self.objects, class));
                }
                node.set_leaf(&bytes, now);
            }
            (Scalar::Freeform(freeform), _) => {
                self.value(
                    node,
                    View::of(&freeform.value().map(WeakValue::new).unwrap_or_default()),
                );
            }
            _ => {}
        }
    }

    fn integer(&self, node: &mut Node, value: i128, is_signed: bool) {
        node.set_leaf(&value.to_le_bytes()[..integer_len(value, is_signed)], self.now);
    }

    fn quantized(&self, node: &mut Node, value: f64, step: f64) {
        match steps(value, step) {
            Some(steps) => self.integer(node, steps.into(), true),
            None => node.set_leaf(&value.to_le_bytes(), self.now),
        }
    }

    fn sequence(&mut self, node: &mut Node, items: Items<'_>, kind: Kind) {
        let now = self.now;
        match Sequence::of(kind, self.step) {
            Sequence::Items => self.list(node, items.len(), items.iter()),
            Sequence::Vector => {
                let mut bytes = [[0; 4]; 4];
                let floats = items.as_bytes().unwrap_or_default().as_chunks().0;
                for (room, &float) in bytes.iter_mut().zip(floats) {
                    *room = u32::from_ne_bytes(float).to_le_bytes();
                }
                node.set_leaf(bytes[..floats.len()].as_flattened(), now);
            }
            Sequence::Bytes => {
                let gathered: Vec<u8>;
                let bytes = if let Some(bytes) = items.as_bytes() {
                    bytes
                } else {
                    gathered = items.iter().filter_map(View::downcast).copied().collect();
                    &gathered
                };
                let chunks = bytes.chunks(BYTES_IN_A_LEAF);
                node.update_list(chunks.len(), now, |leaves| {
                    leaves
                        .iter_mut()
                        .zip(chunks)
                        .for_each(|(leaf, chunk)| leaf.set_leaf(chunk, now));
                });
            }
        }
    }

    fn variant(&mut self, node: &mut Node, number: usize, fields: Fields<'_>) {
        match saved(fields).count() {
            0 => self.integer(node, number as i128, false),
            count => node.update_list(1 + count, self.now, |items| {
                self.integer(&mut items[0], number as i128, false);
                items[1..]
                    .iter_mut()
                    .zip(saved(fields))
                    .for_each(|(item, view)| self.value(item, view));
            }),
        }
    }

    fn table(&mut self, node: &mut Node, entries: Entries<'_>) {
        // Keys that were rounded could fall together.
        let (now, step) = (self.now, self.step.take());
        let mut values = BTreeMap::new();
        entries.for_each(|key, value| {
            let mut tree = Node::default();
            self.value(&mut tree, key);
            values.insert(patch::to_key(&tree), value);
        });
        self.step = step;
        node.update_table(now, |table| {
            let mut has_changed = false;
            for (key, &value) in &values {
                let entry = table.entry(key, now);
                self.value(entry, value);
                has_changed |= entry.changed == now;
            }
            table.retain(now, |key| values.contains_key(key)) || has_changed
        });
    }
}

fn saved(fields: Fields<'_>) -> impl Iterator<Item = View<'_>> {
    fields.iter().filter(|(field, _)| field.ty().is_saved()).map(|(_, view)| view)
}
