//! Giving an object the values of its entry.

use std::fmt::Write;

use uclass_core::__private::transfer::{self, Builder, LeafMask, Part};
use uclass_core::{Class, Obj, Objects, Value};

use super::faults::{At, names};
use super::loader::Loader;
use super::lookup::Scope;
use crate::binary::Top;
use crate::diagnostic::{Key, Keys};
use crate::hash::HashMap;
use crate::plan::{Plan, is_transient};
use crate::typed::{Note, Reading};
use crate::unknown::{Held, KeptValue};
use crate::{Data, Severity, UnknownData, Values};

/// What an entry's values come to, before any of that is written.
#[derive(Default)]
pub(super) struct Outcome {
    /// Each leaf with its value and its place in the entry.
    pub(super) writes: Vec<(usize, Value, Keys)>,
    /// Each with its leaf, if a part of it was understood and is in `writes`.
    kept: Vec<(KeptValue, Option<usize>)>,
    notes: Vec<Note>,
    is_pending: bool,
}

struct PartReader<'a> {
    scope: &'a Scope<'a>,
    reading: Reading<'a>,
    outcome: &'a mut Outcome,
    /// The present names of the property and members on the way.
    path: Vec<String>,
}

impl Loader<'_> {
    /// `root` is where relative paths start. It returns `false` if a value names something that the
    /// load has yet to make; then nothing is reported, and it has to be called again.
    pub(super) fn fill(
        &mut self,
        builder: &mut Builder<'_>,
        at: At,
        object: Obj,
        root: Obj,
    ) -> bool {
        let Some(plan) = self.plans.of(builder.objects(), object) else { return true };
        let packed = &self.files[at.file].packed;
        let has_versions =
            packed.nodes[at.node].details.as_ref().is_some_and(|it| !it.versions.is_empty());
        if has_versions && !UnknownData::is_placeholder(builder.objects(), object) {
            self.check_versions(builder.objects(), at);
        }
        let outdated = match has_versions || !plan.versions.is_empty() {
            true => self.outdated(builder.objects(), at, &plan),
            false => Vec::new(),
        };
        let mut pins = LeafMask::default();
        let is_class = packed.values_key(at.node) == "defaults";
        let mut values = if !outdated.is_empty() {
            packed.values(at.node).values()
        } else if let Some(rest) =
            self.take_shortcuts(builder, at, (object, &plan), root, &mut pins)
        {
            rest
        } else if is_class {
            Values::new()
        } else {
            builder.pin(object, pins);
            return true;
        };
        if self.migrate(at, outdated, &mut values).is_none() {
            return true;
        }
        let outcome = self.read_values(builder, at, (object, &plan), root, values);
        self.write_values(builder, at, object, outcome, pins)
    }

    /// Takes the `steps` that `outdated` gives. `None` if one fails.
    #[inline]
    pub(super) fn migrate(
        &mut self,
        at: At,
        steps: Vec<(Class, u32, transfer::Migration)>,
        values: &mut Values,
    ) -> Option<()> {
        steps.into_iter().try_for_each(|(class, from, migrate)| {
            let failed = |fault| format!("cannot bring `{class}` up from version {from}: {fault}");
            self.check(at, migrate(from, values).map_err(failed))
        })
    }

    /// The steps that bring the entry's values up to date, in order.
    pub(super) fn outdated(
        &mut self,
        objects: &Objects,
        at: At,
        plan: &Plan,
    ) -> Vec<(Class, u32, transfer::Migration)> {
        let written =
            self.files[at.file].packed.nodes[at.node].details.iter().flat_map(|it| &it.versions);
        let resolve =
            |(name, &version): (&String, _)| Some((self.version_owner(objects, name)?, version));
        let written: Vec<_> = written.filter_map(resolve).collect();
        let mut steps = Vec::new();
        for &(class, version, migrate) in &plan.versions {
            let from = written.iter().find(|it| it.0 == class).map_or(0, |it| it.1);
            steps.extend((from..version).filter_map(|from| Some((class, from, migrate?))));
        }
        let own = objects.class_info(plan.class);
        for (class, from) in written.into_iter().filter(|it| own.is_some_and(|own| own.is_a(it.0)))
        {
            let version = plan.versions.iter().find(|it| it.0 == class).map_or(0, |it| it.1);
            if from > version {
                let fault = format!(
                    "it is for version {from} of `{class}`, but this program has only {version}"
                );
                self.report(Severity::Error, at, names(["versions"]), fault);
            }
        }
        steps
    }

    /// A misspelt class would leave its values at version 0, to be migrated once too often.
    fn check_versions(&mut self, objects: &Objects, at: At) {
        let details = &self.files[at.file].packed.nodes[at.node].details;
        for name in details.iter().flat_map(|it| it.versions.keys()) {
            if self.version_owner(objects, name).is_none() {
                let fault = format!("it has a version of `{name}`, and there is no such class");
                self.report(Severity::Warning, at, names(["versions", name]), fault);
            }
        }
    }

    fn version_owner(&self, objects: &Objects, name: &str) -> Option<Class> {
        self.redirects.find_class(objects, name).ok().map(|class| class.class())
    }

    /// Converts `values`, and for a class the defaults of its properties. It changes nothing in the
    /// object.
    pub(super) fn read_values(
        &mut self,
        builder: &mut Builder<'_>,
        at: At,
        (object, plan): (Obj, &Plan),
        root: Obj,
        mut values: Values,
    ) -> Outcome {
        let packed = &self.files[at.file].packed;
        let declared = match (packed.values_key(at.node), packed.place(at.node).0) {
            ("defaults", Top::Class(class)) => &packed.classes[class as usize].0.properties[..],
            _ => &[],
        };
        let mut defaults: Vec<_> =
            declared.iter().filter_map(|it| Some((&it.name, it.default.clone()?))).collect();
        for data in values.values_mut().chain(defaults.iter_mut().map(|it| &mut it.1)) {
            data.for_each_reference(&mut |it| self.build_named_cdos(builder, at.file, &it.path));
        }
        let (objects, mut outcome) = (builder.objects(), Outcome::default());
        let Some((_, class)) = transfer::class_key(objects, object) else { return outcome };
        let scope = Scope::new(self, objects, at.file, root);
        let mut reader = PartReader {
            scope: &scope,
            reading: Reading::new(&scope),
            outcome: &mut outcome,
            path: Vec::new(),
        };
        for (name, data) in &defaults {
            reader.reading.keys = names(["properties", name, "default"]);
            let own = plan
                .parts
                .iter()
                .find(|it| it.name == **name && it.info.declared_by() == plan.class);
            own.into_iter().for_each(|part| reader.part(part, data));
        }
        let is_placeholder = UnknownData::is_placeholder(objects, object);
        // A property's own name comes last, so that it wins over a former one.
        let mut values: Vec<_> = values.into_iter().collect();
        values.sort_by_key(|(name, _)| plan.parts.iter().any(|part| part.name == *name));
        let mut spellings = HashMap::default();
        for (name, data) in values {
            reader.reading.keys = names([packed.values_key(at.node), &name]);
            let mut known = self.redirects.property_names(objects, class, &name);
            let part =
                known.find_map(|it| transfer::find_part(class, it)).map(|it| &plan.parts[it]);
            drop(known);
            let fault = match part {
                Some(part) if is_transient(part) => "it is transient, so no file can set it".into(),
                Some(part) => {
                    if let Some(former) = spellings.insert(&part.name, name) {
                        let fault =
                            format!("this replaces the value of its former name `{former}`");
                        reader.reading.note::<()>(Severity::Warning, fault);
                    }
                    reader.part(part, &data);
                    continue;
                }
                None if is_placeholder => String::new(),
                None => {
                    let hint =
                        reader.reading.hint(&name, plan.parts.iter().map(|it| it.name.as_str()));
                    format!("`{}` has no such property{hint}", class.name())
                }
            };
            if !fault.is_empty() {
                reader.reading.note::<()>(Severity::Warning, fault);
            }
            reader.keep(Some(name), &data, None);
        }
        let Reading { is_pending, notes, .. } = reader.reading;
        Outcome { is_pending: is_pending || outcome.is_pending, notes, ..outcome }
    }

    pub(super) fn write_values(
        &mut self,
        builder: &mut Builder<'_>,
        at: At,
        object: Obj,
        Outcome { writes, kept, mut notes, is_pending }: Outcome,
        mut pins: LeafMask,
    ) -> bool {
        for (leaf, value, keys) in writes {
            match builder.set_leaf(object, leaf, &value) {
                Ok(()) => pins.set(leaf, true),
                Err((_, message)) => notes.push(Note { severity: Severity::Error, keys, message }),
            }
        }
        builder.pin(object, pins);
        if is_pending {
            return false;
        }
        self.report_notes(at, notes);
        if !kept.is_empty() {
            let as_loaded = |(value, leaf): (KeptValue, Option<usize>)| KeptValue {
                loaded: leaf.map(|leaf| Held::of(builder.objects(), object, leaf)),
                ..value
            };
            let values: Vec<_> = kept.into_iter().map(as_loaded).collect();
            self.check(at, UnknownData::keep(builder, object, None, |it| it.values.extend(values)));
        }
        true
    }

    /// Reports what `write_values` would, and changes nothing.
    pub(super) fn check_values(
        &mut self,
        builder: &Builder<'_>,
        at: At,
        object: Obj,
        Outcome { writes, mut notes, .. }: Outcome,
    ) {
        for (leaf, value, keys) in writes {
            if let Err((_, message)) = builder.check_leaf(object, leaf, &value) {
                notes.push(Note { severity: Severity::Error, keys, message });
            }
        }
        self.report_notes(at, notes);
    }

    fn report_notes(&mut self, at: At, notes: Vec<Note>) {
        for Note { severity, keys, message } in notes {
            let fault = format!("`{}`: {message}", property_path(&keys));
            let packed = &self.files[at.file].packed;
            let message = format!("{}, {fault}", packed.label(at.node));
            self.report_in(severity, at.file, [packed.keys(at.node), keys].concat(), message);
        }
    }
}

