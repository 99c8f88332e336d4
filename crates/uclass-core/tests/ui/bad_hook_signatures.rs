use uclass_core::prelude::*;

#[derive(UClass, Default)]
struct Weapon {
    ammo: u32,
}

#[uvirtual(Weapon)]
trait WeaponHooks {
    fn generic<T>(this: &mut This<Self>, value: T);
    fn opaque(this: &mut This<Self>, value: impl Copy);
    fn bounded(this: &mut This<Self>) where Self: Clone;
    fn borrows(this: &This<Self>) -> &str;
    fn other(this: &mut This<Self>, other: Obj<Self>);
    async fn later(this: &mut This<Self>);
    unsafe fn risky(this: &mut This<Self>);
    const RANGE: f32;
}

fn main() {}
