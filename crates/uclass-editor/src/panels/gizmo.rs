//! Moving, rotating and scaling the selection by a drag.

use egui::{
    Color32, CursorIcon, Painter, Pos2, Rect, Role, Sense, Stroke, Ui, Vec2, WidgetInfo, vec2,
};
use uclass::Gesture;
use uclass::prelude::*;

use super::camera::Camera;
use super::marker::location;
use crate::action::Action;
use crate::edits::actors::topmost;

/// How far the handles are from the middle of the selection, in points.
const RING_RADIUS: f32 = 52.0;
const HANDLE_SIZE: f32 = 11.0;
const ROTATE_BLUE: Color32 = Color32::from_rgb(90, 160, 250);
const SCALE_ORANGE: Color32 = Color32::from_rgb(245, 170, 70);

#[derive(Clone, Copy)]
pub(super) enum Tool {
    Move,
    Rotate,
    Scale,
}

/// Each frame works from where the actors were at the start, so that no error adds up.
pub(super) struct Drag {
    tool: Tool,
    /// For a move the actor that was grabbed, and otherwise the middle of the selection.
    pivot: Pos2,
    /// Where in the level the pointer went down.
    origin: Pos2,
    actors: Vec<(Obj<Actor>, Transform)>,
    gesture: Gesture,
}

impl Drag {
    pub(super) fn start(
        objects: &Objects,
        tool: Tool,
        actors: &[Obj<Actor>],
        pivot: Pos2,
        origin: Pos2,
    ) -> Drag {
        let actors = topmost(objects, actors).into_iter();
        let actors = actors.filter_map(|it| Some((it, it.actor_transform(objects)?))).collect();
        Drag { tool, pivot, origin, actors, gesture: Gesture::new() }
    }

    /// With the amount in words.
    pub(super) fn to(&self, camera: &Camera, pointer: Pos2, snaps: bool) -> (Action, String) {
        let (from, to) = (self.origin - self.pivot, pointer - self.pivot);
        let round = |value: f32, coarse: f32, fine: f32| {
            let per_unit = if snaps { coarse } else { fine };
            (value * per_unit).round() / per_unit + 0.0
        };
        let at_pivot = Transform::from_location([self.pivot.x, self.pivot.y, 0.0]);
        let (verb, change, amount) = match self.tool {
            Tool::Move => {
                let [x, y] = camera.round(self.pivot + (to - from), snaps);
                ("Move", Transform::from_location([x, y, 0.0]), format!("{x}, {y}"))
            }
            Tool::Rotate => {
                let degrees = ((to.angle() - from.angle()).to_degrees() + 540.0) % 360.0 - 180.0;
                let degrees = round(degrees, 1.0 / 15.0, 1.0).round();
                (
                    "Rotate",
                    at_pivot.with_axis_angle([0.0, 0.0, 1.0], degrees.to_radians()),
                    format!("{degrees}°"),
                )
            }
            Tool::Scale => {
                let factor = round(to.dot(from) / from.length_sq(), 4.0, 100.0).max(if snaps {
                    0.25
                } else {
                    0.01
                });
                ("Scale", at_pivot.with_scale([factor; 3]), format!("× {factor}"))
            }
        };
        // Far below a point on the screen, so that files get short numbers.
        let per_unit = 1e4 / f64::from(camera.grid_step());
        let tidy = |value: f32| ((f64::from(value) * per_unit).round() / per_unit) as f32 + 0.0;
        let changed = |&(actor, old): &(Obj<Actor>, Transform)| {
            let [x, y, z] = old.location;
            let new = old.with_location([x - self.pivot.x, y - self.pivot.y, 0.0]).then(change);
            let location = [tidy(new.location[0]), tidy(new.location[1]), z];
            (actor, if let Tool::Move = self.tool { old } else { new }.with_location(location))
        };
        (Action::Transform(verb, self.actors.iter().map(changed).collect(), self.gesture), amount)
    }

    pub(super) fn pivot(&self) -> Option<Pos2> {
        (!matches!(self.tool, Tool::Move)).then_some(self.pivot)
    }
}

/// What the selection turns about.
pub(super) fn middle(objects: &Objects, actors: &[Obj<Actor>]) -> Option<Pos2> {
    let places =
        Vec::from_iter(topmost(objects, actors).into_iter().filter_map(|it| location(objects, it)));
    (!places.is_empty()).then(|| Rect::from_points(&places).center())
}

/// Shows the two handles around `centre`, and gives the tool of one on which a drag has just started.
pub(super) fn show_handles(ui: &Ui, painter: &Painter, centre: Pos2) -> Option<Tool> {
    painter.circle_stroke(centre, RING_RADIUS, Stroke::new(1.0, ROTATE_BLUE.gamma_multiply(0.4)));
    let handles = [
        (Tool::Rotate, "Rotate", vec2(1.0, 0.0), ROTATE_BLUE, HANDLE_SIZE / 2.0),
        (Tool::Scale, "Scale", vec2(1.0, -1.0).normalized(), SCALE_ORANGE, 0.0),
    ];
    let mut started = None;
    for (tool, name, direction, colour, rounding) in handles {
        let rect =
            Rect::from_center_size(centre + direction * RING_RADIUS, Vec2::splat(HANDLE_SIZE));
        let reach = rect.expand(3.0).intersect(painter.clip_rect());
        let handle = ui.interact(reach, ui.make_persistent_id(name), Sense::DRAG);
        handle.widget_info(|| {
            WidgetInfo::labeled(Role::Button, true, format!("{name} the selection"))
        });
        painter.rect_filled(
            if handle.hovered() { rect.expand(1.5) } else { rect },
            rounding * 1.3,
            colour,
        );
        let handle =
            handle.on_hover_cursor(CursorIcon::Grab).on_hover_text(format!("{name}. Ctrl snaps"));
        started = started.or(handle.drag_started().then_some(tool));
    }
    started
}
