//! What a renderer takes from a tree: attributes, draw calls, culling and picking.

use bsp_geom::glam::{DMat4, Vec3, dvec3};
use bsp_geom::shapes;
use bsp_tree::{Culling, Error, Frustum, MaterialId, MeshBuilder, Order, Ray, Tree};

use crate::figures::{Ring, eye, looking, mesh, pane, ring, square, triangles};
use crate::seeded::heap_use;
use crate::{crossing_panes, layers, trees};

#[test]
fn attributes_are_interpolated_at_cuts() {
    let triangle = ring([[0.0, 0.0, -1.0], [4.0, 0.0, -5.0], [0.0, 2.0, -1.0]]);
    let crossing = ring([[1.0, -9.0, -9.0], [1.0, 9.0, -9.0], [1.0, 0.0, 9.0]]);
    let u = [[0.0], [1.0], [0.0], [9.0], [9.0], [9.0]];
    let mut at_the_cut = Vec::new();
    for tree in trees(mesh(&[triangle, crossing])) {
        let cut = tree
            .vertices()
            .iter()
            .position(|&p| p == dvec3(1.0, 0.0, -2.0));
        at_the_cut.extend(cut.map(|vertex| tree.interpolate(&u).unwrap()[vertex]));
        for fragment in tree.order().fragments().filter(|f| f.primitive().0 == 0) {
            for corner in fragment.corners() {
                let [mixed] = corner.weights.interpolate(&u);
                assert!((mixed - corner.position.x as f32 / 4.0).abs() < 1e-6);
            }
        }
        let too_short = tree.interpolate(&u[1..]);
        assert!(matches!(too_short, Err(Error::AttributeLength { .. })));
    }
    // Some strategies cut the crossing triangle instead.
    at_the_cut.dedup();
    assert_eq!(at_the_cut, [[0.25]]);
}

#[test]
fn input_vertices_come_back_bit_for_bit_and_cuts_get_their_weights() {
    let shape = shapes::torus(2.0, 0.7, 24, 12);
    let positions: Vec<_> = (shape.positions.iter().map(|p| p.as_vec3().to_array())).collect();
    let tree = Tree::from_triangles(&positions, &shape.indices).unwrap();
    let buffer = tree.vertex_buffer();
    assert!(buffer.len() > positions.len());
    let bits = |p: &[f32; 3]| p.map(f32::to_bits);
    assert!((buffer.iter().zip(&positions)).all(|(a, b)| bits(a) == bits(b)));
    for (mixed, cut) in tree.interpolate(&positions).unwrap().iter().zip(buffer) {
        assert!(Vec3::from(*mixed).abs_diff_eq(cut.into(), 1e-6));
    }
}

#[test]
fn cuts_are_not_part_of_the_outline() {
    for tree in trees(mesh(&crossing_panes())) {
        let mut lengths = [0.0; 2];
        for fragment in tree.order().fragments() {
            let edges = fragment.corners().zip(fragment.corners().cycle().skip(1));
            for (from, to) in edges.filter(|(from, _)| from.original_edge) {
                lengths[fragment.primitive().0 as usize] += from.position.distance(to.position);
            }
        }
        assert!((lengths[0] - 16.0).abs() < 1e-9 && (lengths[1] - 16.944).abs() < 1e-3);
    }
}

/// The order from above of quads in two materials.
fn order_of(quads: impl Iterator<Item = (u32, Ring)>) -> Order {
    let (materials, rings): (Vec<_>, Vec<_>) = quads.unzip();
    let mut builder = MeshBuilder::new(&rings.concat());
    for (material, first) in materials.into_iter().zip((0..).step_by(4)) {
        builder.set_material(MaterialId(material % 2));
        builder.polygon(&[0, 1, 2, 3].map(|i| first + i)).unwrap();
    }
    let mut order = Tree::new(builder.build()).unwrap().order();
    order.update(eye([3.0, 5.0, 100.0]));
    order
}

#[test]
fn tiles_that_do_not_overlap_are_grouped_by_material() {
    let span = |i: u32| [f64::from(i), f64::from(i + 1)];
    let tile = |i: u32| {
        (
            i % 32 + i / 32,
            pane(span(i % 32), span(i / 32), |_, _| 0.0),
        )
    };
    assert_eq!(order_of((0..32 * 32).map(tile)).runs().count(), 2);
}

#[test]
fn panes_that_overlap_are_not_grouped() {
    let stacked = order_of((0..64).map(|i| (i, square(1.0, i.into()))));
    assert_eq!(stacked.runs().count(), 64);
    let coincident = order_of((0..64).map(|i| (i, square(1.0, 0.0))));
    assert_eq!(coincident.runs().count(), 64);
}

fn torus() -> Tree {
    Tree::new(mesh(&triangles(&shapes::torus(2.0, 0.7, 48, 24)))).unwrap()
}

#[test]
fn an_orbit_allocates_nothing_and_stays_exact() {
    let mut order = torus().order();
    let view = |step: u32| {
        let (sin, cos) = (f64::from(step) * 0.5).to_radians().sin_cos();
        eye([6.0 * sin, 1.0, 6.0 * cos])
    };
    order.update(view(0));
    let usage = heap_use(|| (1..=500).for_each(|step| _ = order.update(view(step))));
    assert_eq!(usage.count_total, 0);
    assert!(order.check(view(500)).passed());
    assert!(order.check(view(0)).wrong > 0);

    let mut afresh = order.tree().order();
    afresh.update(view(500));
    assert_eq!(order.indices(), afresh.indices());
}

#[test]
fn culling_drops_only_what_cannot_be_seen_and_keeps_the_order() {
    let (tree, from) = (torus(), dvec3(5.0, 1.3, 2.1));
    let culled = |culling| {
        tree.back_to_front(eye(from))
            .culling(culling)
            .map(|f| f.id())
    };
    let all = || tree.back_to_front(eye(from));

    let facing = all().filter(|fragment| {
        let corners: Ring = fragment.source().positions().collect();
        let normal = (corners[1] - corners[0]).cross(corners[2] - corners[0]);
        normal.dot(from - corners[0]) > 0.0
    });
    assert!(culled(Culling::default().back_faces()).eq(facing.map(|f| f.id())));

    let to_clip = DMat4::from_translation(dvec3(-2.0, 0.0, 0.0));
    let frustum = Frustum::from_matrix(to_clip.to_cols_array_2d()).unwrap();
    let kept: Vec<_> = culled(Culling::default().outside(frustum)).collect();
    let is_inside = |p| to_clip.transform_point3(p).abs().max_element() < 1.0;
    let mut visible = all().filter(|fragment| fragment.positions().any(is_inside));
    assert!(visible.all(|fragment| kept.contains(&fragment.id())));
    assert!(
        all()
            .map(|f| f.id())
            .filter(|id| kept.contains(id))
            .eq(kept.clone())
    );
    assert!(kept.len() * 3 < all().count());
}

#[test]
fn picking_finds_what_is_painted_on_top() {
    let (tree, direction) = (torus(), dvec3(-0.3, -1.0, 0.2));
    let mut hits = 0;
    for cell in 0..400 {
        let target = dvec3(
            f64::from(cell % 20) - 9.43,
            0.0,
            f64::from(cell / 20) - 9.61,
        ) * 0.3;
        let hit = tree.pick(&Ray::new(target - direction * 9.0, direction).unwrap());
        let top = layers(&tree, looking(direction), target).first().copied();
        assert_eq!(hit.map(|hit| hit.primitive.0), top);
        hits += u32::from(hit.is_some());
    }
    assert!(hits > 100);
}
