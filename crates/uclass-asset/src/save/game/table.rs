//! Writing the part of a save game that is not objects: its `save_game` table.

use std::collections::BTreeMap;

use uclass_core::extend::{OwnedValue, View};
use uclass_core::{Class, Obj, Objects, Property, Weak};

use super::Game;
use crate::absent::{Absent, Memory};
use crate::codec::{Mentions, to_data};
use crate::edits::{self, Assets};
use crate::save::saver::Saver;
use crate::save_game::{Baselines, ROOT, key, path_inside};
use crate::{Data, Reference, Values, tree};

/// Spells the references in a value that is no property.
struct TableSink<'s, 'a> {
    saver: &'s mut Saver<'a>,
    /// What an error names.
    subject: (Obj, &'s str),
}

impl Mentions for TableSink<'_, '_> {
    fn spell(&mut self, target: Obj, is_weak: bool) -> Reference {
        let (saver, (object, what)) = (&mut *self.saver, self.subject);
        saver.spell(saver.root, (object, what), target, is_weak)
    }

    fn need_class(&mut self, class: Class) {
        self.saver.need_class(class);
    }
}

/// `None`, and a fault, if no file can hold it.
fn data_of(saver: &mut Saver, subject: (Obj, &str), value: View<'_>) -> Option<Data> {
    let data = to_data(value, &mut TableSink { saver, subject });
    data.map_err(|fault| saver.fail(subject.0, format_args!("`{}`: {fault}", subject.1))).ok()
}

fn add(saver: &mut Saver, table: &mut Values, key: &str, value: &impl Property) {
    let data = data_of(saver, (saver.root, key), View::of(value));
    let is_empty = |data: &Data| match data {
        Data::List(items) => items.is_empty(),
        Data::Table(entries) => entries.is_empty(),
        _ => false,
    };
    table.extend(data.filter(|data| !is_empty(data)).map(|data| (key.into(), data)));
}

impl Game {
    /// The table of a whole save game or of a part, once its objects are written.
    pub(super) fn table(&self, saver: &mut Saver, state: Option<&OwnedValue>) -> Values {
        let (objects, root) = (saver.objects, saver.root);
        let mut table = Values::from([(key::COMPLETE.into(), Data::Bool(true))]);
        if self.part.as_ref().is_none_or(|part| part.is_first) {
            let mut files = BTreeMap::new();
            for load in &self.originals.loads {
                // A restore may have to load any but the root's.
                (load.root != root).then(|| saver.check_named(&load.file));
                files.extend(
                    path_in(objects, root, load.root).map(|path| (path, load.file.clone())),
                );
            }
            add(saver, &mut table, key::FILES, &files);
            add(saver, &mut table, key::MOVED, &self.moved(objects, root));
        }
        let bindings =
            saver.saved.iter().map(|&object| (object.downgrade(), objects.bindings(object)));
        let bindings: Vec<_> = bindings.filter(|(_, bindings)| !bindings.is_empty()).collect();
        add(saver, &mut table, key::BINDINGS, &bindings);
        let state = state.and_then(|state| data_of(saver, (root, key::STATE), state.view()));
        table.extend(state.map(|state| (key::STATE.into(), state)));
        table
    }

    /// The objects of files that are somewhere else now, by the paths from `root` that they had.
    pub(super) fn moved(&self, objects: &Objects, root: Obj) -> BTreeMap<String, Weak> {
        let mut all = BTreeMap::new();
        for load in &self.originals.loads {
            let Some(start) = path_in(objects, root, load.root) else { continue };
            let moved = Baselines::moved_among(objects, load.root, load.displaced.iter().copied());
            all.extend(
                moved
                    .into_iter()
                    .map(|(old, object)| (path_inside(&start, &old), object.downgrade())),
            );
        }
        all
    }
}

/// Adds what only a whole save game has.
pub(super) fn add_whole(
    saver: &mut Saver,
    table: &mut Values,
    absent: &BTreeMap<String, (Obj, Memory)>,
    is_world: bool,
) {
    let objects = saver.objects;
    let memories = absent.iter().filter_map(|(name, (remembered, memory))| {
        Some((name.clone(), data_of(saver, (*remembered, "an object in it"), View::of(memory))?))
    });
    let memories: Values = memories.collect();
    table.extend((!memories.is_empty()).then(|| (key::ABSENT.into(), Data::Table(memories))));
    match edits::take(objects, &mut |target| way_to(saver, target)) {
        Ok(Data::Table(edits)) if edits.is_empty() => {}
        Ok(edits) => _ = table.insert(key::EDITS.into(), edits),
        Err(fault) => saver.fail(saver.root, fault),
    }
    match assets(saver, is_world) {
        Ok(assets) => table.extend(assets.map(|assets| (key::ASSETS.into(), assets))),
        Err(fault) => saver.fail(saver.root, fault),
    }
    add(saver, table, key::OUTSIDE, &saver.describe_outsiders());
    add(saver, table, key::APART, &Vec::from_iter(Absent::files_apart(objects).map(String::from)));
    add(saver, table, key::NUMBERING, &tree::numbering(objects));
}

fn assets(saver: &mut Saver, is_world: bool) -> Result<Option<Data>, String> {
    let (objects, game, mut assets) = (saver.objects, (saver.root, is_world), Assets::default());
    let named = |saver: &Saver| saver.imports.iter().chain(&saver.referenced).cloned().collect();
    // A changed value may refer to one more file.
    while assets.add_used(objects, game, named(saver), &mut |it| way_to(saver, it))? {}
    let data = assets.to_data();
    let depth = data.iter().try_for_each(Data::check_depth);
    depth.map_err(|fault| format!("cannot save what play has written to an asset: {fault}"))?;
    Ok(data)
}

fn way_to(saver: &mut Saver, target: Obj) -> Result<Reference, String> {
    saver.reach(saver.root, target, false).ok_or_else(|| {
        let target = saver.objects.path(target).unwrap_or_default();
        format!("it refers to `{target}`, which is in no file")
    })
}

/// `None` for an object that is not saved with `root`.
fn path_in(objects: &Objects, root: Obj, object: Obj) -> Option<String> {
    if object == root { Some(ROOT.into()) } else { tree::path_inside(objects, root, object) }
}
