//! From the lines for location, rotation and scale to a `Transform`.

use uclass_actor::Transform;
use uclass_asset::Data;

use super::line::Assignment;
use super::rotator;
use crate::value_text::Node;

/// Before Unreal Engine 4, a full turn was 65,536.
const DEGREES_PER_UNIT: f64 = 360.0 / 65_536.0;

#[derive(Clone, Copy)]
pub(super) enum Part {
    Location,
    Rotation,
    /// In whole numbers it is in the units of the older engines.
    ActorRotation,
    Scale,
    /// One number that multiplies the scale.
    ScaleFactor,
}

/// One member of a `Transform`.
pub(super) struct Member {
    pub(super) name: &'static str,
    pub(super) numbers: Vec<f32>,
    /// Whether it gives back the numbers in the file.
    pub(super) is_exact: bool,
}

impl Member {
    pub(super) fn to_data(&self) -> Data {
        Data::List(self.numbers.iter().map(|&number| number.into()).collect())
    }
}

impl Part {
    /// What the line leaves out comes from `held`.
    pub(super) fn read(self, given: &Assignment<'_>, held: Transform) -> Result<Member, String> {
        let vector = |name, held: [f32; 3]| {
            let numbers = numbers(given, ["X", "Y", "Z"])?;
            let parts =
                [0, 1, 2].map(|axis| numbers[axis].map_or(held[axis], |number| number as f32));
            let is_exact = numbers.iter().flatten().all(|&number| fits_f32(number));
            Ok(Member { name, numbers: parts.into(), is_exact })
        };
        let unit = match self {
            Part::Location => return vector("location", held.location),
            Part::Scale => return vector("scale", held.scale),
            Part::ScaleFactor => return scaled(held.scale, &given.value()),
            Part::ActorRotation if !given.text.contains('.') => DEGREES_PER_UNIT,
            Part::Rotation | Part::ActorRotation => 1.0,
        };
        let numbers = numbers(given, ["Pitch", "Yaw", "Roll"])?;
        let held = rotator::from_quaternion(held.rotation);
        let angles = [0, 1, 2].map(|axis| numbers[axis].map_or(held[axis], |angle| angle * unit));
        let quaternion = rotator::to_quaternion(angles);
        let back = rotator::from_quaternion(quaternion).map(|angle| (angle * 1e3).round() / 1e3);
        let is_exact = (0..3).all(|axis| numbers[axis].is_none() || back[axis] == angles[axis]);
        Ok(Member { name: "rotation", numbers: quaternion.into(), is_exact })
    }
}

fn scaled(scale: [f32; 3], node: &Node<'_>) -> Result<Member, String> {
    let factor: f32 = node.float()?;
    let numbers = scale.map(|axis| axis * factor);
    if !numbers.iter().all(|axis| axis.is_finite()) {
        return Err(node.expected("a number that leaves the scale finite"));
    }
    Ok(Member { name: "scale", numbers: numbers.into(), is_exact: fits_f32(node.float()?) })
}

fn numbers(given: &Assignment<'_>, names: [&str; 3]) -> Result<[Option<f64>; 3], String> {
    let node = given.value();
    let expected = || node.expected(format_args!("`({}=..)`", names.join("=..,")));
    let mut numbers = [None; 3];
    for (number, member) in numbers.iter_mut().zip(node.named(&names).ok_or_else(expected)?) {
        let Some(member) = member else { continue };
        if !member.float::<f32>()?.is_finite() {
            return Err(member.expected("a finite number"));
        }
        *number = Some(member.float()?);
    }
    Ok(numbers)
}

/// Whether the nearest `f32` prints as `number`, in its shortest form or with Unreal's six decimals.
fn fits_f32(number: f64) -> bool {
    let narrow = number as f32;
    Data::from(narrow).as_f64() == Some(number) || format!("{narrow:.6}").parse() == Ok(number)
}
