//! Data-defined classes whose functions, overrides and interfaces are closures.

use std::panic::{AssertUnwindSafe, catch_unwind};

use uclass_core::extend::{Access, Attribute, Call, InterfaceInfo, Pinning, View};
use uclass_core::prelude::*;
use uclass_core::{Behaviour, Error, FunctionDefinition, Value};

#[derive(UClass, Default)]
#[uclass(package = "behaviour")]
struct Cannon {
    shots: u32,
    fired: Event<u32>,
}

#[uvirtual(Cannon)]
trait CannonHooks {
    #[ufunction]
    fn fire(this: &mut This<Self>, rounds: u32) -> u32 {
        this.shots += rounds;
        this.shots
    }

    #[ufunction]
    fn reach(this: &This<Self>) -> f32 {
        let _ = this;
        10.0
    }
}

#[umethods]
impl Cannon {
    #[ufunction]
    fn salvo(this: &mut This<Self>) -> u32 {
        this.fire(3)
    }

    fn scuttle(this: &mut This<Self>) -> u32 {
        this.handle().destroy(this);
        this.objects_mut().collect_garbage();
        this.fire(1)
    }
}

#[uinterface]
trait Salvage {
    #[ufunction]
    fn worth(this: &This<Self>) -> u32;
}

fn definition(name: &str, parent: Class<Cannon>) -> ClassDefinition<Cannon> {
    ClassDefinition::new(&format!("behaviour.{name}"), parent)
}

fn define(
    objects: &mut Objects,
    name: &str,
    parent: Class<Cannon>,
    code: Behaviour,
) -> Class<Cannon> {
    objects.define_class(definition(name, parent).behaviour(code), |_| Ok(())).unwrap()
}

fn create(objects: &mut Objects, class: Class<Cannon>) -> Obj<Cannon> {
    objects.create_with(NewObject::new().class(class)).unwrap()
}

fn instance(code: Behaviour) -> (Box<Objects>, Obj<Cannon>) {
    let mut objects = Objects::new();
    let class = define(&mut objects, "Mortar", Class::of::<Cannon>(), code);
    let mortar = create(&mut objects, class);
    (objects, mortar)
}

/// Adds `bonus` to what the parent's `fire` gives.
fn adding(bonus: u32) -> Behaviour {
    Behaviour::new().hook("fire", move |call| {
        let base: u32 = call.base()?.into_inner();
        call.reply(base + bonus);
        Ok(())
    })
}

#[test]
fn every_kind_of_call_reaches_an_override_and_its_bases() {
    let mut objects = Objects::new();
    let mortar = define(&mut objects, "Mortar", Class::of::<Cannon>(), adding(100));
    let heir = objects.define_class(definition("Heir", mortar), |_| Ok(())).unwrap();
    let siege = define(&mut objects, "Siege", heir, adding(1000));
    let (siege, plain) = (create(&mut objects, siege), objects.create::<Cannon>());

    assert_eq!(siege.fire(&mut objects, 1), Ok(1101));
    assert_eq!(siege.salvo(&mut objects), Ok(1104));
    assert_eq!(objects.call_function(siege, "fire", &[Value::Int(1)]), Ok(Value::Int(1105)));
    Event::bind(&mut objects, plain, |cannon| &mut cannon.fired, siege, "fire").unwrap();
    plain.broadcast(&mut objects, |cannon| &cannon.fired, 5).unwrap();
    assert_eq!(objects[siege].shots, 10);
    assert_eq!(plain.fire(&mut objects, 1), Ok(1));
}

#[test]
fn a_behaviour_belongs_to_one_store() {
    let [(mut first, a), (mut second, b)] = [adding(100), Behaviour::new()].map(instance);
    assert_eq!((a.fire(&mut first, 1), b.fire(&mut second, 1)), (Ok(101), Ok(1)));
}

#[test]
fn an_added_function_is_listed_bound_by_path_and_overridden() {
    #[derive(Debug)]
    struct Loud;
    impl Attribute for Loud {}

    let note = |factor: u32| {
        move |call: &mut Call<'_>| {
            let (object, rounds) = (call.object(), *call.argument::<u32>(0)?);
            let set = call.objects_mut()?.set_property(object, "shots", rounds * factor);
            set.map_err(|error| error.to_string())
        }
    };
    let echo = FunctionDefinition::new("echo").parameter::<u32>("rounds").attribute(&Loud);
    let (mut objects, mortar) = instance(Behaviour::new().function(echo, note(1)));
    let class = objects.class_of(mortar).unwrap();
    let twin = define(&mut objects, "Twin", class, Behaviour::new().hook("echo", note(2)));
    let twin = create(&mut objects, twin);

    let listed = objects.class_info_of(twin).unwrap().function("echo").unwrap();
    assert_eq!(listed.to_string(), "echo(rounds: u32)");
    assert!(listed.attribute::<Loud>().is_some());
    for target in [mortar, twin] {
        objects.bind_event(mortar, "fired", target, "echo").unwrap();
    }
    objects.broadcast_event(mortar, "fired", View::of(&4_u32)).unwrap();
    assert_eq!((objects[mortar].shots, objects[twin].shots), (4, 8));
    assert_eq!(objects.unbind_event(mortar, "fired", twin, "echo"), Ok(true));
    assert!(objects.broadcast_event(mortar, "fired", View::of(&4_i64)).is_err());
    assert!(objects.bind_event(mortar, "shots", twin, "echo").is_err());
}

