//! How an actor looks from above.

use egui::{Align2, Color32, FontId, Painter, Pos2, Shape, Stroke, Visuals, pos2, vec2};
use uclass::UnknownData;
use uclass::prelude::*;

use super::camera::Camera;

/// In points, for an actor that has no shape and is not scaled.
const PLAIN_RADIUS: f32 = 9.0;

pub(super) struct Marker {
    pub(super) actor: Obj<Actor>,
    pub(super) centre: Pos2,
    pub(super) radius: f32,
    /// The corners of its box, if it has one.
    outline: Option<[Pos2; 4]>,
}

impl Marker {
    /// `None` if it is out of view.
    pub(super) fn of(objects: &Objects, camera: &Camera, actor: Obj<Actor>) -> Option<Marker> {
        let centre = camera.to_screen(location(objects, actor)?);
        let least =
            |place: Transform| place.scale.into_iter().map(f32::abs).fold(f32::INFINITY, f32::min);
        let sphere = actor.component::<SphereComponent>(objects).and_then(|sphere| {
            Some(
                camera
                    .scale(vec2(
                        objects[sphere].radius * least(sphere.world_transform(objects)?),
                        0.0,
                    ))
                    .x,
            )
        });
        let outline = actor.component::<BoxComponent>(objects).and_then(|shape| {
            let ([x, y, _], place) = (objects[shape].half_extents, shape.world_transform(objects)?);
            let corners = [[x, y], [x, -y], [-x, -y], [-x, y]]
                .map(|[x, y]| place.transform_point([x, y, 0.0]));
            Some(corners.map(|[x, y, _]| camera.to_screen(pos2(x, y))))
        });
        let scale = actor.actor_transform(objects).filter(|_| outline.is_none()).map_or(1.0, least);
        let radius = sphere.unwrap_or(PLAIN_RADIUS * scale).clamp(6.0, 400.0);
        let reach =
            outline.iter().flatten().map(|corner| corner.distance(centre)).fold(radius, f32::max);
        camera.screen.expand(reach).contains(centre).then_some(Marker {
            actor,
            centre,
            radius,
            outline,
        })
    }

    pub(super) fn paint(
        &self,
        painter: &Painter,
        visuals: &Visuals,
        objects: &Objects,
        is_selected: bool,
    ) {
        let &Marker { actor, centre, radius, outline } = self;
        let class = class_name(objects, actor);
        let hue = class.bytes().fold(0_u8, |hue, it| hue.wrapping_mul(31).wrapping_add(it));
        let colour = Color32::from(egui::ecolor::Hsva::new(f32::from(hue) / 256.0, 0.7, 0.7, 1.0));
        let highlight = Stroke::new(2.0, visuals.strong_text_color());
        if let Some(corners) = outline {
            let stroke = if is_selected { highlight } else { Stroke::new(1.0, colour) };
            painter.add(Shape::convex_polygon(corners.into(), colour.gamma_multiply(0.2), stroke));
        }
        let place = actor.actor_transform(objects).unwrap_or_default().with_location([0.0; 3]);
        let [x, y, _] = place.transform_point([1.0, 0.0, 0.0]);
        let nose = centre + vec2(x, -y).normalized() * (radius + 7.0);
        painter.line_segment([centre, nose], Stroke::new(3.0, colour));
        painter.circle_filled(centre, radius, colour);
        if radius >= 8.0 {
            let initial = String::from_iter(class.chars().take(1));
            painter.text(
                centre,
                Align2::CENTER_CENTER,
                initial,
                FontId::monospace(12.0),
                Color32::BLACK,
            );
        }
        if is_selected {
            painter.circle_stroke(centre, radius + 3.0, highlight);
        }
    }
}

pub(super) fn location(objects: &Objects, actor: Obj<Actor>) -> Option<Pos2> {
    let [x, y, _] = actor.actor_transform(objects)?.location;
    Some(pos2(x, y)).filter(|place| place.is_finite())
}

/// For a placeholder, that of the class that it stands for.
fn class_name(objects: &Objects, actor: Obj<Actor>) -> &str {
    let unknown = UnknownData::of(objects, actor).and_then(|it| objects[it].placeholder_for());
    let known = || Some(objects.class_info_of(actor)?.name());
    unknown.and_then(|it| it.rsplit('.').next()).or_else(known).unwrap_or_default()
}
