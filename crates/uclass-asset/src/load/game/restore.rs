//! The steps that apply a save game which has passed its check, in order.

use uclass_core::{Obj, Objects};

use super::Engine;
use super::matches::{Kind, Match, Matches};
use super::moved::Moved;
use super::rebuild::{FirstPanic, Rebuild};
use crate::builder::{Builder, restoring};
use crate::codec::Plans;
use crate::load::faults::Faults;
use crate::load::files::Entry;
use crate::load::maker::Maker;
use crate::load::values::Filler;
use crate::save_game::Baselines;
use crate::{Severity, UnknownData, paths};

/// Returns the warnings. If a hook panics, it completes the restore before the panic goes on.
pub(super) fn run<'a>(
    objects: &mut Objects,
    matches: &mut Matches<'a>,
    engine: &mut dyn Engine,
    plans: &'a Plans,
    faults: &'a Faults,
) -> Vec<String> {
    let (save, resolver) = (matches.save, matches.resolver);
    let (maker, filler) = (Maker::new(resolver, faults), &Filler::new(resolver, plans, faults));
    let (panic, (guards, warnings)) = (FirstPanic::default(), Default::default());
    engine.begin(objects);
    let mut rebuild = Rebuild { matches, maker, filler, engine, panic: &panic, guards, warnings };
    panic.catch(|| {
        let moved = Moved::find(objects, rebuild.matches);
        rebuild.run(objects);
        moved.redirect(objects, rebuild.matches, plans);
        rebuild.warnings.extend(fill_values(objects, rebuild.matches, filler, faults));
    });
    let Rebuild { guards: _guards, mut warnings, .. } = rebuild;
    restoring::end_protection(objects);
    restoring::resume_numbering(objects, &matches.state.numbering);
    for found in matches.all.iter().filter(|found| found.kind != Kind::Original) {
        Baselines::forget(objects, found.object);
    }
    let imports = save.packed().imports.iter().map(|import| paths::normalise_path(import));
    Baselines::set_imports(objects, save.root.get(), imports.collect());
    let placeholders = matches.paths(|found| UnknownData::is_placeholder(objects, found.object));
    let finished = engine.finish(objects, &matches.restored(objects), &placeholders);
    warnings.extend(finished.warnings);
    for (object, property) in finished.superseded {
        drop_kept(objects, object, property, matches.originals.unknown_count(object));
    }
    post_restore(objects, matches, save.entry(0), &panic);
    panic.resume();
    warnings
}

/// Returns the messages of the errors, which it is too late to refuse the save for.
fn fill_values(
    objects: &mut Objects,
    matches: &Matches,
    filler: &Filler,
    faults: &Faults,
) -> Vec<String> {
    let Matches { resolver, save, originals, all, .. } = matches;
    matches.set_targets(|found| Some(found.object.cast(objects).unwrap_or_default()));
    // The check has reported all that there is to say about the save's text.
    faults.take(resolver.files);
    let builder = &mut Builder::new(objects);
    for (entry, &Match { kind, object, .. }) in save.entry(0).tree().zip(all) {
        if !object.is_valid(builder.objects()) {
            continue;
        } else if kind != Kind::Original {
            builder.revert_saved_values(object);
        }
        // What an earlier restore did not understand gives way to this save's values.
        let from_file = if kind == Kind::Original { originals.unknown_count(object) } else { 0 };
        let kept = UnknownData::kept(builder.objects(), object);
        if kept.is_some_and(|kept| kept.values.len() > from_file) {
            let cut = UnknownData::keep(builder, object, |kept| kept.values.truncate(from_file));
            faults.check(entry, cut);
        }
        filler.fill(builder, entry, object, save.root.get());
    }
    let mut errors = faults.take(resolver.files);
    errors.retain(|fault| fault.severity() == Severity::Error);
    errors.iter().map(|error| error.message().into()).collect()
}

/// Drops what is kept of the save's value for the property, so that no later save writes it back. The
/// first `from_file` kept values are not the save's.
fn drop_kept(objects: &mut Objects, object: Obj, property: &str, from_file: usize) {
    let values = UnknownData::kept(objects, object).map_or(&[][..], |kept| &kept.values);
    let last = values.iter().rposition(|value| value.path == [property]);
    if let Some(last) = last.filter(|&last| last >= from_file) {
        let builder = &mut Builder::new(objects);
        // The holder is there already, and only adding one can fail.
        _ = UnknownData::keep(builder, object, |kept| _ = kept.values.remove(last));
    }
}

/// Calls the hook of that name, on inner objects first.
fn post_restore(objects: &mut Objects, matches: &Matches, entry: Entry, panic: &FirstPanic) {
    entry.children().for_each(|child| post_restore(objects, matches, child, panic));
    panic.catch(|| restoring::call_post_restore(objects, matches.all[entry.node].object));
}
