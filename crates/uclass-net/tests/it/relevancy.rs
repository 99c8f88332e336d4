//! Who gets which actors, and that nobody learns of the others.

use uclass::prelude::*;
use uclass_net::{NetExt, Simulation};

use crate::fixture::*;

fn labels(game: &mut Simulation, client: usize) -> Vec<u32> {
    game.agree();
    let side = &game.clients[client];
    let mut labels: Vec<_> =
        side.world.actors::<Pawn>(&side.objects).map(|pawn| side.objects[pawn].label).collect();
    labels.sort_unstable();
    labels
}

#[test]
fn distance_is_measured_from_the_viewer_with_a_margin() {
    let mut game = game(&[PERFECT]);
    for (label, x) in [(1, -9.0), (2, 10.5), (3, 500.0)] {
        game.spawn::<Scout>(label, x);
    }
    assert_eq!(labels(&mut game, 0), [0; 0]);

    let eye = game.world.spawn::<Actor>(&mut game.objects, Transform::IDENTITY).unwrap();
    game.server.set_viewer(game.id(0), eye);
    for (x, near) in [(0.0, &[1][..]), (1.5, &[1, 2]), (2.5, &[2]), (495.0, &[3])] {
        eye.set_actor_location(&mut game.objects, [x, 0.0, 0.0]).unwrap();
        assert_eq!(labels(&mut game, 0), near);
    }
}

#[test]
fn an_actor_that_is_carried_comes_near_with_its_parent() {
    let mut game = game(&[PERFECT]);
    let (hero, cart, load) =
        (game.spawn::<Scout>(1, 0.0), game.spawn::<Pawn>(2, 50.0), game.spawn::<Scout>(3, 51.0));
    game.give(hero, 0);
    load.attach_to_actor(&mut game.objects, cart, AttachRule::KeepWorld).unwrap();
    assert_eq!(labels(&mut game, 0), [1, 2]);
    cart.set_actor_location(&mut game.objects, [3.0, 0.0, 0.0]).unwrap();
    assert_eq!(labels(&mut game, 0), [1, 2, 3]);
}

#[test]
fn the_games_rule_can_read_any_object() {
    let mut game = game(&[BAD, BAD]);
    let [switch, _] = [1, 2].map(|label| game.spawn::<Pawn>(label, 0.0));
    game.give(switch, 0);
    game.server.set_relevancy(move |objects, _, client| objects[switch].birth == client.0 as u32);
    assert_eq!([labels(&mut game, 0), labels(&mut game, 1)], [vec![1], vec![]]);
    game.objects[switch].birth = game.id(1).0 as u32;
    assert_eq!([labels(&mut game, 0), labels(&mut game, 1)], [vec![1], vec![1, 2]]);
}

#[test]
fn a_placed_actor_stays_as_it_was_while_it_is_far() {
    let mut game = game(&[BAD]);
    game.world.load_level(&mut game.objects, "hall.toml").unwrap();
    let (hero, spy) = (game.spawn::<Pawn>(1, 50.0), game.pawn(1003));
    game.give(hero, 0);
    for (x, health, seen) in [(50.0, 1, 100), (0.0, 2, 2), (50.0, 3, 2), (0.0, 100, 100)] {
        hero.set_actor_location(&mut game.objects, [x, 0.0, 0.0]).unwrap();
        game.objects[spy].health = health;
        game.agree();
        assert_eq!(game.copy(0, 1003).health, seen);
    }
}

