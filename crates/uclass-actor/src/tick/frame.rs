//! Running a frame: the world's clock, and the loop over each group's lists of what ticks.

use std::time::Instant;

use uclass_core::{Context, Obj, Objects};

use super::list::Ticks;
use super::profile::{FrameTimes, Part, Stopwatch, add_time, class_of, is_timed, profile_scope};
use super::schedule::thaw;
use crate::error::check_time;
use crate::handles::HandleOf;
use crate::lifecycle::{HookRunner, Stage};
use crate::privileged::hooks::check_depth;
use crate::spatial::{self, Moment};
use crate::world::{check_open, world_state, world_state_mut};
use crate::{TickGroup, World, WorldError};

#[derive(Default)]
pub(crate) struct Clock {
    pub(crate) time: f64,
    pub(crate) is_paused: bool,
    /// How many frames have begun.
    pub(crate) frames: u64,
    frame: Option<Frame>,
    /// A group's ticks or the timers are running.
    is_running: bool,
    pub(super) stopwatch: Option<Box<Stopwatch>>,
}

impl Clock {
    pub(crate) fn is_in_frame(&self) -> bool {
        self.frame.is_some()
    }
}

#[derive(Clone, Copy)]
struct Frame {
    delta: f32,
    is_paused: bool,
    is_playing: bool,
    is_timed: bool,
    next: TickGroup,
}

impl Frame {
    /// `part`, if the frame is timed.
    fn part(self, part: Part) -> Option<Part> {
        self.is_timed.then_some(part)
    }
}

/// How early a deadline may count as met. Without it, three frames of 0.1 s would not be 0.3 s.
#[inline]
pub(super) fn slack(delta: f32) -> f64 {
    f64::from(delta) / 1024.0
}

/// The methods of a world's handle that run its frames.
pub trait WorldTickExt: HandleOf<World> {
    /// Runs a whole frame of `delta` seconds, and then the store's collection policy.
    ///
    /// It returns `false`, and logs why, where [`begin_frame`](Self::begin_frame) fails.
    ///
    /// # Panics
    /// If a hook or a timer does, once the frame is finished.
    fn tick(self, cx: &mut (impl Context + ?Sized), delta: f32) -> bool {
        profile_scope!("frame");
        let world = self.base_handle();
        let result = HookRunner::run(cx.objects_mut(), |runner| {
            runner.begin_frame(world, delta)?;
            runner.run_groups(world, TickGroup::PostUpdateWork);
            Ok::<_, WorldError>(())
        });
        result.inspect_err(|error| HookRunner::warn("tick", error)).is_ok()
    }

    /// Starts a frame whose groups the host runs with [`tick_group`](Self::tick_group), after
    /// finishing any frame that is still open. The clock advances if the world is playing and not
    /// paused.
    ///
    /// # Errors
    /// If the world is stale or ending, one of its hooks or timers is running, hooks are nested too
    /// deep, or `delta` is negative or not finite.
    fn begin_frame(self, cx: &mut (impl Context + ?Sized), delta: f32) -> Result<(), WorldError> {
        profile_scope!("frame");
        HookRunner::run(cx.objects_mut(), |runner| runner.begin_frame(self.base_handle(), delta))
    }

    /// Runs `group`, after any earlier ones that this frame has not run. The last group ends the
    /// frame.
    ///
    /// # Errors
    /// If no frame has begun or this frame has run the group, and in the states in which
    /// [`begin_frame`](Self::begin_frame) fails.
    ///
    /// # Panics
    /// If a hook or a timer does, once the other ticks and timers have run.
    fn tick_group(
        self,
        cx: &mut (impl Context + ?Sized),
        group: TickGroup,
    ) -> Result<(), WorldError> {
        let (objects, world) = (cx.objects_mut(), self.base_handle());
        let reason = match check_idle(objects, world)? {
            None => "no frame has begun",
            Some(frame) if group < frame.next => "this frame has run that group already",
            Some(_) => {
                profile_scope!("frame");
                HookRunner::run(objects, |runner| runner.run_groups(world, group));
                return Ok(());
            }
        };
        Err(WorldError::refused(objects, "tick", world, reason))
    }

    /// The seconds that the world has played, without its pauses.
    #[doc(alias = "GetTimeSeconds")]
    fn time(self, cx: &(impl Context + ?Sized)) -> f64 {
        world_state(cx.objects(), self.base_handle()).map_or(0.0, |state| state.clock.time)
    }

    /// Whether the world is paused.
    fn is_paused(self, cx: &(impl Context + ?Sized)) -> bool {
        world_state(cx.objects(), self.base_handle()).is_some_and(|state| state.clock.is_paused)
    }

    /// From the next frame on, stops or restarts the clock, timers, life spans and all ticks that
    /// are not [`while_paused`](crate::TickSettings::while_paused).
    ///
    /// # Errors
    /// If the world is stale or ending.
    fn set_paused(self, cx: &mut (impl Context + ?Sized), paused: bool) -> Result<(), WorldError> {
        check_open(cx.objects(), self.base_handle())?;
        if let Some(state) = world_state_mut(cx.objects_mut(), self.base_handle()) {
            state.clock.is_paused = paused;
        }
        Ok(())
    }

    /// From the next frame on, measures the [times](Self::frame_times) of each, or stops doing so.
    ///
    /// # Errors
    /// If the world is stale or ending.
    #[doc(alias("profile", "stat"))]
    fn set_frames_timed(
        self,
        cx: &mut (impl Context + ?Sized),
        timed: bool,
    ) -> Result<(), WorldError> {
        check_open(cx.objects(), self.base_handle())?;
        if let Some(state) = world_state_mut(cx.objects_mut(), self.base_handle()) {
            let stopwatch = &mut state.clock.stopwatch;
            let has_clock = !cfg!(all(target_family = "wasm", target_os = "unknown"));
            *stopwatch = (timed && has_clock).then(|| stopwatch.take().unwrap_or_default());
        }
        Ok(())
    }

