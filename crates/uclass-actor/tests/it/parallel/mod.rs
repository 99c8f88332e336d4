//! Classes whose objects tick at once.

mod swarm;

use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};

use uclass_actor::prelude::*;
use uclass_core::extend::ChangeReader;
use uclass_core::prelude::*;
use uclass_core::{Behaviour, GcBudget, ObjectChange, ThreadPool};

use crate::trace::traced;

/// Leaves all the work to threads of its own, unless it has just one.
struct Scoped(usize);

impl ThreadPool for Scoped {
    fn threads(&self) -> usize {
        self.0
    }

    fn run(&self, count: usize, work: &(dyn Fn() + Sync)) {
        std::thread::scope(|scope| (0..count).for_each(|_| _ = scope.spawn(work)));
    }
}

type Order = fn(&mut Cell, &mut TickCommands<Cell>);

/// It takes the number of the cell that it watches, plus one.
#[derive(UClass, Default)]
#[uclass(package = "parallel", overrides(ActorHooks))]
struct Cell {
    #[base]
    actor: Actor,
    number: u32,
    watched: Obj<Cell>,
    deltas: Vec<f32>,
    log: Vec<u32>,
    fails_to_read: bool,
    kept: Obj,
    #[uproperty(skip)]
    wanted: Obj,
    #[uproperty(skip)]
    order: Option<Order>,
}

#[uoverride(tick = ParallelTick)]
impl ActorHooks for Cell {
    fn begin_play(this: &mut This<Self>) {
        this.number = 100;
    }
}

impl ParallelTick for Cell {
    type Input = u32;

    fn read(this: &This<Self>, _: f32) -> u32 {
        if this.fails_to_read {
            resume_unwind(Box::new("read"));
        }
        this.watched.get(this).unwrap_or(this).number
    }

    fn write(&mut self, seen: u32, delta: f32, commands: &mut TickCommands<Self>) {
        self.number = seen + 1;
        self.deltas.push(delta);
        if let Some(order) = self.order.take() {
            order(self, commands);
        }
    }
}

fn cells<const N: usize>() -> (Box<Objects>, Obj<World>, [Obj<Cell>; N]) {
    let (mut objects, world) = World::for_test();
    objects.set_thread_pool(Scoped(3));
    let cells = [(); N].map(|()| world.spawn::<Cell>(&mut objects, Transform::IDENTITY).unwrap());
    (objects, world, cells)
}

fn numbers<const N: usize>(objects: &Objects, cells: [Obj<Cell>; N]) -> [u32; N] {
    cells.map(|cell| objects[cell].number)
}

fn note(cell: &Cell, commands: &mut TickCommands<Cell>, number: u32) {
    commands.call(cell.watched, move |this| this.log.push(number));
}

#[test]
fn all_read_before_any_writes() {
    let (mut objects, world, [a, b, c]) = cells();
    for (cell, number, watched) in [(a, 10, c), (b, 20, a), (c, 30, b)] {
        (objects[cell].number, objects[cell].watched) = (number, watched);
    }
    world.tick(&mut objects, 1.0);
    assert_eq!(numbers(&objects, [a, b, c]), [31, 11, 21]);
}

#[test]
fn a_prerequisite_or_an_earlier_group_has_written_first() {
    let (mut objects, world, [late, follower, first, peer]) = cells();
    (objects[late].watched, objects[follower].watched) = (follower, first);
    objects[peer].watched = first;
    late.change_tick_settings(&mut objects, |tick| tick.group = TickGroup::PostPhysics).unwrap();
    follower.add_tick_prerequisite(&mut objects, first).unwrap();
    world.tick(&mut objects, 1.0);
    assert_eq!(numbers(&objects, [first, peer, follower, late]), [101, 101, 102, 103]);
}

