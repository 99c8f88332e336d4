//! Real sockets on loopback. Both sides take turns on one thread, so nothing outlives a test.

use std::net::{SocketAddr, UdpSocket};
use std::thread;
use std::time::{Duration, Instant};

use uclass::prelude::*;
use uclass_net::udp::{Invitation, Token, UdpClient, UdpServer};
use uclass_net::{Client, ClientConfig, ClientId, ClientStatus, DisconnectReason, LinkConditions};
use uclass_net::{NetExt, Server, ServerConfig, ServerEvent};

const MINUTE: Duration = Duration::from_secs(60);
/// Time-outs count deltas, so those of 10 seconds take 1,000 frames, however slow the machine is.
const DELTA: f32 = 0.01;

#[derive(UClass, Default)]
#[uclass(replicated)]
struct Noticeboard {
    #[base]
    actor: Actor,
    #[uproperty(replicated)]
    notice: String,
}

#[umethods]
impl Noticeboard {
    #[ufunction(server)]
    fn post(this: &mut This<Self>, notice: String) {
        this.notice = notice;
    }
}

struct Guest {
    objects: Box<Objects>,
    world: Obj<World>,
    udp: UdpClient,
}

impl Guest {
    fn new(token: Token, config: ClientConfig) -> Guest {
        let (mut objects, world) = World::for_test();
        let client = Client::new(&mut objects, world, config).unwrap();
        Guest { objects, world, udp: UdpClient::connect(token, client).unwrap() }
    }

    fn board(&self) -> Option<Obj<Noticeboard>> {
        self.world.actors(&self.objects).next()
    }

    fn sees(&self, notice: &str) -> bool {
        self.board().is_some_and(|board| self.objects[board].notice == notice)
    }

    fn ending(&self) -> Option<&DisconnectReason> {
        match self.udp.status() {
            ClientStatus::Disconnected(reason) => Some(reason),
            _ => None,
        }
    }
}

/// Stands between one guest and the server, and keeps a copy of each packet.
struct Relay {
    socket: UdpSocket,
    server: SocketAddr,
    guest: Option<SocketAddr>,
    from_guest: Vec<Vec<u8>>,
    from_server: Vec<Vec<u8>>,
    /// Which of the server's packets it loses, counted from 0.
    lost: Option<usize>,
}

impl Relay {
    fn pass_on(&mut self) {
        let mut buffer = [0; 2048];
        while let Ok((length, from)) = self.socket.recv_from(&mut buffer) {
            let (to, copies) = if from == self.server {
                (self.guest.unwrap(), &mut self.from_server)
            } else {
                self.guest = Some(from);
                (self.server, &mut self.from_guest)
            };
            if from != self.server || Some(copies.len()) != self.lost {
                self.socket.send_to(&buffer[..length], to).unwrap();
            }
            copies.push(buffer[..length].to_vec());
        }
    }
}

struct Party {
    objects: Box<Objects>,
    board: Obj<Noticeboard>,
    udp: UdpServer,
    events: Vec<ServerEvent>,
    guests: Vec<Guest>,
    relay: Option<Relay>,
    /// Between two frames.
    pause: Duration,
}

impl Party {
    fn new() -> Party {
        Party::with(ServerConfig::default())
    }

    fn with(config: ServerConfig) -> Party {
        let (mut objects, world) = World::for_test();
        let board = world.spawn::<Noticeboard>(&mut objects, Transform::IDENTITY).unwrap();
        objects[board].notice = "Welcome".into();
        let server = Server::new(&mut objects, world, config).unwrap();
        let udp = UdpServer::bind("127.0.0.1:0", server).unwrap();
        let pause = Duration::from_millis(1);
        Party { objects, board, udp, events: Vec::new(), guests: Vec::new(), relay: None, pause }
    }

    fn token(&self, client: u64) -> Token {
        self.udp.invitation().token(ClientId(client), MINUTE * 10)
    }

    fn join(&mut self, token: Token) {
        self.guests.push(Guest::new(token, ClientConfig::default()));
        self.run_until(|party| {
            let guest = party.guests.last().unwrap();
            assert_eq!(guest.ending(), None);
            guest.board().is_some()
        });
    }

