//! Timers that a save game cannot hold, or does not know.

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
}

const MAP: &str = "objects.Tap.class = 'Tap'";

#[test]
fn a_closure_timer_that_begin_play_sets_is_neither_doubled_nor_dropped() {
    let files = files(&[("map.toml", MAP)]);
    let (mut objects, world) = playing(&files);
    world.tick(&mut objects, 3.0);
    let warnings = world.save_game(&objects, "slot.toml").unwrap();
    let expected = "a timer of `World_0/map/Tap` calls a closure, which cannot be saved; make it a \
                    `#[ufunction]`, and use `set_function_timer`";
    assert_eq!(messages(&warnings), [expected]);

    for start in STARTS {
        let (mut objects, world) = start(&files);
        let warnings = world.restore_game(&mut objects, "slot.toml").unwrap();
        let [warning] = messages(&warnings)[..] else { panic!("{warnings:?}") };
        assert!(
            warning.contains("`World_0/map/Tap` that calls a closure is cancelled"),
            "{warning}"
        );
        let tap = find::<Tap>(&objects, world, "map/Tap");
        assert_eq!(world.remaining_time(&objects, objects[tap].drip), Some(1.0));
        world.tick(&mut objects, 3.0);
        assert_eq!((objects[tap].drops, objects[tap].gushes), (3, 1));
    }
}

#[test]
fn a_closure_timer_that_no_hook_sets_again_is_reported_lost() {
    let files = files(&[("map.toml", "objects.Rock.class = 'Actor'")]);
    let (mut objects, world) = playing(&files);
    let rock = find::<Actor>(&objects, world, "map/Rock");
    world.set_timer(&mut objects, rock, 1.0, |_| {}).unwrap();
    let stray = objects.create::<Object>();
    world.set_timer(&mut objects, stray, 1.0, |_| {}).unwrap();
    let warnings = world.save_game(&objects, "slot.ucb").unwrap();
    assert!(messages(&warnings)[1].ends_with("the object is outside the world"), "{warnings:?}");

    let (mut objects, world) = empty(&files);
    let warnings = world.restore_game(&mut objects, "slot.ucb").unwrap();
    assert!(messages(&warnings)[0].contains("`World_0/map/Rock` is lost"), "{warnings:?}");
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
    assert!(messages(&warnings)[0].contains("did you mean `gush`"), "{warnings:?}");
}
