//! What a running function works with.

use uclass_actor::World;
use uclass_core::extend::{Access, WeakValue};
use uclass_core::{Class, Name, Obj, Objects, Property};

use crate::budget::Tab;
use crate::datum::{Datum, Place};
use crate::error::Fault;
use crate::held::Held;
use crate::modules::Loading;
use crate::vm::Vm;

/// The world of a function while it runs.
pub(crate) struct Scope<'a> {
    pub(crate) vm: &'a Vm,
    /// `None` while a restored function catches up.
    pub(crate) store: Option<Access<'a>>,
    pub(crate) run: &'a mut Run,
    /// The object whose member was last found the quick way, and the index of its class.
    pub(crate) last_used: Option<(Obj, usize)>,
}

/// What a function keeps from one wait to the next.
pub(crate) struct Run {
    /// Null for the top level of a file.
    pub(crate) object: Obj,
    pub(crate) origin: Origin,
    pub(crate) tab: Tab,
    /// It has waited, or done what may change the game.
    pub(crate) has_acted: bool,
    /// Most functions never wait, and have none.
    pub(crate) extras: Option<Box<Extras>>,
}

/// The function that the game has called.
#[derive(Clone, Copy)]
pub(crate) struct Origin {
    /// The class whose script has it.
    pub(crate) class: Class,
    pub(crate) function_name: Name,
    /// It has a result, so its caller cannot go on without it.
    pub(crate) has_result: bool,
}

#[derive(Default)]
pub(crate) struct Extras {
    pub(crate) journal: Journal,
    pub(crate) held: Held,
    /// The held places that the last question has assigned over, each with its old value.
    pub(crate) detached: Vec<(Place, Datum)>,
    /// What `stand_in` has checked, for the task to name.
    pub(crate) stand_in: Option<(String, Vec<WeakValue>)>,
    pub(crate) has_stand_in: bool,
    /// The state of `math.random` in a start-up hook that runs again.
    pub(crate) spare_random: Option<u64>,
    /// The arguments of the broadcast that has ended the last wait.
    pub(crate) heard: Option<WeakValue>,
    pub(crate) is_expendable: bool,
    /// The world that the object was in, noted before anything that may destroy it.
    pub(crate) world: Obj<World>,
    /// The handle that the function knows its object by, if that has streamed out and come back since.
    pub(crate) former_object: Option<Obj>,
    /// For the top level of a file.
    pub(crate) loading: Option<Loading>,
}

/// All that a function learns of the game comes through the gate. So one that is given the same answers
/// comes to the same point, which is how a waiting function is saved.
#[derive(Default)]
pub(crate) enum Journal {
    #[default]
    Off,
    Recording(Vec<Answer>),
    Replaying(std::vec::IntoIter<Answer>),
    /// The function has asked for something else than the saved one did.
    Diverged,
}

// The names of the fields are in saved games.
#[derive(Property, Clone, Debug, Default)]
pub(crate) struct Answer {
    pub(crate) question: String,
    pub(crate) value: Datum,
    pub(crate) error: Option<String>,
    pub(crate) detached: Vec<(Place, Datum)>,
}

impl Run {
    #[inline]
    pub(crate) fn new(object: Obj, origin: Origin, tab: Tab) -> Run {
        Run { object, origin, tab, has_acted: false, extras: None }
    }

    pub(crate) fn extras(&mut self) -> &mut Extras {
        self.extras.get_or_insert_default()
    }
}

impl<'a> Scope<'a> {
    #[inline]
    pub(crate) fn new(vm: &'a Vm, store: Option<Access<'a>>, run: &'a mut Run) -> Scope<'a> {
        Scope { vm, store, run, last_used: None }
    }

    pub(crate) fn objects(&self) -> Result<&Objects, Fault> {
        Ok(self.store.as_ref().ok_or("the game is out of reach here")?.objects())
    }

    pub(crate) fn objects_mut(&mut self) -> Result<&mut Objects, Fault> {
        let only_reads = "nothing can be changed here: the hook takes `&This`, so it may only read";
        self.run.has_acted = true;
        Ok(self.store.as_mut().and_then(Access::objects_mut).ok_or(only_reads)?)
    }

    /// The store, unless answers have to go through the journal.
    #[inline]
    pub(crate) fn quick_store(&mut self) -> Option<&mut Access<'a>> {
        let is_journaled = |extras: &Extras| !matches!(extras.journal, Journal::Off);
        self.store.as_mut().filter(|_| !self.run.extras.as_deref().is_some_and(is_journaled))
    }
}
