//! A store's Luau state: the sandbox, and the gate through which scripts reach the game.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;
use std::sync::atomic::AtomicU64;

use mlua::{Function, Lua, LuaOptions, MultiValue, StdLib, Table, UserDataFields, Value};
use parking_lot::Mutex;
use uclass_core::extend::{Resource, did_you_mean};
use uclass_core::{ClassInfo, Objects};

use crate::budget::{Halt, Meter};
use crate::classes::{lineage, named};
use crate::datum::{Datum, Place};
use crate::error::{Call, Errors, Fault};
use crate::machine::{Machine, PRELUDE};
use crate::modules::{Modules, compile, load};
use crate::scope::{Answer, Extras, Journal, Scope};
use crate::{ScriptBudget, ScriptError, host};

/// All that a store has of scripts. Each closure of a scripted class shares it.
pub(crate) struct Vm {
    /// What `prelude.luau` returns.
    pub(crate) prelude: Table,
    pub(crate) modules: Mutex<Modules>,
    pub(crate) errors: Mutex<Errors>,
    /// The state of `math.random` outside any world.
    pub(crate) random: AtomicU64,
    pub(crate) machine: Machine,
}

/// A store makes its state when it first needs one.
#[derive(Default)]
struct Scripts(Option<Arc<Vm>>);

impl Resource for Scripts {}

impl Vm {
    pub(crate) fn if_started(objects: &Objects) -> Option<&Arc<Vm>> {
        objects.resource::<Scripts>()?.0.as_ref()
    }

    pub(crate) fn of(objects: &mut Objects) -> Arc<Vm> {
        // A save game names it, and a program may have no discovery.
        _ = objects.register::<host::ScriptRandom>();
        let new = || Arc::new(Vm::new().expect("the prelude is valid, and no memory limit is set"));
        Arc::clone(objects.resource_mut::<Scripts>().0.get_or_insert_with(new))
    }

    fn new() -> mlua::Result<Vm> {
        let libraries = StdLib::COROUTINE | StdLib::TABLE | StdLib::STRING | StdLib::UTF8;
        let libraries = libraries | StdLib::BIT | StdLib::MATH | StdLib::VECTOR;
        let machine = Machine::new(Lua::new_with(libraries, LuaOptions::new())?)?;
        let lua = &machine.lua;
        let run = |source: &str| load(lua, PRELUDE, &compile(source)?, None);
        let standard: Table = run(include_str!("standard.luau"))?.call((
            lua.create_function(spend)?,
            &machine.weigh,
            lua.create_function(|_, table: Table| Ok(table.metatable()))?,
            lua.create_function(out_of_memory)?,
        ))?;
        let prelude: Table = run(include_str!("prelude.luau"))?.call((
            lua.create_function(gate)?,
            standard,
            lua.create_function(unknown_global)?,
            Vec::from_iter(host::LIBRARY.iter().map(|function| function.name)),
        ))?;
        let function = |name: &str| prelude.get::<Function>(name);

        let of_objects = lua.create_table_from([("__metatable", false)])?;
        of_objects.raw_set("__type", "Object")?;
        of_objects.raw_set("__tostring", function("describe")?)?;
        machine.serve_objects(of_objects, [function("index")?, function("assign")?])?;

        let of_places = [
            ("__index", function("index")?),
            ("__newindex", function("assign")?),
            ("__len", function("length")?),
            ("__iter", function("iterate")?),
            ("__eq", function("is_equal")?),
            ("__tostring", function("describe")?),
        ];
        lua.register_userdata_type::<Place>(|place| {
            of_places.into_iter().for_each(|(name, function)| place.add_meta_field(name, function));
        })?;

        let globals = lua.globals();
        globals.for_each(|_: Value, value: Value| {
            value.as_table().inspect(|library| library.set_readonly(true));
            Ok(())
        })?;
        lua.type_metatable::<mlua::LuaString>().inspect(|own| own.set_readonly(true));
        lua.type_metatable::<mlua::Vector>().inspect(|own| own.set_readonly(true));
        globals.set_safeenv(true);
        machine.set_budget(ScriptBudget::default());
        let (modules, errors, random) = Default::default();
        Ok(Vm { prelude, modules, errors, random, machine })
    }

