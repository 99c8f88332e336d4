//! Loads that are spread over frames.

use std::io;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Mutex;
use std::sync::mpsc::{Receiver, channel};
use std::task::Poll;

use uclass_asset::engine::{Loading, dismantle};
use uclass_asset::{FileError, FileExt, FileSource, Load, Loaded, MemoryFiles};
use uclass_core::prelude::*;

use crate::fixture::{Game, Keeper, messages};

#[derive(UClass, Default)]
#[uclass(package = "farm", overrides(ObjectHooks))]
struct Bell {
    rings: u32,
    /// How often the bell inside it had rung when it got `post_load`.
    inner_rings: u32,
    finds_itself: bool,
    is_cracked: bool,
}

#[uoverride]
impl ObjectHooks for Bell {
    fn post_load(this: &mut This<Self>) {
        assert!(!this.is_cracked, "cracked");
        let inner = this.objects().find_subobject::<Bell>(this.handle(), "Inner");
        this.inner_rings = inner.map_or(0, |inner| this.objects()[inner].rings);
        this.finds_itself = Soft::<Bell>::new("farm.toml#Bell").resolve(this).is_some();
        this.rings += 1;
    }
}

#[derive(UClass, Default)]
#[uclass(package = "farm", overrides(ObjectHooks))]
struct Trap;

#[uoverride]
impl ObjectHooks for Trap {
    fn post_init_properties(_: &mut This<Self>) {
        panic!("sprung");
    }
}

/// Two files that use most of what a load can do, and `more`.
fn farm(more: &str) -> Game {
    let mut game = Game::new();
    game.register::<Bell>().unwrap();
    game.register::<Trap>().unwrap();
    game.write(
        "stock.toml",
        r#"
        templates.Hand = { class = "Keeper", values.anything = { ref = "/objects/Fork" } }
        objects.Fork.class = "Lamp"
        "#,
    );
    let hand = |at| {
        let friend = (at + 7) % 40;
        format!(
            "[objects.Hand_{at}]\ntemplate = 'Hand'\nvalues.friend = {{ ref = 'Hand_{friend}' }}
            subobjects.Lamp.values.brightness = {at}.5\n"
        )
    };
    let hands: String = (0..40).map(hand).collect();
    game.write(
        "farm.toml",
        &format!(
            "imports = ['stock.toml']\n{hands}
            [objects.Bell]\nclass = 'Bell'\nsubobjects.Inner.class = 'Bell'\n{more}"
        ),
    );
    game
}

/// One unit of work.
fn step(game: &mut Game, loading: &mut Loading) -> Poll<Result<Loaded, FileError>> {
    loading.step(game, &mut || true)
}

fn finish(game: &mut Game, loading: &mut Loading) -> Result<Loaded, FileError> {
    loop {
        if let Poll::Ready(outcome) = step(game, loading) {
            return outcome;
        }
    }
}

/// Runs `test` on a load of the farm at many points of its way.
fn along_the_way(more: &str, test: impl Fn(Game, Loading)) {
    for steps in (0..).step_by(7) {
        let mut game = farm(more);
        let mut loading = Loading::start(&mut game, Load::file("farm.toml").fresh());
        if (0..steps).any(|_| step(&mut game, &mut loading).is_ready()) {
            return assert!(steps > 200);
        }
        test(game, loading);
    }
}

#[track_caller]
fn assert_is_whole(game: &mut Game, root: Obj) {
    let mut plain = farm("");
    let expected = plain.load("farm.toml");
    assert_eq!(game.dump(root), plain.dump(expected));
    assert_eq!(game.saved(root), plain.saved(expected));
    assert_eq!((game.len(), game.top_level().count()), (plain.len(), plain.top_level().count()));
    let (hand, fork) = (game.at::<Keeper>(root, "Hand_3"), Soft::new("stock.toml#Fork"));
    assert_eq!(Some(game[hand].anything), fork.resolve(&**game));
}

#[test]
fn slices_make_what_a_plain_load_does_and_show_nothing_before_the_end() {
    let mut game = farm("");
    let mut loading = Loading::start(&mut game, Load::file("farm.toml"));
    let (mut count, mut progress) = (0, 0.0);
    let loaded = loop {
        if let Poll::Ready(loaded) = step(&mut game, &mut loading) {
            break loaded.unwrap();
        }
        game.collect_garbage();
        assert!(game.len() <= count + 4, "a step makes a root and one keeper at most");
        assert!(loading.progress() >= progress);
        (count, progress) = (game.len(), loading.progress());
        for path in ["farm.toml#Hand_0", "stock.toml#Fork"] {
            assert_eq!(Soft::<Object>::new(path).resolve(&*game), None);
        }
        assert!(progress == 1.0 || game.find::<Object>("farm").is_none());
    };
    assert_eq!(loading.progress(), 1.0);
    assert_is_whole(&mut game, loaded.root());
    let bell = &game[game.at::<Bell>(loaded.root(), "Bell")];
    assert_eq!((bell.rings, bell.inner_rings, bell.finds_itself), (1, 1, true));
}

#[test]
fn a_cancelled_load_leaves_no_object_and_the_file_loads_afterwards() {
    along_the_way("", |mut game, mut loading| {
        let is_recorded = !FileExt::files(&*game).is_empty();
        loading.cancel();
        let error = finish(&mut game, &mut loading).unwrap_err();
        assert_eq!(messages(error.diagnostics()), ["farm.toml: the load was cancelled"]);
        assert_eq!(game.len(), if is_recorded { 2 } else { 0 }, "only the stock may stay");
        let root = game.load("farm.toml");
        assert_is_whole(&mut game, root);
    });
}

