//! Reflection reaches glam's types by offset, so each member is held against glam's own accessor.

#![cfg(any(feature = "glam-0_33", feature = "glam-0_34"))]

/// Checks the listed members of a value whose components all differ.
macro_rules! check {
    ($ty:ident::$from:ident($number:ty): $($member:ident)*) => {{
        #[derive(UClass, Default)]
        #[uclass(package = "glam")]
        struct Holder {
            value: $ty,
            list: Vec<$ty>,
        }

        let sample = $ty::$from(&std::array::from_fn::<$number, 16, _>(|at| (at + 1) as $number));
        let Kind::Struct(members) = TypeInfo::of::<$ty>().kind() else { panic!("not a struct") };
        assert!(members.iter().map(|it| it.name()).eq([$(stringify!($member)),*]));

        let mut objects = store();
        let [source, target] = [(); 2].map(|()| objects.create::<Holder>());
        objects[source].value = sample;
        $(
            let path = concat!("value.", stringify!($member));
            assert_eq!(objects.get_property(source, path), Ok(sample.$member), "{}", stringify!($ty));
            objects.set_property(target, path, sample.$member).unwrap();
        )*
        let value = objects.get_value(source, "value").unwrap();
        objects.set_value(target, "list", &Value::List(vec![value])).unwrap();
        assert_eq!([objects[target].value, objects[target].list[0]], [sample; 2]);
    }};
}

macro_rules! glam_tests {
    ($glam:ident) => {
        use ::$glam::*;
        use uclass_core::prelude::*;
        use uclass_core::{Kind, TypeInfo, Value};

        use crate::fixture::store;

        #[test]
        fn vectors_and_quaternions_have_glams_components() {
            check!(Vec2::from_slice(f32): x y);
            check!(Vec3::from_slice(f32): x y z);
            check!(Vec3A::from_slice(f32): x y z);
            check!(Vec4::from_slice(f32): x y z w);
            check!(Quat::from_slice(f32): x y z w);
            check!(DVec2::from_slice(f64): x y);
            check!(DVec3::from_slice(f64): x y z);
            check!(DVec4::from_slice(f64): x y z w);
            check!(DQuat::from_slice(f64): x y z w);
            check!(IVec2::from_slice(i32): x y);
            check!(IVec3::from_slice(i32): x y z);
            check!(IVec4::from_slice(i32): x y z w);
            check!(UVec2::from_slice(u32): x y);
            check!(UVec3::from_slice(u32): x y z);
            check!(UVec4::from_slice(u32): x y z w);
        }

        #[test]
        fn matrices_have_glams_columns() {
            check!(Mat2::from_cols_slice(f32): x_axis y_axis);
            check!(Mat3::from_cols_slice(f32): x_axis y_axis z_axis);
            check!(Mat3A::from_cols_slice(f32): x_axis y_axis z_axis);
            check!(Mat4::from_cols_slice(f32): x_axis y_axis z_axis w_axis);
            check!(Affine2::from_cols_slice(f32): x_axis y_axis translation);
            check!(Affine3A::from_cols_slice(f32): x_axis y_axis z_axis translation);
        }
    };
}

#[cfg(feature = "glam-0_33")]
mod v0_33 {
    glam_tests!(glam_0_33);
}

#[cfg(feature = "glam-0_34")]
mod v0_34 {
    glam_tests!(glam_0_34);
}
