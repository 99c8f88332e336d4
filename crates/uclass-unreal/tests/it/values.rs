//! Value text for each kind of property.

use std::collections::{BTreeMap, BTreeSet};
use std::net::Ipv4Addr;

use uclass_core::prelude::*;
use uclass_core::{AsText, Error};

use crate::loaded;

#[derive(Property, Clone, Copy, Debug, PartialEq)]
pub(crate) struct Point {
    pub(crate) x: f32,
    pub(crate) y: f32,
}

impl Default for Point {
    fn default() -> Self {
        Point { x: -1.0, y: -1.0 }
    }
}

#[derive(Property, Clone, Debug, Default, PartialEq)]
pub(crate) struct Route {
    pub(crate) name: String,
    pub(crate) closed: bool,
    pub(crate) points: Vec<Point>,
    pub(crate) weights: [u8; 3],
}

#[derive(Property, Clone, Debug, Default, PartialEq)]
enum Shape {
    #[default]
    Dot,
    #[uproperty(alias = "ESH_Line")]
    LongLine,
    Circle {
        radius: f32,
        filled: bool,
    },
    Grid(u8, u8),
}

#[derive(Property, Clone, Debug, Default, PartialEq)]
struct Meters(f32);

#[derive(Property, Clone, Debug, Default, PartialEq)]
struct Chain(Option<Box<Chain>>);

#[derive(UClass, Default)]
#[uclass(package = "Game")]
struct Tool {}

#[derive(UClass, Default)]
#[uclass(package = "Game")]
struct Hammer {
    #[base]
    tool: Tool,
}

#[derive(UClass, Default)]
#[rustfmt::skip]
pub(crate) struct Kinds {
    #[uproperty(config)] flag: bool,
    #[uproperty(config)] small: i8,
    #[uproperty(config)] large: u64,
    #[uproperty(config)] single: f32,
    #[uproperty(config)] double: f64,
    #[uproperty(config)] letter: char,
    #[uproperty(config)] text: String,
    #[uproperty(config)] name: Name,
    #[uproperty(config)] maybe: Option<String>,
    #[uproperty(config)] point: Point,
    #[uproperty(config)] boxed: Option<Box<Point>>,
    #[uproperty(config)] route: Route,
    #[uproperty(config)] pair: (u8, String),
    #[uproperty(config)] length: Meters,
    #[uproperty(config)] chain: Chain,
    #[uproperty(config)] shape: Shape,
    #[uproperty(config)] shapes: Vec<Shape>,
    #[uproperty(config)] array: [u8; 3],
    #[uproperty(config)] corners: [Point; 2],
    #[uproperty(config)] words: Vec<String>,
    #[uproperty(config)] points: Vec<Point>,
    #[uproperty(config)] pub(crate) routes: Vec<Route>,
    #[uproperty(config)] rows: Vec<Vec<u8>>,
    #[uproperty(config)] pairs: Vec<(u8, u8)>,
    #[uproperty(config)] maybe_list: Option<Vec<u8>>,
    #[uproperty(config)] set: BTreeSet<u8>,
    #[uproperty(config)] map: BTreeMap<String, Point>,
    #[uproperty(config)] strong: Obj<Tool>,
    #[uproperty(config)] weak: Weak<Tool>,
    #[uproperty(config)] soft: Soft<Tool>,
    #[uproperty(config)] class: Class<Tool>,
    #[uproperty(config)] classes: Vec<Class<Tool>>,
    #[uproperty(config, with = AsText<Ipv4Addr>)] host: Option<Ipv4Addr>,
}

impl Construct for Kinds {
    fn construct(&mut self, init: &mut ObjectInitializer<Self>) {
        self.name = "Code".into();
        self.maybe = Some("code".into());
        self.point = point(1.0, 2.0);
        self.boxed = Some(Box::new(point(1.0, 2.0)));
        self.route =
            Route { points: vec![point(0.0, 0.0)], weights: [1, 2, 3], ..Route::default() };
        self.shape = Shape::Circle { radius: 1.0, filled: true };
        self.array = [1, 2, 3];
        self.corners = [point(1.0, 2.0), point(3.0, 4.0)];
        self.words = vec!["code".into()];
        self.maybe_list = Some(vec![9]);
        self.strong = init.create_default_subobject::<Tool>("Tool");
        self.weak = self.strong.downgrade();
        self.soft = Soft::new("Code");
        self.class = Class::of::<Tool>();
    }
}

