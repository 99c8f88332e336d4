//! A `Clone`, `Default` or `construct` that panics at any point leaves nothing behind.

use std::collections::BTreeSet;

use uclass_core::Value;
use uclass_core::prelude::*;

use super::fuse::{Token, alive, burn, with_fuse};
use crate::fixture::*;

#[derive(UClass, Default)]
#[uclass(package = "unwinding")]
struct Leaf {
    one: Token,
    many: Vec<Token>,
    #[uproperty(transient)]
    transient: Token,
    #[uproperty(duplicate_transient)]
    unique: Token,
}

impl Construct for Leaf {
    fn construct(&mut self, _: &mut ObjectInitializer<Self>) {
        self.many.push(Token::default());
        burn("construct");
        self.many.push(Token::default());
    }
}

#[derive(UClass, Default)]
#[uclass(package = "unwinding", overrides(ObjectHooks))]
struct Twig {
    #[base]
    leaf: Leaf,
    #[uproperty(skip)]
    _skipped: Token,
}

impl Construct for Twig {
    fn construct(&mut self, init: &mut ObjectInitializer<Self>) {
        init.create_default_subobject::<Leaf>("Leaf");
        burn("construct");
    }
}

#[uoverride]
impl ObjectHooks for Twig {
    fn post_init_properties(_this: &mut This<Self>) {
        burn("hook");
    }
}

#[derive(UClass, Default)]
#[uclass(package = "unwinding", post_construct)]
struct Bough(#[base] Leaf);

impl Construct for Bough {
    fn construct(&mut self, init: &mut ObjectInitializer<Self>) {
        init.create_default_subobject::<Twig>("Left");
        burn("construct");
        init.create_default_subobject::<Twig>("Right");
    }

    fn override_subobjects(overrides: &mut SubobjectOverrides) {
        overrides.replace_class::<Twig>("Right/Leaf");
    }
}

/// Runs `action` with a panic at its first step of user code, then at its second, and so on until it
/// succeeds. Returns the sorts of step that panicked.
fn panic_at_every_step<R>(
    prepare: impl Fn(&mut Objects) -> Obj<Bough>,
    action: impl Fn(&mut Objects, Obj<Bough>) -> R,
) -> Vec<&'static str> {
    let mut blown = BTreeSet::new();
    for steps in 0.. {
        let mut objects = store();
        let subject = prepare(&mut objects).root(&mut objects);
        let state = |objects: &Objects| (objects.len(), objects.dump(subject.handle()));
        let (before, tokens) = (state(&objects), alive());

        let Err(step) = with_fuse(steps, || action(&mut objects, subject.handle())) else { break };
        blown.insert(step);

        assert_eq!(state(&objects), before, "at step {steps}");
        objects.collect_garbage();
        // The default objects that were finished on the way stay.
        if !subject.handle().is_null() {
            assert_eq!(alive(), tokens, "at step {steps}");
        }
        action(&mut objects, subject.handle());
        drop(objects);
        assert_eq!(alive(), BTreeSet::new(), "at step {steps}");
    }
    blown.into_iter().collect()
}

fn archetype(objects: &mut Objects) -> Obj<Bough> {
    objects.create_template(NewObject::new()).unwrap()
}

#[test]
fn a_panic_while_building_a_default_object_drops_each_value_once() {
    let blown = panic_at_every_step(
        |_| Obj::null(),
        |objects, _| {
            let cdo = objects.cdo::<Bough>();
            assert_eq!(names_in(objects, cdo), ["Left", "Right"]);
        },
    );
    assert_eq!(blown, ["clone", "construct", "default"]);
}

#[test]
fn a_panic_in_a_plan_drops_each_value_once() {
    for prepare in [Objects::cdo::<Bough>, archetype] {
        assert_eq!(panic_at_every_step(prepare, instance_of), ["clone", "default", "hook"]);
    }
}

#[test]
fn a_panic_in_a_batch_removes_its_earlier_objects_too() {
    let blown = panic_at_every_step(archetype, |objects, template| {
        objects.create_batch(NewObject::<Bough>::new().template(template), 3).unwrap()
    });
    assert_eq!(blown, ["clone", "default", "hook"]);
}

#[test]
fn a_panic_in_the_walk_drops_each_value_once() {
    let blown = panic_at_every_step(Objects::create, |objects, live| {
        let new = NewObject::<Bough>::new().template(live).subobject_of(live).name("Copy");
        objects.create_with(new.transients_from_cdo()).unwrap()
    });
    assert_eq!(blown, ["clone", "default", "hook"]);
    assert_eq!(panic_at_every_step(Objects::create, template_of), ["clone", "default"]);
}

#[test]
fn a_panic_in_a_duplication_drops_each_value_once() {
    let blown = panic_at_every_step(Objects::create, |objects, live| {
        let twigs: Vec<_> = objects.subobjects(live).collect();
        objects.duplicate_all(&twigs).unwrap()
    });
    assert_eq!(blown, ["clone", "default", "hook"]);
}

#[test]
fn a_panic_while_setting_a_value_leaves_the_old_one() {
    let blown = panic_at_every_step(Objects::create, |objects, live| {
        objects.set_value(live, "many", &Value::List(vec![Value::Struct(vec![]); 3])).unwrap()
    });
    assert_eq!(blown, ["clone", "default"]);
}