    fn join_through_relay(&mut self, lost: Option<usize>) {
        let socket = UdpSocket::bind("127.0.0.1:0").unwrap();
        socket.set_nonblocking(true).unwrap();
        let invitation = self.udp.invitation().with_address(socket.local_addr().unwrap());
        let (server, from_guest, from_server) = (self.udp.local_address(), vec![], vec![]);
        self.relay = Some(Relay { socket, server, guest: None, from_guest, from_server, lost });
        self.join(invitation.token(ClientId(1), MINUTE * 10));
    }

    /// Why a client with this token does not get in.
    fn refusal(&mut self, token: Token, config: ClientConfig) -> DisconnectReason {
        let joined = self.udp.server().clients().count();
        self.guests.push(Guest::new(token, config));
        self.run_until(|party| party.guests.last().unwrap().ending().is_some());
        let guest = self.guests.pop().unwrap();
        assert_eq!((guest.board(), self.udp.server().clients().count()), (None, joined));
        guest.ending().unwrap().clone()
    }

    fn assert_ignores(&mut self, token: Token) {
        let reason = self.refusal(token, ClientConfig::default()).to_string();
        assert!(reason.contains("no answer from 127.0.0.1:"), "{reason}");
    }

    fn frame(&mut self) {
        self.events.extend(self.udp.update(&mut self.objects, DELTA));
        for guest in &mut self.guests {
            guest.udp.update(&mut guest.objects, DELTA);
        }
        self.relay.iter_mut().for_each(Relay::pass_on);
    }

    #[track_caller]
    fn run_until(&mut self, is_done: impl Fn(&Party) -> bool) {
        let start = Instant::now();
        while !is_done(self) {
            assert!(start.elapsed() < MINUTE, "still waiting, after {:?}", self.events);
            self.frame();
            thread::sleep(self.pause);
        }
    }

    /// Has the first guest call the server, and waits until all guests see the result.
    fn post(&mut self, notice: &str) {
        let guest = &mut self.guests[0];
        let ClientStatus::Joined(id) = *guest.udp.status() else { panic!("{:?}", guest.udp) };
        self.board.set_owning_client(&mut self.objects, Some(id)).unwrap();
        let board = guest.board().unwrap();
        self.run_until(|party| board.is_locally_owned(&party.guests[0].objects));
        board.post(&mut self.guests[0].objects, notice.into()).unwrap();
        self.run_until(|party| party.guests.iter().all(|guest| guest.sees(notice)));
    }

    fn departures(&self) -> Vec<(u64, &DisconnectReason)> {
        let departures = self.events.iter().filter_map(|event| match event {
            ServerEvent::Left(client, reason) => Some((client.0, reason)),
            _ => None,
        });
        departures.collect()
    }
}

#[test]
fn one_invitation_lets_several_friends_in() {
    let mut party = Party::new();
    let pasted = format!("  {}\n", party.udp.invitation());
    for _ in 0..3 {
        party.join(pasted.parse::<Invitation>().unwrap().guest_token());
    }
    party.post("Hello");
    assert_eq!(party.udp.server().clients().count(), 3);
}

#[test]
fn a_token_says_who_its_client_is() {
    let mut party = Party::new();
    party.join(party.token(42).to_string().parse().unwrap());
    assert_eq!(*party.guests[0].udp.status(), ClientStatus::Joined(ClientId(42)));
    assert!(party.udp.server().clients().eq([ClientId(42)]));
}

#[test]
fn a_game_gets_through_a_bad_link() {
    for seed in 0..2 {
        // Netcode repeats a lost welcome by the clock, which these frames must not outrun.
        let mut party = Party { pause: Duration::from_secs_f32(DELTA), ..Party::new() };
        party.udp.simulate(LinkConditions::BAD, seed);
        party.guests.push(Guest::new(party.token(1), ClientConfig::default()));
        party.guests[0].udp.simulate(LinkConditions::BAD, seed + 100);
        party.run_until(|party| party.guests[0].sees("Welcome"));
        party.objects[party.board].notice = "long ".repeat(4000);
        party.run_until(|party| party.guests[0].sees(&party.objects[party.board].notice));
        party.post("Hello");
    }
}

