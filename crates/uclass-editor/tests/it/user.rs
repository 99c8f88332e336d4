//! Someone at the editor of a game that has the arena's classes, and a few more.

use std::fs;
use std::path::{Path, PathBuf};
use std::rc::Rc;

use egui::{Event, Key, Modifiers, Pos2, Role, vec2};
use egui_kittest::Harness;
use egui_kittest::kittest::{NodeT, Queryable, by};
use tempfile::TempDir;
use uclass::Folder;
use uclass::prelude::*;
use uclass_editor::Editor;

tags! {
    pub FIRE = "Damage.Fire";
    pub WET = "Status.Wet";
}

#[derive(Property, Clone, Default)]
pub struct Item {
    pub label: String,
    pub price: u32,
    pub is_rare: bool,
    pub tags: TagSet,
    pub upgrade: RowRef<Item>,
}

/// It has no component.
#[derive(UClass, Default)]
pub struct Chest {
    #[base]
    actor: Actor,
    pub gold: f32,
    pub guard: Obj<Actor>,
    pub loot: RowRef<Item>,
    pub weakness: Tag,
    pub states: TagSet,
}

fn new_store(folder: &Path) -> Box<Objects> {
    let mut objects = Objects::new();
    objects.set_file_source(Folder::new(folder));
    if folder.join("items.csv").exists() {
        objects.add_table::<Item>("items.csv");
    }
    objects
}

pub struct User {
    pub harness: Harness<'static, Editor>,
    folder: Rc<TempDir>,
}

impl User {
    pub fn in_arena() -> User {
        User::opening(&["arena.toml"], &[])
    }

    pub fn in_empty_folder() -> User {
        User::start(tempfile::tempdir().unwrap().into(), &[])
    }

    /// In a folder that has the arena's files and these.
    pub fn opening(levels: &[&str], others: &[(&str, &str)]) -> User {
        let folder = tempfile::tempdir().unwrap();
        let arena = Path::new(env!("CARGO_MANIFEST_DIR")).join("../uclass/examples/arena");
        for name in ["arena.toml", "enemies.toml"] {
            fs::copy(arena.join(name), folder.path().join(name)).unwrap();
        }
        others.iter().for_each(|(name, text)| fs::write(folder.path().join(name), text).unwrap());
        User::start(folder.into(), levels)
    }

    fn start(folder: Rc<TempDir>, levels: &[&str]) -> User {
        let (root, levels) =
            (folder.path().to_owned(), levels.iter().map(|it| folder.path().join(it)));
        let editor = Editor::new(move || new_store(&root), &Vec::from_iter(levels)).unwrap();
        let builder = Harness::builder()
            .with_size(vec2(1400.0, 1100.0))
            .with_step_dt(0.1)
            .with_max_steps(100);
        let harness = builder.build_ui_state(|ui, editor: &mut Editor| editor.show(ui), editor);
        let mut user = User { harness, folder };
        user.wait();
        user
    }

    /// A second editor in the same folder.
    pub fn another(&self, levels: &[&str]) -> User {
        User::start(self.folder.clone(), levels)
    }

    /// Ends the editor with no warning, as a crash does, and starts a new one.
    pub fn restart(self, levels: &[&str]) -> User {
        drop(self.harness);
        User::start(self.folder, levels)
    }

    /// The saved levels in a game, which has to load them without a warning.
    #[track_caller]
    pub fn game(&self, levels: &[&str]) -> Game {
        let mut objects = new_store(self.folder.path());
        objects.load_data().unwrap();
        let world = World::create(&mut objects);
        for level in levels {
            assert_eq!(world.load_level(&mut objects, level).unwrap().warnings(), []);
        }
        Game { objects, world }
    }

    pub fn objects(&self) -> &Objects {
        self.harness.state().objects()
    }

    /// The actor of that name in the world that is shown.
    #[track_caller]
    pub fn actor(&self, name: &str) -> Obj<Actor> {
        find(self.objects(), self.harness.state().world(), name)
    }

    pub fn actor_count(&self) -> usize {
        self.harness.state().world().actors::<Actor>(self.objects()).len()
    }

    pub fn selected_names(&self) -> Vec<String> {
        let selection = self.harness.state().selection().iter();
        selection.map(|&it| self.objects().name(it).unwrap_or_default().to_string()).collect()
    }

