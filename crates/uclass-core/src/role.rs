//! What a store is used for.

use std::fmt;

/// What a store is used for, which decides the classes and subobjects that it instances.
///
/// Mark a class with `#[uclass(only_for(server))]`, or a default subobject with
/// [`ObjectInitializer::set_only_for`](crate::ObjectInitializer::set_only_for).
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Role {
    /// A game that is its own server: needs everything but what is only for the editor.
    #[default]
    Standalone,
    /// A client of a server elsewhere.
    Client,
    /// A dedicated server.
    Server,
    /// An editor: needs everything.
    Editor,
}

impl Role {
    /// Whether a store in this role instances what is only for `audience`.
    pub(crate) fn needs(self, audience: Role) -> bool {
        match self {
            Role::Editor => true,
            Role::Standalone => audience != Role::Editor,
            Role::Client | Role::Server => audience == self,
        }
    }
}

impl fmt::Display for Role {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Role::Standalone => "standalone",
            Role::Client => "client",
            Role::Server => "server",
            Role::Editor => "editor",
        })
    }
}
