//! The editors of arrays, lists, sets and maps.

use std::ops::Range;

use egui::{Align, Layout, Ui, UiBuilder};
use uclass_core::{Kind, TypeInfo, Value};

use super::command::Verb;
use super::field::{Field, Reach, fresh_members};
use super::sheet::Sheet;
use super::terms::{is_term, terms};
use crate::icon::{self, Icon};

/// How many elements are shown at a time.
const PAGE: usize = 50;

impl Sheet<'_> {
    pub(super) fn show_list(
        &mut self,
        ui: &mut Ui,
        field: &Field,
        ty: &'static TypeInfo,
        items: &[Value],
    ) -> Option<Value> {
        let is_set = matches!(field.ty.kind(), Kind::Set(_));
        let (shown, adds) = self.collection_heading(ui, field, items.len());
        let mut changed = None;
        for at in shown {
            let mut element = field.part(at.to_string(), &format!("[{at}]"), ty);
            if is_set {
                element.reach = Reach::Never;
            }
            let top = ui.cursor().top();
            match self.show_value(ui, &element, &items[at]) {
                Some(new) if is_set && self.is_repeat(field, &new, items.iter()) => {}
                Some(new) => changed.insert(items.to_vec())[at] = new,
                None => {}
            }
            if self.remove_button(ui, field, &element, top) {
                changed.insert(items.to_vec()).remove(at);
            }
        }
        if adds {
            let new = match (ty.kind(), items.last()) {
                _ if is_set => self.unused(field, ty, items)?,
                // Only another element can tell what one looks like.
                (Kind::Freeform, Some(last)) => last.clone(),
                _ => self.fresh(field, ty)?,
            };
            changed.get_or_insert_with(|| items.to_vec()).push(new);
        }
        changed.map(Value::List)
    }

    pub(super) fn show_map(
        &mut self,
        ui: &mut Ui,
        field: &Field,
        (key_ty, ty): (&'static TypeInfo, &'static TypeInfo),
        entries: &[(Value, Value)],
    ) -> Option<Value> {
        let (shown, adds) = self.collection_heading(ui, field, entries.len());
        let keys = || entries.iter().map(|(key, _)| key);
        let mut changed = None;
        for at in shown {
            let part = |label: &str, ty| Field {
                reach: Reach::Never,
                ..field.part(label.into(), &format!("[{at}].{}", label.to_lowercase()), ty)
            };
            let (key, top) = (Field { range: None, ..part("Key", key_ty) }, ui.cursor().top());
            if let Some(new) = self.show_value(ui, &key, &entries[at].0)
                && !self.is_repeat(field, &new, keys())
            {
                changed.insert(entries.to_vec())[at].0 = new;
            }
            let value = Field { depth: field.depth + 2, ..part("Value", ty) };
            if let Some(new) = self.show_value(ui, &value, &entries[at].1) {
                changed.insert(entries.to_vec())[at].1 = new;
            }
            if self.remove_button(ui, field, &key, top) {
                changed.insert(entries.to_vec()).remove(at);
            }
        }
        if adds {
            let key = self.unused(field, key_ty, &keys().cloned().collect::<Vec<_>>())?;
            changed.get_or_insert_with(|| entries.to_vec()).push((key, self.fresh(field, ty)?));
        }
        changed.map(Value::Map)
    }

    /// Gives the elements to show, and whether to add one.
    fn collection_heading(
        &mut self,
        ui: &mut Ui,
        field: &Field,
        len: usize,
    ) -> (Range<usize>, bool) {
        let (name, page_id) = (self.name(field), self.id(field).with("page"));
        let last_page = len.saturating_sub(1) / PAGE;
        let mut page = ui.data(|data| data.get_temp(page_id)).unwrap_or(0).min(last_page);
        let (is_open, adds) = self.group(ui, field, |_, ui| {
            ui.weak(match len {
                0 => "Empty".into(),
                1 => "1 item".into(),
                _ => format!("{len} items"),
            });
            let adds = can_resize(field)
                && Icon::Add.button(ui, &format!("Add to {name}")).on_hover_text("Add").clicked();
            if last_page > 0 {
                let mut number = page + 1;
                let pager = egui::DragValue::new(&mut number).range(1..=last_page + 1).speed(0.1);
                ui.add(pager.prefix("page ")).accessible_name(format!("Page of {name}"));
                page = number - 1;
            }
            adds
        });
        if adds {
            page = len / PAGE;
            self.is_open(format!("{name} {}", field.depth), false, !is_open);
        }
        ui.data_mut(|data| data.insert_temp(page_id, page));
        (if is_open { page * PAGE..len.min((page + 1) * PAGE) } else { 0..0 }, adds)
    }

    /// Goes where an override's buttons would, in the row that starts at `top`.
    fn remove_button(&self, ui: &mut Ui, collection: &Field, element: &Field, top: f32) -> bool {
        let corner = egui::pos2(ui.max_rect().right() - super::row::BUTTONS_WIDTH + 2.0, top + 1.0);
        let rect = egui::Rect::from_min_size(corner, egui::Vec2::splat(icon::SIZE));
        let builder = UiBuilder::new().scope_id(self.id(element).with("remove")).max_rect(rect);
        let ui = &mut ui.new_child(builder.layout(Layout::left_to_right(Align::Center)));
        let name = format!("Remove {}", self.name(element));
        can_resize(collection) && Icon::Remove.button(ui, &name).on_hover_text("Remove").clicked()
    }

    /// Refuses a key that is there already, since the store would keep only one of the two.
    fn is_repeat<'v>(
        &mut self,
        field: &Field,
        key: &Value,
        mut keys: impl Iterator<Item = &'v Value>,
    ) -> bool {
        let is_repeat = keys.any(|it| it == key);
        if is_repeat {
            self.ask(field, Verb::Refuse("it has that key already".into()));
        }
        is_repeat
    }

    /// A key that is not among `keys`.
    fn unused(&mut self, field: &Field, ty: &'static TypeInfo, keys: &[Value]) -> Option<Value> {
        if is_term(self.objects, ty) {
            let mut all = terms(self.objects, ty).into_iter().map(|term| Value::Text(term.into()));
            return all.find(|term| !keys.contains(term)).or_else(|| {
                self.ask(field, Verb::Refuse(format!("there is no further `{}`", ty.name())));
                None
            });
        }
        let default = self.fresh(field, ty)?;
        let other = |n: usize| match ty.kind() {
            Kind::Bool => Some(Value::Bool(true)),
            Kind::Int { .. } => Some(Value::Int(n as i128 + 1)),
            Kind::String | Kind::Name => Some(Value::Text(format!("New_{n}"))),
            Kind::Enum(variants) => variants
                .get(n)
                .and_then(|it| Some(Value::Variant(it.name().into(), fresh_members(it.fields())?))),
            _ => None,
        };
        let mut candidates = std::iter::once(default).chain((0..=keys.len()).filter_map(other));
        candidates.find(|it| !keys.contains(it)).or_else(|| {
            self.ask(
                field,
                Verb::Refuse("it has the default key already; change that first".into()),
            );
            None
        })
    }
}

fn can_resize(field: &Field) -> bool {
    !field.is_read_only() && !matches!(field.ty.kind(), Kind::Array(..))
}
