//! The random operations that a transaction can hold.

use uclass_core::GcBudget;
use uclass_core::prelude::*;

use super::classes::{Latecomer, Twig};
use super::dice::Dice;
use super::forest::{Id, Pinning, Refusal, Val};
use super::values::{Write, random_path};
use super::{Operation, Run};

impl Run {
    pub fn operate(&mut self, objects: &mut Objects, (seed, changes): &Operation) {
        let dice = &mut Dice::new(*seed);
        let any = dice.pick(&self.forest.all(|_| true)).unwrap();
        let overriding = dice.pick(&self.forest.all(|it| !it.own.is_empty())).unwrap();
        let live = dice.pick(&self.forest.all(|node| !node.is_template));
        match (dice.below(40), live) {
            (0..11, _) => self.edit(objects, dice, changes),
            (11..15, _) => self.define(objects, dice, changes),
            (15..17, _) => self.revert(objects, overriding, dice),
            (17..19, _) => self.apply(objects, overriding, dice),
            (19..21, _) => self.destroy(objects, live.filter(|_| dice.one_in(2)).unwrap_or(any)),
            (21..23, _) => self.collect(objects, dice),
            (23, _) if dice.one_in(3) => {
                self.note("use the latecomer".into());
                objects.cdo::<Latecomer>();
            }
            (24..31, Some(id)) => {
                let write = Write::random(&self.forest, id, dice);
                self.note(format!("{}: {write:?}", self.forest.path(id)));
                write.make(id, &mut self.forest, objects, &self.handles);
            }
            (31, Some(id)) => self.refer_to_loose_object(objects, id),
            (32, Some(id)) if self.forest[id].outer.is_some() => {
                let (name, object) = (dice.name(), self.handles[&id]);
                self.note(format!("rename {} to {name}", self.forest.path(id)));
                self.both(|forest| forest.rename(id, name), || objects.rename(object, name));
            }
            (33, Some(outer)) => self.create(objects, Some(outer), dice),
            _ => self.create(objects, None, dice),
        }
        self.check(objects);
    }

    pub fn collect(&mut self, objects: &mut Objects, dice: &mut Dice) {
        let work = 1 << dice.below(10);
        self.note(format!("collect {work}"));
        objects.collect_step(GcBudget::work(work));
    }

    fn create(&mut self, objects: &mut Objects, outer: Option<Id>, dice: &mut Dice) {
        let live = dice.pick(&self.forest.all(|node| !node.is_template && node.outer.is_none()));
        let live = live.filter(|_| outer.is_none() && dice.one_in(3));
        let source = live.unwrap_or_else(|| self.random_template(dice));
        let is_template = outer.is_none() && dice.one_in(2);
        let unique = format!("{}{}", if is_template { "T" } else { "o" }, self.forest.fresh_id());
        let name = if outer.is_some() { dice.name() } else { &unique };
        let mut new = NewObject::<Twig>::new().template(self.handles[&source]).name(name);
        if let Some(outer) = outer {
            new = new.subobject_of(self.handles[&outer]);
        }
        let inside = outer.map(|outer| self.forest.path(outer));
        self.note(format!("create {name} in {inside:?} from {}", self.forest.path(source)));
        let mut root = None;
        self.both(
            |forest| {
                outer.map_or(Ok(()), |outer| forest.check_name(outer, name))?;
                match live {
                    Some(live) => forest.duplicate(live, name, is_template),
                    None => drop(forest.instantiate(source, outer, name, is_template)),
                }
                Ok(())
            },
            || {
                let made = if is_template {
                    objects.create_template(new)
                } else {
                    objects.create_with(new)
                };
                made.map(|made| root = outer.is_none().then(|| made.root(objects)))
            },
        );
        self.roots.extend(root);
    }

    pub fn random_template(&self, dice: &mut Dice) -> Id {
        dice.pick(&self.forest.all(|node| node.is_template && node.outer.is_none())).unwrap()
    }

    /// The reference is all that keeps the object alive, and later on the history may be.
    fn refer_to_loose_object(&mut self, objects: &mut Objects, id: Id) {
        let name = format!("loose{}", self.forest.fresh_id());
        self.note(format!("{}.link = {name}", self.forest.path(id)));
        let loose = self.forest.instantiate(self.forest.cdo("Twig").unwrap(), None, &name, false);
        self.forest[loose].is_loose = true;
        self.handles.insert(loose, objects.create_with(NewObject::new().name(&*name)).unwrap());
        let write = Write { leaf: "link", value: Val::Ref(Some(loose)), is_direct: true };
        write.make(id, &mut self.forest, objects, &self.handles);
    }

    fn destroy(&mut self, objects: &mut Objects, id: Id) {
        self.note(format!("destroy {}", self.forest.path(id)));
        let (object, before) = (self.handles[&id], self.forest.clone());
        let (node, tree) = (&before[id], before.tree(id));
        let is_used =
            !before.all(|it| it.archetype.is_some_and(|it| tree.contains(&it))).is_empty()
                || self.bystanders.iter().any(|it| it.template == id);
        let stays = node.is_template && (node.outer.is_some() || node.class.is_some() || is_used);
        self.both(
            |forest| {
                forest.delete(id);
                if stays {
                    return Err(Refusal::Other);
                }
                forest.settle(&before, Pinning::Never);
                Ok(())
            },
            || objects.try_destroy(object),
        );
    }

    fn revert(&mut self, objects: &mut Objects, id: Id, dice: &mut Dice) {
        let (path, leaves) = random_path(&self.forest, id, dice);
        self.note(format!("revert {}.{path}", self.forest.path(id)));
        let (object, before) = (self.handles[&id], self.forest.clone());
        self.both(
            |it| it.revert(id, &leaves).map(|()| it.settle(&before, Pinning::WhenSkipped)),
            || objects.revert(object, path),
        );
    }

    fn apply(&mut self, objects: &mut Objects, id: Id, dice: &mut Dice) {
        let ((path, leaves), object) = (random_path(&self.forest, id, dice), self.handles[&id]);
        self.note(format!("apply {}.{path}", self.forest.path(id)));
        self.both(|it| it.apply(id, &leaves), || objects.apply_to_archetype(object, path));
    }
}