#[test]
fn intervals_pauses_and_switches_count_as_for_any_tick() {
    let (mut objects, world, all @ [_, slow, restless, off]) = cells();
    slow.change_tick_settings(&mut objects, |tick| tick.interval = 1.0).unwrap();
    restless.change_tick_settings(&mut objects, |tick| tick.while_paused = true).unwrap();
    off.set_tick_enabled(&mut objects, false).unwrap();
    for (delta, is_paused) in [(0.5, false), (2.0, true), (0.75, false)] {
        world.set_paused(&mut objects, is_paused).unwrap();
        world.tick(&mut objects, delta);
    }
    let deltas = all.map(|cell| objects[cell].deltas.clone());
    assert_eq!(deltas, [vec![0.5, 0.75], vec![1.25], vec![0.5, 2.0, 0.75], vec![]]);
}

#[test]
fn commands_follow_the_order_of_ticking_and_not_that_of_memory() {
    let (mut objects, world, all) = cells::<300>();
    for (number, &cell) in (0..).zip(all.iter().rev()) {
        cell.set_tick_enabled(&mut objects, false).unwrap();
        cell.set_tick_enabled(&mut objects, true).unwrap();
        (objects[cell].watched, objects[cell].log) = (all[0], vec![2 * number]);
        objects[cell].order = Some(|cell, commands| {
            note(cell, commands, cell.log[0]);
            note(cell, commands, cell.log[0] + 1);
        });
    }
    world.tick(&mut objects, 1.0);
    assert_eq!(objects[all[0]].log[1..], Vec::from_iter(0..600));
}

#[test]
fn a_command_for_what_is_gone_does_nothing_and_a_spawned_actor_ticks_from_the_next_frame() {
    let (mut objects, world, [killer, victim]) = cells();
    (objects[killer].watched, objects[victim].watched) = (victim, killer);
    objects[killer].order = Some(|cell, commands| commands.destroy(cell.watched));
    objects[victim].order = Some(|cell, commands| {
        commands.call(commands.handle(), |_| panic!("it is gone"));
        commands.add_offset([1.0; 3]).unwrap();
        commands.destroy(commands.handle());
        commands.spawn::<Cell>(Transform::from_location([4.0; 3]));
        note(cell, commands, 7);
    });
    assert_eq!(traced(tracing::Level::WARN, || _ = world.tick(&mut objects, 1.0)), "");
    let [_, heir] = Vec::from_iter(world.actors::<Cell>(&objects))[..] else { panic!() };
    assert_eq!((victim.is_valid(&objects), &objects[killer].log[..]), (false, &[7][..]));
    assert_eq!((heir.actor_location(&objects), objects[heir].number), (Some([4.0; 3]), 100));
    world.tick(&mut objects, 1.0);
    assert_eq!(objects[heir].number, 101);
}

#[test]
fn an_actor_moves_itself_with_or_without_a_root() {
    let (mut objects, world, all @ [_, rooted, rider]) = cells();
    for cell in [rooted, rider] {
        cell.add_component::<SceneComponent>(&mut objects, "Root").unwrap();
    }
    rider.attach_to_actor(&mut objects, rooted, AttachRule::KeepWorld).unwrap();
    for &cell in &all[..2] {
        objects[cell].order = Some(|_, commands| {
            commands.set_transform(Transform::IDENTITY.with_scale([2.0; 3])).unwrap();
            commands.set_location([1.0, 2.0, 3.0]).unwrap();
            commands.set_rotation([0.0, 0.0, 1.0, 0.0]).unwrap();
            commands.add_offset([1.0; 3]).unwrap();
            let refused = commands.set_location([f32::NAN; 3]);
            assert!(matches!(refused, Err(WorldError::InvalidTransform { .. })));
        });
    }
    world.tick(&mut objects, 1.0);
    let place = Transform::new([2.0, 3.0, 4.0], [0.0, 0.0, 1.0, 0.0], [2.0; 3]);
    assert_eq!(all.map(|cell| cell.actor_transform(&objects)), [Some(place); 3]);
}

