//! Tags and data tables.

use uclass::prelude::*;

use crate::user::{FIRE, Item, User, VAULT, WET};

pub const ITEMS: (&str, &str) = (
    "items.csv",
    "row,label,price,upgrade,# why\nTorch,\"Torch, lit\",2,Lantern,cheap\nLantern,Brass,15,,\n",
);

fn price(user: &User, row: &str) -> Option<u32> {
    Some(user.objects().table::<Item>()?.get(row)?.price)
}

#[test]
fn tags_and_rows_are_picked_from_lists() {
    let mut user = User::opening(&["vault.toml"], &[VAULT, ITEMS]);
    user.click("Hoard");
    user.pick("loot", "Lantern");
    user.pick("weakness", "Damage.Fire");
    user.click("Add to states");
    user.pick("states[0]", "Status.Wet");
    user.click("Save");
    let game = user.game(&["vault.toml"]);
    assert_eq!(game.get::<RowRef<Item>>("Hoard.loot").name(), "Lantern");
    assert_eq!(
        (game.get::<Tag>("Hoard.weakness"), game.get::<TagSet>("Hoard.states")),
        (FIRE, [WET].into())
    );
}

#[test]
fn a_table_is_edited_in_the_same_history_and_saved_with_its_notes() {
    let mut user = User::opening(&["vault.toml"], &[VAULT, ITEMS]);
    user.click("Tables");
    user.enter("Torch.price", "3");
    user.click("Place Chest");
    user.enter("New row's name", "Rope");
    user.enter("Rope.label", "Long, thin");
    user.pick("Rope.upgrade", "Torch");
    assert_eq!((price(&user, "Torch"), user.read("items.csv")), (Some(3), ITEMS.1.into()));

    (0..5).for_each(|_| user.click("Undo"));
    assert_eq!(
        (price(&user, "Torch"), price(&user, "Rope"), user.has_unsaved_work()),
        (Some(2), None, false)
    );
    (0..5).for_each(|_| user.click("Redo"));
    user.click("Save");
    assert_eq!(
        user.read("items.csv"),
        ITEMS.1.replace(",2,", ",3,") + "Rope,\"Long, thin\",,Torch,\n"
    );

    user.click("Rope.is_rare");
    user.pick("Rope.tags", "Status.Wet");
    user.click("Save");
    let rope = user.game(&[]).objects.table::<Item>().unwrap()["Rope"].clone();
    assert!(rope.is_rare && rope.tags.has(WET) && !user.has_unsaved_work());
}

#[test]
fn an_edit_that_would_break_a_table_is_refused() {
    let mut user = User::opening(&[], &[ITEMS]);
    user.click("Tables");
    user.enter("Torch.price", "-1");
    user.expect("price");
    user.click("OK");
    user.click("Remove Lantern");
    user.expect("there is no row `Lantern`");
    user.click("OK");
    assert_eq!((price(&user, "Lantern"), user.has_unsaved_work()), (Some(15), false));
}

#[test]
fn a_change_on_disk_is_a_step_of_its_own_after_an_edit() {
    let mut user = User::opening(&[], &[ITEMS]);
    user.click("Tables");
    user.enter("Torch.price", "3");
    user.click("Save");
    user.replace_on_disk("items.csv", "15", "16");
    user.click("Reload");
    assert_eq!(
        (price(&user, "Lantern"), user.objects().undo_label()),
        (Some(16), Some("Reload items.csv"))
    );
}
