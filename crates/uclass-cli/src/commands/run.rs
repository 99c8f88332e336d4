//! `uclass run`

use std::path::PathBuf;
use std::sync::atomic::{AtomicU64, Ordering};

use uclass::prelude::*;
use uclass::{FileError, UnknownData};

use crate::output::NAME;
use crate::shown::{count, shown};
use crate::trace::Printer;
use crate::{Failure, Output, Stores, progress, scripts, source};

/// Play a level without a window
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  uclass run harbour.toml --frames 600
  uclass run harbour.t3d --frames 2 --trace")]
pub(crate) struct Run {
    /// The level: .toml, .ucb or .t3d
    level: PathBuf,
    /// How many frames to run
    #[arg(long, value_name = "N", default_value_t = 60)]
    frames: u64,
    /// The length of a frame
    #[arg(long, value_name = "SECONDS", default_value_t = 1.0 / 60.0, value_parser = seconds)]
    delta: f32,
    /// Print each hook that runs or is skipped, and what the hooks log
    #[arg(long)]
    trace: bool,
}

fn seconds(text: &str) -> Result<f32, &'static str> {
    let seconds = text.parse().ok().filter(|seconds: &f32| seconds.is_finite() && *seconds >= 0.0);
    seconds.ok_or("expected a number of seconds, such as 0.02")
}

impl Run {
    pub(super) fn run(self, stores: &Stores<'_>, output: &Output) -> Result<(), Failure> {
        let objects = &mut *stores.make()?;
        let root = source::read(objects, &self.level)?.load_and_warn(objects)?;
        stores.warn_of_config(&objects.config_report());
        let refuse = |reason: String| FileError::about(&self.level.to_string_lossy(), reason);
        let level = root.handle().cast::<Level>(objects);
        let level = level.ok_or_else(|| refuse("the file's root is no level".into()))?;
        let actors = level.level_actors::<Actor>(objects);
        let total = actors.len();
        let placeholders = actors.filter(|&actor| {
            UnknownData::of(objects, actor)
                .is_some_and(|holder| objects[holder].placeholder_for().is_some())
        });
        let placeholders = count(placeholders.count(), "placeholder");

        let played = match self.trace {
            true => tracing::subscriber::with_default(Printer::everything(output), || {
                self.play(objects, level, output, &AtomicU64::new(0))
            }),
            false => progress::counting("Playing", self.frames, |done| {
                self.play(objects, level, output, done)
            }),
        };
        let left = played.map_err(|error| refuse(error.to_string()))?;
        output.line(format_args!(
            "{}: played {} ({:.2} s) with {} ({placeholders}); {left} left at the end",
            shown(self.level.display()),
            count(self.frames as usize, "frame"),
            self.frames as f64 * f64::from(self.delta),
            count(total, "actor"),
        ));
        scripts::report_errors(objects)
    }

    /// Returns how many actors there are after the last frame.
    fn play(
        &self,
        objects: &mut Objects,
        level: Obj<Level>,
        output: &Output,
        done: &AtomicU64,
    ) -> Result<usize, WorldError> {
        let heading = |text: std::fmt::Arguments<'_>| {
            if self.trace {
                output.line(format_args!("{NAME}{text}{NAME:#}"));
            }
        };
        heading(format_args!("start"));
        let world = World::create(objects);
        world.travel(objects, level, &[])?;
        world.start_play(objects);
        for frame in (1..=self.frames).take_while(|_| !output.is_closed()) {
            heading(format_args!("frame {frame}"));
            world.tick(objects, self.delta);
            done.store(frame, Ordering::Relaxed);
        }
        let left = world.actors::<Actor>(objects).len();
        heading(format_args!("end"));
        world.destroy(objects);
        Ok(left)
    }
}
