//! The JSON Schema, as a validator reads it.

use std::collections::{BTreeMap, BTreeSet};

use serde_json::Value as Json;
use uclass_asset::{Document, json_schema};
use uclass_core::prelude::*;

use crate::random_documents::Random;
use crate::text_format::SAMPLE;

#[derive(Property, Clone, Default)]
enum Mood {
    /// At rest.
    #[default]
    #[uproperty(alias = "Idle")]
    Calm,
    Burning(f32),
    Chasing {
        target: Weak,
    },
}

#[derive(Property, Clone, Default)]
struct Talent {
    level: u8,
    r#ref: bool,
    unlocks: Vec<Talent>,
}

#[derive(Property, Clone, Default)]
struct Chain(Option<Box<Chain>>);

mod other {
    #[derive(uclass_core::Property, Clone, Default)]
    pub struct Talent {
        title: String,
    }
}

/// One who guards.
#[derive(UClass, Default)]
#[uclass(package = "schema", alias = "SchemaWatch")]
struct SchemaGuard {
    /// How much it can take.
    #[uproperty(range = 0.0..=100.0, alias = "hp")]
    health: f32,
    rank: String,
    #[uproperty(transient)]
    cache: i32,
}

#[derive(UClass, Default)]
#[uclass(package = "schema")]
struct SchemaCaptain {
    #[base]
    base: SchemaGuard,
    rank: u8,
    seed: u64,
    initial: char,
    mood: Mood,
    talent: Talent,
    hobby: other::Talent,
    chain: Chain,
    maybe: Option<Option<i32>>,
    position: [f32; 3],
    pair: (bool, String),
    tags: BTreeSet<String>,
    stock: BTreeMap<i32, bool>,
    foe: Obj<SchemaGuard>,
    recruit: Class<SchemaGuard>,
}

struct Validator(boon::Schemas, boon::SchemaIndex);

impl Validator {
    fn new() -> Validator {
        let schema = serde_json::from_str(&json_schema(&Objects::new())).unwrap();
        let (mut schemas, mut compiler) = (boon::Schemas::new(), boon::Compiler::new());
        compiler.add_resource("urn:uclass", schema).unwrap();
        let index = compiler.compile("urn:uclass", &mut schemas).unwrap();
        Validator(schemas, index)
    }

    fn accepts(&self, text: &str) -> bool {
        let file = serde_json::to_value(text.parse::<toml::Table>().unwrap()).unwrap();
        self.0.validate(&file, self.1).is_ok()
    }
}

#[test]
fn values_are_checked_by_their_class() {
    let validator = Validator::new();
    // Each value with the spellings that fit and those that do not.
    let cases: &[(&str, &[&str], &[&str])] = &[
        ("health", &["5", "99.5", "'nan:0x7fc00001'"], &["100.5", "-1", "'5'"]),
        ("hp", &["5"], &["true"]),
        ("helth", &[], &["5"]),
        ("cache", &[], &["5"]),
        ("rank", &["255"], &["256", "1.5", "'major'"]),
        ("'SchemaGuard.rank'", &["'major'"], &["1"]),
        ("seed", &["1", "'18446744073709551615'"], &["-1", "'1'"]),
        ("initial", &["'é'"], &["''", "'ab'"]),
        ("mood", &["'Calm'", "'Idle'", "{ Burning = 2 }"], &["'Clam'", "{}", "{ Burning = '' }"]),
        ("mood.Chasing", &["{ target = { ref = '' } }"], &["{ goal = 1 }"]),
        ("talent", &["{ _ref = true, unlocks = [{ level = 1 }] }"], &["{ ref = true }"]),
        ("talent.unlocks", &["[{ unlocks = [] }]"], &["[{ unlocks = [{ title = '' }] }]"]),
        ("hobby", &["{ title = '' }"], &["{ level = 1 }"]),
        ("chain", &["{ none = true }", "[[{ none = true }]]"], &["[]", "1"]),
        (
            "maybe",
            &["{ none = true }", "[{ none = true }]", "[1]"],
            &["[1, 2]", "{ none = false }"],
        ),
        ("position", &["[1]", "[1, 2.5, 3]"], &["[1, 2, 3, 4]"]),
        ("pair", &["[true, '']", "{ 1 = '' }"], &["['', true]", "[true, '', 1]", "{ 2 = 1 }"]),
        ("tags", &["['a']"], &["'a'"]),
        ("stock", &["[[1, true]]", "{ 1 = true }"], &["[[1]]", "[['a', true]]", "{ 1 = 1 }"]),
        ("foe", &["{ ref = 'A' }", "{ ref = 'A', file = 'b' }"], &["'A'", "{ file = 'b' }"]),
        ("recruit", &["'schema.SchemaCaptain'", "''", "'InAFile'"], &["1"]),
    ];
    for place in [
        "[objects.A]\nclass = 'schema.SchemaCaptain'\nvalues",
        "[templates.A.subobjects.B]\nclass = 'SchemaCaptain'\nvalues",
        "[root]\nclass = 'SchemaCaptain'\nvalues",
        "[classes.A]\nparent = 'SchemaCaptain'\ndefaults",
    ] {
        for &(key, good, bad) in cases {
            for value in good.iter().chain(bad) {
                let text = format!("format = 1\n{place}.{key} = {value}");
                assert_eq!(validator.accepts(&text), good.contains(value), "{text}");
            }
        }
    }
    assert!(!validator.accepts("format = 1\nroot = { class = 'SchemaWatch', values.rank = 1 }"));
}

