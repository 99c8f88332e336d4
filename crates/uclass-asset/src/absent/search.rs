//! Finding the references to objects that go away or are back. Nothing lists the references to an
//! object, so this reads the whole store, in slices.

use std::cell::RefCell;

use uclass_core::extend::{ChangeReader, retype};
use uclass_core::{Obj, ObjectChange, Objects, UClass, Weak};

use super::{Absent, Home, Locator, Remembered, Whereabouts, descend, instances_in};
use crate::builder::restoring;
use crate::hash::{HashMap, HashSet};
use crate::load::Slice;
use crate::registry::Registry;
use crate::save_game::Baselines;
use crate::{paths, tree};

/// Passes each handle that an engine keeps outside properties to the function, and replaces it by
/// what that gives, if anything.
pub type Redirect<'a> = &'a dyn Fn(&mut Objects, &dyn Fn(Weak) -> Option<Obj>);

/// Slots between two looks at the budget.
const SLOTS_A_STEP: u32 = 256;

/// Reading an object costs a fraction of making one.
const OBJECTS_A_UNIT: usize = 16;

/// A search is paid for in advance: for so many objects for each one at the top of a tree in its
/// scope, and for so many more. What the store holds besides, garbage above all, is in no save. So
/// only such a price makes a search take the same frames in a restored game.
const PREPAID: (usize, usize) = (16, 4096);

/// Lists the objects that have a stale reference, or one into a tree.
#[derive(Debug, Default)]
pub(crate) struct Search {
    /// Null if only stale references count.
    tree: Obj,
    next_slot: u32,
    holders: Vec<Obj>,
    /// How many objects it has looked at.
    seen: usize,
    /// How many units of work it has counted, and how many it counts at the least.
    spent: usize,
    price: usize,
    /// From its first pause on, since the game may then copy a reference to where it has looked.
    reader: Option<ChangeReader>,
}

impl Search {
    pub(crate) fn into_tree(objects: &Objects, tree: Obj, scope: Obj) -> Search {
        Search { tree, price: price(objects, tree, scope), ..Search::default() }
    }

    fn is_in_tree(&self, objects: &Objects, object: Obj) -> bool {
        !self.tree.is_null() && tree::outwards(objects, object).last() == Some(self.tree)
    }

    fn look_at(&mut self, objects: &Objects, holder: Obj) {
        if self.is_in_tree(objects, holder) {
            return;
        }
        let mut holds = false;
        tree::for_each_target(objects, holder, |target| {
            holds = holds || !target.is_valid(objects) || self.is_in_tree(objects, target);
        });
        self.holders.extend(holds.then_some(holder));
    }

    /// Tells whether it has seen the store as it is now.
    pub(crate) fn step(&mut self, objects: &mut Objects, slice: &mut Slice) -> bool {
        loop {
            let is_complete = self.next_slot >= tree::slot_count(objects);
            let due = (self.seen / OBJECTS_A_UNIT).max(if is_complete { self.price } else { 0 });
            if !self.pay(due, slice) {
                self.pause(objects);
                return false;
            } else if is_complete {
                break;
            }
            let (start, store) = (self.next_slot, &*objects);
            self.next_slot += SLOTS_A_STEP;
            for holder in tree::objects_in_slots(store, start..self.next_slot) {
                self.look_at(store, holder);
                self.seen += 1;
            }
        }
        for change in self.reader.iter().flat_map(|reader| reader.read(objects)).collect::<Vec<_>>()
        {
            if let ObjectChange::Created(holder) | ObjectChange::Changed(holder) = change {
                self.look_at(objects, holder);
            }
        }
        true
    }

    /// Counts units of work until there are that many, and tells whether the slice goes on.
    fn pay(&mut self, total: usize, slice: &mut Slice) -> bool {
        while self.spent < total {
            self.spent += 1;
            if slice.is_over_after(1) {
                return false;
            }
        }
        true
    }

