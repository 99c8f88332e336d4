//! Calling a function by name.

use super::{Access, FunctionInfo, Invoke};
use crate::class::Linked;
use crate::hooks::{call, call_ref};
use crate::reflect::{OwnedValue, Parts, build};
use crate::suggest::nearest_name;
use crate::{Class, ClassInfo, Error, Obj, Objects, TypeInfo, UClass, Value};

impl ClassInfo {
    /// The reflected functions: this class's, then its base's, and so on. One that a subclass repeats
    /// is listed once, as the subclass's.
    pub fn functions(&self) -> impl Iterator<Item = &FunctionInfo> + Clone {
        self.added_functions().iter().chain(self.native.listed_functions().map(|own| own as &_))
    }

    /// The reflected function of that name.
    pub fn function(&self, name: &str) -> Option<&FunctionInfo> {
        self.functions().find(|function| function.name() == name)
    }

    /// What a data-defined subclass can [override](crate::Behaviour::hook): the functions that are no
    /// shared methods, and the built-in hooks but for those that the collector calls.
    pub fn hooks(&self) -> impl Iterator<Item = &FunctionInfo> + Clone {
        let native = self.native.functions.iter().map(|&own| own as &_);
        self.added_functions().iter().chain(native).filter(|function| function.is_virtual())
    }

    /// The one of [`hooks`](Self::hooks) that has that name.
    pub fn hook(&self, name: &str) -> Option<&FunctionInfo> {
        self.hooks().find(|hook| hook.name() == name)
    }

    pub(super) fn find_function(&self, name: &str) -> Result<&FunctionInfo, Error> {
        find(self.name(), self.functions(), name)
    }
}

impl Linked {
    fn listed_functions(&self) -> impl Iterator<Item = &'static FunctionInfo> + Clone {
        self.functions.iter().copied().filter(|function| function.is_listed())
    }

    pub(super) fn find_function(&self, name: &str) -> Result<&'static FunctionInfo, Error> {
        find(self.native.name(), self.listed_functions(), name)
    }
}

fn find<'a>(
    class: &str,
    functions: impl Iterator<Item = &'a FunctionInfo> + Clone,
    name: &str,
) -> Result<&'a FunctionInfo, Error> {
    functions.clone().find(|function| function.name() == name).ok_or_else(|| {
        let nearest = nearest_name(name, functions.map(FunctionInfo::name)).map(Into::into);
        Error::UnknownFunction { class: class.into(), name: name.into(), nearest }
    })
}

impl Objects {
    /// Calls the object's `#[ufunction]` of that name, or its class's override of it.
    ///
    /// # Errors
    /// If there is no such function, if the arguments do not fit its parameters, and where its verb
    /// would fail. It is not called then. Also if it is a closure of a behaviour, and that fails.
    ///
    /// # Examples
    /// ```
    /// # use uclass_core::prelude::*;
    /// use uclass_core::Value;
    ///
    /// #[derive(UClass, Default)]
    /// struct Purse { gold: u32 }
    ///
    /// #[umethods]
    /// impl Purse {
    ///     #[ufunction]
    ///     fn add(this: &mut This<Self>, coins: u32) -> u32 {
    ///         this.gold += coins;
    ///         this.gold
    ///     }
    /// }
    ///
    /// let mut objects = Objects::new();
    /// let purse = objects.create::<Purse>();
    /// assert_eq!(objects.call_function(purse, "add", &[Value::Int(5)])?, Value::Int(5));
    /// # Ok::<(), uclass_core::Error>(())
    /// ```
    #[doc(alias = "ProcessEvent")]
    pub fn call_function<T: UClass>(
        &mut self,
        object: Obj<T>,
        name: &str,
        arguments: &[Value],
    ) -> Result<Value, Error> {
        self.call_function_as(Class::null(), object, name, arguments)
    }

    /// As [`call_function`](Self::call_function), but without the overrides of the data-defined classes
    /// below `class`. If the object is no `class`, or that has no such function, none is left out.
    ///
    /// # Errors
    /// As for `call_function`.
    pub fn call_function_as<T: UClass>(
        &mut self,
        class: Class,
        object: Obj<T>,
        name: &str,
        arguments: &[Value],
    ) -> Result<Value, Error> {
        let object = Obj::from_raw(object.raw);
        let (function, typed) = self.prepare_call(object, name, arguments)?;
        let applies = self.class_info(class).is_some_and(|base| base.function(name).is_some())
            && self.class_info_of(object).is_some_and(|own| own.is_a(class));
        let class = if applies { class } else { Class::null() };
        let result = function.call_as(class, Access::Exclusive(self), object, typed)?;
        Ok(self.store.heap.neutral(result.view()))
    }

