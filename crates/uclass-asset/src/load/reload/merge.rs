//! Doing to one instance what differs between two sketches of its file.

use uclass_core::{EditReport, Name, Obj, Objects};

use super::sketch::{Part, Sketch};
use super::values::{self, Counterparts, is_as_sketched, leaves_at};
use crate::aliases::Aliases;
use crate::builder::{Builder, Rework};
use crate::hash::{HashMap, HashSet};
use crate::instances::{Instance, Instances};
use crate::load::faults::Faults;
use crate::load::files::{Entry, File};
use crate::load::resolver::Resolver;
use crate::save_game::Member;
use crate::{Severity, UnknownData, tree};

/// The property of a holder of unknown data that has what an entry said.
const KEPT: &str = "kept";

pub(super) struct Merge<'a> {
    resolver: &'a Resolver<'a>,
    faults: &'a Faults,
    file: &'a File,
    old: Vec<Part>,
    new: Vec<Part>,
    /// For each new part, the old one that it goes on from.
    twins: Vec<Option<usize>>,
    /// The live object of each part of either sketch. Play may have destroyed it.
    live: Counterparts,
    /// For each new part that has a twin, the leaves that are to get the new setting.
    changes: HashMap<usize, HashSet<String>>,
    /// The leaves that have changed both in the file and in the live object, by new part.
    conflicts: Vec<(usize, String)>,
    /// The roots of the trees that have been made.
    pub(super) added: Vec<Obj>,
    pub(super) reports: Vec<EditReport>,
}

impl<'a> Merge<'a> {
    pub(super) fn new(
        resolver: &'a Resolver,
        faults: &'a Faults,
        file: &'a File,
        Sketch(old): Sketch,
        Sketch(new): Sketch,
    ) -> Self {
        let (twins, (live, changes, conflicts, added, reports)) =
            (pair(&old, &new), Default::default());
        Merge { resolver, faults, file, old, new, twins, live, changes, conflicts, added, reports }
    }

    /// `None` if an object cannot be changed.
    pub(super) fn run(
        &mut self,
        objects: &mut Objects,
        rework: &mut Rework,
        instance: &Instance,
    ) -> Option<()> {
        self.locate(objects, instance);
        self.revert_changed_values(objects);
        self.remove(objects, rework);
        // One depth at a time, since another archetype gives an object other subobjects.
        let mut depth = 0..1;
        while !depth.is_empty() {
            self.rebase(objects, rework, depth.clone())?;
            for outer in depth.clone() {
                self.restructure(objects, rework, outer)?;
            }
            depth = depth.end..self.new[depth.end - 1].children.end;
        }
        self.set_values(objects);
        self.merge_unknown_data(objects);
        self.report_conflicts(objects);
        Some(())
    }

    fn object(&self, part: &Part) -> Obj {
        self.live.get(&part.draft).copied().unwrap_or_default()
    }

    fn twin(&self, at: usize) -> Option<&Part> {
        self.twins[at].map(|twin| &self.old[twin])
    }

