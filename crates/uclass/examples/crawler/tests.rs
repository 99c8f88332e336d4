//! Plays the game, and checks `docs/guide.md` against it.

use std::fs;
use std::path::Path;

use uclass::prelude::*;

use crate::enemy::Enemy;
use crate::host::Command;
use crate::{ASSETS, Game, Player, Result};

/// What happened, frame by frame.
type Account = Vec<Vec<String>>;

fn play_on(game: &mut Game, mut player: Player) -> Result<Account> {
    let mut account = Account::new();
    while !game.is_won() {
        account.push(player.play_frame(game)?);
    }
    Ok(account)
}

fn play(assets: impl AsRef<Path>) -> Result<Account> {
    let saves = tempfile::tempdir()?;
    let mut game = Game::new(assets, saves.path())?;
    game.start()?;
    play_on(&mut game, Player::default())
}

fn copy_of(folder: impl AsRef<Path>) -> Result<tempfile::TempDir> {
    let copy = tempfile::tempdir()?;
    for file in fs::read_dir(folder)? {
        let file = file?;
        fs::copy(file.path(), copy.path().join(file.file_name()))?;
    }
    Ok(copy)
}

fn read(path: impl AsRef<Path>) -> Result<String> {
    Ok(fs::read_to_string(path)?.replace('\r', ""))
}

#[test]
fn the_hero_dies_once_and_wins_from_the_checkpoint() -> Result {
    let account = play(ASSETS)?.concat();
    let mut lines = account.iter();
    for event in [
        "enters the cellar",
        "The rat dies",
        "takes the iron key",
        "enters the crypt",
        "reaches a checkpoint",
        "The skeleton resists",
        "The ogre slams",
        "drinks the red potion",
        "The hero dies",
        "back to the checkpoint",
        "The skeleton dies",
        "It misses",
        "The ogre dies",
        "The game is won",
    ] {
        assert!(lines.any(|line| line.contains(event)), "no `{event}` in turn: {account:#?}");
    }
    Ok(())
}

#[test]
fn a_save_from_any_frame_plays_on_alike_in_a_new_store() -> Result {
    let whole = play(ASSETS)?;
    let saves = tempfile::tempdir()?;
    let mut game = Game::new(ASSETS, saves.path())?;
    game.start()?;
    let mut player = Player::default();
    let mut saves_in_mid_attack = 0;

    for frame in 0..whole.len() {
        let mut enemies = game.world.actors::<Enemy>(&game.objects);
        saves_in_mid_attack += u32::from(enemies.any(|enemy| game.objects[enemy].is_winding_up));
        let copied = copy_of(&saves)?;
        let save = copied.path().join(["now.ucb", "now.toml"][frame % 2]);
        let warnings = game.world.save_game(&game.objects, &save)?;
        assert!(warnings.is_empty(), "frame {frame}: {warnings:?}");

        let mut resumed = Game::new(ASSETS, copied.path())?;
        resumed.restore(&save)?;
        assert_eq!(play_on(&mut resumed, player.clone())?, whole[frame..], "from frame {frame}");
        assert_eq!(player.play_frame(&mut game)?, whole[frame], "saving changed frame {frame}");
    }
    assert!(saves_in_mid_attack > 0);
    Ok(())
}

#[test]
fn a_misspelt_name_ends_the_game_with_a_suggestion() -> Result {
    for (file, right, wrong) in [
        ("crypt.toml", "Mace", "Maec"),
        ("crypt.toml", "Skeleton", "Skelton"),
        ("crypt.toml", "rootless_transform.location", "location"),
        ("crypt.toml", "rootless_transform.location", "transform.location"),
        ("enemies.toml", "Damage.Physical.Blunt", "Damage.Physical.Blnut"),
        ("enemies.toml", "health", "helth"),
        ("enemies.toml", "wind_up", "windup"),
        ("items.csv", "Item.Potion", "Item.Poton"),
    ] {
        let assets = copy_of(ASSETS)?;
        let path = assets.path().join(file);
        fs::write(&path, read(&path)?.replace(right, wrong))?;
        let error = play(&assets).unwrap_err().to_string();
        assert!(error.contains(file) && error.contains(&format!("{right}`?")), "{error}");
    }
    Ok(())
}

#[test]
fn a_warning_about_the_data_reaches_the_player() -> Result {
    let assets = copy_of(ASSETS)?;
    let path = assets.path().join("items.csv");
    fs::write(&path, read(&path)?.replacen('\n', ",artist\n", 1))?;
    let first_frame = play(&assets)?[0].concat();
    assert!(first_frame.contains("`Item` has no member `artist`"), "{first_frame}");
    Ok(())
}

#[test]
fn a_berserker_lands_two_blows_after_one_warning() -> Result {
    let (assets, saves) = (copy_of(ASSETS)?, tempfile::tempdir()?);
    let path = assets.path().join("enemies.toml");
    fs::write(&path, read(&path)?.replace("\"Enemy\"", "\"Berserker\""))?;
    let mut game = Game::new(&assets, saves.path())?;
    game.start()?;

    let mut deeds = Vec::new();
    for _ in 0..60 {
        let lines = game.frame(if deeds.is_empty() { Command::Advance } else { Command::Wait })?;
        deeds.extend(
            lines.iter().filter_map(|line| Some(line.split_once("The rat ")?.1.to_owned())),
        );
    }
    assert_eq!(deeds[..4], ["hisses.", "bites.", "bites.", "hisses."]);
    Ok(())
}

/// Each block of the guide is an excerpt of a file, an addition to one, or output of the game with the
/// additions so far. The line before it says which.
#[test]
fn the_guide_is_true() -> Result {
    let guide = read(concat!(env!("CARGO_MANIFEST_DIR"), "/../../docs/guide.md"))?;
    let unindented = |text: &str| Vec::from_iter(text.lines().map(str::trim)).join("\n");
    let assets = copy_of(ASSETS)?;
    let parts = Vec::from_iter(guide.split("```"));
    assert!(parts.len() > 1);

    for pair in parts.chunks_exact(2) {
        let caption = pair[0].trim_end().lines().last().unwrap_or_default();
        let (language, block) = pair[1].split_once('\n').ok_or("a block is empty")?;
        let file = caption.rsplit('`').nth(1).unwrap_or_default();
        let whole = match language {
            "sh" => continue,
            "text" => play(&assets)?.concat().join("\n"),
            _ if caption.starts_with("Add") => {
                let path = assets.path().join(file.trim_start_matches("assets/"));
                fs::write(&path, read(&path)? + block)?;
                continue;
            }
            _ => read(Path::new(ASSETS).join("..").join(file))?,
        };
        assert!(unindented(&whole).contains(&unindented(block)), "{block}\nis not in\n{whole}");
    }
    Ok(())
}
