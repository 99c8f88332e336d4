//! What the engine lends to the game's objects for each frame. None of it is in a save game.

use std::path::PathBuf;

use uclass::prelude::*;

#[derive(Default)]
pub struct Host {
    /// The input.
    pub command: Command,
    /// The output, in place of pictures and sound.
    pub news: Vec<String>,
    /// Where a checkpoint saves the game.
    pub checkpoint: PathBuf,
}

/// The button that the player holds.
#[derive(Clone, Copy, Default)]
pub enum Command {
    #[default]
    Wait,
    Advance,
    Retreat,
    Strike,
    Drink,
}

/// Tells the player what has happened.
pub fn say(cx: &mut (impl Context + ?Sized), line: impl Into<String>) {
    if let Some(host) = cx.objects_mut().service_mut::<Host>() {
        host.news.push(line.into());
    }
}
