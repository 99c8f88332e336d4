//! The options of a travel.

use uclass_core::Obj;

use crate::Actor;

/// What [`travel_with`](crate::WorldExt::travel_with) takes along, and what becomes of the old levels.
/// By default it keeps no actor and destroys them.
#[derive(Clone, Debug, Default)]
#[must_use]
pub struct Travel {
    pub(crate) keep: Vec<Obj<Actor>>,
    pub(crate) remembers: bool,
}

impl Travel {
    /// The default options.
    pub fn new() -> Travel {
        Travel::default()
    }

    /// Has these actors, and all that are attached to them, move to the new level and play on.
    pub fn keep(mut self, actors: impl IntoIterator<Item = Obj<Actor>>) -> Travel {
        self.keep.extend(actors);
        self
    }

    /// Streams the old levels out instead of destroying them, so that each comes back as it was left.
    pub fn remember_levels(mut self) -> Travel {
        self.remembers = true;
        self
    }
}
