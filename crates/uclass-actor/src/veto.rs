//! Keeping game code from destroying actors whose end is decided elsewhere.

use std::sync::{Arc, Weak};

use uclass_core::extend::Column;
use uclass_core::{Obj, Objects};

use crate::Actor;

/// While it lives, `destroy` refuses the actors that it covers, as a client's copies of a server's.
/// They still go with their level or their world.
#[derive(Debug)]
pub struct DestroyVeto(Arc<Reason>);

#[derive(Debug)]
struct Reason(&'static str);

struct Covered(Weak<Reason>);

impl Column for Covered {}

impl DestroyVeto {
    /// One that covers nothing yet. `try_destroy` gives the `reason` in its error.
    pub fn new(reason: &'static str) -> DestroyVeto {
        DestroyVeto(Arc::new(Reason(reason)))
    }

    /// Puts it on an actor, in place of any other. It is not copied or saved with that.
    pub fn cover(&self, objects: &mut Objects, actor: Obj<Actor>) {
        _ = objects.insert_column(actor, Covered(Arc::downgrade(&self.0)));
    }

    /// Lets the actor be destroyed again.
    pub fn lift(objects: &mut Objects, actor: Obj<Actor>) {
        objects.remove_column::<Covered>(actor);
    }

    pub(crate) fn reason(objects: &Objects, actor: Obj) -> Option<&'static str> {
        Some(objects.column::<Covered>(actor)?.0.upgrade()?.0)
    }
}
