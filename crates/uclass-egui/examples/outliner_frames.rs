//! Times the outliner's frames with 1,000 and with 100,000 objects, without drawing them.
//!
//! ```text
//! cargo run --release -p uclass-egui --example outliner_frames
//! ```

use std::time::Instant;

use egui::{Event, Key, Modifiers, MouseWheelUnit, RawInput, Rect, TouchPhase, pos2, vec2};
use uclass_actor::prelude::*;
use uclass_core::prelude::*;
use uclass_egui::Outliner;

const FRAMES: usize = 120;

struct Host {
    context: egui::Context,
    objects: Box<Objects>,
    world: Obj<World>,
    outliner: Outliner,
    frames: u32,
}

impl Host {
    fn with_actors(count: usize) -> Host {
        let (mut objects, world) = World::for_test();
        objects.set_change_feed(true);
        let (context, outliner) = Default::default();
        let mut host = Host { context, objects, world, outliner, frames: 0 };
        (0..count).for_each(|_| host.spawn());
        host.frame(Vec::new());
        host
    }

    fn spawn(&mut self) {
        let spawned = self.world.spawn::<Actor>(&mut self.objects, Transform::IDENTITY);
        spawned.expect("nothing blocks a spawn");
    }

    /// Its milliseconds, up to the triangles that a renderer would get.
    fn frame(&mut self, events: Vec<Event>) -> f64 {
        self.frames += 1;
        let input = RawInput {
            screen_rect: Some(Rect::from_min_max(pos2(0.0, 0.0), pos2(300.0, 900.0))),
            time: Some(f64::from(self.frames) / 60.0),
            events,
            ..RawInput::default()
        };
        let level = self.world.persistent_level(&self.objects).upcast();
        let start = Instant::now();
        self.outliner.note_changes(&self.objects.drain_changes());
        let mut output = self.context.run_ui(input, |ui| {
            self.outliner.show(ui, &self.objects, level, &mut Obj::null());
        });
        output.textures_delta.clear();
        std::hint::black_box(self.context.tessellate(output.shapes, output.pixels_per_point));
        start.elapsed().as_secs_f64() * 1e3
    }

    /// The median frame and the one that only a twentieth exceed.
    fn measure(&mut self, mut events: impl FnMut(&mut Host, usize) -> Vec<Event>) -> String {
        let mut frame = |number| {
            let events = events(self, number);
            self.frame(events)
        };
        let mut times: Vec<f64> = (0..FRAMES).map(&mut frame).collect();
        times.sort_by(f64::total_cmp);
        format!("{:6.2} {:6.2}", times[FRAMES / 2], times[FRAMES * 19 / 20])
    }
}

fn press(key: Key) -> Event {
    Event::Key { key, physical_key: None, pressed: true, repeat: false, modifiers: Modifiers::NONE }
}

/// More than a screen at a time, so that every row is new.
fn scroll(frame: usize) -> Vec<Event> {
    let delta = vec2(0.0, if frame % 20 < 10 { -1500.0 } else { 1500.0 });
    let (unit, phase, modifiers) = (MouseWheelUnit::Point, TouchPhase::Move, Modifiers::NONE);
    vec![
        Event::PointerMoved(pos2(150.0, 450.0)),
        Event::MouseWheel {
            unit,
            delta,
            phase,
            modifiers,
            source: egui::MouseWheelSource::Trackpad,
        },
    ]
}

fn main() {
    println!("Milliseconds a frame, median and 95th percentile");
    println!("objects {:>13} {:>13} {:>13} {:>13}", "at rest", "scrolling", "spawning", "typing");
    for count in [1_000, 100_000] {
        let mut host = Host::with_actors(count);
        let at_rest = host.measure(|_, _| Vec::new());
        let scrolling = host.measure(|_, frame| scroll(frame));
        let spawning = host.measure(|host, _| {
            host.spawn();
            Vec::new()
        });
        host.frame(vec![press(Key::Tab)]);
        host.frame(vec![Event::Text("actor_".into())]);
        let typing = host.measure(|_, frame| match frame % 2 {
            0 => vec![Event::Text("7".into())],
            _ => vec![press(Key::Backspace)],
        });
        println!("{count:7} {at_rest} {scrolling} {spawning} {typing}");
    }
}
