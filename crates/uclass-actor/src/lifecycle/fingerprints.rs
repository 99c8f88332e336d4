//! What an editor notes about a construction, in the actor's `construction`.
//!
//! A file holds the values of constructed components, and a load pins them all. Without more, nothing
//! could tell which came from `on_construction` and which are edits. So the note has a hash of each
//! value as it was constructed, after one of the template that it was constructed from. A value that
//! differs is an edit, whether an editor made it or someone typed it into the file.
//!
//! Files keep these hashes, so how they are computed must not change.

use indexmap::IndexSet;
use uclass_core::{Obj, Objects, PropertyFlags, Value};

use super::construction::constructed;
use super::{actor_state, actor_state_mut};
use crate::world::world_state;
use crate::{Actor, Level, World, WorldKind};

pub(super) fn is_editor(objects: &Objects, world: Obj<World>) -> bool {
    world_state(objects, world).is_some_and(|state| state.kind == WorldKind::Editor)
}

/// Notes the construction that the actor has just had, if that was in an editor.
pub(super) fn record(objects: &mut Objects, actor: Obj<Actor>, world: Obj<World>) {
    if !is_editor(objects, world) || !actor.is_valid(objects) {
        return;
    }
    let mut hashes = vec![of_template(objects, actor)];
    for component in constructed(objects, actor).into_iter().map(Obj::upcast) {
        for overridden in objects.overrides(component).unwrap_or_default() {
            let Ok(value) = objects.get_value(component, &overridden.path) else { continue };
            hashes.push(of_value(objects, actor, component, &overridden.path, &value));
        }
    }
    objects[actor].construction = hashes.join(" ");
    if let Some(state) = actor_state_mut(objects, actor) {
        state.record.extras_mut().construction = hashes.join(" ");
    }
}

/// Whether the actor has a note, and its template has changed since.
pub(super) fn is_outdated(objects: &Objects, actor: Obj<Actor>) -> bool {
    let noted = objects.get(actor).and_then(|actor| actor.construction.split_whitespace().next());
    noted.is_some_and(|noted| noted != of_template(objects, actor))
}

/// The hashes of the constructed values that a load may have pinned. After a construction in this
/// process there are none, and even a pin of the constructed value is an edit.
pub(super) fn of_loaded_values(objects: &Objects, actor: Obj<Actor>) -> IndexSet<&str> {
    let own = actor_state(objects, actor).and_then(|state| state.record.extras.as_ref());
    let note = &objects[actor].construction;
    let is_loaded = own.is_none_or(|own| own.construction != *note);
    note.split_whitespace().skip(1).filter(|_| is_loaded).collect()
}

pub(super) fn of_value(
    objects: &Objects,
    actor: Obj<Actor>,
    component: Obj,
    path: &str,
    value: &Value,
) -> String {
    let mut hash = Fingerprint::new(objects, actor.upcast());
    hash.add_object(component);
    hash.add(path);
    hash.add_value(value);
    hash.finish()
}

fn of_template(objects: &Objects, actor: Obj<Actor>) -> String {
    let template = objects.archetype(actor).unwrap_or_default();
    let (mut hash, mut left) = (Fingerprint::new(objects, template), vec![template]);
    while let Some(object) = left.pop() {
        let Some(class) = objects.class_info_of(object) else { continue };
        hash.add_object(object);
        hash.add(class.qualified_name());
        let lasting = class
            .property_link()
            .filter(|property| !property.flags().contains(PropertyFlags::TRANSIENT));
        for property in lasting {
            hash.add(property.name());
            objects
                .get_value(object, property.name())
                .iter()
                .for_each(|value| hash.add_value(value));
        }
        left.extend(objects.subobjects(object));
    }
    hash.finish()
}

/// A 64-bit FNV-1a hash, which is the same in every process.
struct Fingerprint<'a> {
    objects: &'a Objects,
    /// The names of this object and of its outers are left out, since they change nothing inside it.
    top: Obj,
    state: u64,
}

impl Fingerprint<'_> {
    fn new(objects: &Objects, top: Obj) -> Fingerprint<'_> {
        Fingerprint { objects, top, state: 0xcbf2_9ce4_8422_2325 }
    }

    fn add(&mut self, bytes: impl AsRef<[u8]>) {
        // The last byte parts this from what follows.
        for &byte in bytes.as_ref().iter().chain(&[0xff]) {
            self.state = (self.state ^ u64::from(byte)).wrapping_mul(0x100_0000_01b3);
        }
    }

    fn add_object(&mut self, object: Obj) {
        let (objects, top) = (self.objects, self.top);
        self.add([u8::from(object == top)]);
        std::iter::successors(Some(object), |&inner| objects.outer(inner))
            .take_while(|&inner| inner != top && inner.cast::<Level>(objects).is_none())
            .filter_map(|inner| objects.name(inner))
            .for_each(|name| self.add(name.to_string()));
    }

    fn add_value(&mut self, value: &Value) {
        match value {
            Value::Bool(flag) => self.add([u8::from(*flag)]),
            Value::Int(number) => self.add(number.to_le_bytes()),
            Value::F32(number) => self.add(number.to_le_bytes()),
            Value::F64(number) => self.add(number.to_le_bytes()),
            Value::Text(text) => self.add(text),
            Value::Ref(object) => self.add_object(*object),
            Value::Option(content) => content.iter().for_each(|content| self.add_value(content)),
            Value::List(items) => items.iter().for_each(|item| self.add_value(item)),
            Value::Map(entries) => entries.iter().for_each(|(key, value)| {
                self.add_value(key);
                self.add_value(value);
            }),
            Value::Struct(members) => self.add_members("", members),
            Value::Variant(name, members) => self.add_members(name, members),
            _ => self.add(format!("{value:?}")),
        }
        self.add("");
    }

    fn add_members(&mut self, variant: &str, members: &[(String, Value)]) {
        self.add(variant);
        for (name, member) in members {
            self.add(name);
            self.add_value(member);
        }
    }

    fn finish(self) -> String {
        format!("{:08x}", (self.state ^ self.state >> 32) as u32)
    }
}
