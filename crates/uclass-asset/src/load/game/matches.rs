//! Which object each entry of a save game stands for.
//!
//! An *original* is an object that a load of a file has made, and that is still where the file has it.

use uclass_core::{Name, Obj, ObjectName, Objects};

use super::Paths;
use super::state::SavedState;
use crate::hash::HashSet;
use crate::load::files::{Entry, File};
use crate::load::resolver::Resolver;
use crate::save_game::Originals;
use crate::tree;

pub(super) struct Matches<'a> {
    pub(super) resolver: &'a Resolver<'a>,
    pub(super) save: &'a File,
    pub(super) state: SavedState,
    pub(super) originals: Originals,
    /// One for each entry of the save's tree, by node.
    pub(super) all: Vec<Match>,
    /// The live objects that stand for an entry.
    pub(super) claimed: HashSet<Obj>,
    /// The originals that the save lists as removed.
    pub(super) removed: HashSet<Obj>,
}

#[derive(Clone, Copy, Default)]
pub(super) struct Match {
    pub(super) kind: Kind,
    /// An original itself, or else the template that the object is to be a copy of.
    pub(super) model: Obj,
    /// Null until there is one.
    pub(super) object: Obj,
}

#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(super) enum Kind {
    Original,
    /// It comes with its outer, which is no original.
    Inherited,
    /// The entry names its class or template.
    Made,
    /// It gets a placeholder.
    #[default]
    Unknown,
}

impl<'a> Matches<'a> {
    /// The save is the resolver's only file.
    pub(super) fn new(objects: &Objects, resolver: &'a Resolver, state: SavedState) -> Self {
        let save = &resolver.files.all[0];
        let originals = Originals::of(objects, save.root.get());
        let all = vec![Match::default(); resolver.saved.paths.len()];
        let (claimed, removed) = Default::default();
        Matches { resolver, save, state, originals, all, claimed, removed }
    }

    pub(super) fn path(&self, entry: Entry) -> &'a str {
        &self.resolver.saved.paths[entry.node]
    }

    pub(super) fn at_path(&self, path: &str) -> Option<Match> {
        self.resolver.saved.nodes.get(path).map(|&node| self.all[node])
    }

    /// The objects of the matches that are `wanted`, by their paths in the save.
    pub(super) fn paths(&self, wanted: impl Fn(&Match) -> bool) -> Paths {
        let all = self.resolver.saved.paths.iter().zip(&self.all);
        all.filter(|(_, found)| wanted(found))
            .map(|(path, found)| (path.clone(), found.object))
            .collect()
    }

    /// As `paths`, for the live objects that are no placeholders.
    pub(super) fn restored(&self, objects: &Objects) -> Paths {
        self.paths(|found| found.kind != Kind::Unknown && found.object.is_valid(objects))
    }

    /// Says where the save's references to each entry lead. `None` is an object yet to be made.
    pub(super) fn set_targets(&self, target: impl Fn(&Match) -> Option<Obj>) {
        let cells = self.resolver.saved.targets.iter();
        cells.zip(&self.all).for_each(|(cell, found)| cell.set(target(found)));
    }

    /// Gives the entry its object, to which the save's references lead from now on.
    pub(super) fn claim(&mut self, entry: Entry, object: Obj) {
        self.all[entry.node].object = object;
        self.resolver.saved.targets[entry.node].set(Some(object));
        self.claimed.insert(object);
    }

    pub(super) fn claim_original(&mut self, entry: Entry, object: Obj) {
        self.all[entry.node] = Match { kind: Kind::Original, model: object, object };
        self.claimed.insert(object);
    }

    /// Whether the entry is for an object that comes with its outer.
    fn comes_with_outer(&self, entry: Entry) -> bool {
        entry.class().is_none()
            && entry.details().template.is_none()
            && !self.state.files.contains_key(self.path(entry))
    }

    /// The path of an entry inside `entry` whose object a load has made inside `object`, and is gone.
    pub(super) fn lost_since_load(
        &self,
        objects: &Objects,
        entry: Entry,
        object: Obj,
    ) -> Option<&'a str> {
        let gone: HashSet<_> =
            self.originals.gone(object).iter().chain(self.originals.gone_aliases(object)).collect();
        entry.children().filter(|&child| self.comes_with_outer(child)).find_map(|child| {
            if gone.contains(&child.name()) {
                return Some(self.path(child));
            }
            self.lost_since_load(objects, child, self.original_in(objects, object, child.name())?)
        })
    }

    /// The original in `outer`, and of the same file, that has that name or has had it.
    pub(super) fn original_in(&self, objects: &Objects, outer: Obj, name: Name) -> Option<Obj> {
        self.resolver.child(objects, outer, name).filter(|&child| self.originals.is_member(child))
    }

    /// Whether an original that `entry` has found under a former name belongs to another entry.
    pub(super) fn has_other_entry(&self, objects: &Objects, entry: Entry, original: Obj) -> bool {
        let (name, path) = (tree::name(objects, original).unwrap_or_default(), self.path(entry));
        let (outer, saved_name) = path.split_at(path.rfind('/').map_or(0, |slash| slash + 1));
        let is_listed = || {
            let node = self.resolver.saved.nodes.get(&format!("{outer}{name}"));
            node.is_some_and(|&node| {
                node != entry.node && self.comes_with_outer(self.save.entry(node))
            })
        };
        name != *saved_name && (self.claimed.contains(&original) || is_listed())
    }

    /// The subobject of a template that has that name, or has had it.
    pub(super) fn part_of(&self, objects: &Objects, template: Obj, name: Name) -> Option<Obj> {
        objects
            .subobject_named(template, name)
            .or_else(|| tree::formerly_named(objects, template, name))
            .or_else(|| self.resolver.child(objects, template, name))
    }

    /// The name that the entry's object is to have. One that was found under a former name keeps its
    /// present one.
    pub(super) fn name(&self, objects: &Objects, entry: Entry) -> Name {
        let Match { kind, model, .. } = self.all[entry.node];
        let keeps_own = match kind {
            Kind::Original => self.originals.file(model).is_none(),
            Kind::Inherited => entry.details().from.is_none(),
            Kind::Made | Kind::Unknown => false,
        };
        tree::name(objects, model).filter(|_| keeps_own).unwrap_or_else(|| entry.name())
    }

    /// Whether `object`, which is inside that of `outer`, can stand for an entry that is no original.
    pub(super) fn fits(&self, objects: &Objects, entry: Entry, outer: Entry, object: Obj) -> bool {
        objects.archetype(object) == Some(self.all[entry.node].model)
            && objects.is_owned(object) != entry.details().is_loose
            && !objects.is_transient(object)
            && !self.claimed.contains(&object)
            && !(self.originals.contains(object) && self.all[outer.node].kind == Kind::Original)
    }

    /// Whether `object`, which the save does not list in `outer`, came to its file or class later.
    pub(super) fn is_newer_than_save(&self, objects: &Objects, outer: Entry, object: Obj) -> bool {
        let Match { kind, model, .. } = self.all[outer.node];
        if kind == Kind::Original {
            return self.originals.is_member(object) && !self.removed.contains(&object);
        }
        let (part, mut removed) = (objects.archetype(object), outer.details().removed.iter());
        tree::is_inherited(objects, object)
            && outer.children().all(|child| Some(self.all[child.node].model) != part)
            && removed.all(|name| {
                self.part_of(objects, model, tree::lend(&ObjectName::from(name))) != part
            })
    }
}
