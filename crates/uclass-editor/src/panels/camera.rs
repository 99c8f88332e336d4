//! Looking down on the level, with x to the right and y up.

use egui::{Align2, FontId, Painter, Pos2, Rect, Stroke, Vec2, Visuals, pos2, vec2};

pub(crate) struct Camera {
    /// The place in the middle of the view.
    pub(crate) centre: Pos2,
    /// Points on the screen for each unit of the level.
    zoom: f32,
    pub(crate) screen: Rect,
}

impl Default for Camera {
    fn default() -> Camera {
        Camera { centre: Pos2::ZERO, zoom: 24.0, screen: Rect::ZERO }
    }
}

impl Camera {
    pub(crate) fn to_screen(&self, place: Pos2) -> Pos2 {
        self.screen.center() + self.scale(place - self.centre)
    }

    pub(crate) fn to_level(&self, point: Pos2) -> Pos2 {
        self.centre + (point - self.screen.center()) * vec2(1.0, -1.0) / self.zoom
    }

    pub(crate) fn scale(&self, offset: Vec2) -> Vec2 {
        offset * vec2(self.zoom, -self.zoom)
    }

    pub(crate) fn pan(&mut self, points: Vec2) {
        self.centre = self.to_level(self.screen.center() - points);
    }

    /// Keeps what is under `point` there.
    pub(crate) fn zoom_at(&mut self, point: Pos2, factor: f32) {
        let anchor = self.to_level(point);
        self.zoom = (self.zoom * factor).clamp(1e-5, 1e4);
        self.centre += anchor - self.to_level(point);
    }

    /// Shows all of `bounds`. For a single place, it keeps the zoom.
    pub(crate) fn frame(&mut self, bounds: Rect) {
        if bounds.is_finite() {
            self.centre = bounds.center();
            if bounds.size().max_elem() > 0.0 {
                self.zoom =
                    (0.72 * self.screen.size() / bounds.size()).min_elem().clamp(1e-5, 80.0);
            }
        }
    }

    /// The power of ten between two lines of the grid.
    pub(crate) fn grid_step(&self) -> f32 {
        10_f32.powi((12.0 / self.zoom).log10().ceil() as i32)
    }

    /// Rounds to the grid, or else to about a point on the screen, so that files get short numbers.
    pub(crate) fn round(&self, place: Pos2, to_grid: bool) -> [f32; 2] {
        let per_unit =
            10_f64.powi(-(self.grid_step().log10().round() as i32) + if to_grid { 0 } else { 2 });
        [place.x, place.y].map(|it| ((f64::from(it) * per_unit).round() / per_unit) as f32 + 0.0)
    }

    pub(crate) fn paint_grid(&self, painter: &Painter, visuals: &Visuals) {
        let (screen, step, ink) = (self.screen, self.grid_step(), visuals.weak_text_color());
        let seen = Rect::from_two_pos(self.to_level(screen.min), self.to_level(screen.max));
        for axis in 0..2 {
            let first = (seen.min[axis] / step).ceil() as i64;
            let count = (screen.size()[axis] / (step * self.zoom)) as i64;
            for line in first..=first.saturating_add(count) {
                let at = self.to_screen(pos2(line as f32 * step, line as f32 * step));
                let strength = if line == 0 {
                    0.6
                } else if line % 5 == 0 {
                    0.25
                } else {
                    0.1
                };
                let stroke = Stroke::new(1.0, ink.gamma_multiply(strength));
                match axis {
                    0 => painter.vline(at.x, screen.y_range(), stroke),
                    _ => painter.hline(screen.x_range(), at.y, stroke),
                };
            }
        }
        let legend = format!(
            "Grid {step}. Drag to move or pan, Ctrl to snap, Shift to select more, scroll to zoom."
        );
        let corner = screen.left_bottom() + vec2(8.0, -6.0);
        painter.text(corner, Align2::LEFT_BOTTOM, legend, FontId::proportional(12.0), ink);
    }
}
