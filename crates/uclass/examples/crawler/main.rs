//! A small whole game: a hero fights her way through two levels, dies once, and goes on from a
//! checkpoint. A script plays it, and `docs/guide.md` explains it.
//!
//! ```text
//! cargo run -p uclass --example crawler
//! ```
//!
//! The enemies, items and levels are in `assets`.

#![forbid(unsafe_code)]

mod berserker;
mod controller;
mod corridor;
mod enemy;
mod game;
mod hero;
mod host;
mod item;
mod mode;
mod pawn;
mod player;
mod props;
#[cfg(test)]
mod tests;

use std::error::Error;
use std::process::ExitCode;

use game::Game;
use player::Player;

type Result<T = ()> = std::result::Result<T, Box<dyn Error>>;

const ASSETS: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/examples/crawler/assets");

fn main() -> ExitCode {
    if let Err(error) = play() {
        eprintln!("{error}");
        return ExitCode::FAILURE;
    }
    ExitCode::SUCCESS
}

fn play() -> Result {
    let saves = tempfile::tempdir()?;
    let mut game = Game::new(ASSETS, saves.path())?;
    game.start()?;

    let mut player = Player::default();
    while !game.is_won() {
        for line in player.play_frame(&mut game)? {
            println!("{line}");
        }
    }
    Ok(())
}
