//! A store on files in memory, and the classes that several topics use.

use std::collections::BTreeMap;
use std::ops::{Deref, DerefMut};

use uclass_asset::{Diagnostic, FileExt, FileSource, MemoryFiles};
use uclass_core::StoreOptions;
use uclass_core::prelude::*;

#[derive(Property, Clone, Debug, Default, PartialEq)]
pub struct Stats {
    pub luck: i32,
    pub wit: i32,
}

#[derive(Property, Clone, Copy, Debug, Default, PartialEq)]
pub enum Mood {
    #[default]
    Bored,
    Calm,
    Angry,
}

#[derive(UClass, Default)]
#[uclass(package = "farm")]
pub struct Lamp {
    pub brightness: f32,
    pub lit: bool,
}

#[derive(UClass, Default)]
#[uclass(package = "farm")]
pub struct Keeper {
    pub health: u32,
    pub speed: f32,
    pub mood: Mood,
    pub stats: Stats,
    pub route: Vec<Stats>,
    pub prices: BTreeMap<String, u32>,
    pub lucky_number: Option<u32>,
    pub lamp: Obj<Lamp>,
    pub friend: Obj<Keeper>,
    pub anything: Obj,
    pub watched: Weak,
    pub heir: Class<Keeper>,
    pub home: Soft,
    #[uproperty(transient)]
    pub scratch: u32,
}

impl Construct for Keeper {
    fn construct(&mut self, init: &mut ObjectInitializer<Self>) {
        self.health = 100;
        self.lamp = init.create_default_subobject("Lamp");
        init.create_default_subobject::<Lamp>("Spare");
    }
}

/// One run of a program. It knows only the classes that it registers.
pub struct Game {
    objects: Box<Objects>,
    pub files: MemoryFiles,
}

impl Game {
    pub fn bare(files: &MemoryFiles, options: StoreOptions) -> Game {
        let mut objects = Objects::with_options(options.discovery(false));
        objects.set_file_source(files.clone());
        Game { objects, files: files.clone() }
    }

    pub fn new() -> Game {
        Game::on(&MemoryFiles::new())
    }

    pub fn on(files: &MemoryFiles) -> Game {
        let mut game = Game::bare(files, StoreOptions::default());
        game.register::<Keeper>().unwrap();
        game.register::<Lamp>().unwrap();
        game
    }

    /// The next run, on the same files.
    pub fn restart(&self) -> Game {
        Game::on(&self.files)
    }

    pub fn write(&self, path: &str, body: &str) {
        let lines: Vec<_> = body.trim().lines().map(str::trim).collect();
        self.files.insert(path, format!("format = 1\n{}\n", lines.join("\n")));
    }

    pub fn text(&self, path: &str) -> String {
        String::from_utf8(self.files.read(path).unwrap()).unwrap()
    }

    /// Loads a file that has nothing to warn of.
    #[track_caller]
    pub fn load(&mut self, path: &str) -> Obj {
        let loaded = self.load_file(path).unwrap();
        assert_eq!(messages(loaded.warnings()), [""; 0]);
        loaded.root()
    }

    #[track_caller]
    pub fn load_with_warnings(&mut self, path: &str) -> (Obj, Vec<String>) {
        let loaded = self.load_file(path).unwrap();
        (loaded.root(), messages(loaded.warnings()))
    }

    /// The faults of a load that fails, which must have changed nothing.
    #[track_caller]
    pub fn faults(&mut self, path: &str) -> Vec<String> {
        let state = |game: &Game| {
            let classes = game.classes().filter(|it| !it.is_native()).count();
            (game.len(), game.top_level().count(), classes, game.objects.files())
        };
        let before = state(self);
        let error = self.load_file(path).unwrap_err();
        assert_eq!(state(self), before);
        messages(error.diagnostics())
    }

    #[track_caller]
    pub fn at<T: UClass>(&self, root: Obj<impl UClass>, path: &str) -> Obj<T> {
        self.find_subobject(root, path)
            .unwrap_or_else(|| panic!("no `{path}` in\n{}", self.dump(root)))
    }

    pub fn root(&mut self) -> Obj {
        self.create_with(NewObject::new().unique_name("root")).unwrap()
    }

    pub fn add<T: UClass>(&mut self, outer: Obj<impl UClass>, name: &str) -> Obj<T> {
        self.create_with(NewObject::new().subobject_of(outer).name(name)).unwrap()
    }

    pub fn names(&self, outer: Obj<impl UClass>) -> Vec<String> {
        self.subobjects(outer).map(|it| self.name(it).unwrap().to_string()).collect()
    }

    /// The text that saving gives when no old file lends its layout.
    #[track_caller]
    pub fn saved(&mut self, root: Obj) -> String {
        self.to_document(uclass_asset::Save::to("saved.toml").root(root))
            .unwrap()
            .to_toml()
            .unwrap()
    }
}

impl Deref for Game {
    type Target = Objects;

    fn deref(&self) -> &Objects {
        &self.objects
    }
}

impl DerefMut for Game {
    fn deref_mut(&mut self) -> &mut Objects {
        &mut self.objects
    }
}

/// Each as `file:line: message`.
pub fn messages(diagnostics: &[Diagnostic]) -> Vec<String> {
    let show = |it: &Diagnostic| match it.position() {
        Some((line, _)) => format!("{}:{line}: {}", it.file(), it.message()),
        None => format!("{}: {}", it.file(), it.message()),
    };
    diagnostics.iter().map(show).collect()
}

/// The lines of a text that are not empty.
pub fn lines(text: &str) -> Vec<&str> {
    text.lines().map(str::trim).filter(|line| !line.is_empty()).collect()
}
