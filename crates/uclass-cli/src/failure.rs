//! Why a command exits with code 1.

use std::fmt::Display;

use uclass::{FileError, IniError, WorldError};

use crate::output::{ERROR, note};
use crate::shown::shown;

pub(crate) enum Failure {
    File(FileError),
    Message(String),
    /// The output says it all.
    Reported,
}

impl Failure {
    pub(crate) fn new(message: impl Display) -> Self {
        Failure::Message(message.to_string())
    }

    pub(crate) fn report(&self) {
        match self {
            Failure::File(error) => note(format_args!("{error:#}")),
            Failure::Message(message) => {
                note(format_args!("{ERROR}error{ERROR:#}: {}", shown(message)))
            }
            Failure::Reported => {}
        }
    }
}

impl From<FileError> for Failure {
    fn from(error: FileError) -> Self {
        Failure::File(error)
    }
}

impl From<IniError> for Failure {
    fn from(error: IniError) -> Self {
        Failure::new(error)
    }
}

impl From<uclass::Error> for Failure {
    fn from(error: uclass::Error) -> Self {
        Failure::new(error)
    }
}

impl From<WorldError> for Failure {
    fn from(error: WorldError) -> Self {
        Failure::new(error)
    }
}
