//! Someone at the editor.

use std::fs;
use std::path::PathBuf;

use editor::{Document, Editor};
use egui::{Key, Modifiers, Pos2, Role, vec2};
use egui_kittest::Harness;
use egui_kittest::kittest::{Queryable, by};
use tempfile::TempDir;
use uclass::prelude::*;

pub struct User {
    pub harness: Harness<'static, Editor>,
    folder: TempDir,
}

impl User {
    pub fn in_arena() -> User {
        User::opening("arena.toml", &[])
    }

    /// In a folder that has the arena's files and these.
    pub fn opening(file: &str, others: &[(&str, &str)]) -> User {
        let folder = tempfile::tempdir().unwrap();
        for name in ["arena.toml", "enemies.toml"] {
            fs::copy(arena::level_path().with_file_name(name), folder.path().join(name)).unwrap();
        }
        others.iter().for_each(|(name, text)| fs::write(folder.path().join(name), text).unwrap());
        let editor = Editor::new(Document::open(&folder.path().join(file)).unwrap());
        let builder = Harness::builder().with_size(vec2(1280.0, 1000.0)).with_step_dt(0.1);
        let harness = builder.build_ui_state(|ui, editor: &mut Editor| editor.show(ui), editor);
        User { harness, folder }
    }

    pub fn document(&self) -> &Document {
        self.harness.state().document()
    }

    pub fn objects(&self) -> &Objects {
        &self.document().objects
    }

    /// The actor of that name in the world that is shown.
    #[track_caller]
    pub fn actor(&self, name: &str) -> Obj<Actor> {
        let level = self.harness.state().world().persistent_level(self.objects());
        self.objects().find_subobject(level, name).unwrap_or_else(|| panic!("there is no {name}"))
    }

    pub fn actor_count(&self) -> usize {
        self.harness.state().world().actors::<Actor>(self.objects()).len()
    }

    pub fn selected_name(&self) -> String {
        self.objects().name(self.harness.state().selection()).unwrap_or_default().to_string()
    }

    /// A number at a path such as `Ogre/Health.points`.
    #[track_caller]
    pub fn number(&self, path: &str) -> f32 {
        let (object, property) = path.split_once('.').unwrap();
        let level = self.harness.state().world().persistent_level(self.objects());
        let object: Obj = self.objects().find_subobject(level, object).unwrap();
        self.objects().get_property(object, property).unwrap()
    }

    pub fn location(&self, name: &str) -> [f32; 3] {
        self.actor(name).actor_transform(self.objects()).unwrap().location
    }

    pub fn path(&self, file: &str) -> PathBuf {
        self.folder.path().join(file)
    }

    pub fn read(&self, file: &str) -> String {
        fs::read_to_string(self.path(file)).unwrap()
    }

    #[track_caller]
    fn control<'a>(&'a self, name: &'a str) -> egui_kittest::Node<'a> {
        self.harness.get(by().label(name).predicate(|it| it.role() != Role::Label))
    }

    #[track_caller]
    pub fn centre_of(&self, name: &str) -> Pos2 {
        self.control(name).rect().center()
    }

    pub fn sees(&self, text: &str) -> bool {
        self.harness.query_all_by_label_contains(text).next().is_some()
    }

    pub fn wait(&mut self) {
        self.harness.run_steps(3);
    }

    #[track_caller]
    pub fn click(&mut self, name: &str) {
        self.control(name).click();
        self.wait();
    }

    pub fn press(&mut self, modifiers: Modifiers, key: Key) {
        self.harness.key_press_modifiers(modifiers, key);
        self.wait();
    }

    /// Replaces the text of the field that has the focus.
    pub fn write(&mut self, text: &str) {
        self.harness.key_press_modifiers(Modifiers::COMMAND, Key::A);
        self.harness.event(egui::Event::Text(text.into()));
        self.wait();
    }

    pub fn answer(&mut self, text: &str) {
        self.write(text);
        self.press(Modifiers::NONE, Key::Enter);
    }

    pub fn answer_with_file(&mut self, file: &str) {
        self.answer(self.path(file).to_str().unwrap());
    }

    #[track_caller]
    pub fn enter(&mut self, name: &str, text: &str) {
        self.click(name);
        self.answer(text);
    }

    /// Over several frames.
    pub fn drag(&mut self, from: Pos2, to: Pos2) {
        self.harness.hover_at(from);
        self.harness.drag_at(from);
        (1..=5).for_each(|n| self.harness.hover_at(from.lerp(to, n as f32 / 5.0)));
        self.harness.drop_at(to);
        self.wait();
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
