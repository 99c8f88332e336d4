//! The methods that a store gets for tags and tables.

use std::path::Path;

use uclass_asset::{Diagnostic, FileError, FileExt};
use uclass_core::extend::View;
use uclass_core::{Objects, Property};

use crate::load::{self, Catalog};
use crate::tables::edit_file;
use crate::tags::Declared;
use crate::{DataTable, RowEdit, RowRef, TableInfo, Tag, TagError, TagQuery, TagSet};

mod sealed {
    pub trait Sealed {}

    impl Sealed for uclass_core::Objects {}
}

/// The methods of a store for gameplay tags and data tables.
///
/// ```
/// # use uclass_asset::{FileExt, MemoryFiles};
/// # use {uclass_core::prelude::*, uclass_data::DataExt};
/// #[derive(Property, Clone, Default)]
/// struct Item { price: u32 }
///
/// let files = MemoryFiles::new();
/// files.insert("items.csv", "row,price\nSword,30\n");
/// let mut objects = Objects::new();
/// objects.set_file_source(files);
/// assert_eq!(objects.load_table::<Item>("items.csv")?["Sword"].price, 30);
/// # Ok::<(), uclass_asset::FileError>(())
/// ```
pub trait DataExt: sealed::Sealed {
    /// Names a `.csv`, `.tsv` or `.toml` file with rows for the table of `R`. It is read by the next
    /// [`load_data`](Self::load_data).
    fn add_table<R: Property>(&mut self, path: impl AsRef<Path>);

    /// Names an INI file of Unreal's that declares tags. It is read by the next
    /// [`load_data`](Self::load_data).
    #[cfg(feature = "unreal")]
    fn add_tags(&mut self, path: impl AsRef<Path>);

    /// Loads the files that have been added and are not loaded, and returns the warnings. They load
    /// together, so their rows can refer to each other.
    ///
    /// # Errors
    /// Lists the faults of all files. Nothing has changed.
    fn load_data(&mut self) -> Result<Vec<Diagnostic>, FileError>;

    /// [`add_table`](Self::add_table) and then [`load_data`](Self::load_data).
    ///
    /// # Errors
    /// As that, and the file is not added.
    fn load_table<R: Property>(
        &mut self,
        path: impl AsRef<Path>,
    ) -> Result<DataTable<R>, FileError>;

    /// [`add_tags`](Self::add_tags) and then [`load_data`](Self::load_data).
    ///
    /// # Errors
    /// As that, and the file is not added.
    #[cfg(feature = "unreal")]
    fn load_tags(&mut self, path: impl AsRef<Path>) -> Result<Vec<Diagnostic>, FileError>;

    /// The paths of the tag and table files that have been added.
    fn data_files(&self) -> impl Iterator<Item = &Path>;

    /// The table of `R`, if one is loaded.
    fn table<R: Property>(&self) -> Option<&DataTable<R>>;

    /// For code that does not know the row type, such as a script: the row called `row` of the table
    /// whose row type is called `table`.
    ///
    /// # Errors
    /// Says that there is no such table or row, with the nearest name.
    fn row_by_name(&self, table: &str, row: &str) -> Result<View<'_>, String>;

    /// The names of the rows of the table whose row type is called `table`, in order.
    ///
    /// # Errors
    /// Says that there is no such table, with the nearest name.
    fn row_names(&self, table: &str) -> Result<Vec<&str>, String>;

    /// The tables that are loaded, in the order in which they were added.
    fn tables(&self) -> impl Iterator<Item = TableInfo>;

    /// For an editor: the path of the file that has a row of that table, and its content after `edit`.
    /// The rest of the file stays as it is, with its notes, delimiter and encoding.
    ///
    /// Nothing is written, and the new value is not checked. A
    /// [reload](uclass_asset::FileExt::reload_file) of the new content does that.
    ///
    /// # Errors
    /// If there is no such table or row, a new row's name is taken, or the file cannot be read.
    fn edit_table_file(
        &mut self,
        table: &str,
        row: &str,
        edit: &RowEdit,
    ) -> Result<(String, Vec<u8>), FileError>;

    /// The tag that has this name, or has had it.
    ///
    /// # Errors
    /// If neither code nor a loaded file declares it, with the nearest name.
    fn find_tag(&self, name: &str) -> Result<Tag, TagError>;

    /// The tags that code and the loaded files declare, in order, each with its comment.
    fn declared_tags(&self) -> Vec<(Tag, &str)>;
}

impl DataExt for Objects {
    fn add_table<R: Property>(&mut self, path: impl AsRef<Path>) {
        self.register_type::<RowRef<R>>();
        self.resource_mut::<Catalog>().add_table::<R>(path.as_ref());
    }

    #[cfg(feature = "unreal")]
    fn add_tags(&mut self, path: impl AsRef<Path>) {
        self.resource_mut::<Catalog>().tag_files.add(path.as_ref());
    }

    fn load_data(&mut self) -> Result<Vec<Diagnostic>, FileError> {
        register_tag_types(self);
        load::load(self, &|_| {})
    }

    fn load_table<R: Property>(
        &mut self,
        path: impl AsRef<Path>,
    ) -> Result<DataTable<R>, FileError> {
        load::load(self, &|catalog| catalog.add_table::<R>(path.as_ref()))?;
        self.register_type::<RowRef<R>>();
        Ok(self.table().expect("the table has just been loaded").clone())
    }

    #[cfg(feature = "unreal")]
    fn load_tags(&mut self, path: impl AsRef<Path>) -> Result<Vec<Diagnostic>, FileError> {
        register_tag_types(self);
        load::load(self, &|catalog| catalog.tag_files.add(path.as_ref()))
    }

    fn data_files(&self) -> impl Iterator<Item = &Path> {
        self.resource::<Catalog>().into_iter().flat_map(Catalog::paths)
    }

    fn table<R: Property>(&self) -> Option<&DataTable<R>> {
        Catalog::table(self, std::any::TypeId::of::<R>())?.rows.as_ref()?.downcast_ref()
    }

    fn row_by_name(&self, table: &str, row: &str) -> Result<View<'_>, String> {
        let (names, view) = Catalog::table_called(self, table)?;
        names.position(row).and_then(view).ok_or_else(|| names.missing(row))
    }

    fn row_names(&self, table: &str) -> Result<Vec<&str>, String> {
        Ok(Catalog::table_called(self, table)?.0.in_order.iter().map(|name| &**name).collect())
    }

    fn tables(&self) -> impl Iterator<Item = TableInfo> {
        Catalog::tables(self).iter().filter(|table| table.rows.is_some()).map(|table| table.info())
    }

    fn edit_table_file(
        &mut self,
        table: &str,
        row: &str,
        edit: &RowEdit,
    ) -> Result<(String, Vec<u8>), FileError> {
        let found = Catalog::tables(self).iter().find(|known| known.is_called(table));
        match found.and_then(|found| Some((found.info().row, found.names.clone()?))) {
            Some((ty, names)) => edit_file(self, (ty, &names), row, edit),
            None => Err(FileError::about(table, self.row_names(table).err().unwrap_or_default())),
        }
    }

    fn find_tag(&self, name: &str) -> Result<Tag, TagError> {
        Declared::of(self).find(name)
    }

    fn declared_tags(&self) -> Vec<(Tag, &str)> {
        Declared::of(self).all()
    }
}

/// Lets the classes in files have properties of these types.
fn register_tag_types(objects: &mut Objects) {
    objects.register_type::<Tag>();
    objects.register_type::<TagSet>();
    objects.register_type::<TagQuery>();
}
