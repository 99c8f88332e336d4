//! Tests of `uclass-asset` through its public API.

mod random_documents;
mod text_faults;
mod text_format;
