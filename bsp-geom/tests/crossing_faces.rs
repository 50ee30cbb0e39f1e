//! Faces that cross themselves are filled once, by the non-zero rule.

use bsp_geom::glam::{DAffine3, DQuat, DVec2, DVec3, Vec3Swizzles, dvec2, dvec3};
use bsp_geom::{Error, Mesh, MeshBuilder, PrimitiveId};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

fn face(corners: &[DVec3]) -> Result<Mesh, Error> {
    let mut builder = MeshBuilder::new(corners);
    builder.polygon(&Vec::from_iter(0..corners.len() as u32))?;
    Ok(builder.build())
}

fn level(corners: &[DVec2]) -> Vec<DVec3> {
    corners.iter().map(|at| at.extend(0.0)).collect()
}

/// Joins every `step`th of `count` points on the unit circle.
fn star(count: u32, step: u32) -> Vec<DVec2> {
    let angle = |i| f64::from(i * step % count) / f64::from(count) * std::f64::consts::TAU;
    (0..count).map(|i| DVec2::from_angle(angle(i))).collect()
}

fn bow() -> [DVec2; 4] {
    [DVec2::ZERO, DVec2::ONE, DVec2::X, DVec2::Y]
}

/// How often a ring goes around a point, by adding up angles.
fn winding(ring: &[DVec2], point: DVec2) -> i32 {
    let edges = ring.iter().zip(ring.iter().cycle().skip(1));
    let angles = edges.map(|(&a, &b)| (a - point).angle_to(b - point));
    (angles.sum::<f64>() / std::f64::consts::TAU).round() as i32
}

/// Compares the mesh, which `pose` took out of the plane z = 0, with `is_filled` over a square.
#[track_caller]
fn assert_fills(mesh: &Mesh, pose: DAffine3, square: [f64; 2], is_filled: impl Fn(DVec2) -> bool) {
    let flatten = |at| pose.inverse().transform_point3(at).xy();
    let parts: Vec<Vec<_>> = (mesh.elements())
        .map(|part| part.positions().map(flatten).collect())
        .collect();
    for i in 1..300 {
        let shares = (dvec2(0.754_877_666_2, 0.569_840_290_9) * f64::from(i)).fract();
        let point = square[0] + shares * (square[1] - square[0]);
        let layers = parts.iter().filter(|part| winding(part, point) != 0);
        assert_eq!(layers.count(), usize::from(is_filled(point)), "at {point}");
    }
}

/// Positions are an attribute too: the weights must give every point of the face back.
#[track_caller]
fn assert_interpolates(mesh: &Mesh) {
    for part in mesh.elements() {
        let middle = part.positions().sum::<DVec3>() / part.vertices().len() as f64;
        let corners = part.corners();
        let corners = corners.map(|corner| (corner.position, corner.weights));
        // Inside a sliver whose area is all rounding, no weights are to be had.
        let [a, b] = [0, 1].map(|i| part.positions().nth(i).unwrap() - middle);
        let inside = (a.cross(b).length() > 1e-9).then(|| (middle, part.weights(middle)));
        for (point, weights) in corners.chain(inside) {
            let terms = weights.vertices.into_iter().zip(weights.factors);
            let mixed: DVec3 = terms.map(|(i, f)| mesh.positions()[i as usize] * f).sum();
            assert!(mixed.distance(point) < 1e-6, "{mixed} for {point}");
        }
    }
}

fn outline_length(mesh: &Mesh) -> f64 {
    let edges = mesh
        .elements()
        .flat_map(|part| part.corners().zip(part.corners().cycle().skip(1)));
    let outline = edges.filter(|(from, _)| from.original_edge);
    outline.map(|(a, b)| a.position.distance(b.position)).sum()
}

#[test]
fn a_star_and_a_bow_gain_their_crossings_and_keep_only_their_border() {
    // A pentagram's border is ten edges, each 1/φ² of a chord.
    let border = 10.0 * 0.381_966_011 * 2.0 * 72_f64.to_radians().sin();
    for (ring, crossings, length) in [
        (star(5, 2), 5, border),
        (bow().into(), 1, 2.0 + 8_f64.sqrt()),
    ] {
        let mesh = face(&level(&ring)).unwrap();
        assert_eq!(mesh.positions(), level(&ring));
        assert_eq!(mesh.all_positions().len(), ring.len() + crossings);
        assert!((outline_length(&mesh) - length).abs() < 1e-6);
    }
}

#[test]
fn stars_and_bows_are_filled_once_at_any_tilt() {
    for (turn, ring) in (0..40).zip(
        [star(5, 2), bow().into(), star(12, 5), star(8, 2)]
            .iter()
            .cycle(),
    ) {
        let axis = dvec3(1.0, f64::from(turn).sin(), 0.3).normalize();
        let pose = DAffine3::from_quat(DQuat::from_axis_angle(axis, f64::from(turn / 4)));
        let corners = level(ring).into_iter().map(|at| pose.transform_point3(at));
        let mesh = face(&corners.collect::<Vec<_>>()).unwrap();
        assert_fills(&mesh, pose, [-1.0, 1.0], |at| winding(ring, at) != 0);
        assert_interpolates(&mesh);
    }
}

