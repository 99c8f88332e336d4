//! What went wrong, and where.

use std::fmt::{self, Display};

/// Why objects could not be written or read.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct SerdeError {
    path: String,
    reason: String,
}

impl SerdeError {
    pub(crate) fn new(reason: impl Display) -> Self {
        SerdeError { path: String::new(), reason: reason.to_string() }
    }

    /// Puts a step such as `.speed` or `[2]` before the path.
    pub(crate) fn inside(mut self, step: impl Display) -> Self {
        self.path.insert_str(0, &step.to_string());
        self
    }

    /// The way to the value at fault, such as `stats[2].luck` or `./Wheel: radius`. It is empty for a
    /// fault of the whole.
    pub fn path(&self) -> &str {
        if self.path.starts_with("./") { &self.path } else { self.path.trim_start_matches('.') }
    }

    /// The cause, with the position in the input if the format tells it.
    pub fn reason(&self) -> &str {
        &self.reason
    }
}

impl Display for SerdeError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.path() {
            "" => f.write_str(&self.reason),
            path => write!(f, "at `{path}`: {}", self.reason),
        }
    }
}

impl std::error::Error for SerdeError {}

/// Notes a failure while the format's own error carries it upwards. That error cannot take a path on
/// the way, and some formats drop its message.
#[derive(Default)]
pub(crate) struct Trail {
    path: String,
    reason: Option<String>,
}

impl Trail {
    pub(crate) fn fail(&mut self, reason: impl Display) -> &str {
        self.reason.insert(reason.to_string())
    }

    /// Puts a step before the path, as the failure leaves that part.
    pub(crate) fn leave(&mut self, step: impl Display) {
        self.path.insert_str(0, &step.to_string());
    }

    /// As `leave`, for the subobject at `path`.
    pub(crate) fn leave_object(&mut self, path: &str) {
        self.path = match self.path.strip_prefix('.') {
            Some(property) => format!("{path}: {property}"),
            None => path.into(),
        };
    }

    /// Whether the cause is ours, and not the format's.
    pub(crate) fn has_reason(&self) -> bool {
        self.reason.is_some()
    }

    /// The format's text is the better one if it has kept the reason, since it adds the position.
    pub(crate) fn finish(self, from_format: impl Display) -> SerdeError {
        let told = from_format.to_string();
        let reason = self.reason.filter(|own| !told.contains(own)).unwrap_or(told);
        SerdeError { path: self.path, reason }
    }
}