    /// The entry of a new part, or else of its nearest outer that has one.
    fn entry(&self, at: usize) -> Entry<'a> {
        let mut outwards = std::iter::successors(Some(at), |&at| Some(self.new[at].outer));
        self.file.entry(outwards.find_map(|at| self.new[at].node).unwrap_or_default())
    }

    /// Finds the live objects of the old parts, and so of their twins.
    fn locate(&mut self, objects: &Objects, instance: &Instance) {
        // In a copy of a world, a reference to another file's object leads to the copy of that.
        self.live.extend(Instances::copied_with(objects, instance.root).into_iter().flatten());
        let by_node: HashMap<_, _> = instance.objects.iter().copied().collect();
        for part in &self.old {
            let listed = part.node.and_then(|node| by_node.get(&node));
            let listed = listed.map(|&object| self.resolver.current(object));
            let outer = self.object(&self.old[part.outer]);
            // An edit of its template may have taken an inherited one away, and made another.
            let listed = listed.filter(|object| !part.is_inherited || object.is_valid(objects));
            let found = listed.or_else(|| find_inside(objects, outer, part));
            self.live.insert(part.draft, found.unwrap_or_default());
        }
        for (at, part) in self.new.iter().enumerate() {
            let object = self.twin(at).map(|twin| self.object(twin));
            self.live.extend(object.map(|object| (part.draft, object)));
        }
    }

    /// Decides which leaves follow the file, and takes their old values away, so that a change of
    /// class has only play's to carry over.
    fn revert_changed_values(&mut self, objects: &mut Objects) {
        let paired = || (0..self.new.len()).filter_map(|at| Some((at, &self.old[self.twins[at]?])));
        let twins = paired().map(|(at, old)| (self.new[at].draft, old.draft)).collect();
        for (at, old) in paired() {
            let (object, mut paths) =
                (self.object(old), values::differences(old, &self.new[at], &twins));
            let plan = self.resolver.plans.of(objects, object).filter(|_| !paths.is_empty());
            let Some(plan) = plan else { continue };
            for (path, leaf) in Vec::from_iter(leaves_at(&plan, |path| paths.contains(path))) {
                if is_as_sketched(objects, (object, leaf), old.values.get(&path), &self.live) {
                    Builder::new(objects).revert(object, leaf);
                } else {
                    paths.remove(&path);
                    self.conflicts.push((at, path));
                }
            }
            self.changes.insert(at, paths);
        }
    }

    /// Takes away the objects that the file no longer has.
    fn remove(&self, objects: &mut Objects, rework: &mut Rework) {
        let kept: HashSet<_> = self.twins.iter().flatten().copied().collect();
        let gone = (0..self.old.len()).filter(|at| !kept.contains(at)).map(|at| &self.old[at]);
        for part in gone {
            if part.outer != 0 && kept.contains(&part.outer) {
                self.revert_place(objects, part);
            }
            rework.remove(objects, self.object(part));
        }
    }

    /// Takes away the place that the file gave a subobject, which would else pass to its outer.
    fn revert_place(&self, objects: &mut Objects, part: &Part) {
        let (object, builder) = (self.object(part), &mut Builder::new(objects));
        let Some(plan) = self.resolver.plans.of(builder.objects(), object) else { return };
        for (path, leaf) in leaves_at(&plan, |path| part.values.contains_key(path)) {
            let setting = &part.values[&path];
            if is_as_sketched(builder.objects(), (object, leaf), Some(setting), &self.live) {
                builder.revert(object, leaf);
                // Only a place is still an override now. The rest is put back for the last hooks.
                let own = builder.objects().overridden_leaves(object).unwrap_or_default();
                if !own.contains(leaf.leaves.start) {
                    _ = values::set(builder, (object, leaf), setting, &self.live);
                }
            }
        }
    }

    /// Gives objects the class or the template that the file now names.
    fn rebase(
        &mut self,
        objects: &mut Objects,
        rework: &mut Rework,
        parts: impl Iterator<Item = usize>,
    ) -> Option<()> {
        let change = |at: usize| {
            let (Part { archetype, .. }, object) = (&self.new[at], self.object(&self.new[at]));
            (self.twin(at)?.archetype != *archetype && objects.archetype(object)? != *archetype)
                .then_some((object, *archetype))
        };
        let changes = Vec::from_iter(parts.filter_map(change));
        if changes.is_empty() {
            return Some(());
        }
        let report = self.faults.check(self.file.entry(0), rework.rebase(objects, &changes))?;
        self.resolver.follow_replacements(report.replaced());
        self.live.values_mut().for_each(|object| *object = self.resolver.current(*object));
        self.reports.push(report);
        Some(())
    }

    /// Gives the object of a new part the subobjects that it has gained, and their names and order.
    fn restructure(&mut self, objects: &mut Objects, rework: &mut Rework, at: usize) -> Option<()> {
        let (outer, children) = (self.object(&self.new[at]), self.new[at].children.clone());
        if !outer.is_valid(objects) {
            return Some(());
        }
        // A new object, or one with a new archetype, has come with subobjects that have no old part.
        let is_fresh = self.twin(at).is_none_or(|old| old.archetype != self.new[at].archetype);
        if is_fresh {
            self.claim_brought(objects, rework, at);
        }
        let (builder, mut renamed) = (&mut Builder::new(objects), Vec::new());
        for child in children.clone() {
            let (part, object) = (&self.new[child], self.object(&self.new[child]));
            // A name that the program has given stays.
            let name = builder.objects().object_name(object).map(|name| tree::lend(&name));
            let name = name.filter(|&name| name != part.name);
            if name.is_some_and(|name| self.twin(child).is_none_or(|old| old.name == name)) {
                renamed.push((child, object));
            }
        }
        for (child, object) in renamed {
            self.free_name(builder, child, builder.objects().outer(object)?)?;
            self.faults.check(self.entry(child), builder.rename(object, self.new[child].name))?;
        }
        for child in children {
            let Part { draft, is_holder, .. } = self.new[child];
            if self.live.contains_key(&draft) {
                continue;
            }
            // An edit or an earlier reload may have given it a holder, whose content stays.
            if let Some(holder) =
                is_holder.then(|| UnknownData::of(builder.objects(), outer)).flatten()
            {
                self.live.insert(draft, holder.upcast());
                self.changes.insert(child, HashSet::from_iter(["class".into()]));
            } else {
                self.add(builder, child, outer)?;
            }
        }
        self.reorder(builder, at);
        Some(())
    }

    /// Pairs the subobjects that an object has come with, and removes those that the file leaves out.
    fn claim_brought(&mut self, objects: &mut Objects, rework: &mut Rework, at: usize) {
        let (outer, is_new) = (self.object(&self.new[at]), self.twins[at].is_none());
        let parts = &self.new[self.new[at].children.clone()];
        let mut claimed: HashSet<_> = parts.iter().map(|part| self.object(part)).collect();
        for part in parts.iter().filter(|part| is_new || part.is_inherited) {
            let found = find_inside(objects, outer, part)
                .filter(|&found| objects.archetype(found) == Some(part.archetype));
            if !self.object(part).is_valid(objects)
                && let Some(found) = found.filter(|&found| claimed.insert(found))
            {
                self.live.insert(part.draft, found);
            }
        }
        let is_left_out =
            |&child: &Obj| !claimed.contains(&child) && tree::is_inherited(objects, child);
        let left_out = Vec::from_iter(tree::saved_subobjects(objects, outer).filter(is_left_out));
        left_out.into_iter().for_each(|child| rework.remove(objects, child));
    }

    /// Takes the name of a new part from whatever has it in `outer`.
    fn free_name(&self, builder: &mut Builder, at: usize, outer: Obj) -> Option<()> {
        let namesake = builder.objects().subobject_named(outer, self.new[at].name);
        self.faults
            .check(self.entry(at), namesake.map_or(Ok(()), |other| builder.rename_aside(other)))
    }

    fn add(&mut self, builder: &mut Builder, at: usize, outer: Obj) -> Option<()> {
        let Part { draft, name, archetype, is_owned, is_inherited, .. } = self.new[at];
        // An inherited subobject that is back is again what its outer's references lead to.
        let before = is_inherited.then(|| tree::chosen_leaves(builder.objects(), outer));
        self.free_name(builder, at, outer)?;
        let object =
            self.faults.check(self.entry(at), builder.add(outer, name, archetype, is_owned))?;
        if let Some(before) = before {
            let (objects, plans) = (builder.objects(), self.resolver.plans);
            let (plan, now) = (plans.of(objects, outer)?, tree::chosen_leaves(objects, outer));
            for leaf in now.iter().filter(|&leaf| !before.contains(leaf)) {
                builder.revert(outer, &plan.leaves[leaf]);
            }
        }
        self.live.insert(draft, object);
        self.added.extend(self.twins[self.new[at].outer].map(|_| object));
        Some(())
    }

    /// Puts the subobjects into the file's order, unless they have been given another.
    fn reorder(&self, builder: &mut Builder, at: usize) {
        let (objects, outer) = (builder.objects(), self.object(&self.new[at]));
        let order_in = |parts: &[Part]| {
            let listed = parts.iter().filter(|part| !part.is_holder).map(|part| self.object(part));
            Vec::from_iter(listed.filter(|&object| objects.outer(object) == Some(outer)))
        };
        let present = |order: &[Obj]| {
            let listed: HashSet<_> = order.iter().copied().collect();
            Vec::from_iter(objects.subobjects(outer).filter(|child| listed.contains(child)))
        };
        let old = self.twin(at).map(|old| order_in(&self.old[old.children.clone()]));
        let mut new = order_in(&self.new[self.new[at].children.clone()]);
        if old.is_none_or(|old| old != new && present(&old) == old) {
            let in_place =
                present(&new).iter().zip(&new).take_while(|(now, due)| now == due).count();
            builder.reorder(new.split_off(in_place));
        }
    }

    fn set_values(&self, objects: &mut Objects) {
        let builder = &mut Builder::new(objects);
        for (at, part) in self.new.iter().enumerate() {
            let (object, changes) = (self.object(part), self.changes.get(&at));
            let is_new = self.twins[at].is_none();
            let plan = self.resolver.plans.of(builder.objects(), object);
            let Some(plan) = plan.filter(|_| is_new || changes.is_some()) else { continue };
            for (path, leaf) in leaves_at(&plan, |path| part.values.contains_key(path)) {
                let setting = &part.values[&path];
                if changes.map_or(setting.is_pinned, |changes| changes.contains(&path)) {
                    let outcome = values::set(builder, (object, leaf), setting, &self.live);
                    let explain = |fault| format!("`{path}` cannot be changed: {fault}");
                    self.faults.check(self.entry(at), outcome.map_err(explain));
                }
            }
        }
    }

    /// The program cannot have meant to differ from the file in what it does not understand.
    fn merge_unknown_data(&self, objects: &mut Objects) {
        for (at, part) in self.new.iter().enumerate().filter(|(_, part)| part.is_holder) {
            // A holder that was as its twin, or has just been made, has the new setting already.
            let is_done = self.changes.get(&at).is_none_or(|changes| changes.contains(KEPT));
            if !is_done || !self.object(part).is_valid(objects) {
                let settings = [self.twin(at), Some(part)].map(|part| part?.values.get(KEPT));
                let outer = self.object(&self.new[part.outer]);
                values::follow_kept(&mut Builder::new(objects), outer, settings, &self.live);
            }
        }
    }

    fn report_conflicts(&self, objects: &Objects) {
        for (at, path) in &self.conflicts {
            let (part, entry) = (&self.new[*at], self.entry(*at));
            let settings = [Some(part), self.twin(*at)].map(|part| part?.values.get(path));
            let (object, plan) =
                (self.object(part), self.resolver.plans.of(objects, self.object(part)));
            let has_it =
                |object, leaf| is_as_sketched(objects, (object, leaf), settings[0], &self.live);
            // An editor's save spells out an actor's place, which the file may have left to its template.
            let is_restated = |leaf| match settings {
                [Some(new), Some(old)] => new.value == old.value,
                [Some(_), None] => objects.archetype(object).is_some_and(|it| has_it(it, leaf)),
                [None, _] => false,
            };
            let is_same = |(_, leaf)| has_it(object, leaf) || is_restated(leaf);
            if settings.iter().flatten().any(|setting| setting.is_pinned)
                && !part.is_holder
                && plan
                    .as_ref()
                    .is_some_and(|plan| !leaves_at(plan, |other| other == path).all(is_same))
            {
                let fault = format!(
                    "its `{path}` has changed in the program too, and stays as it is there"
                );
                let keys = Vec::from_iter(["values"].into_iter().chain(path.split('.')));
                self.faults.report(Severity::Warning, entry, &keys, fault);
            }
        }
    }

    /// Makes the live objects answer to the former names that the file gives them now.
    pub(super) fn declare_aliases(&self, objects: &mut Objects) {
        for part in &self.new {
            let object = self.object(part);
            if object.is_valid(objects) && Aliases::of(objects, object) != part.aliases {
                let aliases = Vec::from_iter(part.aliases.iter().map(Name::to_string));
                Builder::new(objects).declare_aliases(object, &aliases);
            }
        }
    }

    /// The live object of each entry, with its node.
    pub(super) fn entries(&self) -> Vec<(usize, Obj)> {
        self.new.iter().filter_map(|part| Some((part.node?, self.object(part)))).collect()
    }

    /// What a load of the file would make now, starting with its root.
    pub(super) fn members(&self) -> impl Iterator<Item = Member> {
        self.new.iter().filter(|part| !part.is_holder).map(|part| Member {
            object: self.object(part),
            outer: self.object(&self.new[part.outer]),
            name: part.name,
            unknown_count: part.unknown_count,
        })
    }
}

