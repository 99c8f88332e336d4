//! Reloads that replace or rename what is in play, and levels whose attachments are wrong.

use uclass::prelude::*;
use uclass::{ClassDefinition, FileSource, MemoryFiles};

#[derive(UClass, Default)]
#[uclass(package = "moor")]
struct Colt {
    #[base]
    actor: Actor,
}

impl Construct for Colt {
    fn construct(&mut self, init: &mut ObjectInitializer<Self>) {
        init.create_default_subobject::<SceneComponent>("Saddle");
    }
}

#[derive(UClass, Default)]
#[uclass(package = "moor")]
struct Cart {
    #[base]
    actor: Actor,
}

impl Construct for Cart {
    fn construct(&mut self, init: &mut ObjectInitializer<Self>) {
        init.create_default_subobject::<SceneComponent>("Axle");
    }
}

const RIDES: &str = "format = 1
[classes.Ride]
parent = 'Colt'
properties.fare = { type = 'i32', default = 1 }
[templates.Dear]
class = 'Ride'
values.fare = 5
[templates.Dearer]
template = 'Dear'
";

const FAIR: &str = "format = 1
imports = ['rides.toml']
objects.First.template = 'Dearer'
objects.First.subobjects.Saddle.values.relative_transform.location = [3, 0, 0]
";

fn fair() -> (MemoryFiles, Box<Objects>, Obj<World>, Obj<Level>) {
    let (files, (mut objects, world)) = (MemoryFiles::new(), World::for_test());
    files.insert("rides.toml", RIDES);
    files.insert("fair.toml", FAIR);
    objects.register::<Colt>().unwrap();
    objects.register::<Cart>().unwrap();
    objects.set_file_source(files.clone());
    let level = world.load_level(&mut objects, "fair.toml").unwrap().root();
    (files, objects, world, level)
}

#[test]
fn a_reload_gives_a_new_native_parent_to_a_class_that_has_templates_in_its_file() {
    let (files, mut objects, _, level) = fair();
    files.insert("rides.toml", RIDES.replace("Colt", "Cart").replace('5', "6"));
    objects.reload_file("rides.toml").unwrap();

    let first = objects.find_subobject::<Cart>(level, "First").unwrap();
    let dearer = objects.load_object::<Cart>("rides.toml#Dearer").unwrap();
    assert_eq!(objects.archetype(first), Some(dearer.upcast()));
    assert_eq!(objects.get_property::<i32>(first, "fare"), Ok(6));
    assert_eq!(first.actor_transform(&objects).unwrap().location, [3.0, 0.0, 0.0]);
}

#[test]
fn a_replaced_template_stays_in_its_file_through_undo_and_redo() {
    let files = MemoryFiles::new();
    files.insert("rides.toml", RIDES);
    let mut objects = Objects::new();
    objects.register::<Colt>().unwrap();
    objects.set_file_source(files.clone());
    objects.load_file("rides.toml").unwrap();
    let check = |objects: &mut Objects| {
        objects.collect_garbage();
        let dear: Obj = objects.find("Dear").unwrap();
        assert!(objects.file_of(dear).is_some_and(|it| it == "rides.toml"));
        assert_eq!(objects.load_object::<Object>("rides.toml#Dear").unwrap(), dear);
        objects.save_with(Save::to("rides.toml")).unwrap();
        let text = String::from_utf8(files.read("rides.toml").unwrap()).unwrap();
        assert!(text.contains("[templates.Dearer]"), "{text}");
    };
    let cart = ClassDefinition::<Cart>::new("game.Ride", Class::of::<Cart>());
    let failed = objects.transaction("Reparent", |objects| {
        objects.redefine_class(cart, |_| Ok(())).unwrap();
        Err::<(), _>("changed my mind")
    });
    assert!(failed.is_err());
    check(&mut objects);
    let cart = ClassDefinition::<Cart>::new("game.Ride", Class::of::<Cart>());
    objects.transaction("Reparent", |it| it.redefine_class(cart, |_| Ok(()))).unwrap();
    check(&mut objects);
    objects.undo().unwrap();
    check(&mut objects);
    objects.redo().unwrap();
    objects.clear_history();
    check(&mut objects);
}

