//! The code that a data-defined class carries, as closures.

use std::fmt;
use std::sync::Arc;

use super::{Call, FunctionInfo, InterfaceInfo};
use crate::attribute::{self, Attribute, Attributes};
use crate::{Class, Error, Objects, Property, TypeInfo, UClass, UInterface};

type LazyType = fn() -> &'static TypeInfo;

pub(crate) type Body = Arc<dyn Fn(&mut Call<'_>) -> Result<(), String> + Send + Sync>;

/// The functions that a data-defined class adds, the hooks that it overrides and the interfaces that
/// it implements. Subclasses inherit them.
///
/// Give it to [`ClassDefinition::behaviour`](crate::ClassDefinition::behaviour), or to
/// [`Objects::set_behaviour`]. Each closure gets a [`Call`], and its `Err` is the reason for a failure.
///
/// ```
/// # use uclass_core::prelude::*;
/// use uclass_core::{Behaviour, FunctionDefinition, Value};
///
/// let double = FunctionDefinition::new("double").parameter::<u32>("number").returns::<u32>();
/// let behaviour = Behaviour::new().function(double, |call| {
///     call.reply(2 * call.argument::<u32>(0)?);
///     Ok(())
/// });
///
/// let mut objects = Objects::new();
/// let abacus = ClassDefinition::<Object>::new("game.Abacus", Class::of::<Object>());
/// let class = objects.define_class(abacus.behaviour(behaviour), |_| Ok(()))?;
/// let abacus = objects.create_with(NewObject::new().class(class))?;
/// assert_eq!(objects.call_function(abacus, "double", &[Value::Int(21)])?, Value::Int(42));
/// # Ok::<(), uclass_core::Error>(())
/// ```
#[doc(alias = "Behavior")]
#[derive(Clone, Default)]
#[must_use]
pub struct Behaviour {
    pub(crate) functions: Vec<(FunctionInfo, Body)>,
    pub(crate) overrides: Vec<(String, Body)>,
    pub(crate) interfaces: Vec<&'static InterfaceInfo>,
}

impl Behaviour {
    /// One that adds and overrides nothing.
    pub fn new() -> Behaviour {
        Behaviour::default()
    }

    /// Adds a reflected function under a name that the class does not inherit. Subclasses can override it.
    pub fn function(
        mut self,
        function: FunctionDefinition,
        body: impl Fn(&mut Call<'_>) -> Result<(), String> + Send + Sync + 'static,
    ) -> Behaviour {
        self.functions.push((FunctionInfo::defined(function), Arc::new(body)));
        self
    }

    /// Overrides one of the parent's [hooks](crate::ClassInfo::hooks), or a function of an interface
    /// that this implements.
    pub fn hook(
        mut self,
        name: &str,
        body: impl Fn(&mut Call<'_>) -> Result<(), String> + Send + Sync + 'static,
    ) -> Behaviour {
        self.overrides.push((name.into(), Arc::new(body)));
        self
    }

    /// Implements the interface `I`. Give its reflected functions their bodies with [`hook`](Self::hook).
    pub fn implement<I: ?Sized + UInterface>(self) -> Behaviour {
        self.implement_interface(InterfaceInfo::of::<I>())
    }

    /// As [`implement`](Self::implement), for an interface that is chosen at run time.
    pub fn implement_interface(mut self, interface: &'static InterfaceInfo) -> Behaviour {
        self.interfaces.push(interface);
        self
    }
}

impl fmt::Debug for Behaviour {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Behaviour")
            .field("functions", &Vec::from_iter(self.functions.iter().map(|(info, _)| info)))
            .field("hooks", &Vec::from_iter(self.overrides.iter().map(|(name, _)| name)))
            .field("interfaces", &self.interfaces)
            .finish()
    }
}

/// The name and signature of a function that a [`Behaviour`] adds.
#[derive(Clone, Debug)]
#[must_use]
pub struct FunctionDefinition {
    pub(super) name: String,
    pub(super) doc: String,
    pub(super) parameters: Vec<(String, LazyType)>,
    pub(super) returns: LazyType,
    pub(super) attributes: Attributes,
}

impl FunctionDefinition {
    /// A function that takes and returns nothing.
    pub fn new(name: &str) -> Self {
        let (doc, parameters, attributes) = Default::default();
        let (name, returns) = (name.into(), TypeInfo::of::<()>);
        FunctionDefinition { name, doc, parameters, returns, attributes }
    }

    /// Adds a parameter of type `V`.
    pub fn parameter<V: Property>(self, name: &str) -> Self {
        self.parameter_of_type(name, TypeInfo::of::<V>)
    }

    /// As [`parameter`](Self::parameter), for a type that is chosen at run time.
    pub fn parameter_of_type(mut self, name: &str, ty: fn() -> &'static TypeInfo) -> Self {
        self.parameters.push((name.into(), ty));
        self
    }

    /// Makes its result a `V`.
    pub fn returns<V: Property>(self) -> Self {
        self.returns_type(TypeInfo::of::<V>)
    }

    /// As [`returns`](Self::returns), for a type that is chosen at run time.
    pub fn returns_type(self, returns: fn() -> &'static TypeInfo) -> Self {
        FunctionDefinition { returns, ..self }
    }

    /// Sets its description.
    pub fn doc(self, doc: &str) -> Self {
        FunctionDefinition { doc: doc.into(), ..self }
    }

    /// Adds an attribute. A function with two of one type is refused.
    pub fn attribute(self, attribute: &'static dyn Attribute) -> Self {
        FunctionDefinition { attributes: attribute::append(self.attributes, attribute), ..self }
    }
}

impl Objects {
    /// Replaces the behaviour of a data-defined class. Its objects and its subclasses' have the new one
    /// from their next call on, and keep all their values. A closure that is running finishes.
    ///
    /// This is no undo step. The behaviour lasts until the class is redefined.
    ///
    /// # Errors
    /// If the class is native or unknown, or the behaviour overrides what the parent does not have or
    /// adds what it has. Nothing changes then.
    pub fn set_behaviour<T: UClass>(
        &mut self,
        class: Class<T>,
        behaviour: Behaviour,
    ) -> Result<(), Error> {
        let id = self.store.heap.register(class.retype())?;
        // Dropped last, since the `Drop` of what a closure holds can panic.
        let _former = self.store.heap.classes.set_behaviour(id, behaviour)?;
        // A plan knows whether its objects have `post_init_properties`.
        self.store.plans = Default::default();
        Ok(())
    }

    /// Checks that a tree can play: that no object in it is of a class which names a
    /// [script](crate::ClassDefinition::script) and has been given no behaviour.
    ///
    /// # Errors
    /// Names the first such object, its class and the script.
    #[inline]
    pub fn check_scripts(&self, root: crate::Obj<impl UClass>) -> Result<(), Error> {
        let heap = &self.store.heap;
        if !heap.classes.may_lack_scripts() {
            return Ok(());
        }
        heap.live_slot(root).map_or(Ok(()), |root| heap.check_scripts(root))
    }
}

impl crate::heap::Heap {
    #[cold]
    fn check_scripts(&self, root: crate::handle::Slot) -> Result<(), Error> {
        let lacking = self.live_tree(root).find_map(|slot| {
            let dispatch = self.class_info(slot).dispatch.as_ref()?;
            Some((slot, dispatch.missing_script.as_ref()?))
        });
        let Some((slot, (class, script))) = lacking else { return Ok(()) };
        let reason = format!(
            "the script `{script}` of `{class}` is not loaded. Turn on the feature `script` of \
             `uclass`; for a class that code defines, then call `load_scripts`"
        );
        Err(Error::Refused { action: "play", object: self.path(slot), reason })
    }
}
