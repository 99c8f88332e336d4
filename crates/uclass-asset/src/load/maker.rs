//! Making the objects of a tree, before any of them gets its values.

use std::collections::VecDeque;
use std::ops::Range;

use uclass_core::{Class, Error, Name, Obj, Object, Objects, Root};

use super::budget::{Budget, Weight};
use super::faults::Faults;
use super::files::{Entry, File};
use super::gaps::{Gap, Policy};
use super::records::severity_of_unknown;
use super::resolver::Resolver;
use super::slice::{Halt, Slice, Step};
use crate::builder::Builder;
use crate::codec::Lookup;
use crate::hash::{HashMap, HashSet};
use crate::{Reference, Severity, UnknownData, tree};

/// Makes one tree: a file's objects, a template or a CDO. What it remembers would not hold for the
/// next, since a definition can change what a name stands for.
pub(super) struct Maker<'a> {
    resolver: &'a Resolver<'a>,
    faults: &'a Faults,
    pub(super) made: Made,
}

/// What a maker has done so far, with which another can go on.
#[derive(Default)]
pub(super) struct Made {
    /// The objects that await their values, each with the node of its entry.
    pub(super) objects: Vec<(usize, Obj)>,
    /// The root and the loose objects. Garbage may be collected before anything refers to one.
    pub(super) guards: Vec<Root>,
    /// The objects that have yet to get some of their subobjects, outers first.
    open: Vec<Open>,
    /// By the string that names the class.
    class_origins: HashMap<u32, Origin>,
    /// What each template brings.
    weights: HashMap<Obj, Weight>,
}

struct Open {
    node: usize,
    object: Obj,
    /// The nodes inside it that are still to come.
    rest: Range<usize>,
}

/// What an entry is to be made from.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Origin {
    /// That template or CDO.
    Template(Obj),
    /// It names neither a class nor a template.
    Unnamed,
    /// What it names is not there.
    Unknown,
    /// The store's role does not need that template or CDO, or if it is null, the subobject.
    Excluded(Obj),
}

impl<'a> Maker<'a> {
    pub(super) fn new(resolver: &'a Resolver, faults: &'a Faults) -> Self {
        Maker::resume(resolver, faults, Made::default())
    }

    pub(super) fn resume(resolver: &'a Resolver, faults: &'a Faults, made: Made) -> Self {
        Maker { resolver, faults, made }
    }

