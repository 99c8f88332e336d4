//! Reading and replacing what `Event::bind` has bound on an object, which no file holds as a value.

use super::bindings::{Binding, RuntimeBindings};
use super::event::fitting;
use crate::extend::WeakValue;
use crate::hash::SeededSet;
use crate::reflect::{Content, OwnedValue, Shape, ValueMut, View, build, child_named};
use crate::{
    ClassInfo, Name, Obj, Objects, Property, PropertyFlags, PropertyInfo, TypeInfo, UClass, Value,
};

/// The bindings that [`Event::bind`](crate::Event::bind) has made on one object, in a form that a
/// save game can hold.
///
/// ```
/// # use uclass_core::prelude::*;
/// #[derive(UClass, Default)]
/// struct Bell { rung: Event }
///
/// #[umethods]
/// impl Bell {
///     #[ufunction]
///     fn echo(_this: &mut This<Self>) {}
/// }
///
/// let mut objects = Objects::new();
/// let [bell, twin] = [(); 2].map(|()| objects.create::<Bell>());
/// Event::bind(&mut objects, bell, |bell| &mut bell.rung, bell, "echo")?;
///
/// let bindings = objects.bindings(bell);
/// objects.set_bindings(twin, &bindings, |_| false);
/// assert!(objects[twin].rung.contains(bell, "echo"));
/// # Ok::<(), uclass_core::Error>(())
/// ```
// The names of the fields and variants in this file are in saved games.
#[derive(Property, Clone, Debug, Default, PartialEq)]
pub struct Bindings {
    events: Vec<BoundEvent>,
}

#[derive(Property, Clone, Debug, Default, PartialEq)]
struct BoundEvent {
    property: Name,
    /// From the property to the event.
    steps: Vec<Step>,
    bindings: Vec<Binding>,
}

#[derive(Property, Clone, Debug, PartialEq)]
enum Step {
    Field(Name),
    Item(usize),
    Key(WeakValue),
}

impl Bindings {
    /// Whether nothing is bound.
    pub fn is_empty(&self) -> bool {
        self.events.is_empty()
    }
}

impl Objects {
    /// The run-time bindings of the object's events, at any depth of its properties.
    ///
    /// It leaves out `transient` properties, and targets that are gone and not
    /// [awaited](Objects::is_awaited).
    #[inline]
    pub fn bindings(&self, object: Obj<impl UClass>) -> Bindings {
        match self.class_info_of(object) {
            Some(class) if class.event_mask != 0 => self
                .find_bindings(class, |at| Some(self.store.heap.property(object.raw.slot(), at))),
            _ => Bindings::default(),
        }
    }

    /// Replaces what [`bindings`](Self::bindings) gives. Present bindings whose target `keep`
    /// accepts stay, after the given ones. The object is only written if something differs.
    ///
    /// It returns a message for each binding that is left out, because the object has no such event
    /// or the event cannot call that function.
    pub fn set_bindings(
        &mut self,
        object: Obj<impl UClass>,
        bindings: &Bindings,
        keep: impl Fn(Obj) -> bool,
    ) -> Vec<String> {
        let present = self.bindings(object);
        if present == *bindings {
            return Vec::new();
        }
        self.replace_bindings(Obj::from_raw(object.raw), &present, bindings, &keep)
    }

    /// The bindings in an object of `class`, whose properties `value` gives by their positions.
    pub(crate) fn find_bindings<'a>(
        &self,
        class: &ClassInfo,
        value: impl Fn(usize) -> Option<View<'a>>,
    ) -> Bindings {
        let mut events = Vec::new();
        let is_in_mask = |at: &usize| class.event_mask & mask_bit(*at) != 0;
        let indices = (0..class.properties.len()).filter(is_in_mask);
        for index in indices.filter(|&at| may_hold_events(&class.properties[at])) {
            let Some(value) = value(index) else { continue };
            for_each_bound(value, &mut Vec::new(), &mut |trail, all| {
                let mut seen = SeededSet::default();
                let counts =
                    |binding: &Binding| binding.may_be_called(self) && seen.insert(*binding);
                let bindings: Vec<_> = all.iter().copied().filter(counts).collect();
                if !bindings.is_empty() {
                    let property = Name::new(&class.property_name(index));
                    let steps = trail.iter().map(Turn::to_step).collect();
                    events.push(BoundEvent { property, steps, bindings });
                }
            });
        }
        Bindings { events }
    }

    fn replace_bindings(
        &mut self,
        object: Obj,
        present: &Bindings,
        wanted: &Bindings,
        keep: &dyn Fn(Obj) -> bool,
    ) -> Vec<String> {
        let Ok(slot) = self.store.heap.instance_slot(object) else { return Vec::new() };
        let (mut messages, mut writes) = (Vec::new(), Vec::new());
        let mut report = |event: &BoundEvent, reason: &str| {
            let (path, property) = (self.store.heap.path(slot), event.property);
            messages.push(format!("a binding in `{property}` of `{path}` is dropped: {reason}"));
        };
        // Each write puts its bindings before those that an earlier one has left in the event.
        for event in &present.events {
            let is_kept = |binding: &Binding| binding.target.upgrade(self).is_some_and(keep);
            let kept = event.bindings.iter().copied().filter(is_kept).collect();
            writes.extend(self.locate(object, event).map(|place| (place, kept, true)));
        }
        for event in &wanted.events {
            let Some(place) = self.locate(object, event) else {
                report(event, "the event is not there any more");
                continue;
            };
            let mut bindings = event.bindings.clone();
            bindings.retain(|binding| match binding.target.upgrade(self) {
                None => self.is_awaited(binding.target),
                Some(target) => {
                    let class = self.store.heap.class_info(target.raw.slot());
                    let fit =
                        fitting(place.arguments, class.find_function(&binding.function.text()));
                    fit.inspect_err(|error| report(event, &error.to_string())).is_ok()
                }
            });
            writes.push((place, bindings, false));
        }
        self.store.before_write(slot);
        for (place, mut bindings, clears) in writes {
            let property = self.store.heap.property_mut(slot, place.property);
            let Some(list) = place.follow(property) else { continue };
            if !clears {
                let given: SeededSet<_> = bindings.iter().copied().collect();
                bindings.extend(list.0.iter().filter(|kept| !given.contains(kept)));
            }
            *list = RuntimeBindings::new(bindings);
        }
        messages
    }

    fn locate(&self, object: Obj, event: &BoundEvent) -> Option<EventPlace> {
        let (heap, class) = (&self.store.heap, self.class_info_of(object)?);
        let property = class.find_property(&event.property.text())?;
        let (mut value, mut way) = (heap.property(object.raw.slot(), property), Vec::new());
        for step in &event.steps {
            value = match (step, value.ty().shape) {
                (Step::Field(name), Shape::Struct { .. } | Shape::Enum { .. }) => {
                    let at = child_named(value.fields(), &name.text(), |field| {
                        (field.name(), field.aliases())
                    });
                    let at = at.ok()?;
                    way.push(Part::Field(at));
                    value.field(at)
                }
                (&Step::Item(at), Shape::Sequence { .. }) => {
                    way.push(Part::Item(at));
                    value.item(at)?
                }
                (Step::Key(key), Shape::Keyed { key: key_type, ops, .. }) => {
                    let key = key.to_value_with(&|target| Obj::from_raw(target.raw));
                    // A key that holds a stale handle cannot be built, only found.
                    let key = build(key_type(), &key, heap).ok().or_else(|| {
                        let mut found = None;
                        ops.for_each(value, &mut |other, _| {
                            if Value::of(other) == key {
                                found = Some(other.to_owned_value());
                            }
                        });
                        found
                    })?;
                    let mapped = ops.get(value, key.view())?;
                    way.push(Part::Key(key));
                    mapped
                }
                _ => return None,
            };
        }
        Some(EventPlace { property, way, arguments: value.ty().event_arguments()? })
    }
}