#[test]
fn what_a_file_may_define_is_allowed() {
    let validator = Validator::new();
    for text in [
        "[objects.A]\nclass = 'Unknown'\nvalues.any = 1",
        "[objects.A]\ntemplate = 'T'\nvalues.health = 'full'",
        "[classes.A]\nparent = 'SchemaGuard'\nproperties.own.type = 'u8'\ndefaults.own = 1",
    ] {
        assert!(validator.accepts(&format!("format = 1\n{text}")), "{text}");
    }
    assert!(validator.accepts(SAMPLE));
    for seed in 0..50 {
        let mut document = Random::new(seed).document();
        // JSON has no number for the infinite bounds that these have.
        let properties = document.classes.iter_mut().flat_map(|class| &mut class.properties);
        properties.flat_map(|it| &mut it.range).for_each(|range| range.1 = 9.5);
        assert!(validator.accepts(&document.to_toml().unwrap()), "seed {seed}");
    }
}

#[test]
fn the_schema_and_the_reader_refuse_the_same_forms() {
    let validator = Validator::new();
    assert!(!validator.accepts("") && !validator.accepts("format = 3"));
    assert!(validator.accepts("format = 2\nmoved.A = { ref = 'A', file = 'b.toml' }"));
    assert!(!validator.accepts("format = 1\nmoved.A = { ref = 'B/A' }"));
    for text in [
        "import = []",
        "objects.A.health = 1",
        "objects.A.values = 1",
        "objects.A = { class = 'A', template = 'T' }",
        "objects.A.subobjects.B.loose = 1",
        "objects.A.versions.A = -1",
        "root.subobjects = {}",
        "classes.A = {}",
        "classes.A = { parent = 'B', values = {} }",
        "classes.A = { parent = 'B', properties.x = {} }",
        "classes.A = { parent = 'B', properties.x = { type = 'u8', range = [1] } }",
    ] {
        let text = format!("format = 1\n{text}");
        assert!(!validator.accepts(&text) && Document::from_toml("", &text).is_err(), "{text}");
    }
}

#[test]
fn docs_and_class_names_are_offered() {
    let text = json_schema(&Objects::new());
    assert_eq!(text, json_schema(&Objects::new()));
    let definitions = &serde_json::from_str::<Json>(&text).unwrap()["definitions"];
    let health = &definitions["values.schema.SchemaCaptain"]["properties"]["health"];
    assert_eq!(health["description"], "How much it can take.");
    assert_eq!(definitions["type.Mood"]["anyOf"][0]["description"], "At rest.");
    let offers = serde_json::json!([
        { "type": "string" },
        { "const": "schema.SchemaCaptain" },
        { "const": "schema.SchemaGuard", "description": "One who guards." },
    ]);
    assert_eq!(definitions["classes.schema.SchemaGuard"]["anyOf"], offers);
}
