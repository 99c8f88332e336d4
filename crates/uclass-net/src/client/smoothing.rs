//! Moving a transform to the server's over some time, in place of at once.

use uclass_actor::Transform;
use uclass_core::extend::Pinning;
use uclass_core::{Objects, PropertyPath};

use super::mirror::Mirror;

pub(super) struct Glide {
    path: PropertyPath,
    from: Transform,
    to: Transform,
    seconds: f32,
    elapsed: f32,
}

impl Glide {
    pub(super) fn new(path: PropertyPath, from: Transform, to: Transform, seconds: f32) -> Glide {
        Glide { path, from, to, seconds, elapsed: 0.0 }
    }

    /// `None` at its end, and if either transform is none to move through.
    fn between(&self) -> Option<Transform> {
        let (from, to, share) = (self.from, self.to, self.elapsed / self.seconds);
        // A quaternion and its negative are one rotation, and the nearer is the shorter way.
        let sign = (0..4).map(|at| from.rotation[at] * to.rotation[at]).sum::<f32>().signum();
        let rotation = mix(from.rotation, to.rotation.map(|part| part * sign), share);
        let length = rotation.iter().map(|part| part * part).sum::<f32>().sqrt();
        let (location, scale) =
            (mix(from.location, to.location, share), mix(from.scale, to.scale, share));
        let between = Transform::new(location, rotation.map(|part| part / length), scale);
        (share < 1.0 && between.validate().is_ok()).then_some(between)
    }
}

fn mix<const N: usize>(from: [f32; N], to: [f32; N], share: f32) -> [f32; N] {
    std::array::from_fn(|at| from[at] + (to[at] - from[at]) * share)
}

impl Mirror {
    pub(super) fn glide(&mut self, objects: &mut Objects, delta: f32) {
        self.glides.retain(|&object, glide| {
            glide.elapsed += delta;
            let between = glide.between();
            let target = objects
                .view_mut(object, &glide.path, Pinning::Keep)
                .ok()
                .and_then(|target| target.downcast());
            target.map(|target| *target = between.unwrap_or(glide.to)).and(between).is_some()
        });
    }
}
