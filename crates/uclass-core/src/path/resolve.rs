//! Checking a path against a class, once.

use std::borrow::Cow;
use std::fmt;
use std::ops::Range;

use super::AsPath;
use super::parse::{Segment, parse};
use crate::class::Place;
use crate::handle::Slot;
use crate::heap::Heap;
use crate::reflect::{OwnedValue, SequenceKind, Shape, build, child_named};
use crate::{Class, ClassInfo, Error, Kind, Objects, PropertyFlags, PropertyInfo, TypeInfo, Value};

/// A path to a value inside an object, resolved once for a class and its subclasses.
///
/// | Step | Reaches |
/// |---|---|
/// | `health`, `Pawn.health` | a property; the second form one that a subclass hides |
/// | `.ammo`, `.0` | a member of a struct or tuple, or of an enum's present variant |
/// | `[2]` | an element of an array or list |
/// | `[iron]`, `["iron ore"]` | a map's value under a number, bool, text or unit variant |
///
/// A step passes through boxes and through options that are `Some`. It does not follow references.
///
/// ```
/// # use uclass_core::prelude::*;
/// #[derive(Property, Clone, Default)]
/// struct Slot { ammo: u32 }
///
/// #[derive(UClass, Default)]
/// struct Soldier { loadout: [Slot; 3] }
///
/// let mut objects = Objects::new();
/// let soldier = objects.create::<Soldier>();
/// let ammo = objects.resolve_path(Class::of::<Soldier>(), "loadout[2].ammo")?;
/// objects.set_property(soldier, &ammo, 30_u32)?;
/// assert_eq!(objects[soldier].loadout[2].ammo, 30);
/// # Ok::<(), uclass_core::Error>(())
/// ```
#[derive(Clone)]
pub struct PropertyPath {
    text: Box<str>,
    pub(crate) class: Class,
    pub(crate) property: usize,
    /// Each with the length of the text before it, for errors.
    pub(crate) steps: Vec<(Step, usize)>,
    ty: &'static TypeInfo,
    /// The shortcut, if only structs and arrays lie on the way.
    pub(crate) place: Option<Place>,
    /// The units of overriding that it lies in or covers.
    pub(crate) leaves: Range<usize>,
    pub(super) is_transient: bool,
    /// For a data-defined class, the stamp of the definition that the indices belong to.
    stamp: Option<u64>,
}

#[derive(Clone)]
pub(crate) enum Step {
    Member(usize),
    /// The field's index in each variant that has it.
    VariantField(Vec<Option<usize>>),
    /// Also the content of a box or option.
    Item(usize),
    Entry(OwnedValue),
}

impl PropertyPath {
    /// The type of the value that it leads to.
    pub fn ty(&self) -> &'static TypeInfo {
        self.ty
    }

    /// The path as it is for that object: resolved now if it is text, or if its class has been
    /// redefined since.
    #[inline]
    pub(crate) fn for_object<'a>(
        heap: &Heap,
        slot: Slot,
        path: &'a (impl AsPath + ?Sized),
    ) -> Result<Cow<'a, PropertyPath>, Error> {
        let is_current =
            |stamp| heap.class_info(slot).lineage.iter().any(|base| base.stamp == stamp);
        let text = match path.resolved_or_text() {
            Ok(resolved) if resolved.stamp.is_none_or(is_current) => {
                return Ok(Cow::Borrowed(resolved));
            }
            Ok(outdated) => {
                outdated.check_class(heap.class_info(slot)).map(|()| outdated.text())?
            }
            Err(text) => text,
        };
        PropertyPath::resolve(heap, heap.class_info(slot), text).map(Cow::Owned)
    }

    pub(crate) fn check_class(&self, class: &ClassInfo) -> Result<(), Error> {
        if class.is_a(self.class) { Ok(()) } else { Err(class.mismatch(self.class)) }
    }

    /// The place, if it is the same whatever is redefined.
    #[inline]
    pub(super) fn lasting_place(&self) -> Option<&Place> {
        self.place.as_ref().filter(|_| self.stamp.is_none())
    }

    pub(crate) fn text(&self) -> &str {
        &self.text
    }
}

impl fmt::Display for PropertyPath {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&self.text)
    }
}

impl fmt::Debug for PropertyPath {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "PropertyPath({}: {})", self.class, self.text)
    }
}

impl Objects {
    /// Resolves `path` for `class` and its subclasses, so that using it costs no parsing or search.
    ///
    /// # Errors
    /// If the class is null or unknown, or the path is malformed or does not fit the class's types.
    pub fn resolve_path(&mut self, class: Class, path: &str) -> Result<PropertyPath, Error> {
        let id = self.store.heap.register(class)?;
        PropertyPath::resolve(&self.store.heap, &self.store.heap.classes[id], path)
    }
}

impl PropertyPath {
    fn resolve(heap: &Heap, class: &ClassInfo, text: &str) -> Result<PropertyPath, Error> {
        let invalid = |reason| Error::InvalidPath { path: text.into(), reason };
        let segments = parse(text).map_err(invalid)?;
        let name_end = match &segments[..] {
            [(Segment::Name(first), _), (Segment::Name(_), end), ..]
                if class.find_property(first).is_none() && class.base_named(first).is_some() =>
            {
                *end
            }
            _ => segments[0].1,
        };
        let name = &text[..name_end];
        let property = class.find_property(name).ok_or_else(|| class.unknown_property(name))?;

        let mut path = PropertyPath::of_property(class, property, text);
        let mut before = name_end;
        for (segment, end) in segments.iter().filter(|(_, end)| *end > name_end) {
            while let Shape::Sequence {
                kind: SequenceKind::Boxed | SequenceKind::Option,
                item,
                ..
            } = path.ty.shape
            {
                path.push(Step::Item(0), item(), before);
            }
            let (step, ty) = PropertyPath::step(heap, path.ty, segment, &invalid)?;
            path.push(step, ty, before);
            before = *end;
        }
        let members = path.steps.iter().map_while(|(step, _)| match step {
            Step::Member(index) => Some(*index),
            _ => None,
        });
        path.leaves = class.leaves.under(property, &members.collect::<Vec<_>>());
        Ok(path)
    }