#[test]
fn a_spawn_that_fails_is_logged_and_ticks_are_traced_in_order() {
    let (mut objects, world, [a, slow, c]) = cells();
    slow.change_tick_settings(&mut objects, |tick| tick.interval = 1.5).unwrap();
    objects[a].order =
        Some(|_, commands| commands.spawn::<Cell>(Transform::from_location([f32::NAN; 3])));
    let trace =
        traced(tracing::Level::TRACE, || (0..2).for_each(|_| _ = world.tick(&mut objects, 1.0)));
    assert!(
        trace.contains("a queued spawn did nothing") && trace.contains("not finite"),
        "{trace}"
    );
    let ticks = trace.lines().filter_map(|line| Some(line.split_once("tick object=")?.1));
    let expected = [(a, 1.0), (c, 1.0), (a, 1.0), (c, 1.0), (slow, 2.0)]
        .map(|(cell, delta)| format!("{} delta={delta:?}", objects.path(cell).unwrap()));
    assert_eq!(Vec::from_iter(ticks), expected);
}

#[test]
fn a_panic_costs_only_the_rest_of_its_own_step_and_the_first_ends_the_frame() {
    let (mut objects, world, all @ [commander, writer, reader, sound]) = cells();
    let panic_of_frame = |objects: &mut Objects| {
        let panic = catch_unwind(AssertUnwindSafe(|| world.tick(objects, 1.0))).unwrap_err();
        *panic.downcast::<&str>().unwrap()
    };
    let failing_command: Order = |cell, commands| {
        commands.run(|_| resume_unwind(Box::new("command")));
        note(cell, commands, 1);
    };
    let failing_write: Order = |cell, commands| {
        note(cell, commands, 2);
        resume_unwind(Box::new("write"));
    };
    (objects[commander].watched, objects[writer].watched) = (sound, sound);
    (objects[commander].order, objects[writer].order) =
        (Some(failing_command), Some(failing_write));
    objects[reader].fails_to_read = true;
    assert_eq!(panic_of_frame(&mut objects), "read");
    assert_eq!(
        (numbers(&objects, all), &objects[sound].log[..]),
        ([101, 101, 100, 101], &[1, 2][..])
    );

    (objects[commander].order, objects[writer].order) =
        (Some(failing_command), Some(failing_write));
    objects[reader].fails_to_read = false;
    assert_eq!(panic_of_frame(&mut objects), "write");
    objects[commander].order = Some(failing_command);
    assert_eq!(panic_of_frame(&mut objects), "command");
    assert!(world.tick(&mut objects, 1.0));
}

#[derive(UClass, Default)]
#[uclass(package = "parallel", overrides(ActorHooks))]
struct Heir {
    #[base]
    cell: Cell,
}

#[uoverride]
impl ActorHooks for Heir {
    fn destroyed(_: &mut This<Self>) {}
}

#[derive(UClass, Default)]
#[uclass(package = "parallel", overrides(ActorHooks))]
struct Rebel {
    #[base]
    cell: Cell,
}

#[uoverride]
impl ActorHooks for Rebel {
    fn tick(this: &mut This<Self>, delta: f32) {
        Self::super_tick(this, delta);
        this.log.push(9);
    }
}

