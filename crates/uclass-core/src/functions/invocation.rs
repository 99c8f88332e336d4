//! A call of a closure of a [`Behaviour`](super::Behaviour), as that closure sees it.

use std::fmt;

use super::FunctionInfo;
use crate::class::Implementation;
use crate::reflect::{OwnedValue, View};
use crate::{Error, Obj, Objects, Property, TypeInfo};

/// A store that is borrowed in one way or the other. A hook that takes `&This` has it shared.
#[derive(Debug)]
pub enum Access<'a> {
    /// For reading.
    Shared(&'a Objects),
    /// For reading and writing.
    Exclusive(&'a mut Objects),
}

impl Access<'_> {
    /// The store.
    #[inline]
    pub fn objects(&self) -> &Objects {
        match self {
            Access::Shared(objects) => objects,
            Access::Exclusive(objects) => objects,
        }
    }

    /// The store, unless it is shared.
    #[inline]
    pub fn objects_mut(&mut self) -> Option<&mut Objects> {
        match self {
            Access::Shared(_) => None,
            Access::Exclusive(objects) => Some(objects),
        }
    }

    /// The same access for a shorter time.
    #[inline]
    pub fn reborrow(&mut self) -> Access<'_> {
        match self {
            Access::Shared(objects) => Access::Shared(objects),
            Access::Exclusive(objects) => Access::Exclusive(objects),
        }
    }
}

/// What a closure of a [`Behaviour`](crate::Behaviour) is called with.
pub struct Call<'a> {
    access: Access<'a>,
    object: Obj,
    implementation: &'a Implementation,
    arguments: &'a [View<'a>],
    result: Option<OwnedValue>,
}

impl<'a> Call<'a> {
    /// The object that is called. It may be destroyed during the call.
    #[inline]
    pub fn object(&self) -> Obj {
        self.object
    }

    /// The function or hook that is called.
    #[inline]
    pub fn function(&self) -> &'a FunctionInfo {
        &self.implementation.function
    }

    /// The store.
    #[inline]
    pub fn objects(&self) -> &Objects {
        self.access.objects()
    }

    /// The store, mutably.
    ///
    /// # Errors
    /// In a hook that takes `&This`, and in a call from one.
    pub fn objects_mut(&mut self) -> Result<&mut Objects, String> {
        self.access.objects_mut().ok_or_else(|| "this call may only read".into())
    }

    /// The store, as the caller has lent it.
    #[inline]
    pub fn access(&mut self) -> Access<'_> {
        self.access.reborrow()
    }

    /// One value for each parameter, of its type.
    #[inline]
    pub fn arguments(&self) -> &'a [View<'a>] {
        self.arguments
    }

    /// The argument at that position.
    ///
    /// # Errors
    /// If there is none, or it is no `V`.
    pub fn argument<V: Property>(&self, position: usize) -> Result<&'a V, String> {
        let argument = self.arguments.get(position).and_then(|argument| argument.downcast());
        argument.ok_or_else(|| format!("argument {position} is no `{:?}`", TypeInfo::of::<V>()))
    }

    /// Sets the result. The call fails if it ends without one of the function's type, unless that is `()`.
    pub fn reply<V: Property>(&mut self, result: V) {
        self.reply_with(OwnedValue::new(result, TypeInfo::of::<V>()));
    }

    /// As [`reply`](Self::reply), for a type that is chosen at run time.
    pub fn reply_with(&mut self, result: OwnedValue) {
        self.result = Some(result);
    }

    /// Runs what the parent class would, with the same arguments, and gives its result.
    ///
    /// # Errors
    /// As [`FunctionInfo::call`], as text.
    pub fn base(&mut self) -> Result<OwnedValue, String> {
        let Implementation { function, parent, .. } = self.implementation;
        let arguments = self.arguments.iter().map(|argument| argument.to_owned_value()).collect();
        let result = function.call_as(*parent, self.access.reborrow(), self.object, arguments);
        result.map_err(|error| error.to_string())
    }
}

impl fmt::Debug for Call<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Call").field(&self.object).field(self.function()).finish()
    }
}

impl Implementation {
    /// Runs the closure, and checks its result. That is `None` only for `()`.
    #[inline]
    pub(crate) fn run(
        &self,
        access: Access<'_>,
        object: Obj,
        arguments: &[View<'_>],
    ) -> Result<Option<OwnedValue>, Error> {
        let access = match access {
            Access::Exclusive(objects) if self.function.only_reads() => Access::Shared(objects),
            access => access,
        };
        let mut call = Call { access, object, implementation: self, arguments, result: None };
        (self.body)(&mut call).map_err(|reason| self.failure(reason))?;
        let given = call.result.as_ref().map_or(TypeInfo::of::<()>(), |result| result.view().ty());
        match given.id == self.function.returns().id {
            true => Ok(call.result),
            false => Err(self.failure(format!("it has given `{given:?}` as its result"))),
        }
    }

    #[cold]
    fn failure(&self, reason: String) -> Error {
        let function = format!("{}.{}", self.class.short_name(), self.function.name());
        Error::CallFailed { function, reason }
    }
}
