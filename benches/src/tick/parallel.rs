//! Steering on all cores. Each actor reads the beacons of its course, which is another object.

use std::array;
use std::hint::black_box;

use anyhow::{Result, ensure};
use uclass::SingleThread;
use uclass::prelude::*;

use super::DELTA;
use crate::contest::{Contestant, nanos_each, time};

const FRAMES: usize = 3;
/// As many as make a tick take about 200 ns.
const BEACONS: usize = 80;
/// How many different states the actors start from. The check replays each.
const STARTS: usize = 251;

type Vector = [f32; 3];
type Beacons = [Vector; BEACONS];
/// A position and a velocity.
type State = [Vector; 2];

/// `serial` is uclass on one thread, and `moving` also queues a move of the actor in each tick.
pub fn contestants(count: usize) -> Result<Vec<Contestant>> {
    Ok(vec![
        uclass::<Steerer>("uclass", count, |_| ())?,
        uclass::<Steerer>("serial", count, |objects| objects.set_thread_pool(SingleThread))?,
        uclass::<Mover>("moving", count, |_| ())?,
        bevy(count),
    ])
}

fn beacons() -> Beacons {
    black_box(array::from_fn(|at| [at % 5, at % 7, at % 11].map(|step| 10.0 * step as f32)))
}

fn start(index: usize) -> State {
    [[(index % STARTS) as f32 / 4.0, 3.0, 7.0], [0.0; 3]]
}

/// Out of line, so that every contestant runs the same instructions.
#[inline(never)]
fn pull(position: Vector, beacons: &Beacons) -> Vector {
    beacons.iter().fold([0.0; 3], |sum, beacon| {
        let way: Vector = array::from_fn(|axis| beacon[axis] - position[axis]);
        let square = 1.0 + way.iter().map(|part| part * part).sum::<f32>();
        let strength = 1.0 / (square * square.sqrt());
        array::from_fn(|axis| sum[axis] + way[axis] * strength)
    })
}

#[inline]
fn advance([position, velocity]: &mut State, pull: Vector, delta: f32) {
    *velocity = array::from_fn(|axis| velocity[axis] + pull[axis] * delta);
    *position = array::from_fn(|axis| position[axis] + velocity[axis] * delta);
}

#[derive(UClass)]
struct Course {
    beacons: Beacons,
}

impl Default for Course {
    fn default() -> Course {
        Course { beacons: beacons() }
    }
}

#[derive(UClass, Default)]
#[uclass(overrides(ActorHooks))]
struct Steerer {
    #[base]
    actor: Actor,
    course: Obj<Course>,
    state: State,
}

#[uoverride(tick = ParallelTick)]
impl ActorHooks for Steerer {}

impl ParallelTick for Steerer {
    type Input = Vector;

    fn read(this: &This<Self>, _: f32) -> Vector {
        pull(this.state[0], &this[this.course].beacons)
    }

    fn write(&mut self, pull: Vector, delta: f32, _: &mut TickCommands<Self>) {
        advance(&mut self.state, pull, delta);
    }
}

#[derive(UClass, Default)]
#[uclass(overrides(ActorHooks))]
struct Mover {
    #[base]
    steerer: Steerer,
}

#[uoverride(tick = ParallelTick)]
impl ActorHooks for Mover {}

impl ParallelTick for Mover {
    type Input = Vector;

    fn read(this: &This<Self>, delta: f32) -> Vector {
        Steerer::read(This::upcast_ref(this), delta)
    }

    fn write(&mut self, pull: Vector, delta: f32, commands: &mut TickCommands<Self>) {
        self.steerer.write(pull, delta, &mut commands.upcast());
        commands.set_location(self.state[0]).expect("the position is finite");
    }
}

fn uclass<T: IsA<Steerer> + IsA<Actor>>(
    name: &'static str,
    count: usize,
    set_up: fn(&mut Objects),
) -> Result<Contestant> {
    let (mut objects, world) = World::for_test();
    set_up(&mut objects);
    let (course, mut actors) = (objects.create::<Course>(), Vec::new());
    for index in 0..count {
        let actor = world.spawn::<T>(&mut objects, Transform::IDENTITY)?.upcast::<Steerer>();
        (objects[actor].course, objects[actor].state) = (course, start(index));
        actors.push(actor);
    }
    let state = move |objects: &Objects, actor: Obj<Steerer>| match actor.cast::<Mover>(objects) {
        Some(_) => [actor.actor_location(objects).unwrap_or_default(), objects[actor].state[1]],
        None => objects[actor].state,
    };
    Ok(steering(
        name,
        count,
        objects,
        move |objects, delta| assert!(world.tick(objects, delta), "the world refused to tick"),
        move |objects| actors.iter().map(|&actor| state(objects, actor)).collect(),
    ))
}

fn bevy(count: usize) -> Contestant {
    use bevy_ecs::prelude::{Component, Entity, In, Query, World};
    use bevy_tasks::{ComputeTaskPool, TaskPool};

    #[derive(Component)]
    struct Course(Beacons);

    #[derive(Component)]
    struct Steerer {
        course: Entity,
        state: State,
    }

    fn steer(In(delta): In<f32>, mut steerers: Query<&mut Steerer>, courses: Query<&Course>) {
        steerers.par_iter_mut().for_each(|mut steerer| {
            let course = courses.get(steerer.course).expect("the course is there");
            let pull = pull(steerer.state[0], &course.0);
            advance(&mut steerer.state, pull, delta);
        });
    }

    ComputeTaskPool::get_or_init(TaskPool::default);
    let mut world = World::new();
    let course = world.spawn(Course(beacons())).id();
    let steerers = (0..count).map(|index| Steerer { course, state: start(index) });
    let (entities, system) =
        (Vec::from_iter(world.spawn_batch(steerers)), world.register_system(steer));
    steering(
        "bevy",
        count,
        world,
        move |world, delta| world.run_system_with(system, delta).expect("the system is there"),
        move |world| {
            entities.iter().filter_map(|&at| Some(world.get::<Steerer>(at)?.state)).collect()
        },
    )
}

/// `states` gives that of every actor, in the order in which they were made.
fn steering<S: 'static>(
    name: &'static str,
    count: usize,
    mut subject: S,
    mut frame: impl FnMut(&mut S, f32) + 'static,
    states: impl Fn(&S) -> Vec<State> + 'static,
) -> Contestant {
    let (mut expected, beacons) = (Vec::from_iter((0..STARTS).map(start)), beacons());
    Contestant::new(name, move || {
        let (elapsed, ()) = time(&mut subject, |subject| {
            (0..FRAMES).for_each(|_| frame(subject, black_box(DELTA)));
        });
        for state in &mut expected {
            for _ in 0..FRAMES {
                let pull = pull(state[0], &beacons);
                advance(state, pull, DELTA);
            }
        }
        let is_right = states(&subject).iter().eq(expected.iter().cycle().take(count));
        ensure!(is_right, "an actor is not where a plain loop takes it");
        Ok(nanos_each(elapsed, FRAMES * count))
    })
}
