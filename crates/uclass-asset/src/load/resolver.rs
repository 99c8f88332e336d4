//! Finding the objects, templates and classes that a file names.

use std::borrow::Cow;
use std::cell::{Cell, OnceCell, RefCell};

use uclass_core::extend::{did_you_mean, retype};
use uclass_core::{Class, Error, Name, Obj, Object, Objects};

use super::definitions::{Definition, Definitions, State};
use super::faults::Faults;
use super::files::{Entry, File, Files};
use super::gaps::Gap;
use super::hints::{NearbyDefinitions, rebased_path};
use super::options::StandIn;
use super::template_names::{Bearer, Template, TemplateNames};
use crate::absent::{Absent, Address, Home, Remembered};
use crate::aliases::Aliases;
use crate::binary::Cursor;
use crate::builder::Builder;
use crate::codec::{Lookup, NameLookup, Plans};
use crate::document::qualified;
use crate::hash::{HashMap, HashSet};
use crate::registry::{FiledClass, Registry};
use crate::unknown::AnchoredData;
use crate::vocabulary::Term;
use crate::{CoreRedirects, Data, Reference, Severity, UnknownData, tree};

/// Looks in the files of the load first, and then in those that the store has loaded before.
pub(super) struct Resolver<'a> {
    pub(super) files: &'a Files,
    pub(super) definitions: &'a Definitions,
    pub(super) faults: &'a Faults,
    pub(super) redirects: CoreRedirects,
    pub(super) stand_in: Cell<Option<StandIn>>,
    pub(super) plans: &'a Plans,
    /// Listed when the first template is named.
    templates: OnceCell<TemplateNames>,
    /// The classes that loaded files have, but that could not be defined. Listed when one is missed.
    kept_classes: OnceCell<HashSet<String>>,
    /// The objects that this load has replaced, each with the one that took its place.
    pub(super) heirs: RefCell<HashMap<Obj, Obj>>,
    /// The placeholders for objects that the store's role does not need.
    excluded: RefCell<HashSet<Obj>>,
    /// The first step of the last path: its start, its name and its end. References mostly stay within
    /// one tree.
    last_step: Cell<(Obj, Name, Obj)>,
}

/// What a resolver passes on to that of the next slice.
pub(super) struct Memory {
    redirects: CoreRedirects,
    templates: OnceCell<TemplateNames>,
    excluded: RefCell<HashSet<Obj>>,
}

impl Memory {
    pub(super) fn new(redirects: CoreRedirects) -> Memory {
        Memory { redirects, templates: OnceCell::new(), excluded: RefCell::default() }
    }

    pub(super) fn forget_templates(&mut self) {
        self.templates.take();
    }
}

/// A resolver for the references in one tree of one file.
pub(super) struct Scope<'a> {
    resolver: &'a Resolver<'a>,
    pub(super) objects: &'a Objects,
    file: &'a File,
    /// Where relative paths start. It is null before the tree exists.
    root: Obj,
    /// The object whose values are being read, if any.
    pub(super) holder: Obj,
}

/// How far a path could be followed.
struct Trail<'p> {
    reached: Obj,
    rest: &'p str,
    /// `rest` starts with a name that the file itself should have.
    is_own: bool,
}

/// Splits `/classes/Hero/Mesh` into its section, the name there, and the rest. A path that does not
/// start with `/` is in the section `templates`.
pub(super) fn split_template_path(path: &str) -> (&str, &str, &str) {
    let (section, path) = path.strip_prefix('/').map_or(("templates", path), tree::first_step);
    let (name, rest) = tree::first_step(path);
    (section, name, rest)
}

fn no_object(reference: &Reference, hint: &str) -> String {
    let place = reference.file.as_ref().map(|file| format!(" in `{file}`")).unwrap_or_default();
    format!("there is no object `{}`{place}{hint}", reference.path)
}

impl<'a> Resolver<'a> {
    pub(super) fn new(
        files: &'a Files,
        definitions: &'a Definitions,
        plans: &'a Plans,
        faults: &'a Faults,
        redirects: CoreRedirects,
    ) -> Self {
        let (stand_in, excluded, last_step) = Default::default();
        let (templates, kept_classes, heirs) = Default::default();
        Resolver {
            files,
            definitions,
            faults,
            redirects,
            stand_in,
            plans,
            templates,
            kept_classes,
            heirs,
            excluded,
            last_step,
        }
    }

