//! The list of a build's replicated classes, which the handshake compares.

use std::collections::{BTreeMap, BTreeSet};

use uclass_core::Objects;

use super::{Layouts, file_of_class, find_class};
use crate::bytes::{Decoded, Put, Reader};
use crate::hash::fingerprint;

/// The classes that have anything marked, by name.
pub(crate) struct Manifest(BTreeMap<String, Entry>);

struct Entry {
    /// The file that defines the class, or nothing.
    file: String,
    members: BTreeMap<String, u64>,
}

impl Manifest {
    pub(crate) fn of(objects: &Objects, layouts: &mut Layouts) -> Manifest {
        let entries = objects.classes().filter_map(|class| {
            let layout =
                Some(layouts.of_class(objects, class)).filter(|layout| layout.is_marked())?;
            let (file, members) =
                (file_of_class(objects, class).into(), layout.members.iter().cloned());
            Some((layout.class.clone(), Entry { file, members: members.collect() }))
        });
        Manifest(entries.collect())
    }

    pub(crate) fn to_bytes(&self) -> Vec<u8> {
        let mut out = Vec::new();
        out.number(self.0.len() as u64);
        for (class, Entry { file, members }) in &self.0 {
            out.text(class);
            out.text(file);
            out.number(members.len() as u64);
            for (name, &hash) in members {
                out.text(name);
                out.number(hash);
            }
        }
        out
    }

    pub(crate) fn fingerprint(&self) -> u64 {
        fingerprint(&self.to_bytes())
    }

    pub(crate) fn read(bytes: &[u8]) -> Decoded<Manifest> {
        let classes = Reader(bytes).list(|reader| {
            let (class, file) = (reader.text()?.into(), reader.text()?.into());
            let members = reader.list(|reader| Ok((reader.text()?.into(), reader.number()?)))?;
            Ok((class, Entry { file, members: members.into_iter().collect() }))
        })?;
        Ok(Manifest(classes.into_iter().collect()))
    }

    /// Loads the files of this server's classes into a client's store, and names the first difference
    /// that remains. The client may have further classes from files, which the server can load later.
    pub(crate) fn check(&self, objects: &mut Objects, layouts: &mut Layouts) -> Result<(), String> {
        for (class, Entry { file, .. }) in &self.0 {
            let lacks = |fault| format!("the client lacks the class `{class}`: {fault}");
            find_class(objects, class, file).map_err(lacks)?;
        }
        let (own, nothing) = (Manifest::of(objects, layouts), BTreeMap::new());
        let of_code =
            own.0.iter().filter(|(_, entry)| entry.file.is_empty()).map(|(class, _)| class);
        for class in self.0.keys().chain(of_code) {
            let [server, client] =
                [self, &own].map(|side| side.0.get(class).map_or(&nothing, |entry| &entry.members));
            for member in server.keys().chain(client.keys()).collect::<BTreeSet<_>>() {
                let fault = match (server.get(member), client.get(member)) {
                    (Some(_), None) => "is only in the server's build",
                    (None, Some(_)) => "is only in the client's build",
                    (server, client) if server != client => "has another type or other options",
                    _ => continue,
                };
                return Err(format!("the {member} of `{class}` {fault}"));
            }
        }
        Ok(())
    }
}
