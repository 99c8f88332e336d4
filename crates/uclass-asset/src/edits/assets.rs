//! What play has written to *assets*: the objects of files that a game uses, and that lie outside its tree.
//!
//! A save game lists each such file, with the values that differ from it. A restore gives the objects
//! today's values of the file with those changes, so what play did not write follows a patch.

use std::collections::{BTreeMap, BTreeSet};

use uclass_core::extend::{LeafSet, OwnedValue};
use uclass_core::{Name, Obj, Objects};

use super::Find;
use super::change::{Change, each};
use super::conform::Conformer;
use super::take::{Spell, Taker};
use crate::absent::{self, Remembered};
use crate::builder::Builder;
use crate::codec::{Plan, Plans};
use crate::hash::HashMap;
use crate::load::Slice;
use crate::registry::{Record, Registry};
use crate::save_game::{Baselines, Original, Originals, ROOT};
use crate::tree::{self, saved_subobjects};
use crate::{CoreRedirects, Data, redirects};

/// By file, and there by the object's path.
#[derive(Default)]
pub(crate) struct Assets(BTreeMap<String, BTreeMap<String, Change>>);

impl Assets {
    /// Adds the files that the game at `root` uses, given that its save has `named` those, and tells
    /// whether there was a new one. A world also answers for those that play has loaded and changed.
    ///
    /// # Errors
    /// Why a save game cannot hold a change.
    pub(crate) fn add_used(
        &mut self,
        objects: &Objects,
        (root, is_world): (Obj, bool),
        named: Vec<String>,
        spell: Spell<'_>,
    ) -> Result<bool, String> {
        let (registry, plans, count) = (Registry::of(objects), &Plans::default(), self.0.len());
        let is_inside = |object| tree::outwards(objects, object).any(|outer| outer == root);
        let mut used = Vec::from_iter(named.iter().filter_map(|file| registry.record(file)));
        used.extend(registry.records().filter(|it| it.roots.iter().any(|it| is_inside(it.0))));
        if is_world {
            let borrowed = registry.borrowed(objects, &[]).into_iter();
            used.extend(borrowed.filter(|record| is_changed(objects, plans, record, root)));
        }
        let (top, mut taker) =
            (tree::outwards(objects, root).last(), Taker::new(objects, plans, spell));
        for record in registry.with_needs(used).into_values() {
            if !self.0.contains_key(&record.path)
                && Some(record.root) != top
                && let Some(asset) = Asset::of(objects, record, root)
            {
                self.0.insert(record.path.clone(), asset.changes(objects, plans, &mut taker)?);
            }
        }
        Ok(self.0.len() > count)
    }

    /// `None` if there is no file.
    pub(crate) fn to_data(&self) -> Option<Data> {
        let of_file = |(file, all): (&String, &BTreeMap<String, Change>)| {
            let all = all.iter().map(|(path, change)| (path.clone(), change.to_data()));
            (file.clone(), Data::Table(all.collect()))
        };
        (!self.0.is_empty()).then(|| Data::Table(self.0.iter().map(of_file).collect()))
    }

    pub(crate) fn read(data: &Data) -> Result<Assets, String> {
        each(data, |all| each(all, Change::read)).map(Assets)
    }

    /// The files to load before the changes are checked or applied, from the source's root.
    pub(crate) fn files(&self) -> impl Iterator<Item = &String> {
        self.0.iter().filter(|(_, changes)| !changes.is_empty()).map(|(file, _)| file)
    }

    /// Returns a warning for each change of something that is gone.
    ///
    /// # Errors
    /// If a change does not fit.
    pub(crate) fn check(
        &self,
        objects: &mut Objects,
        find: Find<'_>,
    ) -> Result<Vec<String>, String> {
        let redirects = &CoreRedirects::of(objects).map_err(|error| error.to_string())?;
        let (plans, mut warnings) = (&Plans::default(), Vec::new());
        let mut conformer = Conformer::new(plans, redirects, find);
        for (file, changes) in &self.0 {
            let root = record_of(objects, file).map(|record| record.root).unwrap_or_default();
            for (path, change) in changes {
                match absent::descend(objects, root, path).filter(|it| it.is_valid(objects)) {
                    Some(object) => drop(conformer.saved_leaves(objects, object, change)?),
                    None => warnings.push(format!(
                        "the changes of `{path}` are dropped, since `{file}` has no such object"
                    )),
                }
            }
        }
        warnings.append(&mut conformer.warnings);
        Ok(warnings)
    }

