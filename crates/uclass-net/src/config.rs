//! The settings of servers and clients.

/// The settings of a [`Server`](crate::Server).
#[derive(Clone, Debug, PartialEq)]
#[must_use]
pub struct ServerConfig {
    pub(crate) version: String,
    pub(crate) budget: Option<u32>,
    pub(crate) timeout: f32,
    pub(crate) max_clients: usize,
    pub(crate) max_calls_per_second: u32,
}

impl Default for ServerConfig {
    fn default() -> Self {
        let ClientConfig { version, timeout } = ClientConfig::default();
        let budget = Some(256 << 10);
        ServerConfig { version, budget, timeout, max_clients: 256, max_calls_per_second: 240 }
    }
}

impl ServerConfig {
    /// The game's version, which each client must have too. It is empty by default.
    pub fn version(self, version: impl Into<String>) -> Self {
        ServerConfig { version: version.into(), ..self }
    }

    /// The bytes a second that each client is sent at most, or `None` for no limit. The default is 256 KiB.
    pub fn budget(self, bytes_per_second: Option<u32>) -> Self {
        ServerConfig { budget: bytes_per_second, ..self }
    }

    /// The seconds after which a silent client is dropped. The default is 10.
    pub fn timeout(self, seconds: f32) -> Self {
        ServerConfig { timeout: seconds, ..self }
    }

    /// How many connections there can be at once. The default is 256.
    pub fn max_clients(self, count: usize) -> Self {
        ServerConfig { max_clients: count, ..self }
    }

    /// How many calls a client may make in a second, or twice as many at once after a pause. The default
    /// is 240.
    pub fn max_calls_per_second(self, count: u32) -> Self {
        ServerConfig { max_calls_per_second: count, ..self }
    }
}

/// The settings of a [`Client`](crate::Client).
#[derive(Clone, Debug, PartialEq)]
#[must_use]
pub struct ClientConfig {
    pub(crate) version: String,
    pub(crate) timeout: f32,
}

impl Default for ClientConfig {
    fn default() -> Self {
        ClientConfig { version: String::new(), timeout: 10.0 }
    }
}

impl ClientConfig {
    /// The game's version, which the server must have too. It is empty by default.
    pub fn version(self, version: impl Into<String>) -> Self {
        ClientConfig { version: version.into(), ..self }
    }

    /// The seconds after which a silent server is given up. The default is 10.
    pub fn timeout(self, seconds: f32) -> Self {
        ClientConfig { timeout: seconds, ..self }
    }
}
