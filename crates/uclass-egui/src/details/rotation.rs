//! A transform's quaternion, as angles that a person can type.

use egui::Ui;
use glam::{EulerRot, Quat};
use uclass_core::{TypeInfo, Value};

use super::command::Verb;
use super::field::Field;
use super::scalar::Unit;
use super::sheet::Sheet;

const DEGREES: Unit = Unit { suffix: "°", speed: 0.5 };

impl Sheet<'_> {
    /// Degrees about the fixed axes x, y and z, applied in that order.
    pub(super) fn rotation(&mut self, ui: &mut Ui, field: &Field, value: &Value) -> Option<Value> {
        let rotation = floats(value)?;
        // Many angles give one rotation. Those that were entered stay, or a drag past 90° would jump.
        let id = self.id(field).with("angles");
        let entered = ui.data(|data| data.get_temp(id)).filter(|&it| to_quaternion(it) == rotation);
        let angles = entered.unwrap_or_else(|| to_angles(rotation)).map(Value::F32);

        let new: [f32; 3] =
            floats(&self.numbers(ui, field, TypeInfo::of::<f32>(), &angles, Some(DEGREES))?)?;
        if !new.iter().all(|angle| angle.is_finite()) {
            self.ask(field, Verb::Refuse("an angle must be finite".into()));
            return None;
        }
        ui.data_mut(|data| data.insert_temp(id, new));
        Some(Value::List(to_quaternion(new).map(Value::F32).into()))
    }
}

fn floats<const N: usize>(value: &Value) -> Option<[f32; N]> {
    let Value::List(items) = value else { return None };
    let floats =
        items.iter().filter_map(|it| if let &Value::F32(it) = it { Some(it) } else { None });
    floats.collect::<Vec<_>>().try_into().ok()
}

fn to_quaternion(angles: [f32; 3]) -> [f32; 4] {
    let [x, y, z] = angles.map(f32::to_radians);
    Quat::from_euler(EulerRot::ZYX, z, y, x).to_array()
}

fn to_angles(rotation: [f32; 4]) -> [f32; 3] {
    let unit = glam::Vec4::from(rotation).try_normalize().map_or(Quat::IDENTITY, Quat::from_vec4);
    let (z, y, x) = unit.to_euler(EulerRot::ZYX);
    // Rounding hides the noise of the conversion, and adding zero the sign of `-0.0`.
    [x, y, z].map(|angle| (angle.to_degrees() * 1e3).round() / 1e3 + 0.0)
}
