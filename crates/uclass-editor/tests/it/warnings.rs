//! The list of warnings.

use egui::{Key, Modifiers};

use crate::tables::ITEMS;
use crate::user::{User, VAULT};

impl User {
    /// Clicks the warning that has that text in it.
    #[track_caller]
    pub fn follow_warning(&mut self, part: &str) {
        self.expect(part);
        let screen = self.screen();
        self.click(screen.split(" | ").find(|text| text.contains(part)).unwrap());
    }
}

#[test]
fn each_warning_of_a_load_leads_to_its_object() {
    let level = "format = 1\n[templates.Odd]\nclass = 'Chest'\nvalues.silver = 1\n\
                 [objects.Guard]\nclass = 'Knight'\nsubobjects.Health.values.pints = 2\n\
                 [objects.Well]\nclass = 'town.Fountain'";
    let mut user = User::opening(&["town.toml"], &[("town.toml", level)]);
    user.click("3 warnings");
    for (part, object) in [("pints", "Health"), ("silver", "Odd"), ("town.Fountain", "Well")] {
        user.follow_warning(part);
        assert_eq!(user.selected_name(), object);
    }
    user.press(Modifiers::NONE, Key::Delete);
    user.expect("2 warnings");
}

#[test]
fn what_an_edit_breaks_is_listed_until_it_is_mended() {
    let mut user = User::opening(&["vault.toml"], &[VAULT, ITEMS]);
    user.click("Hoard");
    user.pick("loot", "Torch");
    user.click("Tables");
    user.click("Remove Torch");
    user.click("Warden");
    user.press(Modifiers::NONE, Key::Delete);
    user.click("3 warnings");
    user.expect("references in play to `Torch` now find no row");
    user.expect("`Hoard`, `loot`: there is no row `Torch`");
    user.follow_warning("`Hoard`, `guard`: its target has been deleted");
    assert_eq!(user.selected_name(), "Hoard");
    (0..2).for_each(|_| user.click("Undo"));
    user.expect("No warnings");
}
