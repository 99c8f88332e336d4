//! Classes that record every hook, and let a test run code inside any of them.

use std::cell::{Cell, RefCell};
use std::collections::HashMap;
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::rc::Rc;

use uclass_actor::persist::{self, Resumption, Snapshot};
pub use uclass_actor::prelude::*;
pub use uclass_core::Error;
pub use uclass_core::prelude::*;

pub const HERE: Transform = Transform::IDENTITY;

/// An actor with the root `Body`, and `Arm` attached to that.
#[derive(UClass, Default)]
#[uclass(overrides(ObjectHooks, ActorHooks))]
pub struct Probe {
    #[base]
    pub actor: Actor,
    pub body: Obj<Part>,
    pub arm: Obj<Part>,
    #[uproperty(expose_on_spawn)]
    pub power: u32,
    pub friend: Obj<Probe>,
}

impl Construct for Probe {
    fn construct(&mut self, init: &mut ObjectInitializer<Self>) {
        self.body = init.create_default_subobject("Body");
        self.arm = init.create_default_subobject("Arm");
        init[self.arm].setup_attachment(self.body);
    }
}

/// A [`Probe`] without components.
#[derive(UClass, Default)]
#[uclass(overrides(ObjectHooks, ActorHooks))]
pub struct Dot {
    #[base]
    pub actor: Actor,
}

#[derive(UClass, Default)]
#[uclass(overrides(ObjectHooks, ComponentHooks))]
pub struct Part {
    #[base]
    pub scene: SceneComponent,
    pub level: u32,
    pub size: u32,
    pub partner: Obj<Part>,
}

macro_rules! record {
    ($class:ident: $family:ident { $($hook:ident)* } $($rest:tt)*) => {
        #[uoverride]
        impl ObjectHooks for $class {
            fn post_init_properties(this: &mut This<Self>) { hit(this, "post_init_properties", None) }
            fn post_duplicate(this: &mut This<Self>) { hit(this, "post_duplicate", None) }
            fn post_load_subobjects(this: &mut This<Self>) { hit(this, "post_load_subobjects", None) }
            fn post_load(this: &mut This<Self>) { hit(this, "post_load", None) }
            fn begin_destroy(this: &mut This<Self>) { hit(this, "begin_destroy", None) }
            fn finish_destroy(this: &mut This<Self>) { hit(this, "finish_destroy", None) }
        }

        #[uoverride]
        impl $family for $class {
            $(fn $hook(this: &mut This<Self>) { hit(this, stringify!($hook), None) })*
            fn tick(this: &mut This<Self>, delta: f32) { hit(this, "tick", Some(delta.to_string())) }
            fn end_play(this: &mut This<Self>, reason: EndPlayReason) {
                hit(this, "end_play", Some(format!("{reason:?}")))
            }
        }
    };
}

record!(Probe: ActorHooks {
    post_actor_created on_construction pre_initialize_components post_initialize_components
    begin_play destroyed
});
record!(Dot: ActorHooks {
    post_actor_created on_construction pre_initialize_components post_initialize_components
    begin_play destroyed
});
record!(Part: ComponentHooks {
    on_component_created on_register initialize_component begin_play uninitialize_component
    on_unregister on_component_destroyed
});

/// One call of a hook or of a listener.
#[derive(Clone, Debug)]
pub struct Hit {
    pub object: Obj,
    /// The object's path below its level, such as `Hero/Arm`.
    pub name: String,
    pub hook: &'static str,
    /// The object, or the actor that it is part of.
    pub actor: Obj<Actor>,
    pub world: Obj<World>,
    detail: Option<String>,
}

impl Hit {
    pub fn is(&self, name: &str, hook: &str) -> bool {
        self.name == name && self.hook == hook
    }

    pub fn is_on_actor(&self) -> bool {
        self.object == self.actor.upcast()
    }

    fn text(&self) -> String {
        let detail = self.detail.as_ref().map_or(String::new(), |it| format!("({it})"));
        format!("{} {}{detail}", self.name, self.hook)
    }
}

type Script = Rc<dyn Fn(&mut Objects, &Hit)>;

thread_local! {
    static HITS: RefCell<Vec<Hit>> = const { RefCell::new(Vec::new()) };
    /// How many of them `log` has given out.
    static READ: Cell<usize> = const { Cell::new(0) };
    static SCRIPT: RefCell<Option<Script>> = const { RefCell::new(None) };
}

fn hit<T: IsA<Object>>(this: &mut This<T>, hook: &'static str, detail: Option<String>) {
    let (object, world) = (this.handle().upcast(), this.world());
    record(this.objects_mut(), object, world, hook, detail);
}

