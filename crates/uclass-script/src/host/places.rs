//! Structs, containers, tag sets and events inside objects.
//!
//! Each write makes a whole new value and swaps that in, so one that fails changes nothing.

use uclass_core::extend::{Content, OwnedValue, Pinning, View, did_you_mean};
use uclass_core::{Kind, Obj, PropertyFlags, PropertyInfo, TypeInfo};
use uclass_data::{DataExt, TagQuery, TagSet};

use super::Request;
use super::objects::is_writable;
use crate::convert::{
    Converter, VARIANT, inside, is_tuple, is_vector, member_key, member_position, whole_number,
};
use crate::datum::{Datum, Place, handle};
use crate::error::Fault;
use crate::scope::Scope;

const EVENT_METHODS: [&str; 4] = ["bind", "unbind", "broadcast", "wait"];
const TAG_METHODS: [&str; 5] = ["has", "has_exact", "matches", "add", "remove"];

pub(super) fn answer(
    scope: &mut Scope<'_>,
    place: &Place,
    question: &str,
    rest: &[Datum],
) -> Result<Datum, Fault> {
    let (converter, here) = (scope.converter()?, |fault| format!("`{}`: {fault}", place.path));
    converter.class_of(handle(place.object))?;
    let view = converter.objects.view(handle(place.object), &place.path)?;
    match (question, rest) {
        ("index", [key]) => Ok(index(converter, place, view, key).map_err(here)?),
        ("keys", []) => keys(converter, view),
        ("length", []) => Ok(Datum::Number(length(view).map_err(here)? as f64)),
        ("clone", []) => converter.copy(view),
        ("describe", []) => converter.pay_for(view).map(|()| Datum::Text(format!("{view:?}"))),
        ("is_equal", [Datum::Place(other)]) => {
            converter.pay_for(view)?;
            let other = converter.objects.view(handle(other.object), &other.path)?;
            Ok(Datum::Bool(view.is_identical(other)))
        }
        ("assign", [key, value]) => assign(scope, place, key, value),
        ("replace", [value]) => replace(scope, place, value),
        ("clear", []) if is_list(view.ty()) || matches!(kind_inside(view.ty()), Kind::Map(..)) => {
            replace(scope, place, &Datum::List(Vec::new()))
        }
        ("insert", [value]) => splice(scope, place, length(view).map_err(here)?, 0, Some(value)),
        ("insert", [key, value]) => {
            splice(scope, place, position(key, length(view)? + 1).map_err(here)?, 0, Some(value))
        }
        ("remove", [] | [_]) => {
            let len = length(view).map_err(here)?;
            let at = rest.first().map(|key| position(key, len)).transpose().map_err(here)?;
            let Some(at) = at.or(len.checked_sub(1)) else { return Ok(Datum::Nil) };
            let removed = elements(view, |all| converter.copy(all[at]))?;
            splice(scope, place, at, 1, None).map(|_| removed)
        }
        ("call", [Datum::Text(name), arguments @ ..]) => {
            let (event, request) = (
                view.ty().event_arguments(),
                &mut Request { object: handle(place.object), arguments, scope },
            );
            inside(
                name,
                match event {
                    Some(ty) => call_on_event(request, &place.path, ty, name),
                    None => call_on_tags(request, place, name),
                },
            )
        }
        _ => {
            Err(format!("`{question}` does not work on `{}` with these arguments", place.path)
                .into())
        }
    }
}

/// What a script gets for a value: a copy if that has no parts, and otherwise its place.
pub(super) fn read(
    converter: Converter<'_>,
    view: View<'_>,
    place: Option<Place>,
) -> Result<Datum, Fault> {
    let has_parts = look(view, |content| match content {
        Content::Scalar(_) | Content::Option(_) => false,
        Content::Variant(_, variant, _) => !variant.fields().is_empty(),
        _ => true,
    });
    let is_vector =
        is_vector(if let Kind::Option(content) = view.ty().kind() { content } else { view.ty() });
    match place {
        _ if !has_parts || is_vector => converter.copy(view),
        Some(place) => Ok(Datum::Place(place)),
        None => Ok(Datum::Frozen(Box::new(converter.copy(view)?))),
    }
}

