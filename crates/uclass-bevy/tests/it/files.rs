//! Levels and their files through Bevy's assets.

use std::path::Path;
use std::sync::mpsc;

use bevy_asset::io::memory::{Dir, MemoryAssetReader};
use bevy_asset::io::{AssetSourceBuilder, AssetSourceEvent, AssetSourceId, AssetWatcher};
use bevy_asset::{AssetApp, AssetServer};
use bevy_ecs::message::Messages;
use uclass::bevy::FileReloaded;
use uclass_script as _;

use super::*;

const YARD: &str = "format = 2\nimports = ['../carts.toml']\nobjects.One.class = 'Wagon'";
const CARTS: &str = "format = 2\n[classes.Wagon]\nparent = 'Cart'\ndefaults.load = 1";

/// An app whose assets are in memory, so that nothing reaches them but through Bevy.
struct Stage {
    app: App,
    assets: Dir,
    notify: Box<dyn Fn(AssetSourceEvent)>,
}

struct Watcher;

impl AssetWatcher for Watcher {}

impl Stage {
    fn new(plugin: UclassPlugin, files: &[(&str, &str)]) -> Stage {
        let (mut app, assets, (send, receive)) = (App::new(), Dir::default(), mpsc::channel());
        files.iter().for_each(|(path, text)| assets.insert_asset_text(Path::new(path), text));
        let source = || {
            let root = assets.clone();
            AssetSourceBuilder::new(move || Box::new(MemoryAssetReader { root: root.clone() }))
        };
        let watched = source().with_watcher(move |events| {
            send.send(events).unwrap();
            Some(Box::new(Watcher))
        });
        app.register_asset_source(AssetSourceId::Default, watched)
            .register_asset_source("dlc", source());
        let watching = AssetPlugin { watch_for_changes_override: Some(true), ..Default::default() };
        let (app, events) = (app_with(app, watching, plugin), receive.recv().unwrap());
        Stage { app, assets, notify: Box::new(move |event| events.try_send(event).unwrap()) }
    }

    fn write(&mut self, path: &str, text: &str) {
        self.assets.insert_asset_text(Path::new(path), text);
        (self.notify)(AssetSourceEvent::AddedAsset(path.into()));
    }

    /// Writes a file, and waits for the reloads that it causes.
    fn edit(&mut self, path: &str, text: &str) -> Vec<FileReloaded> {
        self.write(path, text);
        wait(&mut self.app, |app| {
            let mut reloads = app.world_mut().resource_mut::<Messages<FileReloaded>>();
            Some(Vec::from_iter(reloads.drain())).filter(|reloads| !reloads.is_empty())
        })
    }
}

#[track_caller]
fn wait<R>(app: &mut App, mut done: impl FnMut(&mut App) -> Option<R>) -> R {
    for _ in 0..5000 {
        update_and_compare(app);
        if let Some(result) = done(app) {
            return result;
        }
        std::thread::sleep(Duration::from_millis(2));
    }
    panic!("it has not happened");
}

fn level_file(app: &App, path: &str) -> LevelFile {
    LevelFile::new(app.world().resource::<AssetServer>().load(path.to_owned()))
}

fn play(app: &mut App, path: &str) -> Entity {
    let file = level_file(app, path);
    app.world_mut().spawn(file).id()
}

#[track_caller]
fn present(app: &mut App, level: Entity) -> Obj<Level> {
    wait(app, |app| match app.world().get(level) {
        Some(&LevelState::Present(level)) => Some(level),
        _ => None,
    })
}

#[track_caller]
fn failure(app: &mut App, level: Entity) -> String {
    wait(app, |app| match app.world().get(level) {
        Some(LevelState::Failed(error)) => Some(error.to_string()),
        _ => None,
    })
}

fn loads(app: &mut App) -> Vec<u32> {
    let (objects, world) = game(app);
    world.actors::<Cart>(objects).map(|cart| objects[cart].load).collect()
}

fn both_ways(files: &[(&str, &str)]) -> [Stage; 2] {
    let plugins = [UclassPlugin::default(), UclassPlugin::default().preloading()];
    plugins.map(|plugin| Stage::new(plugin, files))
}

#[test]
fn a_level_and_its_import_reload_and_a_fault_changes_nothing() {
    for mut stage in both_ways(&[("levels/yard.toml", YARD), ("carts.toml", CARTS)]) {
        let level = play(&mut stage.app, "levels/yard.toml");
        present(&mut stage.app, level);
        assert_eq!(loads(&mut stage.app), [1]);

        stage.edit("carts.toml", &CARTS.replace("= 1", "= 2"));
        assert_eq!(loads(&mut stage.app), [2]);

        let reloads =
            stage.edit("levels/yard.toml", &format!("{YARD}\nobjects.Two.class = 'Dray'"));
        let error = reloads[0].outcome.as_ref().unwrap_err().to_string();
        assert!(error.contains("levels/yard.toml:4") && error.contains("Dray"), "{error}");
        assert_eq!(loads(&mut stage.app), [2]);

        // The level's reload is tried again, since the class that it lacked may be here now.
        stage.edit("carts.toml", &format!("{CARTS}\n[classes.Dray]\nparent = 'Cart'"));
        assert_eq!(loads(&mut stage.app), [1, 0]);
    }
}

