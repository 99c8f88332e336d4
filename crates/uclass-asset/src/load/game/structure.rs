//! Giving a stage the objects of a save game, and no others.

use std::collections::{BTreeMap, VecDeque};

use uclass_core::{Class, Error, Name, Obj, ObjectName, Objects};

use super::stage::{Found, Kind};
use super::table::Table;
use crate::absent::{Address, Locator, descend};
use crate::builder::{Builder, restoring};
use crate::hash::{HashMap, HashSet};
use crate::load::budget::Budget;
use crate::load::files::Entry;
use crate::load::maker::{Maker, Origin};
use crate::load::resolver::Resolver;
use crate::registry::Registry;
use crate::save_game::{Baselines, Engine, ROOT, key, path_inside};
use crate::{FileExt, Severity, UnknownData, moves, paths, tree};

pub(super) struct Structure<'a> {
    resolver: &'a Resolver<'a>,
    found: &'a mut Found,
    engine: &'a dyn Engine,
    /// What it remembers holds for one part.
    maker: Maker<'a>,
    /// By the path of each object that is the root of a file.
    files: BTreeMap<String, String>,
}

/// An entry of a placed object that its file no longer has under that name. Others may, so it waits
/// until all have had their turn.
pub(super) struct Missed {
    part: usize,
    node: usize,
    outer: Obj,
}

impl<'a> Structure<'a> {
    pub(super) fn new(
        resolver: &'a Resolver<'a>,
        found: &'a mut Found,
        engine: &'a dyn Engine,
    ) -> Self {
        let (maker, files) = (Maker::new(resolver, resolver.faults), BTreeMap::new());
        Structure { resolver, found, engine, maker, files }
    }

