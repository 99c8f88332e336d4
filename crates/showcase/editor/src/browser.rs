//! Choosing a file, by typing its path or from a list of its folder.

use std::path::{MAIN_SEPARATOR, Path, PathBuf};

use egui::{Button, ScrollArea, Ui};

pub(crate) struct Browser {
    pub(crate) text: String,
    extensions: &'static [&'static str],
    /// The folder that `entries` lists, where the name of a folder ends in a separator.
    folder: PathBuf,
    entries: Vec<String>,
}

impl Browser {
    pub(crate) fn new(path: &Path, extensions: &'static [&'static str]) -> Browser {
        let (folder, entries) = Default::default();
        Browser { text: path.display().to_string(), extensions, folder, entries }
    }

    /// Lists the folder of the path. A click changes the path.
    pub(crate) fn show(&mut self, ui: &mut Ui) {
        let path = PathBuf::from(self.text.trim());
        let (folder, file) = match (path.parent(), path.file_name()) {
            (Some(parent), Some(file)) if !path.is_dir() => (parent, file),
            _ => (&*path, Default::default()),
        };
        if folder != self.folder {
            (self.folder, self.entries) = (folder.into(), self.list(folder));
        }
        let list = ScrollArea::vertical().max_height(200.0).min_scrolled_height(200.0);
        list.auto_shrink(false).show(ui, |ui| {
            ui.spacing_mut().item_spacing.y = 1.0;
            for entry in &self.entries {
                if ui.add(Button::selectable(file == entry.as_str(), entry).truncate()).clicked() {
                    let chosen = match entry.strip_suffix(MAIN_SEPARATOR) {
                        Some("..") => folder.parent().unwrap_or(folder).join(file),
                        Some(inner) => folder.join(inner).join(file),
                        None => folder.join(entry),
                    };
                    self.text = chosen.display().to_string();
                }
            }
        });
    }

    /// Folders first. It is empty if there is no such folder, as while its name is being typed.
    fn list(&self, folder: &Path) -> Vec<String> {
        let Ok(contents) = folder.read_dir() else { return Vec::new() };
        let entry = |path: PathBuf| {
            let name = path.file_name()?.to_str().filter(|name| !name.starts_with('.'))?;
            if path.is_dir() {
                return Some(format!("{name}{MAIN_SEPARATOR}"));
            }
            let extension = path.extension()?;
            self.extensions.iter().any(|it| extension.eq_ignore_ascii_case(it)).then(|| name.into())
        };
        let mut entries: Vec<_> = contents.filter_map(|it| entry(it.ok()?.path())).collect();
        entries.sort_by_cached_key(|name| (!name.ends_with(MAIN_SEPARATOR), name.to_lowercase()));
        folder.parent().map(|_| format!("..{MAIN_SEPARATOR}")).into_iter().chain(entries).collect()
    }
}
