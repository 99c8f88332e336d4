//! Bringing an entry's values up from the versions of their classes that they were written for.

use uclass_core::Objects;

use super::faults::Faults;
use super::files::Entry;
use crate::codec::{Plan, Version};
use crate::{CoreRedirects, Severity, Values};

/// The migrations that an entry needs, in order, each with the version that it starts at.
pub(super) struct Migrations<'a> {
    steps: Vec<(Version, u32)>,
    /// The classes of which the entry gives no version, although it has only today's properties. It
    /// may be old, or have been typed for the present version.
    in_doubt: Vec<Version>,
    entry: Entry<'a>,
    faults: &'a Faults,
}

impl<'a> Migrations<'a> {
    /// For an object of the plan's class. It reports the versions that are newer than the program's.
    pub(super) fn of(
        objects: &Objects,
        entry: Entry<'a>,
        plan: &Plan,
        redirects: &CoreRedirects,
        faults: &'a Faults,
    ) -> Self {
        let written =
            Vec::from_iter(entry.details().versions.iter().filter_map(|(name, &version)| {
                Some((redirects.find_class(objects, name).ok()?.class(), version))
            }));
        let (mut steps, mut in_doubt) = (Vec::new(), Vec::new());
        for &version in plan.versions.iter().filter(|version| version.has_migration()) {
            let from = written.iter().find(|(owner, _)| *owner == version.class);
            steps.extend(
                (from.map_or(0, |&(_, from)| from)..version.number).map(|from| (version, from)),
            );
            in_doubt.extend(from.is_none().then_some(version));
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
        let is_present = |name: &String| plan.properties.iter().any(|known| known.name == *name);
        // Nobody types a save game.
        if !in_doubt.is_empty()
            && (entry.packed().save_game.is_some()
                || !entry.packed().values(entry.node).values().keys().all(is_present))
        {
            in_doubt.clear();
        }
        Migrations { steps, in_doubt, entry, faults }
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
        self.steps.is_empty()
    }

    pub(super) fn apply(self, mut values: Values) -> Result<Values, String> {
        for (version @ Version { class, number, .. }, from) in self.steps {
            let is_in_doubt = self.in_doubt.iter().any(|doubted| doubted.class == class);
            let before = is_in_doubt.then(|| values.clone());
            let failed = |fault| format!("cannot bring `{class}` up from version {from}: {fault}");
            version.migrate(from, &mut values).map_err(failed)?;
            if before.is_some_and(|before| before != values) {
                let fault = format!(
                    "it gives no version of `{class}`, so its values are changed as those of version \
                     0 are: write `versions.\"{class}\" = {number}` if they are for today's class, or \
                     `= 0` if they are that old"
                );
                self.faults.report(Severity::Warning, self.entry, &[], fault);
            }
        }
        Ok(values)
    }
}
