//! A short networked game, in which the datagrams of one direction are tampered with.
//!
//! Random bytes would never get past the handshake. So both sides are real, and the input says how
//! to change each true datagram on its way. An empty input is a perfect link.

mod game;
mod tampering;

use uclass::net::{Client, ClientConfig, ClientId, MAX_DATAGRAM_BYTES};
use uclass::net::{Server, ServerConfig, ServerEvent};
use uclass::prelude::*;

pub use self::tampering::Tampering;
use crate::required;

const DELTA: f32 = 0.1;
/// The client whose datagrams are tampered with, and one whose are not.
pub const SUBJECT: ClientId = ClientId(0);
pub const BYSTANDER: ClientId = ClientId(1);

pub struct Session {
    host: game::Host,
    server: Server,
    /// A client's place here is its id.
    guests: Vec<Guest>,
    departures: Vec<ClientId>,
}

struct Guest {
    objects: Box<Objects>,
    world: Obj<World>,
    client: Client,
}

impl Session {
    pub fn new(clients: &[ClientId]) -> Session {
        let mut host = game::Host::new();
        let server = Server::new(&mut host.objects, host.world, ServerConfig::default());
        let mut server = required("start a server", server);
        let guests = Vec::from_iter(clients.iter().map(|&id| {
            let (mut objects, world) = game::empty_world();
            let client = Client::new(&mut objects, world, ClientConfig::default());
            server.connect(id);
            Guest { client: required("start a client", client), objects, world }
        }));
        Session { host, server, guests, departures: Vec::new() }
    }

    /// Plays the whole game, with these changes to what the subject sends and is sent.
    pub fn play(&mut self, up: &mut Tampering<'_>, down: &mut Tampering<'_>) {
        for frame in 0..game::FRAMES {
            self.host.play(frame);
            if let Some(Guest { objects, world, .. }) = self.guests.first_mut() {
                game::play_as_guest(objects, *world, frame);
            }
            self.frame(up, down);
        }
        self.host.check();
    }

    fn frame(&mut self, up: &mut Tampering<'_>, down: &mut Tampering<'_>) {
        self.host.world.tick(&mut self.host.objects, DELTA);
        self.server.update(&mut self.host.objects, DELTA);
        for event in self.server.take_events() {
            match event {
                ServerEvent::Joined(SUBJECT) => self.host.give_ship_to(SUBJECT),
                ServerEvent::Left(client, reason) => {
                    assert!(!self.departures.contains(&client), "left again: {reason}");
                    self.departures.push(client);
                }
                ServerEvent::Error(error) => panic!("the server fails: {error}"),
                _ => {}
            }
        }
        for (id, datagram) in self.server.take_datagrams() {
            let client = &mut self.guests[id.0 as usize].client;
            carry(id, datagram, down).iter().for_each(|datagram| client.receive(datagram));
        }
        for (id, Guest { objects, world, client }) in (0..).map(ClientId).zip(&mut self.guests) {
            world.tick(objects, DELTA);
            client.update(objects, DELTA);
            assert!(client.take_errors().iter().all(|error| !error.to_string().is_empty()));
            for datagram in client.take_datagrams() {
                carry(id, datagram, up)
                    .iter()
                    .for_each(|datagram| self.server.receive(id, datagram));
            }
        }
    }

    /// With no more writes and no more tampering, that client comes to match the server.
    pub fn assert_converges(&mut self, id: ClientId) {
        for _ in 0..100 {
            self.frame(&mut Tampering::none(), &mut Tampering::none());
            if self.server.is_settled(id) {
                // For smoothed transforms to arrive.
                (0..2).for_each(|_| self.frame(&mut Tampering::none(), &mut Tampering::none()));
                let Guest { objects, client, .. } = &self.guests[id.0 as usize];
                let expected = self.server.listing(&self.host.objects, id);
                return assert_eq!(expected.differences(&client.listing(objects)), [""; 0]);
            }
        }
        panic!("client {id} does not settle: {:?}", self.guests[id.0 as usize].client.status());
    }

    /// Whatever a client has been told, its store can be read, collected and shut down.
    pub fn end(self) {
        for Guest { mut objects, world, client } in self.guests {
            client.listing(&objects);
            objects.collect_garbage();
            world.destroy(&mut objects);
        }
    }
}

/// What arrives of a datagram to or from that client.
fn carry(client: ClientId, datagram: Vec<u8>, tampering: &mut Tampering<'_>) -> Vec<Vec<u8>> {
    assert!(datagram.len() <= MAX_DATAGRAM_BYTES);
    if client == SUBJECT { tampering.apply(datagram) } else { vec![datagram] }
}
