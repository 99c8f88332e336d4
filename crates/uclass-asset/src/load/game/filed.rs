//! Comparing loaded objects with what their file gave them.

use std::sync::Arc;

use uclass_core::extend::{LeafSet, OwnedValue};
use uclass_core::{Name, Obj, Objects};

use crate::absent::Locator;
use crate::binary::Packed;
use crate::codec::Plans;
use crate::instances::Instances;
use crate::load::definitions::Definitions;
use crate::load::faults::Faults;
use crate::load::files::{File, Files, Mode};
use crate::load::gaps::Policy;
use crate::load::gather::ParsedFile;
use crate::load::resolver::Resolver;
use crate::load::values::Filler;
use crate::{CoreRedirects, tree};

/// What a file said when one of its instances was loaded. Reading that again at a save costs a load
/// nothing, and takes no second copy of each object.
pub(crate) struct Filed(Files);

impl Filed {
    /// References to other files lead into `scope`.
    pub(crate) fn of(objects: &Objects, root: Obj, file: &str, scope: Obj) -> Option<Filed> {
        let instance = Instances::find(objects, root, file)?;
        let parse = || Packed::parse(Arc::clone(&instance.content)).ok().map(Arc::new);
        let mut parsed = ParsedFile::new(file, instance.index.clone().or_else(parse)?, None);
        parsed.learn_spellings(&*crate::redirects::source(objects));
        let mut files =
            Files::new(vec![parsed], Mode::Load, &Policy::Repeat(instance.gaps.clone()));
        files.locator = Locator::new(scope);
        files.all[0].root.set(root);
        Some(Filed(files))
    }

    /// Has the file's paths go on leading to an object that is no longer where the file has it, unless
    /// another is there now. A restore does the same.
    pub(crate) fn follow(&self, (object, outer, name): (Obj, Obj, Name)) {
        self.0.forwarded.borrow_mut().insert((outer, name.into()), object);
    }

    /// For each object with the node of its entry: puts the leaves that the entry sets into the set if
    /// they have other values now, and takes them out if not.
    pub(crate) fn compare(
        &self,
        objects: &Objects,
        plans: &Plans,
        entries: &mut dyn Iterator<Item = (usize, Obj, &mut LeafSet)>,
    ) {
        self.with_filler(objects, plans, |filler, file| {
            for (node, object, changed) in entries {
                let present = tree::leaf_values(objects, object);
                filler.given(objects, file.entry(node), object, |leaf, given| {
                    changed.set(leaf, given.is_none_or(|given| !given.is_identical(present(leaf))));
                });
            }
        });
    }

    /// The leaves that the entry at `node` sets in its object, with their values.
    pub(crate) fn values(
        &self,
        objects: &Objects,
        plans: &Plans,
        node: usize,
        object: Obj,
    ) -> Vec<(usize, OwnedValue)> {
        let mut values = Vec::new();
        self.with_filler(objects, plans, |filler, file| {
            filler.given(objects, file.entry(node), object, |leaf, given| {
                values.extend(given.map(|given| (leaf, given.to_owned_value())));
            });
        });
        values
    }

    fn with_filler(&self, objects: &Objects, plans: &Plans, read: impl FnOnce(&Filler, &File)) {
        let (Filed(files), definitions, ignored) =
            (self, Definitions::default(), Faults::ignored());
        let resolver =
            Resolver::new(files, &definitions, plans, &ignored, CoreRedirects::built(objects));
        read(&Filler::new(&resolver, plans, &ignored), &files.all[0]);
    }
}
