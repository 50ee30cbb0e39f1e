//! A glTF mesh as one geometry, so that its primitives share a tree.

use bsp_geom::{MaterialId, Precision};
use glam::{DVec3, Vec2};

use super::accessor::{Accessor, Document};
use super::material::MaterialUse;
use super::schema::{Attributes, Primitive};
use crate::Color;
use crate::import::limits::Limit;
use crate::import::problem::{Fault, Within};
use crate::import::reading::{Defect, Reading};
use crate::model::{Geometry, Influence};

#[derive(Clone, Copy)]
enum Mode {
    Points,
    Lines,
    LineLoop,
    LineStrip,
    Triangles,
    TriangleStrip,
    TriangleFan,
}

/// Which vertices a primitive joins, and how.
struct Topology<'a> {
    mode: Mode,
    positions: Accessor<'a>,
    indices: Option<Accessor<'a>>,
}

impl<'a> Topology<'a> {
    /// `None` for a primitive without positions, which the specification says to pass over.
    fn open(primitive: &Primitive, document: &'a Document<'_>) -> Result<Option<Self>, Fault> {
        use Mode::*;
        let number = primitive.mode.unwrap_or(4);
        let modes = [
            Points,
            Lines,
            LineLoop,
            LineStrip,
            Triangles,
            TriangleStrip,
            TriangleFan,
        ];
        let mode = *modes
            .get(number as usize)
            .ok_or_else(|| Fault::malformed(format_args!("{number} is not a mode")))?;
        let Some(positions) = attribute(&primitive.attributes, "POSITION", &["VEC3"], 0, document)?
        else {
            return Ok(None);
        };
        let indices = primitive
            .indices
            .map(|index| document.accessor(index, &["SCALAR"]));
        let indices = indices.transpose().map_err(|fault| fault.at("indices"))?;
        Ok(Some(Self {
            mode,
            positions,
            indices,
        }))
    }

    fn length(&self) -> usize {
        self.indices.as_ref().unwrap_or(&self.positions).count
    }

    fn primitive_count(&self) -> usize {
        let length = self.length();
        match self.mode {
            Mode::Points | Mode::LineLoop => length,
            Mode::Lines => length / 2,
            Mode::LineStrip => length.saturating_sub(1),
            Mode::Triangles => length / 3,
            Mode::TriangleStrip | Mode::TriangleFan => length.saturating_sub(2),
        }
    }

    fn vertices(&self) -> Result<Vec<u32>, Fault> {
        let Some(indices) = &self.indices else {
            return Ok((0..self.length() as u32).collect());
        };
        let count = self.positions.count;
        let checked = |[index]: [f64; 1]| match index as u32 {
            whole if f64::from(whole) == index && (whole as usize) < count => Ok(whole),
            _ => Err(Fault::malformed(format_args!(
                "index {index} is out of range: it has {count} vertices"
            ))),
        };
        (0..indices.count)
            .map(|place| checked(indices.get(place)))
            .collect()
    }
}

/// The triangles, segments and points of a mesh, from its accessors' counts alone.
pub(super) fn primitive_count(
    primitives: &[Primitive],
    document: &Document<'_>,
) -> Result<usize, Fault> {
    primitives
        .iter()
        .enumerate()
        .try_fold(0, |total: usize, (index, primitive)| {
            let count = Topology::open(primitive, document)
                .map(|it| it.map_or(0, |it| it.primitive_count()));
            Ok(total.saturating_add(count.within("primitive", index)?))
        })
}

