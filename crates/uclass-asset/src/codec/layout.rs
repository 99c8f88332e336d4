//! How a type is spelt, worked out once for each load or save.

use std::cell::{OnceCell, RefCell};

use uclass_core::{Kind, PropertyInfo, TypeInfo, VariantInfo};

use super::names::KnownNames;
use super::stencil::{Stencil, float_levels};
use crate::binary::{Cursor, FileId, KeyCache, tag};
use crate::vocabulary::Vocabulary;

/// The layouts of a type's parts are made when a value first has them, since types can be recursive.
pub(crate) struct Layout {
    pub(crate) ty: &'static TypeInfo,
    pub(crate) kind: Kind,
    /// How many layouts it lies inside.
    pub(super) depth: usize,
    /// Its values are spelt `none` at times, so `Some` of one needs brackets.
    pub(super) can_be_none: bool,
    /// Reading a value replaces all that was there. A file can leave out members and the last elements
    /// of an array, which then keep their values.
    pub(super) is_read_whole: bool,
    /// It is plain and holds `f32`s alone, each as a file has it.
    pub(super) is_floats: bool,
    pub(super) vocabulary: Option<&'static Vocabulary>,
    inner: OnceCell<Box<[Layout]>>,
    tables: OnceCell<Box<[Table]>>,
    /// With the file that it was looked for in.
    pub(super) stencil: RefCell<Option<(FileId, Option<Box<Stencil>>)>>,
    pub(super) known_names: KnownNames,
}

impl Layout {
    pub(crate) fn new(ty: &'static TypeInfo) -> Layout {
        Layout::at_depth(ty, 0)
    }

    fn at_depth(ty: &'static TypeInfo, depth: usize) -> Layout {
        let (inner, tables, stencil, known_names) = Default::default();
        Layout {
            ty,
            kind: ty.kind(),
            depth,
            can_be_none: can_be_none(ty),
            is_read_whole: is_read_whole(ty),
            is_floats: ty.plain_size().is_some()
                && float_levels(ty).is_some()
                && cfg!(target_endian = "little"),
            vocabulary: ty.attribute(),
            inner,
            tables,
            stencil,
            known_names,
        }
    }

    /// Whether the value that follows gives every element of an array whole.
    #[inline(always)]
    pub(super) fn is_whole_array(&self, tag: u8, cursor: &Cursor<'_>) -> bool {
        matches!(tag, tag::LIST | tag::F32_LIST)
            && matches!(self.kind, Kind::Array(_, len) if cursor.peek_count() == len)
            && self.inner()[0].is_read_whole
    }

    /// That of an option's content or of an element; for a map, those of a key and of a value.
    #[inline]
    pub(super) fn inner(&self) -> &[Layout] {
        let part = |ty| Layout::at_depth(ty, self.depth + 1);
        self.inner.get_or_init(|| match self.kind {
            Kind::Option(item) | Kind::Array(item, _) | Kind::List(item) | Kind::Set(item) => {
                [part(item)].into()
            }
            Kind::Map(key, value) => [key, value].map(part).into(),
            _ => Box::default(),
        })
    }

    #[inline]
    pub(super) fn variants(&self) -> &'static [VariantInfo] {
        if let Kind::Enum(variants) = self.kind { variants } else { &[] }
    }

    #[inline]
    pub(super) fn has_parts(&self) -> bool {
        !self.inner().is_empty()
            || self.vocabulary.is_some()
            || matches!(self.kind, Kind::Struct(_) | Kind::Enum(_) | Kind::Freeform)
    }

    /// Whether the type's `Ord` gives the order in which a file lists such keys.
    #[inline]
    pub(super) fn is_spelt_in_order(&self) -> bool {
        match self.kind {
            Kind::Int { max, .. } => max <= i64::MAX.into() && self.ty.plain_size().is_some(),
            _ => self.ty.is::<String>(),
        }
    }

    /// The members of a struct, which has only the variant 0, or of that variant of an enum.
    #[inline]
    pub(crate) fn table(&self, variant: usize) -> &Table {
        &self.tables()[variant]
    }

    #[inline]
    pub(super) fn tables(&self) -> &[Table] {
        let of = |fields: &[PropertyInfo]| {
            Table::new(fields.iter().map(|field| (field.name(), field)), self.depth + 1)
        };
        self.tables.get_or_init(|| match self.kind {
            Kind::Struct(fields) if self.ty.is_positional() => {
                [Table { form: Form::Tuple, ..of(fields) }].into()
            }
            Kind::Struct(fields) => [of(fields)].into(),
            Kind::Enum(variants) => variants.iter().map(|variant| of(variant.fields())).collect(),
            _ => Box::default(),
        })
    }
}

