//! Random graphs of objects with every kind of value, through both formats.

use std::collections::{BTreeSet, HashMap, HashSet, VecDeque};
use std::net::Ipv4Addr;

use proptest::prelude::{ProptestConfig, RngExt, any, proptest};
use proptest::test_runner::{RngAlgorithm, RngSeed, TestRng};
use uclass_asset::{Document, FileExt, FileSource, MemoryFiles};
use uclass_core::StoreOptions;
use uclass_core::prelude::*;

use crate::fixture::{Game, Keeper, Lamp, Stats, lines};

#[derive(Property, Clone, Default)]
struct Id(u64);

#[derive(Property, Clone, Default)]
struct Maybe(Option<i8>);

/// Its members are named like the keywords of the text format.
#[derive(Property, Clone, Default)]
struct Awkward {
    r#ref: bool,
    none: bool,
    _ref: (u8, f32),
}

#[derive(Property, Clone, Default)]
enum Order {
    #[default]
    Wait,
    Follow(Obj<Node>),
    Both(Box<Order>, Vec<Order>),
    Carry {
        load: Stats,
        to: Weak,
    },
}

#[derive(UClass, Default)]
#[uclass(package = "graph")]
struct Node {
    narrow: f32,
    wide: f64,
    floats: Vec<f32>,
    doubles: [f64; 2],
    position: [f32; 3],
    big: i128,
    id: Id,
    bytes: Vec<u8>,
    letter: char,
    text: String,
    name: Name,
    nested: Option<Option<Vec<Maybe>>>,
    maybe: Option<Maybe>,
    awkward: Awkward,
    optional: Option<Awkward>,
    order: Order,
    by_text: HashMap<String, Obj>,
    by_object: HashMap<Obj<Node>, (i32,)>,
    by_number: HashMap<i64, BTreeSet<Name>>,
    set: HashSet<Obj>,
    queue: VecDeque<Option<Obj>>,
    pair: [Obj; 2],
    list: Vec<Weak>,
    #[uproperty(with = AsText<Ipv4Addr>)]
    addresses: Vec<Ipv4Addr>,
    #[uproperty(skip)]
    socket: Option<std::net::UdpSocket>,
    rung: Event<u32>,
    lamp: Obj<Lamp>,
}

impl Construct for Node {
    fn construct(&mut self, init: &mut ObjectInitializer<Self>) {
        self.wide = f64::NAN;
        self.lamp = init.create_default_subobject("Lamp");
    }
}

#[umethods]
impl Node {
    #[ufunction]
    fn listen(this: &mut This<Self>, strokes: u32) {
        this.big += i128::from(strokes);
    }
}

struct Dice {
    rng: TestRng,
    nodes: Vec<Obj<Node>>,
}

impl Dice {
    fn below(&mut self, bound: usize) -> usize {
        self.rng.random_range(0..bound)
    }

    fn pick<T: Clone>(&mut self, choices: &[T]) -> T {
        choices[self.below(choices.len())].clone()
    }

    fn many<T, C: FromIterator<T>>(&mut self, one: impl Fn(&mut Dice) -> T) -> C {
        (0..self.below(4)).map(|_| one(self)).collect()
    }

    fn some<T>(&mut self, one: impl Fn(&mut Dice) -> T) -> Option<T> {
        (self.below(3) > 0).then(|| one(self))
    }

    fn node(&mut self) -> Obj<Node> {
        let nodes = self.nodes.clone();
        self.some(|dice| dice.pick(&nodes)).unwrap_or_default()
    }

    fn narrow(&mut self) -> f32 {
        let bits = self.rng.random();
        self.pick(&[
            f32::from_bits(bits),
            f32::from_bits(bits | 0x7fc0_0000),
            -0.0,
            0.1,
            7.038531e-26,
            f32::NAN,
            f32::INFINITY,
        ])
    }

    fn wide(&mut self) -> f64 {
        let bits = self.rng.random();
        let narrow = f64::from(f32::from_bits(self.rng.random::<u32>() >> 2));
        self.pick(&[
            f64::from_bits(bits),
            f64::from_bits(bits | 0x7ff8 << 48),
            narrow,
            0.1,
            0.30000000000000004,
            -f64::NAN,
        ])
    }

    fn text(&mut self) -> String {
        self.pick(&[
            "ref",
            "none",
            "_ref",
            "class",
            "a.b",
            "#\"\n",
            "π_01",
            "x_7",
            "(unknown)",
            " ",
        ])
        .into()
    }