    pub fn selected_name(&self) -> String {
        self.selected_names().join(", ")
    }

    /// The value at a path such as `Ogre/Health.points`.
    #[track_caller]
    pub fn get<V: Clone + 'static>(&self, path: &str) -> V {
        get(self.objects(), self.harness.state().world(), path)
    }

    #[track_caller]
    pub fn number(&self, path: &str) -> f32 {
        self.get(path)
    }

    pub fn location(&self, name: &str) -> [f32; 3] {
        self.actor(name).actor_location(self.objects()).unwrap()
    }

    pub fn path(&self, file: &str) -> PathBuf {
        self.folder.path().join(file)
    }

    pub fn read(&self, file: &str) -> String {
        fs::read_to_string(self.path(file)).unwrap()
    }

    /// Changes a file behind the editor's back.
    #[track_caller]
    pub fn replace_on_disk(&self, file: &str, old: &str, new: &str) {
        let text = self.read(file);
        assert!(text.contains(old), "{text}");
        fs::write(self.path(file), text.replacen(old, new, 1)).unwrap();
    }

    #[track_caller]
    pub fn control<'a>(&'a self, name: &'a str) -> egui_kittest::Node<'a> {
        let mut found =
            self.harness.query_all(by().label(name).predicate(|it| it.role() != Role::Label));
        // A menu or a dialog comes after what it covers.
        found.next_back().unwrap_or_else(|| panic!("there is no `{name}` in: {}", self.screen()))
    }

    /// The text of everything that is shown.
    pub fn screen(&self) -> String {
        let all = self.harness.query_all(by().predicate(|it| it.role() != Role::TextRun));
        let texts =
            all.filter_map(|it| it.accesskit_node().label().or(it.accesskit_node().value()));
        Vec::from_iter(texts).join(" | ")
    }

    #[track_caller]
    pub fn centre_of(&self, name: &str) -> Pos2 {
        self.control(name).rect().center()
    }

    pub fn sees(&self, text: &str) -> bool {
        self.screen().contains(text)
    }

    #[track_caller]
    pub fn expect(&self, text: &str) {
        assert!(self.sees(text), "there is no `{text}` in: {}", self.screen());
    }

    /// Whether the caption has its star.
    pub fn has_unsaved_work(&self) -> bool {
        let texts = self
            .harness
            .query_all_by_role(Role::Label)
            .filter_map(|it| it.accesskit_node().value());
        texts.into_iter().any(|text| text.ends_with(" *"))
    }

    pub fn wait(&mut self) {
        self.harness.run_steps(4);
    }

    /// Runs one frame that comes so many seconds after the last.
    pub fn frame_after(&mut self, seconds: f64) {
        self.harness.input_mut().time = Some(self.harness.ctx.input(|input| input.time) + seconds);
        self.harness.step();
        self.harness.input_mut().time = None;
    }

    #[track_caller]
    pub fn click(&mut self, name: &str) {
        self.click_with(Modifiers::NONE, name);
    }

    #[track_caller]
    pub fn click_with(&mut self, modifiers: Modifiers, name: &str) {
        let is_blocked = name != "OK" && self.sees("That did not work");
        assert!(!is_blocked, "an error is in the way: {}", self.screen());
        self.control(name).click_modifiers(modifiers);
        self.wait();
    }

    #[track_caller]
    pub fn select(&mut self, names: &[&str]) {
        self.click(names[0]);
        names[1..].iter().for_each(|name| self.click_with(Modifiers::COMMAND, name));
    }

    /// From the list of a field.
    #[track_caller]
    pub fn pick(&mut self, field: &str, choice: &str) {
        self.click(field);
        self.click(choice);
    }

    pub fn press(&mut self, modifiers: Modifiers, key: Key) {
        self.harness.key_press_modifiers(modifiers, key);
        self.wait();
    }

    pub fn ctrl(&mut self, key: Key) {
        self.press(Modifiers::COMMAND, key);
    }

    /// Replaces the text of the field that has the focus.
    pub fn write(&mut self, text: &str) {
        self.harness.key_press_modifiers(Modifiers::COMMAND, Key::A);
        self.type_on(text);
    }

    /// Types with whatever the field has selected.
    pub fn type_on(&mut self, text: &str) {
        self.harness.event(Event::Text(text.into()));
        self.wait();
    }

    pub fn answer(&mut self, text: &str) {
        self.write(text);
        self.press(Modifiers::NONE, Key::Enter);
    }

    /// Clicks a field, or a button that asks for a text, and gives that.
    #[track_caller]
    pub fn enter(&mut self, name: &str, text: &str) {
        self.click(name);
        self.answer(text);
    }

    /// Gives the text that `Event::Copy` or `Event::Cut` puts on the clipboard.
    #[track_caller]
    pub fn copy(&mut self, event: Event) -> String {
        self.harness.event(event);
        self.harness.step();
        let commands = self.harness.output().platform_output.commands.clone();
        self.wait();
        match &commands[..] {
            [egui::OutputCommand::CopyText(text)] => text.clone(),
            _ => panic!("nothing was copied: {}", self.screen()),
        }
    }

    pub fn paste(&mut self, text: &str) {
        self.harness.event(Event::Paste(text.into()));
        self.wait();
    }

    pub fn drag(&mut self, from: Pos2, to: Pos2) {
        self.drag_with(Modifiers::NONE, from, to);
    }

    /// Over several frames.
    pub fn drag_with(&mut self, modifiers: Modifiers, from: Pos2, to: Pos2) {
        let button = |pos, pressed| Event::PointerButton {
            pos,
            button: egui::PointerButton::Primary,
            pressed,
            modifiers,
        };
        let moves = (1..=5).map(|n| Event::PointerMoved(from.lerp(to, n as f32 / 5.0)));
        let start =
            [Event::ModifiersChanged(modifiers), Event::PointerMoved(from), button(from, true)];
        let end = [button(to, false), Event::ModifiersChanged(Modifiers::NONE)];
        start.into_iter().chain(moves).chain(end).for_each(|event| self.harness.event(event));
        self.wait();
    }

    #[track_caller]
    pub fn drag_onto(&mut self, name: &str, target: &str) {
        self.drag(self.centre_of(name), self.centre_of(target));
    }

    /// Clicks the window's close button, and tells whether the editor lets it close.
    pub fn closes_window(&mut self) -> bool {
        let window = self.harness.input_mut().viewports.entry(egui::ViewportId::ROOT).or_default();
        window.events.push(egui::ViewportEvent::Close);
        self.harness.step();
        self.wait();
        self.is_closing()
    }

    pub fn is_closing(&self) -> bool {
        let window = &self.harness.output().viewport_output[&egui::ViewportId::ROOT];
        window.commands.contains(&egui::ViewportCommand::Close)
    }
}

