//! Making the objects of one file, and giving them their values.

use uclass_core::{Class, NewObject, Obj, Objects, Root};

use super::budget::Budget;
use super::faults::Faults;
use super::files::File;
use super::maker::{Maker, Origin};
use super::options::Making;
use super::values::Filler;
use crate::builder::Builder;
use crate::document::keys;
use crate::{Severity, tree};

/// How many objects ahead of the one that gets its values are fetched into the cache.
const LOOKAHEAD: usize = 16;

/// The objects that have been made for a file's entries.
pub(super) struct Tree<'a> {
    pub(super) file: &'a File,
    /// Each object with the node of its entry.
    pub(super) made: Vec<(usize, Obj)>,
    /// The root and the loose objects. A hook may collect garbage before anything refers to one.
    _guards: Vec<Root>,
}

impl<'a> Tree<'a> {
    /// Makes them inside a root of that name and class, which becomes the file's. `None` if it cannot
    /// be made.
    pub(super) fn make(
        objects: &mut Objects,
        (mut maker, faults, budget): (Maker, &Faults, &mut Budget),
        file: &'a File,
        (name, wanted): (&str, Class),
    ) -> Option<Tree<'a>> {
        let (entry, builder) = (file.entry(0), &mut Builder::new(objects));
        maker.count_objects(builder, entry, budget)?;
        let origin = maker.origin(builder, entry, true);
        let source = match origin {
            Origin::Template(source) => source,
            _ => faults.check(entry, builder.cdo(wanted))?,
        };
        let root = objects.create_with(NewObject::new().template(source).unique_name(name));
        let root = faults.check(entry, root)?;
        maker.guards.push(root.root(objects));
        file.root.set(root);
        if let Some(fault) = wrong_root(objects, root, wanted) {
            faults.report_in(Severity::Error, file, keys(&["root", "class"]), fault);
        }
        maker.build_top(&mut Builder::new(objects), entry, root, origin);
        Some(Tree { file, made: maker.made, _guards: maker.guards })
    }

    pub(super) fn fill(&self, objects: &mut Objects, filler: &Filler) {
        let (builder, Tree { file, made, .. }) = (&mut Builder::new(objects), self);
        for (position, &(node, object)) in made.iter().enumerate() {
            if let Some(&(_, later)) = made.get(position + LOOKAHEAD) {
                tree::prefetch(builder.objects(), later);
            }
            filler.fill(builder, file.entry(node), object, file.root.get());
        }
    }

    /// Reports each object that the engine refuses at the entry of its nearest outer that has one.
    pub(super) fn review(&self, objects: &mut Objects, faults: &Faults, making: Making) {
        let Some(review) = making.review else { return };
        for (object, fault) in review(objects, self.file.root.get()) {
            let node_of = |outer| self.made.iter().find(|&&(_, made)| made == outer);
            let node =
                tree::outwards(objects, object).find_map(node_of).map_or(0, |&(node, _)| node);
            faults.report(Severity::Error, self.file.entry(node), &[], fault);
        }
    }
}

pub(super) fn wrong_root(objects: &Objects, root: Obj, wanted: Class) -> Option<String> {
    let class = objects.class_info_of(root).filter(|class| !class.is_a(wanted))?;
    Some(format!("the file's root is of class `{}`, not `{wanted}`", class.class()))
}
