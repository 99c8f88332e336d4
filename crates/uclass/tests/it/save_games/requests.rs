//! Saves and restores that hooks ask for.

use super::*;

/// It saves in its second frame, and restores in its fourth.
#[derive(UClass, Default)]
#[uclass(overrides(ActorHooks))]
struct Checkpoint {
    #[base]
    actor: Actor,
    ticks: u32,
    slot: String,
}

#[uoverride]
impl ActorHooks for Checkpoint {
    fn begin_play(this: &mut This<Self>) {
        this.world().request_save(this, "start.ucb").unwrap();
    }

    fn tick(this: &mut This<Self>, _: f32) {
        let (world, slot) = (this.world(), this.slot.clone());
        match this.ticks {
            1 => world.request_save(this, slot).unwrap(),
            3 => world.request_restore(this, slot).unwrap(),
            _ => {}
        }
        // The save has this too, since it waits for the end of the frame.
        this.ticks += 1;
    }
}

fn play(slot: &str) -> (Vec<u32>, Vec<(String, bool, bool)>) {
    let files = files(&[(
        "map.toml",
        &format!("objects.Flag = {{ class = 'Checkpoint', values.slot = '{slot}' }}"),
    )]);
    let (mut objects, world) = playing(&files);
    let flag = find::<Checkpoint>(&objects, world, "map/Flag");
    let mut outcomes = Vec::new();
    let frame = |_| {
        assert!(world.tick(&mut objects, 1.0));
        outcomes.extend(world.take_request_outcomes(&mut objects));
        objects[flag].ticks
    };
    let ticks = (0..5).map(frame).collect();
    let facts = outcomes
        .iter()
        .map(|done| (done.path.display().to_string(), done.is_restore, done.result.is_ok()));
    (ticks, facts.collect())
}

#[test]
fn they_happen_when_the_frame_ends_and_start_up_does_not_ask_again() {
    let (ticks, outcomes) = play("slot.ucb");
    assert_eq!(ticks, [1, 2, 3, 2, 3]);
    assert_eq!(
        outcomes,
        [
            ("start.ucb".into(), false, true),
            ("slot.ucb".into(), false, true),
            ("slot.ucb".into(), true, true)
        ]
    );
}

#[test]
fn one_that_fails_is_reported_and_the_game_goes_on() {
    let (ticks, outcomes) = play("slot.txt");
    assert_eq!(ticks, [1, 2, 3, 4, 5]);
    assert_eq!(
        outcomes[1..],
        [("slot.txt".into(), false, false), ("slot.txt".into(), true, false)]
    );
}
