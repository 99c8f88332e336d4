//! The command line.

use std::ffi::OsString;
use std::path::PathBuf;

pub const USAGE: &str = "\
Plays a headless fight between two teams of actors.

Usage: arena [--config FILE]...

  --config FILE  Load an Unreal INI file; a later one overrides an earlier one
  -h, --help     Print this help";

#[derive(Debug, PartialEq)]
pub enum Command {
    Play { config_files: Vec<PathBuf> },
    Help,
}

impl Command {
    pub fn parse(mut args: impl Iterator<Item = OsString>) -> Result<Command, String> {
        let mut config_files = Vec::new();
        while let Some(arg) = args.next() {
            let file = match arg.to_str() {
                Some("-h" | "--help") => return Ok(Command::Help),
                Some("--config") => args.next().unwrap_or_default(),
                Some(arg) if let Some(file) = arg.strip_prefix("--config=") => file.into(),
                _ => return Err(format!("unexpected argument `{}`", arg.display())),
            };
            if file.is_empty() {
                return Err("`--config` needs a file".into());
            }
            config_files.push(file.into());
        }
        Ok(Command::Play { config_files })
    }
}