    /// To be called before the game goes on.
    fn pause(&mut self, objects: &mut Objects) {
        self.reader.get_or_insert_with(|| ChangeReader::new(objects));
    }

    fn finish(mut self, objects: &mut Objects) -> Vec<Obj> {
        self.step(objects, &mut Slice::unlimited());
        self.holders.sort_unstable();
        self.holders.dedup();
        self.holders
    }

    /// Notes the address of each object in the tree that something outside it refers to, so that the
    /// tree can be destroyed.
    pub(crate) fn note_departure(self, objects: &mut Objects, scope: Obj, redirect: Redirect) {
        let (top, holders) = (self.tree, self.finish(objects));
        let mut targets = targets_of(objects, &holders, redirect);
        targets.extend(Baselines::moved_into(objects, top));
        let locator = Locator::new(scope);
        for target in targets {
            if let Some(address) =
                locator.address(objects, target).filter(|_| target.is_valid(objects))
            {
                Absent::table_mut(objects).insert(target, address);
            }
        }
    }
}

/// The objects that have a stale reference.
pub(super) fn stale_holders(objects: &mut Objects) -> Vec<Obj> {
    Search::default().finish(objects)
}

/// The units of work of a search for a tree that enters or leaves `scope`.
fn price(objects: &Objects, tree: Obj, scope: Obj) -> usize {
    let trees = objects.subobjects(scope).chain([tree]);
    let tops: usize = trees.map(|tree| objects.subobjects(tree).count()).sum();
    (tops * PREPAID.0 + PREPAID.1) / OBJECTS_A_UNIT
}

fn targets_of(objects: &mut Objects, holders: &[Obj], redirect: Redirect) -> HashSet<Obj> {
    let targets = RefCell::new(HashSet::default());
    let note = |target| _ = targets.borrow_mut().insert(target);
    holders.iter().for_each(|&holder| tree::for_each_target(objects, holder, note));
    redirect(objects, &|target| {
        note(Obj::from_bits(target.to_bits()));
        None
    });
    targets.into_inner()
}

/// Takes a loaded tree into an object such as a world, and connects references: those that have waited
/// for the tree, and its own to the trees that are there. Its soft paths will lead into itself.
#[derive(Debug)]
pub struct Arrival {
    root: Obj,
    outer: Obj,
    /// The objects whose soft paths are still to be tied to the tree.
    untied: Vec<Obj>,
    soft_properties: HashMap<usize, Vec<usize>>,
    search: Search,
}

impl Arrival {
    /// To be called before the tree at `root` is destroyed. References to the objects that go with it
    /// will lead into its file's next load, and those to objects that it has lost by now will not.
    pub fn expect_after_destruction(objects: &mut Objects, root: Obj<impl UClass>) {
        Baselines::forget_lost_members(objects, retype(root));
    }

    /// Nothing outside the tree changes before [`finish`](Self::finish).
    pub fn new(root: Obj<impl UClass>, outer: Obj<impl UClass>) -> Arrival {
        let (root, (soft_properties, search)) = (retype(root), Default::default());
        Arrival { root, outer: retype(outer), untied: vec![root], soft_properties, search }
    }

    /// Does some of the work that `finish` would, until `should_stop` says so. Tells whether that is all.
    pub fn step(&mut self, objects: &mut Objects, should_stop: &mut dyn FnMut() -> bool) -> bool {
        let slice = &mut Slice::until(should_stop);
        if !self.tie_soft_paths(objects, slice) {
            return false;
        }
        if self.search.price == 0 {
            self.search.price = price(objects, self.root, self.outer);
        }
        let is_done = match self.has_references_to_connect(objects) {
            true => self.search.step(objects, slice),
            false => self.search.pay(self.search.price, slice),
        };
        if self.search.next_slot > 0 {
            self.search.pause(objects);
        }
        is_done
    }

