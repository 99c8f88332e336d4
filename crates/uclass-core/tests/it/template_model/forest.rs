//! The model: nodes that store only their overrides, and resolve every value from scratch.

use std::cell::Cell;
use std::collections::BTreeMap;
use std::ops::{Index, IndexMut};
use std::rc::Rc;

use super::classes::NATIVE;

pub type Id = u32;
/// The path of a property, or of a member of one that is a struct.
pub type Leaf = &'static str;

#[derive(Clone, Debug, PartialEq)]
pub enum Val {
    Int(i32),
    Ints(Vec<i32>),
    Ref(Option<Id>),
    Refs(Vec<Option<Id>>),
}

impl Val {
    pub fn map(&self, mut to: impl FnMut(Id) -> Option<Id>) -> Val {
        match self {
            Val::Ref(target) => Val::Ref(target.and_then(to)),
            Val::Refs(all) => Val::Refs(all.iter().map(|it| it.and_then(&mut to)).collect()),
            plain => plain.clone(),
        }
    }
}

#[derive(Clone, Debug, PartialEq)]
pub struct Own {
    pub value: Val,
    pub is_pinned: bool,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Node {
    pub name: String,
    pub former_names: Vec<String>,
    pub outer: Option<Id>,
    pub archetype: Option<Id>,
    pub is_template: bool,
    /// No root holds it, so it is only known to exist while something refers to it.
    pub is_loose: bool,
    /// For a CDO, its class and the leaves which that adds. Their values are in `own`.
    pub class: Option<&'static str>,
    pub declared: Vec<Leaf>,
    pub own: BTreeMap<Leaf, Own>,
    /// Changes exactly when the object's handle may.
    pub body: Id,
}

/// The store is to refuse the operation and change nothing.
#[derive(Debug, PartialEq)]
pub enum Refusal {
    Cycle,
    NameTaken,
    Other,
}

/// When an override that is not pinned becomes so.
#[derive(Clone, Copy, PartialEq)]
pub enum Pinning {
    Never,
    WhenSkipped,
    WhenOvertaken,
}

#[derive(Clone, Default)]
pub struct Forest {
    pub nodes: BTreeMap<Id, Node>,
    /// Shared with the snapshots, so that no number is used twice.
    last_id: Rc<Cell<Id>>,
}

impl Index<Id> for Forest {
    type Output = Node;

    fn index(&self, id: Id) -> &Node {
        &self.nodes[&id]
    }
}

impl IndexMut<Id> for Forest {
    fn index_mut(&mut self, id: Id) -> &mut Node {
        self.nodes.get_mut(&id).unwrap()
    }
}

/// The shape.
impl Forest {
    pub fn fresh_id(&self) -> Id {
        self.last_id.set(self.last_id.get() + 1);
        self.last_id.get()
    }

    pub fn has(&self, id: Id) -> bool {
        self.nodes.contains_key(&id)
    }

    pub fn all(&self, test: impl Fn(&Node) -> bool) -> Vec<Id> {
        self.nodes.iter().filter(|(_, it)| !it.is_loose && test(it)).map(|(&id, _)| id).collect()
    }

    pub fn children(&self, id: Id) -> Vec<Id> {
        self.all(|node| node.outer == Some(id))
    }

    pub fn child(&self, id: Id, name: &str) -> Option<Id> {
        self.children(id).into_iter().find(|&child| self[child].name == name)
    }

    /// Outers first.
    pub fn tree(&self, id: Id) -> Vec<Id> {
        let below = self.children(id).into_iter().flat_map(|child| self.tree(child));
        [id].into_iter().chain(below).collect()
    }

    pub fn top(&self, id: Id) -> Id {
        self[id].outer.map_or(id, |outer| self.top(outer))
    }

    pub fn path(&self, id: Id) -> String {
        let name = &self[id].name;
        self[id].outer.map_or(name.clone(), |outer| format!("{}/{name}", self.path(outer)))
    }

