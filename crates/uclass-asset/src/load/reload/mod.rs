//! Bringing the live objects of a file up to what it says now.
//!
//! For each instance, the file is loaded twice more, as it was and as it is. Each load is noted and
//! taken back at once (`sketch`). Comparing objects and not entries leaves aliases, migrations and
//! spellings to the loader. What differs between the two is then done to the live objects, unless play
//! or the user has changed the same thing (`merge`, `values`).

mod mending;
mod merge;
mod sketch;
mod values;

use std::sync::Arc;

use uclass_core::{EditReport, Obj, Objects};

use super::definitions::Definitions;
use super::faults::Faults;
use super::files::{File, Files, Mode};
use super::gaps::Policy;
use super::gather::ParsedFile;
use super::resolver::Resolver;
use crate::absent::{Referenced, reconnect_removed};
use crate::binary::Packed;
use crate::builder::{Receipt, Rework};
use crate::instances::{Instance, Instances};
use crate::registry::Registry;
use crate::save_game::Baselines;
pub(crate) use mending::{missing_files, reload};
use merge::Merge;
use sketch::Sketch;

/// The instances of the file that is being reloaded.
pub(super) struct Reload<'a> {
    resolver: &'a Resolver<'a>,
    faults: &'a Faults,
    file: &'a File,
    merges: Vec<(Instance, Merge<'a>)>,
    referenced: Referenced,
    receipt: Receipt,
}

impl<'a> Reload<'a> {
    /// Works out what the file said and says, once it has its new definitions. It changes nothing, and
    /// gives `None` if there is an error.
    pub(super) fn prepare(
        objects: &mut Objects,
        resolver: &'a Resolver,
        faults: &'a Faults,
        file: &'a File,
        instances: Vec<Instance>,
        referenced: Referenced,
    ) -> Option<Reload<'a>> {
        let (merges, receipt) = Default::default();
        let mut reload = Reload { resolver, faults, file, merges, referenced, receipt };
        for instance in instances {
            let new = Sketch::of(objects, resolver, faults, file, &instance)?;
            (!faults.has_errors()).then_some(())?;
            let old = reload.sketch_former(objects, instance.in_force())?;
            reload.merges.push((instance, Merge::new(resolver, faults, file, old, new)));
        }
        Some(reload)
    }

    /// What does not fit the new definitions is left out, since the live objects have lost it too.
    fn sketch_former(&self, objects: &mut Objects, instance: &Instance) -> Option<Sketch> {
        let Reload { resolver, faults, file, .. } = *self;
        let packed = faults.check(file.entry(0), Packed::parse(Arc::clone(&instance.content)))?;
        let mut parsed = ParsedFile::new(&file.parsed.path, packed, None);
        parsed.learn_spellings(&*Registry::of(objects).source);
        let files = Files::new(vec![parsed], Mode::Load, &Policy::Repeat(instance.gaps.clone()));
        let (definitions, ignored) = (Definitions::default(), Faults::new(false));
        let redirects = resolver.redirects.clone();
        let former = Resolver::new(&files, &definitions, resolver.plans, &ignored, redirects);
        former.heirs.replace(resolver.heirs.borrow().clone());
        Sketch::of(objects, &former, &ignored, &files.all[0], instance)
            .or_else(|| faults.fail(file.entry(0), "its former objects can no longer be made"))
    }

    /// Changes the live objects, and reports on those that have got other archetypes. `None` if one
    /// cannot be changed.
    pub(super) fn apply(
        &mut self,
        objects: &mut Objects,
        rework: &mut Rework,
    ) -> Option<Vec<EditReport>> {
        for (instance, merge) in &mut self.merges {
            instance.root = self.resolver.current(instance.root);
            // Its sketches have been through this, and so have to be compared with what has.
            instance
                .making
                .review
                .inspect(|review| drop(review(objects, instance.root, Obj::null())));
            merge.run(objects, rework, instance.in_force())?;
        }
        reconnect_removed(objects);
        Some(self.merges.iter_mut().flat_map(|(_, merge)| merge.reports.drain(..)).collect())
    }

    /// The last step that can fail: the file, alone or with the program's changes, may break a rule.
    pub(super) fn check(&mut self, objects: &mut Objects, rework: &Rework) -> Option<Receipt> {
        let explain = |error| format!("the live objects cannot follow the file: {error}");
        self.faults.check(self.file.entry(0), rework.check_references(objects).map_err(explain))?;
        self.receipt = rework.receipt(objects);
        Some(self.receipt.clone())
    }

    /// Brings the store's books up to date, and returns the roots of the new trees.
    pub(super) fn record(self, objects: &mut Objects) -> Vec<Obj> {
        let (Reload { resolver, file, merges, referenced, receipt, .. }, mut added) =
            (self, Vec::new());
        referenced.note_removed(objects, |object| resolver.current(object));
        let (mut record, mut instances) =
            (Registry::of(objects).record_or_new(&file.parsed.path), Vec::new());
        if record.stored != file.parsed.stored || record.seen.is_reload_undone() {
            record.seen.reload = Some(receipt.clone());
        }
        for (instance, merge) in merges {
            let root = resolver.current(instance.root);
            if let Some((_, checksum)) = file.parsed.stored {
                record.seen.note_root(objects, root, checksum);
            }
            merge.declare_aliases(objects);
            Baselines::revise(objects, root, &file.parsed.path, merge.members());
            let (content, gaps) = (file.packed().content(), file.gaps.found());
            instances.push(Instance {
                root,
                content,
                index: None,
                objects: merge.entries(),
                gaps,
                file: file.identity.clone(),
                making: instance.making,
                earlier: instance.into_earlier(&receipt),
            });
            added.extend(merge.added);
        }
        Registry::insert(objects, record, Obj::null());
        Instances::set(objects, &file.identity, instances);
        added
    }
}