pub struct Game {
    pub objects: Box<Objects>,
    pub world: Obj<World>,
}

impl Game {
    #[track_caller]
    pub fn actor(&self, name: &str) -> Obj<Actor> {
        find(&self.objects, self.world, name)
    }

    #[track_caller]
    pub fn get<V: Clone + 'static>(&self, path: &str) -> V {
        get(&self.objects, self.world, path)
    }

    pub fn actor_count(&self) -> usize {
        self.world.actors::<Actor>(&self.objects).len()
    }
}

#[track_caller]
fn find<T: UClass>(objects: &Objects, world: Obj<World>, path: &str) -> Obj<T> {
    let found = world.levels(objects).find_map(|level| objects.find_subobject(level, path));
    found.unwrap_or_else(|| panic!("there is no {path}"))
}

#[track_caller]
fn get<V: Clone + 'static>(objects: &Objects, world: Obj<World>, path: &str) -> V {
    let (object, property) = path.split_once('.').unwrap();
    objects.get_property(find::<Object>(objects, world, object), property).unwrap()
}

/// A level in which a chest refers to its guard.
pub const VAULT: (&str, &str) = (
    "vault.toml",
    "format = 1

# The treasure.
[objects.Hoard]
class = \"Chest\"
values.gold = 50.0
values.guard = { ref = \"Warden\" }
values.rootless_transform.location = [2.0, -4.0, 0.0]

[objects.Warden]
class = \"Knight\"
subobjects.Body.values.relative_transform.location = [-2.0, -4.0, 0.0]
",
);
