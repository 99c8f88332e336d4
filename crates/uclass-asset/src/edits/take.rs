//! Finding how the classes and templates of a store differ from what their files and the program give.

use std::collections::BTreeSet;

use uclass_core::extend::LeafSet;
use uclass_core::{Class, Obj, Objects};

use super::change::{Change, Changes};
use super::outline::{AsFiled, Leaf, Origin, Outline, key, leaves, name_of, own_part};
use super::{edited, unedited};
use crate::codec::{Mentions, Plan, Plans, to_data};
use crate::registry::Registry;
use crate::tree::saved_subobjects;
use crate::{Data, Reference, Values};

/// Spells the way to an object outside the edited template, or says why there is none.
pub(crate) type Spell<'a> = &'a mut dyn FnMut(Obj) -> Result<Reference, String>;

/// The edits as a save game stores them: an empty table if there are none.
///
/// # Errors
/// Why a save game cannot hold one of them.
pub(crate) fn take(objects: &Objects, spell: Spell<'_>) -> Result<Data, String> {
    let (registry, plans, mut changes) =
        (Registry::of(objects), &Plans::default(), Changes::default());
    let mut taker = Taker::new(objects, plans, spell);
    for top in edited(objects, plans) {
        let before = unedited(objects, plans, top).unwrap_or_default();
        let change = taker.whole(top, &before)?;
        let home = registry.home(top).and_then(|home| Some((home, home.template_name(top)?)));
        if let Some((home, name)) = home {
            taker.files.insert(home.path.clone());
            changes.templates.entry(home.path.clone()).or_default().insert(name.into(), change);
        } else if let Some(class) = objects.class_of(top) {
            taker.need_class(class);
            changes.classes.insert(class.to_string(), change);
        }
    }
    let defined = objects.classes().filter(|class| !class.is_native());
    for class in defined.filter(|class| registry.class_home(class.class()).is_none()) {
        let change = taker.whole(class.existing_cdo().unwrap_or_default(), &Outline::default())?;
        changes.defined.insert(class.qualified_name().into(), change);
    }
    changes.files = taker.files.into_iter().collect();
    let data = changes.to_data();
    data.check_depth().map_err(|fault| format!("cannot save an edit of a template: {fault}"))?;
    Ok(data)
}

pub(super) struct Taker<'a> {
    objects: &'a Objects,
    plans: &'a Plans,
    spell: Spell<'a>,
    /// The template or CDO in hand.
    top: Obj,
    files: BTreeSet<String>,
    /// The first reason why a value of it cannot be saved.
    fault: Option<String>,
}

impl Mentions for Taker<'_> {
    fn spell(&mut self, target: Obj, is_weak: bool) -> Reference {
        if !target.is_valid(self.objects) {
            return Reference::default();
        }
        let spelt =
            own_part(self.objects, self.top, target).map_or_else(|| (self.spell)(target), Ok);
        spelt.unwrap_or_else(|fault| {
            self.fault = self.fault.take().or((!is_weak).then_some(fault));
            Reference::default()
        })
    }

    fn need_class(&mut self, class: Class) {
        let home = Registry::of(self.objects).class_home(class);
        self.files.extend(home.map(|home| home.path.clone()));
    }
}

impl<'a> Taker<'a> {
    pub(super) fn new(objects: &'a Objects, plans: &'a Plans, spell: Spell<'a>) -> Self {
        Taker { objects, plans, spell, top: Obj::null(), files: BTreeSet::new(), fault: None }
    }

    /// The change that sets those leaves of a live object to what they are now.
    pub(super) fn leaves(
        &mut self,
        object: Obj,
        plan: &Plan,
        set: &LeafSet,
    ) -> Result<Change, String> {
        let (objects, mut change) = (self.objects, Change::default());
        let all = leaves(objects, (object, plan), &|leaf| set.contains(leaf));
        self.write(object, plan, all, &mut change);
        let path = || objects.path(object).unwrap_or_default();
        let failed = |fault| format!("cannot save what play has written to `{}`: {fault}", path());
        self.fault.take().map(failed).map_or(Ok(change), Err)
    }

