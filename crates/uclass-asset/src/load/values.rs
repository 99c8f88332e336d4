//! Giving an object the values of its entry.

use std::fmt::Write;

use uclass_core::extend::{LeafSet, Member};
use uclass_core::{Obj, Value};

use super::faults::Faults;
use super::files::Entry;
use super::resolver::{Resolver, Scope};
use super::shortcuts::Shortcuts;
use super::versions::Migrations;
use crate::builder::Builder;
use crate::document::{Key, Keys, keys};
use crate::hash::HashMap;
use crate::plan::{Plan, Plans, is_transient};
use crate::typed::{Note, Reading};
use crate::unknown::{AnchoredData, KeptValue};
use crate::{Data, Severity, UnknownData, Values};

pub(super) struct Filler<'a> {
    resolver: &'a Resolver<'a>,
    plans: &'a Plans,
    faults: &'a Faults,
    shortcuts: Shortcuts<'a>,
}

/// What an entry's values come to, before any of that is written.
#[derive(Default)]
struct Outcome {
    /// Each leaf with its value and its place in the entry.
    writes: Vec<(usize, Value, Keys)>,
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

/// In each method `root` is where relative paths start.
impl<'a> Filler<'a> {
    pub(super) fn new(resolver: &'a Resolver, plans: &'a Plans, faults: &'a Faults) -> Self {
        Filler { resolver, plans, faults, shortcuts: Shortcuts::new(resolver) }
    }

    /// Sets and pins the entry's values. It returns `false` if one names something that the load has
    /// yet to make; then nothing is reported, and it has to be called again.
    pub(super) fn fill(
        &mut self,
        builder: &mut Builder,
        entry: Entry,
        object: Obj,
        root: Obj,
    ) -> bool {
        let (objects, packed, redirects) =
            (builder.objects(), entry.packed(), &self.resolver.redirects);
        let Some(plan) = self.plans.of(objects, object) else { return true };
        let has_versions = !entry.details().versions.is_empty();
        if has_versions && !UnknownData::is_placeholder(objects, object) {
            Migrations::check_names(objects, entry, redirects, self.faults);
        }
        let migrations = match has_versions || !plan.versions.is_empty() {
            true => Migrations::of(objects, entry, &plan, redirects, self.faults),
            false => Migrations::default(),
        };
        let mut pins = LeafSet::default();
        let values = if !migrations.is_empty() {
            packed.values(entry.node).values()
        } else if let Some(rest) =
            self.shortcuts.take(builder, entry, (object, &plan), root, &mut pins)
        {
            rest
        } else if packed.values_key(entry.node) == "defaults" {
            Values::new()
        } else {
            builder.pin(object, pins);
            return true;
        };
        let Some(values) = self.faults.check(entry, migrations.apply(values)) else { return true };
        let outcome = self.read_values(builder, entry, (object, &plan), root, values);
        self.write_values(builder, entry, object, outcome, pins)
    }

    /// Reports what would be wrong with a save game's values in an object like `model`, and sets none.
    pub(super) fn check_saved(
        &self,
        builder: &mut Builder,
        entry: Entry,
        object: Obj,
        model: Obj,
        root: Obj,
    ) {
        let Some(Outcome { writes, mut notes, .. }) =
            self.read_saved(builder, entry, object, root, false)
        else {
            return;
        };
        for (leaf, value, keys) in writes {
            if let Err(message) = builder.check_leaf(model, leaf, &value) {
                notes.push(Note { severity: Severity::Error, keys, message });
            }
        }
        self.report_notes(entry, notes);
    }

    /// Sets a save game's values for the hooks of a new object to see. It pins, keeps and reports
    /// nothing. Except in the root, it skips the properties that name an object yet to be made.
    pub(super) fn preview_saved(
        &self,
        builder: &mut Builder,
        entry: Entry,
        object: Obj,
        root: Obj,
    ) {
        let outcome = self.read_saved(builder, entry, object, root, entry.node != 0);
        for (leaf, value, _) in outcome.into_iter().flat_map(|outcome| outcome.writes) {
            _ = builder.set_leaf(object, leaf, &value);
        }
    }

