//! What the traffic has come to.

use crate::schema::Layout;
use crate::state::{Node, patch};

/// The traffic of one connection, as one side has seen it. A transport's own bytes are not counted.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct ConnectionStats {
    /// The bytes of all datagrams sent.
    pub bytes_sent: u64,
    /// The bytes of all datagrams received.
    pub bytes_received: u64,
    /// The datagrams sent.
    pub packets_sent: u64,
    /// Those of them that needed an acknowledgement, and got none in time.
    pub packets_lost: u64,
    /// The mean seconds from sending a datagram to its acknowledgement.
    pub round_trip: f32,
}

/// What the objects of one class have cost a server.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct ClassStats {
    /// The class's qualified name.
    pub class: String,
    /// For an actor class, the bytes of spawns, updates and calls for all clients together, with those of
    /// its subobjects.
    pub bytes_sent: u64,
    /// Its replicated properties.
    pub properties: Vec<PropertyStats>,
}

/// What one property has cost a server, in all objects of a class.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct PropertyStats {
    /// Its name.
    pub name: String,
    /// How often it has changed.
    pub changes: u64,
    /// The bytes that those changes take for one client.
    pub bytes: u64,
}

/// A server's counts, by the numbers of its layouts.
#[derive(Default)]
pub(crate) struct Tally {
    classes: Vec<ClassStats>,
    scratch: Vec<u8>,
}

impl Tally {
    /// Makes room for the class's counts.
    #[inline]
    pub(crate) fn add(&mut self, layout: &Layout) {
        if self.classes.get(layout.number).is_none_or(|stats| stats.class.is_empty()) {
            self.classes
                .resize_with(self.classes.len().max(layout.number + 1), ClassStats::default);
            let names = layout.fields.iter().map(|field| field.name.clone());
            let properties =
                names.map(|name| PropertyStats { name, ..PropertyStats::default() }).collect();
            self.classes[layout.number] =
                ClassStats { class: layout.class.clone(), bytes_sent: 0, properties };
        }
    }

    pub(crate) fn count_change(&mut self, layout: &Layout, field: usize, node: &Node) {
        self.add(layout);
        self.scratch.clear();
        patch::write_change(node, node.changed - 1, &mut self.scratch);
        let stats = &mut self.classes[layout.number].properties[field];
        stats.changes += 1;
        stats.bytes += self.scratch.len() as u64;
    }

    /// The layout with that number must have been added.
    #[inline]
    pub(crate) fn count_sent(&mut self, layout: usize, bytes: usize) {
        self.classes[layout].bytes_sent += bytes as u64;
    }

    pub(crate) fn to_list(&self) -> Vec<ClassStats> {
        let mut list: Vec<_> =
            self.classes.iter().filter(|stats| !stats.class.is_empty()).cloned().collect();
        list.sort_by(|a, b| a.class.cmp(&b.class));
        list
    }
}
