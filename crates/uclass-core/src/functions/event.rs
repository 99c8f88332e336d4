//! Events as properties.

use std::fmt;
use std::marker::PhantomData;

use super::bindings::{AuthoredIndex, Binding, FEW, RuntimeBindings};
use super::by_path::EventOps;
use super::{Access, FunctionInfo};
use crate::hash::SeededSet;
use crate::reflect::{OwnedValue, Shape, View};

use crate::{Context, Error, Obj, Objects, Property, PropertyInfo, TypeInfo, UClass};

/// A property that holds bindings to reflected functions, which [`Obj::broadcast`] calls.
///
/// `A` is the argument, or a tuple of them. A bound function has the same parameters, except that it
/// may take a base class for a handle; its result is ignored.
///
/// Bindings keep nothing alive, and instancing redirects them. Authored ones, from [`Event::add`], are
/// part of the property's value. Those that [`Event::bind`] makes at run time are no override, as long
/// as the event is not inside a container or an enum.
///
/// ```
/// # use uclass_core::prelude::*;
/// #[derive(UClass, Default)]
/// struct Bell { rung: Event<u32> }
///
/// #[derive(UClass, Default)]
/// struct Monk { heard: u32 }
///
/// #[umethods]
/// impl Monk {
///     #[ufunction]
///     fn listen(this: &mut This<Self>, strokes: u32) {
///         this.heard += strokes;
///     }
/// }
///
/// let mut objects = Objects::new();
/// let (bell, monk) = (objects.create::<Bell>(), objects.create::<Monk>());
/// Event::bind(&mut objects, bell, |bell| &mut bell.rung, monk, "listen")?;
/// bell.broadcast(&mut objects, |bell| &bell.rung, 3)?;
/// assert_eq!(objects[monk].heard, 3);
/// # Ok::<(), uclass_core::Error>(())
/// ```
#[doc(alias("delegate", "DECLARE_DYNAMIC_MULTICAST_DELEGATE"))]
#[derive(Property)]
pub struct Event<A: Property = ()> {
    #[uproperty(attribute = EventOps::of::<A>())]
    authored: Vec<Binding>,
    #[uproperty(read_only)]
    in_play: RuntimeBindings,
    #[uproperty(skip)]
    index: AuthoredIndex,
    #[uproperty(skip)]
    arguments: PhantomData<fn(A)>,
}

/// If the value is an event: the target of each authored binding that it cannot call, and why.
pub(super) fn unfit_bindings(objects: &Objects, value: View<'_>) -> Vec<(Obj, String)> {
    let Some(arguments) = value.ty().event_arguments() else { return Vec::new() };
    let unfit = |binding: &Binding| {
        let target = binding.target.upgrade(objects)?;
        let class = objects.class_info_of(target)?;
        let error = fitting(arguments, class.find_function(&binding.function.text())).err()?;
        Some((target, error.to_string()))
    };
    value.member(0).downcast::<Vec<Binding>>().into_iter().flatten().filter_map(unfit).collect()
}

impl crate::TypeInfo {
    /// False for the member of an [`Event`] that holds what [`Event::bind`] has bound, which is
    /// neither saved nor overridden.
    #[inline]
    pub fn is_saved(&self) -> bool {
        !self.is::<RuntimeBindings>()
    }
}

impl<A: Property> Event<A> {
    /// Adds an authored binding, as `construct`, a template edit or an editor does. Adding it again
    /// changes nothing.
    ///
    /// # Errors
    /// If class `U` has no such `#[ufunction]`, or its parameters do not fit.
    pub fn add<U: UClass>(&mut self, target: Obj<U>, function: &str) -> Result<(), Error> {
        fitting(TypeInfo::of::<A>(), U::__native().linked().find_function(function))?;
        self.index.add(&mut self.authored, Binding::new(target, function));
        Ok(())
    }

