//! What a save does about archetypes that a new process would not have as they are now.
//!
//! An entry says only how its object differs from its archetype. No file holds the defaults of a Rust
//! class, so a value that was edited there is written into the entries. A class or template of another
//! file that has changed since it was loaded or saved has to be saved first.

use std::collections::BTreeMap;
use std::hash::{BuildHasher, Hash, Hasher};

use uclass_core::extend::{Column, LeafSet};
use uclass_core::{Obj, Objects};

use super::saver::Saver;
use crate::codec::{Plans, is_transient};
use crate::hash::{HashMap, HashSet, Seeded};
use crate::registry::Registry;
use crate::tree::{self, saved_subobjects};
use crate::{Data, Reference};

/// What one save has found out about the archetypes of its objects.
#[derive(Default)]
pub(super) struct Archetypes {
    /// False if no archetype can differ, which spares each object the look-up.
    pub(super) may_differ: bool,
    edited: HashMap<Obj, LeafSet>,
    /// The classes and templates of other files that have been compared with their digests.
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
            && objects
                .column(top)
                .is_some_and(|filed: &Digest| *filed != Digest::of(objects, &self.plans, top))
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

/// Stands for what a class or a template says of itself. Beside one, it is that of the last time that
/// its file was loaded or saved. A change further up its chain leaves it the same.
#[derive(PartialEq)]
pub(crate) struct Digest(u64);

impl Column for Digest {}

impl Digest {
    /// Notes that the template or CDO `top` is as its file has it.
    pub(crate) fn note(objects: &mut Objects, plans: &Plans, top: Obj) {
        let digest = Digest::of(objects, plans, top);
        // One that is gone needs none.
        _ = objects.insert_column(top, digest);
    }

    fn of(objects: &Objects, plans: &Plans, top: Obj) -> Digest {
        let (mut pending, mut sum) = (vec![top], 0_u64);
        while let Some(object) = pending.pop().filter(|object| object.is_valid(objects)) {
            pending.extend(saved_subobjects(objects, object));
            sum = sum.wrapping_add(own_digest(objects, plans, object, top).unwrap_or(0));
        }
        Digest(sum)
    }
}

/// `None` for an inherited subobject that differs in nothing.
fn own_digest(objects: &Objects, plans: &Plans, object: Obj, top: Obj) -> Option<u64> {
    let mut hasher = Seeded::default().build_hasher();
    let blank = hasher.finish();
    let (class, archetype) = (objects.class_info_of(object)?, objects.archetype(object)?);
    let name = tree::name(objects, object).filter(|_| object != top);
    if !tree::is_inherited(objects, object) || name != tree::name(objects, archetype) {
        (archetype, name).hash(&mut hasher);
    }
    let copies = saved_subobjects(objects, object).filter_map(|part| objects.archetype(part));
    let copies: HashSet<_> = copies.collect();
    let originals = tree::expected_subobjects(objects, object, archetype);
    originals.filter(|original| !copies.contains(original)).for_each(|gone| gone.hash(&mut hasher));

    let (own, plan) = (tree::chosen_leaves(objects, object), plans.of(objects, object)?);
    let is_cdo = class.existing_cdo() == Some(object);
    let spell = |target| Reference::new(format!("{target:?}"));
    for property in plan.properties.iter().filter(|property| !is_transient(property)) {
        let is_declared = is_cdo && property.info.declared_by() == class.class();
        if is_declared {
            property.name.hash(&mut hasher);
        }
        for at in property.leaves.clone().filter(|&at| is_declared || own.contains(at)) {
            let path = &plan.leaves[at].path;
            let data = match is_cdo.then(|| tree::authored_value(objects, object, at)).flatten() {
                Some(None) => continue,
                Some(Some(value)) => Data::from_value(&value.to_value(), spell),
                None => Data::from_value(&objects.view(object, path).ok()?.to_value(), spell),
            };
            format!("{path}={data}").hash(&mut hasher);
        }
    }
    Some(hasher.finish()).filter(|&digest| digest != blank)
}
