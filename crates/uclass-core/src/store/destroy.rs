//! Destroying a tree of objects.

use std::any::Any;
use std::collections::VecDeque;
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};

use super::{Objects, Store};
use crate::class::LeafSet;
use crate::handle::{RawHandle, Slot};
use crate::hash::HashSet;
use crate::hooks::{check_depth, nest};
use crate::slots::{Flags, Status};
use crate::supervisor::{Destroy, Operation, Supervisor};
use crate::{Error, Obj, ObjectChange, UClass};

/// The first panic of a destruction's callbacks.
type Panic = Option<Box<dyn Any + Send>>;

#[derive(Default)]
pub(crate) struct Destruction {
    /// How many destructions are inside their callbacks.
    nesting: usize,
    /// Asked for too deep in the stack; the outermost destruction carries them out.
    queued: VecDeque<RawHandle>,
    /// What a save game that is being restored has, and so no hook may destroy.
    pub(crate) spared: HashSet<RawHandle>,
}

impl Objects {
    /// Destroys the object and everything inside it.
    ///
    /// Their handles are stale and their names free when this returns. Their teardown hooks and
    /// `Drop` run in the next collection, so a hook can go on using its own destroyed object.
    ///
    /// An actor ends its play first. Its destruction waits if it is in its `begin_play`, or if
    /// destructions are already nested [`MAX_CALL_DEPTH`](crate::MAX_CALL_DEPTH) deep. If one of
    /// its hooks panics, the destruction is completed before the panic goes on.
    ///
    /// Inside a [transaction](Objects::transaction) the objects are parked instead.
    ///
    /// Fails for a null or stale handle, a CDO, a template's subobject, a template from which
    /// objects have been made, and a world's persistent level.
    pub fn try_destroy<T: UClass>(&mut self, object: Obj<T>) -> Result<(), Error> {
        let slot = self.store.slot(object)?;
        if self.store.is_template(slot) {
            self.store.check_template_can_go(slot)?;
        } else if self.store.destruction.spared.contains(&object.raw) {
            return Ok(());
        }
        if self.store.is_recording() && !self.store.slots.flags(slot).contains(Flags::DESTROYING) {
            return self.destroy_undoably(slot);
        }
        let mut panic = None;
        let refusal = self.destroy_tree(object.raw, &mut panic);
        while self.store.destruction.nesting == 0
            && let Some(queued) = self.store.destruction.queued.pop_front()
        {
            self.destroy_tree(queued, &mut panic);
        }
        if let Some(panic) = panic {
            resume_unwind(panic);
        }
        refusal.map_or(Ok(()), |reason| Err(self.store.refusal("destroy", slot, reason)))
    }

    /// Gives the reason, if a callback refuses.
    fn destroy_tree(&mut self, root: RawHandle, panic: &mut Panic) -> Option<&'static str> {
        let store = &mut self.store;
        if store.slots.resolve(root).is_none_or(|it| it.flags.contains(Flags::DESTROYING)) {
            return None;
        }
        let (mut tree, mut refusal) = (store.borrow_list(), None);
        if !store.list_tree(root.slot(), &mut tree) {
            store.kill(root.slot(), &tree);
        } else if store.destruction.nesting > 0 && check_depth().is_err() {
            store.destruction.queued.push_back(root);
        } else {
            match self.run_destroy_callbacks(root, &mut tree, panic) {
                Destroy::Proceed => self.store.kill(root.slot(), &tree),
                Destroy::Defer => {}
                Destroy::Refuse(reason) => refusal = Some(reason),
            }
        }
        self.store.return_list(tree);
        refusal
    }

    /// Tells whether the tree is still there and to be destroyed, and brings its list up to date.
    fn run_destroy_callbacks(
        &mut self,
        root: RawHandle,
        tree: &mut Vec<RawHandle>,
        panic: &mut Panic,
    ) -> Destroy {
        let _level = nest();
        self.store.destruction.nesting += 1;
        let flagged = self.store.borrow_list();
        let mut guard = scopeguard::guard((self, flagged), |(objects, flagged)| {
            let store = &mut objects.store;
            for &object in &flagged {
                if store.slots.resolve(object).is_some() {
                    store.slots.flags_mut(object.slot()).remove(Flags::DESTROYING);
                }
            }
            store.destruction.nesting -= 1;
            store.return_list(flagged);
        });
        let (objects, flagged) = &mut *guard;
        objects.store.flag_destroying(root, flagged);

        let mut first_round = true;
        loop {
            let (arrivals, mut called) = (objects.store.arrivals, false);
            for &object in tree.iter() {
                let store = &mut objects.store;
                let Some(supervisor) = store.supervisor(object) else { continue };
                if store.arrivals != arrivals && !store.is_within(object.slot(), root.slot()) {
                    continue;
                }
                // In the first round an inner destruction that is underway gets to finish its steps.
                if store.flag_destroying(object, flagged) || first_round {
                    called = true;
                    let call = || {
                        supervisor.destroying(objects, Obj::from_raw(object), Obj::from_raw(root))
                    };
                    let answer = catch_unwind(AssertUnwindSafe(call)).unwrap_or_else(|caught| {
                        panic.get_or_insert(caught);
                        Destroy::Proceed
                    });
                    if objects.store.slots.resolve(root).is_none() {
                        return Destroy::Defer;
                    } else if answer != Destroy::Proceed {
                        return answer;
                    }
                }
            }
            if !called || objects.store.arrivals == arrivals {
                return Destroy::Proceed;
            }
            first_round = false;
            objects.store.list_tree(root.slot(), tree);
        }
    }
}

