//! Other crates' options on classes, properties, variants and functions.

use uclass_core::extend::Attribute;
use uclass_core::prelude::*;
use uclass_core::{Kind, TypeInfo};

use crate::fixture::*;

#[derive(Debug, PartialEq)]
struct Priority(u8);

#[derive(Debug, PartialEq)]
struct Reliable;

#[derive(Debug, PartialEq)]
struct Secret;

/// It needs dropping, and is generic.
#[derive(Debug, PartialEq)]
struct Choices<T>(Vec<T>);

impl Attribute for Priority {}
impl Attribute for Reliable {}
impl Attribute for Secret {}
impl<T: std::fmt::Debug + Send + Sync + 'static> Attribute for Choices<T> {}

#[derive(UClass, Default)]
#[uclass(package = "attributes", attribute = Priority(1), attribute = Reliable)]
struct Pawn {
    #[uproperty(attribute = Priority(Self::URGENT + 1), save_game)]
    #[uproperty(attribute = Choices::<u8>(Vec::new()), attribute = Choices::<i8>(Vec::new()))]
    health: u32,
    mood: Mood<u8>,
}

impl Pawn {
    const URGENT: u8 = 8;
}

#[derive(Property, Clone, Default)]
enum Mood<T> {
    #[default]
    Calm,
    #[uproperty(attribute = Secret, attribute = Priority(3))]
    Angry(#[uproperty(attribute = Priority(size_of::<T>() as u8))] T),
}

#[derive(Property, Clone)]
struct Aim {
    #[uproperty(attribute = Reliable)]
    yaw: f32,
}

#[umethods]
impl Pawn {
    #[ufunction(attribute = Reliable, attribute = Priority(Self::URGENT))]
    fn jump(this: &mut This<Self>) {}

    #[ufunction]
    fn wave(this: &mut This<Self>) {}
}

#[uvirtual(Pawn)]
trait PawnHooks {
    #[ufunction(attribute = Secret)]
    #[ufunction(attribute = Reliable)]
    fn hit(this: &mut This<Self>) {}
}

#[derive(UClass, Default)]
#[uclass(package = "attributes", attribute = Priority(2))]
struct Guard {
    #[base]
    pawn: Pawn,
}

fn definition(name: &str, parent: Class<Guard>) -> ClassDefinition<Guard> {
    ClassDefinition::new(name, parent)
}

#[test]
fn a_class_inherits_the_types_that_it_does_not_give_itself() {
    let mut objects = store();
    let guard = objects.register::<Guard>().unwrap().info(&objects).unwrap();
    assert_eq!((guard.attribute(), guard.attribute()), (Some(&Priority(2)), Some(&Reliable)));
    assert_eq!(guard.attribute::<Secret>(), None);
    assert_eq!(format!("{:?}", guard.own_attributes()), "[Priority(2)]");
    assert_eq!(Class::<Pawn>::of::<Pawn>().info(&objects).unwrap().attribute(), Some(&Priority(1)));
}

#[test]
fn properties_members_and_variants_have_their_own() {
    let mut objects = store();
    let guard = objects.register::<Guard>().unwrap().info(&objects).unwrap();
    let (health, mood) = (guard.property("health").unwrap(), guard.property("mood").unwrap());
    assert_eq!(health.attribute(), Some(&Priority(9)));
    assert!(health.attribute::<Choices<i8>>().is_some());
    assert!(health.attribute::<Choices<u16>>().is_none() && mood.attributes().is_empty());

    let Kind::Enum([calm, angry]) = TypeInfo::of::<Mood<u32>>().kind() else { panic!() };
    assert_eq!((calm.attribute(), angry.attribute()), (None::<&Secret>, Some(&Secret)));
    assert_eq!(angry.fields()[0].attribute(), Some(&Priority(4)));
    let Kind::Struct([yaw]) = TypeInfo::of::<Aim>().kind() else { panic!() };
    assert_eq!(yaw.attribute(), Some(&Reliable));
}

#[test]
fn methods_and_hooks_have_their_own() {
    let mut objects = store();
    let guard = objects.register::<Guard>().unwrap().info(&objects).unwrap();
    let listed = |name| format!("{:?}", guard.function(name).unwrap().attributes());
    assert_eq!(
        ["jump", "wave", "hit"].map(listed),
        ["[Reliable, Priority(8)]", "[]", "[Secret, Reliable]"]
    );
    assert_eq!(guard.function("jump").unwrap().attribute(), Some(&Priority(8)));
}

#[test]
fn data_defined_subclasses_follow_a_redefinition_and_its_undo() {
    let mut objects = store();
    let range = PropertyDefinition::new("range", 1.0_f32).attribute(&Reliable).attribute(&Secret);
    let sniper = definition("game.Sniper", Class::of::<Guard>());
    let marked = sniper.clone().attribute(&Priority(5)).property(range);
    let parent = objects.define_class(marked, |_| Ok(())).unwrap();
    let elite = objects.define_class(definition("game.Elite", parent), |_| Ok(())).unwrap();
    let info = elite.info(&objects).unwrap();
    assert_eq!((info.attribute(), info.attribute()), (Some(&Priority(5)), Some(&Reliable)));
    assert_eq!(format!("{:?}", info.property("range").unwrap().attributes()), "[Reliable, Secret]");

    objects.transaction("Unmark", |objects| objects.redefine_class(sniper, |_| Ok(()))).unwrap();
    assert_eq!(elite.info(&objects).unwrap().attribute(), Some(&Priority(2)));
    objects.undo().unwrap();
    assert_eq!(elite.info(&objects).unwrap().attribute(), Some(&Priority(5)));
}

#[test]
fn a_definition_with_two_of_one_type_is_refused() {
    let mut objects = store();
    let sniper = definition("game.Sniper", Class::of::<Guard>());
    let twice = sniper.clone().attribute(&Priority(1)).attribute(&Secret).attribute(&Priority(2));
    let error = refusal(objects.define_class(twice, |_| Ok(())));
    assert!(error.ends_with("`Sniper` has two attributes like `Priority(2)`"), "{error}");

    let range = PropertyDefinition::new("range", 0).attribute(&Secret).attribute(&Secret);
    let error = refusal(objects.define_class(sniper.property(range), |_| Ok(())));
    assert!(error.ends_with("`range` has two attributes like `Secret`"), "{error}");
}
