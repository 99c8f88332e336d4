//! Writing the parts of a binary file.

use std::collections::BTreeMap;

use uclass_core::Name;

use super::Cursor;
use super::container::{HEADER_BYTES, seal};
use super::wire::{FileId, KeyCache, NAN_PREFIX, field, split_number, tag};
use crate::document::{FLAG_KEYS, is_save_key_of_format_1, shortest};
use crate::hash::HashMap;
use crate::limits::MAX_FILE_BYTES;
use crate::{ClassEntry, Data, ObjectEntry, PropertyEntry, Reference, Values};

/// Strings are numbered in the order of their first use, so equal content gives equal bytes.
#[derive(Default)]
pub(crate) struct Writer {
    out: Vec<u8>,
    ids: HashMap<Box<str>, u32>,
    table: Vec<u8>,
    /// The number of each name's text, by the name with the number zero.
    stems: HashMap<Name, u32>,
    /// The first few of `stems`, which most files use over and over.
    first_stems: Vec<(Name, u32)>,
    file: FileId,
    needs_format_2: bool,
}

/// A list whose elements are being written.
pub(crate) struct OpenList {
    tag: usize,
    first: usize,
    len: usize,
}

impl Data {
    /// Lets `read` have it as the one value of a scratch file.
    pub(crate) fn read_as_file<R>(&self, read: impl FnOnce(&mut Cursor<'_>) -> R) -> R {
        let mut writer = Writer::default();
        writer.data(self);
        writer.read_back(read)
    }
}

fn push_uint(out: &mut Vec<u8>, mut number: u64) {
    while number >= 0x80 {
        out.push(number as u8 | 0x80);
        number >>= 7;
    }
    out.push(number as u8);
}

/// The `f32` whose shortest decimal is `float`, if there is one.
fn narrowed(float: f64) -> Option<f32> {
    // Most `f64`s fail this. An `f32` needs at most nine digits, so from one up at most eight places.
    let rounded = || (float.abs() * 1e8 + 0.5) as i64 as f64 / 1e8;
    if (1.0..1e6).contains(&float.abs()) && rounded() != float.abs() {
        return None;
    }
    let narrow = float as f32;
    let nan = || if float.is_sign_negative() { -f32::NAN } else { f32::NAN };
    if float.is_nan() { Some(nan()) } else { (shortest(narrow) == float).then_some(narrow) }
}

impl Writer {
    /// Ends the file with its imports and the objects that have moved.
    pub(crate) fn finish(
        mut self,
        imports: &[String],
        moved: &BTreeMap<String, Reference>,
    ) -> Result<Vec<u8>, String> {
        self.strings(imports);
        self.needs_format_2 |= !moved.is_empty();
        if self.needs_format_2 {
            self.uint(moved.len() as u64);
            for (former, place) in moved {
                self.string(former);
                self.reference(place);
            }
        }
        let (mut front, mut file) = (vec![0; HEADER_BYTES], self.out);
        push_uint(&mut front, self.ids.len() as u64);
        front.extend_from_slice(&self.table);
        // In place, so that a large file is not in memory twice.
        file.splice(..0, front);
        seal(&mut file, if self.needs_format_2 { 2 } else { 1 });
        crate::limits::check_size(file.len(), MAX_FILE_BYTES).map(|()| file)
    }

    /// Says whether the file is a save game, and writes the state of one.
    pub(crate) fn save_game(&mut self, state: Option<&Values>) {
        self.byte(state.is_some().into());
        if let Some(state) = state {
            self.needs_format_2 |= !state.keys().all(|key| is_save_key_of_format_1(key));
            self.values(state);
        }
    }

