//! Taking back a config load, for classes that were first used while it was in force.

use uclass::prelude::*;
use uclass::{Error, IniConfig};

#[derive(UClass, Default)]
struct EarlyCart {
    #[uproperty(config)]
    speed: u32,
}

#[derive(UClass, Default)]
struct LateCart {
    #[base]
    cart: EarlyCart,
    #[uproperty(config)]
    load: u32,
}

fn config(text: &str) -> IniConfig {
    let mut config = IniConfig::new();
    config.add_text("Game.ini", text).unwrap();
    config
}

const FIRST: &str = "[EarlyCart]\nSpeed=1\n[LateCart]\nSpeed=2";
const SECOND: &str = "[EarlyCart]\nSpeed=9\n[LateCart]\nLoad=5";

fn values(objects: &Objects, cart: Obj<LateCart>) -> (u32, u32) {
    (objects[cart].cart.speed, objects[cart].load)
}

#[test]
fn an_undo_and_a_redo_reach_a_class_that_was_first_used_since() {
    let mut objects = Objects::new();
    objects.cdo::<EarlyCart>();
    for text in [FIRST, SECOND] {
        objects.transaction("Load", |objects| objects.load_config(config(text))).unwrap();
    }
    let cart = objects.create::<LateCart>();
    for _ in 0..2 {
        assert_eq!(values(&objects, cart), (9, 5));
        for expected in [(2, 0), (0, 0)] {
            objects.undo().unwrap();
            let fresh = objects.create::<LateCart>();
            assert_eq!([values(&objects, cart), values(&objects, fresh)], [expected; 2]);
        }
        objects.redo().unwrap();
        assert_eq!(values(&objects, cart), (2, 0));
        objects.redo().unwrap();
    }
}

#[test]
fn a_failed_transaction_takes_its_configs_from_a_class_that_it_first_used() {
    let mut objects = Objects::new();
    let failed = objects.transaction("Load", |objects| {
        objects.load_config(config(FIRST))?;
        objects.load_config(config(SECOND))?;
        objects.cdo::<LateCart>();
        Err::<(), _>(Error::NullClass)
    });
    assert!(failed.is_err());
    let cart = objects.create::<LateCart>();
    assert_eq!(values(&objects, cart), (0, 0));
}
