//! What the commands do with Luau scripts, or say in its place without the feature `script`.

use std::path::Path;

pub(crate) use with_feature::*;

/// Whether it is a script, and not the definitions for an editor.
pub(crate) fn is_script(path: &Path) -> bool {
    let name = path.to_string_lossy();
    name.ends_with(".luau") && !name.ends_with(".d.luau")
}

#[cfg(feature = "script")]
mod with_feature {
    use std::path::Path;

    use uclass::{Diagnostic, Objects, ScriptExt};

    use crate::Failure;
    use crate::output::{ERROR, note};
    use crate::shown::{count, shown};

    pub(crate) fn check_syntax(objects: &mut Objects, path: &Path) -> Vec<Diagnostic> {
        objects
            .check_script_syntax(path)
            .err()
            .map(|error| error.diagnostics().to_vec())
            .unwrap_or_default()
    }

    pub(crate) fn definitions(objects: &Objects) -> Result<String, Failure> {
        Ok(objects.luau_definitions())
    }

    /// Shows each error of a script once, and fails if there are any.
    pub(crate) fn report_errors(objects: &mut Objects) -> Result<(), Failure> {
        let errors = objects.take_script_errors();
        for error in &errors {
            let lines =
                Vec::from_iter(error.to_string().lines().map(|line| shown(line).to_string()));
            let times = count(error.count(), "time");
            note(format_args!("{ERROR}error{ERROR:#}: {} ({times})\n", lines.join("\n")));
        }
        if errors.is_empty() { Ok(()) } else { Err(Failure::Reported) }
    }
}

#[cfg(not(feature = "script"))]
mod with_feature {
    use std::path::Path;

    use uclass::{Diagnostic, Objects, Severity};

    use crate::Failure;

    const MISSING: &str =
        "this command is built without scripts; install it with `--features script`";

    pub(crate) fn check_syntax(_: &mut Objects, path: &Path) -> Vec<Diagnostic> {
        vec![Diagnostic::new(Severity::Warning, &path.to_string_lossy(), MISSING)]
    }

    pub(crate) fn definitions(_: &Objects) -> Result<String, Failure> {
        Err(Failure::new(MISSING))
    }

    pub(crate) fn report_errors(_: &mut Objects) -> Result<(), Failure> {
        Ok(())
    }
}