#[test]
fn an_interface_is_implemented_by_closures() {
    let code = Behaviour::new().implement::<dyn Salvage>().hook("worth", |call| {
        call.reply(7_u32);
        Ok(())
    });
    let (mut objects, mortar) = instance(code);
    assert_eq!(Interface::<dyn Salvage>::cast(&objects, mortar).unwrap().worth(&objects), Ok(7));
    assert_eq!(objects.call_function(mortar, "worth", &[]), Ok(Value::Int(7)));
    let class = objects.class_info_of(mortar).unwrap();
    assert!(InterfaceInfo::of::<dyn Salvage>().is_implemented_by(class));
    let plain = objects.create::<Cannon>();
    assert!(Interface::<dyn Salvage>::cast(&objects, plain).is_none());
}

#[test]
fn a_new_behaviour_reaches_live_objects_subclasses_and_new_objects() {
    let (mut objects, mortar) = instance(Behaviour::new());
    let class = objects.class_of(mortar).unwrap();
    let heir = define(&mut objects, "Heir", class, adding(1000));
    let (old, stamp) = (create(&mut objects, heir), heir.info(&objects).unwrap().stamp());

    let code = adding(100).hook("post_init_properties", |call| {
        let object = call.object();
        call.objects_mut()?.set_property(object, "shots", 50_u32).map_err(|error| error.to_string())
    });
    objects.set_behaviour(class, code).unwrap();
    assert_eq!((mortar.fire(&mut objects, 1), old.fire(&mut objects, 1)), (Ok(101), Ok(1101)));
    let new = create(&mut objects, heir);
    assert_eq!(objects[new].shots, 50);
    assert_ne!(heir.info(&objects).unwrap().stamp(), stamp);
    assert!(objects.call_function(new, "post_init_properties", &[]).is_err());
}

#[test]
fn a_redefinition_replaces_the_behaviour_and_an_undo_brings_it_back() {
    let (mut objects, mortar) = instance(adding(100));
    let second = definition("Mortar", Class::of::<Cannon>()).behaviour(adding(200));
    objects.transaction("Redefine", |objects| objects.redefine_class(second, |_| Ok(()))).unwrap();
    assert_eq!(mortar.fire(&mut objects, 0), Ok(200));
    objects.undo().unwrap();
    assert_eq!(mortar.fire(&mut objects, 0), Ok(100));
}

#[test]
fn a_behaviour_that_does_not_fit_is_refused_and_changes_nothing() {
    let (mut objects, mortar) = instance(adding(100));
    let class = objects.class_of(mortar).unwrap();
    let new = Behaviour::new;
    for (code, fault) in [
        (new().hook("fier", |_| Ok(())), "did you mean `fire`"),
        (new().hook("salvo", |_| Ok(())), "shared method"),
        (new().hook("begin_destroy", |_| Ok(())), "no hook `begin_destroy`"),
        (adding(1).hook("fire", |_| Ok(())), "twice"),
        (new().function(FunctionDefinition::new("fire"), |_| Ok(())), "already"),
    ] {
        let error = objects.set_behaviour(class, code.clone()).unwrap_err().to_string();
        assert!(error.contains(fault), "{error}");
        let other = definition("Other", Class::of::<Cannon>()).behaviour(code);
        assert!(objects.define_class(other, |_| Ok(())).is_err());
    }
    assert!(objects.set_behaviour(Class::<Cannon>::of::<Cannon>(), new()).is_err());
    assert_eq!(mortar.fire(&mut objects, 0), Ok(100));
}

#[test]
fn a_failure_or_a_result_of_another_type_is_an_error_by_name_and_the_default_for_a_verb() {
    let failing = Behaviour::new().hook("fire", |_| Err("jammed".into()));
    let silent = Behaviour::new().hook("fire", |_| Ok(()));
    let lying = Behaviour::new().hook("fire", |call| {
        call.reply(String::from("many"));
        Ok(())
    });
    for (mut objects, mortar) in [failing, silent, lying].map(instance) {
        assert_eq!(mortar.fire(&mut objects, 1), Ok(0));
        let outcome = objects.call_function(mortar, "fire", &[Value::Int(1)]);
        assert!(matches!(outcome, Err(Error::CallFailed { .. })), "{outcome:?}");
    }
}

