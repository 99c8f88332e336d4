//! Overrides whose property a reload has removed or retyped: keeping them as unknown data, and giving
//! them back when a later reload restores the property.

use uclass_core::extend::{LeafSet, Member, OwnedValue};
use uclass_core::{LostOverride, Obj, Objects};

use crate::builder::{Builder, Hooks, all_or_nothing, edit_templates};
use crate::codec::{Decoder, Plans, Stage, StoreLookup, is_transient};
use crate::unknown::{AnchoredData, Bases, KeptValue, mark};
use crate::{CoreRedirects, Data, Reference, Severity, UnknownData, tree};

/// Ends the name of a value that no longer fits its property. Under the property's own name it would
/// make the file that it is saved in fail to load.
const SET_ASIDE: &str = " (lost)";

/// Keeps the override as a load would have, so that saving its object does not drop it.
pub(super) fn keep(objects: &mut Objects, lost: &LostOverride) {
    let Some(object) = objects.find(&lost.object) else { return };
    let written = AnchoredData::from_marked(Data::from_value(&lost.value, mark));
    let path = lost.property.split('.').map(Into::into).collect();
    let kept = KeptValue { path, written, understood: None };
    // A template's instances would not follow a change of structure, and need not: they have no use
    // for the holder.
    change(objects, object, |builder| {
        UnknownData::keep(builder, object, |all| all.values.push(kept)).is_ok()
    });
}

/// Gives every kept value that now has a fitting property to that, unless it is overridden.
pub(super) fn give_back(objects: &mut Objects, redirects: &CoreRedirects) {
    let all = tree::everything(objects);
    let keepers = all.filter_map(|holder| objects.outer(holder.cast::<UnknownData>(objects)?));
    for object in Vec::from_iter(keepers) {
        if let Some(verdicts) = judge(objects, redirects, object) {
            apply(objects, object, verdicts);
        }
    }
}

enum Verdict {
    Stays,
    /// With the leaves that it sets.
    Fits(Vec<(Member, OwnedValue)>),
    /// With the step of its path whose type is wrong for it.
    Misfit(usize),
}

/// One for each of the object's kept values, or `None` if they all stay.
fn judge(objects: &Objects, redirects: &CoreRedirects, object: Obj) -> Option<Vec<Verdict>> {
    let kept = UnknownData::kept(objects, object).filter(|kept| !kept.is_stand_in)?;
    let class = objects.class_info_of(object)?;
    let (plan, own) = (Plans::default().of(objects, object)?, tree::chosen_leaves(objects, object));
    let judge = |kept: &KeptValue| {
        let mut names = kept.path.iter().map(|name| name.strip_suffix(SET_ASIDE).unwrap_or(name));
        let property = Member::position(class, names.next()?)?;
        let (mut part, mut layout) = plan.property(property);
        (kept.understood.is_none() && !is_transient(part)).then_some(())?;
        let misfit = |step| {
            let is_aside = kept.path.iter().any(|name| name.ends_with(SET_ASIDE));
            (!is_aside).then_some(Verdict::Misfit(step))
        };
        for (step, name) in names.enumerate() {
            let Some(members) = &part.members else { return misfit(step) };
            let at = members.iter().position(|member| member.name == name)?;
            (part, layout) = (&members[at], &layout.table(0).fields[at].layout);
        }
        let (data, targets) = numbered(objects, &kept.written);
        let find = &|reference: &Reference| *targets.get(reference.path.parse::<usize>().ok()?)?;
        let lookup = StoreLookup { objects, redirects, find, missing: None };
        let (mut decoder, mut leaves, mut unread) =
            (Decoder::new(&lookup), LeafSet::default(), Vec::new());
        let mut stage = Stage::new(&plan, object, &mut leaves, &mut unread);
        data.read_as_file(|cursor| stage.read(&mut decoder, (part, layout), cursor.byte(), cursor));
        drop(stage);
        if decoder.notes.iter().any(|note| note.severity == Severity::Error) {
            return misfit(kept.path.len() - 1);
        }
        let take =
            |leaf: usize| Some((plan.leaves[leaf].clone(), plan.staged.borrow_mut()[leaf].take()?));
        let is_free = leaves.iter().all(|leaf| !own.contains(leaf));
        (is_free && unread.is_empty())
            .then(|| Verdict::Fits(leaves.iter().filter_map(take).collect()))
    };
    let verdicts: Vec<_> =
        kept.values.iter().map(|kept| judge(kept).unwrap_or(Verdict::Stays)).collect();
    verdicts.iter().any(|verdict| !matches!(verdict, Verdict::Stays)).then_some(verdicts)
}

