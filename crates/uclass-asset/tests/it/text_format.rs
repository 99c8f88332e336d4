//! Reading and writing the text format.

use uclass_asset::{
    Data, Document, FileSource, MAX_OBJECT_DEPTH, MAX_VALUE_DEPTH, MemoryFiles, ObjectEntry,
    Reference,
};

use crate::random_documents::Random;

pub const SAMPLE: &str = r#"format = 2
imports = ["enemies.toml"]

[classes.Sniper]
parent = "game.Hero"
properties.range = { type = "f32", default = 80.0, expose_on_spawn = true }
defaults.health = 60.0
[classes.Sniper.subobjects.Gun]
values.ammo = 5

[templates.Wheel]
class = "game.Wheel"

[root]
class = "game.Dungeon"

[objects.Watchman]
class = "game.Sniper"
versions = { "game.Hero" = 2 }
values.foe = { ref = "Gate/Lock" }
values.range = 120.0
values._ref = { none = true }
values.stats.luck = 3
[objects.Watchman.subobjects.Gun]
values.ammo = 3

[objects.Cart]
template = { ref = "Cart", file = "parts.toml" }
values.extras = {}
values.route = [
    { pause = 1.5, target = { ref = "Watchman" } },
    { pause = 0.25, target = { ref = "Gate" } },
]

[save_game]
time = 1e-7
"#;

pub fn read(text: &str) -> Document {
    Document::from_toml("test.toml", text).unwrap_or_else(|error| panic!("{error}\n\nin\n{text}"))
}

#[test]
fn the_sample_reads_and_is_written_back() {
    let document = read(SAMPLE);
    assert_eq!(document.classes[0].properties[0].default, Some(Data::Float(80.0)));
    assert_eq!(document.classes[0].defaults.subobjects[0].values["ammo"], Data::Int(5));
    assert_eq!(document.root.class.as_deref(), Some("game.Dungeon"));
    let [watchman, cart] = &document.root.subobjects[..] else { panic!("two objects") };
    assert_eq!(watchman.values["ref"], Data::None);
    assert_eq!(watchman.values["foe"], Data::Ref(Reference::new("Gate/Lock")));
    assert_eq!(watchman.versions["game.Hero"], 2);
    assert_eq!(cart.template, Some(Reference::in_file("parts.toml", "Cart")));
    assert_eq!(document.to_toml().unwrap(), SAMPLE);
    assert_eq!(Document::default().to_toml().unwrap(), "format = 1\n");
}

#[test]
fn random_documents_round_trip() {
    for seed in 0..500 {
        let document = Random::new(seed).document();
        assert_eq!(read(&document.to_toml().unwrap()), document, "seed {seed}");
    }
}

#[test]
fn every_style_reads_alike() {
    let plain = "format = 1\n[objects.A]\nvalues.list = [{ x = 1 }, { x = 16 }]\n\
                 values.s.t = \"a\\nb\\u001b\"\n";
    for other in [
        "\u{feff}format = 1\r\n[objects.A.values]\r\ns = { t = \"\"\"\r\na\r\nb\\e\"\"\" }\r\n\
         list = [{x=1},{x=0x10},]",
        "objects = { A.values = { # TOML 1.1\n s.t = \"a\\x0ab\\e\",\n list = [{x=+1}, {x=1_6}],\n} }\n\
         format = 1",
        "format = 1\n[[objects.A.values.list]]\nx = 1\n[objects.'A'.values.s]\nt = \"a\\nb\\e\"\n\
         [[objects.A.values.list]]\nx = 16\n[ objects . \"A\" ]\nloose = false\n",
    ] {
        assert_eq!(read(other), read(plain));
    }
}

#[test]
fn many_objects_keep_their_order() {
    let mut document = Document::default();
    document.root.subobjects = (0..100).rev().map(|it| ObjectEntry::new(it.to_string())).collect();
    assert_eq!(read(&document.to_toml().unwrap()), document);
    let again = document.to_toml().unwrap() + "[objects.'95']\n[objects.3]\n";
    assert_eq!(Document::from_toml("", &again).unwrap_err().diagnostics().len(), 2);
}

