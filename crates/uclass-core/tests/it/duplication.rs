//! Copies of live objects.

use uclass_core::prelude::*;

use crate::fixture::*;

#[derive(UClass, Default)]
#[uclass(package = "duplication")]
struct Guard {
    health: u32,
    partner: Obj<Guard>,
    torch: Obj,
    #[uproperty(duplicate_transient)]
    badge: u32,
    #[uproperty(duplicate_transient)]
    holding: Obj,
}

impl Construct for Guard {
    fn construct(&mut self, init: &mut ObjectInitializer<Self>) {
        self.holding = init.create_default_subobject("Spear");
    }
}

#[derive(UClass, Default)]
#[uclass(package = "duplication", overrides(ObjectHooks))]
struct Diary {
    pages: u32,
    #[uproperty(transient)]
    openings: u32,
}

fn note(diary: &This<Diary>, hook: &str) {
    log(format!("{hook} {} {}", name_of(diary.objects(), diary.handle()), diary.pages));
}

#[uoverride]
impl ObjectHooks for Diary {
    fn post_init_properties(this: &mut This<Self>) {
        note(this, "init");
        this.pages = 100;
        this.openings += 1;
    }

    fn post_duplicate(this: &mut This<Self>) {
        note(this, "duplicate");
    }

    fn post_load_subobjects(this: &mut This<Self>) {
        note(this, "subobjects");
    }

    fn post_load(this: &mut This<Self>) {
        note(this, "load");
    }
}

/// A diary of 7 pages with one of 3 inside, and an empty log.
fn diary(objects: &mut Objects) -> Obj<Diary> {
    let diary = objects.create::<Diary>();
    let insert = add::<Diary>(objects, diary, "Insert");
    (objects[diary].pages, objects[insert].pages) = (7, 3);
    take_log();
    diary
}

/// A guard whose archetype has the badge 5, and which holds a torch and the badge 99.
fn guard(objects: &mut Objects) -> Obj<Guard> {
    let model = objects.create::<Guard>();
    objects[model].badge = 5;
    let template = template_of(objects, model);
    let guard = instance_of(objects, template);
    let torch = add_loose(objects, guard, "Torch");
    let fields = &mut objects[guard];
    (fields.health, fields.badge, fields.holding) = (7, 99, torch);
    guard
}

#[test]
fn a_duplicate_has_its_sources_archetype_values_and_added_subobjects() {
    let mut objects = store();
    let guard = guard(&mut objects);
    objects[guard].torch = objects[guard].holding;
    let twin = objects.duplicate(guard).unwrap();
    assert_eq!(objects.archetype(twin), objects.archetype(guard));
    assert_eq!(names_in(&objects, twin), ["Spear", "Torch"]);
    assert_eq!(objects.outer(objects[twin].torch), Some(twin.upcast()));
    assert_eq!(objects[twin].health, 7);
    let archetypes = |outer| objects.subobjects(outer).map(|inner| objects.archetype(inner));
    assert!(archetypes(twin).eq(archetypes(guard)));
}

#[test]
fn duplicate_transient_takes_the_archetypes_value_in_any_copy_of_a_live_object() {
    let mut objects = store();
    let guard = guard(&mut objects);
    for copy in [objects.duplicate(guard).unwrap(), instance_of(&mut objects, guard)] {
        assert_eq!(objects[copy].badge, 5);
        assert_eq!(Some(objects[copy].holding), objects.find_subobject(copy, "Spear"));
        assert_eq!(names_in(&objects, copy), ["Spear"]);
    }
    assert_eq!(objects[guard].badge, 99);
}

#[test]
fn a_duplicate_gets_post_duplicate_then_post_load_and_keeps_its_sources_values() {
    let mut objects = store();
    let diary = diary(&mut objects);
    let twin = objects.duplicate(diary).unwrap();
    let expected = [
        "init Insert 3",
        "init Diary_1 7",
        "duplicate Insert 3",
        "duplicate Diary_1 7",
        "subobjects Insert 3",
        "load Insert 3",
        "subobjects Diary_1 7",
        "load Diary_1 7",
    ];
    assert_eq!(take_log(), expected);
    assert_eq!((objects[twin].pages, objects[twin].openings), (7, 2));
}

#[test]
fn a_live_template_is_copied_like_a_duplicate_without_those_hooks() {
    let mut objects = store();
    let diary = diary(&mut objects);
    let copy = instance_of(&mut objects, diary);
    assert_eq!(take_log(), ["init Insert 3", "init Diary_1 7"]);
    assert_eq!((objects[copy].pages, objects[copy].openings), (7, 2));
    assert_eq!(objects.archetype(copy), objects.archetype(diary));
}

#[test]
fn a_live_template_stays_live_and_is_copied_as_it_is_each_time() {
    let mut objects = store();
    let guard = objects.create::<Guard>();
    for health in 1..4 {
        objects[guard].health = health;
        add::<Object>(&mut objects, guard, &format!("Medal{health}"));
        let copy = instance_of(&mut objects, guard);
        assert_eq!(objects[copy].health, health);
        assert_eq!(names_in(&objects, copy), names_in(&objects, guard));
    }
    assert!(!objects.is_template(guard) && guard.destroy(&mut objects));
}

