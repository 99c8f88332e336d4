//! glam's types in files, and transforms to and from them.

use glam::{Affine3A, IVec2, Mat2, Mat4, Quat, Vec2, Vec3, Vec3A};
use uclass::prelude::*;

use super::Bench;

#[test]
fn a_vector_is_a_list_of_all_its_components() {
    let bench = Bench::new(Vec3::ZERO);
    assert_eq!(bench.read("[1, 2, 3]"), Vec3::new(1.0, 2.0, 3.0));
    bench.assert_spells(Vec3::new(1.0, 2.5, -3.0), "[1.0, 2.5, -3.0]");
    bench.assert_refuses("[1, 2]", "expected `[x, y, z]`, found a list of 2");
    Bench::new(IVec2::ZERO).assert_spells(IVec2::new(4, -2), "[4, -2]");
    Bench::new(Vec::new()).round_trip(&vec![Vec3::X, Vec3::NEG_ONE, Vec3::MAX]);
    Bench::new(Vec::new()).round_trip(&vec![Vec3A::X, Vec3A::MIN]);
    Bench::new(None).round_trip(&Some(Mat4::from_rotation_x(1.0)));
    assert_eq!(Bench::new(Mat2::ZERO).read("[[1, 0], [0, 1]]"), Mat2::IDENTITY);
}

#[test]
fn a_vector_in_a_table_still_reads_and_can_set_a_part() {
    assert_eq!(Bench::new(Vec3::ONE).read("{ y = 2 }"), Vec3::new(1.0, 2.0, 1.0));
    let points = Bench::new(Vec::<Vec2>::new())
        .read("[{ x = 1.0, y = 2.0 }, { x = 3.0, y = 4.0 }, [5.0, 6.0]]");
    assert_eq!(points, [Vec2::new(1.0, 2.0), Vec2::new(3.0, 4.0), Vec2::new(5.0, 6.0)]);
}

#[test]
fn a_component_that_a_vector_lacks_outlasts_an_edit() {
    let bench = Bench::new(Vec::<Vec2>::new());
    bench.write("[{ x = 1.0, y = 2.0, z = 9.0 }, [0.123456789012, 4.0]]");
    let (mut next, root, warnings) = bench.load("typed.toml").unwrap();
    assert_eq!(warnings.len(), 2);
    let holder = next.holder_in(root);
    next.objects.set_property(holder, "value[0].y", 7.0_f32).unwrap();
    next.objects.save_file(root, "typed.toml").unwrap();
    let text = next.text("typed.toml");
    assert!(text.contains("[{ x = 1.0, y = 7.0, z = 9.0 }, [0.123456789012, 4.0]]"), "{text}");
}

#[test]
fn a_transform_takes_and_gives_glams_types() {
    let parts = (Vec3::new(1.0, 2.0, 3.0), Quat::from_rotation_z(0.5), Vec3::new(2.0, 1.0, 3.0));
    let transform = Transform::from(parts);
    assert_eq!((transform.into(), Quat::from(transform)), (parts, parts.1));
    assert_eq!(Transform::from(parts.0), Transform::from_location([1.0, 2.0, 3.0]));
    assert_eq!(Transform::from((parts.0, parts.1)), transform.with_scale([1.0; 3]));

    let matrix = Mat4::from(transform);
    assert_eq!(matrix.to_cols_array_2d(), transform.to_matrix());
    for back in [Transform::from(matrix), Affine3A::from(transform).into()] {
        assert!((back * Vec3::ONE).abs_diff_eq(matrix.transform_point3(Vec3::ONE), 1e-5));
    }
}
