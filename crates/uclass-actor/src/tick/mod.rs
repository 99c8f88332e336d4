//! Time: frames, ticks and timers.

mod commands;
mod entries;
mod format1;
mod frame;
mod graph;
mod list;
mod order;
mod parallel;
mod profile;
mod rehook;
pub(crate) mod saved;
mod saved_ticking;
mod schedule;
mod settings;
mod timers;

pub use commands::TickCommands;
pub(crate) use format1::PathTicking;
pub(crate) use frame::Clock;
pub use frame::WorldTickExt;
pub(crate) use list::Ticks;
pub(crate) use order::follow_attachment;
pub use parallel::ParallelTick;
pub use profile::FrameTimes;
pub(crate) use schedule::{
    Schedule, TickSlot, clear_records, has_records, start, start_component, stop,
};
pub(crate) use settings::settings_changed;
pub use settings::{TickExt, TickGroup, TickSettings};
pub(crate) use timers::{
    Key as TimerKey, NEVER, PathTimers, Site, TaskTimer, Timers, checked_arguments, redirect_value,
    remaining_life_span, set_life_span, set_task_timer, start_life_span, tasks_of, to_values,
};
pub use timers::{TimerHandle, WorldTimerExt};
