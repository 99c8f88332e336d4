//! What lets a client in: a token for one connection, and the invitation that makes tokens.

use std::fmt;
use std::net::{Ipv4Addr, SocketAddr, SocketAddrV4};
use std::str::FromStr;
use std::time::{Duration, SystemTime};

use renetcode2::{ConnectToken, NETCODE_KEY_BYTES};

use crate::ClientId;

/// Netcode binds a token to a game and to a server's address. Here the key does both, since no two
/// servers share one. So these are constants, and a server need not know its public address.
pub(super) const PROTOCOL: u64 = u64::from_le_bytes(*b"uclass\0\0");
pub(super) const ANY_SERVER: SocketAddr =
    SocketAddr::V4(SocketAddrV4::new(Ipv4Addr::UNSPECIFIED, 0));

/// Turns netcode's time-out off, in favour of those in the server's and the client's config.
const NO_TIMEOUT: i32 = -1;

/// A server remembers a limited number of used tokens, each until it expires, so a guest's is brief.
const GUEST_LIFETIME: Duration = Duration::from_secs(60);
/// But a guest dates it by its own clock, so it has a spare for one that is this far behind the server's.
const SPARE_LIFETIME: Duration = Duration::from_secs(24 * 60 * 60);

/// The time since 1970, in which tokens are dated.
pub(super) fn wall_clock() -> Duration {
    SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default()
}

/// A server's address and its secret key, as one line of text. It lasts as long as that server.
///
/// Whoever holds it can join any number of times and under any [`ClientId`], and can read and
/// forge the traffic of other clients that passes through its hands. So give it to friends, or to
/// a matchmaker that hands each stranger a [`Token`].
#[derive(Clone)]
pub struct Invitation {
    pub(super) address: SocketAddr,
    pub(super) key: [u8; NETCODE_KEY_BYTES],
}

impl Invitation {
    /// Where clients look for the server.
    pub fn address(&self) -> SocketAddr {
        self.address
    }

    /// The same server by another address, such as its router's public one.
    #[must_use]
    pub fn with_address(self, address: SocketAddr) -> Invitation {
        Invitation { address, ..self }
    }

    /// Makes a token with which one client can connect as `client`, within `lifetime` from now.
    ///
    /// # Panics
    ///
    /// If the operating system gives no random numbers.
    pub fn token(&self, client: ClientId, lifetime: Duration) -> Token {
        Token { address: self.address, netcode: vec![self.netcode_token(client, lifetime)] }
    }

    /// Makes a token for whoever holds this invitation, with a random [`ClientId`].
    ///
    /// # Panics
    ///
    /// If the operating system gives no random numbers.
    pub fn guest_token(&self) -> Token {
        let client = ClientId(u64::from_le_bytes(renetcode2::generate_random_bytes()));
        let netcode = [GUEST_LIFETIME, SPARE_LIFETIME].map(|it| self.netcode_token(client, it));
        Token { address: self.address, netcode: netcode.into() }
    }

    fn netcode_token(&self, client: ClientId, lifetime: Duration) -> ConnectToken {
        let expiry = wall_clock().saturating_add(lifetime).as_secs();
        let netcode = ConnectToken::generate(
            Duration::ZERO,
            PROTOCOL,
            expiry,
            client.0,
            NO_TIMEOUT,
            0,
            vec![ANY_SERVER],
            None,
            &self.key,
        );
        netcode.expect("one address fits")
    }
}

impl fmt::Display for Invitation {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write_text(f, self.address, &self.key)
    }
}

impl FromStr for Invitation {
    type Err = ParseTokenError;

    fn from_str(text: &str) -> Result<Invitation, ParseTokenError> {
        let error = |problem| ParseTokenError { expected: "an invitation", problem };
        let (address, secret) = read_text(text).map_err(error)?;
        let key = secret.try_into().map_err(|_| error("the key does not have 64 digits"))?;
        Ok(Invitation { address, key })
    }
}

/// Leaves the key out, since this ends up in logs.
impl fmt::Debug for Invitation {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Invitation").field("address", &self.address).finish_non_exhaustive()
    }
}

/// The right to one attempt at connecting to one server, under one [`ClientId`].
///
/// It holds the keys of that connection and no other. Its text, of about 2,400 characters, must
/// reach the client by a private way, such as HTTPS.
pub struct Token {
    pub(super) address: SocketAddr,
    /// One, and for a guest a spare.
    pub(super) netcode: Vec<ConnectToken>,
}

impl fmt::Display for Token {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut secret = Vec::new();
        self.netcode.iter().try_for_each(|it| it.write(&mut secret)).map_err(|_| fmt::Error)?;
        write_text(f, self.address, &secret)
    }
}

impl FromStr for Token {
    type Err = ParseTokenError;

    fn from_str(text: &str) -> Result<Token, ParseTokenError> {
        let error = |problem| ParseTokenError { expected: "a token", problem };
        let (address, secret) = read_text(text).map_err(error)?;
        let mut rest = &secret[..];
        // Netcode's client panics on a token with no address, or one that ends before it begins.
        let is_ours = |token: &ConnectToken| {
            token.server_addresses[0] == Some(ANY_SERVER)
                && (token.protocol_id, token.create_timestamp) == (PROTOCOL, 0)
                && token.timeout_seconds == NO_TIMEOUT
        };
        let mut netcode = Vec::new();
        while netcode.is_empty() || !rest.is_empty() {
            let next =
                ConnectToken::read(&mut rest).ok().filter(|it| is_ours(it) && netcode.len() < 2);
            netcode.push(next.ok_or(error("the secret is cut short or damaged"))?);
        }
        Ok(Token { address, netcode })
    }
}

/// Leaves the keys out, since this ends up in logs.
impl fmt::Debug for Token {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Token").field("address", &self.address).finish_non_exhaustive()
    }
}

/// Why some text is no [`Token`] or no [`Invitation`]. It does not repeat the text.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("this is not {expected}: {problem}")]
pub struct ParseTokenError {
    expected: &'static str,
    problem: &'static str,
}

fn write_text(f: &mut fmt::Formatter<'_>, address: SocketAddr, secret: &[u8]) -> fmt::Result {
    write!(f, "{address}/")?;
    secret.iter().try_for_each(|byte| write!(f, "{byte:02x}"))
}

/// Reads `ADDRESS/HEXADECIMAL`, with any space around it that pasting has added.
fn read_text(text: &str) -> Result<(SocketAddr, Vec<u8>), &'static str> {
    let (address, digits) = text.trim().split_once('/').ok_or("there is no `/` in it")?;
    let address = address.parse().map_err(|_| "it does not start with an IP address and a port")?;
    let value = |digit: u8| char::from(digit).to_digit(16).map(|value| value as u8);
    let secret = digits.as_bytes().chunks(2).map(|pair| match *pair {
        [high, low] => Some(value(high)? << 4 | value(low)?),
        _ => None,
    });
    let secret: Option<Vec<u8>> = secret.collect();
    Ok((address, secret.ok_or("what follows the `/` is not pairs of hexadecimal digits")?))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_guest_first_shows_a_token_that_the_server_soon_forgets() {
        let token = Invitation { address: ANY_SERVER, key: [7; NETCODE_KEY_BYTES] }.guest_token();
        let Token { netcode, .. } = token.to_string().parse().unwrap();
        let [first, spare] = [0, 1].map(|at| Duration::from_secs(netcode[at].expire_timestamp));
        assert!(first <= wall_clock() + Duration::from_secs(60));
        assert!(spare >= first + Duration::from_secs(23 * 60 * 60));
    }
}
