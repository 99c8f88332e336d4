//! Actors as TOML text. That is a level's file, as it would be in the content folder itself.

use std::collections::{BTreeMap, BTreeSet, HashSet};

use uclass::prelude::*;
use uclass::tools::resolve_path;
use uclass::{Document, ObjectEntry, Reference};

use super::actors::{rename_afresh, shift};
use super::values::{redirected, tree, twin};
use crate::Result;
use crate::project::{NO_FILE, Project};

/// The name of the object of its own file that a reference leads to or into.
fn top_name(reference: &Reference) -> Option<&str> {
    let path = reference.path.strip_prefix("/objects/").unwrap_or(&reference.path);
    path.split('/').next().filter(|name| !name.is_empty())
}

pub(crate) fn copy(project: &mut Project, actors: &[Obj<Actor>]) -> Result<String> {
    // By the file and the name that an actor has, its name in the text.
    let (mut names, mut taken) = (BTreeMap::new(), HashSet::new());
    let mut levels = Vec::new();
    for &actor in actors {
        let level =
            project.level_of(actor.upcast()).ok_or("only a level's actors can be copied")?;
        let own = project.objects.name(actor).unwrap_or_default().to_string();
        let mut candidates = [own.clone()].into_iter().chain((2..).map(|it| format!("{own}{it}")));
        let name = candidates.find(|name| taken.insert(name.clone())).unwrap_or_default();
        names.insert((level.path.clone().unwrap_or(NO_FILE.into()), own), name);
        levels.extend((!levels.contains(&level.root)).then_some(level.root));
    }
    let (mut text, mut imports) = (Document::default(), BTreeSet::new());
    for level in levels {
        let (path, whole) = project.document_of(level)?;
        imports.extend(whole.imports.iter().map(|import| resolve_path(&path, import)));
        imports.extend((!whole.classes.is_empty() && path != NO_FILE).then(|| path.clone()));
        let mut part = Document::default();
        for mut entry in whole.root.subobjects {
            let Some(name) = names.get(&(path.clone(), entry.name.clone())) else { continue };
            (entry.name, entry.aliases) = (name.clone(), Vec::new());
            // A template's bare name would be taken for an object's below.
            if let Some(template) = entry.template.as_mut().filter(|it| !it.path.starts_with('/')) {
                let is_own =
                    whole.templates.iter().any(|own| Some(&*own.name) == top_name(template));
                template.file = template.file.take().or_else(|| is_own.then(|| file_name(&path)));
            }
            part.root.subobjects.push(entry);
        }
        let templates = take_templates(&mut part.root);
        part.for_each_reference(&mut |reference| {
            if reference.path.is_empty() || reference.path.starts_with("/classes/") {
                return;
            }
            let file = reference.file.take().map_or(path.clone(), |it| resolve_path(&path, &it));
            let top = top_name(reference).unwrap_or_default().to_owned();
            match names.get(&(file.clone(), top.clone())) {
                Some(name) => reference.path = reference.path.replacen(&top, name, 1),
                None => reference.file = Some(file).filter(|file| file != NO_FILE),
            }
        });
        let rebased = templates.into_iter().map(|mut template| {
            let file = template.as_mut().and_then(|template| template.file.as_mut());
            file.into_iter().for_each(|file| *file = resolve_path(&path, file));
            template
        });
        put_templates(&mut part.root, &mut { rebased });
        text.root.subobjects.append(&mut part.root.subobjects);
    }
    text.imports = imports.into_iter().collect();
    Ok(text.to_toml()?)
}

fn file_name(path: &str) -> String {
    path.rsplit('/').next().unwrap_or(path).into()
}

/// Takes the `template` out of each entry, since its path does not start at the objects as others do.
fn take_templates(entry: &mut ObjectEntry) -> Vec<Option<Reference>> {
    let own = entry.template.take();
    [own].into_iter().chain(entry.subobjects.iter_mut().flat_map(take_templates)).collect()
}

fn put_templates(entry: &mut ObjectEntry, templates: &mut dyn Iterator<Item = Option<Reference>>) {
    entry.template = templates.next().flatten();
    entry.subobjects.iter_mut().for_each(|inner| put_templates(inner, templates));
}

