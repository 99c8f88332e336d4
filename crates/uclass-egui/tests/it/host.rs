//! A window with both widgets, and a class with every kind of property.

use std::collections::{BTreeMap, BTreeSet};

use egui::{Key, Modifiers, Role, vec2};
use egui_kittest::Harness;
use egui_kittest::kittest::{Queryable, by};
use uclass_actor::prelude::*;
use uclass_core::prelude::*;
use uclass_core::{Adapter, Type};
use uclass_egui::{Details, Edited, Outliner};

#[derive(Property, Clone, Debug, Default, PartialEq)]
pub struct Stop {
    pub wait: u32,
    pub load: u32,
    #[uproperty(skip)]
    pub cache: u32,
}

/// Has no default, and can contain itself.
#[derive(Property, Clone, Debug, PartialEq)]
pub enum Order {
    Twice(Box<Order>),
    Halt,
    Go { miles: u8 },
}

/// Reflected through a stand-in, which paths do not enter.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Timetable(pub u32, pub u32);

impl Property for Timetable {
    const TYPE: Type<Self> = Type::adapted::<Timetable>();
}

impl Adapter for Timetable {
    type Foreign = Timetable;
    type Proxy = (u32, u32);

    fn to_proxy(value: &Timetable) -> (u32, u32) {
        (value.0, value.1)
    }

    fn from_proxy((first, last): (u32, u32)) -> Result<Timetable, String> {
        Ok(Timetable(first, last))
    }
}

#[derive(UClass, Default)]
pub struct Engine {
    #[base]
    component: Component,
    pub power: f32,
}

#[derive(UClass, Default)]
#[uclass(overrides(ObjectHooks))]
pub struct Tram {
    #[base]
    actor: Actor,
    /// Metres a second.
    #[uproperty(category = "Motion", range = 0.0..=50.0)]
    pub speed: f32,
    pub mass: f64,
    pub seats: u8,
    pub serial: u64,
    pub lit: bool,
    pub line: char,
    pub motto: String,
    pub timetable: Timetable,
    #[uproperty(read_only)]
    pub age: u32,
    pub home: Stop,
    pub route: Vec<Stop>,
    pub spare: Option<Stop>,
    pub limit: Option<u32>,
    pub orders: Vec<Order>,
    pub zones: BTreeSet<u32>,
    pub fares: BTreeMap<String, Stop>,
    pub follows: Obj<Tram>,
    pub rival: Weak<Tram>,
    pub depot: Soft<Tram>,
    pub part: Class<Component>,
    pub engine: Obj<Engine>,
    #[uproperty(skip)]
    pub edits: u32,
}

impl Construct for Tram {
    fn construct(&mut self, init: &mut ObjectInitializer<Self>) {
        init.create_default_subobject::<SceneComponent>("Root");
        self.engine = init.create_default_subobject("Engine");
        self.speed = 10.0;
    }
}

#[uoverride]
impl ObjectHooks for Tram {
    fn post_edit_change(this: &mut This<Self>) {
        this.edits += 1;
    }
}

pub struct State {
    pub objects: Box<Objects>,
    pub world: Obj<World>,
    pub selection: Obj,
    pub edited: Vec<Edited>,
    outliner: Outliner,
    details: Details,
}

pub struct Host {
    pub harness: Harness<'static, State>,
    /// Selected at first.
    pub red: Obj<Tram>,
    pub blue: Obj<Tram>,
}

impl Host {
    pub fn new() -> Host {
        let mut objects = Objects::new();
        objects.set_change_feed(true);
        let world = World::create_editor(&mut objects);
        let [red, blue] = ["Red", "Blue"].map(|name| {
            world.spawn_with(&mut objects, SpawnParams::<Tram>::new().name(name)).unwrap()
        });
        let (outliner, details, edited) = Default::default();
        let state = State { objects, world, selection: red.upcast(), edited, outliner, details };
        let show = |ui: &mut egui::Ui, state: &mut State| {
            let State { objects, world, selection, edited, outliner, details } = state;
            outliner.note_changes(&objects.drain_changes());
            let level = world.persistent_level(objects).upcast();
            let panel = egui::Panel::left("outliner").exact_size(300.0);
            panel.show(ui, |ui| outliner.show(ui, objects, level, selection));
            edited.extend(details.show(ui, objects, *selection));
        };
        let builder = Harness::builder().with_size(vec2(900.0, 1400.0));
        Host { harness: builder.build_ui_state(show, state), red, blue }
    }

    pub fn objects(&mut self) -> &mut Objects {
        &mut self.harness.state_mut().objects
    }

    pub fn tram(&self) -> &Tram {
        &self.harness.state().objects[self.red]
    }

    pub fn change(&mut self, change: impl FnOnce(&mut Tram)) {
        let red = self.red;
        change(&mut self.objects()[red]);
        self.settle();
    }

    pub fn select(&mut self, object: Obj) {
        self.harness.state_mut().selection = object;
        self.settle();
    }

    pub fn settle(&mut self) {
        self.harness.run_steps(3);
    }

    /// The labels of the steps that undoing everything takes back.
    pub fn undo_all(&mut self) -> Vec<String> {
        let mut labels = Vec::new();
        while let Some(label) = self.objects().undo_label() {
            labels.push(label.to_owned());
            self.objects().undo().unwrap();
        }
        self.settle();
        labels
    }

    /// The control with that name, as opposed to a caption.
    #[track_caller]
    pub fn control<'a>(&'a self, name: &'a str) -> egui_kittest::Node<'a> {
        self.harness.get(by().label(name).predicate(|it| it.role() != Role::Label))
    }

    pub fn shows(&self, text: &str) -> bool {
        self.harness.query_all_by_label(text).next().is_some()
    }

    #[track_caller]
    pub fn click(&mut self, name: &str) {
        self.control(name).click();
        self.settle();
    }

    /// Replaces the text of a field, and stays in it.
    #[track_caller]
    pub fn write(&mut self, name: &str, text: &str) {
        self.click(name);
        self.harness.key_press_modifiers(Modifiers::COMMAND, Key::A);
        self.harness.key_press(Key::Backspace);
        self.harness.event(egui::Event::Text(text.into()));
        self.settle();
    }

    pub fn press(&mut self, key: Key) {
        self.harness.key_press(key);
        self.settle();
    }

    #[track_caller]
    pub fn enter(&mut self, name: &str, text: &str) {
        self.write(name, text);
        self.press(Key::Enter);
    }

    /// Drags a control to the right, over several frames.
    #[track_caller]
    pub fn drag(&mut self, name: &str, points: f32) {
        let start = self.control(name).rect().center();
        self.harness.hover_at(start);
        self.harness.drag_at(start);
        (1..=5).for_each(|n| self.harness.hover_at(start + vec2(points * n as f32 / 5.0, 0.0)));
        self.harness.drop_at(start + vec2(points, 0.0));
        self.settle();
    }
}
