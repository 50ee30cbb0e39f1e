//! Models built in code, on a stage.

#![cfg(feature = "stage")]

use bsp_geom::glam::{DAffine3, DQuat, DVec3, Vec3};
use bsp_geom::{MaterialId, Plane, Position, View, shapes};
use bsp_render_soft::model::{
    Animation, Channel, Geometry, Influence, Model, MorphTarget, Node, NodeId, Skin, SkinId,
};
use bsp_render_soft::{Color, Drawing, Material, Section, Stage, StageError, StageOptions};

const SQUARE: [[f32; 3]; 4] = [
    [0.0, 0.0, 0.0],
    [1.0, 0.0, 0.0],
    [1.0, 1.0, 0.0],
    [0.0, 1.0, 0.0],
];

fn polygon(corners: &[impl Position; 4]) -> Geometry {
    let mut geometry = Geometry::new(corners);
    geometry.polygon(MaterialId(0), &[0, 1, 2, 3]);
    geometry
}

/// A model whose node 0 shows `geometry`.
fn showing(geometry: Geometry) -> Model {
    let mut model = Model::default();
    model.add_material(Material::default());
    model.show(geometry);
    model
}

fn slide(node: NodeId, to: DVec3) -> Channel {
    Channel::translation(node, [(0.0, DVec3::ZERO), (1.0, to)])
}

/// The drawing from far along +z, after a stage that started at time zero has moved on to `time`.
fn drawn_with(models: &[&Model], options: &StageOptions, time: f64) -> Drawing {
    let mut stage = Stage::new(models.iter().copied().cloned().collect(), options).unwrap();
    let mut drawing = Drawing::default();
    stage.set_time(time).unwrap();
    stage
        .order(View::direction(DVec3::NEG_Z).unwrap())
        .unwrap()
        .fill(&mut drawing);
    drawing
}

fn drawn(model: &Model, time: f64) -> Drawing {
    drawn_with(&[model], &StageOptions::default(), time)
}

fn first_corners(drawing: &Drawing) -> Vec<DVec3> {
    drawing
        .shapes()
        .map(|shape| shape.vertices[0].position)
        .collect()
}

#[test]
fn a_polygon_stays_whole_only_if_its_attributes_are_affine() {
    for (last, shapes) in [(0.5, 1), (0.9, 2)] {
        let mut geometry = polygon(&SQUARE);
        geometry.colors = [0.0, 0.25, 0.75, last]
            .map(|red| Color::rgb(red, 0.0, 0.0))
            .into();
        assert_eq!(drawn(&showing(geometry), 0.0).len(), shapes);
    }
}

#[test]
fn a_mirrored_face_keeps_its_front_whether_it_moves_or_not() {
    for moves in [false, true] {
        let mut model = showing(polygon(&SQUARE).smoothed());
        model.nodes[0].pose.scale = DVec3::new(-2.0, 1.0, 1.0);
        if moves {
            model.animate(slide(NodeId(0), DVec3::X));
        }
        let drawing = drawn(&model, 0.5);
        let shape = drawing.shape(0);
        let [a, b, c] = [0, 1, 2].map(|corner| shape.vertices[corner].position);
        assert_eq!((b - a).cross(c - a).z < 0.0, shape.source.mirrored);
        assert_eq!(
            (shape.source.mirrored, shape.vertices[0].normal),
            (moves, Vec3::Z)
        );
    }
}

#[test]
fn children_and_particles_ride_on_a_moving_node() {
    let mut model = showing(polygon(&SQUARE));
    let joint = model.add_node(Node::default().child_of(NodeId(0)).at([0.0, 0.0, 1.0]));
    let geometry = model.add_geometry(polygon(&SQUARE));
    let child = model.add_node(Node::showing(geometry).child_of(joint).at([0.0, 0.0, 1.0]));
    model.add_node(
        Node::particle(MaterialId(0))
            .child_of(child)
            .at([0.5, 0.5, 1.0]),
    );
    model.animate(slide(NodeId(0), DVec3::X * 4.0));
    let expected = [[1.0, 0.0, 0.0], [1.0, 0.0, 2.0], [1.5, 0.5, 3.0]];
    assert_eq!(
        first_corners(&drawn(&model, 0.25)),
        expected.map(DVec3::from)
    );
}

