use uclass_core::prelude::*;

#[derive(UClass, Default)]
struct Door;

#[umethods]
impl Door {
    #[ufunction]
    fn open(this: &This<Self>) {}
}

#[umethods(Closing)]
impl Door {
    #[ufunction]
    fn close(this: &This<Self>) {}
}

fn main() {}
