//! Reading the parts of a binary file.

use std::collections::BTreeMap;

use uclass_core::PropertyFlags;

use super::scan::{self, Scanner};
use super::wire::{FileId, NameCode, field, tag};
use crate::document::{FLAG_KEYS, shortest};
use crate::limits::MAX_FILE_BYTES;
use crate::{ClassEntry, Data, ObjectEntry, PropertyEntry, Reference, Values};

const CUT_OFF: &str = "it ends too early, or a number is too long";
const TOO_MUCH_SPELT: &str = "the file's names add up to over 1 GiB";

/// After its first fault a cursor is at the end, where everything reads as zero and so every list
/// ends. Whoever checks a file asks for the fault once, when done.
#[derive(Clone)]
pub(crate) struct Cursor<'a> {
    pub(super) rest: &'a [u8],
    pub(super) strings: &'a [Box<str>],
    file: FileId,
    pub(super) fault: Option<Box<str>>,
    /// The length of the strings that were named so far, which a small file could make huge.
    spelt: u64,
}

impl<'a> Cursor<'a> {
    pub(super) fn new(rest: &'a [u8], strings: &'a [Box<str>], file: FileId) -> Self {
        Cursor { rest, strings, file, fault: None, spelt: 0 }
    }

    #[cold]
    pub(super) fn fail<T: Default>(&mut self, fault: impl Into<Box<str>>) -> T {
        self.fault.get_or_insert_with(|| fault.into());
        self.rest = &[];
        T::default()
    }

    #[cold]
    pub(super) fn malformed<T: Default>(&mut self, what: &str) -> T {
        self.fail(format!("the file is malformed: {what}"))
    }

