use uclass_core::extend::Attribute;
use uclass_core::prelude::*;

#[derive(Debug)]
struct Priority(u8);

impl Attribute for Priority {}

const URGENT: Priority = Priority(9);

#[derive(Debug)]
struct Unmarked;

#[derive(UClass, Default)]
#[uclass(attribute = Priority(1), attribute = URGENT)]
struct Twice;

#[derive(UClass, Default)]
struct Wrong {
    #[uproperty(attribute = Unmarked)]
    not_an_attribute: u8,
    #[uproperty(attribute = Priority("high"))]
    mistyped: u8,
    #[uproperty(attribute)]
    missing: u8,
    #[uproperty(skip, attribute = URGENT)]
    skipped: u8,
}

#[derive(UClass, Default)]
#[uclass(attribute = Priority(roll()))]
struct NotConstant;

fn roll() -> u8 {
    4
}

#[umethods]
impl Twice {
    #[ufunction(attribute = URGENT)]
    #[ufunction(attribute = URGENT)]
    fn jump(this: &This<Self>) {}
}

fn main() {}