    pub fn cdo(&self, class: &str) -> Option<Id> {
        self.all(|node| node.class == Some(class)).pop()
    }

    /// The node, its archetype, and so on.
    pub fn lineage(&self, id: Id) -> impl Iterator<Item = Id> {
        std::iter::successors(Some(id), |&id| self[id].archetype)
    }

    pub fn class(&self, id: Id) -> &'static str {
        self.lineage(id).find_map(|it| self[it].class).unwrap()
    }

    pub fn native_class(&self, id: Id) -> &'static str {
        self.lineage(id).filter_map(|it| self[it].class).find(|it| NATIVE.contains(it)).unwrap()
    }

    pub fn leaves(&self, id: Id) -> Vec<Leaf> {
        self.lineage(id).flat_map(|it| self[it].declared.iter().copied()).collect()
    }

    /// Whether it is the copy of a subobject of its outer's archetype.
    pub fn is_inherited(&self, id: Id) -> bool {
        let (Some(outer), Some(archetype)) = (self[id].outer, self[id].archetype) else {
            return false;
        };
        self[archetype].outer.is_some() && self[archetype].outer == self[outer].archetype
    }

    pub fn instantiate(&mut self, of: Id, outer: Option<Id>, name: &str, is_template: bool) -> Id {
        let id = self.fresh_id();
        let (name, archetype) = (name.into(), Some(of));
        for child in self.children(of) {
            self.instantiate(child, Some(id), &self[child].name.clone(), is_template);
        }
        let node = Node { name, outer, archetype, is_template, body: id, ..Node::default() };
        self.nodes.insert(id, node);
        id
    }

    /// A copy of a live tree, with the same archetypes and overrides.
    pub fn duplicate(&mut self, of: Id, name: &str, is_template: bool) {
        let (before, tree) = (self.clone(), self.tree(of));
        let ids: BTreeMap<_, _> = tree.into_iter().map(|id| (id, self.fresh_id())).collect();
        let copy_of = |id| Some(ids.get(&id).copied().unwrap_or(id));
        for (&source, &id) in &ids {
            self.nodes.insert(id, Node { is_template, body: id, ..before[source].clone() });
            self[id].outer = before[source].outer.and_then(copy_of);
        }
        self[ids[&of]].name = name.into();
        for (&source, &id) in &ids {
            for leaf in before.leaves(source) {
                self.write(id, leaf, before.value(source, leaf).map(copy_of), false);
            }
        }
    }

    /// Returns the CDO.
    pub fn add_class(
        &mut self,
        class: &'static str,
        parent: Option<Id>,
        declared: Vec<(Leaf, Val)>,
    ) -> Id {
        let name = format!("Default__{class}");
        let id = parent.map(|parent| self.instantiate(parent, None, &name, true));
        let id = id.unwrap_or_else(|| self.fresh_id());
        let node = self.nodes.entry(id).or_default();
        (node.name, node.is_template, node.class, node.body) = (name, true, Some(class), id);
        for (leaf, value) in declared {
            node.declared.push(leaf);
            node.own.insert(leaf, Own { value, is_pinned: false });
        }
        id
    }

    pub fn delete(&mut self, root: Id) {
        for id in self.tree(root) {
            self.nodes.remove(&id);
        }
    }
}

/// The values.
impl Forest {
    pub fn value(&self, id: Id, leaf: Leaf) -> Val {
        match self[id].own.get(leaf) {
            Some(own) => self.without_dead(&own.value),
            None => self.inherited(id, leaf).unwrap(),
        }
    }

    fn without_dead(&self, value: &Val) -> Val {
        value.map(|target| self.has(target).then_some(target))
    }

