//! Finding the objects, templates and classes that a file names.

use uclass_core::__private::ext::{self, hint, nearest};
use uclass_core::__private::transfer;
use uclass_core::{Class, Error, Name, Obj, Objects};

use super::definitions::State;
use super::loader::Loader;
use crate::aliases::Aliases;
use crate::document::qualified;
use crate::registry::{FiledClass, Registry};
use crate::typed::{Lookup, Surroundings};
use crate::unknown::Held;
use crate::{CoreRedirects, Data, Reference, Severity, UnknownData, paths};

/// The tree whose values are being read.
pub(super) struct Scope<'a> {
    loader: &'a Loader<'a>,
    objects: &'a Objects,
    file: usize,
    /// Where relative paths start. It is null before the tree exists.
    root: Obj,
}

/// The section, the name there, and the rest of a path that leads to a template.
pub(super) fn template_route(path: &str) -> (&str, &str, &str) {
    fn split(path: &str) -> (&str, &str) {
        path.split_once('/').unwrap_or((path, ""))
    }
    let (section, path) = path.strip_prefix('/').map_or(("templates", path), split);
    (section, split(path).0, split(path).1)
}

/// How far a path could be followed.
struct Trail<'p> {
    reached: Obj,
    rest: &'p str,
    /// The rest starts with a name that the file itself should have.
    is_own: bool,
}

fn missing<T>(severity: Severity, message: String) -> Lookup<T> {
    Lookup::Missing(Some(severity), message)
}

impl<T> Lookup<T> {
    fn and_then<U>(self, next: impl FnOnce(T) -> Lookup<U>) -> Lookup<U> {
        match self {
            Lookup::Found(found) => next(found),
            Lookup::Pending => Lookup::Pending,
            Lookup::Missing(severity, message) => Lookup::Missing(severity, message),
        }
    }
}

impl Loader<'_> {
    fn file_at(&self, path: &str) -> Option<usize> {
        self.by_identity.get(&paths::identity(path)).copied()
    }

    /// The files in which a template may be: the one named, or else this one and its imports.
    fn template_files(&self, file: usize, reference: &Reference) -> Vec<String> {
        let (own, imports) = (&self.files[file].path, &self.files[file].packed.imports);
        match &reference.file {
            Some(written) => vec![paths::resolve(own, written)],
            None => [own.clone()]
                .into_iter()
                .chain(imports.iter().map(|it| paths::resolve(own, it)))
                .collect(),
        }
    }

    pub(super) fn template_definitions(
        &self,
        file: usize,
        reference: &Reference,
        name: &str,
    ) -> Option<usize> {
        let files = self.template_files(file, reference);
        files.iter().find_map(|path| self.definitions.template_named(self.file_at(path)?, name))
    }

    /// The subobject that has that name, or has had it.
    pub(super) fn child(&self, objects: &Objects, outer: Obj, name: Name) -> Option<Obj> {
        ext::child_named(objects, outer, name).or_else(|| self.renamed_child(objects, outer, name))
    }

    #[cold]
    fn renamed_child(&self, objects: &Objects, outer: Obj, name: Name) -> Option<Obj> {
        if let Some(placed) = Aliases::child(objects, outer, name) {
            return Some(placed);
        }
        let ((_, class), archetype) =
            (transfer::class_key(objects, outer)?, objects.archetype(outer)?);
        let text = name.to_string();
        self.redirects.subobject_names(objects, class, &text).map(Name::new).find_map(|name| {
            // Through the archetype, which has few subobjects where a level has many.
            let original =
                objects.subobjects(archetype).find(|&it| objects.former_names(it).contains(&name));
            let copy =
                |it| objects.subobjects(outer).find(|&copy| objects.archetype(copy) == Some(it));
            ext::child_named(objects, outer, name).or_else(|| copy(original?))
        })
    }
}

impl<'a> Scope<'a> {
    pub(super) fn new(
        loader: &'a Loader<'a>,
        objects: &'a Objects,
        file: usize,
        root: Obj,
    ) -> Self {
        Scope { loader, objects, file, root }
    }

    fn root_of(&self, written: Option<&str>) -> Lookup<Obj> {
        let own = &self.loader.files[self.file].path;
        let path = written.map_or_else(|| own.clone(), |it| paths::resolve(own, it));
        match self.loader.file_at(&path).map(|file| (file, self.loader.states[file].root)) {
            Some((file, _)) if self.loader.awaits_objects(file) => Lookup::Pending,
            Some((_, root)) if !root.is_null() => Lookup::Found(root),
            _ => match Registry::of(self.objects)
                .record(&path)
                .filter(|it| it.root.is_valid(self.objects))
            {
                Some(record) => Lookup::Found(record.root),
                None => missing(Severity::Error, format!("the objects of `{path}` are not loaded")),
            },
        }
    }

