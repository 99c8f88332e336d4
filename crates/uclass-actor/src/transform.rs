//! Location, rotation and scale.

use glam::{Mat4, Quat, Vec3};
use uclass_core::Property;

use crate::WorldError;

/// How far a rotation's squared length may be from one, so that typed-in decimals pass.
const UNIT_TOLERANCE: f32 = 0.01;

/// Scales, then rotates, then moves. It has no units and no up axis: those are the host's.
///
/// Its parts are arrays, which every maths library converts to and from. With the feature `glam-0_33` or
/// `glam-0_34`, the whole converts to and from glam's types.
///
/// ```
/// # use uclass_actor::Transform;
/// let seat = Transform::from_location([1.0, 0.0, 0.0]);
/// let car = Transform::from_location([0.0, 5.0, 0.0]).with_scale([2.0; 3]);
/// assert_eq!(seat.then(car).location, [2.0, 5.0, 0.0]);
/// assert_eq!(seat.then(car).relative_to(car), seat);
/// ```
#[doc(alias = "FTransform")]
#[derive(Property, Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Transform {
    /// Where the origin goes.
    pub location: [f32; 3],
    /// A unit quaternion, as `[x, y, z, w]`.
    pub rotation: [f32; 4],
    /// The factor along each local axis.
    pub scale: [f32; 3],
}

impl Default for Transform {
    #[inline]
    fn default() -> Self {
        Transform::IDENTITY
    }
}

impl Transform {
    /// Changes nothing.
    pub const IDENTITY: Transform = Transform::from_location([0.0; 3]);

    /// A transform from its three parts.
    #[inline]
    pub const fn new(location: [f32; 3], rotation: [f32; 4], scale: [f32; 3]) -> Transform {
        Transform { location, rotation, scale }
    }

    /// Moves, and neither rotates nor scales.
    #[inline]
    pub const fn from_location(location: [f32; 3]) -> Transform {
        Transform::new(location, [0.0, 0.0, 0.0, 1.0], [1.0; 3])
    }

    /// The same with another location.
    #[must_use]
    pub const fn with_location(self, location: [f32; 3]) -> Transform {
        Transform { location, ..self }
    }

    /// The same with another rotation, a unit quaternion as `[x, y, z, w]`.
    #[must_use]
    pub const fn with_rotation(self, rotation: [f32; 4]) -> Transform {
        Transform { rotation, ..self }
    }

    /// The same with a rotation about `axis`, which is not zero. A quarter turn about Z takes X to Y.
    #[must_use]
    pub fn with_axis_angle(self, axis: [f32; 3], radians: f32) -> Transform {
        let axis = Vec3::from(axis);
        let (sin, cos) = (radians / 2.0).sin_cos();
        let [x, y, z] = (axis / axis.length() * sin).to_array();
        self.with_rotation([x, y, z, cos])
    }

    /// The same with another scale.
    #[must_use]
    pub const fn with_scale(self, scale: [f32; 3]) -> Transform {
        Transform { scale, ..self }
    }

    /// This transform followed by `parent`: a relative transform becomes a world transform.
    ///
    /// Scales multiply axis by axis, so there is never a shear. A negative one in `parent` mirrors the
    /// rotation too.
    #[must_use]
    #[inline]
    pub fn then(self, parent: Transform) -> Transform {
        Transform {
            location: parent.transform_point(self.location),
            rotation: (parent.quat() * parent.mirror(self.quat())).to_array(),
            scale: (Vec3::from(parent.scale) * Vec3::from(self.scale)).into(),
        }
    }

    /// The transform that gives this one when followed by `parent`.
    ///
    /// Along an axis that `parent` scales to nothing, the location and the scale are zero.
    #[must_use]
    pub fn relative_to(self, parent: Transform) -> Transform {
        self.relative_to_or(parent, Transform::IDENTITY.with_scale([0.0; 3]))
    }

    /// As `relative_to`, with the location and the scale of `fallback` along an axis that `parent`
    /// scales to nothing.
    pub(crate) fn relative_to_or(self, parent: Transform, fallback: Transform) -> Transform {
        let unscale = |vector: Vec3, fallback: [f32; 3]| {
            let quotient = vector / Vec3::from(parent.scale);
            Vec3::select(quotient.is_finite_mask(), quotient, fallback.into()).to_array()
        };
        let inverse = parent.quat().conjugate();
        let offset = inverse * (Vec3::from(self.location) - Vec3::from(parent.location));
        Transform {
            location: unscale(offset, fallback.location),
            rotation: parent.mirror(inverse * self.quat()).to_array(),
            scale: unscale(self.scale.into(), fallback.scale),
        }
    }

