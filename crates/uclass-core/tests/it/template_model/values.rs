//! Random writes, made to the model and to the store alike.

use uclass_core::prelude::*;
use uclass_core::{Edit, Error};

use super::classes::{TWIG_LEAVES, Twig, blank, property_of};
use super::compare::Handles;
use super::dice::Dice;
use super::forest::{Forest, Id, Leaf, Val};

/// The store for a live object, and an edit for a template.
pub trait Writer {
    fn twig(&mut self, object: Obj<Twig>) -> &mut Twig;
    fn set<V: 'static>(&mut self, object: Obj<Twig>, leaf: Leaf, value: V) -> Result<(), Error>;
}

impl Writer for Objects {
    fn twig(&mut self, object: Obj<Twig>) -> &mut Twig {
        &mut self[object]
    }

    fn set<V: 'static>(&mut self, object: Obj<Twig>, leaf: Leaf, value: V) -> Result<(), Error> {
        self.set_property(object, leaf, value)
    }
}

impl Writer for Edit<'_, Twig> {
    fn twig(&mut self, object: Obj<Twig>) -> &mut Twig {
        &mut self[object]
    }

    fn set<V: 'static>(&mut self, object: Obj<Twig>, leaf: Leaf, value: V) -> Result<(), Error> {
        self.set_property(object, leaf, value)
    }
}

#[derive(Debug)]
pub struct Write {
    pub leaf: Leaf,
    pub value: Val,
    pub is_direct: bool,
}

impl Write {
    /// Most references stay inside the node's own tree.
    pub fn random(forest: &Forest, id: Id, dice: &mut Dice) -> Write {
        let leaf = dice.pick(&forest.leaves(id)).unwrap();
        let (near, all) = (forest.tree(forest.top(id)), forest.all(|_| true));
        let target = |dice: &mut Dice| match dice.below(6) {
            0 => None,
            1 => dice.pick(&all),
            _ => dice.pick(&near),
        };
        let value = match blank(leaf) {
            Val::Int(_) => Val::Int(dice.number()),
            Val::Ints(_) => Val::Ints((0..dice.below(3)).map(|_| dice.number() % 2).collect()),
            Val::Ref(_) => Val::Ref(target(dice)),
            Val::Refs(_) => Val::Refs((0..dice.below(3)).map(|_| target(dice)).collect()),
        };
        Write { leaf, value, is_direct: TWIG_LEAVES.contains(&leaf) && dice.one_in(2) }
    }

    pub fn make(
        self,
        id: Id,
        forest: &mut Forest,
        store: &mut (impl Writer + ?Sized),
        handles: &Handles,
    ) {
        let Write { leaf, value, is_direct } = self;
        forest.write(id, leaf, value.clone(), !is_direct);
        let handle = |target: Option<Id>| target.map_or(Obj::null(), |it| handles[&it]);
        let list = |targets: Vec<Option<Id>>| targets.into_iter().map(handle).collect::<Vec<_>>();
        let object = handles[&id];
        if !is_direct {
            let set = match value {
                Val::Int(number) => store.set(object, leaf, number),
                Val::Ints(numbers) => store.set(object, leaf, numbers),
                Val::Ref(target) => store.set(object, leaf, handle(target)),
                Val::Refs(targets) => store.set(object, leaf, list(targets)),
            };
            return set.unwrap();
        }
        let twig = store.twig(object);
        match (leaf, value) {
            ("span.x", Val::Int(number)) => twig.span.x = number,
            ("span.y", Val::Int(number)) => twig.span.y = number,
            (_, Val::Int(number)) => twig.level = number,
            (_, Val::Ints(numbers)) => twig.marks = numbers,
            (_, Val::Ref(target)) => twig.link = handle(target),
            (_, Val::Refs(targets)) => twig.links = list(targets),
        }
    }
}

/// A path to revert or apply, mostly an overridden one, with the leaves that it stands for.
pub fn random_path(forest: &Forest, id: Id, dice: &mut Dice) -> (&'static str, Vec<Leaf>) {
    let (own, mut leaves): (Vec<_>, _) =
        (forest[id].own.keys().copied().collect(), forest.leaves(id));
    let leaf = dice.pick(&own).filter(|_| !dice.one_in(4)).or_else(|| dice.pick(&leaves)).unwrap();
    let path = if dice.one_in(2) { leaf } else { property_of(leaf) };
    leaves.retain(|&it| it == path || property_of(it) == path);
    (path, leaves)
}