/// The subobject of `outer` that a part without an entry of its own stands for.
fn find_inside(objects: &Objects, outer: Obj, part: &Part) -> Option<Obj> {
    let is_copy = |&child: &Obj| objects.archetype(child) == Some(part.archetype);
    let namesake = objects.subobject_named(outer, part.name);
    match part.is_inherited {
        true => namesake.filter(is_copy).or_else(|| objects.subobjects(outer).find(is_copy)),
        false => namesake,
    }
}

/// Gives the names that a part's twin may have.
type Names<'r> = &'r dyn Fn(&Part) -> Vec<Name>;

/// For each new part, the old one that is the copy of the same subobject, or else has its name, or
/// else one of its aliases.
fn pair(old: &[Part], new: &[Part]) -> Vec<Option<usize>> {
    let mut twins = vec![None; new.len()];
    twins[0] = Some(0);
    for (outer, Part { children, .. }) in new.iter().enumerate() {
        let Some(twin) = twins[outer] else { continue };
        let key = |part: &Part, name: Name| (name, part.is_owned);
        let mut free: HashMap<_, _> =
            old[twin].children.clone().map(|at| (key(&old[at], old[at].name), at)).collect();
        let inherited =
            old[twin].children.clone().map(|at| &old[at]).filter(|part| part.is_inherited);
        let copies: HashMap<_, _> = inherited.map(|part| (part.archetype, part.name)).collect();
        let by_original = |part: &Part| Vec::from_iter(copies.get(&part.archetype).copied());
        let rules: [Names; 3] =
            [&by_original, &|part| vec![part.name], &|part| part.aliases.clone()];
        for names in rules {
            for at in children.clone() {
                let mut take = |name| free.remove(&key(&new[at], name));
                twins[at] = twins[at].or_else(|| names(&new[at]).into_iter().find_map(&mut take));
            }
        }
    }
    twins
}