    /// Checks a call that is to be made later with [`call_function`](Self::call_function).
    ///
    /// # Errors
    /// If the handle is null or stale, there is no such function, or the arguments do not fit.
    pub fn check_call<T: UClass>(
        &self,
        object: Obj<T>,
        name: &str,
        arguments: &[Value],
    ) -> Result<(), Error> {
        self.prepare_call(Obj::from_raw(object.raw), name, arguments).map(drop)
    }

    fn prepare_call(
        &self,
        object: Obj,
        name: &str,
        arguments: &[Value],
    ) -> Result<(FunctionInfo, Vec<OwnedValue>), Error> {
        let function =
            self.store.heap.class_info(self.store.heap.slot(object)?).find_function(name)?;
        function.check_count(arguments.len())?;
        let typed = function.parameters().iter().zip(arguments).map(|(parameter, argument)| {
            build(parameter.ty(), argument, &self.store.heap).map_err(|misfit| {
                function.misfit(format!("`{}{}`: {}", parameter.name(), misfit.path, misfit.reason))
            })
        });
        Ok((function.clone(), typed.collect::<Result<_, _>>()?))
    }
}

impl FunctionInfo {
    /// Calls the function, or the override of it that the object's class has, with one value of the very
    /// type of each parameter. Clone it first if it is borrowed from the store.
    ///
    /// # Errors
    /// If the object's class does not have it, if the arguments do not fit, if it is no function that
    /// [only reads](Self::only_reads) or has a closure and `access` is shared, where its verb would fail,
    /// and if its closure fails.
    pub fn call(
        &self,
        access: Access<'_>,
        object: Obj,
        arguments: Vec<OwnedValue>,
    ) -> Result<OwnedValue, Error> {
        self.call_as(Class::null(), access, object, arguments)
    }

    /// As [`call`](Self::call), but without the overrides of the data-defined classes below `class`,
    /// which is a base of the object's. This is how an override calls its parent's.
    ///
    /// # Errors
    /// As for `call`.
    pub fn call_as(
        &self,
        class: Class,
        access: Access<'_>,
        object: Obj,
        arguments: Vec<OwnedValue>,
    ) -> Result<OwnedValue, Error> {
        let heap = &access.objects().store.heap;
        let own = heap.live_slot(object).map(|slot| heap.class_info(slot));
        let class = match own {
            Some(own) if !class.is_null() && !own.is_a(class) => {
                let (expected, found) = (class.to_string(), own.class.to_string());
                return Err(Error::WrongClass { expected, found });
            }
            _ => heap.classes.get(class).or(own),
        };
        let closure = class.filter(|_| self.is_virtual());
        let Some(closure) = closure.and_then(|class| class.implementation(self.name())).cloned()
        else {
            return self.call_native(access, object, arguments);
        };
        closure.function.check_types(&arguments)?;
        let views = Vec::from_iter(arguments.iter().map(OwnedValue::view));
        let run = |access: Access<'_>| closure.run(access, object, &views);
        let result = match access {
            Access::Exclusive(objects) if !closure.function.only_reads() => {
                call(objects, object, |this| run(Access::Exclusive(this.objects_mut())))
            }
            access => {
                call_ref(access.objects(), object, |this| run(Access::Shared(this.objects())))
            }
        };
        Ok(result??.unwrap_or_else(|| OwnedValue::new((), TypeInfo::of::<()>())))
    }

    fn call_native(
        &self,
        access: Access<'_>,
        object: Obj,
        arguments: Vec<OwnedValue>,
    ) -> Result<OwnedValue, Error> {
        self.check_types(&arguments)?;
        let arguments = &mut Parts::new(arguments);
        let reason = match (self.decl.invoke, access) {
            (Invoke::Shared(run), access) => return Ok(run(access.objects(), object, arguments)?.0),
            (Invoke::Exclusive(run), Access::Exclusive(objects)) => {
                return Ok(run(objects, object, arguments)?.0);
            }
            (Invoke::Exclusive(_), _) => "it may change objects, and this call may only read",
            (Invoke::Closure, access) => {
                access.objects().store.heap.slot(object)?;
                "the class does not have it"
            }
        };
        Err(Error::Refused { action: "call", object: self.to_string(), reason: reason.into() })
    }

    fn check_types(&self, arguments: &[OwnedValue]) -> Result<(), Error> {
        self.check_count(arguments.len())?;
        let mut pairs = self.parameters().iter().zip(arguments.iter().map(|own| own.view().ty()));
        pairs.find(|(parameter, given)| parameter.ty().id != given.id).map_or(
            Ok(()),
            |(parameter, given)| {
                Err(self.misfit(format!("`{}` is given a `{given:?}`", parameter.name())))
            },
        )
    }

    fn check_count(&self, given: usize) -> Result<(), Error> {
        match self.parameters().len() {
            taken if taken == given => Ok(()),
            taken => Err(self.misfit(format!("it takes {taken}, and is given {given}"))),
        }
    }

    pub(super) fn misfit(&self, reason: String) -> Error {
        Error::WrongArguments { function: self.to_string(), reason }
    }
}