/// Reads a mesh whose [`primitive_count`] has been spent. `materials` has one entry per primitive.
pub(super) fn read(
    mesh: usize,
    materials: &[MaterialUse],
    document: &Document<'_>,
    reading: &mut Reading<'_>,
) -> Result<Geometry, Fault> {
    let mut geometry = Geometry::new::<DVec3>(&[]);
    geometry.precision = Precision::Single;
    let primitives = &document.root.meshes[mesh].primitives;
    for (index, (primitive, &material)) in primitives.iter().zip(materials).enumerate() {
        let place = |fault: Fault| fault.at(format_args!("mesh {mesh}: primitive {index}"));
        append(&mut geometry, primitive, material, place, document, reading)
            .within("primitive", index)?;
    }
    // An attribute that only some primitives have is neutral on the rest.
    let count = geometry.positions.len();
    fn pad<T: Clone>(list: &mut Vec<T>, count: usize, neutral: T) {
        if !list.is_empty() {
            list.resize(count, neutral);
        }
    }
    reading.spend(
        Limit::AnimationValues,
        count.saturating_mul(animated_values(&geometry)),
    )?;
    pad(&mut geometry.normals, count, [0.0; 3]);
    pad(&mut geometry.uvs, count, [0.0; 2]);
    pad(&mut geometry.colors, count, Color::WHITE);
    for target in &mut geometry.morph_targets {
        pad(&mut target.positions, count, [0.0; 3]);
        pad(&mut target.normals, count, [0.0; 3]);
    }
    geometry
        .influences
        .iter_mut()
        .for_each(|set| pad(set, count, Influence::default()));
    Ok(geometry)
}

/// The numbers per vertex that morph targets and joints may take.
fn animated_values(geometry: &Geometry) -> usize {
    6 * (geometry.morph_targets.len() + geometry.influences.len())
}

fn append(
    geometry: &mut Geometry,
    primitive: &Primitive,
    material: MaterialUse,
    place: impl Fn(Fault) -> Fault,
    document: &Document<'_>,
    reading: &mut Reading<'_>,
) -> Result<(), Fault> {
    let Some(topology) = Topology::open(primitive, document)? else {
        return Ok(());
    };
    let mut vertices = topology.vertices()?;
    let (length, group) = match topology.mode {
        Mode::Lines => (vertices.len(), 2),
        Mode::Triangles => (vertices.len(), 3),
        _ => (vertices.len(), 1),
    };
    if length % group != 0 {
        vertices.truncate(length - length % group);
        reading.tolerate(Defect::Face, 1, || {
            place(Fault::malformed(format_args!(
                "its {length} vertices are not a multiple of {group}"
            )))
        });
    }
    let mut used = vertices.clone();
    used.sort_unstable();
    used.dedup();
    reading.spend(Limit::Vertices, used.len())?;
    let first = geometry.positions.len();
    for vertex in &mut vertices {
        *vertex = (first + used.partition_point(|other| other < vertex)) as u32;
    }
    join(geometry, topology.mode, material.id, &vertices);

    let sets = (0..)
        .take_while(|set| primitive.attributes.contains_key(&format!("JOINTS_{set}")))
        .count();
    let targets = primitive.targets.len();
    geometry
        .influences
        .resize(sets.max(geometry.influences.len()), Vec::new());
    geometry.morph_targets.resize(
        targets.max(geometry.morph_targets.len()),
        Default::default(),
    );
    reading.allow(
        Limit::AnimationValues,
        (first + used.len()).saturating_mul(animated_values(geometry)),
    )?;

    let gather = Gather { used: &used, first };
    let count = topology.positions.count;
    let open = |attributes, name: &str, types| attribute(attributes, name, types, count, document);
    let own = &primitive.attributes;
    gather.onto(&mut geometry.positions, DVec3::ZERO, |vertex| {
        topology.positions.get(vertex).into()
    });
    let precision = topology
        .positions
        .grid
        .precision(&geometry.positions[first..]);
    geometry.precision = geometry.precision.max(precision);
    match open(own, "NORMAL", &["VEC3"]) {
        Ok(None) => {}
        Ok(Some(normals)) => {
            gather.onto(&mut geometry.normals, [0.0; 3], |vertex| {
                normals.get_f32(vertex)
            });
            for normal in &mut geometry.normals[first..] {
                if !normal.iter().all(|it| it.is_finite()) {
                    *normal = [0.0; 3];
                    reading.tolerate(Defect::Normal, 1, || {
                        place(Fault::malformed("a NORMAL is not finite"))
                    });
                }
            }
        }
        Err(fault) => reading.tolerate(Defect::Normal, used.len(), || place(fault)),
    }
    if let Some(colors) = open(own, "COLOR_0", &["VEC3", "VEC4"])? {
        gather.onto(&mut geometry.colors, Color::WHITE, |vertex| {
            Color::from_linear(colors.get_f32(vertex))
        });
    }
    if let Some((set, transform)) = material.mapping
        && let Some(uvs) = open(own, &format!("TEXCOORD_{set}"), &["VEC2"])?
    {
        gather.onto(&mut geometry.uvs, [0.0; 2], |vertex| {
            transform
                .transform_point2(Vec2::from(uvs.get_f32(vertex)))
                .into()
        });
    }
    for (set, influences) in geometry.influences.iter_mut().enumerate().take(sets) {
        let joints = open(own, &format!("JOINTS_{set}"), &["VEC4"])?;
        let weights = open(own, &format!("WEIGHTS_{set}"), &["VEC4"])?;
        let (joints, weights) = joints
            .zip(weights)
            .ok_or_else(|| Fault::malformed("it has joints without weights"))?;
        gather.onto(influences, Influence::default(), |vertex| Influence {
            joints: joints.get(vertex).map(|joint| joint as u16),
            weights: weights.get_f32(vertex),
        });
    }
    for (index, (source, target)) in primitive
        .targets
        .iter()
        .zip(&mut geometry.morph_targets)
        .enumerate()
    {
        for (name, list) in [
            ("POSITION", &mut target.positions),
            ("NORMAL", &mut target.normals),
        ] {
            if let Some(offsets) = open(source, name, &["VEC3"]).within("target", index)? {
                gather.onto(list, [0.0; 3], |vertex| offsets.get_f32(vertex));
            }
        }
    }
    Ok(())
}