    fn table(&self) -> Table<'a> {
        Table { save: &self.resolver.files.all[0], faults: self.resolver.faults }
    }

    pub(super) fn read_files(&mut self, objects: &Objects) -> Option<&BTreeMap<String, String>> {
        let (table, source) = (self.table(), &Registry::of(objects).source);
        self.files = table
            .read(&self.resolver.scope(objects, table.save, Obj::null()), key::FILES)
            .unwrap_or_default();
        self.files.values_mut().for_each(|file| {
            *file =
                crate::redirects::file(objects, &source.canonical(&paths::normalise_path(file)))
                    .into_owned();
        });
        (!table.faults.has_errors()).then_some(&self.files)
    }

    /// Loads the file whose root is to be at `path`, and of `class` if that is given.
    pub(super) fn load(
        &mut self,
        objects: &mut Objects,
        path: &str,
        class: Option<Class>,
    ) -> Option<Obj> {
        let (table, file) = (self.table(), &self.files[path]);
        if let Err(fault) = Registry::of(objects).check_named(file) {
            return table.fail(key::FILES, format!("cannot read `{file}`: {fault}"));
        }
        match objects.load_with(self.engine.load(file, path, table.all()).staged(class)) {
            Ok(loaded) => {
                self.found.of_other_files.extend_from_slice(loaded.warnings());
                self.found.guards.push(loaded.root().root(objects));
                self.engine.loaded(objects, loaded.root());
                Some(loaded.root())
            }
            Err(error) => {
                self.found.of_other_files.extend_from_slice(error.diagnostics());
                table.fail(key::FILES, format!("the save needs `{file}`"))
            }
        }
    }

    pub(super) fn make_part(
        &mut self,
        objects: &mut Objects,
        part: usize,
        budget: &mut Budget,
    ) -> Option<()> {
        let (top, faults) = (self.resolver.files.all[part].entry(0), self.resolver.faults);
        self.read_files(objects)?;
        self.maker.count_objects(&mut Builder::new(objects), top, budget)?;
        self.found.objects.push(vec![Default::default(); top.packed().tree(0).len()]);
        if part == 0 && self.found.top_kind == Kind::Placed {
            self.note_root(objects, self.found.top);
        }
        self.build(objects, top, ROOT, (self.found.top, self.found.top_kind));
        (!faults.has_errors()).then_some(())
    }

    fn note_root(&mut self, objects: &Objects, root: Obj) {
        self.found.roots.push(root);
        self.found.unplaced.extend(objects.subobjects(root));
    }

    /// Gives `object` the subobjects of its entry. `path` is empty where no file's root lies inside.
    fn build(
        &mut self,
        objects: &mut Objects,
        entry: Entry,
        path: &str,
        (object, kind): (Obj, Kind),
    ) {
        self.found.objects[entry.file.index][entry.node] = (object, kind);
        if !entry.details().removed.is_empty() {
            self.remove(objects, entry, (object, kind));
        }
        let inside = (!path.is_empty()).then(|| path_inside(path, ""));
        let has_roots = inside.is_some_and(|inside| {
            let mut later = self.files.range(inside.clone()..).map(|(root, _)| root);
            later.find(|root| *root != ROOT).is_some_and(|root| root.starts_with(&inside))
        });
        let mut made_by_hooks = match kind {
            Kind::Made if entry.children().next().is_some() => {
                MadeByHooks::in_object(objects, object)
            }
            _ => MadeByHooks::default(),
        };
        let mut last = Obj::null();
        for child in entry.children() {
            if kind == Kind::Placed
                && !has_roots
                && let Some(next) = next_if_listed(objects, (object, last), child)
            {
                last = next;
                self.build(objects, child, "", (next, Kind::Placed));
                continue;
            }
            let path = if has_roots {
                path_inside(path, &child.name().to_string())
            } else {
                String::new()
            };
            let found = match self.files.contains_key(&path) {
                _ if !object.is_valid(objects) => None,
                true => self.add_file(objects, child, &path, object),
                false => self.find_or_make(objects, child, (object, kind), &mut made_by_hooks),
            };
            if let Some(found) = found {
                last = found.0;
                self.build(objects, child, &path, found);
            }
        }
        // Play had destroyed these.
        made_by_hooks.0.into_values().flatten().for_each(|extra| _ = extra.destroy(objects));
    }

    fn remove(&mut self, objects: &mut Objects, entry: Entry, (outer, kind): (Obj, Kind)) {
        let removed = &entry.details().removed;
        if kind == Kind::Placeholder {
            let kept = UnknownData::keep(&mut Builder::new(objects), outer, |kept| {
                kept.removed.clone_from(removed)
            });
            self.resolver.faults.check(entry, kept);
            return;
        }
        // An alias does not take an object that the save lists under its present name.
        let listed: HashSet<_> = match removed
            .iter()
            .all(|name| tree::child_called(objects, outer, name).is_some())
        {
            true => HashSet::default(),
            false => entry.children().filter(|&child| is_unnamed(child)).map(Entry::name).collect(),
        };
        for name in removed {
            let found = self.resolver.child(objects, outer, tree::lend(&ObjectName::from(name)));
            let is_own = |found: &Obj| {
                tree::name(objects, *found)
                    .is_some_and(|own| own == **name || !listed.contains(&own))
            };
            self.found.removed_in_vain.extend(found.is_none().then(|| (outer, name.into())));
            if let Some(gone) = found.filter(is_own) {
                self.found.removed.push((gone, outer, name.clone()));
                self.resolver.faults.check(entry, objects.try_destroy(gone));
            }
        }
    }

    fn add_file(
        &mut self,
        objects: &mut Objects,
        entry: Entry,
        path: &str,
        outer: Obj,
    ) -> Option<(Obj, Kind)> {
        let root = self.load(objects, path, None)?;
        self.note_root(objects, root);
        self.make_room(objects, entry, outer)?;
        restoring::move_into(objects, root, outer);
        self.resolver.faults.check(entry, Builder::new(objects).rename(root, entry.name()))?;
        Some((root, Kind::Placed))
    }

    /// Frees the entry's name, which a patch may have given to another object.
    fn make_room(&self, objects: &mut Objects, entry: Entry, outer: Obj) -> Option<()> {
        self.resolver.faults.check(entry, tree::check_name(entry.name()))?;
        let Some(namesake) = objects.subobject_named(outer, entry.name()) else { return Some(()) };
        self.resolver.faults.check(entry, Builder::new(objects).rename_aside(namesake))
    }

    /// Gives an object the entry's name.
    fn rename(&self, objects: &mut Objects, entry: Entry, object: Obj) -> Option<()> {
        if tree::name(objects, object) != Some(entry.name()) {
            self.make_room(objects, entry, objects.outer(object)?)?;
            self.resolver
                .faults
                .check(entry, Builder::new(objects).rename(object, entry.name()))?;
        }
        Some(())
    }

    fn find_or_make(
        &mut self,
        objects: &mut Objects,
        entry: Entry,
        (outer, kind): (Obj, Kind),
        made_by_hooks: &mut MadeByHooks,
    ) -> Option<(Obj, Kind)> {
        match (self.maker.origin(&mut Builder::new(objects), entry, true), kind) {
            (Origin::Unnamed, Kind::Placed) => {
                let found = objects.subobject_named(outer, entry.name());
                let missed = Missed { part: entry.file.index, node: entry.node, outer };
                self.found.missed.extend(found.is_none().then_some(missed));
                Some((found?, Kind::Placed))
            }
            (Origin::Unnamed, Kind::Made) => match self.inherited(objects, entry, outer) {
                Some(part) if entry.details().from.is_none() => Some((part, Kind::Made)),
                Some(part) => self.rename(objects, entry, part).map(|()| (part, Kind::Made)),
                None => self.stand_in_for_lost(objects, entry, outer),
            },
            (Origin::Template(source), _) => {
                match made_by_hooks.take(objects, source, entry.name()) {
                    Some(made) => self.rename(objects, entry, made).map(|()| (made, Kind::Made)),
                    // An edit of its outer's template has added it in play, and so has the restore's.
                    None if let Some(part) = objects.subobject_named(outer, entry.name())
                        && objects.archetype(part) == Some(source)
                        && tree::is_inherited(objects, part) =>
                    {
                        Some((part, Kind::Made))
                    }
                    None => self.make(objects, entry, outer, source),
                }
            }
            (origin, _) => self.add_placeholder(objects, entry, outer, origin),
        }
    }

    /// The subobject that `outer` has from its archetype, and that the entry is for.
    fn inherited(&self, objects: &Objects, entry: Entry, outer: Obj) -> Option<Obj> {
        let from = entry.details().from.as_ref().map(ObjectName::from);
        let (name, archetype) =
            (from.as_ref().map_or(entry.name(), tree::lend), objects.archetype(outer)?);
        let part = objects.subobject_named(archetype, name);
        let part = part.or_else(|| tree::formerly_named(objects, archetype, name));
        let part = part.or_else(|| self.resolver.child(objects, archetype, name))?;
        let is_copy = |copy: &Obj| objects.archetype(*copy) == Some(part);
        let namesake = objects.subobject_named(outer, tree::name(objects, part)?).filter(is_copy);
        namesake.or_else(|| objects.subobjects(outer).find(is_copy))
    }

    fn make(
        &mut self,
        objects: &mut Objects,
        entry: Entry,
        outer: Obj,
        source: Obj,
    ) -> Option<(Obj, Kind)> {
        self.make_room(objects, entry, outer)?;
        let is_owned = !entry.details().is_loose;
        let made = match Builder::new(objects).add(outer, entry.name(), source, is_owned) {
            Err(Error::NotInRole { .. }) => {
                return self.add_placeholder(objects, entry, outer, Origin::Excluded(source));
            }
            made => self.resolver.faults.check(entry, made)?,
        };
        self.found.guards.extend((!is_owned).then(|| made.root(objects)));
        Some((made, Kind::Made))
    }

    fn stand_in_for_lost(
        &mut self,
        objects: &mut Objects,
        entry: Entry,
        outer: Obj,
    ) -> Option<(Obj, Kind)> {
        let fault = "its file or class no longer has it, so what was saved of it is only kept";
        self.resolver.faults.report(Severity::Warning, entry, &[], fault);
        self.add_placeholder(objects, entry, outer, Origin::Unnamed)
    }

    fn add_placeholder(
        &mut self,
        objects: &mut Objects,
        entry: Entry,
        outer: Obj,
        origin: Origin,
    ) -> Option<(Obj, Kind)> {
        self.make_room(objects, entry, outer)?;
        let made = self.maker.add_placeholder(&mut Builder::new(objects), entry, outer, origin)?;
        self.found.guards.extend(entry.details().is_loose.then(|| made.root(objects)));
        Some((made, Kind::Placeholder))
    }

    /// The staged object that a patch has moved away from `outer`. The save's paths to it will lead there.
    fn forwarded(&self, objects: &Objects, outer: Obj, name: Name) -> Option<Obj> {
        let root = tree::outwards(objects, outer).find(|outer| self.found.roots.contains(outer))?;
        let path = Some(tree::path_inside(objects, root, outer)?).filter(|path| !path.is_empty());
        let (file, path) = moves::forwarded(
            objects,
            root,
            &path_inside(path.as_deref().unwrap_or(ROOT), &name.to_string()),
        )?;
        let in_own = paths::is_same_file(Baselines::file(objects, root)?, &file)
            .then(|| descend(objects, root, &path));
        let found = in_own.flatten().or_else(|| {
            Locator::new(self.found.top).handle(objects, Address::in_file(&file, &path))
        })?;
        self.resolver
            .files
            .forwarded
            .borrow_mut()
            .insert((outer, name.into()), found.cast(objects)?);
        Some(found)
    }

    /// Finds the objects of the entries that were missed, among those that no other entry has.
    pub(super) fn find_missed(&mut self, objects: &mut Objects) {
        let mut lost = HashMap::<Obj, Vec<_>>::default();
        for (outer, name) in std::mem::take(&mut self.found.removed_in_vain) {
            let root =
                tree::outwards(objects, outer).find(|outer| self.found.roots.contains(outer));
            match self.forwarded(objects, outer, tree::lend(&name)) {
                Some(gone) => _ = gone.destroy(objects),
                None => lost.entry(root.unwrap_or_default()).or_default().push((outer, name)),
            }
        }
        lost.into_iter().for_each(|(root, lost)| Baselines::add_lost_members(objects, root, lost));
        while !self.found.missed.is_empty() && self.read_files(objects).is_some() {
            let mut claimed: HashSet<_> = self.found.of_kind(|_| true).collect();
            let mut made_by_hooks = HashMap::<Obj, MadeByHooks>::default();
            for Missed { part, node, outer } in std::mem::take(&mut self.found.missed) {
                let entry = self.resolver.files.all[part].entry(node);
                self.maker = Maker::new(self.resolver, self.resolver.faults);
                let renamed = self.resolver.child(objects, outer, entry.name());
                let renamed = renamed
                    .or_else(|| self.forwarded(objects, outer, entry.name()))
                    .filter(|found| !claimed.contains(found));
                let found = renamed.or_else(|| {
                    let hooks = made_by_hooks
                        .entry(outer)
                        .or_insert_with(|| MadeByHooks::unclaimed(objects, outer, &claimed));
                    let made = hooks.take_numbered(entry.name())?;
                    self.rename(objects, entry, made).map(|()| made)
                });
                claimed.extend(found);
                let found = found.map(|found| (found, Kind::Placed));
                if let Some(found) = found.or_else(|| self.stand_in_for_lost(objects, entry, outer))
                {
                    self.build(objects, entry, "", found);
                }
            }
        }
    }
}