impl Store {
    #[cold]
    fn check_template_can_go(&self, template: Slot) -> Result<(), Error> {
        let reason = if self.top(template) != template {
            "it is part of a template; remove it inside `edit_template`".into()
        } else if self.is_cdo(template) {
            "it is a class default object".into()
        } else if let Some(user) = self.user_of(template) {
            format!("it is a template, and `{}` was made from it", self.slots.links(user).name)
        } else {
            return Ok(());
        };
        Err(self.refusal("destroy", template, &reason))
    }

    /// Lists the tree, and tells whether any object in it has a destroy callback.
    #[inline]
    fn list_tree(&self, root: Slot, list: &mut Vec<RawHandle>) -> bool {
        list.clear();
        let mut has_callbacks = false;
        for entry in self.tree_entries(root) {
            has_callbacks |= entry.class.supervisor.is_some();
            list.push(entry.handle());
        }
        has_callbacks
    }

    /// The supervisor of a live object, if it has one.
    #[inline]
    pub(crate) fn supervisor(&self, object: RawHandle) -> Option<&'static dyn Supervisor> {
        self.slots.resolve(object)?;
        self.slots.class(object.slot()).supervisor
    }

    /// Why the object's supervisor does not allow that, if it does not.
    pub(crate) fn objection(&self, slot: Slot, to: Operation) -> Option<&'static str> {
        let object = Obj::from_raw(self.slots.handle(slot));
        self.slots.class(slot).supervisor?.objection(self.as_objects(), object, to)
    }

    /// Tells whether the flag is new.
    fn flag_destroying(&mut self, object: RawHandle, flagged: &mut Vec<RawHandle>) -> bool {
        let flags = self.slots.flags_mut(object.slot());
        let is_new = !flags.contains(Flags::DESTROYING);
        if is_new {
            flags.insert(Flags::DESTROYING);
            flagged.push(object);
        }
        is_new
    }

    /// Makes a listed tree stale. The links inside it stay as they are, and nothing reads them.
    #[inline]
    fn kill(&mut self, root: Slot, tree: &[RawHandle]) {
        self.detach(root);
        for &object in tree {
            let entry = self.slots.entry_mut(object.slot());
            if entry.handle == object && entry.status().is_coloured() {
                self.kill_one(object.slot());
            }
        }
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(crate) fn kill_one(&mut self, slot: Slot) {
        self.kill_to(slot, Status::Dead);
    }

    /// As `kill_one`, but on to a stage of the caller's choice.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(crate) fn kill_to(&mut self, slot: Slot, status: Status) {
        let mut entry = self.slots.entry_mut(slot);
        let (was_parked, flags) = (entry.status() == Status::Parked, *entry.flags);
        entry.set_status(status);
        self.names.forget_outer(slot);
        self.gc.note_death();
        if self.changes.has_readers()
            || flags.intersects(Flags::CLUSTERED | Flags::TEMPLATE | Flags::PINNED)
        {
            self.close_records(slot, flags, was_parked);
        }
    }

    /// For an object that has just died, and is known elsewhere.
    #[inline(never)]
    fn close_records(&mut self, slot: Slot, flags: Flags, was_parked: bool) {
        if !was_parked {
            self.changes.report(&mut self.slots, slot, ObjectChange::Destroyed);
        }
        if flags.contains(Flags::CLUSTERED) {
            self.forget_cluster(slot);
        }
        if flags.contains(Flags::TEMPLATE) {
            self.forget_template(slot);
        }
        if flags.contains(Flags::PINNED) {
            self.replace_pins(slot, LeafSet::default());
        }
    }

    /// Removes a tree whose creation failed, with no callback.
    pub(crate) fn abandon(&mut self, root: RawHandle) {
        if self.slots.resolve(root).is_some() {
            let mut tree = Vec::new();
            self.list_tree(root.slot(), &mut tree);
            self.kill(root.slot(), &tree);
        }
    }
}