#[test]
fn holes_may_cross_each_other_and_the_outline() {
    let square =
        |low: f64, high| [[low, low], [high, low], [high, high], [low, high]].map(DVec2::from);
    let rings = [square(0.0, 4.0), square(1.0, 3.0), square(2.0, 5.0)];
    let mut builder = MeshBuilder::new(&level(&rings.concat()));
    let holes: [&[u32]; 2] = [&[4, 5, 6, 7], &[11, 10, 9, 8]];
    builder.polygon_with_holes(&[0, 1, 2, 3], &holes).unwrap();
    assert_fills(&builder.build(), DAffine3::IDENTITY, [0.0, 5.0], |at| {
        rings.map(|ring| winding(&ring, at)) == [1, 0, 0]
    });
}

#[test]
fn rings_in_any_order_are_one_primitive_with_holes_and_islands() {
    let circle = |x: f64, radius: f64, way: f64| {
        let corners = star(12, 1).into_iter();
        Vec::from_iter(corners.map(|at| dvec2(x, 0.0) + dvec2(1.0, way) * at * radius))
    };
    for way in [1.0, -1.0] {
        let rings = [
            circle(-1.0, 1.5, -way),
            circle(3.5, 1.0, -way),
            circle(-1.0, 3.0, way),
            circle(-1.0, 0.7, way),
        ];
        let mut builder = MeshBuilder::new(&level(&rings.concat()));
        let indices = Vec::from_iter(0..48);
        builder
            .polygon_from_rings(&Vec::from_iter(indices.chunks(12)))
            .unwrap();
        let mesh = builder.build();
        assert_eq!(mesh.primitive_count(), 1);
        assert_fills(&mesh, DAffine3::IDENTITY, [-4.0, 5.0], |at| {
            rings.iter().map(|ring| winding(ring, at)).sum::<i32>() != 0
        });
    }
}

#[test]
fn rings_that_are_refused_add_nothing() {
    let scribble = star(5001, 2000).into_iter().map(|at| at * 1e-3 + 5.0);
    let corners = Vec::from_iter(star(5, 2).into_iter().chain(scribble));
    let mut builder = MeshBuilder::new(&level(&corners));
    let indices = Vec::from_iter(0..corners.len() as u32);
    let refusal = builder.polygon_from_rings(&[&indices[..5], &indices[5..]]);
    assert_eq!(refusal, Err(Error::TooManyCrossings(PrimitiveId(0))));
    let mesh = builder.build();
    assert_eq!(
        (mesh.all_positions().len(), mesh.elements().len()),
        (corners.len(), 0)
    );
}

#[test]
fn a_twisted_quad_gains_no_corner() {
    let mut corners = level(&[DVec2::ZERO, dvec2(2.0, 2.0), DVec2::X, DVec2::Y]);
    corners[1].z = 0.5;
    let mesh = face(&corners).unwrap();
    assert_eq!((mesh.all_positions().len(), mesh.elements().len()), (4, 2));
}

#[test]
fn appending_keeps_the_input_first() {
    let rings = [level(&star(5, 2)), level(&bow()), level(&star(7, 3))];
    let meshes = rings.each_ref().map(|ring| face(ring).unwrap());
    let mut joined = Mesh::default();
    meshes.iter().for_each(|it| joined.append(it).unwrap());
    assert_eq!(joined.positions(), rings.concat());
    let apart = meshes.iter().flat_map(Mesh::elements);
    assert!(
        apart
            .flat_map(|it| it.positions())
            .eq(joined.elements().flat_map(|it| it.positions()))
    );
    assert_interpolates(&joined);
}

#[test]
fn a_scribble_is_refused() {
    let refusal = face(&level(&star(5001, 2000))).unwrap_err();
    assert_eq!(refusal, Error::TooManyCrossings(PrimitiveId(0)));
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 400,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    /// On a small grid, edges overlap, end on each other and cross three at a time. The jitter
    /// makes them all but do so.
    #[test]
    fn any_ring_is_filled_where_it_winds(
        corners in prop::collection::vec((0..5, 0..5, -3..4, -3..4), 4..16),
        jitter in prop::sample::select(vec![0.0, 1e-15, 2e-9, 1e-8, 1e-6, 0.1]),
    ) {
        let place = |&(x, y, dx, dy): &(i32, i32, i32, i32)| {
            dvec2(x.into(), y.into()) + dvec2(dx.into(), dy.into()) * jitter
        };
        let ring: Vec<_> = corners.iter().map(place).collect();
        let mesh = face(&level(&ring)).unwrap();
        assert_fills(&mesh, DAffine3::IDENTITY, [0.0, 4.0], |at| winding(&ring, at) != 0);
        assert_interpolates(&mesh);
    }
}
