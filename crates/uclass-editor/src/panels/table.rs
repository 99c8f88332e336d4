//! A data table as a grid of cells to edit.

use egui::{
    Align, Checkbox, ComboBox, Key, Label, Layout, RichText, ScrollArea, TextEdit, Ui, vec2,
};
use uclass::prelude::*;
use uclass::{Data, Kind, PropertyInfo, RowEdit, TableInfo, TypeInfo};

use crate::action::Action;

const ROW_HEIGHT: f32 = 20.0;
const NAME_WIDTH: f32 = 100.0;

#[derive(Default)]
pub(super) struct Tables {
    /// The position of the one that is shown.
    chosen: usize,
    search: String,
    new_row: String,
    /// The cell that is being typed in, with its text.
    typing: Option<(egui::Id, String)>,
}

impl Tables {
    pub(super) fn show(&mut self, ui: &mut Ui, objects: &Objects) -> Option<Action> {
        let tables = Vec::from_iter(objects.tables());
        let added = ui.horizontal(|ui| self.show_heading(ui, &tables)).inner;
        let table = *tables.get(self.chosen)?;
        let Kind::Struct(members) = table.row.kind() else { return None };
        let members = Vec::from_iter(members.iter().filter(|member| member.ty().is_saved()));
        let (mut names, search) =
            (objects.row_names(table.row.full_name()).ok()?, self.search.to_lowercase());
        names.retain(|name| search.is_empty() || name.to_lowercase().contains(&search));

        let mut action = added.map(|name| Action::EditRow(table, name, RowEdit::Add));
        ScrollArea::horizontal().auto_shrink(false).show(ui, |ui| {
            ui.spacing_mut().item_spacing = vec2(4.0, 2.0);
            ui.horizontal(|ui| {
                cell(ui, NAME_WIDTH, |ui| ui.strong("Row"));
                for member in &members {
                    let heading = Label::new(RichText::new(member.name()).strong()).truncate();
                    let hint = format!("{}\n{}", member.ty().name(), member.doc());
                    cell(ui, width(member.ty()), |ui| {
                        ui.add(heading).on_hover_text(hint.trim_end())
                    });
                }
            });
            ScrollArea::vertical().auto_shrink(false).show_rows(
                ui,
                ROW_HEIGHT,
                names.len(),
                |ui, rows| {
                    for name in &names[rows] {
                        let row =
                            ui.horizontal(|ui| self.show_row(ui, objects, (table, &members), name));
                        action = action.take().or(row.inner);
                    }
                },
            );
        });
        action
    }

    /// Gives the name of a row to add.
    fn show_heading(&mut self, ui: &mut Ui, tables: &[TableInfo]) -> Option<String> {
        for (at, table) in tables.iter().enumerate() {
            ui.selectable_value(&mut self.chosen, at, table.row.name());
        }
        ui.separator();
        let field = |ui: &mut Ui, text: &mut String, hint: &'static str| {
            ui.add(TextEdit::singleline(text).hint_text(hint).desired_width(110.0))
                .accessible_name(hint)
        };
        field(ui, &mut self.search, "Search rows");
        let is_entered = field(ui, &mut self.new_row, "New row's name").lost_focus()
            && ui.input(|input| input.key_pressed(Key::Enter));
        let has_name = !self.new_row.trim().is_empty();
        let is_added = ui.add_enabled(has_name, egui::Button::new("Add row")).clicked();
        (is_added || is_entered && has_name)
            .then(|| std::mem::take(&mut self.new_row).trim().into())
    }

    fn show_row(
        &mut self,
        ui: &mut Ui,
        objects: &Objects,
        (table, members): (TableInfo, &[&PropertyInfo]),
        row: &str,
    ) -> Option<Action> {
        let view = objects.row_by_name(table.row.full_name(), row).ok()?;
        let Ok(Data::Table(values)) = Data::from_view(view, |_| Default::default()) else {
            return None;
        };
        cell(ui, NAME_WIDTH, |ui| ui.add(Label::new(row).truncate()));
        let mut action = None;
        for member in members {
            let (label, ty) = (format!("{row}.{}", member.name()), member.ty());
            let new = cell(ui, width(ty), |ui| {
                self.show_value(ui, objects, &label, ty, values.get(member.name())?)
            });
            action = action.or(new.map(|new| match new {
                Ok(new) => {
                    Action::EditRow(table, row.into(), RowEdit::Set(member.name().into(), new))
                }
                Err(fault) => Action::Refuse(format!("cannot set `{label}`: {fault}")),
            }));
        }
        let remove = ui.small_button("Remove").accessible_name(format!("Remove {row}"));
        action.or(remove.clicked().then(|| Action::EditRow(table, row.into(), RowEdit::Remove)))
    }

    fn show_value(
        &mut self,
        ui: &mut Ui,
        objects: &Objects,
        label: &str,
        ty: &'static TypeInfo,
        value: &Data,
    ) -> Option<Result<Data, String>> {
        if let Data::Bool(mut is_on) = *value {
            let checkbox = ui.add(Checkbox::without_text(&mut is_on)).accessible_name(label);
            return checkbox.changed().then_some(Ok(Data::Bool(is_on)));
        } else if has_choices(objects, ty) {
            return pick(ui, objects, label, ty, value).map(Ok);
        }
        // Text needs no quotes. All else is typed as in a TOML file.
        let is_text = matches!(
            ty.kind(),
            Kind::String | Kind::Char | Kind::Name | Kind::Soft(_) | Kind::Class(_)
        );
        let old =
            value.as_str().filter(|_| is_text).map_or_else(|| value.to_string(), String::from);
        let id = egui::Id::unique("cell").with(label);
        let mut text =
            self.typing.take_if(|(own, _)| *own == id).map_or(old.clone(), |(_, text)| text);
        let field = ui
            .add(TextEdit::singleline(&mut text).id(id).desired_width(f32::INFINITY))
            .accessible_name(label);
        if field.has_focus() {
            self.typing = (text != old).then_some((id, text)).or(self.typing.take());
            return None;
        }
        let commits =
            field.lost_focus() && text != old && !ui.input(|it| it.key_pressed(Key::Escape));
        commits.then(|| if is_text { Ok(Data::Text(text)) } else { Data::from_toml(&text) })
    }
}

