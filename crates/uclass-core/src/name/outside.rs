//! Names whose text comes from files and other input: how much of it the process keeps, and taking
//! back that of input which is refused.

use std::cell::Cell;
use std::num::NonZeroU64;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicU64, AtomicUsize};

use super::{Name, Stem, split};

/// About what the table takes for a text besides its bytes.
const OVERHEAD_BYTES: usize = 128;

static LIMIT: AtomicUsize = AtomicUsize::new(256 << 20);
static KEPT: AtomicUsize = AtomicUsize::new(0);

/// Stands for one [`TentativeNames`].
pub(super) type Holder = NonZeroU64;

thread_local! {
    static HOLDER: Cell<Option<Holder>> = const { Cell::new(None) };
}

/// The one whose [`TentativeNames::during`] this thread is in.
#[inline]
pub(super) fn holder() -> Option<Holder> {
    HOLDER.get()
}

/// Counts a text that is about to be kept against the limit.
pub(crate) fn charge(text: &str) -> Result<(), String> {
    let limit = LIMIT.load(Relaxed);
    let add =
        |kept: usize| kept.checked_add(text.len() + OVERHEAD_BYTES).filter(|&sum| sum <= limit);
    KEPT.fetch_update(Relaxed, Relaxed, add).map(drop).map_err(|_| {
        format!(
            "it is a new name, and the process keeps at most {limit} bytes of names from outside: hold \
             such text in a `String`, or call `Name::set_outside_limit`"
        )
    })
}

pub(super) fn refund(text: &str) {
    KEPT.fetch_sub(text.len() + OVERHEAD_BYTES, Relaxed);
}

impl Name {
    /// Sets how much text from outside the process may keep as names, which at first is 256 MiB.
    ///
    /// That is the text which becomes a `Name` through reflection, as from files, config, serde and
    /// `set_value`, and the names of data-defined classes. Each text counts once, with 128 bytes more
    /// than its length. Past the limit a new name is an error, and the known ones still load.
    ///
    /// ```
    /// # use uclass_core::{Value, prelude::*};
    /// #[derive(UClass, Default)]
    /// struct Guest { badge: Name }
    ///
    /// let mut objects = Objects::new();
    /// let guest = objects.create::<Guest>();
    /// let mut set = |text: &str| objects.set_value(guest, "badge", &Value::Text(text.into()));
    /// Name::set_outside_limit(200);
    /// set("Gold")?;
    /// assert!(set("Silver").unwrap_err().to_string().contains("at most 200 bytes"));
    /// set("Gold_2")?;
    /// # Ok::<(), uclass_core::Error>(())
    /// ```
    pub fn set_outside_limit(bytes: usize) {
        LIMIT.store(bytes, Relaxed);
    }

    pub(crate) fn from_outside(text: &str) -> Result<Name, String> {
        let (stem, suffix) = split(text);
        Ok(Name { stem: Stem::from_outside(stem)?, suffix })
    }
}

/// Holds the new [`Name`]s that a reader writes through views, so that input which is refused leaves
/// none behind. Dropping it keeps them for good.
///
/// ```
/// # use uclass_core::{Name, TypeInfo, extend::{OwnedValue, Scalar, TentativeNames}};
/// let names = TentativeNames::default();
/// let read = || OwnedValue::build(TypeInfo::of::<Name>(), |name| name.set(Scalar::Text("Spam")));
/// assert!(names.during(read).is_ok() && Name::is_known("Spam"));
/// names.take_back();
/// assert!(!Name::is_known("Spam"));
/// ```
#[derive(Debug)]
pub struct TentativeNames(Holder);

impl TentativeNames {
    /// Runs `read`, and holds the names that this thread makes from text through views meanwhile.
    /// `read` must write only values that go when the input is refused, so it should run no hook.
    #[inline]
    pub fn during<R>(&self, read: impl FnOnce() -> R) -> R {
        let _restore = scopeguard::guard(HOLDER.replace(Some(self.0)), |outer| HOLDER.set(outer));
        read()
    }

    /// Frees the names that it holds so far, except those whose text has been read outside
    /// [`during`](Self::during). A copy of one that is left is spelt `(forgotten)`, and equals no other name.
    pub fn take_back(&self) {
        Stem::settle(self.0, false);
    }
}

impl Default for TentativeNames {
    fn default() -> Self {
        static COUNT: AtomicU64 = AtomicU64::new(0);
        TentativeNames(Holder::MIN.saturating_add(COUNT.fetch_add(1, Relaxed)))
    }
}

impl Drop for TentativeNames {
    fn drop(&mut self) {
        Stem::settle(self.0, true);
    }
}
