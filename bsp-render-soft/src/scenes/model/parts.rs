//! The parts of a model, and giving some of them another look.

use std::collections::HashMap;
use std::ops::Range;

use bsp_geom::MaterialId;

use super::{Content, Geometry, GeometryId, Model, Node, NodeId};
use crate::setters::setters;
use crate::{AlphaMode, Color, Material};

/// What a node shows, or one [named stretch](Geometry::start_part) of that.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Part {
    /// Its own name, or else that of the nearest node at or above it that has one, or else `node 7`.
    pub name: String,
    /// The node that shows it.
    pub node: NodeId,
    /// The geometry that it is in.
    pub geometry: GeometryId,
    /// Which of that geometry's primitives it has: at least one.
    pub primitives: Range<usize>,
}

/// A change to how something looks. The default changes nothing.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Restyle {
    /// Takes the place of its colour, texture and vertex colours.
    pub color: Option<Color>,
    /// Multiplies its opacity.
    pub opacity: Option<f32>,
    /// Leaves it out.
    pub hidden: bool,
}

setters!(Restyle {
    color: impl Into<Option<Color>>,
    opacity: impl Into<Option<f32>>,
    hidden: bool,
});

impl Restyle {
    fn apply(&self, material: &Material) -> Material {
        let mut material = material.clone();
        if let Some(color) = self.color {
            (material.color, material.texture) = (color, None);
            material.alpha_mode = AlphaMode::Blend;
        }
        material.opacity *= self.opacity.unwrap_or(1.0);
        material
    }

    /// Equal for equal changes.
    fn bits(&self) -> (Option<[u32; 4]>, Option<u32>) {
        let color = self.color.map(|it| it.to_array().map(f32::to_bits));
        (color, self.opacity.map(f32::to_bits))
    }
}

impl Model {
    /// A node, and then those that carry it, from the nearest.
    pub fn ancestry(&self, node: NodeId) -> impl Iterator<Item = &Node> {
        let at = |node: NodeId| &self.nodes[node.0 as usize];
        std::iter::successors(Some(at(node)), move |node| node.parent.map(at))
    }

    /// The parts of every node, in order.
    pub fn parts(&self) -> impl Iterator<Item = Part> {
        (0..self.nodes.len() as u32).flat_map(|node| self.parts_of(NodeId(node)))
    }

    fn parts_of(&self, node: NodeId) -> Vec<Part> {
        let Content::Geometry(id) = self.nodes[node.0 as usize].content else {
            return Vec::new();
        };
        let geometry = &self.geometries[id.0 as usize];
        let named = geometry
            .parts()
            .iter()
            .map(|(first, name)| (*first, &**name));
        let ends = (named.clone().map(|it| it.0)).chain([geometry.primitives().len()]);
        let stretches = [(0, "")].into_iter().chain(named).zip(ends);
        let part = |((first, name), end): ((usize, &str), usize)| {
            (first < end).then(|| Part {
                name: if name.is_empty() {
                    self.name_of(node)
                } else {
                    name.to_owned()
                },
                node,
                geometry: id,
                primitives: first..end,
            })
        };
        stretches.filter_map(part).collect()
    }

    /// What a node's parts are called, unless they have names of their own.
    pub(crate) fn name_of(&self, node: NodeId) -> String {
        let named = self.ancestry(node).find(|it| !it.name.is_empty());
        named.map_or_else(|| format!("node {}", node.0), |it| it.name.clone())
    }

    /// Changes how parts look. `choose` is asked about each material of each part, which it is given by its
    /// place among the [`parts`](Self::parts). Other parts that share the geometry or material stay as they are.
    ///
    /// ```
    /// use bsp_geom::shapes;
    /// use bsp_render_soft::Material;
    /// use bsp_render_soft::model::{Geometry, Model, Node, Restyle};
    ///
    /// let mut model = Model::default();
    /// let steel = model.add_material(Material::default());
    /// let cube = model.add_geometry(Geometry::from_shape(&shapes::cuboid([1.0; 3]), steel));
    /// model.add_node(Node::showing(cube).scaled([3.0; 3]));
    /// model.add_node(Node::showing(cube));
    ///
    /// let glass = Restyle::default().opacity(0.3);
    /// model.restyle(|part, _| if part == 0 { glass } else { Restyle::default() });
    /// assert_eq!(Vec::from_iter(model.materials.iter().map(|it| it.opacity)), [1.0, 0.3]);
    /// ```
    ///
    /// # Panics
    /// If the model does not pass [`validate`](Self::validate).
    pub fn restyle(&mut self, mut choose: impl FnMut(usize, MaterialId) -> Restyle) {
        let (mut materials, mut geometries) = (HashMap::new(), HashMap::new());
        let mut number = 0;
        for node in 0..self.nodes.len() {
            let Content::Geometry(id) = self.nodes[node].content else {
                continue;
            };
            let (geometry, mut runs) = (&self.geometries[id.0 as usize], Vec::<Run>::new());
            let mut is_changed = false;
            for part in self.parts_of(NodeId(node as u32)) {
                let mut last = None;
                for index in part.primitives {
                    let own = geometry.primitive(index).material;
                    if last.replace(own) == Some(own) {
                        continue;
                    }
                    let style = choose(number, own);
                    is_changed |= style != Restyle::default();
                    let restyled = || {
                        self.materials
                            .push(style.apply(&self.materials[own.0 as usize]));
                        MaterialId(self.materials.len() as u32 - 1)
                    };
                    runs.push(Run {
                        first: index,
                        material: match style {
                            Restyle { hidden: true, .. } => None,
                            _ if style == Restyle::default() => Some(own),
                            _ => Some(
                                *materials
                                    .entry((own, style.bits()))
                                    .or_insert_with(restyled),
                            ),
                        },
                        is_plain: style.color.is_some(),
                    });
                }
                number += 1;
            }
            if runs.iter().all(|run| run.material.is_none()) {
                self.nodes[node].content = Content::Empty;
            } else if is_changed {
                let copy = geometries
                    .entry((id, runs))
                    .or_insert_with_key(|(_, runs)| {
                        self.add_geometry(restyled(&self.geometries[id.0 as usize], runs))
                    });
                self.nodes[node].content = Content::Geometry(*copy);
            }
        }
    }
}

/// What becomes of a geometry's primitives, from one of them up to the next run's first.
#[derive(PartialEq, Eq, Hash)]
struct Run {
    first: usize,
    /// `None` if they are left out.
    material: Option<MaterialId>,
    /// Whether they lose their vertex colours.
    is_plain: bool,
}

fn restyled(geometry: &Geometry, runs: &[Run]) -> Geometry {
    let (mut copy, mut white_vertices) = (geometry.without_primitives(), HashMap::new());
    let mut names = geometry.parts().iter().peekable();
    for (index, primitive) in geometry.primitives().enumerate() {
        if let Some((_, name)) = names.next_if(|part| part.0 == index) {
            copy.start_part(name);
        }
        let run = &runs[runs.partition_point(|run| run.first <= index) - 1];
        let Some(material) = run.material else {
            continue;
        };
        let mut vertices = primitive.vertices.to_vec();
        if run.is_plain && !copy.colors.is_empty() {
            // Other parts may share a vertex, and keep its colour.
            for vertex in &mut vertices {
                *vertex = *white_vertices.entry(*vertex).or_insert_with(|| {
                    let white = copy.copy_vertex(*vertex);
                    copy.colors[white as usize] = Color::WHITE;
                    white
                });
            }
        }
        copy.push(primitive.kind, material, &vertices);
    }
    copy
}
