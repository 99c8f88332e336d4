//! What the derives make of attributes, and of types with unusual names and shapes.

use std::collections::BTreeMap;
use std::marker::PhantomData;
use std::net::Ipv4Addr;

use uclass_core::prelude::*;
use uclass_core::{ClassInfo, Kind, PropertyFlags, PropertyInfo, TypeInfo, Value};

fn info<T: IsA<Object>>(objects: &mut Objects) -> &ClassInfo {
    let class = objects.register::<T>().unwrap();
    objects.class_info(class.upcast()).unwrap()
}

fn names<'a>(properties: impl IntoIterator<Item = &'a PropertyInfo>) -> Vec<&'a str> {
    properties.into_iter().map(PropertyInfo::name).collect()
}

fn members<T: Property>() -> Vec<&'static str> {
    let Kind::Struct(members) = TypeInfo::of::<T>().kind() else { panic!("not a struct") };
    names(members)
}

/// Describes the property as a `Value`, and rebuilds it in a fresh object.
fn through_value<T: UClass>(objects: &mut Objects, source: Obj<T>, name: &str) -> Obj<T> {
    let (value, target) = (objects.get_value(source, name).unwrap(), objects.create::<T>());
    objects.set_value(target, name, &value).unwrap();
    target
}

#[test]
fn attributes_and_doc_comments_reach_the_class_table() {
    /// Guards a gate.
    ///
    ///   Slowly.
    #[derive(UClass, Default)]
    #[uclass(abstract, package = "derive", name = "Sentry")]
    #[uclass(alias = "Guard", alias = "Watch")]
    struct Annotated {
        /// Hit points.
        #[uproperty(config, save_game, category = "Combat", range = -1..=5_000_000_000)]
        #[uproperty(alias = "hp", alias = "life")]
        health: f64,
        #[uproperty(global_config, expose_on_spawn, read_only, range = Self::SLOWEST..)]
        speed: f32,
        #[uproperty(transient, duplicate_transient, shared, range = ..=u8::MAX)]
        mood: u8,
        #[uproperty]
        next: Obj<Self>,
        #[uproperty(skip)]
        _cache: std::sync::Mutex<u32>,
        #[cfg(any())]
        absent: NoSuchType,
    }

    impl Annotated {
        const SLOWEST: f32 = 0.5;
    }

    let mut objects = Objects::new();
    let class = info::<Annotated>(&mut objects);
    assert_eq!(class.qualified_name(), "derive.Sentry");
    assert_eq!(class.doc(), "Guards a gate.\n\n  Slowly.");
    assert_eq!((class.aliases(), class.is_abstract()), (&["Guard", "Watch"][..], true));
    assert_eq!(names(class.property_link()), ["health", "speed", "mood", "next"]);

    let health = class.property("life").unwrap();
    assert_eq!((health.doc(), health.category()), ("Hit points.", Some("Combat")));
    let flags: Vec<_> = class.property_link().map(PropertyInfo::flags).collect();
    let expected = [
        PropertyFlags::CONFIG | PropertyFlags::SAVE_GAME,
        PropertyFlags::GLOBAL_CONFIG | PropertyFlags::EXPOSE_ON_SPAWN | PropertyFlags::READ_ONLY,
        PropertyFlags::TRANSIENT | PropertyFlags::DUPLICATE_TRANSIENT | PropertyFlags::SHARED,
        PropertyFlags::NONE,
    ];
    assert_eq!(flags, expected);
    let ranges: Vec<_> = class.property_link().map(PropertyInfo::range).collect();
    let open = f64::INFINITY;
    assert_eq!(ranges, [Some(-1.0..=5e9), Some(0.5..=open), Some(-open..=255.0), None]);
}