#[test]
fn a_level_that_has_failed_says_why_and_comes_when_its_files_are_mended() {
    for mut stage in both_ways(&[]) {
        let level = play(&mut stage.app, "levels/yard.toml");
        let error = failure(&mut stage.app, level);
        assert!(error.contains("levels/yard.toml") && error.contains("cannot read"), "{error}");

        stage.write("levels/yard.toml", YARD);
        wait(&mut stage.app, |app| failure(app, level).contains("carts.toml").then_some(()));
        stage.write("carts.toml", "format = 2\n[classes");
        wait(&mut stage.app, |app| failure(app, level).contains("carts.toml:2").then_some(()));
        stage.write("carts.toml", CARTS);
        present(&mut stage.app, level);
        assert_eq!(loads(&mut stage.app), [1]);
    }
}

#[test]
fn a_level_leaves_with_its_last_entity_and_comes_back_as_it_left() {
    for Stage { mut app, .. } in both_ways(&[("levels/yard.toml", YARD), ("carts.toml", CARTS)]) {
        let [first, second] = [(); 2].map(|()| play(&mut app, "dlc://levels/yard.toml"));
        let annex = level_file(&app, "dlc://levels/yard.toml").name("annex");
        let annex = app.world_mut().spawn(annex.offset(Transform::from_location([7.0; 3]))).id();
        let [yard, annex] = [first, annex].map(|level| present(&mut app, level));
        let [cart, moved] = [yard, annex]
            .map(|level| objects(&mut app).find_subobject::<Cart>(level, "One").unwrap());
        assert_eq!(moved.actor_location(objects(&mut app)), Some([7.0; 3]));
        objects(&mut app)[cart].load = 5;

        app.world_mut().despawn(first);
        (0..3).for_each(|_| assert_eq!(update_and_compare(&mut app), 2));
        app.world_mut().despawn(second);
        wait(&mut app, |app| (loads(app) == [1]).then_some(()));
        let again = play(&mut app, "dlc://levels/yard.toml");
        present(&mut app, again);
        assert_eq!(loads(&mut app), [1, 5]);

        let (objects, world) = game(&mut app);
        world.stream_out(objects, "yard").unwrap();
        wait(&mut app, |app| (app.world().get(again) == Some(&LevelState::Absent)).then_some(()));
    }
}

#[derive(Property, Clone, Default)]
struct Ware {
    price: u32,
}

#[derive(bevy_ecs::component::Component, PartialEq)]
struct Price(u32);

#[test]
fn scripts_their_modules_and_tables_reload() {
    let script = "local amount = require('./amount')\nlocal Wagon = {}\n\
                  function Wagon:tick(delta) self.load = amount.load end\nreturn Wagon";
    let files = [
        ("levels/yard.toml", YARD),
        ("carts.toml", &format!("{CARTS}\nscript = 'wagon.luau'")),
        ("wagon.luau", script),
        ("amount.luau", "return { load = 10 }"),
        ("wares.csv", "row,price\nHay,3"),
    ];
    let mut stage = Stage::new(UclassPlugin::default(), &files);
    objects(&mut stage.app).load_table::<Ware>("wares.csv").unwrap();
    let price = |objects: &Objects| objects.table::<Ware>().unwrap()["Hay"].price;
    stage.app.for_class::<SceneComponent>().follow(move |part| Price(price(part.objects())));
    let level = play(&mut stage.app, "levels/yard.toml");
    present(&mut stage.app, level);
    assert_eq!(loads(&mut stage.app), [10]);

    stage.edit("amount.luau", "return { load = 20 }");
    assert_eq!(loads(&mut stage.app), [20]);
    stage.edit("wares.csv", "row,price\nHay,4");
    let ecs = stage.app.world_mut();
    assert_eq!(Vec::from_iter(ecs.query::<&Price>().iter(ecs).map(|price| price.0)), [4, 4]);
}

#[test]
fn a_save_beside_the_asset_folder_is_restored_by_another_app() {
    let folder = tempfile::tempdir().unwrap();
    let assets = folder.path().join("assets");
    std::fs::create_dir_all(assets.join("levels")).unwrap();
    std::fs::write(assets.join("levels/yard.toml"), YARD).unwrap();
    std::fs::write(assets.join("carts.toml"), CARTS).unwrap();
    let [mut first, mut second] = [(); 2].map(|()| {
        let assets =
            AssetPlugin { file_path: assets.to_str().unwrap().into(), ..Default::default() };
        app_with(App::new(), assets, UclassPlugin::default())
    });
    let level = play(&mut first, "levels/yard.toml");
    let yard = present(&mut first, level);
    let (objects, world) = game(&mut first);
    let cart = objects.find_subobject::<Cart>(yard, "One").unwrap();
    objects[cart].load = 8;
    world.save_game(objects, "../saves/quick.ucb").unwrap();

    let (objects, world) = game(&mut second);
    world.restore_game(objects, folder.path().join("saves/quick.ucb")).unwrap();
    let level = play(&mut second, "levels/yard.toml");
    present(&mut second, level);
    assert_eq!(loads(&mut second), [8]);
}
