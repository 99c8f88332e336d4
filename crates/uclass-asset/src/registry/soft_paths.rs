//! Following a soft path through the files that are loaded.

use uclass_core::{Obj, Objects};

use super::{Record, Registry};
use crate::absent::{Locator, Remembered, instances_in};
use crate::aliases::Aliases;
use crate::load::Underway;
use crate::moves::MOST_MOVES;
use crate::paths::{self, Spellings};
use crate::{CoreRedirects, redirects, tree};

/// What a soft path leads to: an object of a loaded file, or else a template of it, or else the default
/// object of one of its classes.
pub(crate) fn find(objects: &Objects, path: &str) -> Option<Obj> {
    find_from(objects, path, Obj::null())
}

/// As `find`, for a path that was loaded in the tree at `origin`. It leads into that very tree, or into
/// one beside it, before any other of the same file.
pub(super) fn find_from(objects: &Objects, path: &str, origin: Obj) -> Option<Obj> {
    let mut moved: Option<String> = None;
    for _ in 0..MOST_MOVES {
        let path = moved.as_deref().unwrap_or(path);
        match look_up(objects, path, origin) {
            Some(Lead::Object(found)) => return Some(found),
            Some(Lead::Path(next)) => moved = Some(next),
            None => return moved_in_play(objects, path, origin),
        }
    }
    None
}

/// The object that play has renamed, or moved out of its level.
fn moved_in_play(objects: &Objects, path: &str, origin: Obj) -> Option<Obj> {
    let (file, inside) = paths::split_soft(path);
    let root = record_of(objects, &file).map(|record| root_for(objects, record, origin));
    let remembered =
        || Remembered::oldest_for(objects, &redirects::file(objects, &file)).map(Obj::upcast);
    let instance = root.filter(|root| !root.is_null()).or_else(remembered)?;
    Locator::moved_from(objects, instance, inside)
}

/// The soft path of the place to which a loaded file says that the object at `path` has moved.
pub(crate) fn moved_on(objects: &Objects, path: &str) -> Option<String> {
    if let Lead::Path(next) = look_up(objects, path, Obj::null())? { Some(next) } else { None }
}

enum Lead {
    Object(Obj),
    Path(String),
}

fn look_up(objects: &Objects, path: &str, origin: Obj) -> Option<Lead> {
    let class_named = |name| CoreRedirects::built(objects).find_class(objects, name).ok();
    if let Some(name) = paths::class_without_file(path) {
        return class_named(name)?.existing_cdo().map(Lead::Object);
    }
    let (file, inside) = paths::split_soft(path);
    let record = record_of(objects, &file).filter(|it| !Underway::hides(objects, it.root))?;
    let root = root_for(objects, record, origin);
    let descend = |start: Obj, path: &str, has_aliases: bool| {
        let mut names = path.split('/').filter(|name| !name.is_empty());
        let found = names.try_fold(start, |outer, name| {
            let name = tree::existing_name(name)?;
            let aliased = || has_aliases.then(|| Aliases::child(objects, outer, name))?;
            objects.subobject_named(outer, name).or_else(aliased)
        });
        found.filter(|object| object.is_valid(objects)).map(Lead::Object)
    };
    let template = |path: &str| {
        let (name, rest) = tree::first_step(path);
        descend(record.template(objects, name)?, rest, true)
    };
    let moved = || {
        let (file, path) = record.moves.follow(&record.path, inside.trim_start_matches('/'))?;
        Some(Lead::Path(format!("{file}#{path}")))
    };
    let class = |path| {
        let (name, rest) = tree::first_step(path);
        let own = || record.classes.iter().filter_map(|filed| filed.written_from()?.info(objects));
        let renamed =
            || class_named(name).filter(|found| own().any(|own| own.class() == found.class()));
        let found = own().find(|own| own.name() == name).or_else(renamed)?;
        descend(found.existing_cdo()?, rest, true)
    };
    match inside {
        _ if let Some(path) = inside.strip_prefix("/templates/") => template(path),
        _ if let Some(path) = inside.strip_prefix("/classes/") => class(path),
        _ => descend(root, inside, false)
            .or_else(moved)
            .or_else(|| descend(root, inside, true))
            .or_else(|| template(inside))
            .or_else(|| class(inside)),
    }
}

fn root_for(objects: &Objects, record: &Record, origin: Obj) -> Obj {
    let is_own = origin.is_valid(objects) && record.roots.iter().any(|&(root, _)| root == origin);
    let beside = || instances_in(objects, objects.outer(origin)?, &record.path).first().copied();
    let root = is_own
        .then_some(origin)
        .or_else(beside)
        .or_else(|| Registry::of(objects).present_root(objects, &record.path));
    root.filter(|root| root.cast::<Remembered>(objects).is_none()).unwrap_or_default()
}

fn record_of<'a>(objects: &'a Objects, file: &str) -> Option<&'a Record> {
    let registry = Registry::of(objects);
    (registry.record(file))
        .or_else(|| registry.record(Spellings::of(objects, file)?))
        .or_else(|| registry.record(&redirects::file(objects, file)))
}
