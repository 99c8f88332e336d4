//! Reading a file and the files that it needs. It takes no store.

use std::io;
use std::sync::Arc;

use super::gaps::{Gap, Policy};
use super::options::{Content, Locate, Purpose, Request};
use crate::binary::Packed;
use crate::document::{Key, Keys};
use crate::hash::{HashMap, HashSet};
use crate::limits::{MAX_FILE_BYTES, check_size};
use crate::moves::{MOST_MOVES, Moves};
use crate::paths::{self, Format};
use crate::registry::Checksum;
use crate::{Diagnostic, Document, FileError, FileSource, Reference, Severity, text};

/// A file that has been read and checked, in the binary form that a load works on.
pub(crate) struct ParsedFile {
    /// The path that it was asked for by.
    pub(crate) path: String,
    /// The file that was read, which may be `path` in the other format, and its checksum.
    pub(crate) stored: Option<(String, Checksum)>,
    pub(crate) packed: Arc<Packed>,
    /// Its objects are not loaded: references to them wait.
    pub(super) is_apart: bool,
    /// Of its entries in binary form.
    pub(super) size: usize,
    /// The files that it needs and that are missing, as it spells them.
    pub(super) missing: Vec<String>,
    pub(super) warnings: Vec<(Keys, String)>,
    locate: Option<Locate>,
    /// The canonical paths of the files that it names by others.
    spellings: HashMap<String, String>,
}

pub(crate) fn unreadable(path: &str, error: &io::Error) -> FileError {
    FileError::about(path, format_args!("cannot read the file: {error}"))
}

/// What the very file `path` says, unless it is missing or malformed.
fn read_document(source: &dyn FileSource, path: &str) -> Option<Document> {
    let parsed = ParsedFile::of_bytes(path, Format::of(path).ok()?, source.read(path).ok()?);
    Some(parsed.ok()?.packed.to_document())
}

fn differing_twin(text: &str) -> String {
    format!(
        "it is used in place of `{text}`, which differs from it: convert that again, or delete one"
    )
}

/// The warning for a request for a text file, if the store has read a binary one that differs from it.
pub(super) fn stale_twin(source: &dyn FileSource, asked: &str, read: &str) -> Option<Diagnostic> {
    (Format::of(asked) == Ok(Format::Text) && Format::of(read) == Ok(Format::Binary))
        .then_some(())?;
    let differs = read_document(source, asked)? != read_document(source, read)?;
    differs.then(|| Diagnostic::new(Severity::Warning, read, differing_twin(asked)))
}

/// Whether the file is there in neither format.
pub(super) fn is_missing(source: &dyn FileSource, path: &str) -> bool {
    ParsedFile::read(source, path, Format::Binary)
        .is_err_and(|error| error.kind() == io::ErrorKind::NotFound)
}

/// Whether the file is a save game, or `None` if it is missing or cannot be read.
pub(crate) fn is_save_game(source: &dyn FileSource, path: &str) -> Option<bool> {
    let parsed =
        ParsedFile::of_bytes(path, Format::of(path).ok()?, source.read(path).ok()?).ok()?;
    Some(parsed.packed.save_game.is_some())
}

impl ParsedFile {
    pub(super) fn new(
        path: &str,
        packed: impl Into<Arc<Packed>>,
        locate: Option<Locate>,
    ) -> ParsedFile {
        let packed = packed.into();
        let (size, (stored, missing, warnings, spellings)) =
            (packed.values(0).position().len(), Default::default());
        ParsedFile {
            path: path.into(),
            stored,
            packed,
            is_apart: false,
            size,
            missing,
            warnings,
            locate,
            spellings,
        }
    }

    /// Reads `path` in the format `preferred`, or else in the other. The outer error means that
    /// neither can be read.
    pub(crate) fn read(
        source: &dyn FileSource,
        path: &str,
        preferred: Format,
    ) -> io::Result<Result<ParsedFile, FileError>> {
        let other = if preferred == Format::Text { Format::Binary } else { Format::Text };
        let read = |format: Format| Ok((format, source.read(&format.twin_of(path))?));
        let (format, bytes) = read(preferred).or_else(|error: io::Error| match error.kind() {
            io::ErrorKind::NotFound => read(other),
            _ => Err(error),
        })?;
        Ok(ParsedFile::of_bytes(path, format, bytes))
    }

