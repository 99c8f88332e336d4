//! Hooks that do their worst, on every path.

use std::cell::{Cell, RefCell};
use std::collections::{BTreeSet, VecDeque};
use std::rc::Rc;

use proptest::prelude::*;
use uclass_actor::WorldPhase;
use uclass_core::GcBudget;

use crate::probe::*;
use crate::trace::traced;

/// Takes a `Victim` and a `Sibling` along one path. The world is playing, and its hooks are hostile.
type Path = fn(&mut Objects, Obj<World>);

fn pair_in(objects: &mut Objects, world: Obj<World>) {
    for name in ["Sibling", "Victim"] {
        let _ = world.spawn_with(objects, named::<Probe>(name));
    }
}

fn level_with_pair(objects: &mut Objects) -> Root<Level> {
    let level = objects.create::<Level>().root(objects);
    for name in ["Victim", "Sibling"] {
        level.handle().place_actor::<Probe>(objects, name, HERE).unwrap();
    }
    level
}

const PATHS: [(&str, Path); 10] = [
    ("spawn and destroy", |objects, world| {
        pair_in(objects, world);
        world.tick(objects, 1.0);
        objects.find::<Actor>("World_0/Level/Victim").map(|it| it.destroy(objects));
    }),
    ("deferred spawn", |objects, world| {
        spawn::<Probe>(objects, world, "Sibling");
        let pending = world.spawn_deferred_with(objects, named::<Probe>("Victim"));
        let _ = pending.and_then(|pending| pending.finish(objects, HERE));
    }),
    ("life span", |objects, world| {
        pair_in(objects, world);
        let victim = objects.find::<Actor>("World_0/Level/Victim");
        assert!(victim.is_none_or(|it| it.set_life_span(objects, 0.5).is_ok()));
    }),
    ("start of play", |objects, _| {
        let world = World::create(objects);
        pair_in(objects, world);
        world.start_play(objects);
        world.tick(objects, 1.0);
    }),
    ("load", |objects, world| {
        let level = level_with_pair(objects);
        world.add_level(objects, level.handle()).unwrap();
    }),
    ("play in editor", |objects, _| {
        let editor = World::create_editor(objects);
        let armed = ARMED.replace(false);
        pair_in(objects, editor);
        ARMED.set(armed);
        let copy = editor.play_in_editor(objects).unwrap();
        copy.tick(objects, 1.0);
        copy.destroy(objects);
    }),
    ("stream out and in", |objects, world| {
        let level = level_with_pair(objects);
        let armed = ARMED.replace(false);
        world.add_level(objects, level.handle()).unwrap();
        ARMED.set(armed);
        drop(world.remove_level(objects, level.handle()).unwrap());
        world.add_level(objects, level.handle()).unwrap();
    }),
    ("travel away", |objects, world| {
        pair_in(objects, world);
        let next = objects.create::<Level>();
        world.travel(objects, next, &[]).unwrap();
    }),
    ("travel there", |objects, world| {
        let kept = spawn::<Probe>(objects, world, "Kept");
        let next = level_with_pair(objects);
        world.travel(objects, next.handle(), &[kept.upcast()]).unwrap();
    }),
    ("quit", |objects, world| {
        pair_in(objects, world);
        world.destroy(objects);
    }),
];

thread_local! {
    static ARMED: Cell<bool> = const { Cell::new(false) };
}

