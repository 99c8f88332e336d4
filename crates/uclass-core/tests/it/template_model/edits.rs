//! Random template edits and class definitions.

use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};

use uclass_core::prelude::*;
use uclass_core::{ClassDefinition, Edit, Error, PropertyDefinition};

use super::classes::{DEFINED, Span, Twig, property_of};
use super::compare::{Handles, locate};
use super::dice::Dice;
use super::forest::{Forest, Id, Pinning, Refusal, Val};
use super::values::{Write, random_path};
use super::{MOST_NODES, Run};

/// How an edit or a transaction ends.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Ending {
    Success,
    Failure,
    Panic,
}

impl Ending {
    pub fn random(dice: &mut Dice) -> Ending {
        [Ending::Failure, Ending::Panic].get(dice.below(14)).copied().unwrap_or(Ending::Success)
    }

    pub fn reach(self) -> Result<(), Error> {
        match self {
            Ending::Success => Ok(()),
            Ending::Failure => Err(Error::NullClass),
            Ending::Panic => resume_unwind(Box::new(self)),
        }
    }
}

/// Turns the panic of an `Ending` into its error.
pub fn survive<R>(work: impl FnOnce() -> Result<R, Error>) -> Result<R, Error> {
    catch_unwind(AssertUnwindSafe(work)).unwrap_or_else(|panic| {
        if panic.is::<Ending>() { Err(Error::NullClass) } else { resume_unwind(panic) }
    })
}

fn class_of(objects: &Objects, forest: &Forest, cdo: Id) -> Class<Twig> {
    objects.find_class(forest.class(cdo)).unwrap().cast(objects).unwrap()
}

impl Run {
    /// Makes one change to the model, and checks that the store makes or refuses it alike.
    pub fn both<R>(
        &mut self,
        model: impl FnOnce(&mut Forest) -> Result<(), Refusal>,
        store: impl FnOnce() -> Result<R, Error>,
    ) {
        let mut changed = self.forest.clone();
        let expected = model(&mut changed);
        if expected.is_ok() && changed.nodes.len() > MOST_NODES.max(self.forest.nodes.len()) {
            return self.note("  left out, as too large".into());
        }
        self.conclude(expected.map(|()| changed), store());
    }

    fn conclude<R>(&mut self, expected: Result<Forest, Refusal>, outcome: Result<R, Error>) {
        match (expected, outcome) {
            (Ok(changed), Ok(_)) => self.forest = changed,
            (Ok(_), Err(error)) => panic!("the store refuses: {error}"),
            (Err(refusal), Ok(_)) => panic!("the store does not refuse: {refusal:?}"),
            (Err(refusal), Err(error)) => {
                let found = match error {
                    Error::TemplateCycle { .. } => Refusal::Cycle,
                    Error::NameTaken { .. } => Refusal::NameTaken,
                    _ => Refusal::Other,
                };
                assert_eq!(found, refusal, "{error}");
                self.note(format!("  refused: {error}"));
            }
        }
    }

    pub fn edit(&mut self, objects: &mut Objects, dice: &mut Dice, seeds: &[u64]) {
        let tops = self.forest.all(|node| node.is_template && node.outer.is_none());
        let (top, ending) = (dice.pick(&tops).unwrap(), Ending::random(dice));
        self.note(format!("edit {}, ending in {ending:?}", self.forest.path(top)));
        let (before, template) = (self.forest.clone(), self.handles[&top]);
        let outcome = survive(|| {
            template.edit_template(objects, |edit| {
                self.change_template(top, edit, seeds);
                ending.reach()
            })
        });
        let changed = std::mem::replace(&mut self.forest, before);
        self.conclude(ending.reach_in_model(changed), outcome);
    }

