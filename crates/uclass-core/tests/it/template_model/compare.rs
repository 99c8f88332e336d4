//! Checking the store against the model.

use std::collections::BTreeMap;

use uclass_core::ObjectChange;
use uclass_core::prelude::*;

use super::classes::Twig;
use super::forest::{Forest, Id, Leaf, Val};

/// The object of each node.
pub type Handles = BTreeMap<Id, Obj<Twig>>;

/// Finds the objects of a tree by their names, and checks that there are no others in it.
pub fn locate(objects: &Objects, forest: &Forest, id: Id, object: Obj<Twig>, found: &mut Handles) {
    found.insert(id, object);
    let children = forest.children(id);
    let mut expected: Vec<_> = children.iter().map(|&child| forest[child].name.clone()).collect();
    let names = objects.subobjects(object).map(|it| objects.name(it).unwrap().to_string());
    let mut names: Vec<_> = names.collect();
    expected.sort();
    names.sort();
    assert_eq!(names, expected, "the subobjects of {}", forest.path(id));
    for child in children {
        let object = objects.find_subobject(object, &forest[child].name).unwrap();
        locate(objects, forest, child, object, found);
    }
}

pub fn locate_all(objects: &Objects, forest: &Forest) -> Handles {
    let mut found = Handles::new();
    for (&id, node) in forest.nodes.iter().filter(|(_, node)| node.outer.is_none()) {
        match objects.find(&node.name) {
            Some(object) if node.is_loose => drop(found.insert(id, object)),
            Some(object) => locate(objects, forest, id, object, &mut found),
            None => assert!(node.is_loose, "{} is missing", node.name),
        }
    }
    found
}

fn read(objects: &Objects, object: Obj<Twig>, leaf: Leaf, handles: &Handles) -> Val {
    let id_of = |target: &Obj<Twig>| {
        let known = handles.iter().find(|(_, it)| *it == target).map(|(&id, _)| id);
        assert!(known.is_some() || !target.is_valid(objects), "{:?}", objects.path(*target));
        known
    };
    let twig = &objects[object];
    match leaf {
        "level" => Val::Int(twig.level),
        "span.x" => Val::Int(twig.span.x),
        "span.y" => Val::Int(twig.span.y),
        "marks" => Val::Ints(twig.marks.clone()),
        "link" => Val::Ref(id_of(&twig.link)),
        "links" => Val::Refs(twig.links.iter().map(id_of).collect()),
        _ if leaf.starts_with("link") => {
            Val::Ref(id_of(&objects.get_property(object, leaf).unwrap()))
        }
        _ => Val::Int(objects.get_property(object, leaf).unwrap()),
    }
}

/// Checks the class, the archetype and the values.
pub fn check_values(objects: &Objects, forest: &Forest, id: Id, handles: &Handles) {
    let (object, path) = (handles[&id], || forest.path(id));
    let class = objects.class_info(objects.class_of(object).unwrap().upcast()).unwrap();
    assert_eq!(class.name(), forest.class(id), "the class of {}", path());
    assert_eq!(objects.is_template(object), forest[id].is_template, "{}", path());
    if let Some(archetype) = forest[id].archetype {
        let found = objects.archetype(object);
        let is_right = found == Some(handles[&archetype].upcast());
        let (found, right) = (|| found.and_then(|it| objects.path(it)), || forest.path(archetype));
        assert!(is_right, "the archetype of {} is {:?}, not {}", path(), found(), right());
    }
    let leaves = forest.leaves(id);
    let properties = leaves.iter().filter(|leaf| !leaf.ends_with(".y")).count();
    assert_eq!(class.property_link().count(), properties, "the properties of {}", path());
    for leaf in leaves {
        let value = read(objects, object, leaf, handles);
        assert_eq!(value, forest.value(id, leaf), "{}.{leaf}", path());
    }
}

pub fn check_overrides(objects: &Objects, forest: &Forest, id: Id, handles: &Handles) {
    let listed = objects.overrides(handles[&id]).unwrap();
    let listed: BTreeMap<_, _> = listed.iter().map(|it| (&*it.path, it.is_pinned)).collect();
    let own = forest[id].own.iter().filter(|(leaf, _)| !forest[id].declared.contains(leaf));
    let own: BTreeMap<_, _> = own.map(|(&leaf, own)| (leaf, own.is_pinned)).collect();
    assert_eq!(listed, own, "the overrides of {}, with their pins", forest.path(id));
}

/// For an object that has done nothing to its subobjects.
pub fn check_order(objects: &Objects, object: Obj<Twig>) {
    let originals = objects.subobjects(objects.archetype(object).unwrap()).map(Some);
    let copied = objects.subobjects(object).map(|copy| objects.archetype(copy));
    assert!(copied.eq(originals), "the order of subobjects in {:?}", objects.path(object));
}

/// The subobjects of each object, in order.
pub fn orders(objects: &Objects, handles: &Handles) -> Vec<Vec<Obj>> {
    handles.values().map(|&object| objects.subobjects(object).collect()).collect()
}

/// What a host knows that reads an object only when the change feed names it.
#[derive(Default)]
pub struct Mirror(BTreeMap<Obj, Option<Seen>>);

type Seen = (Option<Name>, Option<Class<Twig>>, [i32; 3], Vec<i32>, Vec<Obj<Twig>>);

fn look(objects: &Objects, object: Obj) -> Option<Seen> {
    let object = object.cast::<Twig>(objects)?;
    let Twig { level, span, marks, link, links } = &objects[object];
    let (numbers, links) = ([*level, span.x, span.y], [&[*link], &links[..]].concat());
    Some((objects.name(object), objects.class_of(object), numbers, marks.clone(), links))
}

impl Mirror {
    pub fn catch_up(&mut self, objects: &mut Objects) {
        for change in objects.drain_changes() {
            let was_known = match change {
                ObjectChange::Created(it) | ObjectChange::Changed(it) => {
                    self.0.insert(it, look(objects, it)).is_some()
                }
                ObjectChange::Relocated(it) => self.0.contains_key(&it),
                ObjectChange::Destroyed(it) => self.0.remove(&it).is_some(),
                _ => unreachable!(),
            };
            assert_eq!(was_known, !matches!(change, ObjectChange::Created(_)), "{change:?}");
        }
        // A collection makes handles stale before it gets round to reporting them.
        let is_due = |it: &Obj| it.is_valid(objects) || !objects.is_collecting();
        let known: Vec<_> = self.0.iter().filter(|(it, _)| is_due(it)).collect();
        assert_eq!(known.len(), objects.len(), "the objects that the feed has told of");
        for (&object, seen) in known {
            assert_eq!(*seen, look(objects, object), "what the feed has told");
        }
    }
}
