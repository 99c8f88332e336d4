//! All that a script can ask of the game. Questions and answers are [`Datum`]s, so nothing here runs Luau.

mod library;
mod objects;
mod places;
mod random;
pub(crate) mod remote;
mod verbs;
mod waiting;

use uclass_actor::{ObjWorldExt, World};
use uclass_core::extend::OwnedValue;
use uclass_core::{Class, Obj, Property, PropertyInfo, TypeInfo, UClass};

pub(crate) use library::LIBRARY;
pub(crate) use objects::remember_member;
pub(crate) use places::{event_parameters, is_tag_set};
pub(crate) use random::ScriptRandom;
pub(crate) use verbs::{VERBS, Verb};

use crate::convert::{Converter, inside};
use crate::datum::{Datum, handle};
use crate::error::Fault;
use crate::scope::Scope;

/// A call into the game takes the time of many steps of Luau's own.
const CALL_STEPS: usize = 10;

/// Answers one of the questions that the prelude asks.
pub(crate) fn answer(
    scope: &mut Scope<'_>,
    question: &str,
    arguments: &[Datum],
) -> Result<Datum, Fault> {
    use Datum::{Object, Place, Text};
    if question == "call" {
        scope.vm.spend(CALL_STEPS)?;
        if scope.run.object.is_valid(scope.objects()?) {
            scope.run.extras().world = scope.run.object.world(scope.objects()?);
        }
    }
    match (question, arguments) {
        ("print", [Text(text)]) => {
            tracing::info!(target: "uclass::script", "{}", scope.vm.located(text));
            Ok(Datum::Nil)
        }
        ("missing", [Text(library), Text(name)]) => Err(library::missing(library, name)),
        _ if scope.run.object.is_null() => {
            Err("the top level of a file cannot reach the game; do this in a function of a class"
                .into())
        }
        ("random", bounds) => random::random(scope, bounds),
        ("randomseed", &[Datum::Number(seed)]) => random::seed(scope, seed),
        ("index", [Object(object), Text(name)]) => objects::index(scope, handle(*object), name),
        ("assign", [Object(object), Text(name), value]) => {
            objects::assign(scope, handle(*object), name, value)
        }
        ("call", [Object(object), Text(name), rest @ ..]) => {
            objects::call(scope, handle(*object), name, rest)
        }
        ("describe", [Object(object)]) => Ok(Text(
            scope.objects()?.path(handle(*object)).unwrap_or_else(|| "a destroyed object".into()),
        )),
        ("call", [Datum::Nil, Text(name), rest @ ..]) if name.contains('.') => {
            library::call(scope, name, rest)
        }
        ("may_wait" | "stand_in" | "expendable" | "heard", _) => {
            waiting::answer(scope, question, arguments)
        }
        (_, [Place(place), rest @ ..]) => places::answer(scope, place, question, rest),
        ("call", [_, Text(name), ..]) => {
            Err(format!("call `{name}` with a colon, as in `self:{name}()`").into())
        }
        ("index" | "assign", [_, key, ..]) => {
            Err(format!("{} names no member of an object", key.describe()).into())
        }
        _ => Err(format!("`{question}` cannot take these arguments").into()),
    }
}

impl Scope<'_> {
    /// The world that the script's object is in, or was in until the script destroyed it.
    fn world(&self) -> Option<Obj<World>> {
        let noted = self.run.extras.as_ref().map(|extras| extras.world).unwrap_or_default();
        [self.run.object.world(self.objects().ok()?), noted]
            .into_iter()
            .find(|world| !world.is_null())
    }

    fn converter(&self) -> Result<Converter<'_>, Fault> {
        Ok(Converter { vm: self.vm, objects: self.objects()? })
    }

    /// One value for each parameter. Arguments that are missing count as nil.
    fn typed_arguments(
        &self,
        function: &str,
        parameters: &[PropertyInfo],
        arguments: &[Datum],
    ) -> Result<Vec<OwnedValue>, Fault> {
        let (taken, given) = (parameters.len(), arguments.len());
        if given > taken {
            return Err(
                format!("`{function}` is given {given} arguments, and takes {taken}").into()
            );
        }
        let (converter, padded) =
            (self.converter()?, arguments.iter().chain(std::iter::repeat(&Datum::Nil)));
        let typed = parameters.iter().zip(padded).map(|(parameter, argument)| {
            inside(function, inside(parameter.name(), converter.build(parameter.ty(), argument)))
        });
        typed.collect()
    }
}

/// A call of a built-in function.
pub(crate) struct Request<'a, 's> {
    scope: &'a mut Scope<'s>,
    /// The receiver, or for a function of a library the object whose script calls it.
    object: Obj,
    arguments: &'a [Datum],
}

impl Request<'_, '_> {
    fn datum(&self, position: usize) -> &Datum {
        self.arguments.get(position).unwrap_or(&Datum::Nil)
    }

    fn argument<T: Property>(&self, position: usize) -> Result<T, Fault> {
        let typed = self.scope.converter()?.build(TypeInfo::of::<T>(), self.datum(position));
        typed
            .map(OwnedValue::into_inner)
            .map_err(|fault| format!("argument {}: {fault}", position + 1).into())
    }

    /// An argument that names a `T` or a subclass.
    fn class<T: UClass>(&self, position: usize) -> Result<Class<T>, Fault> {
        let class: Class<T> = self.argument(position)?;
        Ok(Some(class).filter(|class| !class.is_null()).ok_or("the name of a class is missing")?)
    }

    fn reply(&self, result: impl Property) -> Result<Datum, Fault> {
        self.scope.converter()?.copy_of(&result)
    }
}