    /// `None` for a leaf that the node's class declares, if the node is its CDO.
    pub fn inherited(&self, id: Id, leaf: Leaf) -> Option<Val> {
        let archetype = self[id].archetype.filter(|_| !self[id].declared.contains(&leaf))?;
        Some(self.value(archetype, leaf).map(|target| self.counterpart(id, target)))
    }

    /// What a reference in the archetype of `id` means for `id`.
    pub fn counterpart(&self, id: Id, target: Id) -> Option<Id> {
        let archetype = self[id].archetype.unwrap();
        if self.top(target) != self.top(archetype) {
            return Some(target);
        }
        let mut root = id;
        while self.is_inherited(root) {
            root = self[root].outer.unwrap();
        }
        self.copy_in(root, target)
    }

    fn copy_in(&self, root: Id, original: Id) -> Option<Id> {
        if self[root].archetype == Some(original) {
            return Some(root);
        }
        let outer = self.copy_in(root, self[original].outer?)?;
        self.children(outer).into_iter().find(|&it| self[it].archetype == Some(original))
    }

    pub fn write(&mut self, id: Id, leaf: Leaf, value: Val, pin: bool) {
        let is_pinned = pin || self[id].own.get(leaf).is_some_and(|own| own.is_pinned);
        if !is_pinned && self.inherited(id, leaf).as_ref() == Some(&value) {
            self[id].own.remove(leaf);
        } else {
            self[id].own.insert(leaf, Own { value, is_pinned });
        }
    }

    pub fn revert(&mut self, id: Id, leaves: &[Leaf]) -> Result<(), Refusal> {
        self.inherited(id, leaves[0]).ok_or(Refusal::Other)?;
        self[id].own.retain(|leaf, _| !leaves.contains(leaf));
        Ok(())
    }

    pub fn apply(&mut self, id: Id, leaves: &[Leaf]) -> Result<(), Refusal> {
        let before = self.clone();
        for &leaf in leaves {
            before.inherited(id, leaf).ok_or(Refusal::Other)?;
            let value = before.value(id, leaf);
            let original = value.map(|target| before.original(id, target));
            if original.map(|target| before.counterpart(id, target)) != value {
                return Err(Refusal::Other);
            }
            self.write(before[id].archetype.unwrap(), leaf, original, true);
            self[id].own.remove(leaf);
        }
        self.settle(&before, Pinning::WhenSkipped);
        Ok(())
    }

    fn original(&self, id: Id, target: Id) -> Option<Id> {
        let archetype =
            self[target].archetype.filter(|&it| self.counterpart(id, it) == Some(target));
        let mut root = id;
        while self.is_inherited(root) {
            root = self[root].outer.unwrap();
        }
        archetype.or(Some(target).filter(|it| !self.tree(root).contains(it)))
    }

    /// Makes the values that the node had in `before` its own. `settle` drops the needless ones.
    pub fn freeze(&mut self, id: Id, before: &Forest) {
        for leaf in before.leaves(id) {
            let value = before.value(id, leaf);
            self[id].own.entry(leaf).or_insert(Own { value, is_pinned: false });
        }
    }

    /// Pins overrides, and drops those that have lost their property or their difference.
    pub fn settle(&mut self, before: &Forest, pinning: Pinning) {
        for id in self.all(|_| true) {
            let leaves = self.leaves(id);
            self[id].own.retain(|leaf, _| leaves.contains(leaf));
        }
        for id in self.all(|_| true) {
            for (leaf, own) in self[id].own.clone() {
                let (value, inherited) = (self.value(id, leaf), self.inherited(id, leaf));
                let is_equal = inherited.as_ref() == Some(&value);
                let stood = before.has(id) && before[id].own.get(leaf) == Some(&own);
                let gets_pin = stood
                    && match pinning {
                        Pinning::Never => false,
                        Pinning::WhenSkipped => inherited != before.inherited(id, leaf),
                        Pinning::WhenOvertaken => is_equal && value == own.value,
                    };
                self.write(id, leaf, value, gets_pin);
            }
        }
    }
}