#[test]
fn a_client_gets_in_whichever_packet_of_the_handshake_is_lost() {
    for lost in 0..4 {
        Party::new().join_through_relay(Some(lost));
    }
}

#[test]
fn a_token_made_with_another_key_is_ignored() {
    let (mut party, other) = (Party::new(), Party::new());
    party.assert_ignores(
        other.udp.invitation().with_address(party.udp.local_address()).guest_token(),
    );
    assert!(party.events.is_empty());
    party.join(party.token(1));
}

#[test]
fn an_expired_token_is_ignored() {
    let mut party = Party::new();
    party.assert_ignores(party.udp.invitation().token(ClientId(1), Duration::ZERO));
    party.join(party.udp.invitation().token(ClientId(1), Duration::MAX));
}

#[test]
fn a_guest_whose_clock_is_behind_gets_in_with_its_spare_token() {
    let mut party = Party::new();
    let [late, spare] = [Duration::ZERO, MINUTE * 10]
        .map(|lifetime| party.udp.invitation().token(ClientId(1), lifetime).to_string());
    party.join(format!("{late}{}", spare.split_once('/').unwrap().1).parse().unwrap());
    party.post("Sorry that I am late");
}

#[test]
fn a_guest_gets_in_when_the_server_reads_both_its_tokens_at_once() {
    let mut party = Party::new();
    let mut guest = Guest::new(party.udp.invitation().guest_token(), ClientConfig::default());
    (0..400).for_each(|_| guest.udp.update(&mut guest.objects, DELTA));
    party.guests.push(guest);
    party.run_until(|party| party.guests[0].sees("Welcome") || party.guests[0].ending().is_some());
    assert_eq!(party.guests[0].ending(), None);
}

#[test]
fn a_token_works_once_and_a_new_one_brings_its_client_back() {
    let mut party = Party::new();
    let text = party.token(1).to_string();
    party.join(text.parse().unwrap());
    party.assert_ignores(text.parse().unwrap());
    party.post("Still here");

    party.guests.clear();
    party.run_until(|party| party.departures().len() == 1);
    party.assert_ignores(text.parse().unwrap());
    party.join(party.token(1));
}

#[test]
fn a_second_token_does_not_displace_a_connected_client() {
    let mut party = Party::new();
    party.join(party.token(1));
    party.assert_ignores(party.token(1));
    party.post("Still here");
}

#[test]
fn a_full_server_says_so() {
    let mut party = Party::with(ServerConfig::default().max_clients(1));
    party.join(party.token(1));
    assert_eq!(party.refusal(party.token(2), ClientConfig::default()), DisconnectReason::Full);
}

#[test]
fn a_client_of_another_version_learns_why_it_is_refused() {
    let mut party = Party::with(ServerConfig::default().version("1.1"));
    let reason = party.refusal(party.token(1), ClientConfig::default().version("1.2"));
    assert!(matches!(&reason, DisconnectReason::Mismatch(how) if how.contains("1.1")), "{reason}");
}

#[test]
fn a_client_that_vanishes_times_out_and_frees_its_place() {
    let mut party = Party::with(ServerConfig::default().max_clients(1));
    party.join(party.token(1));
    let _frozen = party.guests.pop();
    party.run_until(|party| party.departures() == [(1, &DisconnectReason::TimedOut)]);
    party.join(party.token(1));
}

#[test]
fn each_side_hears_when_the_other_ends_the_connection() {
    let mut party = Party::new();
    (1..=3).for_each(|client| party.join(party.token(client)));

    party.guests.pop();
    let left = DisconnectReason::Closed("the client has left".into());
    party.run_until(|party| party.departures() == [(3, &left)]);

    let kicked = DisconnectReason::Closed("no cheating".into());
    party.udp.server_mut().disconnect(ClientId(2), kicked.clone());
    party.run_until(|party| party.guests[1].ending() == Some(&kicked));

    let mut next = Party::new();
    next.guests.push(party.guests.remove(0));
    drop(party);
    let closed = DisconnectReason::Closed("the server has closed the connection".into());
    next.run_until(|next| next.guests[0].ending() == Some(&closed));
}

