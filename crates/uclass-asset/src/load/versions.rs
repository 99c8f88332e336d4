//! Bringing an entry's values up from the versions of their classes that they were written for.

use uclass_core::Objects;

use super::faults::Faults;
use super::files::Entry;
use crate::codec::{Plan, Version};
use crate::{CoreRedirects, Severity, Values};

/// The migrations that an entry needs, in order, each with the version that it starts at.
#[derive(Default)]
pub(super) struct Migrations(Vec<(Version, u32)>);

impl Migrations {
    /// For an object of the plan's class. It reports the versions that are newer than the program's.
    pub(super) fn of(
        objects: &Objects,
        entry: Entry,
        plan: &Plan,
        redirects: &CoreRedirects,
        faults: &Faults,
    ) -> Migrations {
        let written =
            Vec::from_iter(entry.details().versions.iter().filter_map(|(name, &version)| {
                Some((redirects.find_class(objects, name).ok()?.class(), version))
            }));
        let mut steps = Vec::new();
        for &version in plan.versions.iter().filter(|version| version.has_migration()) {
            let from = written
                .iter()
                .find(|(owner, _)| *owner == version.class)
                .map_or(0, |&(_, from)| from);
            steps.extend((from..version.number).map(|from| (version, from)));
        }
        for (class, from) in written {
            let known = plan.versions.iter().find(|known| known.class == class);
            let version = known.map_or(0, |known| known.number);
            if from > version && plan.class.info(objects).is_some_and(|own| own.is_a(class)) {
                let fault = format!(
                    "it is for version {from} of `{class}`, but this program has only {version}"
                );
                faults.report(Severity::Error, entry, &["versions"], fault);
            }
        }
        Migrations(steps)
    }

    /// Warns of each misspelt class, which would leave its values at version 0 to be migrated again.
    pub(super) fn check_names(
        objects: &Objects,
        entry: Entry,
        redirects: &CoreRedirects,
        faults: &Faults,
    ) {
        for name in entry.details().versions.keys() {
            if redirects.find_class(objects, name).is_err() {
                let fault = format!("it has a version of `{name}`, and there is no such class");
                faults.report(Severity::Warning, entry, &["versions", name], fault);
            }
        }
    }

    pub(super) fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub(super) fn apply(self, mut values: Values) -> Result<Values, String> {
        for (version @ Version { class, .. }, from) in self.0 {
            let failed = |fault| format!("cannot bring `{class}` up from version {from}: {fault}");
            version.migrate(from, &mut values).map_err(failed)?;
        }
        Ok(values)
    }
}
