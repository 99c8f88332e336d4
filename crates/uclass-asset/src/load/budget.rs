//! Adding up what a load would copy from templates, before it does. A few templates that hold each
//! other can bring billions of objects.

use std::ops::AddAssign;

use uclass_core::extend::{Content, Scalar, View, retype};
use uclass_core::{Obj, Objects};

use super::files::Files;
use crate::codec::Plans;
use crate::limits::{BYTES_PER_FILE_BYTE, Limit};
use crate::{UnknownData, tree};

/// About what the store keeps for an object besides its properties.
const OBJECT_BYTES: usize = 96;

/// About what an allocation takes besides its content.
const ALLOCATION_BYTES: usize = 16;

/// About what a value takes in place, if it is not plain.
const VALUE_BYTES: usize = 24;

/// What is left of a limit.
pub(super) struct Budget {
    limit: Limit,
    /// The bytes that the size of the load's files adds to it.
    allowance: usize,
    spent: Weight,
}

/// What a copy of a tree takes.
#[derive(Clone, Copy, Default)]
pub(super) struct Weight {
    pub(super) objects: usize,
    bytes: usize,
    /// It has a placeholder for a missing template, which only an editor can do with.
    pub(super) has_gap: bool,
}

impl Budget {
    /// Large files get more bytes, since they have to hold what they spell out.
    pub(super) fn new(limit: Limit, files: &Files) -> Budget {
        let size: usize = files.all.iter().map(|file| file.parsed.size).sum();
        let allowance = size.saturating_mul(BYTES_PER_FILE_BYTE);
        Budget { limit, allowance, spent: Weight::default() }
    }

    #[inline]
    pub(super) fn spend(&mut self, weight: Weight) {
        self.spent += weight;
    }

    /// The message that names the limit, if one has been passed.
    pub(super) fn check(&self) -> Result<(), String> {
        let Limit { objects, bytes, subject } = self.limit;
        if self.spent.objects > objects {
            Err(format!("{subject} more than {objects} objects"))
        } else if self.spent.bytes > bytes.saturating_add(self.allowance) {
            Err(format!("{subject} more than {} MiB of objects", bytes >> 20))
        } else {
            Ok(())
        }
    }
}

impl Weight {
    pub(super) const BARE_OBJECT: Weight =
        Weight { objects: 1, bytes: OBJECT_BYTES, has_gap: false };

    pub(super) fn of(objects: &Objects, plans: &Plans, top: Obj) -> Weight {
        let mut weight = Weight::default();
        for object in tree::descendants(objects, [top]) {
            weight += Weight::BARE_OBJECT;
            weight.has_gap |= objects.get(retype(object)).is_some_and(UnknownData::lacks_template);
            let Some(plan) = plans.of(objects, object) else { continue };
            let values =
                plan.properties.iter().flat_map(|member| objects.view(object, &member.path));
            weight.bytes += values.map(bytes_of).sum::<usize>();
        }
        weight
    }
}

impl AddAssign for Weight {
    #[inline]
    fn add_assign(&mut self, more: Weight) {
        self.objects = self.objects.saturating_add(more.objects);
        self.bytes = self.bytes.saturating_add(more.bytes);
    }
}

/// An estimate, since reflection does not tell how a container lays out its content.
fn bytes_of(view: View<'_>) -> usize {
    let heap = |bytes| VALUE_BYTES + if bytes == 0 { 0 } else { ALLOCATION_BYTES + bytes };
    if let Some(size) = view.ty().plain_size() {
        return size;
    }
    match view.read() {
        Content::Scalar(Scalar::Text(text)) => heap(text.len()),
        Content::Scalar(Scalar::Freeform(_)) => heap(format!("{:?}", view.to_value()).len()),
        Content::Scalar(_) => size_of::<Obj>(),
        Content::Option(inner) => inner.map_or(VALUE_BYTES, bytes_of),
        Content::List(items) => {
            heap(items.as_bytes().map_or_else(|| items.iter().map(bytes_of).sum(), <[u8]>::len))
        }
        Content::Set(entries) | Content::Map(entries) => {
            let mut bytes = 0;
            entries.for_each(|key, value| bytes += bytes_of(key) + bytes_of(value));
            heap(bytes)
        }
        Content::Struct(fields) => fields.iter().map(|(_, field)| bytes_of(field)).sum(),
        Content::Variant(_, _, fields) => {
            fields.iter().map(|(_, field)| bytes_of(field)).sum::<usize>().max(VALUE_BYTES)
        }
        Content::Adapted(proxy) => bytes_of(proxy.view()),
        _ => VALUE_BYTES,
    }
}
