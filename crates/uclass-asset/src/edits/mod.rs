//! The edits that a program has made to classes and templates, as a save game holds them.
//!
//! Each template and CDO has an *outline*: what it overrides, adds and removes. A save holds how that
//! differs from the unedited outline, which is its file's or that of a Rust class's unedited copy. A
//! restore edits the template until it has today's unedited outline with that change. So what was not
//! edited follows a patch, later edits are taken back, and an edit that the program has made again at
//! its start is not made twice.
//!
//! Nothing tells what a class that code has defined was like at first, so a save holds all of its outline.

mod assets;
mod change;
mod conform;
mod outline;
mod take;
#[cfg(test)]
mod tests;
mod unsaved;

use uclass_core::{Obj, Objects};

pub(crate) use self::assets::Assets;
use self::change::{Change, Changes};
use self::conform::Conformer;
pub(crate) use self::outline::AsFiled;
use self::outline::Outline;
pub(crate) use self::take::take;
pub(crate) use self::unsaved::Unsaved;
use crate::builder::{Rework, all_or_nothing};
use crate::codec::Plans;
use crate::hash::HashMap;
use crate::registry::{self, Record, Registry};
use crate::{CoreRedirects, Data, Reference, tree};

/// One edit can give another template the part that its own edit is for. Each round mends one such step.
const MOST_ROUNDS: usize = 16;

/// Gives the object that a reference of the save leads to, or null.
pub(crate) type Find<'a> = &'a dyn Fn(&Objects, &Reference) -> Obj;

/// The edits of one save game.
#[derive(Default)]
pub(crate) struct Edits(Changes);

impl Edits {
    /// Reads what [`take`] has given.
    pub(crate) fn read(data: &Data) -> Result<Edits, String> {
        Changes::read(data).map(Edits)
    }

    /// The files to load before the edits are checked or applied, from the source's root.
    pub(crate) fn files(&self) -> &[String] {
        &self.0.files
    }

    /// Makes all classes and templates the saved ones, and returns a warning for each edit of something
    /// that is gone. What is made from them follows as in any edit, and then gets its hooks.
    ///
    /// # Errors
    /// If an edit does not fit. Nothing has changed, and no hook has run.
    pub(crate) fn apply(
        &self,
        objects: &mut Objects,
        find: Find<'_>,
    ) -> Result<Vec<String>, String> {
        self.run(objects, find, true)
    }

    /// What [`apply`](Self::apply) would give. Nothing changes, and no hook runs.
    pub(crate) fn check(
        &self,
        objects: &mut Objects,
        find: Find<'_>,
    ) -> Result<Vec<String>, String> {
        self.run(objects, find, false)
    }

    fn run(
        &self,
        objects: &mut Objects,
        find: Find<'_>,
        keeps: bool,
    ) -> Result<Vec<String>, String> {
        let Changes { classes, defined, templates, .. } = &self.0;
        let has_none = classes.is_empty() && defined.is_empty() && templates.is_empty();
        let mut outcome = Ok(Vec::new());
        if has_none && edited(objects, &Plans::default()).is_empty() {
            return outcome;
        }
        let late_panic = all_or_nothing(objects, None, |objects| {
            Rework::run(objects, |objects, rework| {
                outcome = rework.quietly(objects, |objects| self.conform(objects, find));
                keeps && outcome.is_ok()
            });
            Some(())
        });
        if let Some(Some(panic)) = late_panic {
            std::panic::resume_unwind(panic);
        }
        outcome
    }

    fn conform(&self, objects: &mut Objects, find: Find<'_>) -> Result<Vec<String>, String> {
        let redirects = &CoreRedirects::of(objects).map_err(|error| error.to_string())?;
        let (plans, none, mut warnings) = (&Plans::default(), Change::default(), Vec::new());
        let saved = self.targets(objects, redirects, &mut warnings)?;
        let mut obstacle = None;
        for _ in 0..MOST_ROUNDS {
            let mut tops = edited(objects, plans);
            tops.extend(saved.keys().copied());
            let depth = |top| std::iter::successors(Some(top), |&it| objects.archetype(it)).count();
            tops.sort_by_cached_key(|&top| (depth(top), objects.path(top), top));
            tops.dedup();
            let mut conformer = Conformer::new(plans, redirects, find);
            for top in tops {
                let (change, is_whole) = saved.get(&top).copied().unwrap_or((&none, false));
                let before = match is_whole {
                    true => Outline::default(),
                    false => unedited(objects, plans, top)
                        .unwrap_or_else(|| Outline::of(objects, plans, top)),
                };
                conformer.conform(objects, top, &before, change)?;
            }
            if !conformer.has_restructured {
                warnings.append(&mut conformer.warnings);
                return Ok(warnings);
            }
            obstacle = conformer.obstacle;
        }
        let reason =
            obstacle.map_or("they contradict each other".into(), |error| error.to_string());
        Err(format!("cannot restore the edits of templates: {reason}"))
    }

    /// The templates and CDOs that the save has edits for, each with whether that is all of it.
    fn targets(
        &self,
        objects: &mut Objects,
        redirects: &CoreRedirects,
        warnings: &mut Vec<String>,
    ) -> Result<HashMap<Obj, (&Change, bool)>, String> {
        let mut targets = HashMap::default();
        for (classes, is_whole) in [(&self.0.classes, false), (&self.0.defined, true)] {
            for (name, change) in classes {
                match redirects.find_class(objects, name).map(|class| class.class()) {
                    Ok(class) => {
                        let cdo = objects.cdo_of(class).map_err(|error| error.to_string())?;
                        targets.insert(cdo, (change, is_whole));
                    }
                    // A save carries the definitions that its objects need.
                    Err(_) if is_whole => {}
                    Err(_) => warnings.push(format!(
                        "the edits of `{name}` are dropped, since that class is gone"
                    )),
                }
            }
        }
        for (file, templates) in &self.0.templates {
            for (name, change) in templates {
                match registry::find(objects, &format!("{file}#/templates/{name}")) {
                    Some(template) => _ = targets.insert(template, (change, false)),
                    None => warnings.push(format!(
                        "the edits of `{name}` are dropped, since `{file}` has no such template"
                    )),
                }
            }
        }
        Ok(targets)
    }
}

/// The CDOs of Rust classes, and the classes and templates of files, that are not as those give them.
fn edited(objects: &Objects, plans: &Plans) -> Vec<Obj> {
    let filed =
        Registry::of(objects).records().flat_map(|record: &Record| record.definitions(objects));
    let mut tops = Vec::from_iter(filed.filter(|&top| AsFiled::is_edited(objects, plans, top)));
    if tree::has_edited_native_cdos(objects) {
        let native = objects.classes().filter(|class| class.is_native());
        tops.extend(native.filter_map(|class| class.existing_cdo()).filter(|&cdo| {
            unedited(objects, plans, cdo).is_some_and(|old| old != Outline::of(objects, plans, cdo))
        }));
    }
    tops
}

/// `None` for what code has defined, and for a Rust class while none has been edited.
fn unedited(objects: &Objects, plans: &Plans, top: Obj) -> Option<Outline> {
    let copy = || Some(Outline::of(objects, plans, tree::unedited_copy(objects, top)?));
    objects.column(top).map(|filed: &AsFiled| filed.outline.clone()).or_else(copy)
}