/// Adds the text's actors under new names. They are moved by `offset` if they would hide their originals.
pub(crate) fn paste(
    project: &mut Project,
    level: Obj<Level>,
    text: &str,
    offset: f32,
) -> Result<Vec<Obj<Actor>>> {
    let document = Document::from_toml("the pasted text", text)?;
    if !document.classes.is_empty() || !document.templates.is_empty() {
        return Err("the text defines classes or templates; put it in a file, and open that".into());
    }
    let has_original = |entry: &ObjectEntry| {
        let has = |level| project.objects.find_subobject::<Actor>(level, &entry.name).is_some();
        project.levels.iter().any(|level| has(level.root))
    };
    let offset = if document.root.subobjects.iter().any(has_original) { offset } else { 0.0 };
    with_copies(project, level, document, |objects, originals, copies| {
        for (&copy, &original) in copies.iter().zip(originals) {
            rename_afresh(objects, copy, original)?;
            level.world(objects).add_actor(objects, copy)?;
        }
        shift(objects, copies, [offset, -offset])
    })
}

/// Fills a new level with the text's actors, as they are.
pub(crate) fn restore(project: &mut Project, level: Obj<Level>, text: &str) -> Result {
    let (document, world) = (Document::from_toml("Untitled", text)?, project.world);
    let add = |objects: &mut Objects, _: &[Obj<Actor>], copies: &[Obj<Actor>]| {
        Ok(copies.iter().try_for_each(|&copy| world.add_actor(objects, copy))?)
    };
    with_copies(project, level, document, add).map(drop)
}

/// Loads the document beside the world, copies its actors into the level and has `finish` take them
/// in, as one step. A reference to a name that the document lacks leads to the level's actor of that name.
fn with_copies(
    project: &mut Project,
    level: Obj<Level>,
    mut document: Document,
    finish: impl FnOnce(&mut Objects, &[Obj<Actor>], &[Obj<Actor>]) -> Result,
) -> Result<Vec<Obj<Actor>>> {
    let objects = &mut *project.objects;
    let own = HashSet::<_>::from_iter(document.root.subobjects.iter().map(|it| it.name.clone()));
    let (templates, mut stand_ins) = (take_templates(&mut document.root), BTreeMap::new());
    document.for_each_reference(&mut |reference| {
        let Some(name) =
            top_name(reference).filter(|it| reference.file.is_none() && !own.contains(*it))
        else {
            return;
        };
        match objects.find_subobject::<Object>(level, name).and_then(|it| objects.class_info_of(it))
        {
            Some(class) => _ = stand_ins.insert(name.to_owned(), class.qualified_name().to_owned()),
            None => *reference = Reference::default(),
        }
    });
    put_templates(&mut document.root, &mut templates.into_iter());
    document.root.subobjects.extend(stand_ins.into_iter().map(|(name, class)| {
        let mut entry = ObjectEntry::new(name);
        entry.class = Some(class);
        entry
    }));

    let loaded = objects.load_with(Load::document(NO_FILE, document).level().for_editing())?;
    let source: Obj = loaded.root().upcast();
    let is_own =
        |&actor: &Obj<Actor>| objects.name(actor).is_some_and(|it| own.contains(&it.to_string()));
    let originals = Vec::from_iter(loaded.root().level_actors::<Actor>(objects).filter(is_own));
    let outcome = objects.transaction("Paste", |objects| {
        if originals.is_empty() {
            return Err("the text has no actors".into());
        }
        let copies = objects.duplicate_into(&originals, level)?;
        for object in Vec::from_iter(copies.iter().flat_map(|copy| tree(objects, copy.upcast()))) {
            let is_stand_in = |it| {
                std::iter::successors(Some(it), |&it| objects.outer(it)).any(|it| it == source)
            };
            let map = |target| match is_stand_in(target) {
                true => twin(objects, source, level.upcast(), target).unwrap_or_default(),
                false => target,
            };
            for (path, value) in redirected(objects, object, &map) {
                if objects.get_value(object, &path)? != value {
                    objects.set_value(object, &path, &value)?;
                }
            }
        }
        finish(objects, &originals, &copies).map(|()| copies)
    });
    source.destroy(objects);
    project.track_new_files();
    if outcome.is_ok() {
        for warning in loaded.warnings() {
            project.add_warning("Pasted text", warning.message().into(), Obj::null());
        }
    }
    outcome
}
