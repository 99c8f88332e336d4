//! uclass, spawning plain objects from a template made at run time.

use anyhow::Result;
use uclass::prelude::*;

use super::check::{self, PartView, RootView};
use super::{BatchSpawner, Spawner};
use crate::payload::{self, Body, ITEMS, LABEL, PART_NAMES, PARTS, PartBody, sibling_of};

pub type Flat = Store<Plain>;
pub type Tree = Store<Hub>;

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

#[derive(UClass, Default)]
struct Part {
    body: PartBody,
    sibling: Obj<Part>,
}

impl Construct for Hub {
    fn construct(&mut self, init: &mut ObjectInitializer<Self>) {
        let parts = PART_NAMES.map(|name| init.create_default_subobject::<Part>(name));
        for (index, part) in parts.into_iter().enumerate() {
            init[part] =
                Part { body: payload::part_body(index), sibling: parts[sibling_of(index)] };
        }
        *self = Self { body: payload::body(), label: LABEL.into(), items: ITEMS.into(), parts };
    }
}

impl Checked for Hub {
    fn check(instance: Obj<Self>, objects: &Objects) -> Result<()> {
        let root = objects.get(instance).map(|root| RootView {
            body: &root.body,
            label: &root.label,
            items: &root.items,
            parts: root.parts,
        });
        check::tree(root, |handle, name| {
            let part = objects.get(handle)?;
            let in_place = objects.find_subobject(instance, name) == Some(handle);
            Some(PartView { body: &part.body, in_place, sibling: part.sibling })
        })
    }
}
