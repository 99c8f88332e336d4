//! Telling a template from another that has its path in another store.
//!
//! A fingerprint covers the template's subobjects, and the values that it and the templates behind it
//! override. Class defaults are left out and first names are used, so that it outlasts a change of
//! config, a new property and a rename.

use std::collections::{HashMap, HashSet};
use std::iter::successors;

use uclass_core::extend::{Content, Fields, Member, Scalar, View};
use uclass_core::{ClassInfo, Error, Obj, Objects};

use crate::spelling;

/// The fingerprints worked out so far, since many objects of a tree share a template.
#[derive(Default)]
pub(super) struct Fingerprints(HashMap<Obj, String>);

impl Fingerprints {
    /// It is empty for a class default object and what is inside one, whose paths are the same everywhere.
    pub(super) fn of(&mut self, objects: &Objects, template: Obj) -> Result<&str, String> {
        if !self.0.contains_key(&template) && !is_class_default(objects, template) {
            let digest =
                Digester { objects, template }.tree().map_err(|error| error.to_string())?;
            self.0.insert(template, format!("{digest:016x}"));
        }
        Ok(self.0.get(&template).map_or("", String::as_str))
    }
}

fn is_class_default(objects: &Objects, object: Obj) -> bool {
    successors(Some(object), |&inner| objects.outer(inner))
        .any(|outer| objects.class_info_of(outer).and_then(ClassInfo::existing_cdo) == Some(outer))
}

struct Digester<'a> {
    objects: &'a Objects,
    template: Obj,
}

impl Digester<'_> {
    fn tree(&self) -> Result<u64, Error> {
        let objects = self.objects;
        let (mut digests, mut waiting) = (Vec::new(), vec![self.template]);
        while let Some(object) = waiting.pop() {
            waiting
                .extend(objects.subobjects(object).filter(|&inner| !objects.is_transient(inner)));
            let Some(class) = objects.class_info_of(object) else { continue };
            let class_name = first_name(class.name(), class.aliases());
            let class_name = class_name.rsplit('.').next().unwrap_or(class_name);
            digests.push(ordered([self.place(object), text(class_name), self.own(object, class)?]));
        }
        Ok(unordered(digests))
    }

    /// Of the values that do not come from a class.
    fn own(&self, object: Obj, class: &ClassInfo) -> Result<u64, Error> {
        let objects = self.objects;
        let mut overridden = HashSet::new();
        let sources = successors(Some(object), |&source| objects.archetype(source));
        for source in sources.take_while(|&source| !is_class_default(objects, source)) {
            overridden.extend(objects.overrides(source)?.into_iter().map(|own| own.path));
        }
        let (members, mut digests) = (Member::all(class), Vec::new());
        let mut waiting: Vec<_> =
            members.iter().map(|member| (member, member.name.clone(), 0)).collect();
        while let Some((member, path, outer)) = waiting.pop() {
            let name = ordered([outer, text(first_name(&member.name, member.info.aliases()))]);
            if overridden.contains(&path) {
                digests.push(ordered([name, self.value(objects.view(object, &member.path)?)]));
            }
            let inner = member.members.iter().flatten();
            waiting.extend(inner.map(|inner| (inner, format!("{path}.{}", inner.name), name)));
        }
        Ok(unordered(digests))
    }

    /// Of the way to an object from the template, or from the top if it is outside.
    fn place(&self, object: Obj) -> u64 {
        let objects = self.objects;
        let way = successors(Some(object), |&inner| objects.outer(inner));
        ordered(way.take_while(|&step| step != self.template).map(|step| {
            match (objects.former_names(step).last(), objects.object_name(step)) {
                (Some(first), _) => text(first),
                (None, name) => name.map_or(0, text),
            }
        }))
    }

    fn value(&self, view: View<'_>) -> u64 {
        match view.read() {
            Content::Scalar(scalar) => self.scalar(scalar),
            Content::Option(content) => ordered(content.map(|content| self.value(content))),
            Content::List(items) => ordered(items.iter().map(|item| self.value(item))),
            Content::Set(entries) => unordered(entries.sorted().map(|(key, _)| self.value(key))),
            Content::Map(entries) => unordered(
                entries.sorted().map(|(key, value)| ordered([self.value(key), self.value(value)])),
            ),
            Content::Struct(fields) => self.fields(fields),
            Content::Variant(_, variant, fields) => {
                ordered([text(first_name(variant.name(), variant.aliases())), self.fields(fields)])
            }
            Content::Adapted(proxy) => self.value(proxy.view()),
            _ => 0,
        }
    }

    fn fields(&self, fields: Fields<'_>) -> u64 {
        let saved = fields.iter().filter(|(info, _)| info.ty().is_saved());
        unordered(saved.map(|(info, view)| {
            ordered([text(first_name(info.name(), info.aliases())), self.value(view)])
        }))
    }

    fn scalar(&self, scalar: Scalar<'_>) -> u64 {
        match scalar {
            Scalar::Text(given) => text(given),
            Scalar::Bool(flag) => flag.into(),
            Scalar::Int(int) => text(int),
            Scalar::F32(float) => text(spelling::spell_f32(float)),
            Scalar::F64(float) => text(spelling::spell_f64(float)),
            Scalar::Char(char) => char.into(),
            Scalar::Name(name) => text(name),
            Scalar::Class(class) => text(class),
            Scalar::Ref(target) if target.is_valid(self.objects) => self.place(target),
            Scalar::Freeform(freeform) => freeform.value().map_or(0, text),
            _ => 0,
        }
    }
}

fn first_name<'a>(name: &'a str, aliases: &[&'a str]) -> &'a str {
    aliases.first().copied().unwrap_or(name)
}

/// FNV-1a, since the standard hasher may change between releases of Rust.
fn hash(bytes: impl IntoIterator<Item = u8>) -> u64 {
    let step = |hash: u64, byte| (hash ^ u64::from(byte)).wrapping_mul(0x0100_0000_01b3);
    bytes.into_iter().fold(0xcbf2_9ce4_8422_2325, step)
}

fn text(shown: impl ToString) -> u64 {
    hash(shown.to_string().into_bytes())
}

fn ordered(digests: impl IntoIterator<Item = u64>) -> u64 {
    hash(digests.into_iter().flat_map(u64::to_le_bytes))
}

fn unordered(digests: impl IntoIterator<Item = u64>) -> u64 {
    let mut digests = Vec::from_iter(digests);
    digests.sort_unstable();
    ordered(digests)
}
