//! Changes to a scene, or to how it is built, that must leave its picture the same.

use bsp_geom::Aabb;
use bsp_geom::glam::{DAffine3, DQuat, DVec3};
use bsp_render_soft::{
    Camera, CameraError, Color, Framing, Image, Projection, RasterOptions, Vertex, paint,
};
use bsp_tree::BuildOptions;

use crate::order::crossing_faces;
use crate::scene::*;

/// Triangles that cross each other, with lines and markers among them.
fn tangle() -> Scene {
    (0..36).fold(Scene::default(), |scene, index| {
        let wave =
            |rate: f64, corner: u32| (rate * f64::from(3 * index + corner + 1).powi(2)).sin();
        let [a, b, c] =
            [0, 1, 2].map(|corner| [1.1, 2.3, 3.9].map(|rate| 2.0 * wave(rate, corner)));
        let [red, green, blue] = a.map(|value| value.abs() as f32 / 2.0);
        let color = Color::rgba(red, green, blue, 0.6);
        match index % 6 {
            0 => scene.with(color, [a]),
            1 => scene.with(color, [a, b]),
            _ => scene.with(color, [a, b, c]),
        }
    })
}

/// The pictures, in perspective and in parallel, of a scene that is moved with its cameras.
fn pictures(scene: &Scene, transform: DAffine3, options: &BuildOptions) -> [Image; 2] {
    let [eye, target] =
        [DVec3::new(2.0, 3.0, 6.0), DVec3::ZERO].map(|at| transform.transform_point3(at));
    let up = transform.transform_vector3(DVec3::Y);
    let lenses = [
        Projection::Perspective { fov_degrees: 45.0 },
        Projection::Orthographic {
            height: 6.0 * up.length(),
        },
    ];
    lenses.map(|lens| {
        let camera = Camera::new(eye, target, up, lens).unwrap();
        Picture::of(
            &scene
                .clone()
                .transformed(transform)
                .drawing(&camera, options),
            camera,
        )
        .image
    })
}

fn unmoved() -> [Image; 2] {
    pictures(&tangle(), DAffine3::IDENTITY, &BuildOptions::default())
}

#[track_caller]
fn assert_alike(images: &[Image; 2], expected: &[Image; 2]) {
    for (image, expected) in images.iter().zip(expected) {
        assert_eq!(mismatches_off_edges(image, expected), 0);
        assert!(
            mismatches(image, expected, 1) < 100,
            "{}",
            mismatches(image, expected, 1)
        );
    }
}

#[test]
fn turning_scaling_and_moving_far_away_change_nothing() {
    let expected = unmoved();
    for transform in [
        DAffine3::from_quat(DQuat::from_scaled_axis([0.4, -1.1, 2.0].into())),
        DAffine3::from_scale(DVec3::splat(2f64.powi(-30))),
        DAffine3::from_scale(DVec3::splat(2f64.powi(30))),
        DAffine3::from_translation([5e5, 5e6, 0.0].into()),
    ] {
        assert_alike(
            &pictures(&tangle(), transform, &BuildOptions::default()),
            &expected,
        );
    }
}

#[test]
fn a_mirrored_scene_gives_the_mirrored_picture() {
    let mirror = DAffine3::from_scale([-1.0, 1.0, 1.0].into());
    for (image, expected) in pictures(&tangle(), mirror, &BuildOptions::default())
        .iter()
        .zip(unmoved())
    {
        let flipped = image
            .pixels()
            .chunks(SIDE as usize)
            .flat_map(|row| row.iter().rev());
        let differences: Vec<u8> = flipped
            .zip(expected.pixels())
            .map(|(a, b)| difference(*a, *b))
            .collect();
        // The samples are not quite symmetric, so an edge may gain or lose one of the sixteen.
        assert!(differences.iter().all(|&difference| difference <= 32));
        assert!(
            differences
                .iter()
                .filter(|&&difference| difference > 1)
                .count()
                < 200
        );
    }
}

#[test]
fn input_order_and_build_strategy_change_nothing() {
    let (expected, mut reversed) = (unmoved(), tangle());
    reversed.0.reverse();
    assert_alike(
        &pictures(&reversed, DAffine3::IDENTITY, &BuildOptions::default()),
        &expected,
    );
    for options in [BuildOptions::best(), BuildOptions::shuffled(7)] {
        assert_alike(
            &pictures(&tangle(), DAffine3::IDENTITY, &options),
            &expected,
        );
    }
}

