//! A store full of beasts, and one operation for each way in which it runs their code.

use uclass_core::prelude::*;
use uclass_core::{Error, GcBudget, Value};

use super::beasts::*;
use super::fuse::alive;
use crate::fixture::*;

pub struct Scene {
    pub objects: Box<Objects>,
    pub template: Obj<Den>,
    /// Made from `template`, with one override.
    pub live: Obj<Den>,
    /// Of a data-defined class.
    pub defined: Obj<Den>,
    roots: Vec<Root<Den>>,
}

fn burrow() -> ClassDefinition<Den> {
    ClassDefinition::new("perverse.Burrow", Class::of::<Den>())
        .property(PropertyDefinition::new("first", Bomb::default()))
        .property(PropertyDefinition::new("second", Shifty::Heap(vec![], Bomb::default())))
        .property(PropertyDefinition::new("width", 1_u8))
}

impl Scene {
    pub fn new() -> Scene {
        let mut objects = store();
        let template = objects.create_template(NewObject::<Den>::new()).unwrap();
        let live = instance_of(&mut objects, template);
        objects[live].shifty[0] = Shifty::Number(1);
        let class = objects.define_class(burrow(), |_| Ok(())).unwrap();
        let defined = objects.create_with(NewObject::new().class(class)).unwrap();
        let roots = [template, live, defined].map(|it| it.root(&mut objects)).into();
        Scene { objects, template, live, defined, roots }
    }

    /// All that reflection shows of the three trees.
    pub fn dump(&self) -> String {
        self.roots.iter().map(|root| self.objects.dump(root.handle())).collect()
    }

    /// Checks that the store still works, and that its end drops every value.
    pub fn finish(mut self, context: &str) {
        self.dump();
        let objects = &mut *self.objects;
        while objects.undo().is_ok_and(|step| step.is_some()) {}
        while objects.redo().is_ok_and(|step| step.is_some()) {}
        objects.collect_garbage();
        let mut outers: Vec<Obj> = objects.top_level().collect();
        while let Some(outer) = outers.pop() {
            for inner in objects.subobjects(outer) {
                assert_eq!(objects.outer(inner), Some(outer), "{context}");
                outers.push(inner);
            }
        }
        let fresh = objects.create::<Den>();
        assert_eq!(names_in(objects, fresh), ["Cub", "Runt"], "{context}");
        drop(self);
        assert_eq!(alive().len(), 0, "{context}: values have leaked");
    }
}

pub type Action = fn(&mut Scene) -> Result<(), Error>;

pub struct Stop {
    pub name: &'static str,
    /// Done in good faith.
    pub prepare: Action,
    pub action: Action,
}

const fn stop(name: &'static str, action: Action) -> Stop {
    Stop { name, prepare: |_| Ok(()), action }
}

fn spawn(scene: &mut Scene) -> Result<(), Error> {
    scene.objects.create_with(NewObject::<Den>::new().template(scene.template)).map(drop)
}

fn edit(scene: &mut Scene) -> Result<(), Error> {
    let edited = scene.template.edit_template(&mut scene.objects, |edit| {
        let cub = edit.cub;
        edit.shifty[1] = Shifty::Handle(cub.upcast());
        edit.sorted.insert(Fickle(2, cub.upcast()), Shifty::Number(2));
        edit.set_property(cub, "toy", Shifty::Number(3))?;
        edit.liar.0.push(3);
        Ok(())
    });
    edited.map(drop)
}

fn restructure(scene: &mut Scene) -> Result<(), Error> {
    let edited = scene.template.edit_template(&mut scene.objects, |edit| {
        let added = edit.add_subobject(NewObject::<Cub>::new().name("Added"))?;
        edit.hashed.insert(Fickle(3, added.upcast()));
        edit.reclass_subobject(added, Class::<Runt>::of::<Runt>()).map(drop)
    });
    edited.map(drop)
}

fn redefine(scene: &mut Scene) -> Result<(), Error> {
    let wider = burrow().property(PropertyDefinition::new("third", Liar::default()));
    scene.objects.redefine_class(wider, |_| Ok(())).map(drop)
}

/// One step of the history that changes, creates, destroys and edits.
fn transact(scene: &mut Scene) -> Result<(), Error> {
    let Scene { template, live, defined, .. } = *scene;
    scene.objects.transaction("Mixed", |objects| {
        objects.try_get_mut(live)?.shifty[1] = Shifty::Nothing;
        objects.set_property(defined, "second", Shifty::Number(5))?;
        objects.duplicate(live)?;
        objects.try_destroy(defined)?;
        template
            .edit_template(objects, |edit| edit.revert(template, "liar").map(|_| edit.depth = 2))?;
        Ok(())
    })
}

fn undo(scene: &mut Scene) -> Result<(), Error> {
    scene.objects.undo().map(|step| assert!(step.is_some()))
}

fn make_garbage(scene: &mut Scene) -> Result<(), Error> {
    scene.objects.duplicate_all(&[scene.live, scene.defined]).map(drop)
}

pub const TOUR: [Stop; 19] = [
    stop("first spawn", spawn),
    Stop { name: "repeated spawn", prepare: spawn, action: spawn },
    stop("batch", |it| {
        it.objects.create_batch(NewObject::<Den>::new().template(it.template), 3).map(drop)
    }),
    stop("batch of a defined class", |it| {
        let class = it.objects.class_of(it.defined).unwrap();
        it.objects.create_batch(NewObject::new().class(class), 2).map(drop)
    }),
    stop("template from a live object", |it| {
        it.objects.create_template(NewObject::<Den>::new().template(it.live)).map(drop)
    }),
    stop("duplication", make_garbage),
    stop("reflection", |it| {
        for path in ["shifty", "hashed", "sorted", "liar", "second"] {
            let value: Value = it.objects.get_value(it.defined, path)?;
            it.objects.set_value(it.defined, path, &value)?;
        }
        it.objects.overrides(it.live).map(drop)
    }),
    stop("revert", |it| it.objects.revert(it.live, "shifty").map(drop)),
    stop("apply", |it| it.objects.apply_to_archetype(it.live, "shifty").map(drop)),
    stop("edit", edit),
    stop("edit of the structure", restructure),
    stop("redefinition", redefine),
    stop("transaction", transact),
    Stop { name: "undo", prepare: transact, action: undo },
    Stop {
        name: "redo",
        prepare: |it| transact(it).and_then(|()| undo(it)),
        action: |it| it.objects.redo().map(|step| assert!(step.is_some())),
    },
    Stop {
        name: "end of the history",
        prepare: transact,
        action: |it| {
            it.objects.clear_history();
            Ok(())
        },
    },
    Stop {
        name: "collection",
        prepare: make_garbage,
        action: |it| {
            it.objects.collect_garbage();
            Ok(())
        },
    },
    Stop {
        name: "collection in slices, with spawns between",
        prepare: make_garbage,
        action: |it| {
            it.objects.collect_step(GcBudget::work(2));
            spawn(it)?;
            while it.objects.collect_step(GcBudget::work(2)).is_none() {}
            Ok(())
        },
    },
    Stop {
        name: "end of the store",
        prepare: transact,
        action: |it| {
            it.roots.clear();
            drop(std::mem::replace(&mut it.objects, store()));
            Ok(())
        },
    },
];
