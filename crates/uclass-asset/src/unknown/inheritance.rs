//! The unknown parts of a value that passes between an object and its archetype.
//!
//! An object that edits an inherited list has not chosen to drop the elements that it never saw. So a
//! leaf's *base*, which a save merges it with, is the nearest kept value on the way up its archetypes.
//! An [`Origin`] ends that search: for a leaf that an entry gave, and for one that was made from a base
//! which has changed since.

use std::iter::successors;
use std::ops::Range;

use uclass_core::extend::{LeafSet, Member, Resource};
use uclass_core::{Error, Obj, Objects};

use super::{Kept, KeptValue, Origin, UnknownData};
use crate::builder::Builder;
use crate::codec::{Plan, Plans};
use crate::hash::{HashMap, HashSet};
use crate::{Data, Reference, tree};

/// A store has this once a template may have a value with unknown parts. Until then no load or save has
/// to look for bases.
#[derive(Default)]
pub(crate) struct PartlyKnownTemplates;

impl Resource for PartlyKnownTemplates {}

impl PartlyKnownTemplates {
    pub(crate) fn are_in(objects: &Objects) -> bool {
        objects.resource::<PartlyKnownTemplates>().is_some()
    }
}

impl Kept {
    /// `None` if it leaves the leaf's base to the archetype.
    fn base(&self, leaf: &str) -> Option<Option<&KeptValue>> {
        match self.values.iter().rfind(|value| value.place() == leaf) {
            Some(value) => Some(value.understood.is_some().then_some(value)),
            None => Some(self.origins.iter().find(|origin| origin.leaf == leaf)?.base.as_ref()),
        }
    }

    fn bases(&self) -> impl Iterator<Item = &KeptValue> {
        let former = self.origins.iter().filter_map(|origin| origin.base.as_ref());
        self.values.iter().filter(|value| value.understood.is_some()).chain(former)
    }

    fn forget(&mut self, is_gone: impl Fn(&str) -> bool) {
        self.values.retain(|value| !is_gone(&value.place()));
        self.origins.retain(|origin| !is_gone(&origin.leaf));
    }
}

/// The object, its archetype, and so on.
fn lineage(objects: &Objects, object: Obj) -> impl Iterator<Item = Obj> {
    successors(Some(object), |&copy| objects.archetype(copy))
}

fn kept_in_lineage(objects: &Objects, object: Obj) -> impl Iterator<Item = (Obj, &Kept)> {
    lineage(objects, object)
        .filter_map(|keeper| Some((keeper, UnknownData::kept(objects, keeper)?)))
}

/// False only if none of the object's leaves has a base.
pub(crate) fn has_bases(objects: &Objects, object: Obj) -> bool {
    kept_in_lineage(objects, object).any(|(_, kept)| kept.bases().next().is_some())
}

/// The base of the leaf with that path, with references into the object's own tree.
pub(crate) fn base(objects: &Objects, object: Obj, leaf: &str) -> Option<KeptValue> {
    let (keeper, base) = kept_in_lineage(objects, object)
        .find_map(|(keeper, kept)| Some((keeper, kept.base(leaf)?)))?;
    Some(transferred(objects, base?.clone(), keeper, object))
}

/// The paths of those of `leaves` that have a base, and of which the object itself says nothing.
fn inheriting(objects: &Objects, (object, plan): (Obj, &Plan), leaves: &LeafSet) -> Vec<String> {
    let all = kept_in_lineage(objects, object).flat_map(|(_, kept)| kept.bases());
    let candidates = HashSet::from_iter(all.map(KeptValue::place));
    let own = UnknownData::kept(objects, object);
    let leaves = leaves.iter().take_while(|_| !candidates.is_empty());
    let paths = leaves.filter_map(|leaf| Some(plan.leaves.get(leaf)?.path.to_string()));
    paths
        .filter(|path| candidates.contains(path) && own.and_then(|kept| kept.base(path)).is_none())
        .filter(|path| base(objects, object, path).is_some())
        .collect()
}

/// Notes that an entry has given those leaves, which so owe nothing to the archetype.
pub(crate) fn note_given(
    builder: &mut Builder,
    target @ (object, _): (Obj, &Plan),
    leaves: &LeafSet,
) -> Result<(), Error> {
    let given = inheriting(builder.objects(), target, leaves);
    if given.is_empty() {
        return Ok(());
    }
    let origins = given.into_iter().map(|leaf| Origin { leaf, base: None });
    UnknownData::keep(builder, object, |kept| kept.origins.extend(origins)).map(drop)
}

