//! The game in one process, over a simulated link, and the parts of the referee that can fail it.

use std::path::Path;
use std::process::Command;
use std::sync::mpsc;
use std::{env, fs};

use uclass::net::{Client, ClientConfig, Server, ServerConfig, SimulatedLink};
use uclass::net::{ClientId, DisconnectReason, LinkConditions, Listing};
use uclass::prelude::*;

use crate::args::{Args, Role};
use crate::frames::Frames;
use crate::game::{Chest, FIRST_ROOM_CLEARED, Game, Hero, Item};
use crate::player::Player;
use crate::referee::{self, Process};
use crate::{client, server};

const DELTA: f32 = 0.02;

struct Guest {
    id: ClientId,
    game: Game,
    client: Client,
    player: Player,
    up: SimulatedLink,
    down: SimulatedLink,
    news: Vec<String>,
}

impl Guest {
    fn join(server: &mut Server, number: u64) -> Guest {
        let (id, mut game) = (ClientId(number), Game::new().unwrap());
        let client = Client::new(&mut game.objects, game.world, ClientConfig::default()).unwrap();
        server.connect(id);
        let [up, down] =
            [0, 100].map(|seed| SimulatedLink::new(LinkConditions::BAD, seed + number));
        Guest { id, game, client, player: Player::default(), up, down, news: Vec::new() }
    }

    fn frame(&mut self, server: &mut Server) {
        self.down.advance(DELTA).iter().for_each(|datagram| self.client.receive(datagram));
        self.player.play(&mut self.game).unwrap();
        self.game.world.tick(&mut self.game.objects, DELTA);
        self.client.update(&mut self.game.objects, DELTA);
        assert!(self.client.take_errors().is_empty());
        self.news.extend(self.game.take_news().unwrap());
        self.client.take_datagrams().into_iter().for_each(|datagram| self.up.send(datagram));
        self.up.advance(DELTA).iter().for_each(|datagram| server.receive(self.id, datagram));
    }

    fn heroes(&self) -> Vec<Obj<Hero>> {
        self.game.objects[self.game.mode().unwrap()].heroes.clone()
    }

    fn listing(&self) -> Listing {
        self.client.listing(&self.game.objects)
    }
}

/// Plays a whole game with two guests, the second late. Gives each with what it should have.
fn play() -> Vec<(Guest, Listing)> {
    let mut game = Game::new().unwrap();
    game.start(2).unwrap();
    let mut server = Server::new(&mut game.objects, game.world, ServerConfig::default()).unwrap();
    let mut guests = vec![Guest::join(&mut server, 0)];
    for _ in 0..10_000 {
        game.world.tick(&mut game.objects, DELTA);
        server.update(&mut game.objects, DELTA);
        for event in server.take_events() {
            server::handle(&mut game, event).unwrap();
        }
        for (client, datagram) in server.take_datagrams() {
            guests[client.0 as usize].down.send(datagram);
        }
        if game.take_news().unwrap().iter().any(|line| line == FIRST_ROOM_CLEARED) {
            guests.push(Guest::join(&mut server, 1));
        }
        guests.iter_mut().for_each(|guest| guest.frame(&mut server));
        if game.is_won() && guests.iter().all(|guest| server.is_settled(guest.id)) {
            let expected =
                Vec::from_iter(guests.iter().map(|guest| server.listing(&game.objects, guest.id)));
            return guests.into_iter().zip(expected).collect();
        }
    }
    panic!("the game does not end");
}

fn matching(folder: &Path, guests: &[(Guest, Listing)]) -> usize {
    for (guest, expected) in guests {
        fs::write(folder.join(format!("{}.server", guest.id)), expected.to_string()).unwrap();
        fs::write(folder.join(format!("{}.client", guest.id)), guest.listing().to_string())
            .unwrap();
    }
    referee::compare(folder).unwrap()
}

