//! Where a frame's time goes: spans for a profiler, and times by class on request.

use std::fmt;
use std::time::{Duration, Instant};

use uclass_core::{Class, IsA, Obj, Object, Objects};

use super::entries::Entries;
use crate::World;
use crate::lifecycle::HookRunner;
use crate::world::{world_state, world_state_mut};

/// Enters a span until the end of the scope. Its fields are worked out only if someone listens.
macro_rules! profile_scope {
    ($($span:tt)*) => {
        let _span = tracing::trace_span!(target: "uclass::profile", $($span)*).entered();
    };
}
pub(super) use profile_scope;

/// How long the parts of one frame have taken. It displays as a table.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct FrameTimes {
    /// The whole frame, without the host's work between its groups.
    pub total: Duration,
    /// The ticks of each native class, the slowest first. They include its data-defined subclasses.
    pub classes: Vec<(Class, Duration)>,
    /// Timers and tasks.
    pub timers: Duration,
    /// Streaming, and the saves and restores that were requested.
    pub streaming: Duration,
    /// The collector's share.
    pub collection: Duration,
}

impl FrameTimes {
    /// The time in the ticks of class `T`, which is zero if none has ticked.
    pub fn of<T: IsA<Object>>(&self) -> Duration {
        let own = self.classes.iter().find(|(class, _)| *class == Class::of::<T>());
        own.map_or(Duration::ZERO, |&(_, time)| time)
    }

    fn add(&mut self, part: Part, time: Duration) {
        match part {
            Part::Frame => self.total += time,
            Part::Timers => self.timers += time,
            Part::Streaming => self.streaming += time,
            Part::Collection => self.collection += time,
            Part::Class(class) => match self.classes.iter_mut().find(|(own, _)| *own == class) {
                Some((_, sum)) => *sum += time,
                None => self.classes.push((class, time)),
            },
        }
    }
}

impl fmt::Display for FrameTimes {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut row = |name: &dyn fmt::Display, time: Duration| {
            writeln!(f, "{:9.3} ms  {name}", time.as_secs_f64() * 1e3)
        };
        row(&"(frame)", self.total)?;
        self.classes.iter().try_for_each(|(class, time)| row(class, *time))?;
        row(&"(timers and tasks)", self.timers)?;
        row(&"(streaming)", self.streaming)?;
        row(&"(collection)", self.collection)
    }
}

/// What a world has while its frames are timed.
#[derive(Default)]
pub(super) struct Stopwatch {
    /// `None` between frames, and in the one in which timing was switched on.
    pub(super) current: Option<FrameTimes>,
    pub(super) last: Option<FrameTimes>,
}

impl Stopwatch {
    pub(super) fn end_frame(&mut self) {
        if let Some(mut times) = self.current.take() {
            times.classes.sort_by_key(|&(_, time)| std::cmp::Reverse(time));
            self.last = Some(times);
        }
    }
}

#[derive(Clone, Copy)]
pub(super) enum Part {
    Frame,
    Class(Class),
    Timers,
    Streaming,
    Collection,
}

impl HookRunner<'_> {
    /// Runs `work`, and adds its time to `part` of the frame if there is one.
    #[inline]
    pub(super) fn timed(
        &mut self,
        world: Obj<World>,
        part: Option<Part>,
        work: impl FnOnce(&mut Self),
    ) {
        let lap = part.map(|part| (part, Instant::now()));
        work(self);
        if let Some((part, start)) = lap {
            add_time(self.objects, world, part, start.elapsed());
        }
    }
}

pub(super) fn is_timed(objects: &Objects, world: Obj<World>) -> bool {
    world_state(objects, world).is_some_and(|state| state.clock.stopwatch.is_some())
}

#[cold]
pub(super) fn add_time(
    objects: &mut Objects,
    world: Obj<World>,
    part: Part,
    time: Duration,
) -> Option<()> {
    world_state_mut(objects, world)?.clock.stopwatch.as_mut()?.current.as_mut()?.add(part, time);
    Some(())
}

/// The native class of a list's objects.
#[cold]
pub(super) fn class_of(objects: &Objects, entries: &Entries) -> Class {
    let own = entries.tickers().find_map(|ticker| objects.class_info_of(ticker));
    let mut bases = std::iter::successors(own, |class| objects.class_info(class.parent()?));
    bases.find(|class| class.is_native()).map_or(Class::null(), |class| class.class())
}
