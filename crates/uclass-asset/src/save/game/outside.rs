//! Taking along the objects that a game refers to, and that are neither in its tree nor in a file.
//!
//! Each is written as a loose subobject of the root, and the table `outside` says which those are.

use std::collections::BTreeMap;

use uclass_core::Obj;

use crate::hash::{HashMap, HashSet};
use crate::save::saver::Saver;
use crate::save_game::Outsider;
use crate::tree;

/// The top-level objects that a save game takes along.
#[derive(Default)]
pub(in crate::save) struct Outsiders {
    /// In the order in which they were met, each with the name of its entry.
    all: Vec<(Obj, String)>,
    positions: HashMap<Obj, usize>,
    /// How many of them have been written.
    written: usize,
    /// The top-level objects into which a weak reference has been written as null.
    passed_over: HashSet<Obj>,
}

impl Outsiders {
    pub(in crate::save) fn entry_name(&self, object: Obj) -> Option<&str> {
        Some(&self.all[*self.positions.get(&object)?].1)
    }

    /// False if one was met too late, so that the save has to be written again.
    pub(super) fn are_settled(&self) -> bool {
        self.written == self.all.len()
            && !self.passed_over.iter().any(|top| self.positions.contains_key(top))
    }

    /// The same objects, for writing the save again.
    pub(super) fn rewound(self) -> Outsiders {
        Outsiders { all: self.all, positions: self.positions, ..Outsiders::default() }
    }

    pub(in crate::save) fn next_to_write(&mut self) -> Option<(Obj, String)> {
        let next = self.all.get(self.written)?.clone();
        self.written += 1;
        Some(next)
    }
}

impl Saver<'_> {
    /// Takes along the tree that `target` is in, and tells whether it has. A weak reference is no reason
    /// to, and an engine's objects, such as another world's, cannot be made again outside it.
    pub(in crate::save) fn take_along(&mut self, target: Obj, is_weak: bool) -> bool {
        let (objects, root) = (self.objects, self.root);
        let top_of = |object| tree::outwards(objects, object).last().unwrap_or(object);
        let top = top_of(target);
        if self.game.is_none() || objects.is_template(top) || top == top_of(root) {
            return false;
        } else if is_weak {
            self.outsiders.passed_over.insert(top);
            return false;
        } else if tree::has_fixed_objects(objects, top) {
            return false;
        }
        // Top-level names are unique, and the position keeps a changed one so.
        let position = self.outsiders.all.len();
        let mut name = tree::name(objects, top).unwrap_or_default().to_string();
        while tree::child_called(objects, root, &name).is_some()
            || objects.find::<uclass_core::Object>(&name).is_some_and(|other| other != top)
        {
            name = format!("{name}_outside_{position}");
        }
        self.outsiders.positions.insert(top, position);
        self.outsiders.all.push((top, name));
        true
    }

    /// The table `outside`.
    pub(super) fn describe_outsiders(&self) -> BTreeMap<String, Outsider> {
        let describe = |(object, entry): &(Obj, String)| {
            let name = tree::name(self.objects, *object).unwrap_or_default().to_string();
            (entry.clone(), Outsider { name, rooted: tree::is_guarded(self.objects, *object) })
        };
        self.outsiders.all.iter().map(describe).collect()
    }
}