    /// An unknown class is reported at its first entry, a missing template wherever `reports` is set.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(super) fn origin(&mut self, builder: &mut Builder, entry: Entry, reports: bool) -> Origin {
        if let Some(class) = entry.class() {
            let known = self.made.class_origins.get(&class).copied();
            return known.unwrap_or_else(|| self.class_origin(builder, entry, class));
        }
        let Some(template) = &entry.details().template else { return Origin::Unnamed };
        self.template_origin(builder, entry, template, reports)
    }

    #[inline(never)]
    fn template_origin(
        &self,
        builder: &mut Builder,
        entry: Entry,
        template: &Reference,
        reports: bool,
    ) -> Origin {
        self.resolver.build_cdo(builder, entry.file, &template.path);
        match self.resolver.scope(builder.objects(), entry.file, Obj::null()).template(template) {
            Lookup::Found(template) => return Origin::Template(template),
            Lookup::Missing(Some(severity), fault) if reports => {
                self.faults.report(severity, entry, &["template"], fault);
            }
            _ => {}
        }
        Origin::Unknown
    }

    #[cold]
    fn class_origin(&mut self, builder: &mut Builder, entry: Entry, class: u32) -> Origin {
        let (name, mut origin) = (entry.packed().string(class), Origin::Unknown);
        let report = |severity, fault: &str| self.faults.report(severity, entry, &["class"], fault);
        let lookup = self.resolver.class(builder.objects(), entry.file, name);
        match entry.file.gaps.watch(|| Gap::Class(name.into()), lookup) {
            // A placeholder could not tell this from an entry that names no class.
            _ if name.is_empty() => report(Severity::Error, "`class` is empty"),
            Lookup::Found(class) => match builder.cdo(class) {
                Ok(cdo) => origin = Origin::Template(cdo),
                Err(error) => report(Severity::Error, &error.to_string()),
            },
            Lookup::Missing(Some(Severity::Warning), fault) => {
                report(severity_of_unknown(builder.objects(), entry.file, name), &fault);
            }
            Lookup::Missing(Some(severity), fault) => report(severity, &fault),
            Lookup::Missing(None, _) => {}
            Lookup::Pending => report(Severity::Error, &format!("`{name}` is made from this")),
        }
        self.made.class_origins.insert(class, origin);
        origin
    }

    #[inline]
    fn weight(&mut self, objects: &Objects, origin: Origin) -> Option<Weight> {
        let Origin::Template(template) = origin else { return None };
        let weigh = || Weight::of(objects, self.resolver.plans, template);
        Some(*self.made.weights.entry(template).or_insert_with(weigh))
    }

    /// Takes the objects of a file from the budget, and refuses too much before the first is made.
    pub(super) fn count_objects(
        &mut self,
        builder: &mut Builder,
        root: Entry,
        budget: &mut Budget,
    ) -> Option<()> {
        self.count(builder, root.tree(), budget)?;
        self.faults.check(root, budget.check())
    }

    /// Takes the objects of those entries from the budget.
    pub(super) fn count<'e>(
        &mut self,
        builder: &mut Builder,
        entries: impl Iterator<Item = Entry<'e>>,
        budget: &mut Budget,
    ) -> Option<()> {
        for entry in entries {
            let origin = self.origin(builder, entry, false);
            let weight = self.weight(builder.objects(), origin).unwrap_or_default();
            if weight.has_gap && matches!(entry.file.gaps.policy(), Policy::Refuse) {
                let fault =
                    "it needs a template that was missing when its own was opened for editing";
                return self.faults.fail(entry, fault);
            }
            budget.spend(weight);
        }
        Some(())
    }

    /// As `count_objects`, for a definition that is about to be made from `source`. Only the first
    /// one beyond the limit is reported.
    pub(super) fn count_template_objects(
        &mut self,
        builder: &mut Builder,
        top: Entry,
        source: Obj,
        budget: &mut Budget,
    ) -> Option<()> {
        budget.check().ok()?;
        budget.spend(self.weight(builder.objects(), Origin::Template(source))?);
        for entry in top.tree().skip(1) {
            let origin = self.origin(builder, entry, false);
            budget.spend(self.weight(builder.objects(), origin).unwrap_or(Weight::BARE_OBJECT));
        }
        self.faults.check(top, budget.check())
    }

    /// Starts on `top`, which was made for `origin`. Its subobjects are left to `build`.
    pub(super) fn open_top(
        &mut self,
        builder: &mut Builder,
        entry: Entry,
        top: Obj,
        origin: Origin,
    ) {
        if origin == Origin::Unknown {
            self.mark_placeholder(builder, entry, top, origin);
        }
        self.open(builder, entry, top);
    }

    /// Makes the subobjects that are still missing, depth first.
    pub(super) fn build(&mut self, builder: &mut Builder, file: &File, slice: &mut Slice) -> Step {
        while let Some(Open { node, object: outer, rest }) = self.made.open.last_mut() {
            let (entry, outer) = (file.entry(*node), *outer);
            if rest.start == rest.end {
                self.made.open.pop();
                if !entry.details().order.is_empty() {
                    self.order_subobjects(builder, entry, outer);
                }
                continue;
            }
            let child = file.entry(rest.start);
            rest.start = file.packed().tree(child.node).end;
            let mut units = 1;
            // A hook may have destroyed it.
            if outer.is_valid(builder.objects())
                && let Some(subobject) = self.subobject(builder, child, outer)
            {
                self.open(builder, child, subobject);
                if slice.is_limited() {
                    units += self.units_for(builder.objects(), subobject);
                }
            }
            if slice.is_over_after(units) {
                return Err(Halt::Paused);
            }
        }
        Ok(())
    }

    /// The work of copying the subobjects that the object's template has brought.
    fn units_for(&self, objects: &Objects, object: Obj) -> usize {
        let weight = objects.archetype(object).and_then(|source| self.made.weights.get(&source));
        weight.map_or(0, |weight| weight.objects.saturating_sub(1))
    }

    /// Does what the entry says of the subobjects that its object has got from its template.
    fn open(&mut self, builder: &mut Builder, entry: Entry, object: Obj) {
        self.made.objects.push((entry.node, object));
        let details = entry.details();
        if !details.aliases.is_empty() {
            builder.declare_aliases(object, &details.aliases);
        }
        for name in &details.removed {
            let removed = match self.resolver.child_called(builder.objects(), object, name) {
                Some(subobject) => builder.remove(subobject, None),
                None => UnknownData::keep(builder, object, |kept| kept.removed.push(name.clone()))
                    .map(drop),
            };
            self.faults.check(entry, removed);
        }
        let rest = entry.node + 1..entry.packed().tree(entry.node).end;
        if !rest.is_empty() {
            if entry.packed().has_renames && builder.objects().subobjects(object).next().is_some() {
                self.rename_subobjects(builder, entry, object);
            }
            self.renumber_subobjects(builder, entry, object);
        }
        if !rest.is_empty() || !details.order.is_empty() {
            self.made.open.push(Open { node: entry.node, object, rest });
        }
    }

    fn order_subobjects(&self, builder: &mut Builder, entry: Entry, outer: Obj) {
        let (objects, order) = (builder.objects(), &entry.details().order);
        if UnknownData::is_placeholder(objects, outer) {
            let kept = UnknownData::keep(builder, outer, |kept| kept.order.clone_from(order));
            self.faults.check(entry, kept);
            return;
        }
        let find = |name: &String| self.resolver.child_called(objects, outer, name);
        let mut sorted: Vec<_> = order.iter().filter_map(find).collect();
        let listed: HashSet<_> = sorted.iter().copied().collect();
        sorted.extend(objects.subobjects(outer).filter(|child| !listed.contains(child)));
        builder.reorder(sorted);
    }

    fn rename_subobjects(&self, builder: &mut Builder, entry: Entry, outer: Obj) {
        let renames = Vec::from_iter(entry.children().filter_map(|child| {
            let from = child.details().from.as_ref()?;
            Some((child, self.resolver.child_called(builder.objects(), outer, from)?))
        }));
        // Aside first, since two may have swapped their names.
        for &(child, subobject) in renames.iter().filter(|_| renames.len() > 1) {
            self.faults.check(child, builder.rename_aside(subobject));
        }
        for (child, subobject) in renames {
            self.faults.check(child, builder.rename(subobject, child.name()));
        }
    }

    /// Gives the subobjects that `post_init_properties` has made the names of their entries. Their
    /// numbers depend on what the store has made before, so they are paired by class, text and order.
    fn renumber_subobjects(&mut self, builder: &mut Builder, entry: Entry, outer: Obj) {
        let objects = builder.objects();
        let likeness = |object, name: Name| Some((objects.class_of(object)?, name.with_number(0)));
        let mut made = HashMap::<_, VecDeque<Obj>>::default();
        for child in objects.subobjects(outer).filter(|&child| !tree::is_inherited(objects, child))
        {
            let name = tree::name(objects, child).filter(|name| name.number().is_some());
            if let Some(likeness) = name.and_then(|name| likeness(child, name))
                && !objects.is_transient(child)
                && !objects.is_template(child)
            {
                made.entry(likeness).or_default().push_back(child);
            }
        }
        if made.is_empty() {
            return;
        }
        let mut entries = Vec::from_iter(entry.children());
        entries.retain(|child| child.name().number().is_some());
        entries.sort_by_key(|child| child.name().number());
        let mut renames = Vec::new();
        for child in entries {
            let Origin::Template(source) = self.origin(builder, child, false) else { continue };
            let class = builder.objects().class_of(source).unwrap_or_default();
            let alike = made.get_mut(&(class, child.name().with_number(0)));
            renames.extend(alike.and_then(VecDeque::pop_front).map(|subobject| (child, subobject)));
        }
        for (child, subobject) in renames {
            let namesake = builder.objects().subobject_named(outer, child.name());
            if let Some(other) = namesake.filter(|&other| other != subobject) {
                self.faults.check(child, builder.rename_aside(other));
            }
            self.faults.check(child, builder.rename(subobject, child.name()));
        }
    }

    /// Finds or makes the object of an entry.
    fn subobject(&mut self, builder: &mut Builder, entry: Entry, outer: Obj) -> Option<Obj> {
        let (name, mut origin) = (entry.name(), self.origin(builder, entry, true));
        let is_owned = !entry.details().is_loose;
        // Most names are free, and `add` searches for them anyway.
        if let Origin::Template(source) = origin
            && is_owned
            && !self.resolver.is_excluded(outer)
        {
            match builder.add(outer, name, source, is_owned) {
                Err(
                    Error::NameTaken { .. } | Error::InvalidName { .. } | Error::NotInRole { .. },
                ) => {}
                added => return self.faults.check(entry, added),
            }
        }
        let objects = builder.objects();
        let mut namesake = match origin {
            Origin::Unnamed => self.resolver.child(objects, outer, name),
            _ => objects.subobject_named(outer, name),
        };
        if let Some(holder) = namesake.take_if(|other| other.cast::<UnknownData>(objects).is_some())
        {
            self.faults.check(entry, builder.rename_aside(holder))?;
        }
        let objects = builder.objects();
        let is_reusable = |&existing: &Obj| match origin {
            Origin::Template(source) if entry.class().is_some() => {
                objects.class_of(existing) == objects.class_of(source)
            }
            Origin::Template(source) => objects.archetype(existing) == Some(source),
            _ => origin == Origin::Unnamed,
        };
        if let Some(existing) = namesake.filter(is_reusable) {
            return Some(existing);
        }
        if origin == Origin::Unnamed {
            origin = self.orphan_origin(objects, entry, outer, name)?;
        }
        if let Some(old) = namesake {
            self.faults.check(entry, builder.rename_aside(old))?;
        }
        let added = match origin {
            Origin::Template(source) => match self.resolver.is_excluded(outer) {
                true => Err(Origin::Excluded(source)),
                false => match builder.add(outer, name, source, is_owned) {
                    Err(Error::NotInRole { .. }) => Err(Origin::Excluded(source)),
                    added => Ok(self.faults.check(entry, added)?),
                },
            },
            _ => Err(origin),
        };
        let added = added
            .map_or_else(|origin| self.add_placeholder(builder, entry, outer, origin), Some)?;
        if !is_owned {
            self.made.guards.push(builder.keep_alive(added));
        }
        if let Some(old) = namesake {
            self.faults.check(entry, builder.remove(old, Some(added)))?;
        }
        Some(added)
    }

    /// For an entry that names no class, and that finds no subobject.
    #[cold]
    fn orphan_origin(
        &self,
        objects: &Objects,
        entry: Entry,
        outer: Obj,
        name: Name,
    ) -> Option<Origin> {
        let archetype = objects.archetype(outer)?;
        let is_file_root = objects.outer(outer).is_none() && !objects.is_template(outer);
        if tree::is_left_out(objects, outer, name) || self.resolver.is_excluded(outer) {
            return Some(Origin::Excluded(Obj::null()));
        } else if UnknownData::is_placeholder(objects, outer) {
            return Some(Origin::Unnamed);
        } else if is_file_root && objects.subobjects(archetype).next().is_none() {
            return self.faults.fail(entry, "an object needs a `class` or a `template`");
        }
        let siblings = tree::child_names(objects, archetype);
        let hint =
            tree::suggest(&name.to_string(), siblings.take_while(|_| self.faults.wants_hints()));
        let fault = format!("it names no `class`, and its outer has no such subobject{hint}");
        self.faults.report(Severity::Warning, entry, &[], fault);
        Some(Origin::Unnamed)
    }

    /// Adds an object that keeps what the entry says, in place of one that cannot be made.
    #[cold]
    pub(super) fn add_placeholder(
        &self,
        builder: &mut Builder,
        entry: Entry,
        outer: Obj,
        origin: Origin,
    ) -> Option<Obj> {
        let class = match origin {
            Origin::Excluded(_) => Class::of::<Object>(),
            _ => self.resolver.placeholder_class(builder.objects(), entry, outer),
        };
        let is_owned = !entry.details().is_loose;
        let added =
            builder.cdo(class).and_then(|cdo| builder.add(outer, entry.name(), cdo, is_owned));
        let placeholder = self.faults.check(entry, added)?;
        if matches!(origin, Origin::Excluded(_)) {
            self.resolver.exclude(placeholder);
        }
        self.mark_placeholder(builder, entry, placeholder, origin);
        Some(placeholder)
    }

    fn mark_placeholder(&self, builder: &mut Builder, entry: Entry, object: Obj, origin: Origin) {
        let class = entry.class().map(|class| entry.packed().string(class));
        let template = match (origin, class) {
            (Origin::Excluded(template), None) => template,
            _ => Obj::null(),
        };
        let class = class.unwrap_or_default();
        let marked = UnknownData::mark_placeholder(
            builder,
            object,
            class,
            template,
            (&entry.file.identity, entry.details()),
        );
        self.faults.check(entry, marked);
        if let Some(mut missing) =
            entry.details().template.clone().filter(|_| origin == Origin::Unknown)
        {
            entry.file.rebase(&mut missing);
            let kept =
                UnknownData::keep(builder, object, |kept| kept.missing_template = Some(missing));
            self.faults.check(entry, kept);
        }
    }
}
