//! `uclass config`

use std::path::PathBuf;

use uclass::{IniConfig, IniKey, IniSection};

use crate::json::{self, Entries};
use crate::output::{ASIDE, NAME};
use crate::shown::shown;
use crate::source::layered;
use crate::{Failure, Output};

/// Show layered INI files, with the file and line that set each value
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  uclass config DefaultGame.ini Hard.ini
  uclass config DefaultInput.ini --json")]
pub(crate) struct Config {
    /// The layers, later over earlier
    #[arg(required = true, value_name = "FILE")]
    files: Vec<PathBuf>,
    /// Print {"Section": {"Key": ["value text", ...]}}
    #[arg(long)]
    json: bool,
}

impl Config {
    pub(super) fn run(self, output: &Output) -> Result<(), Failure> {
        let config = layered(&self.files)?;
        if self.json {
            print_json(&config, output)
        } else {
            print_text(&config, output)
        }
        Ok(())
    }
}

fn print_json(config: &IniConfig, output: &Output) {
    fn keys(section: &IniSection) -> Entries<&str, Vec<&str>> {
        let texts = |key| IniKey::values(key).map(|value| value.text()).collect();
        Entries(section.keys().map(|key| (key.name(), texts(key))).collect())
    }
    json::print(
        output,
        &Entries(config.sections().map(|section| (section.name(), keys(section))).collect()),
    );
}

fn print_text(config: &IniConfig, output: &Output) {
    for (at, section) in config.sections().enumerate() {
        let gap = if at == 0 { "" } else { "\n" };
        output.line(format_args!("{gap}{NAME}[{}]{NAME:#}", shown(section.name())));
        for key in section.keys() {
            let (name, values) = (shown(key.name()), key.values());
            let count = values.len();
            if count == 0 {
                output.line(format_args!("{name}  {ASIDE}; no value is left{ASIDE:#}"));
            }
            for value in values {
                let index = match value.index() {
                    0 if count == 1 => String::new(),
                    index => format!("[{index}]"),
                };
                let (text, file, line) = (shown(value.text()), shown(value.file()), value.line());
                output.line(format_args!("{name}{index}={text}  {ASIDE}; {file}:{line}{ASIDE:#}"));
            }
        }
    }
}
