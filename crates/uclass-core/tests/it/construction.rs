//! Class default objects and default subobjects.

use uclass_core::prelude::*;
use uclass_core::{
    ClassInfo, ConfigError, ConfigOrigin, ConfigSource, ConfigValue, PropertyInfo, UnknownKey,
    Value,
};

use crate::fixture::*;

#[derive(UClass)]
#[uclass(package = "construction")]
struct Animal {
    steps: Vec<String>,
    #[uproperty(config)]
    legs: u32,
}

impl Default for Animal {
    fn default() -> Self {
        Animal { steps: vec!["default".into()], legs: 2 }
    }
}

impl Construct for Animal {
    fn construct(&mut self, init: &mut ObjectInitializer<Self>) {
        log(format!("Animal for {}", init.class()));
        self.steps.push("animal".into());
        self.legs = 4;
    }
}

#[derive(UClass, Default)]
#[uclass(package = "construction")]
struct Spider {
    #[base]
    animal: Animal,
}

impl Construct for Spider {
    fn construct(&mut self, init: &mut ObjectInitializer<Self>) {
        log(format!("Spider for {}", init.class()));
        self.steps.push("spider".into());
        self.legs *= 2;
    }
}

/// Adds one to whatever the class `Spider` has.
struct OneMoreLeg;

impl ConfigSource for OneMoreLeg {
    fn value(
        &self,
        _: &[&ClassInfo],
        section: &ClassInfo,
        _: &PropertyInfo,
        current: &Value,
    ) -> Result<Option<ConfigValue>, ConfigError> {
        let Value::Int(legs) = current else { panic!("only `legs` is config") };
        let value = ConfigValue::new(Value::Int(legs + 1), ConfigOrigin::new("a.ini", 1, "Legs"));
        Ok((section.name() == "Spider").then_some(value))
    }

    fn unknown_keys(&self, _: &ClassInfo, _: &[&PropertyInfo]) -> Vec<UnknownKey> {
        Vec::new()
    }
}

