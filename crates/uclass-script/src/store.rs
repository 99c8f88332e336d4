//! The methods that a store gets for scripts, and what loads and reloads call.

use std::path::Path;

use uclass_asset::tools::{ScriptHost, TextFile};
use uclass_asset::{Diagnostic, FileError, Severity};
use uclass_core::{Class, ClassInfo, Objects};

use crate::classes::{bind, lineage};
use crate::modules::syntax_error;
use crate::vm::Vm;
use crate::{ScriptBudget, ScriptError, definitions};

mod sealed {
    pub trait Sealed {}

    impl Sealed for uclass_core::Objects {}
}

/// The methods of a store that concern scripts. Loading a file runs its classes' scripts without any of
/// them, and [`reload_file`](uclass_asset::FileExt::reload_file) takes a script's path.
pub trait ScriptExt: sealed::Sealed {
    /// Loads the scripts of the classes that code has defined with
    /// [`script`](uclass_core::ClassDefinition::script), and returns the warnings.
    ///
    /// # Errors
    /// Lists each fault with its file and line. The classes whose scripts have none get their behaviour.
    fn load_scripts(&mut self) -> Result<Vec<Diagnostic>, FileError>;

    /// Compiles the script at a path, and runs none of it.
    ///
    /// # Errors
    /// If it cannot be read, or has a syntax error.
    fn check_script_syntax(&mut self, path: impl AsRef<Path>) -> Result<(), FileError>;

    /// Sets what scripts may use from now on.
    fn set_script_budget(&mut self, budget: ScriptBudget);

    /// The errors of scripts since the last call, in order. Each has also been logged, or returned to
    /// whoever called the function by name.
    ///
    /// One that repeats is listed once, with its [count](ScriptError::count). Only the first 256 are kept.
    fn take_script_errors(&mut self) -> Vec<ScriptError>;

    /// The bytes that scripts keep. It frees their garbage first, as they do themselves from time to time.
    fn script_memory(&mut self) -> usize;

    /// A Luau definitions file with the store's classes and all that scripts can call, for an editor's
    /// completion and type checks.
    fn luau_definitions(&self) -> String;
}

impl ScriptExt for Objects {
    fn load_scripts(&mut self) -> Result<Vec<Diagnostic>, FileError> {
        let due = self.classes().filter(|class| class.script().is_some() && !class.has_behaviour());
        let classes = Vec::from_iter(due.map(ClassInfo::class));
        outcome(load(self, &classes))
    }

    fn check_script_syntax(&mut self, path: impl AsRef<Path>) -> Result<(), FileError> {
        let fault = syntax_error(&TextFile::read(self, path)?);
        fault.map_or(Ok(()), |fault| Err(FileError::new(vec![fault])))
    }

    fn set_script_budget(&mut self, budget: ScriptBudget) {
        Vm::of(self).machine.set_budget(budget);
    }

    fn take_script_errors(&mut self) -> Vec<ScriptError> {
        Vm::if_started(self)
            .map(|vm| std::mem::take(&mut vm.errors.lock().listed))
            .unwrap_or_default()
    }

    fn script_memory(&mut self) -> usize {
        Vm::if_started(self).map_or(0, |vm| vm.machine.collect())
    }

    fn luau_definitions(&self) -> String {
        definitions::of(self)
    }
}

inventory::submit!(ScriptHost(load));

fn load(objects: &mut Objects, classes: &[Class]) -> Vec<Diagnostic> {
    let vm = Vm::of(objects);
    let before = vm.modules.lock().clone();
    let faults = bind(&vm, objects, classes);
    if has_errors(&faults) {
        // The next attempt has to read the mended files, but for those that classes are using.
        let mut modules = std::mem::replace(&mut *vm.modules.lock(), before);
        let bound = classes.iter().filter_map(|&class| objects.class_info(class));
        let used = bound.filter(|class| class.has_behaviour()).filter_map(ClassInfo::script);
        used.for_each(|script| vm.modules.lock().adopt(&mut modules, script));
    }
    keep_files(&vm, objects);
    faults
}

/// Runs a script again with all that require it, and gives their classes the new behaviour.
fn reload(objects: &mut Objects, path: &str) -> Result<Vec<Diagnostic>, FileError> {
    let (vm, edited) = (Vm::of(objects), TextFile::read_named(objects, path)?);
    let before = vm.modules.lock().clone();
    let outdated = vm.modules.lock().forget(path);
    let is_outdated = |script: &str| outdated.iter().any(|file| file.path() == script);
    // A subclass's functions may become overrides, or cease to be.
    let is_due = |class: &&ClassInfo| {
        class.script().is_some()
            && lineage(objects, class.class()).filter_map(ClassInfo::script).any(is_outdated)
    };
    let classes = Vec::from_iter(objects.classes().filter(is_due).map(ClassInfo::class));

    let mut faults = vm.run_file(objects, edited, &[]).err().unwrap_or_default();
    for file in &outdated {
        if faults.is_empty() {
            faults = vm.module(objects, file.path(), &[]).err().unwrap_or_default();
        }
    }
    let is_bound = faults.is_empty();
    if is_bound {
        faults = bind(&vm, objects, &classes);
    }
    if has_errors(&faults) {
        *vm.modules.lock() = before;
        is_bound.then(|| bind(&vm, objects, &classes));
    }
    keep_files(&vm, objects);
    outcome(faults)
}

/// Has the store watch and reload the scripts that are in use.
fn keep_files(vm: &Vm, objects: &mut Objects) {
    let modules = vm.modules.lock().all();
    modules.iter().for_each(|module| module.file.keep(objects, reload));
}

fn has_errors(faults: &[Diagnostic]) -> bool {
    faults.iter().any(|fault| fault.severity() == Severity::Error)
}

fn outcome(faults: Vec<Diagnostic>) -> Result<Vec<Diagnostic>, FileError> {
    if has_errors(&faults) {
        return Err(FileError::new(faults));
    }
    faults.iter().for_each(|warning| tracing::warn!(target: "uclass::files", "{warning}"));
    Ok(faults)
}
