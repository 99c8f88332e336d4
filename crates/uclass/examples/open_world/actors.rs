//! The walker and the things on her way. None of them has any code for saving.

use uclass::SpawnParams;
use uclass::prelude::*;

use crate::map::{self, Cell};

/// Through all nine cells, and then back through two that she has changed.
const ROUTE: [Cell; 12] = [
    [0, 0],
    [1, 0],
    [2, 0],
    [2, 1],
    [1, 1],
    [2, 2],
    [1, 2],
    [0, 2],
    [0, 1],
    [0, 0],
    [1, 0],
    [0, 0],
];

const SPEED: f32 = 50.0;
const REACH: f32 = 5.0;

#[derive(UClass, Default)]
pub struct Lever {
    #[base]
    actor: Actor,
    is_pulled: bool,
}

#[derive(UClass, Default)]
pub struct Gate {
    #[base]
    actor: Actor,
    lever: Obj<Lever>,
}

#[derive(UClass, Default)]
pub struct Chest {
    #[base]
    actor: Actor,
    coins: u32,
    /// It has to be open, if there is one.
    gate: Obj<Gate>,
}

/// She leaves one at each stop, and it stays with its cell.
#[derive(UClass, Default)]
pub struct Cairn {
    #[base]
    actor: Actor,
}

#[derive(UClass, Default)]
#[uclass(overrides(ActorHooks))]
pub struct Walker {
    #[base]
    actor: Actor,
    pub coins: u32,
    /// A line for each stop that she has reached.
    pub diary: Vec<String>,
}

#[uoverride]
impl ActorHooks for Walker {
    fn tick(this: &mut This<Self>, delta: f32) {
        let (walker, world) = (this.handle(), this.world());
        let Some(&stop) = ROUTE.get(this.diary.len()) else { return };
        let (here, goal) = (location(this, walker), map::centre(stop));
        map::stream_around(this.objects_mut(), world, map::cell_at(here))
            .expect("the map is sound");
        let share = SPEED * delta / distance(here, goal);
        if share < 1.0 {
            let next = std::array::from_fn(|axis| here[axis] + (goal[axis] - here[axis]) * share);
            walker.set_actor_transform(this, Transform::from_location(next)).expect("she is alive");
        } else if !world.is_streaming(this)
            && let Some(level) = world.level_status(this, &map::name(stop)).present()
        {
            Walker::rest(this, stop, level);
        }
    }
}

impl Walker {
    pub fn has_arrived(&self) -> bool {
        self.diary.len() == ROUTE.len()
    }

    fn rest(this: &mut This<Self>, stop: Cell, level: Obj<Level>) {
        let (world, place, mut found) = (this.world(), map::centre(stop), 0);
        for lever in level.level_actors::<Lever>(this) {
            this.objects_mut()[lever].is_pulled = true;
        }
        for chest in level.level_actors::<Chest>(this) {
            let gate = this.objects()[chest].gate.get(this);
            let is_open = |gate: &Gate| gate.lever.get(this).is_some_and(|lever| lever.is_pulled);
            if gate.is_none_or(is_open) && distance(location(this, chest), place) < REACH {
                found += std::mem::take(&mut this.objects_mut()[chest].coins);
            }
        }
        let cairns = level.level_actors::<Cairn>(this).len();
        let cairn = SpawnParams::<Cairn>::new().level(level);
        world.spawn_with(this, cairn.transform(Transform::from_location(place))).expect("it fits");

        let (time, name) = (world.time(this), map::name(stop));
        this.coins += found;
        this.diary.push(format!("{time:5.1} s  {name:12} {found:3} coins, {cairns} cairns"));
    }
}

fn location<T: IsA<Actor>>(cx: &(impl Context + ?Sized), actor: Obj<T>) -> [f32; 3] {
    actor.actor_transform(cx).unwrap_or_default().location
}

fn distance(from: [f32; 3], to: [f32; 3]) -> f32 {
    (to[0] - from[0]).hypot(to[1] - from[1])
}
