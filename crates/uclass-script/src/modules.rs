//! From files to the values that they return: compiling, `require`, and what a reload has to run again.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use mlua::chunk::{ChunkMode, Compiler};
use mlua::{Function, Lua, RegistryKey, Table, Value};
use uclass_asset::tools::{TextFile, resolve_path};
use uclass_asset::{Diagnostic, Severity};
use uclass_core::extend::Access;
use uclass_core::{Class, Name, Obj, Objects};

use crate::budget::Tab;
use crate::bytecode::Outline;
use crate::constants::{State, freeze};
use crate::error::Fault;
use crate::loops;
use crate::machine::{Entry, Machine, Outcome};
use crate::scope::{Origin, Run, Scope};
use crate::vm::Vm;

/// The scripts that have run, by their paths.
#[derive(Clone, Default)]
pub(crate) struct Modules(BTreeMap<String, Arc<Module>>);

pub(crate) struct Module {
    pub(crate) file: TextFile,
    pub(crate) value: Value,
    pub(crate) outline: Outline,
    /// What each call of its functions starts with.
    pub(crate) tab: Tab,
    requires: BTreeSet<String>,
}

/// What the top level of a file works with.
pub(crate) struct Loading {
    /// The files that have led to this one, and then its own path.
    chain: Vec<String>,
    requires: BTreeSet<String>,
    /// What was wrong with the last file that it has required.
    faults: Vec<Diagnostic>,
}

impl Modules {
    pub(crate) fn get(&self, path: &str) -> Option<Arc<Module>> {
        self.0.get(path).cloned()
    }

    pub(crate) fn all(&self) -> Vec<Arc<Module>> {
        self.0.values().cloned().collect()
    }

    /// Moves a script over from `other`, with all that it requires.
    pub(crate) fn adopt(&mut self, other: &mut Modules, path: &str) {
        if let Some(module) = other.0.remove(path) {
            module.requires.iter().for_each(|required| self.adopt(other, required));
            self.0.insert(path.into(), module);
        }
    }

    /// Takes out a script and all that require it, directly or not. Gives their files.
    pub(crate) fn forget(&mut self, path: &str) -> Vec<TextFile> {
        let (mut due, mut forgotten) = (vec![path.to_owned()], Vec::new());
        while let Some(path) = due.pop() {
            let Some(module) = self.0.remove(&path) else { continue };
            let users = self.0.iter().filter(|(_, user)| user.requires.contains(&path));
            due.extend(users.map(|(user, _)| user.clone()));
            forgotten.push(module.file.clone());
        }
        forgotten
    }
}

/// Only source is ever taken from a file: text that looks like bytecode is a syntax error.
pub(crate) fn compile(source: &str) -> mlua::Result<Vec<u8>> {
    // `standard.luau` replaces these, so a call must not go straight to Luau's own.
    let replaced = ["setmetatable", "table.unpack", "tonumber", "unpack"];
    Compiler::new().set_disabled_builtins(replaced).compile(source)
}

pub(crate) fn load(
    lua: &Lua,
    path: &str,
    bytecode: &[u8],
    environment: Option<Table>,
) -> mlua::Result<Function> {
    let chunk = lua.load(bytecode).set_mode(ChunkMode::Binary).set_name(format!("@{path}"));
    environment.into_iter().fold(chunk, |chunk, own| chunk.set_environment(own)).into_function()
}

/// A fault at a line of a script, with that line as its excerpt.
pub(crate) fn fault_at(
    file: &TextFile,
    line: u32,
    severity: Severity,
    message: &str,
) -> Diagnostic {
    let fault = Diagnostic::new(severity, file.path(), message);
    match (line as usize).checked_sub(1).and_then(|index| file.text().lines().nth(index)) {
        Some(text) => {
            fault.on_line(line as usize, text, text.len() - text.trim_start().len()..text.len())
        }
        None => fault,
    }
}

/// Compiles a script without running it.
pub(crate) fn syntax_error(file: &TextFile) -> Option<Diagnostic> {
    Compiler::new().compile(file.text()).err().map(|error| compile_fault(file, &error))
}

fn compile_fault(file: &TextFile, error: &mlua::Error) -> Diagnostic {
    let mlua::Error::SyntaxError { message, .. } = error else {
        return fault_at(file, 0, Severity::Error, &error.to_string());
    };
    let placed = message.trim_start_matches(':').split_once(": ");
    let placed = placed.and_then(|(line, rest)| Some((line.parse().ok()?, rest)));
    let (line, message): (u32, _) = placed.unwrap_or((0, message));
    // What is left open is noticed past the last line.
    let line = line.min(file.text().trim_end().lines().count() as u32);
    fault_at(file, line, Severity::Error, message)
}

impl Vm {
    /// The script at a path, which is read and run unless it has been. `chain` has those that require it.
    pub(crate) fn module(
        &self,
        objects: &mut Objects,
        path: &str,
        chain: &[String],
    ) -> Result<Arc<Module>, Vec<Diagnostic>> {
        if let Some(module) = self.modules.lock().get(path) {
            return Ok(module);
        }
        let file =
            TextFile::read_named(objects, path).map_err(|error| error.diagnostics().to_vec())?;
        let known = self.modules.lock().get(file.path());
        known.map_or_else(|| self.run_file(objects, file, chain), Ok)
    }

