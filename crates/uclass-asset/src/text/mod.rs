//! The text format. `docs/reference/text-format.md` specifies it.

mod encoding;
mod position;
mod read;
mod rewrite;
mod syntax;
mod vocabulary;
mod write;

pub(crate) use encoding::decode;
pub(crate) use position::locate;
pub(crate) use read::{parse, parse_values};
pub(crate) use rewrite::{
    Renames, Whither, carry_comments, merge_comments, rewrite, rewrite_value,
};
pub(crate) use vocabulary::{FORMAT, escape};
pub(crate) use write::write;

use crate::{Document, FileError};

impl Document {
    /// Reads the text format. `file` names the text in errors.
    ///
    /// # Errors
    /// Lists every fault with its line. Classes and properties are not looked up.
    ///
    /// ```
    /// # use uclass_asset::{Data, Document};
    /// let text = "format = 1\n\n[objects.Gate]\nvalues.width = 3\n";
    /// let document = Document::from_toml("level.toml", text)?;
    /// assert_eq!(document.root.subobjects[0].values["width"], Data::Int(3));
    /// assert_eq!(document.to_toml()?, text);
    /// # Ok::<(), uclass_asset::FileError>(())
    /// ```
    pub fn from_toml(file: &str, text: &str) -> Result<Document, FileError> {
        parse(file, text)
    }

    /// Writes the text format. Equal documents give the same bytes.
    ///
    /// # Errors
    /// As [`to_binary`](Self::to_binary).
    pub fn to_toml(&self) -> Result<String, FileError> {
        self.check().map_err(|fault| FileError::about(Document::UNNAMED, fault))?;
        Ok(write(self))
    }

    /// Writes the text format over the text `old`, and keeps its comments, order and spelling wherever
    /// they still apply. `file` names the text in errors.
    ///
    /// A class's name stays as `old` has it if `same_class(old_name, new_name)`. An entry that lists
    /// an old one's name in its `aliases` takes that one's place and comments.
    ///
    /// # Errors
    /// As [`to_toml`](Self::to_toml), and if `old` is not TOML or is of a newer format.
    pub fn to_toml_over(
        &self,
        file: &str,
        old: &str,
        same_class: impl Fn(&str, &str) -> bool,
    ) -> Result<String, FileError> {
        self.check().map_err(|fault| FileError::about(file, fault))?;
        let renames = parse(file, old).map(|old| crate::save::renames_by_alias(&old, self));
        rewrite(file, old, self, &renames.unwrap_or_default(), &same_class)
    }
}
