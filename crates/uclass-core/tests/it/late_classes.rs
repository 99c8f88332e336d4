//! A class that is first used after an edit ends up as if it had been used before.

use uclass_core::prelude::*;

use crate::fixture::*;
use crate::garage::*;

/// Derives values from its base's, and names an inherited subobject.
#[derive(UClass, Default)]
#[uclass(package = "late_classes")]
struct Tanker {
    #[base]
    truck: Truck,
    top_speed: f32,
    hose: Obj<Part>,
}

impl Construct for Tanker {
    fn construct(&mut self, init: &mut ObjectInitializer<Self>) {
        self.top_speed = self.speed + 10.0;
        self.size.width = 3;
        let front = init.subobject::<Wheel>("Front");
        init[front].grip += 5.0;
        self.hose = init.create_default_subobject("Hose");
        init[self.hose].link = self.back.upcast();
    }
}

#[derive(UClass, Default)]
#[uclass(package = "late_classes")]
struct SnowTanker {
    #[base]
    tanker: Tanker,
}

impl Construct for SnowTanker {
    fn override_subobjects(overrides: &mut SubobjectOverrides) {
        overrides.replace_class::<SpikedWheel>("Back");
    }
}

#[derive(UClass, Default)]
#[uclass(package = "late_classes")]
struct Depot {
    tanker: Obj<Tanker>,
}

impl Construct for Depot {
    fn construct(&mut self, init: &mut ObjectInitializer<Self>) {
        self.tanker = init.create_default_subobject("Tanker");
        let back = init.subobject::<Wheel>("Tanker/Back");
        init[back].colour = 6;
    }
}

fn tree_with_overrides(objects: &Objects, root: Obj) -> String {
    let archetype = objects.archetype(root).and_then(|it| objects.path(it));
    let paths: Vec<_> = objects.overrides(root).unwrap().into_iter().map(|it| it.path).collect();
    let own = format!("{:?} from {archetype:?}: {paths:?}\n", objects.path(root));
    objects.subobjects(root).fold(own, |text, it| text + &tree_with_overrides(objects, it))
}

/// Runs `edits` in a store that has used the classes and in one that has not, and returns the latter.
#[track_caller]
fn same_early_or_late(edits: impl Fn(&mut Objects)) -> Box<Objects> {
    let classes = [Class::of::<Tanker>(), Class::of::<SnowTanker>(), Class::of::<Depot>()];
    let (mut early, mut late) = (store(), store());
    classes.iter().for_each(|&class: &Class| _ = early.cdo_of(class).unwrap());
    edits(&mut early);
    edits(&mut late);
    late.collect_garbage();
    for class in classes {
        let [early, late] = [&mut early, &mut late].map(|objects| {
            let (cdo, live) = (objects.cdo_of(class).unwrap(), spawn_class(objects, class, "Live"));
            let text = objects.dump(live) + &tree_with_overrides(objects, cdo);
            live.destroy(objects);
            text
        });
        assert_eq!(late, early);
    }
    late
}

#[test]
fn it_gets_the_edited_values_and_construct_sees_those_from_before() {
    let mut objects = same_early_or_late(|objects| {
        edit_cdo::<Truck>(objects, |it| (it.speed, it.size) = (4.0, Size { width: 1, height: 2 }));
        edit_cdo::<Wheel>(objects, |it| (it.radius, it.grip) = (2.0, 1.0));
        edit_cdo::<Part>(objects, |part| part.colour = 8);
    });
    let tanker = objects.create::<Tanker>();
    let (tanker, front) = (&objects[tanker], &objects[objects[tanker].front]);
    assert_eq!((tanker.speed, tanker.top_speed, tanker.colour), (4.0, 10.0, 8));
    assert_eq!(tanker.size, Size { width: 3, height: 2 });
    assert_eq!((front.radius, front.grip), (2.0, 5.0));
}

#[test]
fn its_own_value_is_not_captured_by_a_base_that_passes_through_it() {
    let mut objects = same_early_or_late(|objects| {
        edit_cdo::<Truck>(objects, |truck| truck.size.width = 3);
    });
    edit_cdo::<Truck>(&mut objects, |truck| truck.size.width = 4);
    let tanker = objects.create::<Tanker>();
    assert_eq!(objects[tanker].size.width, 3);
}

#[test]
fn it_gets_edits_inside_inherited_subobjects() {
    let mut objects = same_early_or_late(|objects| {
        edit_cdo::<Truck>(objects, |truck| {
            let (front, back) = (truck.front, truck.back);
            truck[back].grip = 7.0;
            truck[back].link = front.upcast();
        });
    });
    let tanker = objects.create::<Tanker>();
    let back = &objects[objects[tanker].back];
    assert_eq!((back.grip, back.link), (7.0, objects[tanker].front.upcast()));
}