fn record(
    objects: &mut Objects,
    object: Obj,
    world: Obj<World>,
    hook: &'static str,
    detail: Option<String>,
) {
    let own = object.cast::<Actor>(objects);
    let actor = own.or_else(|| Some(object.cast::<Component>(objects)?.owning_actor(objects)));
    let (name, actor) = match (objects.name(object), actor) {
        (Some(name), Some(actor)) => match objects.name(actor).filter(|_| own.is_none()) {
            Some(owner) => (format!("{owner}/{name}"), actor),
            None => (name.to_string(), actor),
        },
        // Its handle is stale by the time of its teardown.
        _ => HITS.with_borrow(|hits| {
            let earlier = hits.iter().rfind(|hit| hit.object == object);
            earlier.map_or(("?".into(), Obj::null()), |hit| (hit.name.clone(), hit.actor))
        }),
    };
    let hit = Hit { object, name, hook, actor, world, detail };
    HITS.with_borrow_mut(|hits| hits.push(hit.clone()));
    if let Some(script) = SCRIPT.with_borrow(Clone::clone) {
        script(objects, &hit);
    }
}

/// Records the world's events like hooks.
pub fn record_events(objects: &mut Objects, world: Obj<World>) {
    for (event, name) in [
        (WorldEvent::ActorPreSpawn, "actor_pre_spawn"),
        (WorldEvent::ActorSpawned, "actor_spawned"),
        (WorldEvent::ActorDestroyed, "actor_destroyed"),
    ] {
        let listener = move |objects: &mut Objects, actor: Obj<Actor>| {
            record(objects, actor.upcast(), world, name, None);
        };
        world.listen(objects, event, listener).unwrap();
    }
}

/// Runs `script` inside every recorded hook, in place of any earlier script.
pub fn in_hooks(script: impl Fn(&mut Objects, &Hit) + 'static) {
    SCRIPT.set(Some(Rc::new(script)));
}

/// Runs `script` inside each `hook` of the object called `name`.
pub fn in_hook(
    name: &'static str,
    hook: &'static str,
    script: impl Fn(&mut Objects, &Hit) + 'static,
) {
    in_hooks(move |objects, hit| {
        if hit.is(name, hook) {
            script(objects, hit);
        }
    });
}

/// Adds a line of the test's own to the log.
pub fn mark(text: impl Into<String>) {
    let (object, actor, world) = Default::default();
    let hit = Hit { object, name: text.into(), hook: "mark", actor, world, detail: None };
    HITS.with_borrow_mut(|hits| hits.push(hit));
}

pub fn hits() -> Vec<Hit> {
    HITS.with_borrow(Clone::clone)
}

fn unread() -> Vec<Hit> {
    HITS.with_borrow(|hits| hits[READ.replace(hits.len())..].to_vec())
}

/// What has happened since the last call.
pub fn log() -> Vec<String> {
    unread().iter().map(Hit::text).collect()
}

/// As [`log`], with only these hooks.
pub fn log_of(hooks: &[&str]) -> Vec<String> {
    unread().iter().filter(|hit| hooks.contains(&hit.hook)).map(Hit::text).collect()
}

/// A new store with a world that has not started, and an empty log.
pub fn loaded() -> (Box<Objects>, Obj<World>) {
    SCRIPT.set(None);
    HITS.take();
    READ.set(0);
    let mut objects = Objects::new();
    let world = World::create(&mut objects);
    (objects, world)
}

pub fn playing() -> (Box<Objects>, Obj<World>) {
    let (mut objects, world) = loaded();
    assert!(world.start_play(&mut objects));
    (objects, world)
}

pub fn named<T: IsA<Actor>>(name: &str) -> SpawnParams<T> {
    SpawnParams::new().name(name)
}

pub fn spawn<T: IsA<Actor>>(objects: &mut Objects, world: Obj<World>, name: &str) -> Obj<T> {
    world.spawn_with(objects, named(name)).unwrap()
}

/// A level outside any world, with a `T` for each name.
pub fn level_of<T: IsA<Actor>>(objects: &mut Objects, names: &[&str]) -> Obj<Level> {
    let level = objects.create::<Level>();
    for name in names {
        level.place_actor::<T>(objects, *name, HERE).unwrap();
    }
    level
}

/// `root` and all inside it, outers first.
pub fn tree(objects: &Objects, root: Obj<impl IsA<Object>>) -> Vec<Obj> {
    let inner = objects.subobjects(root).flat_map(|inner| tree(objects, inner));
    std::iter::once(root.upcast()).chain(inner).collect()
}

/// Restores `snapshot` into the objects that the world has now, to which `write` gives the saved values.
pub fn restore_in_place(
    objects: &mut Objects,
    world: Obj<World>,
    snapshot: Snapshot,
    write: impl FnOnce(&mut Objects),
) {
    let report = persist::restore(objects, world, |objects| {
        write(objects);
        Resumption { snapshot, made: tree(objects, world), ..Resumption::default() }
    });
    assert_eq!(report.unwrap().warnings, [""; 0]);
}

