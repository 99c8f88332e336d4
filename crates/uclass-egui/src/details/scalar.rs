//! The editors of single values.

use egui::{Checkbox, DragValue, Id, Key, Response, TextEdit, TextStyle, Ui, vec2};
use uclass_core::{Kind, TypeInfo, Value};

use super::command::Verb;
use super::field::Field;
use super::sheet::Sheet;
use super::terms::is_term;

/// Beyond this an `f64`, and so a drag, skips integers.
const LARGEST_DRAGGED: u128 = 1 << 53;

impl Sheet<'_> {
    pub(super) fn scalar(&mut self, ui: &mut Ui, field: &Field, value: &Value) -> Option<Value> {
        match (field.ty.kind(), value) {
            (Kind::Bool, &Value::Bool(mut is_on)) => {
                let checkbox = ui.add(Checkbox::without_text(&mut is_on));
                checkbox.accessible_name(self.name(field)).changed().then_some(Value::Bool(is_on))
            }
            (Kind::Int { .. } | Kind::F32 | Kind::F64, _) => self.number(ui, field, value, None),
            (Kind::Obj(_) | Kind::Weak(_) | Kind::Class(_), _) => self.picker(ui, field, value),
            (Kind::Soft(_), Value::Text(path)) => {
                // Typed as well as picked, since it may name what is not loaded.
                let size = vec2(ui.available_width() - 32.0, ui.available_height());
                let typed = ui.allocate_ui(size, |ui| self.text(ui, field, path)).inner;
                self.picker(ui, field, value).or(typed.map(Value::Text))
            }
            _ if is_term(self.objects, field.ty) => self.picker(ui, field, value),
            (_, Value::Text(text)) => self.text(ui, field, text).map(Value::Text),
            _ => {
                ui.weak(value.to_string());
                None
            }
        }
    }

    /// A short array of numbers, side by side.
    pub(super) fn numbers(
        &mut self,
        ui: &mut Ui,
        field: &Field,
        ty: &'static TypeInfo,
        items: &[Value],
        unit: Option<Unit>,
    ) -> Option<Value> {
        let (count, gap) = (items.len() as f32, ui.spacing().item_spacing.x);
        let size = vec2((ui.available_width() + gap) / count - gap, ui.available_height());
        let mut changed = None;
        for (at, item) in items.iter().enumerate() {
            let element = field.part(String::new(), &format!("[{at}]"), ty);
            let cell = ui
                .allocate_ui(size.max(vec2(0.0, 0.0)), |ui| self.number(ui, &element, item, unit));
            if let Some(new) = cell.inner {
                changed.get_or_insert_with(|| items.to_vec())[at] = new;
            }
        }
        changed.map(Value::List)
    }

    fn number(
        &mut self,
        ui: &mut Ui,
        field: &Field,
        value: &Value,
        unit: Option<Unit>,
    ) -> Option<Value> {
        let kind = field.ty.kind();
        let (old, limits) = match (value, kind) {
            (&Value::Int(old), Kind::Int { min, max }) if old.unsigned_abs() < LARGEST_DRAGGED => {
                (old as f64, min as f64..=max as f64)
            }
            (&Value::F32(old), _) if old.is_finite() => {
                (old.into(), f64::NEG_INFINITY..=f64::INFINITY)
            }
            (&Value::F64(old), _) if old.is_finite() => (old, f64::NEG_INFINITY..=f64::INFINITY),
            _ => {
                let typed = self.text(ui, field, &value.to_string())?;
                return self.parse(field, &typed);
            }
        };
        let range = field.range.clone().unwrap_or(limits.clone());
        let range = range.start().max(*limits.start())..=range.end().min(*limits.end());
        let span = field.range.as_ref().map(|it| it.end() - it.start()).filter(|it| it.is_normal());
        let is_int = matches!(kind, Kind::Int { .. });
        let speed = span.map_or(if is_int { 0.2 } else { 0.05 }, |span| span.abs() / 250.0);
        let Unit { suffix, speed } = unit.unwrap_or(Unit { suffix: "", speed });

        // The text that is edited must be exact, or entering and leaving it would round the value.
        let is_typing = ui.memory(|memory| memory.has_focus(ui.next_auto_id()));
        let exact = |number: f64| match kind {
            Kind::Int { .. } => number.round().to_string(),
            Kind::F32 => (number as f32).to_string(),
            _ => number.to_string(),
        };
        let format = |number, _| if is_typing || is_int { exact(number) } else { brief(number) };
        let (typed, mut new) = (std::cell::Cell::new(None), old);
        let parse = |text: &str| {
            typed.set(Some(text.to_owned()));
            None
        };
        let drag = DragValue::new(&mut new)
            .speed(speed)
            .range(range)
            .clamp_existing_to_range(false)
            .update_while_editing(false)
            .custom_formatter(format)
            .custom_parser(parse)
            .suffix(suffix)
            .clip_text(true)
            .min_size(vec2(ui.available_width(), ui.spacing().interact_size.y));
        let response = ui.add(drag).accessible_name(self.name(field));
        self.state.is_typing |= response.has_focus();

        let new = match (typed.take(), kind) {
            (Some(text), _) if response.lost_focus() && text != exact(old) => {
                self.parse(field, &text)?
            }
            _ if new == old => return None,
            // An arrow key moves by less than one.
            (_, Kind::Int { .. }) if is_typing => Value::Int((old + (new - old).signum()) as i128),
            (_, Kind::Int { .. }) => Value::Int(new.round() as i128),
            (_, Kind::F32) => Value::F32(new as f32),
            _ => Value::F64(new),
        };
        (new != *value).then_some(new)
    }

    /// A typed number, brought into the field's range. It is read as its own type, since an `f64` cannot
    /// hold every integer.
    fn parse(&mut self, field: &Field, text: &str) -> Option<Value> {
        let text = text.trim();
        let range = field.range.clone().unwrap_or(f64::NEG_INFINITY..=f64::INFINITY);
        let (least, most) = range.into_inner();
        let within = |it: f64| {
            if it.is_nan() && field.range.is_none() { it } else { it.min(most).max(least) }
        };
        let (parsed, sort) = match field.ty.kind() {
            Kind::Int { .. } => {
                let within = |it: i128| it.min(most.floor() as i128).max(least.ceil() as i128);
                (text.parse().ok().map(|it| Value::Int(within(it))), "a whole number")
            }
            Kind::F32 => (
                text.parse::<f32>().ok().map(|it| Value::F32(within(it.into()) as f32)),
                "a number",
            ),
            _ => (text.parse().ok().map(|it| Value::F64(within(it))), "a number"),
        };
        if parsed.is_none() {
            self.ask(field, Verb::Refuse(format!("`{text}` is not {sort}")));
        }
        parsed
    }

    fn text(&mut self, ui: &mut Ui, field: &Field, old: &str) -> Option<String> {
        let (response, new) = text(ui, self.id(field).with("text"), old, TextStyle::Body);
        self.state.is_typing |= response.accessible_name(self.name(field)).has_focus();
        new
    }
}

