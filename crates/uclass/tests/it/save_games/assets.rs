//! A save holds what play has written to the objects of the files that a game uses.

use super::*;

#[derive(UClass, Default)]
struct Recipe {
    price: u32,
    stock: u32,
    is_known: bool,
    cook: Obj<Cook>,
    side: Obj<Recipe>,
    #[uproperty(transient)]
    lookups: u32,
}

#[derive(UClass, Default)]
struct Cook {
    #[base]
    actor: Actor,
    dish: Obj<Recipe>,
}

const MENU: &str = "objects.Stew = { class = 'Recipe', values = { price = 3, stock = 9 } }";

fn kitchen() -> MemoryFiles {
    let cook =
        "objects.Cook = { class = 'Cook', values.dish = { file = 'menu.toml', ref = 'Stew' } }";
    files(&[("map.toml", cook), ("menu.toml", MENU), ("book.toml", MENU), ("notes.toml", MENU)])
}

fn dish(objects: &Objects, world: Obj<World>) -> Obj<Recipe> {
    objects[find::<Cook>(objects, world, "map/Cook")].dish
}

fn stew_of(objects: &mut Objects, file: &str) -> Obj<Recipe> {
    objects.load_object(&format!("{file}#Stew")).unwrap()
}

#[test]
fn what_play_wrote_comes_back_and_what_it_wrote_later_does_not() {
    for slot in ["slot.toml", "slot.ucb"] {
        let files = kitchen();
        let (mut objects, world) = playing(&files);
        let (stew, cook) = (dish(&objects, world), world.spawn(&mut objects, HERE).unwrap());
        (objects[stew].stock, objects[stew].cook) = (0, cook);
        assert_eq!(world.save_game(&objects, slot).unwrap(), []);
        (objects[stew].stock, objects[stew].price, objects[stew].is_known) = (4, 8, true);

        for (mut objects, world) in [(objects, world), empty(&files), playing(&files)] {
            assert_eq!(world.restore_game(&mut objects, slot).unwrap(), []);
            let Recipe { price, stock, is_known, cook, .. } = objects[dish(&objects, world)];
            assert_eq!((price, stock, is_known), (3, 0, false));
            assert!(world.actors::<Cook>(&objects).any(|one| one == cook));
            assert!(objects[cook].dish.is_null());
        }
    }
}

#[test]
fn what_play_did_not_write_follows_a_patch() {
    let files = kitchen();
    let (mut objects, world) = playing(&files);
    let stew = dish(&objects, world);
    (objects[stew].stock, objects[stew].lookups) = (2, 5);
    world.save_game(&objects, "slot.toml").unwrap();

    files.insert("menu.toml", format!("format = 1\n{}", MENU.replace('3', "6")));
    let (mut objects, world) = empty(&files);
    assert_eq!(world.restore_game(&mut objects, "slot.toml").unwrap(), []);
    let Recipe { price, stock, lookups, .. } = objects[dish(&objects, world)];
    assert_eq!((price, stock, lookups), (6, 2, 0));
}

#[test]
fn a_file_that_a_soft_path_has_loaded_is_part_of_the_game() {
    let files = kitchen();
    let (mut objects, world) = playing(&files);
    let learnt = stew_of(&mut objects, "book.toml");
    objects[learnt].is_known = true;
    world.save_game(&objects, "slot.toml").unwrap();
    let later = stew_of(&mut objects, "notes.toml");
    objects[later].is_known = true;

    for (mut objects, world) in [(objects, world), empty(&files)] {
        assert_eq!(world.restore_game(&mut objects, "slot.toml").unwrap(), []);
        let stews = ["book.toml", "notes.toml"].map(|file| stew_of(&mut objects, file));
        assert_eq!(stews.map(|stew| objects[stew].is_known), [true, false]);
    }
}