    fn tie_soft_paths(&mut self, objects: &mut Objects, slice: &mut Slice) -> bool {
        let mut seen = 0_usize;
        while let Some(object) = self.untied.pop() {
            let Some(class) = objects.class_info_of(object).map(|class| class.index()) else {
                continue;
            };
            self.untied.extend(objects.subobjects(object));
            let properties = self.soft_properties.entry(class);
            let properties = properties.or_insert_with(|| tree::soft_properties(objects, object));
            properties
                .iter()
                .for_each(|&at| restoring::set_soft_origins(objects, object, at, self.root));
            seen += 1;
            if seen.is_multiple_of(8) && slice.is_over_after(1) {
                // A class may be redefined before the next step.
                self.soft_properties.clear();
                return false;
            }
        }
        true
    }

    fn has_references_to_connect(&self, objects: &Objects) -> bool {
        let own = Baselines::file(objects, self.root);
        let homes: HashSet<_> =
            Absent::entries(objects).into_iter().map(|(_, at)| at.home).collect();
        let is_own = |file: &str| own.is_some_and(|own| paths::is_same_file(own, file));
        Baselines::has_destroyed(objects, &|_| true)
            || homes.iter().any(|home| match home {
                Home::Memory(memory) => {
                    objects.get(*memory).is_some_and(|memory| is_own(memory.file()))
                }
                Home::File(file) => {
                    is_own(file) || !instances_in(objects, self.outer, file).is_empty()
                }
            })
    }

    /// Moves the tree into the outer, in the place of `remembered` if that is given, and connects the
    /// references.
    pub fn finish(
        mut self,
        objects: &mut Objects,
        remembered: Option<Obj<Remembered>>,
        redirect: Redirect,
    ) {
        let (root, outer) = (self.root, self.outer);
        self.tie_soft_paths(objects, &mut Slice::unlimited());
        Registry::replace_preview(objects, root);
        let has_references = self.has_references_to_connect(objects);
        let name = remembered.and_then(|remembered| objects.object_name(remembered));
        remembered.inspect(|remembered| _ = remembered.destroy(objects));
        restoring::move_into(objects, root, outer);
        if let Some(name) = name {
            // It has just become free.
            _ = objects.rename(root, name);
        }
        if has_references {
            let holders = self.search.finish(objects);
            let back =
                |home: &Home| (Some(home) == remembered.map(Home::Memory).as_ref()).then_some(root);
            Rebinding { scope: outer, arriving: &[root], back: &back }
                .run(objects, holders, redirect);
        }
    }
}

/// As an [`Arrival`] of each tree that is directly in `scope`.
pub(crate) fn rebind_all(objects: &mut Objects, scope: Obj) {
    let is_load = |&root: &Obj| Baselines::file(objects, root).is_some();
    let arriving: Vec<_> = objects.subobjects(scope).filter(is_load).collect();
    for &root in &arriving {
        Arrival::new(root, scope).tie_soft_paths(objects, &mut Slice::unlimited());
    }
    if Absent::has_any(objects) {
        let holders = stale_holders(objects);
        Rebinding { scope, arriving: &arriving, back: &|_| None }.run(objects, holders, &|_, _| {});
    }
}

/// Points the references into a file that was closed at the objects that a load has just made.
pub(crate) fn file_is_back(objects: &mut Objects, file: &str, root: Obj) {
    let own = Home::File(paths::identity(file));
    if Baselines::has_destroyed(objects, &|other| paths::is_same_file(other, file))
        || Absent::entries(objects).iter().any(|(_, address)| address.home == own)
    {
        let (holders, back) =
            (stale_holders(objects), |home: &Home| (*home == own).then_some(root));
        Rebinding { scope: Obj::null(), arriving: &[], back: &back }.run(
            objects,
            holders,
            &|_, _| {},
        );
    }
}