    /// Gives the assets of the game at `root` their saved values. [`check`](Self::check) has passed.
    pub(crate) fn apply(
        &self,
        objects: &mut Objects,
        (root, is_world): (Obj, bool),
        find: Find<'_>,
    ) {
        let Ok(redirects) = &CoreRedirects::of(objects) else { return };
        let plans = &Plans::default();
        let mut conformer = Conformer::new(plans, redirects, find);
        for (file, changes) in &self.0 {
            let asset = record_of(objects, file).and_then(|it| Asset::of(objects, it, root));
            let Some(asset) = asset else { continue };
            let saved = changes.iter().filter_map(|(path, change)| {
                Some((absent::descend(objects, asset.root, path)?, change))
            });
            let saved: HashMap<_, _> = saved.collect();
            for object in asset.members(objects) {
                let saved =
                    saved.get(&object).map(|it| conformer.saved_leaves(objects, object, it));
                asset.reset(objects, plans, object, saved.and_then(Result::ok).unwrap_or_default());
            }
        }
        if is_world {
            self.drop_later_files(objects, plans, root);
        }
    }

    /// A file that play has loaded and changed since the save is read anew when play next asks for it.
    fn drop_later_files(&self, objects: &mut Objects, plans: &Plans, root: Obj) {
        let listed = Vec::from_iter(self.0.keys().filter_map(|file| record_of(objects, file)));
        let later = Registry::of(objects).borrowed(objects, &listed);
        let changed = later.iter().filter(|record| is_changed(objects, plans, record, root));
        let changed = BTreeSet::from_iter(changed.map(|record| &record.path));
        // What refers to such a file has to be read again with it.
        let needs_changed = |record: &&Record| {
            let needs = Registry::of(objects).with_needs(vec![record]);
            needs.values().any(|need| changed.contains(&need.path))
        };
        let roots = Vec::from_iter(later.iter().copied().filter(needs_changed).map(|it| it.root));
        roots.into_iter().for_each(|root| _ = root.destroy(objects));
    }
}

fn is_changed(objects: &Objects, plans: &Plans, record: &Record, scope: Obj) -> bool {
    Asset::of(objects, record, scope).is_some_and(|asset| !asset.is_as_filed(objects, plans))
}

fn record_of<'a>(objects: &'a Objects, file: &str) -> Option<&'a Record> {
    Registry::of(objects).record(&redirects::file(objects, file))
}

/// The objects of one file, beside what that says of them.
struct Asset {
    root: Obj,
    originals: Originals,
}

impl Asset {
    /// `None` unless the file's objects lie at the top level. Its references lead into `scope`.
    fn of(objects: &Objects, record: &Record, scope: Obj) -> Option<Asset> {
        let root = Some(record.root).filter(|root| root.is_valid(objects))?;
        let is_in_a_game = objects.outer(root).is_some() || Remembered::of(objects, root).is_some();
        (!is_in_a_game && !objects.is_transient(root)).then_some(())?;
        let mut originals = Originals::new(objects, root, scope);
        originals.step(objects, &mut Slice::unlimited());
        originals.get(root).map(|_| Asset { root, originals })
    }

    /// The root, and all that is saved inside it.
    fn members(&self, objects: &Objects) -> Vec<Obj> {
        let (mut all, mut next) = (vec![self.root], 0);
        while let Some(&outer) = all.get(next) {
            all.extend(saved_subobjects(objects, outer));
            next += 1;
        }
        all
    }

