//! What a running game does in every frame takes nothing from the heap.

use uclass_actor::prelude::*;
use uclass_core::prelude::*;

/// Enough to fill several blocks.
const WAVE: usize = 3000;

#[derive(UClass, Default)]
struct Cart {
    load: [f32; 8],
    wheels: [Obj<Wheel>; 2],
    label: String,
}

#[derive(UClass, Default)]
struct Wheel {
    other: Obj<Wheel>,
}

impl Construct for Cart {
    fn construct(&mut self, init: &mut ObjectInitializer<Self>) {
        let [left, right] = ["Left", "Right"].map(|name| init.create_default_subobject(name));
        self.wheels = [left, right];
        init[left].other = right;
        init[right].other = left;
    }
}

#[derive(UClass, Default)]
#[uclass(overrides(ActorHooks))]
struct Drone {
    #[base]
    actor: Actor,
    rotor: Obj<Rotor>,
    steps: u32,
}

#[derive(UClass, Default)]
#[uclass(overrides(ComponentHooks))]
struct Rotor {
    #[base]
    scene: SceneComponent,
    steps: u32,
}

impl Construct for Drone {
    fn construct(&mut self, init: &mut ObjectInitializer<Self>) {
        self.rotor = init.create_default_subobject("Rotor");
    }
}

#[uoverride]
impl ActorHooks for Drone {
    fn begin_play(this: &mut This<Self>) {
        this.steps += 1;
    }

    fn tick(this: &mut This<Self>, _: f32) {
        this.steps += 1;
    }
}

#[uoverride]
impl ComponentHooks for Rotor {
    fn begin_play(this: &mut This<Self>) {
        this.steps += 1;
    }

    fn tick(this: &mut This<Self>, _: f32) {
        this.steps += 1;
    }
}

fn allocations(work: impl FnOnce()) -> u64 {
    allocation_counter::measure(work).count_total
}

/// The allocations of a wave of spawns, after earlier waves have been destroyed and collected.
fn warm_wave<T: UClass>(objects: &mut Objects, spawn: impl Fn(&mut Objects) -> Obj<T>) -> u64 {
    let mut wave = Vec::with_capacity(WAVE);
    let counts = [(); 3].map(|()| {
        let count = allocations(|| wave.extend((0..WAVE).map(|_| spawn(objects))));
        assert!(wave.drain(..).all(|object| object.destroy(objects)));
        objects.collect_garbage();
        count
    });
    assert!(counts[0] > 0, "the first wave has to allocate its blocks");
    counts[2]
}

#[test]
fn a_warm_spawn_of_plain_objects_allocates_nothing() {
    assert_eq!(warm_wave(&mut Objects::new(), Objects::create::<Wheel>), 0);
    assert_eq!(warm_wave(&mut Objects::new(), Objects::create::<Cart>), 0);
}

#[test]
fn a_warm_batch_into_a_used_list_allocates_nothing() {
    let (mut objects, mut wave) = (Objects::new(), Vec::new());
    let counts = [(); 3].map(|()| {
        let new = NewObject::<Cart>::new();
        let count = allocations(|| objects.create_batch_into(new, WAVE, &mut wave).unwrap());
        assert_eq!(wave.drain(..).filter(|cart| cart.destroy(&mut objects)).count(), WAVE);
        objects.collect_garbage();
        count
    });
    assert!(counts[0] > 0 && counts[2] == 0, "{counts:?}");
}

#[test]
fn a_warm_spawn_allocates_only_what_its_properties_clone() {
    let mut objects = Objects::new();
    let model = objects.create::<Cart>();
    objects[model].label = "hay".into();
    let template = objects.create_template(NewObject::<Cart>::new().template(model)).unwrap();
    let _kept = template.root(&mut objects);
    let new = || NewObject::<Cart>::new().template(template);
    assert_eq!(warm_wave(&mut objects, |objects| objects.create_with(new()).unwrap()), WAVE as u64);
}

#[test]
fn a_warm_spawn_of_actors_with_hooks_allocates_nothing() {
    let (mut objects, world) = World::for_test();
    let spawn = |objects: &mut Objects| world.spawn::<Drone>(objects, Transform::IDENTITY).unwrap();
    assert_eq!(warm_wave(&mut objects, spawn), 0);
}

#[test]
fn a_steady_tick_allocates_nothing() {
    let (mut objects, world) = World::for_test();
    let drones =
        [(); 100].map(|()| world.spawn::<Drone>(&mut objects, Transform::IDENTITY).unwrap());
    drones[0].change_tick_settings(&mut objects, |tick| tick.interval = 0.5).unwrap();
    drones[1].add_tick_prerequisite(&mut objects, drones[2]).unwrap();
    assert!(world.tick(&mut objects, 0.25));

    assert_eq!(allocations(|| assert!((0..9).all(|_| world.tick(&mut objects, 0.25)))), 0);
    assert_eq!([0, 1, 99].map(|at| objects[drones[at]].steps), [6, 11, 11]);
    assert_eq!(objects[objects[drones[0]].rotor].steps, 11);
}
