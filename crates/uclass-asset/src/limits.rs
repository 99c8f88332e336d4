//! What a file may hold. Both formats have the same limits, so that every file converts.

/// The size of the largest file that is read: 1 GiB.
pub const MAX_FILE_BYTES: usize = 1 << 30;

/// How deep objects may lie inside each other in a file.
pub const MAX_OBJECT_DEPTH: usize = 32;

/// How deep lists and tables may lie inside each other in one property's value.
pub const MAX_VALUE_DEPTH: usize = 64;

/// How many objects one load may create, with those that their templates bring.
pub const MAX_LOADED_OBJECTS: usize = 1 << 24;
