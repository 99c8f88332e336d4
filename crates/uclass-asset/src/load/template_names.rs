//! Which files have a template of some name.

use std::collections::BTreeMap;

use uclass_core::{Obj, Objects};

use super::definitions::Definitions;
use super::files::{File, Files};
use crate::hash::HashSet;
use crate::registry::{FiledTemplate, Registry};
use crate::{Reference, paths, tree};

/// The templates of a load's files and of the loaded files that those need: by name or alias, and
/// then by the identity of their file.
#[derive(Default)]
pub(super) struct TemplateNames(BTreeMap<String, BTreeMap<String, Bearer>>);

/// A template that answers to a name.
pub(super) struct Bearer {
    pub(super) path: String,
    pub(super) template: Template,
}

#[derive(Clone, Copy)]
pub(super) enum Template {
    /// This load defines it, by the definition with that index.
    Listed(usize),
    /// An earlier one has.
    Filed(Obj),
}

impl TemplateNames {
    /// `current` gives the object that has taken a template's place, or else that template.
    pub(super) fn new(
        objects: &Objects,
        files: &Files,
        definitions: &Definitions,
        current: impl Fn(Obj) -> Obj,
    ) -> Self {
        let mut all = TemplateNames::default();
        // Names come before aliases, since the first to claim a word in a file keeps it.
        let listed = || definitions.all.iter().filter(|listed| !listed.is_class());
        let aliases = listed().flat_map(|one| {
            one.entry(files).details().aliases.iter().map(move |alias| (alias, one))
        });
        for (name, listed) in listed().map(|one| (&one.name, one)).chain(aliases) {
            all.add(
                name.clone(),
                &files.all[listed.file].parsed.path,
                Template::Listed(listed.index),
            );
        }
        let needs = files.all.iter().flat_map(|file| {
            let written = (0..).map_while(|at| file.parsed.need(at));
            written.map(|(written, _)| file.resolve(written)).chain([file.parsed.path.clone()])
        });
        let mut seen = HashSet::default();
        for path in needs.filter(|path| files.find(path).is_none_or(File::is_former)) {
            let record = Registry::of(objects).record(&path);
            let Some(record) = record.filter(|record| seen.insert(&record.path)) else { continue };
            let live = |filed: &FiledTemplate| current(filed.handle()).cast(objects);
            let filed = || record.templates.iter().filter_map(|filed| Some((filed, live(filed)?)));
            let aliases = filed().flat_map(|(_, template)| {
                let aliases = tree::declared_aliases(objects, template).iter();
                aliases.map(move |alias| (alias.to_string(), template))
            });
            let names = filed().map(|(filed, template)| (filed.name.clone(), template));
            for (name, template) in names.chain(aliases) {
                all.add(name, &record.path, Template::Filed(template));
            }
        }
        all
    }

    fn add(&mut self, name: String, path: &str, template: Template) {
        let bearer = Bearer { path: path.into(), template };
        self.0.entry(name).or_default().entry(paths::identity(path)).or_insert(bearer);
    }

    /// The template `name` that `reference` starts at: the one in the file that it names or else in
    /// `file`, and up to two in the imports that count for it.
    pub(super) fn find(
        &self,
        file: &File,
        reference: &Reference,
        name: &str,
    ) -> (Option<&Bearer>, Vec<&Bearer>) {
        let Some(bearers) = self.0.get(name) else { return (None, Vec::new()) };
        if let Some(written) = &reference.file {
            return (bearers.get(&paths::identity(&file.resolve(written))), Vec::new());
        }
        // Either list can be long, so this goes through the shorter.
        let imported = if bearers.len() < file.imports.len() {
            let imported = bearers.iter().filter(|(identity, _)| file.imports.contains(*identity));
            imported.map(|(_, bearer)| bearer).take(2).collect()
        } else {
            file.imports.iter().filter_map(|import| bearers.get(import)).take(2).collect()
        };
        (bearers.get(&file.identity), imported)
    }

    pub(super) fn names(&self) -> impl Iterator<Item = &str> {
        self.0.keys().map(String::as_str)
    }
}
