//! What can go wrong, and why a connection ends.

use uclass_asset::FileError;

/// A fault of the game on this side of a connection. What the other side does wrong is a
/// [`DisconnectReason`].
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum NetError {
    /// A handle is null or stale, or is not in a world.
    #[error("{0} is in no world")]
    NotInWorld(String),
    /// The world has a server or a client already.
    #[error("the world has a server or a client already")]
    WorldTaken,
    /// A client has tried what only the server may do.
    #[error("only the server can give `{0}` an owner")]
    NoAuthority(String),
    /// An option of replication makes no sense. If the class came after the start, it has no effect.
    #[error("cannot replicate `{member}`: {reason}")]
    #[non_exhaustive]
    InvalidOption {
        /// The class, or one of its properties.
        member: String,
        /// What is wrong.
        reason: String,
    },
    /// A value is past [`MAX_PROPERTY_BYTES`](crate::MAX_PROPERTY_BYTES) or
    /// [`MAX_VALUE_DEPTH`](crate::MAX_VALUE_DEPTH). Clients keep what they have until it fits again.
    #[error("cannot replicate `{property}` of `{object}`: {reason}")]
    #[non_exhaustive]
    TooLarge {
        /// The object's path.
        object: String,
        /// The property's name.
        property: String,
        /// Its size and the limit.
        reason: String,
    },
    /// A remote call was not sent, or a call or a notify that arrived has failed.
    #[error("cannot call `{function}` of `{object}`: {reason}")]
    #[non_exhaustive]
    Call {
        /// The object's path.
        object: String,
        /// The function's name.
        function: String,
        /// Why not.
        reason: String,
    },
    /// A client could not make or place an object that the server has.
    #[error("cannot make `{object}` as the server has it: {reason}")]
    #[non_exhaustive]
    Object {
        /// The object's name or path.
        object: String,
        /// Why not.
        reason: String,
    },
    /// A file of a level or an asset could not be loaded.
    #[error(transparent)]
    File(#[from] FileError),
}

/// Why a connection has ended. The side that ends it tells the other.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum DisconnectReason {
    /// The game or the transport has ended it, with these words.
    #[error("closed: {0}")]
    Closed(String),
    /// The other side has been silent, has acknowledged nothing or has not joined, for the time-out.
    #[error("timed out")]
    TimedOut,
    /// The two sides have different builds or files, as the text says.
    #[error("the builds differ: {0}")]
    Mismatch(String),
    /// One side has sent what the protocol does not allow.
    #[error("malformed data: {0}")]
    Malformed(String),
    /// The client has sent more calls or bytes than the server takes.
    #[error("the client sent too much")]
    Flooding,
    /// More is waiting to be sent than the connection can carry.
    #[error("too much was waiting to be sent")]
    Overwhelmed,
    /// The server has as many clients as it takes.
    #[error("the server is full")]
    Full,
}

impl DisconnectReason {
    /// The number and the text that stand for it on the wire.
    pub(crate) fn parts(&self) -> (u8, &str) {
        match self {
            DisconnectReason::Closed(text) => (0, text),
            DisconnectReason::TimedOut => (1, ""),
            DisconnectReason::Mismatch(text) => (2, text),
            DisconnectReason::Malformed(text) => (3, text),
            DisconnectReason::Flooding => (4, ""),
            DisconnectReason::Overwhelmed => (5, ""),
            DisconnectReason::Full => (6, ""),
        }
    }

    /// The text may end up in a log, so it loses its control characters.
    pub(crate) fn from_parts(number: u8, text: &str) -> Self {
        let text = text.replace(char::is_control, " ");
        match number {
            1 => DisconnectReason::TimedOut,
            2 => DisconnectReason::Mismatch(text),
            3 => DisconnectReason::Malformed(text),
            4 => DisconnectReason::Flooding,
            5 => DisconnectReason::Overwhelmed,
            6 => DisconnectReason::Full,
            _ => DisconnectReason::Closed(text),
        }
    }
}
