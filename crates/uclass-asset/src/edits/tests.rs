//! Taking edits from one store and applying them to another, with no save game around them.

use uclass_core::prelude::*;
use uclass_core::{ClassDefinition, Error, PropertyDefinition, Value};

use super::{Edits, take};
use crate::{Data, FileExt, MemoryFiles, Reference};

#[derive(Property, Clone, Debug, Default, PartialEq)]
struct Size {
    width: u32,
    height: u32,
}

#[derive(UClass, Default)]
#[uclass(package = "edits")]
struct Wheel {
    spokes: u32,
}

#[derive(UClass, Default)]
#[uclass(package = "edits")]
struct Cart {
    speed: u32,
    size: Size,
    front: Obj,
}

impl Construct for Cart {
    fn construct(&mut self, init: &mut ObjectInitializer<Self>) {
        self.speed = 1;
        let front = init.create_default_subobject::<Wheel>("Front");
        init[front].spokes = 8;
        self.front = front.upcast();
        init.create_default_subobject::<Wheel>("Back");
    }
}

#[derive(UClass, Default)]
#[uclass(package = "edits")]
struct Wagon {
    #[base]
    cart: Cart,
}

const KIT: &str = "format = 1
    [classes.Coach]
    parent = 'Wagon'
    properties.seats = { type = 'u32', default = 4 }
    subobjects.Spare = { class = 'Wheel', values.spokes = 3 }
    [templates.Mail]
    class = 'Coach'
    values.speed = 5
    subobjects.Back.values.spokes = 2
    subobjects.Horn.class = 'Object'";

fn store(kit: &str) -> Box<Objects> {
    let (mut objects, files) = (Objects::new(), MemoryFiles::new());
    files.insert("kit.toml", kit);
    objects.set_file_source(files);
    assert_eq!(objects.load_file("kit.toml").unwrap().warnings(), []);
    let class = ClassDefinition::<Cart>::new("edits.Barrow", Class::of::<Cart>());
    objects
        .define_class(class.property(PropertyDefinition::new("load", 1_u32)), |_| Ok(()))
        .unwrap();
    objects
}

/// Each comes after what it is made from.
fn tops(objects: &mut Objects) -> [Obj; 5] {
    let [cart, wagon, coach, barrow] = ["Cart", "Wagon", "Coach", "Barrow"]
        .map(|name| objects.cdo_of(objects.find_class(name).unwrap()).unwrap());
    [cart, wagon, coach, barrow, objects.load_object("kit.toml#Mail").unwrap()]
}

/// All that an object which is made from each template now would have.
fn described(objects: &mut Objects) -> Vec<String> {
    let mut lines = Vec::new();
    let mut pending = Vec::from(tops(objects));
    while let Some(object) = pending.pop() {
        let class = objects.class_info_of(object).unwrap();
        let spell = |target| Reference::new(objects.path(target).unwrap_or_default());
        let value = |name| Data::from_view(objects.view(object, name).unwrap(), spell).unwrap();
        let values = Vec::from_iter(class.property_link().map(|it| value(it.name()).to_string()));
        let archetype = objects.path(objects.archetype(object).unwrap());
        lines.push(format!("{:?} of {archetype:?}: {values:?}", objects.path(object).unwrap()));
        pending.extend(objects.subobjects(object));
    }
    lines
}

fn saved(objects: &Objects) -> Data {
    take(objects, &mut |_| Err("it is in no file".into())).unwrap()
}

fn apply(objects: &mut Objects, saved: &Data) -> Result<Vec<String>, String> {
    let (edits, before) = (Edits::read(saved)?, described(objects));
    let foreseen = edits.check(objects, &|_, _| Obj::null());
    assert_eq!(described(objects), before);
    let outcome = edits.apply(objects, &|_, _| Obj::null());
    assert_eq!(outcome, foreseen);
    outcome
}

fn set(objects: &mut Objects, object: Obj, path: &str, number: u32) {
    objects.edit_value(object, path, &Value::Int(number.into())).unwrap();
}

/// Makes `count` edits. Those that do not fit are refused, as they would be in a game.
fn edit_at_random(objects: &mut Objects, seed: &mut u64, count: usize) {
    let mut below = |bound: usize| {
        *seed = seed.wrapping_mul(6364136223846793005).wrapping_add(1442695040888963407);
        (*seed >> 33) as usize % bound
    };
    for _ in 0..count {
        let top = tops(objects)[below(5)];
        let parts = Vec::from_iter(objects.subobjects(top));
        let part = parts.get(below(parts.len().max(1))).copied().unwrap_or_default();
        let (number, name) = (10 + below(1000) as u32, format!("P{}", below(1_000_000)));
        let kind = below(9);
        let _: Result<_, Error> = top.edit_template(objects, |edit| match kind {
            0 => edit.set_property(top, "speed", number),
            1 => edit.set_property(top, "size.height", number),
            2 => edit.set_property(part, "spokes", number),
            3 => edit.revert(top, "speed"),
            4 => edit.set_property(top, "front", part),
            5 => edit.add_subobject(NewObject::<Wheel>::new().name(&*name)).map(drop),
            6 => edit.remove_subobject(part),
            7 => edit.rename_subobject(part, &*name),
            _ => edit.reclass_subobject(part, Class::of::<Object>()).map(drop),
        });
    }
}