fn point(x: f32, y: f32) -> Point {
    Point { x, y }
}

/// Reads an instance after loading `lines`, in which `---` starts a new layer.
pub(crate) fn read<R>(lines: &str, field: impl FnOnce(&Kinds) -> R) -> Result<R, Error> {
    let texts: Vec<_> = lines.split("\n---\n").map(|it| format!("[Kinds]\n{it}")).collect();
    let mut objects = loaded(&texts.iter().map(String::as_str).collect::<Vec<_>>())?;
    let kinds = objects.create::<Kinds>();
    Ok(field(&objects[kinds]))
}

/// Asserts what each text makes of a field.
macro_rules! reads {
    ($field:ident: $($lines:expr => $expected:expr),+ $(,)?) => {$(
        assert_eq!(read($lines, |it| it.$field.clone()).unwrap(), $expected, "{}", $lines);
    )+};
}

#[test]
fn bools_have_several_spellings() {
    for (word, value) in
        [("True", true), ("yes", true), ("ON", true), ("1", true), ("\"true\"", true)]
            .into_iter()
            .chain(["False", "no", "Off", "0"].map(|word| (word, false)))
    {
        reads!(flag: &format!("bFlag={word}") => value);
    }
}

#[test]
fn integers_are_exact() {
    reads!(small: "Small=-128" => -128, "Small=+010" => 10, "Small=0x7f" => 127);
    reads!(small: "Small=5.000000" => 5, "Small=5.f" => 5, "Small=1\nSmall=2" => 2);
    reads!(large: "Large=18446744073709551615" => u64::MAX);
}

#[test]
fn floats_take_a_suffix_and_round_once() {
    reads!(single: "Single=1.f" => 1.0, "Single=-.5F" => -0.5, "Single=2" => 2.0);
    reads!(single: "Single=1e3" => 1000.0, "Single=inf" => f32::INFINITY, "Single=0.011110" => 0.01111);
    reads!(double: "Double=0.30000000000000004" => 0.1 + 0.2);
}

#[test]
fn bare_text_is_taken_as_written() {
    for text in ["", "None", "CN=Us, O=Them", "(c) Us :(", r"G:\new", "Go(far)", "a;b #1 http://c"]
    {
        reads!(text: &format!("Text={text}") => text);
    }
    reads!(letter: "Letter=(" => '(', "Letter=\" \"" => ' ', "Letter=港" => '港');
    reads!(name: "Name=Jump_2" => "Jump_2", "Name=none" => Name::NONE, "Name=" => Name::NONE);
}

#[test]
fn quoted_text_resolves_escapes() {
    reads! { text:
        r#"Text=" \"a\" ; \'b\' \\ \n\r\t""# => " \"a\" ; 'b' \\ \n\r\t",
        r#"Text="\u00e9\x00e9 \ud83e\udd80\U0001F980""# => "éé 🦀🦀",
        r#"Text="C:\Users\Games""# => r"C:\Users\Games",
    }
}