#[test]
fn the_copy_of_a_placed_actor_that_has_walked_off_is_known_to_be_out_of_date() {
    let mut game = game(&[BAD]);
    game.world.load_level(&mut game.objects, "hall.toml").unwrap();
    let (hero, spy) = (game.spawn::<Pawn>(1, 50.0), game.pawn(1003));
    game.give(hero, 0);
    let is_out_of_date = |game: &mut Simulation, client| {
        game.agree();
        game.find(client, 1003).unwrap().is_out_of_date(&game.clients[client].objects)
    };
    // From afar, a client must not learn that it has moved.
    for (heros, spys, expected) in
        [(50.0, 500.0, false), (0.0, 500.0, true), (0.0, 5.0, false), (0.0, 500.0, true)]
    {
        hero.set_actor_location(&mut game.objects, [heros, 0.0, 0.0]).unwrap();
        spy.set_actor_location(&mut game.objects, [spys, 0.0, 0.0]).unwrap();
        assert_eq!(is_out_of_date(&mut game, 0), expected, "{heros}, {spys}");
    }
    assert!(!spy.is_out_of_date(&game.objects));

    game.join(store(), BAD).unwrap();
    game.server.set_viewer(game.id(1), hero);
    assert!(is_out_of_date(&mut game, 1));
}

#[test]
fn a_former_owner_loses_what_is_only_for_the_owner() {
    let mut game = game(&[BAD, BAD]);
    let pawn = game.spawn::<Pawn>(1, 0.0);
    game.objects[pawn].secret = "Gold".into();
    for (owner, expected) in [(0, ["Gold", ""]), (1, ["", "Gold"]), (0, ["Gold", ""])] {
        game.give(pawn, owner);
        game.agree();
        assert_eq!([0, 1].map(|client| game.copy(client, 1).secret.clone()), expected);
    }
}

#[test]
fn no_datagram_has_anything_that_is_not_for_its_client() {
    let mut game = game(&[PERFECT]);
    game.world.load_level(&mut game.objects, "hall.toml").unwrap();
    let (open, ruled) = (game.spawn::<Pawn>(1, 0.0), game.spawn::<Pawn>(2, 0.0));
    let (far, diary) = (game.spawn::<Scout>(3, 99.0), game.spawn::<Diary>(4, 0.0));
    [open, far, diary].into_iter().for_each(|pawn| game.give(pawn, 0));
    let insider = game.id(0);
    game.server.set_relevancy(move |_, actor, client| actor != ruled.upcast() || client == insider);
    // What a table once had is not for a client that comes later.
    game.objects[open].bag.insert("HIDDEN".into(), Stats::default());
    game.agree();
    game.objects[open].bag.clear();
    game.objects[open].target = diary;

    game.join(store(), PERFECT).unwrap();
    let mut heard = [Vec::new(), Vec::new()];
    for frame in 0..60 {
        for pawn in [far, diary, ruled, game.pawn(1003)] {
            game.objects[pawn].stats.title = format!("HIDDEN {frame}");
            pawn.shout(&mut game.objects, u32::from_le_bytes(*b"HIDD")).unwrap();
        }
        (game.objects[open].secret, game.objects[open].plan) =
            (format!("HIDDEN {frame}"), "HIDDEN".into());
        // With some latency, a frame's datagrams are still on the link after it.
        game.clients.iter_mut().for_each(|side| side.down.conditions.latency = 0.02);
        game.step();
        for (side, heard) in game.clients.iter().zip(&mut heard) {
            heard.extend(side.down.clone().advance(1.0).concat());
        }
    }
    assert!(heard[1].windows(4).any(|window| window == b"hall"));
    assert_eq!(heard.map(|bytes| bytes.windows(4).any(|window| window == b"HIDD")), [true, false]);
    assert_eq!(labels(&mut game, 1), [1, 1001, 1002, 1003]);
    assert_eq!(game.find(1, 1).unwrap().owning_client(&game.clients[1].objects), None);
}

#[test]
fn an_attached_actor_is_relevant_only_with_its_parent() {
    let mut game = game(&[PERFECT]);
    let (hero, horse, rider) =
        (game.spawn::<Pawn>(1, 0.0), game.spawn::<Scout>(2, 100.0), game.spawn::<Pawn>(3, 101.0));
    game.give(hero, 0);
    assert_eq!(labels(&mut game, 0), [1, 3]);
    rider.attach_to_actor(&mut game.objects, horse, AttachRule::KeepWorld).unwrap();
    assert_eq!(labels(&mut game, 0), [1]);
    hero.set_actor_location(&mut game.objects, [95.0, 0.0, 0.0]).unwrap();
    assert_eq!(labels(&mut game, 0), [1, 2, 3]);
}
