//! A record of what happens to each actor.
//!
//! The host owns it and lends it to the store, as an engine would lend its audio or physics.

use std::fmt;

use uclass::prelude::*;

#[derive(Default)]
pub struct Chronicle {
    entries: Vec<Entry>,
}

pub struct Entry {
    time: f64,
    actor: Name,
    event: String,
}

impl Chronicle {
    /// Records an event of `actor`, if a chronicle is on loan.
    pub fn note(
        cx: &mut (impl Context + ?Sized),
        actor: Obj<impl IsA<Actor>>,
        event: impl fmt::Display,
    ) {
        let objects = cx.objects_mut();
        if objects.service::<Chronicle>().is_none() {
            return;
        }
        let time = actor.world(objects).time(objects);
        let actor = objects.name(actor).unwrap_or_default();
        if let Some(chronicle) = objects.service_mut::<Chronicle>() {
            chronicle.entries.push(Entry { time, actor, event: event.to_string() });
        }
    }

    /// The first actor to have been destroyed.
    pub fn first_fallen(&self) -> Option<Name> {
        self.entries.iter().find(|entry| entry.event == "destroyed").map(|entry| entry.actor)
    }

    pub fn about(&self, actor: Name) -> impl Iterator<Item = &Entry> {
        self.entries.iter().filter(move |entry| entry.actor == actor)
    }
}

impl fmt::Display for Entry {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:5.2} s  {}", self.time, self.event)
    }
}
