//! Between documents and their binary form.

use super::{Packed, Writer};
use crate::{ClassEntry, Document, FileError, ObjectEntry};

impl Document {
    /// Reads the bytes of a `.ucb` file. `file` names it in the error.
    ///
    /// # Errors
    /// If the file is cut off, damaged, past a limit, or of a newer format.
    pub fn from_binary(file: &str, bytes: &[u8]) -> Result<Document, FileError> {
        let document = Packed::parse(bytes.to_vec()).map(|packed| packed.to_document());
        document.and_then(|it| it.check().map(|()| it)).map_err(|it| FileError::about(file, it))
    }

    /// The bytes of a `.ucb` file. Equal documents give the same bytes.
    ///
    /// # Errors
    /// If no file could hold the document: it is past a limit, or it repeats a name.
    pub fn to_binary(&self) -> Result<Vec<u8>, FileError> {
        Ok(Packed::of(Document::UNNAMED, self)?.into_bytes())
    }
}

impl Packed {
    pub(crate) fn of(file: &str, document: &Document) -> Result<Packed, FileError> {
        let pack = || {
            document.check()?;
            let mut writer = Writer::default();
            writer.entry(&document.root);
            for class in &document.classes {
                writer.class_head(class);
                writer.entry(&class.defaults);
            }
            writer.end();
            document.templates.iter().for_each(|template| writer.entry(template));
            writer.end();
            writer.save_game(document.save_game.as_ref());
            Packed::parse(writer.finish(&document.imports, &document.moved)?)
        };
        pack().map_err(|fault| FileError::about(file, fault))
    }

    pub(crate) fn to_document(&self) -> Document {
        Document {
            imports: self.imports.clone(),
            classes: (0..self.classes.len()).map(|at| self.class(at)).collect(),
            templates: self.templates.iter().map(|&node| self.entry(node)).collect(),
            root: self.entry(0),
            moved: self.moved.clone(),
            save_game: self.save_game.clone(),
        }
    }

    pub(crate) fn class(&self, at: usize) -> ClassEntry {
        let (head, defaults) = &self.classes[at];
        ClassEntry { defaults: self.entry(*defaults), ..head.clone() }
    }

    fn entry(&self, node: usize) -> ObjectEntry {
        ObjectEntry {
            name: self.name(node),
            class: self.nodes[node].class.map(|class| self.string(class).into()),
            values: self.values(node).values(),
            subobjects: self.children(node).map(|child| self.entry(child)).collect(),
            ..self.nodes[node].details.as_deref().cloned().unwrap_or_default()
        }
    }
}
