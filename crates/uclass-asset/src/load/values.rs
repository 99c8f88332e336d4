//! Giving an object the values of its entry.

use std::cell::Cell;
use std::fmt::Write;

use uclass_core::extend::{LeafSet, Member, OwnedValue, View};
use uclass_core::{Kind, Obj, Objects};

use super::faults::Faults;
use super::files::Entry;
use super::resolver::{Resolver, Scope};
use super::versions::Migrations;
use crate::binary::Cursor;
use crate::builder::Builder;
use crate::codec::{Decoder, Layout, Note, Plan, Plans, Stage, Unread, is_transient};
use crate::document::{Key, keys};
use crate::hash::HashSet;
use crate::unknown::{self, AnchoredData, KeptValue, PartlyKnownTemplates, Understood, mark};
use crate::{ClassEntry, Data, PropertyEntry, Severity, UnknownData, Values};

pub(super) struct Filler<'a> {
    resolver: &'a Resolver<'a>,
    plans: &'a Plans,
    faults: &'a Faults,
    /// Asked once, since each object needs the answer.
    has_partly_known_templates: Cell<Option<bool>>,
}

/// What an entry's values come to, before any of that is written.
#[derive(Default)]
struct Outcome {
    /// The leaves whose values are staged in the plan.
    leaves: LeafSet,
    unread: Vec<Unread>,
    notes: Vec<Note>,
    /// The properties that name something which the load has yet to make.
    pending: Vec<Option<usize>>,
}

/// In each method `root` is where relative paths start.
impl<'a> Filler<'a> {
    pub(super) fn new(resolver: &'a Resolver, plans: &'a Plans, faults: &'a Faults) -> Self {
        Filler { resolver, plans, faults, has_partly_known_templates: Cell::new(None) }
    }

    /// Sets and pins the entry's values. It returns `false` if one names something that the load has
    /// yet to make; then nothing is reported, and it has to be called again.
    pub(super) fn fill(&self, builder: &mut Builder, entry: Entry, object: Obj, root: Obj) -> bool {
        let Some(plan) = self.plans.of(builder.objects(), object) else { return true };
        // As most entries of a save game are.
        if is_regular(entry, &plan) && entry.packed().values(entry.node).key().is_none() {
            return true;
        }
        let target = (object, &*plan);
        let Some(leaves) = self.read_regular(builder.objects(), entry, target, root) else {
            return self.fill_any(builder, entry, target, root);
        };
        self.commit(builder, entry, target, &leaves);
        self.pin(builder, entry, target, leaves);
        true
    }

    /// As `fill`, for an entry that has something to migrate, report or keep.
    #[inline(never)]
    fn fill_any(
        &self,
        builder: &mut Builder,
        entry: Entry,
        target @ (object, _): (Obj, &Plan),
        root: Obj,
    ) -> bool {
        let mut outcome = Outcome::default();
        self.read(builder, entry, target, root, &mut outcome);
        let Outcome { leaves, unread, notes, pending } = outcome;
        let is_final = pending.is_empty();
        if !notes.is_empty() && is_final {
            self.report(entry, notes);
        }
        self.commit(builder, entry, target, &leaves);
        // What is made from a template meanwhile has to know of its unknown parts.
        if !unread.is_empty() && (is_final || builder.objects().is_template(object)) {
            self.keep(builder, entry, target, root, unread);
        }
        self.pin(builder, entry, target, leaves);
        is_final
    }

    #[inline(always)]
    fn commit(
        &self,
        builder: &mut Builder,
        entry: Entry,
        target @ (object, plan): (Obj, &Plan),
        leaves: &LeafSet,
    ) {
        plan.commit(leaves, builder, object);
        if entry.packed().save_game.is_some() {
            self.faults.check(entry, unknown::note_restored(builder, target, leaves));
        }
    }

    #[inline(always)]
    fn pin(&self, builder: &mut Builder, entry: Entry, target: (Obj, &Plan), leaves: LeafSet) {
        if self.has_partly_known_templates(builder.objects()) {
            self.faults.check(entry, unknown::note_given(builder, target, &leaves));
        }
        builder.pin(target.0, leaves);
    }

    #[inline]
    fn has_partly_known_templates(&self, objects: &Objects) -> bool {
        let known = self.has_partly_known_templates.get();
        let answer = known.unwrap_or_else(|| PartlyKnownTemplates::are_in(objects));
        self.has_partly_known_templates.set(Some(answer));
        answer
    }

