//! Whether a template edit costs time by the instances that it reaches, or by the size of the store.
//!
//! Every object of a store has one class, so only the archetype tells the instances from the rest.
//! A contestant's name gives the kind of edit, the instances reached and the objects in the store.

use std::time::Duration;

use anyhow::{Result, ensure};
use uclass::prelude::*;

use crate::contest::{Contestant, nanos_each, time};

/// A round repeats its edit until it has reached this many instances.
const REACHED_IN_A_ROUND: usize = 20_000;

#[derive(UClass, Default)]
struct Lantern {
    brightness: u32,
    colour: [f32; 3],
}

/// Where the template's instances are among the other objects.
#[derive(Clone, Copy)]
pub enum Layout {
    /// At even distances through the whole store, which is the worst case.
    Scattered,
    /// Side by side, as after loading a level or spawning a wave.
    Adjacent,
}

type Edits = fn(&mut Scene) -> Result<Duration>;

pub fn contestants(layout: Layout) -> Result<Vec<Contestant>> {
    let cases: [(_, Edits, _, _); 8] = [
        ("set_100_1m", Scene::set_twice, 100, 1_000_000),
        ("set_100_100k", Scene::set_twice, 100, 100_000),
        ("set_10k_1m", Scene::set_twice, 10_000, 1_000_000),
        ("set_10k_100k", Scene::set_twice, 10_000, 100_000),
        ("add_100_1m", Scene::add_and_remove, 100, 1_000_000),
        ("add_100_100k", Scene::add_and_remove, 100, 100_000),
        ("add_10k_1m", Scene::add_and_remove, 10_000, 1_000_000),
        ("add_10k_100k", Scene::add_and_remove, 10_000, 100_000),
    ];
    let contestant = |(name, two_edits, reached, size): (_, Edits, usize, usize)| {
        let mut scene = Scene::new(layout, reached, size)?;
        Ok(Contestant::new(name, move || {
            let pairs = (0..REACHED_IN_A_ROUND / reached / 2).map(|_| two_edits(&mut scene));
            let elapsed = pairs.sum::<Result<Duration>>()?;
            scene.check_bystanders()?;
            Ok(nanos_each(elapsed, REACHED_IN_A_ROUND))
        }))
    };
    cases.into_iter().map(contestant).collect()
}

struct Scene {
    objects: Box<Objects>,
    template: Obj<Lantern>,
    instances: Vec<Obj<Lantern>>,
    bystanders: Vec<Obj<Lantern>>,
    _owner: Root<Object>,
}

impl Scene {
    fn new(layout: Layout, reached: usize, size: usize) -> Result<Scene> {
        let mut objects = Objects::new();
        let owner = objects.create::<Object>().root(&mut objects);
        let template = objects.create_template(NewObject::<Lantern>::new())?;
        let (mut instances, mut bystanders) = (Vec::new(), Vec::new());
        for number in 0..size {
            let new = NewObject::<Lantern>::new().subobject_of(owner.handle());
            let is_instance = match layout {
                Layout::Scattered => number % (size / reached) == 0,
                Layout::Adjacent => number < reached,
            };
            if is_instance {
                instances.push(objects.create_with(new.template(template))?);
            } else {
                bystanders.push(objects.create_with(new)?);
            }
        }
        Ok(Scene { objects, template, instances, bystanders, _owner: owner })
    }

    fn set_twice(&mut self) -> Result<Duration> {
        Ok(self.set()? + self.set()?)
    }

    fn set(&mut self) -> Result<Duration> {
        let (template, brightness) = (self.template, self.objects[self.template].brightness + 1);
        let (elapsed, outcome) = time(&mut self.objects, |objects| {
            template.edit_template(objects, |edit| {
                edit.brightness = brightness;
                Ok(())
            })
        });
        outcome?;
        let follows = |&it: &Obj<Lantern>| self.objects[it].brightness == brightness;
        ensure!(self.instances.iter().all(follows), "an instance lacks the new value");
        Ok(elapsed)
    }

    fn add_and_remove(&mut self) -> Result<Duration> {
        let (template, mut wick) = (self.template, Obj::null());
        let (adding, outcome) = time(&mut self.objects, |objects| {
            template.edit_template(objects, |edit| {
                wick = edit.add_subobject(NewObject::<Object>::new().name("Wick"))?;
                Ok(())
            })
        });
        outcome?;
        ensure!(self.subobjects_in(&self.instances) == self.instances.len(), "a wick is missing");

        let (removing, outcome) = time(&mut self.objects, |objects| {
            template.edit_template(objects, |edit| edit.remove_subobject(wick))
        });
        outcome?;
        ensure!(self.subobjects_in(&self.instances) == 0, "a wick is left");
        Ok(adding + removing)
    }

    fn subobjects_in(&self, lanterns: &[Obj<Lantern>]) -> usize {
        lanterns.iter().map(|&it| self.objects.subobjects(it).count()).sum()
    }

    /// Also frees the removed subobjects, so that the store keeps its size.
    fn check_bystanders(&mut self) -> Result<()> {
        ensure!(self.objects.collect_garbage().unreachable == 0, "an object was let go");
        let is_dark = |&it: &Obj<Lantern>| self.objects[it].brightness == 0;
        ensure!(self.bystanders.iter().all(is_dark), "an edit reached another object");
        Ok(())
    }
}
