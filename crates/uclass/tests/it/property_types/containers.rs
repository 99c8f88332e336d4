//! References inside the containers of other crates.

use std::collections::LinkedList;
use std::fmt::Debug;

use uclass::prelude::*;
use uclass::{Adapter, Type, Value};

use super::Bench;

/// A list that lends a slice.
#[derive(Clone, Debug, PartialEq)]
struct Stack<T>(Vec<T>);

impl<T: Property> Property for Stack<T> {
    const TYPE: Type<Self> = Type::list::<T>();
}

impl<T> AsRef<[T]> for Stack<T> {
    fn as_ref(&self) -> &[T] {
        &self.0
    }
}

impl<T> AsMut<[T]> for Stack<T> {
    fn as_mut(&mut self) -> &mut [T] {
        &mut self.0
    }
}

impl<T> FromIterator<T> for Stack<T> {
    fn from_iter<I: IntoIterator<Item = T>>(items: I) -> Self {
        Stack(Vec::from_iter(items))
    }
}

/// A container that is no slice, and can be full.
#[derive(Clone, Debug, PartialEq)]
struct Belt<T>(LinkedList<T>);

impl<T: Property> Property for Belt<T> {
    const TYPE: Type<Self> = Type::adapted::<Self>();
}

impl<T: Property> Adapter for Belt<T> {
    type Foreign = Self;
    type Proxy = Vec<T>;

    fn to_proxy(belt: &Self) -> Vec<T> {
        belt.0.iter().cloned().collect()
    }

    fn from_proxy(items: Vec<T>) -> Result<Self, String> {
        (items.len() <= 3).then(|| Belt(items.into_iter().collect())).ok_or("a belt holds 3".into())
    }
}

/// Checks that the references which `pack` puts into a `T` are treated as those in a `Vec` are.
#[track_caller]
fn assert_holds_references<T: Property + PartialEq + Debug>(pack: impl Fn(&[Obj]) -> T) {
    let mut bench = Bench::new(pack(&[]));
    let (root, holder) = bench.tree(pack(&[]));
    let objects = &mut *bench.objects;
    let _root = root.root(objects);
    let part = objects.create_with(NewObject::<Object>::new().outer(holder).name("Part")).unwrap();
    let stray = objects.create::<Object>();
    let fill = |objects: &mut Objects| objects.set_property(holder, "value", pack(&[stray, part]));
    fill(objects).unwrap();

    objects.collect_garbage();
    assert!(stray.is_valid(objects) && part.is_valid(objects), "they are traced");

    let template = objects.create_template(NewObject::<Object>::new().template(holder)).unwrap();
    let instance = objects.create_with(NewObject::<Object>::new().template(template)).unwrap();
    assert_eq!(objects.overrides(instance).unwrap().len(), 0);
    for copy in [objects.duplicate(holder).unwrap(), instance] {
        let own = objects.find_subobject(copy, "Part").unwrap();
        assert_eq!(objects.get_property(copy, "value"), Ok(pack(&[stray, own])));
        copy.destroy(objects);
    }

    let replace =
        |objects: &mut Objects| objects.set_property(holder, "value", pack(&[part, holder]));
    objects.transaction("Replace", replace).unwrap();
    objects.collect_garbage();
    objects.undo().unwrap();
    assert_eq!(objects.get_property(holder, "value"), Ok(pack(&[stray, part])));
    assert!(stray.is_valid(objects), "the history keeps it");
    objects.redo().unwrap();

    let owned = NewObject::<Object>::new().subobject_of(root).name("Other");
    let other = objects.create_with(owned).unwrap();
    objects.set_property(holder, "value", pack(&[other, holder])).unwrap();
    for path in ["text.toml", "binary.ucb"] {
        bench.objects.save_file(root, path).unwrap();
        let (next, root, _) = bench.load(path).unwrap();
        let targets = ["Other", "It"].map(|name| next.objects.find_subobject(root, name).unwrap());
        assert_eq!(next.value_in(root), pack(&targets));
    }
}

#[test]
fn another_crates_list_holds_references() {
    assert_holds_references(|targets| Stack(targets.to_vec()));
    assert_holds_references(|targets| {
        Stack::from_iter(targets.iter().map(|&target| (1_u8, Some(target))))
    });
    Bench::new(Stack(vec![])).assert_spells(Stack(vec![1.5_f32, 2.0]), "[1.5, 2.0]");
}

#[test]
fn an_adapted_container_holds_references() {
    assert_holds_references(|targets| Belt(targets.iter().copied().collect()));
    assert_holds_references(|targets| vec![Belt([Belt(targets.iter().copied().collect())].into())]);
    Bench::new(Belt::<u8>([].into())).assert_refuses("[1, 2, 3, 4]", "a belt holds 3");
}

#[test]
fn a_fields_adapter_holds_references() {
    #[derive(Clone, Debug, PartialEq)]
    struct Pot(Obj);

    impl Adapter for Pot {
        type Foreign = Pot;
        type Proxy = Obj;

        fn to_proxy(pot: &Pot) -> Obj {
            pot.0
        }

        fn from_proxy(plant: Obj) -> Result<Pot, String> {
            Ok(Pot(plant))
        }
    }

    #[derive(Property, Clone, Debug, PartialEq)]
    struct Sill {
        #[uproperty(with = Pot)]
        pots: Vec<Pot>,
    }

    assert_holds_references(|targets| Sill { pots: targets.iter().copied().map(Pot).collect() });
}

