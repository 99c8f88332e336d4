//! What the calls of a data-defined class lead to: its own behaviour on top of its parent's.
//!
//! A hook that has a closure gets an entry in the class's tables which *forwards* to it, by name. So the
//! tables depend only on which hooks those are, and classes that agree in that share them.

use std::hash::BuildHasher;
use std::sync::Arc;

use parking_lot::Mutex;

use super::{Class, ClassId, ClassInfo, Declaration, Linked, Registry};
use crate::functions::{Body, InterfaceInfo};
use crate::hash::{HashSet, Seeded};
use crate::hooks::HookTables;
use crate::suggest::did_you_mean;
use crate::{Behaviour, Error, FunctionInfo, attribute};

/// The behaviours of a class and of its bases, joined.
#[derive(Clone, Default)]
pub(crate) struct Dispatch {
    /// Those that its native class lacks, most derived first.
    functions: Vec<FunctionInfo>,
    /// The most derived closure of each name.
    implementations: Vec<Arc<Implementation>>,
    interfaces: Vec<&'static InterfaceInfo>,
    /// A class of the lineage that names a script and has no behaviour.
    pub(crate) missing_script: Option<(Class, String)>,
}

/// A closure, with the function that it is the body of.
pub(crate) struct Implementation {
    pub(crate) function: FunctionInfo,
    pub(crate) body: Body,
    pub(crate) class: Class,
    pub(crate) parent: Class,
    /// The hashes of the failures that have been logged.
    logged: Mutex<HashSet<u64>>,
}

impl Implementation {
    /// Logs a failure unless it has before, as a faulty `tick` would in every frame.
    #[cold]
    pub(crate) fn log_failure(&self, error: &Error) {
        const MOST_REMEMBERED: usize = 4096;
        let is_new = {
            let mut logged = self.logged.lock();
            if logged.len() == MOST_REMEMBERED {
                logged.clear();
            }
            logged.insert(Seeded::default().hash_one(error.to_string()))
        };
        if is_new {
            tracing::error!(target: "uclass::hooks", "{error}");
        }
    }
}

impl Dispatch {
    /// Adds a class's behaviour to what it inherits. It leaves out what does not fit, and says why.
    fn extend(&mut self, parent: &ClassInfo, class: Class, own: &Behaviour) -> Vec<String> {
        let (mut faults, mut added) = (Vec::new(), Vec::<FunctionInfo>::new());
        let inherited = |name: &str| parent.function(name).or_else(|| parent.hook(name));
        for &interface in &own.interfaces {
            if !parent.hooks.has(interface.family) && !self.interfaces.contains(&interface) {
                self.interfaces.push(interface);
                for function in interface.functions() {
                    let name = function.name();
                    match inherited(name).is_some() || added.iter().any(|new| new.name() == name) {
                        true => faults.push(format!("`{name}` of `{interface:?}` is taken")),
                        false => added.push(function.clone()),
                    }
                }
            }
        }
        let mut bodies = Vec::new();
        for (name, body) in &own.overrides {
            let hooks = || parent.hooks().chain(&added);
            match hooks().find(|hook| hook.name() == name) {
                Some(hook) => bodies.push((hook.clone(), body)),
                None if inherited(name).is_some() => {
                    faults.push(format!("`{name}` is a shared method, which cannot be overridden"));
                }
                None => faults.push(format!(
                    "`{}` has no hook `{name}` to override{}",
                    parent.name(),
                    did_you_mean(name, hooks().map(FunctionInfo::name))
                )),
            }
        }
        for (function, body) in &own.functions {
            let name = function.name();
            if inherited(name).is_some() || added.iter().any(|new| new.name() == name) {
                faults.push(format!("it has a function or hook `{name}` already"));
            } else if let Some(second) = attribute::repeated(function.attributes()) {
                faults.push(format!("`{name}` has two attributes like `{second:?}`"));
            } else {
                added.push(function.clone());
                bodies.push((function.clone(), body));
            }
        }
        for (function, body) in bodies {
            let name = function.name();
            if self.implementation(name).is_some_and(|earlier| earlier.class == class) {
                faults.push(format!("it overrides `{name}` twice"));
            }
            self.implementations.retain(|inherited| inherited.function.name() != name);
            let (body, parent) = (Arc::clone(body), parent.class);
            let logged = Mutex::default();
            self.implementations.push(Arc::new(Implementation {
                function,
                body,
                class,
                parent,
                logged,
            }));
        }
        self.functions.splice(..0, added);
        faults
    }

    #[inline]
    fn implementation(&self, name: &str) -> Option<&Arc<Implementation>> {
        self.implementations.iter().find(|found| found.function.name() == name)
    }

