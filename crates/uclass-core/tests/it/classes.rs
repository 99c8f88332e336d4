//! Finding classes, and what they say about themselves.

use uclass_core::prelude::*;
use uclass_core::{ClassInfo, Kind, PropertyFlags, PropertyInfo};

use crate::fixture::*;

#[derive(Property, Clone, Default)]
struct Branch {
    twigs: Vec<Branch>,
    bird: Option<Weak>,
}

#[derive(Property, Clone, Default)]
struct Bare {
    twigs: Vec<Bare>,
}

/// Anything that grows.
#[derive(UClass, Default)]
#[uclass(package = "garden", abstract)]
struct Plant {
    /// In metres.
    #[uproperty(config, save_game, category = "Size", range = 0.0..=120.0, alias = "tallness")]
    height: f32,
    soil: Obj,
    age: u32,
}

#[derive(UClass, Default)]
#[uclass(package = "garden", alias = "Shrub")]
struct Tree {
    crown: Branch,
    #[base]
    plant: Plant,
    #[uproperty(skip)]
    _sap: (),
    roots: Bare,
    seed: Soft<Plant>,
    age: String,
}

impl Construct for Tree {
    fn construct(&mut self, _: &mut ObjectInitializer<Self>) {
        self.age = "old".into();
    }
}

#[derive(UClass, Default)]
#[uclass(package = "garden")]
struct Oak(#[base] Tree);

#[derive(UClass, Default)]
#[uclass(package = "graphs", name = "Tree")]
struct GraphTree;

#[derive(UClass, Default)]
#[uclass(package = "garden", name = "Weed")]
struct Nettle;

#[derive(UClass, Default)]
#[uclass(package = "garden", name = "Weed")]
struct Thistle;

#[derive(UClass, Default)]
#[uclass(package = "garden")]
struct Artichoke(#[base] Thistle);

const CLASH: &str = "`it::classes::Nettle` and `it::classes::Thistle` are both the class \
                     `garden.Weed`: rename one with `#[uclass(name = \"..\")]`";

fn class_names<'a>(classes: impl Iterator<Item = &'a ClassInfo>) -> Vec<&'a str> {
    classes.map(ClassInfo::qualified_name).collect()
}

fn property_names<'a>(link: impl IntoIterator<Item = &'a PropertyInfo>) -> Vec<&'a str> {
    link.into_iter().map(PropertyInfo::name).collect()
}

fn garden() -> Box<Objects> {
    let mut objects = store();
    objects.register::<Oak>().unwrap();
    objects
}

#[test]
#[cfg(any(feature = "linkme", feature = "inventory"))]
fn discovery_finds_linked_classes_and_builds_nothing() {
    let objects = Objects::new();
    let found = class_names(objects.classes().filter(|class| class.package() == "garden"));
    assert_eq!(found, ["garden.Oak", "garden.Plant", "garden.Tree"]);
    assert!(objects.classes().all(|class| class.existing_cdo().is_none()));
}

#[test]
#[cfg(any(feature = "linkme", feature = "inventory"))]
fn discovery_prefers_neither_of_two_classes_with_one_name() {
    let mut objects = Objects::new();
    for name in ["garden.Weed", "Weed", "Artichoke"] {
        assert_eq!(refusal(objects.find_class(name)), CLASH);
    }
    objects.register::<Thistle>().unwrap();
    assert_eq!(objects.find_class("Weed"), Ok(Class::of::<Thistle>()));
}

#[test]
#[cfg(not(any(feature = "linkme", feature = "inventory")))]
fn a_build_without_discovery_knows_only_what_is_registered() {
    let mut objects = Objects::new();
    assert_eq!(class_names(objects.classes()), ["uclass.Object"]);
    objects.register::<Oak>().unwrap();
    assert_eq!(objects.find_class("Plant"), Ok(Class::of::<Plant>()));
}

#[test]
fn with_discovery_off_a_class_is_known_once_it_is_registered_or_used() {
    let mut objects = store();
    assert_eq!(class_names(objects.classes()), ["uclass.Object"]);
    assert_eq!(
        refusal(objects.find_class("garden.Oak")),
        "there is no class `garden.Oak`; if it is a Rust class, call `objects.register::<Oak>()` first"
    );
    objects.create::<GraphTree>();
    objects.register::<Tree>().unwrap();
    assert_eq!(
        class_names(objects.classes()),
        ["garden.Plant", "garden.Tree", "graphs.Tree", "uclass.Object"]
    );
}

#[test]
fn registering_twice_is_harmless_and_a_clash_names_both_types() {
    let (mut objects, mut other) = (store(), store());
    let nettle = objects.register::<Nettle>().unwrap();
    assert_eq!(objects.register::<Nettle>(), Ok(nettle));
    assert_eq!(refusal(objects.register::<Thistle>()), CLASH);
    assert_eq!(refusal(objects.register::<Artichoke>()), CLASH);
    assert_eq!(panic_of(|| objects.create::<Thistle>()), CLASH);
    assert_eq!(class_names(objects.classes()), ["garden.Weed", "uclass.Object"]);
    assert_eq!(objects.find_class("Weed"), Ok(nettle.upcast()));

    let thistle = other.register::<Thistle>().unwrap();
    assert_eq!(other.find_class("Weed"), Ok(thistle.upcast()));
    assert_ne!(thistle.upcast::<Object>(), nettle.upcast());
}

#[test]
fn the_package_is_the_crates_name_unless_it_is_set() {
    #[derive(UClass, Default)]
    struct Unpackaged;

    assert_eq!(Class::<Object>::of::<Unpackaged>().to_string(), "it.Unpackaged");
    assert_eq!(Class::<Object>::of::<GraphTree>().to_string(), "graphs.Tree");
}