/// Declares a class whose `construct` and `override_subobjects` are the given closures' bodies.
macro_rules! class {
    ($(#[$option:meta])* $name:ident $(: $base:ty)? { $($field:ident: $ty:ty),* }
        $(construct |$this:pat_param, $init:pat_param| $construct:block)?
        $(overrides |$overrides:ident| $choices:block)?
    ) => {
        #[derive(UClass, Default)]
        #[uclass(package = "construction")]
        $(#[$option])*
        struct $name { $(#[base] base: $base,)? $($field: $ty),* }

        impl Construct for $name {
            $(fn construct(&mut self, $init: &mut ObjectInitializer<Self>) {
                let $this = self;
                $construct
            })?
            $(fn override_subobjects($overrides: &mut SubobjectOverrides) $choices)?
        }
    };
}

class!(Scope { zoom: u32 });
class!(NightScope: Scope {});
class!(Gun { ammo: u32, scope: Option<Obj<Scope>>, wielder: Obj } construct |gun, init| {
    gun.ammo = 6;
    gun.scope = init.create_optional_default_subobject("Scope");
    gun.scope.inspect(|&scope| init[scope].zoom = 2);
});
class!(Rifle: Gun {} construct |rifle, _| { rifle.ammo = 30 });
class!(Musket: Gun {} overrides |choose| { choose.suppress("Scope") });
class!(Soldier { gun: Obj<Gun>, hat: Option<Obj> } construct |soldier, init| {
    soldier.gun = init.create_default_subobject("Gun");
    init[soldier.gun].wielder = init.handle().upcast();
    soldier.hat = init.create_optional_default_subobject("Hat");
});
class!(Veteran: Soldier {} construct |veteran, init| {
    init[veteran.gun].ammo = 12;
    let scope = init.subobject::<Scope>("Gun/Scope");
    init[scope].zoom = 8;
});
class!(Rifleman: Soldier {} overrides |choose| {
    choose.replace_class::<Rifle>("Gun");
    choose.suppress("Hat");
});
class!(Musketeer: Rifleman {} overrides |choose| {
    choose.replace_class::<Musket>("Gun");
    choose.replace_class::<Scope>("Hat");
});
class!(Scout: Soldier {} overrides |choose| { choose.replace_class::<NightScope>("Gun/Scope") });
class!(Recruit: Scout {} overrides |choose| { choose.suppress("Gun/Scope") });
class!(NightMusketeer: Musketeer {} overrides |choose| {
    choose.replace_class::<NightScope>("Gun/Scope")
});

/// The classes of the objects inside a new `T`, as `path: Class`.
fn parts_of<T: UClass>() -> Vec<String> {
    let mut objects = store();
    let root = objects.create::<T>();
    let classes = objects.dump(root);
    let headings = classes.lines().skip(1).filter(|line| !line.contains(" = "));
    headings.map(|line| line[2..].to_string()).collect()
}

/// The error of a wrongly defined class, which must be the same each time and leave nothing.
fn fault_of<T: IsA<T>>() -> String {
    let mut objects = store();
    let fault = refusal(objects.cdo_of(Class::<T>::of::<T>()));
    assert_eq!(refusal(objects.create_with(NewObject::<T>::new())), fault);
    assert_eq!(panic_of(|| objects.create::<T>()), fault);
    assert_eq!(panic_of(|| objects.cdo::<T>()), fault);
    assert!(objects.is_empty() && objects.existing_cdo::<T>().is_none());
    objects.collect_garbage();
    let soldier = objects.create::<Soldier>();
    assert_eq!(names_in(&objects, soldier), ["Gun", "Hat"]);
    fault
}

#[test]
fn a_class_has_one_default_object_in_each_store() {
    let (mut objects, mut other) = (store(), store());
    assert_eq!(objects.existing_cdo::<Spider>(), None);
    let cdo = objects.cdo::<Spider>();
    assert_eq!(objects.cdo::<Spider>(), cdo);
    assert_eq!(objects.existing_cdo::<Spider>(), Some(cdo));
    assert_eq!(objects.cdo_of(Class::<Animal>::of::<Spider>()), Ok(cdo.upcast()));
    assert_eq!(name_of(&objects, cdo), "Default__Spider");
    assert!(objects.is_template(cdo) && objects.is_empty());
    assert_eq!(other.existing_cdo::<Spider>(), None);
    assert_ne!(other.cdo::<Spider>(), cdo);
}

#[test]
fn a_default_object_gets_default_then_each_construct_then_config() {
    let mut objects = store();
    objects.load_config(OneMoreLeg).unwrap();
    let (spider, animal) = (objects.cdo::<Spider>(), objects.cdo::<Animal>());
    assert_eq!(objects[spider].steps, ["default", "animal", "spider"]);
    assert_eq!((objects[spider].legs, objects[animal].legs), (9, 4));
}

#[test]
fn construct_runs_for_each_default_object_and_for_no_instance() {
    let mut objects = store();
    for _ in 0..3 {
        objects.create::<Spider>();
        objects.create::<Animal>();
    }
    let expected = [
        "Animal for construction.Animal",
        "Animal for construction.Spider",
        "Spider for construction.Spider",
    ];
    assert_eq!(take_log(), expected);
}

#[test]
fn the_order_of_first_use_changes_nothing() {
    let uses: [fn(&mut Objects) -> String; 5] = [
        dump_of_new::<NightMusketeer>,
        dump_of_new::<Recruit>,
        dump_of_new::<Veteran>,
        dump_of_new::<Soldier>,
        dump_of_new::<Gun>,
    ];
    fn dump_of_new<T: UClass>(objects: &mut Objects) -> String {
        let (object, cdo) = (objects.create::<T>(), objects.cdo::<T>());
        objects.dump(object) + &objects.dump(cdo)
    }
    let (mut one, mut other) = (store(), store());
    let forwards: Vec<_> = uses.iter().map(|it| it(&mut one)).collect();
    let mut backwards: Vec<_> = uses.iter().rev().map(|it| it(&mut other)).collect();
    backwards.reverse();
    assert_eq!(forwards, backwards);
}

#[test]
fn a_subclass_changes_inherited_subobjects_and_leaves_its_base_alone() {
    let mut objects = store();
    let both = [objects.create::<Veteran>().upcast(), objects.create::<Soldier>()];
    let guns = both.map(|soldier| &objects[objects[soldier].gun]);
    assert_eq!(guns.map(|gun| (gun.ammo, objects[gun.scope.unwrap()].zoom)), [(12, 8), (6, 2)]);
}

#[test]
fn a_subclass_replaces_a_subobjects_class_and_suppresses_an_optional_one() {
    assert_eq!(parts_of::<Soldier>(), ["Gun: Gun", "  Scope: Scope", "Hat: Object"]);
    assert_eq!(parts_of::<Rifleman>(), ["Gun: Rifle", "  Scope: Scope"]);
    let mut objects = store();
    let rifleman = objects.create::<Rifleman>();
    let gun = &objects[objects[rifleman].gun];
    assert_eq!((gun.ammo, gun.wielder, objects[rifleman].hat), (30, rifleman.upcast(), None));
}

#[test]
fn a_nested_subobject_is_replaced_and_keeps_what_its_creator_sets() {
    assert_eq!(parts_of::<Scout>(), ["Gun: Gun", "  Scope: NightScope", "Hat: Object"]);
    let mut objects = store();
    let scout = objects.create::<Scout>();
    let scope = objects[objects[scout].gun].scope.unwrap();
    assert_eq!(objects.path(scope).unwrap(), "Scout_0/Gun/Scope");
    assert_eq!(objects[scope].zoom, 2);
}

#[test]
fn the_most_derived_choice_of_subobject_wins() {
    assert_eq!(parts_of::<Musketeer>(), ["Gun: Musket", "Hat: Scope"]);
    assert_eq!(parts_of::<Recruit>(), ["Gun: Gun", "Hat: Object"]);
}

#[test]
fn an_outers_choice_beats_that_of_the_subobjects_class() {
    assert_eq!(parts_of::<NightMusketeer>(), ["Gun: Musket", "  Scope: NightScope", "Hat: Scope"]);
}

#[test]
fn archetypes_lead_through_base_classes_to_the_subobjects_class() {
    let mut objects = store();
    let (veteran, rifleman) = (objects.create::<Veteran>(), objects.create::<Rifleman>());
    let chain = |start: Obj| -> Vec<String> {
        let archetypes = std::iter::successors(Some(start), |&it| objects.archetype(it));
        archetypes.skip(1).map(|it| objects.path(it).unwrap()).collect()
    };
    assert_eq!(
        chain(veteran.upcast()),
        ["Default__Veteran", "Default__Soldier", "Default__Object"]
    );
    assert_eq!(
        chain(objects[veteran].gun.upcast()),
        ["Default__Veteran/Gun", "Default__Soldier/Gun", "Default__Gun", "Default__Object"]
    );
    assert_eq!(
        chain(objects[rifleman].gun.upcast()),
        ["Default__Rifleman/Gun", "Default__Rifle", "Default__Gun", "Default__Object"]
    );
}

#[test]
fn a_repeated_subobject_name_is_reported_with_its_chain() {
    class!(TwoGuns: Soldier {} construct |_, init| {
        let second = init.create_default_subobject::<Gun>("Gun");
        init[second].ammo += 1;
        init.set_transient(second);
    });
    class!(Squad {} construct |_, init| { init.create_default_subobject::<TwoGuns>("Leader"); });
    assert_eq!(
        fault_of::<Squad>(),
        "cannot construct Squad -> \"Leader\" -> TwoGuns -> \"Gun\": \
         the name `Gun` is taken in `Default__TwoGuns`"
    );
}

#[test]
fn a_mistake_is_reported_even_if_construct_goes_on_into_the_missing_subobject() {
    class!(Writer {} construct |_, init| {
        let soldier = init.create_default_subobject::<Soldier>("");
        let gun = init[soldier].gun;
        init[gun].ammo += 1;
        init.set_transient(gun);
    });
    class!(Reader { ammo: u32 } construct |reader, init| {
        let soldier = init.subobject::<Soldier>("Nobody");
        reader.ammo = init[init[soldier].gun].ammo;
    });
    assert_eq!(
        fault_of::<Writer>(),
        "cannot construct Writer -> \"\": \"\" cannot be a name: it is empty"
    );
    assert_eq!(
        panic_of(|| store().cdo::<Reader>()),
        "cannot construct Reader: there is no subobject `Nobody` of class `Soldier`"
    );
}

#[test]
fn a_replacement_of_an_unrelated_class_is_reported() {
    class!(Unarmed: Soldier {} overrides |choose| { choose.replace_class::<Gun>("Gun/Scope") });
    assert_eq!(
        fault_of::<Unarmed>(),
        "cannot construct Unarmed -> \"Gun\" -> \"Scope\": \
         its replacement `Gun` does not derive from `Scope`"
    );
}

#[test]
fn suppressing_a_required_subobject_is_reported() {
    class!(Pacifist: Soldier {} overrides |choose| { choose.suppress("Gun") });
    assert_eq!(
        fault_of::<Pacifist>(),
        "cannot construct Pacifist -> \"Gun\": it is suppressed, but is not optional"
    );
}

#[test]
fn a_choice_that_names_no_subobject_is_reported() {
    class!(Typo: Soldier {} overrides |choose| { choose.suppress("Cap") });
    class!(DeepTypo: Soldier {} overrides |choose| { choose.suppress("Gun/Sight") });
    assert_eq!(
        fault_of::<Typo>(),
        "cannot construct Typo: there is no subobject `Cap` to replace or suppress"
    );
    assert_eq!(
        fault_of::<DeepTypo>(),
        "cannot construct DeepTypo -> \"Gun\": there is no subobject `Sight` to replace or suppress"
    );
}

#[test]
fn asking_for_a_subobject_as_the_wrong_class_is_reported() {
    class!(Confused: Soldier {} construct |_, init| {
        assert_eq!(init.find_subobject::<Rifle>("Gun"), None);
        let rifle = init.subobject::<Rifle>("Gun");
        init[rifle].ammo = 1;
    });
    assert_eq!(
        fault_of::<Confused>(),
        "cannot construct Confused: there is no subobject `Gun` of class `Rifle`"
    );
}

#[test]
fn a_class_that_contains_itself_is_reported_with_its_chain() {
    class!(Doll {} construct |_, init| { init.create_default_subobject::<Doll>("Inner"); });
    class!(Hen {} construct |_, init| { init.create_default_subobject::<Egg>("Egg"); });
    class!(Egg {} construct |_, init| { init.create_default_subobject::<Chick>("Chick"); });
    class!(Chick: Hen {});
    assert_eq!(
        fault_of::<Doll>(),
        "cannot construct Doll -> \"Inner\" -> Doll: class `Doll` contains itself"
    );
    assert_eq!(
        fault_of::<Hen>(),
        "cannot construct Hen -> \"Egg\" -> Egg -> \"Chick\" -> Chick -> Hen: \
         class `Hen` contains itself"
    );
}

#[test]
fn an_abstract_subobject_must_be_replaced_by_a_concrete_class() {
    class!(
        #[uclass(abstract)]
        Engine {}
    );
    class!(Diesel: Engine {});
    class!(#[uclass(abstract)] Vehicle {} construct |_, init| {
        init.create_default_subobject::<Engine>("Engine");
    });
    class!(Truck: Vehicle {} overrides |choose| { choose.replace_class::<Diesel>("Engine") });
    class!(Wreck: Vehicle {});
    assert_eq!(parts_of::<Truck>(), ["Engine: Diesel"]);
    assert_eq!(
        fault_of::<Wreck>(),
        "cannot construct Wreck -> \"Engine\": \
         its class `Engine` is abstract: replace it in `override_subobjects`"
    );
}

#[test]
fn the_initializer_does_not_index_the_object_under_construction() {
    class!(Vain { pride: u32 } construct |_, init| {
        let own = init.handle();
        init[own].pride = 1;
    });
    assert_eq!(
        panic_of(|| store().cdo::<Vain>()),
        "the object under construction is `self`, not `init[..]`"
    );
}

#[test]
fn naming_a_class_in_construct_builds_no_default_object() {
    class!(Tower { upgrade: Class<Tower> } construct |tower, _| {
        tower.upgrade = Class::of::<Keep>()
    });
    class!(Keep: Tower {});
    let mut objects = store();
    let tower = objects.create::<Tower>();
    assert_eq!(objects.existing_cdo::<Keep>(), None);
    let keep = objects.create_with(NewObject::new().class(objects[tower].upgrade)).unwrap();
    assert_eq!(objects.class_of(keep), Some(Class::of::<Keep>()));
}