    pub(super) fn of_bytes(
        path: &str,
        format: Format,
        bytes: Vec<u8>,
    ) -> Result<ParsedFile, FileError> {
        let file = format.twin_of(path);
        check_size(bytes.len(), MAX_FILE_BYTES).map_err(|fault| FileError::about(&file, fault))?;
        let (packed, checksum, locate) = match format {
            Format::Binary => {
                let packed =
                    Packed::parse(bytes).map_err(|fault| FileError::about(&file, fault))?;
                let checksum = Checksum::of_binary(&packed.content());
                (packed, checksum, None)
            }
            Format::Text => {
                let (text, checksum) =
                    (text::decode(&file, &bytes)?.into_owned(), Checksum::of(&bytes));
                drop(bytes);
                let packed = Packed::of(&file, &text::parse(&file, &text)?)?;
                let locate: Locate = Arc::new(move |faults| text::locate(&text, faults));
                (packed, checksum, Some(locate))
            }
        };
        Ok(ParsedFile { stored: Some((file, checksum)), ..ParsedFile::new(path, packed, locate) })
    }

    /// Warns if this is a binary file, and the text beside it says something else.
    fn compare_with_text(&mut self, source: &dyn FileSource) {
        let (binary, text) = (self.name(), Format::Text.twin_of(&self.path));
        let is_stale = self.stored.is_some()
            && self.packed.save_game.is_none()
            && Format::of(binary) == Ok(Format::Binary)
            && read_document(source, &text).is_some_and(|twin| twin != self.packed.to_document());
        self.warnings.extend(is_stale.then(|| (Keys::new(), differing_twin(&text))));
    }

    /// Asks the source for the canonical path of each file that this one needs.
    pub(super) fn learn_spellings(&mut self, source: &dyn FileSource) {
        let needs = (0..).map_while(|at| self.need(at));
        let spellings = needs.filter_map(|(written, _)| {
            let path = paths::resolve_path(&self.path, written);
            let canonical = source.canonical(&path);
            (canonical != path).then_some((path, canonical))
        });
        self.spellings = spellings.collect();
    }

    /// Points its references to moved objects at their next places, and tells whether it has any.
    fn follow_moves(
        &mut self,
        source: &dyn FileSource,
        moves: &HashMap<String, Moves>,
    ) -> Result<bool, FileError> {
        let moves_in = |written: &str| {
            let file = self.resolve(written);
            Some((moves.get(&paths::identity(&file)).filter(|moves| !moves.is_empty())?, file))
        };
        let referenced = &self.packed.referenced;
        if self.packed.save_game.is_some()
            || referenced.iter().all(|(file, _)| moves_in(file).is_none())
        {
            return Ok(false);
        }
        let (mut document, mut has_followed) = (self.packed.to_document(), false);
        document.for_each_value(&mut |value| {
            value.for_each_reference(&mut |reference| {
                if let Some((moves, file)) = reference.file.as_deref().and_then(moves_in)
                    && let Some((file, path)) = moves.follow(&file, &reference.path)
                    && let Ok(way) = paths::way(source, &self.path, &file)
                {
                    (*reference, has_followed) = (Reference::in_file(way, path), true);
                }
            });
        });
        if has_followed {
            self.packed = Packed::of(self.name(), &document)?.into();
        }
        Ok(has_followed)
    }

    /// The path, from the source's root, of the file that this one calls `written`.
    pub(super) fn resolve(&self, written: &str) -> String {
        let path = paths::resolve_path(&self.path, written);
        self.spellings.get(&path).cloned().unwrap_or(path)
    }

    pub(super) fn root_class(&self) -> Option<&str> {
        self.packed.nodes[0].class.map(|class| self.packed.string(class))
    }

    /// Whether a load has nothing to do for it.
    pub(super) fn is_idle(&self) -> bool {
        self.is_apart && !self.packed.has_definitions()
    }

    /// Whether a file that refers into this one needs nothing else of it.
    pub(super) fn is_only_objects(&self) -> bool {
        !self.packed.has_definitions() && self.packed.moved.is_empty()
    }

    /// The name for messages.
    pub(crate) fn name(&self) -> &str {
        self.stored.as_ref().map_or(&self.path, |(file, _)| file)
    }

    /// Gives the faults their lines, if the file has any.
    pub(crate) fn locate(&self, faults: Vec<Diagnostic>) -> Vec<Diagnostic> {
        match self.locate.as_ref().filter(|_| !faults.is_empty()) {
            Some(locate) => locate(faults),
            None => faults,
        }
    }

    /// The `at`th file that this one needs, as written, with the place that names it.
    pub(super) fn need(&self, at: usize) -> Option<(&str, Keys)> {
        let Packed { imports, referenced, .. } = &*self.packed;
        match imports.get(at) {
            Some(import) => Some((import, vec![Key::Name("imports".into()), Key::Index(at)])),
            None => referenced
                .get(at - imports.len())
                .map(|(file, node)| (&**file, self.packed.path(*node).keys())),
        }
    }
}

