//! Describing a type by its structure, which is what two builds must agree on.

use uclass_actor::{TaskHandle, TimerHandle};
use uclass_core::{Kind, PropertyInfo, TypeInfo};

/// What a walk through one or more types has found.
#[derive(Default)]
pub(super) struct Signature {
    pub(super) text: String,
    pub(super) has_references: bool,
    /// Part of a value is each side's own, as the bindings that play adds to an event are.
    pub(super) has_local_parts: bool,
    /// It has the handle of a timer or a task, which would name another one on the other side.
    pub(super) has_local_handles: bool,
    /// The structs and enums so far. One that comes again, as in a recursive type, is only numbered.
    seen: Vec<&'static str>,
}

impl Signature {
    pub(super) fn add(&mut self, ty: &'static TypeInfo) {
        self.has_local_handles |= ty.is::<TimerHandle>() || ty.is::<TaskHandle>();
        let kind = ty.kind();
        if matches!(kind, Kind::Struct(_) | Kind::Enum(_)) {
            if let Some(earlier) = self.seen.iter().position(|&name| name == ty.full_name()) {
                return self.text += &format!("#{earlier}");
            }
            self.seen.push(ty.full_name());
        }
        match kind {
            Kind::Struct(fields) => self.add_fields("", fields),
            Kind::Enum(variants) => {
                variants
                    .iter()
                    .for_each(|variant| self.add_fields(variant.name(), variant.fields()));
            }
            Kind::Array(item, len) => self.add_container(&format!("array{len}"), &[item]),
            Kind::List(item) => self.add_container("list", &[item]),
            Kind::Option(item) => self.add_container("option", &[item]),
            Kind::Set(key) => self.add_container(&format!("set{}", ty.keeps_order()), &[key]),
            Kind::Map(key, value) => {
                self.add_container(&format!("map{}", ty.keeps_order()), &[key, value]);
            }
            Kind::Obj(class) | Kind::Weak(class) => {
                self.has_references = true;
                self.text += &format!("ref {class}");
            }
            Kind::Class(class) => self.text += &format!("class {class}"),
            Kind::Soft(class) => self.text += &format!("soft {class}"),
            Kind::Int { min, max } => self.text += &format!("{min}..={max}"),
            scalar => {
                self.has_references |= matches!(scalar, Kind::Freeform);
                self.text += &format!("{scalar:?}");
            }
        }
    }

    fn add_fields(&mut self, name: &str, fields: &[PropertyInfo]) {
        self.text += &format!("{name}{{");
        for field in fields {
            if field.ty().is_saved() {
                self.add_container(field.name(), &[field.ty()]);
            } else {
                self.has_local_parts = true;
            }
        }
        self.text.push('}');
    }

    pub(super) fn add_container(&mut self, name: &str, items: &[&'static TypeInfo]) {
        self.text += name;
        for item in items {
            self.text.push('<');
            self.add(item);
            self.text.push('>');
        }
    }
}
