//! A headless fight between two teams of actors. Every run with the same config ends the same way,
//! also one that is saved halfway and restored.
//!
//! ```text
//! cargo run --release -p uclass --example arena
//! cargo run --release -p uclass --example arena -- --config crates/uclass/examples/arena/longbows.ini
//! ```
//!
//! The game is in `fighter.rs`, `weapon.rs` and `battle.rs`. `enemies.toml` defines more kinds of
//! fighter, and `arena.toml` is the level.

#![forbid(unsafe_code)]

mod args;
mod battle;
mod chronicle;
mod fighter;
mod ground;
mod input;
mod lineup;
mod spawn_rate;
#[cfg(test)]
mod tests;
mod weapon;

use std::error::Error;
use std::io::{self, Write};
use std::process::{self, ExitCode};
use std::{env, fs, path};

use uclass::prelude::*;
use uclass::{ConfigReport, FileError, Folder, IniConfig, PropertyInfo};

use args::{Args, USAGE};
use battle::Battle;
use chronicle::Chronicle;
use fighter::{Archer, Knight};
use input::InputSettings;

type Result<T = (), E = Box<dyn Error>> = std::result::Result<T, E>;

const SAVE_AT_SECONDS: f64 = 3.5;

fn main() -> ExitCode {
    let out = &mut io::stdout().lock();
    let outcome = match Args::parse(env::args_os().skip(1)) {
        Ok(args) if args.wants_help => writeln!(out, "{USAGE}").map_err(Into::into),
        Ok(args) => play(&args, out),
        Err(mistake) => {
            eprintln!("error: {mistake}\n\n{USAGE}");
            return ExitCode::from(2);
        }
    };
    let is_closed_pipe = |error: &io::Error| error.kind() == io::ErrorKind::BrokenPipe;
    match outcome {
        Err(error) if !error.downcast_ref().is_some_and(is_closed_pipe) => {
            // The errors of files come with that word.
            eprintln!("{}{error}", if error.is::<FileError>() { "" } else { "error: " });
            ExitCode::FAILURE
        }
        _ => ExitCode::SUCCESS,
    }
}

fn play(args: &Args, out: &mut impl Write) -> Result {
    let mut config = IniConfig::new();
    for file in &args.config_files {
        config.add_file(file)?;
    }
    let (mut objects, report) = new_store(config.clone())?;
    report.unknown_keys().iter().for_each(|key| eprintln!("warning: {key}"));
    if let Some(save) = &args.resume {
        let outcome = Battle::resume(&mut objects, &path::absolute(save)?)?.finish(&mut objects);
        return Ok(writeln!(out, "{outcome}")?);
    }

    let scratch = env::temp_dir().join(format!("arena-{}.ucb", process::id()));
    let save = path::absolute(args.save.as_ref().unwrap_or(&scratch))?;
    let mut chronicle = Chronicle::default();
    let outcome = objects.lend(&mut chronicle, |objects| -> Result<_> {
        let battle = Battle::start(objects)?;
        battle.play_until(objects, SAVE_AT_SECONDS);
        battle.world.save_game(objects, &save)?;
        Ok(battle.finish(objects))
    })?;
    let (mut other, _) = new_store(config)?;
    let resumed = Battle::resume(&mut other, &save);
    if args.save.is_none() {
        fs::remove_file(save)?;
    }
    let resumed = resumed?.finish(&mut other);

    if !args.config_files.is_empty() {
        let input = objects.create::<InputSettings>();
        writeln!(out, "Input settings\n  {}\n", objects[input].summary())?;
    }
    write_chains(&mut objects, Class::of::<Archer>(), out)?;
    if let Some(fighter) = chronicle.first_fallen() {
        writeln!(out, "\nLifecycle of {fighter}")?;
        chronicle.about(fighter).try_for_each(|entry| writeln!(out, "  {entry}"))?;
    }
    writeln!(out, "\nOutcome\n  {outcome}")?;
    writeln!(out, "\nSaved at {SAVE_AT_SECONDS} s, and restored in a new store\n  {resumed}")?;
    if resumed != outcome {
        return Err("the restored fight has ended differently".into());
    }
    writeln!(out, "\nSpawn rate\n  {}", spawn_rate::measure::<Knight>(&mut objects)?)?;
    Ok(())
}

fn new_store(config: IniConfig) -> Result<(Box<Objects>, ConfigReport)> {
    let mut objects = Objects::new();
    objects.set_file_source(Folder::new(concat!(env!("CARGO_MANIFEST_DIR"), "/examples/arena")));
    let report = objects.load_config(config)?;
    Ok((objects, report))
}

fn write_chains(objects: &mut Objects, class: Class, out: &mut impl Write) -> Result {
    fn names<'a>(chain: impl IntoIterator<Item = &'a PropertyInfo>) -> String {
        chain.into_iter().map(PropertyInfo::name).collect::<Vec<_>>().join(", ")
    }
    let post_construct_link = names(objects.post_construct_link(class)?);
    let info = objects.class_info(class).ok_or("the class is not registered")?;
    writeln!(out, "Property chains of {class}")?;
    writeln!(out, "  PropertyLink       {}", names(info.property_link()))?;
    writeln!(out, "  PostConstructLink  {post_construct_link}")?;
    writeln!(out, "  RefLink            {}", names(info.ref_link()))?;
    Ok(())
}
