//! Moving over open ground. An engine would bring its own maths and navigation.

use std::array;

use uclass::prelude::*;

/// Infinite if either actor is gone.
pub fn distance(
    cx: &(impl Context + ?Sized),
    from: Obj<impl IsA<Actor>>,
    to: Obj<impl IsA<Actor>>,
) -> f32 {
    let places = from.actor_transform(cx).zip(to.actor_transform(cx));
    places.map_or(f32::INFINITY, |(from, to)| length(offset(from, to)))
}

/// Moves `mover` up to `step` towards `goal` unless that is within `reach`, and tells whether it is.
pub fn approach(
    cx: &mut (impl Context + ?Sized),
    mover: Obj<impl IsA<Actor>>,
    goal: Obj<impl IsA<Actor>>,
    reach: f32,
    step: f32,
) -> bool {
    let Some((from, to)) = mover.actor_transform(cx).zip(goal.actor_transform(cx)) else {
        return false;
    };
    let offset = offset(from, to);
    if length(offset) <= reach {
        return true;
    }
    let part = (step / length(offset)).clamp(0.0, 1.0);
    let location = array::from_fn(|axis| from.location[axis] + offset[axis] * part);
    // Config such as `Speed=nan` gives an invalid place, and then the actor stays where it is.
    _ = mover.set_actor_transform(cx, from.with_location(location));
    false
}

fn offset(from: Transform, to: Transform) -> [f32; 3] {
    array::from_fn(|axis| to.location[axis] - from.location[axis])
}

fn length([x, y, z]: [f32; 3]) -> f32 {
    (x * x + y * y + z * z).sqrt()
}
