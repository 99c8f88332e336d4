//! Printing what the library and a game's hooks log.

use std::fmt::{self, Write};

use tracing::field::{Field, Visit};
use tracing::{Event, Level, Metadata, Subscriber, span};

use crate::output::{Output, warn};
use crate::shown::shown;

/// Warnings and errors go to standard error, and all else to the output if there is one.
pub(crate) struct Printer(Option<Output>);

impl Printer {
    pub(crate) fn warnings() -> Self {
        Printer(None)
    }

    pub(crate) fn everything(output: &Output) -> Self {
        Printer(Some(output.clone()))
    }
}

impl Subscriber for Printer {
    fn enabled(&self, metadata: &Metadata<'_>) -> bool {
        // A load also returns its warnings, and each command decides what to show of those.
        !metadata.is_span()
            && metadata.target() != "uclass::files"
            && (self.0.is_some() || *metadata.level() <= Level::WARN)
    }

    fn event(&self, event: &Event<'_>) {
        let mut fields = Fields(String::new());
        event.record(&mut fields);
        match &self.0 {
            Some(output) if *event.metadata().level() > Level::WARN => {
                output.line(format_args!("  {}", shown(fields.0.trim_start())));
            }
            // `run` shows the errors of scripts at its end, each once.
            _ if *event.metadata().level() == Level::ERROR && fields.0.contains(".luau:") => {}
            _ => warn(fields.0.trim_start()),
        }
    }

    // No span is enabled.
    fn new_span(&self, _: &span::Attributes<'_>) -> span::Id {
        span::Id::from_u64(1)
    }

    fn record(&self, _: &span::Id, _: &span::Record<'_>) {}

    fn record_follows_from(&self, _: &span::Id, _: &span::Id) {}

    fn enter(&self, _: &span::Id) {}

    fn exit(&self, _: &span::Id) {}
}

struct Fields(String);

impl Visit for Fields {
    fn record_debug(&mut self, field: &Field, value: &dyn fmt::Debug) {
        _ = match field.name() {
            "message" | "object" => write!(self.0, " {value:?}"),
            name => write!(self.0, " {name}={value:?}"),
        };
    }

    /// A frame's delta is an `f32`, and would otherwise show digits that it does not have.
    fn record_f64(&mut self, field: &Field, value: f64) {
        match value as f32 {
            narrow if f64::from(narrow) == value => self.record_debug(field, &narrow),
            _ => self.record_debug(field, &value),
        }
    }
}