    /// Keeps what was not understood. To be called once the object has its values.
    #[cold]
    fn keep(
        &self,
        builder: &mut Builder,
        entry: Entry,
        target @ (object, _): (Obj, &Plan),
        root: Obj,
        mut unread: Vec<Unread>,
    ) {
        // Spelling the value would keep its names, and a load with an error has no use for it.
        if self.faults.has_errors() && !entry.file.is_former() {
            unread.iter_mut().for_each(|unread| unread.leaf = None);
        }
        let scope = self.resolver.scope(builder.objects(), entry.file, root);
        let keep_each =
            || Vec::from_iter(unread.into_iter().map(|unread| kept(&scope, target, unread)));
        let values = self.faults.names.during(keep_each);
        let is_template = builder.objects().is_template(object);
        if is_template && values.iter().any(|value| value.understood.is_some()) {
            builder.note_partly_known_template();
            self.has_partly_known_templates.set(Some(true));
        }
        let outcome = UnknownData::keep(builder, object, |kept| {
            // A template that has waited for something has been here before.
            let paths = HashSet::from_iter(values.iter().map(|value| &value.path));
            kept.values.retain(|earlier| !is_template || !paths.contains(&earlier.path));
            kept.values.extend(values);
        });
        self.faults.check(entry, outcome);
    }

    /// Shows each leaf that the entry sets, with the value that it gives `object`. It changes nothing.
    pub(super) fn given(
        &self,
        objects: &Objects,
        entry: Entry,
        object: Obj,
        mut report: impl FnMut(usize, Option<View<'_>>),
    ) {
        // What the entry leaves out of a value was the archetype's.
        let Some((plan, model)) = self.plans.of(objects, object).zip(objects.archetype(object))
        else {
            return;
        };
        let root = entry.file.root.get();
        let leaves = self.read_regular(objects, entry, (model, &plan), root).unwrap_or_else(|| {
            let mut outcome = Outcome::default();
            let mut read = |cursor: Cursor<'_>| {
                self.read_table(objects, entry, (model, &plan), root, cursor, &mut outcome)
            };
            match self.migrated(objects, entry, (object, &plan)) {
                Some(values) => Data::Table(values).read_as_file(|cursor| {
                    cursor.byte();
                    read(cursor.clone());
                }),
                None => read(entry.packed().values(entry.node)),
            }
            outcome.leaves
        });
        let staged = plan.staged.borrow();
        leaves.iter().for_each(|leaf| report(leaf, staged[leaf].as_ref().map(OwnedValue::view)));
    }

    pub(super) fn plans(&self) -> &Plans {
        self.plans
    }

    /// The entry's values, if a migration has to change them. They are none if that fails.
    #[inline]
    fn migrated(
        &self,
        objects: &Objects,
        entry: Entry,
        (object, plan): (Obj, &Plan),
    ) -> Option<Values> {
        let (redirects, has_versions) =
            (&self.resolver.redirects, !entry.details().versions.is_empty());
        if has_versions && !UnknownData::is_placeholder(objects, object) {
            Migrations::check_names(objects, entry, redirects, self.faults);
        }
        (has_versions || !plan.versions.is_empty()).then_some(())?;
        let migrations = Migrations::of(objects, entry, plan, redirects, self.faults);
        let values =
            Some(entry).filter(|_| !migrations.is_empty())?.packed().values(entry.node).values();
        Some(self.faults.check(entry, migrations.apply(values)).unwrap_or_default())
    }

    /// Stages the values of an entry that has nothing to migrate, report or keep, as nearly all have.
    #[inline(always)]
    fn read_regular(
        &self,
        objects: &Objects,
        entry: Entry,
        (object, plan): (Obj, &Plan),
        root: Obj,
    ) -> Option<LeafSet> {
        let packed = is_regular(entry, plan).then(|| entry.packed())?;
        let mut scope = self.resolver.scope(objects, entry.file, root);
        scope.holder = object;
        self.faults
            .names
            .during(|| plan.stage_regular(&scope, object, &mut packed.values(entry.node)))
    }

