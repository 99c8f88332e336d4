//! Timers as save games of format 1 hold them, by their objects' paths.

use std::collections::BTreeMap;

use uclass_core::{Name, Obj, Property};

use super::saved::{ObjectTimers, Progress, SavedAction, SavedTimer, SavedTimers, Site};

#[derive(Property, Clone, Debug, Default, PartialEq)]
pub(crate) struct PathTimers {
    horizon: f64,
    /// In the order in which they were set.
    running: Vec<PathTimer>,
    last_numbers: BTreeMap<String, u64>,
}

#[derive(Property, Clone, Debug, Default, PartialEq)]
struct PathTimer {
    object: String,
    number: u64,
    deadline: f64,
    seconds: f32,
    repeats: bool,
    action: PathAction,
}

#[derive(Property, Clone, Debug, Default, PartialEq)]
enum PathAction {
    /// Only its times are known. They go to the same timer if a hook sets that again.
    #[default]
    Closure,
    Destroy,
    Function(String),
}

impl PathTimers {
    /// `find` gives the object at a path, or null. `time` is the saved world's.
    pub(crate) fn to_saved(&self, find: &dyn Fn(&str) -> Obj, time: f64) -> SavedTimers {
        let mut by_path = BTreeMap::<&str, ObjectTimers>::new();
        for (path, &last_number) in &self.last_numbers {
            by_path.entry(path).or_default().last_number = last_number;
        }
        for (turn, timer) in (0..).zip(&self.running) {
            let &PathTimer { number, deadline, seconds, repeats, .. } = timer;
            let action = match &timer.action {
                PathAction::Closure => {
                    SavedAction::Closure { site: Site::default(), expendable: false }
                }
                PathAction::Destroy => SavedAction::Destroy,
                PathAction::Function(name) => {
                    SavedAction::Function { name: Name::new(name), arguments: Vec::new() }
                }
            };
            let progress = Progress::Running { deadline, turn };
            let saved =
                SavedTimer { number, action, seconds, repeats, progress, ..SavedTimer::default() };
            by_path.entry(&timer.object).or_default().timers.push(saved);
        }
        let objects = by_path.into_iter().map(|(path, mut saved)| {
            saved.timers.sort_by_key(|timer| timer.number);
            ObjectTimers { object: find(path).downgrade(), ..saved }
        });
        let next_turn = self.running.len() as u64;
        SavedTimers { time, horizon: self.horizon, next_turn, objects: objects.collect() }
    }
}
