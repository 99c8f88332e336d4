//! Finding out which objects of a tree have something to say.

use uclass_core::extend::LeafSet;
use uclass_core::{Name, Obj, Objects};

use super::saver::Saver;
use crate::aliases::Aliases;
use crate::hash::HashMap;
use crate::limits::{MAX_OBJECT_DEPTH, too_deep_objects};
use crate::save_game::Original;
use crate::tree::{self, Standing, saved_subobjects};
use crate::unknown::Kept;
use crate::{ObjectEntry, UnknownData};

/// An object that gets an entry.
pub(super) struct Item<'a> {
    pub(super) object: Obj,
    /// It comes with its outer, so its entry names no class.
    pub(super) is_inherited: bool,
    pub(super) own: LeafSet,
    pub(super) kept: Option<&'a Kept>,
    pub(super) details: Option<Box<ObjectEntry>>,
    /// In a save game, for an object that a load will make again.
    pub(super) original: Option<Original>,
    /// The item after the last one inside it.
    pub(super) end: usize,
}

impl Item<'_> {
    /// One that comes with its outer, and has nothing to say yet.
    pub(super) fn bare(object: Obj) -> Self {
        let (own, kept, details, original) = Default::default();
        Item { object, is_inherited: true, own, kept, details, original, end: 0 }
    }

    pub(super) fn details(&mut self) -> &mut ObjectEntry {
        self.details.get_or_insert_default()
    }
}

fn name_of(objects: &Objects, object: Obj) -> String {
    tree::name(objects, object).unwrap_or_default().to_string()
}

