//! Loading config again while its classes are in use.

use uclass_core::prelude::*;
use uclass_core::{ClassDefinition, PropertyDefinition, PropertyFlags};

use crate::{layers, loaded};

#[derive(Property, Clone, Copy, Debug, Default, PartialEq)]
struct Sight {
    near: u32,
    far: u32,
}

#[derive(UClass, Default)]
#[uclass(package = "reload", overrides(ObjectHooks))]
struct Sentry {
    #[uproperty(config)]
    speed: u32,
    #[uproperty(config)]
    sight: Sight,
    #[uproperty(config)]
    calls: Vec<String>,
    #[uproperty(global_config)]
    alert: u32,
    #[uproperty(skip)]
    times_told: u32,
}

impl Construct for Sentry {
    fn construct(&mut self, _: &mut ObjectInitializer<Self>) {
        self.speed = 1;
    }
}

#[uoverride]
impl ObjectHooks for Sentry {
    fn post_edit_change(this: &mut This<Self>) {
        this.times_told += 1;
    }
}

#[derive(UClass, Default)]
#[uclass(package = "reload")]
struct Scout {
    #[base]
    sentry: Sentry,
}

impl Construct for Scout {
    fn construct(&mut self, _: &mut ObjectInitializer<Self>) {
        self.speed = 2;
    }
}

#[derive(UClass, Default)]
#[uclass(package = "reload")]
struct Outpost {
    sentry: Obj<Sentry>,
}

impl Construct for Outpost {
    fn construct(&mut self, init: &mut ObjectInitializer<Self>) {
        self.sentry = init.create_default_subobject("Sentry");
    }
}

fn reload(objects: &mut Objects, text: &str) {
    objects.load_config(layers(&[text])).unwrap();
}

fn edit_speed(objects: &mut Objects, speed: u32) {
    let cdo = objects.cdo::<Sentry>();
    cdo.edit_template(objects, |edit| edit.set_property(cdo, "speed", speed)).unwrap();
}

#[test]
fn a_changed_value_reaches_templates_subobjects_and_instances_that_do_not_override_it() {
    let mut objects = loaded(&["[Sentry]\nSpeed=10"]).unwrap();
    let archetype = objects.create_template(NewObject::<Sentry>::new()).unwrap();
    let plain = objects.create_with(NewObject::new().template(archetype)).unwrap();
    let outpost = objects.create::<Outpost>();
    let [written, pinned] = [(); 2].map(|()| objects.create::<Sentry>());
    objects[written].speed = 20;
    objects.set_property(pinned, "speed", 10_u32).unwrap();

    reload(&mut objects, "[Sentry]\nSpeed=20");
    reload(&mut objects, "[Sentry]\nSpeed=30");
    let all = [plain, objects[outpost].sentry, objects.create(), written, pinned];
    assert_eq!(all.map(|it| objects[it].speed), [30, 30, 30, 20, 10]);
    assert_eq!(all.map(|it| objects[it].times_told), [2, 2, 0, 0, 0]);
    assert!(objects.overrides(plain).unwrap().is_empty());
}

#[test]
fn the_first_load_reaches_objects_and_the_same_text_again_tells_nobody() {
    let mut objects = Objects::new();
    let sentry = objects.create::<Sentry>();
    for _ in 0..2 {
        reload(&mut objects, "[Sentry]\nSpeed=10\n+Calls=Halt");
        assert_eq!((objects[sentry].speed, objects[sentry].times_told), (10, 1));
        assert_eq!(objects[sentry].calls, ["Halt"]);
    }
}

#[test]
fn struct_members_follow_separately_and_an_omitted_one_returns_to_code() {
    let mut objects = loaded(&["[Sentry]\nSight=(Near=1,Far=2)"]).unwrap();
    let [plain, own] = [(); 2].map(|()| objects.create::<Sentry>());
    objects[own].sight.near = 9;
    reload(&mut objects, "[Sentry]\nSight=(Far=3)");
    assert_eq!(objects[plain].sight, Sight { near: 0, far: 3 });
    assert_eq!(objects[own].sight, Sight { near: 9, far: 3 });
}

/// The config values of one instance of each class.
fn readings(objects: &Objects, all: [Obj<Sentry>; 5]) -> [(u32, Sight, Vec<String>, u32); 5] {
    all.map(|it| &objects[it]).map(|it| (it.speed, it.sight, it.calls.clone(), it.alert))
}

fn define(objects: &mut Objects, name: &str, speed: Option<u32>) -> Class<Sentry> {
    let range = PropertyDefinition::new("range", 5_u32).flags(PropertyFlags::CONFIG);
    let definition = ClassDefinition::<Sentry>::new(name, Class::of::<Sentry>()).property(range);
    let defined = objects.define_class(definition, |defaults| {
        defaults.speed = speed.unwrap_or(defaults.speed);
        Ok(())
    });
    defined.unwrap()
}

