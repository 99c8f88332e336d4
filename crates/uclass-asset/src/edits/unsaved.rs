//! Keeping the program's unsaved edits of classes and templates through a reload.
//!
//! A reload builds a draft of each definition from the file, which the live one then follows. The edits
//! are made again in that draft, so nothing that is made from the definition ever sees it without them.

use std::collections::BTreeSet;
use std::sync::LazyLock;

use uclass_core::extend::{LeafSet, OwnedValue};
use uclass_core::{Error, Name, Obj, ObjectName, Objects};

use super::outline::{AsFiled, Outline, key, leaves, name_in};
use crate::builder::{Builder, Receipt, restoring};
use crate::codec::Plans;
use crate::hash::{HashMap, HashSet};
use crate::tree::{self, saved_subobjects};

/// That of an inherited part which differs in nothing.
static BLANK: LazyLock<Outline> = LazyLock::new(Outline::default);

/// The definitions that a load may change, as they were before it.
#[derive(Default)]
pub(crate) struct Unsaved {
    /// By template or CDO. `None` for one that is not edited.
    tops: HashMap<Obj, Option<Edited>>,
    /// The objects that the load has replaced, each with the one that took its place.
    heirs: HashMap<Obj, Obj>,
    /// That of a reload.
    pub(crate) receipt: Option<Receipt>,
}

/// The edits of one definition are what differs between `before` and `now`.
struct Edited {
    before: Outline,
    now: Outline,
    /// What the file says, if the load has made a draft.
    drafted: Option<Outline>,
    top: Part,
}

/// An object of an edited definition.
struct Part {
    object: Obj,
    key: String,
    name: ObjectName,
    archetype: Obj,
    is_owned: bool,
    /// The edited leaves by path, with `None` for one that is reverted.
    values: HashMap<String, Option<OwnedValue>>,
    parts: Vec<Part>,
}

impl Unsaved {
    /// Notes the edits of a file's template or CDO. It leaves out a class to which the program has
    /// given another parent or other properties, and returns false for that.
    pub(crate) fn take(&mut self, objects: &Objects, plans: &Plans, top: Obj) -> bool {
        let Some(filed) = objects.column::<AsFiled>(top) else { return true };
        let Some(before) = filed.before_edits(objects, top) else { return false };
        self.tops.entry(top).or_insert_with(|| {
            let now = Outline::of(objects, plans, top);
            (now != *before).then(|| {
                let top = Part::of(objects, plans, top, before, &now);
                Edited { before: before.clone(), now, drafted: None, top }
            })
        });
        true
    }

    pub(crate) fn follow_replacements(&mut self, replaced: &[(Obj, Obj)]) {
        self.heirs.extend(replaced.iter().copied());
        for (old, new) in replaced {
            if let Some(edited) = self.tops.remove(old) {
                self.tops.insert(*new, edited);
            }
        }
    }

    /// Makes the edits of `top` in its draft, and returns the warnings.
    pub(crate) fn repeat(
        &mut self,
        builder: &mut Builder,
        plans: &Plans,
        top: Obj,
        draft: Obj,
    ) -> Result<Vec<String>, Error> {
        let Some(Some(edited)) = self.tops.get_mut(&top) else { return Ok(Vec::new()) };
        let drafted = edited.drafted.insert(Outline::of(builder.objects(), plans, draft));
        let mut repeater = Repeater::new(plans, &self.heirs);
        repeater.warn_of_conflicts("", [&edited.before, &edited.now, drafted]);
        repeater.restructure(builder, &edited.top, draft, &edited.before, &edited.now)?;
        repeater.set_values(builder, &edited.top);
        Ok(repeater.warnings)
    }

    /// Puts the edited values back into `top`, after the load has filled one of its entries again.
    pub(crate) fn repeat_values(&self, builder: &mut Builder, plans: &Plans, top: Obj) {
        if let Some(Some(edited)) = self.tops.get(&top) {
            Repeater::new(plans, &self.heirs).set_values(builder, &edited.top);
        }
    }

