//! Every property type in neutral form, and the dump.

use std::borrow::Cow;
use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet, VecDeque};
use std::sync::Arc;

use uclass_core::prelude::*;
use uclass_core::{Kind, TypeInfo, Value};

use crate::fixture::*;

#[derive(Property, Clone, Debug, PartialEq)]
struct Ammo {
    #[uproperty(alias = "bullets")]
    count: u8,
    heat: f32,
}

impl Default for Ammo {
    fn default() -> Self {
        Ammo { count: 6, heat: 0.5 }
    }
}

#[derive(Property, Clone, Default, Debug, PartialEq)]
enum Order {
    #[default]
    Wait,
    #[uproperty(alias = "Walk")]
    Move(i32, i32),
    Fire {
        ammo: Ammo,
        burst: bool,
    },
}

#[derive(Property, Clone, Default, Debug, PartialEq)]
struct Tagged<T>(T, Name);

#[derive(UClass, Default)]
#[uclass(package = "values")]
struct Tool;

#[derive(UClass, Default)]
#[uclass(package = "values")]
struct Saw(#[base] Tool);

/// Declares `Everything` with those fields, and a test that takes each through both interfaces.
macro_rules! everything {
    ($($field:ident: $ty:ty = $sample:expr => $shown:literal;)*) => {
        #[derive(UClass, Default)]
        #[uclass(package = "values")]
        struct Everything { $($field: $ty,)* tool: Obj<Tool>, weak: Weak<Tool> }

        #[test]
        fn every_property_type_is_read_and_written_by_name_and_as_a_value() {
            let mut objects = store();
            objects.register::<Saw>().unwrap();
            let [typed, neutral] = [(); 2].map(|()| objects.create::<Everything>());
            $(
                let (name, sample): (_, $ty) = (stringify!($field), $sample);
                objects.set_property(typed, name, <$ty>::clone(&sample)).unwrap();
                assert_eq!(objects.get_property::<$ty>(typed, name).unwrap(), sample);
                let value = objects.get_value(typed, name).unwrap();
                assert_eq!(value.to_string(), $shown);
                objects.set_value(neutral, name, &value).unwrap();
                assert_eq!([&objects[typed].$field, &objects[neutral].$field], [&sample; 2]);
            )*
        }
    };
}

everything! {
    flag: bool = true => "true";
    i8: i8 = i8::MIN => "-128";
    i16: i16 = i16::MIN => "-32768";
    i32: i32 = i32::MIN => "-2147483648";
    i64: i64 = i64::MIN => "-9223372036854775808";
    i128: i128 = i128::MIN => "-170141183460469231731687303715884105728";
    isize: isize = -1 => "-1";
    u8: u8 = u8::MAX => "255";
    u16: u16 = u16::MAX => "65535";
    u32: u32 = u32::MAX => "4294967295";
    u64: u64 = u64::MAX => "18446744073709551615";
    usize: usize = 1 => "1";
    f32: f32 = 0.1 => "0.1";
    f64: f64 = 0.1 + 0.2 => "0.30000000000000004";
    letter: char = 'é' => "\"é\"";
    string: String = "a\"b".into() => r#""a\"b""#;
    boxed_str: Box<str> = "b".into() => "\"b\"";
    arc_str: Arc<str> = "c".into() => "\"c\"";
    cow: Cow<'static, str> = "d".into() => "\"d\"";
    name: Name = "Goblin_7".into() => "\"Goblin_7\"";
    soft: Soft<Tool> = Soft::new("Shed/Saw") => "\"Shed/Saw\"";
    class: Class<Tool> = Class::of::<Saw>() => "\"values.Saw\"";
    option: Option<Ammo> = Some(Ammo::default()) => "Some({ count: 6, heat: 0.5 })";
    nested: Option<Option<u8>> = Some(None) => "Some(None)";
    boxed: Box<u8> = Box::new(4) => "4";
    array: [u8; 3] = [1, 2, 3] => "[1, 2, 3]";
    tuple: (u8, (bool,)) = (1, (true,)) => "(1, (true))";
    list: Vec<Ammo> = vec![Ammo { count: 1, heat: 2.0 }] => "[{ count: 1, heat: 2.0 }]";
    slice: Box<[u8]> = [1, 2].into() => "[1, 2]";
    deque: VecDeque<u8> = wrapped_deque() => "[1, 2, 3]";
    hash_set: HashSet<i8> = [10, -1, 2].into() => "[-1, 2, 10]";
    tree_set: BTreeSet<char> = ['b', 'a'].into() => "[\"a\", \"b\"]";
    hash_map: HashMap<u8, bool> = [(2, true), (1, false)].into() => "{1 => false, 2 => true}";
    tree_map: BTreeMap<String, u8> = [("a".into(), 1)].into() => "{\"a\" => 1}";
    ammo: Ammo = Ammo { count: 1, heat: -0.0 } => "{ count: 1, heat: -0.0 }";
    generic: Tagged<Vec<u8>> = Tagged(vec![1], "x".into()) => "([1], \"x\")";
    order: Order = Order::Move(1, -1) => "Move(1, -1)";
    orders: Vec<Order> = vec![Order::Wait, Order::Fire { ammo: Ammo::default(), burst: true }]
        => "[Wait, Fire { ammo: { count: 6, heat: 0.5 }, burst: true }]";
}

fn wrapped_deque() -> VecDeque<u8> {
    let mut deque = VecDeque::from([2, 3]);
    deque.push_front(1);
    deque
}

fn members<const N: usize>(members: [(&str, Value); N]) -> Vec<(String, Value)> {
    members.map(|(name, value)| (name.into(), value)).into()
}

fn text(text: &str) -> Value {
    Value::Text(text.into())
}

fn list<const N: usize>(numbers: [i128; N]) -> Value {
    Value::List(numbers.map(Value::Int).into())
}

/// Sets `values` in turn on a new object, and shows the result.
fn after<const N: usize>(property: &str, values: [Value; N]) -> String {
    let mut objects = store();
    let object = objects.create::<Everything>();
    values.iter().for_each(|value| objects.set_value(object, property, value).unwrap());
    objects.get_value(object, property).unwrap().to_string()
}

/// The error for `value`, which must change nothing.
#[track_caller]
fn misfit(property: &str, value: Value) -> String {
    let mut objects = store();
    let object = objects.create::<Everything>();
    let before = objects.dump(object);
    let error = refusal(objects.set_value(object, property, &value));
    assert_eq!(objects.dump(object), before);
    error
}

#[test]
fn numbers_convert_when_nothing_is_lost() {
    assert_eq!(after("u8", [Value::F64(255.0)]), "255");
    assert_eq!(after("i64", [Value::F32(-3.0)]), "-3");
    assert_eq!(after("f32", [Value::Int(1 << 24)]), "16777216.0");
    assert_eq!(after("f32", [Value::F64(0.1)]), "0.1");
    assert_eq!(after("f32", [Value::F64(f64::NAN)]), "NaN");
    assert_eq!(after("f32", [Value::F64(f64::NEG_INFINITY)]), "-inf");
    assert_eq!(after("f64", [Value::F32(-0.0)]), "-0.0");
}

#[test]
fn a_number_that_would_change_is_refused() {
    let fraction = "is not a whole number that an integer can hold";
    for (property, value, reason) in [
        ("u8", Value::Int(256), "256 is outside 0..=255".into()),
        ("u8", Value::F32(-1.0), "-1 is outside 0..=255".into()),
        ("i32", Value::F32(1.5), format!("1.5 {fraction}")),
        ("i32", Value::F32(f32::NAN), format!("NaN {fraction}")),
        ("i128", Value::F64(1e39), format!("1e39 {fraction}")),
        ("f32", Value::Int((1 << 24) + 1), "16777217 does not fit an `f32` exactly".into()),
        ("f32", Value::F64(1e39), "1e39 does not fit an `f32` exactly".into()),
        ("f32", Value::F64(1e-60), "1e-60 does not fit an `f32` exactly".into()),
        ("f64", Value::Int(i128::MAX), format!("{} does not fit an `f64` exactly", i128::MAX)),
    ] {
        assert_eq!(misfit(property, value), format!("cannot set `{property}`: {reason}"));
    }
}

#[test]
fn a_value_of_another_sort_is_refused() {
    for (property, value, reason) in [
        ("flag", Value::Int(1), "expected `bool`, found an integer"),
        ("u8", text("1"), "expected `u8`, found text"),
        ("letter", text("ab"), "\"ab\" is not one character"),
        (
            "nested",
            list([1]),
            "expected `Option<Option<u8>>`, found a list; wrap it in `Value::Option`",
        ),
        ("hash_map", list([]), "expected `HashMap<u8, bool>`, found a list"),
        ("hash_set", Value::Map(vec![]), "expected `HashSet<i8>`, found a map"),
        ("array", list([1, 2, 3, 4]), "the array holds 3 elements, but 4 were given"),
        (
            "order",
            text("Wait"),
            "expected `Order`, found text; name a variant with `Value::Variant`",
        ),
        ("tool", text("Saw_0"), "expected `Obj<Tool>`, found text"),
        ("class", text("Object"), "class `Object` does not derive from `Tool`"),
        ("class", text("Objet"), "there is no class `Objet`; did you mean `Object`?"),
    ] {
        assert_eq!(misfit(property, value), format!("cannot set `{property}`: {reason}"));
    }
}

#[test]
fn a_misfit_deep_inside_is_named_by_its_path_and_undoes_the_rest() {
    let ammo = |name| Value::Struct(members([("count", Value::Int(1)), (name, text("hot"))]));
    let fire = Value::Variant("Fire".into(), members([("ammo", ammo("heat"))]));
    let wait = Value::Variant("Wait".into(), vec![]);
    assert_eq!(
        misfit("orders", Value::List(vec![wait, fire])),
        "cannot set `orders[1].ammo.heat`: expected `f32`, found text"
    );
    assert_eq!(
        misfit("ammo", ammo("heet")),
        "cannot set `ammo`: `Ammo` has no member `heet`; did you mean `heat`?"
    );
    assert_eq!(
        misfit("order", Value::Variant("Move_".into(), vec![])),
        "cannot set `order`: `Order` has no variant `Move_`; did you mean `Move`?"
    );
    assert_eq!(misfit("array", list([1, -1])), "cannot set `array[1]`: -1 is outside 0..=255");
    assert_eq!(
        misfit("tree_map", Value::Map(vec![(text("a"), Value::Bool(true))])),
        "cannot set `tree_map[\"a\"]`: expected `u8`, found a bool"
    );
}

#[test]
fn parts_that_a_value_leaves_out_keep_theirs() {
    let count = || Value::Struct(members([("bullets", Value::Int(1))]));
    let heat = || Value::Struct(members([("heat", Value::Int(9))]));
    let some = |value| Value::Option(Some(Box::new(value)));
    let step = |axis, by| Value::Variant("Walk".into(), members([(axis, Value::Int(by))]));
    assert_eq!(after("ammo", [count(), heat()]), "{ count: 1, heat: 9.0 }");
    assert_eq!(after("option", [some(count()), some(heat())]), "Some({ count: 1, heat: 9.0 })");
    assert_eq!(after("array", [list([1, 2, 3]), list([7])]), "[7, 2, 3]");
    assert_eq!(after("order", [step("0", 4), step("1", 5)]), "Move(4, 5)");
}

#[test]
fn collections_are_replaced_whole_and_new_parts_start_from_their_default() {
    let one =
        |name, number| Value::List(vec![Value::Struct(members([(name, Value::Int(number))]))]);
    assert_eq!(after("list", [one("count", 1), one("heat", 9)]), "[{ count: 6, heat: 9.0 }]");
    assert_eq!(after("hash_set", [list([1, 2]), list([3, 3])]), "[3]");
    assert_eq!(after("slice", [list([1, 2]), list([])]), "[]");
    assert_eq!(
        after("order", [Value::Variant("Fire".into(), vec![])]),
        "Fire { ammo: { count: 6, heat: 0.5 }, burst: false }"
    );
}

#[test]
fn a_reference_must_be_null_or_lead_to_an_object_of_its_class() {
    let mut objects = store();
    let (object, saw) = (objects.create::<Everything>(), objects.create::<Saw>());
    for property in ["tool", "weak"] {
        objects.set_value(object, property, &Value::Ref(saw.upcast())).unwrap();
        assert_eq!(
            refusal(objects.set_value(object, property, &Value::Ref(object.upcast()))),
            format!("cannot set `{property}`: expected class `Tool`, found `Everything`")
        );
        assert_eq!(objects.get_value(object, property), Ok(Value::Ref(saw.upcast())));
    }
    saw.destroy(&mut objects);
    assert_eq!(objects.get_value(object, "weak"), Ok(Value::Ref(Obj::null())));
    assert_eq!(
        refusal(objects.set_value(object, "tool", &Value::Ref(saw.upcast()))),
        format!("cannot set `tool`: {}", stale_text("Tool"))
    );
    objects.set_value(object, "tool", &Value::Ref(Obj::null())).unwrap();
    assert!(objects[object].tool.is_null());
}

#[test]
fn values_compare_floats_by_bits() {
    assert_eq!(Value::F32(f32::NAN), Value::F32(f32::NAN));
    assert_ne!(Value::F64(0.0), Value::F64(-0.0));
    assert_ne!(Value::F32(1.0), Value::F64(1.0));
}

#[test]
fn a_type_describes_its_parts_and_its_default() {
    let ty = TypeInfo::of::<BTreeMap<u8, Box<[Order; 2]>>>();
    assert_eq!(ty.name(), "BTreeMap<u8, Box<[Order; 2]>>");
    let Kind::Map(key, value) = ty.kind() else { panic!("{:?}", ty.kind()) };
    assert!(matches!(key.kind(), Kind::Int { min: 0, max: 255 }));
    assert_eq!(value.default_value().unwrap().to_string(), "[Wait, Wait]");
    let Kind::Array(item, 2) = value.kind() else { panic!("{:?}", value.kind()) };
    let Kind::Enum(variants) = item.kind() else { panic!("{:?}", item.kind()) };
    let shapes: Vec<_> = variants.iter().map(|it| (it.name(), it.fields().len())).collect();
    assert_eq!(shapes, [("Wait", 0), ("Move", 2), ("Fire", 2)]);
    let weak = TypeInfo::of::<Weak<Saw>>().kind();
    assert!(matches!(weak, Kind::Weak(class) if class == Class::of::<Saw>()));
}

#[test]
fn a_dump_shows_the_tree_with_references_as_paths() {
    #[derive(UClass, Default)]
    #[uclass(package = "values")]
    struct Rack {
        tools: Vec<Obj<Tool>>,
    }

    let mut objects = store();
    let rack = objects.create::<Rack>();
    let drawer = add::<Rack>(&mut objects, rack, "Drawer");
    let [saw, gone] = ["Saw", "Gone"].map(|name| add::<Saw>(&mut objects, drawer, name).upcast());
    add::<Tool>(&mut objects, rack, "Hook");
    objects[rack].tools = vec![saw, gone, Obj::null()];
    gone.destroy(&mut objects);
    let expected = "\
Rack_0: Rack
  tools = [@Rack_0/Drawer/Saw, stale, null]
  Drawer: Rack
    tools = []
    Saw: Saw
  Hook: Tool
";
    assert_eq!(objects.dump(rack), expected);
    assert_eq!(objects.dump(drawer), "Drawer: Rack\n  tools = []\n  Saw: Saw\n");
}
