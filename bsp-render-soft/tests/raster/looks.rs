//! Vertex colours, textures, alpha modes, sides, lighting and the debug views.

use bsp_geom::Sphere;
use bsp_geom::glam::{DVec3, Vec3};
use bsp_render_soft::{
    AlphaMode, Color, DebugView, Drawing, Filter, Material, RasterOptions, Sampler, Shading,
    Source, Texture, Vertex, Wrap, paint,
};
use bsp_tree::{BuildOptions, MaterialId, PrimitiveId};

use crate::order::crossing_faces;
use crate::scene::*;

fn one_shape(material: Material, vertices: impl IntoIterator<Item = Vertex>) -> Drawing {
    let mut drawing = Drawing::new(vec![material]);
    drawing.push(PrimitiveId(0).into(), MaterialId(0), vertices);
    drawing
}

fn chequers(side: u32) -> Texture {
    let texel = |index: u32| [255 * ((index + index / side) % 2) as u8, 0, 0, 255];
    Texture::new(
        side,
        side,
        &(0..side * side).flat_map(texel).collect::<Vec<_>>(),
    )
    .unwrap()
}

#[test]
fn a_cut_triangle_looks_as_it_did_uncut() {
    let triangle = [[0.0, 0.0, -1.0], [4.0, 0.0, -5.0], [0.0, 2.0, -1.0]];
    let wall = square(9.0, 1.0).map(|[y, z, x]| [x, y, z]);
    let uvs = [
        [0.0, 0.0],
        [1.0, 0.0],
        [0.0, 1.0],
        [0.0; 2],
        [0.0; 2],
        [0.0; 2],
        [0.0; 2],
    ];
    let camera = looking([1.5, 1.0, 2.0], [1.2, 0.8, -2.0], 60.0);
    for texture in [None, Some(chequers(8))] {
        let mut material = Material::new(Color::WHITE);
        material.texture = texture;
        let uncut = Scene::default().styled(material, triangle);
        let cut = uncut.clone().with(Color::TRANSPARENT, wall);
        let [uncut, cut] = [(uncut, 1), (cut, 3)].map(|(scene, fragments)| {
            let mut trees = (0..16).map(|seed| scene.tree(&BuildOptions::shuffled(seed)));
            let tree = trees
                .find(|tree| tree.back_to_front(camera.view()).count() == fragments)
                .unwrap();
            let mut drawing = scene.empty_drawing();
            for fragment in tree.back_to_front(camera.view()) {
                let vertices = fragment.corners().map(|corner| {
                    let [u, v] = corner.weights.interpolate(&uvs);
                    Vertex {
                        color: Color::rgba(1.0 - v, u, v, 1.0 - u / 2.0),
                        uv: [u, v],
                        normal: Vec3::new(u, v, 0.5),
                        ..corner.into()
                    }
                });
                drawing.push(fragment.primitive().into(), fragment.material(), vertices);
            }
            Picture::of(&drawing, camera).image
        });
        assert_eq!(mismatches(&cut, &uncut, 1), 0);
    }
}

#[test]
fn colors_and_textures_are_interpolated_in_perspective() {
    let ramp: Vec<u8> = (0..=255).flat_map(|level| [255, level, 255, 255]).collect();
    let mut material = Material::unlit(Color::WHITE);
    material.texture = Texture::new(256, 1, &ramp).ok();
    material.line_width = 6.0;
    let vertex = |[x, y, z]: [f64; 3]| Vertex {
        color: Color::rgb(x as f32 / 4.0, 1.0, 1.0),
        uv: [x as f32 / 4.0, 0.0],
        ..Vertex::new([x, y, z])
    };
    let polygon = quad([0.0, 4.0], [-1.0, 1.0], |x, _| -1.0 - x).to_vec();
    for points in [polygon, vec![[0.0, 0.0, -1.0], [4.0, 0.0, -5.0]]] {
        let drawing = one_shape(material.clone(), points.into_iter().map(vertex));
        let picture = Picture::of(&drawing, looking([0.0; 3], [1.0, 0.0, -2.0], 60.0));
        let found = picture.beside([1.0, 0.0, -2.0], [0.0; 2]);
        assert!(difference(found, [64, 64, 255, 255]) <= 2, "{found:?}");
    }
}

#[test]
fn samplers_wrap_and_filter_as_gltf_says() {
    let ramp = Texture::new(
        4,
        1,
        [0, 80, 160, 240].map(|level| [level; 4]).as_flattened(),
    )
    .unwrap();
    let read = |wrap: Wrap, filter: Filter, u: f32| {
        let mut sampler = Sampler::default();
        (sampler.wrap, sampler.magnify) = ([wrap; 2], filter);
        ramp.clone()
            .with_sampler(sampler)
            .sample([u, 0.5], [[0.0; 2]; 2])
            .to_rgba8()[0]
    };
    let outside = |wrap| [-0.3, 1.1, 2.3].map(|u| read(wrap, Filter::Nearest, u));
    assert_eq!(outside(Wrap::Repeat), [160, 0, 80]);
    assert_eq!(outside(Wrap::MirroredRepeat), [80, 240, 80]);
    assert_eq!(outside(Wrap::ClampToEdge), [0, 240, 240]);
    assert_eq!(
        [0.0, 0.25].map(|u| read(Wrap::Repeat, Filter::Linear, u)),
        [120, 40]
    );
    for u in [f32::NAN, f32::INFINITY, -1e30] {
        assert!([0, 80, 160, 240].contains(&read(Wrap::MirroredRepeat, Filter::Nearest, u)));
    }
    assert!(Texture::new(2, 2, &[0; 15]).is_err() && Texture::new(0, 0, &[]).is_err());
}