/// A file whose needs are being read, with the position of the next one and the faults so far.
struct Visit {
    parsed: ParsedFile,
    next: usize,
    faults: Vec<Diagnostic>,
    /// How often its references have followed moved objects.
    rounds: usize,
}

impl Visit {
    fn new(parsed: ParsedFile, moves: &mut HashMap<String, Moves>) -> Visit {
        moves.insert(
            paths::identity(&parsed.path),
            Moves::listed(&parsed.path, &parsed.packed.moved),
        );
        Visit { parsed, next: 0, faults: Vec::new(), rounds: 0 }
    }
}

/// The request's file, last, and before it those that it needs and that are not `is_loaded`.
pub(super) fn gather(
    request: &mut Request,
    source: &dyn FileSource,
    is_loaded: &dyn Fn(&str) -> bool,
    policy: &Policy,
) -> Result<Vec<ParsedFile>, FileError> {
    let path = paths::own(source, &request.path)?;
    let mut first = match std::mem::replace(&mut request.content, Content::Unread) {
        Content::Read(mut files) => {
            let first = files.pop();
            files.retain(|file| !is_loaded(&file.path));
            files.extend(first);
            return Ok(files);
        }
        Content::Document(document) => {
            let packed = Packed::of(&path, &document)?;
            ParsedFile::new(&path, packed, request.locate.take())
        }
        Content::Unread => ParsedFile::read(source, &path, Format::of(&path)?)
            .map_err(|error| unreadable(&path, &error))??,
    };
    first.compare_with_text(source);
    first.is_apart = request.purpose == Purpose::Definitions;
    let mut seen: HashSet<_> = [paths::identity(&first.path)].into_iter().collect();
    let (mut files, mut faults) = (Vec::new(), Vec::new());
    // A stack of our own, since a chain of files can be of any length.
    let mut stack = vec![Visit::new(first, &mut request.moves)];
    while let Some(visit) = stack.last_mut() {
        if visit.next == 0 && visit.parsed.packed.save_game.is_none() {
            visit.parsed.learn_spellings(source);
        }
        // A save game's needs are left out: a restore loads those itself, and a load refuses it.
        let has_needs = visit.parsed.packed.save_game.is_none() && !visit.parsed.is_idle();
        let need = visit.parsed.need(visit.next).filter(|_| has_needs);
        let Some((written, keys)) = need else {
            // Its references may now name further files.
            if visit.faults.is_empty()
                && visit.rounds < MOST_MOVES
                && visit.parsed.follow_moves(source, &request.moves)?
            {
                (visit.next, visit.rounds) = (0, visit.rounds + 1);
                continue;
            }
            let Some(Visit { parsed, faults: own, .. }) = stack.pop() else { break };
            faults.extend(parsed.locate(own));
            files.push(parsed);
            continue;
        };
        visit.next += 1;
        let path = visit.parsed.resolve(written);
        let mut is_missing = false;
        let outcome = if paths::is_absolute(written) {
            Err("a path in a file starts at that file's folder".into())
        } else if !seen.insert(paths::identity(&path)) || is_loaded(&path) {
            continue;
        } else if Format::of(&path).is_err() {
            Err("its name must end in `.toml` or `.ucb`".into())
        } else if let Err(fault) = paths::check_named(source, &path) {
            Err(fault)
        } else {
            let format = Format::of(visit.parsed.name()).unwrap_or(Format::Text);
            ParsedFile::read(source, &path, format).map_err(|error| {
                is_missing = error.kind() == io::ErrorKind::NotFound;
                error.to_string()
            })
        };
        match outcome {
            Ok(Ok(mut parsed)) => {
                parsed.compare_with_text(source);
                parsed.is_apart = request.is_neighbour(parsed.root_class());
                stack.push(Visit::new(parsed, &mut request.moves));
            }
            Ok(Err(error)) => faults.extend_from_slice(error.diagnostics()),
            Err(reason) => {
                let message = format!("cannot read `{written}`: {reason}");
                if is_missing && policy.severity(&Gap::File(written.into())) == Severity::Warning {
                    visit.parsed.missing.push(written.into());
                    visit.parsed.warnings.push((keys, message));
                    continue;
                }
                visit
                    .faults
                    .push(Diagnostic::new(Severity::Error, visit.parsed.name(), message).at(keys));
            }
        }
    }
    if faults.is_empty() { Ok(files) } else { Err(FileError::new(faults)) }
}
