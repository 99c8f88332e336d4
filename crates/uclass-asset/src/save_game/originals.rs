//! An *original* is an object that a load has made, and that is still where its file has it. A save
//! game holds only what play has changed in one.

use uclass_core::{Name, Obj, Objects};

use super::Baselines;
use super::baseline::Texts;
use crate::hash::HashMap;
use crate::instances::Instances;
use crate::load::Filed;
use crate::load::Slice;
use crate::unknown::Kept;
use crate::{UnknownData, tree};

/// How many objects are looked at between two looks at the budget.
const BATCH: usize = 256;

/// The originals in one tree.
#[derive(Default)]
pub(crate) struct Originals {
    pub(crate) loads: Vec<Load>,
    all: tree::ObjectMap<Original>,
    /// For each original, the names of the subobjects that it has lost since the load.
    gone: HashMap<Obj, Vec<Name>>,
    /// For each original that has any, the values of earlier saves that were not understood.
    unknown: HashMap<Obj, Kept>,
    /// The load that is being looked through, and the position in its members and then its entries.
    next: (usize, usize),
}

/// One load of a file.
pub(crate) struct Load {
    pub(crate) root: Obj,
    pub(crate) file: String,
    pub(crate) filed: Option<Filed>,
    /// The positions in its baseline of the objects that are not where the file has them.
    pub(crate) displaced: Vec<usize>,
    /// Keeps the texts of the names that are gone.
    _texts: Texts,
}

#[derive(Clone, Copy)]
pub(crate) struct Original {
    /// Its position in `Originals::loads`.
    pub(crate) load: u32,
    /// Its entry in the file, if it has one.
    pub(crate) node: Option<u32>,
}

impl Originals {
    /// It is empty until `step` has said that it is done. References to other files lead into `scope`.
    pub(crate) fn new(objects: &Objects, top: Obj, scope: Obj) -> Originals {
        let loads = Baselines::inside(objects, top).into_iter().map(|(root, baseline)| Load {
            root,
            file: baseline.file.clone(),
            filed: Filed::of(objects, root, &baseline.file, scope),
            displaced: Vec::new(),
            _texts: baseline.texts.clone(),
        });
        Originals { loads: loads.collect(), ..Originals::default() }
    }

    pub(crate) fn step(&mut self, objects: &Objects, slice: &mut Slice) -> bool {
        while self.next.0 < self.loads.len() {
            let (load, start) = self.next;
            let has_more = self.add(objects, load, start).is_some();
            self.next = if has_more { (load, start + BATCH) } else { (load + 1, 0) };
            if slice.is_over_after(BATCH / 8) {
                return false;
            }
        }
        true
    }

    /// Looks at one batch, and gives `None` if that was the load's last.
    fn add(&mut self, objects: &Objects, at: usize, start: usize) -> Option<()> {
        let Load { root, ref file, .. } = self.loads[at];
        let entries = Instances::find(objects, root, file).map_or(&[][..], |found| &found.objects);
        let baseline = Baselines::get(objects, root)?;
        let (members, original) = (&baseline.members, Original { load: at as u32, node: None });
        if start == 0 {
            self.all.insert(objects, root, original);
            self.note_unknown(objects, root, root);
        }
        for position in start..(start + BATCH).min(members.len() + entries.len()) {
            let Some(&(object, outer, name)) = members.get(position) else {
                let (node, object) = entries[position - members.len()];
                if let Some(original) = self.all.get_mut(object) {
                    original.node = Some(node as u32);
                }
                continue;
            };
            let is_in_original = outer == root || self.all.get(outer).is_some();
            match tree::standing(objects, object) {
                Some(standing) if standing.name == name && objects.outer(object) == Some(outer) => {
                    if is_in_original {
                        self.all.insert(objects, object, original);
                        standing.is_outer.then(|| self.note_unknown(objects, root, object));
                    }
                }
                _ => {
                    self.loads[at].displaced.push(position);
                    self.loads[at].filed.iter().for_each(|filed| filed.follow(members[position]));
                    is_in_original.then(|| self.gone.entry(outer).or_default().push(name));
                }
            }
        }
        (start + BATCH < members.len() + entries.len()).then_some(())
    }

    fn note_unknown(&mut self, objects: &Objects, root: Obj, object: Obj) {
        let Some(kept) = UnknownData::kept(objects, object) else { return };
        let from_saves = kept.values.get(Baselines::unknown_count(objects, root, object)..);
        if let Some(values) = from_saves.filter(|values| !values.is_empty()) {
            self.unknown.insert(object, Kept { values: values.to_vec(), ..Kept::default() });
        }
    }

    #[inline]
    pub(crate) fn get(&self, object: Obj) -> Option<Original> {
        self.all.get(object).copied()
    }

    pub(crate) fn gone(&self, outer: Obj) -> &[Name] {
        self.gone.get(&outer).map_or(&[], Vec::as_slice)
    }

    pub(crate) fn unknown(&self, object: Obj) -> Option<&Kept> {
        self.unknown.get(&object)
    }
}
