//! Overlaps of spheres and oriented boxes.

use glam::{Quat, Vec3};
use rstar::Envelope;

use crate::spatial::Bounds;

/// Shapes that overlap by less than this merely touch.
const TOUCHING: f32 = 1e-4;

/// A shape in the world.
#[derive(Clone, Copy)]
pub(super) struct Solid {
    pub(super) centre: Vec3,
    pub(super) form: Form,
}

#[derive(Clone, Copy)]
pub(super) enum Form {
    Sphere { radius: f32 },
    Box { half_extents: Vec3, rotation: Quat },
}

impl Solid {
    /// `None` if its centre is not finite. Such a solid overlaps nothing.
    pub(super) fn bounds(&self) -> Option<Bounds> {
        let reach = Vec3::AXES.map(|axis| f64::from(self.form.reach(axis).min(f32::MAX)));
        let corner =
            |side: f64| [0, 1, 2].map(|axis| f64::from(self.centre[axis]) + side * reach[axis]);
        self.centre.is_finite().then(|| Bounds::from_corners(corner(-1.0), corner(1.0)))
    }

    /// The shortest move that takes this out of `other`, if the two overlap.
    pub(super) fn escape_from(&self, other: &Solid) -> Option<Vec3> {
        let offset = self.centre - other.centre;
        // One of these directions separates the two, if any does.
        let mut axes = smallvec::SmallVec::<[Vec3; 16]>::new();
        match (self.form, other.form) {
            (Form::Sphere { .. }, Form::Sphere { .. }) => axes.extend([offset, Vec3::X]),
            (Form::Sphere { .. }, Form::Box { half_extents, rotation })
            | (Form::Box { half_extents, rotation }, Form::Sphere { .. }) => {
                let local = rotation.conjugate() * offset;
                axes.push(rotation * (local - local.max(-half_extents).min(half_extents)));
                axes.extend(edges(rotation));
            }
            (Form::Box { rotation: own, .. }, Form::Box { rotation: theirs, .. }) => {
                let (own, theirs) = (edges(own), edges(theirs));
                axes.extend(theirs.into_iter().chain(own));
                axes.extend(
                    own.into_iter()
                        .flat_map(|edge| theirs.map(|their_edge| edge.cross(their_edge))),
                );
            }
        }
        let usable = axes.into_iter().filter(|axis| axis.length_squared() > 1e-12);
        let overlaps = usable.map(Vec3::normalize).map(|axis| {
            let along = offset.dot(axis);
            let depth = self.form.reach(axis) + other.form.reach(axis) - along.abs();
            (depth, if along < 0.0 { -axis } else { axis })
        });
        let (depth, direction) = overlaps.min_by(|a, b| a.0.total_cmp(&b.0))?;
        // The bounds have a say, so that not even an overflow finds what the index would leave out.
        (depth > TOUCHING && self.bounds()?.intersects(&other.bounds()?)).then(|| direction * depth)
    }
}

impl Form {
    /// How far it extends from its centre along a unit vector.
    fn reach(self, axis: Vec3) -> f32 {
        match self {
            Form::Sphere { radius } => radius,
            Form::Box { half_extents, rotation } => {
                (rotation.conjugate() * axis).abs().dot(half_extents)
            }
        }
    }
}

fn edges(rotation: Quat) -> [Vec3; 3] {
    [Vec3::X, Vec3::Y, Vec3::Z].map(|axis| rotation * axis)
}
