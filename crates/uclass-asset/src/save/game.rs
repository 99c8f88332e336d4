//! Writing a save game. It lists every object, so that a restore can tell those that it never knew.

use std::collections::BTreeSet;
use std::path::Path;

use uclass_core::extend::{LeafSet, Member};
use uclass_core::{Obj, Objects, PropertyFlags};

use super::saver::Saver;
use super::storing::store;
use super::survey::Item;
use crate::codec::is_transient;
use crate::hash::HashMap;
use crate::limits::{MAX_OBJECT_DEPTH, too_deep_objects};
use crate::paths::{self, Format};
use crate::registry::{Record, Registry};
use crate::save_game::{Baselines, Originals, ROOT, key, path_inside};
use crate::tree::{self, saved_subobjects};
use crate::unknown::Kept;
use crate::{Data, FileError, UnknownData, Values, load};

/// What the saver needs to know to write a save game and not an ordinary file.
pub(super) struct Game {
    originals: Originals,
    /// For each object that came from a file, the values of earlier saves that were not understood.
    unknown: HashMap<Obj, Kept>,
    /// Some object, from a file or not, keeps data of an earlier save that was not understood.
    has_unknown: bool,
}

/// Saves the tree at `root`. `engine` gives the state that an engine keeps beside the objects, and is
/// given the path of each object that is saved.
pub(crate) fn save_game(
    objects: &Objects,
    root: Obj,
    path: &Path,
    engine: impl FnOnce(&dyn Fn(Obj) -> Option<String>) -> Result<Option<Data>, String>,
) -> Result<(), FileError> {
    let path = paths::own(&*Registry::of(objects).source, path)?;
    Format::of(&path)?;
    let fault = |message: String| FileError::about(&path, message);
    objects.try_get(root).map_err(|error| fault(error.to_string()))?;
    if objects.is_template(root) {
        return Err(fault("a template has no game to save".into()));
    }
    let path_of = |object| path_in(objects, root, object);
    let world = engine(&path_of).map_err(fault)?;

    let game = Game::new(objects, root);
    let files = game
        .originals
        .roots()
        .filter_map(|(root, file)| Some((path_of(root)?, Data::Text(file.into()))));
    let mut state = Values::new();
    state.insert(key::FILES.into(), Data::Table(files.collect()));
    state.insert(key::MOVED.into(), Data::Table(game.moved(objects, &path_of)));
    state.insert(key::NUMBERING.into(), Data::Table(tree::numbering(objects)));
    state.extend(world.map(|world| (key::WORLD.into(), world)));
    drop_empty(&mut state);

    let mut record = Record { root, ..Record::default() };
    if game.has_unknown {
        // Any of the restored save's imports may be the one that had the missing classes.
        record.imports = Baselines::imports(objects, root).to_vec();
    }
    let mut saver = Saver::new(objects, &path, &record);
    saver.game = Some(&game);
    // A restore may have to load any but the root's.
    let inner = game.originals.roots().filter(|&(other, _)| other != root).map(|(_, file)| file);
    BTreeSet::from_iter(inner).into_iter().for_each(|file| saver.check_named(file));
    saver.write_root();
    saver.write_classes();
    saver.write_templates(&record);
    saver.writer.byte(1);
    saver.writer.values(&state);
    let bytes = saver.finish()?;

    let registry = Registry::of(objects);
    check_replaceable(registry, &path)?;
    store(&*registry.source, &path, bytes)
}

/// `None` for an object that is not saved with `root`.
fn path_in(objects: &Objects, root: Obj, object: Obj) -> Option<String> {
    let (mut names, mut next) = (Vec::new(), object);
    while next != root {
        names.push(tree::name(objects, next).filter(|_| !objects.is_transient(next))?.to_string());
        next = objects.outer(next)?;
    }
    names.reverse();
    Some(if names.is_empty() { ROOT.into() } else { names.join("/") })
}

fn drop_empty(table: &mut Values) {
    table.retain(|_, data| match data {
        Data::List(items) => !items.is_empty(),
        Data::Table(inner) => {
            drop_empty(inner);
            !inner.is_empty()
        }
        _ => true,
    });
}

/// Refuses to replace a file that is no save game, so that a mistyped path cannot destroy a level.
fn check_replaceable(registry: &Registry, path: &str) -> Result<(), FileError> {
    let is_other = registry.record(path).is_some()
        || load::is_save_game(&*registry.source, path) == Some(false);
    if is_other {
        return Err(FileError::about(
            path,
            "a file of that name is no save game, so it is not replaced",
        ));
    }
    Ok(())
}

impl Game {
    fn new(objects: &Objects, root: Obj) -> Game {
        let (originals, mut unknown) = (Originals::of(objects, root), HashMap::default());
        let (mut pending, mut has_unknown) = (vec![root], false);
        while let Some(object) = pending.pop() {
            pending.extend(saved_subobjects(objects, object));
            has_unknown |=
                !originals.contains(object) && UnknownData::of(objects, object).is_some();
            let kept = UnknownData::kept(objects, object).filter(|_| originals.contains(object));
            if let Some(values) =
                kept.and_then(|kept| kept.values.get(originals.unknown_count(object)..))
            {
                has_unknown |= !values.is_empty();
                unknown.insert(object, Kept { values: values.to_vec(), ..Kept::default() });
            }
        }
        Game { originals, unknown, has_unknown }
    }

    /// The objects of files that are saved under other paths than their files give them.
    fn moved(&self, objects: &Objects, path_of: &dyn Fn(Obj) -> Option<String>) -> Values {
        let mut moved = Values::new();
        for (root, start) in
            self.originals.roots().filter_map(|(root, _)| Some((root, path_of(root)?)))
        {
            let has_moved = |object: Obj| !self.is_original(object) && object.is_valid(objects);
            for (old, object) in Baselines::members(objects, root, has_moved) {
                let new = path_of(object).map(Data::Text);
                moved.extend(new.map(|new| (path_inside(&start, &old), new)));
            }
        }
        moved
    }

    pub(super) fn is_original(&self, object: Obj) -> bool {
        self.originals.contains(object)
    }
}

impl<'a> Saver<'a> {
    /// As `survey_object`, for an object that a load will make again: only its marked properties count.
    pub(super) fn survey_original(
        &mut self,
        game: &'a Game,
        object: Obj,
        depth: usize,
        items: &mut Vec<Item<'a>>,
    ) {
        let (objects, at) = (self.objects, items.len());
        let mut own = LeafSet::default();
        let plan = self.plans.of(objects, object).expect("a subobject is live");
        let is_marked = |part: &&Member| part.info.flags().contains(PropertyFlags::SAVE_GAME);
        for part in plan.properties.iter().filter(is_marked).filter(|part| !is_transient(part)) {
            part.leaves.clone().for_each(|leaf| own.set(leaf, true));
        }
        let kept = game.unknown.get(&object);
        let mut item = Item { object, is_inherited: true, own, kept, details: None, end: 0 };
        for name in game.originals.gone(object) {
            item.details().removed.push(name.to_string());
        }
        items.push(item);
        for subobject in saved_subobjects(objects, object) {
            if depth == MAX_OBJECT_DEPTH {
                self.fail(subobject, too_deep_objects());
                break;
            }
            self.survey_object(subobject, false, depth + 1, items);
        }
        items[at].end = items.len();
    }
}