fn join(geometry: &mut Geometry, mode: Mode, material: MaterialId, vertices: &[u32]) {
    match mode {
        Mode::Points => vertices
            .iter()
            .fold(geometry, |it, &vertex| it.point(material, vertex)),
        Mode::Lines => vertices
            .chunks(2)
            .fold(geometry, |it, ends| it.polyline(material, ends)),
        Mode::LineLoop => geometry.polyline(
            material,
            &[vertices, &vertices[..vertices.len().min(1)]].concat(),
        ),
        Mode::LineStrip => geometry.polyline(material, vertices),
        Mode::Triangles => geometry.triangles(material, vertices),
        Mode::TriangleStrip => geometry.strip(material, vertices),
        Mode::TriangleFan => vertices.windows(2).skip(1).fold(geometry, |it, edge| {
            it.polygon(material, &[edge[0], edge[1], vertices[0]])
        }),
    };
}

/// Opens the attribute `name`, if it is there. It must have at least `count` entries.
pub(super) fn attribute<'a>(
    attributes: &Attributes,
    name: &str,
    types: &[&str],
    count: usize,
    document: &'a Document<'_>,
) -> Result<Option<Accessor<'a>>, Fault> {
    let accessor = attributes
        .get(name)
        .map(|&index| document.accessor(index, types)?.at_least(count));
    accessor.transpose().map_err(|fault| fault.at(name))
}

/// Appends the vertices that a primitive uses, which start at `first` in the geometry.
struct Gather<'a> {
    used: &'a [u32],
    first: usize,
}

impl Gather<'_> {
    fn onto<T: Clone>(&self, list: &mut Vec<T>, neutral: T, value: impl Fn(usize) -> T) {
        list.resize(self.first, neutral);
        list.extend(self.used.iter().map(|&vertex| value(vertex as usize)));
    }
}
