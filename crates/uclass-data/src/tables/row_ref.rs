//! The reference to a row.

use std::any::TypeId;
use std::cmp::Ordering;
use std::fmt;
use std::hash::{Hash, Hasher};
use std::marker::PhantomData;
use std::sync::Arc;

use uclass_asset::tools::{Term, Vocabulary};
use uclass_core::{Adapter, Context, Objects, Property, Type, TypeInfo};

use crate::DataExt;
use crate::load::Catalog;

/// A row of the store's table of `R`, by name. It is stored as that name, and a load checks it.
///
/// It holds no copy of the row, so it follows a reload or a patch.
///
/// ```
/// # use uclass_asset::{FileExt, MemoryFiles};
/// # use {uclass_core::prelude::*, uclass_data::{DataExt, RowRef}};
/// #[derive(Property, Clone, Default)]
/// struct Item { price: u32, upgrade: RowRef<Item> }
///
/// let files = MemoryFiles::new();
/// files.insert("items.csv", "row,price,upgrade\nDagger,5,Sword\nSword,30,\n");
/// let mut objects = Objects::new();
/// objects.set_file_source(files);
/// let items = objects.load_table::<Item>("items.csv")?;
/// assert_eq!(items["Dagger"].upgrade.get(&objects).map(|item| item.price), Some(30));
/// assert!(items["Sword"].upgrade.is_null());
/// # Ok::<(), uclass_asset::FileError>(())
/// ```
#[doc(alias = "FDataTableRowHandle")]
pub struct RowRef<R> {
    name: Option<Arc<str>>,
    row: PhantomData<fn() -> R>,
}

impl<R> RowRef<R> {
    /// Refers to the row of that name, whether or not there is one. An empty name gives the null
    /// reference. [`DataTable::find`](crate::DataTable::find) checks the name.
    pub fn new(name: &str) -> Self {
        RowRef { name: (!name.is_empty()).then(|| name.into()), row: PhantomData }
    }

    /// The reference to nothing, which is the default.
    pub const fn null() -> Self {
        RowRef { name: None, row: PhantomData }
    }

    pub(super) fn shared(name: &Arc<str>) -> Self {
        RowRef { name: Some(Arc::clone(name)), row: PhantomData }
    }

    /// Whether this is the null reference.
    pub const fn is_null(&self) -> bool {
        self.name.is_none()
    }

    /// The row's name, which is empty for the null reference.
    pub fn name(&self) -> &str {
        self.name.as_deref().unwrap_or_default()
    }
}

impl<R: Property> RowRef<R> {
    /// The row, if the store has it. It allocates nothing.
    pub fn get<'a>(&self, cx: &'a (impl Context + ?Sized)) -> Option<&'a R> {
        cx.objects().table()?.get(self.name.as_deref()?)
    }
}

impl<R> Default for RowRef<R> {
    fn default() -> Self {
        RowRef::null()
    }
}

impl<R> Clone for RowRef<R> {
    fn clone(&self) -> Self {
        RowRef { name: self.name.clone(), row: PhantomData }
    }
}

impl<R> PartialEq for RowRef<R> {
    fn eq(&self, other: &Self) -> bool {
        self.name == other.name
    }
}

impl<R> Eq for RowRef<R> {}

/// By name.
impl<R> Ord for RowRef<R> {
    fn cmp(&self, other: &Self) -> Ordering {
        self.name.cmp(&other.name)
    }
}

impl<R> PartialOrd for RowRef<R> {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl<R> Hash for RowRef<R> {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.name.hash(state);
    }
}

impl<R> fmt::Display for RowRef<R> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name())
    }
}

impl<R> fmt::Debug for RowRef<R> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "RowRef({:?})", self.name())
    }
}

struct AsName<R>(PhantomData<R>);

impl<R: 'static> Adapter for AsName<R> {
    type Foreign = RowRef<R>;
    type Proxy = String;

    fn to_proxy(row: &RowRef<R>) -> String {
        row.name().into()
    }

    fn from_proxy(name: String) -> Result<RowRef<R>, String> {
        Ok(RowRef::new(&name))
    }
}

impl<R: Property> Property for RowRef<R> {
    const TYPE: Type<Self> =
        Type::adapted::<AsName<R>>().with_attribute(&Vocabulary(|objects, name| {
            term(objects, (TypeId::of::<R>(), TypeInfo::of::<R>()), name)
        }));
}

fn term(objects: &Objects, (id, row): (TypeId, &TypeInfo), name: &str) -> Term {
    if name.is_empty() {
        return Term::Known;
    }
    let Some(names) = Catalog::table(objects, id).and_then(|table| table.names.as_ref()) else {
        return Term::Refused(format!(
            "`{name}` is to be a row of `{row:?}`, but no such table is loaded; call \
             `load_table::<{row:?}>` first, or `add_table` for each table and then `load_data`"
        ));
    };
    match names.position(name).map(|at| &*names.in_order[at]) {
        Some(own) if own == name => Term::Known,
        Some(own) => Term::Renamed(own.into()),
        None => Term::Unknown(names.missing(name)),
    }
}
