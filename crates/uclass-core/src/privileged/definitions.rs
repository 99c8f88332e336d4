//! Defining many classes and templates as one change.

use std::any::Any;
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};

use super::Builder;
use super::builder::Site;
use crate::edits::{EditReport, Editor};
use crate::{ClassDefinition, Edit, Error, Name, NewObject, Obj, Object, Objects};

/// Runs `work` as a transaction does, but leaves a step in the history only under a `label`, and only
/// if there are steps already, which assume the templates of their time.
///
/// A `Drop` of an old value may panic when the work stands already. That panic is returned, for the
/// caller to resume once it has kept its own books.
pub fn commit<E>(
    objects: &mut Objects,
    label: Option<&str>,
    work: impl FnOnce(&mut Objects) -> Result<(), E>,
) -> Result<Option<Box<dyn Any + Send>>, E> {
    let mut stands = false;
    let work = |objects: &mut Objects| {
        work(objects)?;
        objects.store.journal().flush();
        stands = true;
        Ok(())
    };
    let transact = || match label.filter(|_| objects.store.history.has_steps()) {
        Some(label) => objects.transaction(label, work),
        None => objects.transaction_without_step(work),
    };
    match catch_unwind(AssertUnwindSafe(transact)) {
        Ok(outcome) => outcome.map(|()| None),
        Err(panic) if stands => Ok(Some(panic)),
        Err(panic) => resume_unwind(panic),
    }
}

/// Runs `work` on templates, and takes it back unless it returns `true`. No hook runs before it is
/// over, and none at all if it `is_quiet`. It must run inside `commit`.
pub fn revise(
    objects: &mut Objects,
    is_quiet: bool,
    work: impl FnOnce(&mut Builder<'_>) -> bool,
) -> Result<Option<EditReport>, Error> {
    assert!(objects.store.history.is_recording(), "templates change only while recording");
    let mut is_kept = true;
    let work = |editor: &mut Editor<'_>| {
        is_kept = work(&mut Builder(Site::Templates(editor.reborrow())));
        // Any error takes the work back.
        is_kept.then_some(()).ok_or(Error::NullClass)
    };
    let outcome = if is_quiet {
        let mut report = EditReport::default();
        let mut editor = Editor { store: &mut objects.store, report: &mut report };
        editor.all_or_nothing(work).map(|()| report)
    } else {
        objects.edit_templates("", work).map(|((), report)| report)
    };
    if is_kept { outcome.map(Some) } else { Ok(None) }
}

impl<'a> Builder<'a> {
    pub(crate) fn editing(editor: Editor<'a>) -> Self {
        Builder(Site::Templates(editor))
    }

    /// As `add` for an owned subobject, but an edit may give one to a live object too. Its hooks then
    /// wait for the end of the edit.
    pub fn add_to_any(&mut self, outer: Obj, name: Name, source: Obj) -> Result<Obj, Error> {
        match &mut self.0 {
            Site::Templates(Editor { store, .. }) if !store.as_objects().is_template(outer) => {
                let (outer, source) = (store.heap.slot(outer)?, store.heap.slot(source)?);
                let new = NewObject::<Object>::new().name(name);
                Ok(Obj::from_raw(store.copy_without_hooks(&new, source, outer)))
            }
            _ => self.add(outer, name, source, true),
        }
    }
}

/// Each of these is all or nothing, and panics outside `revise`. `fill` is given the template to
/// fill in, which in a redefinition is a draft that the real one then follows.
impl Builder<'_> {
    /// Defines the class, or redefines it if it `exists`.
    pub fn define_class(
        &mut self,
        definition: ClassDefinition<Object>,
        exists: bool,
        fill: impl FnOnce(&mut Builder<'_>, Obj),
    ) -> Result<(), Error> {
        self.all_or_nothing(|editor| match exists {
            true => editor.redefine_class(&definition, filling(fill)),
            false => editor.define_class(&definition, filling(fill)).map(drop),
        })
    }

    /// Makes a template from `source`, or makes `existing` into that, and returns it.
    pub fn define_template(
        &mut self,
        name: Name,
        source: Obj,
        existing: Option<Obj>,
        fill: impl FnOnce(&mut Builder<'_>, Obj),
    ) -> Result<Obj, Error> {
        self.all_or_nothing(|editor| {
            let new = NewObject::<Object>::new().template(source).unique_name(name);
            let draft = editor.store.create_template(&new)?;
            editor.edit(draft.slot(), filling(fill))?;
            let Some(existing) = existing else { return Ok(Obj::from_raw(draft)) };
            let template = editor.adopt_draft(editor.store.heap.slot(existing)?, draft.slot())?;
            Ok(editor.store.heap.obj(template))
        })
    }

    /// Changes values of a template, and of what follows it.
    pub fn edit(
        &mut self,
        template: Obj,
        fill: impl FnOnce(&mut Builder<'_>, Obj),
    ) -> Result<(), Error> {
        self.all_or_nothing(|editor| editor.edit(editor.store.heap.slot(template)?, filling(fill)))
    }

    /// The objects that have been replaced so far, each with the one that took its place.
    pub fn replaced(&self) -> &[(Obj, Obj)] {
        match &self.0 {
            Site::Templates(editor) => editor.report.replaced(),
            Site::Live(_) => &[],
        }
    }

    fn all_or_nothing<R>(
        &mut self,
        work: impl FnOnce(&mut Editor<'_>) -> Result<R, Error>,
    ) -> Result<R, Error> {
        let Site::Templates(editor) = &mut self.0 else {
            panic!("templates change only inside `revise`")
        };
        editor.all_or_nothing(work)
    }
}

fn filling(
    fill: impl FnOnce(&mut Builder<'_>, Obj),
) -> impl FnOnce(&mut Edit<'_, Object>) -> Result<(), Error> {
    |edit| {
        let template = edit.handle();
        fill(&mut Builder(Site::Templates(edit.editor.reborrow())), template);
        Ok(())
    }
}
