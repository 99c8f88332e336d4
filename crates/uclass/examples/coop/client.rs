//! A client: it shows what the server sends, and passes on its player's orders.

use std::fs;
use std::io::ErrorKind;
use std::net::{Ipv4Addr, SocketAddr};
use std::path::Path;

use uclass::net::udp::{Invitation, UdpClient};
use uclass::net::{Client, ClientConfig, ClientStatus};
use uclass::prelude::*;

use crate::Result;
use crate::args::Args;
use crate::frames::{Frames, TIMEOUT};
use crate::game::{Game, Hero};
use crate::player::Player;

/// How long to wait for a server that is starting at the same time.
const SECONDS_FOR_INVITATION: f32 = 5.0;
/// How long to go on acknowledging at the end, so that the server need not wait for a time-out.
const SECONDS_FOR_LEAVING: f32 = 2.0;

pub fn run(args: &Args, address: Option<SocketAddr>) -> Result {
    let mut frames = Frames::start();
    let invitation = read_invitation(&args.invitation, &mut frames)?;
    let address = address.unwrap_or((Ipv4Addr::LOCALHOST, invitation.address().port()).into());
    let token = invitation.with_address(address).guest_token();

    let (mut game, mut player) = (Game::new()?, Player::default());
    let config = ClientConfig::default().timeout(TIMEOUT);
    let client = Client::new(&mut game.objects, game.world, config)?;
    let mut udp = UdpClient::connect(token, client)?;
    udp.simulate(args.link(), args.seed);

    let mut id = None;
    while !game.has_rolled_credits() {
        match udp.status() {
            ClientStatus::Connecting => {}
            ClientStatus::Joined(joined) => id = Some(*joined),
            ClientStatus::Disconnected(reason) => return Err(reason.to_string().into()),
        }
        player.play(&mut game)?;
        frame(&mut game, &mut udp, frames.wait()?)?;
        check_secrets(&game)?;
    }
    if let (Some(folder), Some(id)) = (&args.listings, id) {
        let listing = udp.client().listing(&game.objects);
        fs::write(folder.join(format!("{id}.client")), listing.to_string())?;
    }

    let mut waited = 0.0;
    while waited < SECONDS_FOR_LEAVING && matches!(udp.status(), ClientStatus::Joined(_)) {
        let delta = frames.wait()?;
        frame(&mut game, &mut udp, delta)?;
        waited += delta;
    }
    Ok(())
}

fn frame(game: &mut Game, udp: &mut UdpClient, delta: f32) -> Result {
    game.world.tick(&mut game.objects, delta);
    udp.update(&mut game.objects, delta);
    for line in game.take_news()? {
        println!("{line}");
    }
    udp.client_mut().take_errors().pop().map_or(Ok(()), |error| Err(error.into()))
}

/// A listing has only what a client should know, so this looks for what it should not.
pub fn check_secrets(Game { objects, world }: &Game) -> Result {
    for hero in world.actors::<Hero>(objects) {
        if !hero.is_locally_owned(objects) && !objects[hero].bag.is_empty() {
            return Err(format!("this client knows what {} carries", objects[hero].label).into());
        }
    }
    Ok(())
}

fn read_invitation(path: &Path, frames: &mut Frames) -> Result<Invitation> {
    let mut waited = 0.0;
    loop {
        match fs::read_to_string(path) {
            Ok(text) => {
                return text.parse().map_err(|error| format!("{}: {error}", path.display()).into());
            }
            Err(error)
                if error.kind() == ErrorKind::NotFound && waited < SECONDS_FOR_INVITATION =>
            {
                waited += frames.wait()?;
            }
            Err(error) => {
                return Err(
                    format!("cannot read the invitation {}: {error}", path.display()).into()
                );
            }
        }
    }
}