#[test]
fn a_list_that_lies_harms_only_its_own_content() {
    use std::sync::atomic::{AtomicUsize, Ordering};

    /// Shows another length each time, and lends nothing for writing.
    #[derive(Clone, Debug, PartialEq)]
    struct Fickle(Vec<Obj>);

    impl Property for Fickle {
        const TYPE: Type<Self> = Type::list::<Obj>();
    }

    impl AsRef<[Obj]> for Fickle {
        fn as_ref(&self) -> &[Obj] {
            static CALLS: AtomicUsize = AtomicUsize::new(0);
            &self.0[..CALLS.fetch_add(7, Ordering::Relaxed) % (self.0.len() + 1)]
        }
    }

    impl AsMut<[Obj]> for Fickle {
        fn as_mut(&mut self) -> &mut [Obj] {
            &mut []
        }
    }

    impl FromIterator<Obj> for Fickle {
        fn from_iter<I: IntoIterator<Item = Obj>>(items: I) -> Self {
            Fickle(items.into_iter().skip(1).collect())
        }
    }

    let mut bench = Bench::new(Fickle(vec![]));
    let targets = bench.objects.create_batch(NewObject::<Object>::new(), 2000).unwrap();
    let (root, holder) = bench.tree(Fickle(targets.clone()));
    let objects = &mut *bench.objects;
    let _root = root.root(objects);
    for _ in 0..20 {
        objects.duplicate(holder).unwrap();
        objects.collect_garbage();
        let Ok(Value::List(items)) = objects.get_value(holder, "value") else { panic!("no list") };
        let is_own = |target: &Obj| target.is_null() || targets.contains(target);
        assert!(items.iter().all(|item| matches!(item, Value::Ref(target) if is_own(target))));
    }
}

#[cfg(feature = "smallvec-1")]
#[test]
fn a_small_vec_is_a_list() {
    use smallvec::SmallVec;

    assert_holds_references(SmallVec::<[Obj; 1]>::from_slice);
    assert_holds_references(SmallVec::<[Obj; 4]>::from_slice);
    Bench::new(SmallVec::<[u8; 2]>::new()).assert_spells([3, 1, 2][..].into(), "[3, 1, 2]");
}

#[cfg(feature = "indexmap-2")]
mod ordered {
    use indexmap::{IndexMap, IndexSet};

    use super::*;

    fn prices(names: [&str; 2]) -> IndexMap<String, u32> {
        names.map(|name| (name.to_owned(), name.len() as u32)).into()
    }

    #[test]
    fn keys_and_values_hold_references() {
        assert_holds_references(|targets| {
            IndexMap::<u8, Obj>::from_iter([9, 1].into_iter().zip(targets.iter().copied()))
        });
        assert_holds_references(|targets| {
            IndexMap::<Obj, u8>::from_iter(targets.iter().copied().zip(0..))
        });
        assert_holds_references(|targets| IndexSet::<Obj>::from_iter(targets.iter().copied()));
    }

    #[test]
    fn the_order_is_part_of_the_value() {
        // Only the order differs from the default.
        let bench = Bench::new(prices(["axe", "wand"]));
        let text = bench.round_trip(&prices(["wand", "axe"]));
        assert!(
            text.find("[\"wand\", 4]").unwrap() < text.rfind("[\"axe\", 3]").unwrap(),
            "{text}"
        );
        Bench::new(IndexSet::<i32>::new()).assert_spells([3, -1, 2].into(), "[3, -1, 2]");
    }

    #[test]
    fn a_table_is_read_with_a_warning_that_it_has_no_order() {
        let bench = Bench::new(IndexMap::<String, u32>::new());
        assert_eq!(bench.read("{ axe = 3 }")["axe"], 3);
        bench.write("{ wand = 4, axe = 3 }");
        let (next, root, warnings) = bench.load("typed.toml").unwrap();
        assert!(next.value_in(root).keys().eq(["axe", "wand"]));
        assert!(matches!(&warnings[..], [warning] if warning.contains("a table has no order")));
    }
}

#[test]
fn an_adapter_that_panics_in_a_collection_loses_no_object() {
    use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
    use std::sync::atomic::{AtomicBool, Ordering};

    static IS_ARMED: AtomicBool = AtomicBool::new(false);

    #[derive(Clone, Debug, PartialEq)]
    struct Mine(Obj);

    impl Property for Mine {
        const TYPE: Type<Self> = Type::adapted::<Self>();
    }

    impl Adapter for Mine {
        type Foreign = Mine;
        type Proxy = Obj;

        fn to_proxy(mine: &Mine) -> Obj {
            if IS_ARMED.swap(false, Ordering::Relaxed) {
                resume_unwind(Box::new(()));
            }
            mine.0
        }

        fn from_proxy(target: Obj) -> Result<Mine, String> {
            Ok(Mine(target))
        }
    }

    let mut bench = Bench::new(Mine(Obj::null()));
    let target = bench.objects.create::<Object>();
    let (root, _) = bench.tree(Mine(target));
    let objects = &mut *bench.objects;
    let _root = root.root(objects);
    IS_ARMED.store(true, Ordering::Relaxed);
    assert!(catch_unwind(AssertUnwindSafe(|| objects.collect_garbage())).is_err());
    objects.collect_garbage();
    assert!(target.is_valid(objects));
}
