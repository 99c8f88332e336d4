//! Save games of plain trees of objects.

use uclass_asset::{Data, FileExt, FileSource, Load, MemoryFiles, SaveGameExt, Values};
use uclass_core::prelude::*;

#[derive(Property, Clone, Default)]
struct Progress {
    done: u32,
    needed: u32,
}

#[derive(UClass, Default)]
#[uclass(version = 1, migrate = migrate)]
struct Errand {
    #[uproperty(save_game, alias = "fee")]
    paid: u32,
    #[uproperty(save_game)]
    next: Obj<Errand>,
    #[uproperty(save_game)]
    progress: Progress,
    title: String,
}

fn migrate(_: u32, values: &mut Values) -> Result<(), String> {
    if let Some(Data::Int(dozens)) = values.remove("dozens") {
        values.insert("paid".into(), Data::Int(12 * dozens));
    }
    Ok(())
}

#[derive(UClass, Default)]
struct Campaign {
    first: Obj<Errand>,
}

impl Construct for Campaign {
    fn construct(&mut self, init: &mut ObjectInitializer<Self>) {
        self.first = init.create_default_subobject("First");
        init.create_default_subobject::<Errand>("Second");
    }
}

const BOOK: &str = "format = 1
    classes.Chore = { parent = 'Errand', properties.mood = { type = 'i32', save_game = true } }
    objects.Rats = { class = 'Chore', values = { title = 'Rats', paid = 3, progress.needed = 5 } }
    objects.Wolves.class = 'Errand'
";

fn book() -> MemoryFiles {
    let files = MemoryFiles::new();
    files.insert("book.toml", BOOK);
    files
}

fn store(files: &MemoryFiles) -> Box<Objects> {
    let mut objects = Objects::new();
    objects.set_file_source(files.clone());
    objects
}

fn open(files: &MemoryFiles) -> (Box<Objects>, Obj) {
    let mut objects = store(files);
    let root = objects.load_file("book.toml").unwrap().root();
    (objects, root)
}

fn errand(objects: &Objects, root: Obj<impl UClass>, path: &str) -> Obj<Errand> {
    objects.find_subobject(root, path).unwrap_or_else(|| panic!("there is no `{path}`"))
}

fn names(objects: &Objects, outer: Obj<impl UClass>) -> Vec<String> {
    objects.subobjects(outer).map(|it| objects.name(it).unwrap().to_string()).collect()
}

fn add(objects: &mut Objects, outer: Obj<impl UClass>, name: &str) -> Obj<Errand> {
    objects.create_with(NewObject::new().subobject_of(outer).name(name)).unwrap()
}

fn text(files: &MemoryFiles, path: &str) -> String {
    String::from_utf8(files.read(path).unwrap()).unwrap()
}

#[test]
fn of_a_loaded_object_all_that_has_changed_is_saved() {
    for slot in ["slot.toml", "slot.ucb"] {
        let files = book();
        let (mut objects, root) = open(&files);
        let rats = errand(&objects, root, "Rats");
        let Errand { paid, progress, title, .. } = &mut objects[rats];
        (*paid, *progress, *title) = (0, Progress { done: 2, needed: 9 }, "Mice".into());
        objects.set_property(rats, "mood", -4).unwrap();
        assert_eq!(objects.save_game(root, slot).unwrap(), []);

        let (mut objects, root) = open(&files);
        assert_eq!(objects.restore_game(root, slot).unwrap(), []);
        let rats = errand(&objects, root, "Rats");
        let Errand { paid, progress, title, .. } = &objects[rats];
        assert_eq!((*paid, progress.done, progress.needed, &**title), (0, 2, 9, "Mice"));
        assert_eq!(objects.get_property::<i32>(rats, "mood").unwrap(), -4);
    }
}

#[test]
fn objects_made_destroyed_and_replaced_since_are_restored_beside_those_of_a_patch() {
    let files = book();
    let (mut objects, root) = open(&files);
    errand(&objects, root, "Wolves").destroy(&mut objects);
    errand(&objects, root, "Rats").destroy(&mut objects);
    let (bats, rats) = (add(&mut objects, root, "Bats"), add(&mut objects, root, "Rats"));
    let template = objects.create_template(NewObject::<Errand>::new().name("Big")).unwrap();
    template
        .edit_template(&mut objects, |edit| edit.set_property(template, "paid", 50_u32))
        .unwrap();
    objects[bats].next =
        objects.create_with(NewObject::new().template(template).outer(rats)).unwrap();
    objects[bats].title = "Bats".into();
    objects.save_game(root, "slot.toml").unwrap();

    files.insert("book.toml", format!("{BOOK}objects.Bears.class = 'Errand'"));
    let (mut objects, root) = open(&files);
    add(&mut objects, root, "Stray");
    assert_eq!(objects.restore_game(root, "slot.toml").unwrap(), []);
    objects.collect_garbage();
    assert_eq!(names(&objects, root), ["Bears", "Bats", "Rats"]);
    let (bats, rats) = (&objects[errand(&objects, root, "Bats")], errand(&objects, root, "Rats"));
    assert_eq!((&*bats.title, objects[rats].paid, objects[bats.next].paid), ("Bats", 0, 50));
    assert_eq!(
        (objects.outer(bats.next), objects.is_owned(bats.next)),
        (Some(rats.upcast()), false)
    );
}

