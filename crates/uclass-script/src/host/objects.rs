//! The members of an object: its properties, its functions, its scripts' helpers and the verbs.

use mlua::{LuaString, Value};
use uclass_core::extend::{self, did_you_mean};
use uclass_core::{ClassInfo, FunctionInfo, Kind, Obj, Objects, PropertyFlags, PropertyInfo};

use super::verbs::verbs_of;
use super::{Request, places, remote};
use crate::classes::lineage;
use crate::convert::inside;
use crate::datum::{Datum, Place};
use crate::error::Fault;
use crate::members::Member;
use crate::scope::Scope;

pub(super) fn index(scope: &Scope<'_>, object: Obj, name: &str) -> Result<Datum, Fault> {
    let (converter, objects) = (scope.converter()?, scope.objects()?);
    if name == "is_valid" && !object.is_valid(objects) {
        return Ok(Datum::Method(name.into()));
    }
    let class = converter.class_of(object)?;
    if class.property(name).is_some() {
        let place = Place { object: object.downgrade(), path: name.into() };
        return places::read(converter, objects.view(object, name)?, Some(place));
    }
    let scripts = || lineage(objects, class.class()).filter_map(ClassInfo::script);
    if class.function(name).is_none()
        && class.hook(name).is_none()
        && let Some(file) = scripts().find(|file| scope.vm.helper(file, name).is_some())
    {
        return Ok(Datum::Helper { file: file.into(), name: name.into() });
    }
    let overridden = name.strip_prefix("super_").and_then(|hook| class.hook(hook));
    if class.function(name).or(overridden).is_some()
        || verbs_of(class).any(|verb| verb.name == name)
    {
        return Ok(Datum::Method(name.into()));
    }
    if class.hook(name).is_some() {
        return Err(format!(
            "only the game calls `{name}`; an override reaches its base's as `super_{name}`"
        )
        .into());
    }
    let supers = class.hooks().map(|hook| format!("super_{}", hook.name()));
    let others = Vec::from_iter(supers.chain(scope.vm.helpers_of(objects, class)));
    let names = class
        .property_link()
        .map(PropertyInfo::name)
        .chain(class.functions().map(FunctionInfo::name));
    let names =
        names.chain(verbs_of(class).map(|verb| verb.name)).chain(others.iter().map(String::as_str));
    Err(format!(
        "`{}` has no property or function `{name}`{}",
        class.name(),
        did_you_mean(name, names)
    )
    .into())
}

pub(super) fn assign(
    scope: &mut Scope<'_>,
    object: Obj,
    name: &str,
    value: &Datum,
) -> Result<Datum, Fault> {
    let class = scope.converter()?.class_of(object)?;
    if class.property(name).is_none() {
        let hint = match &*did_you_mean(name, class.property_link().map(PropertyInfo::name)) {
            "" => "; declare it among the `properties` of the class".into(),
            hint => hint.to_owned(),
        };
        return Err(format!("`{}` has no property `{name}`{hint}", class.name()).into());
    }
    places::overwrite(scope, &Place { object: object.downgrade(), path: name.into() }, value)
}

/// Rust code keeps up its `read_only` properties itself. A data-defined class's are for its script to write.
pub(super) fn is_writable(objects: &Objects, property: &PropertyInfo) -> bool {
    !property.flags().contains(PropertyFlags::READ_ONLY)
        || objects.class_info(property.declared_by()).is_some_and(|class| !class.is_native())
}

pub(super) fn call(
    scope: &mut Scope<'_>,
    object: Obj,
    name: &str,
    arguments: &[Datum],
) -> Result<Datum, Fault> {
    let objects = scope.objects()?;
    if name == "is_valid" && !object.is_valid(objects) {
        return Ok(Datum::Bool(false));
    }
    let class = scope.converter()?.class_of(object)?;
    let (function, as_class) = match (class.function(name), name.strip_prefix("super_")) {
        (Some(function), _) => (function, None),
        (None, Some(hook)) => {
            let own =
                objects.class_info(scope.run.origin.class).filter(|own| class.is_a(own.class()));
            let own = own.ok_or_else(|| format!("`{name}` works only on `self`"))?;
            (
                own.hook(hook).ok_or_else(|| format!("`{}` has no hook `{hook}`", own.name()))?,
                own.parent(),
            )
        }
        (None, None) => {
            let verb = verbs_of(class).find(|verb| verb.name == name);
            let verb =
                verb.ok_or_else(|| format!("`{}` has no function `{name}`", class.name()))?;
            return inside(name, (verb.run)(&mut Request { scope, object, arguments }));
        }
    };
    let function = function.clone();
    let arguments = scope.typed_arguments(name, function.parameters(), arguments)?;
    scope.run.has_acted |= !function.only_reads();
    if as_class.is_none()
        && let Some(objects) = scope.store.as_mut().and_then(extend::Access::objects_mut)
        && let Some(sent) = remote::route(objects, object, &function, &arguments)
    {
        return Ok(sent.map(|()| Datum::Nil)?);
    }
    let store = scope.store.as_mut().ok_or("the game is out of reach here")?.reborrow();
    let result = function.call_as(as_class.unwrap_or_default(), store, object, arguments)?;
    scope.converter()?.copy(result.view())
}

/// Notes a member that a script has just used and got `value` for, so that the next use is quick.
pub(crate) fn remember_member(
    scope: &Scope<'_>,
    object: Obj,
    name: &LuaString,
    value: &Value,
) -> Result<(), Fault> {
    let (machine, Ok(objects)) = (&scope.vm.machine, scope.objects()) else { return Ok(()) };
    let Some(class) = objects.class_info_of(object) else { return Ok(()) };
    if machine.with_members(|members| members.knows(class, name)) {
        return Ok(());
    }
    let text = name.to_str()?;
    let member = match extend::Member::position(class, &text).zip(class.property(&text)) {
        Some((position, info)) => {
            // An adapter may refuse a value halfway, which only the general way takes back.
            let kind = info.ty().kind();
            let is_plain = matches!(kind, Kind::Bool) || info.ty().plain_size().is_some();
            Member::Property { position, kind, is_writable: is_plain && is_writable(objects, info) }
        }
        // A helper may bring long strings, which the meter has to hear of in each call.
        None if lineage(objects, class.class())
            .filter_map(|base| scope.vm.modules.lock().get(base.script()?))
            .any(|module| module.tab.price() > 1) =>
        {
            return Ok(());
        }
        None if value.is_function() => Member::Method(machine.lua.create_registry_value(value)?),
        None => return Ok(()),
    };
    machine.with_members(|members| members.learn(class, name.clone(), member));
    machine.lua.expire_registry_values();
    Ok(())
}
