//! Lists, sets, maps, options and enums.

use crate::host::{Host, Order, Stop};

fn stop(wait: u32, cache: u32) -> Stop {
    Stop { wait, load: 0, cache }
}

#[test]
fn a_list_grows_shrinks_and_is_edited_in_place() {
    let mut host = Host::new();
    host.click("Add to route");
    host.click("Add to route");
    host.change(|tram| tram.route[1].cache = 7);
    host.click("Inside route[1]");
    host.enter("route[1].wait", "3");
    assert_eq!(host.tram().route, [stop(0, 0), stop(3, 7)]);

    host.click("Remove route[0]");
    assert!(host.tram().route.iter().map(|it| it.wait).eq([3]));
    assert_eq!((host.undo_all().len(), host.tram().route.len()), (4, 0));
}

#[test]
fn a_long_list_comes_in_pages() {
    let mut host = Host::new();
    host.change(|tram| tram.zones = (0..1000).collect());
    host.click("Inside zones");
    assert!(host.shows("zones[49]") && !host.shows("zones[50]"));
    host.enter("Page of zones", "20");
    assert_eq!(host.control("zones[999]").value().unwrap(), "999");
}

#[test]
fn sets_and_maps_get_unused_keys_and_refuse_repeated_ones() {
    let mut host = Host::new();
    for _ in 0..2 {
        host.click("Add to zones");
        host.click("Add to fares");
    }
    host.enter("zones[0]", "9");
    host.enter("zones[0]", "9");
    assert!(host.shows("cannot set `zones`: it has that key already"));
    assert!(host.tram().zones.iter().eq(&[1, 9]));

    host.enter("fares[0].key", "Child");
    host.click("Inside fares[0].value");
    host.enter("fares[0].value.wait", "2");
    host.enter("fares[1].key", "Child");
    assert_eq!(
        host.tram().fares,
        [("Child".into(), stop(2, 0)), ("New_0".into(), stop(0, 0))].into()
    );
    host.click("Remove fares[0].key");
    assert!(host.tram().fares.keys().eq(["New_0"]));
}

#[test]
fn an_option_is_switched_and_edited() {
    let mut host = Host::new();
    host.click("limit is set");
    host.enter("limit", "30");
    host.click("spare is set");
    host.click("Inside spare");
    host.enter("spare.wait", "4");
    assert_eq!((host.tram().limit, &host.tram().spare), (Some(30), &Some(stop(4, 0))));
    host.click("limit is set");
    assert_eq!(host.tram().limit, None);
}

#[test]
fn an_enum_without_a_default_starts_simple_and_changes_variant() {
    let mut host = Host::new();
    host.click("Add to orders");
    assert_eq!(host.tram().orders, [Order::Halt]);
    host.click("orders[0]");
    host.click("Twice");
    host.click("orders[0].0");
    host.click("Go");
    host.enter("orders[0].0.miles", "8");
    assert_eq!(host.tram().orders, [Order::Twice(Box::new(Order::Go { miles: 8 }))]);
}
