use uclass_core::prelude::*;

#[derive(UClass, Default)]
#[uclass(overrides(ObjectHooks))]
struct Door;

struct Key;

#[umethods]
impl Door {
    #[ufunction]
    fn greet(this: &This<Self>, _name: &str) {}

    #[ufunction]
    fn open_with<K>(this: &This<Self>, _key: K) {}

    #[ufunction(exec)]
    fn close(this: &This<Self>) {}

    #[ufunction]
    fn width(&self) -> f32 {
        1.0
    }

    #[ufunction]
    fn unlock(this: &This<Self>, _key: Key) {}
}

#[uoverride]
impl ObjectHooks for Door {
    #[ufunction]
    fn post_load(this: &mut This<Self>) {}
}

impl Door {
    #[ufunction]
    fn knock(_this: &This<Self>) {}
}

#[uinterface(Door)]
trait Openable {}

fn main() {
    let _ = Interface::<dyn ObjectHooks>::cast(&Objects::new(), Obj::<Door>::null());
}