    fn template_in(&self, path: &str, name: &str) -> Option<Lookup<Obj>> {
        let Some(file) = self.loader.file_at(path) else {
            return Registry::of(self.objects)
                .record(path)?
                .template(self.objects, name)
                .map(Lookup::Found);
        };
        let definition =
            &self.loader.definitions.all[self.loader.definitions.template_named(file, name)?];
        Some(match definition.state {
            State::Done => Lookup::Found(definition.template),
            State::Failed => Lookup::Missing(None, String::new()),
            _ => Lookup::Pending,
        })
    }

    fn named_template(&self, reference: &Reference, name: &str) -> Lookup<Obj> {
        let files = self.loader.template_files(self.file, reference);
        let mut found = files.iter().filter_map(|path| Some((path, self.template_in(path, name)?)));
        match (found.next(), found.next()) {
            (Some((first, _)), Some((second, _))) if *first != files[0] && first != second => {
                missing(
                    Severity::Error,
                    format!(
                        "`{first}` and `{second}` both have a template `{name}`: write `{{ ref = \"{name}\", file = \"..\" }}`"
                    ),
                )
            }
            (Some((_, lookup)), _) => lookup,
            (None, _) => {
                let records =
                    files.iter().filter_map(|path| Registry::of(self.objects).record(path));
                let filed = records.flat_map(|record| &record.templates).map(|it| it.name.as_str());
                let names =
                    self.loader.definitions.all.iter().map(|it| it.name.as_str()).chain(filed);
                let nearest =
                    self.wants_hints().then(|| nearest(name, names.filter(|it| *it != name)));
                missing(
                    Severity::Error,
                    format!("there is no template `{name}`{}", hint(&nearest.flatten())),
                )
            }
        }
    }

    /// Where a path that starts with a section leads, as far as it does.
    fn absolute<'p>(&self, reference: &'p Reference) -> Lookup<Trail<'p>> {
        let (section, name, rest) = template_route(&reference.path);
        let start = match section {
            "templates" => self.named_template(reference, name),
            "classes" => self.class(name).and_then(|class| {
                let cdo = self.objects.class_info(class).and_then(|it| it.existing_cdo());
                cdo.map_or(Lookup::Pending, Lookup::Found)
            }),
            "objects" => {
                let rest = reference.path.get("/objects/".len()..).unwrap_or_default();
                return self
                    .root_of(reference.file.as_deref())
                    .and_then(|it| self.follow(it, rest, reference));
            }
            _ => missing(
                Severity::Error,
                "a path that starts with `/` goes on with `objects`, `templates` or `classes`"
                    .into(),
            ),
        };
        start.and_then(|start| self.follow(start, rest, reference))
    }

    fn trail<'p>(&self, reference: &'p Reference) -> Lookup<Trail<'p>> {
        let path = if reference.path == "/" { "" } else { &reference.path };
        match &reference.file {
            _ if path.starts_with('/') => self.absolute(reference),
            Some(file) => {
                self.root_of(Some(file)).and_then(|root| self.follow(root, path, reference))
            }
            None if self.root.is_null() => Lookup::Pending,
            None if let Some(target) = self.loader.targets.find(path) => {
                target.and_then(|target| self.follow(target, "", reference))
            }
            None => self.follow(self.root, path, reference),
        }
    }

    fn follow<'p>(&self, start: Obj, path: &'p str, reference: &Reference) -> Lookup<Trail<'p>> {
        let is_own = reference.file.is_none() && !self.objects.is_template(start);
        let mut trail = Trail { reached: start, rest: path, is_own };
        while !trail.rest.is_empty() {
            let (name, rest) = trail.rest.split_once('/').unwrap_or((trail.rest, ""));
            let Some(reached) = self.loader.child(self.objects, trail.reached, Name::new(name))
            else {
                break;
            };
            trail = Trail { reached, rest, is_own: false };
        }
        Lookup::Found(trail)
    }

    fn dead_end<T>(&self, trail: &Trail<'_>, reference: &Reference) -> Lookup<T> {
        let (objects, name) = (self.objects, trail.rest.split('/').next().unwrap_or_default());
        let original = objects
            .archetype(trail.reached)
            .and_then(|it| ext::child_named(objects, it, name.into()));
        let is_excluded =
            original.is_some_and(|it| !transfer::is_lacked(objects, trail.reached, it));
        if is_excluded || UnknownData::is_placeholder(objects, trail.reached) {
            return Lookup::Missing(None, String::new());
        }
        let siblings = objects.subobjects(trail.reached).take_while(|_| self.wants_hints());
        let names: Vec<_> = siblings.filter_map(|it| Some(objects.name(it)?.to_string())).collect();
        let hint = hint(&nearest(name, names.iter().map(String::as_str)));
        let place = reference.file.as_ref().map(|it| format!(" in `{it}`")).unwrap_or_default();
        // Anything but the file's own objects can go in a refactoring, which must not cost the file.
        let severity = if trail.is_own { Severity::Error } else { Severity::Warning };
        missing(severity, format!("there is no object `{}`{place}{hint}", reference.path))
    }

    /// The template that an entry's `template` names.
    pub(super) fn template(&self, reference: &Reference) -> Lookup<Obj> {
        self.absolute(reference).and_then(|trail| match trail.rest {
            "" if self.objects.is_template(trail.reached) => Lookup::Found(trail.reached),
            "" => missing(Severity::Error, format!("`{}` is no template", reference.path)),
            _ => missing(Severity::Error, format!("there is no template `{}`", reference.path)),
        })
    }

    /// As `class`, for the parent of the class `own`.
    pub(super) fn parent(&self, name: &str, own: &str) -> Lookup<Class> {
        match self.objects.find_class(name) {
            Err(Error::AmbiguousClass { ref candidates, .. })
                if let [other] =
                    &candidates.iter().filter(|it| *it != own).collect::<Vec<_>>()[..] =>
            {
                self.class(other)
            }
            Ok(class) if class.to_string() != own => Lookup::Found(class),
            _ => self.class(name),
        }
    }

    /// Ties the references in `data` to what they lead to.
    pub(super) fn hold(&self, mut data: Data) -> Held {
        let mut anchors = Vec::new();
        data.for_each_reference(&mut |reference| match self.trail(reference) {
            Lookup::Found(Trail { reached, rest, .. }) if !reference.path.is_empty() => {
                anchors.push(Some(reached));
                *reference = Reference::new(rest);
            }
            _ => {
                anchors.push(None);
                let own = &self.loader.files[self.file].path;
                reference.file = reference.file.take().map(|it| paths::resolve(own, &it));
            }
        });
        Held { data, anchors }
    }

    /// Whether any reference in `data` leads to something that the load has yet to make.
    pub(super) fn is_pending(&self, data: &Data) -> bool {
        let mut is_pending = false;
        data.clone()
            .for_each_reference(&mut |it| is_pending |= matches!(self.trail(it), Lookup::Pending));
        is_pending
    }
}

