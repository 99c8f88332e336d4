//! Following the levels of the server's world as they come and go.

use std::collections::BTreeMap;
use std::path::Path;

use uclass_actor::prelude::*;
use uclass_asset::tools::{Checksum, stored_files};
use uclass_asset::{FileError, FileExt, engine};
use uclass_core::{Obj, Objects};

use super::replica::Work;
use super::scene::Scene;
use crate::directory::{Directory, NetId, name_of};
use crate::level_files;
use crate::messages::LevelSource;
use crate::state::{Node, Survey};

/// One stay of a level in the world. If it comes back, that is another.
pub(super) struct OpenLevel {
    pub(super) id: NetId,
    level: Obj<Level>,
    pub(super) source: LevelSource,
    /// The names of the replicated actors that its file has and it has lost.
    pub(super) gone: Vec<String>,
    /// Of its file, when that was last read.
    content: Option<Checksum>,
}

/// An actor of a level's file.
struct Filed {
    /// The stamp of its class.
    class: u64,
    /// Its tree, if it is replicated.
    tree: Option<Node>,
    location: [f32; 3],
}

impl Scene {
    pub(super) fn follow_levels(&mut self, objects: &mut Objects) {
        let present: Vec<_> = self.directory.world.levels(objects).collect();
        if present.iter().eq(self.levels.iter().map(|open| &open.level)) {
            return;
        }
        let has_travelled = self.levels.first().map(|open| &open.level) != present.first();
        let closed =
            self.levels.extract_if(.., |open| has_travelled || !present.contains(&open.level));
        closed.collect::<Vec<_>>().into_iter().for_each(|open| self.close_level(open));
        for &level in &present {
            if self.directory.level_id(level.upcast()).is_none() {
                self.open_level(objects, level);
            }
        }
        self.levels.sort_by_key(|open| present.iter().position(|&level| level == open.level));
    }

    fn close_level(&mut self, OpenLevel { id, level, .. }: OpenLevel) {
        self.note_new_name(level.upcast());
        self.directory
            .remove_level(id)
            .into_iter()
            .for_each(|actor| self.note_new_name(actor.upcast()));
        let inside =
            self.replicas.iter().filter(|(_, replica)| replica.level == id).map(|(slot, _)| slot);
        inside
            .collect::<Vec<_>>()
            .into_iter()
            .for_each(|slot| self.assign(slot, Work::Restructure));
    }

    fn open_level(&mut self, objects: &mut Objects, level: Obj<Level>) {
        let (id, name, offset) =
            (self.new_id(), name_of(objects, level.upcast()), objects[level].offset());
        let file = engine::source_of(objects, level.upcast()).unwrap_or_default().into();
        let mut source = LevelSource { name, file, offset, checksum: 0 };
        let mut filed = self.read_file(objects, id, &mut source).unwrap_or_else(|error| {
            // Clients then get its replicated actors as spawned ones.
            self.errors.push(error.into());
            source.file.clear();
            BTreeMap::new()
        });

        let mut placed = BTreeMap::new();
        for actor in level.level_actors::<Actor>(objects) {
            let Some(layout) = self.layouts.of(objects, actor.upcast()) else { continue };
            let name = name_of(objects, actor.upcast());
            let has_travelled_here = self.members.contains_key(&actor.upcast());
            if has_travelled_here
                || filed.get(&name).is_none_or(|filed| filed.class != layout.stamp)
            {
                self.newcomers.push(actor);
                continue;
            }
            match filed.remove(&name).and_then(|filed| Some((filed.tree?, filed.location))) {
                Some(filed) => self.add_replica(objects, actor, id, layout, Some(filed)),
                None => self.note_new_name(actor.upcast()),
            }
            placed.insert(name, actor);
        }
        self.directory.add_level(id, level, placed);
        self.note_new_name(level.upcast());
        let gone = filed.into_iter().filter_map(|(name, filed)| filed.tree.map(|_| name)).collect();
        let content = content_of(objects, &source.file);
        self.levels.push(OpenLevel { id, level, source, gone, content });
    }

    /// Expects clients that join from now on to have the files that the server has reloaded.
    pub(super) fn follow_reloads(&mut self, objects: &mut Objects) {
        for position in 0..self.levels.len() {
            let OpenLevel { id, ref source, content, .. } = self.levels[position];
            if content_of(objects, &source.file) == content {
                continue;
            }
            let mut source = source.clone();
            let Ok(filed) = self.read_file(objects, id, &mut source) else { continue };
            let open = &mut self.levels[position];
            // An actor that the reload has added was sent as a spawned one, and so it stays.
            let replicated = filed.into_iter().filter_map(|(name, filed)| filed.tree.map(|_| name));
            open.gone.extend(replicated.filter(|name| self.directory.placed(id, name).is_none()));
            (open.content, open.source) = (content_of(objects, &source.file), source);
            self.doubt_level(id);
        }
    }

    /// Loads the level as a client will, for as long as it takes to note its actors and its checksum.
    fn read_file(
        &mut self,
        objects: &mut Objects,
        id: NetId,
        source: &mut LevelSource,
    ) -> Result<BTreeMap<String, Filed>, FileError> {
        if source.file.is_empty() {
            return Ok(BTreeMap::new());
        }
        let copy = objects.load_with(level_files::load(&source.file))?.root();
        let actors = level_files::place(objects, copy, source.offset);
        source.checksum = level_files::checksum(objects, &mut self.layouts, &actors);
        let mut directory = Directory::new(Obj::null());
        directory.add_level(id, copy, actors.clone());
        let mut survey = Survey::new(objects, &directory, &mut self.layouts, 0);
        let filed = actors.into_iter().filter_map(|(name, actor)| {
            let layout = survey.layouts.of(survey.objects, actor.upcast())?;
            let (class, location) =
                (layout.stamp, actor.actor_location(survey.objects).unwrap_or_default());
            Some((
                name,
                Filed {
                    class,
                    location,
                    tree: layout.options.map(|_| survey.original(actor, layout)),
                },
            ))
        });
        let filed = filed.collect();
        copy.destroy(objects);
        Ok(filed)
    }
}

/// The checksum of the file as the store knows it, in whichever format.
fn content_of(objects: &Objects, file: &str) -> Option<Checksum> {
    let stem = |path: &str| Path::new(path).with_extension("");
    stored_files(objects).find(|&(path, _)| stem(path) == stem(file)).map(|(_, checksum)| checksum)
}