fn is_read_whole(ty: &TypeInfo) -> bool {
    match ty.kind() {
        Kind::Option(content) => is_read_whole(content),
        Kind::Enum(variants) => variants.iter().all(|variant| variant.fields().is_empty()),
        kind => !matches!(kind, Kind::Array(..) | Kind::Struct(_)),
    }
}

fn can_be_none(ty: &TypeInfo) -> bool {
    match ty.kind() {
        Kind::Option(_) | Kind::Freeform => true,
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
    pub(crate) by_name: Vec<(usize, KeyCache)>,
    pub(super) has_aliases: bool,
    /// For the name of a variant or a class.
    pub(crate) key: KeyCache,
}

pub(crate) struct Field {
    pub(crate) name: String,
    pub(crate) info: PropertyInfo,
    /// Among all of its struct's members, saved or not.
    pub(super) position: usize,
    pub(crate) layout: Layout,
}

impl Table {
    pub(super) fn new<'a>(
        members: impl Iterator<Item = (&'a str, &'a PropertyInfo)>,
        depth: usize,
    ) -> Table {
        let saved = members.enumerate().filter(|(_, (_, info))| info.ty().is_saved());
        let field = |(position, (name, info)): (usize, (&str, &PropertyInfo))| Field {
            name: name.into(),
            info: info.clone(),
            position,
            layout: Layout::at_depth(info.ty(), depth),
        };
        let fields: Vec<_> = saved.map(field).collect();
        let mut by_name: Vec<_> = (0..fields.len()).map(|at| (at, KeyCache::default())).collect();
        by_name.sort_by_key(|&(at, _)| &fields[at].name);
        Table {
            form: Form::of(fields.iter().map(|field| &*field.name)),
            has_aliases: fields.iter().any(|field| !field.info.aliases().is_empty()),
            fields,
            by_name,
            key: KeyCache::default(),
        }
    }

    /// The field whose own name is the file's string `key`. `next` is where in `by_name` to start
    /// looking, and moves on.
    #[inline(always)]
    pub(super) fn find(&self, cursor: &Cursor<'_>, key: u32, next: &mut usize) -> Option<usize> {
        let expected = self.by_name.get(*next);
        if let Some(&(at, _)) = expected.filter(|(_, known)| known.get(cursor.file()) == Some(key))
        {
            *next += 1;
            return Some(at);
        }
        let position = self.search(cursor, key, *next)?;
        *next = position + 1;
        Some(self.by_name[position].0)
    }

    /// Where the key is in `by_name`.
    #[inline(never)]
    fn search(&self, cursor: &Cursor<'_>, key: u32, next: usize) -> Option<usize> {
        // An entry leaves out what it does not override, so the next key may be a few further on.
        let mut ahead = self.by_name[next..].iter().take(8);
        let skipped = ahead.position(|(_, known)| known.get(cursor.file()) == Some(key));
        skipped.map(|skipped| next + skipped).or_else(|| {
            self.position(cursor.spell(key))
                .inspect(|&at| self.by_name[at].1.set(cursor.file(), key))
        })
    }

    pub(crate) fn field_named(&self, name: &str) -> Option<usize> {
        self.position(name).map(|at| self.by_name[at].0)
    }

    /// Where that name is in `by_name`.
    fn position(&self, name: &str) -> Option<usize> {
        self.by_name.binary_search_by(|&(at, _)| (*self.fields[at].name).cmp(name)).ok()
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