    /// Reads the entry's values, migrated if need be. It changes nothing in the object.
    fn read(
        &self,
        builder: &mut Builder,
        entry: Entry,
        (object, plan): (Obj, &Plan),
        root: Obj,
        outcome: &mut Outcome,
    ) {
        if let Some(values) = self.migrated(builder.objects(), entry, (object, plan)) {
            return Data::Table(values).read_as_file(|cursor| {
                cursor.byte();
                self.read_with_cdos(builder, entry, (object, plan), root, cursor, outcome);
            });
        }
        self.read_with_cdos(
            builder,
            entry,
            (object, plan),
            root,
            &entry.packed().values(entry.node),
            outcome,
        );
    }

    /// A reference to a CDO that has not been built looks like one that has to wait. So then this builds
    /// those that the entry names, and reads again.
    #[inline(always)]
    fn read_with_cdos(
        &self,
        builder: &mut Builder,
        entry: Entry,
        target: (Obj, &Plan),
        root: Obj,
        values: &Cursor<'_>,
        outcome: &mut Outcome,
    ) {
        let read = |objects: &Objects, outcome: &mut Outcome| {
            let table = || self.read_table(objects, entry, target, root, values.clone(), outcome);
            self.faults.names.during(table);
        };
        read(builder.objects(), outcome);
        if !outcome.pending.is_empty() {
            self.build_named_cdos(builder, entry, values.clone());
            *outcome = Outcome::default();
            read(builder.objects(), outcome);
        }
    }

    #[cold]
    fn build_named_cdos(&self, builder: &mut Builder, entry: Entry, mut values: Cursor<'_>) {
        let class =
            entry.packed().class_position(entry.node).map(|at| &entry.packed().classes[at].0);
        let defaults =
            class.iter().flat_map(|class| &class.properties).filter_map(|own| own.default.clone());
        for mut data in values.values().into_values().chain(defaults) {
            data.for_each_reference(&mut |to| {
                self.resolver.build_cdo(builder, entry.file, &to.path)
            });
        }
    }

    /// Reads the table at `cursor`, and for a class first the defaults of its properties.
    fn read_table(
        &self,
        objects: &Objects,
        entry: Entry,
        (object, plan): (Obj, &Plan),
        root: Obj,
        mut cursor: Cursor<'_>,
        Outcome { leaves, unread, notes, pending }: &mut Outcome,
    ) {
        let mut scope = self.resolver.scope(objects, entry.file, root);
        scope.holder = object;
        let (mut decoder, mut stage) =
            (Decoder::new(&scope), Stage::new(plan, object, leaves, unread));
        let mut former_names = Vec::new();
        if let Some(class) = entry.packed().class_position(entry.node) {
            read_declared_defaults(
                &mut decoder,
                &mut stage,
                plan,
                &entry.packed().classes[class].0,
            );
            pending.extend(std::mem::take(&mut decoder.is_pending).then_some(None));
        }
        let values_key = || Key::Name(entry.packed().values_key(entry.node).into());
        _ = decoder.inside(values_key, |decoder| {
            decoder.table(&mut cursor, &plan.table, |decoder, own, key, cursor| {
                let property = match own {
                    Some(own)
                        if former_names.is_empty() && !is_transient(&plan.properties[own]) =>
                    {
                        Some(own)
                    }
                    _ => self.property(
                        decoder,
                        (object, plan),
                        own,
                        (cursor.spell(key), cursor),
                        &mut former_names,
                    ),
                };
                match property {
                    Some(at) => stage.read(decoder, plan.property(at), cursor.byte(), cursor),
                    None => stage.keep(cursor.spell(key), cursor.data()),
                }
                if decoder.is_pending {
                    decoder.is_pending = false;
                    pending.push(property);
                }
                Ok(())
            });
            Ok(())
        });
        for waiting in stage.unread.iter().filter(|unread| scope.is_pending(&unread.data)) {
            pending
                .push(plan.properties.iter().position(|property| property.name == waiting.path[0]));
        }
        *notes = decoder.notes;
    }