#[test]
fn localised_text_gives_its_source_string() {
    reads! { text:
        r#"Text=NSLOCTEXT("[/Script/Game]", "8F8B", "Hello, (you)")"# => "Hello, (you)",
        r#"Text=LOCTEXT("key","Hi")"# => "Hi",
        r#"Text=INVTEXT("Hi")"# => "Hi",
    }
    reads!(pair: r#"Pair=(1,INVTEXT("a,b"))"# => (1, "a,b".to_owned()));
}

#[test]
fn none_unsets_an_option_unless_quoted() {
    reads!(maybe: "Maybe=None" => None, "Maybe=" => None, "Maybe=\"None\"" => Some("None".into()));
    reads! { maybe_list:
        "MaybeList=None" => None,
        "MaybeList=()" => Some(vec![]),
        "MaybeList=None\n---\n+MaybeList=1\n+MaybeList=2" => Some(vec![1, 2]),
        "MaybeList=(1,2)\n---\nMaybeList=None" => None,
    }
}

#[test]
fn an_omitted_member_keeps_its_value() {
    reads!(point: "Point=(Y=5)" => point(1.0, 5.0), "Point=()" => point(1.0, 2.0));
    reads!(point: "Point=( y = 5 , X=6, )" => point(6.0, 5.0));
    reads!(point: "Point=(X=7)\n---\nPoint=(Y=5)" => point(1.0, 5.0));
    reads!(boxed: "Boxed=(Y=5)" => Some(Box::new(point(1.0, 5.0))));
    reads!(points: "+Points=(Y=5)" => [point(-1.0, 5.0)]);
}

#[test]
fn structs_nest() {
    let route =
        |name: &str, closed, points, weights| Route { name: name.into(), closed, points, weights };
    reads! { route:
        "Route=(Name=Long way (north),bClosed=True,Points=((X=1),(Y=2)))" =>
            route("Long way (north)", true, vec![point(1.0, -1.0), point(-1.0, 2.0)], [1, 2, 3]),
        "Route=(Points=,Weights=(9))" => route("", false, vec![], [9, 2, 3]),
        "Route=(Weights[2]=9,Points=(),Weights[0]=8)" => route("", false, vec![], [8, 2, 9]),
    }
}

#[test]
fn tuples_go_by_position() {
    reads!(pair: "Pair=(1,a)" => (1, "a".to_owned()), "Pair=(1=a)" => (0, "a".to_owned()));
    reads!(length: "Length=2.5" => Meters(2.5), "Length=(2.5)" => Meters(2.5));
    reads!(chain: "Chain=((None))" => Chain(Some(Box::new(Chain(None)))));
}

#[test]
fn variants_go_by_name() {
    for name in ["LongLine", "long_line", "EShape::LongLine", "\"LongLine\"", "ESH_Line"] {
        reads!(shape: &format!("Shape={name}") => Shape::LongLine);
    }
    reads!(shape: "Shape=Circle(Radius=3)" => Shape::Circle { radius: 3.0, filled: true });
    reads!(shape: "Shape=Grid(2,3)" => Shape::Grid(2, 3));
}

#[test]
fn an_array_keeps_the_elements_that_are_not_given() {
    reads!(array: "Array[1]=9" => [1, 9, 3], "Array=(7,8)" => [7, 8, 3], "Array=7\nArray=8" => [7, 8, 3]);
    reads!(corners: "Corners[1]=(X=9)" => [point(1.0, 2.0), point(9.0, 4.0)]);
}

#[test]
fn a_list_is_written_whole_or_by_element() {
    reads! { words:
        "Words=(a,\"b,c\")" => ["a", "b,c"],
        "Words=a, b" => ["a, b"],
        "Words=a\nWords=b" => ["a", "b"],
        "+Words=(a,b)" => ["(a,b)"],
        "Words=" => [""; 0],
        "Words=()" => [""; 0],
        "Words[2]=c" => ["", "", "c"],
        "Words=(a,b,c)\n---\n-Words=a\n+Words=c\nWords[0]=x\n.Words=c" => ["x", "c", "c"],
    }
}

#[test]
fn a_comment_may_follow_a_value_that_it_cannot_be_part_of() {
    reads!(single: "Single=1 // fast" => 1.0, "Single=2\t; a, b" => 2.0);
    reads!(text: "Text=\"a ; b\" # c" => "a ; b");
    reads!(words: "Words=(a,b) ; both\n-Words=\"a\" ; old" => ["b"]);
    reads!(points: "+Points=(X=1,Y=2) ; start" => [point(1.0, 2.0)]);
}

#[test]
fn minus_removes_the_same_value_however_it_is_spelt() {
    reads!(set: "Set=(1,2)\n-Set=0x01" => BTreeSet::from([2]));
    reads!(words: "+Words=\"a\"\n+Words=b\n-Words=a" => ["b"]);
    reads! { points:
        "+Points=(X=1.f,Y=2)\n+Points=(X=3)\n-Points=(Y=2.000000,X=1)" => [point(3.0, -1.0)],
        "+Points=(X=3)\n-Points=(X=3,Y=-1)" => [],
        "+Points=(X=3)\n-Points=(X=3,Y=1)" => [point(3.0, -1.0)],
    }
    reads!(classes: "+Classes=/Script/Game.Hammer\n-Classes=Hammer" => []);
    reads!(maybe_list: "-MaybeList=9.0" => Some(vec![]), "-MaybeList=8" => Some(vec![9]));
}

#[test]
fn the_type_tells_a_whole_list_from_one_element() {
    reads!(points: "Points=(X=1,Y=2)" => [point(1.0, 2.0)]);
    reads!(points: "Points=((X=1,Y=2),())" => [point(1.0, 2.0), Point::default()]);
    reads!(rows: "Rows=(1,2)" => [vec![1, 2]], "Rows=((1,2),(),(3))" => [vec![1, 2], vec![], vec![3]]);
    reads!(pairs: "Pairs=(1,2)" => [(1, 2)], "Pairs=((1,2),(3,4))" => [(1, 2), (3, 4)]);
}

#[test]
fn sets_and_maps_layer_like_lists() {
    reads!(set: "Set=(3,1,3)\n---\n+Set=2" => BTreeSet::from([1, 2, 3]));
    let map = |a| BTreeMap::from([("a".to_owned(), a), ("b c".to_owned(), Point::default())]);
    reads! { map:
        "Map=((a,(X=1,Y=2)),(\"b c\",()))" => map(point(1.0, 2.0)),
        "Map=(a,(X=1))\nMap=(b c,())\n---\n+Map=(a,(Y=2))" => map(point(-1.0, 2.0)),
    }
}

#[test]
fn references_are_paths_classes_or_none() {
    reads!(strong: "Strong=None" => Obj::null());
    reads!(weak: "Weak=None" => Weak::null());
    for path in
        ["/Game/A.A", "Mesh'/Game/A.A'", "Mesh'\"/Game/A.A\"'", "\"/Script/E.Mesh'/Game/A.A'\""]
    {
        reads!(soft: &format!("Soft={path}") => Soft::new("/Game/A.A"));
    }
    reads!(soft: "Soft=None" => Soft::default());
    for name in ["Hammer", "Game.Hammer", "/Script/Game.Hammer", "Class'/Script/Game.Hammer'"] {
        reads!(class: &format!("Class={name}") => Class::of::<Hammer>());
    }
    reads!(class: "Class=None" => Class::null());
}

#[test]
fn a_foreign_type_is_read_as_its_proxy() {
    reads!(host: "Host=192.0.2.7" => Some(Ipv4Addr::new(192, 0, 2, 7)));
}

#[test]
fn a_wrong_value_is_refused_at_its_line_with_the_cause() {
    for (line, cause) in [
        ("Flag=2", "expected `True` or `False`, found `2`"),
        ("Small=128", "expected a whole number from -128 to 127, found `128`"),
        ("Small=1.5", "expected a whole number"),
        ("Small=0x-1", "expected a whole number"),
        ("Large=1.000", "expected a whole number"),
        ("Small=", "found nothing"),
        ("Single=1,5", "expected a number such as `1.5`, found `1,5`"),
        ("Single=1e39", "`1e39` is too large for an `f32`"),
        ("Single[0]=1", "a `f32` is no list"),
        ("Points[0].X=1", "set the element, as in `Points[0]=(Member=..)`"),
        ("+Words[0]=a", "a line takes an operator or an index, not both"),
        ("Words[one]=a", "expected an index from [0] to [65535] in `Words[one]`"),
        ("Words[-1]=a", "expected an index"),
        ("Words[1=a", "expected an index"),
        ("Words[1][2]=a", "expected an index"),
        ("Words[65536]=a", "expected an index"),
        ("Words[99999999999999999999999]=a", "expected an index"),
        ("Set=1,2", "write `Set=(1,2)` for several"),
        ("Letter=ab", "expected one character"),
        ("Text=\"open", "no closing `\"`"),
        ("Text=NSLOCTEXT(\"a\")", "expected 3 quoted arguments"),
        ("Text=LOCTABLE(\"a\",\"b\")", "string tables are not supported"),
        ("Text=Bob ; the hero", "a comment needs a line of its own"),
        ("Text= ; unset", "a comment needs a line of its own"),
        ("Text=(c) ; 2020", "a comment needs a line of its own"),
        ("-Words=a # old", "a comment needs a line of its own"),
        ("Point=1", "expected a `Point` in parentheses, found `1`"),
        ("Point=(1,2)", "expected `Member=Value`, found `1`"),
        ("Point=(X=1,x=2)", "in `x`: it is given twice"),
        ("Route=(Points=((X=a)))", "in `Points`: in element 0: in `X`: expected a number"),
        ("Route=(Points=(X=1))", "expected a list such as `(a,b)`"),
        ("Route=(Points[0]=())", "only a member that is a fixed array takes an index"),
        ("Route=(Weights[3]=1)", "the array has 3 elements, so there is no element 3"),
        ("Route=(Name=(a))", "expected text"),
        ("Pair=(1,a,b)", "expected no more members, found `b`"),
        ("Chain=1", "expected a `Chain` in parentheses"),
        ("Shape=6", "found `6`; it has `Dot`, `LongLine`, `Circle`, `Grid`"),
        ("Array=(1,2,3,4)", "the array has 3 elements"),
        ("Words=(a,b", "a `(` has no closing `)`"),
        ("Words=(a,b=c)", "expected a list such as `(a,b)`"),
        ("Pairs=(1,x)", "expected a whole number"),
        ("+Map=(a)", "expected a pair such as `(key,value)`"),
        ("Strong=/Game/A.A", "only a `Soft` property can name an object"),
        ("Class=Hamer", "Hammer"),
        ("Class=Kinds", "Tool"),
        ("+Classes=Nail\n+Classes=Hammer", "Nail"),
        ("Host=nowhere", "does not parse"),
        ("+Set=x\n+Set=1", "expected a whole number"),
    ] {
        let Err(Error::Config(error)) = read(line, |_| ()) else { panic!("{line} was accepted") };
        assert!(error.to_string().contains(cause), "{line}: {error}");
        assert_eq!(error.origin().line(), 2, "{line}");
    }
}

#[test]
fn the_deepest_value_allowed_fits_the_stack() {
    let chain = format!("Chain={}None{}", "(".repeat(64), ")".repeat(64));
    let links = |it: &Kinds| std::iter::successors(Some(&it.chain), |it| it.0.as_deref()).count();
    assert_eq!(read(&chain, links).unwrap(), 64);
}

#[test]
fn an_unknown_variant_or_member_costs_only_itself_and_is_reported() {
    reads!(point: "Point=(X=5,Z=6)" => point(5.0, 2.0));
    reads!(points: "+Points=(X=5,Z=6)\n+Points=(X=5,Z=7)" => [point(5.0, -1.0); 2]);
    reads!(shape: "Shape=Hexagon" => Shape::Circle { radius: 1.0, filled: true });
    reads!(shapes: "Shapes=(Dot,Star(Tips=5),LongLine)" => [Shape::Dot, Shape::LongLine]);

    let config = crate::layers(&["[Kinds]\nRoute=(Nmae=a)\n+Shapes=Hexagon"]);
    let mut objects = Objects::new();
    let report = objects.load_config(config).unwrap();
    let warnings = Vec::from_iter(report.warnings().iter().map(ToString::to_string)).join("\n");
    for part in ["a member of `Route`, found `Nmae`; did you mean `name`?", "found `Hexagon`"] {
        assert!(warnings.contains(part), "{warnings}");
    }
}