    /// The step that `segment` takes from a value of type `ty`, and the type that it leads to.
    fn step(
        heap: &Heap,
        ty: &'static TypeInfo,
        segment: &Segment<'_>,
        invalid: &dyn Fn(String) -> Error,
    ) -> Result<(Step, &'static TypeInfo), Error> {
        let unknown = |name: &str, nearest: Option<&str>| Error::UnknownProperty {
            owner: ty.name(),
            name: name.into(),
            nearest: nearest.map(Into::into),
        };
        let find = |fields: &'static [PropertyInfo], name| {
            child_named(fields, name, |field| (field.name(), field.aliases()))
        };
        match (ty.shape, segment) {
            (Shape::Struct { fields, .. }, Segment::Name(name)) => {
                let index = find(fields, name).map_err(|nearest| unknown(name, nearest))?;
                Ok((Step::Member(index), fields[index].ty()))
            }
            (Shape::Enum { variants, .. }, Segment::Name(name)) => {
                let found: Vec<_> = variants.iter().map(|one| find(one.fields(), name)).collect();
                let fields = variants.iter().map(|variant| variant.fields()).zip(&found);
                let mut types = fields.filter_map(|(fields, at)| Some(fields[at.ok()?].ty()));
                let nearest = || found.iter().find_map(|missing| missing.err()?);
                let first = types.next().ok_or_else(|| unknown(name, nearest()))?;
                if types.any(|other| other.id != first.id) {
                    let reason = format!("the variants of `{ty:?}` give `{name}` different types");
                    return Err(invalid(reason));
                }
                Ok((Step::VariantField(found.iter().map(|at| at.ok()).collect()), first))
            }
            (Shape::Sequence { kind, item, .. }, Segment::Key(key)) => {
                let index = key.parse().map_err(|_| invalid(format!("`{key}` is not an index")))?;
                match kind {
                    SequenceKind::Array(len) if index >= len => {
                        Err(invalid(format!("index {index} is outside an array of {len}")))
                    }
                    _ => Ok((Step::Item(index), item())),
                }
            }
            (Shape::Keyed { key: key_type, value: Some(value), .. }, Segment::Key(key)) => {
                let unfit = || invalid(format!("`{key}` is not a `{:?}`", key_type()));
                let key = key_value(key_type(), key).ok_or_else(unfit)?;
                let key = build(key_type(), &key, heap).map_err(|misfit| invalid(misfit.reason))?;
                Ok((Step::Entry(key), value()))
            }
            (Shape::Handle { .. }, Segment::Name(name)) => Err(invalid(format!(
                "a path does not follow references; get the `{ty:?}`, and then its `{name}`"
            ))),
            (_, Segment::Name(name)) => Err(invalid(format!("`{ty:?}` has no member `{name}`"))),
            (_, Segment::Key(_)) => Err(invalid(format!("`{ty:?}` cannot be indexed"))),
        }
    }
    /// The path to a property, and from there through those members of structs.
    pub(crate) fn of_member(class: &ClassInfo, property: usize, members: &[usize]) -> PropertyPath {
        let mut text = class.property_name(property);
        let mut path = PropertyPath::of_property(class, property, "");
        for &member in members {
            let Shape::Struct { fields, .. } = path.ty.shape else {
                unreachable!("it has members")
            };
            path.push(Step::Member(member), fields[member].ty(), text.len());
            text = format!("{text}.{}", fields[member].name());
        }
        PropertyPath { text: text.into(), leaves: class.leaves.under(property, members), ..path }
    }

    /// Its leaves are for the caller to set.
    fn of_property(class: &ClassInfo, property: usize, text: &str) -> PropertyPath {
        PropertyPath {
            text: text.into(),
            class: class.class(),
            property,
            steps: Vec::new(),
            ty: class.properties[property].ty(),
            place: (property < class.native.layout.properties().len())
                .then(|| Place::property(class.native, property)),
            leaves: 0..0,
            is_transient: class.properties[property].flags().contains(PropertyFlags::TRANSIENT),
            stamp: class.lineage.last().filter(|_| !class.is_native()).map(|own| own.stamp),
        }
    }

    fn push(&mut self, step: Step, ty: &'static TypeInfo, before: usize) {
        self.place = match step {
            Step::Member(at) | Step::Item(at) => self.place.and_then(|place| place.part(at)),
            Step::VariantField(_) | Step::Entry(_) => None,
        };
        self.steps.push((step, before));
        self.ty = ty;
    }
}

fn key_value(ty: &TypeInfo, text: &str) -> Option<Value> {
    Some(match ty.kind() {
        Kind::Bool => Value::Bool(text.parse().ok()?),
        Kind::Int { .. } => Value::Int(text.parse().ok()?),
        Kind::Enum(_) => Value::Variant(text.into(), Vec::new()),
        _ => Value::Text(text.into()),
    })
}
