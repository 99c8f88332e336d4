//! Making the objects of a tree, before any of them gets its values.

use uclass_core::__private::ext;
use uclass_core::__private::transfer::{self, Builder};
use uclass_core::{Class, Error, Name, Obj, Object, Objects};

use super::faults::{At, names};
use super::loader::Loader;
use super::lookup::Scope;
use crate::aliases::Aliases;
use crate::binary::NameCode;
use crate::diagnostic::Keys;
use crate::limits::{self, MAX_LOADED_OBJECTS, MAX_TEMPLATE_OBJECTS};
use crate::typed::{Lookup, Surroundings};
use crate::{ObjectEntry, Severity, UnknownData};

/// What an entry is to be made from.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Origin {
    /// That template or CDO.
    Made(Obj),
    /// It names neither a class nor a template.
    Unnamed,
    /// What it names is not there.
    Unknown,
    /// The store's role does not need that template or CDO, or if it is null, the subobject.
    Excluded(Obj),
}

type Made = Vec<(usize, Obj)>;

impl Loader<'_> {
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(super) fn name(&mut self, file: usize, NameCode { stem, suffix }: NameCode) -> Name {
        let known = self.states[file].names[stem as usize][usize::from(suffix != 0)];
        let name = known.unwrap_or_else(|| self.add_name(file, stem, suffix != 0));
        if suffix == 0 { name } else { ext::with_suffix(name, suffix) }
    }

    #[cold]
    fn add_name(&mut self, file: usize, stem: u32, is_numbered: bool) -> Name {
        let text = self.files[file].packed.string(stem);
        let name = if is_numbered { format!("{text}_0").into() } else { Name::new(text) };
        *self.states[file].names[stem as usize][usize::from(is_numbered)].insert(name)
    }

    /// An unknown class is reported at its first entry, a missing template wherever `reports` is set.
    #[inline]
    pub(super) fn origin(&mut self, builder: &mut Builder<'_>, at: At, reports: bool) -> Origin {
        let node = &self.files[at.file].packed.nodes[at.node];
        if let Some(class) = node.class {
            let known = self.states[at.file].classes.get(&class).copied();
            return known.unwrap_or_else(|| self.class_origin(builder, at, class));
        }
        let Some(template) = node.details.as_ref().and_then(|it| it.template.as_ref()) else {
            return Origin::Unnamed;
        };
        self.build_named_cdos(builder, at.file, &template.path);
        match Scope::new(self, builder.objects(), at.file, Obj::null()).template(template) {
            Lookup::Found(template) => Origin::Made(template),
            Lookup::Missing(Some(_), fault) if reports => {
                self.report(Severity::Error, at, names(["template"]), fault);
                Origin::Unknown
            }
            _ => Origin::Unknown,
        }
    }

    #[cold]
    fn class_origin(&mut self, builder: &mut Builder<'_>, at: At, class: u32) -> Origin {
        let name = self.files[at.file].packed.string(class);
        let found = match Scope::new(self, builder.objects(), at.file, Obj::null()).class(name) {
            // A placeholder could not tell this from an entry that names no class.
            _ if name.is_empty() => Err(Some((Severity::Error, "`class` is empty".into()))),
            Lookup::Found(class) => {
                builder.cdo(class).map_err(|it| Some((Severity::Error, it.to_string())))
            }
            Lookup::Missing(Some(Severity::Warning), fault) => {
                Err(Some((self.severity_of_unknown(builder.objects(), at.file, name), fault)))
            }
            Lookup::Missing(severity, fault) => Err(severity.map(|it| (it, fault))),
            Lookup::Pending => Err(Some((Severity::Error, format!("`{name}` is made from this")))),
        };
        let origin = found.map(Origin::Made).unwrap_or_else(|fault| {
            fault.into_iter().for_each(|it| self.report(it.0, at, names(["class"]), it.1));
            Origin::Unknown
        });
        self.states[at.file].classes.insert(class, origin);
        origin
    }

    /// A lookup cannot build the CDO that a path starts at, so this does beforehand.
    pub(super) fn build_named_cdos(&mut self, builder: &mut Builder<'_>, file: usize, path: &str) {
        let Some(rest) = path.strip_prefix("/classes/") else { return };
        let name = rest.split('/').next().unwrap_or(rest);
        if let Lookup::Found(class) =
            Scope::new(self, builder.objects(), file, Obj::null()).class(name)
        {
            self.check(At { file, node: 0 }, builder.cdo(class));
        }
    }

    fn size(&mut self, objects: &Objects, template: Obj) -> usize {
        *self.sizes.entry(template).or_insert_with(|| {
            let (mut pending, mut size) = (vec![template], 0);
            while let Some(object) = pending.pop() {
                size += 1;
                pending.extend(objects.subobjects(object));
            }
            size
        })
    }

    /// Refuses a file's objects before the first is made, since a few templates can bring billions.
    pub(super) fn count_objects(&mut self, builder: &mut Builder<'_>, root: At) -> Option<()> {
        for node in self.files[root.file].packed.tree(root.node) {
            if let Origin::Made(source) = self.origin(builder, At { node, ..root }, false) {
                self.object_count += self.size(builder.objects(), source);
            }
            if self.object_count > MAX_LOADED_OBJECTS {
                return self.check(At { node, ..root }, Err(limits::too_many_objects()));
            }
        }
        Some(())
    }

    /// As `count_objects`, for a definition that is about to be made from `source`.
    pub(super) fn count_template_objects(
        &mut self,
        builder: &mut Builder<'_>,
        top: At,
        source: Obj,
    ) -> Option<()> {
        let was_over = self.definitions.object_count > MAX_TEMPLATE_OBJECTS;
        self.definitions.object_count += self.size(builder.objects(), source);
        for node in self.files[top.file].packed.tree(top.node).skip(1).filter(|_| !was_over) {
            self.definitions.object_count += match self.origin(builder, At { node, ..top }, false) {
                Origin::Made(source) => self.size(builder.objects(), source),
                _ => 1,
            };
        }
        if self.definitions.object_count > MAX_TEMPLATE_OBJECTS && !was_over {
            let fault =
                format!("the load's templates would hold more than {MAX_TEMPLATE_OBJECTS} objects");
            self.report(Severity::Error, top, Keys::new(), fault);
        }
        (self.definitions.object_count <= MAX_TEMPLATE_OBJECTS).then_some(())
    }

    /// Gives `top`, which was made for `origin`, its subobjects, and lists all with their entries.
    pub(super) fn build_top(
        &mut self,
        builder: &mut Builder<'_>,
        at: At,
        top: Obj,
        origin: Origin,
        made: &mut Made,
    ) {
        if origin == Origin::Unknown {
            self.mark_placeholder(builder, at, top, origin);
        }
        self.build(builder, at, top, made);
    }

    fn build(&mut self, builder: &mut Builder<'_>, at: At, object: Obj, made: &mut Made) {
        made.push((at.node, object));
        let packed = &self.files[at.file].packed;
        let details = packed.nodes[at.node].details.as_deref();
        if let Some(details) = details {
            if !details.aliases.is_empty() {
                Aliases::declare(builder, object, &details.aliases);
            }
            self.remove_subobjects(builder, at, object, details);
        }
        if packed.has_renames {
            self.rename_subobjects(builder, at, object);
        }
        for node in packed.children(at.node) {
            // A hook may have destroyed it.
            if object.is_valid(builder.objects())
                && let Some(subobject) = self.subobject(builder, At { node, ..at }, object)
            {
                self.build(builder, At { node, ..at }, subobject, made);
            }
        }
        let Some(order) = details.map(|it| &it.order).filter(|it| !it.is_empty()) else { return };
        if UnknownData::is_placeholder(builder.objects(), object) {
            self.check(
                at,
                UnknownData::keep(builder, object, None, |it| it.order.clone_from(order)),
            );
            return;
        }
        let listed = order.iter().filter_map(|it| self.child(builder.objects(), object, it.into()));
        let listed: Vec<_> = listed.collect();
        let is_listed: crate::hash::HashSet<_> = listed.iter().copied().collect();
        let rest: Vec<_> =
            builder.objects().subobjects(object).filter(|it| !is_listed.contains(it)).collect();
        listed.into_iter().chain(rest).for_each(|subobject| builder.move_to_end(subobject));
    }

    fn remove_subobjects(
        &mut self,
        builder: &mut Builder<'_>,
        at: At,
        outer: Obj,
        details: &ObjectEntry,
    ) {
        for name in &details.removed {
            let removed = match self.child(builder.objects(), outer, name.into()) {
                Some(subobject) => builder.remove(subobject),
                None => UnknownData::keep(builder, outer, None, |it| it.removed.push(name.clone())),
            };
            self.check(at, removed);
        }
    }

    #[inline]
    fn rename_subobjects(&mut self, builder: &mut Builder<'_>, at: At, outer: Obj) {
        let (packed, mut renames) = (&self.files[at.file].packed, Vec::new());
        for node in packed.children(at.node) {
            let from = packed.nodes[node].details.as_ref().and_then(|it| it.from.as_ref());
            renames.extend(
                from.and_then(|it| Some((node, self.child(builder.objects(), outer, it.into())?))),
            );
        }
        // Aside first, since two may have swapped their names.
        for &(node, subobject) in renames.iter().filter(|_| renames.len() > 1) {
            self.check(At { node, ..at }, builder.rename_aside(subobject));
        }
        for (node, subobject) in renames {
            let name = self.name(at.file, packed.nodes[node].name);
            self.check(At { node, ..at }, builder.rename(subobject, name));
        }
    }

    /// Finds or makes the object of an entry.
    fn subobject(&mut self, builder: &mut Builder<'_>, at: At, outer: Obj) -> Option<Obj> {
        let node = &self.files[at.file].packed.nodes[at.node];
        let (name, mut origin) = (self.name(at.file, node.name), self.origin(builder, at, true));
        let objects = builder.objects();
        let mut namesake = match origin {
            Origin::Unnamed => self.child(objects, outer, name),
            _ => ext::child_named(objects, outer, name),
        };
        if let Some(holder) = namesake.take_if(|it| it.cast::<UnknownData>(objects).is_some()) {
            self.check(at, builder.rename_aside(holder))?;
        }
        let objects = builder.objects();
        let is_reusable = |&existing: &Obj| match origin {
            Origin::Made(source) if node.class.is_some() => {
                objects.class_of(existing) == objects.class_of(source)
            }
            Origin::Made(source) => objects.archetype(existing) == Some(source),
            _ => origin == Origin::Unnamed,
        };
        if let Some(existing) = namesake.filter(is_reusable) {
            return Some(existing);
        }
        if origin == Origin::Unnamed {
            origin = self.orphan_origin(objects, at, outer, name)?;
        }
        if let Some(old) = namesake {
            self.check(at, builder.rename_aside(old))?;
        }
        let is_owned = node.details.as_ref().is_none_or(|details| !details.is_loose);
        let added = match origin {
            Origin::Made(source) if !self.excluded.contains(&outer) => {
                match builder.add(outer, name, source, is_owned) {
                    Err(Error::NotInRole { .. }) => {
                        self.add_placeholder(builder, at, outer, Origin::Excluded(source))
                    }
                    added => self.check(at, added),
                }
            }
            Origin::Made(source) => {
                self.add_placeholder(builder, at, outer, Origin::Excluded(source))
            }
            _ => self.add_placeholder(builder, at, outer, origin),
        }?;
        if !is_owned {
            self.guards.push(builder.root(added));
        }
        namesake.map_or(Some(()), |old| self.check(at, builder.replace(old, added))).map(|()| added)
    }

    /// For an entry that names no class, and that finds no subobject.
    #[cold]
    fn orphan_origin(
        &mut self,
        objects: &Objects,
        at: At,
        outer: Obj,
        name: Name,
    ) -> Option<Origin> {
        let archetype = objects.archetype(outer)?;
        let original = ext::child_named(objects, archetype, name);
        if original.is_some_and(|it| !transfer::is_lacked(objects, outer, it))
            || self.excluded.contains(&outer)
        {
            return Some(Origin::Excluded(Obj::null()));
        } else if UnknownData::is_placeholder(objects, outer) {
            return Some(Origin::Unnamed);
        }
        let names =
            objects.subobjects(archetype).filter_map(|it| Some(objects.name(it)?.to_string()));
        let names: Vec<_> = names.collect();
        let hint = ext::hint(&ext::nearest(&name.to_string(), names.iter().map(String::as_str)));
        if names.is_empty() && objects.outer(outer).is_none() && !objects.is_template(outer) {
            return self.check(at, Err("an object needs a `class` or a `template`"));
        }
        let fault = format!("it names no `class`, and its outer has no such subobject{hint}");
        self.report(Severity::Warning, at, Keys::new(), fault);
        Some(Origin::Unnamed)
    }

    #[cold]
    pub(super) fn add_placeholder(
        &mut self,
        builder: &mut Builder<'_>,
        at: At,
        outer: Obj,
        origin: Origin,
    ) -> Option<Obj> {
        let node = &self.files[at.file].packed.nodes[at.node];
        let (name, source) =
            (self.name(at.file, node.name), self.stand_in_source(builder, at, outer, origin)?);
        let is_owned = node.details.as_ref().is_none_or(|details| !details.is_loose);
        let placeholder = self.check(at, builder.add(outer, name, source, is_owned))?;
        self.excluded.extend(matches!(origin, Origin::Excluded(_)).then_some(placeholder));
        self.mark_placeholder(builder, at, placeholder, origin);
        Some(placeholder)
    }

    /// The CDO to make a placeholder from.
    pub(super) fn stand_in_source(
        &mut self,
        builder: &mut Builder<'_>,
        at: At,
        outer: Obj,
        origin: Origin,
    ) -> Option<Obj> {
        let (packed, objects) = (&self.files[at.file].packed, builder.objects());
        let named = packed.nodes[at.node].details.as_ref().and_then(|it| it.stand_in.as_ref());
        let guessed =
            || Some(self.stand_in?(objects, outer, &|name| packed.has_value(at.node, name)));
        let is_usable = |it: &Class| objects.class_info(*it).is_none_or(|it| !it.is_abstract());
        let class =
            named.and_then(|name| objects.find_class(name).ok()).or_else(guessed).filter(is_usable);
        let class = class.filter(|_| !matches!(origin, Origin::Excluded(_)));
        self.check(at, builder.cdo(class.unwrap_or(Class::of::<Object>())))
    }

    fn mark_placeholder(&mut self, builder: &mut Builder<'_>, at: At, object: Obj, origin: Origin) {
        let packed = &self.files[at.file].packed;
        let (class, details) =
            (packed.nodes[at.node].class, packed.nodes[at.node].details.as_deref());
        let kept = UnknownData::keep(
            builder,
            object,
            Some(class.map_or("", |it| packed.string(it))),
            |kept| {
                kept.is_stand_in = true;
                kept.stand_in = details.and_then(|it| it.stand_in.clone());
                kept.from = details.and_then(|it| it.from.clone());
                kept.versions = details.map(|it| it.versions.clone()).unwrap_or_default();
                if let (Origin::Excluded(template), None) = (origin, class) {
                    kept.template = template;
                }
            },
        );
        self.check(at, kept);
    }
}