    /// Charges the running call for work that the game does for it.
    pub(crate) fn spend(&self, steps: usize) -> Result<(), Fault> {
        self.machine.with_meter(|meter| match meter.spend(steps) {
            true => Ok(()),
            false => Err(meter.excess(0).unwrap_or_default().into()),
        })
    }

    /// The Luau function for a [`Datum::Method`].
    pub(crate) fn method(&self, name: &str) -> mlua::Result<Value> {
        self.prelude.raw_get::<Function>("method")?.call(name)
    }

    /// The function of that name in the table that a script has returned.
    pub(crate) fn helper(&self, file: &str, name: &str) -> Option<Value> {
        let module = self.modules.lock().get(file)?;
        self.machine.with_meter(|meter| meter.note_size(module.tab.longest));
        module.value.as_table()?.raw_get(name).ok().filter(Value::is_function)
    }

    /// The names of the functions in the scripts of a class and its bases that are no hooks of it.
    pub(crate) fn helpers_of(&self, objects: &Objects, class: &ClassInfo) -> Vec<String> {
        let scripts = lineage(objects, class.class()).filter_map(ClassInfo::script);
        let modules = scripts.filter_map(|script| self.modules.lock().get(script));
        let tables =
            modules.filter_map(|module| Some(named(module.value.as_table()?, Value::as_function)));
        tables
            .flat_map(|functions| functions.into_keys())
            .filter(|name| class.hook(name).is_none())
            .collect()
    }

    /// The fault with the place of the script that has called into Rust, as Luau's own errors have it.
    pub(crate) fn located(&self, fault: impl std::fmt::Display) -> String {
        match self.machine.stack().first() {
            Some(Call { file, line, .. }) => format!("{file}:{line}: {fault}"),
            None => fault.to_string(),
        }
    }

    /// Runs Rust code for a script. A panic ends the script, and goes on once Luau's stack is gone.
    pub(crate) fn guarded<R>(&self, work: impl FnOnce() -> Result<R, Fault>) -> Result<R, Fault> {
        catch_unwind(AssertUnwindSafe(work)).unwrap_or_else(|panic| {
            self.machine.with_meter(|meter| meter.halt(Halt::Panic(panic)));
            Err("the game has panicked".into())
        })
    }
}

/// Gives the answer to a question, or nil and an error.
fn gate(
    lua: &Lua,
    (question, arguments): (String, MultiValue),
) -> mlua::Result<(Value, Option<String>)> {
    let answer = Machine::with_scope(lua, |scope| {
        let vm = scope.vm;
        let value = vm.guarded(|| {
            let mut datum = journaled(scope, &question, &arguments)?;
            if let Some(former) = scope.run.extras.as_ref().and_then(|own| own.former_object) {
                datum.redirect(scope.run.object, former);
            }
            let value = give(scope, &datum)?;
            if let ("index" | "assign", Some(receiver), Some(Value::String(name))) =
                (&*question, arguments.front(), arguments.get(1))
                && let Some(object) = vm.machine.object_in(receiver)
            {
                host::remember_member(scope, object, name, &value)?;
            }
            Ok(value)
        });
        value.map_err(|fault| match fault.downcast::<mlua::Error>().map(|error| *error) {
            Ok(mlua::Error::MemoryError(_)) => halt_for_memory(vm),
            Ok(other) => vm.located(other),
            Err(fault) => vm.located(fault),
        })
    });
    Ok(match answer.unwrap_or_else(|| Err("the game is out of reach here".into())) {
        Ok(value) => (value, None),
        Err(message) => (Value::Nil, Some(message)),
    })
}