/// Where an event is in an object as that is now.
struct EventPlace {
    property: usize,
    way: Vec<Part>,
    arguments: &'static TypeInfo,
}

enum Part {
    Field(usize),
    Item(usize),
    Key(OwnedValue),
}

impl EventPlace {
    fn follow<'a>(&self, property: ValueMut<'a>) -> Option<&'a mut RuntimeBindings> {
        let event =
            self.way.iter().try_fold(property, |value, part| match (part, value.ty().shape) {
                (&Part::Field(at), _) => Some(value.field(at)),
                (&Part::Item(at), _) => value.item(at),
                (Part::Key(key), Shape::Keyed { ops, .. }) => ops.get_mut(value, key.view()),
                (Part::Key(_), _) => None,
            })?;
        event.member(IN_PLAY).downcast()
    }
}

/// The position of an event's run-time bindings among its members.
const IN_PLAY: usize = 1;

/// A [`Step`] that borrows, so that passing an event with no bindings makes no names and no keys.
enum Turn<'a> {
    Field(&'static PropertyInfo),
    Item(usize),
    Key(View<'a>),
}

impl Turn<'_> {
    fn to_step(&self) -> Step {
        match *self {
            Turn::Field(field) => Step::Field(Name::new(field.name())),
            Turn::Item(at) => Step::Item(at),
            Turn::Key(key) => Step::Key(WeakValue::new(&Value::of(key))),
        }
    }
}

/// Calls `visit` for each event in `value` that has run-time bindings, with the way to it.
fn for_each_bound<'a>(
    value: View<'a>,
    trail: &mut Vec<Turn<'a>>,
    visit: &mut dyn FnMut(&[Turn<'a>], &[Binding]),
) {
    if value.ty().event_arguments().is_some() {
        let bound = value.member(IN_PLAY).downcast::<RuntimeBindings>();
        return bound
            .filter(|bound| !bound.0.is_empty())
            .map_or((), |bound| visit(trail, &bound.0));
    }
    let mut descend = |turn, part| {
        trail.push(turn);
        for_each_bound(part, trail, visit);
        trail.pop();
    };
    match value.ty().shape {
        Shape::Struct { .. } | Shape::Enum { .. } => {
            for (at, field) in value.fields().iter().enumerate() {
                if may_hold_events(field) {
                    descend(Turn::Field(field), value.field(at));
                }
            }
        }
        Shape::Sequence { .. } => {
            let items = value.item_runs(0, usize::MAX).flat_map(|run| run.iter());
            items.enumerate().for_each(|(at, item)| descend(Turn::Item(at), item));
        }
        Shape::Keyed { .. } => {
            if let Content::Map(entries) = value.read() {
                entries.sorted().for_each(|(key, mapped)| descend(Turn::Key(key), mapped));
            }
        }
        _ => {}
    }
}

fn may_hold_events(property: &PropertyInfo) -> bool {
    !property.flags().contains(PropertyFlags::TRANSIENT)
        && property.ty().contains(&|part| part.is::<RuntimeBindings>())
}

/// The bits of the properties that can hold events. Past 64 properties, several share a bit.
pub(crate) fn event_mask(properties: &[PropertyInfo]) -> u64 {
    let with_events = (0..properties.len()).filter(|&at| may_hold_events(&properties[at]));
    with_events.fold(0, |mask, at| mask | mask_bit(at))
}

fn mask_bit(property: usize) -> u64 {
    1 << (property % 64)
}
