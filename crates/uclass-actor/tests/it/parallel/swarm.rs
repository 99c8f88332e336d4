//! Random games, in which every number depends on the order of all that came before.

use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use super::*;

#[derive(UClass, Default)]
#[uclass(package = "parallel", overrides(ActorHooks))]
struct Bee {
    #[base]
    actor: Actor,
    state: u64,
    friend: Obj<Bee>,
    trail: Vec<u64>,
}

#[derive(UClass, Default)]
#[uclass(package = "parallel")]
struct Drone {
    #[base]
    bee: Bee,
}

impl Construct for Drone {
    fn construct(&mut self, init: &mut ObjectInitializer<Self>) {
        init.create_default_subobject::<Link>("Body");
    }
}

fn mix(state: u64, more: u64) -> u64 {
    (state.rotate_left(23) ^ more).wrapping_mul(0x9E37_79B9_7F4A_7C15).rotate_left(31)
}

fn hatch(objects: &mut Objects, world: Obj<World>, state: u64, friend: Obj<Bee>) -> Obj<Bee> {
    let class = [Class::of::<Bee>(), Class::of::<Drone>()][state as usize % 2];
    let bee = world.spawn_with(objects, SpawnParams::<Bee>::new().class(class)).unwrap();
    (objects[bee].state, objects[bee].friend) = (state, friend);
    bee
}

#[uoverride(tick = ParallelTick)]
impl ActorHooks for Bee {}

impl ParallelTick for Bee {
    type Input = u64;

    fn read(this: &This<Self>, delta: f32) -> u64 {
        let place = this.friend.actor_location(this).unwrap_or_default();
        let state = this.friend.get(this).map_or(1, |friend| friend.state);
        place.into_iter().chain([delta]).map(|part| part.to_bits().into()).fold(state, mix)
    }

    fn write(&mut self, seen: u64, delta: f32, commands: &mut TickCommands<Self>) {
        self.state = mix(self.state, seen);
        self.trail.push(self.state);
        let (state, own, friend, world) =
            (self.state, commands.handle(), self.friend, commands.world());
        let dice = state >> 8;
        match state % 24 {
            0 => commands.destroy(friend),
            1 | 2 => commands.run(move |objects| _ = hatch(objects, world, dice, own)),
            3..=6 => commands.add_offset([delta, (dice % 5) as f32, 0.0]).unwrap(),
            7..=12 => commands.call(friend, move |this| this.state = mix(this.state, state)),
            13 => commands.call(friend, move |this| this.friend = own),
            14 => commands.run(move |objects| _ = own.add_tick_prerequisite(objects, friend)),
            15 => commands.run(move |objects| {
                let groups = [TickGroup::PrePhysics, TickGroup::PostUpdateWork];
                _ = own.change_tick_settings(objects, |tick| {
                    (tick.interval, tick.while_paused) = ((dice % 3) as f32 / 8.0, dice % 5 < 2);
                    tick.group = groups[dice as usize % 2];
                });
            }),
            16 if dice.is_multiple_of(8) => resume_unwind(Box::new(state)),
            _ => {}
        }
    }
}

/// All that can be seen after each frame.
fn play(threads: usize, bees: &[u64], frames: &[(f32, bool)]) -> Vec<String> {
    let (mut objects, world) = World::for_test();
    objects.set_thread_pool(Scoped(threads));
    let mut all = Vec::new();
    for &state in bees {
        let friend = all.get((state >> 8) as usize % (all.len() + 1)).copied().unwrap_or_default();
        all.push(hatch(&mut objects, world, state, friend));
    }
    let (reader, mut seen) = (ChangeReader::new(&mut objects), Vec::new());
    for &(delta, is_paused) in frames {
        world.set_paused(&mut objects, is_paused).unwrap();
        let panic = catch_unwind(AssertUnwindSafe(|| world.tick(&mut objects, delta))).err();
        objects.collect_step(GcBudget::work(500));
        let panic = panic.map(|panic| *panic.downcast::<u64>().unwrap());
        seen.push(format!("{panic:?}, {} changes", reader.read(&mut objects).len()));
        seen.extend(world.actors::<Bee>(&objects).map(|bee| {
            let (name, Bee { state, trail, .. }) = (objects.name(bee), &objects[bee]);
            format!("{name:?} {state} {} {:?}", trail.len(), bee.actor_location(&objects))
        }));
    }
    seen
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 16, rng_seed: RngSeed::Fixed(19), ..Default::default() })]

    #[test]
    fn one_thread_plays_the_same_game_as_several(
        bees in prop::collection::vec(any::<u64>(), 1..300),
        frames in prop::collection::vec((0.01_f32..0.2, prop::bool::weighted(0.15)), 1..12),
        threads in 2_usize..6,
    ) {
        prop_assert_eq!(play(1, &bees, &frames), play(threads, &bees, &frames));
    }
}