pub fn names<T: UClass>(objects: &Objects, handles: impl Iterator<Item = Obj<T>>) -> Vec<String> {
    handles.map(|handle| objects.name(handle).unwrap().to_string()).collect()
}

pub fn at(x: f32, y: f32, z: f32) -> Transform {
    Transform::from_location([x, y, z])
}

#[track_caller]
pub fn assert_near(actual: Option<Transform>, expected: Transform) {
    let (actual, expected) = (actual.unwrap().to_matrix(), expected.to_matrix());
    let mut pairs = actual.as_flattened().iter().zip(expected.as_flattened());
    assert!(pairs.all(|(a, b)| (a - b).abs() < 1e-3), "{actual:?} is not {expected:?}");
}

struct Planned;

/// Panics without a message on the terminal.
pub fn fail() -> ! {
    resume_unwind(Box::new(Planned))
}

/// Whether `work` ended in [`fail`]. Any other panic fails the test.
pub fn fails<R>(work: impl FnOnce() -> R) -> bool {
    match catch_unwind(AssertUnwindSafe(work)) {
        Ok(_) => false,
        Err(panic) if panic.is::<Planned>() => true,
        Err(panic) => resume_unwind(panic),
    }
}

/// Where one object stands, going by its hooks alone.
#[derive(Debug, Default)]
struct Life {
    seen: Vec<&'static str>,
    created: bool,
    registered: bool,
    pre_initialized: bool,
    initialized: bool,
    playing: bool,
    gone: bool,
}

impl Life {
    /// Tells whether `hit` may come now.
    fn take(&mut self, hit: &Hit) -> bool {
        use std::mem::replace;
        let had = |hook| self.seen.contains(&hook);
        let first = !had(hit.hook);
        let allowed = match hit.hook {
            "begin_destroy" => return self.note(hit, first && !self.playing && !self.registered),
            "finish_destroy" => return self.note(hit, first && had("begin_destroy")),
            "actor_destroyed" => return self.note(hit, first && had("destroyed")),
            "post_init_properties" | "post_duplicate" | "actor_pre_spawn" => first,
            "post_load_subobjects" | "post_load" => first && !had("post_actor_created"),
            "post_actor_created" => first && !had("post_load") && !had("on_construction"),
            "on_construction" => true,
            "actor_spawned" => first && had("on_construction") && !had("begin_play"),
            "pre_initialize_components" => {
                !self.playing && {
                    self.pre_initialized = true;
                    true
                }
            }
            "post_initialize_components" => {
                self.initialized = true;
                replace(&mut self.pre_initialized, false) && !self.playing
            }
            "on_component_created" => {
                first && !self.registered && !replace(&mut self.created, true)
            }
            "on_register" => !replace(&mut self.registered, true),
            "initialize_component" => self.registered && !replace(&mut self.initialized, true),
            "begin_play" => self.initialized && !replace(&mut self.playing, true),
            "tick" => self.playing,
            "end_play" => {
                self.initialized &= !hit.is_on_actor();
                replace(&mut self.playing, false)
            }
            "uninitialize_component" => !self.playing && replace(&mut self.initialized, false),
            "on_unregister" => !self.initialized && replace(&mut self.registered, false),
            "on_component_destroyed" => !self.registered && replace(&mut self.created, false),
            "destroyed" => !self.playing,
            other => panic!("unknown hook {other}"),
        };
        let was_gone = self.gone || had("begin_destroy");
        self.gone |= matches!(hit.hook, "destroyed" | "on_component_destroyed");
        self.note(hit, allowed && !was_gone)
    }

    fn note(&mut self, hit: &Hit, allowed: bool) -> bool {
        self.seen.push(hit.hook);
        allowed
    }
}

/// Drops the store, and checks that every object's hooks came in order and paired up.
#[track_caller]
pub fn audit(objects: Box<Objects>) {
    fails(|| drop(objects));
    let mut lives = HashMap::<Obj, Life>::new();
    for hit in hits().iter().filter(|hit| hit.hook != "mark") {
        let life = lives.entry(hit.object).or_default();
        assert!(life.take(hit), "`{}` is out of turn: {life:?}", hit.text());
    }
    for life in lives.values() {
        assert!(!life.playing && !life.registered, "a start has no end: {life:?}");
        assert!(life.seen.contains(&"finish_destroy"), "no teardown: {life:?}");
        // An object of a level that is in no world is just dropped.
        assert!(!life.created || life.seen.contains(&"on_unregister"), "never destroyed: {life:?}");
    }
}

pub fn config(cases: u32) -> proptest::test_runner::Config {
    let cases = std::env::var("PROPTEST_CASES").map_or(cases, |cases| cases.parse().unwrap());
    proptest::test_runner::Config {
        cases,
        rng_seed: proptest::test_runner::RngSeed::Fixed(4),
        failure_persistence: None,
        ..Default::default()
    }
}
