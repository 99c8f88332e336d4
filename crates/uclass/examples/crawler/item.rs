//! A row of `assets/items.csv`, and the tags that the code asks items for.

use uclass::prelude::*;

tags! {
    pub WEAPON = "Item.Weapon";
    pub POTION = "Item.Potion";
}

#[derive(Property, Clone, Default)]
pub struct Item {
    pub label: String,
    pub tags: TagSet,
    /// The damage of a weapon, or the health in a potion.
    pub power: u32,
    /// A weapon's kind of damage.
    pub deals: Tag,
    /// The kinds of damage that it halves for its bearer.
    pub resists: TagSet,
}