#[test]
fn a_dropped_load_is_cancelled() {
    along_the_way("", |mut game, loading| {
        drop(loading);
        let root = game.load("farm.toml");
        game.collect_garbage();
        assert_is_whole(&mut game, root);
    });
}

#[test]
fn another_load_of_a_needed_file_makes_no_second_copy() {
    along_the_way("", |mut game, mut loading| {
        let fork = game.load_object::<Object>("stock.toml#Fork").unwrap();
        let root = finish(&mut game, &mut loading).unwrap().root();
        assert_is_whole(&mut game, root);
        assert_eq!(game[game.at::<Keeper>(root, "Hand_0")].anything, fork);
    });
}

#[test]
fn two_loads_in_slices_share_what_both_need() {
    let mut game = farm("");
    game.write("barn.toml", "imports = ['stock.toml']\nobjects.Hand_0.template = 'Hand'");
    let [mut first, mut second] =
        ["farm.toml", "barn.toml"].map(|file| Loading::start(&mut game, Load::file(file)));
    (0..20).for_each(|_| assert!(step(&mut game, &mut first).is_pending()));
    let [barn, farm] = [&mut second, &mut first].map(|load| finish(&mut game, load).unwrap());
    let [one, other] = [barn, farm].map(|file| game.at::<Keeper>(file.root(), "Hand_0"));
    assert_eq!(game.archetype(one), game.archetype(other));
}

#[test]
fn a_failed_load_reports_what_a_plain_one_does_and_leaves_nothing() {
    let more = "[objects.Stray]\nclass = 'Keeper'\nvalues.friend = { ref = 'Nobody' }
        [objects.A]\nclass = 'Ghost'\n[objects.B]\nclass = 'Ghost'";
    let mut game = farm(more);
    let mut loading = Loading::start(&mut game, Load::file("farm.toml"));
    let error = finish(&mut game, &mut loading).unwrap_err();
    assert_eq!(messages(error.diagnostics()), farm(more).faults("farm.toml"));
    assert_eq!((game.top_level().count(), FileExt::files(&*game).len()), (0, 0));
}

#[test]
fn a_file_that_is_unloaded_during_the_reading_is_read_after_all() {
    let mut game = farm("");
    game.load("stock.toml");
    let mut loading = Loading::start(&mut game, Load::file("farm.toml"));
    game.unload_file("stock.toml");
    game.collect_garbage();
    let root = finish(&mut game, &mut loading).unwrap().root();
    assert_eq!(game[game.at::<Keeper>(root, "Hand_0")].health, 100);
}

#[test]
fn a_load_is_taken_back_after_a_panic_in_a_new_object() {
    let mut game = farm("[objects.Trap]\nclass = 'Trap'");
    let mut loading = Loading::start(&mut game, Load::file("farm.toml"));
    assert!(catch_unwind(AssertUnwindSafe(|| finish(&mut game, &mut loading))).is_err());
    let error = finish(&mut game, &mut loading).unwrap_err();
    assert_eq!(messages(error.diagnostics()), ["farm.toml: a hook panicked during the load"]);
    assert_eq!(game.top_level().count(), 0);
}

#[test]
fn a_load_goes_on_after_a_panic_in_post_load() {
    let mut game =
        farm("[objects.A]\nclass = 'Bell'\nvalues.is_cracked = true\n[objects.B]\nclass = 'Bell'");
    let mut loading = Loading::start(&mut game, Load::file("farm.toml"));
    assert!(catch_unwind(AssertUnwindSafe(|| finish(&mut game, &mut loading))).is_err());
    let root = finish(&mut game, &mut loading).unwrap().root();
    assert_eq!(["Bell", "A", "B"].map(|name| game[game.at::<Bell>(root, name)].rings), [1, 0, 1]);
}

/// Reads only when it is let.
struct Gated(MemoryFiles, Mutex<Receiver<()>>);

impl FileSource for Gated {
    fn read(&self, path: &str) -> io::Result<Vec<u8>> {
        _ = self.1.lock().unwrap().recv();
        self.0.read(path)
    }
}

#[test]
fn reading_takes_a_number_of_frames_that_only_the_files_decide() {
    let frames = |is_thread_ahead: bool| {
        let mut game = farm(&format!("# {}", "x".repeat(200_000)));
        let (files, (gate, wait)) = (game.files.clone(), channel());
        game.set_file_source(Gated(files, wait.into()));
        let mut loading = Loading::<Object>::start(&mut game, Load::file("farm.toml"));
        assert!(!loading.is_read(), "it reads on another thread");
        drop(gate);
        if is_thread_ahead {
            std::thread::sleep(std::time::Duration::from_millis(100));
        }
        (1..).find(|_| loading.count_frame())
    };
    assert_eq!([frames(true), frames(false)], [Some(5); 2]);
}

#[test]
fn a_tree_is_dismantled_piece_by_piece() {
    let mut game = Game::new();
    let root = game.root();
    let shelf = game.add::<Object>(root, "Shelf");
    game.create_batch(NewObject::<Keeper>::new().subobject_of(shelf), 200).unwrap();
    let mut count = game.len();
    while !dismantle(&mut game, root, &mut || true) {
        assert!(count - std::mem::replace(&mut count, game.len()) < 100);
    }
    assert!(game.is_empty());
}

/// A load can wait in a resource.
const _: fn(Loading) -> Box<dyn Send + Sync> = |loading| Box::new(loading);