#[test]
fn it_gets_an_added_subobject() {
    let mut objects = same_early_or_late(|objects| {
        edit_cdo::<Truck>(objects, |truck| {
            let spare = truck.add_subobject(named::<Wheel>("Spare")).unwrap();
            truck[spare].radius = 2.0;
            truck.link = spare.upcast();
        });
    });
    let tanker = objects.create::<Tanker>();
    assert_eq!(names_in(&objects, tanker), ["Front", "Back", "Spare", "Hose"]);
}

#[test]
fn it_gets_a_rename_though_its_construct_uses_the_old_name() {
    let mut objects = same_early_or_late(|objects| {
        edit_cdo::<Truck>(objects, |truck| {
            truck.rename_subobject(truck.front, "Fore").unwrap();
            truck.rename_subobject(truck.back, "Aft").unwrap();
        });
    });
    let tanker = objects.create::<Tanker>();
    assert_eq!(objects[inner::<Wheel>(&objects, tanker, "Fore")].grip, 5.0);
}

#[test]
fn it_gets_swapped_names() {
    let mut objects = store();
    edit_cdo::<Truck>(&mut objects, |truck| {
        let (front, back) = (truck.front, truck.back);
        for (wheel, name) in [(front, "Spare"), (back, "Front"), (front, "Back")] {
            truck.rename_subobject(wheel, name).unwrap();
        }
    });
    let tanker = objects.create::<Tanker>();
    assert_eq!(objects[inner::<Wheel>(&objects, tanker, "Back")].grip, 5.0);
}

#[test]
fn it_gets_a_name_that_another_subobject_had_before() {
    same_early_or_late(|objects| {
        edit_cdo::<Truck>(objects, |truck| {
            truck.rename_subobject(truck.front, "Spare").unwrap();
            truck.add_subobject(named::<Ski>("Front")).unwrap();
        });
    });
}

#[test]
fn it_loses_a_removed_subobject_unless_its_construct_changes_that() {
    let mut objects = same_early_or_late(|objects| {
        edit_cdo::<Truck>(objects, |truck| {
            truck.remove_subobject(truck.front).unwrap();
            truck.remove_subobject(truck.back).unwrap();
        });
    });
    let tanker = objects.create::<Tanker>();
    assert_eq!(names_in(&objects, tanker), ["Front", "Hose"]);
}

#[test]
fn it_gets_a_reclassed_subobject() {
    let mut objects = same_early_or_late(|objects| {
        edit_cdo::<Truck>(objects, |truck| {
            truck.reclass_subobject(truck.front, Class::<Wheel>::of::<SpikedWheel>()).unwrap();
        });
    });
    let tanker = objects.create::<Tanker>();
    let front = &objects[inner::<SpikedWheel>(&objects, tanker, "Front")];
    assert_eq!((front.spikes, front.grip), (12, 5.0));
}

#[test]
fn it_does_not_get_an_edit_that_was_undone() {
    let mut objects = same_early_or_late(|objects| {
        let cdo = objects.cdo::<Truck>();
        let step = |objects: &mut Objects| {
            cdo.edit_template(objects, |truck| {
                truck.speed = 4.0;
                truck.remove_subobject(truck.back)
            })
        };
        objects.transaction("Edit", step).unwrap();
        objects.undo().unwrap();
    });
    let tanker = objects.create::<Tanker>();
    assert_eq!((objects[tanker].speed, names_in(&objects, tanker).len()), (0.0, 3));
}

#[derive(UClass, Default)]
#[uclass(package = "late_classes", post_construct)]
struct Tractor {
    #[base]
    part: Part,
    gears: u32,
    seats: u32,
}

#[test]
fn an_edit_adds_its_properties_to_the_post_construct_link() {
    for is_early in [true, false] {
        let mut objects = store();
        if is_early {
            objects.create::<Tractor>();
        }
        edit_cdo::<Part>(&mut objects, |part| part.colour = 8);
        edit_cdo::<Tractor>(&mut objects, |tractor| tractor.gears = 5);
        let tractor = objects.create::<Tractor>();
        assert_eq!((objects[tractor].colour, objects[tractor].gears), (8, 5));
        let link = objects.post_construct_link(Class::of::<Tractor>()).unwrap();
        assert_eq!(link.iter().map(|it| it.name()).collect::<Vec<_>>(), ["gears", "colour"]);
    }
}
