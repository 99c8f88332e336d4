//! T3D, the text in which Unreal exports levels and copies objects.
//!
//! `parse` reads the lines into an `outline`, which knows no classes. `classes`, `placement` and
//! `properties` then each give a part of it a meaning, and what none of them takes is `kept`.

mod classes;
mod faults;
mod kept;
mod line;
mod locate;
mod outline;
mod parse;
mod placement;
mod properties;
mod references;
mod report;
mod rotator;
mod transform;
mod typed;

use std::fmt;
use std::path::Path;
use std::sync::Arc;

use faults::Faults;
use line::Line;
pub use report::{T3dClass, T3dProperty, T3dReport};
use uclass_asset::tools::normalise_path;
use uclass_asset::{Document, FileError, Load};
use uclass_core::Objects;

use crate::{encoding, file};

const MAX_FILE_MIB: u64 = 256;

/// A T3D file as a [`Document`], with a report of what was matched and what was only kept.
///
/// An object whose class matches one of the store's gets that class, and values of its properties'
/// types. Any other is a placeholder that keeps all its data. No object is created until the document
/// is loaded.
///
/// ```
/// use uclass_core::Objects;
/// use uclass_unreal::T3dImport;
///
/// let text = "Begin Actor Class=/Script/Engine.PointLight Name=Lamp\n Lumens=800\nEnd Actor";
/// let import = T3dImport::from_bytes(&mut Objects::new(), "clipboard", text.as_bytes())?;
///
/// let lamp = &import.document().root.subobjects[0];
/// assert_eq!(lamp.stand_in.as_deref(), Some("uclass.Actor"));
/// assert_eq!(lamp.values["Lumens"].as_f64(), Some(800.0));
/// # Ok::<(), uclass_asset::FileError>(())
/// ```
#[derive(Clone)]
pub struct T3dImport {
    name: String,
    text: Arc<String>,
    document: Document,
    report: T3dReport,
}

impl T3dImport {
    /// Imports a file, as [`from_bytes`](Self::from_bytes) does.
    ///
    /// # Errors
    /// As that, and if the file cannot be read or is larger than 256 MiB.
    pub fn from_file(objects: &mut Objects, path: impl AsRef<Path>) -> Result<Self, FileError> {
        let name = normalise_path(&path.as_ref().to_string_lossy());
        let bytes = file::read(path.as_ref(), MAX_FILE_MIB)
            .map_err(|cause| FileError::about(&name, format!("cannot read the file: {cause}")))?;
        let text = decode(&name, &bytes)?;
        drop(bytes);
        Self::from_text(objects, &name, text)
    }

    /// Imports UTF-8, or UTF-16 with a byte-order mark, which messages call `name`. It builds the class
    /// default objects of the classes that match, and changes nothing else.
    ///
    /// # Errors
    /// If the text is not T3D, is cut short or nests too deep, with the line of the fault.
    pub fn from_bytes(objects: &mut Objects, name: &str, bytes: &[u8]) -> Result<Self, FileError> {
        let name = normalise_path(name);
        Self::from_text(objects, &name, decode(&name, bytes)?)
    }

    /// `name` is spelt as a load spells it, so that the messages of both agree.
    fn from_text(objects: &mut Objects, name: &str, text: String) -> Result<Self, FileError> {
        let mut faults = Faults::new(name);
        let mut outline = parse::parse(&text, &mut faults)?;
        let mut report = T3dReport::default();

        let mut classes = classes::assign(objects, &mut outline, &mut report, &mut faults)?;
        placement::place(objects, &mut outline, &mut report, &mut faults);
        properties::convert(objects, &mut outline, &mut classes, &mut report, &mut faults);
        report.warnings = faults.finish()?;
        let document = outline.into_document();
        Ok(T3dImport { name: name.into(), text: Arc::new(text), document, report })
    }

    /// The file's objects, as the subobjects of the root.
    pub fn document(&self) -> &Document {
        &self.document
    }

    /// What was matched and what was only kept.
    pub fn report(&self) -> &T3dReport {
        &self.report
    }

    /// The load of the document, whose messages point at the lines of the T3D text.
    pub fn to_load(&self) -> Load {
        let text = Arc::clone(&self.text);
        let locate = move |faults| locate::locate(&text, faults);
        Load::document(&self.name, self.document.clone()).locate(locate)
    }

    /// Gives up the document.
    pub fn into_document(self) -> Document {
        self.document
    }
}

fn decode(name: &str, bytes: &[u8]) -> Result<String, FileError> {
    encoding::decode(bytes).map(Into::into).map_err(|error| {
        Faults::new(name).fatal(Line { number: error.line, text: "" }, error.reason)
    })
}

impl fmt::Debug for T3dImport {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("T3dImport")
            .field("name", &self.name)
            .field("report", &self.report)
            .finish_non_exhaustive()
    }
}
