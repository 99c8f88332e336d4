//! The view from above, in which actors are selected and dragged.

use std::collections::HashSet;

use egui::{
    Align2, Color32, FontId, Painter, PointerButton, Pos2, Rect, Response, Role, Sense, Stroke,
    StrokeKind, Ui, Vec2, WidgetInfo, vec2,
};
use uclass::WorldKind;
use uclass::prelude::*;

use super::camera::Camera;
use super::gizmo::{self, Drag, Tool};
use super::marker::{Marker, location};
use crate::action::Action;
use crate::edits::actors::{Source, stem};

/// With more actors in view, none is named.
const MOST_NAMED: usize = 60;
const PLAY_GREEN: Color32 = Color32::from_rgb(90, 190, 110);

#[derive(Default)]
pub(crate) struct Viewport {
    camera: Camera,
    /// What to bring into view in the next frame.
    to_frame: Option<Framing>,
    drag: Option<Drag>,
    /// Where a box that selects was started.
    corner: Option<Pos2>,
    /// The actors in view in the last frame.
    markers: Vec<Marker>,
}

#[derive(PartialEq)]
enum Framing {
    All,
    /// Or all, if nothing is selected.
    Selection,
}

impl Viewport {
    pub(crate) fn frame_all(&mut self) {
        self.to_frame = Some(Framing::All);
    }

    pub(crate) fn frame_selection(&mut self) {
        self.to_frame = Some(Framing::Selection);
    }

    pub(crate) fn forget_actors(&mut self) {
        (self.drag, self.markers) = (None, Vec::new());
    }

    pub(crate) fn grid_step(&self) -> f32 {
        self.camera.grid_step()
    }

    /// A place on the grid, near the middle of the view, that hides no actor.
    pub(crate) fn free_spot(&self) -> [f32; 2] {
        let spot = |(column, row): (i8, i8)| {
            let point =
                self.camera.screen.center() + vec2(96.0 * f32::from(column), 48.0 * f32::from(row));
            self.camera.round(self.camera.to_level(point), true)
        };
        let is_free = |&it: &[f32; 2]| self.actors_at(self.camera.to_screen(it.into())).is_empty();
        let spots = [0, 1, -1, 2, -2]
            .into_iter()
            .flat_map(|column| [0, 1, -1, 2, -2].map(|row| (column, row)));
        spots.map(spot).find(is_free).unwrap_or_else(|| spot((0, 0)))
    }

    pub(crate) fn show(
        &mut self,
        ui: &mut Ui,
        objects: &Objects,
        world: Obj<World>,
        selection: &mut Vec<Obj>,
    ) -> Option<Action> {
        let (response, painter) =
            ui.allocate_painter(ui.available_size(), Sense::CLICK | Sense::DRAG);
        response.widget_info(|| WidgetInfo::labeled(Role::Canvas, true, "Level"));
        let is_first_frame =
            std::mem::replace(&mut self.camera.screen, response.rect) == Rect::ZERO;
        if let Some(framing) = self.to_frame.take().or(is_first_frame.then_some(Framing::All)) {
            let mut actors = actors_of(objects, selection);
            if framing == Framing::All || actors.is_empty() {
                actors = world.actors(objects).collect();
            }
            let places = Vec::from_iter(actors.into_iter().filter_map(|it| location(objects, it)));
            self.camera.frame(Rect::from_points(&places));
        }
        let placed = self.take_input(ui, &response, objects, selection);

        let markers =
            world.actors::<Actor>(objects).filter_map(|it| Marker::of(objects, &self.camera, it));
        self.markers = markers.collect();
        painter.rect_filled(response.rect, 0.0, ui.visuals().extreme_bg_color);
        self.camera.paint_grid(&painter, ui.visuals());
        let actors = actors_of(objects, selection);
        self.paint_actors(ui, &painter, objects, &actors.iter().copied().collect());
        if world.actors::<Actor>(objects).len() == 0 {
            let (hint, ink) =
                ("Drag a class here from the list on the left.", ui.visuals().weak_text_color());
            painter.text(
                response.rect.center() - vec2(0.0, 40.0),
                Align2::CENTER_CENTER,
                hint,
                FontId::proportional(15.0),
                ink,
            );
        }
        if world.kind(objects) == Some(WorldKind::PlayInEditor) {
            painter.rect_stroke(
                response.rect,
                0.0,
                Stroke::new(2.0, PLAY_GREEN),
                StrokeKind::Inside,
            );
        }
        self.show_drag(ui, &painter, objects, &actors).or(placed)
    }