/// The answer as the function gets it, once the places that the question has assigned over are detached.
fn give(scope: &mut Scope<'_>, answer: &Datum) -> mlua::Result<Value> {
    if let Some(Extras { held, detached, .. }) = scope.run.extras.as_deref_mut() {
        detached.drain(..).try_for_each(|(place, old)| held.detach(scope.vm, &place, &old))?;
    }
    match answer {
        Datum::Place(place) => scope.run.extras().held.value_of(scope.vm, place),
        other => other.to_lua(scope.vm),
    }
}

/// Asks the game, or gives a function that is catching up the answer that the saved one got.
fn journaled(
    scope: &mut Scope<'_>,
    question: &str,
    arguments: &MultiValue,
) -> Result<Datum, Fault> {
    // With the member's name, so that a patched script is not given the answers to other questions.
    let label = || match (question, arguments.get(1).and_then(Value::as_string)) {
        ("index" | "assign" | "call", Some(name)) => format!("{question} {}", name.display()),
        _ => question.to_owned(),
    };
    let journal = scope.run.extras.as_mut().map(|extras| &mut extras.journal);
    if let Some(journal @ (Journal::Replaying(_) | Journal::Diverged)) = journal {
        let next = if let Journal::Replaying(answers) = journal { answers.next() } else { None };
        let Some(Answer { value, error, detached, .. }) =
            next.filter(|next| next.question == label())
        else {
            *journal = Journal::Diverged;
            return Err("the function does not repeat what the saved one did".into());
        };
        scope.run.extras().detached = detached;
        return error.map_or(Ok(value), |error| Err(error.into()));
    }
    let former = scope.run.extras.as_ref().and_then(|extras| extras.former_object);
    let arguments = arguments.iter().map(|argument| {
        let mut datum = Datum::from_lua(scope.vm, argument)?;
        former.inspect(|&former| datum.redirect(former, scope.run.object));
        Ok(datum)
    });
    let arguments: Result<Vec<_>, Fault> = arguments.collect();
    let answer = arguments.and_then(|arguments| host::answer(scope, question, &arguments));
    if let Some(Extras { journal: Journal::Recording(answers), detached, .. }) =
        scope.run.extras.as_deref_mut()
    {
        let (value, error) = match &answer {
            Ok(value) => (value.clone(), None),
            Err(fault) => (Datum::Nil, Some(fault.to_string())),
        };
        answers.push(Answer { question: label(), value, error, detached: detached.clone() });
    }
    answer
}

/// Charges for a function of Luau's library. Its comparisons cost what a script's own would.
fn spend(lua: &Lua, (count, are_comparisons): (f64, bool)) -> mlua::Result<()> {
    let outcome = Machine::with_scope(lua, |scope| {
        let price = if are_comparisons { scope.vm.machine.with_meter(Meter::price) } else { 1 };
        scope
            .vm
            .spend((count as usize).saturating_mul(price))
            .map_err(|fault| halt(scope.vm, &fault.to_string()))
    });
    outcome.unwrap_or(Ok(())).map_err(mlua::Error::runtime)
}

fn out_of_memory(lua: &Lua, (): ()) -> mlua::Result<()> {
    Machine::with_scope(lua, |scope| halt_for_memory(scope.vm));
    Ok(())
}

fn halt_for_memory(vm: &Vm) -> String {
    halt(vm, &vm.machine.with_meter(|meter| meter.excess_of_memory()))
}

/// Ends all scripts on the stack, and gives the message back.
fn halt(vm: &Vm, message: &str) -> String {
    let error = ScriptError::new(message, vm.machine.stack());
    vm.machine.with_meter(|meter| meter.halt(Halt::Spent(error)));
    message.into()
}

fn unknown_global(lua: &Lua, name: Value) -> mlua::Result<String> {
    let name = name.as_string().map(|name| name.to_string_lossy()).unwrap_or_default();
    if name == "self" {
        return Ok(
            "there is no `self` here; define the function with a colon, as in `Class:tick`".into()
        );
    }
    let globals = lua.globals();
    let known = Vec::from_iter(globals.pairs::<String, Value>().flatten().map(|(name, _)| name));
    Ok(format!(
        "there is no global `{name}`{}",
        did_you_mean(&name, known.iter().map(String::as_str))
    ))
}