#[test]
fn a_quickload_and_a_new_process_get_the_saved_templates() {
    for first_seed in (0..60).chain([280]) {
        let (mut played, mut seed) = (store(KIT), first_seed);
        edit_at_random(&mut played, &mut seed, first_seed as usize % 6);
        let (save, expected) = (saved(&played), described(&mut played));
        // Its overrides keep the copies of parts that are removed.
        let new = NewObject::<Object>::new().template(tops(&mut played)[4]);
        let follower = played.create_with(new).unwrap();
        for part in Vec::from_iter(played.subobjects(follower)) {
            _ = played.set_property(part, "spokes", 77_u32);
        }
        edit_at_random(&mut played, &mut seed, 4);
        // The program makes its first two edits at the start of every run.
        let mut restarted = store(KIT);
        edit_at_random(&mut restarted, &mut first_seed.clone(), 2);
        for (run, mut objects) in [store(KIT), restarted, played].into_iter().enumerate() {
            let context = format!("seed {first_seed}, run {run}, {save}");
            assert_eq!(apply(&mut objects, &save), Ok(Vec::new()), "{context}");
            assert_eq!(described(&mut objects), expected, "{context}");
        }
    }
}

#[test]
fn only_what_was_edited_is_saved_and_the_rest_follows_a_patch() {
    let mut objects = store(KIT);
    let [cart, _, coach, _, mail] = tops(&mut objects);
    let spare = objects.find_subobject(coach, "Spare").unwrap();
    let edits = [
        (cart, "size.width", 6),
        (coach, "seats", 9),
        (spare, "spokes", 7),
        (mail, "size.height", 2),
    ];
    edits.into_iter().for_each(|(object, path, number)| set(&mut objects, object, path, number));
    let save = saved(&objects);
    let Data::Table(table) = &save else { unreachable!() };
    let expected = "{ \"kit.toml\" = { Mail = { values = { size = { height = 2 } } } } }";
    assert_eq!(table["templates"].to_string(), expected);
    assert_eq!(Edits::read(&save).unwrap().files(), ["kit.toml"]);

    let patched = KIT
        .replace("speed = 5", "speed = 50")
        .replace("Spare = {", "Extra = { aliases = ['Spare'],");
    let mut objects = store(&patched);
    assert_eq!(apply(&mut objects, &save), Ok(Vec::new()));
    let mail = tops(&mut objects)[4];
    let extra = objects.find_subobject::<Wheel>(mail, "Extra").unwrap();
    let values = ["speed", "size.width", "size.height", "seats"]
        .map(|it| objects.get_property::<u32>(mail, it).unwrap());
    assert_eq!((values, objects[extra].spokes), ([50, 6, 2, 9], 7));
}

#[test]
fn an_edit_that_is_there_already_keeps_the_objects_that_follow_it() {
    let mut objects = store(KIT);
    let new = NewObject::<Wheel>::new().name("Third");
    objects
        .cdo::<Cart>()
        .edit_template(&mut *objects, |edit| edit.add_subobject(new).map(drop))
        .unwrap();
    let (save, cart, cdo) = (saved(&objects), objects.create::<Cart>(), tops(&mut objects)[0]);
    let parts = Vec::from_iter(objects.subobjects(cart));
    set(&mut objects, cdo, "speed", 30);
    apply(&mut objects, &save).unwrap();
    assert_eq!((Vec::from_iter(objects.subobjects(cart)), objects[cart].speed), (parts, 1));
}

#[test]
fn what_a_patch_has_taken_away_is_a_warning_and_a_misfit_is_an_error() {
    let mut objects = store(KIT);
    let [cart, _, coach, ..] = tops(&mut objects);
    set(&mut objects, cart, "speed", 2);
    set(&mut objects, coach, "seats", 9);
    let save = saved(&objects);

    let warnings = apply(&mut store(&KIT.replace("seats", "doors")), &save).unwrap();
    assert_eq!(warnings, ["`Default__Coach` is not as it was saved: it has no `seats` now"]);
    let mut objects = store(&KIT.replace("'u32', default = 4", "'bool'"));
    let before = described(&mut objects);
    let error = apply(&mut objects, &save).unwrap_err();
    assert!(error.starts_with("cannot restore the edits of `Default__Coach`: `seats`"), "{error}");
    assert_eq!(described(&mut objects), before);
}

#[derive(UClass, Default)]
#[uclass(package = "edits", version = 1, migrate = Road::migrate)]
struct Road {
    metres: i64,
}

impl Road {
    fn migrate(_: u32, values: &mut crate::Values) -> Result<(), String> {
        if let Some(Data::Int(kilometres)) = values.remove("kilometres") {
            values.insert("metres".into(), Data::Int(1000 * kilometres));
        }
        Ok(())
    }
}

#[test]
fn the_values_of_an_older_version_are_migrated() {
    let text = "format = 2\nsave_game.edits.classes.'edits.Road'.values.kilometres = 2";
    let old = crate::Document::from_toml("old.toml", text).unwrap().save_game.unwrap();
    let mut objects = store(KIT);
    assert_eq!(apply(&mut objects, &old["edits"]), Ok(Vec::new()));
    let (save, mut objects) = (saved(&objects), store(KIT));
    assert!(save.to_string().contains("versions = { \"edits.Road\" = 1 }"), "{save}");
    apply(&mut objects, &save).unwrap();
    let road = objects.create::<Road>();
    assert_eq!(objects[road].metres, 2000);
}

#[test]
fn what_cannot_be_held_fails_the_save() {
    let fault =
        |objects: &Objects| take(objects, &mut |_| Err("it is in no file".into())).unwrap_err();
    let mut objects = store(KIT);
    let (mail, stray) = (tops(&mut objects)[4], objects.create::<Object>());
    objects.edit_value(mail, "front", &Value::Ref(stray)).unwrap();
    assert_eq!(fault(&objects), "cannot save an edit of `Mail`: it is in no file");

    let mut objects = store(KIT);
    let class = ClassDefinition::<Wagon>::new("game.Coach", Class::of::<Wagon>());
    objects.redefine_class(class, |_| Ok(())).unwrap();
    assert!(fault(&objects).starts_with("`game.Coach` has another parent or other properties"));
}