    /// Notes how the definitions that the load has `made`, and those that have followed them, would be
    /// without their edits. So those still count as unsaved, and nothing else does.
    pub(crate) fn note_filed(mut self, objects: &mut Objects, made: Vec<Obj>) {
        let (plans, redefined) = (&Plans::default(), HashSet::from_iter(made.iter().copied()));
        let has_followed = |(&top, edited): (&Obj, &Option<Edited>)| {
            let filed = objects.column::<AsFiled>(top);
            let old = edited.as_ref().map(|edited| &edited.now);
            let old = filed
                .and_then(|filed| filed.before_edits(objects, top).map(|all| old.unwrap_or(all)));
            let is_due = top.is_valid(objects) && !redefined.contains(&top);
            (is_due && old.is_none_or(|old| *old != Outline::of(objects, plans, top)))
                .then_some(top)
        };
        let followers = Vec::from_iter(self.tops.iter().filter_map(has_followed));
        for top in made.into_iter().chain(followers) {
            let edited = self.tops.remove(&top).flatten();
            AsFiled::note_with(objects, plans, top, self.receipt.as_ref(), |outline| {
                if let Some(Edited { before, now, drafted, .. }) = &edited {
                    take_out_edits(outline, [before, now, drafted.as_ref().unwrap_or(before)]);
                }
            });
        }
    }
}

impl Part {
    fn of(objects: &Objects, plans: &Plans, object: Obj, before: &Outline, now: &Outline) -> Part {
        let (before, mut values) =
            (if is_remade(before, now) { &BLANK } else { before }, HashMap::default());
        if let Some(plan) = plans.of(objects, object) {
            for leaf in leaves(objects, (object, &plan), &|_| true) {
                let value = now.values.get(&leaf.path);
                if value != before.values.get(&leaf.path) {
                    let view = value.and_then(|_| objects.view(object, &leaf.member.path).ok());
                    values.insert(leaf.path, view.map(|view| view.to_owned_value()));
                }
            }
        }
        let inner = |part| {
            let key = key(objects, part);
            let [before, now] = [before, now].map(|outer| part_of(outer, &key));
            Part { key, ..Part::of(objects, plans, part, before, now) }
        };
        Part {
            object,
            key: String::new(),
            name: tree::name(objects, object).unwrap_or_default().into(),
            archetype: objects.archetype(object).unwrap_or_default(),
            is_owned: objects.is_owned(object),
            values,
            parts: saved_subobjects(objects, object).map(inner).collect(),
        }
    }
}

/// Makes the edits of one definition again.
struct Repeater<'a> {
    plans: &'a Plans,
    heirs: &'a HashMap<Obj, Obj>,
    /// For each live part its draft, or null if the file has removed it.
    drafts: HashMap<Obj, Obj>,
    warnings: Vec<String>,
}

impl<'a> Repeater<'a> {
    fn new(plans: &'a Plans, heirs: &'a HashMap<Obj, Obj>) -> Self {
        Repeater { plans, heirs, drafts: HashMap::default(), warnings: Vec::new() }
    }

    /// What stands for an object that was live before the load.
    fn successor(&self, object: Obj) -> Obj {
        let heirs = std::iter::successors(Some(object), |old| self.heirs.get(old).copied());
        self.drafts.get(&object).copied().or_else(|| heirs.last()).unwrap_or(object)
    }

    fn warn_of_conflicts(&mut self, way: &str, [before, now, filed]: [&Outline; 3]) {
        for path in edited_paths(before, now) {
            if [before, now].iter().all(|other| other.values.get(path) != filed.values.get(path)) {
                let path = path.replace('/', ".");
                self.warnings.push(format!(
                    "its `{way}{path}` has changed in the program too, and stays as it is there"
                ));
            }
        }
        for key in edited_keys(before, now) {
            let [before, now] = [before, now].map(|outer| part_of(outer, key));
            if let Some(filed) = filed_part(filed, key, before).filter(|_| !is_remade(before, now))
            {
                self.warn_of_conflicts(&format!("{way}{}/", name_in(key)), [before, now, filed]);
            }
        }
    }

