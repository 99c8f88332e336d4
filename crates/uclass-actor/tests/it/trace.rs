use std::io;
use std::sync::{Arc, Mutex, OnceLock};

use tracing::Dispatch;
use tracing::level_filters::LevelFilter;

use crate::probe::*;

#[derive(Clone, Default)]
struct Buffer(Arc<Mutex<Vec<u8>>>);

impl io::Write for Buffer {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.0.lock().unwrap().write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

/// What `work` logs at `level` and above.
pub fn traced(level: tracing::Level, work: impl FnOnce()) -> String {
    // With a single subscriber, tracing lets a thread that has none switch a callsite off for all. This
    // one wants no level, so no callsite is asked about while it is the only one.
    static SECOND: OnceLock<Dispatch> = OnceLock::new();
    SECOND.get_or_init(|| tracing_subscriber::fmt().with_max_level(LevelFilter::OFF).into());
    let buffer = Buffer::default();
    let writer = buffer.clone();
    let subscriber =
        tracing_subscriber::fmt().with_max_level(level).without_time().with_level(false);
    tracing::subscriber::with_default(
        subscriber.with_writer(move || writer.clone()).finish(),
        work,
    );
    String::from_utf8(std::mem::take(&mut buffer.0.lock().unwrap())).unwrap()
}

#[test]
fn the_trace_says_why_a_hook_did_or_did_not_run() {
    let (mut objects, world) = loaded();
    let trace = traced(tracing::Level::TRACE, || {
        let hero = spawn::<Dot>(&mut objects, world, "Hero");
        let off = |part: &mut Part| part.auto_register = false;
        hero.add_component_with(&mut objects, NewObject::new().name("Lazy"), off).unwrap();
        spawn::<Actor>(&mut objects, world, "Plain");
        let _late = world.spawn_deferred_with(&mut objects, named::<Dot>("Late")).unwrap();
        world.start_play(&mut objects);
        world.tick(&mut objects, 0.5);
        world.tick(&mut objects, -1.0);
        hero.destroy(&mut objects);
    });
    let trace = trace.replace("World_0/Level/", "");
    for line in [
        "uclass::lifecycle: on_construction object=Hero",
        r#"begin_play skipped object=Hero why="its level is not playing yet""#,
        r#"on_register skipped object=Hero/Lazy why="`auto_register` is off""#,
        r#"begin_play skipped object=Hero/Lazy why="it is not registered""#,
        r#"begin_play skipped object=Plain why="no class overrides it""#,
        r#"begin_play skipped object=Late why="its deferred spawn is not finished""#,
        "start_play object=World_0",
        "begin_play object=Hero",
        "end_play object=Hero reason=Destroyed",
        "uclass::tick: tick object=Hero delta=0.5",
        "tick did nothing: -1 seconds cannot be a frame's delta",
    ] {
        assert!(trace.contains(line), "`{line}` is not in:\n{trace}");
    }
    assert!(!trace.contains("tick object=Plain"));
}

#[test]
fn nothing_is_logged_above_debug_unless_something_is_wrong() {
    let trace = traced(tracing::Level::INFO, || {
        let (mut objects, world) = playing();
        spawn::<Probe>(&mut objects, world, "Hero");
        world.tick(&mut objects, 1.0);
    });
    assert_eq!(trace, "");
}
