//! A server and its clients in one process, for tests.

use uclass_actor::prelude::*;
use uclass_core::{Obj, Objects};

use crate::{
    Client, ClientConfig, ClientId, ClientStatus, LinkConditions, NetError, Server, ServerConfig,
    ServerEvent, SimulatedLink,
};

/// A server and its clients, each with a store of its own, over [`SimulatedLink`]s.
///
/// The crate's documentation has an example.
#[derive(Debug)]
#[non_exhaustive]
pub struct Simulation {
    /// The server's store.
    pub objects: Box<Objects>,
    /// The server's world.
    pub world: Obj<World>,
    /// The server.
    pub server: Server,
    /// The server's events so far.
    pub events: Vec<ServerEvent>,
    /// The clients, in the order in which they have joined. Remove one to have it vanish.
    pub clients: Vec<SimulatedClient>,
    /// What the links of further clients are seeded from.
    pub seed: u64,
    config: ClientConfig,
    joined: u64,
}

/// One client of a [`Simulation`].
#[derive(Debug)]
#[non_exhaustive]
pub struct SimulatedClient {
    /// What the server knows it by.
    pub id: ClientId,
    /// Its store.
    pub objects: Box<Objects>,
    /// Its world.
    pub world: Obj<World>,
    /// The client.
    pub client: Client,
    /// The link to the server.
    pub up: SimulatedLink,
    /// The link from the server.
    pub down: SimulatedLink,
}

impl Simulation {
    /// The seconds of one [step](Simulation::step).
    pub const FRAME: f32 = 1.0 / 60.0;

    /// Starts to serve the world.
    ///
    /// # Errors
    /// As [`Server::new`].
    pub fn new(
        mut objects: Box<Objects>,
        world: Obj<World>,
        config: ServerConfig,
    ) -> Result<Simulation, NetError> {
        let for_clients = ClientConfig::default().version(&config.version).timeout(config.timeout);
        let (server, events, clients) =
            (Server::new(&mut objects, world, config)?, Vec::new(), Vec::new());
        Ok(Simulation {
            objects,
            world,
            server,
            events,
            clients,
            seed: 0,
            config: for_clients,
            joined: 0,
        })
    }

    /// Makes a playing world in `objects` and connects it. Returns its position in `clients`.
    ///
    /// # Errors
    /// As [`Client::new`].
    pub fn join(
        &mut self,
        mut objects: Box<Objects>,
        conditions: LinkConditions,
    ) -> Result<usize, NetError> {
        let world = World::create(&mut objects);
        world.start_play(&mut objects);
        let client = Client::new(&mut objects, world, self.config.clone())?;
        self.joined += 1;
        let [up, down] = [0, 1].map(|way| {
            SimulatedLink::new(conditions, self.seed.rotate_left(32) ^ (self.joined * 2 + way))
        });
        let id = ClientId(self.joined);
        self.server.connect(id);
        self.clients.push(SimulatedClient { id, objects, world, client, up, down });
        Ok(self.clients.len() - 1)
    }

    /// Runs one frame of the server, and then one of each client.
    ///
    /// # Panics
    /// If a hook, a notify or a remote function does.
    pub fn step(&mut self) {
        self.run_frame(true);
    }

    /// Runs frames without ticks until each connected client has all there is for it, and compares their
    /// [listings](crate::Listing). Returns how many frames that took.
    ///
    /// # Errors
    /// If a client still differs after a minute of frames, with the differences, or has been disconnected meanwhile.
    ///
    /// # Panics
    /// As [`Simulation::step`].
    pub fn settle(&mut self) -> Result<usize, String> {
        const MOST_FRAMES: usize = 3600;
        /// Comparing is slow, and only a glide can still be under way once the server is settled.
        const FRAMES_BETWEEN_COMPARISONS: usize = 30;
        let is_connected =
            |side: &SimulatedClient| !matches!(side.client.status(), ClientStatus::Disconnected(_));
        let watched: Vec<_> =
            (0..self.clients.len()).filter(|&at| is_connected(&self.clients[at])).collect();
        let mut next_comparison = 0;
        for frame in 1..=MOST_FRAMES {
            self.run_frame(false);
            let mut clients = watched.iter().map(|&at| &self.clients[at]);
            if let Some(side) = clients.clone().find(|side| !is_connected(side)) {
                return Err(format!("client {}: {:?}", side.id, side.client.status()));
            } else if frame >= next_comparison
                && clients.all(|side| self.server.is_settled(side.id) && side.client.is_settled())
            {
                if self.differences(&watched).is_empty() {
                    return Ok(frame);
                }
                next_comparison = frame + FRAMES_BETWEEN_COMPARISONS;
            }
        }
        Err(format!("the clients have not settled:\n{}", self.differences(&watched).join("\n")))
    }

    fn differences(&self, clients: &[usize]) -> Vec<String> {
        let all = clients.iter().map(|&at| &self.clients[at]).flat_map(|side| {
            let differences = self
                .server
                .listing(&self.objects, side.id)
                .differences(&side.client.listing(&side.objects));
            differences.into_iter().map(|difference| format!("client {}: {difference}", side.id))
        });
        all.collect()
    }

    fn run_frame(&mut self, ticks: bool) {
        for side in &mut self.clients {
            side.up
                .advance(Self::FRAME)
                .iter()
                .for_each(|datagram| self.server.receive(side.id, datagram));
        }
        if ticks {
            self.world.tick(&mut self.objects, Self::FRAME);
        }
        self.server.update(&mut self.objects, Self::FRAME);
        self.events.extend(self.server.take_events());
        for (id, datagram) in self.server.take_datagrams() {
            if let Some(side) = self.clients.iter_mut().find(|side| side.id == id) {
                side.down.send(datagram);
            }
        }
        for side in &mut self.clients {
            side.down
                .advance(Self::FRAME)
                .iter()
                .for_each(|datagram| side.client.receive(datagram));
            if ticks {
                side.world.tick(&mut side.objects, Self::FRAME);
            }
            side.client.update(&mut side.objects, Self::FRAME);
            side.client.take_datagrams().into_iter().for_each(|datagram| side.up.send(datagram));
        }
    }
}
