//! The command line.

use std::ffi::OsString;
use std::net::{Ipv4Addr, SocketAddr};
use std::path::PathBuf;
use std::str::FromStr;

use uclass::net::LinkConditions;

pub const USAGE: &str = "\
Plays a co-op game over UDP. Without --serve or --join, it starts a server and its clients on
loopback, the last of them late, and compares each client's state with the server's.

Usage: coop [--serve [ADDRESS] | --join [ADDRESS]] [OPTION]...

  --serve [ADDRESS]  Run only a server, at this IP address and port, or on loopback
  --join [ADDRESS]   Run only a client, of the server there or on loopback
  --clients COUNT    How many players the last room waits for: 1 to 32 [3, or 1 with --serve]
  --loss FRACTION    Lose this much of what is sent, and delay and duplicate some: below 1 [0]
  --seed NUMBER      Chooses which packets that befalls [0]
  --invitation FILE  Where a server writes its invitation, and a client reads it
                     [uclass-coop-invitation, in the system's temporary folder]
  --listings FOLDER  Where a server or a client writes its replicated state at the end
  -h, --help         Print this help";

const MAX_CLIENTS: usize = 32;

#[derive(Debug, PartialEq)]
pub struct Args {
    pub role: Role,
    pub clients: usize,
    pub loss: f32,
    pub seed: u64,
    pub invitation: PathBuf,
    pub listings: Option<PathBuf>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Role {
    Referee,
    Server(SocketAddr),
    /// Without an address, the server is on loopback at the invitation's port.
    Client(Option<SocketAddr>),
    Help,
}

impl Args {
    pub fn parse(args: impl Iterator<Item = OsString>) -> Result<Args, String> {
        let (mut role, mut clients, mut loss, mut seed) = (Role::Referee, None, 0.0, 0);
        let (mut invitation, mut listings) = (None, None);
        let mut args = args.peekable();
        while let Some(option) = args.next() {
            let option = &*option.to_string_lossy();
            let value = args.next_if(|value| !value.to_string_lossy().starts_with("--"));
            let required = || value.clone().ok_or_else(|| format!("`{option}` needs a value"));
            let address =
                || value.clone().map(|text| parse(option, text, "an IP address and a port"));
            match option {
                "-h" | "--help" => role = Role::Help,
                "--serve" | "--join" if role != Role::Referee => {
                    return Err("give one of `--serve`, `--join` and `--help`".into());
                }
                "--serve" => {
                    let any_port = (Ipv4Addr::LOCALHOST, 0).into();
                    role = Role::Server(address().transpose()?.unwrap_or(any_port));
                }
                "--join" => role = Role::Client(address().transpose()?),
                "--clients" => clients = Some(parse(option, required()?, "a count")?),
                "--loss" => loss = parse(option, required()?, "a fraction")?,
                "--seed" => seed = parse(option, required()?, "a whole number")?,
                "--invitation" => invitation = Some(required()?.into()),
                "--listings" => listings = Some(required()?.into()),
                _ => return Err(format!("unexpected argument `{option}`")),
            }
        }
        let clients = clients.unwrap_or(if role == Role::Referee { 3 } else { 1 });
        if !(1..=MAX_CLIENTS).contains(&clients) {
            return Err(format!("`--clients` must be from 1 to {MAX_CLIENTS}"));
        }
        if !(0.0..1.0).contains(&loss) {
            return Err("`--loss` must be at least 0 and below 1".into());
        }
        if role == Role::Referee && (invitation.is_some() || listings.is_some()) {
            return Err("`--invitation` and `--listings` need `--serve` or `--join`".into());
        }
        let invitation =
            invitation.unwrap_or_else(|| std::env::temp_dir().join("uclass-coop-invitation"));
        Ok(Args { role, clients, loss, seed, invitation, listings })
    }

    /// The network that `--loss` asks for.
    pub fn link(&self) -> LinkConditions {
        let delay = if self.loss > 0.0 { 0.03 } else { 0.0 };
        LinkConditions {
            loss: self.loss,
            duplication: self.loss / 4.0,
            latency: delay,
            jitter: delay,
        }
    }
}

fn parse<T: FromStr>(option: &str, text: OsString, expected: &str) -> Result<T, String> {
    let text = text.to_string_lossy();
    text.parse().map_err(|_| format!("`{option}` needs {expected}, not `{text}`"))
}
