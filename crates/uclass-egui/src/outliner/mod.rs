//! The tree of objects.

mod rows;

use std::collections::HashSet;

use egui::{
    Align, EventFilter, Key, Label, Layout, Rect, Response, RichText, Role, ScrollArea, Sense, Ui,
    UiBuilder, WidgetInfo, vec2,
};
use uclass_core::{Obj, ObjectChange, Objects};

use crate::icon::{self, Icon};
use crate::placeholder::{class_name, contents};
use crate::search::Search;
use rows::Row;

const ROW_HEIGHT: f32 = 20.0;
const INDENT: f32 = 14.0;
/// How long a list stays after changes, for each object that making it looked at. A world that spawns
/// in every frame then has its 100,000 objects listed five times a second, and a small one at once.
const REST_SECONDS: f64 = 2e-6;

/// The objects inside one object, as a tree with a search by name and class.
///
/// It keeps its rows from frame to frame and draws only those in view. Pass it the store's
/// [change feed](Objects::set_change_feed), so that it knows when to list them again.
#[derive(Debug, Default)]
pub struct Outliner {
    search: Search,
    unfolded: HashSet<Obj>,
    rows: Vec<Row>,
    root: Obj,
    selection: Obj,
    is_outdated: bool,
    rests_until: f64,
}

impl Outliner {
    /// An outliner with everything folded.
    pub fn new() -> Outliner {
        Outliner::default()
    }

    /// Takes in what [`Objects::drain_changes`] gave.
    pub fn note_changes(&mut self, changes: &[ObjectChange]) {
        self.is_outdated |= changes.iter().any(|it| !matches!(it, ObjectChange::Changed(_)));
    }

    /// Has the rows listed again. Call it after changing the structure of a template that is shown,
    /// since the feed leaves templates out.
    pub fn refresh(&mut self) {
        self.is_outdated = true;
    }

    /// Shows what is inside `root`, and fills the space that is left in `ui`.
    ///
    /// A click or an arrow key sets `selection`. When the host sets it, the row is unfolded and
    /// scrolled to.
    pub fn show(&mut self, ui: &mut Ui, objects: &Objects, root: Obj, selection: &mut Obj) {
        let mut must_list = self.search.show(ui, "Search objects").changed();
        must_list |= std::mem::replace(&mut self.root, root) != root;
        let is_new_selection = std::mem::replace(&mut self.selection, *selection) != *selection;
        if is_new_selection {
            let outers = std::iter::successors(objects.outer(*selection), |&it| objects.outer(it));
            outers.for_each(|outer| must_list |= outer != root && self.unfolded.insert(outer));
        }
        let now = ui.input(|input| input.time);
        if must_list || self.is_outdated && (is_new_selection || now >= self.rests_until) {
            self.unfolded.retain(|object| object.is_valid(objects));
            let visited = rows::list(&mut self.rows, objects, root, &self.unfolded, &self.search);
            (self.is_outdated, self.rests_until) = (false, now + visited as f64 * REST_SECONDS);
        }
        if self.rows.is_empty() {
            ui.weak(if self.search.is_empty() { "Nothing here yet" } else { "No match" });
        }

        ui.scope(|ui| {
            ui.spacing_mut().item_spacing = vec2(4.0, 0.0);
            let list = self.take_keys(ui, objects);
            let must_reveal = is_new_selection || self.selection != *selection;
            self.show_rows(ui, objects, &list, must_reveal);
        });
        *selection = self.selection;
        if self.is_outdated {
            ui.ctx().request_repaint_after_secs((self.rests_until - now).max(0.0) as f32);
        }
    }

    fn selected_row(&self) -> Option<usize> {
        self.rows.iter().position(|row| row.object == self.selection)
    }

    fn set_unfolded(&mut self, object: Obj, is_unfolded: bool) {
        if is_unfolded {
            self.unfolded.insert(object);
        } else {
            self.unfolded.remove(&object);
        }
        (self.is_outdated, self.rests_until) = (true, 0.0);
    }