#[test]
fn subclasses_inherit_the_parallel_tick_or_override_it_and_call_it_one_by_one() {
    let (mut objects, world, []) = cells();
    let define = |objects: &mut Objects, name: &str, behaviour| {
        let class = ClassDefinition::new(name, Class::of::<Cell>()).behaviour(behaviour);
        objects.define_class(class, |_| Ok(())).unwrap()
    };
    let overriding = || Behaviour::new().hook("tick", |call| call.base().map(drop));
    let plain =
        define(&mut objects, "parallel.Plain", Behaviour::new().hook("destroyed", |_| Ok(())));
    let scripted = define(&mut objects, "parallel.Scripted", overriding());
    let pairs = [Class::of::<Heir>(), plain, Class::of::<Rebel>(), scripted].map(|class| {
        let spawn =
            |()| world.spawn_with(&mut objects, SpawnParams::<Cell>::new().class(class)).unwrap();
        let [first, second] = [(); 2].map(spawn);
        (objects[first].watched, objects[second].watched) = (first, first);
        objects[first].order = Some(|cell, commands| note(cell, commands, 1));
        [first, second]
    });
    world.tick(&mut objects, 1.0);
    // One by one, the second sees what the first has written in this frame.
    let found = pairs.map(|pair| numbers(&objects, pair));
    assert_eq!(found, [[101, 101], [101, 101], [101, 102], [101, 102]]);
    assert_eq!(pairs.map(|[first, _]| objects[first].log.clone()), [&[1][..], &[1], &[1, 9], &[1]]);

    objects.set_behaviour(plain, overriding()).unwrap();
    objects.set_behaviour(scripted, Behaviour::new()).unwrap();
    world.tick(&mut objects, 1.0);
    assert_eq!([1, 3].map(|at| numbers(&objects, pairs[at])), [[102, 103], [102, 102]]);
}

#[derive(UClass, Default)]
#[uclass(package = "parallel", overrides(ComponentHooks))]
struct Link {
    #[base]
    scene: SceneComponent,
    height_seen: f32,
}

#[uoverride(tick = ParallelTick)]
impl ComponentHooks for Link {}

impl ParallelTick for Link {
    type Input = f32;

    fn read(this: &This<Self>, _: f32) -> f32 {
        this.handle().world_transform(this).unwrap().location[2]
    }

    fn write(&mut self, height: f32, delta: f32, _: &mut TickCommands<Self>) {
        self.height_seen = height;
        self.relative_transform.location[2] += delta;
    }
}

#[test]
fn a_component_ticks_after_those_that_it_is_attached_to() {
    let (mut objects, world, [cell]) = cells();
    let links = ["Root", "Tip", "Middle"]
        .map(|name| cell.add_component::<Link>(&mut objects, name).unwrap());
    links[1].attach_to_component(&mut objects, links[2], AttachRule::KeepRelative).unwrap();
    world.tick(&mut objects, 1.0);
    assert_eq!(links.map(|link| objects[link].height_seen), [0.0, 2.0, 1.0]);
}

#[test]
fn readers_hear_of_the_objects_that_have_ticked() {
    let (mut objects, world, all @ [_, slow, _]) = cells();
    slow.change_tick_settings(&mut objects, |tick| tick.interval = 5.0).unwrap();
    let reader = ChangeReader::new(&mut objects);
    world.tick(&mut objects, 1.0);
    let changes = reader.read(&mut objects);
    assert_eq!(
        all.map(|cell| changes.contains(&ObjectChange::Changed(cell.upcast()))),
        [true, false, true]
    );
}

#[test]
fn references_that_are_written_during_marking_count() {
    for moment in 1.. {
        let (mut objects, world, all) = cells::<400>();
        let strays = all.map(|cell| {
            objects[cell].wanted = objects.create::<Object>();
            objects[cell].order = Some(|cell, _| cell.kept = cell.wanted);
            objects[cell].wanted
        });
        let is_marking = |objects: &mut Objects| {
            objects.collect_step(GcBudget::work(300)).is_none() && strays[0].is_valid(objects)
        };
        if !(0..moment).all(|_| is_marking(&mut objects)) {
            return assert!(moment > 2);
        }
        world.begin_frame(&mut objects, 1.0).unwrap();
        world.tick_group(&mut objects, TickGroup::PrePhysics).unwrap();
        while objects.collect_step(GcBudget::work(300)).is_none() {}
        assert!(strays.iter().all(|stray| stray.is_valid(&objects)), "after slice {moment}");
    }
}