#[test]
fn a_distant_texture_fades_to_its_mean() {
    let mut material = Material::unlit(Color::WHITE);
    material.texture = Some(chequers(64));
    let vertex = |[x, y, z]: [f64; 3]| Vertex {
        uv: [x as f32 * 2.7, y as f32 * 2.7],
        ..Vertex::new([x, y, z])
    };
    let picture = Picture::of(
        &one_shape(material, square(3.0, 0.0).map(vertex)),
        from_above(4.0),
    );
    assert!(
        picture
            .image
            .pixels()
            .iter()
            .all(|&pixel| difference(pixel, [128, 0, 0, 255]) <= 1)
    );
}

#[test]
fn alpha_modes_ignore_threshold_or_blend_and_opacity_scales_them_all() {
    let modes = [
        (AlphaMode::Opaque, [1.0, 1.0]),
        (AlphaMode::Mask { cutoff: 0.5 }, [0.0, 1.0]),
        (AlphaMode::Blend, [0.25, 0.75]),
    ];
    for ((mode, alphas), opacity) in modes
        .into_iter()
        .flat_map(|mode| [(mode, 1.0), (mode, 0.5)])
    {
        let mut material = Material::unlit(Color::BLACK);
        (material.alpha_mode, material.opacity) = (mode, opacity);
        let vertex = |[x, y, z]: [f64; 3]| Vertex {
            color: Color::WHITE.with_alpha(0.5 + x as f32 / 4.0),
            ..Vertex::new([x, y, z])
        };
        let drawing = one_shape(material, square(2.0, 0.0).map(vertex));
        assert_eq!(
            drawing.shape(0).is_opaque(),
            mode == AlphaMode::Opaque && opacity == 1.0
        );
        let picture = Picture::of(&drawing, from_above(4.0));
        for (x, alpha) in [-1.0, 1.0].into_iter().zip(alphas) {
            picture.shows([x, 0.0, 0.0], &[Color::BLACK.with_alpha(alpha * opacity)]);
        }
    }
}

#[test]
fn a_back_has_its_own_color_or_is_culled_and_a_mirror_swaps_the_sides() {
    for (double_sided, mirrored, z, layers) in [
        (true, false, 5.0, &[RED][..]),
        (true, false, -5.0, &[BLUE]),
        (true, true, 5.0, &[BLUE]),
        (false, false, -5.0, &[]),
        (false, true, -5.0, &[RED]),
    ] {
        let mut material = Material::unlit(RED);
        (material.back_color, material.double_sided) = (Some(BLUE), double_sided);
        let mut drawing = Drawing::new(vec![material]);
        let source = Source {
            mirrored,
            ..PrimitiveId(0).into()
        };
        drawing.push(source, MaterialId(0), square(1.0, 0.0).map(Vertex::new));
        Picture::of(&drawing, looking([0.0, 0.0, z], [0.0; 3], 40.0)).shows([0.0; 3], layers);
    }
}

#[test]
fn smooth_normals_light_each_spot_as_a_flat_face_with_that_normal() {
    let camera = from_above(4.0);
    let vertex = |[x, y, z]: [f64; 3]| Vertex {
        normal: Vec3::new(x as f32, 0.0, 1.0),
        ..Vertex::new([x, y, z])
    };
    let smooth = one_shape(Material::default(), square(2.0, 0.0).map(vertex));
    let picture = Picture::of(&smooth, camera);
    let levels = [-1.0, 1.0].map(|slope| {
        let face = quad([-1.0, 1.0], [-1.0, 1.0], |x, _| -slope * x).map(Vertex::new);
        let flat = one_shape(Material::default(), face)
            .shape(0)
            .flat_color(&camera)
            .unwrap();
        picture.shows([slope, 0.0, 0.0], &[flat]);
        flat.r
    });
    assert!(levels[0] > levels[1] + 0.1, "the light is on the left");

    let mut options = RasterOptions::new(8, 8);
    options.shading = Shading::Flat;
    let flat = smooth.shape(0).flat_color(&camera).unwrap().to_rgba8();
    assert_eq!(
        paint(&smooth, &camera, &options).unwrap().pixels(),
        [flat; 64]
    );
}

#[test]
fn debug_views_show_fragments_order_cuts_and_containers() {
    let camera = from_above(5.0);
    let mut scene = crossing_faces();
    scene
        .0
        .iter_mut()
        .for_each(|(material, _)| material.color = GRAY);
    let mut drawing = scene.drawing(&camera, &BuildOptions::shuffled(0));
    drawing.push_container(Sphere {
        center: DVec3::ZERO,
        radius: 1.5,
    });
    let row = |view| {
        let mut options = RasterOptions::new(SIDE, SIDE);
        options.debug_view = Some(view);
        paint(&drawing, &camera, &options).unwrap().pixels()[100 * 200..][20..180].to_vec()
    };
    let traced = |view| {
        let columns = (20..)
            .zip(row(view))
            .filter(|(_, pixel)| *pixel != GRAY.to_rgba8());
        columns.map(|(x, _)| x).collect::<Vec<u32>>()
    };
    let fragments = row(DebugView::Fragments);
    assert_ne!(fragments[40], fragments[120]);
    let order = row(DebugView::Order);
    assert!(
        [40, 120].map(|x| order[x]).contains(&[255, 51, 51, 255]),
        "the last is red"
    );
    let cuts = traced(DebugView::Cuts);
    assert!(
        !cuts.is_empty() && cuts.iter().all(|x| [99, 100].contains(x)),
        "{cuts:?}"
    );
    assert_eq!(traced(DebugView::Containers), [39, 40, 159, 160]);
}
