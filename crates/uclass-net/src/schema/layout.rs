//! The replicated properties and remote functions of a class, numbered as the wire has them.

use std::sync::Arc;

use std::any::Any;
use uclass_actor::{Actor, SceneComponent};
use uclass_asset::tools::TextAttributes;
use uclass_core::extend::{Attribute, Member};
use uclass_core::{
    Class, ClassInfo, Obj, Objects, PropertyFlags, PropertyInfo, PropertyPath, TypeInfo,
};

use super::signature::Signature;
use super::written;
use super::{Condition, Remote, Replicated, ReplicatedClass};
use crate::NetError;
use crate::hash::{HashMap, fingerprint};

/// What is replicated of one definition of a class.
pub(crate) struct Layout {
    /// Its position among the [`Layouts`].
    pub(crate) number: usize,
    pub(crate) stamp: u64,
    pub(crate) class: String,
    /// `Some` for an actor class that has opted in.
    pub(crate) options: Option<ReplicatedClass>,
    /// The marked properties by name, and then those that every actor or scene component replicates.
    pub(crate) fields: Vec<Field>,
    /// By name.
    pub(crate) functions: Vec<Function>,
    /// The name of each marked property and function, with a hash of its types and options.
    pub(crate) members: Vec<(String, u64)>,
    pub(crate) fingerprint: u32,
}

pub(crate) struct Field {
    pub(crate) name: String,
    pub(crate) path: PropertyPath,
    pub(crate) role: FieldRole,
    pub(crate) condition: Condition,
    pub(crate) step: Option<f64>,
    pub(crate) notify: Option<Notify>,
    pub(crate) has_references: bool,
    pub(crate) has_local_parts: bool,
    /// Its default may differ between two machines with one build.
    pub(crate) is_config: bool,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum FieldRole {
    Marked,
    /// One of an actor's references to its root, its owner and its instigator.
    Link,
    AttachParent,
    Transform,
}

#[derive(Clone, Copy)]
pub(crate) struct Notify {
    pub(crate) function: &'static str,
    pub(crate) takes_old_value: bool,
}

pub(crate) struct Function {
    pub(crate) name: String,
    pub(crate) remote: Remote,
    pub(crate) parameters: Vec<&'static TypeInfo>,
}

/// The layouts of the classes that one side has met.
#[derive(Default)]
pub(crate) struct Layouts {
    by_stamp: HashMap<u64, Arc<Layout>>,
    /// The faults of their options, until someone reports them.
    pub(crate) errors: Vec<NetError>,
}

impl Layouts {
    pub(crate) fn of_class(&mut self, objects: &Objects, class: &ClassInfo) -> Arc<Layout> {
        let number = self.by_stamp.len();
        let new = || Arc::new(Layout::new(objects, class, number, &mut self.errors));
        Arc::clone(self.by_stamp.entry(class.stamp()).or_insert_with(new))
    }

    pub(crate) fn of(&mut self, objects: &Objects, object: Obj) -> Option<Arc<Layout>> {
        Some(self.of_class(objects, objects.class_info_of(object)?))
    }

    /// The actor's layout, if its class has opted in.
    pub(crate) fn of_replicated(
        &mut self,
        objects: &Objects,
        actor: Obj<Actor>,
    ) -> Option<Arc<Layout>> {
        self.of(objects, actor.upcast()).filter(|layout| layout.options.is_some())
    }
}

impl Layout {
    fn new(
        objects: &Objects,
        class: &ClassInfo,
        number: usize,
        errors: &mut Vec<NetError>,
    ) -> Layout {
        let name = class.qualified_name();
        let mut report =
            |member: String, reason| errors.push(NetError::InvalidOption { member, reason });
        let options = class_options(objects, class).unwrap_or_else(|reason| {
            report(name.into(), reason);
            None
        });

        let (mut fields, mut members) = (Vec::new(), Vec::new());
        for member in Member::all(class) {
            let marked = property_options(class, &member.info).unwrap_or_else(|reason| {
                report(format!("{name}.{}", member.name), reason);
                None
            });
            let Some(role) = marked.map(|_| FieldRole::Marked).or_else(|| built_in(&member.info))
            else {
                continue;
            };
            let (Replicated { condition, step, .. }, notify) = marked.unwrap_or_default();
            let mut signature = Signature::default();
            signature.add_container(&format!("{condition:?} {step:?}"), &[member.info.ty()]);
            if role == FieldRole::Marked {
                members.push((
                    format!("property `{}`", member.name),
                    fingerprint(signature.text.as_bytes()),
                ));
            }
            let Signature { has_references, has_local_parts, .. } = signature;
            let is_config = member
                .info
                .flags()
                .intersects(PropertyFlags::CONFIG | PropertyFlags::GLOBAL_CONFIG);
            let Member { name, path, .. } = member;
            fields.push(Field {
                name,
                path,
                role,
                condition,
                step,
                notify,
                has_references,
                has_local_parts,
                is_config,
            });
        }
        fields.sort_by_cached_key(|field| (field.role as u8, field.name.clone()));

        let mut functions = Vec::new();
        for function in class.functions() {
            let Some(&remote) = function.attribute::<Remote>() else { continue };
            let parameters: Vec<_> = function.parameters().iter().map(PropertyInfo::ty).collect();
            let mut signature = Signature::default();
            signature.add_container(&format!("{remote:?}"), &parameters);
            members.push((
                format!("function `{}`", function.name()),
                fingerprint(signature.text.as_bytes()),
            ));
            functions.push(Function { name: function.name().into(), remote, parameters });
        }
        functions.sort_by(|a, b| a.name.cmp(&b.name));
        members.extend(options.map(|_| ("option `replicated`".into(), 0)));
        members.sort();

        let fingerprint = fingerprint(format!("{members:?}").as_bytes()) as u32;
        Layout {
            number,
            stamp: class.stamp(),
            class: name.into(),
            options,
            fields,
            functions,
            members,
            fingerprint,
        }
    }

