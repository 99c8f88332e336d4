//! Random games over several levels go on the same from each of their saves.

use uclass::Travel;

use super::*;

const STEPS: usize = 36;
const CELLS: [&str; 4] = ["west.toml", "east.toml", "room.toml", "room.toml"];

fn game_files() -> MemoryFiles {
    let critter = |name: &str, values: &str| {
        format!("objects.{name} = {{ class = 'Critter', values = {{ {values} }} }}\n")
    };
    let friend = |name: &str, file: &str| format!("friend = {{ ref = '{name}', file = '{file}' }}");
    let level = |critters: &[String]| format!("root.class = 'Level'\n{}", critters.concat());
    let map = level(&[critter("Hero", &friend("Wolf", "west.toml")), critter("Mule", "gold = 5")]);
    let west =
        [critter("Wolf", &friend("Owl", "east.toml")), critter("Cub", "friend.ref = 'Wolf'")];
    let east = [critter("Owl", &friend("Hero", "map.toml")), critter("Hen", "has_pet = true")];
    let room = [critter("Cat", "friend.ref = 'Rat', has_pet = true"), critter("Rat", "gold = 9")];
    files(&[
        ("map.toml", &map),
        ("town.toml", &level(&[critter("Mayor", &friend("Hen", "east.toml"))])),
        ("west.toml", &level(&west)),
        // It names no class for its root, as a level need not.
        ("east.toml", &east.concat()),
        ("room.toml", &level(&room)),
    ])
}

#[derive(UClass, Default)]
struct Diary {
    #[uproperty(transient)]
    lines: Vec<String>,
}

/// Made with `create`, and so in no level.
#[derive(UClass, Default)]
struct Trinket {
    maker: Obj<Actor>,
}

#[derive(UClass, Default)]
#[uclass(overrides(ActorHooks))]
struct Critter {
    #[base]
    actor: Actor,
    gold: u32,
    friend: Obj<Actor>,
    seen: Weak<Actor>,
    called: Event<u32>,
    alarm: TimerHandle,
    trinkets: Vec<Obj<Trinket>>,
    has_pet: bool,
    pet: Obj<Actor>,
    /// Start-up makes it again, and it must be the saved one.
    #[uproperty(transient)]
    same_pet: Obj<Actor>,
}

impl Construct for Critter {
    fn construct(&mut self, init: &mut ObjectInitializer<Self>) {
        init.create_default_subobject::<SceneComponent>("Body");
    }
}

#[uoverride]
impl ActorHooks for Critter {
    fn begin_play(this: &mut This<Self>) {
        let (world, me) = (this.world(), this.handle());
        this.gold += 100;
        me.add_component::<Component>(this, "Voice").unwrap();
        world.set_repeating_timer(this, me, 0.7, |this| this.gold += 1).unwrap();
        if this.has_pet {
            this.pet = world.spawn_with(this, SpawnParams::<Actor>::new().owner(me)).unwrap();
            this.same_pet = this.pet;
        }
    }

    fn tick(this: &mut This<Self>, _: f32) {
        let (diary, line) =
            (this.world().singleton::<Diary>(this).unwrap(), path(this.objects(), this.handle()));
        this[diary].lines.push(line);
    }
}

#[umethods]
impl Critter {
    #[ufunction]
    fn hear(this: &mut This<Self>, coins: u32) {
        this.gold += coins;
    }

    #[ufunction]
    fn wake(this: &mut This<Self>) {
        this.gold *= 2;
        this.gold %= 1000;
    }
}

/// From the world, or `-` for an object that is not there.
fn path(objects: &Objects, object: Obj<impl UClass>) -> String {
    let path = objects.path(object).unwrap_or_default();
    path.split_once('/').map_or("-", |(_, inside)| inside).into()
}

