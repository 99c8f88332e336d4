use uclass_asset::{Load, SaveGameExt};
use uclass_data::DataExt;

use crate::*;

fn ini(tags: &[&str], redirects: &[(&str, &str)]) -> String {
    let tags = tags.iter().map(|tag| format!("+GameplayTagList=(Tag=\"{tag}\",DevComment=\"\")\n"));
    let redirects = redirects.iter().map(|(old, new)| {
        format!("+GameplayTagRedirects=(OldTagName=\"{old}\",NewTagName=\"{new}\")\n")
    });
    format!(
        "[/Script/GameplayTags.GameplayTagsSettings]\n{}",
        String::from_iter(tags.chain(redirects))
    )
}

/// A new run of the game, whose tag file says that.
fn run(files: &MemoryFiles, ini: String) -> Box<Objects> {
    files.insert("Tags.ini", ini);
    let mut objects = store_on(files);
    assert_eq!(objects.load_tags("Tags.ini").unwrap(), []);
    objects
}

#[test]
fn each_file_adds_its_tags_and_comments_to_one_store() {
    let settings = "; Made by the editor.\r\n[/Script/GameplayTags.GameplayTagsSettings]\r\n\
        ImportTagsFromConfig=True\r\nInvalidTagCharacters=\"\\\"\\',\"\r\n\
        +GameplayTagList=(Tag=\"Door.Floor_2\",DevComment=\"Upstairs, \\\"east\\\"\")\r\n\
        +GameplayTagList=(Tag=\"Door.Gone\")\r\n-GameplayTagList=(Tag=\"Door.Gone\")\r\n";
    let extra = "[/Script/GameplayTags.GameplayTagsList]\nGameplayTagList=(Tag=\"Door.Open\")\n\
        GameplayTagList=(Tag=\"Door.Half Open\")\n[/Script/GameplayTags.RestrictedGameplayTagsList]\n\
        RestrictedGameplayTagList=(bAllowNonRestrictedChildren=True,Tag=\"Door.Core\",DevComment=\"\")";
    let (mut objects, _) = store(&[("Tags.ini", settings), ("Extra.ini", extra)]);
    assert_eq!(objects.load_tags("Tags.ini").unwrap(), []);
    assert_eq!(objects.load_tags("Extra.ini").unwrap(), []);
    let door = objects.find_tag("Door").unwrap();
    let doors = objects.declared_tags().into_iter().filter(|(tag, _)| tag.parent() == Some(door));
    assert_eq!(
        Vec::from_iter(doors.map(|(tag, comment)| (tag.leaf(), comment))),
        [("Core", ""), ("Floor_2", "Upstairs, \"east\""), ("Half Open", ""), ("Open", "")]
    );
    assert_eq!(objects.find_tag("Damage.Fire"), Ok(FIRE));
    assert!(Objects::new().find_tag("Door.Open").is_err());
}

#[test]
fn redirects_chain_take_children_along_and_end_in_a_circle() {
    let redirects = [("Mood", "Temper"), ("Temper", "Spirit"), ("Egg", "Hen"), ("Hen", "Egg.Big")];
    let (mut objects, _) = store(&[("Tags.ini", &ini(&["Spirit.Calm"], &redirects))]);
    assert_eq!(
        listed(&objects.load_tags("Tags.ini").unwrap()),
        [
            "Tags.ini:5:1: the redirect leads nowhere: there is no tag `Hen`",
            "Tags.ini:6:1: the redirect leads nowhere: there is no tag `Egg.Big`"
        ]
    );
    assert_eq!(objects.find_tag("Mood.Calm").unwrap().as_str(), "Spirit.Calm");
}

#[test]
fn a_file_with_a_fault_declares_nothing() {
    for (line, fault) in [
        ("+GameplayTagList=(Tag=\"A..B\")", "Tags.ini:3:1: `Tag` is `A..B`, but no part"),
        ("+GameplayTagList=(Tagg=\"A\")", "Tags.ini:3:1: `GameplayTagList`"),
        ("+GameplayTagList=(Tag=\"A\"", "Tags.ini:3:1: "),
        ("GameplayTagList=(Tag=A)", "Tags.ini:3:1: this drops every `+GameplayTagList` above it"),
        ("+GameplayTagsList=(Tag=A)", "Tags.ini:3:1: `GameplayTagsList` declares nothing; did"),
        ("+Tags=(Tag=A)", "Tags.ini:3:1: `Tags` declares nothing; did you mean `GameplayTagList`?"),
        ("+GameplayTagRedirects=(OldTagName=\"A\")", "`NewTagName` is ``"),
        (
            "+GameplayTagRedirects=(OldTagName=Damage.Burn,NewTagName=Damage)",
            "`Damage.Fire.Burn` already",
        ),
    ] {
        let (mut objects, _) = store(&[("Tags.ini", &(ini(&["Refused"], &[]) + line))]);
        assert_fault(objects.load_tags("Tags.ini"), fault);
        assert!("Refused".parse::<Tag>().is_err());
        assert_eq!(objects.data_files().count(), 0);
    }
    let (mut objects, _) = store(&[("Game.ini", "[Hero]\nGold=1")]);
    assert_fault(objects.load_tags("Game.ini"), "it has no section");
}

