//! The text format. `docs/reference/text-format.md` specifies it.

mod encoding;
mod position;
mod read;
mod rewrite;
mod syntax;
mod vocabulary;
mod write;

pub use encoding::decode;
pub use position::locate;
pub(crate) use read::parse;
pub use rewrite::rewrite;
pub(crate) use vocabulary::{FORMAT, escape};
pub(crate) use write::write;

use crate::{Document, FileError};

impl Document {
    /// Reads the text format. `file` names the text in errors.
    ///
    /// # Errors
    ///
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
    /// Fails as [`to_binary`](Self::to_binary) does.
    pub fn to_toml(&self) -> Result<String, FileError> {
        self.check().map_err(|fault| FileError::about(Document::UNNAMED, fault))?;
        Ok(write(self))
    }
}
