//! Values that no type describes.

use serde::{Deserialize, Serialize};
use uclass_core::prelude::*;

use crate::host::Host;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
struct Tariff {
    price: u8,
    rate: f32,
    is_peak: bool,
    zones: Vec<String>,
}

#[derive(UClass, Default)]
struct Kiosk {
    #[uproperty(serde)]
    tariff: Tariff,
}

#[test]
fn a_serde_field_is_edited_part_by_part_and_its_type_has_the_last_word() {
    let mut host = Host::new();
    let kiosk = host.objects().create::<Kiosk>();
    host.objects()[kiosk].tariff.zones.push("North".into());
    host.select(kiosk.upcast());
    host.click("Inside tariff");
    host.enter("tariff.price", "3");
    host.enter("tariff.rate", "0.1");
    host.click("tariff.is_peak");
    host.click("Add to tariff.zones");
    host.enter("tariff.zones[1]", "South");
    host.click("Remove tariff.zones[0]");
    host.enter("tariff.price", "300");
    assert!(
        host.shows("cannot set `tariff`: at `price`: invalid value: integer `300`, expected u8")
    );
    let expected = Tariff { price: 3, rate: 0.1, is_peak: true, zones: vec!["South".into()] };
    assert_eq!(host.objects()[kiosk].tariff, expected);
    assert_eq!(host.undo_all(), ["Set tariff"; 6]);
}
