//! Time: frames, ticks and timers.

#[allow(dead_code)]
mod format1;
mod frame;
mod graph;
mod order;
#[allow(dead_code, unused_imports)]
pub(crate) mod saved;
#[allow(dead_code)]
mod saved_ticking;
mod schedule;
mod settings;
#[allow(dead_code)]
mod timers;

pub(crate) use frame::Clock;
pub use frame::WorldTickExt;
pub(crate) use order::follow_attachment;
pub(crate) use schedule::{
    Schedule, TickSlot, clear_records, has_records, start, start_component, stop,
};
pub(crate) use settings::settings_changed;
pub use settings::{TickExt, TickGroup, TickSettings};
pub use timers::{TimerHandle, WorldTimerExt};
pub(crate) use timers::{Timers, remaining_life_span, set_life_span, start_life_span};
#[allow(unused_imports)]
pub(crate) use {
    format1::PathTicking, format1::PathTicking as SavedTicking, timers::PathTimers,
    timers::PathTimers as SavedTimers,
};
