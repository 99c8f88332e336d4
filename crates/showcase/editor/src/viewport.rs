//! The view from above, in which actors are selected and dragged.

use arena::fighter::{Fighter, Team};
use egui::{
    Align2, Color32, FontId, Painter, PointerButton, Pos2, Rect, Response, Role, Sense, Stroke,
    StrokeKind, Ui, Vec2, WidgetInfo, pos2, vec2,
};
use uclass::prelude::*;
use uclass::{Gesture, UnknownData, WorldKind};

use crate::action::Action;
use crate::camera::Camera;
use crate::level::Source;

/// With more actors in view, only the selected one is named.
const MOST_NAMED: usize = 60;
const PLAY_GREEN: Color32 = Color32::from_rgb(90, 190, 110);

#[derive(Default)]
pub(crate) struct Viewport {
    camera: Camera,
    /// What to bring into view in the next frame, where null means all.
    to_frame: Option<Obj<Actor>>,
    /// With how far the pointer is from the actor's origin.
    drag: Option<(Obj<Actor>, Vec2, Gesture)>,
    /// The actors in view in the last frame.
    markers: Vec<Marker>,
}

struct Marker {
    actor: Obj<Actor>,
    centre: Pos2,
    radius: f32,
}

impl Viewport {
    pub(crate) fn frame(&mut self, actor: Obj<Actor>) {
        self.to_frame = Some(actor);
    }

    pub(crate) fn grid_step(&self) -> f32 {
        self.camera.grid_step()
    }

    /// A place on the grid, near the middle of the view, that hides no actor.
    pub(crate) fn free_spot(&self) -> [f32; 2] {
        let spot = |n: u8| {
            let point = self.camera.screen.center() + vec2(0.0, 48.0 * f32::from(n));
            self.camera.round(self.camera.to_level(point), true)
        };
        let is_free = |&it: &[f32; 2]| self.actors_at(self.camera.to_screen(it.into())).is_empty();
        (0..6).map(spot).find(is_free).unwrap_or_else(|| spot(0))
    }

    pub(crate) fn show(
        &mut self,
        ui: &mut Ui,
        objects: &Objects,
        world: Obj<World>,
        selection: &mut Obj,
    ) -> Option<Action> {
        let (response, painter) =
            ui.allocate_painter(ui.available_size(), Sense::CLICK | Sense::DRAG);
        response.widget_info(|| WidgetInfo::labeled(Role::Canvas, true, "Level"));
        let is_first_frame =
            std::mem::replace(&mut self.camera.screen, response.rect) == Rect::ZERO;
        if let Some(actor) = self.to_frame.take().or(is_first_frame.then(Obj::null)) {
            let actors =
                world.actors::<Actor>(objects).filter(|&it| actor.is_null() || it == actor);
            let places: Vec<_> = actors.filter_map(|it| location(objects, it)).collect();
            self.camera.frame(Rect::from_points(&places));
        }
        let action = self.take_input(ui, &response, objects, selection);

        let markers = world.actors::<Actor>(objects).filter_map(|it| self.marker(objects, it));
        self.markers = markers.collect();
        painter.rect_filled(response.rect, 0.0, ui.visuals().extreme_bg_color);
        self.camera.paint_grid(&painter, ui.visuals());
        let outers: Vec<_> =
            std::iter::successors(Some(*selection), |&it| objects.outer(it)).collect();
        for marker in &self.markers {
            self.paint(ui, &painter, objects, marker, outers.contains(&marker.actor.upcast()));
        }
        if world.kind(objects) == Some(WorldKind::PlayInEditor) {
            painter.rect_stroke(
                response.rect,
                0.0,
                Stroke::new(2.0, PLAY_GREEN),
                StrokeKind::Inside,
            );
        }
        action
    }

    fn take_input(
        &mut self,
        ui: &Ui,
        response: &Response,
        objects: &Objects,
        selection: &mut Obj,
    ) -> Option<Action> {
        let (pointer, origin, snaps) = ui.input(|it| {
            (it.pointer.interact_pos(), it.pointer.press_origin(), it.modifiers.command)
        });
        if !response.dragged() {
            self.drag = None;
        }
        let pointer = pointer?;
        if response.hovered() {
            let factor = ui.input(|it| it.zoom_delta() * (it.smooth_scroll_delta.y / 300.0).exp());
            self.camera.zoom_at(pointer, factor);
        }
        if response.clicked() {
            // Each click on a pile takes the next of its actors.
            let pile = self.actors_at(pointer);
            let next = pile.iter().skip_while(|it| it.upcast() != *selection).nth(1);
            *selection = next.or(pile.first()).copied().unwrap_or_default().upcast();
        }
        if response.drag_started_by(PointerButton::Primary)
            && let Some(origin) = origin
            && let pile = self.actors_at(origin)
            && let Some(&actor) = pile.iter().find(|it| it.upcast() == *selection).or(pile.first())
        {
            let grip = self.camera.to_level(origin) - location(objects, actor)?;
            (*selection, self.drag) = (actor.upcast(), Some((actor, grip, Gesture::new())));
        }
        let place = self.camera.to_level(pointer);
        if let Some((actor, grip, gesture)) = self.drag {
            return Some(Action::Move(actor, self.camera.round(place - grip, snaps), gesture));
        }
        self.camera.pan(response.drag_delta());
        let source = response.dnd_release_payload::<Source>()?;
        Some(Action::Place(*source, Some(self.camera.round(place, snaps))))
    }

