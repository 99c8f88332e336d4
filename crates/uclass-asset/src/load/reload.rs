//! What a redefinition could not pass on to the objects that were there.

use uclass_core::__private::transfer::{self, Builder};
use uclass_core::{EditReport, LostOverride, Obj, Objects};

use super::loader::Loader;
use crate::diagnostic::Keys;
use crate::typed::data_of;
use crate::unknown::{Held, KeptValue};
use crate::{Reference, Severity, UnknownData};

impl Loader<'_> {
    pub(super) fn note_report(&mut self, objects: &Objects, file: usize, report: &EditReport) {
        for path in report.orphans().iter().filter_map(|&orphan| objects.path(orphan)) {
            let fault =
                format!("`{path}` is no longer in its template, and is kept for its changes");
            self.report_in(Severity::Warning, file, Keys::new(), fault);
        }
        for LostOverride { object, property, value, .. } in report.lost_overrides() {
            let fault = format!("`{object}` no longer has `{property}`, which was {value}");
            self.report_in(Severity::Warning, file, Keys::new(), fault);
        }
        self.definitions.lost.extend_from_slice(report.lost_overrides());
    }

    /// Keeps each as a load would have, so that saving its object does not drop it.
    pub(super) fn keep_lost_overrides(&mut self, objects: &mut Objects) {
        for LostOverride { object, property, value, .. } in
            std::mem::take(&mut self.definitions.lost)
        {
            let Some(object): Option<Obj> = objects.find(&object) else { continue };
            let mut anchors = Vec::new();
            let data = data_of(None, &value, &mut |target| {
                anchors.push(Some(target));
                Reference::default()
            });
            let path = property.split('.').map(Into::into).collect();
            let kept = KeptValue { path, written: Held { data, anchors }, loaded: None };
            let keep = |builder: &mut Builder<'_>| {
                UnknownData::keep(builder, object, None, |it| it.values.push(kept)).is_ok()
            };
            // The warning has the value, should this fail. A template's instances would not follow
            // a change of structure, and need not: they have no use for the holder.
            if objects.is_template(object) {
                let revise = |it: &mut Objects| transfer::revise(it, true, keep);
                _ = transfer::atomically(objects, None, revise);
            } else {
                keep(&mut Builder::new(objects));
            }
        }
    }
}
