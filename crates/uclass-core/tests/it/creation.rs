//! Creating objects: parameters, refusals, the order of hooks, and batches.

use uclass_core::prelude::*;
use uclass_core::{Error, MAX_CALL_DEPTH};

use crate::fixture::*;

#[derive(UClass, Default)]
#[uclass(package = "creation", overrides(ObjectHooks))]
struct Part {
    mass: u32,
    root: Obj<Part>,
    explodes: bool,
}

#[uoverride]
impl ObjectHooks for Part {
    fn post_init_properties(this: &mut This<Self>) {
        let path_of = |object| this.objects().path(object).unwrap_or_default();
        log(format!("init {} of {}", path_of(this.handle()), path_of(this.root)));
        assert!(!this.explodes, "boom");
    }
}

#[derive(UClass, Default)]
#[uclass(package = "creation")]
struct Arm {
    #[base]
    part: Part,
}

impl Construct for Arm {
    fn construct(&mut self, init: &mut ObjectInitializer<Self>) {
        init.create_default_subobject::<Part>("Hand");
    }
}

#[derive(UClass, Default)]
#[uclass(package = "creation")]
struct Robot {
    #[base]
    part: Part,
}

impl Construct for Robot {
    fn construct(&mut self, init: &mut ObjectInitializer<Self>) {
        init.create_default_subobject::<Arm>("Arm");
        init.create_default_subobject::<Part>("Head");
        (self.mass, self.root) = (50, init.handle().upcast());
        for path in ["Arm", "Arm/Hand", "Head"] {
            let part = init.subobject::<Part>(path);
            init[part].root = self.root;
        }
    }
}

#[derive(UClass, Default)]
#[uclass(package = "creation", abstract)]
struct Machine;

#[derive(UClass, Default)]
#[uclass(package = "creation")]
struct Lever {
    #[base]
    machine: Machine,
}

/// The error of a request, which both forms of creation must give without leaving a trace.
#[track_caller]
fn refused<T: UClass>(objects: &mut Objects, new: NewObject<T>) -> String {
    let before = objects.len();
    take_log();
    let error = refusal(objects.create_with(new.clone()));
    assert_eq!(refusal(objects.create_batch(new, 3)), error);
    assert_eq!((objects.len(), take_log()), (before, vec![]));
    error
}

#[test]
fn creation_takes_a_class_an_outer_a_name_and_a_template() {
    let mut objects = store();
    let (hangar, model) = (objects.create::<Object>(), objects.create::<Robot>());
    objects[model].mass = 70;
    let template = template_of(&mut objects, model);
    let new = NewObject::<Part>::new().class(Class::of::<Robot>()).outer(hangar).name("Marvin");
    let robot = objects.create_with(new.template(template)).unwrap();

    assert_eq!(objects.class_of(robot), Some(Class::of::<Robot>()));
    assert_eq!(objects.outer(robot), Some(hangar));
    assert_eq!(objects.archetype(robot), Some(template.upcast()));
    assert_eq!(objects.path(robot).unwrap(), "Object_0/Marvin");
    assert_eq!(names_in(&objects, robot), ["Arm", "Head"]);
    assert_eq!(objects[robot].mass, 70);
    assert!(!objects.is_template(robot) && !objects.is_owned(robot));
}

#[test]
fn the_template_is_the_default_object_unless_one_is_given() {
    let mut objects = store();
    let robot = objects.create::<Robot>();
    assert_eq!(objects.archetype(robot), Some(objects.cdo::<Robot>().upcast()));
    assert_eq!((objects[robot].mass, objects.outer(robot), objects.len()), (50, None, 4));
}

#[test]
fn a_template_decides_the_class() {
    let mut objects = store();
    let cdo = objects.cdo::<Robot>();
    let part = objects.create_with(NewObject::<Part>::new().template(cdo)).unwrap();
    assert_eq!(objects.class_of(part), Some(Class::of::<Robot>()));
}

#[test]
fn an_abstract_class_is_refused_and_its_subclass_is_not() {
    let mut objects = store();
    let error = "class `Machine` is abstract: create one of its subclasses";
    assert_eq!(refused(&mut objects, NewObject::<Machine>::new()), error);
    let template = objects.create_template(NewObject::<Machine>::new()).unwrap();
    assert_eq!(refused(&mut objects, NewObject::<Machine>::new().template(template)), error);
    assert_eq!(panic_of(|| objects.create::<Machine>()), error);
    assert!(objects.create::<Lever>().is_valid(&objects));
}

