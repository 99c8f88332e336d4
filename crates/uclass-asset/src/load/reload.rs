//! What a reload adds to a load: refusing new typos, and reporting what it could not pass on.

use uclass_core::{EditReport, LostOverride, Obj, Objects};

use super::homeless;
use super::loader::{Loader, Mode};
use crate::diagnostic::Keys;
use crate::registry::FiledClass;
use crate::{Severity, UnknownData};

impl Loader<'_> {
    pub(super) fn is_reloaded(&self, file: usize) -> bool {
        self.mode == Mode::Reload && self.is_requested(file)
    }

    /// How grave an unknown class or type is. A load keeps what it does not know, but a reload would
    /// put a placeholder in place of live values, so it refuses a name that is new to the file.
    pub(super) fn severity_of_unknown(
        &self,
        objects: &Objects,
        file: usize,
        name: &str,
    ) -> Severity {
        let Some(record) = self.record(objects, file).filter(|_| self.is_reloaded(file)) else {
            return Severity::Warning;
        };
        let in_class = record.classes.iter().any(|filed| match filed {
            FiledClass::Defined(_, unknown) => unknown.iter().any(|(_, it)| it.ty == name),
            FiledClass::Kept(class) => class.name == name || filed.name() == name,
        });
        let cdos = record.classes.iter().filter_map(|it| it.class()?.info(objects)?.existing_cdo());
        let mut pending: Vec<_> =
            cdos.chain(record.templates.iter().map(|it| it.template.handle())).collect();
        let mut all = std::iter::from_fn(|| {
            pending.pop().inspect(|&object| pending.extend(objects.subobjects(object)))
        });
        let stands_for_it = |object: Obj| {
            object.cast::<UnknownData>(objects).and_then(|it| objects[it].placeholder_for())
                == Some(name)
        };
        if in_class || all.any(stands_for_it) { Severity::Warning } else { Severity::Error }
    }

    pub(super) fn note_report(&mut self, objects: &Objects, file: usize, report: &EditReport) {
        for path in report.orphans().iter().filter_map(|&orphan| objects.path(orphan)) {
            let fault =
                format!("`{path}` is no longer in its template, and is kept for its changes");
            self.report_in(Severity::Warning, file, Keys::new(), fault);
        }
        for lost @ LostOverride { object, property, value, .. } in report.lost_overrides() {
            // Of its own classes and templates, the file says all that there is to say.
            let outers = std::iter::successors(objects.find(object), |&it| objects.outer(it));
            let (top, own) = (outers.last(), &self.definitions.all[self.definitions.of_file(file)]);
            if own.iter().all(|definition| Some(definition.template) != top) {
                let fault = format!("`{object}` no longer has `{property}`, which was {value}");
                self.report_in(Severity::Warning, file, Keys::new(), fault);
                self.definitions.lost.push(lost.clone());
            }
        }
    }

    pub(super) fn settle_lost_overrides(&mut self, objects: &mut Objects) {
        self.definitions.lost.drain(..).for_each(|lost| homeless::keep(objects, &lost));
        if self.mode == Mode::Reload {
            homeless::give_back(objects, &self.redirects);
        }
    }
}
