//! Spelling the way to an object.

use std::cell::LazyCell;

use uclass_core::{Name, Obj};

use super::game::Game;
use super::saver::Saver;
use super::values::Subject;
use crate::absent::{Absent, Address, Home, Remembered};
use crate::binary::tag;
use crate::hash::{HashMap, HashSet};
use crate::tree;
use crate::unknown::AnchoredData;
use crate::{Data, Reference, paths};

/// By the name or alias of a template, the identity of its file, or `None` if several have one.
pub(super) type TemplateHomes = HashMap<String, Option<String>>;

impl Saver<'_> {
    /// Writes a reference that is null or leads to a saved object inside `scope`, and no other.
    #[inline]
    pub(super) fn write_inner_reference(&mut self, scope: Obj, target: Obj) -> Option<()> {
        self.way.clear();
        if !target.is_null() {
            (target.is_valid(self.objects) && !self.game.is_some_and(Game::leaves_any_out))
                .then_some(())?;
            tree::names_inside(self.objects, target, scope, &mut self.way)?;
            self.way.first()?;
        }
        self.writer.tagged(tag::REF, self.way.len() as u64);
        self.way.iter().rev().for_each(|&name| self.writer.live_name(name));
        Some(())
    }

    /// The reference to `target` in a property of `object`. A weak one out of the file is null. Any other
    /// would lose its target, and fails the save.
    pub(super) fn spell(
        &mut self,
        scope: Obj,
        (object, property): (Obj, &str),
        target: Obj,
        is_weak: bool,
    ) -> Reference {
        let reference = self.reach(scope, target, is_weak);
        if reference.is_none() && !is_weak {
            let target = self.objects.path(target).unwrap_or_default();
            let remedy = "save that first, or make the property a `Weak` if it need not be saved";
            self.fail(
                object,
                format_args!("`{property}` refers to `{target}`, which is in no file: {remedy}"),
            );
        }
        reference.unwrap_or_default()
    }

    /// As `reference`, but a part of a packed tree keeps any other handle, and a save game takes the
    /// target along.
    pub(super) fn reach(&mut self, scope: Obj, target: Obj, is_weak: bool) -> Option<Reference> {
        self.reference(scope, target)
            .or_else(|| self.game?.link(target, is_weak))
            .or_else(|| self.take_along(target, is_weak).then(|| self.reference(scope, target))?)
    }

    /// `None` if no file has the target. One that is gone for good or transient is null.
    pub(super) fn reference(&mut self, scope: Obj, target: Obj) -> Option<Reference> {
        let (objects, mut names) = (self.objects, Vec::new());
        let is_inside = || tree::outwards(objects, target).any(|outer| outer == self.root);
        if !target.is_null()
            && !is_inside()
            && let Some(address) = self.locator.address(objects, target)
        {
            return self.way_to_absent(scope, address);
        }
        let mut next = Some(target).filter(|target| target.is_valid(objects));
        let start = loop {
            let Some(object) = next else { return Some(Reference::default()) };
            if object == scope {
                break Reference::default();
            } else if object == self.root {
                break Reference::new("/objects");
            } else if let Some(entry) = self.outsiders.entry_name(object) {
                names.insert(0, entry.into());
                break Reference::new(if scope == self.root { "" } else { "/objects" });
            } else if let Some(start) = self.start_at(object) {
                self.check_filed(object, target);
                break start;
            }
            names.insert(0, tree::name(objects, object)?.to_string());
            let is_left_out = objects.is_transient(object)
                || self.game.is_some_and(|game| game.leaves_out(object));
            next = if is_left_out { None } else { Some(objects.outer(object)?) };
        };
        Some(extended(start, &names.join("/")))
    }

    /// `None` in a part of a packed tree, which keeps the handle.
    fn way_to_absent(&mut self, scope: Obj, Address { home, path }: Address) -> Option<Reference> {
        let objects = self.objects;
        let file = match &home {
            _ if self.is_part() => return None,
            Home::File(identity) => Absent::spelling(objects, identity),
            Home::Memory(memory)
                if self.game.is_some() && objects.outer(*memory) == Some(self.root) =>
            {
                let start = Reference::new(if scope == self.root { "" } else { "/objects" });
                let name = tree::name(objects, memory.upcast())?.to_string();
                return Some(extended(extended(start, &name), &path));
            }
            Home::Memory(memory) => objects.get(*memory).map_or("", Remembered::file),
        };
        // Another load of this file has had it.
        let is_lost = file.is_empty() || self.is_this_file(file);
        Some(if is_lost {
            Reference::default()
        } else {
            extended(Reference::in_file(self.way_to(file), ""), &path)
        })
    }

    pub(super) fn is_part(&self) -> bool {
        self.game.is_some_and(Game::is_part)
    }

    /// The reference to an object that paths can start at: a file's root, a template or a CDO.
    fn start_at(&mut self, object: Obj) -> Option<Reference> {
        let (objects, home) = (self.objects, self.registry.home(object));
        if !objects.is_template(object) {
            let home = home.filter(|home| !self.is_this_file(&home.path) && !self.is_part())?;
            // The root of another file that is saved with this one, as a level is with its world.
            tree::outwards(objects, object).all(|outer| outer != self.root).then_some(())?;
            return Some(self.reference_to_file(&home.path, String::new()));
        }
        let class = objects.class_info_of(object).filter(|_| objects.outer(object).is_none())?;
        if class.existing_cdo() == Some(object) {
            self.need_class(class.class());
            return Some(Reference::new(format!("/classes/{}", class.qualified_name())));
        }
        if !self.template_names.contains_key(&object) {
            match home.and_then(|home| Some((home, home.template_name(object)?))) {
                Some((home, name)) => {
                    return Some(self.reference_to_file(&home.path, format!("/templates/{name}")));
                }
                None if self.is_part() => return None,
                None => self.include(object, tree::name(objects, object)?.to_string()),
            }
        }
        Some(Reference::new(format!("/templates/{}", self.template_names[&object])))
    }

    fn reference_to_file(&mut self, file: &str, path: String) -> Reference {
        if !self.referenced.contains(file) {
            self.referenced.insert(file.into());
        }
        Reference::in_file(self.way_to(file), path)
    }

    /// The reference for an entry's `template`, as short as it can be.
    pub(super) fn template_reference(&mut self, object: Obj, template: Obj) -> Reference {
        let mut reference = self.spell(Obj::null(), (object, "template"), template, false);
        let Some(path) = reference.path.strip_prefix("/templates/") else { return reference };
        let name = path.split('/').next().unwrap_or(path);
        let home = reference
            .file
            .as_ref()
            .map(|file| paths::identity(&paths::resolve_path(self.path, file)));
        let old = self.old_templates.take().unwrap_or_else(|| self.templates_of(self.old_imports));
        let is_only = self.old_templates.insert(old).get(name) == Some(&home) && home.is_some();
        if is_only && !self.shadowed.contains(name) {
            self.bare_names.insert(name.into());
            reference.file = None;
        }
        reference.path = path.into();
        reference
    }

    /// The bare names that a load would take for another template, or find twice.
    pub(super) fn shadowed_names(&self) -> HashSet<String> {
        let homes = LazyCell::new(|| self.templates_of(&self.imports));
        let is_shadowed =
            |name: &&String| self.own_names.contains(*name) || homes.get(*name) == Some(&None);
        self.bare_names.iter().filter(is_shadowed).cloned().collect()
    }

    /// Lists the templates of `files`.
    fn templates_of(&self, files: &[String]) -> TemplateHomes {
        let (objects, mut homes) = (self.objects, TemplateHomes::default());
        for record in files.iter().filter_map(|file| self.registry.record(file)) {
            let file = paths::identity(&record.path);
            for filed in record.templates.iter().filter(|filed| filed.handle().is_valid(objects)) {
                let aliases =
                    tree::declared_aliases(objects, filed.handle()).iter().map(Name::to_string);
                for name in aliases.chain([filed.name.clone()]) {
                    let home = homes.entry(name).or_insert_with(|| Some(file.clone()));
                    home.take_if(|home| *home != file);
                }
            }
        }
        homes
    }

    /// Kept data, with its references spelt for where their targets are now.
    pub(super) fn respelt(&mut self, subject: &Subject<'_>, held: &AnchoredData) -> Data {
        let (mut data, mut anchors) = (held.data.clone(), held.anchors.iter());
        data.for_each_reference(&mut |reference| match anchors.next().copied().flatten() {
            None => self.rebase(reference),
            Some(anchor) => {
                let start = self.spell(subject.scope, (subject.object, "(unknown)"), anchor, false);
                *reference =
                    if start.path.is_empty() { start } else { extended(start, &reference.path) };
            }
        });
        data
    }

    /// For a reference whose file is given from the source's root.
    pub(super) fn rebase(&mut self, reference: &mut Reference) {
        reference.file = reference.file.take().map(|file| self.way_to(&file));
    }
}

/// The reference that goes on from `start` by `rest`. An empty path in `start` stands for a root.
fn extended(mut start: Reference, rest: &str) -> Reference {
    start.path = match (start.path.as_str(), rest) {
        ("" | "/", "") => "/".into(),
        ("" | "/", rest) => rest.into(),
        (path, "") => path.into(),
        (path, rest) => format!("{path}/{rest}"),
    };
    start
}
