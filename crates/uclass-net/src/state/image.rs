//! The tree of a whole actor.
//!
//! It is a list of the actor's replicated properties and then a table of its subobjects, or *parts*, by
//! their paths. A part is a list of its own properties and then its [`PartHeader`].

use std::collections::BTreeSet;
use std::sync::Arc;

use uclass_actor::{Actor, ActorExt};
use uclass_core::{Obj, Objects};

use super::{Body, Capture, Node, Tick};
use crate::bytes::{Decoded, Put, Reader, malformed};
use crate::directory::{Directory, Reference, actor_of, locate, subobjects_of};
use crate::schema::{Layout, Layouts, Origin};
use crate::stats::Tally;
use crate::{MAX_PROPERTY_BYTES, MAX_VALUE_DEPTH, NetError};

pub(crate) struct Image {
    pub(crate) root: Node,
    pub(crate) layout: Arc<Layout>,
    pub(crate) parts: Vec<Part>,
    /// How many parts the actor has been given. `None` until its parts have first been listed.
    added: Option<u64>,
    has_begun_play: bool,
}

pub(crate) struct Part {
    pub(crate) object: Obj,
    path: String,
    layout: Arc<Layout>,
}

/// What a client needs to make a part.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct PartHeader {
    /// Zero for a part that the actor's template or file gives it. The others count up, so that one
    /// which takes over a name is told from the last.
    pub(crate) serial: u64,
    /// A start-up hook may have added it, and then does so on the client too.
    pub(crate) is_early: bool,
    pub(crate) origin: Origin,
}

impl PartHeader {
    fn to_bytes(&self) -> Vec<u8> {
        let mut out = Vec::new();
        out.number(self.serial << 1 | u64::from(self.is_early));
        self.origin.write(&mut out);
        out
    }

    pub(crate) fn of(part: &Node) -> Decoded<PartHeader> {
        let Some(header) = part.items()?.last() else {
            return malformed("a subobject has no header");
        };
        let mut reader = Reader(header.leaf()?);
        let number = reader.number()?;
        Ok(PartHeader {
            serial: number >> 1,
            is_early: number & 1 == 1,
            origin: Origin::read(&mut reader)?,
        })
    }
}

/// What updating images needs, and what it finds on the way.
pub(crate) struct Survey<'a> {
    pub(crate) objects: &'a Objects,
    pub(crate) directory: &'a Directory,
    pub(crate) layouts: &'a mut Layouts,
    pub(crate) now: Tick,
    /// The objects of other actors that were referred to, and those actors.
    pub(crate) targets: Vec<Obj>,
    pub(crate) errors: Vec<NetError>,
    pub(crate) tally: Option<&'a mut Tally>,
}

impl<'a> Survey<'a> {
    pub(crate) fn new(
        objects: &'a Objects,
        directory: &'a Directory,
        layouts: &'a mut Layouts,
        now: Tick,
    ) -> Self {
        Survey {
            objects,
            directory,
            layouts,
            now,
            targets: Vec::new(),
            errors: Vec::new(),
            tally: None,
        }
    }

    /// The tree of a template, or of an actor as its file has it.
    pub(crate) fn original(&mut self, actor: Obj<Actor>, layout: Arc<Layout>) -> Node {
        let mut image = Image::new(Node::default(), layout);
        image.list_parts(self, actor, true);
        image.update(self, actor);
        image.root
    }

    fn update_fields(
        &mut self,
        nodes: &mut [Node],
        actor: Obj<Actor>,
        object: Obj,
        layout: &Layout,
    ) {
        let Survey { objects, directory, now, .. } = *self;
        let mut name = |target| match locate(objects, target) {
            Some((home, path)) if home == actor => Reference::Own(path),
            _ => {
                self.targets
                    .extend([target].into_iter().chain(actor_of(objects, target).map(Obj::upcast)));
                directory.name(objects, target)
            }
        };
        let mut capture = Capture { objects, now, step: None, name: &mut name };
        for (position, (node, field)) in nodes.iter_mut().zip(&layout.fields).enumerate() {
            let Ok(view) = objects.view(object, &field.path) else { continue };
            let withheld_since = (node.is_withheld() && node.changed < now).then_some(node.changed);
            (capture.step, node.condition) = (field.step, field.condition);
            capture.value(node, view);
            if node.changed != now {
                continue;
            }
            if let Err(reason) = check_size(node) {
                (node.body, node.changed) = (Body::Withheld, withheld_since.unwrap_or(now));
                let (object, property) =
                    (objects.path(object).unwrap_or_default(), field.name.clone());
                self.errors.extend(withheld_since.is_none().then_some(NetError::TooLarge {
                    object,
                    property,
                    reason,
                }));
            } else if let Some(tally) = &mut self.tally {
                tally.count_change(layout, position, node);
            }
        }
    }
}

