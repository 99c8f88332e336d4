//! What a file may hold. Both formats have the same limits, so that every file converts.

/// The size of the largest file that is read: 1 GiB.
pub const MAX_FILE_BYTES: usize = 1 << 30;

/// How deep objects may lie inside each other in a file.
pub const MAX_OBJECT_DEPTH: usize = 32;

/// How deep lists and tables may lie inside each other in one property's value.
pub const MAX_VALUE_DEPTH: usize = 64;

/// How many objects one load may create, with those that their templates bring.
pub const MAX_LOADED_OBJECTS: usize = 1 << 24;

/// How much one load may copy from templates.
#[derive(Clone, Copy)]
pub(crate) struct Limit {
    pub(crate) objects: usize,
    /// Of memory, for files of no size.
    pub(crate) bytes: usize,
    /// The start of the message.
    pub(crate) subject: &'static str,
}

/// For a load's objects.
pub(crate) const OBJECTS: Limit =
    Limit { objects: MAX_LOADED_OBJECTS, bytes: 1 << 30, subject: "the load would create" };

/// For its classes and templates.
pub(crate) const TEMPLATES: Limit =
    Limit { objects: 1 << 18, bytes: 1 << 28, subject: "the load's templates would hold" };

/// How many more bytes a [`Limit`] allows for each byte of the load's files, in binary form.
pub(crate) const BYTES_PER_FILE_BYTE: usize = 64;

/// How long a chain of classes and templates may be, each made from the next.
pub(crate) const MAX_DERIVATION_DEPTH: usize = 256;

/// The newest version of both formats. A file is written in the oldest that can hold it.
pub(crate) const FORMAT_VERSION: u32 = 2;

pub(crate) fn check_size(bytes: usize, most: usize) -> Result<(), String> {
    let too_large = || format!("the file has {bytes} bytes, and the limit is {most}");
    (bytes <= most).then_some(()).ok_or_else(too_large)
}

pub(crate) fn too_deep_value() -> String {
    format!("the value is nested more than {MAX_VALUE_DEPTH} deep")
}

pub(crate) fn too_deep_objects() -> String {
    format!("objects are nested more than {MAX_OBJECT_DEPTH} deep")
}

pub(crate) fn too_many_objects() -> String {
    format!("the load would create more than {MAX_LOADED_OBJECTS} objects")
}