    /// Defines a class, or redefines it with new properties, defaults, and perhaps a new parent.
    pub fn define(&mut self, objects: &mut Objects, dice: &mut Dice, seeds: &[u64]) {
        let (name, properties) = dice.pick(&DEFINED).unwrap();
        let (before, ending) = (self.forest.clone(), Ending::random(dice));
        let old = before.cdo(name);
        let parent = old.and_then(|cdo| before[cdo].archetype).filter(|_| dice.one_in(2));
        let parent = parent.or_else(|| dice.pick(&before.all(|it| it.class.is_some()))).unwrap();

        let qualified = format!("forest.{name}");
        let mut definition = ClassDefinition::new(&qualified, class_of(objects, &before, parent));
        let mut declared = Vec::new();
        for leaves in properties {
            let (property, x, y) = (property_of(leaves[0]), dice.number(), dice.number());
            let (property, values) = match leaves {
                _ if dice.one_in(3) => continue,
                [_, _] => {
                    (PropertyDefinition::new(property, Span { x, y }), [x, y].map(Val::Int).into())
                }
                _ if property.starts_with("link") => {
                    (PropertyDefinition::new(property, Obj::<Twig>::null()), vec![Val::Ref(None)])
                }
                _ => (PropertyDefinition::new(property, x), vec![Val::Int(x)]),
            };
            definition = definition.property(property);
            declared.extend(leaves.iter().copied().zip(values));
        }
        let below = before.class(parent);
        self.note(format!("define {name}: {below} with {declared:?}, ending in {ending:?}"));

        let draft = self.forest.add_class(name, Some(parent), declared);
        let mut drafted = self.forest.clone();
        let is_circular =
            old.is_some_and(|cdo| drafted.clone().redefine(cdo, draft) == Err(Refusal::Cycle));
        let defaults = |edit: &mut Edit<'_, Twig>| {
            self.change_template(draft, edit, seeds);
            ending.reach()
        };
        let outcome = survive(|| match old {
            Some(_) => objects.redefine_class(definition, defaults).map(drop),
            None => objects.define_class(definition, defaults).map(drop),
        });
        drafted = std::mem::replace(&mut self.forest, before);
        let expected =
            if is_circular { Err(Refusal::Cycle) } else { ending.reach_in_model(drafted) };
        let expected = expected.and_then(|mut forest| {
            old.map_or(Ok(()), |cdo| forest.redefine(cdo, draft)).map(|()| forest)
        });
        self.conclude(expected, outcome);
    }

    /// Values are passed on together: before each change of structure, and at the end.
    fn change_template(&mut self, top: Id, edit: &mut Edit<'_, Twig>, seeds: &[u64]) {
        let mut passed_on = self.forest.clone();
        for &seed in seeds {
            let dice = &mut Dice::new(seed);
            let handles = self.locate_during(top, edit);
            let id = dice.pick(&self.forest.tree(top)).unwrap();
            let path = self.forest.path(id);
            match dice.below(12) {
                0..6 => {
                    let write = Write::random(&self.forest, id, dice);
                    self.note(format!("- {path}: {write:?}"));
                    write.make(id, &mut self.forest, edit, &handles);
                }
                6 => {
                    let (property, leaves) = random_path(&self.forest, id, dice);
                    self.note(format!("- revert {path}.{property}"));
                    self.both(|it| it.revert(id, &leaves), || edit.revert(handles[&id], property));
                }
                _ => {
                    let unsettled = self.forest.clone();
                    self.forest.settle(&passed_on, Pinning::WhenSkipped);
                    if self.restructure(id, edit, dice, &handles) {
                        passed_on = self.forest.clone();
                    } else {
                        self.forest = unsettled;
                    }
                }
            }
        }
        self.forest.settle(&passed_on, Pinning::WhenSkipped);
    }

    /// A draft cannot be found by its name, and no handle outlasts a change of native class.
    fn locate_during(&self, top: Id, edit: &Edit<'_, Twig>) -> Handles {
        let (objects, mut handles) = (edit.objects(), Handles::new());
        for id in self.forest.all(|node| node.outer.is_none()) {
            let object =
                if id == top { Some(edit.handle()) } else { objects.find(&self.forest[id].name) };
            locate(objects, &self.forest, id, object.unwrap(), &mut handles);
        }
        handles
    }

    /// Tells whether the store was asked.
    fn restructure(
        &mut self,
        id: Id,
        edit: &mut Edit<'_, Twig>,
        dice: &mut Dice,
        handles: &Handles,
    ) -> bool {
        let (forest, object, name) = (&self.forest, handles[&id], dice.name());
        let (path, mut was_asked) = (forest.path(id), false);
        // A draft is no class yet, so it stands for nothing that can be added.
        let is_known = |it: &Id| self.handles.contains_key(it);
        let tops = forest.all(|node| node.is_template && node.outer.is_none());
        let tops: Vec<_> = tops.into_iter().filter(is_known).collect();
        let cdos: Vec<_> = tops.iter().copied().filter(|&it| forest[it].class.is_some()).collect();
        let mut ask = |outcome: Result<(), Error>| {
            was_asked = true;
            outcome
        };
        match if forest[id].outer.is_none() { 0 } else { dice.below(5) } {
            0 | 1 => {
                let source = dice.pick(&tops).unwrap();
                self.note(format!("- add {path}/{name} from {}", self.forest.path(source)));
                let new =
                    NewObject::<Twig>::new().template(handles[&source]).outer(object).name(name);
                self.both(
                    |it| it.add_subobject(id, name, source),
                    || ask(edit.add_subobject(new).map(drop)),
                );
            }
            2 => {
                self.note(format!("- remove {path}"));
                self.both(|it| it.remove_subobject(id), || ask(edit.remove_subobject(object)));
            }
            3 => {
                self.note(format!("- rename {path} to {name}"));
                self.both(|it| it.rename(id, name), || ask(edit.rename_subobject(object, name)));
            }
            _ => {
                let cdo = dice.pick(&cdos).unwrap();
                let class = class_of(edit.objects(), forest, cdo);
                self.note(format!("- reclass {path} to {class}"));
                self.both(
                    |it| it.reclass_subobject(id, cdo),
                    || ask(edit.reclass_subobject(object, class).map(drop)),
                );
            }
        }
        was_asked
    }
}

impl Ending {
    fn reach_in_model(self, changed: Forest) -> Result<Forest, Refusal> {
        if self == Ending::Success { Ok(changed) } else { Err(Refusal::Other) }
    }
}
