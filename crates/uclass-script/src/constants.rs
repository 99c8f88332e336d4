//! Makes all that a file has left behind constant.
//!
//! No save, undo or client sees Luau's heap. So once a file has run, each table that its result leads to
//! is frozen, and a function there that would assign to a captured variable fails the load. What a call
//! makes then ends with that call.

use std::collections::HashSet;

use mlua::Value;

use crate::bytecode::Outline;
use crate::classes::definition_of;
use crate::vm::Vm;

/// Something that a file keeps and that can change.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum State {
    /// A function assigns, at that line, to a variable which outlives its calls.
    Variable { file: String, line: u32 },
    /// What `string.gmatch` returns.
    Iterator,
}

impl State {
    pub(crate) fn message(&self) -> &'static str {
        match self {
            State::Variable { .. } => {
                "this assigns to a `local` that outlives the call, which no save, undo or client would \
                 see; keep state in a property"
            }
            State::Iterator => {
                "the file keeps an iterator, whose position no save would see; keep a list of its results"
            }
        }
    }
}

/// Freezes what the script at `path` has returned, and gives the first thing in it that can still change.
/// The results of other files are `settled` already.
pub(crate) fn freeze<'a>(
    vm: &Vm,
    (path, outline): (&str, &Outline),
    result: &Value,
    settled: impl Iterator<Item = &'a Value>,
) -> mlua::Result<Option<State>> {
    let mut seen = HashSet::<_>::from_iter(settled.map(Value::to_pointer));
    // In Luau's heap, since mlua has room for only so many values at a time.
    let (due, mut found) = (vm.machine.lua.create_table()?, Vec::new());
    let mut reach = |value: Value| {
        let is_new = (value.is_table() || value.is_function()) && seen.insert(value.to_pointer());
        if is_new { due.raw_push(value) } else { Ok(()) }
    };
    reach(result.clone())?;
    loop {
        match due.raw_pop()? {
            Value::Table(table) => {
                table.set_readonly(true);
                table.metatable().map(Value::Table).map_or(Ok(()), &mut reach)?;
                table.for_each(|key, value| reach(key).and_then(|()| reach(value)))?;
            }
            Value::Function(function) => {
                let (position, captured) = vm.machine.inside(&function)?;
                let Some(position) = position else {
                    // No other function of Luau's own captures a string.
                    found.extend(captured.iter().any(Value::is_string).then_some(State::Iterator));
                    continue;
                };
                let file = definition_of(&function).file;
                let module = vm.modules.lock().get(&file);
                let line = match &module {
                    _ if file == path => outline.outer_assignment(position),
                    Some(module) => module.outline.outer_assignment(position),
                    // The prelude's functions keep nothing of a script's.
                    None => continue,
                };
                found.extend(line.map(|line| State::Variable { file, line }));
                captured.into_iter().try_for_each(&mut reach)?;
            }
            _ => return Ok(found.into_iter().min()),
        }
    }
}
