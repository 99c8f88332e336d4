//! What play has changed in classes and templates.
//!
//! The stage has to be made from the edited templates, so these change before the save is accepted, and
//! change back if it is refused.

use uclass_core::{Class, Obj, Object, Objects};

use super::table::Table;
use crate::Reference;
use crate::codec::{Lookup, NameLookup};
use crate::edits::{self, Edits};
use crate::load::resolver::Resolver;
use crate::save_game::key;
use crate::unknown::mark;

/// `None` for a save of format 1, which says nothing of edits, and if there is an error.
pub(super) fn read(table: Table) -> Option<Edits> {
    table.is_complete().then_some(())?;
    let edits = table.all().get(key::EDITS).map_or_else(|| Ok(Edits::default()), Edits::read);
    edits.map_or_else(|fault| table.fail(key::EDITS, fault), Some)
}

/// Makes the store's edits those of the save, and returns the warnings. References to the save's own
/// objects lead into `top`, which may be null.
pub(super) fn apply(
    objects: &mut Objects,
    resolver: &Resolver,
    edits: &Edits,
    top: Obj,
) -> Result<Vec<String>, String> {
    let find = |objects: &Objects, reference: &Reference| match resolver
        .scope(objects, &resolver.files.all[0], top)
        .object(reference, Class::of::<Object>())
    {
        Lookup::Found(found) => found,
        _ => Obj::null(),
    };
    // That runs no hook, so a save whose edits do not fit is refused unseen.
    edits.check(objects, &find)?;
    edits.apply(objects, &find)
}

/// The store's edits, to go back to.
pub(super) fn present(objects: &Objects) -> Option<Edits> {
    Edits::read(&edits::take(objects, &mut |target| Ok(mark(target))).ok()?).ok()
}