    /// The nearest first.
    fn actors_at(&self, point: Pos2) -> Vec<Obj<Actor>> {
        let distance = |marker: &Marker| marker.centre.distance(point);
        let mut hits: Vec<_> =
            self.markers.iter().filter(|it| distance(it) <= it.radius + 4.0).collect();
        hits.sort_by(|a, b| distance(a).total_cmp(&distance(b)));
        hits.into_iter().map(|marker| marker.actor).collect()
    }

    /// `None` if it is out of view.
    fn marker(&self, objects: &Objects, actor: Obj<Actor>) -> Option<Marker> {
        let centre = self.camera.to_screen(location(objects, actor)?);
        let body = actor.component::<SphereComponent>(objects).and_then(|sphere| {
            let scale = sphere.world_transform(objects)?.scale.map(f32::abs);
            Some(objects[sphere].radius * scale.into_iter().fold(f32::INFINITY, f32::min))
        });
        let radius = body.map_or(4.0, |it| self.camera.scale(vec2(it, 0.0)).x.clamp(6.0, 400.0));
        self.camera.screen.expand(radius).contains(centre).then_some(Marker {
            actor,
            centre,
            radius,
        })
    }

    fn paint(
        &self,
        ui: &Ui,
        painter: &Painter,
        objects: &Objects,
        marker: &Marker,
        is_selected: bool,
    ) {
        let (&Marker { actor, centre, radius }, visuals) = (marker, ui.visuals());
        let class = class_name(objects, actor);
        let colour = colour(objects, actor, class);
        let transform = actor.actor_transform(objects).unwrap_or_default().with_location([0.0; 3]);
        let [x, y, _] = transform.transform_point([1.0, 0.0, 0.0]);
        let facing = vec2(x, -y).normalized();
        painter.line_segment([centre, centre + facing * (radius + 5.0)], Stroke::new(2.0, colour));
        painter.circle_filled(centre, radius, colour);
        if radius >= 8.0 {
            let (initial, font) =
                (class.chars().take(1).collect::<String>(), FontId::monospace(12.0));
            painter.text(centre, Align2::CENTER_CENTER, initial, font, Color32::BLACK);
        }
        if is_selected {
            painter.circle_stroke(
                centre,
                radius + 3.0,
                Stroke::new(2.0, visuals.strong_text_color()),
            );
        }
        let is_crowded = self.markers.len() > MOST_NAMED
            || self.markers.iter().any(|it| {
                let offset = (it.centre - centre).abs();
                it.actor != actor
                    && it.radius >= radius
                    && offset.x < 64.0
                    && offset.y < radius + 16.0
            });
        if is_selected || !is_crowded {
            let name = objects.name(actor).unwrap_or_default();
            let ink = if is_selected { visuals.strong_text_color() } else { visuals.text_color() };
            let below = centre + vec2(0.0, radius + 5.0);
            painter.text(below, Align2::CENTER_TOP, name, FontId::proportional(12.0), ink);
        }
        if self.markers.len() <= MOST_NAMED {
            // For screen readers. It takes no input, which the view handles as a whole.
            let rect = Rect::from_center_size(centre, Vec2::splat(2.0 * radius));
            let name = || format!("{} in the level", objects.name(actor).unwrap_or_default());
            let response = ui.interact(rect, ui.make_persistent_id(actor), Sense::hover());
            response.widget_info(|| WidgetInfo::labeled(Role::Image, true, name()));
        }
    }
}

fn location(objects: &Objects, actor: Obj<Actor>) -> Option<Pos2> {
    let [x, y, _] = actor.actor_transform(objects)?.location;
    Some(pos2(x, y)).filter(|place| place.is_finite())
}

/// For a placeholder, that of the class that it stands for.
fn class_name(objects: &Objects, actor: Obj<Actor>) -> &str {
    let unknown = UnknownData::of(objects, actor).and_then(|it| objects[it].placeholder_for());
    let known = || Some(objects.class_of(actor)?.info(objects)?.name());
    unknown.and_then(|it| it.rsplit('.').next()).or_else(known).unwrap_or_default()
}

/// A fighter has its team's, and any other actor one that depends on its class.
fn colour(objects: &Objects, actor: Obj<Actor>, class: &str) -> Color32 {
    match actor.cast::<Fighter>(objects).map(|fighter| objects[fighter].team) {
        Some(Team::Red) => Color32::from_rgb(232, 108, 96),
        Some(Team::Blue) => Color32::from_rgb(100, 160, 240),
        None => {
            let hue = class.bytes().fold(0_u8, |hue, it| hue.wrapping_mul(31).wrapping_add(it));
            egui::ecolor::Hsva::new(f32::from(hue) / 256.0, 0.55, 0.7, 1.0).into()
        }
    }
}
