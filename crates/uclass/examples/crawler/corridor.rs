//! Stands in for an engine's physics: each level is a corridor along the x axis.

use uclass::prelude::*;

/// How far along the corridor an actor is.
pub fn place(cx: &(impl Context + ?Sized), actor: Obj<impl IsA<Actor>>) -> f32 {
    actor.actor_location(cx).map_or(f32::NAN, |[x, ..]| x)
}

/// The nearest `T` that is within `reach` of an actor.
pub fn nearest<T: IsA<Actor>>(
    cx: &(impl Context + ?Sized),
    actor: Obj<impl IsA<Actor>>,
    reach: f32,
) -> Option<Obj<T>> {
    let distance = |other: &Obj<T>| (place(cx, *other) - place(cx, actor)).abs();
    let in_reach = actor.world(cx).actors::<T>(cx).filter(|other| distance(other) <= reach);
    in_reach.min_by(|one, other| distance(one).total_cmp(&distance(other)))
}
