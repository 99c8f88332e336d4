//! Tests of tags and tables, through the public API.

#![forbid(unsafe_code)]

mod csv;
mod editing;
mod queries;
mod references;
mod reloading;
mod tag_files;
mod tags;
mod toml;

use std::collections::BTreeMap;
use std::fmt::Debug;

use uclass_asset::{Diagnostic, FileError, FileExt, MemoryFiles};
use uclass_core::prelude::*;
use uclass_data::{RowRef, Tag, TagQuery, TagSet};

uclass_data::tags! {
    DAMAGE = "Damage";
    FIRE = "Damage.Fire";
    /// Hurts each
    /// second.
    BURN = "Damage.Fire.Burn", aliases = ["Damage.Burn"];
    FIREWORK = "Damage.Firework";
    WET = "Status.Wet";
}

#[derive(Property, Clone, Debug, Default, PartialEq)]
struct Item {
    label: String,
    price: u32,
    weight: f32,
    is_rare: bool,
    tags: TagSet,
    upgrade: RowRef<Item>,
}

#[derive(UClass, Default)]
struct Hero {
    stance: Tag,
    tags: TagSet,
    fears: TagQuery,
    resists: BTreeMap<Tag, u32>,
    weapon: RowRef<Item>,
    bag: Vec<RowRef<Item>>,
    gold: u32,
}

fn store(contents: &[(&str, &str)]) -> (Box<Objects>, MemoryFiles) {
    let files = MemoryFiles::new();
    contents.iter().for_each(|(path, text)| files.insert(path, *text));
    (store_on(&files), files)
}

fn store_on(files: &MemoryFiles) -> Box<Objects> {
    let mut objects = Objects::new();
    objects.set_file_source(files.clone());
    objects
}

/// A file whose root is a `Hero`. Its values start in line 4.
fn hero_file(values: &str) -> String {
    format!("format = 1\nroot.class = 'Hero'\n[root.values]\n{values}")
}

fn load_hero(objects: &mut Objects) -> Result<Obj<Hero>, FileError> {
    objects.load_object("hero.toml")
}

/// Each as `file:line:column: message`.
fn listed(faults: &[Diagnostic]) -> Vec<String> {
    let list = |fault: &Diagnostic| match fault.position() {
        Some((line, column)) => format!("{}:{line}:{column}: {}", fault.file(), fault.message()),
        None => format!("{}: {}", fault.file(), fault.message()),
    };
    faults.iter().map(list).collect()
}

#[track_caller]
fn faults(outcome: Result<impl Debug, FileError>) -> Vec<String> {
    listed(outcome.unwrap_err().diagnostics())
}

#[track_caller]
fn assert_fault(outcome: Result<impl Debug, FileError>, part: &str) {
    let faults = faults(outcome);
    assert!(matches!(&faults[..], [only] if only.contains(part)), "{faults:#?} is not `{part}`");
}
