//! `check` with a game's tags and tables.

use std::process::ExitCode;

use uclass::prelude::*;

use crate::*;

#[derive(Property, Clone, Default)]
struct Cargo {
    tons: u32,
    hazards: TagSet,
}

#[derive(UClass, Default)]
struct Barge {
    #[base]
    actor: Actor,
    load: RowRef<Cargo>,
    flag: Tag,
}

const TAGS: &str = "[/Script/GameplayTags.GameplayTagsSettings]\nImportTagsFromConfig=True\n\
                    +GameplayTagList=(Tag=\"Hazard.Fire\",DevComment=\"\")\n";

fn level(values: &str) -> String {
    format!("format = 1\n[objects.Otter]\nclass = 'Barge'\nvalues = {{ {values} }}")
}

/// Whether the game's own command passes its folder, after one file has got that text.
fn passes_with(path: &str, text: &str) -> bool {
    let folder = Folder::with(&[
        ("config/Tags.ini", TAGS),
        ("assets/cargo.csv", "row,tons,hazards\nOil,3,Hazard.Fire"),
        ("assets/more.toml", "[objects]\ntons = 1"),
        ("assets/budget.csv", "not,one,of,ours"),
        ("assets/river.toml", &level("load = 'Oil', flag = 'Hazard'")),
        (path, text),
    ]);
    let new_store = || {
        let mut objects = Objects::new();
        objects.set_file_source(uclass::Folder::new(folder.path("assets")));
        objects.add_table::<Cargo>("cargo.csv");
        objects.add_table::<Cargo>("more.toml");
        objects
    };
    let root = folder.path("").display().to_string();
    uclass_cli::run(["game", "check", "--strict", &root], new_store) == ExitCode::SUCCESS
}

#[test]
fn a_games_own_binary_checks_its_tables_and_what_names_their_rows() {
    assert!(passes_with("assets/sea.toml", &level("load = 'objects'")));
    assert!(!passes_with("assets/sea.toml", &level("load = 'Oyl'")));
    assert!(!passes_with("assets/sea.toml", &level("flag = 'Hazard.Frie'")));
    assert!(!passes_with("assets/cargo.csv", "row,tons\nOil,lots"));
    assert!(!passes_with("assets/cargo.csv", "row,hazards\nOil,Hazard.Frie"));
}

#[test]
fn the_installed_command_checks_tags_against_the_ini_files_that_it_is_given() {
    let class = |flag| {
        format!(
            "format = 1\n[classes.Buoy]\nparent = 'Actor'\n\
             properties.flag = {{ type = 'Tag', default = '{flag}' }}"
        )
    };
    let folder = Folder::with(&[
        ("good/Tags.ini", TAGS),
        ("good/buoy.toml", &class("Hazard.Fire")),
        ("bad.toml", &class("Hazard.Frie")),
        ("Bad.ini", &format!("{TAGS}+GameplayTagList=(Tag=\"A..B\")")),
        ("cargo.csv", "row,tons"),
    ]);
    assert_eq!(folder.out("check good --strict"), "2 files checked: 0 errors, 0 warnings\n");
    for line in ["check bad.toml good", "check bad.toml --config good/Tags.ini"] {
        assert_has(&folder.err(line), &["did you mean `Hazard.Fire`?", "bad.toml:4:"]);
    }
    assert_has(&folder.err("check Bad.ini"), &["Bad.ini:4:1", "no part of a tag's name"]);
    assert_has(&folder.err("check cargo.csv"), &["`add_table`"]);
}