#[test]
fn a_line_without_a_plus_is_blamed_and_no_row() {
    let text = ini(&["Rune.Old"], &[]) + "GameplayTagList=(Tag=Rune.New)";
    let (mut objects, files) = store(&[("Tags.ini", &text), ("t.csv", "row,tags\nA,Rune.Old")]);
    objects.add_tags("Tags.ini");
    objects.add_table::<Item>("t.csv");
    assert_fault(objects.load_data(), "Tags.ini:3:1: this drops every");

    let cleared = ini(&["Rune.Gone"], &[]) + "!GameplayTagList\nGameplayTagList=(Tag=Rune.Old)";
    files.insert("Tags.ini", cleared);
    assert_eq!(objects.load_data().unwrap(), []);
}

#[test]
fn what_may_be_meant_for_unreal_or_the_game_is_a_warning() {
    let text = ini(&[], &[]) + "+GameplayTagTableList=/Game/Tags.Tags\n[Hero]\nGameplayTags=A";
    let (mut objects, _) = store(&[("Tags.ini", &text)]);
    assert_eq!(
        listed(&objects.load_tags("Tags.ini").unwrap()),
        [
            "Tags.ini:2:1: Unreal's assets are not read; list their tags in `GameplayTagList`",
            "Tags.ini:4:1: `GameplayTags` declares nothing; did you mean `GameplayTagList`?"
        ]
    );
}

#[test]
fn a_save_outlasts_a_patch_that_removes_one_tag_and_renames_another() {
    for slot in ["slot.toml", "slot.ucb"] {
        let files = MemoryFiles::new();
        let mut old = run(&files, ini(&["Quest.Cut", "Quest.Old"], &[]));
        let [cut, renamed] = ["Quest.Cut", "Quest.Old"].map(|name| old.find_tag(name).unwrap());
        let hero = old.create::<Hero>();
        (old[hero].stance, old[hero].gold) = (cut, 7);
        old[hero].tags = [cut, renamed, FIRE].into();
        old[hero].fears = renamed & !WET;
        old[hero].resists = [(cut, 1), (renamed, 2), (FIRE, 3)].into();
        old.save_game(hero, slot).unwrap();

        let redirect = [("Quest.Old", "Quest.New")];
        let mut patched = run(&files, ini(&["Quest.New"], &redirect));
        let (hero, new) = (patched.create::<Hero>(), patched.find_tag("Quest.New").unwrap());
        assert!(patched.restore_game_with(hero, Load::file(slot).strict()).is_err());
        assert_eq!(patched.restore_game(hero, slot).unwrap().len(), 3);
        let Hero { stance, tags, fears, resists, gold, .. } = &patched[hero];
        assert_eq!((*stance, tags, fears), (Tag::NONE, &[new, FIRE].into(), &(new & !WET)));
        assert_eq!((resists, *gold), (&[(new, 2), (FIRE, 3)].into(), 7));
        patched[hero].tags.remove(FIRE);
        patched[hero].tags.insert(WET);
        patched[hero].resists.insert(new, 5);
        patched.save_game(hero, slot).unwrap();

        let mut mended = run(&files, ini(&["Quest.Cut", "Quest.New"], &redirect));
        let hero = mended.create::<Hero>();
        assert_eq!(mended.restore_game(hero, slot).unwrap(), []);
        let Hero { stance, tags, resists, .. } = &mended[hero];
        assert_eq!((*stance, tags), (cut, &[cut, new, WET].into()));
        assert_eq!(*resists, [(cut, 1), (new, 5), (FIRE, 3)].into());
    }
}

#[test]
fn text_that_only_mentions_tags_and_rows_is_not_kept() {
    let files = MemoryFiles::new();
    let kept_by = |round: usize| {
        let names = Vec::from_iter((0..500).map(|at| format!("Junk{round}.Name{at}x")));
        let values = format!("tags = {names:?}\nbag = {names:?}");
        files.insert("items.csv", format!("row,price\n{}", names[..250].join("\n")));
        files.insert("hero.toml", hero_file(&values));
        files.insert("slot.toml", format!("format = 1\n[save_game]\n[root.values]\n{values}"));
        let mut objects = run(&files, ini(&["Same.Each.Time"], &[]));
        objects.load_table::<Item>("items.csv").unwrap();
        assert_eq!(faults(load_hero(&mut objects)).len(), 750);
        let hero = objects.create::<Hero>();
        assert_eq!(objects.restore_game(hero, "slot.toml").unwrap().len(), 750);
        assert!(names.iter().all(|name| name.parse::<Tag>().is_err() && !Name::is_known(name)));
        files.insert("items.csv", "");
        files.insert("hero.toml", "");
        files.insert("slot.toml", "");
    };
    kept_by(0);
    // The text of one round's names alone is over 6,000 bytes.
    assert!(allocation_counter::measure(|| (1..4).for_each(kept_by)).bytes_current < 3_000);
}
