//! Reading and parsing the files of a load on another thread.

use std::cell::RefCell;
use std::io;
use std::sync::mpsc::{Receiver, Sender, TryRecvError, channel};
use std::sync::{Arc, Mutex, PoisonError};

use uclass_core::Objects;

use super::gather::gather;
use super::options::{Content, Request};
use crate::absent::Absent;
use crate::hash::HashSet;
use crate::moves::Moves;
use crate::paths::{self, Format};
use crate::registry::Registry;
use crate::{FileError, FileSource, redirects};

/// How many bytes of a binary file a thread is expected to read and check in a frame.
const BYTES_PER_FRAME: usize = 1 << 20;

/// How many times as long text takes.
const TEXT_COST: usize = 16;

pub(super) struct Reader {
    /// The lock is only there to make the reader `Sync`.
    reports: Mutex<Receiver<Report>>,
    /// What the frames so far allow for, less the cost of the files so far. `None` before the first.
    credit: Option<isize>,
    outcome: Option<Result<Read, FileError>>,
    path: String,
}

/// A request with its files.
pub(super) struct Read {
    pub(super) request: Request,
    /// The files that it needs, and that were left out because they were loaded.
    pub(super) skipped: Vec<String>,
}

enum Report {
    /// A file has been fetched, which costs this much to parse.
    Fetched(usize),
    Done(Box<Result<Read, FileError>>),
}

impl Reader {
    /// Where there are no threads, it reads the files now.
    pub(super) fn start(objects: &Objects, mut request: Request) -> Reader {
        let (registry, (sender, reports)) = (Registry::of(objects), channel());
        let loaded: HashSet<_> = registry
            .records()
            .filter(|record| registry.whole_record(objects, &record.path).is_some())
            .map(|record| &*record.path)
            .chain(Absent::files_apart(objects).filter(|path| {
                request.leaves_files_apart() && Absent::can_stay_unread(objects, path)
            }))
            .map(paths::identity)
            .collect();
        let source = Reporting { source: redirects::source(objects), sender };
        request.moves = Moves::of_loaded_files(objects);
        let path = request.path.to_string_lossy().into_owned();
        run_aside(move || {
            let (skipped, policy) = (RefCell::new(Vec::new()), request.policy());
            let is_loaded = |path: &str| {
                let is_loaded = loaded.contains(&paths::identity(path));
                skipped.borrow_mut().extend(is_loaded.then(|| path.to_owned()));
                is_loaded
            };
            let read = gather(&mut request, &source, &is_loaded, &policy).map(|files| {
                request.content = Content::Read(files);
                Read { request, skipped: skipped.take() }
            });
            // Nobody listens to a load that has been cancelled.
            _ = source.sender.send(Report::Done(Box::new(read)));
        });
        Reader { reports: reports.into(), credit: None, outcome: None, path }
    }

    /// Whether the thread is done.
    pub(super) fn poll(&mut self) -> bool {
        while self.outcome.is_none() && self.receive(false) {}
        self.outcome.is_some()
    }

    /// Counts a frame, and tells whether the frames so far are enough for files of that size. It
    /// waits for a thread that is behind, so the answers do not depend on the thread's speed.
    pub(super) fn count_frame(&mut self) -> bool {
        self.credit = Some(self.credit.map_or(0, |left| left.saturating_add(BYTES_PER_FRAME as _)));
        while self.outcome.is_none() && self.credit > Some(0) {
            self.receive(true);
        }
        self.outcome.is_some()
    }

    pub(super) fn wait(mut self) -> Result<Read, FileError> {
        loop {
            match self.outcome {
                Some(outcome) => return outcome,
                None => _ = self.receive(true),
            }
        }
    }

    /// Takes the next report, and tells whether there was one.
    fn receive(&mut self, waits: bool) -> bool {
        let reports = self.reports.get_mut().unwrap_or_else(PoisonError::into_inner);
        match if waits { reports.recv().map_err(Into::into) } else { reports.try_recv() } {
            Ok(Report::Fetched(cost)) => {
                self.credit = Some(self.credit.unwrap_or(0).saturating_sub_unsigned(cost));
            }
            Ok(Report::Done(outcome)) => self.outcome = Some(*outcome),
            Err(TryRecvError::Empty) => return false,
            Err(TryRecvError::Disconnected) => {
                self.outcome = Some(Err(FileError::about(&self.path, "the file source panicked")));
            }
        }
        true
    }
}

/// Runs `work` on a thread of its own, or if none can be started, here.
fn run_aside<F: FnOnce() + Send + 'static>(work: F) {
    let (sender, receiver) = channel::<F>();
    let thread = std::thread::Builder::new().name("uclass reader".into());
    // A thread that does not start drops the receiver, and then the work comes back.
    drop(thread.spawn(move || receiver.recv().map(|work| work())));
    if let Err(unsent) = sender.send(work) {
        unsent.0();
    }
}

/// A source that reports the cost of each file that is read from it.
struct Reporting {
    source: Arc<dyn FileSource>,
    sender: Sender<Report>,
}

impl FileSource for Reporting {
    fn read(&self, path: &str) -> io::Result<Vec<u8>> {
        let bytes = self.source.read(path)?;
        let factor = if Format::of(path) == Ok(Format::Text) { TEXT_COST } else { 1 };
        let sent = self.sender.send(Report::Fetched(bytes.len().saturating_mul(factor)));
        sent.map(|()| bytes).map_err(|_| io::ErrorKind::Interrupted.into())
    }

    fn disk_path(&self, path: &str) -> Option<std::path::PathBuf> {
        self.source.disk_path(path)
    }

    fn canonical(&self, path: &str) -> String {
        self.source.canonical(path)
    }

    fn may_be_named(&self, path: &str) -> bool {
        self.source.may_be_named(path)
    }

    fn admit(&self, path: &str) {
        self.source.admit(path);
    }
}