/// All that can be seen of the world.
fn facts(objects: &mut Objects, world: Obj<World>) -> Vec<String> {
    let diary = world.singleton::<Diary>(objects).unwrap();
    let mut facts =
        vec![format!("{} {:?}", world.time(objects), std::mem::take(&mut objects[diary].lines))];
    facts.extend(world.levels(objects).map(|level| path(objects, level)));
    for actor in world.actors::<Actor>(objects) {
        let place = actor.actor_transform(objects).unwrap().location;
        let parent = path(objects, actor.attach_parent_actor(objects).unwrap_or_default());
        let times = (
            actor.actor_status(objects).unwrap().creation_time,
            actor.remaining_life_span(objects),
        );
        facts.push(format!("{} at {place:?} on {parent} {times:?}", path(objects, actor)));
        if let Some(critter) = actor.cast::<Critter>(objects).map(|critter| &objects[critter]) {
            let others =
                [critter.friend, critter.seen.upgrade(objects).unwrap_or_default(), critter.pet];
            let (others, alarm) = (
                others.map(|other| path(objects, other)),
                world.remaining_time(objects, critter.alarm),
            );
            // Start-up cannot be given a pet whose level is away, and makes one that does not last.
            assert!(
                critter.same_pet == critter.pet
                    || !(critter.pet.is_valid(objects) && critter.same_pet.is_valid(objects)),
                "{facts:#?}"
            );
            let makers =
                critter.trinkets.iter().map(|&trinket| path(objects, objects[trinket].maker));
            let makers = Vec::from_iter(makers);
            facts.push(format!("{} gold, {others:?} {alarm:?} {makers:?}", critter.gold));
        }
    }
    facts
}

/// What a step does depends only on the seed, its number and the world.
struct Dice(u64);

impl Dice {
    fn roll(&mut self, sides: usize) -> usize {
        self.0 = self.0.wrapping_mul(6364136223846793005).wrapping_add(1442695040888963407);
        (self.0 >> 33) as usize % sides
    }

    fn pick<T: Default>(&mut self, mut all: impl ExactSizeIterator<Item = T>) -> T {
        all.nth(self.roll(all.len().max(1))).unwrap_or_default()
    }
}

fn stream_in(objects: &mut Objects, world: Obj<World>, file: &str) {
    let loads = world.levels(objects).filter(|&level| objects.file_of(level) == Some(file)).count();
    if loads < CELLS.iter().filter(|cell| **cell == file).count() {
        assert_eq!(world.load_level(objects, file).unwrap().warnings(), []);
    }
}

/// A refusal, such as that of a cycle or of a taken name, is part of the game.
fn act(objects: &mut Objects, world: Obj<World>, dice: &mut Dice) {
    let [one, other] = [(); 2].map(|()| dice.pick(world.actors::<Critter>(objects)));
    let (level, amount) = (dice.pick(world.levels(objects)), dice.roll(8) as f32 / 4.0);
    match dice.roll(35) {
        0..=4 => stream_in(objects, world, CELLS[dice.roll(CELLS.len())]),
        5..=7 => _ = world.remove_level(objects, level),
        8 => _ = objects.collect_garbage(),
        9 | 10 => {
            _ = world.spawn_with(objects, SpawnParams::<Critter>::new().level(level)).unwrap()
        }
        11 if amount > 1.0 => _ = objects.try_destroy(level),
        11 => _ = world.forget_level(objects, CELLS[dice.roll(CELLS.len())]),
        29 | 30 => _ = world.stream_in(objects, CELLS[dice.roll(CELLS.len())]),
        31 => _ = world.stream_out(objects, ["west", "east", "room"][dice.roll(3)]),
        _ if one.is_null() => {}
        12 if amount > 0.5 => {
            let is_in_town = objects.file_of(world.persistent_level(objects)) == Some("town.toml");
            let next = objects
                .load_with(Load::file(if is_in_town { "map.toml" } else { "town.toml" }).level());
            assert_eq!(next.as_ref().unwrap().warnings(), []);
            let travel = Travel::new().keep([one.upcast()]);
            let travel = if amount > 1.0 { travel.remember_levels() } else { travel };
            world.travel_with(objects, next.unwrap().root(), travel).unwrap();
        }
        13 => _ = one.destroy(objects),
        14 | 15 => objects[one].friend = other.upcast(),
        16 => objects[one].seen = other.upcast::<Actor>().downgrade(),
        17 => objects[one].friend = objects[other].friend,
        18 | 19 => Event::bind(objects, one, |critter| &mut critter.called, other, "hear").unwrap(),
        20 | 21 => one.broadcast(objects, |critter| &critter.called, 7).unwrap(),
        22 | 23 => _ = one.attach_to_actor(objects, other, AttachRule::KeepWorld),
        24 | 25 => _ = objects.reparent(one, level),
        26 => objects[one].alarm = world.set_function_timer(objects, one, amount, "wake").unwrap(),
        27 => one.set_life_span(objects, amount * 3.0).unwrap(),
        28 => _ = one.add_tick_prerequisite(objects, other),
        32 => {
            let trinket = objects.create::<Trinket>();
            objects[trinket].maker = other.upcast();
            objects[one].trinkets.push(trinket);
        }
        33 => objects[one].trinkets = objects[other].trinkets.clone(),
        _ => {
            one.set_actor_transform(objects, Transform::from_location([amount, 1.0, 0.0])).unwrap()
        }
    }
}

