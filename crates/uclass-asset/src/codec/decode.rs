//! Reading bytes into a value.
//!
//! Each method takes a value's tag, and a cursor that is just past that. The two come apart because the
//! elements of a list of floats have no tags of their own.

use uclass_core::extend::{FieldsMut, Freeform, Misfit, OwnedValue, Scalar, ViewMut, did_you_mean};
use uclass_core::{Class, Kind, Obj, TypeInfo, Value, VariantInfo};

use super::{Form, Layout, Lookup, NameLookup, Table, untyped};
use crate::binary::{Cursor, tag};
use crate::document::{Key, Keys, shortest};
use crate::limits::{MAX_VALUE_DEPTH, too_deep_value};
use crate::{Data, Severity};

/// Reads on after a fault, so that all are reported.
pub(crate) struct Decoder<'a> {
    pub(crate) names: &'a dyn NameLookup,
    pub(crate) notes: Vec<Note>,
    /// Something was left out or rounded, so what the file says has to be kept.
    pub(crate) is_partial: bool,
    /// Something names an object or a class that the load has yet to make.
    pub(crate) is_pending: bool,
    depth: usize,
}

pub(crate) struct Note {
    pub(crate) severity: Severity,
    /// The way to the fault from the value that was read.
    pub(crate) keys: Keys,
    pub(crate) message: String,
}

/// The value could not be read whole, and may be half written. A misfit has yet to be noted.
pub(crate) struct Refused(Option<Box<Misfit>>);

impl From<Misfit> for Refused {
    #[cold]
    fn from(misfit: Misfit) -> Self {
        Refused(Some(misfit.into()))
    }
}

pub(crate) type Decoded<T = ()> = Result<T, Refused>;

/// The field that a member of a struct is for, or its name if the struct has none such.
pub(super) type Found<'c> = Result<usize, &'c str>;

impl<'a> Decoder<'a> {
    pub(crate) fn new(names: &'a dyn NameLookup) -> Self {
        Decoder { names, notes: Vec::new(), is_partial: false, is_pending: false, depth: 0 }
    }

    #[cold]
    pub(crate) fn note(&mut self, severity: Severity, message: String) {
        self.is_partial = true;
        self.notes.push(Note { severity, keys: Keys::new(), message });
    }

    pub(super) fn refuse<T>(&mut self, severity: Severity, message: String) -> Decoded<T> {
        self.note(severity, message);
        Err(Refused(None))
    }

    #[cold]
    pub(super) fn expected<T>(&mut self, what: &str, found: &Data) -> Decoded<T> {
        self.refuse(Severity::Error, format!("expected {what}, found {}", found.sort().1))
    }

