//! Making the objects of one file, and giving them their values.

use uclass_core::{Class, NewObject, Obj, Objects};

use super::budget::Budget;
use super::faults::Faults;
use super::files::File;
use super::maker::{Made, Maker, Origin};
use super::options::Making;
use super::resolver::Resolver;
use super::slice::{Halt, LIGHT_OBJECTS, Slice, Step};
use super::values::Filler;
use crate::builder::Builder;
use crate::document::keys;
use crate::{Severity, tree};

/// How many objects ahead of the one that gets its values are fetched into the cache.
const LOOKAHEAD: usize = 16;

/// The objects for a file's entries, and how far they have come. Each step goes on where it stopped.
pub(super) struct Tree {
    /// The index of the file.
    pub(super) file: usize,
    name: String,
    root_class: Class,
    /// How many entries have been taken from the budget.
    counted: usize,
    pub(super) made: Made,
    /// How many of the objects have their values.
    pub(super) filled: usize,
    /// One of those can name something which fails only when the program uses it.
    pub(super) has_late_targets: bool,
}

impl Tree {
    /// The objects are to be inside a root of that name and class, which becomes the file's.
    pub(super) fn new(file: &File, name: &str, root_class: Class) -> Tree {
        let (counted, made, filled, has_late_targets) = Default::default();
        let name = name.into();
        Tree { file: file.index, name, root_class, counted, made, filled, has_late_targets }
    }

    pub(super) fn make(
        &mut self,
        objects: &mut Objects,
        (resolver, faults): (&Resolver, &Faults),
        budget: &mut Budget,
        slice: &mut Slice,
    ) -> Step {
        let file = &resolver.files.all[self.file];
        let mut maker = Maker::resume(resolver, faults, std::mem::take(&mut self.made));
        let mut work = || {
            if maker.made.objects.is_empty() {
                self.count(&mut Builder::new(objects), &mut maker, file, budget, slice)?;
                faults.check(file.entry(0), budget.check()).ok_or(Halt::Failed)?;
                self.make_root(objects, &mut maker, faults, file).ok_or(Halt::Failed)?;
            }
            maker.build(&mut Builder::new(objects), file, slice)
        };
        let step = work();
        self.made = maker.made;
        step
    }

    /// Takes the objects from the budget, so that too many are refused before the first is made.
    fn count(
        &mut self,
        builder: &mut Builder,
        maker: &mut Maker,
        file: &File,
        budget: &mut Budget,
        slice: &mut Slice,
    ) -> Step {
        let all = file.packed().tree(0).end;
        while self.counted < all {
            let start = self.counted;
            self.counted += slice.batch(LIGHT_OBJECTS).min(all - start);
            let entries = (start..self.counted).map(|node| file.entry(node));
            maker.count(builder, entries, budget).ok_or(Halt::Failed)?;
            slice.spend()?;
        }
        Ok(())
    }

    fn make_root(
        &self,
        objects: &mut Objects,
        maker: &mut Maker,
        faults: &Faults,
        file: &File,
    ) -> Option<()> {
        let (entry, builder) = (file.entry(0), &mut Builder::new(objects));
        let origin = maker.origin(builder, entry, true);
        let source = match origin {
            Origin::Template(source) => source,
            _ => faults.check(entry, builder.cdo(self.root_class))?,
        };
        let root = objects.create_with(NewObject::new().template(source).unique_name(&*self.name));
        let root = faults.check(entry, root)?;
        maker.made.guards.push(root.root(objects));
        maker.made.objects.reserve(self.counted);
        file.root.set(root);
        if let Some(fault) = wrong_root(objects, root, self.root_class) {
            faults.report_in(Severity::Error, file, keys(&["root", "class"]), fault);
        }
        maker.open_top(&mut Builder::new(objects), entry, root, origin);
        Some(())
    }

    pub(super) fn fill(
        &mut self,
        objects: &mut Objects,
        (resolver, faults): (&Resolver, &Faults),
        slice: &mut Slice,
    ) -> Step {
        let (file, filler) =
            (&resolver.files.all[self.file], Filler::new(resolver, resolver.plans, faults));
        let (builder, made) = (&mut Builder::new(objects), &self.made.objects);
        let step = made[self.filled..].iter().try_for_each(|&(node, object)| {
            if let Some(&(_, later)) = made.get(self.filled + LOOKAHEAD) {
                tree::prefetch(builder.objects(), later);
            }
            filler.fill(builder, file.entry(node), object, file.root.get());
            self.filled += 1;
            slice.spend()
        });
        self.has_late_targets |= resolver.plans.have_late_targets();
        step
    }

    /// Reports each object that the engine refuses at the entry of its nearest outer that has one.
    pub(super) fn review(
        &self,
        objects: &mut Objects,
        faults: &Faults,
        file: &File,
        making: Making,
        live_root: Obj,
    ) {
        let Some(review) = making.review else { return };
        for (object, fault) in review(objects, file.root.get(), live_root) {
            let node_of = |outer| self.made.objects.iter().find(|&&(_, made)| made == outer);
            let node =
                tree::outwards(objects, object).find_map(node_of).map_or(0, |&(node, _)| node);
            faults.report(Severity::Error, file.entry(node), &[], fault);
        }
    }
}

pub(super) fn wrong_root(objects: &Objects, root: Obj, wanted: Class) -> Option<String> {
    let class = objects.class_info_of(root).filter(|class| !class.is_a(wanted))?;
    Some(format!("the file's root is of class `{}`, not `{wanted}`", class.class()))
}
