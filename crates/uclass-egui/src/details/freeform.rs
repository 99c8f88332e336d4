//! The editor of a value that no type describes, such as that of a serde field.

use egui::Ui;
use uclass_core::{TypeInfo, Value};

use super::field::{Field, Reach, sentence_case};
use super::sheet::Sheet;

impl Sheet<'_> {
    /// Each part gets the editor of what it holds now. No path leads inside, so a change comes back as
    /// the whole value, and the store says whether the field's own type takes that.
    pub(super) fn show_freeform(
        &mut self,
        ui: &mut Ui,
        field: &Field,
        value: &Value,
    ) -> Option<Value> {
        let ty = match value {
            Value::Struct(members) => return self.show_table(ui, field, members),
            Value::List(items) => return self.show_list(ui, field, field.ty, items),
            Value::Bool(_) => TypeInfo::of::<bool>(),
            Value::Int(_) => TypeInfo::of::<i64>(),
            Value::F32(_) => TypeInfo::of::<f32>(),
            Value::F64(_) => TypeInfo::of::<f64>(),
            _ => field.ty,
        };
        let typed = Field { ty, ..field.clone() };
        self.row(ui, field, |sheet, ui| sheet.scalar(ui, &typed, value))
    }

    fn show_table(
        &mut self,
        ui: &mut Ui,
        field: &Field,
        members: &[(String, Value)],
    ) -> Option<Value> {
        let (is_open, ()) = self.group(ui, field, |_, _| ());
        let mut changed = None;
        for (at, (name, value)) in members.iter().enumerate().filter(|_| is_open) {
            let member = field.part(sentence_case(name), &format!(".{name}"), field.ty);
            if let Some(new) = self.show_value(ui, &Field { reach: Reach::Never, ..member }, value)
            {
                changed.get_or_insert_with(|| members.to_vec())[at].1 = new;
            }
        }
        changed.map(Value::Struct)
    }
}
