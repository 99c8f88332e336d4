//! Values of every shape, between fields and bytes.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet, VecDeque};

use uclass_asset::{Data, Document, FileExt, FileSource, Load, Reference};
use uclass_core::extend::{Freeform, View};
use uclass_core::prelude::*;
use uclass_core::{TypeInfo, Value};

use crate::fixture::{Game, Mood};

/// Its members are declared in another order than a file lists them in.
#[derive(Property, Clone, Copy, Debug, PartialEq)]
struct Waypoint {
    x: f32,
    #[uproperty(alias = "height")]
    y: f32,
    speed: [f32; 2],
}

impl Default for Waypoint {
    fn default() -> Self {
        Waypoint { x: 7.0, y: 8.0, speed: [9.0; 2] }
    }
}

#[derive(Property, Clone)]
enum Watch {
    Awake,
}

#[derive(UClass, Default)]
#[uclass(package = "codec")]
struct Patrol {
    route: Vec<Waypoint>,
    notes: Freeform,
    posts: BTreeMap<u8, Watch>,
}

/// How the value is spelt, once that has been seen to read back the same.
#[track_caller]
fn spelt<T: Property>(value: T) -> String {
    let data = Data::from_view(View::of(&value), |_| Reference::default()).unwrap();
    let back = data.to_value(&Objects::new(), TypeInfo::of::<T>(), |_| None).unwrap();
    assert!(back.view().is_identical(View::of(&value)), "{back:?}");
    data.to_string().replace('"', "'")
}

#[test]
fn lists_of_floats_and_of_their_structs_are_spelt_as_any_other() {
    let point = |x| Waypoint { x, y: 2.0, speed: [3.0, 4.0] };
    let one = "{ speed = [3.0, 4.0], x = 0.5, y = 2.0 }";
    assert_eq!(spelt(point(0.5)), one);
    assert_eq!(spelt(vec![point(0.5); 2]), format!("[{one}, {one}]"));
    assert_eq!(spelt([(1.0_f32, -0.0_f32); 2]), "[[1.0, -0.0], [1.0, -0.0]]");
    assert_eq!(spelt(vec![0.1, 1e300]), "[0.1, 1e300]");

    let odd = f32::from_bits(0x7fc0_0001);
    assert_eq!(spelt(vec![1.0, odd]), "[1.0, 'nan:0x7fc00001']");
    assert!(spelt(vec![point(0.5), point(odd)]).contains("x = 'nan:0x7fc00001'"));
    let mut wrapped = VecDeque::from([point(0.5)]);
    wrapped.push_front(point(0.5));
    assert_eq!(spelt(wrapped), format!("[{one}, {one}]"));
}

#[test]
fn an_array_of_floats_is_read_through_a_box() {
    assert_eq!(spelt(Box::new([1.0_f32, 2.0])), "[1.0, 2.0]");
}

#[test]
fn lists_of_structs_of_floats_come_back_at_any_length_and_size() {
    let point = |at: u16| Waypoint { x: at.into(), y: -f32::from(at), speed: [0.5, at.into()] };
    for len in [0, 1, 38, 39, 40, 41, 200] {
        spelt(Vec::from_iter((0..len).map(point)));
    }
    spelt(vec![[point(1); 50], [point(2); 50]]);
}

#[test]
fn names_come_back_however_many_and_however_often() {
    let names = ["a", "b", "a", "", "None", "a_1"].map(Name::new);
    assert_eq!(spelt(names), "['a', 'b', 'a', '', 'None', 'a_1']");
    spelt(Vec::from_iter((0..600).map(|at| Name::new("Guard").with_number(at % 300))));
}

#[test]
fn a_table_with_two_variants_or_none_is_refused_as_a_whole() {
    let fields = Data::Table([].into());
    for names in [&[][..], &["Calm", "Other"], &["Another", "Calm"]] {
        let data = Data::Table(names.iter().map(|&name| (name.into(), fields.clone())).collect());
        let fault = data.to_value(&Objects::new(), TypeInfo::of::<Mood>(), |_| None).unwrap_err();
        assert!(fault.starts_with("expected a variant of `Mood`"), "{fault}");
    }
}

