//! What play has changed in classes, templates and assets.
//!
//! The stage has to be made from the edited templates, so these change before the save is accepted, and
//! change back if it is refused.

use uclass_core::{Class, Obj, Object, Objects};

use super::table::Table;
use crate::codec::{Lookup, NameLookup};
use crate::edits::{self, Assets, Edits};
use crate::load::resolver::Resolver;
use crate::save_game::key;
use crate::unknown::mark;
use crate::{Reference, Severity};

/// `None` for a save of format 1, which says nothing of edits, and if there is an error.
pub(super) fn read(table: Table) -> Option<Edits> {
    table.is_complete().then_some(())?;
    let edits = table.all().get(key::EDITS).map_or_else(|| Ok(Edits::default()), Edits::read);
    edits.map_or_else(|fault| table.fail(key::EDITS, fault), Some)
}

/// As `read`, for what play has written to assets.
pub(super) fn read_assets(table: Table) -> Option<Assets> {
    table.is_complete().then_some(())?;
    let assets = table.all().get(key::ASSETS).map_or_else(|| Ok(Assets::default()), Assets::read);
    assets.map_or_else(|fault| table.fail(key::ASSETS, fault), Some)
}

/// Reports what is wrong with the assets' changes. They are made only once the save is accepted.
pub(super) fn check_assets(objects: &mut Objects, resolver: &Resolver, assets: &Assets, top: Obj) {
    let table = Table { save: &resolver.files.all[0], faults: resolver.faults };
    match assets.check(objects, &finder(resolver, top)) {
        Ok(warnings) => {
            warnings.into_iter().for_each(|it| table.report(Severity::Warning, key::ASSETS, it));
        }
        Err(fault) => table.report(Severity::Error, key::ASSETS, fault),
    }
}

/// Follows the save's references. Those to its own objects lead into `top`, which may be null.
pub(super) fn finder<'a>(
    resolver: &'a Resolver,
    top: Obj,
) -> impl Fn(&Objects, &Reference) -> Obj + 'a {
    move |objects, reference| {
        let scope = resolver.scope(objects, &resolver.files.all[0], top);
        match scope.object(reference, Class::of::<Object>()) {
            Lookup::Found(found) => found,
            _ => Obj::null(),
        }
    }
}

/// Makes the store's edits those of the save, and returns the warnings. See [`finder`] for `top`.
pub(super) fn apply(
    objects: &mut Objects,
    resolver: &Resolver,
    edits: &Edits,
    top: Obj,
) -> Result<Vec<String>, String> {
    let find = finder(resolver, top);
    // That runs no hook, so a save whose edits do not fit is refused unseen.
    edits.check(objects, &find)?;
    edits.apply(objects, &find)
}

/// The store's edits, to go back to.
pub(super) fn present(objects: &Objects) -> Option<Edits> {
    Edits::read(&edits::take(objects, &mut |target| Ok(mark(target))).ok()?).ok()
}