#[test]
fn a_tree_from_no_file_is_made_to_match_exactly() {
    let files = MemoryFiles::new();
    let mut objects = store(&files);
    let campaign = objects.create::<Campaign>();
    errand(&objects, campaign, "Second").destroy(&mut objects);
    objects.rename(objects[campaign].first, "Opening").unwrap();
    add(&mut objects, campaign, "Extra");
    objects.save_game(campaign, "slot.ucb").unwrap();

    let other = objects.create::<Campaign>();
    let (first, extra) = (objects[other].first, add(&mut objects, other, "Extra"));
    add(&mut objects, other, "Stray");
    (objects[first].paid, objects[extra].title) = (8, "changed".into());
    assert_eq!(objects.restore_game(other, "slot.ucb").unwrap(), []);
    assert_eq!(names(&objects, other), ["Opening", "Extra"]);
    assert_eq!((objects[other].first, objects[first].paid, &*objects[extra].title), (first, 0, ""));

    let error = objects.restore_game(first, "slot.ucb").unwrap_err().to_string();
    assert!(error.contains("Campaign`, not `"), "{error}");
}

#[test]
fn generated_names_go_on_from_the_save_and_skip_those_in_use() {
    let files = book();
    let (mut objects, root) = open(&files);
    objects.create::<Errand>().destroy(&mut objects);
    objects.save_game(root, "slot.ucb").unwrap();
    let (gone, _stays) = (objects.create::<Errand>(), objects.create::<Errand>());
    gone.destroy(&mut objects);
    objects.restore_game(root, "slot.ucb").unwrap();
    let next = [(); 2].map(|()| objects.create::<Errand>());
    assert_eq!(next.map(|it| objects.name(it).unwrap().to_string()), ["Errand_1", "Errand_3"]);
}

#[test]
fn an_old_save_is_migrated_and_what_is_unknown_in_it_is_kept() {
    let files = book();
    let save = "format = 1
        save_game.files.'/' = 'book.toml'
        objects.Rats.values = { dozens = 2, luck = 7 }
        objects.Wolves.values = { fee = 6, next = { ref = 'Ghost' } }
        objects.Ghost = { class = 'mods.Haunting', values.fright = 3 }";
    files.insert("old.toml", save);
    let (mut objects, root) = open(&files);
    assert!(objects.restore_game_with(root, Load::file("old.toml").strict()).is_err());
    for _ in 0..2 {
        assert_eq!(objects.restore_game(root, "old.toml").unwrap().len(), 2);
    }
    let paid = ["Rats", "Wolves"].map(|it| objects[errand(&objects, root, it)].paid);
    assert_eq!(paid, [24, 6]);
    objects.save_game(root, "new.toml").unwrap();
    let new = text(&files, "new.toml");
    for kept in ["luck = 7", "ref = \"Ghost\"", "\"mods.Haunting\"", "fright = 3"] {
        assert_eq!(new.matches(kept).count(), 1, "`{kept}` in\n{new}");
    }
}

#[test]
fn a_restore_needs_a_load_of_the_saved_file() {
    let files = book();
    files.insert("other.toml", "format = 1");
    let (mut objects, root) = open(&files);
    objects.save_game(root, "slot.ucb").unwrap();
    errand(&objects, root, "Wolves").destroy(&mut objects);
    let (other, made) = (objects.load_file("other.toml").unwrap().root(), objects.create());
    assert_eq!(objects.restore_game(root, "slot.ucb").unwrap(), []);
    assert_eq!(names(&objects, root), ["Rats", "Wolves"]);
    for (root, fault) in [(other, "from `other.toml`"), (made, "from no file")] {
        let error = objects.restore_game(root, "slot.ucb").unwrap_err().to_string();
        assert!(error.contains("needs objects of `book.toml`") && error.contains(fault), "{error}");
    }
}
