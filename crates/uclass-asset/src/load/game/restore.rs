//! The steps that apply a save game which has passed its check, in order.

use uclass_core::{Obj, Objects};

use super::Engine;
use super::matches::{Kind, Match, Matches};
use super::moved::Moved;
use super::rebuild::{FirstPanic, Rebuild};
use crate::builder::{Builder, restoring};
use crate::load::faults::Faults;
use crate::load::files::Entry;
use crate::load::maker::Maker;
use crate::load::resolver::Resolver;
use crate::load::values::Filler;
use crate::plan::Plans;
use crate::save_game::Baselines;
use crate::{Severity, UnknownData, paths};

pub(super) struct Restore<'a> {
    pub(super) resolver: &'a Resolver<'a>,
    pub(super) plans: &'a Plans,
    pub(super) faults: &'a Faults,
    pub(super) matches: Matches<'a>,
}

impl Restore<'_> {
    /// Returns the warnings. If a hook panics, it completes the restore before the panic goes on.
    pub(super) fn run(mut self, objects: &mut Objects, engine: &mut dyn Engine) -> Vec<String> {
        let (save, mut warnings, mut guards) = (self.matches.save, Vec::new(), Vec::new());
        let (filler, panic) =
            (&Filler::new(self.resolver, self.plans, self.faults), FirstPanic::default());
        engine.begin(objects);
        panic.catch(|| {
            let moved = Moved::find(objects, &self.matches);
            let (matches, saved) = (&mut self.matches, &self.resolver.saved);
            let maker = Maker::new(self.resolver, self.faults);
            let (panic, guards, hook_warnings) = (&panic, &mut guards, &mut warnings);
            Rebuild {
                matches,
                saved,
                maker,
                filler,
                engine,
                panic,
                guards,
                warnings: hook_warnings,
            }
            .run(objects);
            moved.redirect_references(objects, &self.matches, self.plans);
            warnings.extend(self.fill_values(objects, filler));
        });
        restoring::end_protection(objects);
        restoring::resume_numbering(objects, &self.matches.state.numbering);
        for found in self.matches.all.iter().filter(|found| found.kind != Kind::Original) {
            Baselines::forget(objects, found.object);
        }
        let imports = save.packed().imports.iter().map(|import| paths::normalise_path(import));
        Baselines::set_imports(objects, save.root.get(), imports.collect());
        let placeholders =
            self.matches.paths(|found| UnknownData::is_placeholder(objects, found.object));
        warnings.extend(engine.finish(objects, &self.matches.restored(objects), &placeholders));
        for (object, property) in engine.superseded() {
            self.drop_kept(objects, object, property);
        }
        self.post_restore(objects, save.entry(0), &panic);
        panic.resume();
        warnings
    }

    /// Returns the messages of the errors, which it is too late to refuse the save for.
    fn fill_values(&self, objects: &mut Objects, filler: &Filler) -> Vec<String> {
        let Matches { save, originals, all, .. } = &self.matches;
        self.matches.set_targets(|found| Some(found.object.cast(objects).unwrap_or_default()));
        // The check has reported all that there is to say about the save's text.
        self.faults.take(self.resolver.files);
        let builder = &mut Builder::new(objects);
        for (entry, &Match { kind, object, .. }) in save.entry(0).tree().zip(all) {
            if !object.is_valid(builder.objects()) {
                continue;
            } else if kind != Kind::Original {
                builder.revert_saved_values(object);
            }
            // What an earlier restore did not understand gives way to this save's values.
            let from_file =
                if kind == Kind::Original { originals.unknown_count(object) } else { 0 };
            if UnknownData::kept(builder.objects(), object)
                .is_some_and(|kept| kept.values.len() > from_file)
            {
                let dropped =
                    UnknownData::keep(builder, object, |kept| kept.values.truncate(from_file));
                self.faults.check(entry, dropped);
            }
            filler.fill_saved(builder, entry, object, save.root.get());
        }
        let faults = self.faults.take(self.resolver.files).into_iter();
        faults
            .filter(|fault| fault.severity() == Severity::Error)
            .map(|error| error.message().into())
            .collect()
    }

    /// Drops what is kept of the save's value for the property, so that no later save writes it back.
    fn drop_kept(&self, objects: &mut Objects, object: Obj, property: &str) {
        let values = UnknownData::kept(objects, object).map_or(&[][..], |kept| &kept.values);
        let last = values.iter().rposition(|value| value.path == [property]);
        if let Some(last) =
            last.filter(|&last| last >= self.matches.originals.unknown_count(object))
        {
            // The holder is there already, and only adding one can fail.
            _ = UnknownData::keep(&mut Builder::new(objects), object, |kept| {
                _ = kept.values.remove(last)
            });
        }
    }

    /// Calls the hook of that name, on inner objects first.
    fn post_restore(&self, objects: &mut Objects, entry: Entry, panic: &FirstPanic) {
        entry.children().for_each(|child| self.post_restore(objects, child, panic));
        panic.catch(|| restoring::call_post_restore(objects, self.matches.all[entry.node].object));
    }
}
