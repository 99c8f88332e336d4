//! The limits that no setting changes.

/// The most bytes in a datagram, which leaves a transport room for its own within any path's MTU.
pub const MAX_DATAGRAM_BYTES: usize = 1100;

/// The most bytes that one replicated property takes on the wire.
pub const MAX_PROPERTY_BYTES: usize = 4 << 20;

/// The most bytes that a reliable call takes on the wire. An unreliable one must fit in a datagram.
pub const MAX_CALL_BYTES: usize = 32 << 10;

/// How deep the structs, enums and collections of a replicated value or an argument can nest.
pub const MAX_VALUE_DEPTH: usize = 64;

/// The most bytes in an unreliable call or update, and in a piece of a reliable message.
pub(crate) const MAX_CHUNK_BYTES: usize = 1024;

/// The most bytes of reliable messages that wait for one peer.
pub(crate) const MAX_BACKLOG_BYTES: usize = 8 << 20;

/// The bytes a second that a client sends at most. A server takes four times as many.
pub(crate) const CLIENT_BUDGET: u32 = 64 << 10;
