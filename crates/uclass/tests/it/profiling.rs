//! The spans of loads and collections. The actor crate tests those of a frame.

use std::sync::{Arc, Mutex};

use tracing::level_filters::LevelFilter;
use tracing::span::{Attributes, Id, Record};
use tracing::{Dispatch, Event, Metadata, Subscriber};
use uclass::MemoryFiles;
use uclass::prelude::*;

/// Lists the profile's spans, each with the values of its fields.
struct Profiler(Arc<Mutex<Vec<String>>>, LevelFilter);

impl Subscriber for Profiler {
    fn enabled(&self, metadata: &Metadata<'_>) -> bool {
        metadata.target() == "uclass::profile"
    }

    fn max_level_hint(&self) -> Option<LevelFilter> {
        Some(self.1)
    }

    fn new_span(&self, span: &Attributes<'_>) -> Id {
        let mut text = span.metadata().name().to_owned();
        span.record(&mut |_: &tracing::field::Field, value: &dyn std::fmt::Debug| {
            text += &format!(" {value:?}");
        });
        self.0.lock().unwrap().push(text);
        Id::from_u64(1)
    }

    fn record(&self, _: &Id, _: &Record<'_>) {}
    fn record_follows_from(&self, _: &Id, _: &Id) {}
    fn event(&self, _: &Event<'_>) {}
    fn enter(&self, _: &Id) {}
    fn exit(&self, _: &Id) {}
}

#[test]
fn loads_and_collections_have_spans() {
    let files = MemoryFiles::new();
    for file in ["hall.toml", "cave.toml"] {
        files.insert(file, "format = 1\nobjects.Rock.class = 'Actor'");
    }
    let (mut objects, world) = World::for_test();
    objects.set_file_source(files);

    // With a single subscriber, tracing lets a thread that has none switch a callsite off for all. This
    // one wants no level, so no callsite is asked about while it is the only one.
    let _second = Dispatch::new(Profiler(Arc::default(), LevelFilter::OFF));
    let spans = Arc::default();
    tracing::subscriber::with_default(Profiler(Arc::clone(&spans), LevelFilter::TRACE), || {
        objects.load_file("hall.toml").unwrap();
        objects.collect_garbage();
        world.stream_in(&mut objects, "cave.toml").unwrap();
        world.finish_streaming(&mut objects);
    });
    let mut spans = spans.lock().unwrap();
    spans.dedup();
    assert_eq!(*spans, ["load hall.toml", "collect", "load cave.toml"]);
}