fn check_size(node: &Node) -> Result<(), String> {
    match node.measure() {
        (bytes, _) if bytes > MAX_PROPERTY_BYTES => {
            Err(format!("it takes {bytes} bytes, and the limit is {MAX_PROPERTY_BYTES}"))
        }
        (_, depth) if depth > MAX_VALUE_DEPTH => {
            Err(format!("it nests {depth} deep, and the limit is {MAX_VALUE_DEPTH}"))
        }
        _ => Ok(()),
    }
}

impl Image {
    /// An image that starts as the tree of the actor's template or file.
    pub(crate) fn new(root: Node, layout: Arc<Layout>) -> Image {
        Image { root, layout, parts: Vec::new(), added: None, has_begun_play: false }
    }

    /// The table of parts in an actor's tree.
    pub(crate) fn parts_of(root: &Node) -> Decoded<&std::collections::BTreeMap<Vec<u8>, Node>> {
        root.items()?.last().map_or_else(|| malformed("an actor has no subobjects"), Node::entries)
    }

    /// Whether the classes of the parts are as they were when those were listed.
    pub(crate) fn parts_fit(&self, objects: &Objects) -> bool {
        self.parts.iter().all(|part| part.layout.fits(objects, part.object))
    }

    /// Finds the parts that have come and gone. Those of an original all have the serial zero.
    pub(crate) fn list_parts(
        &mut self,
        survey: &mut Survey<'_>,
        actor: Obj<Actor>,
        is_original: bool,
    ) {
        let Survey { objects, now, .. } = *survey;
        let (is_first, mut added) = (self.added.is_none(), self.added.unwrap_or(0));
        let known = self.parts.drain(..).filter(|part| part.layout.fits(objects, part.object));
        let known: BTreeSet<_> = known.map(|part| (part.object, part.path)).collect();
        for (object, path) in subobjects_of(objects, actor) {
            self.parts.extend(survey.layouts.of(objects, object).map(|layout| Part {
                object,
                path,
                layout,
            }));
        }
        let (parts, has_begun_play) = (&self.parts, self.has_begun_play);
        update_table(&mut self.root, &self.layout, now, |table| {
            let mut has_changed = false;
            for Part { object, path, layout } in parts {
                if known.contains(&(*object, path.clone())) {
                    continue;
                }
                let (origin, node) =
                    (Origin::of(objects, *object, layout).0, table.entry(path.as_bytes(), now));
                let mut header = PartHeader { serial: 0, is_early: false, origin };
                if is_first && PartHeader::of(node).is_ok_and(|old| old == header) {
                    continue;
                } else if !is_original {
                    added += 1;
                    (header.serial, header.is_early) = (added, !has_begun_play);
                }
                *node = Node::new(now);
                let count = layout.fields.len();
                node.update_list(count + 1, now, |items| {
                    items[count].set_leaf(&header.to_bytes(), now)
                });
                has_changed = true;
            }
            let paths: BTreeSet<_> = parts.iter().map(|part| part.path.as_bytes()).collect();
            table.retain(now, |path| paths.contains(path)) || has_changed
        });
        self.added = Some(added);
    }

    /// Brings the values up to date.
    pub(crate) fn update(&mut self, survey: &mut Survey<'_>, actor: Obj<Actor>) {
        let (now, count) = (survey.now, self.layout.fields.len());
        self.root.update_list(count + 1, now, |items| {
            survey.update_fields(items, actor, actor.upcast(), &self.layout);
            items[count].update_table(now, |table| {
                let mut has_changed = false;
                for Part { object, path, layout } in
                    self.parts.iter().filter(|part| !part.layout.fields.is_empty())
                {
                    let Some(node) = table.entries.get_mut(path.as_bytes()) else { continue };
                    node.update_list(layout.fields.len() + 1, now, |items| {
                        survey.update_fields(items, actor, *object, layout)
                    });
                    has_changed |= node.changed == now;
                }
                has_changed
            });
        });
        self.has_begun_play = self.has_begun_play
            || actor.actor_status(survey.objects).is_some_and(|status| status.is_playing);
    }

    /// Whether a client with the same files may still have other values.
    pub(crate) fn has_config(&self) -> bool {
        let layouts = self.parts.iter().map(|part| &part.layout).chain([&self.layout]);
        layouts.flat_map(|layout| &layout.fields).any(|field| field.is_config)
    }
}

fn update_table(
    root: &mut Node,
    layout: &Layout,
    now: Tick,
    update: impl FnOnce(&mut super::node::Table) -> bool,
) {
    let count = layout.fields.len();
    root.update_list(count + 1, now, |items| items[count].update_table(now, update));
}