#[test]
fn a_null_class_is_refused() {
    let new = NewObject::<Part>::new().class(Class::null());
    assert_eq!(refused(&mut store(), new.clone()), "the class is null");
    let mut objects = store();
    let cdo = objects.cdo::<Part>();
    assert_eq!(refused(&mut objects, new.template(cdo)), "the class is null");
}

#[test]
fn a_template_of_another_class_is_refused() {
    let mut objects = store();
    let arm = objects.cdo::<Arm>();
    for (class, name) in [(Class::of::<Robot>(), "Robot"), (Class::of::<Part>(), "Part")] {
        let error = refused(&mut objects, NewObject::<Part>::new().class(class).template(arm));
        assert_eq!(error, format!("expected class `{name}`, found `Arm`"));
    }
}

#[test]
fn a_stale_or_null_outer_or_template_is_refused() {
    let mut objects = store();
    let gone = objects.create::<Arm>();
    gone.destroy(&mut objects);
    let foreign = store().create::<Arm>();
    let new = NewObject::<Part>::new;
    for handle in [gone, foreign] {
        assert_eq!(refused(&mut objects, new().outer(handle)), stale_text("Arm"));
        assert_eq!(refused(&mut objects, new().template(handle)), stale_text("Arm"));
    }
    let null = Obj::<Arm>::null();
    assert_eq!(refused(&mut objects, new().subobject_of(null)), "the `Arm` handle is null");
    assert_eq!(refused(&mut objects, new().template(null)), "the `Arm` handle is null");
}

#[test]
fn a_taken_name_is_refused_and_uses_up_no_number() {
    let mut objects = store();
    let robot = objects.create::<Robot>();
    let new = NewObject::<Robot>::new;
    assert_eq!(
        refused(&mut objects, new().outer(robot).name("Head")),
        "the name `Head` is taken in `Robot_0`"
    );
    assert_eq!(
        refused(&mut objects, new().name("Robot_0")),
        "the name `Robot_0` is taken at the top level"
    );
    let next = objects.create::<Robot>();
    assert_eq!(name_of(&objects, next), "Robot_1");
}

#[test]
fn nothing_is_created_inside_a_template_and_no_template_inside_anything() {
    let mut objects = store();
    let (cdo, robot) = (objects.cdo::<Robot>(), objects.create::<Robot>());
    assert_eq!(
        refused(&mut objects, NewObject::<Part>::new().outer(cdo)),
        "`Default__Robot` is a template: change it inside `edit_template`"
    );
    assert_eq!(
        refusal(objects.create_template(NewObject::<Part>::new().outer(robot))),
        "cannot put a template in `Robot_0`: templates stay at the top level"
    );
    assert_eq!([names_in(&objects, cdo), names_in(&objects, robot)], [["Arm", "Head"]; 2]);
}

#[test]
fn hooks_run_inner_first_on_a_redirected_tree_and_then_observers() {
    let mut objects = store();
    objects.on_post_init_instance::<Part>(|objects, it| {
        log(format!("part {}", name_of(objects, it)));
    });
    objects.on_post_init_instance::<Arm>(|objects, it| {
        log(format!("arm {}", name_of(objects, it)));
    });
    let expected = [
        "init R/Arm/Hand of R",
        "init R/Arm of R",
        "init R/Head of R",
        "init R of R",
        "part Hand",
        "part Arm",
        "arm Arm",
        "part Head",
        "part R",
    ];
    let live = objects.create::<Robot>();
    let new = NewObject::<Robot>::new().name("R");
    for new in [new.clone(), new.clone().transients_from_cdo(), new.template(live)] {
        take_log();
        objects.create_with(new).unwrap().destroy(&mut objects);
        assert_eq!(take_log(), expected);
    }
}

#[test]
fn an_observer_added_late_hears_of_a_class_without_hooks() {
    let mut objects = store();
    objects.create::<Lever>();
    objects.on_post_init_instance::<Machine>(|objects, it| log(name_of(objects, it)));
    objects.create::<Lever>();
    objects.create::<Object>();
    assert_eq!(take_log(), ["Lever_1"]);
}

#[test]
fn templates_get_no_hooks_and_no_observers() {
    let mut objects = store();
    objects.on_post_init_instance::<Object>(|_, _| log("observed"));
    let cdo = objects.cdo::<Robot>();
    let archetype = template_of(&mut objects, cdo);
    let derived = template_of(&mut objects, archetype);
    assert_eq!(take_log(), [""; 0]);
    assert_eq!(objects.archetype(derived), Some(archetype.upcast()));
    assert!(objects.subobjects(derived).all(|inner| objects.is_template(inner)));
}

