//! Classes that a file lists and the store has already.
//!
//! A save copies a class that code has defined into each file that uses it. So a load meets classes
//! that the code, or another such file, has defined before. It uses the store's.

use std::cell::LazyCell;

use uclass_core::{Class, Obj, Objects};

use super::definitions::Definition;
use super::faults::Faults;
use super::files::File;
use super::resolver::Resolver;
use crate::Severity;
use crate::document::qualified;
use crate::hash::{HashMap, HashSet};
use crate::registry::{FiledClass, Registry};
use crate::save::class_entries;

/// The store's data-defined class of exactly that name, and its CDO.
pub(super) fn original(objects: &Objects, name: &str) -> Option<(Class, Obj)> {
    let class = objects.find_class(name).ok()?.info(objects)?;
    (class.qualified_name() == name && !class.is_native()).then_some(())?;
    Some((class.class(), class.existing_cdo()?))
}

/// Reports the copies that differ from the store's class, and the classes that two files define for
/// any other reason. `classes` is by the index of each one's definition.
pub(super) fn check(
    objects: &Objects,
    Resolver { files, definitions, .. }: &Resolver,
    classes: &HashMap<usize, FiledClass>,
    faults: &Faults,
) {
    let shared = |definition: &Definition| match classes.get(&definition.index)? {
        FiledClass::Shared(class) => Some(*class),
        _ => None,
    };
    for file in &files.all {
        let own = definitions.of_file(file);
        let originals: Vec<_> = own.iter().filter_map(shared).collect();
        if originals.is_empty() {
            continue;
        }
        let used = LazyCell::new(|| used_classes(file));
        let entries = class_entries(objects, &file.parsed.path, &originals);
        for (at, (copy, class)) in
            own.iter().filter_map(|one| Some((one, shared(one)?))).enumerate()
        {
            let name = class.to_string();
            let mut written = file
                .packed()
                .class_position(copy.entry(files).node)
                .map(|at| file.packed().class(at));
            let is_marked =
                written.as_mut().is_some_and(|entry| std::mem::replace(&mut entry.is_copy, true));
            let is_same = entries.get(at) == written.as_ref();
            let is_home = |other: &&Definition| {
                classes.get(&other.index).and_then(FiledClass::class) == Some(class)
            };
            let in_load = definitions.classes_named(&name).find(is_home);
            let home = in_load.map(|home| &files.all[home.file].parsed.path);
            match home.or(Registry::of(objects).class_home(class).map(|home| &home.path)) {
                Some(home) if is_marked && !is_same => {
                    let fault = format!(
                        "`{home}` has `{name}` differently; that is used, and a save writes it here"
                    );
                    faults.report(Severity::Warning, copy.entry(files), &[], fault);
                }
                Some(home) if !is_marked && (!is_same || !used.contains(&name)) => {
                    faults.fail::<()>(
                        copy.entry(files),
                        format!("`{name}` is defined already, by `{home}`"),
                    );
                }
                None if !is_same => {
                    let fault = format!(
                        "the program defines `{name}` differently; that is used, and a save writes it here"
                    );
                    faults.report(Severity::Warning, copy.entry(files), &[], fault);
                }
                _ => {}
            }
        }
    }
}

/// The qualified names of the classes that the file uses, among other strings.
fn used_classes(file: &File) -> HashSet<String> {
    let packed = file.packed();
    let ids: HashSet<_> = packed.nodes.iter().filter_map(|node| node.class).collect();
    let of_objects = ids.into_iter().map(|id| packed.string(id));
    let parents = packed.classes.iter().map(|(class, _)| &*class.parent);
    // A save spells a class in a value with its package.
    let strings = (0..packed.string_count() as u32).map(|id| packed.string(id));
    let in_values = strings.flat_map(|text| text.split('/')).filter(|text| text.contains('.'));
    of_objects.chain(parents).chain(in_values).map(qualified).collect()
}
