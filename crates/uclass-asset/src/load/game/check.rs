//! Finding out what each entry of a save game stands for, and what is wrong with it.

use uclass_core::__private::ext;
use uclass_core::__private::transfer::{self, Builder};
use uclass_core::{Name, Obj, Objects};

use super::{Kind, Restore, Spot};
use crate::diagnostic::Keys;
use crate::load::faults::At;
use crate::load::structure::Origin;
use crate::load::{Mode, load};
use crate::registry::Registry;
use crate::save_game::{ROOT, key};
use crate::{Load, Severity, UnknownData, paths};

pub(super) fn at(node: usize) -> At {
    At { file: 0, node }
}

impl Restore<'_> {
    /// `None` if there is no point in going on.
    pub(super) fn check(&mut self, objects: &mut Objects, root: Obj) -> Option<()> {
        self.read_state(objects)?;
        self.list_spots(0, ROOT.into());
        self.check_root_file(objects, root)?;
        self.find_file_roots(objects)?;
        self.load_dependencies(objects)?;
        if !self.save.packed.templates.is_empty() {
            let define = |objects: &mut Objects| {
                let is_defined = self.loader.define_file(objects, 0);
                (is_defined && self.loader.faults.errors == 0).then_some(()).ok_or(())
            };
            transfer::atomically(objects, None, define).ok()?;
        }
        self.loader.count_objects(&mut Builder::new(objects), at(0))?;
        self.check_root_class(objects, root)?;
        self.find_models(objects, 0);

        self.loader.targets.objects = self.spots.iter().map(|spot| Some(spot.model)).collect();
        (0..self.spots.len()).for_each(|node| self.check_values(objects, node));
        let class_at = |path: &str| {
            let model = self.spots[*self.loader.targets.nodes.get(path)?].model;
            // The class of a placeholder is a guess, but a level has to be one.
            let is_guess = path.contains('/') && UnknownData::is_placeholder(objects, model);
            objects.class_of(model).filter(|_| !is_guess)
        };
        let findings = self.engine.check(objects, &class_at);
        for (severity, faults) in
            [(Severity::Error, findings.errors), (Severity::Warning, findings.warnings)]
        {
            faults.into_iter().for_each(|fault| self.report_state(severity, key::WORLD, fault));
        }
        Some(())
    }

    fn list_spots(&mut self, node: usize, path: String) {
        let prefix = if node == 0 { String::new() } else { format!("{path}/") };
        self.loader.targets.nodes.insert(path.clone(), node);
        self.loader.targets.objects.push(None);
        self.spots.push(Spot {
            path,
            kind: Kind::Unknown,
            model: Obj::null(),
            object: Obj::null(),
        });
        for child in self.save.packed.children(node) {
            self.list_spots(child, format!("{prefix}{}", self.save.packed.name(child)));
        }
    }

    fn set_original(&mut self, node: usize, object: Obj) {
        let spot = &mut self.spots[node];
        (spot.kind, spot.model, spot.object) = (Kind::Original, object, object);
        self.claimed.insert(object);
    }

    fn check_root_file(&mut self, objects: &Objects, root: Obj) -> Option<()> {
        let Some(saved) = self.state.files.get(ROOT) else { return Some(()) };
        let fault = match self.origins.file(root) {
            Some(file) if paths::identity(file) != paths::identity(saved) => {
                format!("these are from `{file}`")
            }
            Some(_) => match self.lost_since_load(objects, 0, root) {
                Some(lost) => format!("these have lost `{}` since", self.spots[lost].path),
                None => {
                    self.set_original(0, root);
                    return Some(());
                }
            },
            None => "these are from no file".into(),
        };
        let fault = format!("the save needs freshly loaded objects of `{saved}`, but {fault}");
        self.report_state(Severity::Error, key::FILES, fault);
        None
    }

    fn check_root_class(&mut self, objects: &mut Objects, root: Obj) -> Option<()> {
        if self.spots[0].kind == Kind::Original {
            return Some(());
        }
        if let Origin::Made(saved) = self.loader.origin(&mut Builder::new(objects), at(0), true)
            && let (Some(saved), Some(own)) = (objects.class_of(saved), objects.class_of(root))
            && saved != own
        {
            return self.loader.check(at(0), Err(format!("it is of class `{saved}`, not `{own}`")));
        }
        let spot = &mut self.spots[0];
        (spot.kind, spot.model, spot.object) = (Kind::Made, objects.archetype(root)?, root);
        Some(())
    }

    /// Whether the entry is for an object that comes with its outer.
    fn comes_with_outer(&self, node: usize) -> bool {
        let entry = &self.save.packed.nodes[node];
        entry.class.is_none()
            && entry.details.as_ref().is_none_or(|details| details.template.is_none())
            && !self.state.files.contains_key(&self.spots[node].path)
    }

    /// An entry inside `node` whose object a load has made inside `object`, and that is gone.
    fn lost_since_load(&self, objects: &Objects, node: usize, object: Obj) -> Option<usize> {
        let gone = self.origins.gone(object).iter().chain(self.origins.gone_aliases(object));
        let gone: crate::hash::HashSet<_> = gone.collect();
        self.save.packed.children(node).filter(|&it| self.comes_with_outer(it)).find_map(|child| {
            let name = Name::new(&self.save.packed.name(child));
            if gone.contains(&name) {
                return Some(child);
            }
            self.lost_since_load(objects, child, self.original_in(objects, object, name)?)
        })
    }

    pub(super) fn original_in(&self, objects: &Objects, outer: Obj, name: Name) -> Option<Obj> {
        let is_original =
            |&it: &Obj| self.origins.is_original(it) && self.origins.file(it).is_none();
        self.loader.child(objects, outer, name).filter(is_original)
    }

    /// Gives each entry that is the root of a file a load of that which still has all that it needs.
    fn find_file_roots(&mut self, objects: &mut Objects) -> Option<()> {
        for node in 1..self.spots.len() {
            let Some(file) = self.state.files.get(&self.spots[node].path).cloned() else {
                continue;
            };
            let (identity, name) = (paths::identity(&file), self.save.packed.name(node));
            let loads =
                self.origins.roots().filter(|it| paths::identity(it.1) == identity).map(|it| it.0);
            let free =
                loads.filter(|&it| !self.claimed.contains(&it) && objects.outer(it).is_some());
            let whole = free.filter(|&it| self.lost_since_load(objects, node, it).is_none());
            let best = whole.min_by_key(|&it| {
                (objects.name(it).is_none_or(|it| it != *name), objects.path(it))
            });
            let root = match best {
                Some(root) => root,
                None => self.load_root(objects, node, &file)?,
            };
            self.set_original(node, root);
        }
        Some(())
    }

    fn load_root(&mut self, objects: &mut Objects, node: usize, file: &str) -> Option<Obj> {
        match self.engine.load(objects, file, &self.spots[node].path) {
            Ok((guard, warnings)) => {
                let root = guard.handle();
                self.loader.guards.push(guard);
                self.warnings.extend(warnings);
                self.loaded.push(root);
                self.origins.add(objects, root);
                Some(root)
            }
            Err(error) => {
                self.report_state(Severity::Error, key::FILES, format!("the save needs `{file}`"));
                self.warnings.extend_from_slice(error.diagnostics());
                None
            }
        }
    }

    /// Loads the files whose classes, templates and objects the save names.
    fn load_dependencies(&mut self, objects: &mut Objects) -> Option<()> {
        for (file, keys) in (0..).map_while(|at| self.save.need(at)) {
            let file = paths::normalised(file);
            if Registry::of(objects).record(&file).is_some_and(|it| it.is_whole(objects)) {
                continue;
            }
            match load(objects, Load::file(&file), Mode::Load) {
                Ok(loaded) => self.warnings.extend_from_slice(loaded.warnings()),
                Err(error) => {
                    self.loader.report_in(
                        Severity::Error,
                        0,
                        keys,
                        format!("the save needs `{file}`"),
                    );
                    self.warnings.extend_from_slice(error.diagnostics());
                }
            }
        }
        (self.loader.faults.errors == 0).then_some(())
    }

    /// For the entries inside `outer`, whose own model is known.
    fn find_models(&mut self, objects: &mut Objects, outer: usize) {
        let (packed, Spot { kind, model, .. }) = (&self.save.packed, self.spots[outer].clone());
        for name in packed.nodes[outer].details.iter().flat_map(|it| &it.removed) {
            let removed = self.original_in(objects, model, name.into());
            self.removed.extend(removed.filter(|_| kind == Kind::Original));
        }
        for node in packed.children(outer) {
            if self.spots[node].kind != Kind::Original {
                self.find_model(objects, node, kind, model);
            }
            self.find_models(objects, node);
        }
    }

    fn find_model(&mut self, objects: &mut Objects, node: usize, outer_kind: Kind, outer: Obj) {
        let entry = &self.save.packed.nodes[node];
        let name = self.loader.name(0, entry.name);
        self.loader.check(at(node), transfer::check_name(name));
        let (kind, model) = match self.loader.origin(&mut Builder::new(objects), at(node), true) {
            Origin::Made(source) => {
                let class = transfer::class_key(objects, source).map(|(_, class)| class);
                if let Some(class) = class.filter(|class| class.is_abstract()) {
                    self.loader
                        .check::<()>(at(node), Err(format!("`{}` is abstract", class.class())));
                }
                (Kind::Made, Some(source))
            }
            Origin::Unnamed if outer_kind == Kind::Original => {
                let original = self.original_in(objects, outer, name);
                (Kind::Original, original.filter(|&it| !self.has_other_entry(objects, node, it)))
            }
            Origin::Unnamed if outer_kind != Kind::Unknown => {
                let from = entry.details.as_ref().and_then(|details| details.from.as_ref());
                (Kind::Inherited, self.part_of(objects, outer, from.map_or(name, Name::from)))
            }
            _ => return,
        };
        match model {
            Some(model) if kind == Kind::Original => self.set_original(node, model),
            Some(model) => (self.spots[node].kind, self.spots[node].model) = (kind, model),
            None => {
                let fault =
                    "its file or class no longer has it, so what was saved of it is only kept";
                self.loader.report(Severity::Warning, at(node), Keys::new(), fault);
            }
        }
    }

    /// Whether an original that `node` has found under a former name belongs to another entry.
    fn has_other_entry(&self, objects: &Objects, node: usize, original: Obj) -> bool {
        let (name, path) = (objects.name(original).unwrap_or_default(), &self.spots[node].path);
        let (outer, saved_name) = path.split_at(path.rfind('/').map_or(0, |at| at + 1));
        let is_listed = || {
            let entry = self.loader.targets.nodes.get(&format!("{outer}{name}"));
            entry.is_some_and(|&it| it != node && self.comes_with_outer(it))
        };
        name != *saved_name && (self.claimed.contains(&original) || is_listed())
    }

    /// The subobject of a template that has that name, or has had it.
    pub(super) fn part_of(&self, objects: &Objects, template: Obj, name: Name) -> Option<Obj> {
        let had_it =
            || objects.subobjects(template).find(|&it| objects.former_names(it).contains(&name));
        ext::child_named(objects, template, name)
            .or_else(had_it)
            .or_else(|| self.loader.child(objects, template, name))
    }
}
