//! Tags and redirects from Unreal's INI files.

use std::sync::PoisonError;

use uclass_asset::tools::TextFile;
use uclass_asset::{Diagnostic, Severity};
use uclass_core::extend::{OwnedValue, Scalar, nearest_name};
use uclass_core::{Name, Objects, Property, TypeInfo};
use uclass_unreal::{IniConfig, IniError, IniKey, IniSection, IniValue};

use super::Tag;
use super::declared::{Declared, IN_CODE, IN_PROCESS};
use super::tag::flaw;

const TAGS: &str = "GameplayTagList";
const RESTRICTED_TAGS: &str = "RestrictedGameplayTagList";
const REDIRECTS: &str = "GameplayTagRedirects";
const TABLES: &str = "GameplayTagTableList";

#[derive(Property, Clone, Default)]
struct TagLine {
    tag: String,
    dev_comment: String,
    /// Only Unreal's editor heeds it.
    allow_non_restricted_children: bool,
}

#[derive(Property, Clone, Default)]
struct RedirectLine {
    old_tag_name: String,
    new_tag_name: String,
}

#[derive(Clone, Copy)]
struct Place<'a> {
    file: &'a TextFile,
    line: usize,
}

struct Reader<'a> {
    objects: &'a Objects,
    tags: Vec<(Place<'a>, TagLine)>,
    redirects: Vec<(Place<'a>, RedirectLine)>,
    faults: Vec<(Severity, Place<'a>, String)>,
}

/// The tags of code and of all the files. As in Unreal, each file adds to the others.
pub(crate) fn read_ini(
    objects: &Objects,
    files: &[TextFile],
    faults: &mut Vec<Diagnostic>,
) -> Declared {
    let mut reader =
        Reader { objects, tags: Vec::new(), redirects: Vec::new(), faults: Vec::new() };
    files.iter().for_each(|file| reader.file(file));
    let mut declared = IN_CODE.clone();
    reader.redirect(&mut declared);
    // Names stay for the process, so those of a file that is refused must not be made.
    if reader.faults.iter().all(|(severity, ..)| *severity != Severity::Error) {
        reader.declare(&mut declared);
    }
    for file in files {
        let lines = Vec::from_iter(file.text().lines());
        let own = reader.faults.iter().filter(|(_, place, _)| std::ptr::eq(place.file, file));
        faults.extend(own.map(|(severity, Place { line, .. }, message)| {
            let (fault, at) =
                (Diagnostic::new(*severity, file.path(), message), line.checked_sub(1));
            match at.map(|at| lines.get(at).copied().unwrap_or_default()) {
                Some(text) => fault.on_line(*line, text, 0..text.len()),
                None => fault,
            }
        }));
    }
    declared
}

impl<'a> Reader<'a> {
    fn file(&mut self, file: &'a TextFile) {
        let mut config = IniConfig::new();
        if let Err(error) = config.add_text(file.path(), file.text()) {
            return self.malformed(file, error);
        }
        let is_about_tags = |section: &IniSection| {
            section.name().to_ascii_lowercase().starts_with("/script/gameplaytags.")
        };
        let known = self.tags.len() + self.redirects.len() + self.faults.len();
        for section in config.sections() {
            section.keys().for_each(|key| self.key(file, key, is_about_tags(section)));
        }
        if known == self.tags.len() + self.redirects.len() + self.faults.len()
            && !config.sections().any(is_about_tags)
        {
            let fault =
                "it has no section `[/Script/GameplayTags.GameplayTagsSettings]`, and no tags";
            self.faults.push((Severity::Error, Place { file, line: 0 }, fault.into()));
        }
    }

    fn key(&mut self, file: &'a TextFile, key: &IniKey, is_in_tag_section: bool) {
        let name = key.name();
        let is_tag = |value: IniValue<'_>| {
            value.parse::<TagLine>(self.objects).is_ok_and(|line| !line.tag.is_empty())
        };
        let meant = nearest_name(name, [TAGS, RESTRICTED_TAGS, REDIRECTS, TABLES])
            .or_else(|| (is_in_tag_section && key.values().any(is_tag)).then_some(TAGS));
        let Some(meant) = meant else { return };
        if name.eq_ignore_ascii_case(meant) {
            for line in key.overwriting_lines() {
                let fault =
                    format!("this drops every `+{meant}` above it; start the line with `+`");
                self.faults.push((Severity::Error, Place { file, line }, fault));
            }
        }
        for value in key.values() {
            let place = Place { file, line: value.line() };
            match meant {
                _ if !name.eq_ignore_ascii_case(meant) => {
                    let fault = format!("`{name}` declares nothing; did you mean `{meant}`?");
                    // In another section it may be a setting of the game's own.
                    let severity =
                        if is_in_tag_section { Severity::Error } else { Severity::Warning };
                    return self.faults.push((severity, place, fault));
                }
                TABLES => {
                    let fault =
                        format!("Unreal's assets are not read; list their tags in `{TAGS}`");
                    self.faults.push((Severity::Warning, place, fault));
                }
                REDIRECTS => {
                    if let Some(line) = self.value::<RedirectLine>(file, value) {
                        self.check_name(place, "OldTagName", &line.old_tag_name);
                        self.check_name(place, "NewTagName", &line.new_tag_name);
                        self.redirects.push((place, line));
                    }
                }
                _ => {
                    if let Some(line) = self.value::<TagLine>(file, value) {
                        self.check_name(place, "Tag", &line.tag);
                        self.tags.push((place, line));
                    }
                }
            }
        }
    }

    fn value<T: Property>(&mut self, file: &'a TextFile, value: IniValue<'_>) -> Option<T> {
        value.parse(self.objects).map_err(|error| self.malformed(file, error)).ok()
    }

    fn malformed(&mut self, file: &'a TextFile, error: IniError) {
        let (line, reason) = match error {
            IniError::Malformed { line, reason, .. } => (line, reason),
            other => (0, other.to_string()),
        };
        self.faults.push((Severity::Error, Place { file, line }, reason));
    }

    fn check_name(&mut self, place: Place<'a>, member: &str, name: &str) {
        let fault = flaw(name).map(|flaw| format!("`{member}` is `{name}`, but {flaw}"));
        self.faults.extend(fault.map(|fault| (Severity::Error, place, fault)));
    }

    fn redirect(&mut self, declared: &mut Declared) {
        for (place, RedirectLine { old_tag_name: old, new_tag_name: new }) in &self.redirects {
            let earlier = declared.redirects.insert(old.clone(), new.clone());
            if let Some(other) = earlier.filter(|other| other != new) {
                let fault = format!("`{old}` is redirected to `{other}` already");
                self.faults.push((Severity::Error, *place, fault));
            }
        }
    }

    fn declare(&mut self, declared: &mut Declared) {
        let mut in_process = IN_PROCESS.write().unwrap_or_else(PoisonError::into_inner);
        for (place, TagLine { tag: name, dev_comment, .. }) in &self.tags {
            match in_process.exact(name).map_or_else(|| keep(name), Ok) {
                Ok(tag) => {
                    in_process.add(tag, "");
                    declared.add(tag, dev_comment);
                }
                Err(reason) => return self.faults.push((Severity::Error, *place, reason)),
            }
        }
        for (place, RedirectLine { old_tag_name: old, new_tag_name: new }) in &self.redirects {
            let fault = match (declared.exact(old), declared.find(new)) {
                (Some(_), _) => format!("`{old}` is still declared, so the redirect has no effect"),
                (_, Err(error)) => format!("the redirect leads nowhere: {error}"),
                _ => continue,
            };
            self.faults.push((Severity::Warning, *place, fault));
        }
    }
}

/// Keeps the name for the process as a [`Name`], so that it counts against the limit on those.
fn keep(name: &str) -> Result<Tag, String> {
    // The dot stops a `Name` from splitting off a number.
    let text = format!("{name}.");
    let kept = OwnedValue::build(TypeInfo::of::<Name>(), |kept| kept.set(Scalar::Text(&text)));
    let kept = kept.map_err(|misfit| format!("`{name}`: {misfit}"))?.into_inner::<Name>();
    Ok(Tag(&kept.base_text()[..name.len()]))
}