#[test]
fn the_pairs_after_a_refused_one_are_read() {
    let mut game = Game::new();
    game.register::<Patrol>().unwrap();
    let posts = "[[1, 'Awake'], [2, 'Sleepy'], [3, 'Awake'], [4, 'Sleepy']]";
    game.write("a.toml", &format!("objects.P = {{ class = 'Patrol', values.posts = {posts} }}"));
    let loaded = game.load_with(Load::file("a.toml")).unwrap();
    let warnings = Vec::from_iter(loaded.warnings().iter().map(|warning| warning.message()));
    assert!(
        matches!(warnings[..], [first, second] if first.contains("`posts[1][1]`") && second.contains("`posts[3][1]`")),
        "{warnings:?}"
    );
    let patrol = game.load_object::<Patrol>("a.toml#P").unwrap();
    assert_eq!(Vec::from_iter(game[patrol].posts.keys()), [&1, &3]);
}

#[test]
fn lists_of_integers_are_spelt_as_their_elements_are() {
    assert_eq!(spelt(vec![i8::MIN, -1, i8::MAX]), "[-128, -1, 127]");
    assert_eq!(spelt([0, u8::MAX]), "[0, 255]");
    assert_eq!(spelt(vec![i16::MIN, 255]), "[-32768, 255]");
    assert_eq!(spelt(vec![u32::MAX]), "[4294967295]");
    assert_eq!(spelt(vec![i64::MIN, i64::MAX]), "[-9223372036854775808, 9223372036854775807]");
    assert_eq!(spelt(vec![1, u64::MAX]), "[1, '18446744073709551615']");
    assert_eq!(spelt(vec![-1_i128]), "[-1]");
    spelt(Vec::from_iter((0..100_u16).map(|at| 650 * at)));
    spelt(Vec::from_iter((0..100).map(|at| if at == 70 { u64::MAX } else { at })));
}

#[test]
fn an_integer_that_does_not_fit_is_refused_anywhere_in_a_list() {
    let read = |last: Data| {
        let list = Data::List((0..40).map(Data::Int).chain([last]).collect());
        let value = list.to_value(&Objects::new(), TypeInfo::of::<Vec<u8>>(), |_| None)?;
        Ok::<Vec<u8>, String>(value.into_inner())
    };
    assert_eq!(read(Data::Float(40.0)), Ok((0..=40).collect()));
    assert_eq!(read(Data::Int(256)), Err("256 is outside 0..=255".into()));
    assert_eq!(read(Data::Int(-1)), Err("-1 is outside 0..=255".into()));
}

#[test]
fn the_decimal_of_an_f32_takes_four_bytes_in_a_file() {
    let size = |float: f64| {
        let mut document = Document::default();
        document.root.values.insert("x".into(), Data::Float(float));
        document.to_binary().unwrap().len()
    };
    for bits in (0.5_f32.to_bits()..2e6_f32.to_bits()).step_by(100_003) {
        let decimal: f64 = f32::from_bits(bits).to_string().parse().unwrap();
        assert_eq!([size(decimal), size(-decimal)], [size(1.0); 2], "{decimal}");
        assert_eq!(size(decimal.next_up()), size(1.0) + 4, "{decimal}");
    }
}

#[test]
fn a_table_of_floats_comes_back_with_more_keys_than_a_byte_can_number() {
    let mut document = Document::default();
    let floats = (0..300).map(|at| (format!("key{at}"), Data::Float(at.into())));
    document.root.values.insert("table".into(), Data::Table(floats.collect()));
    assert_eq!(Document::from_binary("a.ucb", &document.to_binary().unwrap()).unwrap(), document);
}

