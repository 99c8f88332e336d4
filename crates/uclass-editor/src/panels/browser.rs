//! Choosing a file, by typing its path or from a list of its folder.

use std::path::{Path, PathBuf};

use egui::{Button, ScrollArea, Ui};
use uclass::tools::normalise_path;

pub(crate) struct Browser {
    /// A path from the content folder, or an absolute one.
    pub(super) text: String,
    content_folder: PathBuf,
    extensions: &'static [&'static str],
    /// The folder that `entries` lists, where the name of a folder ends in a slash.
    listed: Option<String>,
    entries: Vec<String>,
}

impl Browser {
    pub(crate) fn new(content_folder: &Path, text: String) -> Browser {
        let (content_folder, extensions) = (content_folder.into(), &["toml", "ucb"]);
        Browser { text, content_folder, extensions, listed: None, entries: Vec::new() }
    }

    /// Also lists the formats that can only be read.
    pub(crate) fn with_imports(self) -> Browser {
        Browser { extensions: &["toml", "ucb", "t3d", "copy"], ..self }
    }

    /// Lists the folder of the path. A click changes the path, and a double click on a file is reported.
    pub(super) fn show(&mut self, ui: &mut Ui) -> bool {
        let text = self.text.trim().to_owned();
        let (folder, file) =
            text.split_at(text.rfind(std::path::is_separator).map_or(0, |at| at + 1));
        if self.listed.as_deref() != Some(folder) {
            (self.listed, self.entries) = (Some(folder.into()), self.list(folder));
        }
        ui.weak(format!("Paths start at {}", self.content_folder.display()));
        let list = ScrollArea::vertical().max_height(200.0).min_scrolled_height(200.0);
        let mut is_chosen = false;
        list.auto_shrink(false).show(ui, |ui| {
            ui.spacing_mut().item_spacing.y = 1.0;
            for entry in &self.entries {
                let row = ui.add(Button::selectable(file == entry, entry).truncate());
                if row.clicked() && entry.ends_with('/') {
                    let inner = normalise_path(&format!("{folder}{entry}"));
                    let slash = if matches!(&*inner, "" | "/") { "" } else { "/" };
                    self.text = format!("{inner}{slash}{file}");
                } else if row.clicked() {
                    is_chosen = row.double_clicked() && file == entry;
                    self.text = format!("{folder}{entry}");
                }
            }
        });
        is_chosen
    }

    /// Folders first. It is empty if there is no such folder, as while its name is being typed.
    fn list(&self, folder: &str) -> Vec<String> {
        let Ok(contents) = self.content_folder.join(folder).read_dir() else { return Vec::new() };
        let entry = |path: PathBuf| {
            let name = path.file_name()?.to_str().filter(|name| !name.starts_with('.'))?;
            if path.is_dir() {
                return Some(format!("{name}/"));
            }
            let extension = path.extension().filter(|_| name != "Cargo.toml")?;
            self.extensions.iter().any(|it| extension.eq_ignore_ascii_case(it)).then(|| name.into())
        };
        let mut entries: Vec<_> = contents.filter_map(|it| entry(it.ok()?.path())).collect();
        entries.sort_by_cached_key(|name| (!name.ends_with('/'), name.to_lowercase()));
        (!folder.is_empty()).then(|| "../".into()).into_iter().chain(entries).collect()
    }
}