    /// Binds the target's function to the event that `select` picks from `source`. A save game
    /// holds the binding, and no other file. Binding it again changes nothing.
    ///
    /// # Errors
    /// For a null or stale handle or a template, and as for [`Event::add`].
    #[doc(alias = "AddDynamic")]
    pub fn bind<T: UClass, U: UClass>(
        cx: &mut (impl Context + ?Sized),
        source: Obj<T>,
        select: impl Fn(&mut T) -> &mut Event<A>,
        target: Obj<U>,
        function: &str,
    ) -> Result<(), Error> {
        let target = Obj::from_raw(target.raw);
        Event::bind_at(
            cx.objects_mut(),
            |objects| Ok(select(objects.try_get_mut(source)?)),
            target,
            function,
        )
    }

    pub(super) fn bind_at(
        objects: &mut Objects,
        locate: impl Fn(&mut Objects) -> Result<&mut Event<A>, Error>,
        target: Obj,
        function: &str,
    ) -> Result<(), Error> {
        let class = objects.store.heap.class_info(objects.store.heap.instance_slot(target)?);
        fitting(TypeInfo::of::<A>(), class.find_function(function))?;
        let event = locate(objects)?;
        let is_short = event.authored.len() + event.in_play.0.len() < FEW;
        if is_short && event.contains(target, function) {
            return Ok(());
        }
        let mut bindings = std::mem::take(&mut event.in_play);
        // Repeats and listeners that have gone would pile up, and only here is the store at hand.
        if is_short || bindings.0.len() == bindings.0.capacity() {
            let mut seen = SeededSet::default();
            bindings.retain(|&binding| {
                binding.may_be_called(objects) && (is_short || seen.insert(binding))
            });
            bindings.0.reserve(bindings.0.len());
        }
        bindings.0.push(Binding::new(target, function));
        locate(objects)?.in_play = bindings;
        Ok(())
    }

    /// Removes a binding of either kind, and tells whether it was there.
    pub fn remove<U: UClass>(&mut self, target: Obj<U>, function: &str) -> bool {
        let Some(binding) = Binding::existing(target, function) else { return false };
        self.index.remove(&mut self.authored, binding) | self.in_play.remove(binding)
    }

    /// Whether the target's function is bound.
    pub fn contains<U: UClass>(&self, target: Obj<U>, function: &str) -> bool {
        Binding::existing(target, function).is_some_and(|binding| self.holds(&binding, 0))
    }
}

impl<A: Property> Event<A> {
    fn listed(&self) -> impl Iterator<Item = &Binding> + Clone {
        self.authored.iter().chain(&self.in_play.0)
    }

    /// The bindings that count, each with its position among those `listed`.
    fn bindings(&self) -> impl Iterator<Item = (usize, Binding)> {
        let mut seen = SeededSet::default();
        let is_short = self.authored.len() + self.in_play.0.len() <= FEW;
        self.listed().copied().enumerate().filter(move |&(position, binding)| {
            let is_first = match is_short {
                true => !self.listed().take(position).any(|&earlier| earlier == binding),
                false => seen.insert(binding),
            };
            is_first && binding != Binding::REMOVED
        })
    }

    /// Looks at `position` first, which keeps a broadcast linear while nothing is removed.
    fn holds(&self, binding: &Binding, position: usize) -> bool {
        self.listed().nth(position) == Some(binding)
            || self.authored.contains(binding)
            || self.in_play.contains(binding)
    }
}

impl<T: UClass> Obj<T> {
    /// Calls the functions bound to the event that `select` picks from this object: the authored ones
    /// first, and each kind in the order of binding.
    ///
    /// A listener may bind, remove and destroy. A binding that is added meanwhile waits for the next
    /// broadcast; one that is removed, or whose target is gone, is skipped. If this object is
    /// destroyed meanwhile, the remaining listeners still hear of the event.
    ///
    /// # Errors
    /// For a null or stale handle. If a listener cannot be called, the others still are, and the first
    /// such error is returned.
    pub fn broadcast<A: Property>(
        self,
        cx: &mut (impl Context + ?Sized),
        select: impl Fn(&T) -> &Event<A>,
        arguments: A,
    ) -> Result<(), Error> {
        let source = Obj::from_raw(self.raw);
        Event::broadcast_at(
            cx.objects_mut(),
            source,
            |objects| Ok(select(objects.try_get(self)?)),
            &arguments,
        )
    }
}