    pub(crate) fn hint<'n>(&self, name: &str, names: impl Iterator<Item = &'n str>) -> String {
        did_you_mean(name, names.take_while(|_| self.names.wants_hints()))
    }

    /// Runs `read`, and puts `key` in front of the keys of what that notes.
    #[inline]
    pub(crate) fn inside(
        &mut self,
        key: impl Fn() -> Key,
        read: impl FnOnce(&mut Self) -> Decoded,
    ) -> Decoded {
        let known = self.notes.len();
        let outcome = read(self).map_err(|refused| self.noted(refused));
        for note in &mut self.notes[known..] {
            note.keys.insert(0, key());
        }
        outcome
    }

    #[cold]
    pub(crate) fn noted(&mut self, Refused(misfit): Refused) -> Refused {
        misfit.into_iter().for_each(|misfit| self.note(Severity::Error, misfit.to_string()));
        Refused(None)
    }

    /// As `value`, for one that is not in a file.
    pub(crate) fn data(&mut self, data: &Data, target: ViewMut<'_>, layout: &Layout) -> Decoded {
        data.read_as_file(|cursor| self.value(cursor.byte(), cursor, target, layout))
    }

    /// Writes the value over `target`, and leaves the cursor after it whatever the outcome.
    #[inline(always)]
    pub(crate) fn value(
        &mut self,
        tag: u8,
        cursor: &mut Cursor<'_>,
        target: ViewMut<'_>,
        layout: &Layout,
    ) -> Decoded {
        let scalar = match (&layout.kind, tag) {
            (Kind::Int { .. }, tag::INT) => Scalar::Int(cursor.int().into()),
            (Kind::F32, tag::F32) => Scalar::F32(cursor.f32()),
            _ => return self.guarded_value(tag, cursor, target, layout),
        };
        Ok(target.set(scalar)?)
    }

    fn guarded_value(
        &mut self,
        tag: u8,
        cursor: &mut Cursor<'_>,
        target: ViewMut<'_>,
        layout: &Layout,
    ) -> Decoded {
        let start = cursor.position();
        self.depth += 1;
        // Boxes and newtypes nest types without nesting the data.
        let outcome = match self.depth > 4 * MAX_VALUE_DEPTH {
            true => self.refuse(Severity::Error, too_deep_value()),
            false => self.any_value(tag, cursor, target, layout),
        };
        self.depth -= 1;
        outcome.inspect_err(|_| {
            cursor.go_to(start);
            cursor.skip(tag);
        })
    }

    #[inline]
    fn any_value(
        &mut self,
        tag: u8,
        cursor: &mut Cursor<'_>,
        target: ViewMut<'_>,
        layout: &Layout,
    ) -> Decoded {
        let scalar = match (&layout.kind, tag) {
            (Kind::Bool, tag::TRUE | tag::FALSE) => Scalar::Bool(tag == tag::TRUE),
            (Kind::Int { .. }, _) => Scalar::Int(self.integer(&cursor.tagged_data(tag))?),
            (Kind::F32, _) => Scalar::F32(self.f32(&cursor.tagged_data(tag))?),
            (Kind::F64, tag::F32) => Scalar::F64(shortest(cursor.f32())),
            (Kind::F64, _) => Scalar::F64(self.f64(&cursor.tagged_data(tag))?),
            (Kind::Char | Kind::String | Kind::Name | Kind::Soft(_), tag::TEXT) => {
                Scalar::Text(cursor.text())
            }
            (Kind::Class(_), tag::TEXT) => return self.class(cursor.text(), target),
            (Kind::Obj(_) | Kind::Weak(_), tag::NONE) => Scalar::Ref(Obj::null()),
            (&Kind::Obj(class) | &Kind::Weak(class), tag::REF | tag::REF_IN_FILE) => {
                Scalar::Ref(self.object(tag, cursor, class))
            }
            (Kind::Option(_), tag::NONE) => return Ok(target.set_none()?),
            (Kind::Option(_), _) => {
                return target
                    .set_some(|content| self.some(tag, cursor, content, &layout.inner()[0]));
            }
            (Kind::Array(..) | Kind::List(_) | Kind::Set(_), tag::LIST | tag::F32_LIST) => {
                return self.list(tag, cursor, target, layout);
            }
            (Kind::Map(..), tag::LIST | tag::F32_LIST) => {
                return self.pairs(tag, cursor, target, layout);
            }
            (Kind::Map(..), tag::TABLE) => return self.keyed(cursor, target, layout),
            (Kind::Struct(_), _) => return self.fields(tag, cursor, target, layout, None),
            (Kind::Enum(variants), tag::TEXT) => {
                let variant = self.variant_named(layout.ty, variants, cursor.text())?;
                return target.set_variant(variant, |_| Ok(()));
            }
            (Kind::Enum(variants), tag::TABLE) => {
                return self.variant(cursor, target, layout, variants);
            }
            _ => return self.other(&cursor.tagged_data(tag), target, layout),
        };
        Ok(target.set(scalar)?)
    }

    /// A freeform value, or one of the wrong sort.
    #[cold]
    fn other(&mut self, data: &Data, target: ViewMut<'_>, layout: &Layout) -> Decoded {
        let what = match layout.kind {
            Kind::Freeform => {
                let freeform = Freeform::new(untyped::freeform_value(data));
                return Ok(target.set(Scalar::Freeform(&freeform))?);
            }
            Kind::Bool => "`true` or `false`",
            Kind::Obj(_) | Kind::Weak(_) => "a reference such as `{ ref = \"Name\" }`",
            Kind::Array(..) | Kind::List(_) | Kind::Set(_) => "a list",
            Kind::Map(..) => "a table or a list of pairs",
            Kind::Enum(_) => {
                &format!("a variant of `{:?}`: \"Name\" or `{{ Name = .. }}`", layout.ty)
            }
            _ => "a string",
        };
        self.expected(what, data)
    }

    /// What is not found is null.
    fn found<T: Default>(&mut self, lookup: Lookup<T>) -> T {
        match lookup {
            Lookup::Found(found) => return found,
            Lookup::Pending => self.is_pending = true,
            Lookup::Missing(Some(severity), message) => self.note(severity, message),
            Lookup::Missing(None, _) => self.is_partial = true,
        }
        T::default()
    }

    fn object(&mut self, tag: u8, cursor: &mut Cursor<'_>, class: Class) -> Obj {
        let start = cursor.position();
        (tag == tag::REF).then(|| self.names.nearby_object(cursor, class)).flatten().unwrap_or_else(
            || {
                cursor.go_to(start);
                self.found(self.names.object(&cursor.reference(tag), class))
            },
        )
    }

    fn class(&mut self, name: &str, target: ViewMut<'_>) -> Decoded {
        let class =
            if name.is_empty() { Class::null() } else { self.found(self.names.class(name)) };
        // As a `Value`, so that the store checks what the class derives from.
        Ok(target.set_value(&Value::from(Scalar::Class(class)), self.names.objects())?)
    }

    fn some(
        &mut self,
        tag: u8,
        cursor: &mut Cursor<'_>,
        target: ViewMut<'_>,
        inner: &Layout,
    ) -> Decoded {
        if inner.can_be_none
            && matches!(tag, tag::LIST | tag::F32_LIST)
            && cursor.clone().count() == 1
        {
            cursor.count();
            return self.element((tag, 0), cursor, target, inner);
        }
        self.value(tag, cursor, target, inner)
    }

    /// The element at that position of a list with that tag.
    #[inline]
    fn element(
        &mut self,
        (list, at): (u8, usize),
        cursor: &mut Cursor<'_>,
        target: ViewMut<'_>,
        layout: &Layout,
    ) -> Decoded {
        let tag = cursor.element_tag(list);
        self.inside(|| Key::Index(at), |this| this.value(tag, cursor, target, layout))
    }

    fn list(
        &mut self,
        tag: u8,
        cursor: &mut Cursor<'_>,
        target: ViewMut<'_>,
        layout: &Layout,
    ) -> Decoded {
        let (count, item) = (cursor.count(), &layout.inner()[0]);
        if let Kind::Array(_, len) = layout.kind
            && count > len
        {
            let fault = format!("the array holds {len} elements, but {count} were given");
            return self.refuse(Severity::Error, fault);
        }
        target.set_items(|items| {
            let (done, mut outcome) = (self.read_floats((tag, count), cursor, items, item), Ok(()));
            items.reserve((count - done).min(MOST_RESERVED));
            for at in done..count {
                outcome =
                    outcome.and(items.push(|target| self.element((tag, at), cursor, target, item)));
            }
            outcome
        })
    }

    /// A map as a list of pairs.
    fn pairs(
        &mut self,
        tag: u8,
        cursor: &mut Cursor<'_>,
        target: ViewMut<'_>,
        layout: &Layout,
    ) -> Decoded {
        let (of_key, of_value, mut outcome) = (&layout.inner()[0], &layout.inner()[1], Ok(()));
        target.set_items(|entries| {
            for at in 0..cursor.count() {
                let (tag, start) = (cursor.element_tag(tag), cursor.position());
                let pair = |this: &mut Self| match matches!(tag, tag::LIST | tag::F32_LIST)
                    && cursor.count() == 2
                {
                    true => entries.insert(|key, value| {
                        let key = this.element((tag, 0), cursor, key, of_key);
                        key.and(this.element((tag, 1), cursor, value, of_value))
                    }),
                    false => {
                        cursor.go_to(start);
                        this.expected("a pair, `[key, value]`", &cursor.tagged_data(tag))
                    }
                };
                outcome = outcome.and(self.inside(|| Key::Index(at), pair));
            }
            outcome
        })
    }

    /// A map as a table, whose keys are text whatever their type.
    fn keyed(&mut self, cursor: &mut Cursor<'_>, target: ViewMut<'_>, layout: &Layout) -> Decoded {
        let (of_key, of_value, mut outcome) = (&layout.inner()[0], &layout.inner()[1], Ok(()));
        target.set_items(|entries| {
            while let Some(name) = cursor.key_text() {
                let entry = |this: &mut Self| {
                    entries.insert(|key, value| {
                        let key = match of_key.kind {
                            Kind::String | Kind::Name => {
                                key.set(Scalar::Text(name)).map_err(Into::into)
                            }
                            Kind::Int { .. } if let Ok(int) = name.parse() => {
                                this.data(&Data::Int(int), key, of_key)
                            }
                            Kind::Bool if let Ok(flag) = name.parse() => {
                                this.data(&Data::Bool(flag), key, of_key)
                            }
                            _ => this.data(&Data::Text(name.into()), key, of_key),
                        };
                        key.and(this.value(cursor.byte(), cursor, value, of_value))
                    })
                };
                outcome = outcome.and(self.inside(|| Key::Name(name.into()), entry));
            }
            outcome
        })
    }

    /// A struct, or the fields of that variant.
    fn fields(
        &mut self,
        tag: u8,
        cursor: &mut Cursor<'_>,
        target: ViewMut<'_>,
        layout: &Layout,
        variant: Option<usize>,
    ) -> Decoded {
        let table = layout.table(variant.unwrap_or(0));
        let write = |fields: &mut FieldsMut<'_>| {
            self.members(tag, cursor, (layout.ty, table), |this, found, tag, cursor| {
                let Ok(field) = found.map(|at| &table.fields[at]) else {
                    cursor.skip(tag);
                    return Ok(());
                };
                this.value(tag, cursor, fields.field(field.position), &field.layout)
            })
        };
        match variant {
            Some(variant) => target.set_variant(variant, write),
            None => target.set_fields(write),
        }
    }

    /// Matches what is written to the members of a struct, and has `visit` read or skip each value.
    #[inline]
    pub(super) fn members<'c>(
        &mut self,
        tag: u8,
        cursor: &mut Cursor<'c>,
        (ty, table): (&TypeInfo, &Table),
        mut visit: impl FnMut(&mut Self, Found<'c>, u8, &mut Cursor<'c>) -> Decoded,
    ) -> Decoded {
        match (table.form, tag) {
            (Form::Newtype, _) => visit(self, Ok(0), tag, cursor),
            (Form::Tuple, tag::LIST | tag::F32_LIST)
                if cursor.clone().count() <= table.fields.len() =>
            {
                (0..cursor.count()).fold(Ok(()), |outcome, at| {
                    let tag = cursor.element_tag(tag);
                    outcome.and(
                        self.inside(|| Key::Index(at), |this| visit(this, Ok(at), tag, cursor)),
                    )
                })
            }
            (_, tag::TABLE) => self.table(cursor, table, |this, own, name, cursor| {
                let found = own.or_else(|| this.formerly_named(ty, table, name)).ok_or(name);
                visit(this, found, cursor.byte(), cursor)
            }),
            (Form::Tuple, _) => self
                .expected(&format!("a list of {}", table.fields.len()), &cursor.tagged_data(tag)),
            (Form::Table, _) => self.expected(
                &format!("a table with the members of `{ty:?}`"),
                &cursor.tagged_data(tag),
            ),
        }
    }

    /// Calls `visit` with each key of a table, and with the field whose own name that is. Those come
    /// last wherever there may be former names, so that they win.
    #[inline]
    pub(crate) fn table<'c>(
        &mut self,
        cursor: &mut Cursor<'c>,
        table: &Table,
        mut visit: impl FnMut(&mut Self, Option<usize>, &'c str, &mut Cursor<'c>) -> Decoded,
    ) -> Decoded {
        let has_former_names = table.has_aliases || self.names.redirects().renames_properties();
        let passes: &[_] = if has_former_names { &[Some(false), Some(true)] } else { &[None] };
        let (start, mut outcome) = (cursor.position(), Ok(()));
        for only_own in passes {
            let mut next = 0;
            cursor.go_to(start);
            while let Some(name) = cursor.key_text() {
                let own = table.find(name, &mut next);
                if only_own.is_some_and(|only_own| only_own != own.is_some()) {
                    let tag = cursor.byte();
                    cursor.skip(tag);
                } else {
                    let read = |this: &mut Self| visit(this, own, name, cursor);
                    outcome = outcome.and(self.inside(|| Key::Name(name.into()), read));
                }
            }
        }
        outcome
    }

    #[cold]
    fn formerly_named(&mut self, ty: &TypeInfo, table: &Table, name: &str) -> Option<usize> {
        let find = |name: &str| {
            let by_alias =
                || table.fields.iter().position(|field| field.info.aliases().contains(&name));
            table.find(name, &mut 0).or_else(by_alias)
        };
        let found = find(name)
            .or_else(|| self.names.redirects().member_names(&ty.name(), name).find_map(find));
        if found.is_none() {
            let hint = self.hint(name, table.fields.iter().map(|field| &*field.name));
            self.note(Severity::Warning, format!("`{ty:?}` has no member `{name}`{hint}"));
        }
        found
    }

    /// A table of a variant's name and its fields.
    fn variant(
        &mut self,
        cursor: &mut Cursor<'_>,
        target: ViewMut<'_>,
        layout: &Layout,
        variants: &[VariantInfo],
    ) -> Decoded {
        let mut ahead = cursor.clone();
        let name = ahead.key_text().filter(|_| {
            let tag = ahead.byte();
            ahead.skip(tag);
            ahead.key().is_none()
        });
        let Some(name) = name else {
            return self.other(&cursor.tagged_data(tag::TABLE), target, layout);
        };
        let variant = Some(self.variant_named(layout.ty, variants, name)?);
        cursor.key();
        let fields = |this: &mut Self| this.fields(cursor.byte(), cursor, target, layout, variant);
        self.inside(|| Key::Name(name.into()), fields)?;
        cursor.go_to(ahead.position());
        Ok(())
    }

    fn variant_named(
        &mut self,
        ty: &TypeInfo,
        variants: &[VariantInfo],
        name: &str,
    ) -> Decoded<usize> {
        let find = |name: &str| {
            let by_alias = || variants.iter().position(|variant| variant.aliases().contains(&name));
            variants.iter().position(|variant| variant.name() == name).or_else(by_alias)
        };
        let redirected = || self.names.redirects().variant_names(&ty.name(), name).find_map(find);
        find(name).or_else(redirected).map_or_else(
            || {
                let hint = self.hint(name, variants.iter().map(VariantInfo::name));
                self.refuse(Severity::Warning, format!("`{ty:?}` has no variant `{name}`{hint}"))
            },
            Ok,
        )
    }
}

/// A new value of the type `ty` from `data`, if that can be read, and what is wrong with it.
pub(crate) fn read_value(
    names: &dyn NameLookup,
    ty: &'static TypeInfo,
    data: &Data,
) -> (Option<OwnedValue>, Vec<Note>) {
    let mut decoder = Decoder::new(names);
    let value = OwnedValue::build(ty, |target| decoder.data(data, target, &Layout::new(ty)));
    (value.map_err(|refused| decoder.noted(refused)).ok(), decoder.notes)
}

/// A byte in a file can stand for a large element, so a longer list grows as it is read.
const MOST_RESERVED: usize = 1024;