    pub(super) fn resume(
        files: &'a Files,
        definitions: &'a Definitions,
        plans: &'a Plans,
        faults: &'a Faults,
        Memory { redirects, templates, excluded }: Memory,
    ) -> Self {
        Resolver {
            templates,
            excluded,
            ..Resolver::new(files, definitions, plans, faults, redirects)
        }
    }

    pub(super) fn suspend(self) -> Memory {
        Memory { redirects: self.redirects, templates: self.templates, excluded: self.excluded }
    }

    /// Takes note of objects that others of another native class have replaced.
    pub(super) fn follow_replacements(&self, replaced: &[(Obj, Obj)]) {
        self.heirs.borrow_mut().extend(replaced.iter().copied());
        let templates = self.definitions.all.iter().map(|definition| &definition.template);
        for handle in templates.chain(self.files.all.iter().map(|file| &file.root)) {
            handle.update(|old| self.current(old));
        }
    }

    /// The object, or the one that this load has put in its place.
    pub(super) fn current(&self, mut object: Obj) -> Obj {
        while let Some(&heir) = self.heirs.borrow().get(&object) {
            object = heir;
        }
        object
    }

    fn templates(&self, objects: &Objects) -> &TemplateNames {
        let Resolver { files, definitions, .. } = self;
        self.templates.get_or_init(|| {
            TemplateNames::new(objects, files, definitions, |old| self.current(old))
        })
    }

    pub(super) fn scope(&'a self, objects: &'a Objects, file: &'a File, root: Obj) -> Scope<'a> {
        Scope { resolver: self, objects, file, root, holder: Obj::null() }
    }

    /// Notes a placeholder for an object that the store's role does not need. References to it are null.
    pub(super) fn exclude(&self, placeholder: Obj) {
        self.excluded.borrow_mut().insert(placeholder);
    }

    #[inline(always)]
    pub(super) fn is_excluded(&self, object: Obj) -> bool {
        let excluded = self.excluded.borrow();
        !excluded.is_empty() && excluded.contains(&object)
    }

    /// The definition in this load of the template `name` that `reference` starts at.
    pub(super) fn definition(
        &self,
        objects: &Objects,
        file: &File,
        reference: &Reference,
        name: &str,
    ) -> Option<&'a Definition> {
        let (own, imported) = self.templates(objects).find(file, reference, name);
        match own.or(imported.first().copied())?.template {
            Template::Listed(index) => Some(&self.definitions.all[index]),
            Template::Filed(_) => None,
        }
    }

    /// The subobject that has that name, or has had it.
    pub(super) fn child(&self, objects: &Objects, outer: Obj, name: Name) -> Option<Obj> {
        objects.subobject_named(outer, name).or_else(|| self.renamed_child(objects, outer, name))
    }

    /// As `child`. A redirect can lead on from text that no object is called.
    pub(super) fn child_called(&self, objects: &Objects, outer: Obj, text: &str) -> Option<Obj> {
        match tree::existing_name(text) {
            Some(name) => self.child(objects, outer, name),
            None => self.redirected_child(objects, outer, text),
        }
    }

    #[cold]
    fn renamed_child(&self, objects: &Objects, outer: Obj, name: Name) -> Option<Obj> {
        Aliases::child(objects, outer, name)
            .or_else(|| self.files.forwarded.borrow().get(&(outer, name.into())).copied())
            .or_else(|| self.redirected_child(objects, outer, &name.to_string()))
    }

    fn redirected_child(&self, objects: &Objects, outer: Obj, text: &str) -> Option<Obj> {
        let (class, archetype) = (objects.class_info_of(outer)?, objects.archetype(outer)?);
        let names = self.redirects.subobject_names(objects, class, text);
        names.filter_map(tree::existing_name).find_map(|name| {
            objects.subobject_named(outer, name).or_else(|| {
                // Through the archetype, which has few subobjects where a level has many.
                let original = tree::formerly_named(objects, archetype, name)?;
                objects.subobjects(outer).find(|&copy| objects.archetype(copy) == Some(original))
            })
        })
    }

    fn nearby(&self, objects: &Objects, file: &File) -> Option<&NearbyDefinitions> {
        self.faults.wants_hints().then(|| self.files.nearby(objects, file))?
    }