/// Notes that a save game has given those leaves, which so owe nothing to what the object's file said.
pub(crate) fn note_restored(
    builder: &mut Builder,
    (object, plan): (Obj, &Plan),
    leaves: &LeafSet,
) -> Result<(), Error> {
    let Some(kept) = UnknownData::kept(builder.objects(), object) else { return Ok(()) };
    let given = HashSet::from_iter(leaves.iter().map(|leaf| plan.leaves[leaf].path.to_string()));
    let is_outdated =
        |value: &KeptValue| value.understood.is_some() && given.contains(&value.place());
    if !kept.values.iter().any(is_outdated) {
        return Ok(());
    }
    // They stay listed, since a baseline tells the file's values from a save's by their number.
    let outdate = |kept: &mut Kept| {
        let outdated = kept.values.iter_mut().filter(|value| is_outdated(value));
        outdated.for_each(|value| value.understood = None);
    };
    UnknownData::keep(builder, object, outdate).map(drop)
}

/// The bases that a store's overrides have from their archetypes, by object and leaf.
pub(crate) struct Bases(HashMap<(Obj, String), KeptValue>);

impl Bases {
    /// It reads the whole store, if any template has unknown parts.
    pub(crate) fn of(objects: &Objects) -> Bases {
        let (plans, mut bases) = (Plans::default(), HashMap::default());
        let all = PartlyKnownTemplates::are_in(objects).then(|| tree::everything(objects));
        for object in all.into_iter().flatten().filter(|&object| has_bases(objects, object)) {
            let Some(plan) = plans.of(objects, object) else { continue };
            for leaf in inheriting(objects, (object, &plan), &tree::chosen_leaves(objects, object))
            {
                bases.extend(base(objects, object, &leaf).map(|base| ((object, leaf), base)));
            }
        }
        Bases(bases)
    }

    /// The origins that overrides need in order to keep these bases, now that templates have changed.
    /// `current` gives the object that has taken another's place.
    pub(crate) fn needed_origins(
        self,
        objects: &Objects,
        current: impl Fn(Obj) -> Obj,
    ) -> Vec<(Obj, Origin)> {
        let (Bases(mut now), mut needed) = (Bases::of(objects), Vec::new());
        for ((object, leaf), base) in self.0 {
            let key = (current(object), leaf);
            let own = UnknownData::kept(objects, key.0).and_then(|kept| kept.base(&key.1));
            if now.remove(&key).as_ref() != Some(&base)
                && own.is_none()
                && objects.is_overridden(key.0, &*key.1).unwrap_or(false)
            {
                needed.push((key.0, Origin { leaf: key.1, base: Some(base) }));
            }
        }
        needed.extend(now.into_keys().map(|(object, leaf)| (object, Origin { leaf, base: None })));
        needed.sort_by(|a, b| (a.0, &a.1.leaf).cmp(&(b.0, &b.1.leaf)));
        needed
    }
}

