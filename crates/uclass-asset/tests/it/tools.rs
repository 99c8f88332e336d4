//! What a tool does with files through the public API.

use std::collections::{BTreeMap, BTreeSet};

use uclass_asset::tools::{Checksum, EntryPath, Key, locate, stored_files};
use uclass_asset::{
    Data, Diagnostic, Document, FileExt, FileSource, Load, MemoryFiles, Reference, Severity,
};
use uclass_core::TypeInfo;
use uclass_core::prelude::*;

use crate::fixture::{Keeper, Stats};
use crate::text_format::read;

fn store(text: &str) -> (Box<Objects>, MemoryFiles) {
    let (mut objects, files) = (Objects::new(), MemoryFiles::new());
    files.insert("a.toml", text);
    objects.set_file_source(files.clone());
    objects.register::<Keeper>().unwrap();
    (objects, files)
}

#[test]
fn an_entry_path_leads_to_each_kind_of_entry() {
    let (_, files) = store(
        "format = 1\nroot.values.a = 1\nobjects.B.subobjects.C.values.a.b = 1\n\
         templates.T.values.a = 1\nclasses.K.defaults.a = 1\nclasses.K.subobjects.S.values.a = 1\n",
    );
    let cases = [
        (EntryPath::root(), "the root", (2, 17)),
        (EntryPath::root().subobject("B").subobject("C"), "`B/C`", (3, 31)),
        (EntryPath::template("T"), "`T`", (4, 24)),
        (EntryPath::class("K"), "`K`", (5, 24)),
        (EntryPath::class("K").subobject("S"), "`K/S`", (6, 35)),
    ];
    for (entry, label, position) in cases {
        let fault = Diagnostic::new(Severity::Error, "a.toml", "").at(entry.value_keys(&["a"]));
        assert_eq!(entry.to_string(), label);
        assert_eq!(locate(&files, "a.toml", vec![fault.clone()])[0].position(), Some(position));
        assert_eq!(locate(&files, "missing.toml", vec![fault.clone()]), [fault]);
    }
}

#[test]
fn a_fault_has_its_keys_in_either_format_and_an_importer_gives_it_a_line() {
    let text =
        "format = 1\nobjects.K = { class = 'farm.Keeper', values.route = [{ luck = true }] }";
    let mut keys = EntryPath::root().subobject("K").value_keys(&["route"]);
    keys.extend([Key::Index(0), Key::Name("luck".into())]);
    let (mut objects, files) = store(text);
    read(text).write(&files, "b.ucb").unwrap();
    for file in ["a.toml", "b.ucb"] {
        assert_eq!(objects.load_file(file).unwrap_err().diagnostics()[0].keys(), keys);
    }

    let mark = |fault: Diagnostic| {
        let line = fault.keys().len();
        fault.on_line(line, "Luck=True", 5..9)
    };
    let load = Load::document("c.txt", read(text))
        .locate(move |faults| faults.into_iter().map(mark).collect());
    assert_eq!(objects.load_with(load).unwrap_err().diagnostics()[0].position(), Some((6, 6)));
}

#[test]
fn every_reference_of_a_document_is_visited() {
    let mut document = read(
        "format = 2\nclasses.K.parent = 'Object'\n\
         classes.K.properties.p = { type = 'Obj', default = { ref = 'x', file = 'property' } }\n\
         classes.K.defaults.q = { ref = 'x', file = 'default' }\n\
         templates.T.template = { ref = 'x', file = 'template' }\n\
         objects.A.subobjects.B.values.r = [{ s = { ref = 'x', file = 'value' } }]\n\
         save_game.t = { ref = 'x', file = 'state' }",
    );
    let mut files = BTreeSet::new();
    document.for_each_reference(&mut |reference| files.extend(reference.file.take()));
    assert!(files.iter().eq(["default", "property", "state", "template", "value"]), "{files:?}");
    assert!(!document.to_toml().unwrap().contains("file"));
}

#[test]
fn stored_files_have_the_checksum_of_what_was_read_or_written() {
    let (mut objects, files) = store("format = 1\nobjects.K.class = 'farm.Keeper'");
    let current = || vec![("a.toml", Checksum::of(&files.read("a.toml").unwrap()))];
    let root = objects.load_file("a.ucb").unwrap().root();
    objects.load_with(Load::document("unstored.toml", Document::default())).unwrap();
    let before = current();
    assert_eq!(Vec::from_iter(stored_files(&objects)), before);

    let keeper = objects.find_subobject::<Keeper>(root, "K").unwrap();
    objects[keeper].health = 1;
    objects.save_file(root, "a.toml").unwrap();
    assert_ne!(current(), before);
    assert_eq!(Vec::from_iter(stored_files(&objects)), current());
}

#[test]
fn a_value_becomes_data_and_comes_back_with_its_references() {
    let mut objects = Objects::new();
    let (ty, target) = (TypeInfo::of::<BTreeMap<String, Obj>>(), objects.create::<Object>());
    let map = BTreeMap::from([("a".to_owned(), target), ("b".to_owned(), Obj::null())]);
    let (view, spell) = (uclass_core::extend::View::of(&map), |to| {
        Reference::new(if to == target { "T" } else { "" })
    });
    let data = Data::from_view(view, spell).unwrap();
    assert_eq!(Data::from_value(&view.to_value(), spell), data);
    assert_eq!(data.to_string(), r#"{ a = { ref = "T" }, b = { ref = "" } }"#);
    assert!(
        data.to_value(&objects, ty, |to| (to.path == "T").then_some(target))
            .unwrap()
            .view()
            .is_identical(view)
    );
    assert_eq!(data.to_value(&objects, ty, |_| None).unwrap_err(), "there is no object `T`");

    let misspelt = Data::Table([("lock".into(), Data::Int(1))].into());
    let fault = misspelt.to_value(&objects, TypeInfo::of::<Stats>(), |_| None).unwrap_err();
    assert!(fault.contains("no member `lock`; did you mean `luck`?"), "{fault}");
}