    /// The class that `file` calls `name`.
    pub(super) fn class(&self, objects: &Objects, file: &File, name: &str) -> Lookup<Class> {
        let Resolver { definitions, redirects, .. } = self;
        let named = || redirects.class_names(name).flat_map(|name| definitions.classes_named(name));
        let error = match redirects.find_class(objects, name) {
            Ok(class) if class.class() == Class::of::<UnknownData>() => {
                return Lookup::error(format!("`{name}` cannot be in a file"));
            }
            Ok(class) => {
                // A short name may be about to mean a class of this load, and not the built-in one.
                let is_rival = |new: &Definition| {
                    new.template.get().is_null()
                        && new.state.get() != State::Done
                        && qualified(&new.name) != class.qualified_name()
                };
                if !named().any(is_rival) {
                    return Lookup::Found(class.class());
                }
                None
            }
            Err(error) => Some(error),
        };
        let is_settled = |new: &Definition| matches!(new.state.get(), State::Done | State::Failed);
        let list_kept = || {
            let filed = Registry::of(objects).records().flat_map(|record| &record.classes);
            filed.filter(|filed| filed.written_from().is_none()).map(FiledClass::name).collect()
        };
        match error {
            _ if !named().all(is_settled) => Lookup::Pending,
            Some(error @ Error::UnknownClass { .. }) => {
                let is_reported = named().next().is_some()
                    || self.kept_classes.get_or_init(list_kept).contains(&qualified(name));
                let nearby = (!is_reported).then(|| self.nearby(objects, file)).flatten();
                let fault = match nearby.and_then(|nearby| nearby.for_class(objects, file, name)) {
                    Some(hint) => format!("there is no class `{name}`{hint}"),
                    None => error.to_string(),
                };
                Lookup::Missing((!is_reported).then_some(Severity::Warning), fault)
            }
            Some(error) => Lookup::error(error.to_string()),
            None => Lookup::SILENTLY_MISSING,
        }
    }

    /// As `class`, for the parent of the class `own`, which may have the same short name.
    pub(super) fn parent(
        &self,
        objects: &Objects,
        file: &File,
        name: &str,
        own: &str,
    ) -> Lookup<Class> {
        match objects.find_class(name) {
            Err(Error::AmbiguousClass { ref candidates, .. })
                if let [other] =
                    Vec::from_iter(candidates.iter().filter(|class| *class != own))[..] =>
            {
                self.class(objects, file, other)
            }
            Ok(class) if class.to_string() != own => Lookup::Found(class),
            _ => self.class(objects, file, name),
        }
    }

    /// The class of the placeholder for an entry in `outer` whose own class is unknown.
    pub(super) fn placeholder_class(&self, objects: &Objects, entry: Entry, outer: Obj) -> Class {
        let named =
            entry.details().stand_in.as_ref().and_then(|name| objects.find_class(name).ok());
        let has_value = |name: &str| entry.packed().has_value(entry.node, name);
        let class = named.or_else(|| Some(self.stand_in.get()?(objects, outer, &has_value)));
        let is_usable = |class: &Class| class.info(objects).is_none_or(|info| !info.is_abstract());
        class.filter(is_usable).unwrap_or(Class::of::<Object>())
    }

    /// Builds the CDO that `path` starts at, if any. A `Scope` only reads the store, so it cannot.
    pub(super) fn build_cdo(&self, builder: &mut Builder, file: &File, path: &str) {
        if let ("classes", name, _) = split_template_path(path)
            && let Lookup::Found(class) = self.class(builder.objects(), file, name)
        {
            self.faults.check(file.entry(0), builder.cdo(class));
        }
    }
}

