//! uclass, spawning plain objects from a template made at run time.

use anyhow::{Context as _, Result, ensure};
use uclass::extend::ChangeReader;
use uclass::{ObjectChange, prelude::*};

use super::check::{self, PartView, RootView};
use super::{BatchSpawner, Spawner};
use crate::payload::{self, Body, ITEMS, LABEL, PART_NAMES, PARTS, PartBody, sibling_of};

pub type Flat = Store<Plain>;
pub type Tree = Store<Hub>;
pub type ListTree = Store<ListHub>;

pub struct Store<T> {
    objects: Box<Objects>,
    template: Root<T>,
}

/// A class whose instances can be checked.
pub trait Checked: UClass + IsA<Self> {
    fn check(instance: Obj<Self>, objects: &Objects) -> Result<()>;
}

impl<T: Checked> Spawner for Store<T> {
    const NAME: &'static str = "uclass";

    type Handle = Obj<T>;

    fn new() -> Result<Self> {
        let mut objects = Objects::new();
        let template = objects.create_template(NewObject::new())?.root(&mut objects);
        Ok(Self { objects, template })
    }

    #[inline]
    fn spawn(&mut self) -> Obj<T> {
        let new = NewObject::new().template(self.template.handle());
        self.objects.create_with(new).expect("the template is rooted")
    }

    fn destroy(&mut self, instances: &[Obj<T>]) {
        destroy_and_collect(&mut self.objects, instances);
    }

    fn object_count(&self) -> usize {
        self.objects.len()
    }

    fn check(&self, instance: Obj<T>) -> Result<()> {
        T::check(instance, &self.objects)
    }
}

impl<T: Checked> BatchSpawner for Store<T> {
    fn spawn_batch(&mut self, count: usize, instances: &mut Vec<Obj<T>>) {
        let new = NewObject::new().template(self.template.handle());
        self.objects.create_batch_into(new, count, instances).expect("the template is rooted");
    }
}

/// Trees in a store that has a reader of changes.
pub struct Watched {
    trees: Tree,
    reader: ChangeReader,
    changes: Vec<ObjectChange>,
    /// The creations that it has read since the last destruction, and those that there were.
    heard: usize,
    made: usize,
}

impl Watched {
    /// It reads after this many trees, as a host does after each frame.
    const FRAME: usize = 1000;

    pub fn spawn_and_read(&mut self, count: usize, instances: &mut Vec<Obj<Hub>>) {
        for start in (0..count).step_by(Self::FRAME) {
            instances.extend((start..count.min(start + Self::FRAME)).map(|_| self.spawn()));
            self.reader.read_into(&mut self.trees.objects, &mut self.changes);
            let changes = self.changes.iter();
            self.heard +=
                changes.filter(|change| matches!(change, ObjectChange::Created(_))).count();
        }
        self.made += count * (1 + PARTS);
    }
}

impl Spawner for Watched {
    const NAME: &'static str = "uclass";

    type Handle = Obj<Hub>;

    fn new() -> Result<Self> {
        let mut trees = Tree::new()?;
        Ok(Self {
            reader: ChangeReader::new(&mut trees.objects),
            trees,
            changes: Vec::new(),
            heard: 0,
            made: 0,
        })
    }

    #[inline]
    fn spawn(&mut self) -> Obj<Hub> {
        self.trees.spawn()
    }

    fn destroy(&mut self, instances: &[Obj<Hub>]) {
        self.trees.destroy(instances);
        self.reader.read(&mut self.trees.objects);
        (self.heard, self.made) = (0, 0);
    }

    fn object_count(&self) -> usize {
        self.trees.object_count()
    }

    fn check(&self, instance: Obj<Hub>) -> Result<()> {
        let Watched { heard, made, .. } = self;
        ensure!(heard == made, "the reader heard of {heard} creations instead of {made}");
        self.trees.check(instance)
    }
}

pub fn destroy_and_collect<T: UClass>(objects: &mut Objects, instances: &[Obj<T>]) {
    for instance in instances {
        instance.destroy(objects);
    }
    // Only once: a second collection would hand the empty blocks back to the allocator.
    objects.collect_garbage();
}

#[derive(UClass, Default)]
pub struct Plain {
    body: Body,
}

impl Construct for Plain {
    fn construct(&mut self, _: &mut ObjectInitializer<Self>) {
        self.body = payload::body();
    }
}

impl Checked for Plain {
    fn check(instance: Obj<Self>, objects: &Objects) -> Result<()> {
        check::flat(objects.get(instance).map(|plain| &plain.body))
    }
}

/// The root of a tree.
#[derive(UClass, Default)]
pub struct Hub {
    body: Body,
    label: String,
    items: Vec<u32>,
    parts: [Obj<Part>; PARTS],
}

/// The same with its children in a list.
#[derive(UClass, Default)]
pub struct ListHub {
    body: Body,
    label: String,
    items: Vec<u32>,
    parts: Vec<Obj<Part>>,
}

#[derive(UClass, Default)]
struct Part {
    body: PartBody,
    sibling: Obj<Part>,
}

fn create_parts<T: UClass>(init: &mut ObjectInitializer<T>) -> [Obj<Part>; PARTS] {
    let parts = PART_NAMES.map(|name| init.create_default_subobject::<Part>(name));
    for (index, part) in parts.into_iter().enumerate() {
        init[part] = Part { body: payload::part_body(index), sibling: parts[sibling_of(index)] };
    }
    parts
}

impl Construct for Hub {
    fn construct(&mut self, init: &mut ObjectInitializer<Self>) {
        let parts = create_parts(init);
        *self = Self { body: payload::body(), label: LABEL.into(), items: ITEMS.into(), parts };
    }
}

impl Construct for ListHub {
    fn construct(&mut self, init: &mut ObjectInitializer<Self>) {
        let parts = create_parts(init).into();
        *self = Self { body: payload::body(), label: LABEL.into(), items: ITEMS.into(), parts };
    }
}

impl Checked for Hub {
    fn check(instance: Obj<Self>, objects: &Objects) -> Result<()> {
        let Hub { body, label, items, parts } = objects.try_get(instance)?;
        check_tree(objects, instance, RootView { body, label, items, parts: *parts })
    }
}

impl Checked for ListHub {
    fn check(instance: Obj<Self>, objects: &Objects) -> Result<()> {
        let ListHub { body, label, items, parts } = objects.try_get(instance)?;
        let parts = *parts.as_array().context("a root has the wrong number of children")?;
        check_tree(objects, instance, RootView { body, label, items, parts })
    }
}

fn check_tree(
    objects: &Objects,
    instance: Obj<impl UClass>,
    root: RootView<'_, Obj<Part>>,
) -> Result<()> {
    check::tree(Some(root), |handle, name| {
        let part = objects.get(handle)?;
        let in_place = objects.find_subobject(instance, name) == Some(handle);
        Some(PartView { body: &part.body, in_place, sibling: part.sibling })
    })
}
