//! The two streams. Styles reach only a terminal, and not under `NO_COLOR`.

use std::fmt::Display;
use std::io::{self, BufWriter, Stdout, Write};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use anstream::AutoStream;
use anstyle::{AnsiColor, Style};
use uclass::Diagnostic;

use crate::progress;
use crate::shown::shown;

pub(crate) const NAME: Style = Style::new().bold();
pub(crate) const CLASS: Style = AnsiColor::Cyan.on_default();
pub(crate) const ASIDE: Style = Style::new().dimmed();
pub(crate) const ADDED: Style = AnsiColor::Green.on_default();
pub(crate) const REMOVED: Style = AnsiColor::Red.on_default();
pub(crate) const ERROR: Style = AnsiColor::Red.on_default().bold();
const WARNING: Style = AnsiColor::Yellow.on_default().bold();

/// How many warnings about one file any command but `check` shows.
const MOST_WARNINGS: usize = 10;

/// Standard output. After a failed write it discards the rest, so that a command still comes to its
/// verdict when the reader of a pipe has left.
#[derive(Clone)]
pub(crate) struct Output(Arc<Mutex<State>>);

struct State {
    stream: BufWriter<AutoStream<Stdout>>,
    error: Option<io::Error>,
}

impl Output {
    pub(crate) fn new() -> Self {
        let stream = BufWriter::new(anstream::stdout());
        Output(Arc::new(Mutex::new(State { stream, error: None })))
    }

    pub(crate) fn line(&self, line: impl Display) {
        self.write(|stream| writeln!(stream, "{line}"));
    }

    pub(crate) fn write(&self, write: impl FnOnce(&mut dyn Write) -> io::Result<()>) {
        let state = &mut *self.state();
        if state.error.is_none() {
            state.error = write(&mut state.stream).err();
        }
    }

    pub(crate) fn flush(&self) {
        self.write(|stream| stream.flush());
    }

    pub(crate) fn is_closed(&self) -> bool {
        self.state().error.is_some()
    }

    pub(crate) fn finish(&self) -> Result<(), String> {
        self.flush();
        match &self.state().error {
            Some(error) if error.kind() != io::ErrorKind::BrokenPipe => {
                Err(format!("cannot write the output: {error}"))
            }
            _ => Ok(()),
        }
    }

    fn state(&self) -> MutexGuard<'_, State> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

/// A line on standard error.
pub(crate) fn note(line: impl Display) {
    let line = format!("{line}\n");
    // With the stream gone, there is nowhere left to say so.
    _ = progress::interrupt(|| anstream::stderr().write_all(line.as_bytes()));
}

pub(crate) fn warn(message: impl Display) {
    note(format_args!("{WARNING}warning{WARNING:#}: {}", shown(message)));
}

/// One line for all that a load left unknown, of which an imported level has a great deal.
pub(crate) fn warn_briefly(warnings: &[Diagnostic]) {
    let [first, rest @ ..] = warnings else { return };
    let line = first.position().map(|(line, _)| format!(":{line}")).unwrap_or_default();
    let more = match rest.len() {
        0 => String::new(),
        more => format!(" (and {more} more, which `check` lists)"),
    };
    warn(format_args!("{}{line}: {}{more}", first.file(), first.message()));
}

/// Shows the first few.
pub(crate) fn warn_of(warnings: &[Diagnostic]) {
    warnings.iter().take(MOST_WARNINGS).for_each(|warning| note(format_args!("{warning:#}\n")));
    if let Some(more @ 1..) = warnings.len().checked_sub(MOST_WARNINGS) {
        warn(format_args!("and {more} more, which `check` lists"));
    }
}
