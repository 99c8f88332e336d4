//! From the table that a class's script returns to the class's behaviour.

use std::cell::OnceCell;
use std::collections::BTreeMap;
use std::sync::Arc;

use mlua::{Function, Table, Value};
use uclass_asset::tools::TypeNames;
use uclass_asset::{Diagnostic, Severity};
use uclass_core::extend::{self, InterfaceInfo, did_you_mean, nearest_name};
use uclass_core::{Behaviour, Class, ClassInfo, FunctionDefinition, FunctionInfo, Name, Objects};

use crate::calls::ScriptFunction;
use crate::error::Call;
use crate::modules::{Module, fault_at};
use crate::scope::Origin;
use crate::vm::Vm;

/// The keys of a function's declaration, besides its parameters.
const OPTIONS: [&str; 4] = ["returns", "doc", "remote", "unreliable"];

/// Where a function's text begins.
pub(crate) fn definition_of(function: &Function) -> Call {
    let info = function.info();
    let file = info.source.unwrap_or_default().trim_start_matches('@').into();
    let line = info.line_defined.and_then(|line| line.try_into().ok()).unwrap_or(0);
    Call { file, line, function: info.name.unwrap_or_default() }
}

/// Gives the classes the behaviour of their scripts, bases first, and returns the faults. A class with an
/// error keeps the behaviour that it had.
pub(crate) fn bind(vm: &Arc<Vm>, objects: &mut Objects, classes: &[Class]) -> Vec<Diagnostic> {
    let mut classes = classes.to_vec();
    classes.sort_by_cached_key(|&class| lineage(objects, class).count());
    let (types, mut faults) = (OnceCell::new(), Vec::new());
    for class in classes {
        let script = objects.class_info(class).and_then(ClassInfo::script).map(String::from);
        let module = match script.map(|script| vm.module(objects, &script, &[])) {
            Some(Ok(module)) => module,
            Some(Err(own)) => {
                faults.extend(own);
                continue;
            }
            None => continue,
        };
        let mut binder =
            Binder { vm, objects, class, module: &module, types: &types, faults: Vec::new() };
        let (behaviour, own) = (binder.behaviour(), binder.faults);
        if own.iter().all(|fault| fault.severity() != Severity::Error)
            && let Err(error) = objects.set_behaviour(class, behaviour.unwrap_or_default())
        {
            faults.push(Diagnostic::new(Severity::Error, module.file.path(), error.to_string()));
        }
        faults.extend(own);
    }
    // Lets go of the functions of the behaviours that have been replaced.
    vm.machine.lua.expire_registry_values();
    faults
}

/// The class, its parent, and so on.
pub(crate) fn lineage(objects: &Objects, class: Class) -> impl Iterator<Item = &ClassInfo> {
    std::iter::successors(objects.class_info(class), |class| objects.class_info(class.parent()?))
}

/// Reads the table of one class.
struct Binder<'a> {
    vm: &'a Arc<Vm>,
    objects: &'a Objects,
    class: Class,
    module: &'a Module,
    types: &'a OnceCell<TypeNames>,
    faults: Vec<Diagnostic>,
}