    /// Adds, removes and renames the subobjects of `draft` as the program has those of `outer`.
    fn restructure(
        &mut self,
        builder: &mut Builder,
        outer: &Part,
        draft: Obj,
        before: &Outline,
        now: &Outline,
    ) -> Result<(), Error> {
        self.drafts.insert(outer.object, draft);
        let objects = builder.objects();
        let inherited =
            saved_subobjects(objects, draft).filter(|&part| tree::is_inherited(objects, part));
        let inherited: HashMap<_, _> = inherited.map(|part| (key(objects, part), part)).collect();
        let drafted = |key: &str| {
            inherited.get(key).copied().or_else(|| {
                let name = part_of(before, key).name.as_deref().unwrap_or(name_in(key));
                let name = tree::existing_name(name)?;
                objects
                    .subobject_named(draft, name)
                    .or_else(|| tree::formerly_named(objects, draft, name))
            })
        };
        let is_new = |key: &str| is_remade(part_of(before, key), part_of(now, key));
        let was_there = |key: &str| {
            let [before, now] = [before, now].map(|outer| part_of(outer, key));
            before.origin.is_some() || now.origin.is_none() && !before.is_removed
        };
        let removed = edited_keys(before, now).filter(|key| is_new(key) && was_there(key));
        let removed = removed.filter_map(|key| drafted(key));
        let removed = Vec::from_iter(removed.map(|old| (old, objects.object_name(old))));
        let kept = outer.parts.iter().map(|part| drafted(&part.key).filter(|_| !is_new(&part.key)));
        let is_renamed =
            |part: &Part| part_of(before, &part.key).name != part_of(now, &part.key).name;
        let mut pairs = Vec::from_iter(outer.parts.iter().zip(kept));

        // Their names may be wanted by others.
        let renamed =
            pairs.iter().filter_map(|&(part, drafted)| drafted.filter(|_| is_renamed(part)));
        let renamed =
            Vec::from_iter(renamed.map(|drafted| (drafted, objects.object_name(drafted))));
        for (leaving, _) in removed.iter().chain(&renamed) {
            builder.rename_aside(*leaving)?;
        }
        for (part, drafted) in &mut pairs {
            if is_new(&part.key) {
                let (name, source) =
                    (self.free_name(builder, draft, part)?, self.successor(part.archetype));
                if source.is_valid(builder.objects()) {
                    *drafted = Some(builder.add(draft, name, source, part.is_owned)?);
                }
            } else if let Some(drafted) = drafted.filter(|_| is_renamed(part)) {
                let name = self.free_name(builder, draft, part)?;
                builder.rename(drafted, name)?;
            }
        }
        for (drafted, old_name) in renamed {
            builder
                .declare_aliases(drafted, &Vec::from_iter(old_name.map(|name| name.to_string())));
        }
        for (old, name) in removed {
            let heir =
                name.and_then(|name| builder.objects().subobject_named(draft, tree::lend(&name)));
            builder.remove(old, heir)?;
        }

        for (part, drafted) in pairs {
            let [before, now] = [before, now].map(|outer| part_of(outer, &part.key));
            if let Some(drafted) = drafted {
                let before = if is_remade(before, now) { &BLANK } else { before };
                self.restructure(builder, part, drafted, before, now)?;
            } else {
                self.forget(part);
                self.warnings.extend((before != now).then(|| {
                    format!("it no longer has `{}`, which the program had edited", part.name)
                }));
            }
        }
        Ok(())
    }

    fn forget(&mut self, part: &Part) {
        self.drafts.insert(part.object, Obj::null());
        part.parts.iter().for_each(|inner| self.forget(inner));
    }

    /// Takes the part's name from whatever has it in `outer`.
    fn free_name(&mut self, builder: &mut Builder, outer: Obj, part: &Part) -> Result<Name, Error> {
        let name = tree::lend(&part.name);
        if let Some(namesake) = builder.objects().subobject_named(outer, name) {
            builder.rename_aside(namesake)?;
            self.warnings.push(format!(
                "the program has given it a `{name}` too, so the file's gets a number"
            ));
        }
        Ok(name)
    }