impl Surroundings for Scope<'_> {
    fn redirects(&self) -> &CoreRedirects {
        &self.loader.redirects
    }

    fn wants_hints(&self) -> bool {
        self.loader.faults.wants_hints()
    }

    fn object(&self, reference: &Reference, class: Class) -> Lookup<Obj> {
        if reference.path.is_empty() {
            return Lookup::Found(Obj::null());
        }
        self.trail(reference).and_then(|trail| {
            match transfer::class_key(self.objects, trail.reached) {
                _ if !trail.rest.is_empty() => self.dead_end(&trail, reference),
                _ if self.loader.excluded.contains(&trail.reached) => {
                    Lookup::Missing(None, String::new())
                }
                Some((_, found)) if !found.is_a(class) => {
                    let is_placeholder = UnknownData::is_placeholder(self.objects, trail.reached);
                    let fault = format!(
                        "`{}` is of class `{}`, not `{class}`",
                        reference.path,
                        found.class()
                    );
                    Lookup::Missing((!is_placeholder).then_some(Severity::Error), fault)
                }
                _ => Lookup::Found(trail.reached),
            }
        })
    }

    fn class(&self, name: &str) -> Lookup<Class> {
        let Loader { definitions, redirects, .. } = self.loader;
        let named = || redirects.class_names(name).flat_map(|it| definitions.classes_named(it));
        let mut awaited = named().map(|it| &definitions.all[it]).filter(|it| it.template.is_null());
        let error = match redirects.find_class(self.objects, name) {
            Ok(class) if class.class() == Class::of::<UnknownData>() => {
                return missing(Severity::Error, format!("`{name}` cannot be in a file"));
            }
            // A short name may be about to mean a class of this load, and not the built-in one.
            Ok(class)
                if awaited.all(|it| {
                    it.state == State::Done || qualified(&it.name) == class.qualified_name()
                }) =>
            {
                return Lookup::Found(class.class());
            }
            Ok(_) => None,
            Err(error) => Some(error),
        };
        let is_settled =
            |it: usize| matches!(definitions.all[it].state, State::Done | State::Failed);
        let is_kept = |it: &FiledClass| it.class().is_none() && it.name() == qualified(name);
        match error {
            _ if !named().all(is_settled) => Lookup::Pending,
            Some(error @ Error::UnknownClass { .. }) => {
                let mut filed = Registry::of(self.objects).records().flat_map(|it| &it.classes);
                let is_reported = named().next().is_some() || filed.any(is_kept);
                Lookup::Missing((!is_reported).then_some(Severity::Warning), error.to_string())
            }
            Some(error) => missing(Severity::Error, error.to_string()),
            None => Lookup::Missing(None, String::new()),
        }
    }
}
