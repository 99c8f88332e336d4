//! Flattening a tree of objects into rows.

use std::collections::HashSet;
use std::fmt::Write;

use uclass_actor::{Actor, ActorExt};
use uclass_core::{Obj, Objects};

use crate::placeholder::{class_name, contents};
use crate::search::Search;

#[derive(Clone, Copy, Debug)]
pub(super) struct Row {
    pub(super) object: Obj,
    pub(super) depth: u32,
    /// False for an outer that is only listed for what is inside it.
    pub(super) is_match: bool,
}

/// What the rows are of, and how they nest.
#[derive(Clone, Copy)]
pub(super) enum Tree<'a> {
    /// What is inside an object, by outers.
    Inside(Obj),
    /// Levels with their captions. An actor lies under the one in its level that it is attached to.
    Levels(&'a [(Obj, String)]),
}

type Children<'a> = Box<dyn Iterator<Item = Obj> + 'a>;

impl<'a> Tree<'a> {
    pub(super) fn roots(self) -> Vec<Obj> {
        match self {
            Tree::Inside(root) => vec![root],
            Tree::Levels(levels) => levels.iter().map(|&(level, _)| level).collect(),
        }
    }

    pub(super) fn caption(self, object: Obj) -> Option<&'a str> {
        let Tree::Levels(levels) = self else { return None };
        levels.iter().find(|(level, _)| *level == object).map(|(_, caption)| &**caption)
    }

    pub(super) fn parent(self, objects: &Objects, object: Obj) -> Option<Obj> {
        self.carrier(objects, object).or_else(|| objects.outer(object))
    }

    fn carrier(self, objects: &Objects, object: Obj) -> Option<Obj> {
        let Tree::Levels(_) = self else { return None };
        let carrier = object.cast::<Actor>(objects)?.attach_parent_actor(objects)?;
        (objects.outer(carrier) == objects.outer(object)).then_some(carrier.upcast())
    }

    pub(super) fn children(self, objects: &'a Objects, object: Obj) -> Children<'a> {
        let Tree::Levels(_) = self else { return Box::new(contents(objects, object)) };
        let attached = object.cast::<Actor>(objects).map(|actor| actor.attached_actors(objects));
        let carried = attached.into_iter().flatten().map(|actor| actor.upcast());
        let carried = carried.filter(move |&actor| self.carrier(objects, actor) == Some(object));
        let own = contents(objects, object).filter(move |&it| self.carrier(objects, it).is_none());
        Box::new(carried.chain(own))
    }
}

/// Lists the tree: the unfolded part, or else each match with its outers. Returns how
/// many objects that looked at.
pub(super) fn list(
    rows: &mut Vec<Row>,
    objects: &Objects,
    tree: Tree<'_>,
    unfolded: &HashSet<Obj>,
    search: &Search,
) -> usize {
    rows.clear();
    let (mut visited, mut text) = (0, String::new());
    let mut outers = vec![match tree {
        Tree::Inside(root) => tree.children(objects, root),
        Tree::Levels(_) => Box::new(tree.roots().into_iter()),
    }];
    while let Some(siblings) = outers.last_mut() {
        let Some(object) = siblings.next() else {
            outers.pop();
            // An outer that is still the last row holds no match.
            rows.pop_if(|row| !row.is_match && row.depth as usize + 1 == outers.len());
            continue;
        };
        visited += 1;
        let is_match = search.is_empty() || {
            text.clear();
            let name = objects.name(object).unwrap_or_default();
            _ = write!(text, "{name} {}", class_name(objects, object));
            tree.caption(object).is_none() && search.matches(&mut text)
        };
        rows.push(Row { object, depth: outers.len() as u32 - 1, is_match });
        if !search.is_empty() || unfolded.contains(&object) {
            outers.push(tree.children(objects, object));
        }
    }
    visited
}
