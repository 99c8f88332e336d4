//! From a hook or a reflected function to the function of a script.

use std::sync::Arc;

use mlua::{Function, RegistryKey, Value};
use uclass_core::extend::{Call, OwnedValue};

use crate::ScriptError;
use crate::budget::Tab;
use crate::convert::{Converter, exact_number, inside};
use crate::datum::Datum;
use crate::error::Fault;
use crate::machine::{Entry, Machine, Outcome};
use crate::scope::{Origin, Run, Scope};
use crate::vm::Vm;
use crate::waits;

/// A function of a class's script.
pub(crate) struct ScriptFunction {
    pub(crate) vm: Arc<Vm>,
    pub(crate) origin: Origin,
    pub(crate) tab: Tab,
    pub(crate) function: RegistryKey,
}

impl ScriptFunction {
    /// The body of the class's closure.
    pub(crate) fn call(&self, call: &mut Call<'_>) -> Result<(), String> {
        self.try_call(call).map_err(|mut error| {
            error.object = call.objects().path(call.object()).unwrap_or_default();
            self.vm.errors.lock().note(*error)
        })
    }

    fn try_call(&self, call: &mut Call<'_>) -> Result<(), Box<ScriptError>> {
        let (vm, mut run) = (&*self.vm, Run::new(call.object(), self.origin, self.tab));
        // A tick has one number, and must not allocate for it.
        let number = match call.arguments() {
            [only] => only.as_number().and_then(exact_number).map(|number| [Value::Number(number)]),
            _ => None,
        };
        let others;
        let arguments: &[Value] = match &number {
            Some(number) => number,
            None => {
                others = self.at_boundary(&mut run.tab, || self.arguments(call))?;
                &others
            }
        };
        let scope = &mut Scope::new(vm, Some(call.access()), &mut run);
        match Machine::resume(scope, Entry::Function(&self.function), arguments) {
            Outcome::Returned(_) if !self.origin.has_result => Ok(()),
            Outcome::Returned(result) => {
                let result = self.at_boundary(&mut run.tab, || {
                    inside("its result", self.result(call, &result))
                })?;
                call.reply_with(result);
                Ok(())
            }
            Outcome::Yielded(yielded) => waits::suspend(&self.vm, call.access(), run, *yielded),
            Outcome::Failed(error) => Err(error),
        }
    }

    fn arguments(&self, call: &Call<'_>) -> Result<Vec<Value>, Fault> {
        let converter = Converter { vm: &self.vm, objects: call.objects() };
        let arguments = call.arguments().iter();
        arguments.map(|&argument| Ok(converter.copy(argument)?.to_lua(&self.vm)?)).collect()
    }

    fn result(&self, call: &Call<'_>, result: &Value) -> Result<OwnedValue, Fault> {
        let converter = Converter { vm: &self.vm, objects: call.objects() };
        converter.build(call.function().returns(), &Datum::from_lua(&self.vm, result)?)
    }

    /// Converts on a budget while the function is not running. A fault is placed where that is defined.
    fn at_boundary<R>(
        &self,
        tab: &mut Tab,
        convert: impl FnOnce() -> Result<R, Fault>,
    ) -> Result<R, Box<ScriptError>> {
        let converted = self.vm.machine.with_meter(|meter| {
            let outer = meter.enter(0, *tab);
            scopeguard::defer!(*tab = meter.leave(outer).0);
            convert()
        });
        converted.map_err(|fault| {
            let place = self.vm.machine.lua.registry_value::<Function>(&self.function).ok();
            let place = place.as_ref().map(crate::classes::definition_of);
            Box::new(ScriptError::new(&fault.to_string(), place.into_iter().collect()))
        })
    }
}
