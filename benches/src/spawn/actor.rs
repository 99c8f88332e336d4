//! uclass, spawning actors in a playing world, and the tree as an actor with scene components.

use std::marker::PhantomData;

use anyhow::{Result, ensure};
use uclass::prelude::*;

use super::Spawner;
use super::check::{self, PartView, RootView};
use super::uclass::{Checked, destroy_and_collect};
use crate::payload::{self, Body, ITEMS, LABEL, PART_NAMES, PARTS, PartBody, sibling_of};

const PLACE: Transform = Transform::from_location([1.0, 2.0, 3.0]);

pub type Tree = Playing<Tank>;

pub struct Playing<T> {
    objects: Box<Objects>,
    world: Obj<World>,
    class: PhantomData<T>,
}

#[derive(UClass, Default)]
#[uclass(overrides(ActorHooks))]
pub struct Tank {
    #[base]
    actor: Actor,
    body: Body,
    label: String,
    items: Vec<u32>,
    parts: [Obj<TankPart>; PARTS],
    times_begun: u32,
}

#[derive(UClass, Default)]
struct TankPart {
    #[base]
    scene: SceneComponent,
    body: PartBody,
    sibling: Obj<TankPart>,
}

impl Construct for Tank {
    fn construct(&mut self, init: &mut ObjectInitializer<Self>) {
        let parts = PART_NAMES.map(|name| init.create_default_subobject::<TankPart>(name));
        for (index, part) in parts.into_iter().enumerate() {
            init[part].body = payload::part_body(index);
            init[part].sibling = parts[sibling_of(index)];
        }
        for &part in &parts[1..] {
            init[part].setup_attachment(parts[0]);
        }
        self.root = parts[0].upcast();
        self.body = payload::body();
        self.label = LABEL.into();
        self.items = ITEMS.into();
        self.parts = parts;
    }
}

#[uoverride]
impl ActorHooks for Tank {
    fn begin_play(this: &mut This<Self>) {
        this.times_begun += 1;
    }
}

impl<T: Checked + IsA<Actor>> Spawner for Playing<T> {
    const NAME: &'static str = "uclass";

    type Handle = Obj<T>;

    fn new() -> Result<Self> {
        let (objects, world) = World::for_test();
        Ok(Self { objects, world, class: PhantomData })
    }

    #[inline]
    fn spawn(&mut self) -> Obj<T> {
        self.world.spawn(&mut self.objects, PLACE).expect("nothing is in the way")
    }

    fn destroy(&mut self, instances: &[Obj<T>]) {
        destroy_and_collect(&mut self.objects, instances);
    }

    fn object_count(&self) -> usize {
        self.objects.len()
    }

    fn check(&self, instance: Obj<T>) -> Result<()> {
        let place = instance.actor_transform(&self.objects);
        ensure!(place == Some(PLACE), "an actor is not in its place");
        let status = instance.actor_status(&self.objects);
        ensure!(status.is_some_and(|status| status.is_playing), "an actor is not in play");
        T::check(instance, &self.objects)
    }
}

impl Checked for Tank {
    fn check(instance: Obj<Self>, objects: &Objects) -> Result<()> {
        let tank = objects.try_get(instance)?;
        ensure!(tank.times_begun == 1, "an actor began play {} times", tank.times_begun);
        let Tank { body, label, items, parts, .. } = tank;
        check::tree(Some(RootView { body, label, items, parts: *parts }), |handle, name| {
            let TankPart { body, sibling, .. } = objects.get(handle)?;
            let in_place = objects.find_subobject(instance, name) == Some(handle);
            Some(PartView { body, in_place, sibling: *sibling })
        })
    }
}
