//! Datagrams that no client of ours would send, written by hand from the reference of the wire format.

use uclass::prelude::*;
use uclass_net::{ClientId, DisconnectReason, ServerEvent, Simulation};

use crate::fixture::*;

/// The numbers of a pawn's remote functions, which go by their names.
const ASK: u8 = 0;
const GREET: u8 = 1;
const SHOUT: u8 = 4;
/// The level has the id 1, and the pawns come after it.
const OWN: u8 = 2;
const OTHERS: u8 = 3;

/// Two clients, each with a pawn.
fn two_players() -> Simulation {
    let mut game = game(&[PERFECT, PERFECT]);
    for client in [0, 1] {
        let pawn = game.spawn::<Pawn>(client as u32, 0.0);
        game.give(pawn, client);
    }
    game.agree();
    take_log(&mut game.objects);
    game
}

/// The packet numbered 1,000 and more, with one unreliable call.
fn call(number: u8, actor: u8, function: u8, arguments: &[u8]) -> Vec<u8> {
    [&[0x80 | number, 8, 3, number, 2, 4 + arguments.len() as u8, 3, actor, function, 0], arguments]
        .concat()
}

/// What the first client's datagrams come to. The second client must not suffer from them.
fn outcome(game: &mut Simulation, datagrams: impl IntoIterator<Item = Vec<u8>>) -> Vec<String> {
    game.events.clear();
    // The real client would object to acknowledgements of packets that are not its own.
    game.clients[0].down.conditions.loss = 1.0;
    datagrams.into_iter().for_each(|datagram| game.server.receive(game.clients[0].id, &datagram));
    (0..3).for_each(|_| game.step());
    let pawn = game.pawn(1);
    game.objects[pawn].health += 1;
    game.step();
    assert_eq!(game.copy(1, 1).health, game.objects[pawn].health);
    let events = game.events.iter().map(|event| match event {
        ServerEvent::Left(_, reason) => reason.to_string(),
        ServerEvent::CallRefused { reason, .. } => {
            format!("refused: {}", reason.rsplit(": ").next().unwrap())
        }
        other => panic!("{other:?}"),
    });
    events.chain(take_log(&mut game.objects)).collect()
}

#[test]
fn a_call_runs_once_and_only_on_the_clients_own_actor() {
    let game = &mut two_players();
    assert_eq!(outcome(game, vec![call(1, OWN, ASK, &[0, 7]); 3]), ["ask 7"]);
    assert_eq!(outcome(game, [call(2, OTHERS, ASK, &[0, 7])]), ["refused: it owns no such object"]);
    assert_eq!(outcome(game, [call(3, 99, ASK, &[0, 7])]), ["refused: it owns no such object"]);
}

#[test]
fn an_argument_adds_no_name_and_has_its_class() {
    let game = &mut two_players();
    game.world.load_level(&mut game.objects, "cave.toml").unwrap();
    game.agree();
    take_log(&mut game.objects);
    let greet = |number, reference: &[u8], word: &[u8]| {
        call(
            number,
            OWN,
            GREET,
            &[&[9, reference.len() as u8], reference, &[9, word.len() as u8], word, &[12, 0]]
                .concat(),
        )
    };
    assert_eq!(outcome(game, [greet(1, &[OTHERS << 3 | 3], b"Lamp")]), ["greet Some(1) Lamp 0"]);
    assert_eq!(
        outcome(game, [greet(2, &[0], b"Xyzzy")]),
        ["refused: an argument is a name that the server does not have"]
    );
    assert!(!Name::is_known("Xyzzy"));
    assert!(
        outcome(game, [greet(3, b"\x1bLamp", b"Lamp")])[0]
            .starts_with("refused: an object or a class is no")
    );

    // A soft path leads into no world, and loads no file.
    let paths = ["World_0/Level/Pawn_1", "cave.toml#Bat", "things.toml#/templates/Captain"];
    let calls = (4..)
        .zip(paths)
        .map(|(number, path)| greet(number, &[&[5], path.as_bytes()].concat(), b"Lamp"));
    assert_eq!(outcome(game, calls), ["greet None Lamp 0"; 3]);
    assert_eq!(game.objects.files(), ["cave.toml"]);
}