pub fn nested(objects: usize, value: usize, wrap: fn(Data) -> Data) -> Document {
    let mut object = ObjectEntry::new("o");
    let innermost = Data::Ref(Reference::new("o"));
    object.values.insert("v".into(), (0..value).fold(innermost, |data, _| wrap(data)));
    for _ in 0..objects {
        let inner = std::mem::replace(&mut object, ObjectEntry::new("o"));
        object.subobjects.push(inner);
    }
    let mut document = Document::default();
    document.root.subobjects = object.subobjects;
    document
}

pub const WRAPS: [fn(Data) -> Data; 2] =
    [|data| Data::List(vec![data]), |data| Data::Table([("k".into(), data)].into())];

#[test]
fn a_range_that_no_class_could_have_survives_both_formats() {
    let with_range = |range: &str| {
        let property = format!("properties.x = {{ type = 'f32', range = {range} }}");
        read(&format!("format = 1\n[classes.A]\nparent = 'Object'\n{property}"))
    };
    let document = with_range("[nan, 1]");
    assert_eq!(read(&document.to_toml().unwrap()), document);
    assert_eq!(Document::from_binary("", &document.to_binary().unwrap()).unwrap(), document);
    assert_ne!(with_range("[1, nan]"), document);
}

#[test]
fn the_depth_limits_are_exact() {
    for (wrap, (open, close)) in WRAPS.into_iter().zip([("[", "]"), ("{ k = ", " }")]) {
        let deepest = nested(MAX_OBJECT_DEPTH, MAX_VALUE_DEPTH, wrap);
        assert_eq!(read(&deepest.to_toml().unwrap()), deepest);
        let mut as_template = Document::default();
        as_template.templates = vec![ObjectEntry::new("t")];
        as_template.templates[0].subobjects = deepest.root.subobjects;
        assert_eq!(read(&as_template.to_toml().unwrap()), as_template);
        for (objects, value, message) in [
            (MAX_OBJECT_DEPTH + 1, 0, "objects are nested more than 32 deep"),
            (1, MAX_VALUE_DEPTH + 1, "the value is nested more than 64 deep"),
        ] {
            let error = nested(objects, value, wrap).to_toml().unwrap_err();
            assert_eq!(error.diagnostics()[0].message(), message);
            let header = ".subobjects.o".repeat(objects - 1);
            let (open, close) = (open.repeat(value), close.repeat(value));
            let text = format!("format = 1\n[objects.o{header}]\nvalues.v = {open}1{close}");
            let error = Document::from_toml("", &text).unwrap_err();
            assert_eq!(error.diagnostics()[0].message(), message);
        }
    }
}

#[test]
fn utf_16_decodes() {
    let text = "\u{feff}format = 1 # é😀\n";
    // Writing over a file keeps all of its text, so that shows what was decoded.
    let decode = |bytes: &[u8]| {
        let files = MemoryFiles::new();
        files.insert("a.toml", bytes);
        Document::read(&files, "a.toml").unwrap().write(&files, "a.toml").unwrap();
        String::from_utf8(files.read("a.toml").unwrap()).unwrap()
    };
    for unit in [u16::to_le_bytes, u16::to_be_bytes] {
        let bytes: Vec<u8> = text.encode_utf16().flat_map(unit).collect();
        assert_eq!(decode(&bytes), text);
    }
    assert_eq!(decode(text.as_bytes()), text);
}

#[test]
fn the_examples_of_the_specification_are_as_the_writer_spells_them() {
    let page = include_str!("../../../../docs/reference/text-format.md").replace('\r', "");
    let blocks = page.split("```toml\n").skip(1).filter_map(|rest| rest.split("```").next());
    let blocks: Vec<_> = blocks.map(|block| (block, read(block).to_toml().unwrap())).collect();
    assert_eq!(blocks[0].0, blocks[0].1);
    assert!(read(blocks[1].0).root.subobjects[0].values.keys().eq(["_none", "owner", "ref"]));
}
