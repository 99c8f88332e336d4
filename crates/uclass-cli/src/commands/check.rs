//! `uclass check`

use std::collections::{HashMap, HashSet};
use std::fs;
use std::path::{Path, PathBuf};

use uclass::{Diagnostic, Load, Severity};
use walkdir::{DirEntry, WalkDir};

use crate::output::note;
use crate::shown::{count, shown};
use crate::source::{self, Format, Opened};
use crate::{Failure, Output, Stores, data, scripts, transforms};

/// Report every error in files or folders
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  uclass check harbour.toml
  uclass check levels config --strict

A folder is searched for .toml, .ucb, .t3d, .copy, .ini and .luau files. Hidden files and other
programs' TOML are left out. The tables that the program adds are always checked.
A save game is checked only for its form.")]
pub(crate) struct Check {
    /// Files and folders
    #[arg(required = true, value_name = "PATH")]
    paths: Vec<PathBuf>,
    /// Make every warning an error, and so refuse unknown classes and properties
    #[arg(long)]
    strict: bool,
}

impl Check {
    pub(super) fn run(self, stores: &Stores<'_>, output: &Output) -> Result<(), Failure> {
        let (mut files, mut tally) = (0, Tally::default());
        let (mut configs, mut class_files, mut script_files) = (Vec::new(), Vec::new(), Vec::new());
        let inis = self.paths.iter().flat_map(|path| files_in(path, &[])).flatten();
        let inis = inis.filter(|file| Format::of(file) == Some(Format::Ini));
        let stores = &stores.with_tags(inis.filter(|file| data::is_tag_file(file)));
        let data_files = self.check_data(stores, &mut tally)?;
        for path in &self.paths {
            let found = files_in(path, &data_files);
            if found.is_empty() {
                let reason = "the folder has no `.toml`, `.ucb`, `.t3d` or `.ini` file to check";
                tally.report(vec![about(path, Severity::Error, reason)]);
            }
            for file in found {
                files += 1;
                match file {
                    Ok(file) if Format::of(&file) == Some(Format::Ini) => configs.push(file),
                    Ok(file) if scripts::is_script(&file) => script_files.push(file),
                    Ok(file) if data_files.contains(&data::place(&file)) => {}
                    Ok(file) => tally.report(self.check(stores, &file, &mut class_files)?),
                    Err(error) => tally.report(vec![about(path, Severity::Error, error)]),
                }
            }
        }
        // A class's script has been checked with its class, and its faults reported.
        script_files.retain(|file| !tally.faulty.contains(&data::place(file)));
        for file in script_files {
            let mut objects = stores.make()?;
            tally.report(scripts::check_syntax(&mut objects, &file));
        }
        if !configs.is_empty() {
            let objects = &mut *stores.make()?;
            for file in class_files {
                // Its faults have been reported.
                _ = source::read_quietly(objects, &file)
                    .and_then(|read| read.load(objects, |load| load));
            }
            let unknown = if self.strict { Severity::Error } else { Severity::Warning };
            configs.iter().for_each(|file| tally.report(check_ini(objects, file, unknown)));
        }
        let (errors, warnings) = (count(tally.errors, "error"), count(tally.warnings, "warning"));
        output.line(format_args!("{} checked: {errors}, {warnings}", count(files, "file")));
        if tally.errors == 0 { Ok(()) } else { Err(Failure::Reported) }
    }

    /// Checks the tags and tables, and returns the places of their files.
    fn check_data(&self, stores: &Stores<'_>, tally: &mut Tally) -> Result<Vec<PathBuf>, Failure> {
        let (places, faults) = stores.check_data();
        tally.report(faults);
        if tally.errors > 0 {
            return Err(Failure::new(
                "the other files need the tags and tables, and are not checked",
            ));
        } else if self.strict {
            tally.errors = std::mem::take(&mut tally.warnings);
        }
        Ok(places)
    }

    /// Each file gets a store of its own, so that it cannot lean on one that it does not import.
    /// One that defines classes is added to `class_files`.
    fn check(
        &self,
        stores: &Stores<'_>,
        path: &Path,
        class_files: &mut Vec<PathBuf>,
    ) -> Result<Vec<Diagnostic>, Failure> {
        let objects = &mut *stores.make()?;
        let source = match source::read_quietly(objects, path) {
            Ok(source) => source,
            Err(error) => return Ok(error.diagnostics().to_vec()),
        };
        if source.is_save_game() {
            note(format_args!(
                "{}: a save game, so its values are not checked\n",
                shown(source.name())
            ));
            return Ok(Vec::new());
        }
        let mut found = source.import_warnings().to_vec();
        match source.load(objects, if self.strict { Load::strict } else { Load::thorough }) {
            Ok(Opened { root, warnings }) => {
                found.extend(warnings);
                found.extend(transforms::invalid(objects, &source, root.handle(), Severity::Error));
            }
            Err(error) => found.extend_from_slice(error.diagnostics()),
        }
        stores.warn_of_config(&objects.config_report());
        if !source.document().classes.is_empty() {
            class_files.push(path.into());
        }
        Ok(found)
    }
}

