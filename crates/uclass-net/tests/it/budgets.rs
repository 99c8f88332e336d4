//! Large worlds, large values and short budgets.

use uclass::prelude::*;
use uclass_net::{LinkConditions, MAX_DATAGRAM_BYTES, ServerConfig, Simulation};

use crate::fixture::*;

const LOSSY: LinkConditions = LinkConditions { loss: 0.1, ..PERFECT };

#[derive(UClass, Default)]
#[uclass(replicated)]
struct Pebble {
    #[base]
    actor: Actor,
    #[uproperty(replicated)]
    weight: u32,
}

#[derive(UClass, Default)]
#[uclass(replicated(priority = 8.0))]
struct Boulder {
    #[base]
    pebble: Pebble,
}

/// Runs a frame, and checks that the client has been sent no more than its budget and one datagram.
fn step_within(game: &mut Simulation, client: usize, budget: u32) {
    let before = game.bytes_sent(client);
    game.step();
    assert!(game.bytes_sent(client) - before <= u64::from(budget / 60) + MAX_DATAGRAM_BYTES as u64);
}

#[test]
fn a_client_joins_among_50_000_actors_while_another_keeps_its_updates() {
    const BUDGET: u32 = 1 << 20;
    let mut game = serve_in(store(), ServerConfig::default().budget(Some(BUDGET)));
    game.join(store(), PERFECT).unwrap();
    let early = game.id(0);
    game.server.set_relevancy(move |objects, actor, client| {
        client != early || actor.cast::<Pawn>(objects).is_some()
    });
    let pawn = game.spawn::<Pawn>(1, 0.0);
    game.agree();
    for weight in 0..50_000 {
        let pebble = game.world.spawn::<Pebble>(&mut game.objects, Transform::IDENTITY).unwrap();
        game.objects[pebble].weight = weight;
    }

    game.join(store(), LOSSY).unwrap();
    let mut frames = 0;
    while !game.server.is_settled(game.id(1)) {
        frames += 1;
        game.objects[pawn].health = frames.min(50);
        step_within(&mut game, 1, BUDGET);
        assert_eq!(game.copy(0, 1).health, frames.min(50));
        assert!(frames < 300);
    }
    assert!(frames > 50 && game.bytes_sent(1) <= u64::from(BUDGET / 60) * frames as u64);
    let side = &game.clients[1];
    assert!(
        side.world
            .actors::<Pebble>(&side.objects)
            .map(|pebble| side.objects[pebble].weight)
            .eq(0..50_000)
    );
}

#[test]
fn payloads_of_every_size_around_the_limits_arrive() {
    // A datagram that is too long would end the connection.
    let mut game = game(&[LOSSY]);
    let pawns = [1, 2].map(|label| game.spawn::<Pawn>(label, 0.0));
    for size in (990..1130).chain(8160..8200) {
        for pawn in pawns {
            game.objects[pawn].stats.title = "x".repeat(size);
        }
        let new = game.spawn::<Pawn>(3, 0.0);
        game.objects[new].stats.title = "y".repeat(size);
        game.agree();
        new.destroy(&mut game.objects);
    }
}

#[test]
fn a_property_of_300_kb_converges_and_starves_nothing() {
    let mut game = game(&[LOSSY]);
    let (large, small) = (game.spawn::<Pawn>(1, 0.0), game.spawn::<Pawn>(2, 0.0));
    game.agree();
    let blob: Vec<u8> = (0..300_000_u32).map(|at| (at % 251) as u8).collect();
    game.objects[large].blob = blob.clone();

    let mut frames = 0;
    while game.copy(0, 1).blob.is_empty() {
        frames += 1;
        game.objects[small].health = frames;
        small.shout(&mut game.objects, frames as u32).unwrap();
        if frames == 10 {
            game.spawn::<Pawn>(3, 0.0);
        }
        step_within(&mut game, 0, 256 << 10);
        assert!(frames < 5 || game.copy(0, 2).health > frames - 5, "frame {frames}");
        assert!(frames < 30 || game.find(0, 3).is_some() && frames < 200);
    }
    assert!(frames > 60 && game.copy(0, 1).blob == blob);
    assert!(game.log(0).contains(&format!("shout 2 {}", frames - 20)));
}

#[test]
fn a_short_budget_goes_by_priority_and_starves_nobody() {
    const BUDGET: u32 = 3000;
    let mut game = game(&[PERFECT]);
    let mut pebbles = vec![
        game.world
            .spawn::<Boulder>(&mut game.objects, Transform::IDENTITY)
            .unwrap()
            .upcast::<Pebble>(),
    ];
    pebbles.extend(
        (0..200)
            .map(|_| game.world.spawn::<Pebble>(&mut game.objects, Transform::IDENTITY).unwrap()),
    );
    game.agree();
    game.server.set_budget(game.id(0), Some(BUDGET));

    let (before, mut seen) = (game.bytes_sent(0), vec![(0, 0); pebbles.len()]);
    for frame in 1..=300 {
        pebbles.iter().for_each(|&pebble| game.objects[pebble].weight = frame);
        game.step();
        let side = &game.clients[0];
        for ((last, updates), copy) in
            seen.iter_mut().zip(side.world.actors::<Pebble>(&side.objects))
        {
            *updates += u32::from(std::mem::replace(last, side.objects[copy].weight) != *last);
        }
    }
    assert!(game.bytes_sent(0) - before <= u64::from(BUDGET) * 5 + 20);
    let others = seen[1..].iter().map(|&(_, updates)| updates);
    let (least, most) = (others.clone().min().unwrap(), others.max().unwrap());
    assert!(
        least >= 10 && most <= least * 5 / 4 && seen[0].1 >= most * 5,
        "{least} {most} {:?}",
        seen[0]
    );
}

#[test]
fn an_idle_world_sends_only_signs_of_life() {
    let mut game = game(&[PERFECT]);
    (0..100).for_each(|label| _ = game.spawn::<Pawn>(label, 0.0));
    game.agree();
    let before = game.bytes_sent(0);
    (0..1200).for_each(|_| game.step());
    assert!(game.bytes_sent(0) - before < 20 * 4 * 7);
    game.agree();
}

#[test]
fn a_link_that_slows_down_or_drops_out_for_a_while_is_survived() {
    let mut game = game(&[PERFECT]);
    let pawn = game.spawn::<Pawn>(1, 0.0);
    for conditions in [
        LinkConditions { latency: 1.0, ..PERFECT },
        LinkConditions { loss: 1.0, ..PERFECT },
        LinkConditions { loss: 0.7, ..BAD },
    ] {
        let side = &mut game.clients[0];
        (side.up.conditions, side.down.conditions) = (conditions, conditions);
        for _ in 0..300 {
            game.objects[pawn].health += 1;
            game.step();
        }
        if conditions.loss < 1.0 {
            game.agree();
        }
    }
    assert_eq!(game.copy(0, 1).health, 1000);
    assert!(game.server.connection_stats(game.id(0)).unwrap().packets_lost > 300);
}
