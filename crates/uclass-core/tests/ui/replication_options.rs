use uclass_core::prelude::*;

#[derive(UClass, Default)]
#[uclass(replicated(distance))]
struct Door {
    #[uproperty(replicated)]
    without_the_feature: u8,
    #[uproperty(replicated(owner))]
    unknown: u8,
    #[uproperty(replicated(owner_only, skip_owner))]
    two_conditions: u8,
    #[uproperty(replicated(initial_only = true))]
    with_a_value: u8,
}

#[derive(Property, Clone, Default)]
struct Hinge {
    #[uproperty(replicated)]
    angle: f32,
}

#[umethods]
impl Door {
    #[ufunction(unreliable)]
    fn nowhere(this: &mut This<Self>) {}

    #[ufunction(server)]
    fn shared(this: &This<Self>) {}

    #[ufunction(server, client)]
    fn answers(this: &mut This<Self>) -> u8 {
        0
    }

    #[ufunction(multicast)]
    fn unnamed(this: &mut This<Self>, (_, _): (u8, u8)) {}
}

#[uvirtual(Door)]
trait DoorHooks {
    #[ufunction(server)]
    fn knock(this: &mut This<Self>) {}
}

fn main() {}