    fn take_input(
        &mut self,
        ui: &Ui,
        response: &Response,
        objects: &Objects,
        selection: &mut Vec<Obj>,
    ) -> Option<Action> {
        let (pointer, origin, modifiers) =
            ui.input(|it| (it.pointer.interact_pos(), it.pointer.press_origin(), it.modifiers));
        if ui.dragged_id().is_none() {
            self.drag = None;
        }
        let pointer = pointer?;
        if response.hovered() {
            let factor = ui.input(|it| it.zoom_delta() * (it.smooth_scroll_delta.y / 300.0).exp());
            self.camera.zoom_at(pointer, factor);
        }
        if response.clicked() {
            self.click(pointer, modifiers.shift || modifiers.command, selection);
        }
        if let Some(origin) = origin.filter(|_| response.drag_started_by(PointerButton::Primary)) {
            let pile = self.actors_at(origin);
            match pile.iter().find(|it| selection.contains(&it.upcast())).or(pile.first()) {
                _ if modifiers.shift => self.corner = Some(origin),
                Some(&actor) => {
                    if !selection.contains(&actor.upcast()) {
                        *selection = vec![actor.upcast()];
                    }
                    let (actors, origin) =
                        (actors_of(objects, selection), self.camera.to_level(origin));
                    self.drag = Some(Drag::start(
                        objects,
                        Tool::Move,
                        &actors,
                        location(objects, actor)?,
                        origin,
                    ));
                }
                None => {}
            }
        }
        if let Some(corner) = self.corner.take_if(|_| !response.dragged()) {
            selection.retain(|object| {
                object.cast::<Actor>(objects).is_some_and(|it| !objects.is_template(it))
            });
            let (area, known) =
                (Rect::from_two_pos(corner, pointer), HashSet::<Obj>::from_iter(selection.clone()));
            let inside = self.markers.iter().filter(|marker| area.contains(marker.centre));
            selection.extend(
                inside.map(|marker| marker.actor.upcast()).filter(|it| !known.contains(it)),
            );
        }
        if self.drag.is_none() && self.corner.is_none() {
            self.camera.pan(response.drag_delta());
        }
        let source = response.dnd_release_payload::<Source>()?;
        Some(Action::Place(
            *source,
            Some(self.camera.round(self.camera.to_level(pointer), modifiers.command)),
        ))
    }

    fn click(&self, pointer: Pos2, adds: bool, selection: &mut Vec<Obj>) {
        let pile: Vec<Obj> =
            self.actors_at(pointer).into_iter().map(|actor| actor.upcast()).collect();
        match pile.first() {
            Some(top) if adds && selection.contains(top) => selection.retain(|other| other != top),
            top if adds => selection.extend(top),
            top => {
                // Each click on a pile takes the next of its actors.
                let next = pile.iter().skip_while(|&it| selection[..] != [*it]).nth(1);
                *selection = Vec::from_iter(next.or(top).copied());
            }
        }
    }

