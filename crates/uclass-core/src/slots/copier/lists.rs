//! Redirecting a list of handles, such as an object's children, with no search.

use crate::handle::RawHandle;
use crate::reflect::ValueMut;

/// A property that is a list of handles, some of which are to lead to the copies or to be null.
pub(crate) struct ListFix {
    /// Its index among the nested sites of its class's layout.
    pub(super) site: usize,
    /// The original's handles in order, each with the position of its replacement among the copies, or
    /// with `STAYS`.
    items: Box<[(RawHandle, usize)]>,
    /// The same by handle, for a list whose `Clone` changes the order.
    sorted: Box<[(RawHandle, usize)]>,
}

const STAYS: usize = usize::MAX;

impl ListFix {
    /// `items` are the original's handles, each with the position of its replacement if it has one.
    pub(crate) fn new(
        site: usize,
        items: impl Iterator<Item = (RawHandle, Option<usize>)>,
    ) -> Self {
        let items: Box<[_]> = items.map(|(handle, to)| (handle, to.unwrap_or(STAYS))).collect();
        let mut sorted = items.clone();
        sorted.sort_unstable();
        ListFix { site, items, sorted }
    }

    #[inline]
    pub(super) fn apply(&self, list: ValueMut<'_>, copies: &[RawHandle]) {
        let mut items = self.items.iter();
        let [front, back] = list.item_runs().expect("the site is a list");
        let mut redirect = |handle: &mut RawHandle| {
            let position = match items.next() {
                Some(&(expected, position)) if expected == *handle => position,
                _ => self.search(*handle),
            };
            *handle = copies.get(position).copied().unwrap_or(*handle);
        };
        front.into_handles().for_each(&mut redirect);
        if back.len() > 0 {
            back.into_handles().for_each(&mut redirect);
        }
    }

    #[cold]
    fn search(&self, handle: RawHandle) -> usize {
        let found = self.sorted.binary_search_by_key(&handle, |&(original, _)| original);
        found.map_or(STAYS, |at| self.sorted[at].1)
    }
}
