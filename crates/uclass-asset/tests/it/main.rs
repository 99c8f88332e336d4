//! Tests of `uclass-asset` through its public API.

mod ambiguities;
mod codec;
mod definitions;
mod engines;
mod fixture;
mod folders;
mod load_faults;
mod overrides;
mod perverse;
mod random_documents;
mod refactoring;
mod references;
mod reloading;
mod renames;
mod round_trip;
mod samples;
mod save_games;
mod saving_over;
mod schema;
mod text_faults;
mod text_format;
mod text_rewrite;
mod text_rewrite_model;
mod text_styles;
mod tools;
mod unknown_parts;
