//! Classes and helpers for the tests of template edits, data-defined classes and undo.

use uclass_core::prelude::*;
use uclass_core::{ClassDefinition, Edit, EditReport, PropertyDefinition};

use crate::fixture::*;

/// Logs `init <path>` and `edit <path>` from its hooks.
#[derive(UClass, Default)]
#[uclass(package = "garage", overrides(ObjectHooks))]
pub struct Part {
    pub colour: u32,
    pub link: Obj,
}

#[uoverride]
impl ObjectHooks for Part {
    fn post_init_properties(this: &mut This<Self>) {
        log(format!("init {}", this.objects().path(this.handle()).unwrap()));
    }

    fn post_edit_change(this: &mut This<Self>) {
        log(format!("edit {}", this.objects().path(this.handle()).unwrap()));
    }
}

#[uvirtual(Part)]
pub trait PartHooks {
    fn noise(this: &This<Self>) -> &'static str {
        let _ = this;
        "clank"
    }

    fn during_hook(this: &mut This<Self>, action: &mut dyn FnMut(&mut This<Part>)) {
        action(this);
    }
}

#[derive(UClass, Default)]
#[uclass(package = "garage", overrides(PartHooks))]
pub struct Wheel {
    #[base]
    part: Part,
    pub radius: f32,
    pub grip: f32,
}

#[uoverride]
impl PartHooks for Wheel {
    fn noise(_: &This<Self>) -> &'static str {
        "whirr"
    }
}

#[derive(UClass, Default)]
#[uclass(package = "garage")]
pub struct SpikedWheel {
    #[base]
    wheel: Wheel,
    pub spikes: u32,
}

impl Construct for SpikedWheel {
    fn construct(&mut self, _: &mut ObjectInitializer<Self>) {
        (self.spikes, self.radius) = (12, 3.0);
    }
}

/// Has a `grip` like a wheel, and is none.
#[derive(UClass, Default)]
#[uclass(package = "garage")]
pub struct Ski {
    #[base]
    part: Part,
    pub grip: f32,
}

#[derive(UClass, Default)]
#[uclass(package = "garage", abstract)]
pub struct Sketch;

#[derive(Property, Clone, Copy, Debug, Default, PartialEq)]
pub struct Size {
    pub width: u32,
    pub height: u32,
}

/// Has the wheels `Front` and `Back`.
#[derive(UClass, Default)]
#[uclass(package = "garage")]
pub struct Truck {
    #[base]
    part: Part,
    pub speed: f32,
    pub size: Size,
    pub stops: Vec<u32>,
    pub front: Obj<Wheel>,
    pub back: Obj<Wheel>,
    #[uproperty(transient)]
    pub fuel: u32,
}

impl Construct for Truck {
    fn construct(&mut self, init: &mut ObjectInitializer<Self>) {
        self.front = init.create_default_subobject("Front");
        self.back = init.create_default_subobject("Back");
    }
}

/// Runs an edit that must succeed.
#[track_caller]
pub fn edit<T: UClass>(
    objects: &mut Objects,
    template: Obj<T>,
    change: impl FnOnce(&mut Edit<'_, T>),
) -> EditReport {
    let infallible = |edit: &mut Edit<'_, T>| {
        change(edit);
        Ok(())
    };
    template.edit_template(objects, infallible).unwrap()
}