#[test]
fn malformed_input_costs_the_connection() {
    let deep = [&[12, 3].repeat(40)[..], &[12, 3].repeat(20)].concat();
    let cases = [
        (vec![], "the data ends early"),
        (vec![0xff; 11], "a number has more than 64 bits"),
        (vec![100; 1101], "a datagram is too long"),
        (vec![100, 9], "a chunk is of no known sort"),
        (vec![100, 4, 1, 2, 0, 5], "a chunk is of no known sort"),
        (vec![100, 1, 0, 1, 0], "a chunk is of no known sort"),
        (vec![100, 2, 2, 0, 120], "it acknowledges a packet that was never sent"),
        (vec![100, 0, 0xff, 0x7f, 1, 0], "a segment is too far ahead"),
        (vec![100, 0, 2, 3, 0xff, 0xff, 0x7f], "a message is too long"),
        (vec![100, 0, 2, 2, 1, 1], "a message is out of turn"),
        (call(1, OWN, SHOUT, &[0, 7]), "a call is of no server function"),
        (call(1, OWN, 99, &[0, 7]), "a call is of no server function"),
        (call(1, OWN, ASK, &[]), "expected a plain value"),
        (call(1, OWN, ASK, &[16, 7]), "an item is past the end of its list"),
        (call(1, OWN, ASK, &[8, 5, 0, 0, 0, 0, 1]), "4294967296 is outside"),
        (call(1, OWN, ASK, &[12, 0xfe, 0xff, 0xff, 0xff, 0x7f]), "a list lacks items"),
        (call(1, OWN, ASK, &deep), "the data ends early"),
    ];
    for (datagram, fault) in cases {
        let outcome = outcome(&mut two_players(), [datagram]);
        assert!(
            outcome.len() == 1
                && outcome[0].starts_with("malformed data")
                && outcome[0].contains(fault),
            "{fault}: {outcome:?}"
        );
    }
}

#[test]
fn too_many_calls_bytes_or_replays_cost_the_connection() {
    let game = &mut two_players();
    for number in 0..600_u32 {
        let counter = [0x80 | number as u8, 8 + (number >> 7) as u8];
        let datagram = [&counter[..], &[3], &counter, &[2, 6, 3, OWN, ASK, 0, 0, 7]].concat();
        game.server.receive(game.id(0), &datagram);
    }
    game.step();
    assert!(matches!(game.events.last(), Some(ServerEvent::Left(_, DisconnectReason::Flooding))));
    assert!((480..520).contains(&take_log(&mut game.objects).len()));

    for count in [10_000, 100_000] {
        let replays = std::iter::repeat_n(call(1, OWN, ASK, &[0, 7]), count);
        assert_eq!(outcome(&mut two_players(), replays), ["the client sent too much"]);
    }
}

#[test]
fn a_connection_that_only_stays_alive_is_dropped() {
    let mut game = two_players();
    let (deaf, mute, pawn) = (game.clients.remove(0).id, ClientId(99), game.pawn(0));
    game.server.connect(mute);
    for frame in 0..620_u32 {
        game.objects[pawn].health += 1;
        let sign_of_life = [0x80 | frame as u8, 1 + (frame >> 7) as u8];
        [deaf, mute].into_iter().for_each(|id| game.server.receive(id, &sign_of_life));
        game.step();
    }
    let timed_out = game
        .events
        .iter()
        .filter(|event| matches!(event, ServerEvent::Left(_, DisconnectReason::TimedOut)));
    assert_eq!((timed_out.count(), game.server.clients().count()), (2, 1));
}

#[test]
fn damaged_datagrams_panic_neither_side() {
    let dice = &mut Dice(7);
    for _ in 0..150 {
        let mut game = game(&[]);
        game.join(store(), uclass_net::LinkConditions { latency: 0.02, ..PERFECT }).unwrap();
        game.world.load_level(&mut game.objects, "hall.toml").unwrap();
        let (pawn, damaged_frame) = (game.spawn::<Pawn>(1, 0.0), dice.below(25));
        game.give(pawn, 0);
        for frame in 0..30 {
            game.objects[pawn].bag.insert(frame.to_string(), Stats::default());
            pawn.point_at(&mut game.objects, pawn).unwrap();
            if let Some(copy) = game.find(0, 1) {
                _ = copy.greet(&mut game.clients[0].objects, copy, "Lamp".into(), vec![1; 20]);
            }
            game.step();
            let side = &mut game.clients[0];
            let link = if dice.below(3) == 0 { &mut side.up } else { &mut side.down };
            for mut datagram in if frame >= damaged_frame { link.advance(1.0) } else { Vec::new() }
            {
                let at = dice.below(datagram.len());
                datagram[at] ^= 1 << dice.below(8);
                link.send(datagram);
            }
        }
        assert_eq!(game.objects[pawn].bag.len(), 30);
    }
}