/// Drops what the object keeps of leaves that now follow its archetype, after passing it on to that if
/// their values were applied. `overridden` is what the object overrode before.
pub(crate) fn release(
    builder: &mut Builder,
    object: Obj,
    (property, leaves): (usize, &Range<usize>),
    overridden: &LeafSet,
    is_applied: bool,
) -> Option<()> {
    let objects = builder.objects();
    let (own, plan) = (UnknownData::kept(objects, object)?, Plans::default().of(objects, object)?);
    let ended = leaves.clone().filter(|&leaf| overridden.contains(leaf));
    let ended = HashMap::from_iter(ended.map(|leaf| (plan.leaves[leaf].path.to_string(), leaf)));
    let archetype = objects.archetype(object)?;
    // No file holds a Rust class's defaults, so the object's entry has to go on saying all of it.
    let is_filed = !is_applied || tree::unedited_copy(objects, archetype).is_none();
    let inside = format!("{}.", member_with(&plan.properties[property], leaves).path);
    let is_unknown_member = |place: &str| {
        place.starts_with(&inside) && plan.leaves.iter().all(|leaf| leaf.path.to_string() != place)
    };
    let is_released = |place: &str| {
        ended.contains_key(place) || is_applied && is_filed && is_unknown_member(place)
    };
    let released: Vec<_> = own.by_place().into_keys().filter(|place| is_released(place)).collect();
    released.first()?;

    if is_applied {
        let said = |place: &String| match ended.contains_key(place) {
            true => own.base(place)?.cloned(),
            false => own.values.iter().find(|value| value.place() == *place).cloned(),
        };
        let moved = |place| said(place).map(|value| transferred(objects, value, object, archetype));
        let moved = Vec::from_iter(released.iter().map(|place| (place.clone(), moved(place))));
        give(builder, archetype, moved).ok()?;
    }
    if is_filed {
        return UnknownData::keep(builder, object, |kept| kept.forget(is_released)).ok().map(drop);
    }
    // A save writes an edited default into the entry, but not one whose known part is as it was.
    let mut pins = LeafSet::default();
    for &leaf in released.iter().filter_map(|place| ended.get(place)) {
        pins.set(leaf, is_unedited(builder.objects(), archetype, &plan.leaves[leaf]));
    }
    builder.pin(object, pins);
    Some(())
}

/// Puts the values in place of what the template keeps at their paths. `None` has no unknown parts.
fn give(
    builder: &mut Builder,
    template: Obj,
    values: Vec<(String, Option<KeptValue>)>,
) -> Result<(), Error> {
    let bases = Bases::of(builder.objects());
    builder.note_partly_known_template();
    UnknownData::keep(builder, template, |kept| {
        for (leaf, value) in values {
            kept.forget(|place| place == leaf);
            match value {
                Some(value) => kept.values.push(value),
                None => kept.origins.push(Origin { leaf, base: None }),
            }
        }
    })?;
    bases.needed_origins(builder.objects(), |object| object).into_iter().try_for_each(
        |(object, origin)| {
            UnknownData::keep(builder, object, |kept| kept.origins.push(origin)).map(drop)
        },
    )
}

/// The outermost member that is made of just those leaves.
fn member_with<'a>(member: &'a Member, leaves: &Range<usize>) -> &'a Member {
    let covers =
        |inner: &&Member| inner.leaves.start <= leaves.start && leaves.end <= inner.leaves.end;
    let inner = member.members.iter().flatten().find(covers).filter(|_| member.leaves != *leaves);
    inner.map_or(member, |inner| member_with(inner, leaves))
}

fn is_unedited(objects: &Objects, template: Obj, leaf: &Member) -> bool {
    // The copy's references into its own tree lead to copies, which have the same paths.
    let spell = |target| Reference::new(objects.path(target).unwrap_or_default());
    let data = |source| Data::from_view(objects.view(source, &leaf.path).ok()?, spell).ok();
    tree::unedited_copy(objects, template).and_then(data) == data(template)
}

/// What `from` keeps, with its references as `to` would have them. One of the two is made from the other.
fn transferred(objects: &Objects, mut value: KeptValue, from: Obj, to: Obj) -> KeptValue {
    let understood = value.understood.iter_mut();
    let parts = understood.flat_map(|known| known.aligned.iter_mut().chain([&mut known.loaded]));
    for anchor in parts.chain([&mut value.written]).flat_map(|data| &mut data.anchors).flatten() {
        *anchor = counterpart(objects, *anchor, from, to).unwrap_or(*anchor);
    }
    value
}

/// What `target` is to the tree of `from`, in the tree of `to`.
fn counterpart(objects: &Objects, target: Obj, from: Obj, to: Obj) -> Option<Obj> {
    let are_related = |a: Obj, b: Obj| {
        lineage(objects, a).any(|source| source == b)
            || lineage(objects, b).any(|source| source == a)
    };
    let way = Vec::from_iter(tree::outwards(objects, target));
    let outers = tree::outwards(objects, from).zip(tree::outwards(objects, to));
    let (depth, start) = outers
        .take_while(|&(a, b)| are_related(a, b))
        .find_map(|(a, b)| Some((way.iter().position(|&outer| outer == a)?, b)))?;
    way[..depth].iter().rev().try_fold(start, |outer, &step| {
        objects.subobjects(outer).find(|&child| are_related(child, step))
    })
}
