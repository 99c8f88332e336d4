//! Editing data tables.
//!
//! Rows are no objects, so the store's history does not cover them. The content of each edited file is
//! therefore kept in an object, and whenever a step changes that, the table is reloaded from it.

use uclass::prelude::*;
use uclass::{Data, FileSource, Kind, RowEdit, TableInfo};

use super::Project;
use crate::Result;

#[derive(UClass, Default)]
#[uclass(package = "uclass_editor")]
struct TableContent {
    bytes: Vec<u8>,
}

pub(super) struct TableFile {
    content: Root<TableContent>,
    /// What the store's table was last loaded from.
    loaded: Vec<u8>,
}

impl Project {
    /// Changes nothing unless the file then loads, and gives the row the value that was asked for.
    pub(crate) fn edit_table(&mut self, table: TableInfo, row: &str, edit: &RowEdit) -> Result {
        let (path, new) = self.objects.edit_table_file(table.row.full_name(), row, edit)?;
        if self.drafts.get(&path).is_none() && self.has_changed_on_disk(&path) {
            return Err(format!("`{path}` has changed on disk; reload it first").into());
        }
        let old = self.drafts.read(&path)?;
        self.load_table_from(&path, &new)?;
        if let Err(error) = self.check_row(table, row, edit) {
            self.load_table_from(&path, &old)?;
            return Err(error);
        }
        let content = match self.tables.get(&path) {
            Some(file) => file.content.clone(),
            None => self.objects.create::<TableContent>().root(&mut self.objects),
        };
        self.objects[content.handle()].bytes = old;
        let label = match edit {
            RowEdit::Set(member, _) => format!("Set {row}.{member}"),
            RowEdit::Add => format!("Add the row {row}"),
            _ => format!("Remove the row {row}"),
        };
        record(&mut self.objects, &label, content.handle(), &new);
        self.tables.insert(path, TableFile { content, loaded: new });
        Ok(())
    }

    /// A sheet cannot say everything: an empty cell stands for the default, for one.
    fn check_row(&self, table: TableInfo, row: &str, edit: &RowEdit) -> Result {
        let (RowEdit::Set(name, wanted), Kind::Struct(members)) = (edit, table.row.kind()) else {
            return Ok(());
        };
        let member = members.iter().find(|member| member.name() == name).ok_or("no such member")?;
        let wanted = wanted.to_plain_value(&self.objects, member.ty());
        let wanted =
            wanted.map_err(|faults| String::from_iter(faults.into_iter().map(|it| it.1)))?;
        let data = |view| Data::from_view(view, |_| Default::default());
        let wanted = data(wanted.view())?;
        match data(self.objects.row_by_name(table.row.full_name(), row)?)? {
            Data::Table(values) if values.get(name) == Some(&wanted) => Ok(()),
            _ => Err(format!("the table's file cannot hold {wanted} in `{name}`").into()),
        }
    }

    fn load_table_from(&mut self, path: &str, content: &[u8]) -> Result {
        let before = self.drafts.get(path);
        self.drafts.revise(path, content);
        if self.drafts.on_disk(path) == content {
            self.drafts.set(path, None);
        }
        let loaded =
            self.objects.reload_file(path).inspect_err(|_| self.drafts.set(path, before))?;
        self.note(path, Ok(loaded.warnings().to_vec()));
        Ok(())
    }

    /// To be called after an undo or a redo.
    pub(crate) fn follow_table_history(&mut self) -> Result {
        for path in Vec::from_iter(self.tables.keys().cloned()) {
            let file = &self.tables[&path];
            let bytes = self.objects[file.content.handle()].bytes.clone();
            if bytes != file.loaded {
                self.load_table_from(&path, &bytes)?;
                self.tables.entry(path).and_modify(|file| file.loaded = bytes);
            }
        }
        Ok(())
    }

    /// Makes someone else's change a step, or undoing an earlier edit would take it back unseen.
    pub(super) fn record_reloaded_tables(&mut self) {
        for path in Vec::from_iter(self.tables.keys().cloned()) {
            let now = self.drafts.read(&path).ok().filter(|_| !self.has_changed_on_disk(&path));
            if let Some((file, now)) = self.tables.get_mut(&path).zip(now) {
                record(&mut self.objects, &format!("Reload {path}"), file.content.handle(), &now);
                file.loaded = now;
            }
        }
    }
}

fn record(objects: &mut Objects, label: &str, content: Obj<TableContent>, bytes: &[u8]) {
    let Ok(()) = objects.transaction(label, |objects| {
        objects[content].bytes = bytes.into();
        Ok::<_, std::convert::Infallible>(())
    });
}