#[test]
fn a_file_of_the_program_counts_only_if_the_game_refers_to_it() {
    let files = kitchen();
    let (mut objects, world) = playing(&files);
    let [side, own] = ["book.toml", "notes.toml"].map(|file| {
        let root = objects.load_file(file).unwrap().root();
        objects.find_subobject::<Recipe>(root, "Stew").unwrap()
    });
    let stew = dish(&objects, world);
    (objects[stew].side, objects[side].stock, objects[own].stock) = (side, 1, 1);
    world.save_game(&objects, "slot.toml").unwrap();
    (objects[side].stock, objects[own].stock) = (2, 2);

    assert_eq!(world.restore_game(&mut objects, "slot.toml").unwrap(), []);
    assert_eq!((objects[stew].side, objects[side].stock, objects[own].stock), (side, 1, 2));

    // Only the reference leads to a file that is as it was loaded.
    objects[side].stock = 9;
    world.save_game(&objects, "slot.toml").unwrap();
    let (mut objects, world) = empty(&files);
    assert_eq!(world.restore_game(&mut objects, "slot.toml").unwrap(), []);
    assert_eq!(objects[objects[dish(&objects, world)].side].stock, 9);
}

#[test]
fn a_change_of_an_object_that_a_patch_has_removed_is_reported() {
    let files = kitchen();
    let (mut objects, world) = playing(&files);
    let learnt = stew_of(&mut objects, "book.toml");
    objects[learnt].is_known = true;
    world.save_game(&objects, "slot.toml").unwrap();

    files.insert("book.toml", "format = 1");
    let (mut objects, world) = empty(&files);
    let warnings = world.restore_game(&mut objects, "slot.toml").unwrap();
    assert_eq!(warnings.len(), 1);
    assert!(warnings[0].to_string().contains("`book.toml` has no such object"), "{warnings:?}");
}

#[test]
fn an_object_that_play_adds_to_an_asset_or_takes_from_it_fails_the_save() {
    let files = kitchen();
    let (mut objects, world) = playing(&files);
    let stew = dish(&objects, world);
    let extra = objects.create_with(NewObject::<Recipe>::new().subobject_of(stew).name("Extra"));
    let error = world.save_game(&objects, "slot.toml").unwrap_err().to_string();
    assert!(error.contains("play has added `Extra` to `menu/Stew`"), "{error}");

    extra.unwrap().destroy(&mut objects);
    objects.rename(stew, "Soup").unwrap();
    let error = world.save_game(&objects, "slot.toml").unwrap_err().to_string();
    assert!(error.contains("play has taken `Stew` out of `menu`"), "{error}");
}

/// It makes a subobject in each of its loading hooks.
#[derive(UClass, Default)]
#[uclass(overrides(ObjectHooks))]
struct Larder {}

fn add_recipe(objects: &mut Objects, outer: Obj<impl UClass>, name: &str) -> Obj<Recipe> {
    objects.create_with(NewObject::<Recipe>::new().subobject_of(outer).name(name)).unwrap()
}

#[uoverride]
impl ObjectHooks for Larder {
    fn post_init_properties(this: &mut This<Self>) {
        let larder = this.handle();
        if !this.objects().is_template(larder) {
            add_recipe(this.objects_mut(), larder, "Bread");
        }
    }

    fn post_load(this: &mut This<Self>) {
        let larder = this.handle();
        let jam = add_recipe(this.objects_mut(), larder, "Jam");
        add_recipe(this.objects_mut(), jam, "Syrup");
    }
}

#[test]
fn what_the_hooks_of_an_asset_make_is_told_from_what_play_adds() {
    let (files, cellar) = (kitchen(), format!("{MENU}\nobjects.Cellar.class = 'Larder'"));
    files.insert("menu.toml", format!("format = 1\n{cellar}"));
    let (mut objects, world) = playing(&files);
    files.insert("menu.toml", format!("format = 1\n{cellar}\nobjects.Loft.class = 'Larder'"));
    objects.reload_file("menu.toml").unwrap();

    for path in ["Cellar", "Cellar/Bread", "Cellar/Jam/Syrup", "Loft", "Loft/Jam"] {
        let outer = in_menu(&objects, world, path);
        let extra = add_recipe(&mut objects, outer, "Extra");
        let error = world.save_game(&objects, "slot.toml").unwrap_err().to_string();
        assert!(error.contains(&format!("play has added `Extra` to `menu/{path}`")), "{error}");
        extra.destroy(&mut objects);
    }

    objects.set_property(in_menu(&objects, world, "Loft/Jam"), "stock", 4_u32).unwrap();
    assert_eq!(world.save_game(&objects, "slot.toml").unwrap(), []);
    let (mut objects, world) = empty(&files);
    assert_eq!(world.restore_game(&mut objects, "slot.toml").unwrap(), []);
    assert_eq!(objects.get_property(in_menu(&objects, world, "Loft/Jam"), "stock"), Ok(4_u32));
}