#[test]
fn a_short_name_or_alias_resolves_while_it_is_unique() {
    let mut objects = garden();
    for name in ["Tree", "garden.Tree", "Shrub", "garden.Shrub"] {
        assert_eq!(objects.find_class(name), Ok(Class::of::<Tree>()), "{name}");
    }
    assert_eq!(
        refusal(objects.find_class("tree")),
        "there is no class `tree`; did you mean `Tree`?"
    );
    objects.register::<GraphTree>().unwrap();
    assert_eq!(
        refusal(objects.find_class("Tree")),
        "the class name `Tree` is ambiguous: write one of `garden.Tree`, `graphs.Tree`"
    );
    assert_eq!(objects.find_class("graphs.Tree"), Ok(Class::of::<GraphTree>()));
}

#[test]
fn a_users_class_comes_before_a_built_in_one() {
    #[derive(UClass, Default)]
    #[uclass(package = "uclass", name = "Oak")]
    struct BuiltInOak;

    #[derive(UClass, Default)]
    #[uclass(package = "uclass", name = "Shrub")]
    struct BuiltInShrub;

    let mut objects = garden();
    let built_in = objects.register::<BuiltInOak>().unwrap();
    objects.register::<BuiltInShrub>().unwrap();
    assert_eq!(objects.find_class("Oak"), Ok(Class::of::<Oak>()));
    assert_eq!(objects.find_class("Shrub"), Ok(Class::of::<Tree>()));
    assert_eq!(objects.find_class("uclass.Oak"), Ok(built_in.upcast()));
}

#[test]
fn subclasses_are_listed_at_any_depth_by_name() {
    let objects = garden();
    let below = |base| class_names(objects.subclasses(base));
    assert_eq!(below(Class::of::<Plant>()), ["garden.Oak", "garden.Tree"]);
    assert_eq!([below(Class::of::<Oak>()), below(Class::null())], [[""; 0]; 2]);
}

#[test]
fn a_class_casts_to_its_bases_whether_or_not_it_is_registered() {
    for objects in [store(), garden()] {
        let oak = Class::<Object>::of::<Oak>();
        assert_eq!(oak.cast::<Plant>(&objects), Some(Class::of::<Oak>()));
        assert_eq!(oak.cast::<GraphTree>(&objects), None);
        assert_eq!(Class::<Plant>::null().cast::<Object>(&objects), None);
    }
}

#[test]
fn a_class_describes_itself() {
    let objects = garden();
    let info = |class| objects.class_info(class).unwrap();
    let (plant, tree) = (info(Class::of::<Plant>()), info(Class::of::<Tree>()));
    assert_eq!((plant.name(), plant.doc()), ("Plant", "Anything that grows."));
    assert_eq!((tree.parent(), tree.aliases()), (Some(plant.class()), &["Shrub"][..]));
    assert_eq!(info(plant.parent().unwrap()).parent(), None);
    assert!(plant.is_abstract() && !tree.is_abstract());
    assert!(tree.is_a(plant.class()) && !plant.is_a(tree.class()));
    assert!(objects.class_info(Class::of::<GraphTree>()).is_none());
}

#[test]
fn the_three_chains_run_from_the_most_derived_class() {
    let mut objects = garden();
    let oak = objects.class_info(Class::of::<Oak>()).unwrap();
    assert_eq!(
        property_names(oak.property_link()),
        ["crown", "roots", "seed", "age", "height", "soil", "age"]
    );
    assert_eq!(property_names(oak.ref_link()), ["crown", "soil"]);
    let post_construct = objects.post_construct_link(Class::of::<Oak>()).unwrap();
    assert_eq!(property_names(post_construct), ["age", "height"]);
}

#[test]
fn a_property_carries_its_flags_and_editor_metadata() {
    let objects = garden();
    let oak = objects.class_info(Class::of::<Oak>()).unwrap();
    let height = oak.property("tallness").unwrap();
    assert_eq!((height.name(), height.doc()), ("height", "In metres."));
    assert_eq!((height.category(), height.range()), (Some("Size"), Some(0.0..=120.0)));
    assert_eq!(height.flags(), PropertyFlags::CONFIG | PropertyFlags::SAVE_GAME);
    assert_eq!(height.flags().to_string(), "config, save_game");
    assert_eq!(height.declared_by(), Class::of::<Plant>());
    assert!(height.ty().is::<f32>() && matches!(height.ty().kind(), Kind::F32));

    let soil = oak.property("soil").unwrap();
    assert_eq!((soil.doc(), soil.category(), soil.range()), ("", None, None));
    assert_eq!(soil.flags(), PropertyFlags::NONE);
    assert!(oak.property("_sap").is_none() && oak.property("plant").is_none());
}

#[test]
fn a_repeated_property_name_finds_the_derived_one_and_the_other_by_its_class() {
    let mut objects = store();
    let oak = objects.create::<Oak>();
    objects.set_property(oak, "Plant.age", 300_u32).unwrap();
    assert_eq!(objects[oak].plant.age, 300);
    for path in ["age", "Tree.age", "Oak.age"] {
        assert_eq!(objects.get_property::<String>(oak, path).unwrap(), "old");
    }
    assert_eq!(objects.get_property::<String>(oak.upcast::<Plant>(), "age").unwrap(), "old");
    assert!(objects.dump(oak).ends_with("  Plant.age = 300\n"));
    assert_eq!(
        refusal(objects.get_value(oak, "Plant.crown")),
        "`Oak` has no property `Plant.crown`"
    );
}
