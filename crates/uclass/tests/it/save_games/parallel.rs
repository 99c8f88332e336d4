//! Parallel ticks go on the same after a restore, which puts the objects elsewhere in memory.

use uclass::{SingleThread, ThreadPool};

use super::*;

struct Scoped;

impl ThreadPool for Scoped {
    fn threads(&self) -> usize {
        3
    }

    fn run(&self, count: usize, work: &(dyn Fn() + Sync)) {
        std::thread::scope(|scope| (0..count).for_each(|_| _ = scope.spawn(work)));
    }
}

#[derive(UClass, Default)]
#[uclass(package = "parallel", overrides(ActorHooks))]
struct Spore {
    #[base]
    actor: Actor,
    state: u32,
    parent: Obj<Spore>,
}

fn mix(state: u32, more: u32) -> u32 {
    (state.rotate_left(7) ^ more).wrapping_mul(0x9E37_79B9).rotate_left(13)
}

fn sow(objects: &mut Objects, world: Obj<World>, state: u32, parent: Obj<Spore>) -> Obj<Spore> {
    let spore = world.spawn::<Spore>(objects, HERE).unwrap();
    (objects[spore].state, objects[spore].parent) = (state, parent);
    spore
}

#[uoverride(tick = ParallelTick)]
impl ActorHooks for Spore {}

impl ParallelTick for Spore {
    type Input = u32;

    fn read(this: &This<Self>, delta: f32) -> u32 {
        mix(this.parent.get(this).map_or(0, |parent| parent.state), delta.to_bits())
    }

    fn write(&mut self, seen: u32, delta: f32, commands: &mut TickCommands<Self>) {
        self.state = mix(self.state, seen);
        let (state, own, parent, world) =
            (self.state, commands.handle(), self.parent, commands.world());
        commands.call(parent, move |this| this.state = mix(this.state, state));
        commands.add_offset([delta, 0.0, 0.0]).unwrap();
        match state % 12 {
            0 => commands.destroy(own),
            1 => commands.run(move |objects| _ = sow(objects, world, state, parent)),
            2 => commands.call(own, move |this| {
                let interval = (state % 5) as f32 / 10.0;
                Actor::change_tick_settings(this, |tick| tick.interval = interval).unwrap();
            }),
            3 => commands.run(move |objects| _ = own.add_tick_prerequisite(objects, parent)),
            _ => {}
        }
    }
}

fn play(objects: &mut Objects, world: Obj<World>) -> Vec<(u32, Option<[f32; 3]>)> {
    world.tick(objects, 0.125);
    objects.collect_garbage();
    let spores = world.actors::<Spore>(objects);
    spores.map(|spore| (objects[spore].state, spore.actor_location(objects))).collect()
}

#[test]
fn a_game_saved_on_one_thread_goes_on_the_same_on_several() {
    let files = files(&[]);
    let (mut objects, world) = empty(&files);
    objects.set_thread_pool(SingleThread);
    world.start_play(&mut objects);
    let mut spores = vec![Obj::null()];
    (0..60).for_each(|at| spores.push(sow(&mut objects, world, at, spores[at as usize / 6])));
    let frames = Vec::from_iter((0..16).map(|frame| {
        assert_eq!(world.save_game(&objects, format!("{frame}.ucb")).unwrap(), []);
        play(&mut objects, world)
    }));
    assert!(frames.iter().all(|spores| spores.len() > 20));

    for from in (0..frames.len()).step_by(3) {
        let (mut objects, world) = empty(&files);
        objects.set_thread_pool(Scoped);
        assert_eq!(world.restore_game(&mut objects, format!("{from}.ucb")).unwrap(), []);
        for (frame, expected) in frames.iter().enumerate().skip(from) {
            assert_eq!(play(&mut objects, world), *expected, "frame {frame}, restored at {from}");
        }
    }
}