/// It throws out one subobject that its file gives it, and renames another.
#[derive(UClass, Default)]
#[uclass(overrides(ObjectHooks))]
struct Icebox {}

#[uoverride]
impl ObjectHooks for Icebox {
    fn post_load(this: &mut This<Self>) {
        let (icebox, objects) = (this.handle(), this.objects_mut());
        let [fish, milk] =
            ["Fish", "Milk"].map(|name| objects.find_subobject::<Recipe>(icebox, name).unwrap());
        fish.destroy(objects);
        objects.rename(milk, "Cheese").unwrap();
    }
}

const STORES: &str = "format = 1
objects.Stew.class = 'Recipe'
objects.Cellar.class = 'Larder'
[objects.Box]
class = 'Icebox'
subobjects = { Fish.class = 'Recipe', Milk.class = 'Recipe', Ice.class = 'Recipe' }";

fn in_menu(objects: &Objects, world: Obj<World>, path: &str) -> Obj {
    objects.find_subobject(objects.outer(dish(objects, world)).unwrap(), path).unwrap()
}

#[test]
fn what_the_hooks_of_an_asset_take_away_is_no_change_of_play() {
    let files = kitchen();
    files.insert("menu.toml", STORES);
    let (mut objects, world) = playing(&files);
    objects.set_property(in_menu(&objects, world, "Box/Cheese"), "stock", 4_u32).unwrap();

    // A reload takes away an object of the file, and another with all that its hooks have made.
    let patched = STORES.replace(", Ice.class = 'Recipe'", "").replace("objects.Cellar", "#");
    for menu in [STORES, &patched] {
        files.insert("menu.toml", menu);
        objects.reload_file("menu.toml").unwrap();
        assert_eq!(world.save_game(&objects, "slot.toml").unwrap(), []);
        let (mut objects, world) = empty(&files);
        assert_eq!(world.restore_game(&mut objects, "slot.toml").unwrap(), []);
        let cheese = in_menu(&objects, world, "Box/Cheese");
        assert_eq!(objects.get_property(cheese, "stock"), Ok(4_u32));
    }
}

#[test]
fn taking_away_what_the_hooks_of_an_asset_have_left_fails_the_save() {
    let changes: [fn(&mut Objects, Obj); 2] = [
        |objects, object| _ = object.destroy(objects),
        |objects, object| objects.rename(object, "Other").unwrap(),
    ];
    let paths = ["Cellar/Bread", "Cellar/Jam", "Cellar/Jam/Syrup", "Box/Cheese", "Box/Peas"];
    let patched = STORES.replace("Ice.class", "Peas.class");
    for (change, path) in changes.into_iter().flat_map(|change| paths.map(|path| (change, path))) {
        let files = kitchen();
        files.insert("menu.toml", STORES);
        let (mut objects, world) = playing(&files);
        files.insert("menu.toml", patched.clone());
        objects.reload_file("menu.toml").unwrap();
        let object = in_menu(&objects, world, path);
        change(&mut objects, object);

        let (outer, name) = path.rsplit_once('/').unwrap();
        for _ in ["before a reload", "after it"] {
            let error = world.save_game(&objects, "slot.toml").unwrap_err().to_string();
            assert!(
                error.contains(&format!("has taken `{name}` out of `menu/{outer}`")),
                "{error}"
            );
            objects.reload_file("menu.toml").unwrap();
        }
    }
}