#[test]
fn packets_are_encrypted_and_fit_any_path() {
    let mut party = Party::new();
    party.join_through_relay(None);
    party.post("Password");
    party.objects[party.board].notice = "Password".repeat(1000);
    party.run_until(|party| party.guests[0].sees(&party.objects[party.board].notice));

    let relay = party.relay.unwrap();
    for packet in relay.from_guest.iter().chain(&relay.from_server) {
        assert!(packet.len() <= 1200 && !packet.windows(8).any(|bytes| bytes == b"Password"));
    }
}

#[test]
fn repeated_damaged_and_senseless_packets_change_nothing() {
    let mut party = Party::new();
    party.join_through_relay(None);
    party.post("First");
    party.post("Second");

    // Through the relay's socket they come from the address that each side knows the other by.
    let relay = party.relay.as_ref().unwrap();
    let (socket, ends) = (relay.socket.try_clone().unwrap(), [relay.server, relay.guest.unwrap()]);
    let mut packets = [relay.from_guest.clone(), relay.from_server.clone()].concat();
    for mut packet in packets.clone() {
        *packet.last_mut().unwrap() ^= 1;
        packets.push(packet);
    }
    for first in 0..=u8::MAX {
        for (length, fill) in [(0, 0), (1, 0), (18, 1), (24, 1), (25, 0xff), (40, 0xff), (2000, 1)]
        {
            packets
                .push([first].into_iter().chain([fill].into_iter().cycle()).take(length).collect());
        }
    }
    for burst in packets.chunks(16) {
        for packet in burst {
            ends.iter().for_each(|end| _ = socket.send_to(packet, end).unwrap());
        }
        party.frame();
        assert_eq!(party.objects[party.board].notice, "Second");
    }
    party.post("Third");
    assert_eq!(party.departures(), []);
}

#[test]
fn text_that_is_no_token_says_what_is_wrong() {
    let party = Party::new();
    let (invitation, token) = (party.udp.invitation().to_string(), party.token(1).to_string());
    let problem = |text: &str| text.parse::<Invitation>().unwrap_err().to_string();
    assert_eq!(problem(""), "this is not an invitation: there is no `/` in it");
    assert!(problem("host/00").ends_with("does not start with an IP address and a port"));
    assert!(problem("127.0.0.1:1/é").ends_with("not pairs of hexadecimal digits"));
    assert!(problem(&token).ends_with("the key does not have 64 digits"));
    let error = invitation.parse::<Token>().unwrap_err();
    assert_eq!(error.to_string(), "this is not a token: the secret is cut short or damaged");
}

#[test]
fn no_damage_to_a_token_makes_its_client_panic() {
    let party = Party::new();
    let text = party.token(1).to_string();
    let start = text.find('/').unwrap() + 1;
    // What lies between these is sealed, and only the server opens it.
    for at in (start..start + 100).chain(text.len() - 180..text.len()) {
        assert!(text[..at].parse::<Token>().is_err());
        for digit in ["0", "f"] {
            if let Ok(token) = [&text[..at], digit, &text[at + 1..]].concat().parse() {
                let mut guest = Guest::new(token, ClientConfig::default());
                guest.udp.update(&mut guest.objects, DELTA);
            }
        }
    }
}

#[test]
fn debug_output_holds_no_secret() {
    let party = Party::new();
    let address = party.udp.local_address();
    assert_eq!(
        format!("{:?}", party.udp.invitation()),
        format!("Invitation {{ address: {address}, .. }}")
    );
    assert_eq!(format!("{:?}", party.token(1)), format!("Token {{ address: {address}, .. }}"));
}

#[test]
fn more_clients_than_the_transport_holds_is_an_error() {
    let (mut objects, world) = World::for_test();
    let server = Server::new(&mut objects, world, ServerConfig::default().max_clients(1025));
    let error = UdpServer::bind("127.0.0.1:0", server.unwrap()).unwrap_err();
    assert_eq!(error.to_string(), "`max_clients` is 1025, and UDP allows 1024");
}