fn about(path: &Path, severity: Severity, message: impl ToString) -> Diagnostic {
    Diagnostic::new(severity, &path.to_string_lossy(), message.to_string())
}

fn check_ini(objects: &mut uclass::Objects, path: &Path, unknown: Severity) -> Vec<Diagnostic> {
    let error = |error: &dyn std::error::Error| vec![about(path, Severity::Error, error)];
    match source::layered(&[path.into()]).map(|config| objects.load_config(config)) {
        Ok(Ok(report)) => {
            let sections = report
                .unknown_sections()
                .iter()
                .filter(|section| !data::is_tag_section(section))
                .map(|section| format!("`[{section}]` names no class"));
            sections
                .chain(source::config_faults(&report))
                .map(|message| about(path, unknown, message))
                .collect()
        }
        Ok(Err(wrong)) => error(&wrong),
        Err(malformed) => error(&malformed),
    }
}

/// The file itself, or those in the folder by name. Those include any of `data_files`.
fn files_in(path: &Path, data_files: &[PathBuf]) -> Vec<walkdir::Result<PathBuf>> {
    if !path.is_dir() {
        return vec![Ok(path.into())];
    }
    let is_shown = |entry: &DirEntry| {
        entry.depth() == 0 || !entry.file_name().as_encoded_bytes().starts_with(b".")
    };
    let entries = WalkDir::new(path).sort_by_file_name().into_iter().filter_entry(is_shown);
    let files = entries.map(|entry| entry.map(DirEntry::into_path));
    // As the messages of a load name them.
    let files =
        files.map(|file| file.map(|path| path.strip_prefix(".").unwrap_or(&path).to_owned()));
    let is_wanted = |file: &PathBuf| data_files.contains(&data::place(file)) || is_ours(file);
    files.filter(|file| file.as_ref().map_or(true, is_wanted)).collect()
}

fn is_ours(path: &Path) -> bool {
    match Format::of(path) {
        _ if path.metadata().is_ok_and(|file| !file.is_file()) => false,
        Some(Format::Toml) => !is_foreign_toml(path),
        // `level.toml.copy` is a backup.
        _ if path.extension().is_some_and(|extension| extension == "copy") => {
            path.with_extension("").extension().is_none()
        }
        format => format.is_some() || scripts::is_script(path),
    }
}

/// Whether it is a file like `Cargo.toml`: one with keys, of which none is the format's.
fn is_foreign_toml(path: &Path) -> bool {
    const KEYWORDS: [&str; 6] = ["format", "imports", "classes", "templates", "objects", "root"];
    const MOST_BYTES: u64 = 1 << 20;
    let is_small = path.metadata().is_ok_and(|file| file.is_file() && file.len() <= MOST_BYTES);
    let Some(Ok(text)) = is_small.then(|| fs::read_to_string(path)) else { return false };
    let starts = text
        .lines()
        .filter(|line| line.contains(['=', ']']) && !line.trim_start().starts_with('#'));
    let mut keys = starts
        .filter_map(|line| {
            line.split(|c: char| !c.is_alphanumeric() && !"_-".contains(c))
                .find(|word| !word.is_empty())
        })
        .peekable();
    keys.peek().is_some() && keys.all(|key| !KEYWORDS.contains(&key))
}

#[derive(Default)]
struct Tally {
    errors: usize,
    warnings: usize,
    /// The places of the files that have errors.
    faulty: HashSet<PathBuf>,
}

impl Tally {
    /// Shows every error. A warning that many objects share is shown for the first.
    fn report(&mut self, diagnostics: Vec<Diagnostic>) {
        fn fault(diagnostic: &Diagnostic) -> &str {
            diagnostic
                .message()
                .split_once("`: ")
                .map_or(diagnostic.message(), |(_object, fault)| fault)
        }
        let mut alike = HashMap::<_, usize>::new();
        for warning in diagnostics.iter().filter(|fault| fault.severity() == Severity::Warning) {
            *alike.entry(fault(warning)).or_default() += 1;
            self.warnings += 1;
        }
        for diagnostic in &diagnostics {
            if diagnostic.severity() != Severity::Warning {
                self.errors += 1;
                self.faulty.insert(data::place(Path::new(diagnostic.file())));
                note(format_args!("{diagnostic:#}\n"));
            } else if let Some(total) = alike.remove(fault(diagnostic)) {
                let more = if total > 1 {
                    format!("\n  and {} more like it", total - 1)
                } else {
                    String::new()
                };
                note(format_args!("{diagnostic:#}{more}\n"));
            }
        }
    }
}