    #[inline]
    pub(crate) fn position(&self) -> &'a [u8] {
        self.rest
    }

    /// Only for what has been checked, whose strings need not be counted again.
    #[inline]
    pub(crate) fn go_to(&mut self, position: &'a [u8]) {
        (self.rest, self.spelt) = (position, 0);
    }

    /// Goes to the end of the checked value whose tag lies before `start`.
    #[cold]
    pub(crate) fn skip_from(&mut self, start: &'a [u8], tag: u8) {
        self.go_to(start);
        self.skip(tag);
    }

    #[inline]
    pub(crate) fn file(&self) -> FileId {
        self.file
    }

    /// A cursor at other bytes that name the same strings.
    pub(crate) fn over<'b>(&self, bytes: &'b [u8]) -> Cursor<'b>
    where
        'a: 'b,
    {
        Cursor::new(bytes, self.strings, self.file)
    }

    #[inline]
    fn bytes(&mut self, len: usize) -> &'a [u8] {
        self.rest.split_off(..len).unwrap_or_else(|| self.malformed("it ends too early"))
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(crate) fn byte(&mut self) -> u8 {
        self.rest.split_off_first().copied().unwrap_or_else(|| self.malformed("it ends too early"))
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(crate) fn uint(&mut self) -> u64 {
        let Some((number, rest)) = scan::uint(self.rest) else { return self.malformed(CUT_OFF) };
        self.rest = rest;
        number
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn u32(&mut self) -> u32 {
        self.uint().try_into().unwrap_or_else(|_| self.malformed("a number is too large"))
    }

    /// A number of things that follow, each at least a byte long. It is safe to allocate for them.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(crate) fn count(&mut self) -> usize {
        let count = usize::try_from(self.uint()).ok().filter(|&count| count <= self.rest.len());
        count.unwrap_or_else(|| self.malformed("a length is beyond its end"))
    }

    /// As `count`, for what has been checked, without moving on.
    #[inline]
    pub(crate) fn peek_count(&self) -> usize {
        scan::uint(self.rest).map_or(0, |(count, _)| count as usize)
    }

    #[inline(always)]
    pub(crate) fn int(&mut self) -> i64 {
        scan::unfolded(self.uint())
    }

    #[inline(always)]
    pub(crate) fn f32(&mut self) -> f32 {
        let Some((&float, rest)) = self.rest.split_first_chunk() else {
            return self.malformed(CUT_OFF);
        };
        self.rest = rest;
        f32::from_le_bytes(float)
    }

    #[inline]
    pub(crate) fn f64(&mut self) -> f64 {
        f64::from_le_bytes(self.bytes(8).try_into().unwrap_or_default())
    }

    /// The content of a list of floats.
    #[inline(always)]
    pub(crate) fn f32_bytes(&mut self) -> &'a [u8] {
        let count = self.count();
        self.bytes(count.saturating_mul(4))
    }

    #[inline]
    pub(crate) fn text_bytes(&mut self) -> &'a [u8] {
        let len = self.count();
        self.bytes(len)
    }

    #[inline]
    pub(crate) fn text(&mut self) -> &'a str {
        str::from_utf8(self.text_bytes()).unwrap_or_else(|_| self.malformed("a text is not UTF-8"))
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn checked_id(&mut self, id: u32) -> u32 {
        let Some(string) = self.strings.get(id as usize) else {
            return self.malformed("it names a string that it lacks");
        };
        self.spelt += string.len() as u64;
        if self.spelt > MAX_FILE_BYTES as u64 { self.fail(TOO_MUCH_SPELT) } else { id }
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(super) fn id(&mut self) -> u32 {
        let id = self.u32();
        self.checked_id(id)
    }

    #[inline]
    pub(crate) fn spell(&self, id: u32) -> &'a str {
        self.strings.get(id as usize).map_or("", |string| string)
    }

    pub(super) fn string(&mut self) -> String {
        let id = self.id();
        self.spell(id).into()
    }

    pub(super) fn strings(&mut self) -> Vec<String> {
        self.repeat(Self::string)
    }

    /// Grows as it reads, so memory follows the bytes that are really there.
    pub(super) fn repeat<T>(&mut self, mut read: impl FnMut(&mut Self) -> T) -> Vec<T> {
        (0..self.count()).map_while(|_| self.fault.is_none().then(|| read(self))).collect()
    }

    /// The next key of a table, unless that has ended.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(crate) fn key(&mut self) -> Option<u32> {
        self.u32().checked_sub(1).map(|id| self.checked_id(id))
    }

    /// As `key`, for what has been checked.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(crate) fn checked_key(&mut self) -> Option<u32> {
        (self.uint() as u32).checked_sub(1)
    }

    /// As `name`, for what has been checked.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(crate) fn checked_name(&mut self) -> NameCode {
        NameCode { stem: self.uint() as u32, suffix: self.uint() as u32 }
    }

    #[inline]
    pub(crate) fn key_text(&mut self) -> Option<&'a str> {
        self.checked_key().map(|key| self.spell(key))
    }

    /// The tag of the next element of a list that has the tag `list`.
    #[inline]
    pub(crate) fn element_tag(&mut self, list: u8) -> u8 {
        if list == tag::F32_LIST { tag::F32 } else { self.byte() }
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(crate) fn name(&mut self) -> NameCode {
        NameCode { stem: self.id(), suffix: self.u32() }
    }

    pub(super) fn spell_name(&self, name: NameCode) -> String {
        match name.suffix.checked_sub(1) {
            None => self.spell(name.stem).into(),
            Some(number) => format!("{}_{number}", self.spell(name.stem)),
        }
    }

    pub(crate) fn reference(&mut self, tag: u8) -> Reference {
        let file = (tag == tag::REF_IN_FILE).then(|| self.string());
        let names = self.repeat(|cursor| {
            let name = cursor.name();
            cursor.spell_name(name)
        });
        Reference { file, path: names.join("/") }
    }

    /// Passes over a table's values and checks them, and adds each file that they name to `files`.
    #[inline(always)]
    pub(super) fn skip_values(&mut self, files: &mut Vec<u32>) {
        self.scan(files, |scanner, bytes| scanner.table(bytes, 0));
    }

    /// As `skip_values`, for one value.
    pub(super) fn skip_data(&mut self, files: &mut Vec<u32>) {
        self.scan(files, |scanner, bytes| scanner.value(*bytes.first()?, &bytes[1..], 0));
    }

    /// Passes over a value that has been checked, and whose tag has been read.
    pub(crate) fn skip(&mut self, tag: u8) {
        self.spelt = 0;
        self.scan(&mut Vec::new(), |scanner, bytes| scanner.value(tag, bytes, 0));
    }

    #[inline(always)]
    fn scan(
        &mut self,
        files: &mut Vec<u32>,
        pass: impl FnOnce(&mut Scanner<'_>, &'a [u8]) -> Option<&'a [u8]>,
    ) {
        let mut scanner = Scanner { strings: self.strings, spelt: self.spelt, files, fault: None };
        match (pass(&mut scanner, self.rest), scanner.fault) {
            (Some(_), _) if scanner.spelt > MAX_FILE_BYTES as u64 => self.fail(TOO_MUCH_SPELT),
            (Some(rest), _) => (self.rest, self.spelt) = (rest, scanner.spelt),
            (None, Some(fault)) => self.fail(fault),
            (None, None) => self.malformed(CUT_OFF),
        }
    }

    /// Only for what `skip_data` has checked.
    pub(crate) fn data(&mut self) -> Data {
        let tag = self.byte();
        self.tagged_data(tag)
    }

    /// As `data`, for a value whose tag has been read.
    pub(crate) fn tagged_data(&mut self, tag: u8) -> Data {
        match tag {
            tag::FALSE => Data::Bool(false),
            tag::TRUE => Data::Bool(true),
            tag::INT => Data::Int(self.int()),
            tag::F32 => Data::Float(shortest(self.f32())),
            tag::F64 => Data::Float(self.f64()),
            tag::TEXT => Data::Text(self.text().into()),
            tag::F32_LIST => {
                let floats = self.f32_bytes().as_chunks().0.iter();
                Data::List(floats.map(|&float| f32::from_le_bytes(float).into()).collect())
            }
            tag @ (tag::REF | tag::REF_IN_FILE) => Data::Ref(self.reference(tag)),
            tag::LIST => Data::List(self.repeat(Self::data)),
            tag::TABLE => Data::Table(self.values()),
            _ => Data::None,
        }
    }

    /// Only for what `skip_values` has checked.
    pub(crate) fn values(&mut self) -> Values {
        std::iter::from_fn(|| self.key_text().map(|key| (key.into(), self.data()))).collect()
    }

    /// The fields of an entry that follow its class.
    pub(super) fn details(&mut self, fields: u64) -> ObjectEntry {
        let has = |bit: u64| fields & bit != 0;
        let template = has(field::TEMPLATE).then(|| match self.byte() {
            tag @ (tag::REF | tag::REF_IN_FILE) => self.reference(tag),
            _ => self.malformed("a template is no reference"),
        });
        let mut versions = BTreeMap::new();
        if has(field::VERSIONS) {
            versions.extend(self.repeat(|cursor| (cursor.string(), cursor.u32())));
        }
        let [stand_in, from] =
            [field::STAND_IN, field::FROM].map(|it| has(it).then(|| self.string()));
        let [aliases, removed, order] = [field::ALIASES, field::REMOVED, field::ORDER]
            .map(|bit| if has(bit) { self.strings() } else { Vec::new() });
        let is_loose = has(field::LOOSE);
        let rest = ObjectEntry::default();
        ObjectEntry {
            template,
            stand_in,
            from,
            is_loose,
            aliases,
            removed,
            order,
            versions,
            ..rest
        }
    }

    /// A class without its defaults, unless the list of classes has ended.
    pub(super) fn class_head(&mut self, files: &mut Vec<u32>) -> Option<ClassEntry> {
        let [is_abstract, is_copy, has_script, has_attributes] = match self.uint() {
            0 => return None,
            fields @ ..32 if fields & 1 != 0 => [2, 4, 8, 16].map(|bit| fields & bit != 0),
            _ => self.malformed("a class has unknown fields"),
        };
        let [name, parent, doc] = [(); 3].map(|()| self.string());
        let script = has_script.then(|| self.string());
        let aliases = self.strings();
        let attributes = if has_attributes { self.strings() } else { Vec::new() };
        let properties = self.repeat(|cursor| cursor.property(files));
        let defaults = ObjectEntry::default();
        Some(ClassEntry {
            name,
            parent,
            doc,
            script,
            is_abstract,
            is_copy,
            aliases,
            attributes,
            properties,
            defaults,
        })
    }

    fn property(&mut self, files: &mut Vec<u32>) -> PropertyEntry {
        let fields = self.uint();
        let has_attributes = fields >> (2 + FLAG_KEYS.len());
        if has_attributes > 1 {
            return self.malformed("a property has unknown flags");
        }
        let set = FLAG_KEYS.iter().enumerate().filter(|(bit, _)| fields >> (2 + bit) & 1 == 1);
        let flags = set.fold(PropertyFlags::NONE, |flags, (_, &(_, flag))| flags | flag);
        let [name, ty, doc, category] = [(); 4].map(|()| self.string());
        let aliases = self.strings();
        let attributes = if has_attributes == 1 { self.strings() } else { Vec::new() };
        let default = (fields & 1 != 0).then(|| {
            let mut start = self.clone();
            self.skip_data(files);
            if self.fault.is_none() { start.data() } else { Data::None }
        });
        let range = (fields & 2 != 0).then(|| (self.f64(), self.f64()));
        PropertyEntry { name, ty, default, flags, doc, category, range, aliases, attributes }
    }
}