impl Scope<'_> {
    /// For what only an editor can do without.
    fn absent<T>(&self, reference: &Reference, fault: String) -> Lookup<T> {
        let severity = self.file.gaps.policy().severity(&Gap::Object(reference.clone()));
        Lookup::Missing(Some(severity), fault)
    }

    /// The root of the file that the reference names, or else of this one.
    fn root_of(&self, reference: &Reference) -> Lookup<Obj> {
        let written = reference.file.as_ref();
        let path =
            written.map_or_else(|| self.file.parsed.path.clone(), |to| self.file.resolve(to));
        let recorded = Registry::of(self.objects).record(&path).map(|record| record.root);
        match (self.resolver.files.find(&path), recorded) {
            (Some(file), _) if file.awaits_objects() => Lookup::Pending,
            (Some(file), _) if !file.root.get().is_null() => Lookup::Found(file.root.get()),
            (_, Some(root)) if root.is_valid(self.objects) => Lookup::Found(root),
            _ => self.absent(reference, format!("the objects of `{path}` are not loaded")),
        }
    }

    fn named_template(&self, reference: &Reference, name: &str) -> Lookup<Obj> {
        let templates = self.resolver.templates(self.objects);
        let (own, imported) = templates.find(self.file, reference, name);
        let remedy = || format!("write `{{ ref = \"{name}\", file = \"..\" }}`");
        let bearer = match (own, &imported[..]) {
            (None, []) => {
                let names = templates.names().take_while(|_| self.wants_hints());
                let nearby = self.resolver.nearby(self.objects, self.file);
                let hint = nearby
                    .and_then(|nearby| nearby.for_template(self.objects, self.file, name))
                    .unwrap_or_else(|| did_you_mean(name, names.filter(|other| *other != name)));
                return self.absent(reference, format!("there is no template `{name}`{hint}"));
            }
            (None, [Bearer { path: first, .. }, Bearer { path: second, .. }, ..]) => {
                let both = format!("`{first}` and `{second}` both have a template `{name}`");
                return Lookup::error(format!("{both}: {}", remedy()));
            }
            (Some(bearer), _) | (None, &[bearer]) => bearer,
        };
        let definition = match bearer.template {
            Template::Filed(template) => return Lookup::Found(self.resolver.current(template)),
            Template::Listed(index) => &self.resolver.definitions.all[index],
        };
        if let Some(Bearer { path, .. }) = own.and(imported.first())
            && definition.name != name
        {
            let fault = format!(
                "its alias `{name}` hides the template of that name in `{path}`: where this one is \
                 meant write `{}`, and for the other {}",
                definition.name,
                remedy()
            );
            let entry = definition.entry(self.resolver.files);
            self.resolver.faults.report(Severity::Warning, entry, &["aliases"], fault);
        }
        match definition.state.get() {
            State::Done => Lookup::Found(definition.template.get()),
            State::Failed => Lookup::SILENTLY_MISSING,
            _ => Lookup::Pending,
        }
    }

    /// Follows a path that starts with a section.
    fn absolute<'p>(&self, reference: &'p Reference) -> Lookup<Trail<'p>> {
        let (section, name, mut rest) = split_template_path(&reference.path);
        let start = match section {
            "templates" => self.named_template(reference, name),
            "classes" => self.class(name).and_then(|class| {
                let cdo = class.info(self.objects).and_then(|info| info.existing_cdo());
                cdo.map_or(Lookup::Pending, Lookup::Found)
            }),
            "objects" => {
                rest = reference.path.get("/objects/".len()..).unwrap_or_default();
                self.root_of(reference)
            }
            "links"
                if let Some(&target) =
                    name.parse().ok().and_then(|at: usize| self.resolver.files.links.get(at)) =>
            {
                Lookup::Found(target)
            }
            _ => Lookup::error(format!(
                "a path that starts with `/` goes on with `objects`, `templates` or `classes`{}",
                self.misplaced(reference).unwrap_or_default()
            )),
        };
        match start.and_then(|start| self.follow(start, rest, reference)) {
            Lookup::Found(trail) if trail.is_own && self.is_about_to_get(trail.rest) => {
                Lookup::Pending
            }
            found => found,
        }
    }

    /// Whether a reload has yet to add the object that a path into this file starts with.
    fn is_about_to_get(&self, path: &str) -> bool {
        let (packed, name) = (self.file.packed(), tree::first_step(path).0);
        self.file.is_reloaded && packed.children(0).any(|node| packed.name(node) == name)
    }

    fn trail<'p>(&self, reference: &'p Reference) -> Lookup<Trail<'p>> {
        let path = if reference.path == "/" { "" } else { &reference.path };
        let trail = match &reference.file {
            _ if let Some(address) = self.address_apart(reference) => {
                return self.away(address, reference);
            }
            _ if path.starts_with('/') => self.absolute(reference),
            Some(_) => self.root_of(reference).and_then(|root| self.follow(root, path, reference)),
            None if self.root.is_null() => Lookup::Pending,
            None => self.follow(self.root, path, reference),
        };
        trail.and_then(|trail| match self.stands_for_a_tree(trail.reached) {
            true => self.away(
                Address { home: Home::Memory(retype(trail.reached)), path: trail.rest.into() },
                reference,
            ),
            false => Lookup::Found(trail),
        })
    }

    /// Only a save game has paths through the stand-in for a tree that has been taken out.
    #[inline]
    fn stands_for_a_tree(&self, object: Obj) -> bool {
        self.file.packed().save_game.is_some() && object.cast::<Remembered>(self.objects).is_some()
    }

    /// The address of an object in a file that is not loaded for the sake of a reference.
    fn address_apart(&self, reference: &Reference) -> Option<Address> {
        let inside = match reference.path.strip_prefix('/') {
            Some(path) if let ("" | "objects", rest) = tree::first_step(path) => rest,
            Some(_) => return None,
            None => &reference.path,
        };
        let file = match &reference.file {
            Some(written) => self.file.resolve(written),
            None if self.file.parsed.is_apart && reference.path.starts_with("/objects") => {
                self.file.parsed.path.clone()
            }
            None => return None,
        };
        let is_in_load = self.resolver.files.find(&file).is_some_and(|file| !file.parsed.is_apart);
        let record = Registry::of(self.objects)
            .record(&file)
            .filter(|record| record.root.is_valid(self.objects));
        let is_held = record
            .and_then(|record| record.keep_alive.as_ref())
            .is_some_and(|keep| !keep.is_unclaimed);
        (!is_in_load && !is_held && Absent::is_apart(self.objects, &file))
            .then(|| Address::in_file(&file, inside))
    }

    fn away<'p>(&self, address: Address, reference: &Reference) -> Lookup<Trail<'p>> {
        match self.resolver.files.locator.handle(self.objects, address) {
            Some(reached) => Lookup::Found(Trail { reached, rest: "", is_own: false }),
            None => Lookup::Missing(Some(Severity::Warning), no_object(reference, "")),
        }
    }

    fn follow<'p>(&self, start: Obj, path: &'p str, reference: &Reference) -> Lookup<Trail<'p>> {
        let is_own = reference.file.is_none() && !self.objects.is_template(start);
        let mut trail = Trail { reached: start, rest: path, is_own };
        while !trail.rest.is_empty()
            && let (name, rest) = tree::first_step(trail.rest)
            && let Some(reached) = self.resolver.child_called(self.objects, trail.reached, name)
        {
            trail = Trail { reached, rest, is_own: false };
        }
        Lookup::Found(trail)
    }

    /// Explains why a path could not be followed to its end.
    fn dead_end<T>(
        &self,
        Trail { reached, rest, is_own }: Trail,
        reference: &Reference,
    ) -> Lookup<T> {
        let (objects, name) = (self.objects, tree::first_step(rest).0);
        if tree::existing_name(name).is_some_and(|name| tree::is_left_out(objects, reached, name))
            || UnknownData::is_placeholder(objects, reached)
        {
            return Lookup::SILENTLY_MISSING;
        }
        let siblings = tree::child_names(objects, reached).take_while(|_| self.wants_hints());
        let hint = self.misplaced(reference).unwrap_or_else(|| tree::suggest(name, siblings));
        let fault = no_object(reference, &hint);
        // Anything but the file's own objects can go in a refactoring, which must not cost the file.
        if is_own {
            self.absent(reference, fault)
        } else {
            Lookup::Missing(Some(Severity::Warning), fault)
        }
    }

    /// The end of a message about a reference that would lead somewhere if it started elsewhere.
    #[cold]
    fn misplaced(&self, reference: &Reference) -> Option<String> {
        let &Scope { objects, root, holder, .. } = self;
        self.wants_hints().then_some(())?;
        let path = reference.path.trim_start_matches('/');
        let is_bare = path.len() == reference.path.len();
        let top =
            || if let Lookup::Found(top) = self.root_of(reference) { Some(top) } else { None };
        let among_objects = || rebased_path(objects, top()?, Obj::null(), path);
        let among_templates = || {
            let (own, imported) = self.resolver.templates(objects).find(
                self.file,
                reference,
                tree::first_step(path).0,
            );
            (own.is_some() || !imported.is_empty()).then(|| format!("/templates/{path}"))
        };
        let (start, meant) = match &reference.file {
            Some(_) => ("that file's root", among_objects().or_else(among_templates)),
            None if objects.is_template(root) => (
                "the template or class that it is in",
                (rebased_path(objects, root, holder, path).or_else(among_templates))
                    .or_else(|| Some(format!("/objects/{}", among_objects()?))),
            ),
            None => (
                "the file's root",
                rebased_path(objects, root, holder, path).or_else(among_templates),
            ),
        };
        let meant = meant.filter(|meant| *meant != reference.path)?;
        let rule = if is_bare { format!("a path starts at {start}, so ") } else { String::new() };
        Some(format!("; {rule}did you mean `{meant}`?"))
    }

    /// The template that an entry's `template` names.
    pub(super) fn template(&self, reference: &Reference) -> Lookup<Obj> {
        let found = self.absolute(reference).and_then(|trail| match trail.rest {
            "" if self.objects.is_template(trail.reached) => Lookup::Found(trail.reached),
            "" => Lookup::error(format!("`{}` is no template", reference.path)),
            _ => Lookup::Missing(
                Some(Severity::Warning),
                format!("there is no template `{}`", reference.path),
            ),
        });
        let found = match found {
            Lookup::Missing(Some(Severity::Warning), fault) => self.absent(reference, fault),
            found => found,
        };
        self.file.gaps.watch(|| Gap::Object(reference.clone()), found)
    }

    /// Ties the references in `data` to the objects that they lead to.
    pub(super) fn anchor(&self, mut data: Data) -> AnchoredData {
        let mut anchors = Vec::new();
        data.for_each_reference(&mut |reference| match self.trail(reference) {
            Lookup::Found(Trail { reached, rest, .. }) if !reference.path.is_empty() => {
                anchors.push(Some(reached));
                *reference = Reference::new(rest);
            }
            _ => {
                anchors.push(None);
                self.file.rebase(reference);
            }
        });
        AnchoredData { data, anchors }
    }

    /// Whether any reference in `data` leads to something that the load has yet to make.
    pub(super) fn is_pending(&self, data: &Data) -> bool {
        let mut is_pending = false;
        let mut visit =
            |to: &mut Reference| is_pending |= matches!(self.trail(to), Lookup::Pending);
        data.clone().for_each_reference(&mut visit);
        is_pending
    }
}

