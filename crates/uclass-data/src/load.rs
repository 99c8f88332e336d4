//! What a store has of tags and tables, and loading that whole or not at all.
//!
//! Rows name tags and each other. So a load first gives the store the new tags and the new names of
//! rows, then reads the rows against those, and puts the old catalog back if anything is wrong.

use std::any::{Any, TypeId};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use scopeguard::ScopeGuard;
use uclass_asset::tools::TextFile;
use uclass_asset::{Diagnostic, FileError, Severity};
use uclass_core::extend::{OwnedValue, Resource, View, did_you_mean};
use uclass_core::{Objects, Property, TypeInfo};

use crate::tables::{RowNames, Rows};
use crate::tags::Declared;
use crate::{DataTable, RowRef, TableInfo};

/// It shares its content with its clones.
#[derive(Clone, Default)]
pub(crate) struct Catalog {
    pub(crate) tag_files: Files,
    /// `None` while there are only those of code.
    pub(crate) tags: Option<Arc<Declared>>,
    tables: Vec<Table>,
}

impl Resource for Catalog {}

#[derive(Clone, Default)]
pub(crate) struct Files {
    paths: Vec<PathBuf>,
    /// They are to be read by the next load.
    are_due: bool,
}

/// A [`DataTable`] of any row type.
type AnyTable = Arc<dyn Any + Send + Sync>;

#[derive(Clone)]
pub(crate) struct Table {
    id: TypeId,
    row: &'static TypeInfo,
    reference: &'static TypeInfo,
    list: &'static TypeInfo,
    /// Joins a `list` of rows from each file.
    join: fn(Arc<RowNames>, Vec<OwnedValue>) -> AnyTable,
    /// The row at a position of what `join` has made.
    view: fn(&AnyTable, usize) -> Option<View<'_>>,
    files: Files,
    pub(crate) names: Option<Arc<RowNames>>,
    pub(crate) rows: Option<AnyTable>,
}

impl Catalog {
    pub(crate) fn table(objects: &Objects, row: TypeId) -> Option<&Table> {
        objects.resource::<Catalog>()?.tables.iter().find(|table| table.id == row)
    }

    pub(crate) fn tables(objects: &Objects) -> &[Table] {
        objects.resource::<Catalog>().map_or(&[], |catalog| &catalog.tables)
    }

    /// The names of the rows of the loaded table whose row type is called so, and the way to each row.
    pub(crate) fn table_called<'a>(
        objects: &'a Objects,
        name: &str,
    ) -> Result<(&'a RowNames, impl Fn(usize) -> Option<View<'a>> + use<'a>), String> {
        let tables = Catalog::tables(objects);
        let found = tables.iter().find(|table| table.is_called(name));
        let loaded = found
            .and_then(|table| Some((table.names.as_deref()?, table.rows.as_ref()?, table.view)));
        let (names, rows, view) = loaded.ok_or_else(|| {
            let known = Vec::from_iter(tables.iter().map(|table| table.row.name()));
            format!(
                "no table of `{name}` is loaded{}",
                did_you_mean(name, known.iter().map(String::as_str))
            )
        })?;
        Ok((names, move |at| view(rows, at)))
    }

    pub(crate) fn add_table<R: Property>(&mut self, path: &Path) {
        let id = TypeId::of::<R>();
        let at = self.tables.iter().position(|table| table.id == id).unwrap_or(self.tables.len());
        if at == self.tables.len() {
            self.tables.push(Table {
                id,
                row: TypeInfo::of::<R>(),
                reference: TypeInfo::of::<RowRef<R>>(),
                list: TypeInfo::of::<Vec<R>>(),
                join: |names, lists| {
                    let rows = lists.into_iter().flat_map(OwnedValue::into_inner::<Vec<R>>);
                    Arc::new(DataTable::new(names, rows.collect()))
                },
                view: |rows, at| rows.downcast_ref::<DataTable<R>>()?.rows().get(at).map(View::of),
                files: Files::default(),
                names: None,
                rows: None,
            });
        }
        self.tables[at].files.add(path);
    }

    pub(crate) fn paths(&self) -> impl Iterator<Item = &Path> {
        let of_tables = self.tables.iter().flat_map(|table| &table.files.paths);
        self.tag_files.paths.iter().chain(of_tables).map(PathBuf::as_path)
    }
}

impl Table {
    pub(crate) fn is_called(&self, name: &str) -> bool {
        self.row.full_name() == name || self.row.name() == name
    }

