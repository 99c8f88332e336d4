//! What a file says and the program does not understand, kept so that a save writes it back.

mod inheritance;
mod pairings;

use std::collections::BTreeMap;
use std::mem::take;
use std::sync::LazyLock;

use uclass_core::extend::retype;
use uclass_core::{Class, Context, Error, Name, Obj, Objects, Property, UClass};

pub(crate) use inheritance::{
    Bases, PartlyKnownTemplates, base, has_bases, note_given, note_restored, release,
};
pub(crate) use pairings::Pairings;

use crate::builder::{Builder, UnknownDataSupervisor};
use crate::tree;
use crate::{Data, ObjectEntry, Reference};

static HOLDER: LazyLock<Name> = LazyLock::new(|| Name::new("(unknown)"));

/// A subobject in which its outer keeps what its file said and the program did not understand.
///
/// As a subobject it follows its outer through duplication and undo, and its references follow their
/// targets through renames. Saving writes its content back into its outer's entry. Destroy it to drop
/// that content.
#[derive(UClass, Debug, Default)]
#[uclass(package = "uclass", supervisor = UnknownDataSupervisor)]
pub struct UnknownData {
    /// If the outer is a placeholder, the class that it stands for. It is empty if the file names none.
    #[uproperty(read_only)]
    class: Option<String>,
    /// What the outer's own entry said. In a box, so that it is overridden whole.
    #[uproperty(read_only)]
    kept: Box<Kept>,
}

#[derive(Property, Clone, Debug, Default, PartialEq)]
pub(crate) struct Kept {
    /// The outer was made for this entry, in place of the class or subobject that that names.
    pub(crate) is_stand_in: bool,
    pub(crate) stand_in: Option<String>,
    /// The template that the store's role does not need.
    pub(crate) template: Obj,
    /// The template that an editor has had to do without. Its file is from the source's root.
    pub(crate) missing_template: Option<Reference>,
    /// For a stand-in, the identity of the file that had its entry.
    pub(crate) file: String,
    pub(crate) from: Option<String>,
    pub(crate) removed: Vec<String>,
    pub(crate) order: Vec<String>,
    pub(crate) versions: BTreeMap<String, u32>,
    pub(crate) values: Vec<KeptValue>,
    pub(crate) origins: Vec<Origin>,
}

/// Says of a leaf without a kept value that it does not have the unknown parts of its archetype's.
#[derive(Property, Clone, Debug, Default, PartialEq)]
pub(crate) struct Origin {
    pub(crate) leaf: String,
    /// What it has instead: those that its archetype's had when the leaf was made from that.
    pub(crate) base: Option<KeptValue>,
}

#[derive(Property, Clone, Debug, Default, PartialEq)]
pub(crate) struct KeptValue {
    /// The property and the struct members that lead to it.
    pub(crate) path: Vec<String>,
    pub(crate) written: AnchoredData,
    /// For a value that was understood in part.
    pub(crate) understood: Option<Understood>,
}

#[derive(Property, Clone, Debug, Default, PartialEq)]
pub(crate) struct Understood {
    /// What the load made of it. While the property still has that value, `written` stands for it.
    pub(crate) loaded: AnchoredData,
    /// What was written and what was loaded, in one shape, to merge another value with.
    pub(crate) aligned: [AnchoredData; 2],
}

impl KeptValue {
    /// Its path as a property's is written.
    pub(crate) fn place(&self) -> String {
        self.path.join(".")
    }
}

impl Kept {
    /// Takes over what differs between `old` and `new`, which its file has said, path by path.
    pub(crate) fn follow(&mut self, old: &Kept, new: Kept) {
        let (before, after) = (old.by_place(), new.by_place());
        let is_changed = |place: &str| before.get(place) != after.get(place);
        let (mut values, mut origins) = (take(&mut self.values), take(&mut self.origins));
        values.retain(|value| !is_changed(&value.place()));
        values.extend(new.values.iter().filter(|value| is_changed(&value.place())).cloned());
        origins.retain(|origin| !is_changed(&origin.leaf));
        origins.extend(new.origins.iter().filter(|origin| is_changed(&origin.leaf)).cloned());
        *self = Kept { values, origins, ..new };
    }

    /// `None` stands for an origin.
    fn by_place(&self) -> BTreeMap<String, Option<&KeptValue>> {
        let origins = self.origins.iter().map(|origin| (origin.leaf.clone(), None));
        origins.chain(self.values.iter().map(|value| (value.place(), Some(value)))).collect()
    }
}

/// Starts the `file` of a mark. No path has it.
const MARK: char = '\0';

/// A reference that stands for this very object, for data that is compared before it is spelt.
pub(crate) fn mark(target: Obj) -> Reference {
    Reference::in_file(format!("{MARK}{:016x}", target.to_bits()), "")
}

/// The object that a [`mark`] stands for.
pub(crate) fn marked(reference: &Reference) -> Option<Obj> {
    let bits = reference.file.as_ref()?.strip_prefix(MARK)?;
    u64::from_str_radix(bits, 16).ok().map(Obj::from_bits)
}

/// Data whose references are tied to objects.
#[derive(Property, Clone, Debug, PartialEq)]
pub(crate) struct AnchoredData {
    pub(crate) data: Data,
    /// For each reference in turn, its target, or else the nearest object on the way there. The path
    /// in `data` goes on from that. With `None` the reference is as written.
    pub(crate) anchors: Vec<Option<Obj>>,
}

