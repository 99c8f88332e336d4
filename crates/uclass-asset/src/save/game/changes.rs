//! Finding out what play has changed in the objects that files have made.

use uclass_core::Obj;

use super::Game;
use crate::limits::{MAX_OBJECT_DEPTH, too_deep_objects};
use crate::save::saver::Saver;
use crate::save::survey::Item;
use crate::save_game::Original;
use crate::tree::{self, saved_subobjects};

impl Game {
    #[inline]
    pub(in crate::save) fn original(&self, object: Obj) -> Option<Original> {
        self.originals.get(object)
    }
}

impl<'a> Saver<'a> {
    /// As `survey_object`, for an object that a load will make again. Until `keep_changes`, its item
    /// also has the leaves that its file sets.
    pub(in crate::save) fn survey_original(
        &mut self,
        game: &'a Game,
        (object, original): (Obj, Original),
        depth: usize,
        items: &mut Vec<Item<'a>>,
    ) {
        let (objects, at) = (self.objects, items.len());
        let part = game.part.as_ref().filter(|_| depth == 0);
        let mut item = Item::bare(object);
        if part.is_none_or(|part| part.is_first) {
            (item.own, item.kept) =
                (tree::chosen_leaves(objects, object), game.originals.unknown(object));
            item.original = Some(original);
            self.add_waiting_leaves(&mut item);
            for name in game.originals.gone(object) {
                item.details().removed.push(name.to_string());
            }
        }
        items.push(item);
        let mut survey = |subobject: Obj| match depth {
            MAX_OBJECT_DEPTH => self.fail(subobject, too_deep_objects()),
            _ => self.survey_object(subobject, false, depth + 1, items),
        };
        match part {
            Some(part) => part.objects.iter().copied().for_each(&mut survey),
            None => saved_subobjects(objects, object).for_each(&mut survey),
        }
        items[at].end = items.len();
    }

    /// Leaves the items of originals with what differs from their files, and gives the items of all
    /// objects what is marked `save_game`.
    pub(in crate::save) fn keep_changes(&mut self, game: &Game, top: Obj, items: &mut [Item<'a>]) {
        let objects = self.objects;
        for (at, load) in game.originals.loads.iter().enumerate().filter(|_| top == self.root) {
            let mut entries = items.iter_mut().filter_map(|item| {
                let original = item.original.filter(|original| original.load as usize == at)?;
                Some((original.node? as usize, item.object, &mut item.own))
            });
            load.filed.iter().for_each(|filed| filed.compare(objects, &self.plans, &mut entries));
        }
        if items.iter().any(|item| item.kept.is_some()) {
            self.keep_restored_imports();
        }
        // Without its unknown parts a restored value may equal the file's, and it is a change all the same.
        for item in items.iter_mut().filter(|item| item.original.is_some()) {
            let Some(kept) = item.kept else { continue };
            let plan = self.plans.of(objects, item.object).expect("an item is live");
            for value in kept.values.iter().filter(|value| value.understood.is_some()) {
                let place = value.place();
                let leaf = plan.leaves.iter().position(|leaf| leaf.path.to_string() == place);
                leaf.inspect(|&leaf| item.own.set(leaf, true));
            }
        }
        let has_root_values = game.part.as_ref().is_none_or(|part| part.is_first);
        let first = match objects.is_template(top) {
            true => items.len(),
            false => usize::from(!has_root_values),
        };
        for item in &mut items[first..] {
            let plan = self.plans.of(objects, item.object).expect("an item is live");
            plan.transient.iter().for_each(|&leaf| item.own.set(leaf, false));
            if item.original.is_some() {
                game.engine.overrule(objects, item.object, &mut |name, is_saved| {
                    if let Some(at) = (is_saved || !item.own.is_empty())
                        .then(|| plan.table.field_named(name))
                        .flatten()
                    {
                        plan.properties[at]
                            .leaves
                            .clone()
                            .for_each(|leaf| item.own.set(leaf, is_saved));
                    }
                });
            }
            // A placeholder's class is a guess, and its defaults are not the saved object's.
            if !item.kept.is_some_and(|kept| kept.is_stand_in) {
                plan.always_saved.iter().for_each(|&leaf| item.own.set(leaf, true));
            }
        }
    }
}
