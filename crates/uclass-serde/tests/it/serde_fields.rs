//! `#[uproperty(serde)]`.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::fmt::Debug;
use std::ops::Range;

use indexmap::IndexMap;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_bytes::ByteBuf;
use uclass_asset::{FileExt, FileSource, Load, MemoryFiles};
use uclass_core::prelude::*;
use uclass_core::{Adapter, Value};
use uclass_serde::{AsSerde, SerdeExt};

use crate::fixture::*;

/// What serde makes hard to carry.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
struct Awkward {
    nested: Vec<Option<Option<Option<()>>>>,
    unsigned: u64,
    bytes: ByteBuf,
    keys: HashMap<(u8, bool), char>,
    numbers: BTreeMap<i8, f32>,
    words: HashMap<String, Vec<u8>>,
    set: HashSet<u16>,
    queue: IndexMap<String, u8>,
    floats: (f64, f64, f32),
    external: Vec<External>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
enum External {
    NoFields,
    Newtype(Option<u8>),
    Tuple(u8, i8),
    Struct { r#ref: u8 },
    Empty {},
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(tag = "kind")]
enum Internal {
    Unit,
    Full(Box<Awkward>),
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(tag = "t", content = "c")]
enum Adjacent {
    Unit,
    Full(Box<Awkward>),
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(untagged)]
enum Untagged {
    Unit,
    Int(u64),
    Float(f64),
    Text(String),
    Full(Box<Awkward>),
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
struct Everything {
    #[serde(flatten)]
    flat: Awkward,
    #[serde(rename = "$map")]
    widest: (i128, u128),
    internal: Vec<Internal>,
    adjacent: Vec<Adjacent>,
    untagged: Vec<Untagged>,
}

fn everything() -> Everything {
    let words = ["$none", "$$map", "$float", "$some", "ref", "none", "", "0"];
    let awkward = || Awkward {
        nested: vec![None, Some(None), Some(Some(None)), Some(Some(Some(())))],
        unsigned: u64::MAX,
        bytes: vec![0, 0xab].into(),
        keys: (0..9).map(|key| ((key, true), 'é')).collect(),
        numbers: [(-1, 0.1), (2, 7.038_531e-26)].into(),
        words: words.into_iter().map(|word| (word.into(), Vec::new())).collect(),
        set: (0..20).collect(),
        queue: [("z".into(), 1), ("a".into(), 2)].into(),
        floats: (1.0, f64::NEG_INFINITY, f32::MAX),
        external: vec![
            External::NoFields,
            External::Newtype(None),
            External::Tuple(1, -1),
            External::Struct { r#ref: 1 },
            External::Empty {},
        ],
    };
    Everything {
        flat: awkward(),
        widest: (i128::MIN, u128::MAX),
        internal: vec![Internal::Unit, Internal::Full(awkward().into())],
        adjacent: vec![Adjacent::Unit, Adjacent::Full(awkward().into())],
        untagged: vec![
            Untagged::Unit,
            Untagged::Int(u64::MAX),
            Untagged::Float(1.0),
            Untagged::Text("inf".into()),
            Untagged::Full(awkward().into()),
        ],
    }
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
struct Loot {
    #[serde(default)]
    gold: u32,
    items: Vec<String>,
}

/// It cannot be serialized while it is locked.
#[derive(Clone, Default, Deserialize)]
struct Lock(bool);

impl Serialize for Lock {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        if self.0 {
            Err(serde::ser::Error::custom("it is locked"))
        } else {
            serializer.serialize_bool(false)
        }
    }
}

#[derive(Property, Clone, Debug, Default, PartialEq)]
struct Trap<T: Serialize + DeserializeOwned + Clone + Send + Sync>(#[uproperty(serde)] Option<T>);

#[derive(UClass, Default)]
struct Chest {
    #[uproperty(serde)]
    everything: Everything,
    #[uproperty(serde, config)]
    loot: Loot,
    #[uproperty(serde, config)]
    keys: Vec<External>,
    #[uproperty(serde)]
    locks: Vec<Lock>,
    #[uproperty(with = AsSerde<Range<u8>>)]
    levels: Vec<Option<Range<u8>>>,
    traps: Vec<Option<Trap<u8>>>,
}

/// A level with one chest, in a store that has files.
fn level() -> (Box<Objects>, MemoryFiles, Obj, Obj<Chest>) {
    let (mut objects, files) = (store(), MemoryFiles::new());
    objects.set_file_source(files.clone());
    let level = objects.create::<Object>();
    let chest = add(&mut objects, level, "Chest");
    (objects, files, level, chest)
}

fn filled() -> (Box<Objects>, MemoryFiles, Obj, Obj<Chest>) {
    let (mut objects, files, level, chest) = level();
    objects[chest].everything = everything();
    objects[chest].levels = vec![None, Some(1..5)];
    objects[chest].traps = vec![None, Some(Trap(None)), Some(Trap(Some(1)))];
    (objects, files, level, chest)
}

#[track_caller]
fn assert_same(copy: &Chest, chest: &Chest) {
    assert_eq!(
        (&copy.everything, &copy.levels, &copy.traps),
        (&chest.everything, &chest.levels, &chest.traps)
    );
    assert!(copy.everything.flat.queue.keys().eq(["z", "a"]));
}

#[test]
fn serdes_whole_data_model_survives_every_format() {
    let (mut objects, _, _, chest) = filled();
    for format in FORMATS {
        let copy = format.copy(&mut objects, chest);
        assert_same(&objects[copy], &objects[chest]);
    }
}

#[test]
fn it_survives_both_kinds_of_file_and_equal_content_gives_equal_bytes() {
    for path in ["level.toml", "level.ucb"] {
        let saved = || {
            let (mut objects, files, level, chest) = filled();
            objects.save_file(level, path).unwrap();
            let loaded = objects.load_with(Load::file(path).strict().fresh()).unwrap().root();
            assert_same(
                &objects[objects.find_subobject::<Chest>(loaded, "Chest").unwrap()],
                &objects[chest],
            );
            files.read(path).unwrap()
        };
        assert_eq!(saved(), saved());
    }
}

#[test]
fn in_toml_it_is_a_table() {
    let (mut objects, files, level, chest) = level();
    objects[chest].loot = Loot { gold: 5, items: vec!["Rope".into()] };
    objects.save_file(level, "level.toml").unwrap();
    let file: toml::Table = toml::from_slice(&files.read("level.toml").unwrap()).unwrap();
    let expected = toml::toml! { loot = { gold = 5, items = ["Rope"] } };
    assert_eq!(file["objects"]["Chest"]["values"], expected.into());
}

#[test]
fn a_misspelt_or_mistyped_field_in_a_file_is_named() {
    let cases = [
        ("{ glod = 5, items = [] }", "`Loot` has no field `glod`; did you mean `gold`?"),
        (
            "{ itmes = [] }",
            "missing field `items`, and `Loot` has no field `itmes`; did you mean `items`?",
        ),
        (
            "{ items = [\"Rope\", 3] }",
            "at `items[1]`: invalid type: integer `3`, expected a string",
        ),
    ];
    for (loot, expected) in cases {
        let (mut objects, files, ..) = level();
        files.insert(
            "level.toml",
            format!("format = 1\n[objects.Chest]\nclass = \"Chest\"\nvalues.loot = {loot}\n"),
        );
        let error = objects.load_with(Load::file("level.toml").strict()).unwrap_err().to_string();
        assert!(error.contains(expected), "{error}");
    }
}

#[test]
fn a_serialize_that_fails_fails_every_save() {
    let (mut objects, files, level, chest) = level();
    objects[chest].locks = vec![Lock(false), Lock(true)];
    for path in ["level.toml", "level.ucb"] {
        let error = objects.save_file(level, path).unwrap_err().to_string();
        assert!(error.contains("it is locked") && files.read(path).is_err(), "{error}");
    }
    let error = serde_json::to_string(&objects.serializable(chest)).unwrap_err();
    assert_eq!(error.to_string(), "at `locks`: at `[1]`: it is locked");
}

#[test]
fn it_is_got_set_overridden_and_undone_as_a_whole() {
    let (mut objects, _, _, chest) = filled();
    let other = objects.create::<Chest>();
    let value = objects.get_value(chest, "everything").unwrap();
    objects.transaction("Fill", |objects| objects.set_value(other, "everything", &value)).unwrap();
    assert_eq!(
        (&objects[other].everything, pins(&objects, other)),
        (&everything(), vec!["everything".into()])
    );
    objects.undo().unwrap();
    assert_eq!(objects[other].everything, Everything::default());

    let edit = objects.cdo::<Chest>().edit_template(&mut objects, |chest| {
        chest.everything = everything();
        Ok(())
    });
    edit.unwrap();
    // A hash map with the same entries in another order is no override.
    objects[other].everything = everything();
    assert!(objects.overrides(other).unwrap().is_empty());
    objects[other].everything.flat.set.remove(&3);
    assert_eq!(objects.overrides(other).unwrap()[0].path, "everything");
}

fn from_value<T: Serialize + DeserializeOwned + Clone + Send + Sync + 'static>(
    value: Value,
) -> Result<T, String> {
    AsSerde::<T>::from_proxy(uclass_core::extend::Freeform::new(value))
}

#[test]
fn every_sort_of_value_can_be_set() {
    let members = |values: [i128; 2]| {
        vec![("0".into(), Value::Int(values[0])), ("1".into(), Value::Int(values[1]))]
    };
    assert_eq!(
        from_value(Value::Variant("tuple".into(), members([1, -1]))),
        Ok(External::Tuple(1, -1))
    );
    assert_eq!(from_value(Value::Variant("no-fields".into(), Vec::new())), Ok(External::NoFields));
    assert_eq!(
        from_value(Value::Struct(members([3, 4]))),
        Ok(BTreeMap::from([(0_u8, 3_u8), (1, 4)]))
    );
    assert_eq!(
        from_value(Value::Map(vec![(Value::Int(1), Value::F32(0.1))])),
        Ok(BTreeMap::from([(1_u8, 0.1_f32)]))
    );
    assert_eq!(from_value(Value::Option(Some(Value::Option(None).into()))), Ok(Some(None::<u8>)));
    assert_eq!(from_value(Value::List(vec![Value::Int(7)])), Ok(ByteBuf::from([7])));
    assert_eq!(from_value::<f32>(Value::F64(1e39)), Err("1e39 is too large for an `f32`".into()));
}

#[test]
fn a_key_that_the_type_writes_but_does_not_read_is_no_fault() {
    #[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
    #[serde(tag = "type")]
    struct Stamped {
        #[serde(skip_deserializing)]
        cache: u8,
    }
    let proxy = AsSerde::to_proxy(&Stamped { cache: 1 });
    assert_eq!(AsSerde::from_proxy(proxy), Ok(Stamped { cache: 0 }));
}

#[test]
fn config_gives_it_as_value_text() {
    let configured = |lines: &str| {
        let (mut objects, mut config) = (store(), uclass_unreal::IniConfig::new());
        config.add_text("game.ini", &format!("[it.Chest]\n{lines}")).unwrap();
        objects.load_config(config).map_err(|error| error.to_string())?;
        let chest = objects.create::<Chest>();
        Ok::<_, String>((objects[chest].loot.clone(), objects[chest].keys.clone()))
    };
    let lines = "Loot=(gold=5,items=(Rope,\"12\"))\nKeys=(\"no-fields\",newtype(None),tuple(1,-1),struct(ref=2))";
    let keys = vec![
        External::NoFields,
        External::Newtype(None),
        External::Tuple(1, -1),
        External::Struct { r#ref: 2 },
    ];
    assert_eq!(
        configured(lines),
        Ok((Loot { gold: 5, items: vec!["Rope".into(), "12".into()] }, keys))
    );
    assert_eq!(configured("Loot=(items=())"), Ok((Loot::default(), Vec::new())));
    for (line, cause) in [
        ("Loot=(Gold=5,items=())", "did you mean `gold`?"),
        ("Loot=(gold=5,Rope)", "expected `Member=Value`"),
    ] {
        let error = configured(line).unwrap_err();
        assert!(error.contains(cause), "{error}");
    }
}

#[test]
fn the_schema_lets_it_hold_anything() {
    let mut objects = store();
    objects.register::<Chest>().unwrap();
    let schema: serde_json::Value =
        serde_json::from_str(&uclass_asset::json_schema(&objects)).unwrap();
    let text = schema.to_string();
    assert!(text.contains(r#""loot":{}"#), "{text}");
}

#[test]
fn an_unknown_key_is_named_in_a_tagged_or_untagged_enum_and_beside_flatten() {
    #[derive(Clone, Serialize, Deserialize)]
    #[serde(tag = "kind")]
    enum Prize {
        Nothing,
        Gold {
            #[serde(alias = "count")]
            amount: u32,
            #[serde(default, skip_serializing_if = "Vec::is_empty")]
            marks: Vec<String>,
            #[serde(skip_serializing_if = "Option::is_none")]
            is_fake: Option<bool>,
        },
    }

    #[derive(Clone, Serialize, Deserialize)]
    #[serde(untagged)]
    enum Key {
        Cut { teeth: u8 },
    }

    #[derive(Clone, Default, Serialize, Deserialize)]
    #[serde(default)]
    struct Hoard {
        #[serde(alias = "awards")]
        prizes: Vec<Prize>,
        keys: BTreeMap<u8, Key>,
        #[serde(flatten)]
        loot: Loot,
    }

    #[derive(UClass, Default)]
    struct Cave {
        #[uproperty(serde)]
        hoard: Hoard,
    }

    let mut objects = store();
    let cave = objects.create::<Cave>();
    let mut set = |keys: &str| {
        patch(&mut objects, cave, &format!(r#"{{ "hoard": {{ "items": [], {keys} }} }}"#))
    };
    set(r#""awards": [{ "kind": "Gold", "count": 1, "marks": [], "is_fake": null }]"#).unwrap();
    set(r#""keys": { "1": { "teeth": 2 } }"#).unwrap();
    for (keys, expected) in [
        (r#""glod": 1"#, "there is no field `glod`; did you mean `gold`?"),
        (
            r#""prizes": [{ "kind": "Gold", "amount": 1, "zz": 3 }]"#,
            "at `prizes[0]`: there is no field `zz`",
        ),
        (
            r#""awards": [{ "kind": "Gold", "amount": 1 }, { "kind": "Nothing", "amount": 1 }]"#,
            "at `awards[1]`: there is no field `amount`",
        ),
        (r#""keys": { "1": { "teeth": 2, "zz": null } }"#, "at `keys.1`: there is no field `zz`"),
    ] {
        let error = refusal(set(keys));
        assert!(error.contains(expected), "{error}");
    }
}

#[test]
fn a_serialize_that_fails_fails_get_value() {
    let (mut objects, _, _, chest) = level();
    objects[chest].locks = vec![Lock(true)];
    let error = objects.get_value(chest, "locks").unwrap_err().to_string();
    assert!(error.contains("it is locked"), "{error}");
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
enum Element {
    #[default]
    Fire,
    Ice,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(tag = "kind")]
enum Effect {
    Heal { amount: u32 },
    Hurt { amount: u32, by: Element },
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(untagged)]
enum Price {
    Gold(u32),
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
struct Recipe {
    level: u32,
    main: Element,
    elements: Vec<Element>,
    wards: HashSet<Element>,
    #[serde(alias = "actions")]
    effects: Vec<Effect>,
    prices: Vec<Price>,
}

#[derive(UClass, Default)]
struct Potion {
    #[uproperty(serde)]
    recipe: Recipe,
    #[uproperty(serde)]
    element: Element,
    #[uproperty(with = AsSerde<Effect>)]
    effects: Vec<Effect>,
}

/// Loads a potion with those values, and saves it after `edit`. Gives the saved values, and the number
/// of the load's warnings.
fn brewed(values: &str, edit: impl FnOnce(&mut Potion)) -> (uclass_asset::Values, usize) {
    let (mut objects, files, ..) = level();
    objects.register::<Potion>().unwrap();
    let entry = "format = 1\n[objects.Potion]\nclass = 'Potion'\n[objects.Potion.values]";
    files.insert("shelf.toml", format!("{entry}\n{values}"));
    let loaded = objects.load_file("shelf.toml").unwrap();
    let potion = objects.find_subobject::<Potion>(loaded.root(), "Potion").unwrap();
    edit(&mut objects[potion]);
    objects.save_file(loaded.root(), "shelf.toml").unwrap();
    let mut saved = uclass_asset::Document::read(&files, "shelf.toml").unwrap();
    (saved.root.subobjects.remove(0).values, loaded.warnings().len())
}

fn spelt(data: &uclass_asset::Data) -> String {
    data.to_string().replace('"', "'")
}

#[test]
fn an_unknown_key_or_variant_in_a_file_costs_only_itself_and_is_saved_again() {
    let values = "recipe = { level = 1, aroma = 'sweet', main = 'Storm', elements = ['Storm', 'Ice'], \
        wards = ['Ice', 'Storm', 'Fire'], prices = ['free', 3], actions = [{ kind = 'Curse', turns = 2 }, \
        { kind = 'Hurt', amount = 4, by = 'Storm' }, { kind = 'Heal', amount = 5, delay = 1 }] }
        element = 'Storm'
        effects = [{ kind = 'Curse' }, { kind = 'Heal', amount = 1, delay = 2 }]";
    let (untouched, warnings) = brewed(values, |potion| {
        let expected = Recipe {
            level: 1,
            main: Element::Fire,
            elements: vec![Element::Ice],
            wards: [Element::Fire, Element::Ice].into(),
            effects: vec![Effect::Heal { amount: 5 }],
            prices: vec![Price::Gold(3)],
        };
        assert_eq!(potion.recipe, expected);
        assert_eq!(potion.effects, [Effect::Heal { amount: 1 }]);
    });
    assert_eq!((spelt(&untouched["recipe"]).matches("Storm").count(), warnings), (4, 11));

    let (edited, _) = brewed(values, |potion| {
        potion.recipe.level = 2;
        potion.recipe.elements.push(Element::Fire);
        potion.recipe.wards.remove(&Element::Fire);
        potion.recipe.effects[0] = Effect::Heal { amount: 6 };
        potion.effects[0] = Effect::Heal { amount: 7 };
    });
    let recipe = "{ aroma = 'sweet', effects = [{ kind = 'Curse', turns = 2 }, \
        { amount = 4, by = 'Storm', kind = 'Hurt' }, { amount = 6, delay = 1, kind = 'Heal' }], \
        elements = ['Storm', 'Ice', 'Fire'], level = 2, main = 'Storm', prices = ['free', 3], \
        wards = ['Ice', 'Storm'] }";
    let effects = "[{ kind = 'Curse' }, { amount = 7, delay = 2, kind = 'Heal' }]";
    assert_eq!(Vec::from_iter(edited.values().map(spelt)), [effects, "'Storm'", recipe]);
}

#[test]
fn a_long_list_loads_whatever_the_number_of_its_unknown_parts() {
    let pair = "{ kind = 'Curse' }, { kind = 'Heal', amount = 1, delay = 2 }, ";
    let (saved, _) = brewed(&format!("recipe.effects = [{}]", pair.repeat(100)), |potion| {
        assert_eq!(potion.recipe.effects.len(), 100);
        potion.recipe.level = 1;
    });
    let counts = ["Curse", "delay"].map(|word| spelt(&saved["recipe"]).matches(word).count());
    assert_eq!(counts, [100, 100]);
}
