//! The text of a save, with the comments that its objects have had in any text.
//!
//! An entry that stays in its file keeps them through `renames`. One that is new to the file gets them
//! from a *donor*: the text of the file that it has come from, or the one that it was deleted from.

use std::collections::BTreeMap;
use std::sync::Arc;

use uclass_core::extend::Resource;
use uclass_core::{Obj, Objects};

use super::renames::{Finder, Places};
use super::storing::{SameClass, text_over};
use crate::hash::{HashMap, HashSet};
use crate::paths::Format;
use crate::registry::{Record, Registry};
use crate::{CoreRedirects, Document, FileError, text, tree};

/// An object's entry in a donor.
#[derive(Clone)]
struct Donation {
    text: Arc<str>,
    path: String,
}

/// The objects whose entries a save has taken out of a text with comments, while they can come back.
#[derive(Default)]
struct Departed(HashMap<Obj, Donation>);

impl Resource for Departed {}

/// What the store is to remember of a text once that has been written.
pub(super) struct Notes {
    places: Places,
    departed: Vec<(Obj, Donation)>,
}

impl Notes {
    pub(super) fn remember(self, objects: &mut Objects, record: &Record) {
        let Departed(mut all) = std::mem::take(objects.resource_mut());
        all.extend(self.departed);
        all.retain(|&object, _| !objects.is_gone_for_good(object));
        if !all.is_empty() {
            self.places.0.values().for_each(|object| _ = all.remove(object));
        }
        *objects.resource_mut() = Departed(all);
        self.places.remember(objects, record);
    }
}

/// The text that says `new`, for the file at `path` that holds `old` now.
pub(super) fn text(
    objects: &Objects,
    record: &Record,
    (path, old): (&str, &[u8]),
    new: &Document,
    redirects: &CoreRedirects,
    same_class: SameClass<'_>,
) -> Result<(String, Notes), FileError> {
    // A tree that is saved under a new name starts from the text that it has under the old one.
    let home = Registry::of(objects).home(record.root).filter(|_| old.trim_ascii().is_empty());
    let lent = home.and_then(|home| Some((home, commented_text(objects, home)?)));
    let lent = lent.filter(|(_, lent)| text::parse(path, lent).is_ok());
    let (lender, old) = lent.as_ref().map_or((record, old), |(home, lent)| (home, lent.as_bytes()));

    let finder = Finder::new(objects, record, redirects, new);
    let (before, mut left) = (Places::of(objects, lender), Vec::new());
    let mut find_renames = |old: &Document| {
        let renames;
        (renames, left) = finder.renames(old, &before);
        renames
    };
    let text = text_over(path, old, new, &mut find_renames, same_class)?;
    let places = finder.into_places();
    let text = with_donations(text, &places, &donations(objects, lender, &before, &places));

    let donor = (!left.is_empty()).then(|| with_comments(path, old)).flatten();
    let donate = |(object, path)| Some((object, Donation { text: donor.clone()?, path }));
    Ok((text, Notes { places, departed: left.into_iter().filter_map(donate).collect() }))
}

fn commented_text(objects: &Objects, record: &Record) -> Option<Arc<str>> {
    let path = Format::Text.twin_of(&record.path);
    with_comments(&path, &Registry::of(objects).source.read(&path).ok()?)
}

/// The decoded text, if it may have a comment.
fn with_comments(path: &str, content: &[u8]) -> Option<Arc<str>> {
    content.contains(&b'#').then(|| text::decode(path, content).ok()).flatten().map(Arc::from)
}

/// The donations for the objects that have a place `now`, and had none `before`.
fn donations(
    objects: &Objects,
    record: &Record,
    before: &Places,
    now: &Places,
) -> HashMap<Obj, Donation> {
    let departed = objects.resource::<Departed>().map(|departed| &departed.0);
    let has_moves = !record.roots.contains(&(record.root, tree::relocations(objects)));
    if !has_moves && departed.is_none_or(HashMap::is_empty) {
        return HashMap::default();
    }
    let mut newcomers = HashSet::from_iter(now.0.values().copied());
    before.0.values().for_each(|object| _ = newcomers.remove(object));
    let earlier = |object: &Obj| Some((*object, departed?.get(object)?.clone()));
    let mut found = HashMap::from_iter(newcomers.iter().filter_map(earlier));
    let others = Registry::of(objects).records().filter(|other| other.path != record.path);
    for other in others.filter(|_| has_moves && !newcomers.is_empty()) {
        let places = Places::of(objects, other);
        let mut from_there = places.0.iter().filter(|(_, it)| newcomers.contains(*it)).peekable();
        if let Some(text) = from_there.peek().and_then(|_| commented_text(objects, other)) {
            let donation = |path: &String| Donation { text: Arc::clone(&text), path: path.clone() };
            found.extend(from_there.map(|(path, &object)| (object, donation(path))));
        }
    }
    found
}

fn with_donations(text: String, places: &Places, donations: &HashMap<Obj, Donation>) -> String {
    if donations.is_empty() {
        return text;
    }
    let at = |path: &str| donations.get(places.0.get(path)?);
    let mut by_donor = HashMap::<_, (&str, BTreeMap<_, _>)>::default();
    for (path, donation) in places.0.keys().filter_map(|path| Some((path, at(path)?))) {
        // An entry brings the comments of those that it has had inside it under the same names.
        let comes_with_outer = path.rsplit_once('/').is_some_and(|(outer, name)| {
            at(outer).is_some_and(|outer| donation.path == format!("{}/{name}", outer.path))
        });
        if !comes_with_outer {
            let donor = by_donor.entry(donation.text.as_ptr());
            let (_, entries) = donor.or_insert_with(|| (&donation.text, BTreeMap::new()));
            entries.insert(path, [keys(&donation.path), keys(path)]);
        }
    }
    // Inner entries come last, since one that has comments inside it gets no more.
    let mut donors = Vec::from_iter(by_donor.into_values());
    donors.sort_by(|(_, a), (_, b)| a.keys().cmp(b.keys()));
    donors.into_iter().fold(text, |text, (donor, entries)| {
        text::carry_comments(donor, &text, &Vec::from_iter(entries.into_values())).unwrap_or(text)
    })
}

/// `/objects/Tent/Pole` as `objects`, `Tent`, `subobjects`, `Pole`.
fn keys(path: &str) -> Vec<String> {
    let mut keys = Vec::new();
    for name in path.split('/').skip(1) {
        keys.extend((keys.len() >= 2).then(|| "subobjects".into()));
        keys.push(name.into());
    }
    keys
}
