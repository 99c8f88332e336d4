//! The engine's side: it owns the store, loads the data and runs the frames.

use std::path::Path;

use uclass::Folder;
use uclass::prelude::*;

use crate::Result;
use crate::host::{Command, Host};
use crate::item::Item;
use crate::mode::{GameMode, State};

const FRAME_SECONDS: f32 = 0.2;

pub struct Game {
    pub objects: Box<Objects>,
    pub world: Obj<World>,
    pub host: Host,
}

impl Game {
    /// An empty world, to `start` or `restore` a game in.
    pub fn new(assets: impl AsRef<Path>, saves: &Path) -> Result<Game> {
        let mut objects = Objects::new();
        objects.set_file_source(Folder::new(assets.as_ref()));
        objects.add_tags("tags.ini");
        objects.add_table::<Item>("items.csv");
        let warnings = objects.load_data()?;
        let news = warnings.iter().map(ToString::to_string).collect();
        let world = World::create(&mut objects);
        let host = Host { news, checkpoint: saves.join("checkpoint.ucb"), ..Host::default() };
        Ok(Game { objects, world, host })
    }

    pub fn start(&mut self) -> Result {
        let mode = self.world.spawn::<GameMode>(&mut self.objects, Transform::IDENTITY)?;
        self.world.set_singleton(&mut self.objects, mode)?;
        self.world.start_play(&mut self.objects);
        Ok(())
    }

    pub fn restore(&mut self, save: &Path) -> Result {
        let warnings = self.world.restore_game(&mut self.objects, save)?;
        self.host.news.extend(warnings.iter().map(ToString::to_string));
        Ok(())
    }

    /// Runs one frame, and tells what happened in it.
    pub fn frame(&mut self, command: Command) -> Result<Vec<String>> {
        let Game { objects, world, host } = self;
        host.command = command;
        objects.lend::<Host, _>(host, |objects| world.tick(objects, FRAME_SECONDS));
        for save in world.take_request_outcomes(objects) {
            save.result?;
        }
        let time = world.time(objects);
        Ok(host.news.drain(..).map(|line| format!("{time:5.1}  {line}")).collect())
    }

    pub fn state(&self) -> &State {
        &self.objects[GameMode::of(&self.objects, self.world)].state
    }

    pub fn is_won(&self) -> bool {
        *self.state() == State::Won
    }
}