/// Runs a path with one hostile hook, or none, and gives the hooks that the victim got.
fn run_path(
    path: Path,
    hostile: Option<(String, &'static str)>,
) -> BTreeSet<(String, &'static str)> {
    let (mut objects, home) = playing();
    record_events(&mut objects, home);
    let (expect_attack, attacked) = (hostile.is_some(), Rc::new(RefCell::new(None)));
    let victims_hooks = Rc::new(RefCell::new(BTreeSet::new()));
    let (outcome, met) = (Rc::clone(&attacked), Rc::clone(&victims_hooks));
    ARMED.set(true);
    in_hooks(move |objects, hit| {
        if ARMED.get() && hit.name.starts_with("Victim") {
            met.borrow_mut().insert((hit.name.clone(), hit.hook));
        }
        if !hostile.as_ref().is_some_and(|(name, hook)| hit.is(name, hook)) || !ARMED.replace(false)
        {
            return;
        }
        let world = if hit.world.is_valid(objects) { hit.world } else { home };
        let level = objects.outer(hit.actor).unwrap_or_default();
        let sibling = objects.find_subobject::<Actor>(level, "Sibling").unwrap_or_default();
        hit.actor.destroy(objects);
        hit.actor.destroy(objects);
        sibling.destroy(objects);
        let debris = world.spawn_with(objects, named::<Probe>("Debris"));
        *outcome.borrow_mut() = Some((hit.actor, sibling, world.kind(objects), debris));
    });
    path(&mut objects, home);
    for _ in 0..2 {
        home.tick(&mut objects, 1.0);
    }
    objects.collect_garbage();
    if let Some((victim, sibling, ..)) = *attacked.borrow() {
        assert!(!victim.is_valid(&objects) && !sibling.is_valid(&objects));
    }
    audit(objects);

    match attacked.take() {
        // An editor world never plays.
        Some((.., Some(uclass_actor::WorldKind::Editor), _)) => {}
        Some((.., Ok(debris))) => {
            let count = |hook| {
                hits().iter().filter(|it| it.actor == debris.upcast() && it.hook == hook).count()
            };
            let hooks =
                ["post_actor_created", "begin_play", "end_play", "destroyed", "finish_destroy"];
            assert_eq!(hooks.map(count), [1, 3, 3, 1, 3]);
        }
        Some((.., Err(error))) => assert!(matches!(
            error,
            WorldError::TornDown { .. } | WorldError::Object(Error::StaleHandle { .. })
        )),
        None => assert!(!expect_attack),
    }
    victims_hooks.take()
}

#[test]
fn in_every_hook_of_every_path_an_actor_can_destroy_itself_and_a_sibling_and_spawn_debris() {
    let mut covered = BTreeSet::new();
    for (name, path) in PATHS {
        for hook in run_path(path, None) {
            println!("{name}: {hook:?}");
            covered.insert(hook.1);
            run_path(path, Some(hook));
        }
    }
    // All hooks of the three families that take `this` mutably and return nothing, and three events.
    assert_eq!(covered.len(), 6 + 8 + 6 + 3, "{covered:?}");
}

/// What a hook or the host does. The numbers choose among the objects seen so far.
#[derive(Clone, Copy, Debug)]
enum Action {
    Nothing,
    Panic,
    Spawn(usize),
    SpawnCopy(usize),
    SpawnDeferred,
    Finish,
    Duplicate(usize),
    DestroySelf,
    Destroy(usize),
    AddComponent(usize),
    AddPlainComponent(usize),
    RerunConstruction(usize),
    Attach(usize, usize),
    Overwrite(usize),
    Prerequisite(usize, usize),
    TickSettings(usize, usize),
    Timer(usize),
    LifeSpan(usize),
    Tick,
    TickGroup,
    Pause(bool),
    StartPlay,
    NewLevel,
    AddLevel(usize),
    RemoveLevel(usize),
    DestroyLevel(usize),
    Travel(usize),
    PlayInEditor,
    Quit,
    Collect,
    CollectStep,
}

fn action(idleness: u32) -> impl Strategy<Value = Action> {
    use Action::*;
    let any = || 0..64_usize;
    let one = prop::sample::select(vec![
        Spawn as fn(usize) -> Action,
        Spawn,
        Spawn,
        SpawnCopy,
        Duplicate,
        Destroy,
        Destroy,
        AddComponent,
        AddPlainComponent,
        RerunConstruction,
        Overwrite,
        Timer,
        LifeSpan,
        AddLevel,
        RemoveLevel,
        DestroyLevel,
        Travel,
    ]);
    let two = prop::sample::select(vec![Attach as fn(_, _) -> _, Prerequisite, TickSettings]);
    let plain = prop::sample::select(vec![
        Panic,
        Panic,
        SpawnDeferred,
        Finish,
        DestroySelf,
        DestroySelf,
        Tick,
        Tick,
        Tick,
        TickGroup,
        Pause(true),
        Pause(false),
        StartPlay,
        StartPlay,
        NewLevel,
        NewLevel,
        Collect,
        CollectStep,
    ]);
    prop_oneof![
        idleness => Just(Nothing),
        32 => (one, any()).prop_map(|(action, a)| action(a)),
        10 => (two, any(), any()).prop_map(|(action, a, b)| action(a, b)),
        36 => plain,
        1 => Just(PlayInEditor),
        1 => Just(Quit),
    ]
}

#[derive(Default)]
struct Chaos {
    in_hooks: RefCell<VecDeque<Action>>,
    worlds: RefCell<Vec<Obj<World>>>,
    levels: RefCell<Vec<Root<Level>>>,
    seen: RefCell<Vec<Obj>>,
    pending: RefCell<Vec<PendingSpawn<Probe>>>,
}

impl Chaos {
    /// One of the live objects of class `T` that have had a hook, or null.
    fn pick<T: UClass>(&self, objects: &Objects, number: usize) -> Obj<T> {
        let all: Vec<_> = self.seen.borrow().iter().filter_map(|it| it.cast(objects)).collect();
        all.get(number % all.len().max(1)).copied().unwrap_or_default()
    }

    fn level(&self, number: usize) -> Obj<Level> {
        let levels = self.levels.borrow();
        levels.get(number % levels.len().max(1)).map(Root::handle).unwrap_or_default()
    }

    fn new_level(&self, objects: &mut Objects) -> Obj<Level> {
        let level = objects.create::<Level>();
        self.levels.borrow_mut().push(level.root(objects));
        for name in ["A", "B"] {
            let _ = level.place_actor::<Probe>(objects, name, HERE);
        }
        level
    }

    /// Any error is a fine answer here: what counts is the state that is left.
    fn act(&self, objects: &mut Objects, world: Obj<World>, own: Obj, action: Action) {
        let actor = |objects: &Objects, number| self.pick::<Probe>(objects, number);
        let new = SpawnParams::<Probe>::new;
        match action {
            Action::Nothing => {}
            Action::Panic => fail(),
            Action::Spawn(a) => drop(world.spawn_with(objects, new().owner(actor(objects, a)))),
            Action::SpawnCopy(a) => {
                drop(world.spawn_with(objects, new().template(actor(objects, a))))
            }
            Action::SpawnDeferred => {
                let pending = world.spawn_deferred(objects, HERE);
                self.pending.borrow_mut().extend(pending);
            }
            Action::Finish => {
                let pending = self.pending.borrow_mut().pop();
                drop(pending.map(|pending| pending.finish(objects, at(1.0, 0.0, 0.0))));
            }
            Action::Duplicate(a) => {
                let copy = objects.duplicate(actor(objects, a));
                drop(copy.map(|copy| world.add_actor(objects, copy)));
            }
            Action::DestroySelf => _ = own.destroy(objects),
            Action::Destroy(a) => _ = self.pick::<Object>(objects, a).destroy(objects),
            Action::AddComponent(a) => {
                let target = own.cast(objects).unwrap_or(actor(objects, a));
                drop(target.add_component_with::<Part>(objects, NewObject::new(), |_| {}));
            }
            Action::AddPlainComponent(a) => {
                let new = NewObject::<SceneComponent>::new();
                let added = actor(objects, a).add_component_with(objects, new, |_| {});
                self.seen.borrow_mut().extend(added.map(Obj::upcast));
            }
            Action::RerunConstruction(a) => drop(actor(objects, a).rerun_construction(objects)),
            Action::Attach(a, b) => {
                let [child, parent] = [a, b].map(|it| self.pick::<SceneComponent>(objects, it));
                drop(child.attach_to_component(objects, parent, AttachRule::KeepWorld));
            }
            Action::Overwrite(a) => {
                _ = actor(objects, a).get_mut(objects).map(std::mem::take);
                _ = self.pick::<Part>(objects, a).get_mut(objects).map(std::mem::take);
            }
            Action::Prerequisite(a, b) => {
                let earlier = self.pick::<Object>(objects, b);
                drop(actor(objects, a).add_tick_prerequisite(objects, earlier));
                drop(self.pick::<Part>(objects, a).add_tick_prerequisite(objects, earlier));
            }
            Action::TickSettings(a, b) => {
                drop(actor(objects, a).change_tick_settings(objects, |it| {
                    it.enabled = b % 3 != 0;
                    it.group = [TickGroup::PrePhysics, TickGroup::PostUpdateWork][b % 2];
                }))
            }
            Action::Timer(a) => {
                let destroy = |this: &mut This<Object>| _ = this.handle().destroy(this);
                drop(world.set_timer(objects, self.pick::<Object>(objects, a), 1.5, destroy));
            }
            Action::LifeSpan(a) => drop(actor(objects, a).set_life_span(objects, 1.0)),
            Action::Tick => _ = world.tick(objects, 1.0),
            Action::TickGroup => {
                drop(world.begin_frame(objects, 1.0));
                drop(world.tick_group(objects, TickGroup::PrePhysics));
            }
            Action::Pause(paused) => drop(world.set_paused(objects, paused)),
            Action::StartPlay => _ = world.start_play(objects),
            Action::NewLevel => {
                let level = self.new_level(objects);
                drop(world.add_level(objects, level));
            }
            Action::AddLevel(a) => drop(world.add_level(objects, self.level(a))),
            Action::RemoveLevel(a) => drop(world.remove_level(objects, self.level(a))),
            Action::DestroyLevel(a) => _ = self.level(a).destroy(objects),
            Action::Travel(a) => {
                let level = self.new_level(objects);
                let keep: Vec<_> = world.actors::<Actor>(objects).step_by(a % 3 + 1).collect();
                drop(world.travel(objects, level, &keep));
            }
            Action::PlayInEditor => {
                let copy = world.play_in_editor(objects);
                self.worlds.borrow_mut().extend(copy);
            }
            Action::Quit => _ = world.destroy(objects),
            Action::Collect => drop(objects.collect_garbage()),
            Action::CollectStep => drop(objects.collect_step(GcBudget::work(20))),
        }
    }

    /// The newest world that is left, or a new one.
    fn world(&self, objects: &mut Objects) -> Obj<World> {
        let newest = self.worlds.borrow().iter().copied().rfind(|world| world.is_valid(objects));
        newest.unwrap_or_else(|| {
            let world = World::create(objects);
            record_events(objects, world);
            self.worlds.borrow_mut().push(world);
            world
        })
    }
}

/// Between operations, all finished actors of a playing world are in play, and none of another.
fn check_at_rest(objects: &Objects, world: Obj<World>) {
    let is_playing = world.phase(objects) == Some(WorldPhase::Playing);
    for actor in world.actors::<Actor>(objects) {
        let status = actor.actor_status(objects).unwrap();
        assert!(!status.is_being_destroyed, "{:?}", objects.path(actor));
        assert_eq!(
            status.is_playing,
            is_playing && status.is_finished,
            "{:?}",
            objects.path(actor)
        );
        for part in actor.components::<Component>(objects) {
            assert_eq!(
                part.is_component_playing(objects),
                status.is_playing,
                "{:?}",
                objects.path(part)
            );
        }
    }
}

/// Plays the actions out, and gives the log.
fn play(from_host: &[Action], from_hooks: &[Action]) -> Vec<String> {
    let (mut objects, _) = loaded();
    let chaos = Rc::new(Chaos::default());
    chaos.in_hooks.borrow_mut().extend(from_hooks);
    let shared = Rc::clone(&chaos);
    in_hooks(move |objects, hit| {
        if hit.hook == "post_init_properties" {
            shared.seen.borrow_mut().push(hit.object);
        }
        let Some(action) = shared.in_hooks.borrow_mut().pop_front() else { return };
        let last = shared.worlds.borrow().last().copied().unwrap_or_default();
        shared.act(objects, if hit.world.is_null() { last } else { hit.world }, hit.object, action);
    });
    for &action in from_host {
        let world = chaos.world(&mut objects);
        fails(|| chaos.act(&mut objects, world, Obj::null(), action));
        chaos.worlds.borrow().iter().for_each(|&world| check_at_rest(&objects, world));
    }
    audit(objects);
    log()
}

proptest! {
    #![proptest_config(config(400))]

    #[test]
    fn hooks_pair_up_and_keep_their_order_whatever_hooks_do(
        from_host in prop::collection::vec(action(1), 5..40),
        from_hooks in prop::collection::vec(action(250), 0..600),
    ) {
        play(&from_host, &from_hooks);
    }
}

proptest! {
    #![proptest_config(config(30))]

    /// Each store has its own salt, and each hash map its own seed.
    #[test]
    fn the_same_inputs_give_the_same_trace(
        from_host in prop::collection::vec(action(1), 30),
        from_hooks in prop::collection::vec(action(250), 400),
    ) {
        let from_host = [&[Action::StartPlay, Action::NewLevel], &from_host[..]].concat();
        let run = || {
            let mut log = Vec::new();
            (traced(tracing::Level::TRACE, || log = play(&from_host, &from_hooks)), log)
        };
        let first = run();
        prop_assert!(first.0.contains("start_play"));
        prop_assert_eq!(first, run());
    }
}