    /// As `fill` for a save game, whose paths only the resolver can follow.
    pub(super) fn fill_saved(&self, builder: &mut Builder, entry: Entry, object: Obj, root: Obj) {
        if let Some(outcome) = self.read_saved(builder, entry, object, root, false) {
            self.write_values(builder, entry, object, outcome, LeafSet::default());
        }
    }

    fn read_saved(
        &self,
        builder: &mut Builder,
        entry: Entry,
        object: Obj,
        root: Obj,
        skips_pending: bool,
    ) -> Option<Outcome> {
        let objects = builder.objects();
        let plan = self.plans.of(objects, object)?;
        let migrations =
            Migrations::of(objects, entry, &plan, &self.resolver.redirects, self.faults);
        let mut values = self
            .faults
            .check(entry, migrations.apply(entry.packed().values(entry.node).values()))?;
        let scope = self.resolver.scope(objects, entry.file, root);
        values.retain(|_, data| !(skips_pending && scope.is_pending(data)));
        Some(self.read_values(builder, entry, (object, &plan), root, values))
    }

    /// Converts `values`, and for a class the defaults of its properties. It changes nothing in the
    /// object.
    fn read_values(
        &self,
        builder: &mut Builder<'_>,
        entry: Entry,
        (object, plan): (Obj, &Plan),
        root: Obj,
        mut values: Values,
    ) -> Outcome {
        let packed = entry.packed();
        let class = packed.class_position(entry.node).map(|position| &packed.classes[position].0);
        let declared = class.map_or(&[][..], |class| &class.properties);
        let mut defaults: Vec<_> =
            declared.iter().filter_map(|it| Some((&it.name, it.default.clone()?))).collect();
        for data in values.values_mut().chain(defaults.iter_mut().map(|it| &mut it.1)) {
            data.for_each_reference(&mut |it| {
                self.resolver.build_cdo(builder, entry.file, &it.path)
            });
        }
        let (objects, mut outcome) = (builder.objects(), Outcome::default());
        let Some(class) = objects.class_info_of(object) else { return outcome };
        let scope = self.resolver.scope(objects, entry.file, root);
        let mut reader = PartReader {
            scope: &scope,
            reading: Reading::new(&scope),
            outcome: &mut outcome,
            path: Vec::new(),
        };
        for (name, data) in &defaults {
            reader.reading.keys = keys(&["properties", name, "default"]);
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
            reader.reading.keys = keys(&[packed.values_key(entry.node), &name]);
            let mut known = self.resolver.redirects.property_names(objects, class, &name);
            let part = known.find_map(|it| Member::position(class, it)).map(|it| &plan.parts[it]);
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

    fn write_values(
        &self,
        builder: &mut Builder<'_>,
        entry: Entry,
        object: Obj,
        Outcome { writes, kept, mut notes, is_pending }: Outcome,
        mut pins: LeafSet,
    ) -> bool {
        for (leaf, value, keys) in writes {
            match builder.set_leaf(object, leaf, &value) {
                Ok(()) => pins.set(leaf, true),
                Err(message) => notes.push(Note { severity: Severity::Error, keys, message }),
            }
        }
        builder.pin(object, pins);
        if is_pending {
            return false;
        }
        self.report_notes(entry, notes);
        if !kept.is_empty() {
            let as_loaded = |(value, leaf): (KeptValue, Option<usize>)| KeptValue {
                loaded: leaf.map(|leaf| AnchoredData::of(builder.objects(), object, leaf)),
                ..value
            };
            let values: Vec<_> = kept.into_iter().map(as_loaded).collect();
            self.faults
                .check(entry, UnknownData::keep(builder, object, |it| it.values.extend(values)));
        }
        true
    }

    fn report_notes(&self, entry: Entry, notes: Vec<Note>) {
        for Note { severity, keys, message } in notes {
            let path = entry.path();
            let message = format!("{path}, `{}`: {message}", property_path(&keys));
            self.faults.report_in(severity, entry.file, [path.keys(), keys].concat(), message);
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
    fn part(&mut self, part: &Member, data: &Data) {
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

    fn members(&mut self, part: &Member, members: &[Member], data: &Data) {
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
        self.outcome.kept.push((
            KeptValue { path, written: self.scope.anchor(data.clone()), loaded: None },
            leaf,
        ));
    }
}
