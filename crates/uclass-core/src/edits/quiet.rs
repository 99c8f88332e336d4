//! Edits of templates for a [`Rework`](super::Rework), which runs their hooks when all have succeeded.

use super::synchronise::Capture;
use super::{EditReport, Editor};
use crate::handle::Slot;
use crate::{Edit, Error, Obj, Object, Objects};

/// As [`Obj::edit_template`], without the hooks.
///
/// # Errors
/// As there.
pub fn edit_quietly(
    objects: &mut Objects,
    template: Obj,
    edit: impl FnOnce(&mut Edit<'_, Object>) -> Result<(), Error>,
) -> Result<(), Error> {
    let template = objects.store.heap.slot(template)?;
    quietly(objects, |editor| editor.edit(template, edit))
}

/// Puts the subobjects of the template `outer` into that order, as are their copies in all that
/// follows it.
///
/// # Errors
/// If a handle is stale. Nothing has changed.
pub fn reorder_quietly(objects: &mut Objects, outer: Obj, order: &[Obj]) -> Result<(), Error> {
    let outer = objects.store.heap.slot(outer)?;
    quietly(objects, |editor| {
        let whole = editor.store.heap.outermost(outer);
        editor.keep_unedited_before_editing(whole);
        let store = &mut *editor.store;
        let mut capture = Capture::new(store, [whole]);
        let mark = store.journal().flush();
        for &subobject in order {
            let subobject = store.heap.slot(subobject)?;
            store.journal().move_to(subobject, outer, Slot::NONE);
        }
        capture.settle(&store.heap, &store.templates, store.history.since(mark));
        capture.synchronise(store, editor.report)
    })
}

fn quietly(
    objects: &mut Objects,
    work: impl FnOnce(&mut Editor<'_>) -> Result<(), Error>,
) -> Result<(), Error> {
    assert!(objects.store.history.is_recording(), "templates change only while recording");
    objects.store.templates.edits += 1;
    Editor { store: &mut objects.store, report: &mut EditReport::default() }.all_or_nothing(work)
}