/// `values`, `loadout`, 2, `ammo` as `loadout[2].ammo`.
fn property_path(keys: &[Key]) -> String {
    let mut path = String::new();
    for key in keys.iter().skip(1) {
        _ = match key {
            Key::Name(name) => write!(path, "{}{name}", if path.is_empty() { "" } else { "." }),
            Key::Index(at) => write!(path, "[{at}]"),
        };
    }
    path
}

impl PartReader<'_> {
    fn part(&mut self, part: &Part, data: &Data) {
        self.path.push(part.name.clone());
        match &part.members {
            Some(members) => self.members(part, members, data),
            None => {
                self.reading.is_partial = false;
                let value = self.reading.value(part.info.ty(), data);
                if self.reading.is_partial {
                    self.keep(None, data, value.as_ref().map(|_| part.leaves.start));
                }
                self.outcome
                    .writes
                    .extend(value.map(|it| (part.leaves.start, it, self.reading.keys.clone())));
            }
        }
        self.path.pop();
    }

    fn members(&mut self, part: &Part, members: &[Part], data: &Data) {
        let fields: Vec<_> = members.iter().map(|member| &member.info).collect();
        for member in self.reading.members(part.info.ty(), &fields, data).unwrap_or_default() {
            match (member.field, member.key) {
                (Some(field), key) => {
                    let outside = self.reading.keys.len();
                    self.reading.keys.extend(key);
                    self.part(&members[field], member.data);
                    self.reading.keys.truncate(outside);
                }
                (None, Some(Key::Name(name))) => self.keep(Some(name), member.data, None),
                (None, _) => {}
            }
        }
    }

    fn keep(&mut self, name: Option<String>, data: &Data, leaf: Option<usize>) {
        self.outcome.is_pending |= self.scope.is_pending(data);
        let path = self.path.iter().cloned().chain(name).collect();
        self.outcome
            .kept
            .push((KeptValue { path, written: self.scope.hold(data.clone()), loaded: None }, leaf));
    }
}