    fn awkward(&mut self) -> Awkward {
        Awkward {
            r#ref: self.rng.random(),
            none: self.rng.random(),
            _ref: (self.pick(&[0, 9]), self.pick(&[0.0, 1.5])),
        }
    }

    fn order(&mut self) -> Order {
        match self.below(6) {
            0 => Order::Both(Box::new(self.order()), self.many(|_| Order::Wait)),
            1 | 2 => Order::Follow(self.node()),
            3 => Order::Carry {
                load: Stats { luck: -1, wit: 0 },
                to: self.node().upcast().downgrade(),
            },
            _ => Order::Wait,
        }
    }

    fn change(&mut self, node: &mut Node) {
        let maybe = |dice: &mut Dice| Maybe(dice.some(|dice| dice.rng.random()));
        match self.below(14) {
            0 => (node.narrow, node.wide) = (self.narrow(), self.wide()),
            1 => {
                (node.floats, node.doubles) = (self.many(Dice::narrow), [self.wide(), self.wide()])
            }
            2 => {
                (node.position[1], node.bytes) =
                    (self.narrow(), self.many(|dice| dice.rng.random()))
            }
            3 => {
                (node.big, node.id) =
                    (self.rng.random::<i128>() >> self.below(128), Id(self.rng.random()))
            }
            4 => {
                (node.letter, node.text, node.name) =
                    (self.rng.random(), self.text(), self.text().into())
            }
            5 => {
                (node.nested, node.maybe) =
                    (self.some(|it| it.some(|it| it.many(maybe))), self.some(maybe))
            }
            6 => (node.awkward, node.optional) = (self.awkward(), self.some(Dice::awkward)),
            7 => {
                (node.order, node.by_text) =
                    (self.order(), self.many(|it| (it.text(), it.node().upcast())))
            }
            8 => node.by_object = self.many(|it| (it.node(), (it.rng.random(),))),
            9 => {
                node.by_number =
                    self.many(|it| (it.rng.random(), it.many(|it| Name::new(&it.text()))))
            }
            10 => {
                (node.set, node.queue) = (
                    self.many(|it| it.node().upcast()),
                    self.many(|it| it.some(|it| it.node().upcast())),
                )
            }
            11 => {
                (node.pair[1], node.list) =
                    (self.node().upcast(), self.many(|it| it.node().upcast().downgrade()))
            }
            12 => node.addresses = self.many(|it| Ipv4Addr::from_bits(it.rng.random())),
            _ => node.rung.add(self.node(), "listen").unwrap(),
        }
    }
}

/// The same seed gives the same objects. `noise` changes the order of classes, and which slots are used.
fn random_graph(seed: u64, noise: usize) -> (Game, Obj) {
    let mut game = Game::bare(&MemoryFiles::new(), StoreOptions::default());
    if noise > 0 {
        game.register::<Keeper>().unwrap();
        let litter: Vec<_> = (0..noise)
            .map(|it| game.create_with(NewObject::<Node>::new().name(format!("L{it}"))).unwrap())
            .collect();
        litter
            .iter()
            .step_by(2)
            .for_each(|it| _ = it.root(&mut *game).clone().handle().destroy(&mut *game));
        let _kept: Vec<_> = litter.iter().map(|it| it.root(&mut *game)).collect();
        game.collect_garbage();
    }
    let rng = TestRng::from_seed(RngAlgorithm::ChaCha, &seed.to_le_bytes().repeat(4));
    let (mut dice, root) = (Dice { rng, nodes: Vec::new() }, game.root());
    for number in 0..1 + dice.below(8) {
        let outer = Some(dice.nodes.len())
            .filter(|&it| it > 0)
            .map(|_| dice.node())
            .filter(|it| !it.is_null());
        let name = if number == 0 { dice.text() } else { format!("{}{number}", dice.text()) };
        dice.nodes.push(game.add(outer.map_or(root, Obj::upcast), &name));
    }
    for _ in 0..dice.below(40) {
        let node = dice.pick(&dice.nodes.clone());
        let lamp = game[node].lamp;
        match dice.below(12) {
            0 => _ = lamp.destroy(&mut *game),
            1 => _ = game.rename(lamp, dice.text()),
            2 => _ = game.reparent(lamp, node),
            3 => _ = game.set_property(lamp, "lit", false),
            _ => dice.change(&mut game[node]),
        }
    }
    (game, root)
}

