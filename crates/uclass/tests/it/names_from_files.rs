//! The names in a file go with its objects, and a subobject that a hook makes is loaded once.

use uclass::MemoryFiles;
use uclass::prelude::*;

fn store(files: &MemoryFiles) -> Box<Objects> {
    let mut objects = Objects::new();
    objects.set_file_source(files.clone());
    objects
}

#[test]
fn loads_saves_refusals_and_look_ups_leave_no_name_behind() {
    let files = MemoryFiles::new();
    let good = "format = 1\ntemplates.FiledModel.class = 'Actor'\n\
        objects.FiledGuest = { template = 'FiledModel', aliases = ['FiledAlias'] }";
    let bad = "format = 1\nobjects.FiledRefused = { class = 'Actor', values.owner.ref = 'FiledNobody', values.tags = 1 }";
    files.insert("good.toml", good);
    files.insert("bad.toml", bad);
    let mut objects = store(&files);
    let world = World::create(&mut objects);
    let level = world.load_level(&mut objects, "good.toml").unwrap().root();
    objects.save_file(level, "copy.ucb").unwrap();
    world.spawn_with(&mut objects, SpawnParams::<Actor>::new().name("FiledSpawn")).unwrap();
    assert!(objects.load_file("bad.toml").is_err());
    assert!(objects.load_object::<Object>("good.toml#FiledMissing").is_err());
    assert!(!Name::is_known("FiledMissing") && Name::is_known("FiledGuest"));
    drop(objects);
    for name in ["Model", "Guest", "Alias", "Refused", "Nobody", "Spawn"] {
        assert!(!Name::is_known(&format!("Filed{name}")), "{name}");
    }
}

#[test]
fn a_refused_load_or_reload_keeps_none_of_the_names_among_its_values() {
    let file = |round: &str, fault: &str| {
        format!(
            "format = 1\ntemplates.Model = {{ class = 'Actor', values.tags = ['{round}InTemplate'] }}\n\
             objects.A = {{ template = 'Model' }}\n\
             objects.B = {{ class = 'Actor', values.tags = ['{round}InObject', 'None'] }}\n{fault}"
        )
    };
    let known = |round: &str| {
        ["InTemplate", "InObject"].map(|end| Name::is_known(&format!("{round}{end}")))
    };
    let fault = "objects.C = { class = 'Actor', values.tags = 1 }";
    let files = MemoryFiles::new();
    let mut objects = store(&files);
    files.insert("tags.toml", file("Refused", fault));
    assert!(objects.load_file("tags.toml").is_err());
    assert_eq!(known("Refused"), [false; 2]);

    files.insert("tags.toml", file("Taken", ""));
    let root = objects.load_file("tags.toml").unwrap().root();
    files.insert("tags.toml", file("Reloaded", fault));
    assert!(objects.reload_file("tags.toml").is_err());
    assert_eq!((known("Taken"), known("Reloaded")), ([true; 2], [false; 2]));
    let tag = |name| objects[objects.find_subobject::<Actor>(root, name).unwrap()].tags[0];
    assert_eq!([tag("A"), tag("B")], ["TakenInTemplate", "TakenInObject"]);
}

#[derive(UClass, Default)]
struct Antler {
    tines: u32,
}

#[derive(UClass, Default)]
#[uclass(overrides(ObjectHooks))]
struct Stag {
    left: Obj<Antler>,
    #[uproperty(skip)]
    right: Obj<Antler>,
}

#[uoverride]
impl ObjectHooks for Stag {
    fn post_init_properties(this: &mut This<Self>) {
        let new = NewObject::<Antler>::new().subobject_of(this.handle());
        this.left = this.objects_mut().create_with(new.clone()).unwrap();
        this.right = this.objects_mut().create_with(new).unwrap();
    }
}

#[test]
fn a_load_finds_the_subobjects_that_a_hook_makes_whatever_their_numbers() {
    for file in ["herd.toml", "herd.ucb"] {
        let files = MemoryFiles::new();
        let mut objects = store(&files);
        objects.create_batch(NewObject::<Antler>::new(), 9).unwrap();
        let root = objects.create::<Object>();
        let new = NewObject::<Stag>::new().subobject_of(root).name("Stag");
        let stag = objects.create_with(new).unwrap();
        let Stag { left, right } = objects[stag];
        (objects[left].tines, objects[right].tines) = (3, 4);
        objects.save_file(root, file).unwrap();
        for earlier in [0, 8, 9, 10, 40] {
            let mut objects = store(&files);
            objects.create_batch(NewObject::<Antler>::new(), earlier).unwrap();
            let root = objects.load_file(file).unwrap().root();
            let stag = objects.find_subobject::<Stag>(root, "Stag").unwrap();
            let Stag { left, right } = objects[stag];
            assert_eq!((objects[left].tines, objects[right].tines), (3, 4));
            assert_eq!(objects.subobjects(stag).count(), 2);
            assert_eq!(objects.name(left).unwrap(), "Antler_9");
            objects.save_file(root, file).unwrap();
        }
    }
}
