//! What the prelude checks and fetches around a wait.

use uclass_actor::ObjWorldExt;
use uclass_core::extend::{OwnedValue, WeakValue};

use super::event_parameters;
use crate::datum::{Datum, handle};
use crate::error::Fault;
use crate::scope::Scope;

pub(super) fn answer(
    scope: &mut Scope<'_>,
    question: &str,
    arguments: &[Datum],
) -> Result<Datum, Fault> {
    match (question, arguments) {
        ("may_wait", [seconds]) => check_wait(scope, seconds)?,
        ("expendable", []) => scope.run.extras().is_expendable = true,
        ("stand_in", [Datum::Text(name), arguments @ ..]) => {
            let is_first = !std::mem::replace(&mut scope.run.extras().has_stand_in, true);
            if is_first && scope.run.has_acted && scope.run.origin.function_name == **name {
                return Err(format!(
                    "call `stand_in` first: a restore runs `{name}` up to here, and would repeat what \
                     it has done"
                )
                .into());
            }
            check_wait(scope, &Datum::Number(0.0))?;
            let arguments = checked_call(scope, scope.run.object, name, arguments)?;
            scope.run.extras().stand_in = Some((name.clone(), arguments));
        }
        ("heard", [Datum::Place(event)]) => {
            let heard = scope.run.extras().heard.take().unwrap_or_default();
            let (converter, objects) = (scope.converter()?, scope.objects()?);
            let ty = objects.view(handle(event.object), &event.path)?.ty().event_arguments();
            let ty = ty.ok_or("it is no event")?;
            let whole =
                OwnedValue::build(ty, |whole| whole.set_value(&heard.to_value(objects), objects))?;
            let (count, arguments) = match (event_parameters(ty), converter.copy(whole.view())?) {
                (Some(members), tuple) => (members.len(), tuple),
                (None, only) => (1, Datum::List(vec![only])),
            };
            let entries = [("count", Datum::Number(count as f64)), ("arguments", arguments)];
            return Ok(Datum::Table(
                entries.map(|(key, value)| (Datum::Text(key.into()), value)).into(),
            ));
        }
        _ => {
            return Err(
                "`stand_in` takes the name of a declared function, and then its arguments".into()
            );
        }
    }
    Ok(Datum::Nil)
}

fn check_wait(scope: &mut Scope<'_>, seconds: &Datum) -> Result<(), Fault> {
    if !matches!(seconds, Datum::Number(seconds) if !seconds.is_nan()) {
        return Err(format!("a wait takes seconds, and is given {}", seconds.describe()).into());
    } else if scope.run.origin.has_result {
        return Err(
            "a function with a result cannot wait, since its caller needs that at once".into()
        );
    }
    let (object, objects) = (scope.run.object, scope.objects_mut()?);
    match object.is_valid(objects) && object.world(objects).is_null() {
        true => Err("only an object in a world can wait".into()),
        false => Ok(()),
    }
}

/// The arguments for a later call of a reflected function, as a timer or a stand-in keeps them.
pub(super) fn checked_call(
    scope: &Scope<'_>,
    object: uclass_core::Obj,
    name: &str,
    arguments: &[Datum],
) -> Result<Vec<WeakValue>, Fault> {
    let (class, objects) = (scope.converter()?.class_of(object)?, scope.objects()?);
    let Some(function) = class.function(name) else {
        let unknown = objects.check_call(object, name, &[]).err().map(|error| error.to_string());
        return Err(format!(
            "{} (a script's has to be declared in `functions`)",
            unknown.unwrap_or_default()
        )
        .into());
    };
    let typed = scope.typed_arguments(name, function.parameters(), arguments)?;
    let values = Vec::from_iter(typed.iter().map(|argument| argument.view().to_value()));
    objects.check_call(object, name, &values)?;
    Ok(values.iter().map(WeakValue::new).collect())
}
