//! Choosing the editor for a value, and the editors of structs, enums and options.

use egui::{Checkbox, ComboBox, Label, RichText, Ui};
use uclass_actor::Transform;
use uclass_core::{Kind, TypeInfo, Value, VariantInfo};

use super::command::Verb;
use super::field::{Field, Reach, fresh_members, fresh_value};
use super::sheet::Sheet;
use crate::icon::Icon;

impl Sheet<'_> {
    /// Shows the field's rows. A change is set through the longest path that reaches it, which spares
    /// the skipped fields around it. Where none does, it is returned for the parent to take in.
    pub(super) fn show_value(
        &mut self,
        ui: &mut Ui,
        field: &Field,
        value: &Value,
    ) -> Option<Value> {
        let new = match (field.ty.kind(), value) {
            (Kind::Freeform, _) => self.show_freeform(ui, field, value),
            (Kind::Struct([]), _) => self.row(ui, field, |_, _| None),
            (Kind::Struct(_), _) => {
                let (is_open, ()) = self.group(ui, field, |_, ui| summary(ui, value));
                is_open.then(|| self.show_members(ui, field, value, field.depth + 1)).flatten()
            }
            (Kind::Enum(variants), _) => self.show_enum(ui, field, variants, value),
            (Kind::Option(ty), Value::Option(content)) => {
                self.show_option(ui, field, ty, content.as_deref())
            }
            (Kind::Array(ty, 1..=4), Value::List(items)) if is_number(ty) => {
                self.row(ui, field, |sheet, ui| sheet.numbers(ui, field, ty, items, None))
            }
            (Kind::Array(ty, _) | Kind::List(ty) | Kind::Set(ty), Value::List(items)) => {
                self.show_list(ui, field, ty, items)
            }
            (Kind::Map(key, ty), Value::Map(entries)) => {
                self.show_map(ui, field, (key, ty), entries)
            }
            _ => self.row(ui, field, |sheet, ui| sheet.scalar(ui, field, value)),
        };
        self.settle(field, new?, false)
    }

    /// The elements of a value that `is_whole`, such as a quaternion, mean nothing by themselves.
    fn settle(&mut self, field: &Field, new: Value, is_whole: bool) -> Option<Value> {
        // Paths do not enter adapted types, which look like any other from here.
        if field.reach != Reach::Direct || self.objects.get_value(self.object, &field.path).is_err()
        {
            return Some(new);
        }
        let is_vector = matches!(field.ty.kind(), Kind::Array(ty, _) if is_number(ty));
        match new {
            Value::List(elements) if is_vector && !is_whole => {
                self.ask(field, Verb::SetElements(elements));
            }
            new => self.ask(field, Verb::Set(new)),
        }
        None
    }

    /// The members of a struct, or the fields of an enum's present variant.
    pub(super) fn show_members(
        &mut self,
        ui: &mut Ui,
        field: &Field,
        value: &Value,
        depth: u16,
    ) -> Option<Value> {
        let (members, values) = match (field.ty.kind(), value) {
            (Kind::Struct(members), Value::Struct(values)) => (members, values),
            (Kind::Enum(variants), Value::Variant(name, values)) => {
                (variants.iter().find(|it| it.name() == name)?.fields(), values)
            }
            _ => return None,
        };
        let mut changed = None;
        for (at, (member, (name, value))) in members.iter().zip(values).enumerate() {
            let member = Field { depth, ..field.member(member) };
            let new = if field.ty.is::<Transform>() && name == "rotation" {
                let new = self.row(ui, &member, |sheet, ui| sheet.rotation(ui, &member, value));
                new.and_then(|new| self.settle(&member, new, true))
            } else {
                self.show_value(ui, &member, value)
            };
            if let Some(new) = new {
                changed.get_or_insert_with(|| values.clone())[at].1 = new;
            }
        }
        Some(match value {
            Value::Variant(name, _) => Value::Variant(name.clone(), changed?),
            _ => Value::Struct(changed?),
        })
    }

    fn show_enum(
        &mut self,
        ui: &mut Ui,
        field: &Field,
        variants: &[VariantInfo],
        value: &Value,
    ) -> Option<Value> {
        let Value::Variant(present, _) = value else { return None };
        let chosen = self.row(ui, field, |sheet, ui| {
            let mut chosen = None;
            let menu = ComboBox::from_id_salt("variant").selected_text(present.as_str());
            let menu = menu.icon(|ui, rect, visuals, _| {
                Icon::Open.paint(ui, rect.center(), visuals.text_color());
            });
            let menu = menu.width(ui.available_width()).truncate().show_ui(ui, |ui| {
                for variant in variants {
                    let mut item = ui.selectable_label(variant.name() == present, variant.name());
                    if !variant.doc().is_empty() {
                        item = item.on_hover_text(variant.doc());
                    }
                    chosen = chosen.or(item.clicked().then_some(variant));
                }
            });
            menu.response.accessible_name(sheet.name(field));
            chosen.filter(|variant| variant.name() != present)
        });
        let changed = self.show_members(ui, field, value, field.depth + 1);
        // If a field has no value to start from, the store says which.
        let fields = |it: &VariantInfo| fresh_members(it.fields()).unwrap_or_default();
        chosen.map(|variant| Value::Variant(variant.name().into(), fields(variant))).or(changed)
    }

    fn show_option(
        &mut self,
        ui: &mut Ui,
        field: &Field,
        ty: &'static TypeInfo,
        content: Option<&Value>,
    ) -> Option<Value> {
        let mut is_set = content.is_some();
        self.row(ui, field, |sheet, ui| {
            let name = format!("{} is set", sheet.name(field));
            ui.add(Checkbox::without_text(&mut is_set)).accessible_name(name);
            ui.weak(if is_set { "Set" } else { "None" });
        });
        let mut inner = field.part("Value".into(), "", ty);
        if inner.reach == Reach::Direct {
            inner.reach = Reach::PartsOnly;
        }
        let new = match (content, is_set) {
            (Some(content), true) => Some(self.show_value(ui, &inner, content)?),
            (None, true) => Some(self.fresh(field, ty)?),
            (Some(_), false) => None,
            (None, false) => return None,
        };
        Some(Value::Option(new.map(Box::new)))
    }

    /// A new value for a part of the field, or else an error for the user.
    pub(super) fn fresh(&mut self, field: &Field, ty: &'static TypeInfo) -> Option<Value> {
        fresh_value(ty).or_else(|| {
            self.ask(field, Verb::Refuse(format!("`{}` has no default", ty.name())));
            None
        })
    }
}

fn is_number(ty: &TypeInfo) -> bool {
    matches!(ty.kind(), Kind::Int { .. } | Kind::F32 | Kind::F64)
}

/// The plain members of a folded struct.
fn summary(ui: &mut Ui, value: &Value) {
    let Value::Struct(members) = value else { return };
    let plain = members.iter().filter_map(|(name, value)| match value {
        Value::Bool(is_on) => is_on.then(|| name.replace('_', " ")),
        Value::Int(_) | Value::F32(_) | Value::F64(_) => Some(value.to_string()),
        Value::Text(text) | Value::Variant(text, _) => Some(text.clone()),
        _ => None,
    });
    let text = RichText::new(plain.collect::<Vec<_>>().join(", ")).weak();
    ui.add(Label::new(text).truncate().selectable(false));
}