#[test]
fn a_reload_that_gave_playing_actors_a_component_can_be_undone_and_redone() {
    let (files, mut objects, _, level) = fair();
    let first = objects.find_subobject::<Colt>(level, "First").unwrap();
    objects.transaction("Raise fare", |it| it.set_property(first, "fare", 9)).unwrap();
    let bell = "subobjects.Bell.class = 'SceneComponent'\nproperties";
    files.insert("rides.toml", RIDES.replace("properties", bell));
    objects.reload_file("rides.toml").unwrap();
    for (travel, count) in [Objects::undo, Objects::redo, Objects::undo].into_iter().zip([1, 2, 1])
    {
        travel(&mut objects).unwrap().unwrap();
        assert_eq!(first.components::<Component>(&objects).len(), count);
        assert_eq!(objects.get_property::<i32>(first, "fare"), Ok(9));
    }
}

#[test]
fn a_class_that_a_reload_renames_is_followed_by_all_that_is_made_from_it() {
    let (files, mut objects, _, level) = fair();
    files.insert(
        "more.toml",
        "format = 1\nimports = ['rides.toml']\nclasses.Gallop.parent = 'Ride'",
    );
    objects.load_file("more.toml").unwrap();
    let [ride, gallop] = ["Ride", "Gallop"].map(|name| objects.find_class(name).unwrap());
    let [plain, derived] = [ride, gallop].map(|class| {
        objects.create_with(NewObject::new().class(class).subobject_of(level)).unwrap()
    });
    objects.transaction("Tip", |objects| objects.set_property(derived, "fare", 3)).unwrap();
    let renamed = RIDES.replace("Ride", "Trip").replace("parent", "aliases = ['Ride']\nparent");
    for fare in [8, 9] {
        files.insert("rides.toml", renamed.replace("default = 1", &format!("default = {fare}")));
        assert!(objects.reload_file("rides.toml").unwrap().warnings().is_empty());
        let trip = objects.find_class("game.Trip").unwrap();
        let late = objects.create_with(NewObject::new().class(ride)).unwrap();
        let first: Obj = objects.find_subobject(level, "First").unwrap();
        assert_eq!([plain, late, first].map(|object| objects.class_of(object)), [Some(trip); 3]);
        let fares = [plain, derived, first].map(|object| objects.get_property(object, "fare"));
        assert_eq!(fares, [Ok(fare), Ok(3), Ok(5)]);
        assert_eq!(gallop.info(&objects).unwrap().parent(), Some(trip));
        assert_eq!(objects.path(objects.archetype(plain).unwrap()).unwrap(), "Default__Trip");
        late.destroy(&mut objects);
    }
    objects.undo().unwrap();
    objects.undo().unwrap();
    assert_eq!((objects.class_of(plain), objects.get_property(plain, "fare")), (Some(ride), Ok(1)));
    let saved = objects.to_document(Save::to("rides.toml")).unwrap();
    assert_eq!(Vec::from_iter(saved.classes.iter().map(|class| &*class.name)), ["Ride"]);
}

#[test]
fn a_level_whose_attachments_form_a_cycle_is_refused() {
    let (files, mut objects, world, _) = fair();
    let chain = |last: &str| {
        let on = |at: usize, parent: &str| {
            let values =
                format!("subobjects.Saddle.values.attach_parent = {{ ref = '{parent}/Saddle' }}");
            format!("objects.P{at} = {{ class = 'Colt', {values} }}\n")
        };
        let links: String = (0..20).map(|at| on(at, &format!("P{}", at + 1))).collect();
        format!("format = 1\nobjects.End.class = 'Colt'\n{links}{}", on(20, last))
    };
    files.insert("ring.toml", chain("P19"));
    let refusal = world.load_level(&mut objects, "ring.toml").unwrap_err().to_string();
    let cycle = "form a cycle: `ring/P19/Saddle` on `ring/P20/Saddle` on `ring/P19/Saddle`";
    assert!(refusal.contains(cycle), "{refusal}");
    let ring = objects.load_with(Load::file("ring.toml").level()).unwrap().root();
    assert!(world.travel(&mut objects, ring, &[]).is_err());
    assert_eq!(world.actors::<Actor>(&objects).len(), 1);

    files.insert("train.toml", chain("End"));
    world.load_level(&mut objects, "train.toml").unwrap();
}