#[track_caller]
pub fn edit_cdo<T: UClass>(
    objects: &mut Objects,
    change: impl FnOnce(&mut Edit<'_, T>),
) -> EditReport {
    let cdo = objects.cdo::<T>();
    edit(objects, cdo, change)
}

pub fn named<T: UClass>(name: &str) -> NewObject<T> {
    NewObject::new().name(name)
}

/// An archetype made from the CDO.
pub fn template<T: UClass>(objects: &mut Objects, name: &str) -> Obj<T> {
    objects.create_template(named(name)).unwrap()
}

pub fn variant<T: IsA<T>>(objects: &mut Objects, base: Obj<T>, name: &str) -> Obj<T> {
    objects.create_template(named(name).template(base)).unwrap()
}

pub fn spawn<T: IsA<T>>(objects: &mut Objects, template: Obj<T>, name: &str) -> Obj<T> {
    objects.create_with(named(name).template(template)).unwrap()
}

pub fn spawn_class<T: UClass>(objects: &mut Objects, class: Class<T>, name: &str) -> Obj<T> {
    objects.create_with(named(name).class(class)).unwrap()
}

/// Adds a subobject to a template, in an edit of its own.
#[track_caller]
pub fn attach<T: UClass>(objects: &mut Objects, outer: Obj<impl UClass>, name: &str) -> Obj<T> {
    let mut added = Obj::null();
    edit(objects, outer, |edit| added = edit.add_subobject(named(name)).unwrap());
    added
}

#[track_caller]
pub fn inner<T: UClass>(objects: &Objects, outer: Obj<impl UClass>, path: &str) -> Obj<T> {
    objects.find_subobject(outer, path).unwrap_or_else(|| panic!("there is no `{path}`"))
}

/// The definition of `data.<name>`, below the native class `T`.
pub fn below<T: IsA<T>>(name: &str) -> ClassDefinition<T> {
    ClassDefinition::new(&format!("data.{name}"), Class::of::<T>())
}

pub fn property<V: Property>(name: &str, default: V) -> PropertyDefinition {
    PropertyDefinition::new(name, default)
}

#[track_caller]
pub fn define<T: UClass>(objects: &mut Objects, definition: ClassDefinition<T>) -> Class<T> {
    objects.define_class(definition, |_| Ok(())).unwrap()
}

#[track_caller]
pub fn redefine<T: UClass>(objects: &mut Objects, definition: ClassDefinition<T>) -> EditReport {
    objects.redefine_class(definition, |_| Ok(())).unwrap()
}

#[track_caller]
pub fn read<V: Clone + 'static>(objects: &Objects, object: Obj<impl UClass>, path: &str) -> V {
    objects.get_property(object, path).unwrap()
}

/// The paths of the object's overrides, with `!` after each that is pinned.
pub fn overrides(objects: &Objects, object: Obj<impl UClass>) -> Vec<String> {
    let all = objects.overrides(object).unwrap().into_iter();
    all.map(|it| it.path + if it.is_pinned { "!" } else { "" }).collect()
}

pub fn sorted_log() -> Vec<String> {
    let mut log = take_log();
    log.sort();
    log
}

/// Values, structure, handles, archetypes and overrides of the trees, for comparing two moments.
pub fn state_of<T: UClass>(objects: &Objects, roots: &[Obj<T>]) -> String {
    let mut text: String = roots.iter().map(|&root| objects.dump(root)).collect();
    let mut pending: Vec<Obj> = roots.iter().filter_map(|root| root.cast(objects)).collect();
    while let Some(object) = pending.pop() {
        let (archetype, own) = (objects.archetype(object), overrides(objects, object));
        text += &format!("{object:?} {archetype:?} {own:?} {:?}\n", objects.former_names(object));
        pending.extend(objects.subobjects(object));
    }
    text
}

/// The dump of a tree without its root's name, for comparing two trees.
pub fn contents(objects: &Objects, root: Obj<impl UClass>) -> String {
    objects.dump(root).replace(&name_of(objects, root), "<root>")
}

/// Asserts that `live` is just what its archetype would give now.
#[track_caller]
pub fn assert_as_new(objects: &mut Objects, live: Obj<impl UClass>) {
    let archetype = objects.archetype(live).unwrap();
    let fresh = spawn(objects, archetype, "FreshCopy");
    assert_eq!(contents(objects, live), contents(objects, fresh));
    fresh.destroy(objects);
}

/// Runs `work` as one step of the history.
pub fn step<R>(objects: &mut Objects, work: impl FnOnce(&mut Objects) -> R) -> R {
    objects.transaction("Step", |objects| Ok::<_, ()>(work(objects))).unwrap()
}

/// Runs `work` as a step, and asserts that undo and redo, with collections in between, lead to just
/// the states before and after it. Leaves the step done.
#[track_caller]
pub fn assert_round_trip<T: UClass>(
    objects: &mut Objects,
    trees: &[Obj<T>],
    work: impl FnOnce(&mut Objects),
) {
    let _roots: Vec<_> = trees.iter().map(|tree| tree.root(objects)).collect();
    let before = state_of(objects, trees);
    step(objects, work);
    let after = state_of(objects, trees);
    assert_ne!(before, after);
    for _ in 0..2 {
        objects.collect_garbage();
        assert!(objects.undo().unwrap().is_some());
        assert_eq!(state_of(objects, trees), before);
        objects.collect_garbage();
        assert!(objects.redo().unwrap().is_some());
        assert_eq!(state_of(objects, trees), after);
    }
}