impl Default for AnchoredData {
    fn default() -> Self {
        AnchoredData { data: Data::None, anchors: Vec::new() }
    }
}

impl AnchoredData {
    pub(crate) fn from_marked(mut data: Data) -> AnchoredData {
        let mut anchors = Vec::new();
        data.for_each_reference(&mut |reference| {
            anchors.push(marked(reference));
            reference.file.take_if(|file| file.starts_with(MARK));
        });
        AnchoredData { data, anchors }
    }

    /// The data with a [`mark`] for each anchor.
    pub(crate) fn marked(&self) -> Data {
        let (mut data, mut anchors) = (self.data.clone(), self.anchors.iter());
        data.for_each_reference(&mut |reference| {
            if let Some(&Some(anchor)) = anchors.next() {
                reference.file = mark(anchor).file;
            }
        });
        data
    }

    fn with_paths(&self, objects: &Objects) -> Data {
        let (mut data, mut anchors) = (self.data.clone(), self.anchors.iter());
        data.for_each_reference(&mut |reference| {
            if let Some(&Some(anchor)) = anchors.next() {
                *reference = Reference::new(match (objects.path(anchor), &*reference.path) {
                    (None, _) => String::new(),
                    (Some(start), "") => start,
                    (Some(start), rest) => format!("{start}/{rest}"),
                });
            }
        });
        data
    }
}

impl UnknownData {
    /// The object's holder of unknown data, if it has one.
    pub fn of(cx: &(impl Context + ?Sized), object: Obj<impl UClass>) -> Option<Obj<UnknownData>> {
        let objects = cx.objects();
        let namesake = objects.subobject_named(object, *HOLDER)?;
        namesake
            .cast(objects)
            .or_else(|| objects.subobjects(object).find_map(|it| it.cast(objects)))
    }

    /// If the outer is a placeholder, the class that it stands for, which is empty for a subobject
    /// whose class the file does not name.
    pub fn placeholder_for(&self) -> Option<&str> {
        self.class.as_deref()
    }

    /// The values that were not understood, each with its property and members joined by `.`.
    ///
    /// A reference to a loaded object holds its present [path in the store](Objects::path), which is
    /// empty once it is gone. Any other is as the file wrote it.
    pub fn values(&self, cx: &(impl Context + ?Sized)) -> impl Iterator<Item = (String, Data)> {
        self.kept.values.iter().map(|kept| (kept.place(), kept.written.with_paths(cx.objects())))
    }

    pub(crate) fn lacks_template(&self) -> bool {
        self.kept.missing_template.is_some()
    }

    /// False if the store has never had any, which spares a search of each object.
    pub(crate) fn may_exist(objects: &Objects) -> bool {
        let cdo = format!("Default__{}", Class::<UnknownData>::of::<UnknownData>());
        objects.find::<UnknownData>(&cdo).is_some()
    }

    pub(crate) fn is_placeholder(objects: &Objects, object: Obj) -> bool {
        UnknownData::of(objects, object).is_some_and(|holder| objects[holder].class.is_some())
    }

    /// What the holder has from its outer's own entry, and not from an archetype's.
    pub(crate) fn own(objects: &Objects, holder: Obj<UnknownData>) -> Option<&Kept> {
        let is_own = !tree::is_inherited(objects, holder.upcast())
            || objects.pinned_leaves(holder).is_some_and(|pins| !pins.is_empty());
        is_own.then(|| &*objects[holder].kept)
    }

    /// What the object's own entry said and the program did not understand.
    pub(crate) fn kept(objects: &Objects, object: Obj) -> Option<&Kept> {
        UnknownData::own(objects, UnknownData::of(objects, object)?)
    }

    /// Changes what `object` keeps, and returns the holder of that.
    pub(crate) fn keep(
        builder: &mut Builder<'_>,
        object: Obj,
        change: impl FnOnce(&mut Kept),
    ) -> Result<Obj, Error> {
        let holder = UnknownData::of(builder.objects(), object)
            .map_or_else(|| UnknownData::add(builder, object), Ok)?;
        let mut kept = UnknownData::own(builder.objects(), holder).cloned().unwrap_or_default();
        change(&mut kept);
        builder.set_property(holder.upcast(), "kept", Box::new(kept)).map(|()| holder.upcast())
    }

    /// Makes `object` the placeholder for an entry with that class, excluded template, file and details.
    pub(crate) fn mark_placeholder(
        builder: &mut Builder<'_>,
        object: Obj,
        class: &str,
        template: Obj,
        (file, details): (&str, &ObjectEntry),
    ) -> Result<(), Error> {
        let holder = UnknownData::keep(builder, object, |kept| {
            (kept.is_stand_in, kept.template) = (true, template);
            kept.file = file.into();
            kept.stand_in.clone_from(&details.stand_in);
            kept.from.clone_from(&details.from);
            kept.versions.clone_from(&details.versions);
        })?;
        builder.set_property(holder, "class", Some(class.to_owned()))
    }

    fn add(builder: &mut Builder<'_>, outer: Obj) -> Result<Obj<UnknownData>, Error> {
        let cdo = builder.cdo(Class::of::<UnknownData>())?;
        let mut names = [*HOLDER].into_iter().chain((0..).map(|number| HOLDER.with_number(number)));
        let name = names.find(|&name| builder.objects().subobject_named(outer, name).is_none());
        builder.add_to_any(outer, name.unwrap_or(*HOLDER), cdo).map(retype)
    }
}