    pub(crate) fn run_file(
        &self,
        objects: &mut Objects,
        file: TextFile,
        chain: &[String],
    ) -> Result<Arc<Module>, Vec<Diagnostic>> {
        let (path, error_at) = (file.path(), |line, message: &str| {
            vec![fault_at(&file, line, Severity::Error, message)]
        });
        let chain = [chain, &[path.to_owned()]].concat();
        if chain[..chain.len() - 1].iter().any(|earlier| earlier == path) {
            return Err(error_at(
                0,
                &format!("it requires itself: `{}`", chain.join("` requires `")),
            ));
        }
        // The text as it was written gives the better message.
        let (function, outline) = self.top_level(&file).map_err(|error| {
            [syntax_error(&file).unwrap_or_else(|| compile_fault(&file, &error))]
        })?;

        let loading = Some(Loading { chain, requires: BTreeSet::new(), faults: Vec::new() });
        let tab = Tab::new(self.machine.account_of(path), outline.longest_string);
        let (class, function_name) = (Class::null(), Name::default());
        let origin = Origin { class, function_name, has_result: true };
        let mut run = Run::new(Obj::null(), origin, tab);
        run.extras().loading = loading;
        let scope = &mut Scope::new(self, Some(Access::Exclusive(objects)), &mut run);
        let outcome = Machine::resume(scope, Entry::Function(&function), &[]);
        let Loading { requires, faults, .. } =
            run.extras().loading.take().expect("it was put there");
        let value = match outcome {
            Outcome::Returned(value) => value,
            Outcome::Yielded(_) => return Err(error_at(0, "the top level of a file cannot wait")),
            Outcome::Failed(_) if faults.first().is_some_and(|it| it.position().is_some()) => {
                return Err(faults);
            }
            Outcome::Failed(error) => {
                let line =
                    error.stack.iter().find(|call| call.file == path).map_or(0, |call| call.line);
                let own = match error.file() == path {
                    true => error_at(line, error.message()),
                    false => error_at(line, &error.to_string()),
                };
                // A watcher waits for each file that is blamed, such as one that is missing.
                return Err([own, faults].concat());
            }
        };
        let required =
            Vec::from_iter(requires.iter().filter_map(|own| self.modules.lock().get(own)));
        let settled = required.iter().map(|module| &module.value);
        let state = freeze(self, (path, &outline), &value, settled);
        if let Some(state) = state.map_err(|error| [compile_fault(&file, &error)])? {
            let State::Variable { file: source, line } = &state else {
                return Err(error_at(0, state.message()));
            };
            // Another file's function may have made the one that assigns.
            let other = self.modules.lock().get(source).filter(|_| source != path);
            let source = other.as_ref().map_or(&file, |other| &other.file);
            return Err(vec![fault_at(source, *line, Severity::Error, state.message())]);
        }
        let module =
            Arc::new(Module { file: file.clone(), value, outline, tab: run.tab, requires });
        self.modules.lock().0.insert(path.into(), Arc::clone(&module));
        Ok(module)
    }

    /// The function that runs a file.
    fn top_level(&self, file: &TextFile) -> mlua::Result<(RegistryKey, Outline)> {
        let (lua, (source, each)) = (&self.machine.lua, loops::rewrite(file.text()));
        // Luau compiles a call of these two globals to its own, past those of `standard.luau`.
        let bytecode = compile(&format!("local pcall, xpcall = pcall, xpcall; {source}"))?;
        let outline = Outline::of(&bytecode)
            .ok_or_else(|| mlua::Error::runtime("the program is linked with an unknown Luau"))?;
        let environment = self.environment(file.path(), &each)?;
        let function = load(lua, file.path(), &bytecode, Some(environment))?;
        Ok((lua.create_registry_value(function)?, outline))
    }

    /// The globals of one script: the shared ones, its own `require` and what its loops call, all read-only.
    fn environment(&self, path: &str, each: &str) -> mlua::Result<Table> {
        let (lua, from) = (&self.machine.lua, path.to_owned());
        let load = lua.create_function(move |lua, written: String| {
            let loaded = Machine::with_scope(lua, |scope| {
                let vm = scope.vm;
                vm.guarded(|| require(scope, &from, &written)).map_err(|fault| vm.located(fault))
            });
            Ok(match loaded.unwrap_or_else(|| Err("the game is out of reach here".into())) {
                Ok(value) => (value, None),
                Err(message) => (Value::Nil, Some(message)),
            })
        })?;
        let require: Function = self.prelude.raw_get::<Function>("requiring")?.call(load)?;
        let environment =
            lua.create_table_from([("require", require), (each, self.prelude.raw_get("each")?)])?;
        let metatable = lua.create_table_from([("__index", lua.globals())])?;
        metatable.raw_set("__newindex", self.prelude.raw_get::<Function>("refuse_global")?)?;
        environment.set_metatable(Some(metatable))?;
        environment.set_readonly(true);
        environment.set_safeenv(true);
        Ok(environment)
    }
}

fn require(scope: &mut Scope<'_>, from: &str, written: &str) -> Result<Value, Fault> {
    let (vm, Some(loading)) = (scope.vm, &scope.run.extras().loading) else {
        return Err(
            "`require` works only at the top level of a file, so that a reload can follow it"
                .into(),
        );
    };
    if written.starts_with(['/', '\\', '@']) || written.contains(':') {
        return Err("`require` takes a path from the script's folder, such as \"./util\"".into());
    }
    let path = resolve_path(from, &format!("{}.luau", written.trim_end_matches(".luau")));
    let chain = loading.chain.clone();
    let module = vm.module(scope.objects_mut()?, &path, &chain);
    let loading = scope.run.extras().loading.as_mut().expect("it was there just now");
    loading.faults = module.as_ref().err().cloned().unwrap_or_default();
    let module =
        module.map_err(|faults| format!("cannot require `{path}`: {}", faults[0].message()))?;
    loading.requires.insert(module.file.path().into());
    vm.machine.with_meter(|meter| meter.note_size(module.tab.longest));
    Ok(module.value.clone())
}