fn one_of_each(objects: &mut Objects) -> [Obj<Sentry>; 5] {
    let [marksman, runner] =
        [("data.Marksman", None), ("data.Runner", Some(3))].map(|(name, speed)| {
            let class = define(objects, name, speed);
            objects.create_with(NewObject::new().class(class)).unwrap()
        });
    let outpost = objects.create::<Outpost>();
    [
        objects.create(),
        objects.create::<Scout>().upcast(),
        objects[outpost].sentry,
        marksman,
        runner,
    ]
}

#[test]
fn any_series_of_loads_gives_what_the_last_would_give_a_new_store() {
    let texts = [
        "",
        "[Sentry]\nSpeed=10\nAlert=1\n+Calls=Halt",
        "[Sentry]\nSpeed=10\n[Scout]\nSpeed=10\nAlert=7\n[Marksman]\nSpeed=10",
        "[Sentry]\nSpeed=20\nSight=(Near=1)\n[Scout]\nSight=(Far=2)\n[Marksman]\nSight=(Far=4)",
        "[Sentry]\nSight=(Near=6)\n[Marksman]\nSight=(Far=4)\n[Runner]\nSpeed=30\n+Calls=Run",
    ];
    let series =
        texts.iter().flat_map(|a| texts.iter().flat_map(move |b| texts.map(|c| [*a, *b, c])));
    for [first, second, last] in series {
        let (mut objects, mut fresh) = (loaded(&[first]).unwrap(), loaded(&[last]).unwrap());
        let (live, new) = (one_of_each(&mut objects), one_of_each(&mut fresh));
        reload(&mut objects, second);
        reload(&mut objects, last);
        assert_eq!(readings(&objects, live), readings(&fresh, new), "{:?}", [first, second, last]);
    }
}

#[test]
fn a_property_that_a_data_defined_class_adds_is_configured_too() {
    let mut objects = loaded(&["[Marksman]\nRange=50"]).unwrap();
    let [.., marksman, _] = one_of_each(&mut objects);
    assert_eq!(objects.get_property(marksman, "range"), Ok(50_u32));
    for (text, range) in [("[Marksman]\nRange=60", 60_u32), ("", 5)] {
        reload(&mut objects, text);
        assert_eq!(objects.get_property(marksman, "range"), Ok(range));
    }
}

#[test]
fn a_default_that_an_edit_has_changed_stays_whenever_a_subclass_is_first_used() {
    let speeds = [true, false].map(|is_early| {
        let mut objects = loaded(&["[Sentry]\nSpeed=10"]).unwrap();
        if is_early {
            objects.cdo::<Scout>();
        }
        edit_speed(&mut objects, 99);
        reload(&mut objects, "[Sentry]\nSpeed=20\nAlert=1");
        let (sentry, scout) = (objects.create::<Sentry>(), objects.create::<Scout>());
        (objects[sentry].speed, objects[scout].speed, objects[scout].alert)
    });
    assert_eq!(speeds, [(99, 99, 1); 2]);
}

#[test]
fn a_wrong_value_names_its_line_and_changes_nothing() {
    let mut objects = loaded(&["[Sentry]\nSpeed=10"]).unwrap();
    let all = one_of_each(&mut objects);
    let before = readings(&objects, all);
    for (section, key) in [("Scout", "Speed"), ("Marksman", "Range")] {
        let text = format!("[Sentry]\nSpeed=20\n[{section}]\n{key}=-1");
        let error = objects.load_config(layers(&[&text])).unwrap_err().to_string();
        assert!(error.starts_with(&format!("0.ini:4: `{key}`: ")), "{error}");
        assert_eq!((readings(&objects, all), objects[all[0]].times_told), (before.clone(), 0));
    }
}

#[test]
fn an_undone_load_leaves_the_earlier_config_in_force() {
    let mut objects = loaded(&["[Sentry]\nSpeed=10"]).unwrap();
    let sentry = objects.create::<Sentry>();
    let config = layers(&["[Sentry]\nSpeed=20\n[Scout]\nSpeed=30"]);
    objects.transaction("Reload", |objects| objects.load_config(config)).unwrap();
    objects.undo().unwrap();
    let scout = objects.create::<Scout>();
    assert_eq!((objects[sentry].speed, objects[scout].speed), (10, 10));
}

#[test]
fn an_edited_default_of_a_data_defined_class_stays_too() {
    let mut objects = loaded(&["[Marksman]\nRange=50"]).unwrap();
    let [.., marksman, _] = one_of_each(&mut objects);
    objects.set_property(marksman, "range", 99_u32).unwrap();
    objects.apply_to_archetype(marksman, "range").unwrap();
    reload(&mut objects, "[Marksman]\nRange=60");
    assert_eq!(objects.get_property(marksman, "range"), Ok(99_u32));
}