    pub(crate) fn info(&self) -> TableInfo {
        TableInfo { row: self.row, reference: self.reference }
    }
}

impl Files {
    pub(crate) fn add(&mut self, path: &Path) {
        if !self.paths.iter().any(|known| known == path) {
            self.paths.push(path.into());
            self.are_due = true;
        }
    }

    /// Those that are due and can be read, each once however its path is spelt.
    fn read(&self, objects: &mut Objects, faults: &mut Vec<Diagnostic>) -> Vec<TextFile> {
        let mut files = Vec::<TextFile>::new();
        for path in self.paths.iter().filter(|_| self.are_due) {
            match TextFile::read(objects, path) {
                Ok(file) if files.iter().any(|known| known.path() == file.path()) => {}
                Ok(file) => files.push(file),
                Err(error) => faults.extend_from_slice(error.diagnostics()),
            }
        }
        files
    }
}

/// Changes the catalog with `add`, and reads the files that are then due.
pub(crate) fn load(
    objects: &mut Objects,
    add: &dyn Fn(&mut Catalog),
) -> Result<Vec<Diagnostic>, FileError> {
    let before = objects.resource_mut::<Catalog>().clone();
    // A row's `Default` or adapter may panic.
    let mut objects = scopeguard::guard(objects, |objects| *objects.resource_mut() = before);
    add(objects.resource_mut());
    let mut faults = Vec::new();
    let Some(files) = read_due(&mut objects, &mut faults) else {
        return Err(FileError::new(faults));
    };
    let objects = ScopeGuard::into_inner(objects);
    files.iter().for_each(|file| file.keep(objects, |objects, _| reload(objects)));
    faults.iter().for_each(|warning| tracing::warn!(target: "uclass::files", "{warning}"));
    Ok(faults)
}

/// Reads all files, since a change in one can break another, or need a change in it.
fn reload(objects: &mut Objects) -> Result<Vec<Diagnostic>, FileError> {
    load(objects, &|catalog| {
        catalog.tag_files.are_due |= catalog.tags.is_some();
        catalog.tables.iter_mut().for_each(|table| table.files.are_due = true);
    })
}

/// Returns the files that it has read, or `None` if one has an error.
fn read_due(objects: &mut Objects, faults: &mut Vec<Diagnostic>) -> Option<Vec<TextFile>> {
    let no_errors = |faults: &[Diagnostic]| {
        faults.iter().all(|fault| fault.severity() != Severity::Error).then_some(())
    };
    let mut catalog = objects.resource_mut::<Catalog>().clone();
    let tag_files = catalog.tag_files.read(objects, faults);
    let table_files =
        Vec::from_iter(catalog.tables.iter().map(|table| table.files.read(objects, faults)));
    #[cfg(feature = "unreal")]
    if std::mem::take(&mut catalog.tag_files.are_due) {
        catalog.tags = Some(crate::tags::read_ini(objects, &tag_files, faults).into());
    }
    let parsed = catalog.tables.iter().zip(&table_files).map(|(table, files)| {
        let read = files.iter().map(|file| Rows::read(file, table.row));
        let report = |error: FileError| faults.extend_from_slice(error.diagnostics());
        let (rows, errors): (Vec<_>, Vec<_>) = read.partition(Result::is_ok);
        errors.into_iter().filter_map(Result::err).for_each(report);
        Vec::from_iter(rows.into_iter().flatten())
    });
    let mut parsed = Vec::from_iter(parsed);
    // Without a file, each mention of its tags or rows would be a further error.
    no_errors(faults)?;

    for (table, rows) in catalog.tables.iter_mut().zip(&mut parsed) {
        if table.files.are_due {
            let names = RowNames::of(rows);
            let gone = table.names.as_ref().and_then(|old| old.warn_of_gone(&names));
            faults.extend(gone);
            table.names = Some(names.into());
        }
    }
    *objects.resource_mut() = catalog.clone();
    for (table, rows) in catalog.tables.iter_mut().zip(parsed) {
        if let Some(names) = table.names.clone().filter(|_| table.files.are_due) {
            let lists =
                rows.into_iter().filter_map(|rows| rows.decode(objects, table.list, faults));
            table.rows = Some((table.join)(names, lists.collect()));
            table.files.are_due = false;
        }
    }
    no_errors(faults)?;
    *objects.resource_mut() = catalog;
    Some(tag_files.into_iter().chain(table_files.into_iter().flatten()).collect())
}
