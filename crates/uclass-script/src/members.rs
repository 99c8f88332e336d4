//! The members of each class that scripts have used, by the addresses of their names.
//!
//! Luau keeps one copy of each string, so a later use needs no look at the name's text. What is not
//! here, or does not go well, takes the general way through [`host`](crate::host), which has the errors.

use mlua::{LuaString, RegistryKey};
use uclass_core::extend::{Content, Scalar};
use uclass_core::{ClassInfo, Kind, Obj};

use crate::convert::{exact_number, single, whole_number};
use crate::scope::Scope;

/// By the classes' indices.
#[derive(Default)]
pub(crate) struct Members(Vec<OfClass>);

#[derive(Default)]
struct OfClass {
    stamp: u64,
    addresses: Vec<usize>,
    /// Each with its name, which keeps that at its address.
    members: Vec<(Member, LuaString)>,
}

impl OfClass {
    #[inline(always)]
    fn find(&self, name: usize) -> Option<&Member> {
        let at = self.addresses.iter().position(|&address| address == name)?;
        Some(&self.members[at].0)
    }
}

pub(crate) enum Member {
    Property { position: usize, kind: Kind, is_writable: bool },
    Method(RegistryKey),
}

/// A value that takes no allocation and no check of the store.
#[derive(Clone, Copy)]
pub(crate) enum Plain {
    Number(f64),
    Bool(bool),
}

pub(crate) enum Found {
    Plain(Plain),
    Object(Option<Obj>),
    /// Its place in Luau's registry.
    Method(i32),
}

impl Members {
    pub(crate) fn knows(&self, class: &ClassInfo, name: &LuaString) -> bool {
        self.of_class(class).is_some_and(|known| known.find(name.to_pointer().addr()).is_some())
    }

    pub(crate) fn learn(&mut self, class: &ClassInfo, name: LuaString, member: Member) {
        if self.0.len() <= class.index() {
            self.0.resize_with(class.index() + 1, OfClass::default);
        }
        let known = &mut self.0[class.index()];
        if known.stamp != class.stamp() {
            *known = OfClass { stamp: class.stamp(), ..OfClass::default() };
        }
        known.addresses.push(name.to_pointer().addr());
        known.members.push((member, name));
    }

    #[inline]
    fn of_class(&self, class: &ClassInfo) -> Option<&OfClass> {
        self.0.get(class.index()).filter(|known| known.stamp == class.stamp())
    }

    #[inline(always)]
    fn find(&self, scope: &mut Scope<'_>, object: Obj, name: usize) -> Option<&Member> {
        if let Some((last, class)) = scope.last_used
            && last == object
        {
            return self.0[class].find(name);
        }
        let class = scope.quick_store()?.objects().class_info_of(object)?;
        let known = self.of_class(class)?;
        scope.last_used = Some((object, class.index()));
        known.find(name)
    }

    #[inline(always)]
    pub(crate) fn read(&self, scope: &mut Scope<'_>, object: Obj, name: usize) -> Option<Found> {
        let position = match self.find(scope, object, name)? {
            Member::Method(function) => return Some(Found::Method(function.id())),
            &Member::Property { position, .. } => position,
        };
        let objects = scope.store.as_ref()?.objects();
        let view = objects.view_at(object, position)?;
        if let Some(number) = view.as_number() {
            return exact_number(number).map(Plain::Number).map(Found::Plain);
        }
        match view.read() {
            Content::Scalar(Scalar::Bool(value)) => Some(Found::Plain(Plain::Bool(value))),
            Content::Scalar(Scalar::Ref(target)) => {
                Some(Found::Object(Some(target).filter(|target| target.is_valid(objects))))
            }
            _ => None,
        }
    }

    #[inline]
    pub(crate) fn write(
        &self,
        scope: &mut Scope<'_>,
        object: Obj,
        name: usize,
        value: Plain,
    ) -> Option<()> {
        let member = self.find(scope, object, name)?;
        let Member::Property { position, kind, is_writable: true } = member else { return None };
        let scalar = match (kind, value) {
            (Kind::F32, Plain::Number(number)) => Scalar::F32(single(number)?),
            (Kind::F64, Plain::Number(number)) => Scalar::F64(number),
            (Kind::Int { .. }, Plain::Number(number)) => Scalar::Int(whole_number(number)?),
            (Kind::Bool, Plain::Bool(value)) => Scalar::Bool(value),
            _ => return None,
        };
        scope.run.has_acted = true;
        scope.store.as_mut()?.objects_mut()?.view_mut_at(object, *position)?.set(scalar).ok()
    }
}