/// The subobject of `outer` after `last`, if the entry is for that. Most are in their file's order, and
/// this spares them a search by name.
fn next_if_listed(objects: &Objects, (outer, last): (Obj, Obj), entry: Entry) -> Option<Obj> {
    let next = tree::subobjects_after(objects, outer, last).next().filter(|_| is_unnamed(entry))?;
    (tree::name(objects, next) == Some(entry.name())).then_some(next)
}

fn is_unnamed(entry: Entry) -> bool {
    entry.class().is_none() && entry.details().template.is_none()
}

/// The subobjects that `post_init_properties` has made, by their names without numbers. Those depend on
/// what the store has made before, so entries take them in order.
#[derive(Default)]
struct MadeByHooks(HashMap<Name, VecDeque<Obj>>);

impl MadeByHooks {
    fn of(objects: &Objects, candidates: impl Iterator<Item = Obj>) -> MadeByHooks {
        let mut all = MadeByHooks::default();
        for object in candidates.filter(|&object| !tree::is_inherited(objects, object)) {
            let stem = tree::name(objects, object).unwrap_or_default().with_number(0);
            all.0.entry(stem).or_default().push_back(object);
        }
        all
    }

    fn in_object(objects: &Objects, outer: Obj) -> MadeByHooks {
        MadeByHooks::of(objects, tree::saved_subobjects(objects, outer))
    }

    /// Those in a placed object. What its file lists has pins or a chosen name, and is another object.
    fn unclaimed(objects: &Objects, outer: Obj, claimed: &HashSet<Obj>) -> MadeByHooks {
        let has_hooks = restoring::has_loading_hooks(objects, outer);
        let candidates = tree::saved_subobjects(objects, outer)
            .filter(|object| has_hooks && !claimed.contains(object));
        MadeByHooks::of(objects, candidates)
    }

    fn take(&mut self, objects: &Objects, source: Obj, name: Name) -> Option<Obj> {
        let alike = self.0.get_mut(&name.with_number(0))?;
        alike.remove(alike.iter().position(|&made| objects.archetype(made) == Some(source))?)
    }

    fn take_numbered(&mut self, name: Name) -> Option<Obj> {
        name.number().and_then(|_| self.0.get_mut(&name.with_number(0))?.pop_front())
    }
}
