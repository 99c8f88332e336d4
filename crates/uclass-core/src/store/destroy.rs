//! Destroying a tree of objects.

use std::collections::VecDeque;

use super::Objects;
use crate::extend::retype;
use crate::handle::{RawHandle, Slot};
use crate::heap::Heap;
use crate::hooks::{check_depth, nest};
use crate::panics::FirstPanic;
use crate::slots::Flags;
use crate::supervisor::Destroy;
use crate::{Error, Obj, UClass};

/// The destructions in progress.
#[derive(Default)]
pub(crate) struct Destruction {
    /// How many are asking their supervisors.
    nesting: usize,
    /// Asked for too deep in the stack; the outermost destruction carries them out.
    queued: VecDeque<RawHandle>,
}

impl Objects {
    /// Destroys the object and everything inside it.
    ///
    /// Their handles are stale and their names free when this returns. Their teardown hooks and
    /// `Drop` run in the next collection, so a hook can go on using its own destroyed object. Inside a
    /// [transaction](Objects::transaction) the objects are parked instead.
    ///
    /// A crate that runs objects through a lifecycle ends that first, with its hooks. Such a
    /// destruction waits if the object is still starting, or if destructions are already nested
    /// [`MAX_CALL_DEPTH`](crate::MAX_CALL_DEPTH) deep.
    ///
    /// # Errors
    /// For a null or stale handle, a CDO, a template's subobject, a template from which objects have
    /// been made, and an object that the crate which manages it cannot do without.
    ///
    /// # Panics
    /// If one of those hooks does, once the destruction is complete.
    pub fn try_destroy<T: UClass>(&mut self, object: Obj<T>) -> Result<(), Error> {
        let slot = self.store.heap.slot(object)?;
        if self.store.heap.is_template(slot) {
            self.check_template_can_go(slot)?;
        } else if self
            .store
            .overseer
            .is_some_and(|own| (own.spares)(self, own.holder, retype(object)))
        {
            return Ok(());
        }
        if self.store.history.is_recording() && !self.store.heap.has(slot, Flags::DESTROYING) {
            return self.destroy_undoably(slot);
        }
        let mut panic = FirstPanic::default();
        let refusal = self.destroy_tree(object.raw, &mut panic);
        while self.store.destruction.nesting == 0
            && let Some(queued) = self.store.destruction.queued.pop_front()
        {
            self.destroy_tree(queued, &mut panic);
        }
        panic.resume();
        refusal.map_or(Ok(()), |reason| Err(self.store.heap.refusal("destroy", slot, reason)))
    }

    #[cold]
    fn check_template_can_go(&self, template: Slot) -> Result<(), Error> {
        let (heap, instances) = (&self.store.heap, &self.store.templates.instances);
        // Undoing in order brings the template back before anything parked that needs it.
        let counts_parked = !self.store.history.is_recording();
        let reason = if heap.outer(template) != Slot::NONE {
            "it is part of a template; remove it inside `edit_template`".into()
        } else if heap.is_cdo(template) {
            "it is a class default object".into()
        } else if let Some(user) = instances.first_user(heap, template, counts_parked) {
            format!("it is a template, and `{}` was made from it", heap.name(user))
        } else {
            return Ok(());
        };
        Err(heap.refusal("destroy", template, &reason))
    }

    /// Gives the reason, if a supervisor refuses.
    fn destroy_tree(&mut self, root: RawHandle, panic: &mut FirstPanic) -> Option<&'static str> {
        let store = &mut self.store;
        store
            .heap
            .slots
            .resolve(root)
            .filter(|header| !header.flags.contains(Flags::DESTROYING))?;
        let (mut tree, mut refusal) = (store.spare_lists.take(), None);
        let answer = if !list_tree(&store.heap, root.slot(), &mut tree) {
            Destroy::Proceed
        } else if store.destruction.nesting > 0 && check_depth().is_err() {
            store.destruction.queued.push_back(root);
            Destroy::Defer
        } else {
            self.ask_supervisors(root, &mut tree, panic)
        };
        match answer {
            Destroy::Proceed => self.store.mutator().kill_tree(root.slot(), &tree),
            Destroy::Defer => {}
            Destroy::Refuse(reason) => refusal = Some(reason),
        }
        self.store.spare_lists.give_back(tree);
        refusal
    }

    /// Tells whether the tree is still there and to be destroyed, and brings its list up to date.
    fn ask_supervisors(
        &mut self,
        root: RawHandle,
        tree: &mut Vec<RawHandle>,
        panic: &mut FirstPanic,
    ) -> Destroy {
        let _nesting = nest();
        self.store.destruction.nesting += 1;
        let flagged = self.store.spare_lists.take();
        let mut guard = scopeguard::guard((self, flagged), |(objects, flagged)| {
            let store = &mut objects.store;
            for &object in &flagged {
                if store.heap.contains(object) {
                    store.heap.slots.flags_mut(object.slot()).remove(Flags::DESTROYING);
                }
            }
            store.destruction.nesting -= 1;
            store.spare_lists.give_back(flagged);
        });
        let (objects, flagged) = &mut *guard;
        flag_destroying(&mut objects.store.heap, root, flagged);

        // A supervisor's hooks may add objects to the tree, and those get a round of their own.
        let mut first_round = true;
        loop {
            let (arrivals, mut called) = (objects.store.heap.arrivals, false);
            for &object in tree.iter() {
                let heap = &mut objects.store.heap;
                let supervisor = heap.locate(object).and_then(|slot| heap.supervisor(slot));
                let Some(supervisor) = supervisor else { continue };
                if heap.arrivals != arrivals && !heap.is_within(object.slot(), root.slot()) {
                    continue;
                }
                // In the first round an inner destruction that is underway gets to finish its steps.
                if flag_destroying(heap, object, flagged) || first_round {
                    called = true;
                    let [object, root] = [object, root].map(Obj::from_raw);
                    let answer = panic.catch(|| supervisor.destroying(objects, object, root));
                    match answer {
                        _ if !objects.store.heap.contains(root.raw) => return Destroy::Defer,
                        None | Some(Destroy::Proceed) => {}
                        Some(answer) => return answer,
                    }
                }
            }
            if !called || objects.store.heap.arrivals == arrivals {
                return Destroy::Proceed;
            }
            first_round = false;
            list_tree(&objects.store.heap, root.slot(), tree);
        }
    }
}

/// Lists the tree, and tells whether any object in it has a supervisor.
#[inline]
fn list_tree(heap: &Heap, root: Slot, list: &mut Vec<RawHandle>) -> bool {
    list.clear();
    let mut is_supervised = false;
    for entry in heap.slots.tree(root) {
        is_supervised |= entry.class.supervisor.is_some();
        list.push(entry.handle());
    }
    is_supervised
}

/// Tells whether the flag is new, and then adds the object to `flagged`.
fn flag_destroying(heap: &mut Heap, object: RawHandle, flagged: &mut Vec<RawHandle>) -> bool {
    let flags = heap.slots.flags_mut(object.slot());
    let is_new = !flags.contains(Flags::DESTROYING);
    if is_new {
        flags.insert(Flags::DESTROYING);
        flagged.push(object);
    }
    is_new
}