    /// What the file gives the leaves of the object that have other values now. `None` stands for the
    /// archetype's value.
    fn changed_leaves(
        &self,
        objects: &Objects,
        plans: &Plans,
        (object, plan): (Obj, &Plan),
    ) -> BTreeMap<usize, Option<OwnedValue>> {
        let own = tree::chosen_leaves(objects, object);
        let mut changed = BTreeMap::from_iter(own.iter().map(|leaf| (leaf, None)));
        if let Some(Original { load, node: Some(node) }) = self.originals.get(object)
            && let Some(filed) = &self.originals.loads[load as usize].filed
        {
            let present = tree::leaf_values(objects, object);
            for (leaf, given) in filed.values(objects, plans, node as usize, object) {
                match given.view().is_identical(present(leaf)) {
                    true => changed.remove(&leaf),
                    false => changed.insert(leaf, Some(given)),
                };
            }
        }
        plan.transient.iter().for_each(|leaf| drop(changed.remove(leaf)));
        changed
    }

    /// How the tree has other objects than a load would give it, if it does.
    fn restructuring(&self, objects: &Objects) -> Option<String> {
        let after_hooks = &Baselines::get(objects, self.root)?.after_hooks;
        let losses = after_hooks.losses(objects);
        let is_added =
            |&object: &Obj| self.originals.get(object).is_none() && !after_hooks.has(object);
        let describe = |outer: Obj| {
            let path = || objects.path(outer).unwrap_or_default();
            let taken = match after_hooks.has(outer) {
                true => losses.get(&outer).and_then(|names| names.first().cloned()),
                false => self.originals.gone(outer).first().map(Name::to_string),
            };
            if let Some(name) = taken {
                return Some(format!("has taken `{name}` out of `{}`", path()));
            }
            let added = saved_subobjects(objects, outer).find(is_added)?;
            Some(format!("has added `{}` to `{}`", tree::name(objects, added)?, path()))
        };
        self.members(objects).into_iter().find_map(describe)
    }

    fn is_as_filed(&self, objects: &Objects, plans: &Plans) -> bool {
        let is_unchanged = |object| {
            let plan = plans.of(objects, object).expect("a member is live");
            self.changed_leaves(objects, plans, (object, &plan)).is_empty()
        };
        self.restructuring(objects).is_none() && self.members(objects).into_iter().all(is_unchanged)
    }

    fn changes(
        &self,
        objects: &Objects,
        plans: &Plans,
        taker: &mut Taker<'_>,
    ) -> Result<BTreeMap<String, Change>, String> {
        if let Some(change) = self.restructuring(objects) {
            return Err(format!(
                "play {change}, and a save game holds only the values of a file outside the game: \
                 keep such objects in the game, or save that file first"
            ));
        }
        let mut all = BTreeMap::new();
        for object in self.members(objects) {
            let (plan, mut saved) =
                (plans.of(objects, object).expect("a member is live"), LeafSet::default());
            let changed = self.changed_leaves(objects, plans, (object, &plan));
            changed.keys().chain(&plan.always_saved).for_each(|&leaf| saved.set(leaf, true));
            if !saved.is_empty() {
                let path =
                    tree::path_inside(objects, self.root, object).filter(|it| !it.is_empty());
                all.insert(path.unwrap_or(ROOT.into()), taker.leaves(object, &plan, &saved)?);
            }
        }
        Ok(all)
    }

    /// Gives the object the file's values, but for the `saved` ones.
    fn reset(
        &self,
        objects: &mut Objects,
        plans: &Plans,
        object: Obj,
        saved: Vec<(usize, OwnedValue)>,
    ) {
        let plan = plans.of(objects, object).expect("a member is live");
        let mut writes = self.changed_leaves(objects, plans, (object, &plan));
        writes.extend(saved.into_iter().map(|(leaf, value)| (leaf, Some(value))));
        let (mut builder, mut pins) = (Builder::new(objects), LeafSet::default());
        for (leaf, value) in writes {
            match value {
                Some(mut value) => {
                    builder.swap_members(object, [(&plan.leaves[leaf], &mut value)].into_iter());
                    pins.set(leaf, true);
                }
                None => builder.revert(object, &plan.leaves[leaf]),
            }
        }
        builder.pin(object, pins);
    }
}