#[test]
fn tuple_unit_and_zero_sized_structs_are_classes() {
    #[derive(UClass, Default)]
    struct UnitClass;

    #[derive(UClass, Default)]
    struct EmptyClass {
        #[base]
        unit: UnitClass,
        nothing: (),
    }

    #[derive(UClass, Default)]
    struct TupleClass(u8, #[base] EmptyClass, String);

    let mut objects = Objects::new();
    assert_ne!(objects.create::<EmptyClass>(), objects.create::<EmptyClass>());
    assert_eq!(names(info::<TupleClass>(&mut objects).property_link()), ["0", "2", "nothing"]);

    let tuple = objects.create::<TupleClass>();
    objects[tuple].0 = 7;
    objects.set_property(tuple, "2", "text".to_owned()).unwrap();
    let copy = objects.duplicate(tuple.upcast::<UnitClass>()).unwrap();
    let copy = &objects[copy.cast::<TupleClass>(&objects).unwrap()];
    assert_eq!((copy.0, copy.2.as_str()), (7, "text"));
}

#[test]
fn an_over_aligned_class_and_its_base_are_placed_correctly() {
    #[derive(UClass, Default)]
    #[repr(align(256))]
    struct Aligned {
        tag: u8,
    }

    #[derive(UClass, Default)]
    #[repr(C)]
    struct Padded {
        before: u8,
        #[base]
        aligned: Aligned,
    }

    let mut objects = Objects::new();
    for tag in 0..40u8 {
        let padded = objects.create::<Padded>();
        objects.set_property(padded, "tag", tag).unwrap();
        let base = &objects[padded.upcast::<Aligned>()];
        assert!(std::ptr::eq(base, &objects[padded].aligned));
        assert!(std::ptr::from_ref(base).is_aligned());
        assert_eq!((base.tag, objects[padded].before), (tag, 0));
    }
}

#[test]
fn a_skipped_field_is_made_afresh_in_subclasses_too() {
    #[derive(UClass, Default)]
    struct Caching {
        kept: u32,
        #[uproperty(skip)]
        cache: u32,
    }

    #[derive(UClass, Default)]
    struct CachingChild(#[base] Caching);

    let mut objects = Objects::new();
    let source = objects.create::<CachingChild>();
    objects[source].0 = Caching { kept: 1, cache: 2 };
    let copy = objects.duplicate(source).unwrap();
    assert_eq!((objects[copy].kept, objects[copy].cache), (1, 0));
}

/// Takes over every name that the generated code could be tempted to use without a path.
#[allow(dead_code, non_camel_case_types, unused_macros)]
mod hostile {
    #![no_implicit_prelude]

    use ::uclass_core::{Obj, Property, This, UClass, umethods, uoverride, uvirtual};

    macro_rules! classes {
        ($($name:ident)*) => {$(
            #[derive(UClass, ::std::default::Default)]
            #[uclass(package = "hostile")]
            pub struct $name;
        )*};
    }

    classes!(Option Some None Result Ok Err Key Object Default Clone Sized Context usize f64);

    #[derive(UClass, ::std::default::Default)]
    #[uclass(package = "hostile")]
    pub struct B {
        #[uproperty(range = 0..)]
        pub r#type: u32,
        pub source: r#enum,
    }

    #[derive(Property, ::std::clone::Clone, ::std::default::Default)]
    pub enum r#enum {
        #[default]
        r#fn,
        Some {
            index: u32,
            value: u32,
        },
    }

    #[derive(UClass, ::std::default::Default)]
    #[uclass(package = "hostile", overrides(self::Hooks))]
    pub struct T(#[base] B);

    #[uvirtual(B)]
    pub trait Hooks {
        fn r#move(me: &mut This<Self>, cx: u32, this: u32, hook: u32, table: Obj<T>) -> u32 {
            cx + this + hook
        }
    }

    #[uoverride]
    impl self::Hooks for T {
        fn r#move(me: &mut This<Self>, cx: u32, this: u32, hook: u32, table: Obj<T>) -> u32 {
            me.r#type = me.r#loop(cx);
            Self::super_move(me, cx, this, hook, table) * 10
        }
    }

    #[umethods]
    impl B {
        pub fn r#loop(_: &This<Self>, this: u32) -> u32 {
            this + 1
        }
    }
}

