//! The command line.

use std::ffi::OsString;
use std::path::PathBuf;

pub const USAGE: &str = "\
Plays a headless fight between two teams of actors.

Usage: arena [--config FILE]... [--save FILE | --resume FILE]

  --config FILE  Load an Unreal INI file; a later one overrides an earlier one
  --save FILE    Keep the save game from the middle of the fight, as .toml or .ucb
  --resume FILE  Only finish the fight in that save game
  -h, --help     Print this help";

#[derive(Debug, Default, PartialEq)]
pub struct Args {
    pub config_files: Vec<PathBuf>,
    pub save: Option<PathBuf>,
    pub resume: Option<PathBuf>,
    pub wants_help: bool,
}

impl Args {
    pub fn parse(mut args: impl Iterator<Item = OsString>) -> Result<Args, String> {
        let mut parsed = Args::default();
        while let Some(arg) = args.next() {
            let text = arg.to_string_lossy();
            let (option, joined) =
                text.split_once('=').map_or((&*text, None), |(a, b)| (a, Some(b)));
            let mut file = || {
                let file = joined.map(OsString::from).or_else(|| args.next());
                let file = file.filter(|it| !it.is_empty()).map(PathBuf::from);
                file.ok_or_else(|| format!("`{option}` needs a file"))
            };
            match option {
                "-h" | "--help" => parsed.wants_help = true,
                "--config" => parsed.config_files.push(file()?),
                "--save" => parsed.save = Some(file()?),
                "--resume" => parsed.resume = Some(file()?),
                _ => return Err(format!("unexpected argument `{text}`")),
            }
        }
        if parsed.save.is_some() && parsed.resume.is_some() {
            return Err("`--save` and `--resume` exclude each other".into());
        }
        Ok(parsed)
    }
}