fn step(objects: &mut Objects, world: Obj<World>, seed: u64, number: usize) -> Vec<String> {
    let mut dice = Dice(seed << 32 | number as u64);
    dice.roll(2);
    (0..3).for_each(|_| act(objects, world, &mut dice));
    if number + 1 == STEPS {
        // What is remembered has to come out as well.
        CELLS.iter().for_each(|file| stream_in(objects, world, file));
        world
            .actors::<Critter>(objects)
            .for_each(|one| one.broadcast(objects, |critter| &critter.called, 3).unwrap());
    }
    world.tick(objects, 0.25);
    facts(objects, world)
}

fn slot(number: usize) -> String {
    format!("saves/{number}.{}", if number.is_multiple_of(6) { "toml" } else { "ucb" })
}

#[track_caller]
fn resume(
    objects: &mut Objects,
    world: Obj<World>,
    (seed, from): (u64, usize),
    steps: &[Vec<String>],
) {
    assert_eq!(
        world.restore_game(objects, slot(from)).unwrap(),
        [],
        "seed {seed}, restored at {from}"
    );
    for (number, expected) in steps.iter().enumerate().skip(from) {
        let found = step(objects, world, seed, number);
        let difference = found.iter().zip(expected).find(|(found, expected)| found != expected);
        assert!(
            found == *expected,
            "seed {seed}, step {number}, restored at {from}: {difference:#?}\n{found:#?}\n{expected:#?}"
        );
    }
}

/// `UCLASS_GAMES=500` plays more of them, and `UCLASS_GAMES=7..8` the one with that seed.
#[test]
fn a_new_process_and_a_quickload_play_on_as_the_uninterrupted_game() {
    let seeds = std::env::var("UCLASS_GAMES").unwrap_or("5..9".into());
    let (first, end) = seeds.split_once("..").unwrap_or(("0", &seeds));
    for seed in first.parse::<u64>().unwrap()..end.parse().unwrap() {
        let files = game_files();
        let (mut objects, world) = loaded(&files);
        let diary = objects.create::<Diary>();
        world.set_singleton(&mut objects, diary).unwrap();
        world.start_play(&mut objects);
        let save_and_step = |number| {
            assert_eq!(
                world.save_game(&objects, slot(number)).unwrap(),
                [],
                "seed {seed}, step {number}"
            );
            step(&mut objects, world, seed, number)
        };
        let steps: Vec<_> = (0..STEPS).map(save_and_step).collect();

        for from in 0..STEPS {
            let (mut new_store, new_world) = empty(&files);
            resume(&mut new_store, new_world, (seed, from), &steps);
            // The quickload comes after the end of the last one's game, and so from the future.
            resume(&mut objects, world, (seed, from), &steps);
        }
    }
}
