//! uclass, with the bytes handed over through a file source that copies nothing on the way in.

use std::io;
use std::sync::{Arc, Mutex};

use anyhow::{Context as _, Result};
use uclass::FileSource;
use uclass::prelude::*;

use super::{Storage, Tree};
use crate::payload::{self, Body, ITEMS, LABEL, PART_NAMES, PARTS, PartBody, sibling_of};

pub type Binary = Store<false>;
pub type Text = Store<true>;

pub struct Store<const IS_TEXT: bool> {
    objects: Box<Objects>,
    root: Option<Root>,
    file: OneFile,
}

#[derive(Clone, Default)]
struct OneFile(Arc<Mutex<Option<Vec<u8>>>>);

impl OneFile {
    fn replace(&self, bytes: Option<Vec<u8>>) -> Option<Vec<u8>> {
        std::mem::replace(&mut self.0.lock().expect("nothing panics with the lock"), bytes)
    }
}

impl FileSource for OneFile {
    fn read(&self, _: &str) -> io::Result<Vec<u8>> {
        self.replace(None).ok_or_else(|| io::ErrorKind::NotFound.into())
    }

    fn write(&self, _: &str, bytes: &[u8]) -> io::Result<()> {
        self.replace(Some(bytes.into()));
        Ok(())
    }
}

#[derive(UClass, Default)]
struct SavedHub {
    body: Body,
    label: String,
    items: Vec<u32>,
    parts: [Obj<SavedPart>; PARTS],
}

#[derive(UClass, Default)]
struct SavedPart {
    body: PartBody,
    sibling: Obj<SavedPart>,
}

impl Construct for SavedHub {
    fn construct(&mut self, init: &mut ObjectInitializer<Self>) {
        let parts = PART_NAMES.map(|name| init.create_default_subobject(name));
        for (index, part) in parts.into_iter().enumerate() {
            init[part] =
                SavedPart { body: payload::part_body(index), sibling: parts[sibling_of(index)] };
        }
        *self = Self { body: payload::body(), label: LABEL.into(), items: ITEMS.into(), parts };
    }
}

impl<const IS_TEXT: bool> Store<IS_TEXT> {
    const PATH: &'static str = if IS_TEXT { "trees.toml" } else { "trees.ucb" };

    fn root(&self) -> Obj {
        self.root.as_ref().map(Root::handle).unwrap_or_default()
    }

    fn tree(&self, hub: Obj) -> Option<Tree> {
        let objects = &*self.objects;
        let children = PART_NAMES.map(|name| objects.find_subobject::<SavedPart>(hub, name));
        let position = |part| children.iter().position(|&it| it == Some(part)).unwrap_or(PARTS);
        children.iter().all(Option::is_some).then_some(())?;
        let SavedHub { body, label, items, parts } = &objects[hub.cast::<SavedHub>(objects)?];
        let children = children
            .map(|it| &objects[it.unwrap_or_default()])
            .map(|it| (it.body, position(it.sibling)));
        Some(Tree {
            body: *body,
            label: label.clone(),
            items: items.clone(),
            parts: parts.map(position),
            children,
        })
    }
}

impl<const IS_TEXT: bool> Storage for Store<IS_TEXT> {
    const NAME: &'static str = "uclass";

    fn empty() -> Self {
        let (mut objects, file) = (Objects::new(), OneFile::default());
        objects.set_file_source(file.clone());
        Store { objects, root: None, file }
    }

    fn add(&mut self, trees: impl Iterator<Item = Tree>) -> Result<()> {
        let objects = &mut *self.objects;
        let root = self.root.get_or_insert_with(|| objects.create().root(objects)).handle();
        for Tree { body, label, items, parts, children } in trees {
            let hub = objects.create_with(NewObject::<SavedHub>::new().subobject_of(root))?;
            let own = objects[hub].parts;
            objects[hub] = SavedHub { body, label, items, parts: parts.map(|at| own[at]) };
            for (part, (body, sibling)) in own.into_iter().zip(children) {
                objects[part] = SavedPart { body, sibling: own[sibling] };
            }
        }
        Ok(())
    }

    fn save(&mut self) -> Result<Vec<u8>> {
        self.objects.save_file(self.root(), Self::PATH)?;
        self.file.replace(None).context("nothing was written")
    }

    fn load(&mut self, bytes: Vec<u8>) -> Result<()> {
        self.file.replace(Some(bytes));
        let loaded = self.objects.load_with(Load::file(Self::PATH).strict().fresh())?;
        self.root = Some(loaded.root().root(&mut self.objects));
        Ok(())
    }

    fn trees(&self) -> Result<Vec<Tree>> {
        self.objects
            .subobjects(self.root())
            .map(|hub| self.tree(hub).context("a tree is not whole"))
            .collect()
    }

    fn clear(&mut self) {
        self.root().destroy(&mut self.objects);
        self.objects.collect_garbage();
    }
}