    /// Whether the class has anything marked for replication.
    pub(crate) fn is_marked(&self) -> bool {
        !self.members.is_empty()
    }

    /// Whether it still describes the object, whose class may have been redefined.
    pub(crate) fn fits(&self, objects: &Objects, object: Obj) -> bool {
        objects.class_info_of(object).is_some_and(|class| class.stamp() == self.stamp)
    }
}

fn built_in(property: &PropertyInfo) -> Option<FieldRole> {
    let is_of_actor = property.declared_by() == Class::of::<Actor>();
    let is_of_scene = property.declared_by() == Class::of::<SceneComponent>();
    match property.name() {
        "root" | "owner" | "instigator" if is_of_actor => Some(FieldRole::Link),
        "rootless_transform" if is_of_actor => Some(FieldRole::Transform),
        "attach_parent" if is_of_scene => Some(FieldRole::AttachParent),
        "relative_transform" if is_of_scene => Some(FieldRole::Transform),
        _ => None,
    }
}

fn check_positive(option: &str, value: Option<impl Into<f64>>) -> Result<(), String> {
    match value.map(Into::into) {
        Some(value) if !(value.is_finite() && value > 0.0) => {
            Err(format!("`{option}` is {value}, and must be more than zero and finite"))
        }
        _ => Ok(()),
    }
}

/// Those of the nearest class that has any, in code or in a file.
fn class_options(objects: &Objects, class: &ClassInfo) -> Result<Option<ReplicatedClass>, String> {
    let read = |&attribute: &&'static dyn Attribute| match attribute as &'static dyn Any {
        any if let Some(texts) = any.downcast_ref() => written::class_options(texts).transpose(),
        any => any.downcast_ref::<ReplicatedClass>().copied().map(Ok),
    };
    let lineage = std::iter::successors(Some(class), |class| class.parent()?.info(objects));
    let Some(options) = lineage.flat_map(ClassInfo::own_attributes).find_map(read).transpose()?
    else {
        return Ok(None);
    };
    if !class.is_a(Class::of::<Actor>()) {
        return Err("only an actor class opts in; a subobject is replicated with its actor".into());
    }
    check_positive("distance", options.distance)?;
    check_positive("priority", Some(options.priority))?;
    check_positive("smoothing", options.smoothing)?;
    Ok(Some(options))
}

fn property_options(
    class: &ClassInfo,
    property: &PropertyInfo,
) -> Result<Option<(Replicated, Option<Notify>)>, String> {
    let written =
        property.attribute::<TextAttributes>().map(written::property_options).transpose()?;
    let Some(options) = property.attribute::<Replicated>().copied().or(written.flatten()) else {
        return Ok(None);
    };
    let mut signature = Signature::default();
    signature.add(property.ty());
    if signature.has_local_handles {
        return Err(
            "a timer or a task exists on one side only; replicate the time that is left".into()
        );
    }
    check_positive("quantize", options.step)?;
    let Some(function) = options.notify else { return Ok(Some((options, None))) };
    let found = class.function(function);
    let found = found
        .ok_or_else(|| format!("its notify `{function}` is no `#[ufunction]` of the class"))?;
    let takes_old_value = match found.parameters() {
        [] => false,
        [old] if old.ty().full_name() == property.ty().full_name() => true,
        _ => {
            let ty = property.ty().name();
            return Err(format!("its notify `{found}` must take nothing, or the old `{ty}`"));
        }
    };
    Ok(Some((options, Some(Notify { function, takes_old_value }))))
}
