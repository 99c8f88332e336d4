//! glam's types as properties.
//!
//! The SIMD types have no fields to take an offset of, but they dereference to plain structs of
//! their components in order. So all are described as equal members side by side, which a test
//! holds against glam's own accessors.

#![allow(unsafe_code)]

use super::{Assemble, Parts, Property, PropertyDecl, Type, TypeInfo, property, struct_type};

macro_rules! members {
    ($glam:ident; $($name:ident: $member:ty, $new:ident($($field:ident $index:literal),*);)*) => {$(
        impl Property for $glam::$name {
            const TYPE: Type<Self> = {
                assert!(size_of::<Self>() >= [$($index),*].len() * size_of::<$member>());
                assert!(align_of::<Self>() >= align_of::<$member>());
                let fields = const { &[$(property(PropertyDecl {
                    name: stringify!($field),
                    offset: $index * size_of::<$member>(),
                    ty: TypeInfo::of::<$member>,
                    ..PropertyDecl::BLANK
                })),*] };
                // SAFETY: the type is `repr(C)` or a SIMD register of plain numbers, and the
                // assertions keep each member inside it and aligned.
                unsafe { struct_type(fields, Some(Self::default)) }.positional()
            };
        }

        impl Assemble for $glam::$name {
            fn assemble(_: usize, parts: &mut Parts) -> Option<Self> {
                $(let $field = parts.take::<$member>()?;)*
                Some(Self::$new($($field),*))
            }
        }
    )*};
}

macro_rules! glam_properties {
    ($glam:ident) => {
        members! {
            $glam;
            Vec2: f32, new(x 0, y 1);
            Vec3: f32, new(x 0, y 1, z 2);
            Vec3A: f32, new(x 0, y 1, z 2);
            Vec4: f32, new(x 0, y 1, z 2, w 3);
            Quat: f32, from_xyzw(x 0, y 1, z 2, w 3);
            DVec2: f64, new(x 0, y 1);
            DVec3: f64, new(x 0, y 1, z 2);
            DVec4: f64, new(x 0, y 1, z 2, w 3);
            DQuat: f64, from_xyzw(x 0, y 1, z 2, w 3);
            IVec2: i32, new(x 0, y 1);
            IVec3: i32, new(x 0, y 1, z 2);
            IVec4: i32, new(x 0, y 1, z 2, w 3);
            UVec2: u32, new(x 0, y 1);
            UVec3: u32, new(x 0, y 1, z 2);
            UVec4: u32, new(x 0, y 1, z 2, w 3);
            Mat2: $glam::Vec2, from_cols(x_axis 0, y_axis 1);
            Mat3: $glam::Vec3, from_cols(x_axis 0, y_axis 1, z_axis 2);
            Mat3A: $glam::Vec3A, from_cols(x_axis 0, y_axis 1, z_axis 2);
            Mat4: $glam::Vec4, from_cols(x_axis 0, y_axis 1, z_axis 2, w_axis 3);
            Affine2: $glam::Vec2, from_cols(x_axis 0, y_axis 1, translation 2);
            Affine3A: $glam::Vec3A, from_cols(x_axis 0, y_axis 1, z_axis 2, translation 3);
        }
    };
}

#[cfg(feature = "glam-0_33")]
glam_properties!(glam_0_33);
#[cfg(feature = "glam-0_34")]
glam_properties!(glam_0_34);