    /// The list as a whole has the focus, since a row loses it when it scrolls out of view.
    fn take_keys(&mut self, ui: &Ui, objects: &Objects) -> Response {
        let (rect, id) = (ui.available_rect_before_wrap(), ui.make_persistent_id("rows"));
        let list = ui.interact(rect, id, Sense::focusable_noninteractive());
        list.widget_info(|| WidgetInfo::labeled(Role::Tree, true, "Objects"));
        if !list.has_focus() {
            return list;
        }
        let arrows =
            EventFilter { horizontal_arrows: true, vertical_arrows: true, ..Default::default() };
        ui.memory_mut(|memory| memory.set_focus_lock_filter(id, arrows));
        let [up, down, left, right] =
            [Key::ArrowUp, Key::ArrowDown, Key::ArrowLeft, Key::ArrowRight]
                .map(|key| ui.input(|input| input.key_pressed(key)));
        if up || down {
            let step = if up { -1 } else { 1 };
            let at = self.selected_row().map_or(0, |at| at.saturating_add_signed(step));
            self.selection = self.rows.get(at).map_or(self.selection, |row| row.object);
        } else if (left || right) && self.selection.is_valid(objects) {
            self.set_unfolded(self.selection, right);
        }
        list
    }

    fn show_rows(&mut self, ui: &mut Ui, objects: &Objects, list: &Response, must_reveal: bool) {
        let area = ScrollArea::vertical().auto_shrink(false).animated(false);
        area.show_rows(ui, ROW_HEIGHT, self.rows.len(), |ui, visible| {
            if must_reveal && let Some(at) = self.selected_row() {
                let below_first = (at as f32 - visible.start as f32) * ROW_HEIGHT;
                let corner = ui.cursor().min + vec2(0.0, below_first);
                ui.scroll_to_rect(Rect::from_min_size(corner, vec2(1.0, ROW_HEIGHT)), None);
            }
            for at in visible {
                if self.show_row(ui, objects, self.rows[at]) {
                    self.selection = self.rows[at].object;
                    list.request_focus();
                }
            }
        });
    }

    /// Tells whether it was clicked.
    fn show_row(&mut self, ui: &mut Ui, objects: &Objects, row: Row) -> bool {
        let (_, rect) = ui.allocate_space(vec2(ui.available_width(), ROW_HEIGHT));
        let Some(name) = objects.name(row.object).map(|name| name.to_string()) else {
            self.is_outdated = true;
            return false;
        };
        let (id, is_selected) = (ui.make_persistent_id(row.object), row.object == self.selection);
        let response = ui.interact(rect, id.with("row"), Sense::CLICK);
        response.widget_info(|| WidgetInfo::selected(Role::TreeItem, true, is_selected, &name));
        let visuals = ui.style().interact_selectable(&response, is_selected);
        if is_selected || response.hovered() {
            ui.painter().rect_filled(rect, visuals.corner_radius, visuals.weak_bg_fill);
        }
        let weak = if is_selected { visuals.text_color() } else { ui.visuals().weak_text_color() };

        let cells = rect.with_min_x(rect.left() + row.depth as f32 * INDENT);
        let builder = UiBuilder::new().scope_id(id).max_rect(cells.with_max_x(rect.right() - 10.0));
        let ui = &mut ui.new_child(builder.layout(Layout::left_to_right(Align::Center)));
        ui.style_mut().interaction.selectable_labels = false;
        let is_unfolded = self.unfolded.contains(&row.object);
        if !self.search.is_empty() || contents(objects, row.object).next().is_none() {
            ui.allocate_space(vec2(icon::SIZE, 0.0));
        } else if Icon::fold(is_unfolded).button(ui, &format!("Inside {name}")).clicked() {
            self.set_unfolded(row.object, !is_unfolded);
        }
        let colour = if row.is_match { visuals.text_color() } else { weak };
        ui.add(Label::new(RichText::new(name).color(colour)).truncate());
        if ui.available_width() > 2.0 * icon::SIZE {
            let class = RichText::new(class_name(objects, row.object)).color(weak);
            let right = Layout::right_to_left(Align::Center);
            ui.with_layout(right, |ui| ui.add(Label::new(class).truncate()));
        }
        response.clicked()
    }
}