/// How a number is written and dragged, in place of what its type suggests.
#[derive(Clone, Copy)]
pub(super) struct Unit {
    pub(super) suffix: &'static str,
    pub(super) speed: f64,
}

/// Few digits, but never a zero for what is none.
fn brief(number: f64) -> String {
    match number.abs() {
        0.0 => "0".into(),
        0.01..1e7 => format!("{number:.2}").trim_end_matches('0').trim_end_matches('.').into(),
        _ => format!("{number:.1e}"),
    }
}

/// A text field that gives its text when the user leaves it, unless by Escape. So each edit is one
/// step, and no half-typed name is interned.
pub(super) fn text(ui: &mut Ui, id: Id, old: &str, style: TextStyle) -> (Response, Option<String>) {
    let is_active = ui.memory(|memory| memory.has_focus(id) || memory.had_focus_last_frame(id));
    let draft = ui.data_mut(|data| data.remove_temp::<String>(id)).filter(|_| is_active);
    let is_edited = draft.is_some();
    let mut draft = draft.unwrap_or_else(|| old.into());
    let edit = TextEdit::singleline(&mut draft).id(id).font(style).desired_width(f32::INFINITY);
    let response = ui.add(edit);
    if response.has_focus() && (is_edited || response.changed()) {
        ui.data_mut(|data| data.insert_temp(id, draft));
        return (response, None);
    }
    let commits = response.lost_focus() && !ui.input(|input| input.key_pressed(Key::Escape));
    (response, (commits && draft != old).then_some(draft))
}