fn cell<R>(ui: &mut Ui, width: f32, show: impl FnOnce(&mut Ui) -> R) -> R {
    let (_, rect) = ui.allocate_space(vec2(width, ROW_HEIGHT));
    show(&mut ui.new_child(
        egui::UiBuilder::new().max_rect(rect).layout(Layout::left_to_right(Align::Center)),
    ))
}

fn width(ty: &TypeInfo) -> f32 {
    match ty.kind() {
        Kind::Bool | Kind::Int { .. } | Kind::F32 | Kind::F64 => 64.0,
        Kind::String | Kind::Name | Kind::Enum(_) => 110.0,
        _ => 150.0,
    }
}

fn table_of(objects: &Objects, reference: &TypeInfo) -> Option<TableInfo> {
    objects.tables().find(|table| table.reference.full_name() == reference.full_name())
}

fn has_choices(objects: &Objects, ty: &'static TypeInfo) -> bool {
    match ty.kind() {
        Kind::Enum(variants) => variants.iter().all(|variant| variant.fields().is_empty()),
        _ => ty.is::<Tag>() || ty.is::<TagSet>() || table_of(objects, ty).is_some(),
    }
}

/// A variant, a tag or a row. In a set of tags, a click adds one or takes it out.
fn pick(
    ui: &mut Ui,
    objects: &Objects,
    label: &str,
    ty: &'static TypeInfo,
    value: &Data,
) -> Option<Data> {
    let present = match value {
        Data::List(items) => Vec::from_iter(items.iter().filter_map(Data::as_str)),
        value => Vec::from_iter(value.as_str()),
    };
    let (is_set, mut chosen) = (ty.is::<TagSet>(), None);
    let menu = ComboBox::from_id_salt(label).selected_text(present.join(", "));
    let menu = menu.width(ui.available_width()).truncate().show_ui(ui, |ui| {
        let none = (!is_set).then_some("").into_iter();
        let choices: Vec<_> = match (ty.kind(), table_of(objects, ty)) {
            (Kind::Enum(variants), _) => variants.iter().map(|variant| variant.name()).collect(),
            (_, Some(table)) => {
                none.chain(objects.row_names(table.row.full_name()).unwrap_or_default()).collect()
            }
            _ => none
                .chain(objects.declared_tags().into_iter().map(|(tag, _)| tag.as_str()))
                .collect(),
        };
        for choice in choices {
            let text = if choice.is_empty() { "None" } else { choice };
            chosen = chosen.or(ui
                .selectable_label(present.contains(&choice), text)
                .clicked()
                .then_some(choice));
        }
    });
    menu.response.accessible_name(label);
    let chosen = chosen?;
    if !is_set {
        return (!present.contains(&chosen)).then(|| Data::Text(chosen.into()));
    }
    let others = present.iter().copied().filter(|&tag| tag != chosen);
    let tags = others.chain((!present.contains(&chosen)).then_some(chosen));
    Some(Data::List(tags.map(|tag| Data::Text(tag.into())).collect()))
}