    /// `rotation` as seen in the mirrors that this transform's negative scales make. A mirror keeps
    /// the turn about its own axis, and reverses those about the other two.
    #[inline]
    fn mirror(self, rotation: Quat) -> Quat {
        let [x, y, z] = self.scale.map(|factor| if factor < 0.0 { -1.0 } else { 1.0 });
        Quat::from_xyzw(rotation.x * y * z, rotation.y * x * z, rotation.z * x * y, rotation.w)
    }

    /// Where a local point ends up.
    #[inline]
    pub fn transform_point(self, point: [f32; 3]) -> [f32; 3] {
        let scaled = Vec3::from(point) * Vec3::from(self.scale);
        (self.quat() * scaled + Vec3::from(self.location)).into()
    }

    /// The columns of the matrix that does the same.
    pub fn to_matrix(self) -> [[f32; 4]; 4] {
        Mat4::from_scale_rotation_translation(self.scale.into(), self.quat(), self.location.into())
            .to_cols_array_2d()
    }

    #[inline]
    pub(crate) fn quat(self) -> Quat {
        Quat::from_array(self.rotation)
    }

    /// Checks the transform as a spawn or a move does.
    ///
    /// # Errors
    /// [`WorldError::InvalidTransform`] if a number is not finite or the rotation is not of unit length.
    #[inline]
    pub fn validate(self) -> Result<(), WorldError> {
        let finite = Vec3::from(self.location).is_finite()
            && Vec3::from(self.scale).is_finite()
            && self.quat().is_finite();
        let reason = if !finite {
            "the transform is not finite"
        } else if (self.quat().length_squared() - 1.0).abs() > UNIT_TOLERANCE {
            "the rotation is not a unit quaternion"
        } else {
            return Ok(());
        };
        Err(WorldError::InvalidTransform { transform: self, reason })
    }
}

/// The conversions between a transform and the types of one version of glam.
#[cfg(any(feature = "glam-0_33", feature = "glam-0_34"))]
macro_rules! glam_conversions {
    ($glam:ident) => {
        const _: () = {
            use $glam::{Affine3A, Mat4, Quat, Vec3};

            /// From a location.
            impl From<Vec3> for Transform {
                fn from(location: Vec3) -> Transform {
                    Transform::from_location(location.into())
                }
            }

            /// From a location and a rotation.
            impl From<(Vec3, Quat)> for Transform {
                fn from((location, rotation): (Vec3, Quat)) -> Transform {
                    (location, rotation, Vec3::ONE).into()
                }
            }

            /// From a location, a rotation and a scale.
            impl From<(Vec3, Quat, Vec3)> for Transform {
                fn from((location, rotation, scale): (Vec3, Quat, Vec3)) -> Transform {
                    Transform::new(location.into(), rotation.to_array(), scale.into())
                }
            }

            /// A shear is lost.
            impl From<Affine3A> for Transform {
                fn from(affine: Affine3A) -> Transform {
                    let (scale, rotation, location) = affine.to_scale_rotation_translation();
                    (location, rotation, scale).into()
                }
            }

            /// A shear or a projection is lost.
            impl From<Mat4> for Transform {
                fn from(matrix: Mat4) -> Transform {
                    Affine3A::from_mat4(matrix).into()
                }
            }

            /// The location, the rotation and the scale.
            impl From<Transform> for (Vec3, Quat, Vec3) {
                fn from(transform: Transform) -> Self {
                    (transform.location.into(), transform.into(), transform.scale.into())
                }
            }

            /// The rotation.
            impl From<Transform> for Quat {
                fn from(transform: Transform) -> Quat {
                    Quat::from_array(transform.rotation)
                }
            }

            impl From<Transform> for Affine3A {
                fn from(transform: Transform) -> Affine3A {
                    let (location, rotation, scale) = transform.into();
                    Affine3A::from_scale_rotation_translation(scale, rotation, location)
                }
            }

            impl From<Transform> for Mat4 {
                fn from(transform: Transform) -> Mat4 {
                    Affine3A::from(transform).into()
                }
            }

            /// As [`Transform::transform_point`].
            impl std::ops::Mul<Vec3> for Transform {
                type Output = Vec3;

                fn mul(self, point: Vec3) -> Vec3 {
                    self.transform_point(point.into()).into()
                }
            }
        };
    };
}

#[cfg(feature = "glam-0_33")]
glam_conversions!(glam_0_33);
#[cfg(feature = "glam-0_34")]
glam_conversions!(glam);