fn apply(objects: &mut Objects, object: Obj, verdicts: Vec<Verdict>) {
    let write = |builder: &mut Builder<'_>| {
        let (mut pins, mut verdicts) = (LeafSet::default(), verdicts);
        for verdict in &mut verdicts {
            let Verdict::Fits(leaves) = verdict else { continue };
            for (leaf, value) in leaves {
                builder.swap_members(object, [(&*leaf, value)].into_iter());
                pins.set(leaf.leaves.start, true);
            }
        }
        builder.pin(object, pins);
        let mut verdicts = verdicts.into_iter();
        let sort = |kept: &mut KeptValue| match verdicts.next() {
            Some(Verdict::Fits(_)) => false,
            Some(Verdict::Misfit(step)) => {
                kept.path[step].push_str(SET_ASIDE);
                true
            }
            Some(Verdict::Stays) | None => true,
        };
        UnknownData::keep(builder, object, |kept| kept.values.retain_mut(sort)).is_ok()
    };
    edit(objects, object, write);
}

/// Lets the overrides that were made from a template's value keep the unknown parts that this had,
/// and take on none that it has gained.
pub(super) fn keep_bases(objects: &mut Objects, before: Bases, current: impl Fn(Obj) -> Obj) {
    for (object, origin) in before.needed_origins(objects, current) {
        edit(objects, object, |builder| {
            UnknownData::keep(builder, object, |kept| kept.origins.push(origin)).is_ok()
        });
    }
}

/// As `change`, and what is made from a template follows its values.
fn edit(objects: &mut Objects, object: Obj, write: impl FnOnce(&mut Builder<'_>) -> bool) {
    let top = tree::outwards(objects, object).last();
    match top.filter(|_| objects.is_template(object)) {
        Some(top) => change(objects, object, |builder| {
            builder.edit(top, |builder, _| _ = write(builder)).is_ok()
        }),
        None => change(objects, object, write),
    }
}

/// The reload has warned of the value, should this fail.
fn change(objects: &mut Objects, object: Obj, work: impl FnOnce(&mut Builder<'_>) -> bool) {
    if objects.is_template(object) {
        let edit =
            |objects: &mut Objects| edit_templates(objects, Hooks::Skip, work).ok().map(drop);
        if let Some(Some(panic)) = all_or_nothing(objects, None, edit) {
            std::panic::resume_unwind(panic);
        }
    } else {
        work(&mut Builder::new(objects));
    }
}

/// The data with each reference replaced by its number, and the present target of each.
fn numbered(objects: &Objects, kept: &AnchoredData) -> (Data, Vec<Option<Obj>>) {
    let (mut data, mut targets) = (kept.data.clone(), Vec::new());
    data.for_each_reference(&mut |reference| {
        let mut names = reference.path.split('/').filter(|name| !name.is_empty());
        let target = match kept.anchors.get(targets.len()).copied().flatten() {
            Some(anchor) => {
                names.try_fold(anchor, |outer, name| tree::child_called(objects, outer, name))
            }
            None => reference.path.is_empty().then(Obj::null),
        };
        *reference = Reference::new(targets.len().to_string());
        targets.push(target.map(|target| target.cast(objects).unwrap_or_default()));
    });
    (data, targets)
}
