//! Merging the values of one object, leaf by leaf.

use uclass_core::extend::{LeafSet, Member, OwnedValue};
use uclass_core::{Obj, Objects, TypeInfo, Value};

use super::sketch::{Part, Setting};
use crate::builder::Builder;
use crate::codec::Plan;
use crate::hash::{HashMap, HashSet};
use crate::unknown::Kept;
use crate::{UnknownData, tree};

/// Leads from the handles in a sketch to those of other objects.
pub(super) type Counterparts = HashMap<Obj, Obj>;

/// The paths of the leaves for which the two parts differ. `twins` leads from `new`'s handles to `old`'s.
pub(super) fn differences(old: &Part, new: &Part, twins: &Counterparts) -> HashSet<String> {
    let as_old = |Setting { value, is_pinned }: &Setting| Setting {
        value: redirected(value.clone(), &|draft| twins.get(&draft).copied().unwrap_or(draft)),
        is_pinned: *is_pinned,
    };
    let differs =
        |path: &&String| old.values.get(*path) != new.values.get(*path).map(as_old).as_ref();
    old.values.keys().chain(new.values.keys()).filter(differs).cloned().collect()
}

/// The leaves of a class that have those paths.
pub(super) fn leaves_at(
    plan: &Plan,
    is_wanted: impl Fn(&str) -> bool,
) -> impl Iterator<Item = (String, &Member)> {
    let leaves = plan.leaves.iter().map(|leaf| (leaf.path.to_string(), leaf));
    leaves.filter(move |(path, _)| is_wanted(path))
}

/// Whether a leaf of a live object is as a sketch has it: with that setting, or with none.
pub(super) fn is_as_sketched(
    objects: &Objects,
    (object, leaf): (Obj, &Member),
    setting: Option<&Setting>,
    live: &Counterparts,
) -> bool {
    let Some(setting) = setting else {
        return !tree::chosen_leaves(objects, object).contains(leaf.leaves.start);
    };
    objects.view(object, &leaf.path).is_ok_and(|view| {
        made_live(objects, view.to_value(), live) == made_live(objects, setting.value.clone(), live)
    })
}

/// Gives a leaf a sketch's setting.
pub(super) fn set(
    builder: &mut Builder,
    (object, leaf): (Obj, &Member),
    Setting { value, is_pinned }: &Setting,
    live: &Counterparts,
) -> Result<(), String> {
    let objects = builder.objects();
    let mut copy =
        objects.view(object, &leaf.path).map_err(|error| error.to_string())?.to_owned_value();
    let value = made_live(objects, value.clone(), live);
    copy.view_mut().set_value(&value, objects).map_err(|misfit| misfit.to_string())?;
    builder.swap_members(object, [(leaf, &mut copy)].into_iter());
    let mut pins = LeafSet::default();
    pins.set(leaf.leaves.start, *is_pinned);
    builder.pin(object, pins);
    Ok(())
}

/// Brings the unknown data that an object keeps from the `old` setting to the `new` one. An edit or a save
/// may have changed other parts of it, and those stay.
pub(super) fn follow_kept(
    builder: &mut Builder,
    object: Obj,
    [old, new]: [Option<&Setting>; 2],
    live: &Counterparts,
) -> Option<()> {
    let objects = builder.objects();
    let typed = |setting: Option<&Setting>| {
        let Some(Setting { value, .. }) = setting else { return Some(Kept::default()) };
        let value = made_live(objects, value.clone(), live);
        let kept =
            OwnedValue::build(TypeInfo::of::<Kept>(), |kept| kept.set_value(&value, objects));
        kept.ok().map(OwnedValue::into_inner)
    };
    let (old, new) = (typed(old)?, typed(new)?);
    (old != new).then_some(())?;
    UnknownData::keep(builder, object, |kept| kept.follow(&old, new)).ok().map(drop)
}

/// The value with references to live objects. One whose target is gone is null.
fn made_live(objects: &Objects, value: Value, live: &Counterparts) -> Value {
    redirected(value, &|target| {
        live.get(&target).unwrap_or(&target).cast(objects).unwrap_or_default()
    })
}

fn redirected(mut value: Value, target: &dyn Fn(Obj) -> Obj) -> Value {
    tree::for_each_reference(&mut value, &mut |reference| *reference = target(*reference));
    value
}
