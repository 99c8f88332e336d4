//! Tests of `uclass-asset` through its public API.

mod random_documents;
mod text_faults;
mod text_format;
mod text_rewrite;
mod text_styles;
