//! A game that does all that a world allows, at random, and logs each step.

use uclass::prelude::*;

use super::HERE;

pub const MAP: &str = "
    objects.North.class = 'Nest'
    objects.South = { class = 'Nest', values.period = 0.7 }
    objects.Queen.class = 'Drone'
    objects.Consort.class = 'Drone'
";

/// The world's singleton.
#[derive(UClass, Default)]
pub struct Hive {
    pub seed: u64,
    pub deaths: u32,
    #[uproperty(transient)]
    pub log: Vec<String>,
}

fn roll<T: UClass>(this: &mut This<T>, sides: usize) -> usize {
    let hive = this.world().singleton::<Hive>(this).unwrap();
    let seed = &mut this[hive].seed;
    *seed = seed.wrapping_mul(6364136223846793005).wrapping_add(1442695040888963407);
    (*seed >> 33) as usize % sides
}

fn log<T: UClass>(this: &mut This<T>, event: String) {
    let (world, path) = (this.world(), this.objects().path(this.handle()).unwrap());
    let line = format!("{} {} {event}", world.time(this), path.split_once('/').unwrap().1);
    let hive = world.singleton::<Hive>(this).unwrap();
    this[hive].log.push(line);
}

#[derive(UClass, Default)]
#[uclass(overrides(ActorHooks))]
struct Nest {
    #[base]
    actor: Actor,
    period: f32,
    #[uproperty(save_game)]
    hatching: TimerHandle,
}

impl Construct for Nest {
    fn construct(&mut self, _: &mut ObjectInitializer<Self>) {
        self.period = 0.45;
        self.initial_tick.interval = 0.25;
    }
}

#[uoverride]
impl ActorHooks for Nest {
    fn begin_play(this: &mut This<Self>) {
        let (world, nest, period) = (this.world(), this.handle(), this.period);
        this.hatching = world.set_repeating_function_timer(this, nest, period, "hatch").unwrap();
        this.hatch();
    }

    fn tick(this: &mut This<Self>, delta: f32) {
        let left = this.world().remaining_time(this, this.hatching);
        log(this, format!("tick {delta} {left:?}"));
    }
}

#[umethods]
impl Nest {
    #[ufunction]
    fn hatch(this: &mut This<Self>) {
        let params = SpawnParams::<Drone>::new().owner(this.handle());
        this.world().spawn_with(this, params).unwrap();
    }
}

#[derive(UClass, Default)]
#[uclass(overrides(ActorHooks))]
struct Drone {
    #[base]
    actor: Actor,
    #[uproperty(save_game)]
    sting: TimerHandle,
    #[uproperty(save_game)]
    friend: Weak<Drone>,
}

impl Construct for Drone {
    fn construct(&mut self, init: &mut ObjectInitializer<Self>) {
        init.create_default_subobject::<SceneComponent>("Body");
        init.create_default_subobject::<Wing>("Left");
        self.initial_life_span = 3.0;
    }
}

#[uoverride]
impl ActorHooks for Drone {
    fn begin_play(this: &mut This<Self>) {
        this.handle().add_component::<Wing>(this, "Right").unwrap();
        this.friend = Weak::null();
        roll(this, 2);
    }

    fn tick(this: &mut This<Self>, delta: f32) {
        let (world, me) = (this.world(), this.handle());
        let place = me.actor_transform(this).unwrap();
        let name = |it: Obj<Actor>| this.objects().name(it);
        let facts = (
            (place.location, me.actor_status(this).map(|it| it.creation_time)),
            (me.remaining_life_span(this), world.remaining_time(this, this.sting)),
            me.attached_actors(this).map(name).collect::<Vec<_>>(),
            (name(this.owner), this.friend.upgrade(this).map(|it| name(it.upcast()))),
        );
        log(this, format!("tick {delta} {facts:?}"));

        let drones: Vec<_> = world.actors::<Drone>(this).collect();
        let other = drones[roll(this, drones.len())];
        let step = roll(this, 9) as f32 / 10.0;
        // A refusal, such as that of a cycle, is part of the game.
        match roll(this, 28) {
            0..=2 => _ = me.attach_to_actor(this, other, AttachRule::KeepWorld),
            3 => _ = me.detach_from_actor(this, AttachRule::KeepWorld),
            4..=6 => _ = me.add_tick_prerequisite(this, other),
            7 => _ = me.remove_tick_prerequisite(this, other),
            8 => _ = me.change_tick_settings(this, |it| it.interval = step / 3.0),
            9 => _ = other.change_tick_settings(this, |it| it.group = TickGroup::PostPhysics),
            10 => _ = other.set_tick_enabled(this, step > 0.2),
            11 | 12 => this.sting = world.set_function_timer(this, me, step, "buzz").unwrap(),
            13 => _ = world.cancel_timer(this, this.sting),
            14 => _ = other.set_life_span(this, step * 3.0),
            15 => _ = other.component::<Wing>(this).map(|wing| wing.destroy(this)),
            16 => _ = me.add_component_with(this, NewObject::<Wing>::new(), |it| it.beats = 100),
            17 => this.friend = other.downgrade(),
            18 if step > 0.4 => _ = other.destroy(this),
            _ => _ = me.set_actor_transform(this, place.with_location([step, delta, 1.0])),
        }
    }

    fn destroyed(this: &mut This<Self>) {
        let Some(hive) = this.world().singleton::<Hive>(this) else { return };
        this[hive].deaths += 1;
        _ = this.world().spawn::<Husk>(this, HERE);
    }
}

#[umethods]
impl Drone {
    #[ufunction]
    fn buzz(this: &mut This<Self>) {
        log(this, "buzz".into());
    }
}

#[derive(UClass, Default)]
#[uclass(overrides(ComponentHooks))]
struct Wing {
    #[base]
    component: Component,
    #[uproperty(save_game)]
    beats: u32,
}

#[uoverride]
impl ComponentHooks for Wing {
    fn tick(this: &mut This<Self>, _: f32) {
        this.beats += 1;
        let beats = this.beats;
        log(this, format!("beat {beats}"));
    }
}

/// It is often absent, so its class's turn cannot be told from the objects.
#[derive(UClass, Default)]
#[uclass(overrides(ActorHooks))]
struct Husk {
    #[base]
    actor: Actor,
}

#[uoverride]
impl ActorHooks for Husk {
    fn tick(this: &mut This<Self>, _: f32) {
        log(this, "crumbles".into());
        this.handle().destroy(this);
    }
}