    fn whole(&mut self, top: Obj, before: &Outline) -> Result<Change, String> {
        let objects = self.objects;
        if objects.column(top).is_some_and(|filed: &AsFiled| filed.is_redefined(objects, top)) {
            let class = objects.class_of(top).unwrap_or_default();
            return Err(format!(
                "`{class}` has another parent or other properties than its file gives it, which a \
                 save game cannot hold: save that file first"
            ));
        }
        self.top = top;
        let change = self.part(top, before, &Outline::of(objects, self.plans, top));
        let failed = |fault| format!("cannot save an edit of `{}`: {fault}", name_of(objects, top));
        self.fault.take().map(failed).map_or(Ok(change), Err)
    }

    fn part(&mut self, object: Obj, before: &Outline, now: &Outline) -> Change {
        let (objects, blank, mut change) = (self.objects, &Outline::default(), Change::default());
        let is_remade = now.origin != before.origin;
        match now.origin.filter(|_| is_remade) {
            Some(Origin::Class(class)) => {
                self.need_class(class);
                change.class = Some(class.to_string());
            }
            Some(Origin::Template(template)) => change.template = Some(self.spell(template, false)),
            None => {}
        }
        change.is_removed = before.is_removed.then_some(false);
        let before = if is_remade { blank } else { before };
        change.name = (now.name != before.name).then(|| name_of(objects, object));
        self.values(object, (before, now), &mut change);

        for part in saved_subobjects(objects, object) {
            let key = key(objects, part);
            let [before, now] = [before, now].map(|outer| outer.parts.get(&key).unwrap_or(blank));
            if before != now {
                change.parts.insert(key, self.part(part, before, now));
            }
        }
        let was_there = |key| before.parts.get(key).is_none_or(|part| !part.is_removed);
        let inherited = now.parts.iter().filter(|(key, part)| part.is_removed && was_there(*key));
        let own = before.parts.iter();
        let own = own.filter(|(key, part)| part.origin.is_some() && !now.parts.contains_key(*key));
        for (key, _) in inherited.chain(own) {
            change
                .parts
                .insert(key.clone(), Change { is_removed: Some(true), ..Change::default() });
        }
        let is_new = |part: &Change| {
            part.class.is_some() || part.template.is_some() || part.is_removed == Some(false)
        };
        if change.parts.values().any(is_new) {
            change.order.clone_from(&now.order);
        }
        change
    }

    fn values(&mut self, object: Obj, (before, now): (&Outline, &Outline), change: &mut Change) {
        let objects = self.objects;
        let Some(plan) = self.plans.of(objects, object) else { return };
        let mut set = Vec::new();
        for leaf in leaves(objects, (object, &plan), &|_| true) {
            match (before.values.get(&leaf.path), now.values.get(&leaf.path)) {
                (before, now) if before == now => {}
                (_, None) => change.reverted.push(leaf.path),
                (_, Some(_)) => set.push(leaf),
            }
        }
        self.write(object, &plan, set, change);
    }

    fn write(&mut self, object: Obj, plan: &Plan, leaves: Vec<Leaf<'_>>, change: &mut Change) {
        for leaf in leaves {
            let Ok(view) = self.objects.view(object, &leaf.member.path) else { continue };
            match to_data(view, self) {
                Ok(data) => insert(&mut change.values, &leaf.path, data),
                Err(fault) => _ = self.fault.get_or_insert(fault.into()),
            }
        }
        for version in plan.versions.iter().filter(|_| !change.values.is_empty()) {
            change.versions.insert(version.class.to_string(), version.number);
        }
    }
}

/// Puts a leaf into the tables of the structs that it lies in.
pub(super) fn insert(values: &mut Values, path: &str, data: Data) {
    let Some((name, rest)) = path.split_once('/') else {
        return drop(values.insert(path.into(), data));
    };
    if let Data::Table(members) = values.entry(name.into()).or_insert(Data::Table(Values::new())) {
        insert(members, rest, data);
    }
}