#[test]
fn a_skin_bends_the_morphed_shape_and_ignores_its_own_node() {
    let mut geometry = polygon(&SQUARE);
    geometry.morph_targets.push(MorphTarget {
        positions: vec![[2.0, 0.0, 0.0]; 4],
        normals: Vec::new(),
    });
    geometry.influences.push(vec![
        Influence {
            joints: [0; 4],
            weights: [0.5, 0.0, 0.0, 0.0]
        };
        4
    ]);
    let mut model = showing(geometry);
    let joint = model.add_node(Node::default());
    model.skins.push(Skin {
        joints: vec![(joint, DAffine3::from_translation(DVec3::X))],
    });
    (model.nodes[0].skin, model.nodes[0].pose.translation) = (Some(SkinId(0)), DVec3::splat(50.0));
    model.animate(Channel::weights(NodeId(0), [(0.0, [0.0]), (1.0, [1.0])]));
    let quarter_turn = DQuat::from_rotation_z(std::f64::consts::FRAC_PI_2);
    model.animate(Channel::rotation(
        joint,
        [(0.0, DQuat::IDENTITY), (1.0, quarter_turn)],
    ));
    assert!(first_corners(&drawn(&model, 1.0))[0].abs_diff_eq(DVec3::Y * 3.0, 1e-12));
}

#[test]
fn animations_play_together_unless_they_share_a_target() {
    let animation = |name: &str, channel| Animation {
        name: name.to_owned(),
        channels: vec![channel],
    };
    let mut model = showing(polygon(&[
        [1.0; 3],
        [2.0, 1.0, 1.0],
        [2.0, 2.0, 1.0],
        [1.0, 2.0, 1.0],
    ]));
    model
        .animations
        .push(animation("right", slide(NodeId(0), DVec3::X)));
    model.animations.push(animation(
        "grow",
        Channel::scale(NodeId(0), [(0.0, DVec3::splat(2.0))]),
    ));
    assert_eq!(
        first_corners(&drawn(&model, 1.0)),
        [DVec3::new(3.0, 2.0, 2.0)]
    );

    model
        .animations
        .push(animation("up", slide(NodeId(0), DVec3::Y)));
    assert_eq!(
        first_corners(&drawn(&model, 1.0)),
        [DVec3::new(2.0, 1.0, 1.0)]
    );
    let mut options = StageOptions::default();
    for name in ["up", "2"] {
        options.animation = Some(name.to_owned());
        assert_eq!(
            first_corners(&drawn_with(&[&model], &options, 1.0)),
            [DVec3::new(1.0, 2.0, 1.0)]
        );
    }
}

#[test]
fn close_single_precision_layers_stay_apart_far_from_the_origin() {
    for moves in [false, true] {
        let layer = |z: f32| polygon(&SQUARE.map(|[x, y, _]| [x, y, z]));
        let mut model = Model::default();
        model.add_material(Material::default());
        let site = model.add_node(Node::default().at([5e5, 5e6, 4e6]));
        for z in [0.001, 0.002, 0.0] {
            let geometry = model.add_geometry(layer(z));
            let node = model.add_node(Node::showing(geometry).child_of(site));
            if moves {
                model.animate(slide(node, DVec3::X));
            }
        }
        let depths: Vec<f64> = first_corners(&drawn(&model, 0.5))
            .iter()
            .map(|corner| corner.z)
            .collect();
        assert!(depths.len() == 3 && depths.is_sorted(), "{depths:?}");
    }
}

#[test]
fn each_model_keeps_its_own_materials_and_attributes() {
    let plain = showing(polygon(&SQUARE));
    let mut tinted = showing(polygon(&SQUARE.map(|[x, y, _]| [x, y, 1.0])));
    tinted.materials[0].color = Color::WHITE;
    tinted.geometries[0].colors = vec![Color::BLACK; 4];
    let drawing = drawn_with(&[&plain, &tinted, &plain], &StageOptions::default(), 0.0);
    let looks: Vec<_> = drawing
        .shapes()
        .map(|it| (it.material.color, it.vertices[0].color))
        .collect();
    let gray = (Material::default().color, Color::WHITE);
    assert_eq!(looks, [gray, gray, (Color::WHITE, Color::BLACK)]);
}

#[test]
fn centroid_order_cuts_nothing_and_can_be_wrong() {
    let mut model = showing(polygon(&SQUARE.map(|[x, y, _]| [10.0 * x, y, 10.0 * x])));
    model.show(polygon(&SQUARE.map(|[x, y, _]| [x, y, 2.0])));
    let mut drawing = Drawing::default();
    let stage = Stage::new(vec![model], &StageOptions::default()).unwrap();
    stage.fill_by_centroid(View::direction(DVec3::NEG_Z).unwrap(), &mut drawing);
    assert_eq!(first_corners(&drawing), [DVec3::Z * 2.0, DVec3::ZERO]);
}

