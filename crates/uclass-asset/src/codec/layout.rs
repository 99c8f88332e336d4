//! How a type is spelt, worked out once for each load or save.

use std::cell::{OnceCell, RefCell};

use uclass_core::{Kind, PropertyInfo, TypeInfo};

use super::stencil::Stencil;
use crate::binary::FileId;

/// The layouts of a type's parts are made when a value first has them, since types can be recursive.
pub(crate) struct Layout {
    pub(crate) ty: &'static TypeInfo,
    pub(crate) kind: Kind,
    /// Its values are spelt `none` at times, so `Some` of one needs brackets.
    pub(super) can_be_none: bool,
    inner: OnceCell<Box<[Layout]>>,
    tables: OnceCell<Box<[Table]>>,
    /// With the file that it was looked for in.
    pub(super) stencil: RefCell<Option<(FileId, Option<Stencil>)>>,
}

impl Layout {
    pub(crate) fn new(ty: &'static TypeInfo) -> Layout {
        let (inner, tables, stencil) = Default::default();
        Layout { ty, kind: ty.kind(), can_be_none: can_be_none(ty), inner, tables, stencil }
    }

    /// That of an option's content or of an element; for a map, those of a key and of a value.
    #[inline]
    pub(super) fn inner(&self) -> &[Layout] {
        self.inner.get_or_init(|| match self.kind {
            Kind::Option(item) | Kind::Array(item, _) | Kind::List(item) | Kind::Set(item) => {
                [Layout::new(item)].into()
            }
            Kind::Map(key, value) => [key, value].map(Layout::new).into(),
            _ => Box::default(),
        })
    }

    /// The members of a struct, which has only the variant 0, or of that variant of an enum.
    #[inline]
    pub(crate) fn table(&self, variant: usize) -> &Table {
        let of = |fields: &[PropertyInfo]| Table::new(fields.iter().map(|it| (it.name(), it)));
        &self.tables.get_or_init(|| match self.kind {
            Kind::Struct(fields) => [of(fields)].into(),
            Kind::Enum(variants) => variants.iter().map(|variant| of(variant.fields())).collect(),
            _ => Box::default(),
        })[variant]
    }
}

fn can_be_none(ty: &TypeInfo) -> bool {
    match ty.kind() {
        Kind::Option(_) => true,
        Kind::Struct([only]) if only.name() == "0" => can_be_none(only.ty()),
        _ => false,
    }
}

/// The saved members of a struct or a variant, or the properties of a class.
pub(crate) struct Table {
    pub(crate) form: Form,
    /// In the order of their declaration.
    pub(crate) fields: Vec<Field>,
    /// Their positions in the order of their names, which is how a file lists them.
    pub(crate) by_name: Vec<usize>,
    pub(super) has_aliases: bool,
    /// For a variant, the number of its name in the file that is being saved.
    pub(super) key: OnceCell<u32>,
}

pub(crate) struct Field {
    pub(crate) name: String,
    pub(crate) info: PropertyInfo,
    /// Among all of its struct's members, saved or not.
    pub(super) position: usize,
    pub(crate) layout: Layout,
    /// The number of its name in the file that is being saved.
    pub(crate) key: OnceCell<u32>,
}

impl Table {
    pub(super) fn new<'a>(members: impl Iterator<Item = (&'a str, &'a PropertyInfo)>) -> Table {
        let saved = members.enumerate().filter(|(_, (_, info))| info.ty().is_saved());
        let field = |(position, (name, &info)): (usize, (&str, &PropertyInfo))| {
            let (layout, key) = (Layout::new(info.ty()), OnceCell::new());
            Field { name: name.into(), info, position, layout, key }
        };
        let fields: Vec<_> = saved.map(field).collect();
        let mut by_name: Vec<_> = (0..fields.len()).collect();
        by_name.sort_by_key(|&at| &fields[at].name);
        Table {
            form: Form::of(fields.iter().map(|field| &*field.name)),
            has_aliases: fields.iter().any(|field| !field.info.aliases().is_empty()),
            fields,
            by_name,
            key: OnceCell::new(),
        }
    }

    /// The field whose own name that is. `next` is where in `by_name` to look first, and moves on.
    #[inline]
    pub(super) fn find(&self, name: &str, next: &mut usize) -> Option<usize> {
        if self.by_name.get(*next).is_none_or(|&at| self.fields[at].name != name) {
            *next = self.by_name.binary_search_by(|&at| (*self.fields[at].name).cmp(name)).ok()?;
        }
        *next += 1;
        Some(self.by_name[*next - 1])
    }
}

/// How a struct is spelt when all of its members are given.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Form {
    /// As its only member.
    Newtype,
    /// As a list.
    Tuple,
    Table,
}

impl Form {
    pub(crate) fn of<'a>(names: impl ExactSizeIterator<Item = &'a str>) -> Form {
        match (names.len(), names.enumerate().all(|(at, name)| name.parse() == Ok(at))) {
            (1, true) => Form::Newtype,
            (2.., true) => Form::Tuple,
            _ => Form::Table,
        }
    }
}