    fn show_drag(
        &mut self,
        ui: &Ui,
        painter: &Painter,
        objects: &Objects,
        actors: &[Obj<Actor>],
    ) -> Option<Action> {
        let (pointer, origin, snaps) = ui.input(|it| {
            (it.pointer.interact_pos(), it.pointer.press_origin(), it.modifiers.command)
        });
        if let Some((corner, pointer)) = self.corner.zip(pointer) {
            let (area, style) = (Rect::from_two_pos(corner, pointer), ui.visuals().selection);
            painter.rect(
                area,
                0.0,
                style.bg_fill.gamma_multiply(0.25),
                style.stroke,
                StrokeKind::Inside,
            );
        }
        let pivot =
            self.drag.as_ref().and_then(Drag::pivot).or_else(|| gizmo::middle(objects, actors))?;
        if let Some((tool, origin)) =
            gizmo::show_handles(ui, painter, self.camera.to_screen(pivot)).zip(origin)
        {
            self.drag =
                Some(Drag::start(objects, tool, actors, pivot, self.camera.to_level(origin)));
        }
        let (action, amount) =
            self.drag.as_ref()?.to(&self.camera, self.camera.to_level(pointer?), snaps);
        let (beside, ink) = (pointer? + vec2(16.0, -12.0), ui.visuals().strong_text_color());
        painter.text(beside, Align2::LEFT_BOTTOM, amount, FontId::proportional(13.0), ink);
        Some(action)
    }

    /// The nearest first.
    fn actors_at(&self, point: Pos2) -> Vec<Obj<Actor>> {
        let distance = |marker: &Marker| marker.centre.distance(point);
        let mut hits =
            Vec::from_iter(self.markers.iter().filter(|it| distance(it) <= it.radius + 4.0));
        hits.sort_by(|a, b| distance(a).total_cmp(&distance(b)));
        hits.into_iter().map(|marker| marker.actor).collect()
    }

    fn paint_actors(
        &self,
        ui: &Ui,
        painter: &Painter,
        objects: &Objects,
        selected: &HashSet<Obj<Actor>>,
    ) {
        let visuals = ui.visuals();
        for marker in &self.markers {
            if let Some(parent) =
                marker.actor.attach_parent_actor(objects).and_then(|it| location(objects, it))
            {
                let ends = [marker.centre, self.camera.to_screen(parent)];
                painter.line_segment(ends, Stroke::new(1.0, visuals.weak_text_color()));
            }
        }
        for marker in &self.markers {
            marker.paint(painter, visuals, objects, selected.contains(&marker.actor));
        }
        for &Marker { actor, centre, radius, .. } in
            self.markers.iter().filter(|_| self.markers.len() <= MOST_NAMED)
        {
            let name = objects.name(actor).unwrap_or_default().to_string();
            let is_in_the_way = |other: &Marker| {
                let offset = (other.centre - centre).abs();
                other.actor != actor
                    && other.radius >= radius
                    && offset.x < 48.0
                    && offset.y < radius + 16.0
            };
            if selected.contains(&actor) || !self.markers.iter().any(is_in_the_way) {
                let (below, font) = (centre + vec2(0.0, radius + 5.0), FontId::proportional(12.0));
                painter.text(below, Align2::CENTER_TOP, stem(&name), font, visuals.text_color());
            }
            // For screen readers. It takes no input, which the view handles as a whole.
            let rect = Rect::from_center_size(centre, Vec2::splat(2.0 * radius));
            let response = ui.interact(rect, ui.make_persistent_id(actor), Sense::hover());
            response.widget_info(|| {
                WidgetInfo::labeled(Role::Image, true, format!("{name} in the level"))
            });
        }
    }
}

/// The actors in a world that are selected, or of which a part is.
fn actors_of(objects: &Objects, selection: &[Obj]) -> Vec<Obj<Actor>> {
    let actor = |&object: &Obj| {
        let mut outers = std::iter::successors(Some(object), |&inner| objects.outer(inner));
        outers.find_map(|outer| outer.cast::<Actor>(objects)).filter(|&it| !objects.is_template(it))
    };
    let mut seen = HashSet::new();
    selection.iter().filter_map(actor).filter(|&actor| seen.insert(actor)).collect()
}
