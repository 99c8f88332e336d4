//! A server's frame and the bytes that it sends, with every client checked after every round.

pub mod crowd;
mod loopback;
mod replicon;
mod uclass;

use std::time::Duration;

use anyhow::{Result, ensure};

use crate::contest::Contestant;

const ACTORS: usize = 10_000;
const CLIENTS: usize = 32;

/// How many of the actors have one field changed in each frame.
#[derive(Clone, Copy)]
pub enum Changing {
    None,
    Few,
    All,
}

impl Changing {
    fn actors(self) -> usize {
        match self {
            Changing::None => 0,
            Changing::Few => ACTORS / 100,
            Changing::All => ACTORS,
        }
    }

    fn frames_in_a_round(self) -> usize {
        match self {
            Changing::None | Changing::Few => 60,
            Changing::All => 4,
        }
    }
}

/// Microseconds for a frame of the server.
pub fn frame(changing: Changing) -> Result<Vec<Contestant>> {
    contestants(changing, |frame| frame.elapsed.as_secs_f64() * 1e6)
}

/// Bytes for each client and frame, while a few actors change.
pub fn bytes() -> Result<Vec<Contestant>> {
    contestants(Changing::Few, |frame| frame.bytes as f64 / CLIENTS as f64)
}

fn contestants(changing: Changing, measure: fn(Frame) -> f64) -> Result<Vec<Contestant>> {
    let soldiers: Vec<Fields> = (0..ACTORS).map(Fields::at_first).collect();
    Ok(vec![
        contestant("uclass", uclass::Stores::new(&soldiers)?, &soldiers, changing, measure),
        contestant("replicon", replicon::Apps::new(&soldiers), &soldiers, changing, measure),
    ])
}

/// Each contestant plays the same changes, and keeps its server and clients from round to round.
fn contestant(
    name: &'static str,
    mut session: impl Session + 'static,
    soldiers: &[Fields],
    changing: Changing,
    measure: fn(Frame) -> f64,
) -> Contestant {
    let (mut soldiers, mut random) = (soldiers.to_vec(), fastrand::Rng::with_seed(1));
    Contestant::new(name, move || {
        let mut total = 0.0;
        for _ in 0..changing.frames_in_a_round() {
            let mut chosen = random.choose_multiple(0..ACTORS, changing.actors());
            chosen.sort_unstable();
            let turn = |soldier| Turn { soldier, heading: random.f32() * 360.0 };
            let turns: Vec<Turn> = chosen.into_iter().map(turn).collect();
            for turn in &turns {
                soldiers[turn.soldier].heading = turn.heading;
            }
            total += measure(session.frame(&turns)?);
        }
        // No frame is added for catching up, so work that a server puts off fails here.
        for client in 0..CLIENTS {
            let mut seen = session.seen_by(client);
            seen.sort_by_key(|soldier| soldier.number);
            ensure!(seen == soldiers, "client {client} differs from the server");
        }
        Ok(total / changing.frames_in_a_round() as f64)
    })
}

/// A server and its clients in one process, with no loss and no delay between them.
trait Session {
    /// Makes the changes and runs one frame of the server, then one of each client.
    fn frame(&mut self, turns: &[Turn]) -> Result<Frame>;

    fn seen_by(&mut self, client: usize) -> Vec<Fields>;
}

/// What a frame has cost the server.
struct Frame {
    /// Reading the acknowledgements, writing the fields, and making the messages.
    elapsed: Duration,
    /// To all clients, before a transport adds its headers.
    bytes: usize,
}

/// A new value for one field of one actor.
struct Turn {
    soldier: usize,
    heading: f32,
}

/// The eight replicated fields of an actor.
#[derive(Clone, Copy, PartialEq)]
struct Fields {
    number: u32,
    health: u32,
    ammo: u32,
    score: u32,
    heading: f32,
    pitch: f32,
    speed: f32,
    stamina: f32,
}

impl Fields {
    fn at_first(number: usize) -> Fields {
        let (number, fraction) = (number as u32, number as f32 / ACTORS as f32);
        Fields {
            number,
            health: 1 + number % 100,
            ammo: 1 + number % 30,
            score: number * 7,
            heading: fraction * 360.0,
            pitch: fraction - 0.5,
            speed: fraction * 6.0,
            stamina: 1.0 - fraction,
        }
    }
}
