use uclass_core::prelude::*;

#[derive(UClass, Default)]
struct Purse {
    coins: u32,
    rival: Obj<Purse>,
}

fn in_a_store(objects: &mut Objects, a: Obj<Purse>, b: Obj<Purse>) {
    let (first, _) = objects.get_disjoint_mut((a, b)).unwrap();
    a.destroy(objects);
    first.coins = 1;
}

fn in_a_hook(this: &mut This<Purse>) {
    let (_, rival) = This::and_mut(this, this.rival).unwrap();
    this.coins = 1;
    rival.coins = 2;
}

fn main() {}