/// Notes the addresses of the objects of destroyed loads that are referred to, and forgets those loads.
pub(crate) fn note_destroyed(objects: &mut Objects) {
    if !Baselines::has_destroyed(objects, &|_| true) {
        return;
    }
    let holders = stale_holders(objects);
    Rebinding { scope: Obj::null(), arriving: &[], back: &|_| None }.note_destroyed(
        objects,
        &holders,
        &|_, _| {},
    );
}

struct Rebinding<'a> {
    /// With null, only the references to what is `back` change.
    scope: Obj,
    arriving: &'a [Obj],
    /// The tree that has come in the place of a home.
    back: &'a dyn Fn(&Home) -> Option<Obj>,
}

impl Rebinding<'_> {
    fn note_destroyed(&self, objects: &mut Objects, holders: &[Obj], redirect: Redirect) {
        if !Baselines::has_destroyed(objects, &|_| true) {
            return;
        }
        let locator = Locator::new(self.scope);
        for target in targets_of(objects, holders, redirect) {
            if let Some(address) = locator.address_in_destroyed(objects, target, self.arriving) {
                Absent::table_mut(objects).insert(target, address);
            }
        }
        Baselines::forget_destroyed(objects);
    }

    fn run(&self, objects: &mut Objects, mut holders: Vec<Obj>, redirect: Redirect) {
        self.note_destroyed(objects, &holders, redirect);
        let (mut successors, mut settled) = (HashMap::default(), Vec::new());
        let mut entries = Absent::entries(objects);
        // These come first, since the way to a moved object can lead through one of them.
        for (handle, address) in
            entries.extract_if(.., |(_, address)| (self.back)(&address.home).is_some())
        {
            let root = (self.back)(&address.home).unwrap_or_default();
            successors.extend(descend(objects, root, &address.path).map(|found| (handle, found)));
            settled.push((handle, address.home));
        }
        let count = holders.len();
        holders.retain(|&holder| !self.is_in_other_scope(objects, holder));
        let has_others = holders.len() < count;
        self.apply(objects, &holders, &std::mem::take(&mut successors), redirect);

        let locator = Locator::new(self.scope);
        for (handle, address) in entries.into_iter().filter(|_| !self.scope.is_null()) {
            let home = address.home.clone();
            match locator.locate(objects, address.clone()) {
                Whereabouts::Here(found) => _ = successors.insert(handle, found),
                Whereabouts::Gone => {}
                Whereabouts::Away(exact) if exact == address => continue,
                Whereabouts::Away(address) => {
                    _ = successors.insert(handle, Absent::handle(objects, address))
                }
            }
            settled.push((handle, home));
        }
        self.apply(objects, &holders, &successors, redirect);
        for (handle, home) in settled {
            // Another scope may yet get an instance of the file.
            let is_over = !has_others || matches!(home, Home::Memory(_));
            // What a reload has removed, a later one may put back.
            let table = Absent::table_mut(objects);
            if is_over && !table.removed.contains_key(&handle) {
                table.remove(handle);
            }
        }
    }

    fn apply(
        &self,
        objects: &mut Objects,
        holders: &[Obj],
        successors: &HashMap<Obj, Obj>,
        redirect: Redirect,
    ) {
        if !successors.is_empty() {
            restoring::redirect_where_it_fits(objects, holders, &|old| {
                successors.get(&old).copied()
            });
            redirect(objects, &|old| successors.get(&Obj::from_bits(old.to_bits())).copied());
            Baselines::follow_moved(objects, successors);
        }
    }

    /// Whether the holder is in another object like the scope, as in a second world.
    fn is_in_other_scope(&self, objects: &Objects, holder: Obj) -> bool {
        let class = objects.class_of(self.scope);
        let is_other = |outer: Obj| outer != self.scope && objects.class_of(outer) == class;
        class.is_some()
            && tree::outwards(objects, holder).last().is_some_and(is_other)
            && tree::outwards(objects, holder).all(|outer| outer != self.scope)
    }
}