/// Gives `look` what lies inside any adapters and any options that are `Some`.
fn look<R>(view: View<'_>, look_at: impl FnOnce(Content<'_>) -> R) -> R {
    match view.read() {
        Content::Adapted(proxy) => look(proxy.view(), look_at),
        Content::Option(Some(content)) => look(content, look_at),
        content => look_at(content),
    }
}

fn kind_inside(ty: &TypeInfo) -> Kind {
    if let Kind::Option(content) = ty.kind() { kind_inside(content) } else { ty.kind() }
}

fn is_list(ty: &TypeInfo) -> bool {
    matches!(kind_inside(ty), Kind::List(_) | Kind::Set(_))
}

pub(crate) fn is_tag_set(ty: &TypeInfo) -> bool {
    ty.is::<TagSet>()
}

fn length(view: View<'_>) -> Result<usize, Fault> {
    look(view, |content| match content {
        Content::List(items) => Ok(items.len()),
        Content::Set(entries) | Content::Map(entries) => Ok(entries.len()),
        _ => Err("it is no list".into()),
    })
}

/// Gives `work` the elements of a list or a set.
fn elements<R>(
    view: View<'_>,
    work: impl FnOnce(&[View<'_>]) -> Result<R, Fault>,
) -> Result<R, Fault> {
    look(view, |content| match content {
        Content::List(items) => work(&Vec::from_iter(items.iter())),
        Content::Set(entries) => work(&Vec::from_iter(entries.sorted().map(|(key, _)| key))),
        _ => Err("it is no list".into()),
    })
}

/// The index, from zero, that a key from one to `len` stands for.
fn position(key: &Datum, len: usize) -> Result<usize, Fault> {
    let whole = if let Datum::Number(number) = *key { whole_number(number) } else { None };
    let index =
        whole.and_then(|whole| usize::try_from(whole - 1).ok()).filter(|&index| index < len);
    index.ok_or_else(|| format!("{} is no position from 1 to {len}", key.describe()).into())
}

/// Nil for a list, whose keys follow from its length.
fn keys(converter: Converter<'_>, view: View<'_>) -> Result<Datum, Fault> {
    converter.vm.spend(length(view).unwrap_or(0))?;
    look(view, |content| match content {
        Content::Map(entries) => entries
            .sorted()
            .map(|(key, _)| converter.copy(key))
            .collect::<Result<_, _>>()
            .map(Datum::List),
        Content::Struct(fields) | Content::Variant(_, _, fields) => {
            Ok(Datum::List(fields.iter().map(|(member, _)| member_key(member)).collect()))
        }
        _ => Ok(Datum::Nil),
    })
}

/// The members of a struct, or of an enum's present variant.
fn members(view: View<'_>) -> Option<&'static [PropertyInfo]> {
    look(view, |content| match (content, kind_inside(view.ty())) {
        (Content::Variant(_, variant, _), _) => Some(variant.fields()),
        (_, Kind::Struct(members)) => Some(members),
        _ => None,
    })
}

/// The place of the part with that key, if it is there and a property path leads to it.
fn part(converter: Converter<'_>, place: &Place, view: View<'_>, key: &Datum) -> Option<Place> {
    let step = match (members(view), kind_inside(view.ty()), key) {
        (Some(members), ..) => format!(".{}", members[member_position(members, key).ok()?].name()),
        (_, Kind::Map(ty, _), _) => match (ty.kind(), key) {
            (Kind::Int { .. }, Datum::Number(number)) => format!("[{number}]"),
            (Kind::String | Kind::Enum(_), Datum::Text(text)) => quoted(text),
            (Kind::Name, Datum::Text(text)) if uclass_core::Name::is_known(text) => quoted(text),
            _ => return None,
        },
        _ => format!("[{}]", position(key, usize::MAX).ok()?),
    };
    let path = format!("{}{step}", place.path);
    converter.objects.view(handle(place.object), &path).ok()?;
    Some(Place { object: place.object, path })
}

fn quoted(key: &str) -> String {
    format!("[\"{}\"]", key.replace('\\', "\\\\").replace('"', "\\\""))
}

fn index(
    converter: Converter<'_>,
    place: &Place,
    view: View<'_>,
    key: &Datum,
) -> Result<Datum, Fault> {
    let methods: &[&str] = match key {
        _ if view.ty().event_arguments().is_some() => &EVENT_METHODS,
        Datum::Text(_) if is_tag_set(view.ty()) => &TAG_METHODS,
        _ => &[],
    };
    if !methods.is_empty() {
        let name = if let Datum::Text(name) = key { name.as_str() } else { "" };
        let unknown = || {
            format!("it has no function `{name}`{}", did_you_mean(name, methods.iter().copied()))
        };
        return Ok(methods
            .contains(&name)
            .then(|| Datum::Method(name.into()))
            .ok_or_else(unknown)?);
    }
    if let Some(part) = part(converter, place, view, key) {
        return read(
            converter,
            converter.objects.view(handle(part.object), &part.path)?,
            Some(part),
        );
    }
    converter.vm.spend(length(view).unwrap_or(0) / 4)?;
    look(view, |content| match (content, key) {
        (Content::Variant(_, variant, _), Datum::Text(key)) if key == VARIANT => {
            Ok(Datum::Text(variant.name().into()))
        }
        (Content::Struct(fields) | Content::Variant(_, _, fields), _) => {
            let at = member_position(members(view).unwrap_or_default(), key)?;
            fields.get(at).map_or(Ok(Datum::Nil), |member| read(converter, member, None))
        }
        (Content::Map(entries), _) => {
            let mut found = None;
            entries.for_each(|own, value| {
                if converter.copy(own).is_ok_and(|own| own == *key) {
                    found = Some(value);
                }
            });
            found.map_or(Ok(Datum::Nil), |value| read(converter, value, None))
        }
        (_, Datum::Number(_)) => elements(view, |all| {
            position(key, all.len()).map_or(Ok(Datum::Nil), |at| read(converter, all[at], None))
        }),
        _ => Err(format!(
            "a list has no member for {}; use the functions of `table`",
            key.describe()
        )
        .into()),
    })
}

fn assign(
    scope: &mut Scope<'_>,
    place: &Place,
    key: &Datum,
    value: &Datum,
) -> Result<Datum, Fault> {
    let (converter, here) = (scope.converter()?, |fault| format!("`{}`: {fault}", place.path));
    let view = converter.objects.view(handle(place.object), &place.path)?;
    let is_map = matches!(kind_inside(view.ty()), Kind::Map(..));
    if let Some(members) = members(view) {
        let member = &members[member_position(members, key).map_err(here)?];
        if member.flags().contains(PropertyFlags::READ_ONLY) {
            return Err(format!("`{}.{}` is read-only", place.path, member.name()).into());
        }
    }
    match part(converter, place, view, key) {
        Some(part) if !is_map || *value != Datum::Nil => overwrite(scope, &part, value),
        _ if is_map => set_entry(scope, place, key, value),
        _ if members(view).is_some() => {
            replace(scope, place, &Datum::Table(vec![(key.clone(), value.clone())]))
        }
        _ => {
            let len = length(view).map_err(here)?;
            let at = position(key, len + usize::from(is_list(view.ty()))).map_err(here)?;
            splice(scope, place, at, usize::from(at < len), Some(value))
        }
    }
}

/// An assignment, after which the places that the function [holds](crate::held) in there keep the old value.
pub(super) fn overwrite(
    scope: &mut Scope<'_>,
    place: &Place,
    value: &Datum,
) -> Result<Datum, Fault> {
    let is_itself = matches!(value, Datum::Place(source) if source == place);
    let held = scope.run.extras.as_ref().filter(|_| !is_itself).map(|own| own.held.within(place));
    let converter = scope.converter()?;
    let old_value = |held: Place| {
        let view = converter.objects.view(handle(held.object), &held.path).ok()?;
        // These have functions, which a table would lack.
        let is_plain = view.ty().event_arguments().is_none() && !is_tag_set(view.ty());
        let old = is_plain.then(|| converter.copy(view).ok())??;
        matches!(old, Datum::List(_) | Datum::Table(_)).then_some((held, old))
    };
    let detached = Vec::from_iter(held.into_iter().flatten().filter_map(old_value));
    replace(scope, place, value)?;
    if !detached.is_empty() {
        scope.run.extras().detached = detached;
    }
    Ok(Datum::Nil)
}

fn replace(scope: &mut Scope<'_>, place: &Place, value: &Datum) -> Result<Datum, Fault> {
    change(scope, place, |converter, old| {
        let mut new = old.to_owned_value();
        converter.write(new.view_mut(), value).map(|()| new)
    })
}

/// Takes `removed` elements out of a list, and puts `added` in their place.
fn splice(
    scope: &mut Scope<'_>,
    place: &Place,
    at: usize,
    removed: usize,
    added: Option<&Datum>,
) -> Result<Datum, Fault> {
    change(scope, place, |converter, old| {
        elements(old, |all| {
            let new_len = all.len() - removed + usize::from(added.is_some());
            if new_len != all.len() && !is_list(old.ty()) {
                return Err("an array keeps its length".into());
            }
            refill(old.ty(), |list| {
                let keep = |list: &mut uclass_core::extend::ItemsMut<'_>, kept: &[View<'_>]| {
                    kept.iter().try_for_each(|&item| list.push(|new| assigned(new, item)))
                };
                keep(list, &all[..at])?;
                added.map_or(Ok(()), |added| list.push(|new| converter.write(new, added)))?;
                keep(list, &all[at + removed..])
            })
        })
    })
}

/// Adds, replaces or, for nil, removes an entry of a map.
fn set_entry(
    scope: &mut Scope<'_>,
    place: &Place,
    key: &Datum,
    value: &Datum,
) -> Result<Datum, Fault> {
    change(scope, place, |converter, old| {
        look(old, |content| {
            let (Content::Map(entries), Kind::Map(key_type, _)) = (content, kind_inside(old.ty()))
            else {
                return Err("it is no map".into());
            };
            let key = converter.build(key_type, key)?;
            refill(old.ty(), |map| {
                let is_kept = |own: View<'_>| *value != Datum::Nil || !own.is_identical(key.view());
                for (own, mapped) in entries.sorted().filter(|&(own, _)| is_kept(own)) {
                    map.insert(|new_key, new_value| {
                        assigned(new_key, own).and(assigned(new_value, mapped))
                    })?;
                }
                match value {
                    Datum::Nil => Ok(()),
                    _ => map.insert(|new_key, new_value| {
                        assigned(new_key, key.view()).and(converter.write(new_value, value))
                    }),
                }
            })
        })
    })
}

fn assigned(target: uclass_core::extend::ViewMut<'_>, source: View<'_>) -> Result<(), Fault> {
    target.assign(source);
    Ok(())
}

/// A new container of the type, which may be inside options.
fn refill(
    ty: &'static TypeInfo,
    fill: impl FnOnce(&mut uclass_core::extend::ItemsMut<'_>) -> Result<(), Fault>,
) -> Result<OwnedValue, Fault> {
    OwnedValue::build(ty, |new| match ty.kind() {
        Kind::Option(_) => new.set_some(|content| content.set_items(fill)),
        _ => new.set_items(fill),
    })
}

/// Replaces the value at a place by one that is made from it.
fn change(
    scope: &mut Scope<'_>,
    place: &Place,
    make: impl FnOnce(Converter<'_>, View<'_>) -> Result<OwnedValue, Fault>,
) -> Result<Datum, Fault> {
    let (converter, object) = (scope.converter()?, handle(place.object));
    let name = place.path.split(['.', '[']).next().unwrap_or_default();
    let class = converter.class_of(object)?;
    let property = class.property(name).or_else(|| class.property(&place.path));
    if !property.is_some_and(|property| is_writable(converter.objects, property)) {
        return Err(format!("`{name}` is read-only").into());
    }
    let old = converter.objects.view(object, &place.path)?;
    converter.pay_for(old)?;
    let mut new = inside(&place.path, make(converter, old))?;
    let is_reference = matches!(old.ty().kind(), Kind::Obj(_) | Kind::Weak(_));
    let objects = scope.objects_mut()?;
    objects.view_mut(object, &place.path, Pinning::Keep)?.swap(&mut new);
    if is_reference && let Err(refusal) = objects.check_references(&[object]) {
        objects.view_mut(object, &place.path, Pinning::Keep)?.swap(&mut new);
        return Err(refusal.into());
    }
    Ok(Datum::Nil)
}

/// The members of the tuple that is an event's arguments. `None` if it has just one, which is no tuple.
pub(crate) fn event_parameters(arguments: &TypeInfo) -> Option<&'static [PropertyInfo]> {
    match arguments.kind() {
        Kind::Struct(members) if is_tuple(members) && arguments.full_name().starts_with('(') => {
            Some(members)
        }
        _ => None,
    }
}

fn call_on_event(
    request: &mut Request<'_, '_>,
    path: &str,
    ty: &'static TypeInfo,
    name: &str,
) -> Result<Datum, Fault> {
    let source = request.object;
    if name == "broadcast" {
        let taken = event_parameters(ty).map_or(1, <[_]>::len);
        if request.arguments.len() > taken {
            return Err(format!(
                "it is given {} arguments, and takes {taken}",
                request.arguments.len()
            )
            .into());
        }
        let whole = match event_parameters(ty) {
            Some(_) => Datum::List((0..taken).map(|at| request.datum(at).clone()).collect()),
            None => request.datum(0).clone(),
        };
        let arguments = request.scope.converter()?.build(ty, &whole)?;
        request.scope.objects_mut()?.broadcast_event(source, path, arguments.view())?;
        return Ok(Datum::Nil);
    }
    let (target, function): (Obj, String) = (request.argument(0)?, request.argument(1)?);
    let objects = request.scope.objects_mut()?;
    match name {
        "bind" => Ok(objects.bind_event(source, path, target, &function).map(|()| Datum::Nil)?),
        "unbind" => Ok(Datum::Bool(objects.unbind_event(source, path, target, &function)?)),
        _ => Err("an event has no such function".into()),
    }
}

fn call_on_tags(request: &mut Request<'_, '_>, place: &Place, name: &str) -> Result<Datum, Fault> {
    let objects = request.scope.objects()?;
    let tags = objects.view(request.object, &place.path)?.downcast::<TagSet>();
    let tags = tags.ok_or_else(|| format!("`{}` has no such function", place.path))?;
    if name == "matches" {
        return Ok(Datum::Bool(request.argument::<TagQuery>(0)?.matches(tags)));
    }
    let (tag, mut changed) = (objects.find_tag(&request.argument::<String>(0)?)?, tags.clone());
    let has_changed = match name {
        "has" => return Ok(Datum::Bool(tags.has(tag))),
        "has_exact" => return Ok(Datum::Bool(tags.has_exact(tag))),
        "add" => changed.insert(tag),
        "remove" => changed.remove(tag),
        _ => return Err("a set of tags has no such function".into()),
    };
    change(request.scope, place, |_, _| Ok(View::of(&changed).to_owned_value()))?;
    Ok(Datum::Bool(has_changed))
}
