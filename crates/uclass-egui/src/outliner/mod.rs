//! The tree of objects.

mod rows;

use std::collections::HashSet;

use egui::{
    Align, EventFilter, Key, Label, Layout, Modifiers, Rect, Response, RichText, Role, ScrollArea,
    Sense, StrokeKind, Ui, UiBuilder, WidgetInfo, vec2,
};
use uclass_actor::Actor;
use uclass_core::{Obj, ObjectChange, Objects};

use crate::icon::{self, Icon};
use crate::placeholder::class_name;
use crate::search::Search;
use rows::{Row, Tree};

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
    roots: Vec<Obj>,
    /// The last is where the arrow keys and a range start.
    selection: Vec<Obj>,
    dropped: Option<Dropped>,
    /// After a drop, the selection may have come to lie in a row that is folded.
    reveals_selection: bool,
    is_outdated: bool,
    rests_until: f64,
}

/// Actors that the user has dragged onto another row. The outliner changes nothing itself.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Dropped {
    /// The selected actors.
    pub actors: Vec<Obj<Actor>>,
    /// A level, or an actor that is not among those.
    pub target: Obj,
}

/// The payload of a drag that has started on a row.
struct DraggedRows;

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
        let mut all = vec![*selection];
        self.show_tree(ui, objects, Tree::Inside(root), &mut all);
        *selection = all.last().copied().unwrap_or_default();
    }

    /// Shows levels under the given captions, with each actor below the one that it is attached to.
    ///
    /// Ctrl adds a row to `selection` or takes it out, and Shift adds a range. Actors can be dragged
    /// onto other actors and onto levels. Call [`refresh`](Self::refresh) when an attachment changes.
    pub fn show_levels(
        &mut self,
        ui: &mut Ui,
        objects: &Objects,
        levels: &[(Obj, String)],
        selection: &mut Vec<Obj>,
    ) -> Option<Dropped> {
        self.show_tree(ui, objects, Tree::Levels(levels), selection);
        self.dropped.take()
    }

    fn show_tree(&mut self, ui: &mut Ui, objects: &Objects, tree: Tree, selection: &mut Vec<Obj>) {
        let mut must_list = self.search.show(ui, "Search objects").changed();
        let roots = tree.roots();
        if self.roots != roots {
            self.unfolded.extend(roots.iter().filter(|root| !self.roots.contains(root)));
            (self.roots, must_list) = (roots, true);
        }
        let is_new_selection = self.selection != *selection;
        self.selection.clone_from(selection);
        if is_new_selection || self.reveals_selection {
            let parent = |&object: &Obj| tree.parent(objects, object);
            let outers = std::iter::successors(selection.last().and_then(parent), parent);
            outers.for_each(|outer| must_list |= self.unfolded.insert(outer));
        }
        self.reveals_selection = false;
        let now = ui.input(|input| input.time);
        if must_list || self.is_outdated && (is_new_selection || now >= self.rests_until) {
            self.unfolded.retain(|object| object.is_valid(objects));
            let visited = rows::list(&mut self.rows, objects, tree, &self.unfolded, &self.search);
            (self.is_outdated, self.rests_until) = (false, now + visited as f64 * REST_SECONDS);
        }
        if self.rows.is_empty() {
            ui.weak(if self.search.is_empty() { "Nothing here yet" } else { "No match" });
        }

        ui.scope(|ui| {
            ui.spacing_mut().item_spacing = vec2(4.0, 0.0);
            let list = self.take_keys(ui, objects);
            let must_reveal = is_new_selection || self.selection != *selection;
            self.show_rows(ui, (objects, tree), &list, must_reveal);
        });
        selection.clone_from(&self.selection);
        if self.is_outdated {
            ui.ctx().request_repaint_after_secs((self.rests_until - now).max(0.0) as f32);
        }
    }

    fn selected_row(&self) -> Option<usize> {
        let last = self.selection.last()?;
        self.rows.iter().position(|row| row.object == *last)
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
            if let Some(row) = self.rows.get(at) {
                self.selection = vec![row.object];
            }
        } else if let Some(&last) = self.selection.last().filter(|last| last.is_valid(objects))
            && (left || right)
        {
            self.set_unfolded(last, right);
        }
        list
    }

    fn show_rows(
        &mut self,
        ui: &mut Ui,
        (objects, tree): (&Objects, Tree),
        list: &Response,
        must_reveal: bool,
    ) {
        let area = ScrollArea::vertical().auto_shrink(false).animated(false);
        area.show_rows(ui, ROW_HEIGHT, self.rows.len(), |ui, visible| {
            if must_reveal && let Some(at) = self.selected_row() {
                let below_first = (at as f32 - visible.start as f32) * ROW_HEIGHT;
                let corner = ui.cursor().min + vec2(0.0, below_first);
                ui.scroll_to_rect(Rect::from_min_size(corner, vec2(1.0, ROW_HEIGHT)), None);
            }
            for at in visible {
                let Some(response) = self.show_row(ui, objects, tree, self.rows[at]) else {
                    continue;
                };
                if response.clicked() {
                    let takes_many = matches!(tree, Tree::Levels(_));
                    self.click(
                        at,
                        if takes_many { ui.input(|it| it.modifiers) } else { Modifiers::NONE },
                    );
                    list.request_focus();
                }
                if let Tree::Levels(_) = tree {
                    self.drag_and_drop(ui, objects, self.rows[at], &response);
                }
            }
        });
    }

    fn click(&mut self, at: usize, modifiers: Modifiers) {
        let Row { object, depth, .. } = self.rows[at];
        match self.selected_row() {
            Some(from) if modifiers.shift => {
                // Rows further in are parts of what is meant, or hang on it.
                let depth = depth.max(self.rows[from].depth);
                let known: HashSet<_> = self.selection.iter().copied().collect();
                let range = self.rows[from.min(at)..=from.max(at)].iter();
                let range = range.filter(|row| row.depth == depth && !known.contains(&row.object));
                self.selection.extend(range.map(|row| row.object));
                self.selection.retain(|&other| other != object);
                self.selection.push(object);
            }
            _ if modifiers.command && self.selection.contains(&object) => {
                self.selection.retain(|&other| other != object);
            }
            _ if modifiers.command => self.selection.push(object),
            _ => self.selection = vec![object],
        }
    }

    fn drag_and_drop(&mut self, ui: &Ui, objects: &Objects, row: Row, response: &Response) {
        let is_actor = row.object.cast::<Actor>(objects).is_some();
        let is_selected = self.selection.contains(&row.object);
        if is_actor && response.drag_started() {
            response.dnd_set_drag_payload(DraggedRows);
            if !is_selected {
                self.selection = vec![row.object];
            }
        } else if (row.depth == 0 || is_actor && !is_selected)
            && response.dnd_hover_payload::<DraggedRows>().is_some()
        {
            let stroke = ui.visuals().selection.stroke;
            ui.painter().rect_stroke(response.rect, 2.0, stroke, StrokeKind::Inside);
            if response.dnd_release_payload::<DraggedRows>().is_some() {
                let actors = self.selection.iter().filter_map(|it| it.cast(objects)).collect();
                self.dropped = Some(Dropped { actors, target: row.object });
                self.reveals_selection = true;
            }
        }
    }

    /// `None` if its object is gone.
    fn show_row(
        &mut self,
        ui: &mut Ui,
        objects: &Objects,
        tree: Tree,
        row: Row,
    ) -> Option<Response> {
        let (_, rect) = ui.allocate_space(vec2(ui.available_width(), ROW_HEIGHT));
        let Some(name) = objects.name(row.object).map(|name| name.to_string()) else {
            self.is_outdated = true;
            return None;
        };
        let caption = tree.caption(row.object);
        let name = caption.map_or(name, String::from);
        let is_selected = self.selection.contains(&row.object);
        let id = ui.make_persistent_id(row.object);
        let drags = if let Tree::Levels(_) = tree { Sense::DRAG } else { Sense::empty() };
        let response = ui.interact(rect, id.with("row"), Sense::CLICK | drags);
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
        if !self.search.is_empty() || tree.children(objects, row.object).next().is_none() {
            ui.allocate_space(vec2(icon::SIZE, 0.0));
        } else if Icon::fold(is_unfolded).button(ui, &format!("Inside {name}")).clicked() {
            self.set_unfolded(row.object, !is_unfolded);
        }
        let colour = if row.is_match { visuals.text_color() } else { weak };
        let colour = if caption.is_some() { ui.visuals().strong_text_color() } else { colour };
        ui.add(Label::new(RichText::new(name).color(colour)).truncate());
        if caption.is_none() && ui.available_width() > 2.0 * icon::SIZE {
            let class = RichText::new(class_name(objects, row.object)).color(weak);
            let right = Layout::right_to_left(Align::Center);
            ui.with_layout(right, |ui| ui.add(Label::new(class).truncate()));
        }
        Some(response)
    }
}
