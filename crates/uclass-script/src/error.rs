//! What has gone wrong in a script.

use std::fmt;

use crate::machine::PRELUDE;

/// A function of a script that has failed.
///
/// It displays as `file:line: message`, with a line for each call on the stack below that.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ScriptError {
    pub(crate) message: String,
    /// The innermost call first.
    pub(crate) stack: Vec<Call>,
    pub(crate) object: String,
    /// Zero for the copy that ends the callers of a function which has used up a budget.
    pub(crate) count: usize,
}

/// One function on a script's stack.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Call {
    pub(crate) file: String,
    pub(crate) line: u32,
    /// Empty for the top level of a file, and for a function without a name.
    pub(crate) function: String,
}

impl ScriptError {
    pub(crate) fn new(message: &str, stack: Vec<Call>) -> ScriptError {
        // Luau starts its own messages with their place, which for a wrapped function is in the prelude.
        let in_prelude = message.strip_prefix(PRELUDE).and_then(|rest| rest.split_once(": "));
        let message = in_prelude.map_or(message, |(_line, rest)| rest);
        let place = stack.first().map(|Call { file, line, .. }| format!("{file}:{line}: "));
        let message = place.and_then(|place| message.strip_prefix(&place)).unwrap_or(message);
        let hint = match message {
            "attempt to modify a readonly table" => {
                "; a file's tables, the libraries and rows of data are constants, so keep state in a property"
            }
            _ => "",
        };
        ScriptError { message: [message, hint].concat(), stack, object: String::new(), count: 1 }
    }

    /// The script that failed, by its path in the store's file source.
    pub fn file(&self) -> &str {
        self.stack.first().map_or("", |call| &call.file)
    }

    /// The line in that, counted from one.
    pub fn line(&self) -> u32 {
        self.stack.first().map_or(0, |call| call.line)
    }

    /// What has gone wrong, without the place.
    pub fn message(&self) -> &str {
        &self.message
    }

    /// The path of the first object that it has happened to.
    pub fn object(&self) -> &str {
        &self.object
    }

    /// How often it has happened since errors were last taken.
    pub fn count(&self) -> usize {
        self.count
    }
}

impl fmt::Display for ScriptError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if !self.stack.is_empty() {
            write!(f, "{}:{}: ", self.file(), self.line())?;
        }
        f.write_str(&self.message)?;
        for Call { file, line, function } in &self.stack {
            match function.as_str() {
                "" => write!(f, "\n    at {file}:{line}")?,
                name => write!(f, "\n    in `{name}` at {file}:{line}")?,
            }
        }
        match self.object.as_str() {
            "" => Ok(()),
            object => write!(f, "\n    on `{object}`"),
        }
    }
}

impl std::error::Error for ScriptError {}

/// Why the game refuses what a script asks. The script gets it as an error at its own line.
pub(crate) type Fault = Box<dyn std::error::Error + Send + Sync>;

/// The errors that the program has not taken yet.
#[derive(Default)]
pub(crate) struct Errors {
    pub(crate) listed: Vec<ScriptError>,
    /// The text of the latest, which the script that has led to it may fail with in turn.
    latest: Option<String>,
}

/// A program that takes none must not fill up with them.
const MOST_KEPT: usize = 256;

impl Errors {
    /// Lists an error, unless it only passes on that of a nested call. Gives its text.
    pub(crate) fn note(&mut self, error: ScriptError) -> String {
        let (text, nested) = (error.to_string(), self.latest.take());
        self.latest = Some(text.clone());
        let is_same = |own: &ScriptError| own.stack == error.stack && own.message == error.message;
        match self.listed.iter().position(is_same) {
            _ if error.count == 0 || nested.is_some_and(|own| error.message.ends_with(&own)) => {}
            Some(earlier) => self.listed[earlier].count += 1,
            None if self.listed.len() < MOST_KEPT => self.listed.push(error),
            None => {}
        }
        text
    }
}