    /// The times of the last whole frame, while frames are [timed](Self::set_frames_timed). The web has
    /// no clock, and so never any.
    fn frame_times(self, cx: &(impl Context + ?Sized)) -> Option<&FrameTimes> {
        world_state(cx.objects(), self.base_handle())?.clock.stopwatch.as_ref()?.last.as_ref()
    }
}

impl WorldTickExt for Obj<World> {}

/// The open frame, if any, of a world in which no hook is running.
fn check_idle(objects: &Objects, world: Obj<World>) -> Result<Option<Frame>, WorldError> {
    check_depth()?;
    let state = check_open(objects, world)?;
    if state.clock.is_running || state.holds > 0 {
        return Err(WorldError::refused(objects, "tick", world, "one of its hooks is running"));
    }
    Ok(state.clock.frame)
}

impl HookRunner<'_> {
    fn begin_frame(&mut self, world: Obj<World>, delta: f32) -> Result<(), WorldError> {
        check_time("a frame's delta", delta)?;
        if check_idle(self.objects, world)?.is_some() {
            self.run_groups(world, TickGroup::PostUpdateWork);
        }
        let start = is_timed(self.objects, world).then(Instant::now);
        self.run_waiting(world);
        self.frame_begins(world);
        self.resume_tasks(world);
        check_idle(self.objects, world)?;
        super::rehook::follow_classes(self.objects, world);
        super::order::settle(self.objects, world);
        if let Some(state) = world_state_mut(self.objects, world) {
            let (is_paused, is_playing) = (state.clock.is_paused, state.stage == Stage::Begun);
            if is_playing && !is_paused {
                state.clock.time += f64::from(delta);
            }
            let stopwatch = state.clock.stopwatch.as_mut();
            let is_timed =
                stopwatch.map(|watch| watch.current.insert(FrameTimes::default())).is_some();
            state.clock.frame =
                Some(Frame { delta, is_paused, is_playing, is_timed, next: TickGroup::ALL[0] });
            state.clock.frames += 1;
            state.schedule.freeze();
        }
        if let Some(start) = start {
            add_time(self.objects, world, Part::Frame, start.elapsed());
        }
        Ok(())
    }

    /// Runs the open frame's remaining groups up to `last`.
    fn run_groups(&mut self, world: Obj<World>, last: TickGroup) {
        let Some(state) = world_state_mut(self.objects, world) else { return };
        let Some(frame) = state.clock.frame else { return };
        state.clock.is_running = true;
        self.timed(world, frame.part(Part::Frame), |runner| runner.run_stretch(world, frame, last));
        if frame.is_timed
            && last == TickGroup::PostUpdateWork
            && let Some(state) = world_state_mut(self.objects, world)
            && let Some(stopwatch) = &mut state.clock.stopwatch
        {
            stopwatch.end_frame();
        }
    }

    fn run_stretch(&mut self, world: Obj<World>, frame: Frame, last: TickGroup) {
        for group in TickGroup::ALL.into_iter().filter(|group| (frame.next..=last).contains(group))
        {
            if group == TickGroup::PostUpdateWork && frame.is_playing && !frame.is_paused {
                profile_scope!("timers");
                self.timed(world, frame.part(Part::Timers), |runner| {
                    runner.fire_timers(world, slack(frame.delta));
                    runner.check_tasks(world, frame.delta);
                });
            }
            self.run_group(world, group, frame);
        }
        let next = TickGroup::ALL.into_iter().find(|&group| group > last);
        if let Some(state) = world_state_mut(self.objects, world) {
            state.clock.is_running = false;
            state.clock.frame = next.map(|next| Frame { next, ..frame });
        }
        if next.is_none() {
            thaw(self.objects, world);
            self.destroy_abandoned_spawns(world);
            self.timed(world, frame.part(Part::Streaming), |runner| runner.frame_ends(world));
            self.resume_tasks(world);
            spatial::keep_up(self.objects, world, Moment::FrameEnd);
            self.timed(world, frame.part(Part::Collection), |runner| {
                runner.call(|objects| objects.run_gc_policy(frame.delta));
            });
        }
    }

    fn run_group(&mut self, world: Obj<World>, group: TickGroup, frame: Frame) {
        profile_scope!("group", ?group);
        let mut previous = None;
        while let Some(state) = world_state(self.objects, world)
            && let Some((key, (hook, tick_loop), entries)) =
                state.schedule.next_list(group, previous)
        {
            previous = Some(key);
            profile_scope!("class", class = %class_of(self.objects, &entries));
            let part = frame.is_timed.then(|| Part::Class(class_of(self.objects, &entries)));
            self.timed(world, part, |runner| {
                let Frame { delta, is_paused, .. } = frame;
                let is_traced = tracing::enabled!(target: "uclass::tick", tracing::Level::TRACE);
                let mut ticks = Ticks {
                    entries: &entries,
                    next: 0,
                    end: 0,
                    hook,
                    world,
                    delta,
                    is_paused,
                    is_traced,
                };
                // A panic leaves the entries behind its own.
                while ticks.next < entries.len() {
                    let left = entries.len() - ticks.next;
                    ticks.end =
                        ticks.next + spatial::stretch(runner.objects, world, ticks.next, left);
                    runner.call(|objects| match tick_loop {
                        Some(tick_loop) => tick_loop(objects, &mut ticks),
                        None => ticks.run_by_pointer(objects),
                    });
                }
            });
        }
    }
}
