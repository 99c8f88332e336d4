//! Telling when one file has changed, and when its writer has finished.

use std::fs;
use std::path::Path;
use std::time::{Duration, Instant, SystemTime};

use uclass_asset::tools::Checksum;

/// An editor saves in several steps, and the file between them is not the one that it means.
const SETTLING_TIME: Duration = Duration::from_millis(50);

/// How long a file that may be unfinished must stay as it is. No file system has a coarser clock, so
/// after that time any write changes the [`Stamp`].
const PATIENCE: Duration = Duration::from_secs(2);

/// What has been seen at one path.
pub(super) struct Tracker {
    stamp: Option<Stamp>,
    /// When that stamp was first seen.
    since: Instant,
    /// How long after that the file is read next.
    read_after: Option<Duration>,
    /// How many whole lines the last finished content had.
    lines: usize,
}

/// The content of a file whose writer has finished, or why it cannot be read.
pub(super) type Content = std::io::Result<Vec<u8>>;

impl Tracker {
    pub(super) fn new(path: &Path, now: Instant) -> Tracker {
        let read_after = Some(Duration::ZERO);
        Tracker { stamp: Stamp::of(path), since: now, read_after, lines: usize::MAX }
    }

    /// The file's content, if that may have changed and is finished. `in_use` is known to be finished.
    ///
    /// A file that is missing, blank or has lost lines may be half written, and is given more time.
    pub(super) fn poll(
        &mut self,
        path: &Path,
        now: Instant,
        in_use: Option<Checksum>,
        read: impl FnOnce() -> Content,
    ) -> Option<Content> {
        let stamp = Stamp::of(path);
        if stamp != self.stamp {
            *self = Tracker { stamp, since: now, read_after: Some(SETTLING_TIME), ..*self };
        }
        let waited = now.saturating_duration_since(self.since);
        if waited < self.read_after? {
            return None;
        }
        let content = read();
        if Stamp::of(path) != self.stamp {
            return None;
        }
        // A second write within one tick of the file system's clock can leave the same stamp.
        self.read_after = (waited < PATIENCE).then_some(PATIENCE);

        let bytes = content.as_deref().unwrap_or_default();
        let lines = bytes.iter().filter(|&&byte| byte == b'\n').count();
        let is_short = lines < self.lines || bytes.trim_ascii().is_empty();
        if is_short && waited < PATIENCE && in_use != Some(Checksum::of(bytes)) {
            return None;
        }
        self.lines = lines;
        Some(content)
    }
}

/// What changes when a file is written, or when its path comes to lead to another file.
#[derive(Clone, Copy, PartialEq)]
struct Stamp {
    length: u64,
    modified: Option<SystemTime>,
    created: Option<SystemTime>,
    /// The inode and when it changed, which tools that restore a file's times cannot set.
    #[cfg(unix)]
    inode: (u64, i64, i64),
}

impl Stamp {
    fn of(path: &Path) -> Option<Stamp> {
        #[cfg(unix)]
        use std::os::unix::fs::MetadataExt;

        let file = fs::metadata(path).ok()?;
        Some(Stamp {
            length: file.len(),
            modified: file.modified().ok(),
            created: file.created().ok(),
            #[cfg(unix)]
            inode: (file.ino(), file.ctime(), file.ctime_nsec()),
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const WHOLE: &str = "[A]\nX=10\nY=20\n";

    /// A tracked file that holds [`WHOLE`], under a clock that only the test moves.
    struct Fixture {
        file: tempfile::NamedTempFile,
        tracker: Tracker,
        now: Instant,
    }

    impl Fixture {
        fn new() -> Fixture {
            let (file, now) = (tempfile::NamedTempFile::new().unwrap(), Instant::now());
            fs::write(&file, WHOLE).unwrap();
            let mut fixture = Fixture { tracker: Tracker::new(file.path(), now), file, now };
            assert_eq!(fixture.after(Duration::ZERO).as_deref(), Some(WHOLE));
            fixture
        }

        fn write(&mut self, text: &str) {
            fs::write(&self.file, text).unwrap();
            assert_eq!(self.after(Duration::ZERO), None);
        }

        fn after(&mut self, time: Duration) -> Option<String> {
            self.now += time;
            let (path, in_use) = (self.file.path(), Some(Checksum::of(WHOLE.as_bytes())));
            let content = self.tracker.poll(path, self.now, in_use, || fs::read(path))?;
            Some(String::from_utf8(content.unwrap()).unwrap())
        }
    }

    #[test]
    fn a_file_that_is_written_in_steps_counts_only_when_it_is_whole() {
        let (mut fixture, new) = (Fixture::new(), "[A]\nX=3\nY=45\n");
        for length in 0..new.len() {
            fixture.write(&new[..length]);
            assert_eq!(fixture.after(PATIENCE / 2), None, "{length}");
        }
        fixture.write(new);
        assert_eq!(fixture.after(SETTLING_TIME).as_deref(), Some(new));
    }

    #[test]
    fn a_file_that_stays_short_or_empty_counts_in_the_end() {
        let mut fixture = Fixture::new();
        for text in ["[A]\nX=10\n", ""] {
            fixture.write(text);
            assert_eq!(fixture.after(SETTLING_TIME), None);
            assert_eq!(fixture.after(PATIENCE).as_deref(), Some(text));
        }
    }

    #[test]
    fn a_write_that_leaves_the_same_stamp_is_found_and_then_the_file_is_left_alone() {
        let (mut fixture, new) = (Fixture::new(), "[A]\nX=11\nY=20\n");
        fs::write(&fixture.file, new).unwrap();
        fixture.tracker.stamp = Stamp::of(fixture.file.path());
        assert_eq!(fixture.after(PATIENCE).as_deref(), Some(new));
        assert_eq!(fixture.after(PATIENCE), None);
    }
}
