//! The layout of a row: a label, an editor, and the buttons of an override.

use egui::{Align, Label, Layout, Rect, RichText, Role, Sense, Ui, UiBuilder, WidgetInfo, vec2};

use super::command::Verb;
use super::field::{Field, Reach};
use super::sheet::{Sheet, describe};
use crate::icon::{self, Icon};

const HEIGHT: f32 = 21.0;
const INDENT: f32 = 10.0;
const LABEL_SHARE: f32 = 0.38;
/// Two buttons, and room for a scroll bar.
pub(super) const BUTTONS_WIDTH: f32 = 2.0 * icon::SIZE + 12.0;

impl Sheet<'_> {
    /// Shows a heading that folds, and tells whether it is open. A search opens all. While it is closed,
    /// it tells how many of its properties are `overridden`.
    pub(super) fn section(
        &mut self,
        ui: &mut Ui,
        title: &str,
        key: &str,
        by_default: bool,
        overridden: usize,
    ) -> bool {
        ui.add_space(3.0);
        let size = vec2(ui.available_width(), HEIGHT);
        let (rect, response) = ui.allocate_exact_size(size, Sense::click());
        response.widget_info(|| WidgetInfo::labeled(Role::DisclosureTriangle, true, title));
        let is_open = self.is_open(format!("#{key}"), by_default, response.clicked())
            || !self.state.search.is_empty();

        let (visuals, colour) = (ui.style().interact(&response), ui.visuals().strong_text_color());
        let painter = ui.painter_at(rect);
        painter.rect_filled(rect, visuals.corner_radius, visuals.weak_bg_fill.gamma_multiply(0.6));
        let at = |x| rect.left_center() + vec2(x, 0.0);
        Icon::fold(is_open).paint(ui, at(icon::SIZE / 2.0), visuals.text_color());
        let mut room = rect.with_min_x(rect.left() + icon::SIZE + 3.0).shrink2(vec2(0.0, 1.0));
        room.max.x -= 10.0;
        let builder = UiBuilder::new().scope_id(self.id.with(key)).max_rect(room);
        let ui = &mut ui.new_child(builder.layout(Layout::right_to_left(Align::Center)));
        ui.style_mut().interaction.selectable_labels = false;
        if !is_open && overridden > 0 {
            ui.colored_label(ui.visuals().warn_fg_color, format!("{overridden} overridden"));
        }
        ui.with_layout(Layout::left_to_right(Align::Center), |ui| {
            ui.add(Label::new(RichText::new(title).color(colour)).truncate())
        });
        is_open
    }

    pub(super) fn is_open(&mut self, key: String, by_default: bool, toggle: bool) -> bool {
        let is_toggled = self.state.toggled.contains(&key) != toggle;
        if is_toggled {
            self.state.toggled.insert(key);
        } else {
            self.state.toggled.remove(&key);
        }
        by_default != is_toggled
    }

    pub(super) fn row<R>(
        &mut self,
        ui: &mut Ui,
        field: &Field,
        editor: impl FnOnce(&mut Self, &mut Ui) -> R,
    ) -> R {
        self.any_row(ui, field, false, editor).1
    }

    /// A row that folds, with whether it is open.
    pub(super) fn group<R>(
        &mut self,
        ui: &mut Ui,
        field: &Field,
        editor: impl FnOnce(&mut Self, &mut Ui) -> R,
    ) -> (bool, R) {
        self.any_row(ui, field, true, editor)
    }

    fn any_row<R>(
        &mut self,
        ui: &mut Ui,
        field: &Field,
        folds: bool,
        editor: impl FnOnce(&mut Self, &mut Ui) -> R,
    ) -> (bool, R) {
        let (_, rect) = ui.allocate_space(vec2(ui.available_width(), HEIGHT));
        let (label, rest) = rect.split_left_right_at_fraction(LABEL_SHARE);
        let (value, buttons) = rest.split_left_right_at_x(rest.right() - BUTTONS_WIDTH);
        let (id, name) = (self.id(field), self.name(field));
        let is_overridden = self.is_overridden(field);
        if is_overridden {
            let bar = rect.with_max_x(rect.left() + 2.0).shrink2(vec2(0.0, 2.0));
            ui.painter().rect_filled(bar, 0.0, ui.visuals().warn_fg_color);
        }
        let mut cell = |salt: &str, rect: Rect| {
            let builder = UiBuilder::new().scope_id(id.with(salt)).max_rect(rect);
            let mut cell = ui.new_child(builder.layout(Layout::left_to_right(Align::Center)));
            cell.shrink_clip_rect(rect.expand(1.0));
            cell
        };

        let indent = (f32::from(field.depth) * INDENT).min(label.width() / 2.0);
        let ui = &mut cell("label", label.with_min_x(label.left() + indent));
        let mut is_open = false;
        if folds {
            let key = format!("{name} {}", field.depth);
            is_open = self.is_open(key.clone(), false, false);
            let toggle = Icon::fold(is_open).button(ui, &format!("Inside {name}")).clicked();
            is_open = self.is_open(key, false, toggle);
        } else {
            ui.allocate_space(vec2(icon::SIZE, 0.0));
        }
        let is_direct = field.reach == Reach::Direct && !field.is_read_only();
        let mixed =
            is_direct.then(|| self.peers.mixed(self.objects, self.object, &field.path)).flatten();
        let text = RichText::new(&field.label);
        let text = if mixed.is_some() { text.italics() } else { text };
        let label = Label::new(if is_overridden { text.strong() } else { text });
        let label = label.truncate().selectable(false).show_tooltip_when_elided(false);
        ui.add(label).on_hover_ui(|ui| tooltip(ui, field));

        let ui = &mut cell("value", value);
        if field.is_read_only() {
            ui.disable();
        }
        let result = editor(self, ui);

        if is_overridden || mixed.is_some() {
            let ui = &mut cell("buttons", buttons.with_min_x(buttons.left() + 2.0));
            ui.spacing_mut().item_spacing.x = 0.0;
            if is_overridden {
                self.override_buttons(ui, field);
            }
            if let Some(value) = mixed {
                let share = Icon::Unequal.button(ui, &format!("Give {name} to all"));
                if share.on_hover_text("The values differ. Click to give this one to all").clicked()
                {
                    self.ask(field, Verb::Set(value));
                }
            }
        }
        (is_open, result)
    }

    fn override_buttons(&mut self, ui: &mut Ui, field: &Field) {
        let archetype = self.objects.archetype(self.object).unwrap_or_default();
        let (name, archetype) = (self.name(field), describe(self.objects, archetype));
        let revert = Icon::Revert.button(ui, &format!("Revert {name}"));
        if revert.on_hover_text(format!("Revert to the value of {archetype}")).clicked() {
            self.ask(field, Verb::Revert);
        }
        if self.peers.others.is_empty() {
            let apply = Icon::Apply.button(ui, &format!("Apply {name}"));
            if apply.on_hover_text(format!("Apply this value to {archetype}")).clicked() {
                self.ask(field, Verb::Apply);
            }
        }
    }

    pub(super) fn is_overridden(&self, field: &Field) -> bool {
        let mut rests = self.overrides.iter().filter_map(|it| it.path.strip_prefix(&field.path));
        field.can_revert
            && !field.is_read_only()
            && rests.any(|rest| rest.is_empty() || rest.starts_with('.'))
    }
}

fn tooltip(ui: &mut Ui, field: &Field) {
    if !field.doc.is_empty() {
        let paragraphs = field.doc.split("\n\n").map(|it| it.replace('\n', " "));
        paragraphs.for_each(|paragraph| _ = ui.label(paragraph));
    }
    ui.weak(format!("{}: {}", field.path, field.ty.name()));
    if let Some(range) = &field.range {
        ui.weak(format!("From {} to {}", range.start(), range.end()));
    }
    if field.flags != Default::default() {
        ui.weak(field.flags.to_string());
    }
}
