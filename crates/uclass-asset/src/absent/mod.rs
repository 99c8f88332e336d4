//! References to objects that are away: in a tree that has been packed, or in a file that is closed.
//!
//! Such a reference is a stale handle, so the program sees that its target is not there, and reading
//! one costs nothing extra. A table gives the *address* of each of these handles. A save writes the
//! address, a load makes a handle for one, and a `Search` of the store points the references at the
//! object when it is back.

mod locator;
mod remembered;
mod removed;
mod search;

use std::collections::BTreeMap;
use std::sync::{Mutex, MutexGuard, PoisonError};

use uclass_core::extend::Resource;
use uclass_core::{Obj, Objects, Weak};

use crate::hash::HashMap;
use crate::registry::Registry;
use crate::save_game::Baselines;
use crate::{paths, tree};

pub(crate) use locator::{Locator, Whereabouts, descend, instances_in};
pub use remembered::Remembered;
pub(crate) use remembered::{Link, Memory, Part};
pub(crate) use removed::{Referenced, reconnect_removed};
pub use search::{Arrival, Redirect};
pub(crate) use search::{Search, file_is_back, note_destroyed, rebind_all};

/// Where an object will be when it is back.
#[derive(Clone, PartialEq, Eq, Hash)]
pub(crate) struct Address {
    pub(crate) home: Home,
    /// From the root of its tree, which has the empty path.
    pub(crate) path: String,
}

#[derive(Clone, PartialEq, Eq, Hash)]
pub(crate) enum Home {
    /// The first instance of the file with this identity.
    File(String),
    /// The tree that this stands for.
    Memory(Obj<Remembered>),
}

#[derive(Default)]
pub(crate) struct Absent {
    /// A load adds to it while it can only read the store.
    table: Mutex<Table>,
    /// By identity, the files whose objects only come when the program asks, as a level's do.
    apart: BTreeMap<String, Apart>,
    /// Some may be gone.
    memories: Vec<Obj<Remembered>>,
}

#[derive(Default)]
struct Table {
    addresses: HashMap<Obj, Address>,
    /// One handle for each address, so that references to one object are equal.
    handles: HashMap<Address, Obj>,
    made: u32,
    /// Those of the handles whose objects a reload has removed, each with the root that it was in.
    removed: HashMap<Obj, Obj>,
}

struct Apart {
    path: String,
    /// It is known to have neither classes nor templates, so a reference into it need not read it.
    is_only_objects: bool,
}

impl Resource for Absent {
    fn is_awaited(objects: &Objects, stale: Weak) -> bool {
        Absent::address(objects, Obj::from_bits(stale.to_bits())).is_some()
    }
}

impl Address {
    pub(crate) fn in_file(file: &str, path: &str) -> Address {
        Address { home: Home::File(paths::identity(file)), path: path.into() }
    }

    /// The address that goes on from this one by `rest`.
    fn and(self, rest: &str) -> Address {
        let slash = if self.path.is_empty() || rest.is_empty() { "" } else { "/" };
        Address { path: format!("{}{slash}{rest}", self.path), ..self }
    }
}

impl Table {
    /// Whether an undo has brought a removed object back. A redo needs its address again.
    fn is_back(&self, objects: &Objects, handle: Obj) -> bool {
        self.removed.contains_key(&handle) && handle.is_valid(objects)
    }

    fn insert(&mut self, handle: Obj, address: Address) {
        self.remove(handle);
        self.handles.entry(address.clone()).or_insert(handle);
        self.addresses.insert(handle, address);
    }

    fn remove(&mut self, handle: Obj) {
        self.removed.remove(&handle);
        if let Some(address) = self.addresses.remove(&handle)
            && self.handles.get(&address) == Some(&handle)
        {
            self.handles.remove(&address);
        }
    }
}

impl Absent {
    fn table(objects: &Objects) -> Option<MutexGuard<'_, Table>> {
        Some(objects.resource::<Absent>()?.table.lock().unwrap_or_else(PoisonError::into_inner))
    }

    fn table_mut(objects: &mut Objects) -> &mut Table {
        objects.resource_mut::<Absent>().table.get_mut().unwrap_or_else(PoisonError::into_inner)
    }

    fn entries(objects: &Objects) -> Vec<(Obj, Address)> {
        let table = Absent::table(objects);
        let entries = table.iter().flat_map(|table| {
            table.addresses.iter().filter(|&(&handle, _)| !table.is_back(objects, handle))
        });
        entries.map(|(&handle, address)| (handle, address.clone())).collect()
    }

    /// Whether any stale handle may have an address.
    pub(crate) fn has_any(objects: &Objects) -> bool {
        Absent::table(objects).is_some_and(|table| !table.addresses.is_empty())
            || Baselines::has_destroyed(objects, &|_| true)
    }

    pub(crate) fn address(objects: &Objects, handle: Obj) -> Option<Address> {
        let table = Absent::table(objects)?;
        table.addresses.get(&handle).filter(|_| !table.is_back(objects, handle)).cloned()
    }

    /// The handle that stands for the address.
    pub(crate) fn handle(objects: &Objects, address: Address) -> Obj {
        let Some(mut table) = Absent::table(objects) else { return Obj::null() };
        table.handles.get(&address).copied().unwrap_or_else(|| {
            table.made = table.made.checked_add(1).unwrap_or(1);
            let handle = tree::handle_of_nothing(table.made);
            table.insert(handle, address);
            handle
        })
    }

    /// Notes that a reference into the file does not load its objects.
    pub(crate) fn keep_apart(objects: &mut Objects, path: &str, is_only_objects: bool) {
        let apart = Apart { path: path.into(), is_only_objects };
        objects.resource_mut::<Absent>().apart.insert(paths::identity(path), apart);
    }

    fn apart<'a>(objects: &'a Objects, path: &str) -> Option<&'a Apart> {
        objects.resource::<Absent>()?.apart.get(&paths::identity(path))
    }

    pub(crate) fn is_apart(objects: &Objects, path: &str) -> bool {
        Absent::apart(objects, path).is_some()
    }

    /// Whether a file that refers into this one can do without reading it.
    pub(crate) fn can_stay_unread(objects: &Objects, path: &str) -> bool {
        Absent::apart(objects, path).is_some_and(|apart| apart.is_only_objects)
    }

    pub(crate) fn files_apart(objects: &Objects) -> impl Iterator<Item = &str> {
        let all = objects.resource::<Absent>().into_iter().flat_map(|absent| absent.apart.values());
        all.map(|apart| &*apart.path)
    }

    /// Forgets those that `earlier`, from `files_apart`, does not have.
    pub(crate) fn keep_apart_only(objects: &mut Objects, earlier: &[String]) {
        objects.resource_mut::<Absent>().apart.retain(|_, apart| earlier.contains(&apart.path));
    }

    /// The path by which the program has named the file with that identity.
    pub(crate) fn spelling<'a>(objects: &'a Objects, identity: &'a str) -> &'a str {
        let recorded = Registry::of(objects).record(identity).map(|record| &*record.path);
        recorded.or(Absent::apart(objects, identity).map(|apart| &*apart.path)).unwrap_or(identity)
    }
}
