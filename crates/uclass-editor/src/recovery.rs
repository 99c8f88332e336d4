//! Keeping unsaved work where it survives a crash.
//!
//! Each editor has a folder of its own in `.uclass-editor`, and holds a lock on a file in that. The
//! system frees the lock however the process ends, so a folder that can be locked was left behind.

use std::collections::BTreeSet;
use std::fs::{self, File};
use std::hash::{BuildHasher, RandomState};
use std::path::{Path, PathBuf};

use uclass::{Data, Document, FileSource, Folder, Values};

use crate::Result;
use crate::project::{DefaultEdit, Draft, Work};

const FOLDER: &str = ".uclass-editor";
/// Lists the other files, and is written last. So a crash during a write leaves the work before it.
const INDEX: &str = "index.toml";
const LOCK: &str = "lock";

/// The folder of one editor's unsaved work.
pub(crate) struct Recovery {
    folder: PathBuf,
    _lock: File,
}

impl Recovery {
    pub(crate) fn create(content_folder: &Path) -> Result<Recovery> {
        let all = content_folder.join(FOLDER);
        let folder = all.join(format!("{:016x}", RandomState::new().hash_one(())));
        fs::create_dir_all(&folder)?;
        fs::write(all.join(".gitignore"), "*\n")?;
        Recovery::lock(folder)
    }

    fn lock(folder: PathBuf) -> Result<Recovery> {
        let lock = File::create(folder.join(LOCK))?;
        lock.try_lock()?;
        Ok(Recovery { folder, _lock: lock })
    }

    /// The latest work that an editor has left behind.
    pub(crate) fn find(content_folder: &Path) -> Option<Recovery> {
        let dated = |entry: std::io::Result<fs::DirEntry>| {
            let folder = entry.ok()?.path();
            Some((fs::metadata(folder.join(INDEX)).ok()?.modified().ok()?, folder))
        };
        let all =
            BTreeSet::from_iter(content_folder.join(FOLDER).read_dir().ok()?.filter_map(dated));
        all.into_iter().rev().find_map(|(_, folder)| Recovery::lock(folder).ok())
    }

    pub(crate) fn folder(&self) -> &Path {
        &self.folder
    }

    pub(crate) fn write(&self, work: &Work) -> Result {
        let (files, mut kept) =
            (Folder::new(&self.folder), BTreeSet::from([INDEX.to_owned(), LOCK.into()]));
        let random = RandomState::new();
        let mut keep = |path: &str, content: &[u8]| -> Result<Data> {
            let name = Path::new(path).file_name().unwrap_or_default().to_string_lossy();
            let name = format!("{:08x}-{name}", random.hash_one(kept.len()) as u32);
            files.write(&name, content)?;
            kept.insert(name.clone());
            Ok(Data::Text(name))
        };
        let text = |text: &String| Data::Text(text.clone());
        let mut drafts = Vec::new();
        for (path, Draft { content, base }) in &work.drafts {
            let base = base.as_ref().map(|base| keep(&format!("{path}.base"), base)).transpose()?;
            drafts.push(Data::List(
                [text(path), keep(path, content)?].into_iter().chain(base).collect(),
            ));
        }
        let untitled =
            work.untitled.as_ref().map(|it| keep("untitled.toml", it.as_bytes())).transpose()?;
        let edit = |DefaultEdit { class, subobject, property, value }: &DefaultEdit| {
            Data::List(vec![text(class), text(subobject), text(property), value.clone()])
        };
        let lists = [
            ("levels", work.levels.iter().map(text).collect()),
            ("definitions", work.definitions.iter().map(text).collect()),
            ("drafts", drafts),
            ("untitled", Vec::from_iter(untitled)),
            ("defaults", work.defaults.iter().map(edit).collect()),
        ];
        let mut index = Document::default();
        index.root.values = Values::from(lists.map(|(key, list)| (key.into(), Data::List(list))));
        files.write(INDEX, index.to_toml()?.as_bytes())?;
        for entry in self.folder.read_dir()?.flatten() {
            if !kept.contains(&*entry.file_name().to_string_lossy()) {
                fs::remove_file(entry.path())?;
            }
        }
        Ok(())
    }

    pub(crate) fn read(&self) -> Result<Work> {
        const DAMAGED: &str = "the index of the unsaved work is damaged";
        let files = Folder::new(&self.folder);
        let index = Document::read(&files, INDEX)?.root.values;
        let items = |data: Option<&Data>| match data {
            Some(Data::List(items)) => Ok(items.clone()),
            _ => Err(DAMAGED),
        };
        let text = |data: &Data| data.as_str().map(String::from).ok_or(DAMAGED);
        let texts = |key| items(index.get(key))?.iter().map(text).collect::<Result<Vec<_>, _>>();
        let content = |name: &Data| -> Result<Vec<u8>> {
            let name = text(name).ok().filter(|name| files.may_be_named(name)).ok_or(DAMAGED)?;
            Ok(files.read(&name)?)
        };
        let mut work = Work {
            levels: texts("levels")?,
            definitions: texts("definitions")?,
            ..Work::default()
        };
        for draft in items(index.get("drafts"))? {
            let [path, name, base @ ..] = &items(Some(&draft))?[..] else {
                return Err(DAMAGED.into());
            };
            let base = base.first().map(content).transpose()?;
            work.drafts.insert(text(path)?, Draft { content: content(name)?, base });
        }
        for name in items(index.get("untitled"))? {
            work.untitled = Some(String::from_utf8(content(&name)?)?);
        }
        for edit in items(index.get("defaults"))? {
            let [class, subobject, property, value] = &items(Some(&edit))?[..] else {
                return Err(DAMAGED.into());
            };
            let (class, subobject, property) = (text(class)?, text(subobject)?, text(property)?);
            work.defaults.push(DefaultEdit { class, subobject, property, value: value.clone() });
        }
        Ok(work)
    }

    /// What cannot be removed is offered again, which loses nothing.
    pub(crate) fn discard(self) {
        let Recovery { folder, _lock: lock } = self;
        _ = fs::remove_file(folder.join(INDEX));
        drop(lock);
        _ = fs::remove_dir_all(&folder);
        let Some(all) = folder.parent() else { return };
        if all.read_dir().is_ok_and(|entries| entries.count() == 1) {
            _ = fs::remove_file(all.join(".gitignore"));
            _ = fs::remove_dir(all);
        }
    }
}
