//! Unreal's Euler angles.

/// Pitch, yaw and roll, in degrees. Roll applies first and yaw last. A quarter turn of yaw takes X to
/// Y, of pitch X to Z, and of roll Z to Y.
pub(super) type Rotator = [f64; 3];

/// As `[x, y, z, w]`.
pub(super) fn to_quaternion([pitch, yaw, roll]: Rotator) -> [f32; 4] {
    let half = |degrees: f64| (degrees % 720.0 / 2.0).to_radians().sin_cos();
    let ((sx, cx), (sy, cy), (sz, cz)) = (half(-roll), half(-pitch), half(yaw));
    let product = [
        cz * cy * sx - sz * sy * cx,
        cz * sy * cx + sz * cy * sx,
        sz * cy * cx - cz * sy * sx,
        cz * cy * cx + sz * sy * sx,
    ];
    // Half a turn should read `[0, 0, 1, 0]` in a file, without the error of `cos`.
    product.map(|part| if part.abs() < 1e-12 { 0.0 } else { part as f32 })
}

/// With the pitch from -90 to 90, and the others from -180 to 180.
pub(super) fn from_quaternion(quaternion: [f32; 4]) -> Rotator {
    let [x, y, z, w] = quaternion.map(f64::from);
    let forward = [w * w + x * x - y * y - z * z, 2.0 * (x * y + w * z), 2.0 * (x * z - w * y)];
    let level = forward[0].hypot(forward[1]);
    let (yaw, roll) = if level < 1e-6 {
        // Looking straight up or down, yaw and roll turn about one axis.
        ((2.0 * (w * z - x * y)).atan2(w * w - x * x + y * y - z * z), 0.0)
    } else {
        let roll = -(2.0 * (y * z + w * x)).atan2(w * w - x * x - y * y + z * z);
        (forward[1].atan2(forward[0]), roll)
    };
    [forward[2].atan2(level), yaw, roll].map(f64::to_degrees)
}
