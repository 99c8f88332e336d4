//! Which loaded files need which, and who has asked for them.

use std::collections::BTreeMap;

use uclass_core::Objects;

use super::{Preview, Record, Registry};

impl Registry {
    /// Those files, and all loaded ones that they import or refer to at any remove, by path.
    pub(crate) fn with_needs<'a>(
        &'a self,
        mut pending: Vec<&'a Record>,
    ) -> BTreeMap<&'a str, &'a Record> {
        let mut found = BTreeMap::new();
        while let Some(record) = pending.pop() {
            if found.insert(&*record.path, record).is_none() {
                let needs = record.imports.iter().chain(&record.referenced);
                pending.extend(needs.filter_map(|file| self.record(file)));
            }
        }
        found
    }

    /// The files whose objects are here only because a reference or a soft path has led to them, and
    /// that neither one of the program's own files nor one of `except` needs.
    pub(crate) fn borrowed<'a>(
        &'a self,
        objects: &Objects,
        except: &[&'a Record],
    ) -> Vec<&'a Record> {
        let is_borrowed = |record: &&Record| {
            let is_unclaimed = record.keep_alive.as_ref().is_some_and(|keep| keep.is_unclaimed);
            (is_unclaimed || objects.column::<Preview>(record.root).is_some())
                && objects.outer(record.root).is_none()
        };
        let is_present = |record: &&Record| record.roots.iter().any(|it| it.0.is_valid(objects));
        let (mut borrowed, mut own): (Vec<_>, Vec<_>) =
            self.records().filter(is_present).partition(is_borrowed);
        own.extend(except);
        let needed = self.with_needs(own);
        borrowed.retain(|record| !needed.contains_key(&*record.path));
        borrowed
    }
}