impl<'a> Saver<'a> {
    /// The items of a tree, outers first.
    pub(super) fn survey(&mut self, top: Obj) -> Vec<Item<'a>> {
        let mut items = Vec::new();
        self.survey_object(top, false, 0, &mut items);
        self.game.inspect(|game| self.keep_changes(game, top, &mut items));
        items
    }

    pub(super) fn survey_object(
        &mut self,
        object: Obj,
        is_inherited: bool,
        depth: usize,
        items: &mut Vec<Item<'a>>,
    ) {
        match self.game.map(|game| (game, game.original(object))) {
            Some((game, Some(original))) => {
                return self.survey_original(game, (object, original), depth, items);
            }
            Some((game, None)) if game.leaves_out(object) => return,
            _ => {}
        }
        let (objects, at) = (self.objects, items.len());
        let standing = tree::standing(objects, object).expect("a subobject is live");
        let original = tree::standing(objects, standing.archetype);
        let may_hold = self.has_unknown_data && standing.is_outer;
        let holder = may_hold.then(|| UnknownData::of(objects, object)).flatten();
        // A placeholder's class is a guess, so only what someone chose is its own.
        let is_placeholder =
            holder.is_some_and(|holder| objects[holder].placeholder_for().is_some());
        let own = match is_placeholder {
            true => tree::chosen_leaves(objects, object),
            false => objects.overridden_leaves(object).unwrap_or_default(),
        };
        let kept = holder.and_then(|holder| UnknownData::own(objects, holder));
        let mut item = Item { is_inherited, own, kept, ..Item::bare(object) };
        self.describe(&mut item, standing, original.map(|original| original.name), depth);
        if self.archetypes.may_differ && !is_placeholder {
            self.add_edited_leaves(&mut item, standing.archetype);
        }
        self.add_waiting_leaves(&mut item);
        let has_values = self.drop_unsaved(&mut item);
        let copies = match original.is_some_and(|original| original.is_outer) {
            true => self.compare_subobjects(&mut item, standing.archetype),
            false => Err(0),
        };
        let is_silent = is_inherited && !has_values && item.details.is_none() && kept.is_none();
        items.push(item);

        let inherited_count = copies.as_ref().map_or_else(|&count| count, |_| 0);
        let subobjects = standing.is_outer.then(|| saved_subobjects(objects, object));
        for (position, subobject) in subobjects.into_iter().flatten().enumerate() {
            if depth == MAX_OBJECT_DEPTH {
                self.fail(subobject, too_deep_objects());
                break;
            }
            let is_copy = |copies: &HashMap<Obj, Obj>| {
                objects.archetype(subobject).and_then(|original| copies.get(&original))
                    == Some(&subobject)
            };
            let is_inherited = position < inherited_count || copies.as_ref().is_ok_and(is_copy);
            self.survey_object(subobject, is_inherited, depth + 1, items);
        }
        items[at].end = items.len();
        if is_silent && items.len() == at + 1 && self.game.is_none() {
            items.pop();
        }
    }

    /// Adds the values that it inherits, but would not in a new process.
    fn add_edited_leaves(&mut self, item: &mut Item<'_>, archetype: Obj) {
        let edited = self.edited_leaves(item.object, archetype);
        if edited.is_empty() {
            return;
        }
        let (edited, kept) = (edited.clone(), item.kept.map_or(&[][..], |kept| &kept.values));
        let plan = self.plans.of(self.objects, item.object).expect("a subobject is live");
        for leaf in edited.iter() {
            // A value of its file that could not be read is written back instead.
            let path = || plan.leaves[leaf].path.to_string();
            if kept.iter().all(|kept| kept.understood.is_some() || kept.path.join(".") != path()) {
                item.own.set(leaf, true);
            }
        }
    }

    /// Adds the references to objects that are away. They are stale, and so count as null for overriding.
    #[inline]
    pub(super) fn add_waiting_leaves(&self, item: &mut Item<'_>) {
        if !self.has_absent_objects {
            return;
        }
        let (objects, mut has_any) = (self.objects, false);
        let is_awaited = |target: Obj| {
            !target.is_null()
                && !target.is_valid(objects)
                && self.locator.address(objects, target).is_some()
        };
        tree::for_each_target(objects, item.object, |target| {
            has_any = has_any || is_awaited(target)
        });
        let Some(plan) = self.plans.of(objects, item.object).filter(|_| has_any) else { return };
        let values = tree::leaf_values(objects, item.object);
        for leaf in 0..plan.leaves.len() {
            tree::for_each_reference(&mut values(leaf).to_value(), &mut |target| {
                is_awaited(*target).then(|| item.own.set(leaf, true));
            });
        }
    }

    /// Leaves out what is never saved, and tells whether anything is left.
    fn drop_unsaved(&mut self, item: &mut Item<'_>) -> bool {
        let plan = self.plans.of(self.objects, item.object).expect("a subobject is live");
        plan.transient.iter().for_each(|&leaf| item.own.set(leaf, false));
        !item.own.is_empty()
    }

    /// Notes what is unusual about the object itself.
    fn describe(
        &mut self,
        item: &mut Item<'_>,
        standing: Standing,
        original: Option<Name>,
        depth: usize,
    ) {
        let (objects, object) = (self.objects, item.object);
        if item.is_inherited && original != Some(standing.name) {
            item.details().from = Some(original.unwrap_or_default().to_string());
        } else if !item.is_inherited && depth > 0 && !standing.is_owned {
            item.details().is_loose = true;
        }
        let aliases = match standing.is_template {
            true => tree::declared_aliases(objects, object),
            false if depth > 0 && self.game.is_none() => Aliases::of(objects, object),
            false => &[],
        };
        if !aliases.is_empty() {
            item.details().aliases = aliases.iter().map(ToString::to_string).collect();
        }
        if let Some(kept) = item.kept {
            let details = item.details();
            details.stand_in.clone_from(&kept.stand_in);
            details.from = details.from.take().or_else(|| kept.from.clone());
            details.removed.clone_from(&kept.removed);
            details.order.clone_from(&kept.order);
            details.versions.clone_from(&kept.versions);
        }
    }

    /// Notes the inherited subobjects that are missing or out of order. Gives the copy of each of the
    /// archetype's subobjects; or, if they all come first and in order, just their number.
    fn compare_subobjects(
        &self,
        item: &mut Item<'_>,
        archetype: Obj,
    ) -> Result<HashMap<Obj, Obj>, usize> {
        let (objects, object) = (self.objects, item.object);
        let originals = || tree::expected_subobjects(objects, object, archetype);
        let (mut subobjects, mut count) = (saved_subobjects(objects, object), 0);
        let is_next = |original| {
            count += 1;
            subobjects.next().and_then(|child| objects.archetype(child)) == Some(original)
        };
        if originals().all(is_next) {
            return Err(count);
        }
        let mut copies = HashMap::default();
        for subobject in
            saved_subobjects(objects, object).filter(|&child| tree::is_inherited(objects, child))
        {
            // Further ones are duplicates of the first.
            copies.entry(objects.archetype(subobject).unwrap_or_default()).or_insert(subobject);
        }
        for original in originals()
            .filter(|original| !copies.contains_key(original) && objects.is_owned(*original))
        {
            item.details().removed.push(name_of(objects, original));
        }
        let mut subobjects = saved_subobjects(objects, object);
        if !originals()
            .filter_map(|original| copies.get(&original))
            .all(|&copy| subobjects.next() == Some(copy))
        {
            item.details().order =
                saved_subobjects(objects, object).map(|child| name_of(objects, child)).collect();
        }
        Ok(copies)
    }
}
