//! Timers in save games: closures, arguments, and what a patch has changed.

use super::*;

#[derive(UClass, Default)]
#[uclass(overrides(ActorHooks))]
struct Tap {
    #[base]
    actor: Actor,
    #[uproperty(save_game)]
    drops: u32,
    #[uproperty(save_game)]
    gushes: u32,
    #[uproperty(skip)]
    drip: TimerHandle,
}

#[uoverride]
impl ActorHooks for Tap {
    fn begin_play(this: &mut This<Self>) {
        let (world, tap) = (this.world(), this.handle());
        this.drip = world.set_repeating_timer(this, tap, 2.0, |this| this.drops += 1).unwrap();
        world.set_timer(this, tap, 1.0, |this| this.gushes += 1).unwrap();
    }
}

#[umethods]
impl Tap {
    #[ufunction]
    fn gush(this: &mut This<Self>) {
        this.gushes += 1;
    }

    #[ufunction]
    fn pour(this: &mut This<Self>, into: Option<Obj<Tap>>, drops: Vec<u32>) {
        this[into.unwrap()].gushes += drops.iter().sum::<u32>();
    }
}

const MAP: &str = "objects.Tap.class = 'Tap'";

#[test]
fn a_closure_timer_that_begin_play_sets_is_neither_doubled_nor_dropped() {
    let files = files(&[("map.toml", MAP)]);
    let (mut objects, world) = playing(&files);
    world.tick(&mut objects, 3.0);
    assert_eq!(world.save_game(&objects, "slot.toml").unwrap(), []);

    for start in STARTS {
        let (mut objects, world) = start(&files);
        assert_eq!(world.restore_game(&mut objects, "slot.toml").unwrap(), []);
        let tap = find::<Tap>(&objects, world, "map/Tap");
        assert_eq!(world.remaining_time(&objects, objects[tap].drip), Some(1.0));
        world.tick(&mut objects, 3.0);
        assert_eq!((objects[tap].drops, objects[tap].gushes), (3, 1));
    }
}

#[test]
fn a_closure_timer_that_no_hook_sets_again_fails_the_save_unless_it_is_expendable() {
    let files = files(&[("map.toml", "objects.Rock.class = 'Actor'")]);
    let (mut objects, world) = playing(&files);
    let rock = find::<Actor>(&objects, world, "map/Rock");
    let (timer, line) = (world.set_timer(&mut objects, rock, 1.0, |_| {}).unwrap(), line!());
    let error = world.save_game(&objects, "slot.ucb").unwrap_err().to_string();
    assert!(error.contains("`World_0/map/Rock`"), "{error}");
    assert!(error.contains(&format!("timers.rs:{line}:")), "{error}");
    assert!(files.read("slot.ucb").is_err());

    timer.expendable(&mut objects);
    let stray = objects.create::<Object>();
    world.set_timer(&mut objects, stray, 1.0, |_| {}).unwrap();
    let warnings = world.save_game(&objects, "slot.ucb").unwrap();
    let [warning] = messages(&warnings)[..] else { panic!("{warnings:?}") };
    assert!(warning.ends_with("the object is outside the world"), "{warning}");

    let (mut objects, world) = empty(&files);
    assert_eq!(world.restore_game(&mut objects, "slot.ucb").unwrap(), []);
}

#[test]
fn arguments_are_saved_and_keep_their_target_while_its_level_is_out() {
    for slot in ["slot.toml", "slot.ucb"] {
        let files = files(&[("map.toml", MAP), ("cellar.toml", MAP)]);
        let (mut objects, world) = playing(&files);
        let cellar = world.load_level(&mut objects, "cellar.toml").unwrap().root();
        let [tap, below] = ["map/Tap", "cellar/Tap"].map(|path| find::<Tap>(&objects, world, path));
        let arguments = (Some(below), vec![10, 20]);
        world.set_function_timer_with(&mut objects, tap, 9.0, "pour", arguments).unwrap();
        world.tick(&mut objects, 1.5);
        drop(world.remove_level(&mut objects, cellar).unwrap());
        world.tick(&mut objects, 4.0);
        assert!(!below.is_valid(&objects));
        assert_eq!(world.save_game(&objects, slot).unwrap(), []);

        let mut restored = empty(&files);
        assert_eq!(restored.1.restore_game(&mut restored.0, slot).unwrap(), []);
        for (mut objects, world) in [(objects, world), restored] {
            world.load_level(&mut objects, "cellar.toml").unwrap();
            let below = find::<Tap>(&objects, world, "cellar/Tap");
            assert_eq!(world.remaining_time(&objects, objects[below].drip), Some(0.5));
            world.tick(&mut objects, 4.0);
            assert_eq!((objects[below].drops, objects[below].gushes), (2, 31));
        }
    }
}

#[test]
fn a_closure_waits_for_the_new_objects_of_its_level_and_fails_saves_meanwhile() {
    let files = files(&[("map.toml", ""), ("cellar.toml", MAP)]);
    let (mut objects, world) = playing(&files);
    let cellar = world.load_level(&mut objects, "cellar.toml").unwrap().root();
    let old = find::<Tap>(&objects, world, "cellar/Tap");
    world.set_timer(&mut objects, old, 0.5, |this| this.gushes = 7).unwrap();
    drop(world.remove_level(&mut objects, cellar).unwrap());
    world.tick(&mut objects, 4.0);
    let error = world.save_game(&objects, "slot.ucb").unwrap_err().to_string();
    assert!(error.contains("`World_0/cellar/Tap`") && !old.is_valid(&objects), "{error}");

    world.load_level(&mut objects, "cellar.toml").unwrap();
    world.tick(&mut objects, 0.5);
    assert_eq!(objects[find::<Tap>(&objects, world, "cellar/Tap")].gushes, 7);
}

#[test]
fn the_timers_of_an_actor_that_a_patch_adds_keep_their_time() {
    let files = files(&[("map.toml", "")]);
    let (mut objects, world) = playing(&files);
    world.tick(&mut objects, 50.0);
    world.save_game(&objects, "slot.ucb").unwrap();

    files
        .insert("map.toml", format!("format = 1\n{MAP}\nobjects.Tap.values.initial_life_span = 9"));
    let (mut objects, world) = empty(&files);
    assert_eq!(world.restore_game(&mut objects, "slot.ucb").unwrap(), []);
    let tap = find::<Tap>(&objects, world, "map/Tap");
    world.tick(&mut objects, 2.0);
    assert_eq!((objects[tap].drops, tap.remaining_life_span(&objects)), (1, Some(7.0)));
}

#[test]
fn a_timer_whose_function_is_gone_is_a_warning_and_a_strict_error() {
    let files = files(&[("map.toml", MAP)]);
    let (mut objects, world) = loaded(&files);
    let tap = find::<Tap>(&objects, world, "map/Tap");
    world.set_function_timer(&mut objects, tap, 1.0, "gush").unwrap();
    world.save_game(&objects, "slot.toml").unwrap();
    files.insert("slot.toml", text(&files, "slot.toml").replace("\"gush\"", "\"gash\""));

    let (mut objects, world) = empty(&files);
    assert!(world.restore_game_with(&mut objects, Load::file("slot.toml").strict()).is_err());
    let warnings = world.restore_game(&mut objects, "slot.toml").unwrap();
    let [warning] = messages(&warnings)[..] else { panic!("{warnings:?}") };
    assert!(
        warning.contains("map/Tap` is dropped") && warning.contains("did you mean `gush`"),
        "{warning}"
    );
}