    /// Lets `read` have what was written, in place of making a file of that.
    pub(crate) fn read_back<R>(self, read: impl FnOnce(&mut Cursor<'_>) -> R) -> R {
        let mut strings = vec![Box::default(); self.ids.len()];
        self.ids.into_iter().for_each(|(text, id)| strings[id as usize] = text);
        read(&mut Cursor::new(&self.out, &strings, self.file))
    }

    #[inline]
    pub(crate) fn file(&self) -> FileId {
        self.file
    }

    #[inline]
    pub(crate) fn mark(&self) -> usize {
        self.out.len()
    }

    /// Takes back the bytes from `mark` on, and lets `read` have them. The strings that they name stay
    /// in the table, and read as empty.
    pub(crate) fn take_back<R>(&mut self, mark: usize, read: impl FnOnce(Cursor<'_>) -> R) -> R {
        let strings = vec![Box::default(); self.ids.len()];
        read(Cursor::new(&self.out.split_off(mark), &strings, self.file))
    }

    #[inline(always)]
    pub(crate) fn append(&mut self, bytes: &[u8]) {
        self.out.extend_from_slice(bytes);
    }

    #[inline]
    pub(crate) fn bool(&mut self, flag: bool) {
        self.byte(if flag { tag::TRUE } else { tag::FALSE });
    }

    #[inline]
    pub(crate) fn byte(&mut self, byte: u8) {
        self.out.push(byte);
    }

    #[inline(always)]
    pub(crate) fn uint(&mut self, number: u64) {
        match number {
            ..0x80 => self.out.push(number as u8),
            _ => push_uint(&mut self.out, number),
        }
    }

    /// A tag and a number. Most take one store.
    #[inline(always)]
    pub(crate) fn tagged(&mut self, tag: u8, number: u64) {
        let [low, middle, high] = [0, 7, 14].map(|shift| (number >> shift) as u8);
        match number {
            ..0x80 => self.out.extend_from_slice(&[tag, low]),
            0x80..0x4000 => self.out.extend_from_slice(&[tag, low | 0x80, middle]),
            0x4000..0x20_0000 => {
                self.out.extend_from_slice(&[tag, low | 0x80, middle | 0x80, high])
            }
            _ => {
                self.byte(tag);
                push_uint(&mut self.out, number);
            }
        }
    }

    /// Ends a table, or a list of entries or classes.
    #[inline]
    pub(crate) fn end(&mut self) {
        self.byte(0);
    }

    fn id(&mut self, text: &str) -> u32 {
        self.ids.get(text).copied().unwrap_or_else(|| {
            let id = self.ids.len() as u32;
            self.ids.insert(text.into(), id);
            push_uint(&mut self.table, text.len() as u64);
            self.table.extend_from_slice(text.as_bytes());
            id
        })
    }

    fn string(&mut self, text: &str) {
        let id = self.id(text);
        self.uint(id.into());
    }

    pub(crate) fn strings(&mut self, texts: &[String]) {
        self.uint(texts.len() as u64);
        texts.iter().for_each(|text| self.string(text));
    }

    /// Starts the next value of a table.
    pub(crate) fn key(&mut self, key: &str) {
        let id = self.id(key);
        self.uint(u64::from(id) + 1);
    }

    /// As `key`, for one that comes again and again.
    #[inline(always)]
    pub(crate) fn repeated_key(&mut self, key: &str, cache: &KeyCache) {
        let id = self.cached_id(key, cache);
        self.uint(u64::from(id) + 1);
    }

    #[inline(always)]
    fn cached_id(&mut self, text: &str, cache: &KeyCache) -> u32 {
        cache.get(self.file).unwrap_or_else(|| {
            let id = self.id(text);
            cache.set(self.file, id);
            id
        })
    }

    pub(crate) fn name(&mut self, name: &str) {
        let (stem, suffix) = split_number(name);
        self.string(stem);
        self.uint(suffix.into());
    }

    /// As `name`, without spelling it out.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(crate) fn live_name(&mut self, name: Name) {
        let stem = name.with_number(0);
        let id = match self.first_stems.iter().find(|(known, _)| *known == stem) {
            Some(&(_, id)) => id,
            None => self.stem_id(stem, name),
        };
        self.uint(id.into());
        self.uint(name.number().map_or(0, |number| u64::from(number) + 1));
    }

    #[inline(never)]
    fn stem_id(&mut self, stem: Name, name: Name) -> u32 {
        self.stems.get(&stem).copied().unwrap_or_else(|| {
            // Not `base_text`, which would keep the text for good.
            let text = name.with_number(0).to_string();
            let id = self.id(&text[..text.len() - "_0".len()]);
            self.first_stems.extend((self.stems.len() < 8).then_some((stem, id)));
            *self.stems.entry(stem).or_insert(id)
        })
    }

    /// One that TOML has no number for is text.
    #[inline(always)]
    pub(crate) fn int(&mut self, int: i128) {
        let Ok(int) = i64::try_from(int) else { return self.wide_int(int) };
        self.tagged(tag::INT, (int << 1 ^ int >> 63) as u64);
    }

    #[cold]
    fn wide_int(&mut self, int: i128) {
        self.text(&int.to_string());
    }

    #[cold]
    fn nan_with_payload(&mut self, bits: u64, digits: usize) {
        self.text(&format!("{NAN_PREFIX}{bits:0digits$x}"));
    }

    #[inline(always)]
    pub(crate) fn f32(&mut self, float: f32) {
        if float.is_nan() && float.abs().to_bits() != f32::NAN.to_bits() {
            return self.nan_with_payload(float.to_bits().into(), 8);
        }
        let [a, b, c, d] = float.to_le_bytes();
        self.append(&[tag::F32, a, b, c, d]);
    }

    pub(crate) fn f64(&mut self, float: f64) {
        if float.is_nan() && float.abs().to_bits() != f64::NAN.to_bits() {
            return self.nan_with_payload(float.to_bits(), 16);
        } else if let Some(narrow) = narrowed(float) {
            return self.f32(narrow);
        }
        self.byte(tag::F64);
        self.append(&float.to_le_bytes());
    }

    /// Starts a list of that many values, which `end_list` ends.
    #[inline(always)]
    pub(crate) fn start_list(&mut self, len: usize) -> OpenList {
        let tag = self.mark();
        self.list(tag::LIST, len);
        OpenList { tag, first: self.mark(), len }
    }

    /// If the list has turned out to hold `f32`s alone, takes their tags out.
    #[inline(always)]
    pub(crate) fn end_list(&mut self, list: OpenList) {
        if self.out.len() - list.first == 5 * list.len {
            self.untag_floats(list);
        }
    }

    fn untag_floats(&mut self, OpenList { tag, first, len }: OpenList) {
        if len > 0 && self.out[first..].iter().step_by(5).all(|&byte| byte == tag::F32) {
            self.out[tag] = tag::F32_LIST;
            for at in 0..len {
                self.out.copy_within(first + 5 * at + 1..first + 5 * at + 5, first + 4 * at);
            }
            self.out.truncate(first + 4 * len);
        }
    }

    #[inline]
    pub(crate) fn text(&mut self, text: &str) {
        self.tagged(tag::TEXT, text.len() as u64);
        self.out.extend_from_slice(text.as_bytes());
    }

    /// Starts a list whose tag is settled.
    #[inline(always)]
    pub(crate) fn list(&mut self, tag: u8, len: usize) {
        self.tagged(tag, len as u64);
    }

    pub(crate) fn reference(&mut self, Reference { file, path }: &Reference) {
        self.byte(if file.is_some() { tag::REF_IN_FILE } else { tag::REF });
        file.iter().for_each(|file| self.string(file));
        let names = || path.split('/').filter(|_| !path.is_empty());
        self.uint(names().count() as u64);
        names().for_each(|name| self.name(name));
    }

    pub(crate) fn data(&mut self, data: &Data) {
        match data {
            Data::None => self.byte(tag::NONE),
            Data::Bool(flag) => self.bool(*flag),
            Data::Int(int) => self.int((*int).into()),
            Data::Float(float) if float.is_nan() => self.f64(f64::NAN.copysign(*float)),
            Data::Float(float) => self.f64(*float),
            Data::Text(text) => self.text(text),
            Data::Ref(reference) => self.reference(reference),
            Data::List(items) => {
                let list = self.start_list(items.len());
                items.iter().for_each(|item| self.data(item));
                self.end_list(list);
            }
            Data::Table(members) => {
                self.byte(tag::TABLE);
                self.values(members);
            }
        }
    }

    pub(crate) fn values(&mut self, values: &Values) {
        for (key, data) in values {
            self.key(key);
            self.data(data);
        }
        self.end();
    }

    /// Starts an entry. Its values follow, then its subobjects, and then `end`. Of `details`, the
    /// name, class, values and subobjects are not read.
    #[inline]
    pub(crate) fn head(
        &mut self,
        name: impl FnOnce(&mut Writer),
        class: Option<(&str, &KeyCache)>,
        details: Option<&ObjectEntry>,
    ) {
        let flag = |is_set: bool, bit: u64| if is_set { bit } else { 0 };
        let rare = details.map_or(0, |it| {
            flag(it.template.is_some(), field::TEMPLATE)
                | flag(!it.versions.is_empty(), field::VERSIONS)
                | flag(it.stand_in.is_some(), field::STAND_IN)
                | flag(it.from.is_some(), field::FROM)
                | flag(it.is_loose, field::LOOSE)
                | flag(!it.aliases.is_empty(), field::ALIASES)
                | flag(!it.removed.is_empty(), field::REMOVED)
                | flag(!it.order.is_empty(), field::ORDER)
        });
        self.uint(field::ENTRY | flag(class.is_some(), field::CLASS) | rare);
        name(self);
        if let Some((class, cache)) = class {
            let id = self.cached_id(class, cache);
            self.uint(id.into());
        }
        details.inspect(|details| self.details(details));
    }

    #[inline(never)]
    fn details(&mut self, details: &ObjectEntry) {
        details.template.iter().for_each(|template| self.reference(template));
        if !details.versions.is_empty() {
            self.uint(details.versions.len() as u64);
            for (class, &version) in &details.versions {
                self.string(class);
                self.uint(version.into());
            }
        }
        details.stand_in.iter().chain(&details.from).for_each(|name| self.string(name));
        for names in [&details.aliases, &details.removed, &details.order] {
            if !names.is_empty() {
                self.strings(names);
            }
        }
    }

    pub(crate) fn entry(&mut self, entry: &ObjectEntry) {
        self.head(
            |it| it.name(&entry.name),
            entry.class.as_deref().zip(Some(&KeyCache::default())),
            Some(entry),
        );
        self.values(&entry.values);
        entry.subobjects.iter().for_each(|subobject| self.entry(subobject));
        self.end();
    }

    /// Starts a class. The entry of its defaults follows.
    pub(crate) fn class_head(&mut self, class: &ClassEntry) {
        self.needs_format_2 |= class.needs_format_2();
        self.uint(
            1 | u64::from(class.is_abstract) << 1
                | u64::from(class.is_copy) << 2
                | u64::from(class.script.is_some()) << 3
                | u64::from(!class.attributes.is_empty()) << 4,
        );
        [&class.name, &class.parent, &class.doc]
            .into_iter()
            .chain(&class.script)
            .for_each(|text| self.string(text));
        self.strings(&class.aliases);
        if !class.attributes.is_empty() {
            self.strings(&class.attributes);
        }
        self.uint(class.properties.len() as u64);
        class.properties.iter().for_each(|property| self.property(property));
    }

    fn property(&mut self, property: &PropertyEntry) {
        let PropertyEntry { name, ty, default, flags, doc, category, range, aliases, attributes } =
            property;
        let has_attributes = u64::from(!attributes.is_empty());
        let bits = FLAG_KEYS
            .iter()
            .rfold(has_attributes, |bits, it| bits << 1 | u64::from(flags.contains(it.1)));
        self.uint(u64::from(default.is_some()) | u64::from(range.is_some()) << 1 | bits << 2);
        [name, ty, doc, category].into_iter().for_each(|text| self.string(text));
        self.strings(aliases);
        if !attributes.is_empty() {
            self.strings(attributes);
        }
        default.iter().for_each(|default| self.data(default));
        for bound in range.iter().flat_map(|&(min, max)| [min, max]) {
            self.out.extend_from_slice(&bound.to_le_bytes());
        }
    }
}