impl NameLookup for Scope<'_> {
    fn objects(&self) -> &Objects {
        self.objects
    }

    /// Follows present names from the root, and leaves all else to `object`.
    #[inline]
    fn nearby_object(&self, cursor: &mut Cursor<'_>, class: Class) -> Option<Obj> {
        let &Scope { resolver, objects, file, root, holder } = self;
        (cursor.file() == file.packed().id).then_some(())?;
        let Some(further) = cursor.count().checked_sub(1) else { return Some(Obj::null()) };
        // An empty first name, which starts an absolute path, finds nothing.
        let first = file.name(cursor.checked_name());
        let mut found = match resolver.last_step.get() {
            (from, name, found) if (from, name) == (root, first) => found,
            // A tree's root is the first of it to get its values, and needs no search.
            _ if tree::name(objects, holder) == Some(first)
                && objects.outer(holder) == Some(root) =>
            {
                holder
            }
            _ => objects
                .subobject_named(root, first)
                .filter(|&found| !self.stands_for_a_tree(found))?,
        };
        resolver.last_step.set((root, first, found));
        for _ in 0..further {
            found = objects.subobject_named(found, file.name(cursor.checked_name()))?;
        }
        (objects.class_info_of(found)?.is_a(class) && !resolver.is_excluded(found)).then_some(found)
    }

    fn redirects(&self) -> &CoreRedirects {
        &self.resolver.redirects
    }

    fn wants_hints(&self) -> bool {
        self.resolver.faults.wants_hints()
    }

    fn object(&self, reference: &Reference, class: Class) -> Lookup<Obj> {
        if reference.path.is_empty() {
            return Lookup::Found(Obj::null());
        }
        let found = self.trail(reference).and_then(|trail| {
            match self.objects.class_info_of(trail.reached) {
                _ if !trail.rest.is_empty() => self.dead_end(trail, reference),
                _ if self.resolver.is_excluded(trail.reached) => Lookup::SILENTLY_MISSING,
                Some(found) if !found.is_a(class) => {
                    match UnknownData::is_placeholder(self.objects, trail.reached) {
                        true => Lookup::SILENTLY_MISSING,
                        false => Lookup::wrong_class(reference, found.class(), class),
                    }
                }
                _ => Lookup::Found(trail.reached),
            }
        });
        self.file.gaps.watch(|| Gap::Object(reference.clone()), found)
    }

    fn term<'t>(&self, text: &'t str, term: Term) -> Lookup<Cow<'t, str>> {
        let (gaps, gap) = (&self.file.gaps, || Gap::Term(text.into()));
        // A patch can remove a term, which must not cost a save game.
        let severity = || match self.file.packed().save_game {
            Some(_) => Severity::Warning,
            None => gaps.policy().severity(&gap()),
        };
        gaps.watch(gap, Lookup::of_term(text, term, severity))
    }

    fn class(&self, name: &str) -> Lookup<Class> {
        self.file
            .gaps
            .watch(|| Gap::Class(name.into()), self.resolver.class(self.objects, self.file, name))
    }
}