#[test]
fn a_hook_that_panics_removes_the_whole_new_tree() {
    let mut objects = store();
    let model = objects.create::<Robot>();
    let head = objects.find::<Part>("Robot_0/Head").unwrap();
    objects[head].explodes = true;
    let template = template_of(&mut objects, model);
    let before = objects.dump(model);

    let new = NewObject::<Robot>::new().subobject_of(model);
    let named = new.clone().name("Spare");
    assert_eq!(panic_of(|| objects.create_with(named.clone().template(template))), "boom");
    assert_eq!(panic_of(|| objects.create_batch(new.template(template), 3)), "boom");
    assert_eq!(panic_of(|| objects.duplicate(model)), "boom");
    assert_eq!((objects.dump(model), objects.len()), (before, 4));
    assert!(objects.create_with(named).is_ok());
}

#[test]
fn a_collection_inside_a_hook_spares_the_objects_being_created() {
    let mut objects = store();
    objects.on_post_init_instance::<Part>(|objects, _| {
        objects.collect_garbage();
    });
    let robots = objects.create_batch(NewObject::<Robot>::new(), 3).unwrap();
    assert!(robots.iter().all(|robot| robot.is_valid(&objects)));
    assert_eq!(objects.len(), 12);
}

#[test]
fn creation_nested_too_deep_is_an_error() {
    let mut objects = store();
    objects.on_post_init_instance::<Lever>(|objects, _| {
        if let Err(error) = objects.create_with(NewObject::<Lever>::new()) {
            assert_eq!(error, Error::TooDeep);
            log(error.to_string());
        }
    });
    objects.create::<Lever>();
    assert_eq!(take_log(), [format!("hooks are nested more than {MAX_CALL_DEPTH} deep")]);
    assert_eq!(objects.len(), MAX_CALL_DEPTH);
}

#[test]
fn a_batch_equals_the_same_objects_made_one_by_one() {
    let (mut batched, mut single) = (store(), store());
    let batch = batched.create_batch(NewObject::<Robot>::new(), 1500).unwrap();
    let batch_log = take_log();
    assert_eq!(batch.len(), 1500);
    for robot in batch {
        let twin = single.create::<Robot>();
        assert_eq!(batched.dump(robot), single.dump(twin));
    }
    assert_eq!(batch_log, take_log());
}

#[test]
fn a_batch_is_complete_before_its_first_hook() {
    let mut objects = store();
    objects.on_post_init_instance::<Lever>(|objects, _| log(objects.len().to_string()));
    objects.create_batch(NewObject::<Lever>::new(), 3).unwrap();
    assert_eq!(take_log(), ["3"; 3]);
}

#[test]
fn a_batch_cannot_share_one_exact_name() {
    let mut objects = store();
    let new = NewObject::<Lever>::new;
    assert_eq!(
        refusal(objects.create_batch(new().name("Brake"), 2)),
        "the name `Brake` is taken at the top level"
    );
    assert_eq!(objects.create_batch(new().name("Brake"), 0), Ok(vec![]));
    let batch = objects.create_batch(new().unique_name("Brake"), 3).unwrap();
    let names: Vec<_> = batch.iter().map(|&it| name_of(&objects, it)).collect();
    assert_eq!(names, ["Brake", "Brake_0", "Brake_1"]);
}

#[test]
fn a_batch_inside_its_own_live_source_copies_the_source_as_it_was() {
    let mut objects = store();
    let arm = objects.create::<Arm>();
    let new = NewObject::<Arm>::new().template(arm).subobject_of(arm);
    for copy in objects.create_batch(new, 3).unwrap() {
        assert_eq!(names_in(&objects, copy), ["Hand"]);
    }
    assert_eq!(names_in(&objects, arm), ["Hand", "Arm_1", "Arm_2", "Arm_3"]);
}

#[test]
fn a_batch_too_large_for_any_store_is_refused() {
    let mut objects = store();
    for count in [usize::MAX, 1 << 30] {
        assert_eq!(
            refusal(objects.create_batch(NewObject::<Robot>::new(), count)),
            format!("cannot create {count} instances: a store holds at most 4294967295 objects")
        );
    }
    assert!(objects.is_empty());
}