#[test]
fn objects_duplicated_together_refer_to_each_others_copies() {
    let mut objects = store();
    let [a, b] = [(); 2].map(|()| objects.create::<Guard>());
    (objects[a].partner, objects[b].partner) = (b, a);
    objects[a].torch = add_loose(&mut objects, b, "Torch");

    let copies = objects.duplicate_all(&[b, a]).unwrap();
    assert_eq!([objects[copies[0]].partner, objects[copies[1]].partner], [copies[1], copies[0]]);
    assert_eq!(objects.outer(objects[copies[1]].torch), Some(copies[0].upcast()));
    let alone = objects.duplicate(a).unwrap();
    assert_eq!((objects[alone].partner, objects[alone].torch), (b, objects[a].torch));
}

#[test]
fn a_source_that_is_repeated_or_inside_another_is_copied_once() {
    let mut objects = store();
    let outer = objects.create::<Object>();
    let inner = add_loose::<Object>(&mut objects, outer, "Inner");
    let copies = objects.duplicate_all(&[inner, outer, outer]).unwrap();
    assert_eq!((objects.outer(copies[0]), copies[1]), (Some(copies[2]), copies[2]));
    assert_eq!(objects.len(), 4);
    assert_eq!(objects.duplicate_all::<Object>(&[]), Ok(vec![]));
}

#[test]
fn a_duplicate_keeps_its_name_where_that_is_free() {
    let mut objects = store();
    let [home, away] = [(); 2].map(|()| objects.create::<Object>());
    let key = add::<Object>(&mut objects, home, "Key");
    let copies = [
        objects.duplicate(key).unwrap(),
        objects.duplicate_into(&[key], away).unwrap()[0],
        objects.duplicate_into(&[key], NO_OUTER).unwrap()[0],
        objects.duplicate_into(&[key], key).unwrap()[0],
    ];
    assert_eq!(
        copies.map(|copy| objects.path(copy).unwrap()),
        ["Object_0/Key_0", "Object_1/Key", "Key", "Object_0/Key/Key"]
    );
    assert_eq!(copies.map(|copy| objects.is_owned(copy)), [true, true, false, true]);
}

#[test]
fn a_transient_object_is_left_out_of_a_duplicate_with_all_inside_it() {
    let mut objects = store();
    let guard = objects.create::<Guard>();
    let new = NewObject::<Guard>::new().subobject_of(guard).name("Ghost").transient();
    let ghost = objects.create_with(new).unwrap();
    (objects[guard].partner, objects[guard].torch) = (ghost, objects[ghost].holding);
    let twin = objects.duplicate(guard).unwrap();
    assert_eq!(names_in(&objects, twin), ["Spear"]);
    assert!(objects[twin].partner.is_null() && objects[twin].torch.is_null());
}

#[test]
fn a_transient_default_subobject_is_instanced_but_not_duplicated() {
    #[derive(UClass, Default)]
    #[uclass(package = "duplication")]
    struct Lamp(Obj);

    impl Construct for Lamp {
        fn construct(&mut self, init: &mut ObjectInitializer<Self>) {
            self.0 = init.create_default_subobject("Glow");
            init.set_transient(self.0);
        }
    }

    let mut objects = store();
    let lamp = objects.create::<Lamp>();
    assert!(objects.is_transient(objects[lamp].0) && !objects.is_transient(lamp));
    let twin = objects.duplicate(lamp).unwrap();
    assert!(objects[twin].0.is_null() && names_in(&objects, twin).is_empty());
}

#[test]
fn one_source_that_cannot_be_duplicated_refuses_them_all() {
    let mut objects = store();
    let [good, gone] = [(); 2].map(|()| objects.create::<Guard>());
    let ghost = objects.create_with(NewObject::<Guard>::new().name("Ghost").transient()).unwrap();
    let cdo = objects.cdo::<Guard>();
    gone.destroy(&mut objects);
    let before = objects.len();

    let mut beside = |bad| refusal(objects.duplicate_all(&[good, bad]));
    assert_eq!(beside(gone), stale_text("Guard"));
    assert_eq!(beside(Obj::null()), "the `Guard` handle is null");
    assert_eq!(beside(ghost), "cannot duplicate `Ghost`: it is transient");
    assert_eq!(
        beside(cdo),
        "cannot duplicate `Default__Guard`: it is a template; use `create_template`"
    );
    assert_eq!(refusal(objects.duplicate_into(&[good], gone)), stale_text("Object"));
    assert_eq!(
        refusal(objects.duplicate_into(&[good], cdo)),
        "`Default__Guard` is a template: change it inside `edit_template`"
    );
    assert_eq!(
        refusal(objects.create_with(NewObject::<Guard>::new().template(ghost))),
        "cannot copy `Ghost`: it is transient"
    );
    assert_eq!(objects.len(), before);
}
