//! What the fuzz targets share: a small game, and what must hold for any file.

#![forbid(unsafe_code)]

pub mod documents;
pub mod game;
pub mod loading;
pub mod net;

use std::fmt::Display;

/// The value, or `None` once the error has been put into words, which must not panic either.
pub fn accepted<T>(outcome: Result<T, impl Display>) -> Option<T> {
    outcome.map_err(|error| assert!(!error.to_string().is_empty())).ok()
}

/// The value of a step that no input may make fail.
#[track_caller]
pub fn required<T>(step: &str, outcome: Result<T, impl Display>) -> T {
    match outcome {
        Ok(value) => value,
        Err(error) => panic!("cannot {step}:\n{error}"),
    }
}
