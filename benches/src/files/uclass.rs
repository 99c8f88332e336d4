//! uclass, with the bytes handed over through a file source that copies nothing on the way in.

use std::collections::BTreeMap;
use std::io;
use std::marker::PhantomData;
use std::sync::{Arc, Mutex};

use anyhow::{Context as _, Result};
use uclass::FileSource;
use uclass::prelude::*;

use super::mixed::{Mixed, NAMES, Order, Stance, Waypoint, position_of};
use super::{Sample, Storage, Tree};
use crate::payload::{self, Body, ITEMS, LABEL, PART_NAMES, PARTS, PartBody, sibling_of};

pub type Binary = Store<Tree>;
pub type Text = Store<Tree, true>;

pub struct Store<S, const IS_TEXT: bool = false> {
    objects: Box<Objects>,
    root: Option<Root>,
    file: OneFile,
    sample: PhantomData<S>,
}

/// A sample as objects.
pub trait InStore: Sample + Sized + 'static {
    fn create(self, objects: &mut Objects, outer: Obj) -> Result<()>;
    /// `None` if no whole sample starts at `object`.
    fn read(objects: &Objects, object: Obj) -> Option<Self>;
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

impl InStore for Tree {
    fn create(self, objects: &mut Objects, outer: Obj) -> Result<()> {
        let Tree { body, label, items, parts, children } = self;
        let hub = objects.create_with(NewObject::<SavedHub>::new().subobject_of(outer))?;
        let own = objects[hub].parts;
        objects[hub] = SavedHub { body, label, items, parts: parts.map(|at| own[at]) };
        for (part, (body, sibling)) in own.into_iter().zip(children) {
            objects[part] = SavedPart { body, sibling: own[sibling] };
        }
        Ok(())
    }

    fn read(objects: &Objects, hub: Obj) -> Option<Tree> {
        let children = PART_NAMES.map(|name| objects.find_subobject::<SavedPart>(hub, name));
        let position =
            |part| children.iter().position(|&child| child == Some(part)).unwrap_or(PARTS);
        children.iter().all(Option::is_some).then_some(())?;
        let SavedHub { body, label, items, parts } = &objects[hub.cast::<SavedHub>(objects)?];
        let children = children
            .map(|child| &objects[child.unwrap_or_default()])
            .map(|part| (part.body, position(part.sibling)));
        Some(Tree {
            body: *body,
            label: label.clone(),
            items: items.clone(),
            parts: parts.map(position),
            children,
        })
    }
}

#[derive(UClass, Clone, Default)]
struct SavedUnit {
    id: u16,
    ammunition: u16,
    health: f64,
    experience: f64,
    faction: Name,
    profession: Name,
    stance: Stance,
    order: Order,
    cooldown: Option<f32>,
    squad: Option<u16>,
    inventory: BTreeMap<u32, u16>,
    route: Vec<Waypoint>,
}

/// Moves the fields between the two structs that have them.
macro_rules! convert_unit {
    ($unit:expr, $from:ident => $to:ident) => {
        convert_unit!($unit, $from => $to: id ammunition health experience faction profession
            stance order cooldown squad inventory route)
    };
    ($unit:expr, $from:ident => $to:ident: $($field:ident)*) => {{
        let $from { $($field),* } = $unit;
        $to { $($field),* }
    }};
}

impl InStore for Mixed {
    fn create(self, objects: &mut Objects, outer: Obj) -> Result<()> {
        let unit = objects.create_with(NewObject::<SavedUnit>::new().subobject_of(outer))?;
        let named = self.with_names(|position| Name::from(NAMES[position]));
        objects[unit] = convert_unit!(named, Mixed => SavedUnit);
        Ok(())
    }

    fn read(objects: &Objects, unit: Obj) -> Option<Mixed> {
        let unit = objects[unit.cast::<SavedUnit>(objects)?].clone();
        Some(
            convert_unit!(unit, SavedUnit => Mixed)
                .with_names(|name| position_of(&name.to_string())),
        )
    }
}

impl<S, const IS_TEXT: bool> Store<S, IS_TEXT> {
    const PATH: &'static str = if IS_TEXT { "samples.toml" } else { "samples.ucb" };

    fn root(&self) -> Obj {
        self.root.as_ref().map(Root::handle).unwrap_or_default()
    }
}

impl<S: InStore, const IS_TEXT: bool> Storage for Store<S, IS_TEXT> {
    type Sample = S;
    const NAME: &'static str = "uclass";

    fn empty() -> Self {
        let (mut objects, file) = (Objects::new(), OneFile::default());
        objects.set_file_source(file.clone());
        Store { objects, root: None, file, sample: PhantomData }
    }

    fn add(&mut self, mut samples: impl Iterator<Item = S>) -> Result<()> {
        let objects = &mut *self.objects;
        let root = self.root.get_or_insert_with(|| objects.create().root(objects)).handle();
        samples.try_for_each(|sample| sample.create(objects, root))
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

    fn samples(&self) -> Result<Vec<S>> {
        self.objects
            .subobjects(self.root())
            .map(|object| S::read(&self.objects, object).context("a sample is not whole"))
            .collect()
    }

    fn clear(&mut self) {
        self.root().destroy(&mut self.objects);
        self.objects.collect_garbage();
    }
}