/// Every value by its bits, with references as paths.
fn content(game: &Game, root: Obj) -> Vec<String> {
    let mut pending = vec![root];
    let mut lines = Vec::new();
    while let Some(object) = pending.pop() {
        pending.extend(game.subobjects(object));
        let overrides: Vec<_> =
            game.overrides(object).unwrap().into_iter().map(|it| it.path).collect();
        lines.push(format!("{:?} {overrides:?}", game.path(object)));
        if let Some(node) = object.cast::<Node>(&**game).map(|it| &game[it]) {
            let narrow = [node.narrow]
                .into_iter()
                .chain(node.floats.clone())
                .chain(node.position)
                .map(f32::to_bits);
            let wide = node.doubles.into_iter().chain([node.wide]).map(f64::to_bits);
            lines.push(format!("{:?} {:?}", narrow.collect::<Vec<_>>(), wide.collect::<Vec<_>>()));
            let set: BTreeSet<_> = node.set.iter().map(|&it| game.path(it)).collect();
            let map: BTreeSet<_> =
                node.by_object.iter().map(|(&key, value)| (game.path(key), *value)).collect();
            lines.push(format!("{set:?} {map:?} {}", node.socket.is_none()));
        }
    }
    let dump = game.dump(root).replace("= stale", "= null").replace("#\"\n", "#");
    // Those two are dumped in the order of their handles, and are covered above.
    let is_ordered = |line: &&str| {
        !["set = ", "by_object = "].iter().any(|it| line.trim_start().starts_with(it))
    };
    lines.extend(dump.lines().filter(is_ordered).map(String::from));
    lines
}

/// Shows the first line that differs, and not both texts.
#[track_caller]
fn assert_same<T: PartialEq + std::fmt::Debug>(found: &[T], expected: &[T]) {
    found.iter().zip(expected).for_each(|(found, expected)| assert_eq!(found, expected));
    assert_eq!(found.len(), expected.len());
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 150, rng_seed: RngSeed::Fixed(6), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn a_graph_comes_back_whole_and_gives_the_same_bytes_again(seed in any::<u64>()) {
        let (mut game, root) = random_graph(seed, 0);
        let (mut twin, twin_root) = random_graph(seed, 7);
        for path in ["root.toml", "root.ucb"] {
            game.save_file(root, path).unwrap();
            twin.save_file(twin_root, path).unwrap();
            let bytes = game.files.read(path).unwrap();
            assert_eq!(twin.files.read(path).unwrap(), bytes);

            let mut next = game.restart();
            next.register::<Node>().unwrap();
            let loaded = next.load(path);
            assert_same(&content(&next, loaded), &content(&game, root));
            let again = path.replace("root", "again");
            next.save_file(loaded, &again).unwrap();
            assert_eq!(next.files.read(&again).unwrap(), bytes);
        }
        let [text, binary] = ["root.toml", "root.ucb"].map(|path| Document::read(&game.files, path).unwrap());
        assert_eq!(text.to_binary().unwrap(), game.files.read("root.ucb").unwrap());
        assert_eq!(binary.to_toml().unwrap(), game.text("root.toml"));

        // A tool without the class writes it all back.
        let mut tool = game.restart();
        let loaded = tool.load_file("root.ucb").unwrap().root();
        assert_same(&lines(&tool.saved(loaded)), &lines(&game.text("root.toml")));
    }
}

#[test]
fn an_inherited_nan_and_a_binding_made_in_play_are_no_overrides_and_an_edit_is_one_line() {
    let mut game = Game::new();
    let root = game.root();
    let node = game.add::<Node>(root, "Bell");
    Event::bind(&mut *game, node, |it| &mut it.rung, node, "listen").unwrap();
    (game[node].narrow, game[node].doubles) = (-0.0, [0.30000000000000004, 0.1]);
    game.save_file(root, "bell.toml").unwrap();
    let before = game.text("bell.toml");
    assert!(
        before.ends_with(
            "Node\"\nvalues.doubles = [0.30000000000000004, 0.1]\nvalues.narrow = -0.0\n"
        ),
        "{before}"
    );
    game[node].narrow = 2.0;
    game.save_file(root, "bell.toml").unwrap();
    assert_eq!(game.text("bell.toml"), before.replace("-0.0", "2.0"));
}
