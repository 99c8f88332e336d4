//! Random games over bad links, after which each client must have what the server says it should.

use uclass::LevelRequest;
use uclass::prelude::*;
use uclass_net::{LinkConditions, NetExt, ServerConfig, Simulation};

use crate::fixture::*;

/// `UCLASS_NET_GAMES` asks for more of them.
#[test]
fn every_client_converges() {
    let games = std::env::var("UCLASS_NET_GAMES").map_or(12, |count| count.parse().unwrap());
    for seed in 1..=games {
        println!("seed {seed}");
        play(seed);
    }
}

fn play(seed: u64) {
    let dice = &mut Dice(seed.wrapping_mul(0x9e37_79b9_7f4a_7c15));
    let budget = [None, Some(256 << 10), Some(12_000)][dice.below(3)];
    let mut game = serve_in(store(), ServerConfig::default().budget(budget));
    game.seed = seed;
    if dice.below(2) == 0 {
        game.server.set_relevancy(|objects, actor, client| {
            actor
                .cast::<Pawn>(objects)
                .is_none_or(|pawn| objects[pawn].scores.len() as u64 % 5 != client.0)
        });
    }
    let mut shouts = 0;
    for frame in 0..240 {
        if frame % 80 == 0 {
            let awful = LinkConditions { loss: 0.5, duplication: 0.5, latency: 0.0, jitter: 0.3 };
            game.join(store(), [PERFECT, BAD, awful][dice.below(3)]).unwrap();
        }
        for _ in 0..dice.below(4) {
            match dice.below(40) {
                0 => change_levels(&mut game, dice),
                1..=14 => change_actors(&mut game, dice, &mut shouts),
                _ => change_values(&mut game, dice),
            }
        }
        game.step();
        if dice.below(100) == 0 {
            game.agree();
        }
    }
    game.agree();
    for client in 0..game.clients.len() {
        let log = game.log(client);
        let count = |start| log.iter().filter(|line| line.starts_with(start)).count();
        let side = &game.clients[client];
        assert_eq!(count("begin ") - count("end "), side.world.actors::<Pawn>(&side.objects).len());
    }
}

fn change_levels(game: &mut Simulation, dice: &mut Dice) {
    let (world, objects) = (game.world, &mut *game.objects);
    let (file, name) =
        [("hall.toml", "hall"), ("cave.toml", "cave"), ("hall.toml", "attic")][dice.below(3)];
    match dice.below(8) {
        0..=3 => _ = world.stream_in(objects, LevelRequest::file(file).name(name)),
        4..=6 => _ = world.stream_out(objects, name),
        _ => {
            let keep: Vec<_> =
                world.actors::<Actor>(objects).filter(|_| dice.below(2) == 0).collect();
            let level = match dice.below(2) {
                0 => objects.create::<Level>(),
                _ => objects.load_with(Load::file(file).level()).unwrap().root(),
            };
            world.travel(objects, level, &keep).unwrap();
        }
    }
}

fn change_actors(game: &mut Simulation, dice: &mut Dice, shouts: &mut u32) {
    let [pawn, other] = [(); 2].map(|()| dice.pick(game.world.actors::<Pawn>(&game.objects)));
    let (world, objects, x) = (game.world, &mut *game.objects, dice.below(40) as f32);
    let part = dice.pick(objects.subobjects(pawn));
    let name = ["Lamp", "Spare", "Hand"][dice.below(3)];
    // The handles may be null, and the names taken.
    match dice.below(18) {
        0 | 1 => _ = game.spawn::<Pawn>(0, x),
        2 | 3 => _ = game.spawn::<Scout>(0, x),
        4 => _ = game.spawn::<Diary>(0, x),
        5 | 6 => _ = pawn.destroy(objects),
        7 => {
            _ = pawn.set_owning_client(objects, game.clients.get(dice.below(4)).map(|side| side.id))
        }
        8 => _ = pawn.get_mut(objects).map(|pawn| pawn.owner = other.upcast()),
        9 => _ = pawn.attach_to_actor(objects, other, AttachRule::KeepWorld),
        10 => _ = pawn.detach_from_actor(objects, AttachRule::KeepWorld),
        11 => _ = pawn.add_component::<Lamp>(objects, name),
        12 => _ = pawn.add_component::<SceneComponent>(objects, name),
        13 if !part.is_null() => {
            _ = objects.create_with(NewObject::<Gem>::new().subobject_of(part))
        }
        14 => _ = part.destroy(objects),
        15 => {
            let level = dice.pick(world.levels(objects));
            _ = objects.reparent_unique(pawn, level);
        }
        16 => _ = pawn.point_at(objects, other),
        _ => {
            *shouts += 1;
            _ = pawn.shout(objects, *shouts);
        }
    }
}

fn change_values(game: &mut Simulation, dice: &mut Dice) {
    let objects = &mut *game.objects;
    let [handle, other] = [(); 2].map(|()| dice.pick(game.world.actors::<Pawn>(objects)));
    let (part, number) = (dice.pick(objects.subobjects(other)), dice.below(300));
    let Some(pawn) = objects.get_mut(handle) else { return };
    let key = (number % 50).to_string();
    match dice.below(17) {
        0 => pawn.health = number as i32 - 150,
        1 => pawn.stats.title = "t".repeat(number * dice.below(6)),
        2 => pawn.scores.resize(number % 12, number as u32),
        3 => _ = pawn.scores.first_mut().map(|score| *score += 1),
        4 => pawn.bag.extend((0..number % 45).map(|key| (key.to_string(), Stats::default()))),
        5 => pawn.bag.retain(|other, _| *other < key),
        6 => pawn.bag.entry(key).or_default().might += 1,
        7 => pawn.blob.resize([0, 17, 3000, 12_000][number % 4], number as u8),
        8 => pawn.target = other,
        9 => pawn.friends = vec![other.downgrade(); number % 3],
        10 => _ = pawn.ranks.insert(other, number as u8),
        11 => pawn.favourite = part,
        12 => (pawn.secret, pawn.aim, pawn.birth) = (key, number as f32, number as u32),
        13 => pawn.heading[number % 2] += 0.1,
        14 => _ = handle.component::<Lamp>(objects).map(|lamp| objects[lamp].oil = number as u32),
        _ => _ = handle.set_actor_location(objects, [(number % 40) as f32, 0.0, 0.0]),
    }
}
