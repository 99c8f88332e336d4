//! Small buttons. They are drawn with lines, since the host's fonts may have no symbols.

use egui::{Response, Role, Sense, Shape, Stroke, Ui, Vec2, WidgetInfo, vec2};

pub(crate) const SIZE: f32 = 18.0;

#[derive(Clone, Copy)]
pub(crate) enum Icon {
    Add,
    Apply,
    Closed,
    Open,
    Remove,
    Revert,
    Unequal,
}

impl Icon {
    pub(crate) fn fold(is_open: bool) -> Icon {
        if is_open { Icon::Open } else { Icon::Closed }
    }

    /// `name` is what a screen reader says.
    pub(crate) fn button(self, ui: &mut Ui, name: &str) -> Response {
        let (rect, response) = ui.allocate_exact_size(Vec2::splat(SIZE), Sense::click());
        response.widget_info(|| WidgetInfo::labeled(Role::Button, ui.is_enabled(), name));
        let visuals = ui.style().interact(&response);
        if response.hovered() || response.has_focus() {
            ui.painter().rect_filled(rect, visuals.corner_radius, visuals.weak_bg_fill);
        }
        self.paint(ui, rect.center(), visuals.fg_stroke.color);
        response
    }

    pub(crate) fn paint(self, ui: &Ui, centre: egui::Pos2, colour: egui::Color32) {
        for line in self.lines() {
            let points = line.iter().map(|&(x, y)| centre + vec2(x.into(), y.into()));
            ui.painter().add(Shape::line(points.collect(), Stroke::new(1.4, colour)));
        }
    }

    fn lines(self) -> &'static [&'static [(i8, i8)]] {
        match self {
            Icon::Add => &[&[(-4, 0), (4, 0)], &[(0, -4), (0, 4)]],
            Icon::Apply => &[&[(-4, -5), (4, -5)], &[(0, 5), (0, -2)], &[(-3, 1), (0, -2), (3, 1)]],
            Icon::Closed => &[&[(-2, -4), (2, 0), (-2, 4)]],
            Icon::Open => &[&[(-4, -2), (0, 2), (4, -2)]],
            Icon::Remove => &[&[(-3, -3), (3, 3)], &[(-3, 3), (3, -3)]],
            Icon::Unequal => &[&[(-5, -2), (5, -2)], &[(-5, 2), (5, 2)], &[(3, -6), (-3, 6)]],
            Icon::Revert => &[
                &[(-1, -5), (-4, -2), (-1, 1)],
                &[(-4, -2), (2, -2), (4, -1), (5, 1), (4, 3), (2, 4), (-1, 4)],
            ],
        }
    }
}
