//! Reads from a compiled script what Luau's API does not tell. `Cargo.toml` pins the Luau that writes it.

use std::collections::BTreeMap;

/// The version of the format, and that of the types in it.
const VERSIONS: [u8; 2] = [14, 3];

const SET_UPVALUE: u8 = 10;
const NEW_CLOSURE: u8 = 19;
const CAPTURE: u8 = 70;
/// The kind of capture that passes on a variable which the function has captured itself.
const OF_AN_UPVALUE: u8 = 2;

/// The instructions that take two words.
const LONG: [u8; 33] = [
    7, 8, 12, 15, 16, 20, 27, 28, 29, 30, 31, 32, 53, 55, 58, 60, 66, 74, 75, 77, 78, 79, 80, 83,
    84, 85, 86, 87, 88, 90, 91, 93, 94,
];

/// What is known of a compiled file.
pub(crate) struct Outline {
    pub(crate) longest_string: usize,
    /// By each function's position in the file.
    functions: Vec<Assignments>,
}

/// The captured variables that a function, or one inside it, assigns to: by their positions, each with the
/// first line that does.
type Assignments = BTreeMap<u8, u32>;

impl Outline {
    /// `None` if another Luau has written it.
    pub(crate) fn of(bytecode: &[u8]) -> Option<Outline> {
        let mut reader = Reader(bytecode.strip_prefix(&VERSIONS)?);
        let longest_string = reader.list(Reader::block)?.iter().map(|text| text.len()).max();
        // The names of userdata types.
        while reader.byte()? != 0 {
            reader.number()?;
        }
        let mut functions = Vec::new();
        for body in reader.list(Reader::block)? {
            functions.push(Reader(body).function(&functions)?);
        }
        Some(Outline { longest_string: longest_string.unwrap_or(0), functions })
    }

    /// The first line at which that function assigns to a variable from outside it.
    pub(crate) fn outer_assignment(&self, function: usize) -> Option<u32> {
        self.functions.get(function)?.values().copied().min()
    }
}

struct Reader<'a>(&'a [u8]);

impl<'a> Reader<'a> {
    /// Those inside it are among the `earlier` ones.
    fn function(mut self, earlier: &[Assignments]) -> Option<Assignments> {
        // The sizes of its frame, its flags and its types.
        self.take(5).and_then(|_| self.block())?;
        let code = self.list(Reader::word)?;
        self.list(Reader::constant)?;
        let children = self.list(Reader::number)?;
        let (_first_line, _name) = (self.number()?, self.number()?);
        let lines = self.lines(code.len())?;

        let (mut assignments, mut at) = (Assignments::new(), 0);
        let mut note = |upvalue, line| _ = assignments.entry(upvalue).or_insert(line);
        while let Some(&[operation, _, low, high]) = code.get(at) {
            if operation == SET_UPVALUE {
                note(low, lines[at]);
            } else if operation == NEW_CLOSURE {
                let child = children.get(usize::from(u16::from_le_bytes([low, high])))?;
                for (&inner, &line) in earlier.get(*child)? {
                    if let [CAPTURE, OF_AN_UPVALUE, own, _] =
                        *code.get(at + 1 + usize::from(inner))?
                    {
                        note(own, line);
                    }
                }
            }
            at += 1 + usize::from(LONG.contains(&operation));
        }
        Some(assignments)
    }

    /// Passes over one.
    fn constant(&mut self) -> Option<()> {
        match self.byte()? {
            0 => Some(()),                                                               // nil
            1 => self.take(1).map(drop),              // a boolean
            2 => self.take(8).map(drop),              // a number
            3 | 6 => self.number().map(drop),         // a string or a function
            4 => self.take(4).map(drop),              // a global's path
            5 => self.list(Reader::number).map(drop), // a table's keys
            7 => self.take(16).map(drop),             // a vector
            8 => self.list(|entry| entry.number().and_then(|_| entry.word())).map(drop), // a table
            11 => self.take(32).map(drop),            // a vector of doubles
            _ => None,
        }
    }

    /// The line of each instruction. The file has a base for each span of them, and an offset for each
    /// one, both as differences.
    fn lines(&mut self, count: usize) -> Option<Vec<u32>> {
        let &[1, span_bits] = self.take(2)? else { return None };
        let (steps, mut lines, mut base, mut offset) = (self.take(count)?, Vec::new(), 0_u32, 0_u8);
        for span in steps.chunks(1_usize.checked_shl(span_bits.into())?) {
            base = base.wrapping_add(u32::from_le_bytes(self.word()?));
            for &step in span {
                offset = offset.wrapping_add(step);
                lines.push(base + u32::from(offset));
            }
        }
        Some(lines)
    }

    fn list<T>(&mut self, item: impl Fn(&mut Self) -> Option<T>) -> Option<Vec<T>> {
        (0..self.number()?).map(|_| item(self)).collect()
    }

    /// Bytes that follow their length.
    fn block(&mut self) -> Option<&'a [u8]> {
        self.number().and_then(|len| self.take(len))
    }

    /// Seven bits a byte, the lowest first.
    fn number(&mut self) -> Option<usize> {
        let len = self.0.iter().position(|byte| byte & 0x80 == 0)? + 1;
        let groups = self.take(len)?.iter().rev();
        Some(groups.fold(0, |number, byte| number << 7 | usize::from(byte & 0x7f)))
    }

    fn word(&mut self) -> Option<[u8; 4]> {
        self.take(4)?.try_into().ok()
    }

    fn byte(&mut self) -> Option<u8> {
        self.0.split_off_first().copied()
    }

    fn take(&mut self, len: usize) -> Option<&'a [u8]> {
        self.0.split_off(..len)
    }
}
