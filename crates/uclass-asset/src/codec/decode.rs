//! Reading bytes into a value.
//!
//! Each method takes a value's tag, and a cursor that is just past that. The two come apart because the
//! elements of a list of floats have no tags of their own.

use uclass_core::extend::{FieldsMut, Misfit, OwnedValue, Scalar, ViewMut, did_you_mean};
use uclass_core::{Class, Kind, Obj, TypeInfo, Value, VariantInfo};

use super::alignment::key_data;
use super::numbers::{read_integers, without_payload};
use super::{Form, Layout, Lookup, NameLookup, Table};
use crate::binary::{Cursor, tag};
use crate::document::{Key, Keys, shortest};
use crate::limits::{MAX_VALUE_DEPTH, too_deep_value};
use crate::vocabulary::Vocabulary;
use crate::{Data, Severity};

/// Reads on after a fault, so that all are reported.
pub(crate) struct Decoder<'a> {
    pub(crate) names: &'a dyn NameLookup,
    pub(crate) notes: Vec<Note>,
    /// Something was left out or rounded, so what the file says has to be kept.
    pub(crate) is_partial: bool,
    /// Something names an object or a class that the load has yet to make.
    pub(crate) is_pending: bool,
    has_redirects: bool,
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
    #[inline]
    pub(crate) fn new(names: &'a impl NameLookup) -> Self {
        let has_redirects = names.redirects().renames_properties();
        Decoder { names, notes: Vec::new(), is_partial: false, is_pending: false, has_redirects }
    }

    /// One that has noted nothing yet.
    pub(super) fn fresh(&self) -> Self {
        Decoder { notes: Vec::new(), is_partial: false, is_pending: false, ..*self }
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
    #[inline(always)]
    pub(crate) fn inside(
        &mut self,
        key: impl FnOnce() -> Key,
        read: impl FnOnce(&mut Self) -> Decoded,
    ) -> Decoded {
        let known = self.notes.len();
        let outcome = read(self);
        self.placed(outcome, known, key)
    }

    /// The end of `inside`, where there were `known` notes at its start.
    #[inline(always)]
    fn placed(&mut self, outcome: Decoded, known: usize, key: impl FnOnce() -> Key) -> Decoded {
        match outcome {
            Ok(()) if self.notes.len() == known => Ok(()),
            outcome => self.place_notes(outcome, known, key()),
        }
    }

    /// Puts `key` in front of the keys of the notes after the first `known`, and of the outcome's.
    #[cold]
    fn place_notes(&mut self, outcome: Decoded, known: usize, key: Key) -> Decoded {
        let outcome = outcome.map_err(|refused| self.noted(refused));
        self.notes[known..].iter_mut().for_each(|note| note.keys.insert(0, key.clone()));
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
        match (tag, &layout.kind) {
            (tag::INT, Kind::Int { .. }) => Ok(target.set(Scalar::Int(cursor.int().into()))?),
            (tag::F32, Kind::F32) => Ok(target.set(Scalar::F32(cursor.f32()))?),
            (tag::F64, Kind::F64) => Ok(target.set(Scalar::F64(without_payload(cursor.f64())))?),
            (tag::REF, &Kind::Obj(class)) => {
                Ok(target.set(Scalar::Ref(self.object(tag, cursor, class)))?)
            }
            _ => {
                let start = cursor.position();
                self.any_value(tag, cursor, target, layout)
                    .inspect_err(|_| cursor.skip_from(start, tag))
            }
        }
    }

    /// It only chooses, so that no value pays for the registers and the stack of another's method.
    #[inline(never)]
    fn any_value(
        &mut self,
        tag: u8,
        cursor: &mut Cursor<'_>,
        target: ViewMut<'_>,
        layout: &Layout,
    ) -> Decoded {
        let is_list = matches!(tag, tag::LIST | tag::F32_LIST);
        match layout.kind {
            // Options and newtypes nest types without nesting the data.
            _ if layout.depth >= 4 * MAX_VALUE_DEPTH => self.too_deep(),
            Kind::Name if tag == tag::TEXT => name(cursor, target, layout),
            Kind::String
                if tag == tag::TEXT
                    && let Some(vocabulary) = layout.vocabulary =>
            {
                self.term(vocabulary, cursor.text(), target)
            }
            Kind::Option(_) => self.option(tag, cursor, target, layout),
            Kind::Array(..)
                if tag == tag::F32_LIST
                    && layout.is_floats
                    && layout.is_whole_array(tag, cursor) =>
            {
                floats(cursor, target)
            }
            Kind::Array(..) | Kind::List(_) | Kind::Set(_) if is_list => {
                self.list(tag, cursor, target, layout)
            }
            Kind::Map(..) if is_list => self.pairs(tag, cursor, target, layout),
            Kind::Map(..) if tag == tag::TABLE => self.keyed(cursor, target, layout),
            Kind::Struct(_) => self.fields(tag, cursor, target, (layout, None)),
            Kind::Enum(_) if tag == tag::TEXT => self.bare_variant(cursor, target, layout),
            Kind::Enum(_) if tag == tag::TABLE => self.variant(cursor, target, layout),
            _ => self.scalar(tag, cursor, target, layout),
        }
    }

    #[inline(never)]
    fn term(&mut self, vocabulary: &Vocabulary, text: &str, target: ViewMut<'_>) -> Decoded {
        let found = self.names.term(text, vocabulary.0(self.names.objects(), text));
        let text = self.found(found.and_then(|text| Lookup::Found(Some(text))));
        Ok(target.set(Scalar::Text(&text.ok_or(Refused(None))?))?)
    }

    #[cold]
    fn too_deep(&mut self) -> Decoded {
        self.refuse(Severity::Error, too_deep_value())
    }

    #[inline(never)]
    fn scalar(
        &mut self,
        tag: u8,
        cursor: &mut Cursor<'_>,
        target: ViewMut<'_>,
        layout: &Layout,
    ) -> Decoded {
        let scalar = match (&layout.kind, tag) {
            (Kind::Bool, tag::TRUE | tag::FALSE) => Scalar::Bool(tag == tag::TRUE),
            (Kind::F64, tag::F32) => Scalar::F64(shortest(cursor.f32())),
            (Kind::Int { .. }, _) => Scalar::Int(self.integer(&cursor.tagged_data(tag))?),
            (Kind::F32, _) => Scalar::F32(self.f32(&cursor.tagged_data(tag))?),
            (Kind::F64, _) => Scalar::F64(self.f64(&cursor.tagged_data(tag))?),
            (Kind::Char | Kind::String | Kind::Soft(_), tag::TEXT) => Scalar::Text(cursor.text()),
            (Kind::Class(_), tag::TEXT) => return self.class(cursor.text(), target),
            (Kind::Obj(_) | Kind::Weak(_), tag::NONE) => Scalar::Ref(Obj::null()),
            (&Kind::Obj(class) | &Kind::Weak(class), tag::REF | tag::REF_IN_FILE) => {
                Scalar::Ref(self.object(tag, cursor, class))
            }
            _ => return self.other(&cursor.tagged_data(tag), target, layout),
        };
        Ok(target.set(scalar)?)
    }

    /// A freeform value, a duration in seconds, or one of the wrong sort.
    #[cold]
    fn other(&mut self, data: &Data, target: ViewMut<'_>, layout: &Layout) -> Decoded {
        match (layout.kind, data) {
            (Kind::Freeform, _) => self.freeform(data, target, layout),
            (_, &Data::Int(seconds)) if layout.ty.is_duration() => {
                Ok(target.set(Scalar::Int(seconds.into()))?)
            }
            (_, &Data::Float(seconds)) if layout.ty.is_duration() => {
                Ok(target.set(Scalar::F64(seconds))?)
            }
            _ => self.expected(&wanted(layout), data),
        }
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

    #[inline(always)]
    fn object(&mut self, tag: u8, cursor: &mut Cursor<'_>, class: Class) -> Obj {
        let start = cursor.position();
        let nearby = (tag == tag::REF).then(|| self.names.nearby_object(cursor, class)).flatten();
        nearby.unwrap_or_else(|| {
            cursor.go_to(start);
            self.distant_object(tag, cursor, class)
        })
    }

    #[inline(never)]
    fn distant_object(&mut self, tag: u8, cursor: &mut Cursor<'_>, class: Class) -> Obj {
        self.found(self.names.object(&cursor.reference(tag), class))
    }

    fn class(&mut self, name: &str, target: ViewMut<'_>) -> Decoded {
        let class =
            if name.is_empty() { Class::null() } else { self.found(self.names.class(name)) };
        // As a `Value`, so that the store checks what the class derives from.
        Ok(target.set_value(&Value::from(Scalar::Class(class)), self.names.objects())?)
    }

    #[inline(never)]
    fn option(
        &mut self,
        tag: u8,
        cursor: &mut Cursor<'_>,
        target: ViewMut<'_>,
        layout: &Layout,
    ) -> Decoded {
        let inner = &layout.inner()[0];
        match tag {
            tag::NONE => Ok(target.set_none()?),
            tag::LIST | tag::F32_LIST if inner.can_be_none && cursor.peek_count() == 1 => {
                cursor.count();
                target.set_some(|content| self.element((tag, 0), cursor, content, inner))
            }
            _ => target.set_some(|content| self.value(tag, cursor, content, inner)),
        }
    }

    /// The element at that position of a list with that tag.
    #[inline(always)]
    fn element(
        &mut self,
        (list, at): (u8, usize),
        cursor: &mut Cursor<'_>,
        target: ViewMut<'_>,
        layout: &Layout,
    ) -> Decoded {
        let (tag, known) = (cursor.element_tag(list), self.notes.len());
        let outcome = self.value(tag, cursor, target, layout);
        self.placed(outcome, known, || Key::Index(at))
    }

    #[inline(never)]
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
        let mut is_whole = true;
        let outcome = target.set_items(|items| {
            let done = match item.kind {
                Kind::Int { .. } if tag == tag::LIST => read_integers(count, cursor, items, item),
                _ => self.read_floats((tag, count), cursor, items, item),
            };
            if done == count {
                return Ok(());
            }
            if matches!(layout.kind, Kind::Array(..)) || !item.has_parts() {
                return items.push_many(
                    count - done,
                    #[cfg_attr(not(debug_assertions), inline(always))]
                    |at, target| {
                        is_whole &= self.element((tag, done + at), cursor, target, item).is_ok();
                        Ok(())
                    },
                );
            }
            // An element that is refused is left out.
            (done..count).for_each(|at| {
                _ = items.push(|target| self.element((tag, at), cursor, target, item))
            });
            Ok(())
        });
        unless_caused_by_a_part(outcome, is_whole)
    }

    /// A map as a list of pairs. An entry that is refused is left out.
    #[inline(never)]
    fn pairs(
        &mut self,
        tag: u8,
        cursor: &mut Cursor<'_>,
        target: ViewMut<'_>,
        layout: &Layout,
    ) -> Decoded {
        let (of_key, of_value) = (&layout.inner()[0], &layout.inner()[1]);
        target.set_items(|entries| {
            let (count, mut done) = (cursor.count(), 0);
            while done < count {
                let outcome = entries.insert_many(count - done, |key, value| {
                    let (at, known) = (done, self.notes.len());
                    done += 1;
                    let outcome = self.pair(
                        cursor.element_tag(tag),
                        cursor,
                        [(key, of_key), (value, of_value)],
                    );
                    self.placed(outcome, known, || Key::Index(at))
                });
                _ = self.placed(outcome, self.notes.len(), || Key::Index(done - 1));
            }
            Ok(())
        })
    }

    #[inline(always)]
    fn pair(
        &mut self,
        tag: u8,
        cursor: &mut Cursor<'_>,
        [(key, of_key), (value, of_value)]: [(ViewMut<'_>, &Layout); 2],
    ) -> Decoded {
        if !matches!(tag, tag::LIST | tag::F32_LIST) || cursor.peek_count() != 2 {
            return self.expected("a pair, `[key, value]`", &cursor.tagged_data(tag));
        }
        cursor.uint();
        let key = self.element((tag, 0), cursor, key, of_key);
        key.and(self.element((tag, 1), cursor, value, of_value))
    }

    /// As `pairs` for a map as a table, whose keys are text whatever their type.
    #[inline(never)]
    fn keyed(&mut self, cursor: &mut Cursor<'_>, target: ViewMut<'_>, layout: &Layout) -> Decoded {
        let (of_key, of_value) = (&layout.inner()[0], &layout.inner()[1]);
        let mut count = 0;
        let outcome = target.set_items(|entries| {
            while let Some(name) = cursor.key_text() {
                count += 1;
                _ = self.inside(
                    || Key::Name(name.into()),
                    |this| {
                        entries.insert(|key, value| {
                            let key = match of_key.kind {
                                Kind::String | Kind::Name if of_key.vocabulary.is_none() => {
                                    key.set(Scalar::Text(name)).map_err(Into::into)
                                }
                                _ => this.data(&key_data(name, of_key), key, of_key),
                            };
                            key.and(this.value(cursor.byte(), cursor, value, of_value))
                        })
                    },
                );
            }
            Ok(())
        });
        if count > 1 && layout.ty.keeps_order() {
            let message = "a table has no order, so its entries are sorted by key; to choose their \
                           order, write pairs: `[[\"b\", 1], [\"a\", 2]]`";
            // Not through `note`, since nothing is left out that a save would have to write back.
            self.notes.push(Note {
                severity: Severity::Warning,
                keys: Keys::new(),
                message: message.into(),
            });
        }
        outcome
    }

    /// A struct, or the fields of that variant.
    #[inline(never)]
    fn fields(
        &mut self,
        tag: u8,
        cursor: &mut Cursor<'_>,
        target: ViewMut<'_>,
        (layout, variant): (&Layout, Option<usize>),
    ) -> Decoded {
        let table = layout.table(variant.unwrap_or(0));
        let mut is_whole = true;
        let write = |fields: &mut FieldsMut<'_>| {
            self.members(tag, cursor, (layout.ty, table), |this, found, tag, cursor| match found {
                Ok(at) => {
                    let field = &table.fields[at];
                    this.value(tag, cursor, fields.field(field.position), &field.layout)
                        .inspect_err(|_| is_whole = false)
                }
                Err(_) => {
                    cursor.skip(tag);
                    Ok(())
                }
            })
        };
        let outcome = match variant {
            Some(variant) => target.set_variant(variant, write),
            None => target.set_fields(write),
        };
        unless_caused_by_a_part(outcome, is_whole)
    }

    /// Matches what is written to the members of a struct, and has `visit` read or skip each value.
    /// A member that is refused keeps the value that it has.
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
                if cursor.peek_count() == table.fields.len()
                    || cursor.peek_count() < table.fields.len() && !ty.is_positional() =>
            {
                for at in 0..cursor.count() {
                    let tag = cursor.element_tag(tag);
                    _ = self.inside(|| Key::Index(at), |this| visit(this, Ok(at), tag, cursor));
                }
                Ok(())
            }
            (_, tag::TABLE) => {
                self.table(cursor, table, |this, own, key, cursor| {
                    let name = || cursor.spell(key);
                    let found =
                        own.or_else(|| this.formerly_named(ty, table, name())).ok_or_else(name);
                    visit(this, found, cursor.byte(), cursor)
                });
                Ok(())
            }
            (Form::Tuple, tag::LIST | tag::F32_LIST) if ty.is_positional() => {
                let (wanted, count) = (in_brackets(table), cursor.peek_count());
                cursor.skip(tag);
                self.refuse(Severity::Error, format!("expected {wanted}, found a list of {count}"))
            }
            (Form::Tuple, _) if ty.is_positional() => {
                self.expected(&in_brackets(table), &cursor.tagged_data(tag))
            }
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
    #[inline(always)]
    pub(crate) fn table<'c>(
        &mut self,
        cursor: &mut Cursor<'c>,
        table: &Table,
        mut visit: impl FnMut(&mut Self, Option<usize>, u32, &mut Cursor<'c>) -> Decoded,
    ) {
        let has_former_names = table.has_aliases || self.has_redirects;
        let (start, mut next) = (cursor.position(), 0);
        // With former names there are two passes, and the second is for the own ones.
        let mut is_second_pass = false;
        loop {
            let Some(key) = cursor.checked_key() else {
                if !has_former_names || std::mem::replace(&mut is_second_pass, true) {
                    return;
                }
                next = 0;
                cursor.go_to(start);
                continue;
            };
            let (own, known) = (table.find(cursor, key, &mut next), self.notes.len());
            if has_former_names && own.is_some() != is_second_pass {
                let tag = cursor.byte();
                cursor.skip(tag);
                continue;
            }
            let outcome = visit(self, own, key, cursor);
            if outcome.is_err() || self.notes.len() != known {
                _ = self.place_notes(outcome, known, Key::Name(cursor.spell(key).into()));
            }
        }
    }

    #[cold]
    fn formerly_named(&mut self, ty: &TypeInfo, table: &Table, name: &str) -> Option<usize> {
        let find = |name: &str| {
            let by_alias =
                || table.fields.iter().position(|field| field.info.aliases().contains(&name));
            table.field_named(name).or_else(by_alias)
        };
        let found = find(name)
            .or_else(|| self.names.redirects().member_names(&ty.name(), name).find_map(find));
        if found.is_none() {
            let hint = match ty.is_positional() {
                true => format!("; it is {}", in_brackets(table)),
                false => self.hint(name, table.fields.iter().map(|field| &*field.name)),
            };
            self.note(Severity::Warning, format!("`{ty:?}` has no member `{name}`{hint}"));
        }
        found
    }

    /// A variant's name alone.
    #[inline(never)]
    fn bare_variant(
        &mut self,
        cursor: &mut Cursor<'_>,
        target: ViewMut<'_>,
        layout: &Layout,
    ) -> Decoded {
        let variant = self.variant_named(layout.ty, layout.variants(), cursor.text_bytes())?;
        target.set_variant(variant, |_| Ok(()))
    }

    /// A table of a variant's name and its fields.
    #[inline(never)]
    fn variant(
        &mut self,
        cursor: &mut Cursor<'_>,
        target: ViewMut<'_>,
        layout: &Layout,
    ) -> Decoded {
        let (start, known) = (cursor.position(), self.notes.len());
        if let Some(key) = cursor.checked_key() {
            let (tag, content) = (cursor.byte(), cursor.position());
            let outcome = self.variant_at(cursor, key, layout).and_then(|variant| {
                let known = self.notes.len();
                let outcome = self.fields(tag, cursor, target, (layout, Some(variant)));
                self.placed(outcome, known, || Key::Name(cursor.spell(key).into()))
            });
            if outcome.is_err() {
                cursor.skip_from(content, tag);
            }
            if cursor.checked_key().is_none() {
                return outcome;
            }
        }
        self.notes.truncate(known);
        cursor.go_to(start);
        self.expected(&wanted(layout), &cursor.tagged_data(tag::TABLE))
    }

    /// The variant that the file's string `key` names.
    #[inline]
    fn variant_at(&mut self, cursor: &Cursor<'_>, key: u32, layout: &Layout) -> Decoded<usize> {
        let (tables, file) = (layout.tables(), cursor.file());
        if let Some(known) = tables.iter().position(|table| table.key.get(file) == Some(key)) {
            return Ok(known);
        }
        let variant =
            self.variant_named(layout.ty, layout.variants(), cursor.spell(key).as_bytes());
        variant.inspect(|&variant| tables[variant].key.set(file, key))
    }

    #[inline]
    pub(super) fn variant_named(
        &mut self,
        ty: &TypeInfo,
        variants: &[VariantInfo],
        name: &[u8],
    ) -> Decoded<usize> {
        let own = variants.iter().position(|variant| variant.name().as_bytes() == name);
        own.map_or_else(
            || self.variant_formerly_named(ty, variants, &String::from_utf8_lossy(name)),
            Ok,
        )
    }

    #[cold]
    fn variant_formerly_named(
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

/// An array whose memory is as the file has it.
#[inline(never)]
fn floats(cursor: &mut Cursor<'_>, target: ViewMut<'_>) -> Decoded {
    Ok(target.set_bytes(cursor.f32_bytes())?)
}

#[inline(never)]
fn name(cursor: &mut Cursor<'_>, target: ViewMut<'_>, layout: &Layout) -> Decoded {
    Ok(target.set(layout.known_names.scalar(cursor.text_bytes())?)?)
}

/// How a value of that layout is spelt, for a message.
fn wanted(layout: &Layout) -> String {
    match layout.kind {
        Kind::Bool => "`true` or `false`".into(),
        Kind::Obj(_) | Kind::Weak(_) => "a reference such as `{ ref = \"Name\" }`".into(),
        Kind::Array(..) | Kind::List(_) | Kind::Set(_) => "a list".into(),
        Kind::Map(..) => "a table or a list of pairs".into(),
        Kind::Enum(_) => format!("a variant of `{:?}`: \"Name\" or `{{ Name = .. }}`", layout.ty),
        _ if layout.ty.is_duration() => "seconds, or a string such as \"250ms\"".into(),
        _ => "a string".into(),
    }
}

/// A new value of the type `ty` from `data`, if that can be read, and what is wrong with it.
pub(crate) fn read_value(
    names: &impl NameLookup,
    ty: &'static TypeInfo,
    data: &Data,
) -> (Option<OwnedValue>, Vec<Note>) {
    let mut decoder = Decoder::new(names);
    let value = OwnedValue::build(ty, |target| decoder.data(data, target, &Layout::new(ty)));
    (value.map_err(|refused| decoder.noted(refused)).ok(), decoder.notes)
}

/// A new value cannot be made if a part that was refused has no default. That has been noted already.
#[inline]
fn unless_caused_by_a_part(outcome: Decoded, is_whole: bool) -> Decoded {
    outcome.map_err(|refused| if is_whole { refused } else { Refused(None) })
}

/// How a struct that is written as a list looks, such as `[start, end]`.
#[cold]
fn in_brackets(table: &Table) -> String {
    format!("`[{}]`", Vec::from_iter(table.fields.iter().map(|field| &*field.name)).join(", "))
}
