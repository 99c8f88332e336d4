//! A table in CSV or TOML. One that is refused leaves nothing, and one that loads can be reloaded and
//! has a row for each name and reference.

#![no_main]

use std::collections::BTreeMap;

use uclass::MemoryFiles;
use uclass::prelude::*;
use uclass_fuzz::{accepted, required};

tags! { BURN = "A.B"; }

#[derive(Property, Clone, Default)]
struct Item {
    name: String,
    price: u32,
    weight: Option<f32>,
    rare: bool,
    size: [f64; 2],
    span: (i8, char),
    tags: TagSet,
    needs: TagQuery,
    resists: BTreeMap<Tag, u8>,
    upgrade: RowRef<Item>,
    parts: Vec<Item>,
}

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    for path in ["items.csv", "items.toml"] {
        let (mut objects, files) = (Objects::new(), MemoryFiles::new());
        files.insert(path, bytes);
        objects.set_file_source(files);
        let Some(table) = accepted(objects.load_table::<Item>(path)) else {
            assert!(objects.table::<Item>().is_none());
            continue;
        };
        required("reload a table", objects.reload_file(path));
        for (row, item) in table.iter() {
            assert!(row.get(&objects).is_some());
            assert_eq!(item.upgrade.get(&objects).is_none(), item.upgrade.is_null());
        }
    }
});