#[test]
fn each_guest_sees_the_whole_party_and_only_its_own_bag() {
    for (own, (guest, _)) in play().iter().enumerate() {
        let (objects, heroes) = (&guest.game.objects, guest.heroes());
        assert!(heroes.iter().map(|&hero| &objects[hero].label).eq(["Hero 1", "Hero 2"]));
        assert!(objects[heroes[own]].bag.iter().any(|item| matches!(item, Item::Gold(_))));
        assert_eq!(objects[heroes[1 - own]].bag, []);
        assert_eq!(guest.news.iter().filter(|line| line.contains("Gold")).count(), 1);

        let chest = &objects[guest.game.world.actors::<Chest>(objects).next().unwrap()];
        assert_eq!(chest.gold, 250);
        assert!(heroes.iter().all(|hero| chest.opened_by.contains(hero)));
    }
}

#[test]
fn the_comparison_finds_each_kind_of_difference() {
    type Fault = fn(&mut Objects, &[Obj<Hero>], Obj<Chest>);
    let faults: [Fault; 5] = [
        |objects, heroes, _| objects[heroes[0]].health += 1,
        |objects, heroes, _| objects[heroes[1]].bag.clear(),
        |objects, _, chest| objects[chest].opened_by.reverse(),
        |objects, _, chest| chest.add_actor_offset(objects, [0.0, 1.0, 0.0]).unwrap(),
        |objects, _, chest| _ = chest.destroy(objects),
    ];
    let folder = tempfile::tempdir().unwrap();
    for (number, fault) in faults.into_iter().enumerate() {
        let mut guests = play();
        assert_eq!(matching(folder.path(), &guests), 2);
        let late = &mut guests[1].0;
        // Until then, a client cannot destroy the server's actors.
        late.client.disconnect(DisconnectReason::TimedOut);
        let (heroes, Game { objects, world }) = (late.heroes(), &mut late.game);
        let chest = world.actors::<Chest>(objects).next().unwrap();
        fault(objects, &heroes, chest);
        assert_eq!(matching(folder.path(), &guests), 1, "fault {number}");
    }
}

#[test]
fn a_client_that_knows_anothers_bag_fails() {
    let (mut late, _) = play().pop().unwrap();
    assert!(client::check_secrets(&late.game).is_ok());
    let other = late.heroes()[0];
    late.game.objects[other].bag.push(Item::Potion);
    assert!(client::check_secrets(&late.game).is_err());
}

#[test]
fn a_process_that_fails_ends_the_game() {
    // The test program fails on an option that it does not know.
    let mut command = Command::new(env::current_exe().unwrap());
    command.arg("--no-such-option").stderr(std::process::Stdio::null());
    let mut processes = [Process::start("client 2".into(), command, mpsc::channel().0).unwrap()];
    let mut frames = Frames::start();
    let error = loop {
        match referee::all_have_ended(&mut processes) {
            Ok(have_ended) => assert!(!have_ended && frames.wait().is_ok()),
            Err(error) => break error,
        }
    };
    assert!(error.to_string().starts_with("client 2 has failed"), "{error}");
}

fn parse(line: &str) -> Result<Args, String> {
    Args::parse(line.split_whitespace().map(Into::into))
}

#[test]
fn one_side_stays_on_loopback_unless_given_an_address() {
    let role = |line| parse(line).unwrap().role;
    assert_eq!(role("--serve --seed 4"), Role::Server("127.0.0.1:0".parse().unwrap()));
    assert_eq!(role("--serve [::1]:7777"), Role::Server("[::1]:7777".parse().unwrap()));
    assert_eq!(role("--join"), Role::Client(None));
}

#[test]
fn bad_arguments_are_named() {
    for (line, expected) in [
        ("--clients 0", "`--clients` must be from 1 to 32"),
        ("--clients", "`--clients` needs a value"),
        ("--loss NaN", "`--loss` must be at least 0 and below 1"),
        ("--seed -1", "`--seed` needs a whole number, not `-1`"),
        ("--join here", "`--join` needs an IP address and a port, not `here`"),
        ("--serve --join", "give one of `--serve`, `--join` and `--help`"),
        ("play", "unexpected argument `play`"),
    ] {
        assert_eq!(parse(line).unwrap_err(), expected);
    }
}