#[test]
fn a_model_whose_parts_do_not_fit_is_an_error() {
    type Change = fn(&mut Model);
    let changes: [(Change, &str); 4] = [
        (
            |model| model.materials.clear(),
            "geometry 0: a primitive's material",
        ),
        (
            |model| model.geometries[0].uvs.push([0.0; 2]),
            "geometry 0: an attribute",
        ),
        (
            |model| model.nodes[0].parent = Some(NodeId(0)),
            "node 0: it does not come after",
        ),
        (
            |model| model.animate(slide(NodeId(7), DVec3::X)),
            "animation 0, channel 0: its node",
        ),
    ];
    for (change, message) in changes {
        let mut model = showing(polygon(&SQUARE));
        change(&mut model);
        let error = Stage::new(vec![model], &StageOptions::default()).unwrap_err();
        assert!(
            matches!(error, StageError::Model(_)) && error.to_string().starts_with(message),
            "{error}"
        );
    }
}

#[test]
fn normals_sections_and_the_centroid_order_follow_a_change_of_shape() {
    let mut cube = Geometry::from_shape(&shapes::cuboid([1.0; 3]), MaterialId(0));
    let count = cube.positions.len();
    cube.normals = vec![[0.0, 0.0, 1.0]; count];
    cube.morph_targets.push(MorphTarget {
        positions: vec![[5.0, 0.0, 0.0]; count],
        normals: vec![[1.0, 0.0, -1.0]; count],
    });
    let mut model = showing(cube);
    model.animate(Channel::weights(NodeId(0), [(0.0, [0.0]), (1.0, [1.0])]));
    let mut stage = Stage::new(vec![model], &StageOptions::default()).unwrap();
    stage.set_time(1.0).unwrap();

    let view = View::eye([5.0, 3.0, 9.0]).unwrap();
    let [mut exact, mut by_centroid, mut cut] = [(); 3].map(|()| Drawing::default());
    stage.fill_by_centroid(view, &mut by_centroid);
    let frame = stage.order(view).unwrap();
    frame.fill(&mut exact);
    frame.fill_section(&mut cut, &Section::new(Plane::on_axis(2, 0.0)));
    for drawing in [&exact, &by_centroid, &cut] {
        let mut vertices = drawing.shapes().flat_map(|shape| shape.vertices);
        assert!(!drawing.is_empty() && vertices.all(|it| (3.9..6.1).contains(&it.position.x)));
    }
    assert!(exact.shape(0).vertices[0].normal.abs_diff_eq(Vec3::X, 1e-6));
    let cut_face = cut.shape(cut.len() - 1).vertices;
    assert!(cut_face.iter().all(|it| it.position.z.abs() < 1e-3));
}

#[test]
fn lines_and_points_stay_out_of_the_trees_and_are_drawn_all_the_same() {
    let mut geometry = polygon(&SQUARE);
    geometry.polyline(MaterialId(0), &[0, 2]);
    geometry.point(MaterialId(0), 1);
    geometry.morph_targets = vec![MorphTarget {
        positions: vec![[0.0, 0.0, 1.0]; 4],
        normals: Vec::new(),
    }];
    let mut model = showing(geometry);
    model.animate(slide(NodeId(0), DVec3::X));
    model.animate(Channel::weights(NodeId(0), [(0.0, [0.0]), (1.0, [2.0])]));
    let [apart, ordered] = [false, true].map(|order_marks| {
        let options = StageOptions::default().order_marks(order_marks);
        let mut stage = Stage::new(vec![model.clone()], &options).unwrap();
        let frame = stage.order(View::direction(DVec3::NEG_Z).unwrap()).unwrap();
        let has_marks = (frame.frame().fragments()).any(|it| it.positions().len() < 3);
        assert_eq!(has_marks, order_marks);
        let drawing = drawn_with(&[&model], &options, 0.5);
        let marks = drawing.shapes().filter(|shape| shape.vertices.len() < 3);
        Vec::from_iter(marks.map(|it| (it.source, it.vertices[0].position)))
    });
    assert_eq!(apart, ordered);
    assert_eq!(apart[1].1, DVec3::new(1.5, 0.0, 1.0));
}
