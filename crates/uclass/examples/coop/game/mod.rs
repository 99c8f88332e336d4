//! The game, which is the same code on the server and on each client.

mod enemy;
mod hero;
mod mode;
mod props;

use uclass::Folder;
use uclass::extend::Resource;
use uclass::prelude::*;

pub use self::enemy::Enemy;
pub use self::hero::{Hero, HeroMethodsCalls, Item};
pub use self::mode::{FIRST_ROOM_CLEARED, GameMode, GameModeMethodsCalls, State};
pub use self::props::{Chest, Pickup};
use crate::Result;

const ASSETS: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/examples/coop/assets");

pub struct Game {
    pub objects: Box<Objects>,
    pub world: Obj<World>,
}

/// What this process shows its user, in place of pictures and sound.
#[derive(Default)]
struct Screen {
    news: Vec<String>,
    has_rolled_credits: bool,
}

impl Resource for Screen {}

impl Game {
    /// An empty world that plays. A server goes on to `start`, and a client is sent the rest.
    pub fn new() -> Result<Game> {
        let mut objects = Objects::new();
        objects.set_file_source(Folder::new(ASSETS));
        let world = World::create(&mut objects);
        world.start_play(&mut objects);
        Ok(Game { objects, world })
    }

    pub fn start(&mut self, players: usize) -> Result<Obj<GameMode>> {
        let params =
            SpawnParams::<GameMode>::new().set_property("players", u32::try_from(players)?);
        Ok(self.world.spawn_with(&mut self.objects, params)?)
    }

    /// `None` on a client that has not been sent it yet.
    pub fn mode(&self) -> Option<Obj<GameMode>> {
        self.world.actors(&self.objects).next()
    }

    pub fn is_won(&self) -> bool {
        self.mode().is_some_and(|mode| self.objects[mode].state == State::Won)
    }

    pub fn has_rolled_credits(&self) -> bool {
        self.objects.resource::<Screen>().is_some_and(|screen| screen.has_rolled_credits)
    }

    /// What has happened since the last call.
    pub fn take_news(&mut self) -> Result<Vec<String>> {
        if let Some(State::Broken(error)) = self.mode().map(|mode| &self.objects[mode].state) {
            return Err(error.clone().into());
        }
        Ok(std::mem::take(&mut self.objects.resource_mut::<Screen>().news))
    }
}

/// Tells this process's user what has happened.
fn say(cx: &mut (impl Context + ?Sized), line: impl Into<String>) {
    cx.objects_mut().resource_mut::<Screen>().news.push(line.into());
}

/// How far along the corridor an actor is. The rooms lie in a row on the x axis.
fn place(cx: &(impl Context + ?Sized), actor: Obj<impl IsA<Actor>>) -> f32 {
    actor.actor_location(cx).map_or(f32::NAN, |[x, ..]| x)
}

pub fn nearest<T: IsA<Actor>>(
    cx: &(impl Context + ?Sized),
    actor: Obj<impl IsA<Actor>>,
) -> Option<Obj<T>> {
    let distance = |other: &Obj<T>| (place(cx, *other) - place(cx, actor)).abs();
    actor.world(cx).actors::<T>(cx).min_by(|one, other| distance(one).total_cmp(&distance(other)))
}
