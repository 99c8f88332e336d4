//! Calling a function by name.

use super::FunctionInfo;
use crate::class::Linked;
use crate::reflect::{OwnedValue, Parts, build};
use crate::suggest::nearest_name;
use crate::{ClassInfo, Error, Obj, Objects, UClass, Value};

impl ClassInfo {
    /// The reflected functions: this class's, then its base's, and so on. One that a subclass repeats
    /// is listed once, as the subclass's.
    pub fn functions(&self) -> impl Iterator<Item = &FunctionInfo> {
        self.native.functions.iter().copied()
    }

    /// The reflected function of that name.
    pub fn function(&self, name: &str) -> Option<&FunctionInfo> {
        self.native.function(name).ok()
    }
}

impl Linked {
    pub(super) fn function(&self, name: &str) -> Result<&'static FunctionInfo, Error> {
        let mut functions = self.functions.iter().copied();
        let names = functions.clone().map(FunctionInfo::name);
        functions.find(|function| function.name() == name).ok_or_else(|| Error::UnknownFunction {
            class: self.native.name().into(),
            name: name.into(),
            nearest: nearest_name(name, names).map(Into::into),
        })
    }
}

impl Objects {
    /// Calls the object's `#[ufunction]` of that name, or its class's override of it.
    ///
    /// # Errors
    /// If there is no such function, if the arguments do not fit its parameters, and where its verb
    /// would fail. It is not called then.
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
        let (function, typed) = self.prepare_call(Obj::from_raw(object.raw), name, arguments)?;
        let result = function.invoke(self, Obj::from_raw(object.raw), typed)?;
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
    ) -> Result<(&'static FunctionInfo, Vec<OwnedValue>), Error> {
        let function = self.store.heap.slots.class(self.store.heap.slot(object)?).function(name)?;
        function.check_count(arguments.len())?;
        let typed = function.parameters().iter().zip(arguments).map(|(parameter, argument)| {
            build(parameter.ty(), argument, &self.store.heap).map_err(|misfit| {
                function.misfit(format!("`{}{}`: {}", parameter.name(), misfit.path, misfit.reason))
            })
        });
        Ok((function, typed.collect::<Result<_, _>>()?))
    }
}

impl FunctionInfo {
    pub(super) fn invoke(
        &self,
        objects: &mut Objects,
        object: Obj,
        arguments: Vec<OwnedValue>,
    ) -> Result<OwnedValue, Error> {
        Ok((self.0.invoke)(objects, object, &mut Parts::new(arguments))?.0)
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