impl Binder<'_> {
    fn behaviour(&mut self) -> Option<Behaviour> {
        let class = self.objects.class_info(self.class)?;
        let Value::Table(table) = &self.module.value else {
            let end = self.module.file.text().trim_end().lines().count() as u32;
            let name = class.name();
            return self.fail(
                end,
                &format!("a class's script ends with `return {name}`, a table of its functions"),
            );
        };
        let parent = self.objects.class_info(class.parent()?)?;
        let (mut behaviour, mut hooks) = (Behaviour::new(), Vec::from_iter(parent.hooks()));
        for interface in self.interfaces(table) {
            behaviour = behaviour.implement_interface(interface);
            hooks.extend(interface.functions());
        }
        let mut declared = self.declarations(table);
        for (name, function) in named(table, Value::as_function) {
            let place = definition_of(&function);
            let line = if place.file == self.module.file.path() { place.line } else { 0 };
            let (vm, class) = (Arc::clone(self.vm), self.class);
            let function = match vm.machine.lua.create_registry_value(function) {
                Ok(function) => function,
                Err(error) => return self.fail(line, &error.to_string()),
            };
            let tab = self.module.tab;
            let body = |has_result| {
                let origin = Origin { class, function_name: Name::new(&name), has_result };
                let body = ScriptFunction { vm, origin, tab, function };
                move |call: &mut extend::Call<'_>| body.call(call)
            };
            let (hook, declaration) =
                (hooks.iter().find(|hook| hook.name() == name), declared.remove(&name));
            match (hook, declaration) {
                _ if self.objects.class_info(class)?.property(&name).is_some() => {
                    self.fail::<()>(
                        line,
                        &format!("`{name}` is a property, so no function can have that name"),
                    );
                }
                (Some(_), Some(_)) => {
                    self.fail::<()>(
                        line,
                        &format!("`{name}` is inherited, so override it without declaring it"),
                    );
                }
                (Some(hook), None) => {
                    behaviour = behaviour.hook(&name, body(!hook.returns().is::<()>()));
                }
                _ if parent.function(&name).is_some() => {
                    let message = format!(
                        "`{name}` is a shared method of `{}`, and only a hook can be overridden",
                        parent.name()
                    );
                    self.fail::<()>(line, &message);
                }
                (None, Some(Some((definition, has_result)))) => {
                    behaviour = behaviour.function(definition, body(has_result));
                }
                (None, Some(None)) => {}
                (None, None) => self.check_helper(parent, &hooks, &name, line),
            }
        }
        for name in declared.keys() {
            self.fail::<()>(
                self.line_of(name),
                &format!("`{name}` is declared, but the script has no such function"),
            );
        }
        Some(behaviour)
    }

    /// A function that is neither a hook nor declared is for scripts to call. If none does, its author
    /// has probably meant to override something.
    fn check_helper(&mut self, parent: &ClassInfo, hooks: &[&FunctionInfo], name: &str, line: u32) {
        let nearest = nearest_name(name, hooks.iter().map(|hook| hook.name()));
        let uses = |text: &str, word: &str| {
            mentions(text, word).filter(|&at| text[..at].ends_with([':', '.'])).count()
        };
        let scripts = lineage(self.objects, parent.class()).filter_map(ClassInfo::script);
        let bases = Vec::from_iter(scripts.filter_map(|script| self.vm.modules.lock().get(script)));
        let own = self.module.file.text();
        let is_called = line == 0
            || uses(own, name) > 1
            || bases.iter().any(|base| uses(base.file.text(), name) > 0);
        let calls_base = uses(own, &format!("super_{name}")) > 0;
        let missing = format!("`{}` has no hook `{name}` to override", parent.name());
        match nearest {
            _ if is_called && !calls_base => {}
            Some(hook) => _ = self.fail::<()>(line, &format!("{missing}; did you mean `{hook}`?")),
            None if calls_base => _ = self.fail::<()>(line, &missing),
            None => {
                let message = format!(
                    "{missing}, and the script does not call it; for others to call it, declare it in `functions`"
                );
                self.faults.push(fault_at(&self.module.file, line, Severity::Warning, &message));
            }
        }
    }

    fn interfaces(&mut self, table: &Table) -> Vec<&'static InterfaceInfo> {
        let line = self.line_of("implements");
        let Ok(names) = table.raw_get::<Option<Vec<String>>>("implements") else {
            return self
                .fail(line, "`implements` is a list of names, such as { \"Usable\" }")
                .unwrap_or_default();
        };
        let all = InterfaceInfo::all();
        let find = |name: String| {
            let fits = |own: &&InterfaceInfo| own.name() == name || own.full_name() == name;
            match Vec::from_iter(all.iter().copied().filter(fits))[..] {
                [interface] => Some(interface),
                [] => {
                    let hint = did_you_mean(&name, all.iter().map(|own| own.name()));
                    self.fail(line, &format!("there is no interface `{name}`{hint}"))
                }
                [first, ..] => self.fail(
                    line,
                    &format!(
                        "`{name}` is ambiguous; write its path, such as `{}`",
                        first.full_name()
                    ),
                ),
            }
        };
        names.into_iter().flatten().filter_map(find).collect()
    }

    /// Each declared function with whether it has a result, or `None` if its fault has been reported.
    fn declarations(
        &mut self,
        table: &Table,
    ) -> BTreeMap<String, Option<(FunctionDefinition, bool)>> {
        let usage = "`functions` has a table for each function, such as { fire = { \"rounds: u32\", returns = \"bool\" } }";
        let all = match table.raw_get::<Option<Table>>("functions") {
            Ok(Some(all))
                if named(&all, Value::as_table).len() == all.pairs::<Value, Value>().count() =>
            {
                named(&all, Value::as_table)
            }
            Ok(None) => BTreeMap::new(),
            _ => self.fail(self.line_of("functions"), usage).unwrap_or_default(),
        };
        let declare = |(name, declaration): (String, Table)| {
            let definition = self.declaration(&name, &declaration);
            let definition = definition.map_or_else(
                |fault| self.fail(self.line_of(&name), &format!("`{name}`: {fault}")),
                Some,
            );
            (name, definition)
        };
        all.into_iter().map(declare).collect()
    }

    fn declaration(&self, name: &str, table: &Table) -> Result<(FunctionDefinition, bool), String> {
        if let Some(key) =
            named(table, |value| Some(value)).into_keys().find(|key| !OPTIONS.contains(&&**key))
        {
            let hint = did_you_mean(&key, OPTIONS);
            return Err(format!(
                "there is no option `{key}`{hint} A parameter is a string, such as \"{key}: f32\""
            ));
        }
        let text = |key: &str| {
            table.raw_get::<Option<String>>(key).map_err(|_| format!("`{key}` is a string"))
        };
        let ty =
            |name: &str| self.types.get_or_init(|| TypeNames::of(self.objects)).find(name.trim());
        let mut definition = FunctionDefinition::new(name).doc(&text("doc")?.unwrap_or_default());
        for parameter in table.sequence_values::<String>() {
            let parameter = parameter.unwrap_or_default();
            let (name, type_name) =
                parameter.split_once(':').ok_or("a parameter is written \"name: type\"")?;
            definition = definition.parameter_of_type(name.trim(), ty(type_name)?);
        }
        let returns = text("returns")?.map(|name| ty(&name)).transpose()?;
        let is_unreliable = table.raw_get::<bool>("unreliable").unwrap_or_default();
        match text("remote")? {
            Some(_) if returns.is_some() => return Err("a remote function has no result".into()),
            Some(target) => {
                definition = crate::host::remote::declare(definition, &target, is_unreliable)?
            }
            None if is_unreliable => {
                return Err("only a `remote` function can be `unreliable`".into());
            }
            None => {}
        }
        Ok((
            returns.into_iter().fold(definition, FunctionDefinition::returns_type),
            returns.is_some(),
        ))
    }

    /// The first line that has the word, or zero.
    fn line_of(&self, word: &str) -> u32 {
        let text = self.module.file.text();
        mentions(text, word).next().map_or(0, |at| text[..at].matches('\n').count() as u32 + 1)
    }

    fn fail<T>(&mut self, line: u32, message: &str) -> Option<T> {
        self.faults.push(fault_at(&self.module.file, line, Severity::Error, message));
        None
    }
}

/// The entries of a table whose keys are strings and whose values `select` takes.
pub(crate) fn named<V: Clone>(
    table: &Table,
    select: fn(&Value) -> Option<&V>,
) -> BTreeMap<String, V> {
    let entries = table.pairs::<Value, Value>().flatten();
    entries
        .filter_map(|(key, value)| {
            Some((key.as_string()?.to_string_lossy(), select(&value)?.clone()))
        })
        .collect()
}

/// Where the text has the whole word.
fn mentions<'a>(text: &'a str, word: &'a str) -> impl Iterator<Item = usize> + 'a {
    let is_letter = |letter: char| letter.is_alphanumeric() || letter == '_';
    let is_whole = move |&at: &usize| {
        !text[..at].ends_with(is_letter) && !text[at + word.len()..].starts_with(is_letter)
    };
    text.match_indices(word).map(|(at, _)| at).filter(is_whole)
}
