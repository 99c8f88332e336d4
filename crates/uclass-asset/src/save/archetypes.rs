//! What a save does about archetypes that a new process would not have as they are now.
//!
//! An entry says only how its object differs from its archetype. No file holds the defaults of a Rust
//! class, so a value that was edited there is written into the entries. A class or template of another
//! file that has changed since it was loaded or saved has to be saved first.

use std::collections::BTreeMap;

use uclass_core::extend::LeafSet;
use uclass_core::{Obj, Objects};

use super::saver::Saver;
use crate::edits::AsFiled;
use crate::hash::{HashMap, HashSet};
use crate::registry::Registry;
use crate::tree::{self, saved_subobjects};
use crate::{Data, Reference};

/// What one save has found out about the archetypes of its objects.
#[derive(Default)]
pub(super) struct Archetypes {
    /// False if no archetype can differ, which spares each object the look-up.
    pub(super) may_differ: bool,
    edited: HashMap<Obj, LeafSet>,
    /// The classes and templates of other files that have been compared with those files.
    compared: HashSet<Obj>,
    /// The files that have to be saved first, each with the name of something that has changed in it.
    pub(super) unsaved: BTreeMap<String, String>,
}

impl Archetypes {
    pub(super) fn new(objects: &Objects) -> Archetypes {
        let may_differ =
            tree::has_edited_native_cdos(objects) || Registry::of(objects).has_filed_definitions();
        Archetypes { may_differ, ..Archetypes::default() }
    }
}

impl Saver<'_> {
    /// The leaves of `archetype` whose values come from an edit of a Rust class's defaults, and that
    /// no entry further up its chain will hold. `object` is made from it.
    pub(super) fn edited_leaves(&mut self, object: Obj, archetype: Obj) -> &LeafSet {
        if !self.archetypes.edited.contains_key(&archetype) {
            let leaves = self.find_edited_leaves(object, archetype).unwrap_or_default();
            self.archetypes.edited.insert(archetype, leaves);
        }
        &self.archetypes.edited[&archetype]
    }

    fn find_edited_leaves(&mut self, object: Obj, archetype: Obj) -> Option<LeafSet> {
        let (objects, registry) = (self.objects, self.registry);
        let top = tree::outwards(objects, archetype).last()?;
        let class = objects.class_info_of(top)?;
        let (home, name) = match class.existing_cdo() == Some(top) {
            true if class.is_native() => return self.native_edits(object, archetype, top),
            true if self.holds_class(class.class()) => return None,
            true => (registry.class_home(class.class()), class.class().to_string()),
            false if self.template_names.contains_key(&top) => return None,
            false => (Some(registry.home(top)?), tree::name(objects, top)?.to_string()),
        };
        if let Some(home) = home
            && self.game.is_none()
            && self.archetypes.compared.insert(top)
            && AsFiled::differs(objects, &self.plans, top)
        {
            self.archetypes.unsaved.entry(home.path.clone()).or_insert(name);
        }
        let mut leaves = self.edited_leaves(object, objects.archetype(archetype)?).clone();
        objects.overridden_leaves(archetype).ok()?.iter().for_each(|leaf| leaves.set(leaf, false));
        Some(leaves)
    }

    /// `archetype` is `cdo`, which is a Rust class's, or lies in it.
    fn native_edits(&mut self, object: Obj, archetype: Obj, cdo: Obj) -> Option<LeafSet> {
        let objects = self.objects;
        let unedited = tree::unedited_copy(objects, archetype)?;
        let describe = |part: Obj| (tree::name(objects, part), objects.class_of(part));
        let now = saved_subobjects(objects, archetype)
            .map(|part| (tree::unedited_copy(objects, part), describe(part)));
        let before = saved_subobjects(objects, unedited).map(|part| (Some(part), describe(part)));
        // A game's state is worth more than its shape, and a restore keeps what it cannot place.
        if self.game.is_none() && !now.eq(before) {
            let class = objects.class_of(cdo)?;
            self.fail(object, format_args!(
                "an edit has changed the subobjects of the Rust class `{class}`, which no file can hold: \
                 make that change in its `construct`, in a data-defined subclass or in a template"
            ));
        }
        // The copy's references into its own tree lead to copies, which have the same paths.
        let spell = |target| Reference::new(objects.path(target).unwrap_or_default());
        let (plan, mut leaves) = (self.plans.of(objects, archetype)?, LeafSet::default());
        for (at, leaf) in plan.leaves.iter().enumerate() {
            let [now, before] = [archetype, unedited]
                .map(|source| Data::from_view(objects.view(source, &leaf.path).ok()?, spell).ok());
            leaves.set(at, now != before);
        }
        Some(leaves)
    }
}