#[test]
fn a_failure_that_repeats_is_logged_once() {
    let (mut objects, mortar) = instance(
        Behaviour::new().hook("fire", |call| Err(format!("jammed by {:?}.", call.arguments()[0]))),
    );
    let fire = |rounds| assert_eq!(mortar.fire(&mut objects, rounds), Ok(0));
    let ((), log) = crate::unreflected::logging(|| [1, 2, 1, 2].into_iter().for_each(fire));
    assert_eq!(["by 1.", "by 2."].map(|text| log.matches(text).count()), [1, 1], "{log}");
}

#[test]
fn an_override_of_a_hook_that_only_reads_cannot_write() {
    let (mut objects, mortar) = instance(Behaviour::new().hook("reach", |call| {
        assert!(call.objects_mut().is_err());
        let object = call.object();
        let fire = call.objects().class_info_of(object).unwrap().function("fire").unwrap().clone();
        assert!(fire.call(call.access(), object, vec![View::of(&1_u32).to_owned_value()]).is_err());
        let base: f32 = call.base()?.into_inner();
        call.reply(base * 2.0);
        Ok(())
    }));
    assert_eq!(mortar.reach(&objects), Ok(20.0));
    assert_eq!(objects.call_function(mortar, "reach", &[]), Ok(Value::F32(20.0)));
}

#[test]
fn a_closure_may_replace_itself_redefine_its_class_and_destroy_its_object() {
    let owned = vec![7_u32; 64];
    let (mut objects, mortar) = instance(Behaviour::new().hook("fire", move |call| {
        let (object, objects) = (call.object(), call.objects_mut()?);
        objects.set_behaviour(objects.class_of(object).unwrap(), Behaviour::new()).unwrap();
        for _ in 0..200 {
            objects
                .redefine_class(definition("Mortar", Class::of::<Cannon>()), |_| Ok(()))
                .unwrap();
        }
        object.destroy(objects);
        objects.collect_garbage();
        assert!(objects.view_mut(object, "shots", Pinning::Keep).is_err());
        assert!(call.base().is_err());
        call.reply(owned.iter().sum::<u32>());
        Ok(())
    }));
    assert_eq!(mortar.fire(&mut objects, 1), Ok(448));
}

#[test]
fn a_destroyed_object_still_dispatches_a_self_call() {
    let (mut objects, mortar) = instance(Behaviour::new().hook("fire", |call| {
        call.reply(9_u32);
        Ok(())
    }));
    assert_eq!(mortar.scuttle(&mut objects), Ok(9));
}

#[test]
fn a_panic_and_endless_recursion_leave_the_store_usable() {
    let (mut objects, mortar) = instance(Behaviour::new().hook("fire", |call| {
        assert_ne!(*call.argument::<u32>(0)?, 13);
        let object = call.object();
        let again = call.objects_mut()?.call_function(object, "fire", &[Value::Int(1)]);
        again.map(drop).map_err(|error| error.to_string())
    }));
    assert!(catch_unwind(AssertUnwindSafe(|| mortar.fire(&mut objects, 13))).is_err());
    let error = objects.call_function(mortar, "fire", &[Value::Int(1)]).unwrap_err();
    assert!(error.to_string().ends_with(&CallError::TooDeep.to_string()));
    assert_eq!(mortar.reach(&objects), Ok(10.0));
}

#[test]
fn a_property_is_reached_by_its_position_in_a_live_instance_only() {
    let (mut objects, mortar) = instance(Behaviour::new());
    *objects.view_mut_at(mortar, 0).unwrap().downcast().unwrap() = 6_u32;
    assert_eq!(objects.view_at(mortar, 0).unwrap().downcast(), Some(&6_u32));
    assert!(objects.view_at(mortar, 2).is_none() && objects.view_mut_at(mortar, 2).is_none());
    let template = objects.cdo::<Cannon>();
    assert!(objects.view_at(template, 0).is_some() && objects.view_mut_at(template, 0).is_none());
    mortar.destroy(&mut objects);
    assert!(objects.view_at(mortar, 0).is_none());
}

#[test]
fn a_function_refuses_other_classes_and_other_types() {
    let echo = FunctionDefinition::new("echo").parameter::<u32>("rounds");
    let (mut objects, mortar) = instance(adding(1).function(echo, |_| Ok(())));
    let stone = objects.create::<Object>();
    for name in ["echo", "fire"] {
        let function = objects.class_info_of(mortar).unwrap().function(name).unwrap().clone();
        let mut call = |object, argument: View<'_>| {
            function.call(Access::Exclusive(&mut objects), object, vec![argument.to_owned_value()])
        };
        assert!(call(mortar.upcast(), View::of(&1_u32)).is_ok());
        assert!(call(mortar.upcast(), View::of(&1_u8)).is_err());
        assert!(call(stone, View::of(&1_u32)).is_err());
    }
}
