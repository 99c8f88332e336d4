//! A dedicated server: it runs the game, and gives each client a hero.

use std::fs;
use std::io::Write;
use std::net::SocketAddr;
use std::path::Path;

use tempfile::{NamedTempFile, TempPath};
use uclass::net::udp::{Invitation, UdpServer};
use uclass::net::{Server, ServerConfig, ServerEvent};
use uclass::prelude::*;

use crate::Result;
use crate::args::Args;
use crate::frames::{Frames, TIMEOUT};
use crate::game::{Game, GameModeMethodsCalls};

pub fn run(args: &Args, address: SocketAddr) -> Result {
    let mut game = Game::new()?;
    let mode = game.start(args.clients)?;
    let config = ServerConfig::default().timeout(TIMEOUT);
    let server = Server::new(&mut game.objects, game.world, config)?;
    let mut udp = UdpServer::bind(address, server)
        .map_err(|error| format!("cannot listen at {address}: {error}"))?;
    udp.simulate(args.link(), args.seed);
    let _until_the_end = publish(&udp.invitation(), &args.invitation)
        .map_err(|error| format!("cannot write {}: {error}", args.invitation.display()))?;
    println!(
        "Listening at {}. The invitation is in {}.",
        udp.local_address(),
        args.invitation.display()
    );

    // Nothing is written once the game is won, so every client comes to have all of it.
    let mut frames = Frames::start();
    while !(game.is_won() && is_settled(udp.server())) {
        frame(&mut game, &mut udp, frames.wait()?)?;
    }
    if let Some(folder) = &args.listings {
        for client in udp.server().clients() {
            let listing = udp.server().listing(&game.objects, client);
            fs::write(folder.join(format!("{client}.server")), listing.to_string())?;
        }
    }

    mode.roll_credits(&mut game.objects)?;
    show_news(&mut game)?;
    loop {
        // A hero stays even if her player leaves now, since a slower client has yet to list her.
        udp.update(&mut game.objects, frames.wait()?);
        if is_settled(udp.server()) {
            return Ok(());
        }
    }
}

fn frame(game: &mut Game, udp: &mut UdpServer, delta: f32) -> Result {
    game.world.tick(&mut game.objects, delta);
    for event in udp.update(&mut game.objects, delta) {
        handle(game, event)?;
    }
    show_news(game)
}

fn show_news(game: &mut Game) -> Result {
    for line in game.take_news()? {
        println!("{line}");
    }
    Ok(())
}

pub fn handle(game: &mut Game, event: ServerEvent) -> Result {
    let mode = game.mode().ok_or("the game has not started")?;
    match event {
        ServerEvent::Joined(client) => mode.welcome(&mut game.objects, client)?,
        ServerEvent::Left(client, reason) => {
            mode.dismiss(&mut game.objects, client, reason.to_string())?;
        }
        ServerEvent::Error(error) => return Err(error.into()),
        other => eprintln!("warning: {other:?}"),
    }
    Ok(())
}

fn is_settled(server: &Server) -> bool {
    server.clients().all(|client| server.is_settled(client))
}

/// Puts the invitation in a file that only this user can read, until the result is dropped.
fn publish(invitation: &Invitation, path: &Path) -> Result<TempPath> {
    let path = std::path::absolute(path)?;
    let mut file = NamedTempFile::new_in(path.parent().ok_or("it is no file")?)?;
    writeln!(file, "{invitation}")?;
    file.persist(&path)?;
    Ok(TempPath::try_from_path(path)?)
}
