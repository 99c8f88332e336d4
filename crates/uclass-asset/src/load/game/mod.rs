//! Restoring a save game.
//!
//! The save is first checked against the objects that exist, and for those that do not, against their
//! archetypes (`check`). That pairs each of its entries with an object or an archetype (`matches`).
//! Then the tree gets the save's structure, which runs hooks (`rebuild`). The values come last, when
//! no hook can undo them any more (`restore`).

mod check;
mod engine;
mod matches;
mod moved;
mod rebuild;
mod restore;
mod state;

use uclass_core::{Obj, Objects};

use super::definitions::Definitions;
use super::faults::Faults;
use super::files::{Files, Mode};
use super::gaps::Policy;
use super::gather::gather;
use super::options::Load;
use super::resolver::{Resolver, SavedPaths};
use crate::codec::Plans;
use crate::registry::{Checksum, Registry};
use crate::{CoreRedirects, Diagnostic, FileError, diagnostic, paths};
use check::Check;
use engine::EngineStart;
pub use engine::{Engine, Findings, Finished, Paths};
use matches::Matches;
use state::StateTable;

/// Restores `save` over the tree at `root`, and returns the warnings.
pub(crate) fn restore_game(
    objects: &mut Objects,
    root: Obj,
    Load { mut request, .. }: Load,
    start: Option<EngineStart>,
) -> Result<Vec<Diagnostic>, FileError> {
    let mut files =
        gather(&mut request, &*Registry::of(objects).source, &|_| true, &Policy::Refuse)?;
    let mut save = files.pop().expect("the requested file is the last");
    let name = save.name().to_owned();
    // Its paths start at the source's root, so that it can be moved to any folder.
    (save.path, save.stored) = (String::new(), Some((name.clone(), Checksum::of(&[]))));
    save.learn_spellings(&*Registry::of(objects).source);
    let refuse = |fault: &dyn std::fmt::Display| FileError::about(&name, fault);
    if save.packed.save_game.is_none() {
        return Err(refuse(&"this is no save game: load it instead"));
    } else if !save.packed.classes.is_empty() {
        return Err(refuse(&"a save game cannot define classes"));
    } else if objects.is_recording() {
        return Err(refuse(&"a transaction is open, and a restore cannot be undone"));
    }
    objects.try_get_mut(root).map_err(|error| refuse(&error))?;
    let redirects = CoreRedirects::of(objects).map_err(|error| refuse(&error))?;

    let (_guard, saved) = (root.root(objects), SavedPaths::of(&save.packed));
    let (files, faults) =
        (&Files::new(vec![save], Mode::Load, &Policy::Refuse), &Faults::new(request.is_strict));
    let (definitions, plans) = (&Definitions::new(files), &Plans::default());
    let mut resolver = Resolver::new(files, definitions, plans, faults, redirects);
    resolver.saved = saved;
    let save = &files.all[0];
    save.root.set(root);

    let scope = resolver.scope(objects, save, Obj::null());
    let read = StateTable { save, faults }.read(&scope, start);
    let (mut state, mut engine) = read.ok_or_else(|| FileError::new(faults.take(files)))?;
    for file in state.files.values_mut() {
        *file = Registry::of(objects).source.canonical(&paths::normalise_path(file));
    }
    let mut check = Check::new(Matches::new(objects, &resolver, state), plans, faults);
    let has_passed = check.run(objects, &*engine).is_some();
    let mut diagnostics = faults.take(files);
    diagnostics.append(&mut check.other_files);
    if !has_passed {
        check.take_back(objects);
        return Err(FileError::new(diagnostics));
    }
    let warnings = restore::run(objects, &mut check.matches, &mut *engine, plans, faults);
    diagnostics.iter().for_each(diagnostic::log);
    diagnostics.extend(diagnostic::logged_warnings(&name, warnings));
    Ok(diagnostics)
}