    /// Those of `native`, with the interfaces and a forwarding entry for each hook that has a closure.
    fn tables(&self, native: &'static Linked) -> &'static HookTables {
        // Worlds keep references to tables, so they stay for the process.
        static SHARED: Mutex<Vec<(Vec<usize>, &HookTables)>> = Mutex::new(Vec::new());
        let forwards = self.implementations.iter().filter_map(|own| own.function.forwarding());
        let edits = self.interfaces.iter().map(|interface| interface.implement).chain(forwards);
        let mut key = Vec::from_iter(edits.clone().map(|edit| edit as usize));
        if key.is_empty() {
            return &native.hooks;
        }
        key.sort_unstable();
        key.push(std::ptr::from_ref(native).addr());
        native.note_overriding_subclass();
        let mut shared = SHARED.lock();
        let known = shared.iter().find(|(known, _)| *known == key).map(|&(_, tables)| tables);
        known.unwrap_or_else(|| {
            let tables = Box::leak(Box::new(native.hooks.clone()));
            edits.for_each(|edit| edit(tables));
            shared.push_mut((key, tables)).1
        })
    }
}

impl ClassInfo {
    /// The functions that data-defined classes of the lineage add, their interfaces' included.
    pub(crate) fn added_functions(&self) -> &[FunctionInfo] {
        self.dispatch.as_ref().map_or(&[], |dispatch| &dispatch.functions)
    }

    /// The closure that runs for the function or hook of that name, if any does.
    #[inline]
    pub(crate) fn implementation(&self, name: &str) -> Option<&Arc<Implementation>> {
        self.dispatch.as_ref()?.implementation(name)
    }

    /// The path of the script that this very class [names](crate::ClassDefinition::script).
    pub fn script(&self) -> Option<&str> {
        self.declaration.as_ref()?.script.as_deref()
    }

    /// Whether this very class has been given a [`Behaviour`].
    pub fn has_behaviour(&self) -> bool {
        self.declaration.as_ref().is_some_and(|declared| declared.behaviour.lock().is_some())
    }

    pub(super) fn lacks_script(&self) -> bool {
        self.dispatch.as_ref().is_some_and(|dispatch| dispatch.missing_script.is_some())
    }
}

impl Registry {
    /// Checks that all of a behaviour fits a class below `parent`.
    pub(crate) fn check_behaviour(
        &self,
        class: Class,
        parent: ClassId,
        behaviour: &Behaviour,
    ) -> Result<(), Error> {
        let mut dispatch = self[parent].dispatch.as_deref().cloned().unwrap_or_default();
        let fault = dispatch.extend(&self[parent], class, behaviour).into_iter().next();
        let chain = vec![class.short_name().into()];
        fault.map_or(Ok(()), |reason| Err(Error::InvalidClass { chain, reason }))
    }

    /// Works out a record's dispatch from its parent's. What a change of the parent has made unfit is
    /// left out, and comes back if the parent does.
    pub(super) fn link_behaviour(&mut self, id: ClassId) {
        let (record, Some(parent)) = (&self[id], self[id].parent_generation()) else { return };
        let Some(Declaration { class, script, behaviour, .. }) = record.declaration.as_deref()
        else {
            return;
        };
        let (parent, behaviour) = (&self[parent.id], behaviour.lock().clone());
        let (mut dispatch, mut hooks) = (parent.dispatch.clone(), parent.hooks);
        if let Some(behaviour) = behaviour {
            let own = Arc::make_mut(dispatch.get_or_insert_default());
            own.extend(parent, *class, &behaviour);
            hooks = own.tables(record.native);
        } else if let Some(script) = script {
            let own = Arc::make_mut(dispatch.get_or_insert_default());
            own.missing_script = Some((*class, script.clone()));
        }
        (self[id].dispatch, self[id].hooks) = (dispatch, hooks);
    }

    /// Returns the behaviour that the class had.
    pub(crate) fn set_behaviour(
        &mut self,
        id: ClassId,
        behaviour: Behaviour,
    ) -> Result<Option<Behaviour>, Error> {
        let (record, class) = (&self[id], self[id].class);
        let Some((declared, parent)) = record.declaration.as_ref().zip(record.parent_generation())
        else {
            let (object, reason) = (class.to_string(), "it is a Rust class".into());
            return Err(Error::Refused { action: "set the behaviour of", object, reason });
        };
        self.check_behaviour(class, parent.id, &behaviour)?;
        let former = declared.behaviour.lock().replace(behaviour);
        // Earlier versions too, since an undo may bring them back.
        let heirs = self.records().filter(|record| record.is_a(class));
        let mut heirs = Vec::from_iter(heirs.map(|record| (record.lineage.len(), record.id)));
        heirs.sort_by_key(|&(depth, _)| depth);
        for (_, heir) in heirs {
            let hooks = self[heir].hooks;
            self.link_behaviour(heir);
            self[heir].stamp = super::info::new_stamp();
            self.hook_changes += u64::from(!std::ptr::eq(hooks, self[heir].hooks));
        }
        let any_lacks_script = self.iter().any(ClassInfo::lacks_script);
        self.may_lack_scripts = any_lacks_script;
        Ok(former)
    }

    /// False only if each class that names a script has its behaviour.
    #[inline]
    pub(crate) fn may_lack_scripts(&self) -> bool {
        self.may_lack_scripts
    }
}