    fn set_values(&mut self, builder: &mut Builder, part: &Part) {
        part.parts.iter().for_each(|inner| self.set_values(builder, inner));
        let object = self.successor(part.object);
        let plan = self.plans.of(builder.objects(), object);
        let Some(plan) = plan.filter(|_| !part.values.is_empty()) else { return };
        let all = leaves(builder.objects(), (object, &plan), &|_| true);
        let all: HashMap<_, _> = all.into_iter().map(|leaf| (leaf.path.clone(), leaf)).collect();
        for path in BTreeSet::from_iter(part.values.keys()) {
            match (&part.values[path], all.get(path)) {
                (Some(value), Some(leaf))
                    if value.view().ty().full_name() == leaf.member.info.ty().full_name() =>
                {
                    let (mut value, mut pins) = (value.view().to_owned_value(), LeafSet::default());
                    restoring::redirect_value(&mut value, &|target| Some(self.successor(target)));
                    builder.swap_members(object, [(leaf.member, &mut value)].into_iter());
                    pins.set(leaf.member.leaves.start, true);
                    builder.pin(object, pins);
                }
                (Some(value), _) => self.warnings.push(format!(
                    "it no longer has a `{}` that can hold {}, as the program had set",
                    path.replace('/', "."),
                    value.view().to_value()
                )),
                (None, Some(leaf)) if !leaf.is_declared => builder.revert(object, leaf.member),
                (None, _) => {}
            }
        }
    }
}

/// Gives `outline` what `filed` has wherever `before` and `now` differ.
fn take_out_edits(outline: &mut Outline, [before, now, filed]: [&Outline; 3]) {
    if before.name != now.name {
        outline.name.clone_from(&filed.name);
    }
    for path in edited_paths(before, now) {
        outline.values.remove(path);
        outline.values.extend(filed.values.get(path).map(|value| (path.clone(), value.clone())));
    }
    for key in edited_keys(before, now) {
        let [before, now] = [before, now].map(|outer| part_of(outer, key));
        let (filed, is_there) = (filed_part(filed, key, before), outline.order.contains(key));
        let mut part = outline.parts.remove(key).unwrap_or_default();
        if is_remade(before, now) {
            part = filed
                .filter(|_| before.origin.is_some() || now.origin.is_none())
                .cloned()
                .unwrap_or_default();
            outline.order.extend((!is_there).then(|| key.clone()));
        } else if is_there {
            take_out_edits(&mut part, [before, now, filed.unwrap_or(before)]);
        }
        outline.parts.extend((part != *BLANK).then(|| (key.clone(), part)));
    }
}

fn part_of<'a>(outer: &'a Outline, key: &str) -> &'a Outline {
    outer.parts.get(key).unwrap_or(&BLANK)
}

/// What the file now says of the part that it had as `before`. A draft's own parts go by their names.
fn filed_part<'a>(filed: &'a Outline, key: &str, before: &Outline) -> Option<&'a Outline> {
    match before.name.as_ref().filter(|_| before.origin.is_some()) {
        Some(name) => filed.parts.get(name).or(filed.parts.get(key)),
        None => Some(part_of(filed, key)),
    }
}

/// Whether the program has added the part, removed it, or made it from something else.
fn is_remade(before: &Outline, now: &Outline) -> bool {
    (before.origin, before.is_removed) != (now.origin, now.is_removed)
}

fn edited_paths<'a>(before: &'a Outline, now: &'a Outline) -> impl Iterator<Item = &'a String> {
    let all = BTreeSet::from_iter(before.values.keys().chain(now.values.keys()));
    all.into_iter().filter(|&path| before.values.get(path) != now.values.get(path))
}

fn edited_keys<'a>(before: &'a Outline, now: &'a Outline) -> impl Iterator<Item = &'a String> {
    let all = BTreeSet::from_iter(before.parts.keys().chain(now.parts.keys()));
    all.into_iter().filter(|&key| before.parts.get(key) != now.parts.get(key))
}