impl<A: Property> Event<A> {
    pub(super) fn broadcast_at(
        objects: &mut Objects,
        source: Obj,
        locate: impl Fn(&Objects) -> Result<&Event<A>, Error>,
        arguments: &A,
    ) -> Result<(), Error> {
        let event = locate(objects)?;
        let (bindings, event) = (Vec::from_iter(event.bindings()), std::ptr::from_ref(event));
        objects.tell_resources_of_broadcast(source, event.cast(), arguments);
        let mut outcome = Ok(());
        for (position, binding) in bindings {
            let is_in = |event: &Event<A>| event.holds(&binding, position);
            let is_bound = locate(objects).ok().is_none_or(is_in);
            let Some(target) = binding.target.upgrade(objects).filter(|_| is_bound) else {
                continue;
            };
            let class = objects.store.heap.class_info(target.raw.slot());
            let function =
                fitting(TypeInfo::of::<A>(), class.find_function(&binding.function.text()));
            let called = function.cloned().and_then(|function| {
                function.call(Access::Exclusive(objects), target, converted(arguments, &function))
            });
            outcome = outcome.and(called.map(drop));
        }
        outcome
    }
}

/// An event's arguments as the parameters of a function that is `fitting`.
fn converted<A: Property>(arguments: &A, function: &FunctionInfo) -> Vec<OwnedValue> {
    let whole = View::new(arguments, TypeInfo::of::<A>());
    let typed = function.parameters().iter().enumerate().map(|(at, parameter)| {
        let argument = if is_tuple(whole.ty()) { whole.member(at) } else { whole };
        if parameter.ty().id == argument.ty().id {
            return argument.to_owned_value();
        }
        let mut upcast = parameter.ty().new_default().expect("a handle has a default");
        *upcast.as_mut().handle() = argument.handle();
        upcast
    });
    typed.collect()
}

fn is_tuple(ty: &TypeInfo) -> bool {
    ty.full_name().starts_with('(')
}

/// The function that was looked for, if an event whose arguments are `whole` can call it.
pub(super) fn fitting<'a>(
    whole: &'static TypeInfo,
    found: Result<&'a FunctionInfo, Error>,
) -> Result<&'a FunctionInfo, Error> {
    let function = found?;
    let arguments = match whole.shape {
        Shape::Struct { fields, .. } if is_tuple(whole) => {
            fields.iter().map(PropertyInfo::ty).collect()
        }
        _ => vec![whole],
    };
    let (taken, given) = (function.parameters().len(), arguments.len());
    if taken != given {
        let list: Vec<_> = arguments.iter().map(|ty| format!("{ty:?}")).collect();
        let reason =
            format!("it takes {taken}, and the event's arguments are `({})`", list.join(", "));
        return Err(function.misfit(reason));
    }
    let mut pairs = function.parameters().iter().zip(arguments);
    let misfit = pairs.find(|(parameter, given)| !accepts(parameter.ty(), given));
    misfit.map_or(Ok(function), |(parameter, given)| {
        Err(function.misfit(format!("`{}`: the event gives `{given:?}`", parameter.name())))
    })
}

fn accepts(parameter: &TypeInfo, argument: &TypeInfo) -> bool {
    let class_of = |ty: &TypeInfo| match ty.shape {
        Shape::Handle { class, .. } => Some(class().identity()?.native()?.linked()),
        _ => None,
    };
    let classes = class_of(argument).zip(class_of(parameter));
    parameter.id == argument.id || classes.is_some_and(|(class, base)| class.derives_from(base))
}

impl<A: Property> Default for Event<A> {
    fn default() -> Self {
        let (authored, in_play, index) = Default::default();
        Event { authored, in_play, index, arguments: PhantomData }
    }
}

impl<A: Property> Clone for Event<A> {
    fn clone(&self) -> Self {
        Event { authored: self.authored.clone(), in_play: self.in_play.clone(), ..Event::default() }
    }
}

impl<A: Property> fmt::Debug for Event<A> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_list().entries(self.bindings().map(|(_, binding)| binding)).finish()
    }
}
