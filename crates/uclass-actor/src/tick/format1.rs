//! What ticks when, as save games of format 1 hold it, by the objects' paths.

use std::collections::BTreeMap;

use indexmap::IndexSet;
use uclass_core::{Obj, Property};

use super::TickSettings;
use super::saved_ticking::{Prerequisite, SavedTicker, SavedTicking};

#[derive(Property, Clone, Debug, Default, PartialEq)]
pub(crate) struct PathTicking {
    /// The native classes that have ticked, in their turns.
    classes: Vec<String>,
    order: Vec<String>,
    /// The seconds since the last tick, for those that count them.
    waited: BTreeMap<String, f64>,
    /// The settings that were changed at run time.
    settings: BTreeMap<String, TickSettings>,
    /// For each prerequisite, what ticks after it.
    followers: BTreeMap<String, Vec<String>>,
}

impl PathTicking {
    /// `find` gives the object at a path, or null.
    pub(crate) fn to_saved(&self, find: &dyn Fn(&str) -> Obj) -> SavedTicking {
        let weak = |path: &String| find(path).downgrade();
        let paths: IndexSet<_> = self.waited.keys().chain(self.settings.keys()).collect();
        let tickers = paths.into_iter().map(|path| SavedTicker {
            object: weak(path),
            waited: self.waited.get(path).copied().unwrap_or_default(),
            settings: self.settings.get(path).copied(),
        });
        let prerequisites = self.followers.iter().flat_map(|(earlier, later)| {
            later.iter().map(|later| Prerequisite { later: weak(later), earlier: weak(earlier) })
        });
        SavedTicking {
            classes: self.classes.clone(),
            runs: self.order.iter().map(weak).collect(),
            tickers: tickers.collect(),
            prerequisites: prerequisites.collect(),
            waiting: Vec::new(),
        }
    }
}