#[test]
fn the_users_names_never_clash_with_generated_code() {
    use hostile::HooksCalls;

    let mut objects = Objects::new();
    let object = objects.create::<hostile::T>();
    assert_eq!(object.r#move(&mut objects, 1, 2, 3, object).unwrap(), 60);
    assert_eq!(objects.get_property::<u32>(object, "type").unwrap(), 2);
    assert_eq!(objects.get_value(object, "source").unwrap(), Value::Variant("fn".into(), vec![]));
    assert_eq!(info::<hostile::Option>(&mut objects).qualified_name(), "hostile.Option");
}

#[test]
fn macro_rules_can_write_classes_and_hooks() {
    macro_rules! counter {
        ($doc:expr, $vis:vis $name:ident, $field:ident: $ty:ty, $max:expr, $receiver:ty, $peer:ty) => {
            #[doc = $doc]
            #[derive(UClass, Default)]
            $vis struct $name {
                #[uproperty(range = 0..=$max)]
                $field: $ty,
            }

            #[uvirtual($name)]
            $vis trait CounterHooks {
                fn add(this: $receiver, peer: $peer) -> $ty {
                    this.$field += this[peer].$field + 1;
                    this.$field
                }
            }
        };
    }

    counter!("Counts.", Tally, count: u16, 4 + 5, &mut This<Self>, Obj<Tally>);

    #[derive(UClass, Default)]
    struct SubTally(#[base] Tally);

    let mut objects = Objects::new();
    let tally = objects.create::<SubTally>();
    assert_eq!([(); 2].map(|()| tally.add(&mut objects, tally).unwrap()), [1, 3]);
    let class = info::<Tally>(&mut objects);
    assert_eq!(class.doc(), "Counts.");
    assert_eq!(class.property("count").unwrap().range(), Some(0.0..=9.0));
}

#[derive(Property, Clone, Debug, PartialEq)]
enum Tree<T> {
    Leaf(T),
    Fork { left: Box<Self>, others: Vec<Tree<T>> },
}

#[derive(Property, Clone, Debug, Default, PartialEq)]
struct Menu {
    entries: BTreeMap<String, Menu>,
}

#[test]
fn generic_and_recursive_types_are_properties() {
    #[derive(Property, Clone, Debug, PartialEq)]
    struct Grid<T, const N: usize = 2>([T; N])
    where
        T: Copy;

    #[derive(UClass, Default)]
    struct Nested {
        value: Option<(Tree<Grid<u8>>, Menu)>,
    }

    let mut objects = Objects::new();
    let source = objects.create::<Nested>();
    let leaf = |cell| Tree::Leaf(Grid([cell, cell + 1]));
    let tree = Tree::Fork { left: Box::new(leaf(1)), others: vec![leaf(3), leaf(5)] };
    let menu = Menu { entries: [("Play".to_owned(), Menu::default())].into() };
    objects[source].value = Some((tree, menu));
    let target = through_value(&mut objects, source, "value");
    assert_eq!(objects[target].value, objects[source].value);
}

#[test]
fn a_parameter_that_names_a_class_or_a_skipped_field_need_not_be_a_property() {
    #[derive(Property)]
    struct Target<C: UClass, Tag> {
        object: Obj<C>,
        #[uproperty(skip)]
        tag: PhantomData<Tag>,
    }

    impl<C: UClass, Tag> Clone for Target<C, Tag> {
        fn clone(&self) -> Self {
            Target { object: self.object, tag: self.tag }
        }
    }

    assert_eq!(members::<Target<Object, std::fs::File>>(), ["object"]);
}

#[test]
fn a_generic_types_own_default_counts_when_it_is_declared() {
    #[derive(Property, Clone)]
    #[uproperty(default)]
    struct Stack<T> {
        limit: u8,
        top: T,
    }

    impl<T: Default> Default for Stack<T> {
        fn default() -> Self {
            Stack { limit: 9, top: T::default() }
        }
    }

    let members = vec![("limit".into(), Value::Int(9)), ("top".into(), Value::Bool(false))];
    assert_eq!(TypeInfo::of::<Stack<bool>>().default_value(), Some(Value::Struct(members)));
}

#[test]
fn variants_carry_docs_aliases_adapters_and_skipped_fields() {
    #[derive(Property, Clone, Debug, Default, PartialEq)]
    enum Link {
        /// Not connected.
        #[default]
        #[uproperty(alias = "Offline")]
        Down,
        Up(#[uproperty(skip)] u64, #[uproperty(with = AsText<Ipv4Addr>)] Vec<Ipv4Addr>, u16),
    }

    #[derive(Property, Clone)]
    enum Never {}

    #[derive(UClass, Default)]
    struct Socket {
        link: Link,
        never: Option<Never>,
    }

    let Kind::Enum([down, up]) = TypeInfo::of::<Link>().kind() else { panic!("not two variants") };
    assert_eq!((down.doc(), down.aliases()), ("Not connected.", &["Offline"][..]));
    assert_eq!(names(up.fields()), ["1", "2"]);

    let mut objects = Objects::new();
    let source = objects.create::<Socket>();
    objects[source].link = Link::Up(5, vec![Ipv4Addr::LOCALHOST], 80);
    let target = through_value(&mut objects, source, "link");
    assert_eq!(objects[target].link, Link::Up(0, vec![Ipv4Addr::LOCALHOST], 80));
}
