//! Seeded documents with awkward names and values.

use proptest::prelude::Rng;
use proptest::test_runner::{RngAlgorithm, TestRng};
use uclass_asset::{ClassEntry, Data, Document, ObjectEntry, PropertyEntry, Reference, Values};
use uclass_core::PropertyFlags;

const NAMES: &[&str] = &[
    "a",
    "b",
    "c",
    "d",
    "Gun",
    "ref",
    "none",
    "_ref",
    "__none",
    "file",
    "values",
    "class",
    "subobjects",
    "",
    "0",
    "a.b",
    "a b",
    "é😀",
    "\"",
    "'\\",
    "\r\n",
    "\0\u{1b}\u{7f}",
    "# ,",
    "<<<<<<<",
];

const FLOATS: &[f64] =
    &[0.0, -0.0, 5.0, 0.1, 1e300, 5e-324, f64::MAX, f64::INFINITY, f64::NAN, -f64::NAN];

pub struct Random(TestRng);

impl Random {
    pub fn new(seed: u64) -> Random {
        Random(TestRng::from_seed(RngAlgorithm::ChaCha, &seed.to_le_bytes().repeat(4)))
    }

    pub fn below(&mut self, bound: usize) -> usize {
        self.0.next_u32() as usize % bound
    }

    pub fn one_in(&mut self, odds: usize) -> bool {
        self.below(odds) == 0
    }

    pub fn name(&mut self) -> String {
        NAMES[self.below(NAMES.len())].to_owned()
    }

    /// No two are the same.
    pub fn names(&mut self, most: usize) -> Vec<String> {
        let mut names = Vec::new();
        for _ in 0..self.below(most + 1) {
            let name = self.name();
            if !names.contains(&name) {
                names.push(name);
            }
        }
        names
    }

    fn rarely<T: Default>(&mut self, make: impl FnOnce(&mut Self) -> T) -> T {
        if self.one_in(5) { make(self) } else { T::default() }
    }

    fn reference(&mut self) -> Reference {
        let path = self.name();
        if self.one_in(2) { Reference::new(path) } else { Reference::in_file(self.name(), path) }
    }

    pub fn data(&mut self, depth: usize) -> Data {
        match self.below(if depth == 0 { 8 } else { 14 }) {
            0 => Data::Bool(self.one_in(2)),
            1 => Data::Int(self.below(7) as i64),
            2 => Data::Int([i64::MIN, i64::MAX, self.0.next_u64() as i64][self.below(3)]),
            3 => Data::Float(FLOATS[self.below(FLOATS.len())]),
            4 => Data::Float(f64::from_bits(self.0.next_u64())),
            5 => Data::Text(self.name()),
            6 => Data::None,
            7 => Data::Ref(self.reference()),
            8 | 9 => Data::List((0..self.below(5)).map(|_| self.data(depth - 1)).collect()),
            10 => Data::List((0..3).map(|_| Data::Table(self.values(depth - 1))).collect()),
            _ => Data::Table(self.values(depth - 1)),
        }
    }

    pub fn values(&mut self, depth: usize) -> Values {
        self.names(3).into_iter().map(|name| (name, self.data(depth))).collect()
    }

    pub fn objects(&mut self, depth: usize) -> Vec<ObjectEntry> {
        let names = if depth == 0 { Vec::new() } else { self.names(depth + 1) };
        names.into_iter().map(|name| self.object(name, depth - 1)).collect()
    }

    fn defaults(&mut self, depth: usize) -> ObjectEntry {
        let mut object = ObjectEntry::default();
        object.removed = self.rarely(|it| it.names(3));
        object.order = self.rarely(|it| it.names(3));
        let versions = self.rarely(|it| it.names(2)).into_iter();
        object.versions = versions.map(|name| (name, [0, 2, u32::MAX][self.below(3)])).collect();
        object.values = self.values(2);
        object.subobjects = self.objects(depth);
        object
    }

    pub fn object(&mut self, name: String, depth: usize) -> ObjectEntry {
        let mut object = self.defaults(depth);
        object.name = name;
        match self.below(3) {
            0 => object.class = Some(self.name()),
            1 => object.template = Some(self.reference()),
            _ => {}
        }
        object.stand_in = self.rarely(|it| Some(it.name()));
        object.from = self.rarely(|it| Some(it.name()));
        object.is_loose = self.one_in(5);
        object.aliases = self.rarely(|it| it.names(2));
        object
    }

    pub fn property(&mut self, name: String) -> PropertyEntry {
        let mut property = PropertyEntry::default();
        (property.name, property.ty) = (name, self.name());
        property.default = self.one_in(2).then(|| self.data(2));
        let flags = [PropertyFlags::SAVE_GAME, PropertyFlags::CONFIG | PropertyFlags::READ_ONLY];
        property.flags = self.rarely(|it| flags[it.below(2)]);
        (property.doc, property.category) = (self.rarely(Self::name), self.rarely(Self::name));
        property.range = self.rarely(|it| Some((it.below(3) as f64, f64::INFINITY)));
        property.aliases = self.rarely(|it| it.names(2));
        property.attributes = self.rarely(|it| it.names(2));
        property
    }

    pub fn class(&mut self, name: String) -> ClassEntry {
        let mut class = ClassEntry::default();
        (class.name, class.parent, class.doc) = (name, self.name(), self.rarely(Self::name));
        class.is_abstract = self.one_in(5);
        class.aliases = self.rarely(|it| it.names(2));
        class.attributes = self.rarely(|it| it.names(2));
        class.properties = self.names(3).into_iter().map(|name| self.property(name)).collect();
        class.defaults = self.defaults(1);
        class
    }

    pub fn document(&mut self) -> Document {
        let mut document = Document::default();
        document.imports = self.rarely(|it| it.names(3));
        document.classes = self.names(2).into_iter().map(|name| self.class(name)).collect();
        document.templates = self.objects(1);
        document.root = self.rarely(|it| it.object(String::new(), 0));
        document.root.subobjects = self.objects(3);
        let moved = self.rarely(|it| it.names(2));
        document.moved = moved.into_iter().map(|former| (former, self.reference())).collect();
        document.save_game = self.rarely(|it| Some(it.values(2)));
        document
    }
}