#[test]
fn keys_are_in_the_order_of_their_spelling_whatever_the_container() {
    assert_eq!(
        spelt(HashMap::from([(10_i8, true), (-1, false), (9, true)])),
        "[[-1, false], [9, true], [10, true]]"
    );
    let large = BTreeSet::from([1, 1 << 63, u64::MAX]);
    assert_eq!(spelt(large), "[1, '18446744073709551615', '9223372036854775808']");
    assert_eq!(spelt(BTreeSet::from(["A_2", "A_10"].map(Name::new))), "['A_10', 'A_2']");
    assert_eq!(spelt(HashSet::from([(2_u8, 'a'), (1, 'b')])), "[[1, 'b'], [2, 'a']]");
    assert_eq!(spelt(BTreeMap::from([("b".to_owned(), Mood::Calm)])), "{ b = 'Calm' }");
}

#[test]
fn elements_that_are_spelt_differently_from_the_first_are_read_for_what_they_say() {
    let mut game = Game::new();
    game.register::<Patrol>().unwrap();
    let whole = "{ speed = [3.0, 4.0], x = 1.0, y = 2.0 }";
    let others = "{ speed = [3.0, 4.0], x = 1.0, height = 5.0 }, { x = 1.0 }, { x = 1, y = 2, speed = [3, 4] }";
    game.write(
        "a.toml",
        &format!("objects.P = {{ class = 'Patrol', values.route = [{whole}, {others}, {whole}] }}"),
    );
    // Its strings have other numbers, and its first element has gaps.
    game.write("b.toml", &format!("imports = ['a.toml']\nobjects.Q = {{ class = 'Patrol', values.route = [{{ y = 1.0 }}, {whole}] }}"));
    game.load("b.toml");
    let routes = ["a.toml#P", "b.toml#Q"].map(|path| game.load_object::<Patrol>(path).unwrap());

    let (whole, default) = (Waypoint { x: 1.0, y: 2.0, speed: [3.0, 4.0] }, Waypoint::default());
    assert_eq!(
        game[routes[0]].route,
        [whole, Waypoint { y: 5.0, ..whole }, Waypoint { x: 1.0, ..default }, whole, whole]
    );
    assert_eq!(game[routes[1]].route, [Waypoint { y: 1.0, ..default }, whole]);
}

fn with_patrol(fill: impl FnOnce(&mut Patrol)) -> (Game, Obj) {
    let mut game = Game::new();
    let root = game.create::<Object>();
    let patrol = game.create_with(NewObject::<Patrol>::new().subobject_of(root).name("P")).unwrap();
    fill(&mut game[patrol]);
    (game, root)
}

#[test]
fn a_save_gives_the_bytes_that_its_document_does() {
    let (mut game, root) = with_patrol(|patrol| patrol.route = vec![Waypoint::default(); 3]);
    game.save_file(root, "a.ucb").unwrap();
    let document = Document::read(&game.files, "a.ucb").unwrap();
    assert_eq!(document.to_binary().unwrap(), game.files.read("a.ucb").unwrap());
}

#[test]
fn a_freeform_value_comes_back_as_it_was_and_one_that_failed_fails_the_save() {
    let members = [
        ("", Value::Option(None)),
        ("0", Value::F64(1.0)),
        ("none", Value::List(vec![])),
        ("ref", Value::Int(1)),
    ];
    let inner = Value::Struct(members.map(|(name, value)| (name.into(), value)).into());
    let notes = Freeform::new(Value::Struct(vec![("0".into(), inner)]));
    for file in ["a.toml", "a.ucb"] {
        let (mut game, root) = with_patrol(|patrol| patrol.notes = notes.clone());
        game.save_file(root, file).unwrap();
        let mut game = game.restart();
        game.register::<Patrol>().unwrap();
        let patrol = game.load_object::<Patrol>(&format!("{file}#P")).unwrap();
        assert_eq!(game[patrol].notes, notes);
    }
    let (mut game, root) = with_patrol(|patrol| patrol.notes = Freeform::failed("it is locked"));
    let error = game.save_file(root, "a.toml").unwrap_err().to_string();
    assert!(error.contains("`notes`: it is locked"), "{error}");
}