    /// The property that the value under `name` is for, if it can have one. It warns of all that is odd.
    #[cold]
    fn property<'c>(
        &self,
        decoder: &mut Decoder,
        (object, plan): (Obj, &Plan),
        own: Option<usize>,
        (name, value): (&'c str, &Cursor<'_>),
        former_names: &mut Vec<(usize, &'c str)>,
    ) -> Option<usize> {
        let property = own.or_else(|| self.formerly_named(decoder, (object, plan), name, value))?;
        if is_transient(&plan.properties[property]) {
            decoder.note(Severity::Warning, "it is transient, so no file can set it".into());
            return None;
        } else if let Some((_, former)) = former_names.iter().rfind(|(at, _)| *at == property) {
            decoder.note(
                Severity::Warning,
                format!("this replaces the value of its former name `{former}`"),
            );
        }
        former_names.extend(own.is_none().then_some((property, name)));
        Some(property)
    }

    /// The property that an alias or a redirect gives for `name`. If there is none, it warns.
    #[cold]
    fn formerly_named(
        &self,
        decoder: &mut Decoder,
        (object, plan): (Obj, &Plan),
        name: &str,
        value: &Cursor<'_>,
    ) -> Option<usize> {
        let objects = decoder.names.objects();
        let class = objects.class_info_of(object)?;
        let found = self
            .resolver
            .redirects
            .property_names(objects, class, name)
            .find_map(|known| Member::position(class, known));
        if found.is_none() && !UnknownData::is_placeholder(objects, object) {
            let mut hint =
                decoder.hint(name, plan.properties.iter().map(|property| &*property.name));
            if hint.is_empty() && decoder.names.wants_hints() {
                hint = member_hint(plan, name, &value.clone().data()).unwrap_or_default();
            }
            decoder
                .note(Severity::Warning, format!("`{}` has no such property{hint}", class.name()));
        }
        found
    }

    #[cold]
    fn report(&self, entry: Entry, notes: Vec<Note>) {
        for Note { severity, keys, message } in notes {
            let path = entry.path();
            let message = format!("{path}, `{}`: {message}", property_path(&keys));
            self.faults.report_in(severity, entry.file, [path.keys(), keys].concat(), message);
        }
    }
}

fn kept(
    scope: &Scope,
    (object, plan): (Obj, &Plan),
    Unread { path, data, leaf }: Unread,
) -> KeptValue {
    let view = leaf.and_then(|leaf| scope.objects.view(object, &plan.leaves[leaf].path).ok());
    let loaded = view.and_then(|view| Some((view.ty(), Data::from_view(view, mark).ok()?)));
    let understood = loaded.map(|(ty, loaded)| {
        let aligned = Decoder::new(scope).align(&Layout::new(ty), data.clone(), loaded.clone());
        Understood {
            loaded: AnchoredData::from_marked(loaded),
            aligned: [scope.anchor(aligned.written), AnchoredData::from_marked(aligned.loaded)],
        }
    });
    KeptValue { path, written: scope.anchor(data), understood }
}

/// Reads the `default` of each property that the class adds.
fn read_declared_defaults(
    decoder: &mut Decoder,
    stage: &mut Stage,
    plan: &Plan,
    class: &ClassEntry,
) {
    for PropertyEntry { name, default, .. } in &class.properties {
        let own = plan
            .table
            .field_named(name)
            .filter(|&at| plan.properties[at].info.declared_by() == plan.class);
        let (known, Some((own, default))) = (decoder.notes.len(), own.zip(default.as_ref())) else {
            continue;
        };
        default
            .read_as_file(|cursor| stage.read(decoder, plan.property(own), cursor.byte(), cursor));
        for note in &mut decoder.notes[known..] {
            note.keys.splice(..0, keys(&["properties", name, "default"]));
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

/// Whether the entry has only its own values to give, as they are written.
#[inline(always)]
fn is_regular(entry: Entry, plan: &Plan) -> bool {
    let has_versions = !plan.versions.is_empty() || !entry.details().versions.is_empty();
    !has_versions && entry.packed().class_position(entry.node).is_none()
}

/// Suggests the member of a struct property that is called `name`, or as the first key of `value`.
fn member_hint(plan: &Plan, name: &str, value: &Data) -> Option<String> {
    let inner = if let Data::Table(members) = value { members.keys().next() } else { None };
    std::iter::once(name).chain(inner.map(String::as_str)).find_map(|wanted| {
        let has_it = |property: &&Member| {
            let Kind::Struct(members) = property.info.ty().kind() else { return false };
            !is_transient(property) && members.iter().any(|member| member.name() == wanted)
        };
        let holder = plan.properties.iter().find(has_it)?;
        Some(format!("; did you mean `{}.{wanted}`?", holder.name))
    })
}
