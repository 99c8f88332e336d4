//! Putting a staged tree in the place of the game's.
//!
//! An old object *keeps its handle* where the stage has a twin of it: one at the same path and from the
//! same archetype. It gets the twin's content, and the twin is destroyed in its place.

use uclass_core::{Obj, Objects, Root};

use super::outside::Outside;
use super::stage::{Stage, put_in_order};
use crate::absent::Remembered;
use crate::aliases::Aliases;
use crate::builder::{Builder, restoring};
use crate::hash::{HashMap, HashSet};
use crate::instances::Instances;
use crate::registry::Registry;
use crate::save_game::{Baselines, Engine};
use crate::{UnknownData, paths, tree};

struct Transplant<'a> {
    engine: &'a dyn Engine,
    /// Each staged object with its old twin, outers first.
    twins: Vec<(Obj, Obj)>,
}

/// Returns the handle that each twin's content has now.
pub(super) fn transplant(
    objects: &mut Objects,
    stage: &Stage,
    root: Obj,
    outside: &[Outside],
) -> HashMap<Obj, Obj> {
    let (engine, staged) = (stage.engine, stage.found.top);
    let held = outside.iter().filter(|object| !object.twin.is_null());
    let mut transplant = Transplant { engine, twins: vec![(staged, root)] };
    transplant.twins.extend(held.clone().map(|object| (object.staged, object.twin)));
    transplant.find_twins(objects, engine.has_state());
    let twins = transplant.twins;
    let successors: HashMap<_, _> = twins.iter().copied().collect();
    let kept: HashSet<_> = successors.values().copied().collect();

    let tops = outside.iter().map(|object| object.staged);
    let tops = tops.chain(stage.found.templates.iter().map(Root::handle));
    let holders = Vec::from_iter(tree::descendants(objects, [staged].into_iter().chain(tops)));
    restoring::redirect(objects, &holders, &|new| successors.get(&new).copied());
    let restarts = Vec::from_iter(twins.iter().map(|&(_, old)| engine.restarts(objects, old)));
    for (&(new, old), restarts) in twins.iter().zip(restarts) {
        match restarts {
            true => restoring::swap_contents(objects, [new, old]),
            false => restoring::copy_saved_properties(objects, old, new),
        }
        engine.handle_kept(objects, new, old);
        replace_subobjects(objects, (new, old), restarts, (&successors, &kept));
    }

    for &(new, old) in twins.iter() {
        if Baselines::file(objects, old).or(Baselines::file(objects, new)).is_some() {
            Baselines::forget(objects, old);
            Instances::forget(objects, old);
        }
    }
    stage.found.roots.iter().for_each(|&root| Baselines::replace(objects, root, &successors));
    Instances::replace(objects, &successors);
    Registry::follow(objects, &twins);
    Aliases::follow(objects, &successors);
    staged.destroy(objects);
    held.for_each(|object| _ = object.staged.destroy(objects));
    successors
}

impl Transplant<'_> {
    fn find_twins(&mut self, objects: &Objects, is_an_engines: bool) {
        let mut next = 0;
        while let Some(&(new, old)) = self.twins.get(next) {
            next += 1;
            if objects.subobjects(old).next().is_none() {
                continue;
            }
            let (known, mut lonely) = (self.twins.len(), Vec::new());
            for child in tree::saved_subobjects(objects, new) {
                let namesake =
                    tree::name(objects, child).and_then(|name| objects.subobject_named(old, name));
                match namesake.filter(|&namesake| self.are_alike(objects, child, namesake)) {
                    Some(twin) => self.twins.push((child, twin)),
                    None => lonely.push(child),
                }
            }
            // A host makes a world's singletons before it restores, and their generated names can differ.
            let is_singleton =
                |new: Obj| next == 1 && is_an_engines && !self.engine.restarts(objects, new);
            lonely.retain(|&new| is_singleton(new) || tree::is_inherited(objects, new));
            if !lonely.is_empty() {
                self.find_under_other_names(objects, old, known, lonely);
            }
        }
    }

    /// The twins from `known` on are those that subobjects of `outer` have by name.
    fn find_under_other_names(
        &mut self,
        objects: &Objects,
        outer: Obj,
        known: usize,
        lonely: Vec<Obj>,
    ) {
        let taken: HashSet<_> = self.twins[known..].iter().map(|&(_, old)| old).collect();
        let mut spare = Vec::from_iter(
            tree::saved_subobjects(objects, outer).filter(|old| !taken.contains(old)),
        );
        for new in lonely {
            let twin = spare.iter().position(|&old| self.are_alike(objects, new, old));
            self.twins.extend(twin.map(|at| (new, spare.remove(at))));
        }
    }

    fn are_alike(&self, objects: &Objects, new: Obj, old: Obj) -> bool {
        let is_same_file = match [new, old].map(|root| Baselines::file(objects, root)) {
            [Some(new), Some(old)] => paths::is_same_file(new, old),
            [new, old] => new == old,
        };
        // The hook has run with the staged handle, and may have put that where reflection cannot see it.
        let has_seen_handle =
            || self.engine.restarts(objects, old) && restoring::has_post_init(objects, old);
        objects.archetype(new) == objects.archetype(old)
            && objects.class_of(new) == objects.class_of(old)
            && objects.is_owned(new) == objects.is_owned(old)
            && tree::is_saved(objects, old)
            && is_same_file
            && !has_seen_handle()
    }
}

/// Gives `old` the subobjects that `new` has, or their twins.
fn replace_subobjects(
    objects: &mut Objects,
    (new, old): (Obj, Obj),
    restarts: bool,
    (successors, kept): (&HashMap<Obj, Obj>, &HashSet<Obj>),
) {
    let is_ours = |object: Obj| {
        object.cast::<Remembered>(objects).is_some()
            || object.cast::<UnknownData>(objects).is_some()
    };
    let is_left_alone = |object: Obj| !restarts && objects.is_transient(object) && !is_ours(object);
    let doomed = Vec::from_iter(
        objects.subobjects(old).filter(|child| !kept.contains(child) && !is_left_alone(*child)),
    );
    let arriving = Vec::from_iter(objects.subobjects(new).filter(|&child| !is_left_alone(child)));
    doomed.into_iter().for_each(|object| _ = object.destroy(objects));

    let present = |child: &Obj| successors.get(child).copied().unwrap_or(*child);
    for child in &arriving {
        let (object, Some(name)) = (present(child), objects.object_name(*child)) else { continue };
        let namesake = objects.subobject_named(old, tree::lend(&name));
        if namesake != Some(object) {
            namesake.inspect(|&other| _ = Builder::new(objects).rename_aside(other));
            (object == *child).then(|| restoring::relocate(objects, object, old));
            // The name is free by now, and was valid in the stage.
            _ = objects.rename(object, name);
        }
    }
    put_in_order(objects, old, arriving.iter().map(present));
}
