//! A uclass server and its clients in one process, with the server's share of a frame timed.

use anyhow::{Result, bail, ensure};
use uclass::net::{Client, ClientConfig, ClientId, Server, ServerConfig, ServerEvent};
use uclass::prelude::*;

use super::Frame;
use crate::contest::time;

pub const DELTA: f32 = 1.0 / 60.0;

pub struct Loopback {
    pub objects: Box<Objects>,
    world: Obj<World>,
    pub server: Server,
    /// A client's place here is its `ClientId`.
    pub clients: Vec<Remote>,
    /// What the clients have sent since the server's last frame.
    uplink: Vec<(ClientId, Vec<u8>)>,
}

pub struct Remote {
    pub objects: Box<Objects>,
    pub world: Obj<World>,
    client: Client,
}

impl Loopback {
    pub fn new(
        mut objects: Box<Objects>,
        world: Obj<World>,
        config: ServerConfig,
        clients: usize,
    ) -> Result<Loopback> {
        let mut server = Server::new(&mut objects, world, config)?;
        let join = |number| {
            let (mut objects, world) = World::for_test();
            let client = Client::new(&mut objects, world, ClientConfig::default())?;
            server.connect(ClientId(number));
            Ok(Remote { objects, world, client })
        };
        let clients = (0..clients as u64).map(join).collect::<Result<_>>()?;
        Ok(Loopback { objects, world, server, clients, uplink: Vec::new() })
    }

    /// Runs a frame of the server, in which `play` writes, and then one of each client.
    pub fn frame(&mut self, play: impl FnOnce(&mut Objects) -> Result<()>) -> Result<Frame> {
        let (elapsed, outcome) =
            time(self, |Loopback { objects, world, server, uplink, .. }| {
                for (client, datagram) in uplink.drain(..) {
                    server.receive(client, &datagram);
                }
                play(objects)?;
                world.tick(objects, DELTA);
                server.update(objects, DELTA);
                anyhow::Ok((server.take_datagrams(), server.take_events()))
            });
        let (datagrams, events) = outcome?;
        for event in events {
            ensure!(matches!(event, ServerEvent::Joined(_)), "the server reports {event:?}");
        }
        for (client, datagram) in &datagrams {
            self.clients[client.0 as usize].client.receive(datagram);
        }
        for (number, Remote { objects, world, client }) in (0..).zip(&mut self.clients) {
            world.tick(objects, DELTA);
            client.update(objects, DELTA);
            let datagrams = client.take_datagrams().into_iter();
            self.uplink.extend(datagrams.map(|datagram| (ClientId(number), datagram)));
        }
        Ok(Frame { elapsed, bytes: datagrams.iter().map(|(_, datagram)| datagram.len()).sum() })
    }

    /// Runs frames with no writes until every client has acknowledged everything.
    pub fn settle(&mut self) -> Result<()> {
        for _ in 0..1000 {
            self.frame(|_| Ok(()))?;
            if (0..self.clients.len() as u64).all(|number| self.server.is_settled(ClientId(number)))
            {
                return Ok(());
            }
        }
        bail!("the clients do not catch up")
    }
}