#[test]
fn a_scene_flattened_a_billion_times_keeps_its_layers() {
    let camera = from_above(5.0);
    let scene = crossing_faces().transformed(DAffine3::from_scale([1e3, 1.0, 1e-9].into()));
    let image = paint(
        &scene.drawing(&camera, &BuildOptions::default()),
        &camera,
        &RasterOptions::new(4, 1),
    )
    .unwrap();
    let [left, right] = [1, 2].map(|x| image.pixels()[x]);
    assert!(left[0] > left[2] && right[0] < right[2]);
}

#[cfg(feature = "parallel")]
#[test]
fn the_number_of_threads_changes_no_byte() {
    let on = |threads| {
        rayon::ThreadPoolBuilder::new()
            .num_threads(threads)
            .build()
            .unwrap()
            .install(unmoved)
    };
    assert_eq!(on(1), on(5));
}

#[test]
fn a_framed_box_just_fits_at_any_scale_and_place() {
    let framings = [
        Framing::default()
            .fov_degrees(35.0)
            .direction(DVec3::new(-1.0, -0.5, -2.0)),
        Framing::default()
            .orthographic(true)
            .direction(DVec3::NEG_Y),
    ];
    for (origin, scale) in [(0.0, 2f64.powi(-30)), (0.0, 2f64.powi(30)), (5e6, 1.0)] {
        let (min, size) = (DVec3::splat(origin), DVec3::new(3.0, 1.0, 2.0) * scale);
        for framing in framings {
            let camera = framing
                .camera(
                    Aabb {
                        min,
                        max: min + size,
                    },
                    2.0,
                )
                .unwrap();
            let viewport = camera.viewport(400, 200);
            let reaches = (0..8).map(|bits: u32| {
                let corner =
                    min + size * DVec3::from([0, 1, 2].map(|axis| f64::from(bits >> axis & 1)));
                (viewport.project(corner).unwrap().position / viewport.size() - 0.5)
                    .abs()
                    .max_element()
            });
            assert!((0.45..0.5).contains(&reaches.fold(0.0, f64::max)));
        }
    }
}

#[test]
fn a_camera_that_cannot_see_is_an_error() {
    let lens = |fov_degrees| Projection::Perspective { fov_degrees };
    let error = |eye: DVec3, up: DVec3, lens| Camera::new(eye, DVec3::ZERO, up, lens).err();
    assert_eq!(
        error(DVec3::NAN, DVec3::Y, lens(40.0)),
        Some(CameraError::NotFinite)
    );
    assert_eq!(
        error(DVec3::ZERO, DVec3::Y, lens(40.0)),
        Some(CameraError::EyeAtTarget)
    );
    assert_eq!(
        error(DVec3::Z, DVec3::ZERO, lens(40.0)),
        Some(CameraError::ZeroUp)
    );
    assert_eq!(
        error(DVec3::Z, DVec3::Y, lens(180.0)),
        Some(CameraError::FieldOfView(180.0))
    );
    assert_eq!(
        error(DVec3::Z, DVec3::Y, Projection::Orthographic { height: 0.0 }),
        Some(CameraError::Height(0.0))
    );
    assert_eq!(
        looking([0.0, 0.0, 1.0], [0.0; 3], 40.0)
            .with_near(0.0)
            .err(),
        Some(CameraError::Near(0.0))
    );
}

#[test]
fn a_face_seen_edge_on_stays_a_line_however_far_it_reaches() {
    let viewport = looking([1.0, 2.0, 3.0], [0.0; 3], 100.0).viewport(280, 210);
    for far in [1e1, 1e4, 1e7, 1e10] {
        let corners = [[-far; 3], [-far, 0.0, far], [3.0; 3]].map(Vertex::new);
        let mut ring = Vec::new();
        viewport.clip_polygon(&corners, &mut ring);
        let [on, ahead] = [0.0, -1.0].map(|it| viewport.project(DVec3::splat(it)).unwrap());
        let across = (ahead.position - on.position).normalize().perp();
        assert!(ring.len() >= 3);
        for corner in ring {
            let aside = across.dot(corner.position - on.position);
            assert!(aside.abs() < 0.01, "{aside} pixels off, reaching {far}");
        }
    }
}
