//! What a load of a file makes, noted without keeping the objects.

use std::collections::BTreeMap;
use std::ops::Range;

use uclass_core::{Name, Obj, ObjectName, Objects, Value};

use crate::aliases::Aliases;
use crate::builder::all_or_nothing;
use crate::codec::Plans;
use crate::hash::HashMap;
use crate::instances::Instance;
use crate::load::budget::Budget;
use crate::load::faults::Faults;
use crate::load::files::File;
use crate::load::resolver::Resolver;
use crate::load::slice::Slice;
use crate::load::trees::Tree;
use crate::{UnknownData, limits, tree};

/// The root is the first, and the parts of one outer follow each other.
pub(super) struct Sketch(pub(super) Vec<Part>);

/// One object of a sketch.
pub(super) struct Part {
    /// The handle that it had, by which the sketch's values name it.
    pub(super) draft: Obj,
    /// Its entry, if it has one.
    pub(super) node: Option<usize>,
    pub(super) outer: usize,
    pub(super) children: Range<usize>,
    pub(super) name: Name,
    pub(super) aliases: Vec<Name>,
    /// Keeps the texts of those names, which are lent.
    _texts: Vec<ObjectName>,
    pub(super) archetype: Obj,
    pub(super) is_inherited: bool,
    pub(super) is_owned: bool,
    /// It holds its outer's unknown data.
    pub(super) is_holder: bool,
    /// How many unknown values it has from its entry.
    pub(super) unknown_count: usize,
    /// Its overrides, by the path of each leaf.
    pub(super) values: BTreeMap<String, Setting>,
}

#[derive(Clone, PartialEq)]
pub(super) struct Setting {
    pub(super) value: Value,
    /// It comes from the file, and not from a hook.
    pub(super) is_pinned: bool,
}

impl Sketch {
    /// Loads the file's objects and takes them back. They get `post_init_properties` and no `post_load`.
    pub(super) fn of(
        objects: &mut Objects,
        resolver: &Resolver,
        faults: &Faults,
        file: &File,
        instance: &Instance,
    ) -> Option<Sketch> {
        let (making, live_root) = (instance.making, resolver.current(instance.root));
        let (root, mut sketch) = (file.root.get(), None);
        resolver.stand_in.set(making.stand_in);
        all_or_nothing(objects, None, |objects| {
            let budget = &mut Budget::new(limits::OBJECTS, resolver.files);
            let (tools, slice) = ((resolver, faults), &mut Slice::unlimited());
            let mut tree = Tree::new(file, "(reloaded)", making.root_class);
            tree.make(objects, tools, budget, slice).ok()?;
            tree.fill(objects, tools, slice).ok()?;
            tree.review(objects, faults, file, making, live_root);
            // A reload with an error has no use for it, and noting the values would keep their names.
            (file.is_former() || !faults.has_errors()).then_some(())?;
            sketch = Sketch::of_tree(objects, resolver.plans, file.root.get(), &tree);
            None
        });
        file.root.set(root);
        sketch
    }

    fn of_tree(objects: &Objects, plans: &Plans, root: Obj, tree: &Tree) -> Option<Sketch> {
        let nodes: HashMap<_, _> =
            tree.made.objects.iter().map(|&(node, object)| (object, node)).collect();
        let part = |object, outer| Part::of(objects, plans, object, outer, nodes.get(&object));
        let (mut parts, mut next) = (vec![part(root, 0)?], 0);
        while let Some(&Part { draft, .. }) = parts.get(next) {
            let start = parts.len();
            let children = objects.subobjects(draft).filter(|&child| !objects.is_transient(child));
            parts.extend(children.filter_map(|child| part(child, next)));
            parts[next].children = start..parts.len();
            next += 1;
        }
        Some(Sketch(parts))
    }
}

impl Part {
    fn of(
        objects: &Objects,
        plans: &Plans,
        draft: Obj,
        outer: usize,
        node: Option<&usize>,
    ) -> Option<Part> {
        let (plan, pins) = (plans.of(objects, draft)?, objects.pinned_leaves(draft));
        let setting = |leaf: usize| {
            let path = &plan.leaves.get(leaf)?.path;
            let value = objects.view(draft, path).ok()?.to_value();
            let is_pinned = pins.is_some_and(|pins| pins.contains(leaf));
            Some((path.to_string(), Setting { value, is_pinned }))
        };
        let chosen = tree::chosen_leaves(objects, draft);
        let saved = chosen.iter().filter(|leaf| !plan.transient.contains(leaf));
        let (name, aliases) = (objects.object_name(draft)?, Aliases::of(objects, draft));
        Some(Part {
            draft,
            node: node.copied(),
            outer,
            children: 0..0,
            name: tree::lend(&name),
            aliases: aliases.to_vec(),
            _texts: aliases.iter().map(|&alias| alias.into()).chain([name]).collect(),
            archetype: objects.archetype(draft)?,
            is_inherited: tree::is_inherited(objects, draft),
            is_owned: objects.is_owned(draft),
            is_holder: draft.cast::<UnknownData>(objects).is_some(),
            unknown_count: UnknownData::kept(objects, draft).map_or(0, |kept| kept.values.len()),
            values: saved.filter_map(setting).collect(),
        })
    }
}
