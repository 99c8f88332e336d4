//! A co-op game over UDP: heroes fight through three rooms, and each takes a share of the treasure.
//! A script plays each hero, and `docs/networking.md` explains the two sides.
//!
//! ```text
//! cargo run --release -p uclass --example coop --features net -- --clients 3 --loss 0.2 --seed 1
//! ```
//!
//! That starts a server and three clients as processes of their own, and compares what they end
//! up with. `server` and `client` are what an engine would write, and `game` knows of no socket.

#![forbid(unsafe_code)]

mod args;
mod client;
mod frames;
mod game;
mod player;
mod referee;
mod server;
#[cfg(test)]
mod tests;

use std::error::Error;
use std::process::ExitCode;

use args::{Args, Role, USAGE};

type Result<T = ()> = std::result::Result<T, Box<dyn Error>>;

fn main() -> ExitCode {
    let args = match Args::parse(std::env::args_os().skip(1)) {
        Ok(args) => args,
        Err(error) => {
            eprintln!("error: {error}\n\n{USAGE}");
            return ExitCode::from(2);
        }
    };
    let outcome = match args.role {
        Role::Referee => referee::run(&args),
        Role::Server(address) => server::run(&args, address),
        Role::Client(address) => client::run(&args, address),
        Role::Help => {
            println!("{USAGE}");
            Ok(())
        }
    };
    if let Err(error) = outcome {
        eprintln!("error: {error}");
        return ExitCode::FAILURE;
    }
    ExitCode::SUCCESS
}
